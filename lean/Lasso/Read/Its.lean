import Lasso.Its.Certificate
import Lasso.Read.Bytes

/-! Reads a certificate of termination or non-termination. The reading of its system is trusted. -/

namespace Lasso.Its.Read

open Reader

def header : ByteArray := "Lasso termination certificate\n".toUTF8

def isCertificate (input : ByteArray) : Bool := input.extract 0 header.size == header

/-- Of any one tree. -/
def maxNesting : Nat := 100000

def unknown {α : Type} : Reader α := throw "a step is unknown"
def tooDeep {α : Type} : Reader α := throw "it is nested too deeply"

def pair {α β : Type} (first : Reader α) (second : Reader β) : Reader (α × β) :=
  return (← first, ← second)

def term : Reader (List Nat × Int) := do
  let (monomial, isNegative, digits) := (← list nat, ← bool, ← bytes)
  let size : Nat := digits.data.foldr (fun digit rest => digit.toNat + 256 * rest) 0
  return (mulMonomials monomial [], if isNegative then -(size : Int) else size)

def poly : Reader Poly := return (← list term).foldr (fun (m, k) => .addTerm m k) .zero

def update : Reader (List (Option Poly)) := list do if ← bool then some <$> poly else pure none

def system : Reader System :=
  return ⟨← list nat, ← list (return ⟨← nat, ← nat, ← list poly, ← update⟩)⟩

def nestedProof : Nat → Reader Proof
  | 0 => tooDeep
  | depth + 1 => do
    match ← nat with
    | 0 => return .evident
    | 1 => return .sum (← list (pair nat poly))
    | 2 => return .split (← poly) (← nestedProof depth) (← nestedProof depth)
    | 3 => return .product (← nat) (← nat) (← nestedProof depth)
    | 4 => return .square (← poly) (← nestedProof depth)
    | _ => unknown

def proof : Reader Proof := nestedProof maxNesting

def tree : Nat → Reader Tree
  | 0 => tooDeep
  | depth + 1 => do
    match ← nat with
    | 0 => return .absurd (← proof)
    | 1 => return .split (← poly) (← tree depth) (← tree depth)
    | 2 => return .unfold ((← list (tree depth)).foldr .cons .nil)
    | 3 => return .enter ⟨← nat, ← list poly, ← update, ← list poly, ← list proof⟩
    | _ => unknown

def cover : Reader Cover :=
  return ⟨← nat, ← nat, ← list (pair nat (tree maxNesting)),
    ← list (return ⟨← nat, ← list poly, ← tree maxNesting⟩)⟩

def effect : Reader Effect := do
  match ← nat with
  | 0 => return .keeps (← proof)
  | 1 => return .lowers (← proof)
  | 2 => return .ends (← proof) (← proof)
  | _ => unknown

def termination : Nat → Reader Termination
  | 0 => tooDeep
  | depth + 1 => do
    match ← nat with
    | 0 =>
      let (levels, parts) := (← array nat, ← list (pair nat (termination depth)))
      return .components levels (parts.foldr (fun (level, part) => .cons level part) .nil)
    | 1 => return .rank ⟨← list poly, ← list effect⟩ (← termination depth)
    | 2 => return .dominance ⟨← nat, ← poly, ← poly, ← list (list proof)⟩ (← termination depth)
    | 3 => return .cover (← cover) (← termination depth)
    | _ => unknown

def step : Reader Step := return ⟨← nat, ← list poly, ← list proof⟩

def plan : Nat → Reader Plan
  | 0 => tooDeep
  | depth + 1 => do
    match ← nat with
    | 0 => return .absurd (← proof)
    | 1 => return .split (← poly) (← plan depth) (← plan depth)
    | 2 => return .run (← list step) (← nat) (← list (pair nat poly)) (← list proof)
    | _ => unknown

def region : Reader Region := do
  let (location, constraints, state) := (← nat, ← list poly, ← list poly)
  return ⟨⟨location, state⟩, constraints, ← plan maxNesting⟩

/-- The input must begin with the header. -/
def certificate : Reader Certificate := do
  set header.size
  unless (← nat) == 1 do throw "its version is unknown"
  let system ← system
  match ← nat with
  | 0 => return ⟨system, .terminates (← termination maxNesting)⟩
  | 1 => return ⟨system, .diverges (← list region)⟩
  | _ => unknown

end Lasso.Its.Read
