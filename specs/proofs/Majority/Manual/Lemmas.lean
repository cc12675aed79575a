import Goals

set_option autoImplicit false
set_option linter.unusedSectionVars false
set_option linter.unusedVariables false
noncomputable section
open Classical Tla Tla.Fn

namespace Spec
variable [Types] [Constants]

theorem backers_vote {s : State} {term candidate} : Backers s term candidate ⊆ Voters :=
  fun _ backs => backs.1
