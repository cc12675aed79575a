import Lasso.Read.Bytes
import Lasso.Tla.Spec

/-! Reads a specification and the values of the states. This file is trusted. -/

namespace Lasso.Reader

open Tla

def primitives : List (String × Primitive) := [
  ("not", .not), ("plus", .plus), ("minus", .minus), ("times", .times), ("power", .power),
  ("divide", .divide), ("modulo", .modulo), ("negate", .negate), ("less", .less),
  ("atMost", .atMost), ("set", .set), ("union", .union), ("intersection", .intersection),
  ("difference", .difference), ("range", .range), ("powerset", .powerset),
  ("bigUnion", .bigUnion), ("cardinality", .cardinality), ("isFiniteSet", .isFiniteSet),
  ("max", .max), ("min", .min), ("naturals", .naturals), ("integers", .integers),
  ("strings", .strings), ("sequences", .sequences), ("functionSet", .functionSet),
  ("product", .product), ("record", .record), ("domain", .domain), ("image", .image),
  ("isInjective", .isInjective), ("single", .single), ("override", .override),
  ("permutations", .permutations), ("tuple", .tuple), ("length", .length),
  ("concatenate", .concatenate), ("append", .append), ("head", .head), ("tail", .tail),
  ("last", .last), ("subsequence", .subsequence), ("contains", .contains),
  ("setToSeq", .setToSeq), ("bagAdd", .bagAdd), ("bagSubtract", .bagSubtract),
  ("bagUnion", .bagUnion), ("bagCardinality", .bagCardinality), ("isABag", .isABag)]

def isAscending (values : List Value) : Bool :=
  (values.zip values.tail).all fun (a, b) => a.order b == .lt

/-- Only canonical values are read. -/
def value : (tag number : Nat) → List Value → Option Value
  | 0, rank, [] => some (.model rank)
  | 1, rank, [] => some (.string rank)
  | 2, number, [] => some (.bool (number != 0))
  | 3, number, [] => some (.int number)
  | 4, number, [] => some (.int (-number))
  | 5, _, elements => if isAscending elements then some (.set elements) else none
  | 6, _, .set keys :: entries =>
    if keys.length == entries.length then some (.function keys entries) else none
  | _, _, _ => none

def expr (names : Array String) (values : Array Value) (tag number : Nat) (args : List Expr) :
    Option Expr :=
  let variableOf (e : Expr) := if let .variable name := e then some name else none
  names[tag]?.bind fun
    | "literal" => values[number]?.map .literal
    | "variable" => some (.variable number)
    | "local" => some (.local number args)
    | "call" => some (.call number none args)
    | "undefined" => names[number]?.map (.fail ∘ .undefined)
    | "unsupported" => names[number]?.map (.fail ∘ .unsupported)
    | name => match args with
      | [] => (primitives.lookup name).map (.primitive · [])
      | a :: rest =>
        let unary := [("constant", Expr.constant number false), ("large", .constant number true),
          ("mapped", .mapped number), ("prime", .prime)]
        let binary := [("let", Expr.letIn), ("and", .and), ("or", .or), ("equal", .equal),
          ("member", .member), ("subset", .subset), ("exists", .exists), ("forall", .forall),
          ("choose", .choose), ("filter", .filter), ("map", .map), ("function", .function),
          ("recursive", .recursive), ("apply", .apply), ("select", .select)]
        let special := match rest with
          | [] => (unary.lookup name).map (· a)
          | [b] => (binary.lookup name).map (· a b)
          | [b, c] => ([("if", Expr.ite), ("fold", .fold)].lookup name).map (· a b c)
          | _ => none
        if name == "except" then rest.getLast?.map (.except a rest.dropLast)
        else if name == "enabled" then (rest.mapM variableOf).map (.enabled · a)
        else if name == "callWithin" then (variableOf a).map fun outer => .call number outer rest
        else special <|> (primitives.lookup name).map (.primitive · args)

def spec : Reader (Spec × Array State) := do
  let (names, values) := (← array text, ← table value)
  let e := entry (← table (expr names values))
  let variables ← count
  let definitions := .of (← array e) (← array e)
  let (init, next, constraint, checksDeadlock) := (← e, ← e, ← e, ← bool)
  let (initially, always, atoms) := (← list e, ← list e, ← array e)
  let states ← array (array (entry values))
  let spec : Spec :=
    { variables, definitions, init, next, constraint, checksDeadlock, initially, always, atoms }
  return (spec, states)

end Lasso.Reader
