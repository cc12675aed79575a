import Lasso.Its.Cover

/-! Arguments for termination. Each step passes a simpler system on, which has an infinite run if
the one before has. -/

namespace Lasso.Its

def Rule.value (rule : Rule) (v : Nat) : Option Poly := rule.update[v]?.join

def Rule.setsAll (rule : Rule) (p : Poly) : Bool := p.allVariables fun v => (rule.value v).isSome

def Rule.after (rule : Rule) (p : Poly) : Poly := p.subst fun v => (rule.value v).getD .zero

def Rule.whereNegative (rule : Rule) (p : Poly) : Rule :=
  { rule with guard := rule.guard ++ [p.complement] }

variable {run : Run} {rule : Rule} {k : Nat} {p : Poly} {system : System}

theorem Run.Takes.after (takes : run.Takes rule k) (sets : rule.setsAll p) :
    (rule.after p).eval (run.state k) = p.eval (run.state (k + 1)) := by
  rw [Rule.after, Poly.eval_subst]
  refine Poly.eval_congr sets fun v isSet => ?_
  obtain ⟨value, found⟩ := Option.isSome_iff_exists.1 isSet
  rw [found, takes.update v value (Option.join_eq_some_iff.1 found), Option.getD_some]

theorem Run.Takes.whereNegative (takes : run.Takes rule k) (negative : p.eval (run.state k) < 0) :
    run.Takes (rule.whereNegative p) k :=
  ⟨takes.source, takes.target, by simp [Rule.whereNegative, takes.guard]; omega, takes.update⟩

theorem exists_mem_zip {α β : Type} {a : α} {as : List α} {bs : List β} (member : a ∈ as)
    (same : as.length = bs.length) : ∃ b, (a, b) ∈ as.zip bs := by
  obtain ⟨index, below, rfl⟩ := List.getElem_of_mem member
  exact ⟨bs[index], List.mem_iff_getElem.2 ⟨index, by simp; omega, by simp⟩⟩

inductive Effect where
  | keeps (proof : Proof)
  | lowers (proof : Proof)
  | ends (lowers isBounded : Proof)

structure Rank where
  functions : List Poly
  effects : List Effect

namespace Rank

def checkRule (rank : Rank) (rule : Rule) (effect : Effect) : Bool :=
  let before := fact rank.functions rule.source
  let decrease := before.sub (rule.after (fact rank.functions rule.target))
  rule.setsAll (fact rank.functions rule.target) && match effect with
    | .keeps proof => proof.shows rule.guard decrease
    | .lowers proof => proof.shows rule.guard (decrease.sub (.const 1))
    | .ends lowers isBounded =>
      lowers.shows rule.guard (decrease.sub (.const 1)) && isBounded.shows rule.guard before

def remainder (rank : Rank) (rule : Rule) : Effect → Option Rule
  | .keeps _ => rule
  | .lowers _ => rule.whereNegative (fact rank.functions rule.source)
  | .ends _ _ => none

def check (rank : Rank) (rules : List Rule) : Bool :=
  rules.length == rank.effects.length &&
    (rules.zip rank.effects).all fun it => rank.checkRule it.1 it.2

def rest (rank : Rank) (rules : List Rule) : List Rule :=
  (rules.zip rank.effects).filterMap fun it => rank.remainder it.1 it.2

def along (rank : Rank) (run : Run) (k : Nat) : Int :=
  (fact rank.functions (run.location k)).eval (run.state k)

theorem checkRule_sound {rank : Rank} {effect} (checked : rank.checkRule rule effect)
    (takes : run.Takes rule k) : rank.along run (k + 1) ≤ rank.along run k ∧
      (rank.along run k < 0 ∨ rank.along run (k + 1) = rank.along run k →
        ∃ rest, rank.remainder rule effect = some rest ∧ run.Takes rest k) := by
  simp only [checkRule, Bool.and_eq_true] at checked
  have after := takes.after checked.1
  rw [along, along, ← takes.source, ← takes.target, ← after]
  cases effect with
  | keeps proof =>
    have := proof.sound checked.2 takes.guard
    exact ⟨by simpa using this, fun _ => ⟨_, rfl, takes⟩⟩
  | lowers proof =>
    have := proof.sound checked.2 takes.guard
    simp only [Poly.eval_sub, Poly.eval_const] at this
    exact ⟨by omega, fun _ => ⟨_, rfl, takes.whereNegative (by omega)⟩⟩
  | ends lowers isBounded =>
    have both := Bool.and_eq_true _ _ ▸ checked.2
    have := lowers.sound both.1 takes.guard
    simp only [Poly.eval_sub, Poly.eval_const] at this
    have := isBounded.sound both.2 takes.guard
    exact ⟨by omega, by omega⟩

theorem sound {rank : Rank} (checked : rank.check system.rules) (diverges : system.Diverges) :
    (System.anywhere (rank.rest system.rules)).Diverges := by
  simp only [check, Bool.and_eq_true, beq_iff_eq, List.all_eq_true] at checked
  obtain ⟨run, _, follows⟩ := diverges
  have each (k : Nat) : ∃ it ∈ system.rules.zip rank.effects, run.Takes it.1 k :=
    let ⟨rule, member, takes⟩ := follows k
    let ⟨effect, member⟩ := exists_mem_zip member checked.1
    ⟨(rule, effect), member, takes⟩
  obtain ⟨first, settled⟩ := settles (rank.along run) fun k =>
    let ⟨it, member, takes⟩ := each k
    (checkRule_sound (checked.2 it member) takes).1
  refine diverges_of_tail run first fun k late => ?_
  obtain ⟨it, member, takes⟩ := each k
  obtain ⟨rest, remains, takes⟩ := (checkRule_sound (checked.2 it member) takes).2 (settled k late)
  exact ⟨rest, List.mem_filterMap.2 ⟨it, member, remains⟩, takes⟩

end Rank

structure Dominance where
  factor : Nat
  faster : Poly
  slower : Poly
  proofs : List (List Proof)

namespace Dominance

def goals (step : Dominance) (rule : Rule) : List Poly :=
  [step.faster.sub (.const 1),
    (rule.after step.faster).sub ((Poly.const step.factor).mul step.faster),
    (((Poly.const step.factor).mul step.slower).sub step.faster).sub (rule.after step.slower)]

def check (step : Dominance) (rules : List Rule) : Bool :=
  1 ≤ step.factor && rules.length == step.proofs.length && (rules.zip step.proofs).all fun it =>
    it.1.setsAll step.faster && it.1.setsAll step.slower &&
      showAll it.1.guard (step.goals it.1) it.2

theorem sound {step : Dominance} (checked : step.check system.rules) (diverges : system.Diverges) :
    (System.anywhere (system.rules.map (·.whereNegative step.slower))).Diverges := by
  simp only [check, Bool.and_eq_true, beq_iff_eq, List.all_eq_true, decide_eq_true_eq] at checked
  obtain ⟨run, _, follows⟩ := diverges
  let slow (k : Nat) := step.slower.eval (run.state k)
  let fast (k : Nat) := step.faster.eval (run.state k)
  have each (k : Nat) : 1 ≤ fast k ∧ step.factor * fast k ≤ fast (k + 1) ∧
      slow (k + 1) ≤ step.factor * slow k - fast k := by
    obtain ⟨rule, member, takes⟩ := follows k
    obtain ⟨proofs, member⟩ := exists_mem_zip member checked.1.2
    obtain ⟨⟨setsFaster, setsSlower⟩, shown⟩ := checked.2 _ member
    simpa [goals, takes.after setsFaster, takes.after setsSlower] using
      showAll_sound shown takes.guard
  obtain ⟨first, negative⟩ := dominated slow fast step.factor (by omega) (each · |>.1)
    (each · |>.2.1) (each · |>.2.2)
  refine diverges_of_tail run first fun k late => ?_
  obtain ⟨rule, member, takes⟩ := follows k
  exact ⟨_, List.mem_map.2 ⟨rule, member, rfl⟩, takes.whereNegative (negative k late)⟩

end Dominance

def within (levels : Array Nat) (level : Nat) (rules : List Rule) : List Rule :=
  rules.filter fun rule => levels.getD rule.source 0 == level && levels.getD rule.target 0 == level

/-- A run that never rises stays on one level in the end. -/
theorem diverges_within {levels : Array Nat} (diverges : system.Diverges)
    (descends : ∀ rule ∈ system.rules, levels.getD rule.target 0 ≤ levels.getD rule.source 0) :
    ∃ level, (System.anywhere (within levels level system.rules)).Diverges := by
  obtain ⟨run, _, follows⟩ := diverges
  obtain ⟨first, settled⟩ := settles (fun k => levels.getD (run.location k) 0) fun k => by
    obtain ⟨rule, member, takes⟩ := follows k
    have := descends rule member
    rw [takes.source, takes.target] at this
    exact Int.ofNat_le.2 this
  have stays (k : Nat) (late : first ≤ k) :
      levels.getD (run.location k) 0 = levels.getD (run.location first) 0 := by
    induction late with
    | refl => rfl
    | step late ih => have := settled _ late; simp only [Nat.succ_eq_add_one]; omega
  refine ⟨levels.getD (run.location first) 0, diverges_of_tail run first fun k late => ?_⟩
  obtain ⟨rule, member, takes⟩ := follows k
  refine ⟨rule, List.mem_filter.2 ⟨member, ?_⟩, takes⟩
  rw [takes.source, takes.target, stays k late, stays (k + 1) (by omega)]
  simp

mutual
inductive Termination where
  | components (levels : Array Nat) (parts : Parts)
  | rank (step : Rank) (rest : Termination)
  | dominance (step : Dominance) (rest : Termination)
  | cover (step : Cover) (rest : Termination)

inductive Parts where
  | nil
  | cons (level : Nat) (argument : Termination) (rest : Parts)
end

def Parts.has (wanted : Nat) : Parts → Bool
  | .nil => false
  | .cons level _ rest => level == wanted || rest.has wanted

mutual
def Termination.check (system : System) : Termination → Bool
  | .components levels parts =>
    system.rules.all (fun rule =>
      let (source, target) := (levels.getD rule.source 0, levels.getD rule.target 0)
      target < source || target == source && parts.has source) && parts.check levels system.rules
  | .rank step rest => step.check system.rules && rest.check (.anywhere (step.rest system.rules))
  | .dominance step rest =>
    step.check system.rules &&
      rest.check (.anywhere (system.rules.map (·.whereNegative step.slower)))
  | .cover step rest => step.check system && rest.check step.system

def Parts.check (levels : Array Nat) (rules : List Rule) : Parts → Bool
  | .nil => true
  | .cons level argument rest =>
    argument.check (.anywhere (within levels level rules)) && rest.check levels rules
end

mutual
theorem Termination.sound {system : System} :
    ∀ argument : Termination, argument.check system → ¬system.Diverges
  | .components levels parts, checked, diverges => by
    simp only [Termination.check, Bool.and_eq_true, List.all_eq_true, Bool.or_eq_true, beq_iff_eq,
      decide_eq_true_eq] at checked
    obtain ⟨level, stays⟩ := diverges_within (levels := levels) diverges fun rule member => by
      have := checked.1 rule member; omega
    refine Parts.sound parts checked.2 ?_ stays
    obtain ⟨_, _, follows⟩ := stays
    obtain ⟨rule, member, _⟩ := follows 0
    simp only [System.anywhere, within, List.mem_filter, Bool.and_eq_true, beq_iff_eq] at member
    have := checked.1 rule member.1
    rw [member.2.1, member.2.2] at this
    simpa using this
  | .rank step rest, checked, diverges => by
    rw [Termination.check, Bool.and_eq_true] at checked
    exact Termination.sound rest checked.2 (step.sound checked.1 diverges)
  | .dominance step rest, checked, diverges => by
    rw [Termination.check, Bool.and_eq_true] at checked
    exact Termination.sound rest checked.2 (step.sound checked.1 diverges)
  | .cover step rest, checked, diverges => by
    rw [Termination.check, Bool.and_eq_true] at checked
    exact Termination.sound rest checked.2 (step.sound checked.1 diverges)

theorem Parts.sound {levels rules wanted} : ∀ parts : Parts, parts.check levels rules →
    parts.has wanted → ¬(System.anywhere (within levels wanted rules)).Diverges
  | .nil, _, has => by simp [Parts.has] at has
  | .cons level argument rest, checked, has => by
    rw [Parts.check, Bool.and_eq_true] at checked
    rw [Parts.has, Bool.or_eq_true, beq_iff_eq] at has
    rcases has with same | has
    · exact same ▸ Termination.sound argument checked.1
    · exact Parts.sound rest checked.2 has
end

end Lasso.Its
