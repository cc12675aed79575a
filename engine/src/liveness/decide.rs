//! Runs a plan's checks on a graph.

use rayon::prelude::*;

use super::conditions::Conjunction;
use super::letters::LetteredGraph;
use super::plan::{Check, Stretch};
use super::product::Product;
use super::stretch::within_stretch;
use super::{Plan, Route};
use crate::automata::OnDemand;
use crate::base::budget::Budget;
use crate::base::limits::TooLarge;
use crate::graph::condition::Condition;
use crate::graph::fair_cycle::{fair_cores, find_accepting};
use crate::graph::marks::MarkedGraph;
use crate::graph::ndfs::nested_search;
use crate::graph::paths::{Hop, accepted_cycle, reachable, stem_to};
use crate::graph::shorten::shorten;
use crate::graph::{Graph, Lasso, StateId};
use crate::ltl::Term;

/// Finding the fair cores costs about as much as one check, so it pays only for several.
const MIN_CHECKS_TO_SHARE_CORES: usize = 3;

/// The cores are few if they have less than one in this many states.
const FEW_CORES_SHARE: usize = 4;

/// About what the working arrays of one check take for each state.
const CHECK_BYTES: usize = 32;

/// How much was built, summed over the checks up to the first that found a violation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sizes {
    pub checks: usize,
    pub automaton_states: usize,
    pub product_states: usize,
    pub product_edges: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decision {
    /// The lowest index of a violated property, and a behaviour that violates it.
    pub violation: Option<(usize, Lasso)>,
    pub sizes: Sizes,
}

impl Plan {
    /// The lowest index of a property that some infinite path from an initial state violates
    /// while satisfying the assumption, with such a path. Edges to states that are not in the
    /// graph are ignored. The result does not depend on the number of threads.
    pub fn find_violation(&self, graph: &Graph) -> Result<Option<(usize, Lasso)>, TooLarge> {
        Ok(self.decide(graph)?.violation)
    }

    /// Like [`Plan::find_violation`], and says how much was built.
    pub fn decide(&self, graph: &Graph) -> Result<Decision, TooLarge> {
        self.decide_within(graph, &Budget::default())
    }

    /// Runs only as many checks at once as there is memory for.
    pub(crate) fn decide_within(
        &self,
        graph: &Graph,
        budget: &Budget,
    ) -> Result<Decision, TooLarge> {
        assert!(graph.symmetry.is_none(), "a quotient has its own check");
        let mut decision = Decision::default();
        if self.checks.is_empty() {
            return Ok(decision);
        }
        let run = Run::new(self, graph);
        let mut sizes = vec![Sizes::default(); self.checks.len()];
        let lanes = budget.times_room_for(graph.state_count() * CHECK_BYTES);
        let per_task = match lanes < rayon::current_num_threads() {
            true => self.checks.len().div_ceil(lanes.max(1)),
            false => 1,
        };
        let checks = self.checks.par_iter().zip(&mut sizes).enumerate();
        let checks = checks.with_min_len(per_task).with_max_len(per_task);
        let first = checks.find_map_first(|(index, (check, sizes))| {
            Some((index, run.check(check, sizes).transpose()?))
        });
        if let Some((index, lasso)) = first {
            let lasso = lasso.map_err(|error| self.route.advise(error))?;
            decision.violation = Some((self.checks[index].property, lasso));
            sizes.truncate(index + 1);
        }
        for sizes in sizes {
            decision.sizes.checks += 1;
            decision.sizes.automaton_states += sizes.automaton_states;
            decision.sizes.product_states += sizes.product_states;
            decision.sizes.product_edges += sizes.product_edges;
        }
        Ok(decision)
    }

    pub(crate) fn automaton(&self, check: &Check) -> OnDemand<'_> {
        OnDemand::new(&self.terms, check.kept, self.route == Route::Fair)
    }

    pub(crate) fn conjunction(&self, first: Term) -> Conjunction<'_> {
        Conjunction::new(&self.terms, &self.predicates, first)
    }

    pub(crate) fn condition(&self, term: Term) -> Condition {
        self.conjunction(term).finish()
    }
}

/// What the checks on one graph share.
pub(super) struct Run<'a> {
    plan: &'a Plan,
    model: LetteredGraph<'a>,
    /// Reachable states that include all those on fair cycles.
    cores: Vec<u32>,
}

impl<'a> Run<'a> {
    pub fn new(plan: &'a Plan, graph: &'a Graph) -> Self {
        let model = LetteredGraph::new(graph, &plan.terms, &plan.predicates);
        let mut cores = Vec::from_iter(0..model.node_count() as u32);
        if !graph.is_all_reachable {
            let reached = reachable(&model, &model.starts());
            cores.retain(|&state| reached[state as usize]);
        }
        if plan.route.narrows() && plan.checks.len() >= MIN_CHECKS_TO_SHARE_CORES {
            cores = fair_cores(&model, &cores, &plan.condition(plan.fairness));
        }
        Self { plan, model, cores }
    }

    fn check(&self, check: &Check, sizes: &mut Sizes) -> Result<Option<Lasso>, TooLarge> {
        if check.kept == Term::TRUE {
            return self.search_graph(check);
        }
        match self.product_for(check)? {
            None => Ok(None),
            Some(product) => self.search_product(check, product, sizes),
        }
    }

    /// `None` if a cheaper look shows that it would have no accepting cycle.
    pub fn product_for(&self, check: &Check) -> Result<Option<Product<'_>>, TooLarge> {
        let cores = self.plan.route.narrows().then(|| self.cores_for(check));
        if cores.as_ref().is_some_and(Vec::is_empty) {
            return Ok(None);
        }
        Product::new(&self.model, self.plan.automaton(check), cores.as_deref()).map(Some)
    }

    /// The states that may lie on the check's cycle. If the property holds there often are none,
    /// and then no product is built. That is the rule for `p ~> q`.
    fn cores_for(&self, check: &Check) -> Vec<u32> {
        let necessary = self.plan.condition(check.necessary);
        let narrowed = |states: &[u32]| fair_cores(&self.model, states, &necessary);
        let Some(stretch) = check.stretch else {
            return narrowed(&self.cores);
        };
        // Following the stretch reads the whole graph, so a few cores get a look before that.
        let are_few = self.cores.len() < self.model.node_count() / FEW_CORES_SHARE;
        let mut states = if are_few {
            narrowed(&self.cores)
        } else {
            self.cores.clone()
        };
        if !states.is_empty() {
            let within = self.within(stretch);
            states.retain(|&state| within[state as usize]);
        }
        narrowed(&states)
    }

    /// For each state, whether a path can be there while the stretch lasts.
    fn within(&self, stretch: Stretch) -> Vec<bool> {
        let [start, stop] = [stretch.start, stretch.stop].map(|p| self.plan.predicates.mark(p));
        within_stretch(&self.model, [start, stop], stretch.is_initial)
    }

    fn search_graph(&self, check: &Check) -> Result<Option<Lasso>, TooLarge> {
        let condition = self.plan.condition(check.condition);
        Ok(
            find_accepting(&self.model, &self.cores, &condition)?.map(|component| {
                let (stem, entry) = stem_to(&self.model, &self.model.starts(), &component);
                self.lasso(
                    stem,
                    accepted_cycle(&self.model, &component, &condition, entry),
                )
            }),
        )
    }

    fn search_product(
        &self,
        check: &Check,
        mut product: Product<'_>,
        sizes: &mut Sizes,
    ) -> Result<Option<Lasso>, TooLarge> {
        sizes.automaton_states = product.steps.state_count();
        sizes.product_states = product.pairs.len();
        sizes.product_edges = product.edge_count;

        let mut conjunction = self.plan.conjunction(check.condition);
        let marks = product.mark_edges(&mut conjunction);
        let condition = conjunction.finish();
        let component = match self.plan.route {
            Route::Ndfs => nested_search(&product.graph, &product.starts(), marks),
            _ => find_accepting(&product.graph, &product.nodes_with_edges(), &condition)?,
        };
        Ok(component.map(|component| {
            let entry = component.entry();
            let cycle = accepted_cycle(&product.graph, &component, &condition, entry);
            let cycle = cycle.into_iter().map(|hop| product.project(hop));
            self.lasso(product.stem_to(entry), cycle.collect())
        }))
    }

    fn lasso(&self, mut stem: Vec<Hop>, mut cycle: Vec<Hop>) -> Lasso {
        shorten(&mut stem, &mut cycle);
        let graph = self.model.graph;
        let edges = |hops: &[Hop]| hops.iter().map(|hop| graph.edge(hop.edge)).collect();
        let start = StateId(stem.first().unwrap_or(&cycle[0]).source);
        Lasso {
            start,
            stem: edges(&stem),
            cycle: edges(&cycle),
        }
    }
}
