//! Checks that a system has no infinite run.

use std::collections::BTreeMap;

use crate::certificate::{Dominance, Effect, Rank, Termination};
use crate::cover;
use crate::implication::{Checked, Facts, item, require};
use crate::polynomial::Polynomial;
use crate::system::{Rule, System};

pub fn check(system: &System, argument: &Termination) -> Checked {
    match argument {
        Termination::Components { levels, parts } => components(system, levels, parts),
        Termination::Rank(step, rest) => check(&rank(system, step)?, rest),
        Termination::Dominance(step, rest) => check(&dominance(system, step)?, rest),
        Termination::Cover(step, rest) => check(&cover::check(system, step)?, rest),
    }
}

fn components(system: &System, levels: &[u32], parts: &[(u32, Termination)]) -> Checked {
    let level = |location| item(levels, location).map_or(0, |it| *it);
    let mut within = BTreeMap::from_iter(parts.iter().map(|(level, _)| (*level, Vec::new())));
    for rule in &system.rules {
        require(level(rule.to) <= level(rule.from), "a rule leads upwards")?;
        if level(rule.to) == level(rule.from) {
            let part = within.get_mut(&level(rule.from));
            part.ok_or("a loop remains")?.push(rule.clone());
        }
    }
    for (level, argument) in parts {
        check(&System::from_anywhere(within[level].clone()), argument)?;
    }
    Ok(())
}

fn rank(system: &System, Rank { functions, effects }: &Rank) -> Checked<System> {
    require(effects.len() == system.rules.len(), "a rule is not ranked")?;
    let function = |location| item(functions, location).cloned().unwrap_or_default();
    let mut rules = Vec::new();
    for (rule, effect) in system.rules.iter().zip(effects) {
        let (mut facts, before) = (Facts(rule.guard.clone()), function(rule.from));
        let decrease = before.clone() - &after(rule, &function(rule.to))?;
        let is_lower = decrease.clone() - &Polynomial::constant(1);
        match effect {
            Effect::Keeps(proof) => {
                facts.imply(&decrease, proof)?;
                rules.push(rule.clone());
            }
            Effect::Lowers(proof) => {
                facts.imply(&is_lower, proof)?;
                rules.push(where_negative(rule, &before));
            }
            Effect::Ends(lowers, is_bounded) => {
                facts.imply(&is_lower, lowers)?;
                facts.imply(&before, is_bounded)?;
            }
        }
    }
    Ok(System::from_anywhere(rules))
}

fn dominance(system: &System, step: &Dominance) -> Checked<System> {
    let Dominance { faster, slower, .. } = step;
    require(step.factor >= 1, "a factor is zero")?;
    require(step.proofs.len() == system.rules.len(), "a rule is missed")?;
    let factor = Polynomial::constant(step.factor);
    let mut rules = Vec::new();
    for (rule, proofs) in system.rules.iter().zip(&step.proofs) {
        let goals = [
            faster.clone() - &Polynomial::constant(1),
            after(rule, faster)? - &(&factor * faster),
            &factor * slower - faster - &after(rule, slower)?,
        ];
        Facts(rule.guard.clone()).imply_all(&goals, proofs)?;
        rules.push(where_negative(rule, slower));
    }
    Ok(System::from_anywhere(rules))
}

/// The value of a function after the rule, in terms of the state before it.
fn after(rule: &Rule, function: &Polynomial) -> Checked<Polynomial> {
    let value = |variable| item(&rule.update, variable).ok()?.clone();
    let is_set = function.variables().all(|it| value(it).is_some());
    require(is_set, "a function reads a variable that is arbitrary")?;
    Ok(function.substitute(|variable| value(variable).unwrap_or_default()))
}

fn where_negative(rule: &Rule, function: &Polynomial) -> Rule {
    let mut rule = rule.clone();
    rule.guard.push(function.complement());
    rule
}
