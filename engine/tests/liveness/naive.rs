//! Whether a graph has a fair path that satisfies a formula, decided as plainly as possible.
//!
//! A node is a state with a guess of the truth of every temporal subformula. There is no
//! rewriting, no automaton and no search for components: only fixed points over lists of edges.

use std::collections::HashMap;

use lasso_engine::graph::{Graph, StateId};
use lasso_engine::ltl::{Formula, Operator};
use lasso_engine::model::atoms::AtomSet;

use crate::random::Fairness;

struct Step {
    source: usize,
    target: usize,
    letter: AtomSet,
    /// Whether the whole formula is true at this step.
    satisfies: bool,
    /// For each temporal subformula, whether its truth here rests on more than a guess.
    settled: Vec<bool>,
}

/// A kind of step that a path must take again and again.
type Goal<'a> = Box<dyn Fn(&Step) -> bool + 'a>;

pub fn temporal_subformulas(formula: &Formula) -> Vec<&Formula> {
    use Operator::{And, Atom, Constant, Iff, Implies, Not, Or};
    let mut subformulas = formula.subformulas();
    subformulas.retain(|f| {
        !matches!(
            f.operator(),
            Constant(_) | Atom(_) | Not | And | Or | Implies | Iff
        )
    });
    subformulas
}

pub fn has_fair_path(graph: &Graph, fairness: &[Fairness], formula: &Formula) -> bool {
    let temporal = temporal_subformulas(formula);
    let guesses = 1 << temporal.len();
    let node_count = graph.state_count() * guesses;
    let steps = steps(graph, formula, &temporal);

    // Each strong condition is met either by staying disabled, or by being taken.
    (0..1 << fairness.len()).any(|choice: usize| {
        let mut allowed: Vec<&Step> = steps.iter().collect();
        let mut goals: Vec<Goal> = vec![Box::new(|_| true)];
        for (
            index,
            Fairness {
                strong,
                enabled,
                taken,
            },
        ) in fairness.iter().enumerate()
        {
            if *strong && choice >> index & 1 == 1 {
                allowed.retain(|step| !is_true(enabled, &step.letter));
            } else {
                goals.push(Box::new(move |step| {
                    is_true(taken, &step.letter) || (!strong && !is_true(enabled, &step.letter))
                }));
            }
        }
        for index in 0..temporal.len() {
            goals.push(Box::new(move |step| step.settled[index]));
        }
        loop {
            let before = allowed.len();
            for goal in &goals {
                let sources = allowed
                    .iter()
                    .filter(|step| goal(step))
                    .map(|step| step.source);
                let leads_to_goal = leading_to(sources, &allowed, node_count);
                allowed.retain(|step| leads_to_goal[step.target]);
            }
            if allowed.len() == before {
                break;
            }
        }
        let all: Vec<&Step> = steps.iter().collect();
        let good = leading_to(allowed.iter().map(|step| step.source), &all, node_count);
        let is_initial = |node: usize| graph.initial.contains(&StateId((node / guesses) as u32));
        steps
            .iter()
            .any(|step| is_initial(step.source) && step.satisfies && good[step.target])
    })
}

fn leading_to(goals: impl Iterator<Item = usize>, steps: &[&Step], count: usize) -> Vec<bool> {
    let mut leads = vec![false; count];
    goals.for_each(|goal| leads[goal] = true);
    let mut grown = true;
    while std::mem::take(&mut grown) {
        for step in steps {
            if leads[step.target] && !leads[step.source] {
                (leads[step.source], grown) = (true, true);
            }
        }
    }
    leads
}

/// The letter of an edge and the guess at its target decide the guess at its source.
fn steps(graph: &Graph, formula: &Formula, temporal: &[&Formula]) -> Vec<Step> {
    let guesses = 1 << temporal.len();
    let bit_of: HashMap<usize, usize> = temporal.iter().map(|f| f.identity()).zip(0..).collect();
    let mut steps = Vec::new();
    for state in (0..graph.state_count() as u32).map(StateId) {
        for edge in graph
            .edges(state)
            .filter(|edge| graph.contains(edge.target))
        {
            let letter = graph.letter(state, edge);
            for later in 0..guesses {
                let guess = |f: &Formula| later >> bit_of[&f.identity()] & 1 == 1;
                let mut now = 0;
                let mut settled = Vec::new();
                for (bit, &f) in temporal.iter().enumerate() {
                    let with_guess = |value: bool| {
                        truth(f, &letter, &|g| {
                            if std::ptr::eq(g, f) { value } else { guess(g) }
                        })
                    };
                    let carried = match f.operator() {
                        Operator::Next => truth(&f.operands()[0], &letter, &guess),
                        _ => with_guess(guess(f)),
                    };
                    now |= usize::from(carried) << bit;
                    settled.push(match f.operator() {
                        Operator::Next => true,
                        Operator::Always | Operator::Release | Operator::WeakUntil => {
                            carried == with_guess(true)
                        }
                        _ => carried == with_guess(false),
                    });
                }
                steps.push(Step {
                    source: state.0 as usize * guesses + now,
                    target: edge.target.0 as usize * guesses + later,
                    letter: letter.clone(),
                    satisfies: truth(formula, &letter, &guess),
                    settled,
                });
            }
        }
    }
    steps
}

fn is_true(proposition: &Formula, letter: &AtomSet) -> bool {
    truth(proposition, letter, &|_| unreachable!("not a proposition"))
}

/// `later` guesses a temporal formula's truth at the next position; for `X f`, that of `f`.
fn truth(formula: &Formula, letter: &AtomSet, later: &dyn Fn(&Formula) -> bool) -> bool {
    let operand = |index: usize| truth(&formula.operands()[index], letter, later);
    match formula.operator() {
        Operator::Constant(value) => value,
        Operator::Atom(atom) => letter.contains(atom),
        Operator::Not => !operand(0),
        Operator::And => (0..formula.operands().len()).all(operand),
        Operator::Or => (0..formula.operands().len()).any(operand),
        Operator::Implies => !operand(0) || operand(1),
        Operator::Iff => operand(0) == operand(1),
        Operator::Next => later(formula),
        Operator::Always => operand(0) && later(formula),
        Operator::Eventually => operand(0) || later(formula),
        Operator::Until | Operator::WeakUntil => operand(1) || (operand(0) && later(formula)),
        Operator::Release | Operator::StrongRelease => operand(1) && (operand(0) || later(formula)),
        Operator::WeakFairness | Operator::StrongFairness => unreachable!("given separately"),
    }
}
