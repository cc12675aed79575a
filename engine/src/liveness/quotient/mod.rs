//! Decides temporal properties on a graph that has one state of each orbit of a symmetry.
//!
//! Each edge has the permutation that takes its real target to the stored one, so the paths of the
//! unreduced graph can be read off. A way to violate a property singles out a few points, whose
//! places are tracked. Weak and strong fairness for all the others is decided for each component,
//! from the orbits of the conditions under the permutations of its cycles.
//!
//! Emerson and Sistla, "Utilizing Symmetry when Model-Checking under Fairness Assumptions",
//! TOPLAS 1997. Gyuris and Sistla, "On-the-Fly Model Checking Under Fairness that Exploits
//! Symmetry", FMSD 1999.

mod annotated;
mod cases;
mod cycle;
mod threads;
mod tracked;

use serde::{Deserialize, Serialize};

use self::annotated::Annotated;
use self::cases::{Case, cases};
use self::threads::{Fairness, Threads};
use self::tracked::Tracked;
use super::decide::Run;
use super::plan::Check;
use super::{Plan, Route};
use crate::base::budget::Budget;
use crate::base::limits::TooLarge;
use crate::graph::condition::Condition;
use crate::graph::fair_cycle::find_accepting_where;
use crate::graph::marks::{MarkedEdge, Rows, StoredGraph};
use crate::graph::paths::Hop;
use crate::graph::{Graph, StateId};
use crate::ltl::Formula;
use crate::model::symmetry::{Permutation, Symmetry};

/// A path of the quotient whose last state is the one after the stem. In the unreduced graph each
/// round of its cycle is fair, but may end in another state of the orbit than it began in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct QuotientLasso<Id = StateId> {
    /// From an initial one on.
    pub states: Vec<Id>,
    /// For each step: what takes its target to the stored state.
    pub permutations: Vec<Permutation>,
    pub stem_length: usize,
}

/// A graph with a symmetry.
pub(crate) struct Quotient<'a>(Annotated<'a>);

/// How many copies of the quotient it takes to decide the property. `None` if there are too many.
pub fn quotient_copies(
    symmetry: &Symmetry,
    assumption: &Formula,
    property: &Formula,
) -> Option<usize> {
    let cases = cases(symmetry, assumption, property).ok()?;
    let copies = cases.iter().map(|case| case.placements.len());
    Some(copies.max().unwrap_or(1))
}

impl<'a> Quotient<'a> {
    pub fn of(graph: &'a Graph) -> Option<Self> {
        Some(Self(Annotated::new(graph, graph.symmetry.as_deref()?)))
    }

    /// The lowest index of a violated property. The group must map the assumption, and each
    /// property, to itself.
    pub fn first_violation(
        &self,
        assumption: &Formula,
        properties: &[Formula],
        route: Route,
        budget: &Budget,
    ) -> Result<Option<(usize, QuotientLasso)>, TooLarge> {
        for (index, property) in properties.iter().enumerate() {
            for case in cases(self.0.symmetry, assumption, property)? {
                if let Some(lasso) = self.search(&case, route, budget)? {
                    return Ok(Some((index, lasso)));
                }
            }
        }
        Ok(None)
    }

    /// As for [`Quotient::first_violation`]. If the property is FALSE, any assumption will do: the
    /// answer is then whether some image of it has a behaviour.
    pub fn violates(&self, assumption: &Formula, property: &Formula) -> Result<bool, TooLarge> {
        let (properties, budget) = (std::slice::from_ref(property), Budget::default());
        let found = self.first_violation(assumption, properties, Route::default(), &budget)?;
        Ok(found.is_some())
    }

    /// The states on cycles that meet the weak and strong fairness in the assumption.
    pub fn on_fair_cycles(&self, assumption: &Formula) -> Result<Vec<u32>, TooLarge> {
        let graph = self.0.graph;
        let states = Vec::from_iter((0..graph.state_count() as u32).map(StateId));
        let ends = states.iter().map(|&state| graph.edge_range(state).end);
        let edges = graph.all_edges().map(|edge| MarkedEdge {
            target: edge.target.0,
            row: 0,
        });
        let unmarked = StoredGraph {
            first_edge: std::iter::once(0).chain(ends).collect(),
            edges: edges.collect(),
            rows: Rows::new(1, 0),
        };
        let (conditions, _) = cases::split(self.0.symmetry, vec![assumption.clone()]);
        let fairness = Fairness::new(&self.0, &conditions);
        let origins = (0..unmarked.edges.len()).collect();
        let mut threads = Threads::new(&fairness, &unmarked, states, origins);
        let (nodes, mut found) = (unmarked.nodes_with_edges(), Vec::new());
        let any_cycle = Condition::all_often([]);
        find_accepting_where(&unmarked, &nodes, &any_cycle, &mut |component| {
            let rest = threads.narrow(component);
            if rest.is_none() {
                found.extend_from_slice(&component.nodes);
            }
            rest.or(Some(Vec::new()))
        })?;
        found.sort_unstable();
        Ok(found)
    }

    fn search(
        &self,
        case: &Case,
        route: Route,
        budget: &Budget,
    ) -> Result<Option<QuotientLasso>, TooLarge> {
        let property = std::slice::from_ref(&case.property);
        let plan = Plan::new(&case.assumption, property, route)?;
        if plan.checks.is_empty() {
            return Ok(None);
        }
        let tracked = Tracked::new(&self.0, case, budget)?;
        let run = Run::new(&plan, &tracked.graph);
        let mut checks = plan.checks.iter();
        let found = checks.find_map(|it| self.check(case, &tracked, &plan, &run, it).transpose());
        found.transpose()
    }

    fn check(
        &self,
        case: &Case,
        tracked: &Tracked<'_>,
        plan: &Plan,
        run: &Run<'_>,
        check: &Check,
    ) -> Result<Option<QuotientLasso>, TooLarge> {
        let Some(mut product) = run.product_for(check)? else {
            return Ok(None);
        };
        let mut conjunction = plan.conjunction(check.condition);
        product.mark_edges(&mut conjunction);
        let condition = conjunction.finish();
        let fairness = Fairness::new(&self.0, &case.conditions);
        let states = product.pairs.iter().map(|pair| tracked.state(pair.state));
        let origins = product.model_hops().map(|hop| tracked.origin(hop));
        let (states, origins) = (states.collect(), origins.collect());
        let mut threads = Threads::new(&fairness, &product.graph, states, origins);
        let nodes = product.nodes_with_edges();
        let narrow = &mut |component: &_| threads.narrow(component);
        let found = find_accepting_where(&product.graph, &nodes, &condition, narrow)?;
        Ok(found.map(|component| {
            let stem = product.stem_to(component.entry());
            let cycle = cycle::fair_round(&threads, &component, &condition);
            let in_quotient = |hop: Hop| (tracked.state(hop.source), tracked.origin(hop));
            let stem = Vec::from_iter(stem.into_iter().map(in_quotient));
            let cycle = cycle.into_iter().map(|hop| threads.in_quotient(hop));
            self.lasso(stem, cycle)
        }))
    }

    /// From edges, each with the state that it leaves.
    fn lasso(
        &self,
        mut hops: Vec<(StateId, usize)>,
        cycle: impl Iterator<Item = (StateId, usize)>,
    ) -> QuotientLasso {
        let stem_length = hops.len();
        hops.extend(cycle);
        let sources = hops.iter().chain([&hops[stem_length]]);
        let permutation = |&(_, edge): &(StateId, usize)| self.0.permutation(edge).clone();
        QuotientLasso {
            states: sources.map(|&(state, _)| state).collect(),
            permutations: hops.iter().map(permutation).collect(),
            stem_length,
        }
    }
}
