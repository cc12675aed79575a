import Lasso.Tla.Primitive

/-! What an expression comes to in a state: a value, or a decision tree over the next state.

So an action is evaluated once for a state, and whatever reads only the variables that have been
given a value so far is true of every step that agrees with them. This file is trusted. -/

namespace Lasso.Tla

inductive Result where
  | value (value : Value)
  | error (error : Error)
  /-- Just the next value of a variable. -/
  | next (name : Nat)
  | read (name : Nat) (rest : Value → Result)

namespace Result

def run (t : Nat → Value) : Result → Outcome Value
  | value v => .ok v
  | error e => .error e
  | next name => .ok (t name)
  | read name rest => (rest (t name)).run t

def bindLater (f : Value → Result) : Result → Result
  | value v => f v
  | error e => error e
  | next name => read name f
  | read name rest => read name fun v => (rest v).bindLater f

@[inline] def bind (result : Result) (f : Value → Result) : Result :=
  match result with
  | value v => f v
  | other => other.bindLater fun v => f v

/-- Falls back on `other` where this evaluator cannot go on. -/
def orElse (other : Unit → Result) : Result → Result
  | error (.unsupported _) => other ()
  | read name rest => read name fun v => (rest v).orElse other
  | result => result

@[inline] def truth (truth : Bool) : Result :=
  if truth then value (.bool true) else value (.bool false)

@[inline] def of : Outcome Value → Result
  | .ok v => value v
  | .error e => error e

@[inline] def test (result : Result) (f : Bool → Result) : Result :=
  result.bind fun
    | .bool truth => f truth
    | _ => of (expected "a Boolean")

@[inline] def elements (result : Result) (f : List Value → Result) : Result :=
  result.bind fun
    | .set elements => f elements
    | _ => of (expected "a set")

/-- Tests the items in order, until one gives `wanted`. -/
def seek {α : Type} (wanted : Bool) (p : α → Result) : List α → Result
  | [] => truth !wanted
  | item :: rest => (p item).test fun found => if found == wanted then truth wanted else
      seek wanted p rest

@[inline] def any {α : Type} (items : List α) (p : α → Result) : Result := seek true p items
@[inline] def all {α : Type} (items : List α) (p : α → Result) : Result := seek false p items

def first (p : Value → Result) : List Value → Result
  | [] => error (.undefined "`CHOOSE` finds no element")
  | item :: rest => (p item).test fun found => if found then value item else first p rest

def mapThen {α : Type} (f : α → Result) (finish : List Value → Result) (done : List Value := []) :
    List α → Result
  | [] => finish done.reverse
  | item :: rest => (f item).bind fun v => mapThen f finish (v :: done) rest

def filterThen (p : Value → Result) (finish : List Value → Value) (kept : List Value := []) :
    List Value → Result
  | [] => value (finish kept.reverse)
  | item :: rest =>
    (p item).test fun keeps => filterThen p finish (if keeps then item :: kept else kept) rest

def fold (f : (item soFar : Value) → Result) (soFar : Value) : List Value → Result
  | [] => value soFar
  | item :: rest => (f item soFar).bind fun v => fold f v rest

def value? : Result → Option Value
  | value v => some v
  | _ => none

end Result
end Lasso.Tla
