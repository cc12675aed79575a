import Manual.Lemmas

set_option autoImplicit false
set_option linter.unusedSectionVars false
set_option linter.unusedVariables false
noncomputable section
open Classical Tla Tla.Fn

namespace Spec
variable [Types] [Constants]

/-- Two majorities share a voter, who has voted only once. -/
theorem Manual.Implies_OneWinner : Goal.Implies_OneWinner := by
  intro s assumed ⟨⟨_, typed⟩, oneVote, backed⟩ ⟨term, one⟩ won ⟨other, two⟩ alsoWon same
  cases same
  have first : HasQuorum s term one := backed _ won
  have second : HasQuorum s term two := backed _ alsoWon
  obtain ⟨voter, left, right⟩ := Set.exists_mem_inter (S := Backers s term one)
    (T := Backers s term two) assumed backers_vote backers_vote (by unfold HasQuorum at *; omega)
  rw [oneVote term (typed _ won).1 voter left.1 one (typed _ won).2 two (typed _ alsoWon).2
    ⟨right.2, left.2⟩]
