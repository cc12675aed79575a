//! What a walk can do in one go: a rule, or any number of laps of a cycle.

use std::collections::BTreeSet;

use lasso_its_checker::{Location, Variable};

use crate::budget::Budget;
use crate::elimination::{MAX_SIZE, normalized, solve_equations};
use crate::graph::{Graph, Rule, Variables, members, polynomials};
use crate::integer::Int;
use crate::poly::Poly;

pub type MoveId = usize;

const MAX_DEGREE: usize = 12;

/// Exact for the live variables. Its variables are those of the state, and then its choices.
#[derive(Clone)]
pub struct Transition {
    pub guard: Vec<Poly>,
    /// 0 for a variable that is dead.
    pub update: Vec<Poly>,
    pub choices: Variable,
}

impl Transition {
    pub fn width(&self) -> Variable {
        self.update.len() as Variable + self.choices
    }

    /// The guard and the next state from a symbolic state, with choices numbered from `first`.
    pub fn taken(
        &self,
        state: &[Poly],
        first: Variable,
        budget: &Budget,
    ) -> Option<(Vec<Poly>, Vec<Poly>)> {
        let value = |variable: Variable| match state.get(variable as usize) {
            Some(value) => value.clone(),
            None => Poly::variable(first + variable - state.len() as Variable),
        };
        let instance = |poly: &Poly| {
            if poly.is_zero() {
                return Some(Poly::default());
            }
            let result = poly.substitute(value);
            budget.spend(poly.size() + result.size());
            let is_modest = result.size() <= 4 * MAX_SIZE && result.degree() <= MAX_DEGREE;
            (is_modest).then_some(result)
        };
        let mut guard = Vec::new();
        for condition in &self.guard {
            let condition = instance(condition).filter(|it| !it.is_false())?;
            guard.extend((!condition.is_true()).then(|| condition.tightened()));
        }
        budget.spend(16 + state.len());
        Some((
            guard,
            self.update.iter().map(instance).collect::<Option<_>>()?,
        ))
    }
}

pub struct Move {
    pub from: Location,
    pub to: Location,
    pub transition: Transition,
    pub kind: Kind,
}

pub enum Kind {
    /// With the rule's own choices, in terms of the transition's variables.
    Rule(usize, Vec<Poly>),
    /// With what each lap adds to the state and to the body's choices. The transition's choices are
    /// those of the first lap, and then the number of laps.
    Laps(Vec<MoveId>, Vec<Int>),
}

pub struct Moves {
    pub all: Vec<Move>,
    /// The rules from each location that can lead to a suspect.
    pub outgoing: Vec<Vec<MoveId>>,
    pub live: Vec<Variables>,
}

impl Moves {
    pub fn new(graph: &Graph, suspects: &[bool], budget: &Budget) -> Self {
        let matters = graph.leading_to(suspects);
        let rules = graph
            .rules
            .iter()
            .enumerate()
            .filter(|(_, it)| matters[it.to as usize]);
        let solved = rules.map(|(index, rule)| (index, solved(rule, graph.arity, budget)));
        let solved = Vec::from_iter(solved);
        let part = graph.part(solved.iter().map(|(_, (rule, _))| rule.clone()).collect());
        let live = part.live(&matters);
        let all = solved.into_iter().map(|(index, (rule, choices))| {
            sliced(index, &rule, &choices, &live[rule.to as usize])
        });
        Self {
            all: all.collect(),
            outgoing: part.outgoing(),
            live,
        }
    }

    pub fn composed(&self, path: &[MoveId], budget: &Budget) -> Option<Transition> {
        let arity = self.live[0].len() as Variable;
        let mut whole = Transition {
            guard: Vec::new(),
            update: (0..arity).map(Poly::variable).collect(),
            choices: 0,
        };
        for next in path.iter().map(|it| &self.all[*it].transition) {
            let (guard, update) = next.taken(&whole.update, whole.width(), budget)?;
            whole.guard.extend(guard);
            whole.update = update;
            whole.choices += next.choices;
        }
        whole.guard = normalized(whole.guard);
        Some(whole)
    }
}

/// The rule with its equations solved, and the values of its choices.
fn solved(rule: &Rule, arity: Variable, budget: &Budget) -> (Rule, Vec<Poly>) {
    let last = polynomials(rule)
        .flat_map(Poly::variables)
        .max()
        .unwrap_or(0);
    let (mut rule, mut choices) = (
        rule.clone(),
        Vec::from_iter((arity..=last).map(Poly::variable)),
    );
    let mut values = Vec::from_iter(rule.update.iter_mut().flatten().chain(&mut choices));
    solve_equations(&mut rule.guard, &mut values, arity, budget);
    (rule, choices)
}

fn sliced(index: usize, rule: &Rule, choices: &[Poly], live: &Variables) -> Move {
    let (arity, mut update) = (live.len() as Variable, vec![Poly::default(); live.len()]);
    for variable in members(live).map(|it| it as usize) {
        update[variable] = rule
            .update
            .get(variable)
            .cloned()
            .flatten()
            .unwrap_or_default();
    }
    let used = rule.guard.iter().chain(&update).flat_map(Poly::variables);
    let used = Vec::from_iter(BTreeSet::from_iter(used.filter(|it| *it >= arity)));
    let renamed = |polys: &[Poly]| {
        let value = |variable| match used.binary_search(&variable) {
            Ok(index) => Poly::variable(arity + index as Variable),
            Err(_) if variable < arity => Poly::variable(variable),
            Err(_) => Poly::default(),
        };
        Vec::from_iter(polys.iter().map(|it| it.substitute(value)))
    };
    Move {
        from: rule.from,
        to: rule.to,
        transition: Transition {
            guard: renamed(&rule.guard),
            update: renamed(&update),
            choices: used.len() as Variable,
        },
        kind: Kind::Rule(index, renamed(choices)),
    }
}
