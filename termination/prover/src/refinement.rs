//! Ways to reshape the control flow, each a policy for `cover`.
//!
//! Doménech, Gallagher and Genaim, "Control-Flow Refinement by Partial Evaluation", TPLP 2019.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use lasso_its_checker::Variable;

use crate::budget::Budget;
use crate::cover::{Choice, Cover, cover};
use crate::elimination::{domain, image, normalized};
use crate::graph::{Graph, after, assigned, is_over, members};
use crate::poly::Poly;

pub type Refined = Option<(Cover, Graph)>;

const MAX_RULES: usize = 600;
const MAX_UNFOLDED_RULES: usize = 20_000;
const MAX_PREDICATES: usize = 16;
const MAX_ORDERED: usize = 4;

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

/// The conditions that tell negative, zero and positive apart.
pub fn signs(poly: &Poly) -> Vec<Poly> {
    vec![poly.plus(-1).tightened(), poly.tightened()]
}

/// Sets of conditions on which a loop may behave differently, the likeliest first.
pub fn promising_cases(graph: &Graph, budget: &Budget) -> Vec<Vec<Poly>> {
    let mut conditions = IndexSet::new();
    for rule in &graph.rules {
        conditions.extend(domain(rule, graph.arity, budget));
    }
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
    cases.extend(orderings(graph));
    for condition in varying {
        cases.insert(vec![condition.clone().max(condition.complement())]);
    }
    let variables = conditions.iter().flat_map(Poly::variables);
    cases.extend(variables.map(|it| signs(&Poly::variable(it))));
    cases.into_iter().collect()
}

/// The order among variables that take each other's values. With a rank for each order, the search
/// finds the minima and maxima on which arguments by size change rest.
fn orderings(graph: &Graph) -> Option<Vec<Poly>> {
    let mut moved = BTreeSet::<Variable>::new();
    for rule in &graph.rules {
        for variable in 0..graph.arity {
            let sources = assigned(rule, variable)
                .into_iter()
                .flat_map(Poly::variables);
            for source in sources.filter(|it| *it != variable && *it < graph.arity) {
                moved.extend([variable, source]);
            }
        }
    }
    let moved = Vec::from_iter(moved.into_iter().map(Poly::variable));
    let pairs = moved.iter().enumerate();
    let pairs = pairs.flat_map(|(index, left)| moved[..index].iter().map(move |it| left - it));
    (2..=MAX_ORDERED)
        .contains(&moved.len())
        .then(|| pairs.collect())
}
