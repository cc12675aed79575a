//! Exhaustive search that always expands the state that was found last, as TLC's `StateDeque` does.
//!
//! The cycle proviso: a state whose ample steps lead to an expanded state is expanded in full. On
//! any cycle, the state that is expanded last is such a one.

use std::time::Instant;

use super::explorer::{Explorer, ModelExplorer, Stage};
use super::run::{Break, Exploration};
use super::shorten::{FaultyPath, Path};
use super::tree::{Keyed, StateTree, path_to};
use crate::base::budget::Stop;
use crate::base::progress::{Counts, Phase, Progress};
use crate::base::words::Word;
use crate::checkpoint::contents::Position;
use crate::graph::{Edge, Graph, LabelId, Labels, StateId};
use crate::liveness::Plan;
use crate::liveness::quotient::Quotient;
use crate::model::atoms::AtomSet;
use crate::model::{Model, Sink, Step};
use crate::verdict::replay::{Replay, Site, Visited};
use crate::verdict::space::Space;
use crate::verdict::unfold::unfold;
use crate::verdict::{Task, Undecided, Verdict, limit};

const STATES_BETWEEN_REPORTS: u64 = 256;

/// The tree's states, numbered anew in the order of their expansion, as a graph needs them.
#[derive(Default)]
struct Expanded {
    tree: StateTree,
    order: Vec<StateId>,
    /// For each state of the tree, its place in `order`.
    ranks: Vec<Option<StateId>>,
}

impl Expanded {
    fn rank(&self, state: StateId) -> Option<StateId> {
        self.ranks[state.0 as usize]
    }
}

impl Visited for Expanded {
    fn state(&self, state: StateId) -> &[Word] {
        self.tree.state(self.order[state.0 as usize])
    }

    fn key(&self, state: StateId) -> &[Word] {
        self.tree.key(self.order[state.0 as usize])
    }

    fn parent(&self, state: StateId) -> Option<StateId> {
        self.rank(self.tree.parent(self.order[state.0 as usize])?)
    }
}

/// The edges of the expanded states, with their targets as the tree numbers them.
#[derive(Default)]
struct Edges {
    state_labels: Labels,
    edge_labels: Labels,
    /// For each expanded state, its label and where its edges start.
    sources: Vec<(LabelId, usize)>,
    list: Vec<Edge>,
}

/// All of the search that does not depend on the type of the model.
#[derive(Default)]
struct Frontier {
    states: Expanded,
    stack: Vec<StateId>,
    edges: Option<Edges>,
    /// `None` while the initial states come in.
    source: Option<StateId>,
    may_close_a_cycle: bool,
    counts: Counts,
}

impl Frontier {
    fn add_edge(&mut self, target: StateId, atoms: &AtomSet) {
        if let Some(edges) = self.edges.as_mut().filter(|_| self.source.is_some()) {
            let label = edges.edge_labels.intern(atoms);
            edges.list.push(Edge { target, label });
        }
    }

    /// Inspects the states from this number on.
    fn inspect_from(
        &self,
        first: usize,
        explorer: &mut dyn Explorer,
    ) -> Result<(), (StateId, Stage)> {
        let tree = &self.states.tree;
        for state in (first as u32..tree.len() as u32).map(StateId) {
            let inspected = explorer.inspect(tree.state(state), tree.level(state));
            inspected.map_err(|stage| (state, stage))?;
        }
        Ok(())
    }

    fn expand_top(
        &mut self,
        explorer: &mut dyn Explorer,
        inspects: bool,
    ) -> Result<(), (StateId, Stage)> {
        let Some(source) = self.stack.pop() else {
            return Ok(());
        };
        let states = &mut self.states;
        states.ranks[source.0 as usize] = Some(StateId(states.order.len() as u32));
        states.order.push(source);
        if let Some(edges) = &mut self.edges {
            edges.sources.push((LabelId::EMPTY, edges.list.len()));
        }
        (self.source, self.may_close_a_cycle) = (Some(source), false);
        let (words, known) = (states.tree.state(source).to_vec(), states.tree.len());
        let expanded = explorer.expand(&words, self);
        // A fault in a state ranks before one in a later step.
        if inspects {
            self.inspect_from(known, explorer)?;
        }
        expanded.map_err(|stage| (source, stage))
    }

    /// Edges to states that still wait lead out of the graph.
    fn fill(&self, mut graph: Graph) -> Option<Graph> {
        let (edges, states) = (self.edges.as_ref()?, &self.states);
        let initial = (0..self.counts.initial as u32).map(StateId);
        graph.initial = initial.filter_map(|state| states.rank(state)).collect();
        graph.state_labels = edges.state_labels.clone();
        graph.edge_labels = edges.edge_labels.clone();
        let outside = StateId(states.order.len() as u32);
        let ends = edges.sources.iter().skip(1).map(|&(_, start)| start);
        for (&(label, start), end) in edges.sources.iter().zip(ends.chain([edges.list.len()])) {
            let renumbered = edges.list[start..end].iter().map(|&edge| Edge {
                target: states.rank(edge.target).unwrap_or(outside),
                ..edge
            });
            graph.push_state(label, renumbered);
        }
        Some(graph)
    }
}

impl Sink for Frontier {
    fn label(&mut self, atoms: &AtomSet) {
        if let Some(edges) = &mut self.edges
            && let Some((label, _)) = edges.sources.last_mut()
        {
            *label = edges.state_labels.intern(atoms);
        }
    }

    fn step(&mut self, step: Step<'_>) {
        let level = self.level() + 1;
        let found = Keyed {
            state: step.target,
            key: step.key,
        };
        let (target, is_new) = self.states.tree.insert(found, self.source, level);
        if is_new {
            self.states.ranks.push(None);
            self.stack.push(target);
            self.counts.distinct += 1;
            self.counts.depth = self.counts.depth.max(level);
        }
        self.counts.generated += 1;
        self.may_close_a_cycle |= self.states.rank(target).is_some();
        self.add_edge(target, step.atoms);
    }

    fn stutter(&mut self) {
        if let Some(source) = self.source {
            self.add_edge(source, &AtomSet::new());
        }
    }

    fn withheld(&mut self, count: u64) {
        self.counts.generated += count;
    }

    fn needs_all_steps(&mut self) -> bool {
        self.may_close_a_cycle
    }

    fn level(&self) -> u32 {
        self.source
            .map_or(0, |source| self.states.tree.level(source))
    }

    fn counts(&self) -> Counts {
        Counts {
            queued: self.stack.len() as u64,
            ..self.counts
        }
    }

    fn discovers(&mut self, key: &[Word]) -> bool {
        self.states.tree.find(key).is_none()
    }
}

pub(crate) struct DepthSearch<'a, M: Model> {
    model: &'a M,
    progress: &'a Progress,
    explorer: ModelExplorer<'a, M>,
    frontier: Frontier,
}

impl<'a, M: Model> DepthSearch<'a, M> {
    pub fn new(model: &'a M, keeps_edges: bool, progress: &'a Progress) -> Self {
        Self {
            model,
            progress,
            explorer: ModelExplorer::new(model, model.worker()),
            frontier: Frontier {
                edges: keeps_edges.then(Edges::default),
                ..Frontier::default()
            },
        }
    }

    /// For a search that has finished.
    pub fn into_space(self) -> Space {
        Space {
            graph: self.graph(),
            state_count: self.frontier.states.order.len() as u32,
            states: Box::new(self.frontier.states),
        }
    }

    fn graph(&self) -> Option<Graph> {
        self.frontier
            .fill(Graph::of_a_search(self.model.symmetry()))
    }

    fn publish_counts(&self) {
        let counts = self.frontier.counts();
        self.progress.update(|status| status.counts = counts);
    }

    fn break_at(&mut self, (state, stage): (StateId, Stage)) -> Break<M::Reason> {
        self.progress.enter(Phase::Replaying);
        let path = FaultyPath {
            states: path_to(&self.frontier.states.tree, state),
            stage,
            fault: self.explorer.fault.take(),
        };
        let verdict = path.into_verdict(self.model, self.progress.budget());
        Break::Decided(verdict.map_err(Undecided::from))
    }
}

impl<M: Model> Exploration for DepthSearch<'_, M> {
    type Reason = M::Reason;

    fn position(&self) -> Position {
        let counts = self.frontier.counts;
        Position {
            generated: counts.generated,
            initial: counts.initial,
            distinct: counts.distinct,
            expanded: self.frontier.states.order.len() as u64,
            level: counts.depth,
            level_end: counts.distinct,
            ..Position::default()
        }
    }

    fn start(&mut self) -> Result<(), Break<M::Reason>> {
        self.progress.enter(Phase::Initial);
        let listed = self.explorer.initial(&mut self.frontier);
        self.frontier.counts.initial = self.frontier.counts.distinct;
        self.publish_counts();
        if !self.model.watches_the_search() {
            let inspected = self.frontier.inspect_from(0, &mut self.explorer);
            inspected.map_err(|site| self.break_at(site))?;
        }
        let Err(fault) = listed else {
            return Ok(());
        };
        let (reason, trace) =
            Replay::new(self.model, &Path(Vec::new())).fault(Site::Initial, Some(fault))?;
        Err(Break::Decided(Ok(Verdict::Fault { reason, trace })))
    }

    fn expand_up_to(&mut self, limit: u64, _: Option<Instant>) -> Result<(), Break<M::Reason>> {
        self.progress.enter(Phase::Exploring);
        let (budget, inspects) = (self.progress.budget(), !self.model.watches_the_search());
        loop {
            let expanded = self.frontier.states.order.len() as u64;
            if expanded.is_multiple_of(STATES_BETWEEN_REPORTS) {
                self.publish_counts();
            }
            if expanded >= limit || self.frontier.stack.is_empty() {
                return Ok(());
            }
            // Half of the numbers that a state can have leave room for any one expansion.
            let most = budget.allowance.states.unwrap_or(u64::MAX);
            if expanded >= most || self.frontier.counts.distinct > u64::from(u32::MAX / 2) {
                return Err(Break::Stopped(Stop::States));
            }
            if let Some(cause) = budget.cause_to_stop() {
                return Err(Break::Stopped(cause));
            }
            let expansion = self.frontier.expand_top(&mut self.explorer, inspects);
            expansion.map_err(|site| self.break_at(site))?;
        }
    }

    fn find_violation(
        &self,
        task: &Task,
        plan: &Plan,
    ) -> Result<Option<Verdict<M::Reason>>, Undecided> {
        let Some(graph) = self.graph().filter(|graph| graph.state_count() > 0) else {
            return Ok(None);
        };
        self.progress.enter(Phase::Liveness);
        let (states, budget) = (&self.frontier.states, self.progress.budget());
        if let Some(quotient) = Quotient::of(&graph) {
            let found =
                quotient.first_violation(&task.assumption, &task.properties, task.route, budget);
            let Some((property, lasso)) = found.map_err(limit)? else {
                return Ok(None);
            };
            let words = Vec::from_iter(lasso.states.iter().map(|&it| states.state(it).to_vec()));
            let trace = unfold(self.model, &lasso, &words, task, property)?;
            return Ok(Some(Verdict::Violated { property, trace }));
        }
        let decision = plan.decide_within(&graph, budget).map_err(limit)?;
        let Some((property, lasso)) = decision.violation else {
            return Ok(None);
        };
        let violation = task.violation(property);
        let trace = Replay::new(self.model, states).lasso(&graph, &lasso, &violation)?;
        Ok(Some(Verdict::Violated { property, trace }))
    }
}
