import Manual.Lemmas

set_option autoImplicit false
set_option linter.unusedSectionVars false
set_option linter.unusedVariables false
noncomputable section
open Classical Tla Tla.Fn

namespace Spec
variable [Types] [Constants]

theorem Manual.Send_Balanced : Goal.Send_Balanced := by
  intro s t _ ⟨⟨_, flying, arrived⟩, balanced⟩ _ _ _ _ ⟨_, _, inFlight, sent, received⟩
  rw [Balanced, inFlight, sent, received, balanced]
  refine Bag.ext ((arrived.add flying).add isBag_one) (arrived.add (flying.add isBag_one)) ?_
  simp [Bag.copies_add, Int.add_assoc]
