//! Removes needless calls, and marks constant expressions so that each is evaluated once.

use std::sync::OnceLock;

use super::facts::effect_of_a_use;
use crate::code::{Code, Definition, Effect, Level, Op, Program, Role};
use crate::eval::Run;
use crate::stdlib;

/// What a call needs to know of its callee.
struct Summary {
    /// The node that can replace a call, keeping its arguments.
    inline: Option<Op>,
    /// Whether it needs nothing from the place where it was defined.
    is_closed: bool,
}

pub fn simplify(program: &mut Program) {
    for definition in &mut program.definitions {
        let body = &mut definition.body;
        if definition.role == Role::Global && definition.parameters.is_empty() {
            body.facts.effect = effect_of_a_use(body.facts);
        }
    }
    let summaries: Vec<Summary> = program.definitions.iter().map(summarise).collect();
    for definition in &mut program.definitions {
        rewrite(&mut definition.body, &summaries, true);
    }
}

fn summarise(definition: &Definition) -> Summary {
    let body = &definition.body;
    let arity = definition.parameters.len();
    let inline = match &body.op {
        Op::Native(_) | Op::Literal(_) | Op::Variable(_) if body.passes_on(arity) => Some(&body.op),
        _ => None,
    };
    let is_closed = body.facts.free.outside(arity as u32).is_empty();
    Summary {
        inline: inline.cloned(),
        is_closed: is_closed && body.facts.effect == Effect::None,
    }
}

/// `is_repeated` is false for the operands of a node that is itself evaluated only once.
fn rewrite(code: &mut Code, summaries: &[Summary], is_repeated: bool) {
    match code.op {
        Op::Call { callee: id, .. } | Op::Named(_, id) => {
            let Summary { inline, is_closed } = &summaries[id.0 as usize];
            match inline {
                Some(op) if code.args.is_empty() || matches!(op, Op::Native(_)) => {
                    code.op = op.clone()
                }
                _ if *is_closed => {
                    code.op = Op::Call {
                        callee: id,
                        outer: None,
                    }
                }
                _ => {}
            }
        }
        Op::And | Op::Or if code.args.len() == 1 => {
            *code = std::mem::take(&mut code.args).into_vec().remove(0);
            return rewrite(code, summaries, is_repeated);
        }
        _ => {}
    }
    if let Op::Native(native) = code.op
        && let Run::Core(op) = stdlib::natives()[native.index()].run
    {
        code.op = op();
    }
    let facts = code.facts;
    let is_constant =
        facts.level == Level::Constant && facts.free.is_empty() && facts.effect == Effect::None;
    let count = code.args.len();
    for (index, arg) in code.args.iter_mut().enumerate() {
        // Membership of a filter may be tested on one element, so its parts are used alone too.
        let is_repeated =
            !is_constant || code.op.locals_bound(index, count) > 0 || matches!(code.op, Op::Filter);
        rewrite(arg, summaries, is_repeated);
    }
    if is_constant
        && is_repeated
        && !matches!(code.op, Op::Literal(_) | Op::Lambda(_) | Op::Fail(_))
    {
        let folded = Code {
            facts,
            ..Code::leaf(Op::Folded(OnceLock::new()), code.span)
        };
        let original = std::mem::replace(code, folded);
        code.args = [original].into();
    }
}
