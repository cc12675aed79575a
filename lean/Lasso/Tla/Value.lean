/-! TLA+ values in canonical form, so that equal values are the same term. This file is trusted. -/

namespace Lasso.Tla

inductive Value where
  /-- A model value, by its place in TLC's order. So is a string. -/
  | model (rank : Nat)
  | string (rank : Nat)
  | bool (truth : Bool)
  | int (number : Int)
  /-- In ascending order, without repeats. -/
  | set (elements : List Value)
  /-- The keys are as in a set. A sequence has the keys `1..n`, and a record has strings. -/
  | function (keys entries : List Value)

namespace Value

mutual
def same : Value → Value → Bool
  | model a, model b | string a, string b => a == b
  | bool a, bool b => a == b
  | int a, int b => a == b
  | set a, set b => allSame a b
  | function keys a, function keys' b => allSame a b && allSame keys keys'
  | _, _ => false

def allSame : List Value → List Value → Bool
  | [], [] => true
  | a :: rest, b :: rest' => same a b && allSame rest rest'
  | _, _ => false
end

mutual
theorem same_iff : ∀ a b : Value, same a b = true ↔ a = b
  | model _, b | string _, b | bool _, b | int _, b => by cases b <;> simp [same]
  | set a, b => by cases b <;> simp [same, allSame_iff a]
  | function keys a, b => by cases b <;> simp [same, allSame_iff a, allSame_iff keys, and_comm]

theorem allSame_iff : ∀ a b : List Value, allSame a b = true ↔ a = b
  | [], b => by cases b <;> simp [allSame]
  | a :: rest, b => by cases b <;> simp [allSame, same_iff a, allSame_iff rest]
end

instance : DecidableEq Value := fun a b =>
  withPtrEqDecEq a b fun _ => decidable_of_iff _ (same_iff a b)

def kind : Value → Nat
  | model _ => 0
  | string _ => 1
  | bool _ => 2
  | int _ => 3
  | set _ => 4
  | function .. => 5

mutual
/-- TLC's order, which decides what `CHOOSE` picks: by size, by domain, and entry by entry. -/
def order : Value → Value → Ordering
  | model a, model b | string a, string b => compare a b
  | bool a, bool b => compare a b
  | int a, int b => compare a b
  | set a, set b => (compare a.length b.length).then (orderAll a b)
  | function keys a, function keys' b =>
    (compare a.length b.length).then ((orderAll keys keys').then (orderAll a b))
  | a, b => compare a.kind b.kind

def orderAll : List Value → List Value → Ordering
  | a :: rest, b :: rest' => (order a b).then (orderAll rest rest')
  | _, _ => .eq
end

/-- The union of two ascending lists. -/
def merge (left right : List Value) (done : Array Value := #[]) : List Value :=
  match left, right with
  | [], rest | rest, [] => done.toListAppend rest
  | a :: restA, b :: restB =>
    match order a b with
    | .lt => merge restA (b :: restB) (done.push a)
    | .eq => merge restA restB (done.push a)
    | .gt => merge (a :: restA) restB (done.push b)

def ascending (values : List Value) : List Value :=
  (values.mergeSort fun a b => (order a b).isLE).eraseReps

def setOf (values : List Value) : Value := set (ascending values)

def range (low high : Int) : List Value :=
  (List.range (high + 1 - low).toNat).map fun (offset : Nat) => int (low + offset)

def tuple (entries : List Value) : Value := function (range 1 entries.length) entries

def lookup (key : Value) : (keys entries : List Value) → Option Value
  | first :: keys, entry :: entries => if first = key then some entry else lookup key keys entries
  | _, _ => none

def countsFrom (start : Int) : List Value → Bool
  | [] => true
  | int number :: rest => number == start && countsFrom (start + 1) rest
  | _ => false

mutual
def hashed : Value → UInt64
  | model rank | string rank => hash rank
  | bool truth => hash truth
  | int number => hash number
  | set items | function _ items => hashedAll 7 items

def hashedAll (seed : UInt64) : List Value → UInt64
  | [] => seed
  | item :: rest => hashedAll (mixHash seed (hashed item)) rest
end

instance : Hashable Value := ⟨hashed⟩

end Value

inductive Error where
  /-- The expression has no value, as a function has none outside its domain. -/
  | undefined (message : String)
  /-- It may have one, which this evaluator cannot find. -/
  | unsupported (message : String)

end Lasso.Tla
