import Lasso.Ltl
import Lasso.Tla.Solve

/-! Specifications, their behaviours, and what a certificate claims. This file is trusted. -/

namespace Lasso.Tla

structure Spec where
  variables : Nat
  definitions : Definitions
  /-- Includes the constraints. -/
  init : Expr
  next : Expr
  /-- An action: the constraints on the next state and on the step. -/
  constraint : Expr
  checksDeadlock : Bool
  /-- Predicates that are claimed of the first state. -/
  initially : List Expr
  /-- Invariants and actions `[A]_v` that are claimed of every step. -/
  always : List Expr
  /-- The predicates and actions that the temporal formulas are about. -/
  atoms : Array Expr

/-- Each constant is evaluated on first use, with no state, and may use the earlier ones. -/
def Definitions.of (bodies constants : Array Expr) : Definitions :=
  constants.foldl (init := { bodies, constants := #[] }) fun definitions e =>
    let enabled _ _ _ := .error (.undefined "a constant has no state")
    let c := { definitions, state := #[], enabled, mode := .state }
    let value := Thunk.mk fun _ => (eval maxFuel c .value e []).value?
    { bodies, constants := definitions.constants.push value }

namespace Spec

variable (spec : Spec)

def context (state : State) : Context :=
  { definitions := spec.definitions, state, enabled := enabledIn spec.definitions state 8 }

def result (e : Expr) (s : State) : Result := eval maxFuel (spec.context s) .value e []

def IsTrue (e : Expr) (s : State) (t : Nat → Value) : Prop :=
  (spec.result e s).run t = .ok (.bool true)

/-- An action that has no value on a step allows it, which only adds behaviours. -/
def Allows (e : Expr) (s t : State) : Prop := (spec.result e s).run t.read ≠ .ok (.bool false)

/-- `Init` is read as the action `Init'`, from a state with no variables. -/
def initContext : Context := { spec.context #[] with mode := .primed }

def IsInitial (s : State) : Prop :=
  (eval maxFuel spec.initContext .value spec.init []).run s.read ≠ .ok (.bool false)

structure Behaviour where
  state : Nat → State
  sized : ∀ i, (state i).size = spec.variables
  starts : spec.IsInitial (state 0)
  steps : ∀ i, state (i + 1) = state i ∨
    spec.Allows spec.next (state i) (state (i + 1)) ∧
      spec.Allows spec.constraint (state i) (state (i + 1))

/-- Every atom has a truth value on every step, and `word` has it. -/
def Behaviour.Spells {spec : Spec} (b : spec.Behaviour) (word : Word) : Prop :=
  ∀ i atom, if h : atom < spec.atoms.size then
      (spec.result spec.atoms[atom] (b.state i)).run (b.state (i + 1)).read =
        .ok (.bool (word i atom))
    else word i atom = false

structure Holds (formulas : List Formula) (b : spec.Behaviour) : Prop where
  initially : ∀ e ∈ spec.initially, spec.IsTrue e (b.state 0) (b.state 0).read
  always : ∀ i, ∀ e ∈ spec.always, spec.IsTrue e (b.state i) (b.state (i + 1)).read
  noDeadlock : spec.checksDeadlock = true → ∀ i, ∃ t, spec.IsTrue spec.next (b.state i) t
  temporal : ∃ word, b.Spells word ∧ ∀ formula ∈ formulas, formula.sat word 0

end Spec
end Lasso.Tla
