//! Conditions on the state by which a loop may be worth splitting.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::budget::Budget;
use crate::elimination::domain;
use crate::graph::{Graph, after, members};
use crate::poly::Poly;
use crate::solver::Context;

/// All orders are tried at once of up to this many variables.
const MAX_ORDERED: usize = 4;
const MAX_COMPARED: usize = 12;

/// The conditions that tell negative, zero and positive apart.
pub fn signs(poly: &Poly) -> Vec<Poly> {
    vec![poly.plus(-1).tightened(), poly.tightened()]
}

fn guards(graph: &Graph, budget: &Budget) -> IndexSet<Poly> {
    let rules = graph.rules.iter();
    rules
        .flat_map(|it| domain(it, graph.arity, budget))
        .collect()
}

/// A guard that a run can leave, or enter, only once. Split on that, the loop falls apart.
///
/// Borralleras et al., "Proving Termination Through Conditional Termination", TACAS 2017.
pub fn irreversible(graph: &Graph, budget: &Budget) -> Option<Poly> {
    let mut contexts = Vec::from_iter(graph.rules.iter().map(|it| Context::of(&it.guard, budget)));
    let both = |it: Poly| [it.complement(), it];
    guards(graph, budget)
        .into_iter()
        .flat_map(both)
        .find(|condition| {
            let mut is_entered = false;
            for (rule, context) in graph.rules.iter().zip(&mut contexts) {
                let Some(later) = after(rule, condition).filter(|_| !budget.is_exhausted()) else {
                    return false;
                };
                if later == *condition {
                    continue;
                }
                if !context.with([condition.clone()]).implies(&later) {
                    return false;
                }
                is_entered |= !context.with([later]).implies(condition);
            }
            is_entered
        })
}

/// Sets of conditions on which a loop may behave differently, the likeliest first.
pub fn promising(graph: &Graph, budget: &Budget) -> IndexSet<Vec<Poly>> {
    let conditions = guards(graph, budget);
    let is_of_state = |it: &Poly| !it.is_constant() && it.is_below(graph.arity);
    let (mut cases, mut varying) = (IndexSet::new(), IndexSet::new());
    for condition in &conditions {
        for rule in &graph.rules {
            budget.spend(3 * condition.size());
            let Some(change) = after(rule, condition).map(|it| &it - condition) else {
                continue;
            };
            if !change.is_zero() {
                varying.insert(condition);
            }
            if is_of_state(&change) {
                cases.insert(signs(&(-&change).max(change)));
            }
        }
    }
    cases.extend(orderings(graph, budget));
    for condition in varying {
        cases.insert(vec![condition.clone().max(condition.complement())]);
    }
    let variables = conditions.iter().flat_map(Poly::variables);
    cases.extend(variables.map(|it| signs(&Poly::variable(it))));
    cases
}

/// The orders among variables of which one bounds the other's next value. With a rank for each
/// order, the search finds the minima and maxima that an argument by size change amounts to.
///
/// Lee, "Ranking Functions for Size-Change Termination", TOPLAS 2009.
fn orderings(graph: &Graph, budget: &Budget) -> Vec<Vec<Poly>> {
    let (live, mut arcs) = (graph.live(&vec![true; graph.locations()]), BTreeSet::new());
    for rule in graph.rules.iter().take_while(|_| !budget.is_exhausted()) {
        let mut context = Context::of(&rule.guard, budget);
        for target in members(&live[rule.to as usize]).take(MAX_COMPARED) {
            let name = Poly::variable(target);
            let Some(value) =
                after(rule, &name).filter(|it| !it.is_constant() && !it.mentions(target))
            else {
                continue;
            };
            for source in members(&live[rule.from as usize]).take(MAX_COMPARED) {
                let excess = &Poly::variable(source) - &value;
                if source != target && (value.mentions(source) || context.implies(&excess)) {
                    arcs.insert([source.min(target), source.max(target)]);
                }
            }
        }
    }
    let order = |[low, high]: [_; 2]| &Poly::variable(high) - &Poly::variable(low);
    let moved = BTreeSet::from_iter(arcs.iter().flatten().copied());
    if moved.len() > MAX_ORDERED {
        return arcs
            .into_iter()
            .map(|it| vec![order(it)])
            .take(MAX_ORDERED)
            .collect();
    }
    let pairs = moved
        .iter()
        .flat_map(|high| moved.range(..high).map(|low| [*low, *high]));
    Vec::from_iter((!moved.is_empty()).then(|| pairs.map(order).collect()))
}
