//! The steps of `[][A]_u /\ [][B]_v`, in which either part may stutter while the other moves.

use crate::code::{Code, Op, SharedClosure};
use crate::eval::Evaluation;
use crate::resolve::infer_alone;

/// `(A /\ [B]_v) \/ (B /\ [A]_u)`, and likewise for more.
pub fn composed(ev: &mut Evaluation<'_>, squares: &[SharedClosure]) -> SharedClosure {
    let arguments = squares
        .iter()
        .flat_map(|it| [it.arg(0).get(), it.arg(1).get()]);
    let arguments = Vec::from_iter(arguments);
    let parameter = |position: usize| {
        let index = (arguments.len() - 1 - position) as u32;
        Code::leaf(Op::Parameter(index), arguments[position].code.span)
    };
    let square = |part: usize| {
        let operands = [parameter(2 * part), parameter(2 * part + 1)];
        Code::new(Op::Square, operands, squares[part].code.span)
    };
    let led_by = |part: usize| {
        let others = (0..squares.len()).filter(|&it| it != part).map(square);
        let conjuncts = Vec::from_iter([parameter(2 * part)].into_iter().chain(others));
        Code::new(Op::And, conjuncts, squares[part].code.span)
    };
    let disjuncts = Vec::from_iter((0..squares.len()).map(led_by));
    let mut next = Code::new(Op::Or, disjuncts, squares[0].code.span);
    infer_alone(&mut next);
    let next = ev.applied(Box::leak(Box::new(next)), &arguments);
    ev.share(next)
}
