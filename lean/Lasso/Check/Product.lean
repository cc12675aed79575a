import Lasso.Check.Chain
import Lasso.Check.Expand
import Lasso.Check.Loops
import Lasso.Check.Streett

/-! Checks that no path satisfies a list of formulas, given an automaton for them and ranks for its
product with the graph. -/

namespace Lasso

structure Move where
  target : Nat
  /-- Conditions that stand for goals. -/
  postponed : List Nat

/-- The conditions are numbered: first the pairs, and then the goals of the untils. -/
structure Ranking where
  pairs : Array Pair
  goals : Array Nnf
  /-- For each state of the automaton. State 0 is the initial one. -/
  obligations : Array (List Nnf)
  /-- For each class of letters, predicates that are false of all its members. -/
  classes : Array (List Pred)
  classOfLetter : Array Nat
  /-- By state of the automaton, and then by class. -/
  moves : Array (Array (List Move))
  /-- By state of the automaton, and then of the graph. Empty for a node that is not reached. -/
  chains : Array (Array Chain)

namespace Ranking

variable (r : Ranking) (g : Graph)

def goal (condition : Nat) : Nnf := r.goals.getD (condition - r.pairs.size) (.now (.const true))
def owed (q : Nat) : List Nnf := r.obligations.getD q []
@[inline] def classOf (letter : Nat) : Nat := r.classOfLetter.getD letter 0
@[inline] def movesOn (q cls : Nat) : List Move := (r.moves.getD q #[]).getD cls []
@[inline] def chain (q state : Nat) : Chain := (r.chains.getD q #[]).getD state .nil

@[inline] def requests (edge condition : Nat) : Bool :=
  if h : condition < r.pairs.size then !r.pairs[condition].stable.holdsOn (g.letter edge) else true

@[inline] def responds (edge : Nat) (move : Move) (condition : Nat) : Bool :=
  if h : condition < r.pairs.size then r.pairs[condition].recurrent.holdsOn (g.letter edge)
  else !move.postponed.contains condition

def classesFit : Bool :=
  allIn 0 g.letters.size fun letter =>
    r.classOf letter < r.classes.size &&
      (r.classes.getD (r.classOf letter) []).all fun p => !p.holdsOn (g.letters.getD letter .empty)

def covers (move : Move) (branch : Branch) : Bool :=
  (r.owed move.target).all (· ∈ branch.next) && move.postponed.all (r.goal · ∈ branch.postponed)

def movesCover : Bool :=
  allIn 0 r.chains.size fun q => allIn 0 r.classes.size fun cls =>
    (expandAll (r.classes.getD cls []) (r.owed q)).all fun branch =>
      (r.movesOn q cls).any (r.covers · branch)

def descendsFrom (q state : Nat) : Bool :=
  let here := r.chain q state
  let moves := r.moves.getD q #[]
  here.isNil || allIn (g.firstEdge state) (g.firstEdge (state + 1)) fun edge =>
    g.letterId edge < g.letters.size &&
      (moves.getD (r.classOf (g.letterId edge)) []).all fun move =>
        here.descends (r.requests g edge) (r.responds g edge move)
          (r.chain move.target (g.target edge))

def descends : Bool :=
  allIn 0 r.chains.size fun q => allIn 0 (r.chains.getD q #[]).size (r.descendsFrom g q)

def refutes (facts : List Nnf) : Bool :=
  let pairs := facts.filterMap Nnf.pair?
  r.pairs.toList.all (· ∈ pairs) && (r.owed 0).all (· ∈ facts) &&
    g.initial.toList.all (fun state => !(r.chain 0 state).isNil) &&
    r.classesFit g && r.movesCover && r.descends g

variable {r g}

theorem chain_bounds {q state : Nat} (h : (r.chain q state).isNil = false) :
    q < r.chains.size ∧ state < (r.chains.getD q #[]).size := by
  have inRow : state < (r.chains.getD q #[]).size := Classical.byContradiction fun outside => by
    rw [chain, Array.getD, dif_neg outside] at h
    cases h
  refine ⟨Classical.byContradiction fun outside => ?_, inRow⟩
  rw [Array.getD, dif_neg outside] at inRow
  cases inRow

theorem bounded {α : Type} (items : Array α) (default : α) (P : α → Nat → Prop)
    (grows : ∀ x m n, P x m → m ≤ n → P x n) (each : ∀ x, ∃ n, P x n) :
    ∃ n, ∀ i, P (items.getD i default) n := by
  obtain ⟨items⟩ := items
  induction items with
  | nil => exact (each default).imp fun n h i => by simpa using h
  | cons x rest ih =>
    obtain ⟨m, first⟩ := each x
    obtain ⟨n, others⟩ := ih
    refine ⟨m + n, fun i => ?_⟩
    cases i with
    | zero => simpa using grows x m (m + n) first (by omega)
    | succ i => simpa using grows _ n (m + n) (others i) (by omega)

theorem chains_bounded (r : Ranking) : ∃ bound, ∀ q state, (r.chain q state).depth ≤ bound :=
  bounded r.chains #[] (fun row n => ∀ state, (row.getD state .nil).depth ≤ n)
    (fun _ _ _ h le state => Nat.le_trans (h state) le) fun row =>
      bounded row .nil (·.depth ≤ ·) (fun _ _ _ => Nat.le_trans) fun _ => ⟨_, Nat.le_refl _⟩

/-- The automaton can be in `q` after `i` steps of the path, with its obligations true. -/
def Follows (r : Ranking) (path : g.Path) (i q : Nat) : Prop :=
  (r.chain q (path.state i)).isNil = false ∧ ∀ f ∈ r.owed q, f.sat path.word i

def Steps (r : Ranking) (path : g.Path) (i q : Nat) (move : Move) : Prop :=
  (∀ c ∈ move.postponed, (r.goal c).Pending path.word i) ∧
    (r.chain q (path.state i)).descends (r.requests g (path.edge i))
      (r.responds g (path.edge i) move) (r.chain move.target (path.state (i + 1))) = true

theorem follows_step (classes : r.classesFit g = true) (cover : r.movesCover = true)
    (descent : r.descends g = true) {path : g.Path} {i q : Nat} (h : r.Follows path i q) :
    ∃ move : Move, r.Follows path (i + 1) move.target ∧ r.Steps path i q move := by
  have ⟨inChains, inRow⟩ := chain_bounds h.1
  have row := allBelow_sound descent inChains
  have node := allBelow_sound row inRow
  simp only [descendsFrom, h.1, Bool.false_or] at node
  have edge := allIn_sound node (path.leaves i).1 (path.leaves i).2
  simp only [Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true] at edge
  have letter := allBelow_sound classes edge.1
  simp only [Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true, Bool.not_eq_true'] at letter
  obtain ⟨branch, mem, fits⟩ := expandAll_fit (w := path.word) (i := i) letter.2 h.2
  have byClass := allBelow_sound cover inChains
  have byBranch := allBelow_sound byClass letter.1
  have covered := List.all_eq_true.1 byBranch _ mem
  obtain ⟨move, isMove, covered⟩ := List.any_eq_true.1 covered
  simp only [covers, Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq] at covered
  have falls := edge.2 move isMove
  rw [← path.arrives] at falls
  exact ⟨move, ⟨(Chain.descends_cases falls).1, fun f mem => fits.1 f (covered.1 f mem)⟩,
    fun c mem => fits.2 _ (covered.2 c mem), falls⟩

theorem refutes_sound {facts : List Nnf} (h : r.refutes g facts = true) (path : g.Path)
    (holds : ∀ f ∈ facts, f.sat path.word 0) : False := by
  simp only [refutes, Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq] at h
  obtain ⟨⟨⟨⟨⟨pairs, owed⟩, initial⟩, classes⟩, cover⟩, descent⟩ := h
  have start : r.Follows path 0 (Move.mk 0 []).target :=
    ⟨by simpa using initial _ path.starts.val, fun f mem => holds f (owed f mem)⟩
  obtain ⟨run, _, steps⟩ := exists_sequence (P := fun i (m : Move) => r.Follows path i m.target)
    (fun i m => r.Steps path i m.target) start fun _ _ => follows_step classes cover descent
  obtain ⟨bound, shallow⟩ := r.chains_bounded
  refine Chain.no_fair_descent (requests := fun i => r.requests g (path.edge i))
    (responds := fun i => r.responds g (path.edge i) (run (i + 1))) (fun c => ?_) bound
    (fun i => r.chain (run i).target (path.state i)) 0 (fun _ _ => shallow _ _)
    fun i _ => (steps i).2
  by_cases isPair : c < r.pairs.size
  · obtain ⟨f, mem, pair⟩ := List.mem_filterMap.1 (pairs r.pairs[c] (by simp))
    simp only [requests, responds, dif_pos isPair, Bool.not_eq_false']
    exact Nnf.pair_holds pair (holds f mem)
  · refine .inr fun j => ?_
    simp only [responds, dif_neg isPair, Bool.not_eq_true', List.contains_eq_mem,
      decide_eq_false_iff_not]
    by_cases putOff : c ∈ (run (j + 1)).postponed
    · obtain ⟨k, later, met⟩ := ((steps j).1 c putOff).2
      exact ⟨k, later, fun again => ((steps k).1 c again).1 met⟩
    · exact ⟨j, Nat.le_refl j, putOff⟩

end Ranking
end Lasso
