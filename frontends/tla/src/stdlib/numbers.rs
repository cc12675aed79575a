//! Naturals, Integers, Reals, FiniteSets and Bitwise.

use super::native;
use crate::code::Op;
use crate::eval::{Eval, Evaluator, Failure, Native, Run, Size};
use crate::value::{Kind, Value};

const fn core(name: &'static str, op: fn() -> Op) -> Native {
    Native::new(name, &[0, 0], Run::Core(op))
}

pub static NATURALS: &[Native] = &[
    native("Nat", 0, |m, _| Ok(m.arena.object(Kind::Naturals, &[]))),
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
    native("Int", 0, |m, _| Ok(m.arena.object(Kind::Integers, &[]))),
    native("-.", 1, |m, args| {
        m.checked(m.integer_of(args[0])?.checked_neg())
    }),
];

pub static REALS: &[Native] = &[
    native("Real", 0, |m, _| Ok(m.arena.object(Kind::Reals, &[]))),
    native("Infinity", 0, |m, _| {
        Ok(m.runtime.symbols.model("Infinity"))
    }),
    native("/", 2, divide_exactly),
];

pub static FINITE_SETS: &[Native] = &[
    native("Cardinality", 1, cardinality),
    native("IsFiniteSet", 1, is_finite),
];

pub static BITWISE: &[Native] = &[
    native("&", 2, |m, args| {
        bitwise(m, args, |left, right| left & right)
    }),
    native("|", 2, |m, args| {
        bitwise(m, args, |left, right| left | right)
    }),
    native("^^", 2, |m, args| {
        bitwise(m, args, |left, right| left ^ right)
    }),
    native("shiftR", 2, shift_right),
    native("Not", 1, invert),
];

pub fn integers(m: &Evaluator, args: &[Value]) -> Eval<(i64, i64)> {
    Ok((m.integer_of(args[0])?, m.integer_of(args[1])?))
}

fn multiply(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let (left, right) = integers(m, args)?;
    m.checked(left.checked_mul(right))
}

fn power(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let (base, exponent) = integers(m, args)?;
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
    m.checked(base.checked_pow(exponent as u32))
}

fn modulo(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let (dividend, divisor) = integers(m, args)?;
    if divisor <= 0 {
        let help = "the second operand of `%` must be positive";
        return Err(Failure::new(
            format!("{dividend} % {divisor} is undefined"),
            "here",
            help,
        ));
    }
    m.checked(Some(dividend.rem_euclid(divisor)))
}

fn division(m: &Evaluator, args: &[Value]) -> Eval<(i64, i64)> {
    match integers(m, args)? {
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
fn divide(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let (dividend, divisor) = division(m, args)?;
    let is_rounded_up = dividend.wrapping_rem(divisor) != 0 && (dividend < 0) != (divisor < 0);
    m.checked(
        dividend
            .checked_div(divisor)
            .map(|quotient| quotient - i64::from(is_rounded_up)),
    )
}

fn divide_exactly(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let (dividend, divisor) = division(m, args)?;
    if dividend.wrapping_rem(divisor) != 0 {
        let message = format!("{dividend} / {divisor} is a real number, which is not supported");
        let problem = lasso_diagnostics::Problem::new("lasso::unsupported", message);
        return Err(Failure::of(
            problem.help("use `\\div`, or scale the quantities to integers"),
        ));
    }
    m.checked(dividend.checked_div(divisor))
}

fn cardinality(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    match m.size(args[0]) {
        Some(Size::Finite(size)) => m.checked(i64::try_from(size).ok()),
        _ => Ok(Value::count(m.elements(args[0])?.len())),
    }
}

fn is_finite(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let set = m.check_set(args[0])?;
    if m.bound(set).is_some() || m.size(set) == Some(Size::Infinite) {
        return Ok(Value::boolean(m.bound(set).is_some()));
    }
    m.list(set).map(|_| Value::TRUE)
}

fn bitwise(m: &mut Evaluator, args: &[Value], combine: fn(i64, i64) -> i64) -> Eval<Value> {
    let (left, right) = integers(m, args)?;
    m.checked(Some(combine(left, right)))
}

/// For operators whose value on a negative number would depend on the width of an integer.
fn natural(m: &Evaluator, value: Value) -> Eval<i64> {
    let number = value.as_integer().filter(|&number| number >= 0);
    number.ok_or_else(|| m.expected("a natural number", value))
}

fn shift_right(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let (bits, places) = (natural(m, args[0])?, natural(m, args[1])?);
    m.checked(Some(bits >> places.min(63)))
}

/// Inverts the bits up to the highest that is on.
fn invert(m: &mut Evaluator, args: &[Value]) -> Eval<Value> {
    let number = natural(m, args[0])?;
    let mask = u64::MAX.checked_shr(number.leading_zeros()).unwrap_or(0);
    m.checked(Some(number ^ mask as i64))
}
