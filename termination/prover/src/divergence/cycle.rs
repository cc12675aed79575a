//! What one cycle can do when it is repeated.

use lasso_its_checker::Variable;

use super::moves::Transition;
use crate::budget::Budget;
use crate::elimination::{MAX_SIZE, normalized, solve_equations};
use crate::graph::{Variables, include, members};
use crate::integer::Int;
use crate::poly::{Monomial, Poly};
use crate::solver::Context;

const MAX_STRENGTHENINGS: usize = 10;
const MAX_DEGREE: usize = 8;

/// A condition on the state and on some unknowns after it, and values that depend on those.
#[derive(Clone, PartialEq)]
pub struct Goal {
    pub conditions: Vec<Poly>,
    pub values: Vec<Poly>,
}

/// States from which a cycle runs for ever.
#[derive(PartialEq)]
pub enum Trap {
    /// Each lap adds the same to the state and to the choices. The values are the state and the
    /// choices of the first lap, and then what is added to each.
    Drift(Goal),
    /// A lap leads back to the conditions, if its choices are the values. The unknowns stay.
    Recurrent(Goal),
}

pub struct Cycle {
    pub lap: Transition,
    /// The variables on which the guards of all laps depend.
    pub relevant: Variables,
    pub traps: Vec<Trap>,
    /// Two laps that add the same to all live variables, with values as in `Trap::Drift`.
    pub steady: Option<Goal>,
}

impl Cycle {
    /// `None` if it cannot run twice in a row.
    pub fn new(
        lap: Transition,
        live: &Variables,
        is_suspect: bool,
        budget: &Budget,
    ) -> Option<Self> {
        let (second, _) = lap.taken(&lap.update, lap.width(), budget)?;
        let mut twice = Context::of(&lap.guard, budget).with(second);
        twice.relaxation().filter(|is_feasible| *is_feasible)?;
        let mut cycle = Self {
            relevant: relevant(&lap),
            traps: Vec::new(),
            steady: drift(&lap, live, |condition, slope| condition + slope, budget),
            lap,
        };
        if is_suspect {
            cycle.find_traps(budget);
        }
        Some(cycle)
    }

    fn find_traps(&mut self, budget: &Budget) {
        let lap = &self.lap;
        let endless = drift(lap, &self.relevant, |_, slope| slope.clone(), budget);
        self.traps.extend(endless.map(Trap::Drift));
        let arity = lap.update.len() as Variable;
        let fixed = Vec::from_iter((arity..lap.width()).map(Poly::variable));
        let mut strategies = vec![fixed, tight_choices(lap, true), tight_choices(lap, false)];
        strategies.dedup();
        for choices in &strategies {
            for images in [0, 2] {
                let trap = recurrent_set(lap, choices, images, budget).map(Trap::Recurrent);
                self.traps
                    .extend(trap.filter(|it| !self.traps.contains(it)));
            }
        }
    }

    /// One or more laps, each of which adds `drift` to the state and to the choices.
    pub fn accelerated(&self, drift: &[Int], live: &Variables) -> Transition {
        let (lap, laps) = (&self.lap, Poly::variable(self.lap.width()));
        let mut guard = vec![laps.plus(-1)];
        for condition in &lap.guard {
            let slope = slope(condition, |it| Poly::constant(drift[it as usize].clone())).constant;
            guard.push(match slope.is_negative() {
                true => condition.plus_scaled(&slope, &laps.plus(-1)),
                false => condition.clone(),
            });
        }
        let mut update = lap.update.clone();
        for variable in members(live) {
            let (index, before) = (variable as usize, Poly::variable(variable));
            let error = &lap.update[index] - &before.with_constant(drift[index].clone());
            guard.extend([-&error, error]);
            update[index] = before.plus_scaled(&drift[index], &laps);
        }
        Transition {
            guard: normalized(guard),
            update,
            choices: lap.choices + 1,
        }
    }
}

fn relevant(lap: &Transition) -> Variables {
    let mut relevant = vec![false; lap.update.len()];
    let mut pending = Vec::from_iter(&lap.guard);
    while !pending.is_empty() {
        let before = relevant.clone();
        for poly in pending.drain(..) {
            include(&mut relevant, poly);
        }
        let added = members(&relevant).filter(|it| !before[*it as usize]);
        pending.extend(added.map(|it| &lap.update[it as usize]));
    }
    relevant
}

/// How the polynomial changes with its variables, if those of its products stay the same.
fn slope(poly: &Poly, change: impl Fn(Variable) -> Poly) -> Poly {
    let linear = poly
        .terms()
        .iter()
        .filter(|(it, _)| it.factors().len() == 1);
    Poly::new(linear.cloned().collect(), Int::ZERO).substitute(change)
}

/// Laps that each add the same to `tracked`, where `demand` holds of each guard and its slope.
fn drift(
    lap: &Transition,
    tracked: &Variables,
    demand: fn(&Poly, &Poly) -> Poly,
    budget: &Budget,
) -> Option<Goal> {
    let width = lap.width();
    let change = |variable| match tracked.get(variable as usize) {
        Some(false) => Poly::default(),
        _ => Poly::variable(width + variable),
    };
    let mut conditions = lap.guard.clone();
    conditions.extend(lap.guard.iter().map(|it| demand(it, &slope(it, change))));
    let mut zeros = Vec::new();
    for variable in members(tracked) {
        let value = &lap.update[variable as usize];
        zeros.push(&(value - &Poly::variable(variable)) - &change(variable));
        zeros.push(&slope(value, change) - &change(variable));
    }
    let read = members(tracked)
        .map(|it| &lap.update[it as usize])
        .chain(&lap.guard);
    zeros.extend(
        read.flat_map(Poly::products)
            .flat_map(Monomial::factors)
            .map(|it| change(*it)),
    );
    conditions.extend(zeros.into_iter().flat_map(|zero| [-&zero, zero]));
    let mut values = Vec::from_iter((0..width).map(Poly::variable).chain((0..width).map(change)));
    solve_equations(
        &mut conditions,
        &mut Vec::from_iter(&mut values),
        tracked.len() as Variable,
        budget,
    );
    let is_feasible = Context::of(&conditions, budget).relaxation()?;
    is_feasible.then_some(Goal { conditions, values })
}

/// Each choice at one of its bounds, if that depends on the state.
fn tight_choices(lap: &Transition, prefers_lower: bool) -> Vec<Poly> {
    let arity = lap.update.len() as Variable;
    let mut choices = Vec::from_iter((arity..lap.width()).map(Poly::variable));
    let mut guard = lap.guard.clone();
    for choice in arity..lap.width() {
        let bounds = guard
            .iter()
            .filter(|it| it.variables().any(|it| it < arity));
        let bounds = bounds.filter(|it| it.coefficient(choice).is_unit());
        let bound = bounds.min_by_key(|it| it.coefficient(choice).is_positive() != prefers_lower);
        if let Some(value) = bound.and_then(|it| it.solved_for(choice)) {
            guard
                .iter_mut()
                .chain(&mut choices)
                .for_each(|it| it.replace(choice, &value));
        }
    }
    choices
}

/// Strengthens the guard until a lap preserves it. A condition that may fail is first required of
/// the next state too, `images` times in all, and after that is required not to fall.
fn recurrent_set(
    lap: &Transition,
    choices: &[Poly],
    mut images: usize,
    budget: &Budget,
) -> Option<Goal> {
    let arity = lap.update.len() as Variable;
    let chosen = Vec::from_iter(
        (0..arity)
            .map(Poly::variable)
            .chain(choices.iter().cloned()),
    );
    let next = lap.update.iter().map(|it| it.at(&chosen));
    let next = Vec::from_iter(next.chain((arity..lap.width()).map(Poly::variable)));
    budget.spend(next.iter().map(Poly::size).sum());
    let mut conditions = normalized(lap.guard.iter().map(|it| it.at(&chosen)));
    let mut context = Context::of(&conditions, budget);
    context.relaxation().filter(|is_feasible| *is_feasible)?;
    let (mut pending, limit) = (conditions.clone(), conditions.len() + MAX_STRENGTHENINGS);
    while let Some(condition) = pending.pop() {
        let later = condition.at(&next);
        budget.spend(later.size());
        if later.size() > MAX_SIZE || later.degree() > MAX_DEGREE || conditions.len() > limit {
            return None;
        }
        if context.prove(&later).is_some() {
            continue;
        }
        let mut remedies = [&later - &condition, later].map(|it| it.tightened());
        if images > 0 {
            images -= 1;
            remedies.reverse();
        }
        let remedy;
        (remedy, context) = remedies.into_iter().find_map(|remedy| {
            let mut stronger = context.with([remedy.clone()]);
            stronger.relaxation()?.then_some((remedy, stronger))
        })?;
        conditions.push(remedy.clone());
        pending.push(remedy);
    }
    Some(Goal {
        conditions,
        values: choices.to_vec(),
    })
}
