import Lasso.Its.Implication
import Lasso.Its.Runs

/-! Arguments for non-termination: regions of states, each of which leads to a region. -/

namespace Lasso.Its

structure Step where
  rule : Nat
  choices : List Poly
  proofs : List Proof

inductive Plan where
  | absurd (proof : Proof)
  | split (condition : Poly) (holds fails : Plan)
  | run (steps : List Step) (region : Nat) (arguments : List (Nat × Poly)) (proofs : List Proof)

/-- A location, and the first variables of the state there in terms of parameters. -/
structure Symbolic where
  location : Nat
  state : List Poly

structure Region where
  shape : Symbolic
  constraints : List Poly
  plan : Plan

def Symbolic.after (here : Symbolic) (step : Step) (rule : Rule) : Symbolic :=
  let values := here.state ++ step.choices
  ⟨rule.target, rule.update.map fun value => (value.getD .zero).subst (fact values)⟩

def takeAll (rules : List Rule) (facts : List Poly) (here : Symbolic) : List Step → Option Symbolic
  | [] => here
  | step :: rest => rules[step.rule]?.bind fun rule =>
    let values := here.state ++ step.choices
    if rule.source == here.location &&
      showAll facts (rule.guard.map (·.subst (fact values))) step.proofs
    then takeAll rules facts (here.after step rule) rest else none

def argument (arguments : List (Nat × Poly)) (v : Nat) : Poly := (arguments.lookup v).getD (.var v)

def equations (value : Nat → Poly) : List Poly → List Poly → List Poly
  | [], [] => []
  | actual :: left, expected :: right =>
    equation actual (expected.subst value) ++ equations value left right
  | _, _ => [.const (-1)]

def Plan.check (rules : List Rule) (regions : List Region) (index : Nat) (here : Symbolic)
    (facts : List Poly) : Plan → Bool
  | absurd proof => proof.shows facts (.const (-1))
  | split condition holds fails =>
    holds.check rules regions index here (facts ++ [condition]) &&
      fails.check rules regions index here (facts ++ [condition.complement])
  | run steps target arguments proofs =>
    (!steps.isEmpty || index < target) && regions[target]?.any fun region =>
      (takeAll rules facts here steps).any fun there =>
        region.shape.location == there.location &&
        showAll facts (region.constraints.map (·.subst (argument arguments)) ++
          equations (argument arguments) there.state region.shape.state) proofs

def checkRegions (system : System) (regions : List Region) : Bool :=
  regions[0]?.any (fun it => system.starts.contains it.shape.location && it.constraints.isEmpty) &&
    regions.zipIdx.all fun (it, index) =>
      it.plan.check system.rules regions index it.shape it.constraints

def Symbolic.place (here : Symbolic) (θ : Valuation) : Place :=
  ⟨here.location, fun ρ => ∀ v x, (here.state.map (·.eval θ))[v]? = some x → ρ v = x⟩

def IsIn (regions : List Region) (index : Nat) (place : Place) : Prop :=
  ∃ region θ, regions[index]? = some region ∧ Holds region.constraints θ ∧
    place = region.shape.place θ

inductive Leads (rules : List Rule) (regions : List Region) : Place → Prop where
  | isIn {index here} : IsIn regions index here → Leads rules regions here
  | step {here there} :
    Advances rules here there → Leads rules regions there → Leads rules regions here

def Moves (rules : List Rule) (regions : List Region) (here : Place) : Prop :=
  ∃ there, Leads rules regions there ∧ Advances rules here there

variable {rules : List Rule} {regions : List Region} {facts : List Poly} {θ : Valuation}

theorem Symbolic.advances {here : Symbolic} {step : Step} {rule : Rule} (member : rule ∈ rules)
    (source : rule.source = here.location)
    (guard : Holds (rule.guard.map (·.subst (fact (here.state ++ step.choices)))) θ) :
    Advances rules (here.place θ) ((here.after step rule).place θ) := by
  refine ⟨_, fun v x found => ?_, rule, member, source, rfl, holds_subst.1 guard, ?_⟩
  · obtain ⟨p, set, rfl⟩ : ∃ p, here.state[v]? = some p ∧ p.eval θ = x := by simpa using found
    simp only [fact, List.getElem?_append_left (List.getElem?_eq_some_iff.1 set).1, set,
      Option.getD_some]
  · exact fun σ fits v p set => fits v _ (by simp [Symbolic.after, set, Poly.eval_subst])

theorem takeAll_sound {steps} {here there : Symbolic} (holds : Holds facts θ)
    (taken : takeAll rules facts here steps = some there)
    (leads : Leads rules regions (there.place θ)) :
    steps = [] ∧ here = there ∨ Moves rules regions (here.place θ) := by
  induction steps generalizing here with
  | nil => exact .inl ⟨rfl, Option.some.inj taken⟩
  | cons step rest ih =>
    simp only [takeAll, Option.bind_eq_some_iff, Option.ite_none_right_eq_some, Bool.and_eq_true,
      beq_iff_eq] at taken
    obtain ⟨rule, found, ⟨source, shown⟩, taken⟩ := taken
    refine .inr ⟨_, ?_,
      Symbolic.advances (List.mem_of_getElem? found) source (showAll_sound shown holds)⟩
    rcases ih taken with ⟨_, same⟩ | ⟨_, leads, advances⟩
    · exact same ▸ leads
    · exact .step advances leads

theorem equations_sound {value left right} (holds : Holds (equations value left right) θ) :
    left.map (·.eval θ) = right.map (·.eval fun v => (value v).eval θ) := by
  fun_induction equations value left right <;> simp_all [Poly.eval_subst]

theorem Plan.sound {plan : Plan} {index here} (checked : plan.check rules regions index here facts)
    (holds : Holds facts θ) :
    Moves rules regions (here.place θ) ∨
      ∃ later, index < later ∧ IsIn regions later (here.place θ) := by
  induction plan generalizing facts with
  | absurd proof => exact (proof.absurd checked holds).elim
  | split condition _ _ first second =>
    rw [check, Bool.and_eq_true] at checked
    exact (holds.cases condition).elim (first checked.1) (second checked.2)
  | run steps target arguments proofs =>
    simp only [check, Bool.and_eq_true, Option.any_eq_true, beq_iff_eq] at checked
    obtain ⟨progress, region, found, there, taken, location, shown⟩ := checked
    have goals := holds_append.1 (showAll_sound shown holds)
    have isIn : IsIn regions target (there.place θ) :=
      ⟨region, _, found, holds_subst.1 goals.1, by
        rw [Symbolic.place, Symbolic.place, location, equations_sound goals.2]⟩
    rcases takeAll_sound holds taken (.isIn isIn) with ⟨rfl, rfl⟩ | moves
    · exact .inr ⟨target, by simpa using progress, isIn⟩
    · exact .inl moves

theorem checkRegions_sound {system : System} (checked : checkRegions system regions) :
    system.Diverges := by
  simp only [checkRegions, Bool.and_eq_true, Option.any_eq_true, List.all_eq_true,
    List.contains_iff_mem, List.isEmpty_iff] at checked
  obtain ⟨⟨first, found, starts, free⟩, each⟩ := checked
  have moves (left : Nat) : ∀ index here, regions.length ≤ index + left → IsIn regions index here →
      Moves system.rules regions here := by
    induction left with
    | zero =>
      rintro index _ beyond ⟨_, _, found, _⟩
      have := (List.getElem?_eq_some_iff.1 found).1
      omega
    | succ left ih =>
      rintro index _ near ⟨region, θ, found, holds, rfl⟩
      rcases Plan.sound (each (region, index) (List.mem_zipIdx_iff_getElem?.2 found)) holds with
        moves | ⟨later, after, isIn⟩
      · exact moves
      · exact ih later _ (by simp only at after; omega) isIn
  refine diverges_of_advances (Leads system.rules regions) (first.shape.place fun _ => 0) starts
    (.isIn ⟨first, _, found, free ▸ holds_nil, rfl⟩) fun here leads => ?_
  cases leads with
  | isIn isIn => exact moves regions.length _ _ (Nat.le_add_left _ _) isIn
  | step advances leads => exact ⟨_, leads, advances⟩

end Lasso.Its
