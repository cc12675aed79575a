import Lasso.Check.Graph
import Lasso.Check.SpecSound
import Lasso.Read.Graph
import Lasso.Read.Refutation
import Lasso.Read.Spec

/-! A certificate, its check, and the two theorems about that check. -/

namespace Lasso

structure Claim where
  name : String
  /-- The assumption, such as fairness, implies the property. -/
  formula : Formula
  evidence : Refutation

/-- What is claimed of one graph. -/
structure Part where
  /-- Remarks for the reader, such as which constraints bound the model. -/
  notes : List String
  graph : Graph
  /-- The names of the checks that `Graph.isSafe` stands for. -/
  safety : List String
  claims : List Claim
  /-- A TLA+ specification, and the value of each state of the graph. -/
  source : Option (Tla.Spec × Array Tla.State)

inductive Verdict where
  | rejected (reason : String)
  /-- With what has kept the specification from being checked, if there is one. -/
  | graph (obstacle : Option String)
  | specification

namespace Part

def checkSource (part : Part) : Verdict :=
  match part.source with
  | none => .graph none
  | some (spec, states) =>
    match (Tla.Valued.of part.graph states).check spec with
    | .ok () => .specification
    | .error (.unsupported what) => .graph (some what)
    | .error (.undefined why) => .rejected why

def check (part : Part) : Verdict :=
  if part.graph.checkSafe then
    match part.claims.find? fun claim => !part.graph.check claim.formula claim.evidence with
    | some claim => .rejected s!"the evidence for {claim.name} is wrong"
    | none => part.checkSource
  else .rejected "a state of the graph is not safe, or is missing"

theorem graph_sound {part : Part} (h : ∀ reason, part.check ≠ .rejected reason) :
    part.graph.Safe ∧ ∀ claim ∈ part.claims, part.graph.Satisfies claim.formula := by
  unfold check at h
  split at h
  next safe =>
    split at h
    next => exact absurd rfl (h _)
    next none =>
      exact ⟨Graph.checkSafe_sound safe, fun claim mem =>
        Graph.check_sound (proof := claim.evidence)
          (by simpa using List.find?_eq_none.1 none claim mem)⟩
  next => exact absurd rfl (h _)

theorem specification_sound {part : Part} {spec : Tla.Spec} {states : Array Tla.State}
    (source : part.source = some (spec, states)) (h : part.check = .specification)
    (b : spec.Behaviour) : spec.Holds (part.claims.map (·.formula)) b := by
  have satisfied := (graph_sound (part := part) (by simp [h])).2
  refine Tla.Valued.check_sound (v := .of part.graph states) ?_ (List.forall_mem_map.2 satisfied) b
  have : part.checkSource = .specification := by grind [check]
  simp only [checkSource, source] at this
  split at this <;> first | assumption | cases this

end Part

namespace Reader

def part : Reader Part := do
  let (notes, graph, safety) := (← list text, ← graph, ← list text)
  let (formulas, terms) := (← formulas, ← table term)
  let claims ← list do return ⟨← text, ← entry formulas, ← refutation terms maxDepth⟩
  let source ← if ← bool then some <$> spec else pure none
  return { notes, graph, safety, claims, source }

def certificate : Reader (List Part) := do
  for expected in "Lasso certificate\n".toUTF8 do
    if (← byte) != expected.toNat then throw "it is not a certificate"
  let version ← nat
  if version != 1 then throw s!"it has version {version}, and this checker reads version 1"
  list part

end Reader
end Lasso
