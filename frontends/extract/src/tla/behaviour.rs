//! Takes a specification apart into its initial predicate, its action and its fairness.

use lasso_diagnostics::{Problem, Span};
use lasso_tla::{Behaviour, Code, Level, Op, Parametric};

use super::scope::Env;

/// Of definitions that only lead to others.
const MAX_UNFOLDINGS: usize = 10_000;

pub type Formula = (&'static Code, Env);

pub struct Parts {
    pub init: Vec<Formula>,
    pub next: Formula,
    /// Whether every run with infinitely many steps of `next` meets the other conjuncts.
    pub admits_every_run: bool,
}

pub fn parts(spec: &Parametric) -> Result<Parts, Problem> {
    let formula = |id| (&spec.program.definition(id).body, Env::default());
    match spec.behaviour {
        Behaviour::Specification(id) => of_formula(spec, formula(id)),
        Behaviour::InitAndNext(init, next) => Ok(Parts {
            init: vec![formula(init)],
            next: formula(next),
            admits_every_run: true,
        }),
    }
}

fn of_formula(spec: &Parametric, whole: Formula) -> Result<Parts, Problem> {
    let span = whole.0.span;
    let (mut init, mut next, mut others) = (Vec::new(), None, Vec::new());
    for (code, env) in flattened(spec, whole, |it| matches!(it.op, Op::And), span)? {
        let inner = code
            .args
            .first()
            .map(|it| resolved(spec, (it, env.clone())));
        match (&code.op, inner) {
            (Op::Always, Some((square, env)))
                if next.is_none() && is_whole_step(spec, square, &env, span)? =>
            {
                next = Some((&square.args[0], env));
            }
            _ if code.facts.level <= Level::State => init.push((code, env)),
            _ => others.push((code, env)),
        }
    }
    let what =
        "with `--terminates`, a specification with no `[][Next]_vars` that names every variable";
    let next = next.ok_or_else(|| Problem::unsupported(what, span))?;
    let admits_every_run = others
        .iter()
        .all(|it| is_fairness_of(spec, it, &next, span));
    Ok(Parts {
        init,
        next,
        admits_every_run,
    })
}

fn resolved(spec: &Parametric, mut formula: Formula) -> Formula {
    for _ in 0..MAX_UNFOLDINGS {
        match formula.1.unfold(formula.0, spec) {
            Some(inner) => formula = inner,
            None => break,
        }
    }
    formula
}

/// The operands, at any depth and through any names, of the operators that `is_list` accepts.
fn flattened(
    spec: &Parametric,
    whole: Formula,
    is_list: fn(&Code) -> bool,
    span: Span,
) -> Result<Vec<Formula>, Problem> {
    let (mut found, mut pending) = (Vec::new(), vec![whole]);
    for _ in 0..MAX_UNFOLDINGS {
        let Some((code, env)) = pending.pop() else {
            return Ok(found);
        };
        match env.unfold(code, spec) {
            Some(inner) => pending.push(inner),
            None if is_list(code) => {
                pending.extend(code.args.iter().rev().map(|it| (it, env.clone())))
            }
            None => found.push((code, env)),
        }
    }
    Err(Problem::unsupported(
        "with `--terminates`, a recursive specification",
        span,
    ))
}

/// Whether it is `[A]_v` or `<<A>>_v`, where `v` changes whenever a variable does.
fn is_whole_step(
    spec: &Parametric,
    step: &'static Code,
    env: &Env,
    span: Span,
) -> Result<bool, Problem> {
    if !matches!(step.op, Op::Square | Op::Angle) {
        return Ok(false);
    }
    let subscript = (&step.args[1], env.clone());
    let entries = flattened(spec, subscript, |it| matches!(it.op, Op::Entries(_)), span)?;
    let is_named = |index| {
        entries
            .iter()
            .any(|(it, _)| matches!(it.op, Op::Variable(id) if id.0 as usize == index))
    };
    Ok((0..spec.program.root_variables).all(is_named))
}

/// Whether the conjunct is `WF_vars(Next)` or `SF_vars(Next)`.
fn is_fairness_of(spec: &Parametric, (code, env): &Formula, next: &Formula, span: Span) -> bool {
    let (Op::Fair { .. }, Some(enabled)) = (&code.op, code.args.first()) else {
        return false;
    };
    let Some(step) = enabled.args.first() else {
        return false;
    };
    is_whole_step(spec, step, env, span).unwrap_or(false) && {
        let [fair, next] =
            [(&step.args[0], env.clone()), next.clone()].map(|it| resolved(spec, it).0);
        std::ptr::eq(fair, next) && next.facts.free.is_empty()
    }
}
