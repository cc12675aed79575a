import Lasso.Check.Spec
import Lasso.Tla.Exact

/-! If the check against the specification passes, each behaviour is a path of the graph. -/

namespace Lasso.Tla

attribute [local irreducible] maxFuel

theorem bind_ok {α β : Type} {first : Outcome α} {f : α → Outcome β} {b : β} :
    first.bind f = .ok b ↔ ∃ a, first = .ok a ∧ f a = .ok b := by
  cases first <;> simp [Except.bind]

theorem require_ok {condition : Bool} {message : String} {u : Unit}
    (h : require condition message = .ok u) : condition = true := by
  cases condition
  · cases h
  · rfl

theorem checkAll_ok {α : Type} {f : α → Check} {items : List α} {u : Unit}
    (h : checkAll f items = .ok u) : ∀ item ∈ items, f item = .ok () := by
  induction items with
  | nil => simp
  | cons first rest ih =>
    obtain ⟨_, head, tail⟩ := bind_ok.1 h
    exact List.forall_mem_cons.2 ⟨head, ih tail⟩

theorem truthOn_ok {t : State} {result : Result} {b : Bool} (h : truthOn t result = .ok b) :
    result.run t.read = .ok (.bool b) := by
  unfold truthOn at h
  split at h <;> cases h
  assumption

theorem requireTrue_ok {t : State} {message : String} {result : Result}
    (h : requireTrue t message result = .ok ()) : result.run t.read = .ok (.bool true) := by
  obtain ⟨b, truth, required⟩ := bind_ok.1 h
  exact require_ok required ▸ truthOn_ok truth

theorem toState_ok {assignment : Assignment} {s t : State}
    (agrees : assignment.agrees t.read = true) (h : assignment.toState t.size = .ok s) :
    s = t := by
  unfold Assignment.toState at h
  split at h <;> cases h
  next total =>
    refine Array.ext (by simp) fun name _ inRange => ?_
    obtain ⟨v, entry⟩ := Option.isSome_iff_exists.1 (allBelow_sound total inRange)
    have := agrees_lookup agrees entry
    simp_all [Assignment.completed, State.read]

/-- A step that is allowed is one of those that were found. -/
theorem found_of_allowed {c : Context} {e : Expr} {found : List Assignment} {t : Nat → Value}
    (solved : solve c maxFuel e [] [] = .ok found)
    (allowed : (eval maxFuel c .value e []).run t ≠ .ok (.bool false)) :
    ∃ solution ∈ found, solution.agrees t = true := by
  rw [solve_exact (t := t) rfl found solved] at allowed
  simpa using allowed

theorem marked_mem {marks : List Nat} {start : Array Bool} {n : Nat}
    (h : (marks.foldl (·.setIfInBounds · true) start).getD n false = true) :
    n ∈ marks ∨ start.getD n false = true := by
  induction marks generalizing start with
  | nil => exact .inr h
  | cons first rest ih =>
    rcases ih h with later | marked
    · exact .inl (.tail _ later)
    · by_cases same : first = n
      · exact .inl (same ▸ .head _)
      · exact .inr (by simpa [Array.getElem?_setIfInBounds_ne same] using marked)

theorem allFrom_false {p : Nat → Bool} {start count : Nat} (h : allFrom p start count = false) :
    ∃ i, start ≤ i ∧ i < start + count ∧ p i = false := by
  induction count generalizing start with
  | zero => cases h
  | succ count ih =>
    rcases Bool.and_eq_false_iff.1 h with here | later
    · exact ⟨start, by omega, by omega, here⟩
    · obtain ⟨i, _, _, fails⟩ := ih later
      exact ⟨i, by omega, by omega, fails⟩

namespace Valued

variable {v : Valued} {spec : Spec} {s t : State} {source : Nat}

theorem number_ok {n : Nat} (h : v.number s = .ok n) : v.states[n]? = some s := by
  simp only [number] at h
  split at h <;> cases h
  assumption

theorem shows_ok {letter : Letter} {truths : Array Bool} (h : shows letter truths = true)
    (atom : Nat) : letter.has atom = truths.getD atom false := by
  by_cases inRange : atom < max (8 * letter.size) truths.size
  · simpa using allBelow_sound h inRange
  · rw [Letter.has, dif_neg (by omega), Array.getD, dif_neg (by omega)]

theorem atomOn_ok {atom : Result} {b : Bool} (h : atomOn t atom = .ok b) :
    truthOn t atom = .ok b := by
  unfold atomOn at h
  split at h
  · cases h
  · exact h

theorem truthsOn_ok {results : List Result} {truths : List Bool}
    (h : truthsOn t results = .ok truths) (atom : Nat) :
    if h : atom < results.length then
      results[atom].run t.read = .ok (.bool (truths.getD atom false))
    else truths.getD atom false = false := by
  induction results generalizing truths atom with
  | nil => cases h; simp
  | cons first rest ih =>
    obtain ⟨truth, head, h⟩ := bind_ok.1 h
    cases tail : truthsOn t rest <;> rw [tail] at h <;> cases h
    cases atom with
    | zero => simpa using truthOn_ok (atomOn_ok head)
    | succ atom => simpa using ih tail atom

/-- The step from `s` to `t` is safe, and this edge has its atoms. -/
structure Matches (v : Valued) (spec : Spec) (s t : State) (source edge : Nat) : Prop where
  leaves : v.graph.Leaves source edge
  arrives : v.states[v.graph.target edge]? = some t
  always : ∀ e ∈ spec.always, spec.IsTrue e s t.read
  atoms : ∀ atom, if h : atom < spec.atoms.size then
      (spec.result spec.atoms[atom] s).run t.read = .ok (.bool ((v.graph.letter edge).has atom))
    else (v.graph.letter edge).has atom = false

theorem checkStep_ok {u : Unit} (h : v.checkStep source (spec.always.map (spec.result · s))
    (spec.atoms.toList.map (spec.result · s)) t = .ok u) :
    ∃ edge, v.Matches spec s t source edge := by
  simp only [checkStep, bind_ok] at h
  obtain ⟨_, always, target, number, truths, atoms, present⟩ := h
  have present := require_ok present
  simp only [hasEdge, Bool.not_eq_true'] at present
  obtain ⟨edge, low, high, fits⟩ := allFrom_false present
  simp only [Bool.not_eq_false', Bool.and_eq_true, beq_iff_eq] at fits
  refine ⟨edge, ⟨low, by omega⟩, fits.1 ▸ number_ok number, fun e mem => ?_, fun atom => ?_⟩
  · exact requireTrue_ok (checkAll_ok always _ (List.mem_map_of_mem mem))
  · simpa [shows_ok fits.2] using truthsOn_ok atoms atom

theorem checkState_step (h : v.checkState spec source s = .ok ()) (sized : t.size = spec.variables)
    (step : t = s ∨ spec.Allows spec.next s t ∧ spec.Allows spec.constraint s t) :
    ∃ edge, v.Matches spec s t source edge := by
  simp only [checkState, bind_ok] at h
  obtain ⟨_, stutter, solutions, solved, _, _, steps⟩ := h
  by_cases same : t = s
  · rw [same]
    exact checkStep_ok stutter
  obtain ⟨next, within⟩ := step.resolve_left same
  obtain ⟨solution, mem, agrees⟩ := found_of_allowed solved next
  obtain ⟨state, built, checked⟩ := bind_ok.1 (checkAll_ok steps solution mem)
  cases toState_ok agrees (sized ▸ built)
  rw [if_neg same] at checked
  obtain ⟨isWithin, truth, checked⟩ := bind_ok.1 checked
  cases isWithin
  · exact absurd (truthOn_ok truth) within
  · exact checkStep_ok checked

theorem checkState_noDeadlock (h : v.checkState spec source s = .ok ())
    (wanted : spec.checksDeadlock = true) : ∃ t, spec.IsTrue spec.next s t := by
  simp only [checkState, bind_ok, checkDeadlock, wanted, if_true] at h
  obtain ⟨_, _, solutions, solved, _, ⟨b, some, required⟩, _⟩ := h
  exact (isSolved_exact (fun t => solve_exact (t := t) rfl) (bind_ok.2 ⟨_, solved, some⟩)).1
    (require_ok required)

theorem checkInitial_ok {u : Unit} (h : v.checkInitial spec = .ok u)
    (sized : s.size = spec.variables) (initial : spec.IsInitial s) :
    (∃ n ∈ v.graph.initial, v.states[n]? = some s) ∧
      ∀ e ∈ spec.initially, spec.IsTrue e s s.read := by
  obtain ⟨solutions, solved, h⟩ := bind_ok.1 h
  obtain ⟨solution, mem, agrees⟩ := found_of_allowed solved initial
  have checked := checkAll_ok h solution mem
  simp only [bind_ok] at checked
  obtain ⟨state, built, n, number, _, marked, properties⟩ := checked
  cases toState_ok agrees (sized ▸ built)
  refine ⟨⟨n, ?_, number_ok number⟩, fun e mem => requireTrue_ok (checkAll_ok properties e mem)⟩
  have marked := require_ok marked
  rw [← Array.foldl_toList] at marked
  refine Array.mem_toList_iff.1 ((marked_mem marked).resolve_right ?_)
  rw [Array.getD_eq_getD_getElem?, Array.getElem?_replicate]
  split <;> simp

theorem check_sound {formulas : List Formula} (h : v.check spec = .ok ())
    (satisfied : ∀ formula ∈ formulas, v.graph.Satisfies formula) (b : spec.Behaviour) :
    spec.Holds formulas b := by
  obtain ⟨_, initial, states⟩ := bind_ok.1 h
  have checked {n s} (listed : v.states[n]? = some s) : v.checkState spec n s = .ok () :=
    checkAll_ok states (s, n) (List.mem_zipIdx_iff_getElem?.2 (by simpa using listed))
  obtain ⟨⟨first, starts, listed⟩, initially⟩ := checkInitial_ok initial (b.sized 0) b.starts
  -- The run has each state's number, with the edge that led to it.
  obtain ⟨run, begins, steps⟩ := exists_sequence (first := (first, 0))
    (P := fun i (node : Nat × Nat) => v.states[node.1]? = some (b.state i))
    (fun i node next => v.states[node.1]? = some (b.state i) ∧ next.1 = v.graph.target next.2 ∧
      v.Matches spec (b.state i) (b.state (i + 1)) node.1 next.2) listed fun i node listed =>
      have ⟨edge, fits⟩ := checkState_step (checked listed) (b.sized (i + 1)) (b.steps i)
      ⟨(v.graph.target edge, edge), fits.arrives, listed, rfl, fits⟩
  let path : v.graph.Path :=
    { state := fun i => (run i).1, edge := fun i => (run (i + 1)).2, starts := begins ▸ starts
      leaves := fun i => (steps i).2.2.leaves, arrives := fun i => (steps i).2.1 }
  exact {
    initially
    always := fun i => (steps i).2.2.always
    noDeadlock := fun wanted i => checkState_noDeadlock (checked (steps i).1) wanted
    temporal := ⟨path.word, fun i => (steps i).2.2.atoms, fun f mem => satisfied f mem path⟩ }

end Valued
end Lasso.Tla
