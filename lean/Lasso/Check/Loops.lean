/-! A loop over a range of numbers, and dependent choice. -/

namespace Lasso

@[specialize] def allFrom (p : Nat → Bool) (start : Nat) : (count : Nat) → Bool
  | 0 => true
  | count + 1 => p start && allFrom p (start + 1) count

@[inline] def allIn (low high : Nat) (p : Nat → Bool) : Bool := allFrom p low (high - low)

theorem allFrom_sound {p : Nat → Bool} {start count i : Nat} (h : allFrom p start count = true)
    (low : start ≤ i) (high : i < start + count) : p i = true := by
  induction count generalizing start with
  | zero => omega
  | succ count ih =>
    simp only [allFrom, Bool.and_eq_true] at h
    by_cases same : start = i
    · exact same ▸ h.1
    · exact ih h.2 (by omega) (by omega)

theorem allIn_sound {p : Nat → Bool} {low high i : Nat} (h : allIn low high p = true)
    (above : low ≤ i) (below : i < high) : p i = true :=
  allFrom_sound h above (by omega)

theorem allBelow_sound {p : Nat → Bool} {high i : Nat} (h : allIn 0 high p = true)
    (below : i < high) : p i = true :=
  allIn_sound h (Nat.zero_le i) below

theorem exists_sequence {α : Type} {P : Nat → α → Prop} (R : Nat → α → α → Prop) {first : α}
    (start : P 0 first) (step : ∀ i x, P i x → ∃ y, P (i + 1) y ∧ R i x y) :
    ∃ f : Nat → α, f 0 = first ∧ ∀ i, R i (f i) (f (i + 1)) := by
  let f : (i : Nat) → { x // P i x } := Nat.rec ⟨first, start⟩ fun i x =>
    ⟨(step i x.1 x.2).choose, (step i x.1 x.2).choose_spec.1⟩
  exact ⟨fun i => (f i).1, rfl, fun i => (step i (f i).1 (f i).2).choose_spec.2⟩

end Lasso
