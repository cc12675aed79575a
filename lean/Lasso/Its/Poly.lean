/-! Polynomials with integer coefficients. `Poly.eval` is trusted, and the rest is proved. -/

namespace Lasso.Its

abbrev Valuation := Nat → Int

/-- The value of a monomial, which lists its variables with repeats for powers. -/
def power (ρ : Valuation) : List Nat → Int
  | [] => 1
  | v :: rest => ρ v * power ρ rest

/-- The operations keep terms and monomials sorted, so equal polynomials are equal terms. Soundness
does not rest on that. -/
inductive Poly where
  | zero
  | term (monomial : List Nat) (coefficient : Int) (rest : Poly)
  deriving DecidableEq, Inhabited

def insertFactor (v : Nat) : List Nat → List Nat
  | [] => [v]
  | w :: rest => if v ≤ w then v :: w :: rest else w :: insertFactor v rest

def mulMonomials (m n : List Nat) : List Nat := m.foldr insertFactor n

theorem power_insertFactor (ρ v m) : power ρ (insertFactor v m) = ρ v * power ρ m := by
  fun_induction insertFactor v m <;> grind [power]

@[simp] theorem power_mul (ρ m n) : power ρ (mulMonomials m n) = power ρ m * power ρ n := by
  induction m with
  | nil => simp [mulMonomials, power]
  | cons v m ih =>
    simp only [mulMonomials] at ih
    simp [mulMonomials, power, power_insertFactor, ih, Int.mul_assoc]

namespace Poly

def eval (ρ : Valuation) : Poly → Int
  | zero => 0
  | term m k rest => k * power ρ m + rest.eval ρ

def cons (m : List Nat) (k : Int) (rest : Poly) : Poly := if k = 0 then rest else term m k rest

def addTerm (m : List Nat) (k : Int) : Poly → Poly
  | zero => cons m k zero
  | term n l rest =>
    if m = n then cons n (k + l) rest
    else if m < n then cons m k (term n l rest)
    else term n l (addTerm m k rest)

/-- `k·m·p + q` -/
def addMultiple (m : List Nat) (k : Int) : (p q : Poly) → Poly
  | zero, q => q
  | term n l rest, q => addTerm (mulMonomials m n) (k * l) (addMultiple m k rest q)

def const (k : Int) : Poly := cons [] k zero
def var (v : Nat) : Poly := term [v] 1 zero
def add (p q : Poly) : Poly := addMultiple [] 1 p q
def sub (p q : Poly) : Poly := addMultiple [] (-1) q p

def mul : (p q : Poly) → Poly
  | zero, _ => zero
  | term m k rest, q => addMultiple m k q (rest.mul q)

/-- Not negative exactly where `p` is negative. -/
def complement (p : Poly) : Poly := (const (-1)).sub p

def product (value : Nat → Poly) : List Nat → Poly
  | [] => const 1
  | v :: rest => (product value rest).mul (value v)

def subst (value : Nat → Poly) : Poly → Poly
  | zero => zero
  | term m k rest => addMultiple [] k (product value m) (rest.subst value)

def allVariables (test : Nat → Bool) : Poly → Bool
  | zero => true
  | term m _ rest => m.all test && rest.allVariables test

def isNatural : Poly → Bool
  | zero => true
  | term [] k zero => 0 ≤ k
  | _ => false

variable {ρ σ : Valuation}

@[simp] theorem eval_zero : zero.eval ρ = 0 := rfl

@[simp] theorem eval_cons (m k p) : (cons m k p).eval ρ = k * power ρ m + p.eval ρ := by
  unfold cons; split <;> simp_all [eval]

@[simp] theorem eval_addTerm (m k p) : (addTerm m k p).eval ρ = k * power ρ m + p.eval ρ := by
  fun_induction addTerm m k p <;> simp_all [eval] <;> grind

@[simp] theorem eval_addMultiple (m k p q) :
    (addMultiple m k p q).eval ρ = k * power ρ m * p.eval ρ + q.eval ρ := by
  induction p <;> simp_all [addMultiple, eval] <;> grind

@[simp] theorem eval_const (k) : (const k).eval ρ = k := by simp [const, power]
@[simp] theorem eval_var (v) : (var v).eval ρ = ρ v := by simp [var, eval, power]
@[simp] theorem eval_add (p q : Poly) : (p.add q).eval ρ = p.eval ρ + q.eval ρ := by
  simp [add, power]

@[simp] theorem eval_sub (p q : Poly) : (p.sub q).eval ρ = p.eval ρ - q.eval ρ := by
  simp [sub, power]; omega

@[simp] theorem eval_mul (p q : Poly) : (p.mul q).eval ρ = p.eval ρ * q.eval ρ := by
  induction p <;> simp_all [mul, eval, Int.add_mul]

@[simp] theorem eval_complement (p : Poly) : p.complement.eval ρ = -1 - p.eval ρ := by
  simp [complement]

theorem eval_product (value m) :
    (product value m).eval ρ = power (fun v => (value v).eval ρ) m := by
  induction m <;> simp_all [product, power, Int.mul_comm]

theorem eval_subst (value) (p : Poly) :
    (p.subst value).eval ρ = p.eval fun v => (value v).eval ρ := by
  induction p <;> simp_all [subst, eval, eval_product, power]

theorem eval_congr {test} {p : Poly} (passes : p.allVariables test)
    (agree : ∀ v, test v → ρ v = σ v) : p.eval ρ = p.eval σ := by
  have powers (m : List Nat) : m.all test → power ρ m = power σ m := by
    induction m <;> simp_all [power]
  induction p with
  | zero => rfl
  | term m k rest ih =>
    rw [allVariables, Bool.and_eq_true] at passes
    rw [eval, eval, powers m passes.1, ih passes.2]

theorem nonneg_of_isNatural {p : Poly} (h : p.isNatural) : 0 ≤ p.eval ρ := by
  unfold isNatural at h
  split at h <;> simp_all [eval, power]

end Poly
end Lasso.Its
