//! The least fairness under which a property holds.
//!
//! More fairness never makes a property fail. So one pass that weakens each condition if it can,
//! and one that drops each if it can, end in a set where no single change is possible.

use std::hash::Hash;

use indexmap::IndexMap;

use super::conditions::{Actor, Condition, Strength, split};
use crate::base::limits::TooLarge;
use crate::base::progress::Progress;
use crate::check::check;
use crate::graph::Graph;
use crate::liveness::quotient::Quotient;
use crate::liveness::{Plan, Route, has_behaviour};
use crate::ltl::{Formula, holds_on};
use crate::model::Model;
use crate::model::atoms::AtomSet;
use crate::verdict::replay::Trace;
use crate::verdict::{Task, Undecided, Verdict, limit};

/// Actors that get the same fairness, since one line of a specification gives it to them.
pub type Family = Vec<Actor>;

#[derive(Debug)]
pub enum Suggestion {
    /// What to add for each family. If `is_vacuous`, it leaves no behaviour.
    Add {
        strengths: Vec<Option<Strength>>,
        is_vacuous: bool,
    },
    /// This violation is strongly fair to every actor.
    Hopeless(Trace),
    /// The model stopped the search with an error of another kind.
    Interrupted,
}

/// Searches a model that shows the atoms of all the `families`.
pub fn suggest_fairness(
    model: &impl Model,
    task: &Task,
    property: usize,
    families: &[Family],
    progress: &Progress,
) -> Result<Suggestion, Undecided> {
    let (assumption, property) = (&task.assumption, &task.properties[property]);
    let strongest = vec![Some(Strength::Strong); families.len()];
    let fairest = Task {
        assumption: with_fairness(assumption, families, &strongest),
        properties: vec![property.clone()],
        route: Route::default(),
        workers: task.workers,
        state_limit: None,
    };
    let outcome = check(model, &fairest, progress);
    let graph = match (outcome.verdict, outcome.space.and_then(|space| space.graph)) {
        (Verdict::Holds, Some(graph)) => graph,
        (Verdict::Violated { trace, .. }, _) => return Ok(Suggestion::Hopeless(trace)),
        (Verdict::Undecided(undecided), _) => return Err(undecided),
        (Verdict::Holds | Verdict::Fault { .. }, _) => return Ok(Suggestion::Interrupted),
    };
    task.in_pool(|| {
        let strengths =
            weakest_fairness(&graph, assumption, property, families, strongest).map_err(limit)?;
        let suggested = with_fairness(assumption, families, &strengths);
        Ok(Suggestion::Add {
            strengths,
            is_vacuous: !has_behaviour(&graph, &suggested).map_err(limit)?,
        })
    })
}

/// A condition that is stronger than a property needs.
#[derive(Clone, Debug)]
pub struct Spare {
    /// The first of its family.
    pub condition: Condition,
    pub enough: Option<Strength>,
}

/// Changes to the assumption that a property, which holds, would survive all at once. Conditions
/// of the same `origin` change together.
pub fn spare_fairness<K: Hash + Eq>(
    graph: &Graph,
    task: &Task,
    property: usize,
    origin: impl Fn(&Condition) -> K,
) -> Result<Vec<Spare>, Undecided> {
    let (conditions, others) = split(&task.assumption);
    let mut groups = IndexMap::<_, (Condition, Family)>::new();
    for condition in conditions {
        let (key, actor) = ((origin(&condition), condition.strength), condition.actor);
        let (_, family) = groups.entry(key).or_insert((condition, Vec::new()));
        family.push(actor);
    }
    let (firsts, families): (Vec<_>, Vec<_>) = groups.into_values().unzip();
    let given = firsts.iter().map(|first| Some(first.strength)).collect();
    let (others, property) = (Formula::and(others), &task.properties[property]);
    let least = || weakest_fairness(graph, &others, property, &families, given).map_err(limit);
    let changes = firsts.into_iter().zip(task.in_pool(least)?);
    let spare = changes.filter(|(condition, enough)| *enough != Some(condition.strength));
    Ok(Vec::from_iter(
        spare.map(|(condition, enough)| Spare { condition, enough }),
    ))
}

/// The property must hold under the assumption and the given `strengths`. Later families give
/// way first, since specifications tend to list their faults last.
pub fn weakest_fairness(
    graph: &Graph,
    assumption: &Formula,
    property: &Formula,
    families: &[Family],
    mut strengths: Vec<Option<Strength>>,
) -> Result<Vec<Option<Strength>>, TooLarge> {
    let shown: AtomSet = graph.state_labels.iter().flat_map(AtomSet::iter).collect();
    for (family, strength) in families.iter().zip(&mut strengths) {
        if !family.iter().any(|actor| shown.contains(actor.enabled)) {
            *strength = None;
        }
    }
    // A counterexample to one trial often settles a later one without a search.
    let mut refutations: Vec<(Vec<AtomSet>, usize)> = Vec::new();
    let quotient = Quotient::of(graph);
    for weaker in [Some(Strength::Weak), None] {
        for index in (0..families.len()).rev() {
            if strengths[index] <= weaker {
                continue;
            }
            let mut trial = strengths.clone();
            trial[index] = weaker;
            let fairness = with_fairness(assumption, families, &trial);
            if let Some(quotient) = &quotient {
                if !quotient.violates(&fairness, property)? {
                    strengths = trial;
                }
                continue;
            }
            let mut known = refutations.iter();
            if known.any(|(letters, loop_start)| holds_on(&fairness, letters, *loop_start)) {
                continue;
            }
            let plan = Plan::new(&fairness, std::slice::from_ref(property), Route::default())?;
            match plan.find_violation(graph)? {
                Some((_, lasso)) => refutations.push((lasso.letters(graph), lasso.stem.len())),
                None => strengths = trial,
            }
        }
    }
    Ok(strengths)
}

fn with_fairness(
    assumption: &Formula,
    families: &[Family],
    strengths: &[Option<Strength>],
) -> Formula {
    let mut conjuncts = vec![assumption.clone()];
    for (family, strength) in families.iter().zip(strengths) {
        if let Some(strength) = *strength {
            conjuncts.extend(family.iter().map(|actor| actor.fairness(strength)));
        }
    }
    Formula::and(conjuncts)
}
