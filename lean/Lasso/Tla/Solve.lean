import Lasso.Tla.Eval

/-! Finds the steps of an action, as TLC does. `Lasso.Tla.solve_exact` says that it is right. -/

namespace Lasso.Tla

/-- Next values for some of the variables. -/
abbrev Assignment := List (Nat × Value)

def Assignment.agrees (assignment : Assignment) (t : Nat → Value) : Bool :=
  assignment.all fun (name, v) => t name = v

def unassigned : Error :=
  .unsupported "`Init`, `Next` or `ENABLED` reads a variable before it gives it a value"

def Result.peek (known : Assignment) : Result → Outcome Value
  | .value v => .ok v
  | .error e => .error e
  | .next name => if let some v := known.lookup name then .ok v else .error unassigned
  | .read name rest =>
    if let some v := known.lookup name then (rest v).peek known else .error unassigned

/-- Each is one way to satisfy an action, by assigning more variables. -/
abbrev Solutions := Outcome (List Assignment)

@[inline] def decided (known : Assignment) (result : Result) (f : Bool → Solutions) : Solutions :=
  match result.peek known with
  | .ok (.bool truth) => f truth
  | .ok _ => expected "a Boolean"
  | .error e => .error e

def asGuard (known : Assignment) (result : Result) : Solutions :=
  decided known result fun truth => .ok (if truth then [[]] else [])

@[inline] def listed (known : Assignment) (result : Result) (f : List Value → Solutions) :
    Solutions :=
  match result.peek known with
  | .ok (.set elements) => f elements
  | .ok _ => expected "a set"
  | .error e => .error e

/-- A disjunct that is true as it stands makes the later ones needless. -/
@[inline] def orElse (first : Solutions) (second : Unit → Solutions) : Solutions :=
  match first with
  | .error e => .error e
  | .ok found => if found.any List.isEmpty then .ok [[]] else (found ++ ·) <$> second ()

@[specialize] def anyOf {α : Type} (f : α → Solutions) : List α → Solutions
  | [] => .ok []
  | item :: rest => orElse (f item) fun _ => anyOf f rest

@[specialize] def extendEach (f : Assignment → Solutions) : List Assignment → Solutions
  | [] => .ok []
  | first :: rest => do return (← f first).map (· ++ first) ++ (← extendEach f rest)

def Result.unknown? (known : Assignment) : Result → Option Nat
  | .next name => if (known.lookup name).isNone then some name else none
  | _ => none

def solve (c : Context) : (fuel : Nat) → Expr → Env → (known : Assignment) → Solutions
  | 0, _, _, _ => .error tooDeep
  | fuel + 1, e, env, known =>
    match e with
    | .local index args =>
      match lookUp (eval fuel) c .value env index args with
      | .known v => asGuard known (.value v)
      | .closure e env => solve c fuel e env known
    | .call definition outer args =>
      solve c fuel (callee c definition) (calleeEnv (eval fuel) c env outer args) known
    | .letIn definition body =>
      solve c fuel body (Cell.of (eval fuel) c definition env :: env) known
    | .ite guard yes no => decided known (eval fuel c .value guard env) fun holds =>
      solve c fuel (if holds then yes else no) env known
    | .and a b =>
      (solve c fuel a env known).bind (extendEach fun more => solve c fuel b env (more ++ known))
    | .or a b => orElse (solve c fuel a env known) fun _ => solve c fuel b env known
    | .exists set body => listed known (eval fuel c .value set env) <|
      anyOf fun x => solve c fuel body (.value x :: env) known
    | .equal a b =>
      let left := eval fuel c .value a env
      match left.unknown? known with
      | some name => ((eval fuel c .value b env).peek known).map fun v => [[(name, v)]]
      | none => asGuard known <| left.bind fun left =>
        (eval fuel c .value b env).bind fun right => .truth (left = right)
    | .member element set =>
      match (eval fuel c .value element env).unknown? known with
      | some name => listed known (eval fuel c .value set env) fun elements =>
        .ok (elements.map fun v => [(name, v)])
      | none => asGuard known (eval (fuel + 1) c .value (.member element set) env)
    | e => asGuard known (eval (fuel + 1) c .value e env)

def maxFuel : Nat := 5000

def Assignment.completed (assignment : Assignment) (name : Nat) : Value :=
  (assignment.lookup name).getD (.bool false)

/-- Whether there is a solution. The first is tried, which shows that it has no contradiction. -/
def isSolved : List Assignment → Outcome Bool
  | [] => .ok false
  | first :: _ => if first.agrees first.completed then .ok true else .error unassigned

/-- `depth` bounds how deeply `ENABLED` is nested. -/
def enabledIn (definitions : Definitions) (state : State) : (depth : Nat) → Enabled
  | 0, _, _, _ => .error tooDeep
  | depth + 1, unknowns, action, env =>
    let c := { definitions, state, unknowns, enabled := enabledIn definitions state depth }
    (solve c maxFuel action env []).bind isSolved

end Lasso.Tla
