import Lasso.Check.Graph
import Lasso.Read.Bytes

/-! Reads the evidence for a formula. A fault here could only have a true claim rejected. -/

namespace Lasso.Reader

def term : (tag number : Nat) → List Nnf → Option Nnf
  | 0, number, [] => some (.now (.const (number != 0)))
  | 1, number, [] => some (.now (.literal (number / 2) (number % 2 != 0)))
  | 2, _, [a, b] => some (a.both b)
  | 3, _, [a, b] => some (a.either b)
  | 4, _, [a] => some (.next a)
  | 5, _, [a, b] => some (.until a b)
  | 6, _, [a, b] => some (.release a b)
  | _, _, _ => none

def predicate (terms : Array Nnf) : Reader Pred := do
  let .now p ← entry terms | throw "a predicate is temporal"
  return p

def append (rank condition : Nat) : Chain → Chain
  | .nil => .cons rank condition .nil
  | .cons first reason inner => .cons first reason (append rank condition inner)

/-- Chain 0 is empty, and each other adds a level to an earlier one. -/
def chains : Reader (Array Chain) := do
  let chain (earlier : Array Chain) : Reader Chain := do
    let outer ← entry earlier
    if outer.depth ≥ maxDepth then throw "a chain of ranks is too long"
    return append (← nat) (← nat) outer
  extend chain #[.nil] (← count)

def ranking (terms : Array Nnf) : Reader Ranking := do
  let pairs ← array do return ⟨← predicate terms, ← predicate terms⟩
  let goals ← array (entry terms)
  let obligations ← array (list (entry terms))
  let classes ← array (list (predicate terms))
  let classOfLetter ← array nat
  let moves ← array (array (list do return ⟨← nat, ← list nat⟩))
  let table ← chains
  let chains ← array (array (entry table))
  return { pairs, goals, obligations, classes, classOfLetter, moves, chains }

def refutation (terms : Array Nnf) : (depth : Nat) → Reader Refutation
  | 0 => throw "its cases are nested too deeply"
  | depth + 1 => do
    if ← bool then
      let encoded ← bytes
      return .ranking fun _ => ((ranking terms).runAll encoded).toOption
    return .split (← entry terms) (← entry terms) (← refutation terms depth)
      (← refutation terms depth)

end Lasso.Reader
