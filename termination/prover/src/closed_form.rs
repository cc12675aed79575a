//! Loops with one polynomial update, whose guards are sums of exponentials in the number of laps.
//!
//! Let `T` be the update and `g` a guard. If `(T - λₙ)…(T - λ₁) g = 0` with `λ₁ ≤ … ≤ λₙ`, then the
//! last of `g, (T - λ₁) g, …` that is not zero keeps its sign, and in the end gives it to all
//! before. That is the closed form's leading term, found without writing the rest down.
//!
//! Hark, Frohn and Giesl, "Termination of Triangular Polynomial Loops", FMSD 2023.

use crate::budget::Budget;
use crate::elimination::{MAX_SIZE, domain};
use crate::graph::{Graph, after};
use crate::integer::Int;
use crate::poly::Poly;
use crate::solver::Context;

pub type Dominance = lasso_its_checker::Dominance<Poly>;

const MAX_ORDER: usize = 14;
const MAX_DEGREE: usize = 12;
const MAX_EIGENVALUE: i32 = 4096;
/// The orders of the rotations that integer matrices of two rows have, and their doubles.
const PERIODS: [u32; 5] = [2, 3, 4, 6, 8];

pub enum Advice {
    /// The eigenvalues of this many laps are natural numbers.
    Unroll(u32),
    /// The sign of this never changes, and decides whether a guard fails.
    Split(Poly),
    Dominates(Dominance, Graph),
}

/// The next step towards showing that a guard fails in the end.
pub fn advise(graph: &Graph, budget: &Budget) -> Option<Advice> {
    if graph.starts.len() > 1 {
        return None;
    }
    let mut guards = Vec::from_iter(
        graph
            .rules
            .iter()
            .flat_map(|it| domain(it, graph.arity, budget)),
    );
    guards.sort_by(|a, b| b.degree().cmp(&a.degree()).then_with(|| a.cmp(b)));
    guards.dedup();
    let mut period = None;
    for guard in &guards {
        budget.check()?;
        match layers(graph, guard, 1, budget) {
            Some(layers) => {
                if let Some(advice) = advise_on(graph, &layers, budget) {
                    return Some(advice);
                }
            }
            None => {
                let mut periods = PERIODS.into_iter();
                period = period
                    .or_else(|| periods.find(|it| layers(graph, guard, *it, budget).is_some()));
            }
        }
    }
    period.map(Advice::Unroll)
}

/// The value after one lap, if all rules agree on it.
fn next(graph: &Graph, function: &Poly, budget: &Budget) -> Option<Poly> {
    let mut values = graph.rules.iter().map(|rule| after(rule, function));
    let first = values.next()??;
    budget.spend(graph.rules.len() * first.size() * (1 + first.degree()));
    let is_modest = first.size() <= MAX_SIZE && first.degree() <= MAX_DEGREE;
    let is_common = is_modest && values.all(|it| it.as_ref() == Some(&first));
    (is_common && first.is_below(graph.arity)).then_some(first)
}

/// Each `gᵢ` with its `λ`, such that `period` laps take `gᵢ` to `λ·gᵢ + gᵢ₊₁`.
fn layers(graph: &Graph, guard: &Poly, period: u32, budget: &Budget) -> Option<Vec<(Poly, i32)>> {
    let advance = |it: &Poly| (0..period).try_fold(it.clone(), |it, _| next(graph, &it, budget));
    let (mut layers, mut layer) = (Vec::new(), guard.clone());
    for eigenvalue in natural_roots(annihilator(guard, advance)?, budget)? {
        let following = advance(&layer)?.plus_scaled(&Int::from(-eigenvalue), &layer);
        layers.push((std::mem::replace(&mut layer, following), eigenvalue));
    }
    Some(layers)
}

/// The coefficients of the first linear dependence among `g, T g, T² g, …`.
fn annihilator(guard: &Poly, advance: impl Fn(&Poly) -> Option<Poly>) -> Option<Vec<Int>> {
    let pivot = |of: &Poly, by: &Poly| match by.terms().first() {
        Some((monomial, _)) => of.coefficient_of(monomial),
        None => of.constant.clone(),
    };
    // Each reduced vector, and which combination of the powers it is, with variable `i` for `Tⁱ g`.
    let (mut basis, mut power) = (Vec::<(Poly, Poly)>::new(), guard.clone());
    for order in 0..MAX_ORDER as u32 {
        let (mut vector, mut combination) = (power.clone(), Poly::variable(order));
        for (earlier, its_combination) in &basis {
            let (keep, remove) = (pivot(earlier, earlier), -&pivot(&vector, earlier));
            let common = keep.gcd(&remove);
            let (keep, remove) = (keep.div_floor(&common), remove.div_floor(&common));
            vector = vector.scaled(&keep).plus_scaled(&remove, earlier);
            combination = combination
                .scaled(&keep)
                .plus_scaled(&remove, its_combination);
        }
        if vector.is_zero() {
            let combination = combination.tightened();
            return Some((0..=order).map(|it| combination.coefficient(it)).collect());
        }
        if vector.size() > 8 * MAX_SIZE {
            return None;
        }
        basis.push((vector, combination));
        power = advance(&power)?;
    }
    None
}

/// All roots in rising order, if they are natural numbers. The lowest coefficient comes first.
fn natural_roots(mut coefficients: Vec<Int>, budget: &Budget) -> Option<Vec<i32>> {
    let (mut roots, mut candidate) = (Vec::new(), 0);
    while coefficients.len() > 1 {
        let root = Int::from(candidate);
        if candidate > MAX_EIGENVALUE || root > coefficients[0].abs() {
            return None;
        }
        budget.spend(2 * coefficients[0].cost());
        if candidate > 0 && !coefficients[0].is_multiple_of(&root) {
            candidate += 1;
            continue;
        }
        // Horner's scheme leaves the remainder, and then the quotient.
        let mut divided = coefficients.clone();
        for index in (0..divided.len() - 1).rev() {
            divided[index] = &divided[index] + &(&root * &divided[index + 1]);
        }
        if divided.remove(0).is_zero() {
            roots.push(candidate);
            coefficients = divided;
        } else {
            candidate += 1;
        }
    }
    Some(roots)
}

fn advise_on(graph: &Graph, layers: &[(Poly, i32)], budget: &Budget) -> Option<Advice> {
    let mut contexts = Vec::from_iter(graph.rules.iter().map(|it| Context::of(&it.guard, budget)));
    let mut holds = |goal: Poly| contexts.iter_mut().all(|it| it.prove(&goal).is_some());
    let mut leading = layers.len().checked_sub(1)?;
    while !holds(layers[leading].0.complement()) {
        let layer = &layers[leading].0;
        if holds(layer.plus(-1)) {
            return None;
        }
        if !(holds(layer.clone()) && holds(-layer)) {
            return Some(Advice::Split(layer.clone()));
        }
        leading = leading.checked_sub(1)?;
    }
    let open = (0..leading)
        .rev()
        .find(|it| !holds(layers[*it].0.complement()))?;
    let ((slower, eigenvalue), faster) = (layers[open].clone(), -&layers[open + 1].0);
    let factor = Int::from(eigenvalue.max(1));
    let (mut proofs, mut rules) = (Vec::new(), graph.rules.clone());
    for (rule, context) in rules.iter_mut().zip(&mut contexts) {
        proofs.push(context.prove_all(&[
            faster.plus(-1),
            &after(rule, &faster)? - &faster.scaled(&factor),
            &(&slower.scaled(&factor) - &faster) - &after(rule, &slower)?,
        ])?);
        rule.guard.push(slower.complement());
    }
    let step = Dominance {
        factor: eigenvalue.max(1) as u32,
        faster,
        slower,
        proofs,
    };
    Some(Advice::Dominates(step, graph.part(rules)))
}
