//! Finds the implications of a property whose left side is never true.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use crate::base::limits::TooLarge;
use crate::graph::Graph;
use crate::liveness::has_behaviour;
use crate::ltl::{Formula, Operator, holds_on};
use crate::model::atoms::AtomSet;
use crate::verdict::{Task, Undecided, limit};

#[derive(Clone, Copy)]
struct Premise<'a> {
    formula: &'a Formula,
    /// No temporal operator stands above it, so only the start of a behaviour counts.
    is_about_the_start: bool,
}

/// Premises with the same `origin` are instances of one text, as under a quantifier. The first
/// of them is returned if none is ever true. A premise without an origin is passed over.
pub fn idle_premises<K: Hash + Eq>(
    graph: &Graph,
    task: &Task,
    property: usize,
    origin: impl Fn(&Formula) -> Option<K>,
) -> Result<Vec<Formula>, Undecided> {
    let mut groups = IndexMap::<K, Vec<Premise<'_>>>::new();
    for premise in premises(&task.properties[property]) {
        if let Some(key) = origin(premise.formula) {
            groups.entry(key).or_default().push(premise);
        }
    }
    let on_edges = graph.edge_labels.iter().flat_map(AtomSet::iter).collect();
    let mut idle = Vec::new();
    'groups: for group in groups.values() {
        for &premise in group {
            let is_met = if is_about_one_state(premise.formula, &on_edges) {
                holds_in_a_state(graph, premise)
            } else {
                task.in_pool(|| holds_in_a_behaviour(graph, task, premise).map_err(limit))?
            };
            if is_met {
                continue 'groups;
            }
        }
        idle.push(group[0].formula.clone());
    }
    Ok(idle)
}

/// Whether the initial states tell all that [`idle_premises`] asks about a property over states.
pub fn has_only_initial_premises(property: &Formula) -> bool {
    let is_initial = |premise: &Premise<'_>| {
        premise.is_about_the_start && is_about_one_state(premise.formula, &AtomSet::new())
    };
    premises(property).iter().all(is_initial)
}

/// Those of the implications that the property asserts, and not of those that it assumes or denies.
fn premises(property: &Formula) -> Vec<Premise<'_>> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = vec![(property, true)];
    while let Some((formula, is_about_the_start)) = pending.pop() {
        if !seen.insert((formula.identity(), is_about_the_start)) {
            continue;
        }
        let operands = formula.operands();
        match formula.operator() {
            Operator::Implies => {
                found.push(Premise {
                    formula: &operands[0],
                    is_about_the_start,
                });
                pending.push((&operands[1], is_about_the_start));
            }
            Operator::And | Operator::Or => {
                pending.extend(operands.iter().rev().map(|part| (part, is_about_the_start)));
            }
            Operator::Always | Operator::Eventually | Operator::Next => {
                pending.push((&operands[0], false));
            }
            _ => {}
        }
    }
    found
}

fn is_about_one_state(formula: &Formula, on_edges: &AtomSet) -> bool {
    use Operator::{And, Atom, Constant, Iff, Implies, Not, Or};
    let mut operators = formula.subformulas().into_iter().map(Formula::operator);
    operators.all(|operator| match operator {
        Atom(atom) => !on_edges.contains(atom),
        _ => matches!(operator, Constant(_) | Not | And | Or | Implies | Iff),
    })
}

fn holds_in_a_state(graph: &Graph, premise: Premise<'_>) -> bool {
    let holds = |atoms: &AtomSet| holds_on(premise.formula, std::slice::from_ref(atoms), 0);
    let labels = &graph.state_labels;
    if premise.is_about_the_start {
        let initial: FxHashSet<_> = graph.initial.iter().map(|&it| graph.label(it)).collect();
        return initial.into_iter().any(|label| holds(labels.get(label)));
    }
    // The empty label is listed whether or not a state has it.
    labels.iter().skip(1).any(holds)
        || (holds(&AtomSet::new()) && graph.has_a_state_without_atoms())
}

fn holds_in_a_behaviour(
    graph: &Graph,
    task: &Task,
    premise: Premise<'_>,
) -> Result<bool, TooLarge> {
    let mut wanted = premise.formula.clone();
    if !premise.is_about_the_start {
        wanted = Formula::eventually(wanted);
    }
    has_behaviour(graph, &Formula::and([task.assumption.clone(), wanted]))
}
