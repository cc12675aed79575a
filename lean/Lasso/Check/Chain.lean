/-! Ranks for Streett conditions: no fair path descends for ever.

A node has one rank for each of the nested components that it lies in, and with it a condition
whose response never occurs in that component. -/

namespace Lasso

inductive Chain where
  | nil
  | cons (rank condition : Nat) (inner : Chain)

namespace Chain

def depth : Chain → Nat
  | nil => 0
  | cons _ _ inner => inner.depth + 1

def rank : Chain → Nat
  | nil => 0
  | cons rank _ _ => rank

def condition : Chain → Nat
  | nil => 0
  | cons _ condition _ => condition

def inner : Chain → Chain
  | nil => nil
  | cons _ _ inner => inner

@[inline] def isNil : Chain → Bool
  | nil => true
  | cons .. => false

/-- The rank falls. Or it stays, with no response, and then the step makes the request, which it
can do only finitely often, or else the inner chain descends. -/
@[specialize] def descends (requests responds : Nat → Bool) : Chain → Chain → Bool
  | cons rank condition inner, cons rank' condition' inner' =>
    rank' < rank ||
      rank' == rank && condition' == condition && !responds condition &&
        (requests condition || descends requests responds inner inner')
  | _, _ => false

theorem descends_cases {requests responds : Nat → Bool} {a b : Chain}
    (h : descends requests responds a b = true) :
    b.isNil = false ∧ a.inner.depth < a.depth ∧ (b.rank < a.rank ∨
      b.rank = a.rank ∧ b.condition = a.condition ∧ responds a.condition = false ∧
        (requests a.condition = true ∨ descends requests responds a.inner b.inner = true)) := by
  cases a <;> cases b <;> simp_all [descends, isNil, inner, depth, rank, condition, and_assoc]

theorem settles (f : Nat → Nat) (start : Nat) (falls : ∀ i, start ≤ i → f (i + 1) ≤ f i) :
    ∃ n, start ≤ n ∧ ∀ i, n ≤ i → f (i + 1) = f i := by
  induction h : f start using Nat.strongRecOn generalizing start with
  | _ value ih =>
    by_cases stays : ∀ i, start ≤ i → f (i + 1) = f i
    · exact ⟨start, Nat.le_refl _, stays⟩
    · obtain ⟨i, later, differs⟩ : ∃ i, start ≤ i ∧ f (i + 1) ≠ f i := by simpa using stays
      have below : f i ≤ f start := by
        clear differs
        induction later with
        | refl => exact Nat.le_refl _
        | step le ih => exact Nat.le_trans (falls _ le) ih
      have := falls i later
      obtain ⟨n, le, rest⟩ := ih (f (i + 1)) (by omega) (i + 1) (fun j _ => falls j (by omega)) rfl
      exact ⟨n, by omega, rest⟩

theorem no_fair_descent {requests responds : Nat → Nat → Bool}
    (fair : ∀ c, (∃ j, ∀ k, j ≤ k → requests k c = false) ∨ ∀ j, ∃ k, j ≤ k ∧ responds k c = true)
    (bound : Nat) (chain : Nat → Chain) (start : Nat)
    (shallow : ∀ i, start ≤ i → (chain i).depth ≤ bound)
    (h : ∀ i, start ≤ i → descends (requests i) (responds i) (chain i) (chain (i + 1)) = true) :
    False := by
  induction bound generalizing chain start with
  | zero =>
    have := (descends_cases (h start (Nat.le_refl _))).2.1
    have := shallow start (Nat.le_refl _)
    omega
  | succ bound ih =>
    have step i le := (descends_cases (h i le)).2
    obtain ⟨n, le, stays⟩ := settles (fun i => (chain i).rank) start fun i le => by
      rcases (step i le).2 with falls | ⟨same, _⟩ <;> omega
    have level i (later : n ≤ i) :=
      ((step i (by omega)).2.resolve_left (by have := stays i later; omega)).2
    have same i (later : n ≤ i) : (chain i).condition = (chain n).condition := by
      induction later with
      | refl => rfl
      | step le ih => exact (level _ le).1.trans ih
    rcases fair (chain n).condition with ⟨j, quiet⟩ | often
    · refine ih (fun i => (chain i).inner) (n + j) (fun i _ => ?_) fun i _ => ?_
      · have := (step i (by omega)).1
        have := shallow i (by omega)
        omega
      · simpa [same i (by omega), quiet i (by omega)] using (level i (by omega)).2.2
    · obtain ⟨k, later, response⟩ := often n
      simpa [same k later, response] using (level k later).2.1

end Chain
end Lasso
