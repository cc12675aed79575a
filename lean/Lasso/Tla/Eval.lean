import Lasso.Tla.Expr

/-! What an expression means. This file is trusted. -/

namespace Lasso.Tla

open Result

/-- Whether a value is in a set that an operator builds, without listing that set. -/
def isIn (ask : Question → Expr → Result) (x : Value) (op : Primitive) (args : List Expr) :
    Option Result :=
  let allIn (items : List Value) (set : Expr) := all items fun item => ask (.has item) set
  match op, args with
  | .naturals, _ => some (truth (if let .int number := x then number ≥ 0 else false))
  | .integers, _ => some (truth (x matches .int _))
  | .strings, _ => some (truth (x matches .string _))
  | .range, [low, high] => some <|
    (ask .value low).bind fun low => (ask .value high).bind fun high =>
    match low, x, high with
    | .int low, .int number, .int high => truth (low ≤ number && number ≤ high)
    | .int _, _, .int _ => truth false
    | _, _, _ => of (expected "an integer")
  | .union, sets => some (any sets (ask (.has x)))
  | .intersection, sets => some (all sets (ask (.has x)))
  | .difference, [a, b] => some <| (ask (.has x) a).test fun inFirst =>
    if inFirst then (ask (.has x) b).test fun inSecond => truth !inSecond else truth false
  | .bigUnion, [.primitive .set sets] => some (any sets (ask (.has x)))
  | .powerset, [set] => some (if let .set items := x then allIn items set else truth false)
  | .sequences, [set] =>
    some (if let .ok entries := x.asSequence then allIn entries set else truth false)
  | .functionSet, [domain, range] => some <| (ask .value domain).elements fun wanted =>
    if let .function keys entries := x then
      if keys = wanted then allIn entries range else truth false
    else truth false
  | .product, .literal (.set wanted) :: sets => some <|
    if let .function keys entries := x then
      if keys = wanted then all (entries.zip sets) fun (entry, set) => ask (.has entry) set
      else truth false
    else truth false
  | _, _ => none

def replace (key new : Value) : (keys entries : List Value) → List Value
  | first :: keys, entry :: entries =>
    if first = key then new :: entries else entry :: replace key new keys entries
  | _, entries => entries

/-- `EXCEPT`, which changes nothing outside the domain. -/
def update (new : Value → Result) : (path : List Value) → Value → Result
  | [], old => new old
  | key :: path, .function keys entries =>
    match Value.lookup key keys entries with
    | some old =>
      (update new path old).bind fun v => value (.function keys (replace key v keys entries))
    | none => value (.function keys entries)
  | _, _ => of (expected "a function")

def primitive (ask : Question → Expr → Result) (op : Primitive) (args : List Expr) : Result :=
  let listed (_ : Unit) := mapThen (ask .value) (fun values => of (op.apply values)) [] args
  let keeping (wanted : Bool) (a b : Expr) := (ask .value a).elements <|
    filterThen (fun x => (ask (.has x) b).test fun isIn => truth (isIn == wanted)) .set []
  match op, args with
  | .intersection, [a, b] =>
    (listed ()).orElse fun _ => (keeping true a b).orElse fun _ => keeping true b a
  | .difference, [a, b] => (listed ()).orElse fun _ => keeping false a b
  | _, _ => listed ()

/-- A function that is only applied is evaluated only there. -/
def function (ask : Question → Expr → Result) (question : Question) (domain : Expr)
    (entry : Question → Value → Result) : Result :=
  match question with
  | .at key rest => (ask (.has key) domain).test fun isIn =>
    if isIn then entry rest key else error (.undefined "a function is applied outside its domain")
  | _ => (ask .value domain).elements fun keys =>
    mapThen (entry .value) (fun entries => question.answer (.function keys entries)) [] keys

/-- An action can give a variable only the values that are listed, so that comes first. -/
def memberOf (element : Result) (askSet : Question → Result) : Result :=
  let test (_ : Unit) := element.bind fun x => askSet (.has x)
  match element with
  | next _ =>
    let among elements := element.bind fun x => truth (x ∈ (elements : List Value))
    ((askSet .value).elements among).orElse test
  | _ => test ()

def primed (c : Context) (evalIn : Context → Result) : Result :=
  if c.mode = .action then evalIn { c with mode := .primed }
  else error (.undefined "something is primed twice, or outside an action")

def tooDeep : Error := .unsupported "calls are nested too deeply"

/-- `fuel` bounds the depth of the recursion. -/
def eval : (fuel : Nat) → Evaluator
  | 0, _, _, _, _ => error tooDeep
  | fuel + 1, c, question, e, env =>
    match e with
    | .literal v => question.answer v
    | .constant index isLarge e =>
      let memo := if isLarge && !(question matches .value) then none else
        c.definitions.constants[index]?.bind Thunk.get
      if let some v := memo then question.answer v else eval fuel c question e env
    | .variable name =>
      if c.mode = .primed then question.about (next name)
      else if let some v := c.state[name]? then question.answer v
      else error (.undefined "a variable has no value")
    | .mapped name mapping =>
      if c.mode = .primed && name ∈ c.unknowns then question.about (next name)
      else if c.state.isEmpty && c.mode = .state then error (.undefined "a variable has no value")
      else eval fuel c question mapping env
    | .local index args =>
      match lookUp (eval fuel) c question env index args with
      | .known v => question.answer v
      | .closure e env => eval fuel c question e env
    | .call definition outer args =>
      eval fuel c question (callee c definition) (calleeEnv (eval fuel) c env outer args)
    | .letIn definition body =>
      eval fuel c question body (Cell.of (eval fuel) c definition env :: env)
    | .ite guard yes no =>
      (eval fuel c .value guard env).test fun holds =>
        eval fuel c question (if holds then yes else no) env
    | .and a b => question.about <| (eval fuel c .value a env).test fun holds =>
      if holds then (eval fuel c .value b env).test truth else truth false
    | .or a b => question.about <| (eval fuel c .value a env).test fun holds =>
      if holds then truth true else (eval fuel c .value b env).test truth
    | .equal a b => question.about <| (eval fuel c .value a env).bind fun left =>
      (eval fuel c .value b env).bind fun right => truth (left = right)
    | .member element set =>
      question.about (memberOf (eval fuel c .value element env) (eval fuel c · set env))
    | .subset a b => question.about <| (eval fuel c .value a env).elements fun elements =>
      all elements fun x => eval fuel c (.has x) b env
    | .exists set body => question.about <| (eval fuel c .value set env).elements fun elements =>
      any elements fun x => eval fuel c .value body (.value x :: env)
    | .forall set body => question.about <| (eval fuel c .value set env).elements fun elements =>
      all elements fun x => eval fuel c .value body (.value x :: env)
    | .choose set body => question.about <| (eval fuel c .value set env).elements <|
      first fun x => eval fuel c .value body (.value x :: env)
    | .filter set body =>
      let keeps x := eval fuel c .value body (.value x :: env)
      if let .has x := question then
        (eval fuel c question set env).test fun isIn => if isIn then keeps x else truth false
      else question.about <| (eval fuel c .value set env).elements (filterThen keeps .set [])
    | .map set body => (eval fuel c .value set env).elements <|
      mapThen (fun x => eval fuel c .value body (.value x :: env)) (question.answer ∘ .setOf) []
    | .function domain body => function (eval fuel c · · env) question domain fun question x =>
      eval fuel c question body (.value x :: env)
    | .recursive domain body => function (eval fuel c · · env) question domain fun question x =>
      eval fuel c question body (.value x :: .closure e env (.pure none) :: env)
    | .apply f key => (eval fuel c .value key env).bind fun x => eval fuel c (.at x question) f env
    | .except f path body => question.about <| (eval fuel c .value f env).bind fun whole =>
      let new old := eval fuel c .value body (.value old :: env)
      mapThen (eval fuel c .value · env) (update new · whole) [] path
    | .select sequence body => question.about <| (eval fuel c .value sequence env).bind fun v =>
      match v.asSequence with
      | .ok entries =>
        filterThen (fun x => eval fuel c .value body (.value x :: env)) .tuple [] entries
      | .error e => error e
    | .fold f base body => question.about <| (eval fuel c .value f env).bind fun
      | .function _ entries => (eval fuel c .value base env).bind fun base =>
        fold (fun x soFar => eval fuel c .value body (.value soFar :: .value x :: env)) base entries
      | _ => of (expected "a function")
    | .primitive op args =>
      let ask question e := eval fuel c question e env
      let unlisted := if let .has x := question then isIn ask x op args else none
      if let some result := unlisted then result else question.about (primitive ask op args)
    | .prime e => primed c fun c => eval fuel c question e env
    | .enabled unknowns action =>
      if c.mode = .primed then error (.unsupported "`ENABLED` is primed, or part of `Init`")
      else question.about (of (.bool <$> c.enabled unknowns action env))
    | .fail e => error e

end Lasso.Tla
