import Manual.Lemmas

set_option autoImplicit false
set_option linter.unusedSectionVars false
set_option linter.unusedVariables false
noncomputable section
open Classical Tla Tla.Fn

namespace Spec
variable [Types] [Constants]

theorem Manual.Init_Balanced : Goal.Init_Balanced := by
  intro s assumed h
  unfold_spec
  apply Bag.ext <;> grind
