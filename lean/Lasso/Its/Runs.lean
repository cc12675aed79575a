import Lasso.Its.System

/-! Two ways to get an infinite run: as the tail of another, and step by step. -/

namespace Lasso.Its

def System.anywhere (rules : List Rule) : System := ⟨rules.map (·.source), rules⟩

theorem diverges_of_tail {rules : List Rule} (run : Run) (first : Nat)
    (follows : ∀ k, first ≤ k → ∃ rule ∈ rules, run.Takes rule k) :
    (System.anywhere rules).Diverges := by
  refine ⟨⟨fun k => run.location (first + k), fun k => run.state (first + k)⟩, ?_, fun k => ?_⟩
  · obtain ⟨rule, member, takes⟩ := follows first (Nat.le_refl _)
    exact List.mem_map.2 ⟨rule, member, takes.source⟩
  · obtain ⟨rule, member, takes⟩ := follows (first + k) (by omega)
    exact ⟨rule, member, takes.source, takes.target, takes.guard, takes.update⟩

/-- A location, and what is known of the state there. -/
structure Place where
  location : Nat
  Fits : Valuation → Prop

/-- A rule leads from some state of one place to every state of the other. -/
def Advances (rules : List Rule) (here there : Place) : Prop :=
  ∃ ρ, here.Fits ρ ∧ ∃ rule ∈ rules, rule.source = here.location ∧ rule.target = there.location ∧
    Holds rule.guard ρ ∧ ∀ σ, there.Fits σ → rule.Sets ρ σ

theorem diverges_of_advances {system : System} (Good : Place → Prop) (first : Place)
    (starts : first.location ∈ system.starts) (good : Good first)
    (advances : ∀ here, Good here → ∃ there, Good there ∧ Advances system.rules here there) :
    system.Diverges := by
  have step (here : Subtype Good) : ∃ there : Subtype Good, Advances system.rules here there :=
    let ⟨there, good, h⟩ := advances here.1 here.2
    ⟨⟨there, good⟩, h⟩
  obtain ⟨next, linked⟩ := Classical.axiomOfChoice step
  obtain ⟨state, spec⟩ := Classical.axiomOfChoice linked
  let place (k : Nat) : Subtype Good := Nat.rec ⟨first, good⟩ (fun _ here => next here) k
  refine ⟨⟨fun k => (place k).1.location, fun k => state (place k)⟩, starts, fun k => ?_⟩
  obtain ⟨_, rule, member, source, target, guard, sets⟩ := spec (place k)
  exact ⟨rule, member, source, target, guard, sets _ (spec (place (k + 1))).1⟩

/-- What never rises is, from some point on, negative wherever it falls. -/
theorem settles (f : Nat → Int) (falls : ∀ k, f (k + 1) ≤ f k) :
    ∃ first, ∀ k, first ≤ k → f k < 0 ∨ f (k + 1) = f k := by
  have later (j k : Nat) (h : j ≤ k) : f k ≤ f j := by
    induction h with
    | refl => exact Int.le_refl _
    | step _ ih => exact Int.le_trans (falls _) ih
  suffices ∀ (n j : Nat), f j < n → ∃ first, ∀ k, first ≤ k → f k < 0 ∨ f (k + 1) = f k from
    this ((f 0).toNat + 1) 0 (by omega)
  intro n
  induction n with
  | zero => exact fun j h => ⟨j, fun k hk => .inl (by have := later j k hk; omega)⟩
  | succ n ih =>
    intro j h
    by_cases stays : ∀ k, j ≤ k → f (k + 1) = f k
    · exact ⟨j, fun k hk => .inr (stays k hk)⟩
    · obtain ⟨k, hk, differs⟩ : ∃ k, j ≤ k ∧ f (k + 1) ≠ f k := by simpa using stays
      exact ih (k + 1) (by have := later j k hk; have := falls k; omega)

/-- Of two sequences, the one that grows faster wins. -/
theorem dominated (slow fast : Nat → Int) (factor : Int) (large : 1 ≤ factor)
    (positive : ∀ k, 1 ≤ fast k) (grows : ∀ k, factor * fast k ≤ fast (k + 1))
    (lags : ∀ k, slow (k + 1) ≤ factor * slow k - fast k) :
    ∃ first, ∀ k, first ≤ k → slow k < 0 := by
  have scale {a b : Int} (h : a ≤ b) : factor * a ≤ factor * b :=
    Int.mul_le_mul_of_nonneg_left h (by omega)
  have ends (k : Nat) (h : factor * slow k ≤ 0) : slow (k + 1) < 0 := by
    have := lags k; have := positive k; omega
  have reaches (n : Nat) : ∀ k, factor * slow k ≤ n * fast k → ∃ first, slow first < 0 := by
    induction n with
    | zero => exact fun k h => ⟨k + 1, ends k (by simpa using h)⟩
    | succ n ih =>
      intro k h
      have less : slow (k + 1) ≤ n * fast k := by have := lags k; grind
      have := Int.mul_le_mul_of_nonneg_left (grows k) (Int.natCast_nonneg n)
      exact ih (k + 1) (by have := scale less; grind)
  have bound := Int.mul_le_mul_of_nonneg_left (positive 0)
    (Int.natCast_nonneg (factor * slow 0).toNat)
  obtain ⟨first, negative⟩ := reaches (factor * slow 0).toNat 0 (by omega)
  refine ⟨first, fun k hk => ?_⟩
  induction hk with
  | refl => exact negative
  | step _ ih => exact ends _ (by simpa using scale (Int.le_of_lt ih))

end Lasso.Its
