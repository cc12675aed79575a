import Std.Data.HashMap.Basic
import Lasso.Check.Loops
import Lasso.Graph
import Lasso.Tla.Spec

/-! Checks that a graph has every behaviour of a specification, with the right atoms, and that its
states and steps have the safety properties. -/

namespace Lasso.Tla

abbrev Check := Outcome Unit

def require (condition : Bool) (message : String) : Check :=
  if condition then .ok () else .error (.undefined message)

@[specialize] def checkAll {α : Type} (f : α → Check) : List α → Check
  | [] => .ok ()
  | item :: rest => (f item).bind fun _ => checkAll f rest

def truthOn (t : State) (result : Result) : Outcome Bool :=
  match result.run t.read with
  | .ok (.bool truth) => .ok truth
  | .ok _ => expected "a Boolean"
  | .error e => .error e

def requireTrue (t : State) (message : String) (result : Result) : Check :=
  (truthOn t result).bind (require · message)

def Assignment.toState (variables : Nat) (assignment : Assignment) : Outcome State :=
  if allIn 0 variables fun name => (assignment.lookup name).isSome then
    .ok (Array.ofFn (n := variables) fun name => assignment.completed name)
  else .error (.unsupported "a step leaves a variable without a value")

/-- A graph whose states have values. -/
structure Valued where
  graph : Graph
  states : Array State
  /-- Only a guess at a state's number. -/
  numbers : Std.HashMap State Nat

namespace Valued

def of (graph : Graph) (states : Array State) : Valued :=
  { graph, states, numbers := states.zipIdx.foldl (fun map (s, n) => map.insert s n) {} }

variable (v : Valued) (spec : Spec)

def number (s : State) : Outcome Nat :=
  let guess := v.numbers.getD s 0
  if v.states[guess]? = some s then .ok guess
  else .error (.undefined "the specification reaches a state that the graph lacks")

def shows (letter : Letter) (truths : Array Bool) : Bool :=
  allIn 0 (max (8 * letter.size) truths.size) fun atom => letter.has atom == truths.getD atom false

def hasEdge (source target : Nat) (truths : Array Bool) : Bool :=
  !allIn (v.graph.firstEdge source) (v.graph.firstEdge (source + 1)) fun edge =>
    !(v.graph.target edge == target && shows (v.graph.letter edge) truths)

/-- An action is asked about steps of other actions too, and there it may well have no value. -/
def atomOn (t : State) (atom : Result) : Outcome Bool :=
  match truthOn t atom with
  | .error (.undefined why) => .error (.unsupported s!"in a temporal formula, {why}")
  | outcome => outcome

def truthsOn (t : State) : List Result → Outcome (List Bool)
  | [] => .ok []
  | first :: rest => (atomOn t first).bind fun truth => (truthsOn t rest).map (truth :: ·)

/-- `always` and `atoms` have been evaluated in the source state. -/
def checkStep (source : Nat) (always atoms : List Result) (t : State) : Check :=
  (checkAll (requireTrue t "an invariant or an action property is false") always).bind fun _ =>
  (v.number t).bind fun target =>
  (truthsOn t atoms).bind fun truths =>
  require (v.hasEdge source target truths.toArray)
    "the graph lacks a step of the specification, or has the wrong atoms on it"

def checkDeadlock (solutions : List Assignment) : Check :=
  if spec.checksDeadlock then (isSolved solutions).bind (require · "a state has no step")
  else .ok ()

def checkState (source : Nat) (s : State) : Check :=
  let always := spec.always.map (spec.result · s)
  let atoms := spec.atoms.toList.map (spec.result · s)
  let constraint := spec.result spec.constraint s
  (v.checkStep source always atoms s).bind fun _ =>
  (solve (spec.context s) maxFuel spec.next [] []).bind fun solutions =>
  (checkDeadlock spec solutions).bind fun _ =>
  solutions |> checkAll fun solution =>
    (solution.toState spec.variables).bind fun t =>
    if t = s then .ok () else
    (truthOn t constraint).bind fun isWithin =>
    if isWithin then v.checkStep source always atoms t else .ok ()

def checkInitial : Check :=
  let isInitial : Array Bool :=
    v.graph.initial.foldl (·.setIfInBounds · true) (Array.replicate v.states.size false)
  (solve spec.initContext maxFuel spec.init [] []).bind <| checkAll fun solution =>
    (solution.toState spec.variables).bind fun s =>
    (v.number s).bind fun number =>
    (require (isInitial.getD number false) "the graph lacks an initial state").bind fun _ =>
    spec.initially |> checkAll fun e =>
      requireTrue s "a property is false of an initial state" (spec.result e s)

def check : Check :=
  (v.checkInitial spec).bind fun _ =>
  v.states.toList.zipIdx |> checkAll fun (s, source) => v.checkState spec source s

end Valued
end Lasso.Tla
