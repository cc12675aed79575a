import Lasso.Check.Normal

/-! The ways to meet an obligation in one step, as in a tableau. -/

namespace Lasso

structure Branch where
  /-- What must hold from the next position on. -/
  next : List Nnf
  /-- The right sides of the untils that are put off. -/
  postponed : List Nnf

/-- It is false now, and true later. No formula is pending for ever. -/
def Nnf.Pending (goal : Nnf) (w : Word) (i : Nat) : Prop :=
  ¬ goal.sat w i ∧ ∃ j, i ≤ j ∧ goal.sat w j

def Branch.Fits (branch : Branch) (w : Word) (i : Nat) : Prop :=
  (∀ f ∈ branch.next, f.sat w (i + 1)) ∧ ∀ goal ∈ branch.postponed, goal.Pending w i

abbrev Branches := List Branch

namespace Branches

def Fit (branches : Branches) (w : Word) (i : Nat) : Prop := ∃ branch ∈ branches, branch.Fits w i

/-- Asks for nothing, so it may stand in for any branches. -/
def free : Branches := [⟨[], []⟩]

def limit : Nat := 100000

def either (a b : Branches) : Branches :=
  if (a ++ b).any (·.next.isEmpty) || a.length + b.length > limit then free else a ++ b

def both (a b : Branches) : Branches :=
  if a.length * b.length > limit then free
  else a.flatMap fun x => b.map fun y => ⟨x.next ++ y.next, x.postponed ++ y.postponed⟩

variable {a b : Branches} {w : Word} {i : Nat}

theorem free_fit : free.Fit w i := by simp [Fit, free, Branch.Fits]

theorem either_fit (h : a.Fit w i ∨ b.Fit w i) : (either a b).Fit w i := by
  unfold either
  split
  · exact free_fit
  · rcases h with ⟨x, mem, fits⟩ | ⟨x, mem, fits⟩ <;> exact ⟨x, by simp [mem], fits⟩

theorem both_fit (ha : a.Fit w i) (hb : b.Fit w i) : (both a b).Fit w i := by
  unfold both
  split
  · exact free_fit
  · obtain ⟨x, memX, fitsX⟩ := ha
    obtain ⟨y, memY, fitsY⟩ := hb
    exact ⟨_, List.mem_flatMap.2 ⟨x, memX, List.mem_map.2 ⟨y, memY, rfl⟩⟩,
      List.forall_mem_append.2 ⟨fitsX.1, fitsY.1⟩, List.forall_mem_append.2 ⟨fitsX.2, fitsY.2⟩⟩

end Branches

open Branches in
/-- `refuted` lists predicates that are false at this position. Any other may be true. -/
def Nnf.expand (refuted : List Pred) : Nnf → Branches
  | .now p => if p ∈ refuted then [] else free
  | .and a b => Branches.both (a.expand refuted) (b.expand refuted)
  | .or a b => Branches.either (a.expand refuted) (b.expand refuted)
  | .next a => [⟨[a], []⟩]
  | .until a b =>
    Branches.either (b.expand refuted) (Branches.both (a.expand refuted) [⟨[.until a b], [b]⟩])
  | .release a b =>
    Branches.both (b.expand refuted) (Branches.either (a.expand refuted) [⟨[.release a b], []⟩])

variable {w : Word} {i : Nat} {refuted : List Pred}

theorem Until.later {p q : Nat → Prop} (h : Until p q i) (notYet : ¬ q i) :
    p i ∧ Until p q (i + 1) := by
  obtain ⟨j, le, goal, before⟩ := h
  have : i ≠ j := fun same => notYet (same ▸ goal)
  exact ⟨before i (by omega) (by omega), j, by omega, goal, fun k _ => before k (by omega)⟩

theorem Release.now {p q : Nat → Prop} (h : Release p q i) : q i :=
  (h i (Nat.le_refl i)).resolve_right fun ⟨_, _, _, _⟩ => by omega

theorem Release.later {p q : Nat → Prop} (h : Release p q i) (notYet : ¬ p i) :
    Release p q (i + 1) := fun j _ =>
  (h j (by omega)).imp_right fun ⟨k, _, below, holds⟩ =>
    have : i ≠ k := fun same => notYet (same ▸ holds)
    ⟨k, by omega, below, holds⟩

open Branches in
theorem Nnf.expand_fit (areFalse : ∀ p ∈ refuted, p.holds (w i) = false) {f : Nnf}
    (h : f.sat w i) : (f.expand refuted).Fit w i := by
  induction f with
  | now p =>
    have : p ∉ refuted := fun mem => by simp [sat, areFalse p mem] at h
    simpa [expand, this] using free_fit
  | and a b iha ihb => exact both_fit (iha h.1) (ihb h.2)
  | or a b iha ihb => exact either_fit (h.imp iha ihb)
  | next a _ => exact ⟨_, List.mem_singleton_self _, by simpa [sat] using h, by simp⟩
  | «until» a b iha ihb =>
    by_cases done : b.sat w i
    · exact either_fit (.inl (ihb done))
    · have ⟨holds, later⟩ := Until.later h done
      have pending : b.Pending w i := ⟨done, h.imp fun _ hj => ⟨hj.1, hj.2.1⟩⟩
      exact either_fit (.inr (both_fit (iha holds) ⟨_, List.mem_singleton_self _,
        List.forall_mem_singleton.2 later, List.forall_mem_singleton.2 pending⟩))
  | release a b iha ihb =>
    refine both_fit (ihb (Release.now h)) (either_fit ?_)
    by_cases done : a.sat w i
    · exact .inl (iha done)
    · exact .inr ⟨_, List.mem_singleton_self _,
        List.forall_mem_singleton.2 (Release.later h done), by simp⟩

def expandAll (refuted : List Pred) : List Nnf → Branches
  | [] => .free
  | f :: rest => .both (f.expand refuted) (expandAll refuted rest)

theorem expandAll_fit (areFalse : ∀ p ∈ refuted, p.holds (w i) = false) {fs : List Nnf}
    (h : ∀ f ∈ fs, f.sat w i) : (expandAll refuted fs).Fit w i := by
  induction fs with
  | nil => exact Branches.free_fit
  | cons f rest ih =>
    rw [List.forall_mem_cons] at h
    exact Branches.both_fit (Nnf.expand_fit areFalse h.1) (ih h.2)

end Lasso
