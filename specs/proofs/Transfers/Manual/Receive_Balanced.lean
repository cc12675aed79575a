import Manual.Lemmas

set_option autoImplicit false
set_option linter.unusedSectionVars false
set_option linter.unusedVariables false
noncomputable section
open Classical Tla Tla.Fn

namespace Spec
variable [Types] [Constants]

theorem Manual.Receive_Balanced : Goal.Receive_Balanced := by
  intro s t _ ⟨⟨_, flying, arrived⟩, balanced⟩ to _ ⟨isThere, _, inFlight, received, sent⟩
  rw [Balanced, inFlight, sent, received, balanced]
  refine Bag.ext (arrived.add flying) ((arrived.add isBag_one).add Bag.isBag_sub) fun x => ?_
  have : to ∈ s.inFlight.dom := isThere
  have : 0 ≤ Bag.copies x s.inFlight ∧ 0 < Bag.copies to s.inFlight := by grind
  simp only [Bag.copies_add, Bag.copies_sub isBag_one, copies_one]
  split <;> subst_vars <;> omega
