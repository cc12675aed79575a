//! The circuits for integers against Rust's own arithmetic, for every value of the operands.

use lasso_diagnostics::{Datum, Sources};
use lasso_smv::{Property, load_model};

type Function = fn(i64, i64) -> Option<i64>;

const FUNCTIONS: [(&str, Function); 12] = [
    ("a + b", |a, b| Some(a + b)),
    ("a - b - 1", |a, b| Some(a - b - 1)),
    ("-a * b", |a, b| Some(-a * b)),
    ("a / b", i64::checked_div),
    ("a mod b", i64::checked_rem),
    ("(a * a - 9) / (b + b)", |a, b| {
        (a * a - 9).checked_div(2 * b)
    }),
    ("abs(a) + min(a, b) * max(b, 2)", |a, b| {
        Some(a.abs() + a.min(b) * b.max(2))
    }),
    ("count(a < b, a <= b, a = b)", |a, b| {
        Some([a < b, a <= b, a == b].map(i64::from).iter().sum())
    }),
    ("toint(a > b) - toint(a >= 3 xor bool(b))", |a, b| {
        Some(i64::from(a > b) - i64::from((a >= 3) != (b != 0)))
    }),
    ("a in -1..2 union {b, 9} ? a : b", |a, b| {
        Some(if (-1..=2).contains(&a) || a == 9 {
            a
        } else {
            b
        })
    }),
    ("toint(1..3 in {a, b, 2})", |a, b| {
        Some(i64::from([a.min(b), a.max(b)] == [1, 3]))
    }),
    (
        "case b != 0 & a / b > 1 : 1; a < 4 : b; esac",
        |a, b| match a.checked_div(b) {
            Some(2..) => Some(1),
            _ => (a < 4).then_some(b),
        },
    ),
];

#[test]
fn each_operator_has_its_value_or_its_fault() {
    let ranges = [(-8, 7), (0, 9), (-5, -1), (3, 3), (0, 0), (1, 4)];
    for (text, function) in FUNCTIONS {
        for (first, second) in ranges
            .iter()
            .flat_map(|&one| ranges.map(|other| (one, other)))
        {
            check(text, function, [first, second]);
        }
    }
}

fn check(text: &str, function: Function, [first, second]: [(i64, i64); 2]) {
    let mut sources = Sources::default();
    let [a, b] = [first, second].map(|(low, high)| format!("{low}..{high}"));
    let model = format!("MODULE main VAR a : {a}; b : {b}; r : -200..200; INVARSPEC r = ({text})");
    let file = sources.add("m.smv", model);
    let plain = load_model(&sources, file).unwrap();
    let Property::Invariant(is_equal) = plain.model.specifications[0].property else {
        unreachable!();
    };
    let faults = plain.model.faults.iter().map(|it| it.when);
    let cone = plain
        .circuit
        .cone(&Vec::from_iter([is_equal].into_iter().chain(faults)));
    let evaluate = |values: [i64; 3]| {
        let mut state = vec![false; plain.circuit.bit_count()];
        for (variable, value) in plain.model.variables.iter().zip(values) {
            assert!(variable.set(&mut state, &Datum::Integer(value)));
        }
        let values = cone.values(&state, &state);
        (!values[1..].contains(&true)).then_some(values[0])
    };
    for (a, b) in (first.0..=first.1).flat_map(|a| (second.0..=second.1).map(move |b| (a, b))) {
        let result = function(a, b);
        let found = [0, 1].map(|offset| evaluate([a, b, result.unwrap_or(0) + offset]));
        assert_eq!(
            found,
            [true, false].map(|it| result.and(Some(it))),
            "{text} at {a}, {b}"
        );
    }
}
