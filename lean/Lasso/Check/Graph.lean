import Lasso.Check.Product

/-! The two checks of a graph: that it is safe, and that it satisfies a formula. -/

namespace Lasso

/-- Why no path satisfies some formulas. -/
inductive Refutation where
  /-- One of them is `a ∨ b`, and neither case is possible. -/
  | split (a b : Nnf) (left right : Refutation)
  /-- Decoded on demand, so that only one ranking is in memory at a time. -/
  | ranking (decode : Unit → Option Ranking)

def Refutation.refutes (g : Graph) (facts : List Nnf) : Refutation → Bool
  | .split a b left right =>
    .or a b ∈ facts && left.refutes g (a.conjuncts ++ facts) &&
      right.refutes g (b.conjuncts ++ facts)
  | .ranking decode => (decode ()).any (·.refutes g facts)

theorem Refutation.refutes_sound {g : Graph} {facts : List Nnf} {proof : Refutation}
    (h : proof.refutes g facts = true) (path : g.Path) (holds : ∀ f ∈ facts, f.sat path.word 0) :
    False := by
  induction proof generalizing facts with
  | split a b left right ihLeft ihRight =>
    simp only [refutes, Bool.and_eq_true, decide_eq_true_eq] at h
    rcases holds _ h.1.1 with first | second
    · exact ihLeft h.1.2 (List.forall_mem_append.2 ⟨Nnf.sat_conjuncts first, holds⟩)
    · exact ihRight h.2 (List.forall_mem_append.2 ⟨Nnf.sat_conjuncts second, holds⟩)
  | ranking decode =>
    obtain ⟨ranking, _, h⟩ := (Option.any_eq_true _ _).1 h
    exact Ranking.refutes_sound h path holds

namespace Graph

def check (g : Graph) (formula : Formula) (proof : Refutation) : Bool :=
  proof.refutes g formula.normal.neg.conjuncts

theorem check_sound {g : Graph} {formula : Formula} {proof : Refutation}
    (h : g.check formula proof = true) : g.Satisfies formula := fun path =>
  Classical.byContradiction fun fails => Refutation.refutes_sound h path
    (Nnf.sat_conjuncts (Nnf.sat_neg.2 (mt Formula.sat_normal.1 fails)))

def checkSafe (g : Graph) : Bool :=
  g.initial.toList.all (· < g.isSafe.size) && allIn 0 g.isSafe.size fun state =>
    g.isSafe.getD state false &&
      allIn (g.firstEdge state) (g.firstEdge (state + 1)) (g.target · < g.isSafe.size)

theorem checkSafe_sound {g : Graph} (h : g.checkSafe = true) : g.Safe := by
  simp only [checkSafe, Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq] at h
  have each {state} (listed : state < g.isSafe.size) :=
    Bool.and_eq_true_iff.1 (allBelow_sound h.2 listed)
  refine fun state reached => (each ?_).1
  induction reached with
  | initial mem => exact h.1 _ mem.val
  | step _ leaves ih => simpa using allIn_sound (each ih).2 leaves.1 leaves.2

end Graph
end Lasso
