import Lasso.Tla.Result

/-! Expressions whose names have been resolved, and their environments. This file is trusted. -/

namespace Lasso.Tla

/-- Locals are numbered from the innermost. A `body` sees one more local, unless noted. -/
inductive Expr where
  | literal (value : Value)
  /-- A closed expression, whose value is kept in a table. It is `isLarge` if it is better not
  listed just to test one element or to apply it once. -/
  | constant (index : Nat) (isLarge : Bool) (e : Expr)
  | variable (name : Nat)
  /-- A variable of an instance, and what is substituted for it. -/
  | mapped (name : Nat) (mapping : Expr)
  /-- A bound variable, a parameter or a `LET` definition. -/
  | local (index : Nat) (args : List Expr)
  /-- The definition sees all but the innermost `outer` locals, or none. -/
  | call (definition : Nat) (outer : Option Nat) (args : List Expr)
  | letIn (definition body : Expr)
  | ite (guard yes no : Expr)
  | and (a b : Expr)
  | or (a b : Expr)
  | equal (a b : Expr)
  | member (element set : Expr)
  | subset (a b : Expr)
  | exists (set body : Expr)
  | forall (set body : Expr)
  | choose (set body : Expr)
  | filter (set body : Expr)
  | map (set body : Expr)
  | function (domain body : Expr)
  /-- `f[x \in S] == e`. The body sees `f`, and then `x`. -/
  | recursive (domain body : Expr)
  | apply (function key : Expr)
  | except (function : Expr) (path : List Expr) (body : Expr)
  | select (sequence body : Expr)
  /-- Over the entries of a function. The body sees an entry, and then the result so far. -/
  | fold (function base body : Expr)
  | primitive (op : Primitive) (args : List Expr)
  | prime (e : Expr)
  /-- `unknowns` are the variables of instances that the action gives values to. -/
  | enabled (unknowns : List Nat) (action : Expr)
  | fail (error : Error)

/-- An argument is passed by name, since the callee may prime it or use it as an action. -/
inductive Cell where
  | value (value : Value)
  /-- `memo` is its value, if the current state alone gives it one. -/
  | closure (e : Expr) (env : List Cell) (memo : Thunk (Option Value))

abbrev Env := List Cell
abbrev State := Array Value

def State.read (state : State) (name : Nat) : Value := state.getD name (.bool false)

inductive Mode where
  /-- Nothing may be primed. -/
  | state
  | action
  /-- Under a prime. -/
  | primed
  deriving DecidableEq

structure Definitions where
  bodies : Array Expr
  constants : Array (Thunk (Option Value))

/-- Decides `ENABLED`: see `Lasso.Tla.enabled_exact`. -/
abbrev Enabled := (unknowns : List Nat) → Expr → Env → Outcome Bool

structure Context where
  definitions : Definitions
  state : State
  enabled : Enabled
  unknowns : List Nat := []
  mode : Mode := .action

/-- What is asked of an expression. A set or a function need not be listed to answer the last two,
so it may be infinite. -/
inductive Question where
  | value
  | has (element : Value)
  | at (key : Value) (rest : Question)

def Question.answer : Question → Value → Result
  | .value, v => .value v
  | .has element, .set elements => .truth (element ∈ elements)
  | .has _, _ => .of (expected "a set")
  | .at key rest, v =>
    match v.apply key with
    | .ok entry => rest.answer entry
    | .error e => .error e

@[inline] def Question.about (question : Question) (result : Result) : Result :=
  match question with
  | .value => result
  | _ => result.bind question.answer

abbrev Evaluator := Context → Question → Expr → Env → Result

def Cell.of (eval : Evaluator) (c : Context) (e : Expr) (env : Env) : Cell :=
  let memo := Thunk.mk fun _ => (eval { c with mode := .state } .value e env).value?
  let closure := Cell.closure e env memo
  match e with
  | .literal v => .value v
  | .local index [] => env.getD index closure
  | _ => closure

def bindAll (eval : Evaluator) (c : Context) (env : Env) (onto : Env) : List Expr → Env
  | [] => onto
  | arg :: rest => bindAll eval c env (Cell.of eval c arg env :: onto) rest

/-- What a name stands for. -/
inductive Meaning where
  | known (value : Value)
  | closure (e : Expr) (env : Env)

def Question.mayUseMemo : Question → Expr → Bool
  | .value, _ => true
  | .has _, _ | .at .., .recursive .. | .at .., .constant .. => false
  | .at .., _ => true

def unbound : Meaning := .closure (.fail (.undefined "a name is not bound")) []

def lookUp (eval : Evaluator) (c : Context) (question : Question) (env : Env) (index : Nat)
    (args : List Expr) : Meaning :=
  match env[index]? with
  | some (.value v) => .known v
  | some (.closure e outer memo) =>
    if args.isEmpty && c.mode != .primed && question.mayUseMemo e then
      if let some v := memo.get then .known v else .closure e outer
    else
      .closure e (bindAll eval c env outer args)
  | none => unbound

def callee (c : Context) (definition : Nat) : Expr :=
  c.definitions.bodies.getD definition (.fail (.undefined "a name is not defined"))

def calleeEnv (eval : Evaluator) (c : Context) (env : Env) (outer : Option Nat)
    (args : List Expr) : Env :=
  bindAll eval c env (if let some cells := outer then env.drop cells else []) args

end Lasso.Tla
