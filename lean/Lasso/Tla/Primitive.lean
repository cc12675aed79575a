import Lasso.Tla.Value

/-! The operators that need only the values of their operands. This file is trusted. -/

namespace Lasso.Tla

inductive Primitive where
  | not | plus | minus | times | power | divide | modulo | negate | less | atMost
  | set | union | intersection | difference | range | powerset | bigUnion | cardinality
  | isFiniteSet | max | min | naturals | integers | strings | sequences | functionSet
  /-- These two take the set of keys, and then an operand for each key. -/
  | product | record
  | domain | image | isInjective | single | override | permutations
  | tuple | length | concatenate | append | head | tail | last | subsequence | contains | setToSeq
  | bagAdd | bagSubtract | bagUnion | bagCardinality | isABag

open Value

abbrev Outcome := Except Error

def expected {α : Type} (what : String) : Outcome α := throw (.undefined s!"{what} is expected")

def Value.asInt : Value → Outcome Int
  | .int number => pure number
  | _ => expected "an integer"

def Value.asSet : Value → Outcome (List Value)
  | .set elements => pure elements
  | _ => expected "a set"

def Value.asSequence : Value → Outcome (List Value)
  | .function keys entries => if countsFrom 1 keys then pure entries else expected "a sequence"
  | .string _ => throw (.unsupported "a string is used as a sequence")
  | _ => expected "a sequence"

def Value.asPairs : Value → Outcome (List (Value × Value))
  | .function keys entries => pure (keys.zip entries)
  | _ => expected "a function"

def Value.apply (function key : Value) : Outcome Value :=
  match function with
  | .function keys entries =>
    match lookup key keys entries with
    | some entry => pure entry
    | none => throw (.undefined "a function is applied outside its domain")
  | _ => expected "a function"

def maxListed : Nat := 1000000

def listable (size : Nat) : Outcome Unit :=
  if size ≤ maxListed then pure ()
  else throw (.unsupported s!"a set of more than {maxListed} elements is listed")

/-- The functions with these keys whose entries come from these sets, in ascending order. -/
def functions (keys : List Value) (sets : List (List Value)) : Outcome Value := do
  listable (sets.foldl (fun size set => min (size * set.length) (maxListed + 1)) 1)
  if sets.any List.isEmpty then return .set []
  let choices := sets.foldr (fun set rests => set.flatMap fun first => rests.map (first :: ·)) [[]]
  return .set (choices.map (.function keys))

def subsets (elements : List Value) : List (List Value) :=
  elements.foldr (fun first rests => rests ++ rests.map (first :: ·)) [[]]

def orderings (elements : List Value) : List (List Value) :=
  let insertions first (rest : List Value) := (List.range (rest.length + 1)).map fun place =>
    rest.insertIdx place first
  elements.foldr (fun first rests => rests.flatMap (insertions first)) [[]]

/-- The first pair with each key counts. -/
def functionOf (pairs : List (Value × Value)) : Value :=
  let keys := ascending (pairs.map (·.1))
  .function keys (keys.filterMap fun key => pairs.lookup key)

/-- Adds up bags, each with a sign, and keeps the positive counts. -/
def bagSum (bags : List (Value × Int)) : Outcome Value := do
  let copies ← bags.flatMapM fun (bag, sign) => do
    (← bag.asPairs).mapM fun (element, count) => return (element, sign * (← count.asInt))
  let total element := ((copies.filter (·.1 = element)).map (·.2)).sum
  let keys := (ascending (copies.map (·.1))).filter (total · > 0)
  return .function keys (keys.map fun key => .int (total key))

def present (what : String) : Option Value → Outcome Value
  | some value => pure value
  | none => expected what

def Primitive.onIntegers (a b : Int) : Primitive → Outcome Value
  | .plus => pure (.int (a + b))
  | .minus => pure (.int (a - b))
  | .times => pure (.int (a * b))
  | .power =>
    if b < 0 || a == 0 && b == 0 then expected "a power that is defined"
    else if b > 10000 then throw (.unsupported "an exponent is above 10000")
    else pure (.int (a ^ b.toNat))
  | .divide => if b == 0 then expected "a divisor other than 0" else pure (.int (a.fdiv b))
  | .modulo => if b ≤ 0 then expected "a positive modulus" else pure (.int (a % b))
  | .less => pure (.bool (a < b))
  | .atMost => pure (.bool (a ≤ b))
  | .range => do listable (b + 1 - a).toNat; return .set (Value.range a b)
  | _ => expected "another kind of operand"

def Primitive.binary (op : Primitive) (a b : Value) : Outcome Value :=
  match op with
  | .union => return .set (merge (← a.asSet) (← b.asSet))
  | .intersection => do let right ← b.asSet; return .set ((← a.asSet).filter (· ∈ right))
  | .difference => do let right ← b.asSet; return .set ((← a.asSet).filter (· ∉ right))
  | .functionSet => do
    let (keys, entries) := (← a.asSet, ← b.asSet)
    functions keys (keys.map fun _ => entries)
  | .single => pure (.function [a] [b])
  | .override => return functionOf ((← a.asPairs) ++ (← b.asPairs))
  | .concatenate => return Value.tuple ((← a.asSequence) ++ (← b.asSequence))
  | .append => return Value.tuple ((← a.asSequence) ++ [b])
  | .contains => return .bool (b ∈ (← a.asSequence))
  | .bagAdd => bagSum [(a, 1), (b, 1)]
  | .bagSubtract => bagSum [(a, 1), (b, -1)]
  | _ => do op.onIntegers (← a.asInt) (← b.asInt)

def Primitive.unary (op : Primitive) (a : Value) : Outcome Value :=
  match op with
  | .not => if let .bool truth := a then pure (.bool !truth) else expected "a Boolean"
  | .negate => return .int (-(← a.asInt))
  | .powerset => do
    listable (2 ^ (← a.asSet).length)
    return setOf ((subsets (← a.asSet)).map .set)
  | .bigUnion => return setOf (← (← a.asSet).flatMapM asSet)
  | .cardinality => return .int (← a.asSet).length
  | .isFiniteSet => a.asSet *> pure (.bool true)
  | .max => do present "an element" (← a.asSet).getLast?
  | .min => do present "an element" (← a.asSet).head?
  | .sequences => throw (.unsupported "`Seq` is listed")
  | .domain => if let .function keys _ := a then pure (.set keys) else expected "a function"
  | .image => return setOf ((← a.asPairs).map (·.2))
  | .isInjective => do
    let entries := (← a.asPairs).map (·.2)
    return .bool ((ascending entries).length == entries.length)
  | .permutations => do
    let keys ← a.asSet
    listable ((List.range (Nat.min keys.length 10)).foldl (fun size n => size * (n + 1)) 1)
    return setOf ((orderings keys).map (.function keys))
  | .length => return .int (← a.asSequence).length
  | .head => do present "an entry" (← a.asSequence).head?
  | .last => do present "an entry" (← a.asSequence).getLast?
  | .tail => do
    let _ :: rest ← a.asSequence | expected "an entry"
    return Value.tuple rest
  | .setToSeq => Value.tuple <$> a.asSet
  | .bagUnion => do bagSum ((← a.asSet).map (·, 1))
  | .bagCardinality => return .int (← (← a.asPairs).mapM (·.2.asInt)).sum
  | .isABag =>
    let isPositive (count : Value) := if let .int number := count then number > 0 else false
    pure (.bool (if let .function _ counts := a then counts.all isPositive else false))
  | _ => expected "another number of operands"

def Primitive.apply : Primitive → List Value → Outcome Value
  | .set, elements => pure (setOf elements)
  | .tuple, entries => pure (Value.tuple entries)
  | .record, .set keys :: entries => pure (.function keys entries)
  | .product, .set keys :: sets => do functions keys (← sets.mapM asSet)
  | .subsequence, [sequence, low, high] => do
    let (entries, low, high) := (← sequence.asSequence, ← low.asInt, ← high.asInt)
    if low > high then return Value.tuple []
    if low < 1 || high > entries.length then expected "a range within the sequence"
    return Value.tuple ((entries.take high.toNat).drop (low.toNat - 1))
  | op, [a] => op.unary a
  | op, [a, b] => op.binary a b
  | _, _ => throw (.unsupported "an infinite set is listed")

end Lasso.Tla
