//! The solver, and the integers beneath it, against plain enumeration and big numbers.

use dashu_int::IBig;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::Context;
use crate::budget::Budget;
use crate::integer::Int;
use crate::poly::Poly;

const BOUND: i32 = 3;

fn random_poly(random: &mut impl Rng, has_product: bool) -> Poly {
    let [x, y, z] = [0, 1, 2].map(Poly::variable);
    let product = if has_product {
        &x * &(&x + &y)
    } else {
        Poly::default()
    };
    let mut sum = Poly::default();
    for term in [x, y, z, product, Poly::constant(2)] {
        sum = sum.plus_scaled(&random.random_range(-3..=3).into(), &term);
    }
    sum
}

#[test]
fn refutations_solutions_and_bounds_agree_with_enumeration() {
    let (budget, side) = (Budget::new(&|| false), || -BOUND..=BOUND);
    let pairs = side().flat_map(|x| side().map(move |y| (x, y)));
    let points =
        Vec::from_iter(pairs.flat_map(|(x, y)| side().map(move |z| [x, y, z].map(Poly::constant))));
    let (mut refuted, mut solved) = (0, 0);
    for seed in 0..400 {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut facts = Vec::from_iter((0..5).map(|_| random_poly(random, seed % 4 == 0)));
        facts.extend(
            (0..3)
                .map(Poly::variable)
                .flat_map(|it| [it.plus(BOUND), (-&it).plus(BOUND)]),
        );
        let inside = Vec::from_iter(
            points
                .iter()
                .filter(|at| facts.iter().all(|it| it.at(*at).is_true())),
        );
        let (mut context, objective) = (Context::of(&facts, &budget), random_poly(random, false));
        if context.refute().is_some() {
            assert!(inside.is_empty(), "seed {seed}");
            refuted += 1;
        } else if let Some(point) = context.solve() {
            assert!(
                facts.iter().all(|it| !point.value(it).is_negative()),
                "seed {seed}"
            );
            let least = inside
                .iter()
                .map(|at| objective.at(*at).constant)
                .min()
                .unwrap();
            assert!(
                context.lower_bound(&objective).unwrap() <= least,
                "seed {seed}"
            );
            let too_much = &objective.plus(-1) - &Poly::constant(least);
            assert!(context.prove(&too_much).is_none(), "seed {seed}");
            solved += 1;
        }
    }
    assert!(
        refuted > 50 && solved > 50 && refuted + solved > 380,
        "{refuted} and {solved}"
    );
}

#[test]
fn integers_agree_with_big_numbers_at_the_edges_of_a_word() {
    let edges = [0, 1, 6, 1 << 32, i64::MAX.into(), 1_i128 << 63, 3 << 70];
    let values = Vec::from_iter(edges.into_iter().flat_map(|it| [it, -it]).map(IBig::from));
    for (a, b) in values
        .iter()
        .flat_map(|a| values.iter().map(move |b| (a, b)))
    {
        let (x, y) = (Int::from(a.clone()), Int::from(b.clone()));
        assert_eq!(
            [&x + &y, &x - &y, &x * &y],
            [a + b, a - b, a * b].map(Int::from)
        );
        assert_eq!(x.cmp(&y), a.cmp(b));
        if y.is_positive() {
            let remainder = &x - &(&x.div_floor(&y) * &y);
            assert!(Int::ZERO <= remainder && remainder < y, "{a} and {b}");
            assert!([&x, &y].iter().all(|it| it.is_multiple_of(&x.gcd(&y))));
        }
    }
}
