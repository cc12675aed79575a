//! Ways to reshape the control flow, each a policy for `cover`.
//!
//! Doménech, Gallagher and Genaim, "Control-Flow Refinement by Partial Evaluation", TPLP 2019.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use crate::budget::Budget;
use crate::cover::{Choice, Cover, cover};
use crate::elimination::{domain, image, normalized};
use crate::graph::{Graph, is_over, members};
use crate::poly::Poly;

pub type Refined = Option<(Cover, Graph)>;

const MAX_RULES: usize = 600;
const MAX_UNFOLDED_RULES: usize = 20_000;
const MAX_PREDICATES: usize = 16;

fn plain() -> Choice {
    Choice::Enter(Vec::new(), 0)
}

/// The same control flow, with equations solved and dead variables gone.
pub fn simplify(graph: &Graph, budget: &Budget) -> Refined {
    cover(graph, usize::MAX, budget, &mut |_| plain())
}

/// Joins rules into paths between loop heads. A location where paths meet is kept if more than
/// `max_paths` go on from it.
pub fn chain(graph: &Graph, max_paths: usize, budget: &Budget) -> Refined {
    let (outgoing, incoming) = (graph.outgoing(), graph.incoming());
    let (mut is_kept, matters) = (graph.loop_heads(), graph.leading_to_loops());
    let mut paths = vec![1_usize; graph.locations()];
    for location in graph.postorder().into_iter().map(|it| it as usize) {
        let targets = outgoing[location]
            .iter()
            .map(|it| graph.rules[*it].to as usize);
        let count = targets.filter(|it| matters[*it]).map(|it| paths[it]).sum();
        is_kept[location] |= incoming[location].len() > 1 && count > max_paths;
        if !is_kept[location] {
            paths[location] = count;
        }
    }
    cover(
        graph,
        usize::MAX,
        budget,
        &mut |at| match is_kept[at.location as usize] {
            false if at.depth > 0 => Choice::Unfold,
            _ => plain(),
        },
    )
}

/// Each new rule is `steps` old ones.
pub fn unroll(graph: &Graph, steps: u32, budget: &Budget) -> Refined {
    cover(graph, MAX_RULES / 4, budget, &mut |at| match at.depth {
        depth if depth == 0 || depth == steps => plain(),
        _ => Choice::Unfold,
    })
}

/// A copy of each chosen location for each rule that enters it.
pub fn by_last_rule(graph: &Graph, is_chosen: &[bool], budget: &Budget) -> Refined {
    let live = graph.live(&graph.leading_to_loops());
    let mut images = vec![None; graph.rules.len()];
    cover(graph, MAX_RULES, budget, &mut |at| {
        let Some(index) = at.rule.filter(|_| is_chosen[at.location as usize]) else {
            return plain();
        };
        let compute = || {
            image(
                &graph.rules[index],
                &[],
                &live[at.location as usize],
                budget,
            )
        };
        let mut facts = images[index].get_or_insert_with(compute).clone();
        facts.retain(|it| at.implies(it));
        Choice::Enter(facts, index + 1)
    })
}

/// A copy of each chosen location for each set of predicates that is known to hold there.
pub fn by_predicates(graph: &Graph, is_chosen: &[bool], budget: &Budget) -> Refined {
    let live = graph.live(&graph.leading_to_loops());
    let mut predicates = vec![IndexSet::new(); graph.locations()];
    let inner = graph
        .rules
        .iter()
        .filter(|it| is_chosen[it.from as usize] && is_chosen[it.to as usize]);
    let mut all = IndexSet::new();
    for rule in inner.clone() {
        let conditions = domain(rule, graph.arity, budget);
        predicates[rule.from as usize].extend(conditions.clone());
        all.extend(conditions);
    }
    for rule in inner {
        all.extend(image(rule, &[], &live[rule.to as usize], budget));
    }
    for (location, own) in predicates
        .iter_mut()
        .enumerate()
        .filter(|(it, _)| is_chosen[*it])
    {
        own.extend(
            all.iter()
                .filter(|it| is_over(it, &live[location]))
                .cloned(),
        );
        own.truncate(MAX_PREDICATES);
        own.extend(Vec::from_iter(own.iter().map(Poly::complement)));
    }
    cover(graph, MAX_RULES, budget, &mut |at| {
        let own = predicates[at.location as usize].iter();
        Choice::Enter(normalized(own.filter(|it| at.implies(it)).cloned()), 0)
    })
}

/// A copy of each location for each truth value of the conditions.
pub fn by_cases(graph: &Graph, conditions: &[Poly], budget: &Budget) -> Refined {
    let live = graph.live(&graph.leading_to_loops());
    cover(graph, MAX_RULES, budget, &mut |at| {
        let (mut known, live) = (Vec::new(), &live[at.location as usize]);
        for condition in conditions.iter().filter(|it| is_over(it, live)) {
            let mut cases = [condition.clone(), condition.complement()].into_iter();
            match cases.find(|case| at.implies(case)) {
                Some(case) => known.push(case),
                None => return Choice::Split(condition.clone()),
            }
        }
        Choice::Enter(normalized(known), 0)
    })
}

/// Runs the system on the values that are known. A location that has had `max_copies` forgets the
/// variables that have varied most.
pub fn by_constants(graph: &Graph, max_copies: usize, budget: &Budget) -> Refined {
    let live = graph.live(&graph.leading_to_loops());
    let mut seen = vec![vec![BTreeSet::new(); graph.arity as usize]; graph.locations()];
    cover(graph, MAX_UNFOLDED_RULES, budget, &mut |at| {
        let mut known = Vec::new();
        for variable in members(&live[at.location as usize]) {
            let values = &mut seen[at.location as usize][variable as usize];
            if values.len() > max_copies {
                continue;
            }
            let name = Poly::variable(variable);
            let value = at.value(&name);
            if let Some(least) = at.context.lower_bound(&value)
                && at.context.lower_bound(&-&value) == Some(-&least)
            {
                let difference = name.with_constant(-&least);
                known.extend([-&difference, difference]);
                values.insert(least);
            }
        }
        Choice::Enter(known, 0)
    })
}
