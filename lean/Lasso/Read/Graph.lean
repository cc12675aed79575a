import Lasso.Graph
import Lasso.Read.Bytes

/-! Reads what a certificate is about: the graph and the formulas. This file is trusted. -/

namespace Lasso.Reader

def edges (targets letterIds : Array Nat) : (left : Nat) → Reader (Array Nat × Array Nat)
  | 0 => pure (targets, letterIds)
  | left + 1 => do edges (targets.push (← nat)) (letterIds.push (← nat)) left

def graph : Reader Graph := do
  let (initial, letters, isSafe) := (← array nat, ← array bytes, ← array bool)
  let degrees ← array nat
  let firstEdges := degrees.foldl (fun all degree => all.push (all.back?.getD 0 + degree)) #[0]
  let size ← count
  if degrees.size != isSafe.size || firstEdges.back? != some size then
    throw "the sizes of its graph disagree"
  let (targets, letterIds) ← edges (.emptyWithCapacity size) (.emptyWithCapacity size) size
  return { initial, isSafe, firstEdges, targets, letterIds, letters }

def formula : (tag number : Nat) → List Formula → Option Formula
  | 0, number, [] => some (.const (number != 0))
  | 1, number, [] => some (.atom number)
  | 2, _, [a] => some (.not a)
  | 3, _, [a, b] => some (.and a b)
  | 4, _, [a, b] => some (.or a b)
  | 5, _, [a, b] => some (.implies a b)
  | 6, _, [a] => some (.next a)
  | 7, _, [a] => some (.always a)
  | 8, _, [a] => some (.eventually a)
  | 9, _, [a, b] => some (.until a b)
  | 10, _, [a, b] => some (.release a b)
  | 11, _, [a, b] => some (.weakFairness a b)
  | 12, _, [a, b] => some (.strongFairness a b)
  | 13, _, [a, b] => some (.iff a b)
  | 14, _, [a, b] => some (.weakUntil a b)
  | 15, _, [a, b] => some (.strongRelease a b)
  | _, _, _ => none

/-- The normal forms of the last three operators repeat their operands. -/
def formulas : Reader (Array Formula) := table formula fun tag => if tag ≥ 13 then 2 else 1

end Lasso.Reader
