import Goals

set_option autoImplicit false
set_option linter.unusedSectionVars false
set_option linter.unusedVariables false
noncomputable section
open Classical Tla Tla.Fn

namespace Spec
variable [Types] [Constants]

theorem isBag_one {a} : Bag.IsBag (One a) := by
  unfold_spec
  grind

theorem copies_one {a x} : Bag.copies x (One a) = if x = a then 1 else 0 := by
  unfold_spec
  grind
