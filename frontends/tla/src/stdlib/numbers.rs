//! Naturals, Integers, Reals, FiniteSets and Bitwise.

use super::native;
use crate::code::Op;
use crate::eval::{Eval, Evaluation, Failure, Native, Run, Size, exact_size, size_bound};
use crate::value::{Kind, Value};

const fn core(name: &'static str, op: fn() -> Op) -> Native {
    Native::new(name, &[0, 0], Run::Core(op))
}

pub static NATURALS: &[Native] = &[
    native("Nat", 0, |ev, _| Ok(ev.heap.object(Kind::Naturals, &[]))),
    core("+", || Op::Add),
    core("-", || Op::Subtract),
    core("<", || Op::Less),
    core(">", || Op::Greater),
    core("<=", || Op::LessOrEqual),
    core(">=", || Op::GreaterOrEqual),
    core("..", || Op::Range),
    native("*", 2, multiply),
    native("^", 2, power),
    native("%", 2, modulo),
    native("\\div", 2, divide),
];

pub static INTEGERS: &[Native] = &[
    native("Int", 0, |ev, _| Ok(ev.heap.object(Kind::Integers, &[]))),
    native("-.", 1, |ev, args| {
        ev.checked(ev.integer_of(args[0])?.checked_neg())
    }),
];

pub static REALS: &[Native] = &[
    native("Real", 0, |ev, _| Ok(ev.heap.object(Kind::Reals, &[]))),
    native("Infinity", 0, |ev, _| {
        Ok(ev.runtime.symbols.model("Infinity").get())
    }),
    native("/", 2, divide_exactly),
];

pub static FINITE_SETS: &[Native] = &[
    native("Cardinality", 1, cardinality),
    native("IsFiniteSet", 1, is_finite),
];

pub static BITWISE: &[Native] = &[
    native("&", 2, |ev, args| {
        bitwise(ev, args, |left, right| left & right)
    }),
    native("|", 2, |ev, args| {
        bitwise(ev, args, |left, right| left | right)
    }),
    native("^^", 2, |ev, args| {
        bitwise(ev, args, |left, right| left ^ right)
    }),
    native("shiftR", 2, shift_right),
    native("Not", 1, invert),
];

pub fn integers<'a>(ev: &Evaluation<'a>, args: &[Value<'a>]) -> Eval<(i64, i64)> {
    Ok((ev.integer_of(args[0])?, ev.integer_of(args[1])?))
}

fn multiply<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (left, right) = integers(ev, args)?;
    ev.checked(left.checked_mul(right))
}

fn power<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (base, exponent) = integers(ev, args)?;
    if exponent < 0 || (base, exponent) == (0, 0) {
        let help = "the exponent must be a natural number, and not 0 if the base is";
        return Err(Failure::new(
            format!("{base}^{exponent} is undefined"),
            "here",
            help,
        ));
    }
    // Beyond 64, only an exponent's parity matters to a power that fits.
    let exponent = if exponent > 64 {
        64 + exponent % 2
    } else {
        exponent
    };
    ev.checked(base.checked_pow(exponent as u32))
}

fn modulo<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (dividend, divisor) = integers(ev, args)?;
    if divisor <= 0 {
        let help = "the second operand of `%` must be positive";
        return Err(Failure::new(
            format!("{dividend} % {divisor} is undefined"),
            "here",
            help,
        ));
    }
    ev.checked(Some(dividend.rem_euclid(divisor)))
}

fn division<'a>(ev: &Evaluation<'a>, args: &[Value<'a>]) -> Eval<(i64, i64)> {
    match integers(ev, args)? {
        (dividend, 0) => {
            let help = "guard the division with a test that the divisor is not 0";
            Err(Failure::new(
                format!("{dividend} is divided by zero"),
                "here",
                help,
            ))
        }
        operands => Ok(operands),
    }
}

/// Rounds down.
fn divide<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (dividend, divisor) = division(ev, args)?;
    let is_rounded_up = dividend.wrapping_rem(divisor) != 0 && (dividend < 0) != (divisor < 0);
    ev.checked(
        dividend
            .checked_div(divisor)
            .map(|quotient| quotient - i64::from(is_rounded_up)),
    )
}

fn divide_exactly<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (dividend, divisor) = division(ev, args)?;
    if dividend.wrapping_rem(divisor) != 0 {
        let message = format!("{dividend} / {divisor} is a real number, which is not supported");
        let problem = lasso_diagnostics::Problem::new("lasso::unsupported", message);
        return Err(Failure::of(
            problem.help("use `\\div`, or scale the quantities to integers"),
        ));
    }
    ev.checked(dividend.checked_div(divisor))
}

fn cardinality<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    match exact_size(args[0]) {
        Some(Size::Finite(size)) => ev.checked(i64::try_from(size).ok()),
        _ => Ok(Value::count(ev.elements(args[0])?.len())),
    }
}

fn is_finite<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let set = ev.check_set(args[0])?;
    if size_bound(set).is_some() || exact_size(set) == Some(Size::Infinite) {
        return Ok(Value::boolean(size_bound(set).is_some()));
    }
    ev.list(set).map(|_| Value::TRUE)
}

fn bitwise<'a>(
    ev: &mut Evaluation<'a>,
    args: &[Value<'a>],
    combine: fn(i64, i64) -> i64,
) -> Eval<Value<'a>> {
    let (left, right) = integers(ev, args)?;
    ev.checked(Some(combine(left, right)))
}

/// For operators whose value on a negative number would depend on the width of an integer.
fn natural<'a>(ev: &Evaluation<'a>, value: Value<'a>) -> Eval<i64> {
    let number = value.as_integer().filter(|&number| number >= 0);
    number.ok_or_else(|| ev.expected("a natural number", value))
}

fn shift_right<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (bits, places) = (natural(ev, args[0])?, natural(ev, args[1])?);
    ev.checked(Some(bits >> places.min(63)))
}

/// Inverts the bits up to the highest that is on.
fn invert<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let number = natural(ev, args[0])?;
    let mask = u64::MAX.checked_shr(number.leading_zeros()).unwrap_or(0);
    ev.checked(Some(number ^ mask as i64))
}
