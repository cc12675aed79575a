import Lasso.Its.Implication
import Lasso.Its.Runs

/-! A cover is a system that can follow every run of another. Its locations are nodes, and its rules
are the leaves of the nodes' trees. -/

namespace Lasso.Its

structure Leaf where
  node : Nat
  guard : List Poly
  update : List (Option Poly)
  witnesses : List Poly
  proofs : List Proof

mutual
inductive Tree where
  | absurd (proof : Proof)
  | split (condition : Poly) (holds fails : Tree)
  | unfold (trees : Trees)
  | enter (leaf : Leaf)

inductive Trees where
  | nil
  | cons (first : Tree) (rest : Trees)
end

mutual
def Tree.leaves : Tree → List Leaf
  | .absurd _ => []
  | .split _ holds fails => holds.leaves ++ fails.leaves
  | .unfold trees => trees.leaves
  | .enter leaf => [leaf]

def Trees.leaves : Trees → List Leaf
  | .nil => []
  | .cons first rest => first.leaves ++ rest.leaves
end

structure Node where
  location : Nat
  invariant : List Poly
  tree : Tree

/-- In a tree, variable `v` of the state after `d` steps is called `d·width + v`. -/
structure Cover where
  arity : Nat
  width : Nat
  entries : List (Nat × Tree)
  nodes : List Node

/-- Where a path through a tree has led. -/
structure Position where
  location : Nat
  depth : Nat
  state : List (Option Poly)

def Leaf.rule (leaf : Leaf) (source : Nat) : Rule := ⟨source, leaf.node, leaf.guard, leaf.update⟩

namespace Cover

variable (cover : Cover) (rules : List Rule)

def isNarrow (p : Poly) : Bool := p.allVariables (· < cover.width)

def name (here : Position) (v : Nat) : Poly :=
  match here.state[v]? with
  | some (some value) => value
  | _ => .var (here.depth * cover.width + v)

def after (here : Position) (rule : Rule) : Position :=
  ⟨rule.target, here.depth + 1, rule.update.map (·.map (·.subst (cover.name here)))⟩

def witness (leaf : Leaf) (v : Nat) : Poly :=
  if v < cover.arity then .var v else fact leaf.witnesses (v - cover.arity)

def equations (here : Position) (leaf : Leaf) : List Poly :=
  leaf.update.zipIdx.flatMap fun
    | (some value, v) => equation (cover.name here v) (value.subst (cover.witness leaf))
    | (none, _) => []

def checkLeaf (here : Position) (facts : List Poly) (leaf : Leaf) : Bool :=
  cover.nodes[leaf.node]?.any fun node =>
    node.location == here.location && leaf.update.length ≤ cover.arity &&
    node.invariant.all cover.isNarrow &&
    showAll facts (node.invariant.map (·.subst (cover.name here)) ++
      leaf.guard.map (·.subst (cover.witness leaf)) ++ cover.equations here leaf) leaf.proofs

mutual
def checkTree (here : Position) (facts : List Poly) : Tree → Bool
  | .absurd proof => proof.shows facts (.const (-1))
  | .split condition holds fails =>
    checkTree here (facts ++ [condition]) holds &&
      checkTree here (facts ++ [condition.complement]) fails
  | .unfold trees => checkTrees here facts trees (rules.filter (·.source == here.location))
  | .enter leaf => cover.checkLeaf here facts leaf

def checkTrees (here : Position) (facts : List Poly) : Trees → List Rule → Bool
  | .nil, remaining => remaining.isEmpty
  | .cons _ _, [] => false
  | .cons tree trees, rule :: remaining =>
    rule.guard.all cover.isNarrow && rule.update.all (·.all cover.isNarrow) &&
    checkTree (cover.after here rule) (facts ++ rule.guard.map (·.subst (cover.name here))) tree &&
    checkTrees here facts trees remaining
end

def checkRoot (location : Nat) (invariant : List Poly) (tree : Tree) : Bool :=
  invariant.all cover.isNarrow &&
    cover.checkTree rules ⟨location, 0, []⟩ (invariant.map (·.subst (cover.name ⟨location, 0, []⟩)))
      tree

def check (system : System) : Bool :=
  cover.arity ≤ cover.width && system.starts.all (fun start => cover.entries.any (·.1 == start)) &&
    cover.entries.all (fun entry => cover.checkRoot system.rules entry.1 [] entry.2) &&
    cover.nodes.all fun node => cover.checkRoot system.rules node.location node.invariant node.tree

def system : System where
  starts := cover.entries.flatMap (·.2.leaves.map (·.node))
  rules := cover.nodes.zipIdx.flatMap fun (node, index) => node.tree.leaves.map (·.rule index)

variable (run : Run)

/-- The variables of a tree whose root is step `k` of the run. -/
def window (k : Nat) : Valuation := fun u => run.state (k + u / cover.width) (u % cover.width)

def Matches (k : Nat) (here : Position) : Prop :=
  here.location = run.location (k + here.depth) ∧
    ∀ v, v < cover.width →
      (cover.name here v).eval (cover.window run k) = run.state (k + here.depth) v

def IsAt (index k : Nat) : Prop :=
  ∃ node, cover.nodes[index]? = some node ∧ node.location = run.location k ∧
    Holds node.invariant (run.state k)

def place (index k : Nat) : Place := ⟨index, fun ρ => ∀ v, v < cover.arity → ρ v = run.state k v⟩

/-- The leaf's rule leads from step `k` of the run to another. -/
def Takes (k : Nat) (leaf : Leaf) : Prop :=
  ∃ later, cover.IsAt run leaf.node later ∧ ∀ source,
    Advances [leaf.rule source] (cover.place run source k) (cover.place run leaf.node later)

variable {cover rules run} {k : Nat} {here : Position} {facts : List Poly}

theorem window_name {v : Nat} (narrow : v < cover.width) (depth : Nat) :
    cover.window run k (depth * cover.width + v) = run.state (k + depth) v := by
  rw [window, Nat.mul_comm, Nat.mul_add_div (by omega), Nat.mul_add_mod, Nat.div_eq_of_lt narrow,
    Nat.mod_eq_of_lt narrow, Nat.add_zero]

theorem Matches.value (fits : cover.Matches run k here) {p : Poly} (narrow : cover.isNarrow p) :
    (p.subst (cover.name here)).eval (cover.window run k) =
      p.eval (run.state (k + here.depth)) := by
  rw [Poly.eval_subst]
  exact Poly.eval_congr narrow fun v h => fits.2 v (by simpa using h)

theorem Matches.holds (fits : cover.Matches run k here) (narrow : facts.all cover.isNarrow) :
    Holds (facts.map (·.subst (cover.name here))) (cover.window run k) ↔
      Holds facts (run.state (k + here.depth)) := by
  simp only [Holds, List.forall_mem_map]
  exact forall_congr' fun p => forall_congr' fun member => by
    rw [fits.value (List.all_eq_true.1 narrow p member)]

theorem Matches.after (fits : cover.Matches run k here) {rule : Rule}
    (narrow : rule.update.all (·.all cover.isNarrow)) (takes : run.Takes rule (k + here.depth)) :
    cover.Matches run k (cover.after here rule) := by
  refine ⟨takes.target, fun v below => ?_⟩
  rw [name]
  split
  next value found =>
    obtain ⟨p, set, rfl⟩ :
        ∃ p, rule.update[v]? = some (some p) ∧ p.subst (cover.name here) = value := by
      simp only [Cover.after, List.getElem?_map] at found
      rcases set : rule.update[v]? with _ | _ | p <;> simp_all
    rw [fits.value (List.all_eq_true.1 narrow _ (List.mem_of_getElem? set))]
    exact (takes.update v p set).symm
  next => rw [Poly.eval_var, window_name below]

theorem checkLeaf_sound (wide : cover.arity ≤ cover.width) (fits : cover.Matches run k here)
    (holds : Holds facts (cover.window run k)) {leaf} (checked : cover.checkLeaf here facts leaf) :
    cover.Takes run k leaf := by
  simp only [checkLeaf, Option.any_eq_true, Bool.and_eq_true, beq_iff_eq,
    decide_eq_true_eq] at checked
  obtain ⟨node, found, ⟨⟨location, short⟩, narrow⟩, shown⟩ := checked
  have goals := showAll_sound shown holds
  rw [holds_append, holds_append, fits.holds narrow, holds_subst] at goals
  refine ⟨k + here.depth, ⟨node, found, location.trans fits.1, goals.1.1⟩, fun source => ?_⟩
  refine ⟨_, fun v below => ?_, _, List.mem_singleton.2 rfl, rfl, rfl, goals.1.2, ?_⟩
  · simpa [witness, below] using window_name (run := run) (k := k) (Nat.lt_of_lt_of_le below wide) 0
  · intro σ agrees v p set
    have below : v < leaf.update.length := (List.getElem?_eq_some_iff.1 set).1
    have equal : Holds (equation (cover.name here v) (p.subst (cover.witness leaf))) _ :=
      fun q member => goals.2 q
        (List.mem_flatMap.2 ⟨(some p, v), List.mem_zipIdx_iff_getElem?.2 set, member⟩)
    rw [holds_equation, fits.2 v (by omega), Poly.eval_subst] at equal
    exact (agrees v (by omega)).trans equal

mutual
theorem checkTree_sound (wide : cover.arity ≤ cover.width) (follows : run.Follows rules)
    {here facts} (fits : cover.Matches run k here) (holds : Holds facts (cover.window run k)) :
    ∀ tree, cover.checkTree rules here facts tree → ∃ leaf ∈ tree.leaves, cover.Takes run k leaf
  | .absurd proof, checked => (proof.absurd checked holds).elim
  | .split condition first second, checked => by
    rw [checkTree, Bool.and_eq_true] at checked
    rcases holds.cases condition with holds | holds
    · obtain ⟨leaf, member, takes⟩ := checkTree_sound wide follows fits holds first checked.1
      exact ⟨leaf, List.mem_append_left _ member, takes⟩
    · obtain ⟨leaf, member, takes⟩ := checkTree_sound wide follows fits holds second checked.2
      exact ⟨leaf, List.mem_append_right _ member, takes⟩
  | .unfold trees, checked => by
    obtain ⟨rule, member, takes⟩ := follows (k + here.depth)
    exact checkTrees_sound wide follows fits holds takes trees _ checked
      (by simp [member, takes.source, fits.1])
  | .enter leaf, checked =>
    ⟨leaf, List.mem_singleton.2 rfl, checkLeaf_sound wide fits holds checked⟩

theorem checkTrees_sound (wide : cover.arity ≤ cover.width) (follows : run.Follows rules)
    {here facts} (fits : cover.Matches run k here) (holds : Holds facts (cover.window run k))
    {rule} (takes : run.Takes rule (k + here.depth)) :
    ∀ trees remaining, cover.checkTrees rules here facts trees remaining → rule ∈ remaining →
      ∃ leaf ∈ trees.leaves, cover.Takes run k leaf
  | .nil, _, checked, member => by simp_all [checkTrees]
  | .cons tree trees, first :: remaining, checked, member => by
    simp only [checkTrees, Bool.and_eq_true] at checked
    obtain ⟨⟨⟨guard, update⟩, own⟩, others⟩ := checked
    rcases List.mem_cons.1 member with same | member
    · rw [same] at takes
      have more := holds_append.2 ⟨holds, (fits.holds guard).2 takes.guard⟩
      obtain ⟨leaf, member, h⟩ :=
        checkTree_sound wide follows (fits.after update takes) more tree own
      exact ⟨leaf, List.mem_append_left _ member, h⟩
    · obtain ⟨leaf, member, h⟩ :=
        checkTrees_sound wide follows fits holds takes trees _ others member
      exact ⟨leaf, List.mem_append_right _ member, h⟩
end

theorem checkRoot_sound (wide : cover.arity ≤ cover.width) (follows : run.Follows rules)
    {invariant tree} (holds : Holds invariant (run.state k))
    (checked : cover.checkRoot rules (run.location k) invariant tree) :
    ∃ leaf ∈ tree.leaves, cover.Takes run k leaf := by
  rw [checkRoot, Bool.and_eq_true] at checked
  have fits : cover.Matches run k ⟨run.location k, 0, []⟩ :=
    ⟨rfl, fun v below => (Poly.eval_var _).trans (window_name below 0)⟩
  exact checkTree_sound wide follows fits ((fits.holds checked.1).2 holds) tree checked.2

theorem sound {original : System} (checked : cover.check original) (diverges : original.Diverges) :
    cover.system.Diverges := by
  simp only [check, Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true, List.any_eq_true,
    beq_iff_eq] at checked
  obtain ⟨⟨⟨wide, entered⟩, entries⟩, nodes⟩ := checked
  obtain ⟨run, starts, follows⟩ := diverges
  obtain ⟨entry, isEntry, location⟩ := entered _ starts
  obtain ⟨leaf, isLeaf, first, isAt, _⟩ :=
    checkRoot_sound (k := 0) wide follows holds_nil (location ▸ entries entry isEntry)
  refine diverges_of_advances
    (fun it => ∃ index k, cover.IsAt run index k ∧ it = cover.place run index k)
    _ ?_ ⟨_, _, isAt, rfl⟩ ?_
  · exact List.mem_flatMap.2 ⟨entry, isEntry, List.mem_map.2 ⟨leaf, isLeaf, rfl⟩⟩
  · rintro _ ⟨index, k, ⟨node, found, location, holds⟩, rfl⟩
    obtain ⟨leaf, isLeaf, later, isAt, advances⟩ :=
      checkRoot_sound wide follows holds (location ▸ nodes node (List.mem_of_getElem? found))
    obtain ⟨ρ, fits, rule, only, rest⟩ := advances index
    refine ⟨_, ⟨_, _, isAt, rfl⟩, ρ, fits, rule, ?_, rest⟩
    exact List.mem_flatMap.2 ⟨(node, index), List.mem_zipIdx_iff_getElem?.2 found,
      List.mem_map.2 ⟨leaf, isLeaf, (List.mem_singleton.1 only).symm⟩⟩

end Cover
end Lasso.Its
