import Lasso.Its.Poly

/-! Integer transition systems and their infinite runs. These definitions are trusted. -/

namespace Lasso.Its

/-- No polynomial of the list is negative. -/
def Holds (conditions : List Poly) (ρ : Valuation) : Prop := ∀ p ∈ conditions, 0 ≤ p.eval ρ

/-- A variable that the update does not set gets an arbitrary value. -/
structure Rule where
  source : Nat
  target : Nat
  guard : List Poly
  update : List (Option Poly)

structure System where
  starts : List Nat
  rules : List Rule

structure Run where
  location : Nat → Nat
  state : Nat → Valuation

def Rule.Sets (rule : Rule) (before after : Valuation) : Prop :=
  ∀ v p, rule.update[v]? = some (some p) → after v = p.eval before

/-- Step `k` of the run is one of the rule. -/
structure Run.Takes (run : Run) (rule : Rule) (k : Nat) : Prop where
  source : rule.source = run.location k
  target : rule.target = run.location (k + 1)
  guard : Holds rule.guard (run.state k)
  update : rule.Sets (run.state k) (run.state (k + 1))

def Run.Follows (run : Run) (rules : List Rule) : Prop := ∀ k, ∃ rule ∈ rules, run.Takes rule k

/-- Some infinite run begins at a start. -/
def System.Diverges (system : System) : Prop :=
  ∃ run : Run, run.location 0 ∈ system.starts ∧ run.Follows system.rules

end Lasso.Its
