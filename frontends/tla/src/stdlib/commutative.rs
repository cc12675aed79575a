//! Recognises, from their text, sums whose terms may come in any order.

use crate::code::{Code, Definition, DefinitionId, Op};
use crate::eval::Runtime;
use crate::value::{Kind, Permanent};

/// How many definitions are looked through.
const MAX_CALLS: usize = 4;

/// An associative and commutative operator.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Monoid {
    Sum,
    Product,
    Union,
    Intersection,
    BagSum,
    All,
    Any,
}

fn monoid_of(code: &Code, runtime: &Runtime) -> Option<Monoid> {
    Some(match code.op {
        Op::Add | Op::Subtract => Monoid::Sum,
        Op::Union => Monoid::Union,
        Op::Intersection => Monoid::Intersection,
        Op::And => Monoid::All,
        Op::Or => Monoid::Any,
        Op::Native(native) => match runtime.natives[native.index()].name {
            "*" => Monoid::Product,
            "(+)" => Monoid::BagSum,
            _ => return None,
        },
        _ => return None,
    })
}

/// Checks that an expression joins the rest of a sum, by one operator, to terms without it.
struct Accumulation<'a> {
    runtime: &'a Runtime,
    monoid: Option<Monoid>,
}

type Test<'t> = &'t dyn Fn(&Code) -> bool;

impl Accumulation<'_> {
    fn holds(&mut self, code: &Code, is_rest: Test, is_term: Test, calls: usize) -> bool {
        if is_rest(code) {
            return true;
        }
        if let Op::If = code.op {
            let mut arms = code.args[1..].iter();
            return is_term(&code.args[0])
                && arms.all(|it| self.holds(it, is_rest, is_term, calls));
        }
        let mut others = code.args.iter().enumerate().filter(|(_, it)| !is_term(it));
        let (Some((index, inner)), None) = (others.next(), others.next()) else {
            return false;
        };
        let passes_it_on = match code.op {
            Op::Subtract if index == 1 => false,
            Op::Call {
                callee,
                outer: None,
            } if calls > 0 => {
                let parameter = (code.args.len() - 1 - index) as u32;
                self.of_local(
                    &self.runtime.program.definition(callee).body,
                    parameter,
                    calls - 1,
                )
            }
            _ => monoid_of(code, self.runtime)
                .is_some_and(|own| own == *self.monoid.get_or_insert(own)),
        };
        passes_it_on && self.holds(inner, is_rest, is_term, calls)
    }

    fn of_local(&mut self, code: &Code, local: u32, calls: usize) -> bool {
        let is_term = |code: &Code| !code.facts.free.contains(local);
        self.holds(code, &|code| is_local(code, local), &is_term, calls)
    }
}

fn is_local(code: &Code, local: u32) -> bool {
    matches!(code.op, Op::Local(index) | Op::Parameter(index) if index == local)
}

/// Whether the body of a fold's operator only adds a term to the local that has the result so far.
pub fn adds_a_term(runtime: &Runtime, body: &Code, so_far: u32) -> bool {
    let monoid = None;
    Accumulation { runtime, monoid }.of_local(body, so_far, MAX_CALLS)
}

/// The identity of the `CHOOSE` in each definition of the form
/// `F(S) == IF S = {} THEN base ELSE LET x == CHOOSE x \in S : TRUE IN term(x) + F(S \ {x})`.
pub fn harmless_choices(runtime: &Runtime) -> impl Iterator<Item = Permanent> {
    let definitions = runtime.program.definitions.iter().zip(0..);
    definitions.filter_map(|(definition, id)| choice_in(runtime, definition, DefinitionId(id)))
}

fn choice_in(
    runtime: &Runtime,
    definition: &'static Definition,
    id: DefinitionId,
) -> Option<Permanent> {
    let whole = definition.body.unfolded_constant();
    let is_function = matches!(whole.op, Op::DefinedFunction);
    let body = if is_function { &whole.args[1] } else { whole };
    let (Op::If, [test, _, step]) = (&body.op, &*body.args) else {
        return None;
    };
    let (Op::Equal, Op::Let(chosen)) = (&test.op, &step.op) else {
        return None;
    };
    let (Op::Local(set) | Op::Parameter(set)) = test.args[0].op else {
        return None;
    };
    let (choice, arity) = (
        &runtime.program.definition(*chosen).body,
        definition.parameters.len(),
    );
    let takes_any = matches!(choice.op, Op::Choose)
        && is_local(&choice.args[0], set)
        && matches!(choice.args[1].op, Op::Literal(Permanent::TRUE));
    let is_own = (set as usize) < if is_function { 1 } else { arity };
    // Inside the `LET`, the element is local 0, and all others are one further out.
    let is_smaller = |code: &Code| match (&code.op, &*code.args) {
        (Op::Difference, [left, right]) if matches!(right.op, Op::Set) => {
            let is_element = |it: &Code| matches!(it.op, Op::Named(0, _));
            is_local(left, set + 1) && matches!(&*right.args, [only] if is_element(only))
        }
        _ => false,
    };
    let is_passed_on = |(local, arg): (u32, &Code)| match local == set + 1 {
        true => is_smaller(arg),
        false => is_local(arg, local),
    };
    let is_rest = |code: &Code| match code.op {
        Op::Index => is_function && is_local(&code.args[0], 2) && is_smaller(&code.args[1]),
        Op::Call { callee, .. } => {
            callee == id && !is_function && (1..).zip(code.args.iter().rev()).all(is_passed_on)
        }
        _ => false,
    };
    let is_term = |code: &Code| !sees(code, 0, set + 1);
    let mut accumulation = Accumulation {
        runtime,
        monoid: None,
    };
    let is_sum = accumulation.holds(&step.args[0], &is_rest, &is_term, MAX_CALLS);
    (takes_any && is_own && is_empty_set(&test.args[1]) && is_sum).then(|| choice.identity())
}

fn is_empty_set(code: &Code) -> bool {
    let code = code.unfolded_constant();
    match code.op {
        Op::Literal(value) => value.get().is(Kind::Set) && value.items().is_empty(),
        _ => matches!(code.op, Op::Set) && code.args.is_empty(),
    }
}

/// Whether the code may depend on the local `set` other than through the local `element`.
fn sees(code: &Code, element: u32, set: u32) -> bool {
    match code.op {
        _ if !code.facts.free.contains(set) => false,
        Op::Named(index, _) => index != element,
        Op::Call {
            outer: Some(dropped),
            ..
        } if dropped <= set => true,
        Op::Local(_) | Op::Parameter(_) | Op::Let(_) => true,
        _ => code.args.iter().enumerate().any(|(index, arg)| {
            let bound = code.op.locals_bound(index, code.args.len());
            sees(arg, element + bound, set + bound)
        }),
    }
}
