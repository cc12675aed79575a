//! Checks that a system has an infinite run: a set of states, with an initial one among them, from
//! each of which the set can be reached again.
//!
//! Gupta, Henzinger, Majumdar, Rybalchenko and Xu, "Proving Non-Termination", POPL 2008.

use crate::certificate::{Plan, Region, Step};
use crate::implication::{Checked, Facts, equation, item, require};
use crate::polynomial::{Polynomial, Variable};
use crate::system::{Location, System};

pub fn check(system: &System, regions: &[Region]) -> Checked {
    let first = item(regions, 0)?;
    let is_initial = system.starts.contains(&first.location) && first.constraints.is_empty();
    require(is_initial, "the run does not begin at the start")?;
    for (index, region) in (0..).zip(regions) {
        let mut facts = Facts(region.constraints.clone());
        follow(system, regions, index, &mut facts, &region.plan)?;
    }
    Ok(())
}

fn follow(
    system: &System,
    regions: &[Region],
    from: u32,
    facts: &mut Facts,
    plan: &Plan,
) -> Checked {
    match plan {
        Plan::Absurd(proof) => facts.contradict(proof),
        Plan::Split(condition, holds, fails) => {
            for (fact, plan) in [(condition.clone(), holds), (condition.complement(), fails)] {
                facts.assuming([fact], |it| follow(system, regions, from, it, plan))?;
            }
            Ok(())
        }
        Plan::Run {
            steps,
            region,
            arguments,
            proofs,
        } => {
            require(!steps.is_empty() || from < *region, "a run stands still")?;
            let (source, target) = (item(regions, from)?, item(regions, *region)?);
            let mut at = (source.location, source.state.clone());
            for step in steps {
                at = take(system, facts, at, step)?;
            }
            facts.imply_all(&membership(at, target, arguments)?, proofs)
        }
    }
}

type Position = (Location, Vec<Polynomial>);

fn take(system: &System, facts: &mut Facts, at: Position, step: &Step) -> Checked<Position> {
    let (rule, (location, mut values)) = (item(&system.rules, step.rule)?, at);
    require(rule.from == location, "a rule starts elsewhere")?;
    values.extend_from_slice(&step.choices);
    let value = |variable| item(&values, variable).cloned().unwrap_or_default();
    let guard = Vec::from_iter(rule.guard.iter().map(|it| it.substitute(value)));
    facts.imply_all(&guard, &step.proofs)?;
    let update = rule.update.iter().map(|it| match it {
        Some(polynomial) => polynomial.substitute(value),
        None => Polynomial::default(),
    });
    Ok((rule.to, update.collect()))
}

fn membership(
    (location, state): Position,
    region: &Region,
    arguments: &[(Variable, Polynomial)],
) -> Checked<Vec<Polynomial>> {
    let fits = region.location == location && region.state.len() == state.len();
    require(fits, "a region is elsewhere")?;
    let argument = |parameter| match arguments.iter().find(|(it, _)| *it == parameter) {
        Some((_, value)) => value.clone(),
        None => Polynomial::variable(parameter),
    };
    let mut goals = Vec::from_iter(region.constraints.iter().map(|it| it.substitute(argument)));
    for (actual, expected) in state.iter().zip(&region.state) {
        goals.extend(equation(actual, &expected.substitute(argument)));
    }
    Ok(goals)
}
