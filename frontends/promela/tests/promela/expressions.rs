//! Compiled expressions and sifted guards agree with plain arithmetic.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::{ASSERTIONS, Answer, ask, load, seeds};

const VALUES: [i32; 12] = [
    i32::MIN,
    -40_000,
    -2,
    -1,
    0,
    1,
    2,
    3,
    254,
    255,
    256,
    i32::MAX,
];

/// The text of an expression, and its value.
type Known = (String, i32);

fn literal(random: &mut SmallRng) -> Known {
    let value = *VALUES.choose(random).unwrap();
    (format!("({value})"), value)
}

fn operation(random: &mut SmallRng, (left, a): Known, (right, b): Known) -> Known {
    let choices = [
        ("==", i32::from(a == b)),
        ("!=", i32::from(a != b)),
        ("<", i32::from(a < b)),
        ("<=", i32::from(a <= b)),
        (">", i32::from(a > b)),
        (">=", i32::from(a >= b)),
        ("&&", i32::from(a != 0 && b != 0)),
        ("||", i32::from(a != 0 || b != 0)),
        ("+", a.wrapping_add(b)),
        ("-", a.wrapping_sub(b)),
        ("*", a.wrapping_mul(b)),
        ("&", a & b),
        ("^", a ^ b),
        a.checked_rem(b).map_or(("|", a | b), |rest| ("%", rest)),
    ];
    let (symbol, value) = choices.choose(random).unwrap();
    (format!("({left} {symbol} {right})"), *value)
}

fn expression(random: &mut SmallRng, variables: &[Known], depth: u32) -> Known {
    match random.random_range(0..2 + 3 * depth) {
        0 => literal(random),
        1 => variables.choose(random).unwrap().clone(),
        2 => {
            let (text, value) = expression(random, variables, depth - 1);
            (format!("(!{text})"), i32::from(value == 0))
        }
        _ => {
            let [left, right] = [(); 2].map(|()| expression(random, variables, depth - 1));
            operation(random, left, right)
        }
    }
}

#[test]
fn exactly_the_true_options_are_taken() {
    for seed in seeds(60) {
        let random = &mut SmallRng::seed_from_u64(seed);
        let [a, b, c, d] = [(); 4].map(|()| literal(random).1);
        let variables = [
            ("wide", a),
            ("half", i32::from(b as i16)),
            ("row[one]", i32::from(c as u8)),
            ("row[one - 1]", i32::from(c as u8)),
            ("few", d & 7),
        ];
        let variables = variables.map(|(name, value)| (name.to_owned(), value));
        // More options than one guard table holds. Each true one leads to one state of its own.
        let (mut options, mut true_options) = (String::new(), 0);
        for number in 0..80 {
            let (text, value) = expression(random, &variables, 1 + number % 3);
            options += &format!(":: {text} -> assert({text} == ({value}) && ({value})); false\n");
            true_options += u64::from(value != 0);
        }
        let text = format!(
            "int wide = {a}; byte row[2] = {c}, one = 1;
            init {{ short half = {b}; unsigned few : 3 = {d}; if\n{options} fi }}"
        );
        let expected = (Answer::Holds, 1 + 2 * true_options);
        assert_eq!(
            ask(&load(&text).unwrap(), ASSERTIONS),
            expected,
            "seed {seed}\n{text}"
        );
    }
}
