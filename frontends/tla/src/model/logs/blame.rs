//! Finds the conjunct that keeps an action from taking the step that a log describes.
//!
//! The conjuncts are added one by one until no assignment is left that agrees with the log. Of an
//! action's alternatives, those that get furthest are the ones that were meant.

use itertools::Itertools;
use lasso_diagnostics::{Quote, Span};
use serde_json::Value as Json;

use super::actions::callee;
use super::pattern::{Difference, Matcher};
use super::select::{Barrier, Selection};
use crate::code::{Closure, Code, DefinitionId, Env, Level, Op, SharedClosure};
use crate::eval::{Evaluation, Flow};
use crate::model::explain::quote;
use crate::model::unpacked::Primes;
use crate::value::Value;

/// How many formulas are looked at for one state.
const FUEL: usize = 20_000;
const MAX_INSTANCES: usize = 4_096;
const MAX_DEPTH: usize = 200;
const MAX_OPERANDS: usize = 8;
const MAX_ALTERNATIVES: usize = 3;

/// Why an action has no step, or a property does not hold.
#[derive(Clone, Debug, Default)]
pub struct Obstacle {
    /// With its arguments.
    pub action: Option<String>,
    pub conjunct: Quote,
    /// What is wrong with it, as in `is false`.
    pub complaint: String,
    /// The text and the value of its operands.
    pub values: Vec<(String, String)>,
    /// How many conjuncts hold before it.
    pub(super) progress: usize,
}

type Action<'a> = Option<(DefinitionId, Env<'a>)>;

struct Culprit<'a> {
    /// The conjuncts before it, which hold.
    context: Vec<Closure<'a>>,
    conjunct: Closure<'a>,
    action: Action<'a>,
    progress: usize,
}

/// What the log says of the state after the step.
#[derive(Clone, Copy)]
pub struct Expectation<'s> {
    pub facts: &'s [(usize, Json)],
    pub matcher: Matcher<'s>,
    pub primes: Primes,
}

impl Expectation<'_> {
    /// The first fact that a variable contradicts, of those that `value` knows.
    pub fn contradiction<'a>(
        &self,
        mut value: impl FnMut(usize) -> Option<Value<'a>>,
    ) -> Option<(usize, Difference)> {
        self.facts.iter().find_map(|(variable, pattern)| {
            Some((
                *variable,
                self.matcher.difference(pattern, value(*variable)?)?,
            ))
        })
    }
}

/// As in "`x[a]` = 4" and "3".
pub fn in_words(
    name: &str,
    Difference {
        path,
        logged,
        actual,
    }: Difference,
) -> String {
    match actual {
        Some(actual) => format!("`{name}{path}` the value {actual}, where the log has {logged}"),
        None => format!("`{name}` no entry `{name}{path}`, where the log has {logged}"),
    }
}

/// `Put(a, 1)`, and the span of its body.
pub fn action_name<'a>(ev: &mut Evaluation<'a>, id: DefinitionId, env: Env<'a>) -> (String, Span) {
    let definition = ev.runtime.program.definition(id);
    let mut arguments = (0..definition.parameters.len()).rev().map(|local| {
        let value = ev.attempt(|ev| ev.local_value(env, local));
        value.map_or("_".to_owned(), |value| ev.show(value).briefly())
    });
    let name = match definition.parameters.is_empty() {
        true => definition.name.clone(),
        false => format!("{}({})", definition.name, arguments.join(", ")),
    };
    (name, definition.body.span)
}

pub struct Blamer<'s> {
    expectation: Expectation<'s>,
    fuel: usize,
}

impl<'s> Blamer<'s> {
    pub fn new(expectation: Expectation<'s>) -> Self {
        Self {
            expectation,
            fuel: FUEL,
        }
    }

    /// For ways of which none has a step that agrees with the log. The likeliest comes first.
    pub fn obstacles<'a>(
        &mut self,
        ev: &mut Evaluation<'a>,
        selection: Selection<'a>,
    ) -> Vec<Obstacle> {
        if selection.ways.is_empty() {
            return Vec::from_iter(
                selection
                    .barrier
                    .map(|barrier| self.of_barrier(ev, barrier)),
            );
        }
        let mut culprits = Vec::new();
        for way in selection.ways {
            let found = self.among(ev, Vec::new(), &way.conjuncts, (way.action, 0));
            merge(&mut culprits, found);
        }
        // An action that leaves a logged change out altogether is hardly the one that was meant.
        let is_idle = |culprit: &Culprit<'a>| matches!(culprit.conjunct.code.op, Op::Unchanged);
        culprits.sort_by_key(|culprit| (is_idle(culprit), usize::MAX - culprit.progress));
        let best = culprits.first().map_or(0, |culprit| culprit.progress);
        let likely = culprits
            .into_iter()
            .filter(|culprit| culprit.progress * 4 >= best * 3);
        likely
            .take(MAX_ALTERNATIVES)
            .map(|culprit| self.describe(ev, culprit))
            .collect()
    }

    /// For a property that is false, given conjuncts that assign the primed variables.
    pub fn of_property<'a>(
        &mut self,
        ev: &mut Evaluation<'a>,
        step: Vec<Closure<'a>>,
        property: Closure<'a>,
    ) -> Option<Obstacle> {
        let culprit = self
            .among(ev, step, &[property], (None, 0))
            .into_iter()
            .next()?;
        Some(self.describe(
            ev,
            Culprit {
                action: None,
                ..culprit
            },
        ))
    }

    fn holds<'a>(&mut self, ev: &mut Evaluation<'a>, conjuncts: &[Closure<'a>]) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        let expectation = self.expectation;
        let mut agrees = |ev: &mut Evaluation<'_>| {
            let contradiction = expectation.contradiction(|it| expectation.primes.value(ev, it));
            Ok(if contradiction.is_none() {
                Flow::Stop
            } else {
                Flow::Nothing
            })
        };
        matches!(
            ev.attempt(|ev| ev.enumerate_all(conjuncts, &mut agrees)),
            Ok(Flow::Stop)
        )
    }

    /// Goes into the first of the conjuncts that fails.
    fn among<'a>(
        &mut self,
        ev: &mut Evaluation<'a>,
        mut context: Vec<Closure<'a>>,
        conjuncts: &[Closure<'a>],
        (action, depth): (Action<'a>, usize),
    ) -> Vec<Culprit<'a>> {
        let mut progress = 0;
        for &conjunct in conjuncts {
            context.push(conjunct);
            if !self.holds(ev, &context) {
                context.pop();
                let mut culprits = self.within(ev, &context, conjunct, (action, depth + 1));
                culprits
                    .iter_mut()
                    .for_each(|culprit| culprit.progress += progress);
                return culprits;
            }
            progress += weight(ev, conjunct.code, 4);
        }
        Vec::new()
    }

    /// For a formula that is known to fail.
    fn within<'a>(
        &mut self,
        ev: &mut Evaluation<'a>,
        context: &[Closure<'a>],
        formula: Closure<'a>,
        (mut action, depth): (Action<'a>, usize),
    ) -> Vec<Culprit<'a>> {
        let (Closure { code, env }, is_action) = (formula, formula.level() == Level::Action);
        let all_of = |this: &mut Self, ev: &mut Evaluation<'a>, parts: &[Closure<'a>]| {
            this.among(ev, context.to_vec(), parts, (action, depth))
        };
        let (mut culprits, mut alternatives) = (Vec::new(), Vec::new());
        match code.op {
            _ if self.fuel == 0 || depth > MAX_DEPTH => {}
            Op::And => culprits = all_of(self, ev, &Vec::from_iter(formula.args())),
            Op::ForAll => {
                let instances = ev.instances(formula, MAX_INSTANCES).unwrap_or_default();
                culprits = all_of(self, ev, &instances);
                culprits.iter_mut().for_each(|culprit| culprit.progress = 0);
            }
            Op::Or if is_action => alternatives.extend(formula.args()),
            Op::Exists if is_action => {
                alternatives.extend(ev.instances(formula, MAX_INSTANCES).unwrap_or_default())
            }
            Op::If | Op::Case => {
                let arm = ev.attempt(|ev| ev.chosen_arm(code, env));
                alternatives.extend(arm.map(|code| Closure { code, env }));
            }
            Op::Implies if is_action || matches!(code.args[1].op, Op::And | Op::ForAll) => {
                alternatives.push(formula.arg(1))
            }
            Op::Square | Op::Angle => culprits = all_of(self, ev, &[formula.arg(0)]),
            _ if callee(code).is_some_and(|id| ev.runtime.program.definition(id).is_built_in) => {}
            _ => {
                let body = ev.unfold(code, env);
                if is_action && let Some((id, body)) = callee(code).zip(body) {
                    action = Some((id, body.env));
                }
                alternatives.extend(body);
            }
        }
        for alternative in alternatives {
            self.fuel = self.fuel.saturating_sub(1);
            merge(
                &mut culprits,
                self.within(ev, context, alternative, (action, depth + 1)),
            );
        }
        if culprits.is_empty() {
            culprits.push(Culprit {
                context: context.to_vec(),
                conjunct: formula,
                action,
                progress: 0,
            });
        }
        culprits
    }

    fn describe<'a>(&self, ev: &mut Evaluation<'a>, mut culprit: Culprit<'a>) -> Obstacle {
        let (expectation, conjunct) = (self.expectation, culprit.conjunct);
        let values = operand_values(ev, &culprit.context, conjunct);
        // If it has assignments, they all contradict the log.
        let mut contradiction = None;
        culprit.context.push(conjunct);
        let mut compare = |ev: &mut Evaluation<'_>| {
            contradiction = expectation.contradiction(|it| expectation.primes.value(ev, it));
            Ok(Flow::Stop)
        };
        let _ = ev.attempt(|ev| ev.enumerate_all(&culprit.context, &mut compare));
        let variables = &ev.runtime.program.variables;
        let gives = |(variable, difference): (usize, _)| {
            format!("gives {}", in_words(&variables[variable].name, difference))
        };
        Obstacle {
            action: culprit.action.map(|(id, env)| action_name(ev, id, env).0),
            conjunct: quote(ev, conjunct),
            complaint: contradiction.map_or("is false".to_owned(), gives),
            values,
            progress: culprit.progress,
        }
    }

    fn of_barrier<'a>(&self, ev: &mut Evaluation<'a>, barrier: Barrier<'a>) -> Obstacle {
        let (formula, complaint) = match barrier {
            Barrier::Guard(choice) if matches!(choice.code.op, Op::If | Op::Case) => {
                (choice.arg(0), "leads `Next` to another action".to_owned())
            }
            Barrier::Guard(guard) => {
                let blamer = &mut Blamer::new(self.expectation);
                return blamer
                    .of_property(ev, Vec::new(), guard)
                    .unwrap_or_default();
            }
            Barrier::Set(set, None) => (set, "is empty".to_owned()),
            Barrier::Set(set, Some(wanted)) => (set, format!("has no element {wanted}")),
            Barrier::Argument(argument, wanted) => {
                (argument, format!("is not the logged argument {wanted}"))
            }
        };
        Obstacle {
            conjunct: quote(ev, formula),
            complaint,
            values: values_of(ev, &[], vec![formula]),
            ..Obstacle::default()
        }
    }
}

/// Keeps the culprit that gets furthest in each action.
fn merge<'a>(known: &mut Vec<Culprit<'a>>, found: Vec<Culprit<'a>>) {
    let definition = |culprit: &Culprit<'a>| culprit.action.map(|(id, _)| id);
    for culprit in found {
        match known
            .iter_mut()
            .find(|it| definition(it) == definition(&culprit))
        {
            Some(rival) if rival.progress < culprit.progress => *rival = culprit,
            Some(_) => {}
            None => known.push(culprit),
        }
    }
}

/// How many conjuncts a formula has, seen through a few definitions. So to pass a definition counts
/// for more than to fail at its end.
fn weight(ev: &Evaluation<'_>, code: &Code, calls: usize) -> usize {
    match (&code.op, callee(code)) {
        (Op::And, _) => code.args.iter().map(|part| weight(ev, part, calls)).sum(),
        (_, Some(id)) if calls > 0 => {
            weight(ev, &ev.runtime.program.definition(id).body, calls - 1)
        }
        _ => 1,
    }
}

fn operand_values<'a>(
    ev: &mut Evaluation<'a>,
    context: &[Closure<'a>],
    conjunct: Closure<'a>,
) -> Vec<(String, String)> {
    let mut operands = Vec::new();
    let mut pending = vec![conjunct];
    while let Some(formula) = pending.pop() {
        match formula.code.op {
            Op::Not | Op::And | Op::Or | Op::Implies | Op::Equivalent => {
                pending.extend(formula.args().rev())
            }
            Op::Exists | Op::ForAll => {
                operands.push(formula.arg(0));
                add_variables(&formula.code.args[1], &mut operands);
            }
            Op::Unchanged => {}
            Op::Index | Op::Variable(_) => operands.push(formula),
            _ if formula.code.op.locals_bound(
                formula.code.args.len().saturating_sub(1),
                formula.code.args.len(),
            ) > 0 => {}
            _ => operands.extend(
                formula
                    .args()
                    .filter(|arg| !matches!(arg.code.op, Op::Lambda(_))),
            ),
        }
    }
    values_of(ev, context, operands)
}

fn add_variables(code: &'static Code, found: &mut Vec<Closure<'_>>) {
    if let Op::Variable(_) = code.op {
        found.push(Closure {
            code,
            env: Env::EMPTY,
        });
    }
    code.args.iter().for_each(|arg| add_variables(arg, found));
}

/// Under the first assignment that the context allows. What has no value there is left out.
fn values_of<'a>(
    ev: &mut Evaluation<'a>,
    context: &[Closure<'a>],
    operands: Vec<Closure<'a>>,
) -> Vec<(String, String)> {
    let named = operands
        .into_iter()
        .map(|it| (quote(ev, it).text, ev.share(it)));
    let named: Vec<(String, SharedClosure)> = named
        .unique_by(|it| it.0.clone())
        .take(MAX_OPERANDS)
        .collect();
    let mut values = Vec::new();
    let mut evaluate = |ev: &mut Evaluation<'_>| {
        for (text, operand) in &named {
            let value = ev.attempt(|ev| ev.eval_settled(operand.code, operand.env()));
            let value = value.map(|value| ev.show(value).briefly()).ok();
            let says_more = |value: &String| value != text.trim_matches(['(', ')']);
            values.extend(value.filter(says_more).map(|value| (text.clone(), value)));
        }
        Ok(Flow::Stop)
    };
    let _ = ev.attempt(|ev| ev.enumerate_all(context, &mut evaluate));
    values
}
