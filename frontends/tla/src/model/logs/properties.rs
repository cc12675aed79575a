//! Checks the configuration's safety properties on the behaviour that matches a log.

use lasso_engine::search::follow::Node;

use super::blame::{Blamer, Expectation, Obstacle};
use super::follower::Follower;
use super::pattern::Matcher;
use crate::code::{Closure, Effect};
use crate::eval::{Eval, Evaluation, Flow};
use crate::model::Model;
use crate::spec::{Checks, Named};

pub struct Violation {
    pub property: String,
    pub is_invariant: bool,
    pub obstacle: Option<Obstacle>,
}

/// A property with an effect is about the search, as with `TLCGet("queue")`, and not the system.
fn is_about_the_system(named: &Named) -> bool {
    named.formula.code.facts.effect <= Effect::Prints
}

/// Those that are checked whole.
pub fn checked_names(checks: &Checks) -> impl Iterator<Item = &String> {
    checks.names.iter().filter(|&name| {
        let lists = [
            &checks.invariants,
            &checks.initial_properties,
            &checks.action_properties,
        ];
        let mut parts = lists
            .into_iter()
            .flatten()
            .filter(|part| part.name == *name);
        parts.all(is_about_the_system) && checks.properties.iter().all(|(own, _)| own != name)
    })
}

fn holds<'a>(ev: &mut Evaluation<'a>, step: &[Closure<'a>], property: &Named) -> Eval<bool> {
    let formula = property.formula;
    let mut test = |ev: &mut Evaluation<'_>| match ev.truth(formula.code, formula.env())? {
        true => Ok(Flow::Found),
        false => Ok(Flow::Nothing),
    };
    Ok(ev.enumerate_all(step, &mut test)? == Flow::Found)
}

/// What is false of the state at this position of the path, or of the step into it.
pub fn violation_at(
    model: &Model,
    follower: &mut Follower<'_>,
    path: &[Node],
    position: usize,
) -> Eval<Option<Violation>> {
    let (checks, primes) = (model.checks, follower.unpacked.primes);
    let before = position.checked_sub(1).map(|it| path[it].place);
    if before.is_some_and(|before| before.state == path[position].place.state) {
        return Ok(None);
    }
    let state = follower.state(path[position].place).to_vec();
    let source = before.map(|before| follower.state(before).to_vec());
    let groups = match &source {
        None => [
            (&checks.invariants, &state, false),
            (&checks.initial_properties, &state, false),
        ],
        Some(source) => [
            (&checks.invariants, &state, false),
            (&checks.action_properties, source, true),
        ],
    };
    for (group, (properties, at, is_about_a_step)) in groups.into_iter().enumerate() {
        for property in properties.iter().filter(|it| is_about_the_system(it)) {
            let obstacle = follower.unpacked.at(at, |ev| -> Eval<_> {
                let step = if is_about_a_step {
                    primes.step_to(ev, &state)
                } else {
                    Vec::new()
                };
                if holds(ev, &step, property)? {
                    return Ok(None);
                }
                let matcher = Matcher {
                    symbols: &model.runtime.symbols,
                    is_exact: false,
                };
                let mut blamer = Blamer::new(Expectation {
                    facts: &[],
                    matcher,
                    primes,
                });
                Ok(Some(blamer.of_property(ev, step, property.formula.get())))
            })?;
            if let Some(obstacle) = obstacle {
                return Ok(Some(Violation {
                    property: property.name.clone(),
                    is_invariant: group == 0,
                    obstacle,
                }));
            }
        }
    }
    Ok(None)
}
