import Lasso.Graph

/-! Negation normal form, whose leaves are the largest parts without a temporal operator. -/

namespace Lasso

inductive Pred where
  | const (value : Bool)
  | literal (atom : Nat) (wanted : Bool)
  | and (a b : Pred)
  | or (a b : Pred)
  deriving DecidableEq

@[specialize] def Pred.holds (has : Nat → Bool) : Pred → Bool
  | .const value => value
  | .literal atom wanted => has atom == wanted
  | .and a b => a.holds has && b.holds has
  | .or a b => a.holds has || b.holds has

def Pred.holdsOn (p : Pred) (letter : Letter) : Bool := p.holds fun atom => letter.has atom

def Pred.neg : Pred → Pred
  | .const value => .const !value
  | .literal atom wanted => .literal atom !wanted
  | .and a b => .or a.neg b.neg
  | .or a b => .and a.neg b.neg

@[simp] theorem Pred.holds_neg (has : Nat → Bool) (p : Pred) : p.neg.holds has = !p.holds has := by
  induction p with
  | literal atom wanted => cases wanted <;> simp [neg, holds]
  | _ => simp_all [neg, holds]

inductive Nnf where
  | now (p : Pred)
  | and (a b : Nnf)
  | or (a b : Nnf)
  | next (a : Nnf)
  | until (a b : Nnf)
  | release (a b : Nnf)
  deriving DecidableEq

namespace Nnf

def sat (w : Word) : Nnf → Nat → Prop
  | .now p, i => p.holds (w i) = true
  | .and a b, i => a.sat w i ∧ b.sat w i
  | .or a b, i => a.sat w i ∨ b.sat w i
  | .next a, i => a.sat w (i + 1)
  | .until a b, i => Until (fun j => a.sat w j) (fun j => b.sat w j) i
  | .release a b, i => Release (fun j => a.sat w j) (fun j => b.sat w j) i

def both : Nnf → Nnf → Nnf
  | .now p, .now q => .now (.and p q)
  | a, b => .and a b

def either : Nnf → Nnf → Nnf
  | .now p, .now q => .now (.or p q)
  | a, b => .or a b

def always (a : Nnf) : Nnf := .release (.now (.const false)) a
def eventually (a : Nnf) : Nnf := .until (.now (.const true)) a

def neg : Nnf → Nnf
  | .now p => .now p.neg
  | .and a b => .or a.neg b.neg
  | .or a b => .and a.neg b.neg
  | .next a => .next a.neg
  | .until a b => .release a.neg b.neg
  | .release a b => .until a.neg b.neg

variable {w : Word} {a b : Nnf} {i : Nat}

@[simp] theorem sat_both : (both a b).sat w i ↔ a.sat w i ∧ b.sat w i := by
  unfold both
  split <;> simp [sat, Pred.holds]

@[simp] theorem sat_either : (either a b).sat w i ↔ a.sat w i ∨ b.sat w i := by
  unfold either
  split <;> simp [sat, Pred.holds]

@[simp] theorem sat_always : (always a).sat w i ↔ ∀ j, i ≤ j → a.sat w j := by
  simp [always, sat, Release, Pred.holds]

@[simp] theorem sat_eventually : (eventually a).sat w i ↔ ∃ j, i ≤ j ∧ a.sat w j := by
  simp [eventually, sat, Until, Pred.holds]

theorem release_not {p q : Nat → Prop} :
    Release (fun j => ¬ p j) (fun j => ¬ q j) i ↔ ¬ Until p q i := by
  simp [Release, Until, Classical.or_iff_not_imp_left]

theorem until_not {p q : Nat → Prop} :
    Until (fun j => ¬ p j) (fun j => ¬ q j) i ↔ ¬ Release p q i := by
  simp [Release, Until]

@[simp] theorem sat_neg : a.neg.sat w i ↔ ¬ a.sat w i := by
  induction a generalizing i with
  | and a b iha ihb => simp only [neg, sat, iha, ihb, Classical.not_and_iff_not_or_not]
  | _ => simp_all [neg, sat, release_not, until_not]

def conjuncts : Nnf → List Nnf
  | .and a b => a.conjuncts ++ b.conjuncts
  | a => [a]

theorem sat_conjuncts (h : a.sat w i) : ∀ c ∈ a.conjuncts, c.sat w i := by
  fun_induction conjuncts a with
  | case1 a b iha ihb => exact List.forall_mem_append.2 ⟨iha h.1, ihb h.2⟩
  | case2 => simpa using h

end Nnf

open Nnf in
def Formula.normal : Formula → Nnf
  | .const value => .now (.const value)
  | .atom number => .now (.literal number true)
  | .not a => a.normal.neg
  | .and a b => both a.normal b.normal
  | .or a b => either a.normal b.normal
  | .implies a b => either a.normal.neg b.normal
  | .iff a b => either (both a.normal b.normal) (both a.normal.neg b.normal.neg)
  | .next a => .next a.normal
  | .always a => a.normal.always
  | .eventually a => a.normal.eventually
  | .until a b => .until a.normal b.normal
  | .release a b => .release a.normal b.normal
  | .weakUntil a b => .release b.normal (either a.normal b.normal)
  | .strongRelease a b => .until b.normal (both a.normal b.normal)
  | .weakFairness enabled taken => (either enabled.normal.neg taken.normal).eventually.always
  | .strongFairness enabled taken =>
    either enabled.normal.neg.always.eventually taken.normal.eventually.always

theorem Formula.sat_normal {w : Word} {f : Formula} {i : Nat} : f.normal.sat w i ↔ f.sat w i := by
  induction f generalizing i with
  | implies a b iha ihb => simp only [normal, sat, Nnf.sat_either, Nnf.sat_neg, iha, ihb]; grind
  | iff a b iha ihb =>
    simp only [normal, sat, Nnf.sat_either, Nnf.sat_both, Nnf.sat_neg, iha, ihb]
    grind
  | _ => simp_all [normal, sat, Nnf.sat, Pred.holds]

end Lasso
