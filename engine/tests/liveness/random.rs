//! Small random graphs and formulas. The low atoms are about states, the high ones about edges.

use lasso_engine::graph::{Edge, Graph, StateId};
use lasso_engine::ltl::Formula;
use lasso_engine::model::atoms::{Atom, AtomSet};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const STATE_ATOMS: std::ops::Range<u32> = 0..2;
const EDGE_ATOMS: std::ops::Range<u32> = 2..4;

#[derive(Clone, Debug)]
pub struct Fairness {
    pub strong: bool,
    pub enabled: Formula,
    pub taken: Formula,
}

impl Fairness {
    pub fn formula(&self) -> Formula {
        let condition = if self.strong {
            Formula::strong_fairness
        } else {
            Formula::weak_fairness
        };
        condition(self.enabled.clone(), self.taken.clone())
    }
}

pub struct Random(SmallRng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(SmallRng::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        self.0.random_range(0..bound)
    }

    fn some_of(&mut self, atoms: std::ops::Range<u32>) -> AtomSet {
        atoms.filter(|_| self.0.random()).map(Atom).collect()
    }

    pub fn letter(&mut self) -> AtomSet {
        self.some_of(0..EDGE_ATOMS.end)
    }

    /// Some states are dead ends or unreachable, and some targets are not in the graph.
    pub fn graph(&mut self, max_states: u32) -> Graph {
        let mut graph = Graph::default();
        let states = 1 + self.below(max_states);
        let targets = states + u32::from(self.below(4) == 0);
        for _ in 0..states {
            let edge_count = if self.below(10) == 0 {
                0
            } else {
                1 + self.below(3)
            };
            let edges = (0..edge_count).map(|_| Edge {
                target: StateId(self.below(targets)),
                label: graph.edge_labels.intern(&self.some_of(EDGE_ATOMS)),
            });
            let edges: Vec<Edge> = edges.collect();
            let label = graph.state_labels.intern(&self.some_of(STATE_ATOMS));
            graph.push_state(label, edges);
        }
        graph.initial = (0..=self.below(2))
            .map(|_| StateId(self.below(targets)))
            .collect();
        graph
    }

    pub fn proposition(&mut self) -> Formula {
        match self.below(24) {
            0 => Formula::constant(self.0.random()),
            1..=2 => Formula::and([self.proposition(), self.proposition()]),
            3..=4 => Formula::or([self.proposition(), self.proposition()]),
            5..=10 => Formula::negation(self.proposition()),
            _ => Formula::atom(Atom(self.below(EDGE_ATOMS.end))),
        }
    }

    pub fn fairness(&mut self) -> Fairness {
        let (enabled, taken) = (self.proposition(), self.proposition());
        Fairness {
            strong: self.0.random(),
            enabled,
            taken,
        }
    }

    /// Often within LTL(F, G) and rich in fairness, where hoisting has most to do.
    pub fn formula(&mut self, size: u32) -> Formula {
        if self.0.random() {
            self.formula_of_always_and_eventually(size)
        } else {
            self.formula_over(size, 18)
        }
    }

    pub fn formula_of_always_and_eventually(&mut self, size: u32) -> Formula {
        self.formula_over(size, 10)
    }

    /// Uses the first few of the operators below.
    fn formula_over(&mut self, size: u32, operators: u32) -> Formula {
        if size == 0 {
            return self.proposition();
        }
        let binary: fn(Formula, Formula) -> Formula = match self.below(operators) {
            0 => return Formula::always(self.formula_over(size - 1, operators)),
            1 => return Formula::eventually(self.formula_over(size - 1, operators)),
            2 => return often(self.formula_over(size - 1, operators)),
            3 => return in_the_end(self.formula_over(size - 1, operators)),
            4 => return Formula::negation(self.formula_over(size, operators)),
            5 | 6 => |left, right| Formula::and([left, right]),
            7 | 8 => |left, right| Formula::or([left, right]),
            9 => Formula::implies,
            10 | 11 => return Formula::next(self.formula_over(size - 1, operators)),
            12 | 13 => Formula::until,
            14 => Formula::release,
            15 => Formula::weak_until,
            16 => Formula::strong_release,
            _ => Formula::iff,
        };
        let left = self.below(size);
        binary(
            self.formula_over(left, operators),
            self.formula_over(size - 1 - left, operators),
        )
    }
}

pub fn often(formula: Formula) -> Formula {
    Formula::always(Formula::eventually(formula))
}

pub fn in_the_end(formula: Formula) -> Formula {
    Formula::eventually(Formula::always(formula))
}
