/-! What an LTL formula means. This file is trusted. -/

namespace Lasso

/-- Which atoms are true at each position. -/
abbrev Word := (position atom : Nat) → Bool

inductive Formula where
  | const (value : Bool)
  | atom (number : Nat)
  | not (a : Formula)
  | and (a b : Formula)
  | or (a b : Formula)
  | implies (a b : Formula)
  | iff (a b : Formula)
  | next (a : Formula)
  | always (a : Formula)
  | eventually (a : Formula)
  | until (a b : Formula)
  | release (a b : Formula)
  | weakUntil (a b : Formula)
  | strongRelease (a b : Formula)
  | weakFairness (enabled taken : Formula)
  | strongFairness (enabled taken : Formula)

def Until (p q : Nat → Prop) (i : Nat) : Prop :=
  ∃ j, i ≤ j ∧ q j ∧ ∀ k, i ≤ k → k < j → p k

def Release (p q : Nat → Prop) (i : Nat) : Prop :=
  ∀ j, i ≤ j → q j ∨ ∃ k, i ≤ k ∧ k < j ∧ p k

def Formula.sat (w : Word) : Formula → Nat → Prop
  | .const value, _ => value = true
  | .atom number, i => w i number = true
  | .not a, i => ¬ a.sat w i
  | .and a b, i => a.sat w i ∧ b.sat w i
  | .or a b, i => a.sat w i ∨ b.sat w i
  | .implies a b, i => a.sat w i → b.sat w i
  | .iff a b, i => a.sat w i ↔ b.sat w i
  | .next a, i => a.sat w (i + 1)
  | .always a, i => ∀ j, i ≤ j → a.sat w j
  | .eventually a, i => ∃ j, i ≤ j ∧ a.sat w j
  | .until a b, i => Until (fun j => a.sat w j) (fun j => b.sat w j) i
  | .release a b, i => Release (fun j => a.sat w j) (fun j => b.sat w j) i
  | .weakUntil a b, i => Release (fun j => b.sat w j) (fun j => a.sat w j ∨ b.sat w j) i
  | .strongRelease a b, i => Until (fun j => b.sat w j) (fun j => a.sat w j ∧ b.sat w j) i
  | .weakFairness enabled taken, i =>
    ∀ j, i ≤ j → ∃ k, j ≤ k ∧ (¬ enabled.sat w k ∨ taken.sat w k)
  | .strongFairness enabled taken, i =>
    (∃ j, i ≤ j ∧ ∀ k, j ≤ k → ¬ enabled.sat w k) ∨ ∀ j, i ≤ j → ∃ k, j ≤ k ∧ taken.sat w k

end Lasso
