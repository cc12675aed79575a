import Lasso.Tla.Solve

/-! The solver finds exactly the steps of which an action is true. -/

namespace Lasso.Tla

open Result

variable {t : Nat → Value} {known : Assignment} {result : Result} {found : List Assignment}

theorem run_bindLater (f : Value → Result) :
    (result.bindLater f).run t = (result.run t).bind fun v => (f v).run t := by
  induction result <;> simp_all [bindLater, run, Except.bind]

theorem run_bind {v : Value} {f : Value → Result} (h : result.run t = .ok v) :
    (result.bind f).run t = (f v).run t := by
  have : result.bind f = result.bindLater f := by cases result <;> rfl
  rw [this, run_bindLater, h]
  rfl

theorem run_test {b : Bool} {f : Bool → Result} (h : result.run t = .ok (.bool b)) :
    (result.test f).run t = (f b).run t := run_bind h

theorem run_elements {items : List Value} {f : List Value → Result}
    (h : result.run t = .ok (.set items)) : (result.elements f).run t = (f items).run t :=
  run_bind h

@[simp] theorem run_truth {b : Bool} : (truth b).run t = .ok (.bool b) := by cases b <;> rfl

theorem run_orElse {v : Value} {other : Unit → Result} (h : result.run t = .ok v) :
    (result.orElse other).run t = .ok v := by
  induction result <;> simp_all [Result.orElse, run]

theorem agrees_lookup {name : Nat} {v : Value} (agrees : known.agrees t = true)
    (h : known.lookup name = some v) : t name = v := by
  obtain ⟨before, after, rfl, _⟩ := List.lookup_eq_some_iff.1 h
  simp_all [Assignment.agrees]

theorem run_of_peek {v : Value} (agrees : known.agrees t = true) (h : result.peek known = .ok v) :
    result.run t = .ok v := by
  induction result with
  | value | error => exact h
  | next name =>
    unfold peek at h
    split at h
    next w entry => rw [run, agrees_lookup agrees entry, h]
    next => cases h
  | read name rest ih =>
    unfold peek at h
    split at h
    next w entry => exact ih (t name) (agrees_lookup agrees entry ▸ h)
    next => cases h

/-- If there are solutions, they say whether the result is true of the step to `t`. -/
def Exact (t : Nat → Value) (solutions : Solutions) (outcome : Outcome Value) : Prop :=
  ∀ found, solutions = .ok found → outcome = .ok (.bool (found.any (·.agrees t)))

theorem exact_decided {f : Bool → Solutions} {outcome : Outcome Value}
    (agrees : known.agrees t = true)
    (h : ∀ b, result.run t = .ok (.bool b) → Exact t (f b) outcome) :
    Exact t (decided known result f) outcome := by
  unfold decided
  split
  next b peeked => exact h b (run_of_peek agrees peeked)
  all_goals exact fun _ failed => nomatch failed

theorem exact_listed {f : List Value → Solutions} {outcome : Outcome Value}
    (agrees : known.agrees t = true)
    (h : ∀ items, result.run t = .ok (.set items) → Exact t (f items) outcome) :
    Exact t (listed known result f) outcome := by
  unfold listed
  split
  next items peeked => exact h items (run_of_peek agrees peeked)
  all_goals exact fun _ failed => nomatch failed

theorem exact_asGuard (agrees : known.agrees t = true) :
    Exact t (asGuard known result) (result.run t) :=
  exact_decided agrees fun b ran _ solved => by cases solved; cases b <;> exact ran

theorem exact_orElse {first : Solutions} {second : Unit → Solutions} {f : Bool → Result}
    (left : Exact t first (result.run t)) (ifTrue : (f true).run t = .ok (.bool true))
    (right : Exact t (second ()) ((f false).run t)) :
    Exact t (orElse first second) ((result.test f).run t) := by
  intro found solved
  cases first with
  | error => cases solved
  | ok some =>
    rw [run_test (left some rfl)]
    simp only [orElse] at solved
    split at solved
    next trivial =>
      cases solved
      have : some.any (·.agrees t) = true := by
        obtain ⟨empty, mem, isEmpty⟩ := List.any_eq_true.1 trivial
        exact List.any_eq_true.2 ⟨empty, mem, by rw [List.isEmpty_iff.1 isEmpty]; rfl⟩
      rw [this]
      exact ifTrue
    next =>
      cases others : second () with
      | error => rw [others] at solved; cases solved
      | ok more =>
        rw [others] at solved
        cases solved
        rw [List.any_append]
        cases some.any (·.agrees t)
        · exact right more others
        · exact ifTrue

theorem exact_anyOf {f : Value → Solutions} {p : Value → Result}
    (each : ∀ x, Exact t (f x) ((p x).run t)) (items : List Value) :
    Exact t (anyOf f items) ((seek true p items).run t) := by
  induction items with
  | nil => exact fun _ solved => by cases solved; rfl
  | cons item rest ih => exact exact_orElse (each item) rfl ih

theorem exact_test {solutions : Solutions} (h : Exact t solutions (result.run t)) :
    Exact t solutions ((result.test truth).run t) := fun found solved => by
  rw [run_test (h found solved), run_truth]

/-- The second conjunct is solved once for each solution of the first. -/
theorem extendEach_any {f : Assignment → Solutions} {outcome : Outcome Value}
    {firsts : List Assignment} (each : ∀ more, more.agrees t = true → Exact t (f more) outcome)
    (solved : extendEach f firsts = .ok found) :
    if firsts.any (·.agrees t) then outcome = .ok (.bool (found.any (·.agrees t)))
    else found.any (·.agrees t) = false := by
  induction firsts generalizing found with
  | nil => cases solved; simp
  | cons first rest ih =>
    unfold extendEach at solved
    cases head : f first with
    | error => rw [head] at solved; cases solved
    | ok some =>
      cases tail : extendEach f rest with
      | error => rw [head, tail] at solved; cases solved
      | ok more =>
        rw [head, tail] at solved
        cases solved
        have extended : (some.map (· ++ first)).any (Assignment.agrees · t) =
            (first.agrees t && some.any (·.agrees t)) := by
          rw [List.and_any_distrib_left, List.any_map]
          simp [Function.comp_def, Assignment.agrees, Bool.and_comm]
        have := ih tail
        have := fun agrees => each first agrees some head
        rw [List.any_append, extended, List.any_cons]
        generalize some.any (·.agrees t) = a, more.any (·.agrees t) = b, first.agrees t = c,
          rest.any (·.agrees t) = d at *
        cases c <;> cases d <;> simp_all

theorem unknown_eq {name : Nat} (h : result.unknown? known = some name) : result = next name := by
  cases result <;> simp_all [unknown?]

theorem solve_exact {c : Context} {fuel : Nat} {e : Expr} {env : Env}
    (agrees : known.agrees t = true) :
    Exact t (solve c fuel e env known) ((eval fuel c .value e env).run t) := by
  induction fuel generalizing e env known with
  | zero => exact fun _ failed => nomatch failed
  | succ fuel ih =>
    cases e with
    | «local» index args =>
      show Exact t (match lookUp (eval fuel) c .value env index args with
          | .known v => asGuard known (.value v)
          | .closure e env => solve c fuel e env known)
        (run t (match lookUp (eval fuel) c .value env index args with
          | .known v => .value v
          | .closure e env => eval fuel c .value e env))
      cases lookUp (eval fuel) c .value env index args
      · exact exact_asGuard agrees
      · exact ih agrees
    | call | letIn => exact ih agrees
    | ite guard yes no =>
      exact exact_decided agrees fun _ ran found solved => (run_test ran).trans (ih agrees _ solved)
    | and a b =>
      intro found (solved : (solve c fuel a env known).bind _ = _)
      cases left : solve c fuel a env known with
      | error => rw [left] at solved; cases solved
      | ok firsts =>
        rw [left] at solved
        have both := extendEach_any (t := t) (solved := solved) fun more alike =>
          exact_test (ih (by simp_all [Assignment.agrees, -List.all_eq_true]))
        refine (run_test (ih agrees firsts left)).trans ?_
        split at both
        next holds => rw [if_pos holds]; exact both
        next fails => rw [if_neg fails, both]; rfl
    | or a b =>
      exact exact_orElse (second := fun _ => solve c fuel b env known)
        (f := fun holds => if holds then truth true else (eval fuel c .value b env).test truth)
        (ih (e := a) agrees) rfl (exact_test (ih agrees))
    | «exists» set body =>
      exact exact_listed agrees fun items ran found solved =>
        (run_elements ran).trans (exact_anyOf (fun _ => ih agrees) items found solved)
    | equal a b =>
      show Exact t (match (eval fuel c .value a env).unknown? known with
          | some name => ((eval fuel c .value b env).peek known).map fun v => [[(name, v)]]
          | none => _) (run t ((eval fuel c .value a env).bind _))
      split
      next name unknown =>
        intro found solved
        cases right : (eval fuel c .value b env).peek known with
        | error => rw [right] at solved; cases solved
        | ok v =>
          rw [right] at solved
          cases solved
          rw [unknown_eq unknown, run_bind (v := t name) rfl, run_bind (run_of_peek agrees right)]
          simp [Assignment.agrees]
      next => exact exact_asGuard agrees
    | member element set =>
      show Exact t (match (eval fuel c .value element env).unknown? known with
          | some name => listed known (eval fuel c .value set env) fun elements =>
            .ok (elements.map fun v => [(name, v)])
          | none => asGuard known (eval (fuel + 1) c .value (.member element set) env)) _
      split
      next name unknown =>
        refine exact_listed agrees fun items ran found solved => ?_
        cases solved
        show (memberOf (eval fuel c .value element env) (eval fuel c · set env)).run t = _
        rw [unknown_eq unknown]
        refine run_orElse ((run_elements ran).trans ?_)
        rw [run_bind (v := t name) rfl]
        rw [List.any_map]
        simp [Assignment.agrees, List.any_eq]
      next => exact exact_asGuard agrees
    | _ => exact exact_asGuard agrees

theorem isSolved_exact {solutions : Solutions} {isTrueOf : (Nat → Value) → Outcome Value} {b : Bool}
    (exact : ∀ t, Exact t solutions (isTrueOf t)) (h : solutions.bind isSolved = .ok b) :
    b = true ↔ ∃ t, isTrueOf t = .ok (.bool true) := by
  match solutions, h with
  | .ok [], h => cases h; simp [fun t => exact t [] rfl]
  | .ok (first :: rest), h =>
    simp only [Except.bind, isSolved] at h
    split at h <;> cases h
    next agrees => exact ⟨fun _ => ⟨first.completed, by simp [exact _ _ rfl, agrees]⟩, fun _ => rfl⟩

/-- Whenever `ENABLED A` has a value, it says whether `A` is true of some step. -/
theorem enabled_exact {definitions : Definitions} {state : State} {depth : Nat}
    {unknowns : List Nat} {action : Expr} {env : Env} {b : Bool}
    (h : enabledIn definitions state (depth + 1) unknowns action env = .ok b) :
    let c := { definitions, state, unknowns, enabled := enabledIn definitions state depth }
    b = true ↔ ∃ t, (eval maxFuel c .value action env).run t = .ok (.bool true) :=
  isSolved_exact (fun _ => solve_exact rfl) h

end Lasso.Tla
