//! Writes a path that ends in a trap as the regions of a certificate.
//!
//! Parameter `v`, below the arity, is any value of variable `v`, where that does not matter.
//! Laps that the path skips become a region with a counter.

use dashu_int::IBig;
use lasso_its_checker::{Location, Plan, Polynomial, Step, Variable};

use super::cycle::{Cycle, Trap};
use super::moves::{Kind, MoveId, Moves};
use super::witness::{Recurrence, Stretch, Witness};
use crate::budget::Budget;
use crate::graph::{Graph, Variables, members};
use crate::integer::Int;
use crate::poly::Poly;
use crate::solver::{Context, Proof};

pub type Region = lasso_its_checker::Region<Poly>;

/// The parameter that counts the laps of the outermost loop.
const COUNTERS: Variable = 1 << 24;
/// Values that do not matter are forgotten at least this often, so that they stay small.
const MAX_STEPS: usize = 64;
const MAX_SIZE: usize = 400;

/// All in numbers.
pub struct Lasso<'a> {
    pub location: Location,
    pub start: Vec<Poly>,
    pub stem: Vec<MoveId>,
    pub choices: Vec<Poly>,
    pub path: &'a [MoveId],
    pub cycle: &'a Cycle,
    pub trap: &'a Trap,
    /// The state at the end of the stem, and the unknowns of the trap.
    pub solution: Vec<Poly>,
}

/// The trap as a region, with the arguments for entering it from the stem and after a lap.
struct Loop {
    constraints: Vec<Poly>,
    /// The state, and then the choices.
    values: Vec<Poly>,
    first: Vec<(Variable, Poly)>,
    again: Vec<(Variable, Poly)>,
    recurrence: Recurrence,
}

pub fn write(
    lasso: &Lasso<'_>,
    graph: &Graph,
    moves: &Moves,
    budget: &Budget,
) -> Option<(Vec<Region>, Witness)> {
    let mut writer = Writer {
        graph,
        moves,
        budget,
        regions: Vec::new(),
    };
    let (arity, live) = (graph.arity as usize, &moves.live[lasso.location as usize]);
    let start = writer.open(lasso.location, Vec::new(), forgetting(&lasso.start, live));
    let stem = writer.follow(start, &lasso.stem, &lasso.choices, 0)?;
    let (location, trap, relevant) = (stem.location, as_loop(lasso), &lasso.cycle.relevant);
    let state = (0..graph.arity).map(|it| match relevant[it as usize] {
        true => trap.values[it as usize].clone(),
        false => Poly::variable(it),
    });
    let lap = writer.open(location, trap.constraints, state.collect());
    let region = lap.region;
    writer.close(stem, region, trap.first)?;
    let lap = writer.follow(lap, lasso.path, &trap.values[arity..], 0)?;
    writer.close(lap, region, trap.again)?;
    let witness = Witness {
        start: numbers(&lasso.start, live),
        stem: stretches(&lasso.stem, &lasso.choices, moves),
        location,
        state: numbers(&lasso.solution, relevant),
        cycle: stretches(lasso.path, &trap.values[arity..], moves),
        recurrence: trap.recurrence,
    };
    Some((writer.regions, witness))
}

fn as_loop(lasso: &Lasso<'_>) -> Loop {
    let (lap, solution) = (&lasso.cycle.lap, &lasso.solution);
    let (arity, width) = (lap.update.len(), lap.width() as usize);
    let parameter = |variable| arity as Variable + variable;
    match lasso.trap {
        Trap::Drift(goal) => {
            let numbers = Vec::from_iter(goal.values.iter().map(|it| it.at(solution)));
            let ((first, drift), laps) = (numbers.split_at(width), Poly::variable(parameter(0)));
            Loop {
                values: first
                    .iter()
                    .zip(drift)
                    .map(|(it, by)| it + &(by * &laps))
                    .collect(),
                first: vec![(parameter(0), Poly::default())],
                again: vec![(parameter(0), laps.plus(1))],
                constraints: vec![laps],
                recurrence: Recurrence::Drift(
                    drift[..arity]
                        .iter()
                        .map(|it| it.constant.to_big())
                        .collect(),
                ),
            }
        }
        Trap::Recurrent(goal) => {
            let with_unknowns = |name: &dyn Fn(Variable) -> Variable| {
                let state = (0..arity as Variable).map(|it| Poly::variable(name(it)));
                Vec::from_iter(state.chain(solution[arity..].iter().cloned()))
            };
            let (named, plain) = (with_unknowns(&parameter), with_unknowns(&|it| it));
            let choices = goal.values.iter().map(|it| it.at(&named));
            let values = Vec::from_iter(named[..arity].iter().cloned().chain(choices));
            let each = |value: &dyn Fn(usize) -> Poly| {
                members(&lasso.cycle.relevant)
                    .map(|it| (parameter(it), value(it as usize)))
                    .collect()
            };
            let shown = goal
                .conditions
                .iter()
                .map(|it| it.at(&plain))
                .filter(|it| !it.is_true());
            Loop {
                constraints: goal.conditions.iter().map(|it| it.at(&named)).collect(),
                first: each(&|it| solution[it].clone()),
                again: each(&|it| lap.update[it].at(&values)),
                recurrence: Recurrence::Set(shown.map(|it| Polynomial::from(&it)).collect()),
                values,
            }
        }
    }
}

fn numbers(values: &[Poly], shown: &Variables) -> Vec<Option<IBig>> {
    let pairs = values.iter().zip(shown);
    pairs
        .map(|(value, is_shown)| is_shown.then(|| value.constant.to_big()))
        .collect()
}

fn stretches(path: &[MoveId], mut choices: &[Poly], moves: &Moves) -> Vec<Stretch> {
    let mut stretches = Vec::new();
    for next in path.iter().map(|it| &moves.all[*it]) {
        let own;
        (own, choices) = choices.split_at(next.transition.choices as usize);
        stretches.push(match &next.kind {
            Kind::Rule(index, _) => Stretch::Rule(*index),
            Kind::Laps(body, drift) => {
                let laps = own.last().filter(|it| it.is_constant());
                let own = advanced(
                    own,
                    &drift[next.transition.update.len()..],
                    &Poly::variable(COUNTERS),
                );
                Stretch::Laps(
                    self::stretches(body, &own, moves),
                    laps.map(|it| it.constant.to_big()),
                )
            }
        });
        join_laps(&mut stretches);
    }
    stretches
}

/// Counts a lap that stands just before or after others of the same cycle among them.
fn join_laps(stretches: &mut Vec<Stretch>) {
    let is_laps = |it: &Stretch| matches!(it, Stretch::Laps(..));
    let Some(index) = stretches.iter().rev().take(MAX_STEPS).position(is_laps) else {
        return;
    };
    let index = stretches.len() - 1 - index;
    let (before, rest) = stretches.split_at_mut(index);
    let [Stretch::Laps(body, Some(count)), after @ ..] = rest else {
        return;
    };
    let lap = if after == body {
        index + 1..index + 1 + body.len()
    } else if before.ends_with(body) {
        index - body.len()..index
    } else {
        return;
    };
    *count += IBig::ONE;
    stretches.drain(lap);
}

fn advanced(values: &[Poly], drift: &[Int], laps: &Poly) -> Vec<Poly> {
    values
        .iter()
        .zip(drift)
        .map(|(value, by)| value.plus_scaled(by, laps))
        .collect()
}

/// With a parameter for each value that is dead, or depends on one that does not matter.
fn forgetting(state: &[Poly], live: &Variables) -> Vec<Poly> {
    let matters = |value: &Poly| value.variables().all(|it| it as usize >= live.len());
    let forget =
        |(variable, value): (Variable, &Poly)| match live[variable as usize] && matters(value) {
            true => value.clone(),
            false => Poly::variable(variable),
        };
    (0..).zip(state).map(forget).collect()
}

/// A run from a region that has not yet entered another.
struct Cursor<'a> {
    region: usize,
    location: Location,
    state: Vec<Poly>,
    context: Context<'a>,
    steps: Vec<Step<Poly>>,
}

struct Writer<'a> {
    graph: &'a Graph,
    moves: &'a Moves,
    budget: &'a Budget<'a>,
    regions: Vec<Region>,
}

impl<'a> Writer<'a> {
    fn open(&mut self, location: Location, constraints: Vec<Poly>, state: Vec<Poly>) -> Cursor<'a> {
        let cursor = Cursor {
            region: self.regions.len(),
            location,
            state: state.clone(),
            context: Context::of(&constraints, self.budget),
            steps: Vec::new(),
        };
        self.regions.push(Region {
            location,
            constraints,
            state,
            plan: Plan::Absurd(Proof::Evident),
        });
        cursor
    }

    fn close(
        &mut self,
        cursor: Cursor<'a>,
        region: usize,
        arguments: Vec<(Variable, Poly)>,
    ) -> Option<()> {
        let from = cursor.region;
        self.regions[from].plan = self.entering(cursor, region, arguments)?;
        Some(())
    }

    fn entering(
        &self,
        mut cursor: Cursor<'a>,
        region: usize,
        mut arguments: Vec<(Variable, Poly)>,
    ) -> Option<Plan<Poly>> {
        let target = &self.regions[region];
        for (variable, (actual, expected)) in (0..).zip(cursor.state.iter().zip(&target.state)) {
            if *expected == Poly::variable(variable) && actual != expected {
                arguments.push((variable, actual.clone()));
            }
        }
        let argument = |parameter| match arguments.iter().find(|(it, _)| *it == parameter) {
            Some((_, value)) => value.clone(),
            None => Poly::variable(parameter),
        };
        let mut goals = Vec::from_iter(target.constraints.iter().map(|it| it.substitute(argument)));
        for (actual, expected) in cursor.state.iter().zip(&target.state) {
            let expected = expected.substitute(argument);
            goals.extend([actual - &expected, &expected - actual]);
        }
        Some(Plan::Run {
            proofs: cursor.context.prove_all(&goals)?,
            steps: cursor.steps,
            region: region as u32,
            arguments,
        })
    }

    fn follow(
        &mut self,
        mut at: Cursor<'a>,
        path: &[MoveId],
        mut choices: &[Poly],
        depth: Variable,
    ) -> Option<Cursor<'a>> {
        for next in path.iter().map(|it| &self.moves.all[*it]) {
            self.budget.check()?;
            let own;
            (own, choices) = choices.split_at(next.transition.choices as usize);
            at = match &next.kind {
                Kind::Rule(index, definitions) => self.step(at, *index, definitions, own)?,
                Kind::Laps(body, drift) => self.laps(at, body, drift, own, depth)?,
            };
        }
        Some(at)
    }

    fn step(
        &mut self,
        mut at: Cursor<'a>,
        index: usize,
        definitions: &[Poly],
        own: &[Poly],
    ) -> Option<Cursor<'a>> {
        let is_large = |it: &Poly| !it.is_constant() && it.size() > MAX_SIZE;
        if at.steps.len() >= MAX_STEPS || at.state.iter().any(is_large) {
            let state = forgetting(&at.state, &self.moves.live[at.location as usize]);
            let next = self.open(at.location, at.context.facts().cloned().collect(), state);
            self.close(at, next.region, Vec::new())?;
            at = next;
        }
        let (rule, known) = (&self.graph.rules[index], [&at.state[..], own].concat());
        let choices = Vec::from_iter(definitions.iter().map(|it| it.at(&known)));
        let values = [&at.state[..], &choices].concat();
        let guard = Vec::from_iter(rule.guard.iter().map(|it| it.at(&values)));
        at.steps.push(Step {
            rule: index as u32,
            choices,
            proofs: at.context.prove_all(&guard)?,
        });
        let update = rule.update.iter();
        at.state = update
            .map(|it| it.as_ref().map(|it| it.at(&values)).unwrap_or_default())
            .collect();
        at.location = rule.to;
        Some(at)
    }

    fn laps(
        &mut self,
        at: Cursor<'a>,
        body: &[MoveId],
        drift: &[Int],
        own: &[Poly],
        depth: Variable,
    ) -> Option<Cursor<'a>> {
        let (location, counter, total) = (at.location, COUNTERS + depth, own.last()?);
        let (done, live) = (Poly::variable(counter), &self.moves.live[location as usize]);
        let after = |laps: &Poly| forgetting(&advanced(&at.state, drift, laps), live);
        let (during, at_end, is_unfinished) =
            (after(&done), after(total), (total - &done).plus(-1));
        let outer = Vec::from_iter(at.context.facts().cloned());
        let counting = [&outer[..], &[done.clone(), total - &done]].concat();
        let head = self.open(location, counting.clone(), during.clone());
        let lap = self.open(
            location,
            [counting, vec![is_unfinished.clone()]].concat(),
            during,
        );
        let exit = self.open(location, outer, at_end);

        let case = |fact: Poly, target: &Cursor<'_>| {
            let cursor = Cursor {
                state: head.state.clone(),
                context: head.context.with([fact]),
                steps: Vec::new(),
                ..head
            };
            self.entering(cursor, target.region, Vec::new())
                .map(Box::new)
        };
        let (goes_on, ends) = (
            case(is_unfinished.clone(), &lap)?,
            case(is_unfinished.complement(), &exit)?,
        );
        self.regions[head.region].plan = Plan::Split(is_unfinished, goes_on, ends);
        let choices = advanced(own, &drift[at.state.len()..], &done);
        self.close(at, head.region, vec![(counter, Poly::default())])?;
        let lap = self.follow(lap, body, &choices, depth + 1)?;
        self.close(lap, head.region, vec![(counter, done.plus(1))])?;
        Some(exit)
    }
}
