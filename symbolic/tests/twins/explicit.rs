//! A system as a list of states and steps.

use lasso_symbolic::{Circuit, State, System};

pub struct Graph {
    /// Those that meet the invariant constraints.
    pub states: Vec<State>,
    pub is_initial: Vec<bool>,
    pub successors: Vec<Vec<usize>>,
    /// For each state, a bit for each justice condition that it meets.
    pub marks: Vec<u32>,
    pub all_marks: u32,
}

pub fn mask(values: impl IntoIterator<Item = bool>) -> u32 {
    values
        .into_iter()
        .fold(0, |mask, it| 2 * mask + u32::from(it))
}

impl Graph {
    pub fn new(circuit: &Circuit, system: &System) -> Self {
        let holds = |all: &[_], from: &State, to: &State| {
            !circuit.cone(all).values(from, to).contains(&false)
        };
        let state = |number: usize| {
            let mut state = vec![false; circuit.bit_count()];
            for (place, &bit) in system.bits.iter().enumerate() {
                state[bit] = number >> place & 1 == 1;
            }
            state
        };
        let states = (0..1 << system.bits.len()).map(state);
        let states = Vec::from_iter(states.filter(|it| holds(&system.invar, it, it)));
        let is_step = |from: &State, to: &State| {
            let is_kept = |&bit: &usize| !circuit.is_frozen(bit) || from[bit] == to[bit];
            system.bits.iter().all(is_kept) && holds(&system.trans, from, to)
        };
        let successors = |from| {
            (0..states.len())
                .filter(|&to| is_step(from, &states[to]))
                .collect()
        };
        let justice = circuit.cone(&system.justice);
        Self {
            is_initial: states
                .iter()
                .map(|it| holds(&system.init, it, it))
                .collect(),
            successors: states.iter().map(successors).collect(),
            marks: states
                .iter()
                .map(|it| mask(justice.values(it, it)))
                .collect(),
            all_marks: (1 << system.justice.len()) - 1,
            states,
        }
    }

    /// The states from which a fair run stays inside the set.
    pub fn fair_within(&self, within: &[bool]) -> Vec<bool> {
        let mut edges = Vec::new();
        for from in (0..within.len()).filter(|&it| within[it]) {
            let targets = self.successors[from].iter().filter(|&&to| within[to]);
            edges.extend(targets.map(|&to| (from, to, self.marks[from])));
        }
        fair_nodes(within.len(), &edges, self.all_marks)
    }
}

/// For each node, whether a path from it goes round a cycle that has all the marks. An edge is a
/// source, a target and its marks.
pub fn fair_nodes(count: usize, edges: &[(usize, usize, u32)], all_marks: u32) -> Vec<bool> {
    let mut reaches = vec![vec![false; count]; count];
    edges
        .iter()
        .for_each(|&(from, to, _)| reaches[from][to] = true);
    for middle in 0..count {
        reaches[middle][middle] = true;
        let onward = reaches[middle].clone();
        for row in reaches.iter_mut().filter(|row| row[middle]) {
            row.iter_mut()
                .zip(&onward)
                .for_each(|(known, more)| *known |= more);
        }
    }
    let is_on_cycle = |node: usize| {
        let inside = edges
            .iter()
            .filter(|it| reaches[node][it.0] && reaches[it.1][node]);
        inside.map(|it| it.2).reduce(|all, it| all | it) == Some(all_marks)
    };
    let cyclic = Vec::from_iter((0..count).filter(|&it| is_on_cycle(it)));
    reaches
        .iter()
        .map(|row| cyclic.iter().any(|&it| row[it]))
        .collect()
}
