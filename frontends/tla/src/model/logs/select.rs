//! Narrows `Next` down to the ways in which it takes one action, with the logged arguments.
//!
//! A `\E` whose variable is such an argument is not gone through: the logged value is looked up in
//! its set, which may therefore be infinite.

use serde_json::Value as Json;

use super::actions::{NamedActions, callee};
use super::line::Call;
use super::pattern::{Matcher, integer_in, quoted};
use crate::code::{Closure, DefinitionId, Env, Level, Op};
use crate::eval::{Eval, Evaluation, Flow, size_bound};
use crate::value::Value;

/// A set up to this size is simply gone through.
const FEW_ELEMENTS: u64 = 64;

/// Some of the steps of `Next`.
pub struct Way<'a> {
    pub conjuncts: Vec<Closure<'a>>,
    /// The action that is taken, with its arguments.
    pub action: Option<(DefinitionId, Env<'a>)>,
}

/// What has kept `Next` from getting to the action.
pub enum Barrier<'a> {
    Guard(Closure<'a>),
    /// The set of a `\E`, and what the log wants of its element.
    Set(Closure<'a>, Option<String>),
    /// The action is called with another argument than this one.
    Argument(Closure<'a>, String),
}

#[derive(Default)]
pub struct Selection<'a> {
    pub ways: Vec<Way<'a>>,
    /// The first that was met.
    pub barrier: Option<Barrier<'a>>,
}

struct Selector<'s, 'a> {
    actions: &'s mut NamedActions,
    call: &'s Call,
    matcher: Matcher<'s>,
    /// The conjuncts around the formula at hand. The later ones are in reverse.
    earlier: Vec<Closure<'a>>,
    later: Vec<Closure<'a>>,
    selection: Selection<'a>,
}

pub fn select<'a>(
    ev: &mut Evaluation<'a>,
    next: Closure<'a>,
    (actions, matcher): (&mut NamedActions, Matcher<'_>),
    call: Option<&Call>,
) -> Eval<Selection<'a>> {
    let Some(call) = call else {
        let whole = Way {
            conjuncts: vec![next],
            action: None,
        };
        return Ok(Selection {
            ways: vec![whole],
            barrier: None,
        });
    };
    let mut selector = Selector {
        actions,
        call,
        matcher,
        earlier: Vec::new(),
        later: Vec::new(),
        selection: Selection::default(),
    };
    selector.walk(ev, next, !next.code.facts.free.is_empty())?;
    Ok(selector.selection)
}

impl<'a> Selector<'_, 'a> {
    /// If `is_passed`, a parameter may stand for the action.
    fn may_lead_there(&mut self, formula: Closure<'a>, is_passed: bool) -> bool {
        self.actions.reaches(formula.code, self.call.action)
            || is_passed && formula.level() == Level::Action
    }

    fn walk(&mut self, ev: &mut Evaluation<'a>, formula: Closure<'a>, is_passed: bool) -> Eval<()> {
        if !self.may_lead_there(formula, is_passed) {
            return Ok(());
        }
        let descend = |ev: &mut Evaluation<'a>, this: &mut Self| {
            ev.nested(|ev| this.descend(ev, formula, is_passed))
        };
        if self.earlier.is_empty() {
            return descend(ev, self).map_err(|failure| failure.at(formula.code.span));
        }
        // The earlier conjuncts have not been evaluated, and may rule out what fails here.
        let lengths = (self.earlier.len(), self.later.len());
        let result = ev.attempt(|ev| descend(ev, self));
        self.earlier.truncate(lengths.0);
        self.later.truncate(lengths.1);
        match result {
            Err(_)
                if ev.enumerate_all(&self.earlier, &mut |_| Ok(Flow::Stop))? == Flow::Nothing =>
            {
                Ok(())
            }
            result => result,
        }
    }

    fn descend(
        &mut self,
        ev: &mut Evaluation<'a>,
        formula: Closure<'a>,
        is_passed: bool,
    ) -> Eval<()> {
        let Closure { code, env } = formula;
        match code.op {
            _ if self.actions.is_call_of(code, self.call.action) => self.arrive(ev, formula),
            Op::And => self.conjunction(ev, formula, is_passed),
            Op::Or => formula
                .args()
                .try_for_each(|part| self.walk(ev, part, is_passed)),
            Op::Exists => self.exists(ev, formula, is_passed),
            Op::If | Op::Case => {
                let code = ev.chosen_arm(code, env)?;
                if !self.may_lead_there(Closure { code, env }, is_passed) {
                    self.note(Barrier::Guard(formula));
                }
                self.walk(ev, Closure { code, env }, is_passed)
            }
            Op::Implies if ev.truth(&code.args[0], env)? => {
                self.walk(ev, formula.arg(1), is_passed)
            }
            Op::Implies => Ok(()),
            Op::Square => self.walk(ev, formula.arg(0), is_passed),
            Op::Angle => {
                self.later.push(formula);
                self.walk(ev, formula.arg(0), is_passed)?;
                self.later.pop();
                Ok(())
            }
            _ => {
                let passes = code
                    .args
                    .iter()
                    .any(|arg| self.actions.reaches(arg, self.call.action));
                let is_passed = is_passed || passes && !matches!(code.op, Op::Let(_));
                match ev.unfold(code, env) {
                    Some(body) => self.walk(ev, body, is_passed),
                    None => Ok(()),
                }
            }
        }
    }

    fn note(&mut self, barrier: Barrier<'a>) {
        self.selection.barrier.get_or_insert(barrier);
    }

    fn arrive(&mut self, ev: &mut Evaluation<'a>, call: Closure<'a>) -> Eval<()> {
        let Some(body) = ev.unfold(call.code, call.env) else {
            return Ok(());
        };
        for (index, pattern) in &self.call.arguments {
            let Some(local) = call.code.args.len().checked_sub(index + 1) else {
                return Ok(());
            };
            let argument = ev.local_value(body.env, local)?;
            if !self.matcher.fits(pattern, ev.storable(argument)?.get()) {
                self.note(Barrier::Argument(call.arg(*index), quoted(pattern)));
                return Ok(());
            }
        }
        let earlier = self.earlier.iter().copied();
        self.selection.ways.push(Way {
            conjuncts: earlier
                .chain([body])
                .chain(self.later.iter().rev().copied())
                .collect(),
            action: callee(call.code).map(|id| (id, body.env)),
        });
        Ok(())
    }

    fn conjunction(
        &mut self,
        ev: &mut Evaluation<'a>,
        whole: Closure<'a>,
        is_passed: bool,
    ) -> Eval<()> {
        let (earlier, later) = (self.earlier.len(), self.later.len());
        let parts = Vec::from_iter(whole.args());
        let last = parts
            .iter()
            .rposition(|&part| self.may_lead_there(part, is_passed));
        self.later.extend(parts.iter().rev());
        for &part in &parts[..last.map_or(0, |last| last + 1)] {
            self.later.pop();
            if !self.earlier.is_empty() || part.level() == Level::Action {
                self.walk(ev, part, is_passed)?;
                self.earlier.push(part);
            } else if !ev.truth(part.code, part.env)? {
                self.note(Barrier::Guard(part));
                break;
            }
        }
        self.earlier.truncate(earlier);
        self.later.truncate(later);
        Ok(())
    }

    fn exists(
        &mut self,
        ev: &mut Evaluation<'a>,
        exists: Closure<'a>,
        is_passed: bool,
    ) -> Eval<()> {
        let call = self.call;
        let index = (!is_passed).then(|| self.actions.argument_bound_by(exists.code, call.action));
        let logged = call
            .arguments
            .iter()
            .find(|(own, _)| Some(Some(*own)) == index);
        let pattern = logged.map(|(_, pattern)| pattern);
        let set = ev.eval(&exists.code.args[0], exists.env)?;
        let witnesses = self.witnesses(ev, set, pattern);
        let witnesses = witnesses.map_err(|failure| failure.at(exists.code.args[0].span))?;
        if witnesses.is_empty() {
            self.note(Barrier::Set(exists.arg(0), pattern.map(quoted)));
        }
        for witness in witnesses {
            let env = ev.heap.bind(exists.env, witness);
            self.walk(
                ev,
                Closure {
                    env,
                    ..exists.arg(1)
                },
                is_passed,
            )?;
        }
        Ok(())
    }

    fn witnesses(
        &self,
        ev: &mut Evaluation<'a>,
        set: Value<'a>,
        pattern: Option<&Json>,
    ) -> Eval<Vec<Value<'a>>> {
        let set = ev.check_set(set)?;
        let is_large = size_bound(set).is_none_or(|size| size > FEW_ELEMENTS);
        if let Some(mut readings) = pattern
            .filter(|_| is_large)
            .and_then(|it| scalar_readings(ev, it))
        {
            // A value of another kind is simply no element.
            readings.retain(|&value| ev.attempt(|ev| ev.is_member(value, set)).unwrap_or(false));
            return Ok(readings);
        }
        let fits = |&element: &Value<'a>| pattern.is_none_or(|it| self.matcher.fits(it, element));
        Ok(ev.elements(set)?.iter().copied().filter(fits).collect())
    }
}

/// The values that a pattern may stand for. `None` for that of a compound.
fn scalar_readings<'a>(ev: &mut Evaluation<'a>, pattern: &Json) -> Option<Vec<Value<'a>>> {
    let symbols = &ev.runtime.symbols;
    Some(match pattern {
        Json::Bool(truth) => vec![Value::boolean(*truth)],
        Json::String(text) if symbols.is_spelled(text) => {
            vec![ev.string(text), symbols.model(text).get()]
        }
        Json::String(text) => vec![ev.string(text)],
        _ => vec![ev.heap.integer(integer_in(pattern)?)],
    })
}
