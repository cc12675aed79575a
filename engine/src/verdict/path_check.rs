//! Judges a lasso of a graph without trusting the search that found it.

use crate::graph::{Edge, Graph, Lasso, StateId};
use crate::ltl::{Formula, holds_on};
use crate::model::atoms::AtomSet;

impl Lasso {
    /// The edges of the stem and then of the cycle, each with the state that it leaves.
    pub fn steps(&self) -> impl Iterator<Item = (StateId, Edge)> {
        let edges = self.stem.iter().chain(&self.cycle).copied();
        let sources = std::iter::once(self.start).chain(edges.clone().map(|edge| edge.target));
        sources.zip(edges)
    }

    pub fn letters(&self, graph: &Graph) -> Vec<AtomSet> {
        let steps = self.steps();
        steps.map(|(from, edge)| graph.letter(from, edge)).collect()
    }
}

/// Whether the lasso is an infinite path from an initial state, on which the assumption is true
/// and the property is false.
pub fn violates(graph: &Graph, lasso: &Lasso, assumption: &Formula, property: &Formula) -> bool {
    let entry = lasso.stem.last().map_or(lasso.start, |edge| edge.target);
    let is_path = graph.initial.contains(&lasso.start)
        && lasso.cycle.last().is_some_and(|edge| edge.target == entry)
        && lasso
            .steps()
            .all(|(from, edge)| graph.contains(from) && graph.edges(from).any(|it| it == edge));
    is_path && {
        let letters = lasso.letters(graph);
        let holds = |formula| holds_on(formula, &letters, lasso.stem.len());
        holds(assumption) && !holds(property)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::LabelId;

    #[test]
    fn only_a_closed_path_from_an_initial_state_counts() {
        let to = |target| Edge {
            target: StateId(target),
            label: LabelId::EMPTY,
        };
        let mut graph = Graph::default();
        graph.initial.push(StateId(0));
        graph.push_state(LabelId::EMPTY, [to(1), to(2)]);
        graph.push_state(LabelId::EMPTY, [to(1)]);
        let judge = |start, stem: &[u32], cycle: &[u32], [assumed, holds]: [bool; 2]| {
            let edges = |targets: &[u32]| targets.iter().copied().map(to).collect();
            let lasso = Lasso {
                start: StateId(start),
                stem: edges(stem),
                cycle: edges(cycle),
            };
            violates(
                &graph,
                &lasso,
                &Formula::constant(assumed),
                &Formula::constant(holds),
            )
        };
        let violating = [true, false];
        assert!(judge(0, &[1], &[1], violating));
        assert!(!judge(0, &[1], &[1], [false, false]), "unfair");
        assert!(
            !judge(0, &[1], &[1], [true, true]),
            "satisfies the property"
        );
        assert!(!judge(1, &[], &[1], violating), "not initial");
        assert!(!judge(0, &[], &[1], violating), "not closed");
        assert!(!judge(0, &[1], &[], violating), "no cycle");
        assert!(!judge(0, &[], &[0], violating), "no such edge");
        assert!(!judge(0, &[2], &[2], violating), "no such state");
    }
}
