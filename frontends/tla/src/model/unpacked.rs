//! Evaluates on states that are plain lists of values.
//!
//! A log or a sample brings new values for ever, and seldom the same ones twice. Packing them would
//! only widen the states, and no cache would pay.

use lasso_diagnostics::Problem;

use crate::code::{Closure, Code, Env, Op, SharedClosure, VariableId};
use crate::eval::{Eval, Evaluation, Evaluator, Failure, Flow, Mode, Runtime};
use crate::resolve::infer_alone;
use crate::spec::Named;
use crate::state::{Layout, Shape};
use crate::value::{Permanent, Value};

/// A value for each variable.
pub type State = Box<[Permanent]>;

/// For each variable `x`, the code of `x'` and of `x' = v`, where `v` is the innermost local.
#[derive(Clone, Copy)]
pub struct Primes(&'static [Code]);

impl Primes {
    fn new(runtime: &Runtime) -> Self {
        let variables = &runtime.program.variables[..runtime.program.root_variables];
        let assignments = (0..).zip(variables).map(|(index, variable)| {
            let leaf = |op| Code::leaf(op, variable.span);
            let primed = Code::new(
                Op::Prime,
                [leaf(Op::Variable(VariableId(index)))],
                variable.span,
            );
            let mut code = Code::new(Op::Equal, [primed, leaf(Op::Local(0))], variable.span);
            infer_alone(&mut code);
            code
        });
        Self(Vec::from_iter(assignments).leak())
    }

    /// Conjuncts whose one step leads to this state.
    pub fn step_to<'a>(self, ev: &mut Evaluation<'a>, target: &[Permanent]) -> Vec<Closure<'a>> {
        let assignment = |(code, value): (&'static Code, &Permanent)| Closure {
            code,
            env: ev.heap.bind(Env::EMPTY, value.get()),
        };
        self.0.iter().zip(target).map(assignment).collect()
    }

    /// `None` if the enumeration has not given the variable a value yet.
    pub fn value<'a>(self, ev: &mut Evaluation<'a>, variable: usize) -> Option<Value<'a>> {
        let read = |ev: &mut Evaluation<'a>| {
            let value = ev.eval(&self.0[variable].args[0], Env::EMPTY)?;
            ev.storable(value)
        };
        Some(ev.attempt(read).ok()?.get())
    }
}

/// It prints and writes nothing.
pub struct Unpacked {
    evaluator: Evaluator,
    pub primes: Primes,
}

impl Unpacked {
    pub fn new(runtime: &'static Runtime) -> Self {
        let mut evaluator = Evaluator::new(runtime, Layout::leaked(Shape::default()));
        evaluator.effects_mut().replace_muted(true);
        evaluator.set_level(1);
        Self {
            evaluator,
            primes: Primes::new(runtime),
        }
    }

    pub fn set_level(&mut self, level: u32) {
        self.evaluator.set_level(level);
    }

    pub fn explain(&self, failure: Failure) -> Box<Problem> {
        self.evaluator.runtime().explain(failure).into()
    }

    /// Runs an evaluation in which the unprimed variables have these values.
    pub fn at<T>(
        &mut self,
        state: &[Permanent],
        work: impl for<'a> FnOnce(&mut Evaluation<'a>) -> T,
    ) -> T {
        self.evaluator.constant(|ev| {
            ev.set_variables(Permanent::get_all(state));
            work(ev)
        })
    }

    pub fn initial(
        &mut self,
        init: &[SharedClosure],
        each: &mut dyn FnMut(State) -> Flow,
    ) -> Eval<()> {
        self.evaluator.run(Mode::Initial, [&[], &[]], |ev| {
            ev.enumerate(init, &mut |ev| Ok(each(ev.assignment()?.into())))
                .map(drop)
        })
    }

    /// The first of these state predicates that is false.
    pub fn first_false<'n>(
        &mut self,
        state: &[Permanent],
        tests: &'n [Named],
    ) -> Eval<Option<&'n Named>> {
        if tests.is_empty() {
            return Ok(None);
        }
        self.at(state, |ev| {
            for named in tests {
                if !ev.truth(named.formula.code, named.formula.env())? {
                    return Ok(Some(named));
                }
            }
            Ok(None)
        })
    }
}

/// Appends the states that the conjuncts allow a step to.
pub fn successors<'a>(
    ev: &mut Evaluation<'a>,
    conjuncts: &[Closure<'a>],
    found: &mut Vec<State>,
) -> Eval<()> {
    let mut keep = |ev: &mut Evaluation<'_>| {
        found.push(ev.assignment()?.into());
        Ok(Flow::Found)
    };
    ev.enumerate_all(conjuncts, &mut keep).map(drop)
}
