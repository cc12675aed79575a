import Lasso.Its.System

/-! Proofs that polynomial inequalities follow from others. -/

namespace Lasso.Its

inductive Proof where
  | evident
  | sum (terms : List (Nat × Poly))
  | split (condition : Poly) (holds fails : Proof)
  | product (left right : Nat) (rest : Proof)
  | square (root : Poly) (rest : Proof)

def fact (facts : List Poly) (index : Nat) : Poly := facts[index]?.getD .zero

def combination (facts : List Poly) : List (Nat × Poly) → Poly
  | [] => .zero
  | (index, multiplier) :: rest => (multiplier.mul (fact facts index)).add (combination facts rest)

def Proof.shows (facts : List Poly) (goal : Poly) : Proof → Bool
  | evident => goal.isNatural || facts.contains goal
  | sum terms => terms.all (·.2.isNatural) && (combination facts terms).complement.isNatural
  | split condition holds fails =>
    holds.shows (facts ++ [condition]) goal && fails.shows (facts ++ [condition.complement]) goal
  | product left right rest => rest.shows (facts ++ [(fact facts left).mul (fact facts right)]) goal
  | square root rest => rest.shows (facts ++ [root.mul root]) goal

def showAll (facts : List Poly) : List Poly → List Proof → Bool
  | [], [] => true
  | goal :: goals, proof :: proofs => proof.shows facts goal && showAll facts goals proofs
  | _, _ => false

def equation (left right : Poly) : List Poly := [left.sub right, right.sub left]

variable {ρ : Valuation} {facts more : List Poly} {p q : Poly}

@[simp] theorem holds_nil : Holds [] ρ := by simp [Holds]
@[simp] theorem holds_cons : Holds (p :: facts) ρ ↔ 0 ≤ p.eval ρ ∧ Holds facts ρ := by simp [Holds]

@[simp] theorem holds_append : Holds (facts ++ more) ρ ↔ Holds facts ρ ∧ Holds more ρ := by
  simp [Holds, or_imp, forall_and]

@[simp] theorem holds_equation : Holds (equation p q) ρ ↔ p.eval ρ = q.eval ρ := by
  simp [equation]; omega

theorem holds_subst {value : Nat → Poly} :
    Holds (facts.map (·.subst value)) ρ ↔ Holds facts fun v => (value v).eval ρ := by
  simp [Holds, Poly.eval_subst]

theorem Holds.cases (holds : Holds facts ρ) (p : Poly) :
    Holds (facts ++ [p]) ρ ∨ Holds (facts ++ [p.complement]) ρ := by
  simp [holds]; omega

theorem Holds.fact (holds : Holds facts ρ) (index : Nat) : 0 ≤ (fact facts index).eval ρ := by
  unfold Its.fact
  cases found : facts[index]? with
  | none => simp
  | some p => exact holds p (List.mem_of_getElem? found)

theorem Holds.combination (holds : Holds facts ρ) (terms : List (Nat × Poly))
    (natural : terms.all (·.2.isNatural)) : 0 ≤ (combination facts terms).eval ρ := by
  induction terms with
  | nil => simp [Its.combination]
  | cons first rest ih =>
    rw [List.all_cons, Bool.and_eq_true] at natural
    simp only [Its.combination, Poly.eval_add, Poly.eval_mul]
    exact Int.add_nonneg (Int.mul_nonneg (Poly.nonneg_of_isNatural natural.1) (holds.fact _))
      (ih natural.2)

theorem Proof.sound {proof : Proof} {goal : Poly} (shown : proof.shows facts goal)
    (holds : Holds facts ρ) : 0 ≤ goal.eval ρ := by
  induction proof generalizing facts with
  | evident =>
    simp only [shows, Bool.or_eq_true, List.contains_iff_mem] at shown
    exact shown.elim Poly.nonneg_of_isNatural (holds goal)
  | sum terms =>
    rw [shows, Bool.and_eq_true] at shown
    have := holds.combination terms shown.1
    have negative := Poly.nonneg_of_isNatural (ρ := ρ) shown.2
    rw [Poly.eval_complement] at negative
    omega
  | split condition _ _ first second =>
    rw [shows, Bool.and_eq_true] at shown
    exact (holds.cases condition).elim (first shown.1) (second shown.2)
  | product left right _ ih =>
    exact ih shown (by simp [holds, Int.mul_nonneg (holds.fact left) (holds.fact right)])
  | square root _ ih =>
    have : 0 ≤ root.eval ρ * root.eval ρ := Int.natAbs_mul_self ▸ Int.natCast_nonneg _
    exact ih shown (by simp [holds, this])

theorem Proof.absurd {proof : Proof} (shown : proof.shows facts (.const (-1)))
    (holds : Holds facts ρ) : False := by
  simpa using proof.sound shown holds

theorem showAll_sound {goals proofs} (shown : showAll facts goals proofs) (holds : Holds facts ρ) :
    Holds goals ρ := by
  fun_induction showAll facts goals proofs with
  | case1 => simp
  | case2 goal goals proof proofs ih =>
    rw [Bool.and_eq_true] at shown
    exact holds_cons.2 ⟨proof.sound shown.1 holds, ih shown.2⟩
  | case3 => contradiction

end Lasso.Its
