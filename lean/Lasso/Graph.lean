import Lasso.Ltl

/-! Graphs, their paths, and what a certificate claims of them. This file is trusted. -/

namespace Lasso

/-- A set of atoms, with one bit for each. -/
abbrev Letter := ByteArray

@[inline] def Letter.has (letter : Letter) (atom : Nat) : Bool :=
  if h : atom / 8 < letter.size then
    (letter[atom / 8] >>> (atom % 8).toUInt8) &&& 1 == 1
  else
    false

/-- States and edges are numbers. The edges of a state are consecutive. -/
structure Graph where
  initial : Array Nat
  /-- For each state, whether it passes the model's safety checks. -/
  isSafe : Array Bool
  firstEdges : Array Nat
  targets : Array Nat
  /-- For each edge, an index into `letters`: the atoms of its source and of the step itself. -/
  letterIds : Array Nat
  letters : Array Letter

namespace Graph

@[inline] def firstEdge (g : Graph) (state : Nat) : Nat := g.firstEdges.getD state 0
@[inline] def target (g : Graph) (edge : Nat) : Nat := g.targets.getD edge 0
@[inline] def letterId (g : Graph) (edge : Nat) : Nat := g.letterIds.getD edge 0
@[inline] def letter (g : Graph) (edge : Nat) : Letter := g.letters.getD (g.letterId edge) .empty

def Leaves (g : Graph) (state edge : Nat) : Prop :=
  g.firstEdge state ≤ edge ∧ edge < g.firstEdge (state + 1)

inductive Reaches (g : Graph) : Nat → Prop
  | initial {state} : state ∈ g.initial → g.Reaches state
  | step {state edge} : g.Reaches state → g.Leaves state edge → g.Reaches (g.target edge)

structure Path (g : Graph) where
  state : Nat → Nat
  edge : Nat → Nat
  starts : state 0 ∈ g.initial
  leaves : ∀ i, g.Leaves (state i) (edge i)
  arrives : ∀ i, state (i + 1) = g.target (edge i)

def Path.word {g : Graph} (path : g.Path) : Word := fun i => (g.letter (path.edge i)).has

def Safe (g : Graph) : Prop := ∀ state, g.Reaches state → g.isSafe.getD state false = true

def Satisfies (g : Graph) (formula : Formula) : Prop := ∀ path : g.Path, formula.sat path.word 0

end Graph
end Lasso
