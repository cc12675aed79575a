//! The actions that `Next` is made of, as far as a user could write a fairness condition for each.
//!
//! They are found in the text: through disjunctions, `\E`, and definitions that only choose among
//! other definitions. Each leaf is a family, with one instance for each value of the constant
//! quantifiers above it.

use lasso_engine::base::words::{Word, trimmed};

use crate::code::{Closure, Code, Level, Op, SharedClosure};
use crate::eval::{Eval, Evaluation, Evaluator, Flow, Mode, Runtime};
use crate::spec::Checks;
use crate::state::apply_patches;

/// Beyond these a definition or a quantifier is not taken apart.
const MAX_FAMILIES: usize = 512;
const MAX_INSTANCES: usize = 256;
pub const MAX_CALLS: usize = 12;

/// One step from `Next` towards a leaf.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Disjunct(usize),
    Body,
    Definition,
}

type Path = Vec<Turn>;

pub struct Family {
    pub path: Path,
    /// How many turns are the same in every state, and so have been taken for each instance.
    pub fixed: usize,
}

pub struct Instance {
    pub name: String,
    pub family: usize,
    pub formula: SharedClosure,
}

pub struct ActionCatalog {
    pub next: &'static Code,
    pub families: Vec<Family>,
    pub instances: Vec<Instance>,
}

impl ActionCatalog {
    pub fn new(checks: &Checks, ev: &mut Evaluation) -> Self {
        let (next, runtime) = (checks.next.expect("a model has a `Next`"), ev.runtime);
        let paths = leaves(next.code, runtime, MAX_CALLS, Context::Next);
        let (mut families, mut instances) = (Vec::new(), Vec::new());
        for path in paths.unwrap_or_else(|| vec![Path::new()]) {
            let (found, fixed) = instantiate(ev, next.get(), &path);
            let family = Family { path, fixed };
            instances.extend(found.into_iter().map(|(formula, values)| {
                Instance {
                    name: family
                        .spelling(next.code, runtime, Some(&values))
                        .name(&runtime.sources),
                    family: families.len(),
                    formula: ev.share(formula),
                }
            }));
            families.push(family);
        }
        Self {
            next: next.code,
            families,
            instances,
        }
    }

    /// Reports each step that changes the state, with its instance, whatever the constraints say.
    pub fn steps(
        &self,
        evaluator: &mut Evaluator,
        source: &[Word],
        report: &mut dyn FnMut(usize, &[Word]),
    ) {
        let source = trimmed(source);
        let (mut patches, mut target) = (Vec::new(), Vec::new());
        evaluator.reader_mut().catch_up();
        for (index, instance) in self.instances.iter().enumerate() {
            let Family { path, fixed } = &self.families[instance.family];
            let mut emit = |ev: &mut Evaluation| {
                patches.clear();
                ev.write_assignment(&mut patches)?;
                source.clone_into(&mut target);
                apply_patches(&mut target, &patches);
                if trimmed(&target) != source {
                    report(index, trimmed(&target));
                }
                Ok(Flow::Found)
            };
            // The search has evaluated all this already, and has reported any error.
            let _ = evaluator.run(Mode::State, [source, &[]], |ev| {
                enumerate(ev, instance.formula.get(), &path[*fixed..], &mut emit)
            });
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    /// Nothing but definitions stand above.
    Next,
    /// In the body of `Next`, where an action needs no name.
    Disjunct,
    Inner,
}

fn leaves(code: &Code, runtime: &Runtime, calls: usize, context: Context) -> Option<Vec<Path>> {
    let beneath = |turn: Turn, code: &Code, calls: usize, context: Context| {
        let paths = leaves(code, runtime, calls, context)?.into_iter();
        Some(Vec::from_iter(
            paths.map(|path| [vec![turn], path].concat()),
        ))
    };
    let in_body = if context == Context::Inner {
        context
    } else {
        Context::Disjunct
    };
    match code.op {
        Op::Or => {
            let mut paths = Vec::new();
            for (index, arg) in code.args.iter().enumerate() {
                paths.extend(beneath(Turn::Disjunct(index), arg, calls, in_body)?);
                if paths.len() > MAX_FAMILIES {
                    return None;
                }
            }
            Some(paths)
        }
        Op::Exists => beneath(Turn::Body, &code.args[1], calls, in_body),
        Op::Call { callee, outer } => {
            // The names in an instance's definitions mean nothing where the user will paste them.
            let is_in_reach = outer.is_none() && !runtime.sources.snippet(code.span).contains('!');
            let context = if context == Context::Next {
                context
            } else {
                Context::Inner
            };
            let body = &runtime.program.definition(callee).body;
            let calls = calls.checked_sub(1).filter(|_| is_in_reach);
            let inner = calls.and_then(|calls| beneath(Turn::Definition, body, calls, context));
            let tells_more = |paths: &Vec<Path>| paths.len() > 1 || paths[0].contains(&Turn::Body);
            inner.filter(tells_more).or_else(|| Some(vec![Path::new()]))
        }
        _ => (context != Context::Inner).then(|| vec![Path::new()]),
    }
}

fn take<'a>(
    ev: &mut Evaluation<'a>,
    formula: Closure<'a>,
    turn: Turn,
    most: usize,
) -> Option<Vec<Closure<'a>>> {
    match turn {
        Turn::Disjunct(index) => Some(vec![formula.arg(index)]),
        Turn::Body => ev.instances(formula, most),
        Turn::Definition => Some(vec![ev.unfold(formula.code, formula.env)?]),
    }
}

/// A formula, and the values of the quantifiers above it.
type Bound<'a> = (Closure<'a>, Vec<String>);

/// Takes turns for as long as no state is needed, and says how many.
fn instantiate<'a>(
    ev: &mut Evaluation<'a>,
    next: Closure<'a>,
    path: &[Turn],
) -> (Vec<Bound<'a>>, usize) {
    let mut found: Vec<Bound> = vec![(next, Vec::new())];
    for (taken, &turn) in path.iter().enumerate() {
        let mut advance = |(formula, values): &Bound<'a>| {
            if turn == Turn::Body && formula.arg(0).level() > Level::Constant {
                return None;
            }
            let parts = take(ev, *formula, turn, MAX_INSTANCES / found.len())?;
            let bind = |part: Closure<'a>| {
                let mut values = values.clone();
                if turn == Turn::Body {
                    let value = ev.local_value(part.env, 0).ok()?;
                    values.push(ev.show(value).to_string());
                }
                Some((part, values))
            };
            parts.into_iter().map(bind).collect::<Option<Vec<Bound>>>()
        };
        match found.iter().map(&mut advance).collect::<Option<Vec<_>>>() {
            Some(further) => found = further.concat(),
            None => return (found, taken),
        }
    }
    (found, path.len())
}

fn enumerate<'a>(
    ev: &mut Evaluation<'a>,
    formula: Closure<'a>,
    path: &[Turn],
    emit: &mut dyn FnMut(&mut Evaluation) -> Eval<Flow>,
) -> Eval<()> {
    let [turn, rest @ ..] = path else {
        return ev.enumerate_one(formula, emit).map(drop);
    };
    let parts = take(ev, formula, *turn, usize::MAX).unwrap_or_default();
    parts
        .into_iter()
        .try_for_each(|part| enumerate(ev, part, rest, emit))
}
