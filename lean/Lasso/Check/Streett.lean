import Lasso.Check.Normal

/-! Reads a formula as a Streett pair `◇□stable ∨ □◇recurrent`, which covers WF and SF. -/

namespace Lasso

structure Pair where
  stable : Pred
  recurrent : Pred
  deriving DecidableEq

def Pair.Holds (pair : Pair) (w : Word) : Prop :=
  (∃ j, ∀ k, j ≤ k → pair.stable.holds (w k) = true) ∨
    ∀ j, ∃ k, j ≤ k ∧ pair.recurrent.holds (w k) = true

/-- Two stable parts do not make one. -/
def Pair.or (a b : Pair) : Option Pair :=
  if a.stable = .const false then some ⟨b.stable, .or a.recurrent b.recurrent⟩
  else if b.stable = .const false then some ⟨a.stable, .or a.recurrent b.recurrent⟩
  else none

theorem Pair.or_holds {a b c : Pair} {w : Word} (h : a.or b = some c)
    (holds : a.Holds w ∨ b.Holds w) : c.Holds w := by
  have never {p : Pred} (isFalse : p = .const false) :
      ¬ ∃ j, ∀ k, j ≤ k → p.holds (w k) = true := fun ⟨j, all⟩ => by
    simpa [isFalse, Pred.holds] using all j (Nat.le_refl j)
  have recurs : c.recurrent = .or a.recurrent b.recurrent := by grind [Pair.or]
  rcases holds with (stays | often) | (stays | often)
  · have : c.stable = a.stable := by
      have : a.stable ≠ .const false := fun isFalse => never isFalse stays
      grind [Pair.or]
    exact .inl (this ▸ stays)
  · exact .inr fun j => (often j).imp fun k hk => by simp [recurs, Pred.holds, hk]
  · have : c.stable = b.stable := by
      have : b.stable ≠ .const false := fun isFalse => never isFalse stays
      grind [Pair.or]
    exact .inl (this ▸ stays)
  · exact .inr fun j => (often j).imp fun k hk => by simp [recurs, Pred.holds, hk]

def Nnf.pair? : Nnf → Option Pair
  | .until _ (.release (.now (.const false)) (.now p)) => some ⟨p, .const false⟩
  | .release (.now (.const false)) (.until _ (.now p)) => some ⟨.const false, p⟩
  | .or a b => a.pair?.bind fun first => b.pair?.bind first.or
  | _ => none

theorem Nnf.pair_holds {f : Nnf} {pair : Pair} {w : Word} (h : f.pair? = some pair)
    (holds : f.sat w 0) : pair.Holds w := by
  fun_induction pair? f generalizing pair with
  | case1 _ p =>
    cases h
    obtain ⟨j, _, stays, _⟩ := holds
    exact .inl ⟨j, (sat_always (a := .now p)).1 stays⟩
  | case2 _ p =>
    cases h
    refine .inr fun j => ?_
    obtain ⟨k, later, now, _⟩ := sat_always.1 holds j (Nat.zero_le j)
    exact ⟨k, later, now⟩
  | case3 a b iha ihb =>
    simp only [Option.bind_eq_some_iff] at h
    obtain ⟨first, ha, second, hb, h⟩ := h
    exact Pair.or_holds h (holds.imp (iha ha) (ihb hb))
  | case4 => cases h

end Lasso
