//! Builds graphs, and checks them with every counterexample replayed.

use lasso_engine::base::limits::TooLarge;
use lasso_engine::graph::{Edge, Graph, Lasso, StateId};
use lasso_engine::liveness::{Decision, Plan, Route};
use lasso_engine::ltl::{Formula, holds_on};
use lasso_engine::model::atoms::{Atom, AtomSet};

pub fn atom(number: u32) -> Formula {
    Formula::atom(Atom(number))
}

pub fn not(formula: Formula) -> Formula {
    Formula::negation(formula)
}

pub fn leads_to(trigger: Formula, response: Formula) -> Formula {
    Formula::always(Formula::implies(trigger, Formula::eventually(response)))
}

/// A state's atoms, and each of its edges as a target with atoms.
pub type Described = (Vec<u32>, Vec<(u32, Vec<u32>)>);

/// State 0 is the initial one.
pub fn graph(states: impl IntoIterator<Item = Described>) -> Graph {
    let set = |atoms: Vec<u32>| -> AtomSet { atoms.into_iter().map(Atom).collect() };
    let mut graph = Graph::default();
    graph.initial.push(StateId(0));
    for (atoms, edges) in states {
        let edges = edges.into_iter().map(|(target, atoms)| Edge {
            target: StateId(target),
            label: graph.edge_labels.intern(&set(atoms)),
        });
        let edges: Vec<Edge> = edges.collect();
        let label = graph.state_labels.intern(&set(atoms));
        graph.push_state(label, edges);
    }
    graph
}

pub fn decide(
    graph: &Graph,
    assumption: &Formula,
    properties: &[Formula],
    route: Route,
) -> Result<Decision, TooLarge> {
    let decision = Plan::new(assumption, properties, route)?.decide(graph)?;
    if let Some((property, lasso)) = &decision.violation {
        let (letters, loop_start) = (replay(graph, lasso), lasso.stem.len());
        let property = &properties[*property];
        assert!(
            holds_on(assumption, &letters, loop_start),
            "{route:?} is unfair: {assumption:?}"
        );
        assert!(
            !holds_on(property, &letters, loop_start),
            "{route:?} satisfies {property:?}"
        );
    }
    Ok(decision)
}

fn replay(graph: &Graph, lasso: &Lasso) -> Vec<AtomSet> {
    assert!(graph.initial.contains(&lasso.start));
    let mut states = vec![lasso.start];
    let mut letters = Vec::new();
    for &edge in lasso.stem.iter().chain(&lasso.cycle) {
        let state = states[letters.len()];
        assert!(graph.edges(state).any(|it| it == edge));
        letters.push(graph.letter(state, edge));
        states.push(edge.target);
    }
    assert_eq!(
        states[lasso.stem.len()],
        states[letters.len()],
        "the cycle does not close"
    );
    letters
}
