//! Groups against their listed elements, and canonical forms against permuted copies.

use std::collections::BTreeSet;
use std::sync::Arc;

use lasso_engine::model::symmetry::{Permutation, Point};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use super::group::{PermutationGroup, PointSet};
use super::refinement::canonical_form;
use crate::eval::{Evaluation, Evaluator, Host, Properties, Runtime};
use crate::state::{Layout, Shape};
use crate::value::{Pool, Value, is_identical};

fn evaluator() -> Evaluator {
    let printer = Box::new(|_: &str| {});
    let runtime = Runtime {
        program: Box::leak(Box::default()),
        pool: Pool::leaked(),
        symbols: Default::default(),
        sources: Default::default(),
        natives: &[],
        host: Host::new(printer, Arc::default(), 0, false, Properties::new()),
    };
    Evaluator::new(
        Box::leak(Box::new(runtime)),
        Layout::leaked(Shape::default()),
    )
}

fn points(runtime: &Runtime, count: usize) -> PointSet {
    let names = (0..count).map(|number| format!("p{number}"));
    names.map(|name| runtime.symbols.model(&name)).collect()
}

fn shuffled(count: usize, random: &mut Random) -> Vec<Point> {
    let mut points = Vec::from_iter(0..count as Point);
    points.shuffle(random);
    points
}

/// With its generators, which are over all the points.
fn random_group(points: &PointSet, random: &mut Random) -> (PermutationGroup, Vec<Permutation>) {
    let count = points.len();
    let mut some = |most: usize| {
        let size = random.random_range(0..=most);
        shuffled(count, random)[..size].to_vec()
    };
    let sets = [some(4), some(2)];
    let given = [some(count), some(2)].map(|cycle| Permutation::rotation(count, &cycle));
    let group = PermutationGroup::generated(points, &sets, &given).unwrap();
    let pairs = sets.iter().flat_map(|set| set.windows(2));
    let swaps = pairs.map(|pair| Permutation::rotation(count, pair));
    (group, swaps.chain(given).collect())
}

fn closure(count: usize, generators: &[Permutation]) -> BTreeSet<Permutation> {
    let (mut all, mut pending) = (BTreeSet::new(), vec![Permutation::identity(count)]);
    while let Some(element) = pending.pop() {
        if all.insert(element.clone()) {
            pending.extend(generators.iter().map(|it| element.then(it)));
        }
    }
    all
}

fn graph<'a>(ev: &mut Evaluation<'a>, points: &PointSet, edges: &[(Point, Point)]) -> Value<'a> {
    let ends = |&(from, to): &(Point, Point)| [from, to].map(|it| points[it as usize].get());
    let edges = Vec::from_iter(edges.iter().map(|edge| ev.heap.tuple(&ends(edge))));
    ev.listed_set(edges).unwrap()
}

/// A sparse graph, and a function that gives each point one of two numbers.
fn random_value<'a>(ev: &mut Evaluation<'a>, points: &PointSet, random: &mut Random) -> Value<'a> {
    let (count, size) = (points.len(), random.random_range(0..=points.len()));
    let images = shuffled(count, random).into_iter();
    let edges = Vec::from_iter(images.zip(0..).take(size));
    let mut number = || Value::count(random.random_bool(0.2).into());
    let pairs = Vec::from_iter(points.iter().map(|point| (point.get(), number())));
    let parts = [graph(ev, points, &edges), ev.function_from(&pairs).unwrap()];
    ev.heap.tuple(&parts)
}

fn assert_canonical<'a>(
    group: &PermutationGroup,
    ev: &mut Evaluation<'a>,
    value: Value<'a>,
    others: &[Permutation],
) {
    let (permutation, form) = canonical_form(group, ev, value).unwrap();
    let image = group.permute(&permutation, ev, value).unwrap();
    assert!(is_identical(image, form), "{}", ev.show(value));
    for other in others {
        let copy = group.permute(other, ev, value).unwrap();
        let (_, own) = canonical_form(group, ev, copy).unwrap();
        assert!(is_identical(own, form), "{}", ev.show(value));
    }
}

#[test]
fn a_group_has_the_elements_that_its_generators_give() {
    let points = points(evaluator().runtime(), 6);
    for seed in 0..200 {
        let (group, generators) = random_group(&points, &mut Random::seed_from_u64(seed));
        let elements = BTreeSet::from_iter(group.elements());
        assert_eq!(elements.len(), closure(6, &generators).len(), "seed {seed}");
        assert_eq!(elements.len() as u64, group.order(), "seed {seed}");
        let generated = closure(group.points.len(), group.generators());
        assert_eq!(elements, generated, "seed {seed}");
    }
}

#[test]
fn a_subgroup_has_all_that_fixes_a_value() {
    let mut evaluator = evaluator();
    let points = points(evaluator.runtime(), 6);
    for seed in 0..200 {
        let random = &mut Random::seed_from_u64(seed);
        let (group, _) = random_group(&points, random);
        evaluator.trial(|ev| {
            let value = random_value(ev, &points, random);
            let mut fixes = |it: &Permutation| group.fixes(it, ev, value);
            let expected = group.elements().iter().filter(|it| fixes(it)).count();
            let subgroup = group.subgroup(&mut fixes).unwrap_or(group.clone());
            assert_eq!(subgroup.order(), expected as u64, "seed {seed}");
        });
    }
}

#[test]
fn an_orbit_has_one_canonical_form_which_is_in_it() {
    let mut evaluator = evaluator();
    let points = points(evaluator.runtime(), 6);
    for seed in 0..400 {
        let random = &mut Random::seed_from_u64(seed);
        let elements = |group: PermutationGroup| (group.elements(), group);
        let (elements, group) = elements(random_group(&points, random).0);
        let others = Vec::from_iter(elements.choose_multiple(random, 12).cloned());
        evaluator.trial(|ev| {
            let value = random_value(ev, &points, random);
            assert_canonical(&group, ev, value, &others);
            let (permutation, _) = canonical_form(&group, ev, value).unwrap();
            assert!(elements.contains(&permutation), "seed {seed}");
        });
    }
}

/// In each of these, refinement alone tells no two of the 24 points apart.
#[test]
fn regular_graphs_do_not_take_all_orders() {
    let mut evaluator = evaluator();
    let points = points(evaluator.runtime(), 24);
    let group = PermutationGroup::generated(&points, &[Vec::from_iter(0..24)], &[]).unwrap();
    let random = &mut Random::seed_from_u64(0);
    let others = [(); 3].map(|()| Permutation::from_iter(shuffled(24, random)));
    let mixed = [1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 6];
    for lengths in [&[2; 12][..], &[3; 8], &[24], &[12, 6, 6], &mixed] {
        let mut edges = Vec::new();
        for &length in lengths {
            let first = edges.len() as Point;
            edges.extend((0..length).map(|it| (first + it, first + (it + 1) % length)));
        }
        evaluator.trial(|ev| {
            let value = graph(ev, &points, &edges);
            assert_canonical(&group, ev, value, &others);
        });
    }
}
