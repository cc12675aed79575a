import Manual.Lemmas

set_option autoImplicit false
set_option linter.unusedSectionVars false
set_option linter.unusedVariables false
noncomputable section
open Classical Tla Tla.Fn

namespace Spec
variable [Types] [Constants]

/-- A vote only adds to the backers. -/
theorem Manual.Vote_Backed : Goal.Vote_Backed := by
  intro s t assumed ⟨_, _, backed⟩ _ _ _ _ _ _ ⟨_, votes, wins⟩ win won
  have quorum := backed win (wins ▸ won)
  have grows : Backers s win.1 win.2 ⊆ Backers t win.1 win.2 :=
    fun _ backs => ⟨backs.1, votes ▸ .inl backs.2⟩
  have := Set.card_le (Set.Finite.subset assumed backers_vote) grows
  unfold HasQuorum at *
  omega
