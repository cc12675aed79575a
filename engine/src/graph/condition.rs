//! A condition on the marks of a cycle, and what it says about a component.

use super::marks::{has_mark, set_mark};

/// Operands are indices of earlier gates.
#[derive(Clone, Debug)]
pub enum Gate {
    /// Some edge of the cycle has the mark.
    Often(usize),
    /// No edge of the cycle has the mark.
    Never(usize),
    All(Vec<usize>),
    Any(Vec<usize>),
}

/// A circuit whose last gate is its result. Sharing gates keeps it from being multiplied out.
#[derive(Clone, Debug, Default)]
pub struct Condition {
    gates: Vec<Gate>,
}

/// What a condition says about the cycles in a component.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A cycle through all its edges meets the condition.
    Accept,
    Reject,
    /// A cycle that meets the condition has none of these marks, which are in the component.
    Avoid(Vec<u64>),
    /// These disjunctions are unmet, and each has several operands that a smaller cycle may meet.
    Choose(Vec<usize>),
}

impl Condition {
    pub fn push(&mut self, gate: Gate) -> usize {
        self.gates.push(gate);
        self.gates.len() - 1
    }

    /// The generalised Büchi condition: every one of the marks occurs.
    pub fn all_often(marks: impl IntoIterator<Item = usize>) -> Self {
        let mut condition = Self {
            gates: marks.into_iter().map(Gate::Often).collect(),
        };
        condition.push(Gate::All((0..condition.gates.len()).collect()));
        condition
    }

    pub fn operands(&self, gate: usize) -> &[usize] {
        match &self.gates[gate] {
            Gate::All(operands) | Gate::Any(operands) => operands,
            Gate::Often(_) | Gate::Never(_) => &[],
        }
    }

    fn root(&self) -> usize {
        self.gates.len() - 1
    }

    /// The value of each gate on a cycle with the given marks. With `may_shrink`, whether a cycle
    /// with some of those marks might make it true.
    fn evaluate(&self, marks: &[u64], may_shrink: bool) -> Vec<bool> {
        let mut values: Vec<bool> = Vec::with_capacity(self.gates.len());
        for gate in &self.gates {
            values.push(match gate {
                Gate::Often(mark) => has_mark(marks, *mark),
                Gate::Never(mark) => may_shrink || !has_mark(marks, *mark),
                Gate::All(operands) => operands.iter().all(|&operand| values[operand]),
                Gate::Any(operands) => operands.iter().any(|&operand| values[operand]),
            });
        }
        values
    }

    pub fn is_met_by(&self, marks: &[u64]) -> bool {
        self.evaluate(marks, false)[self.root()]
    }

    /// The marks that any gate is about.
    pub fn mentioned(&self, width: usize) -> Vec<u64> {
        let mut mentioned = vec![0; width];
        for gate in &self.gates {
            if let Gate::Often(mark) | Gate::Never(mark) = gate {
                set_mark(&mut mentioned, *mark);
            }
        }
        mentioned
    }

    /// Marks without any one of which no cycle meets the condition, as far as conjunctions say so.
    pub fn required(&self, width: usize) -> Vec<u64> {
        let mut required = vec![0; width];
        let mut is_needed = vec![false; self.gates.len()];
        is_needed[self.root()] = true;
        for (index, gate) in self.gates.iter().enumerate().rev() {
            match gate {
                Gate::Often(mark) if is_needed[index] => set_mark(&mut required, *mark),
                Gate::All(operands) if is_needed[index] => {
                    operands
                        .iter()
                        .for_each(|&operand| is_needed[operand] = true);
                }
                _ => {}
            }
        }
        required
    }

    /// Judges a component by its marks, looking only for cycles that make the `chosen` gates true.
    pub fn judge(&self, marks: &[u64], chosen: &[usize]) -> Verdict {
        let met = self.evaluate(marks, false);
        if met[self.root()] {
            return Verdict::Accept;
        }
        let possible = self.evaluate(marks, true);
        if !possible[self.root()] || chosen.iter().any(|&gate| !possible[gate]) {
            return Verdict::Reject;
        }
        let mut avoided = vec![0; marks.len()];
        let mut open = Vec::new();
        let mut needed = vec![false; self.gates.len()];
        needed[self.root()] = true;
        for (index, gate) in self.gates.iter().enumerate().rev() {
            match gate {
                _ if !needed[index] || met[index] => {}
                Gate::Often(_) => {}
                Gate::Never(mark) => set_mark(&mut avoided, *mark),
                Gate::All(operands) => operands.iter().for_each(|&next| needed[next] = true),
                Gate::Any(operands) => match only_option(operands, &possible, chosen) {
                    Some(option) => needed[option] = true,
                    None => open.push(index),
                },
            }
        }
        if avoided.iter().any(|&word| word != 0) {
            Verdict::Avoid(avoided)
        } else {
            Verdict::Choose(open)
        }
    }

    /// The marks that would bring a cycle which has `seen` some nearer to meeting the condition,
    /// given that it is met by all the `available` ones.
    pub fn wanted(&self, available: &[u64], seen: &[u64]) -> Vec<u64> {
        let (attainable, met) = (self.evaluate(available, false), self.evaluate(seen, false));
        let mut wanted = vec![0; seen.len()];
        let mut helps = vec![false; self.gates.len()];
        helps[self.root()] = true;
        for (index, gate) in self.gates.iter().enumerate().rev() {
            match gate {
                _ if !helps[index] || met[index] || !attainable[index] => {}
                Gate::Often(mark) => set_mark(&mut wanted, *mark),
                _ => self
                    .operands(index)
                    .iter()
                    .for_each(|&operand| helps[operand] = true),
            }
        }
        wanted
    }
}

/// The operand of a disjunction that has been chosen, or that alone is possible.
fn only_option(operands: &[usize], possible: &[bool], chosen: &[usize]) -> Option<usize> {
    let mut options = operands
        .iter()
        .copied()
        .filter(|&operand| possible[operand]);
    if let Some(option) = options.clone().find(|option| chosen.contains(option)) {
        return Some(option);
    }
    options.next().filter(|_| options.next().is_none())
}
