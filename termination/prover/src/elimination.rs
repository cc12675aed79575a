//! Removes variables and redundant conditions from a conjunction.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use lasso_its_checker::Variable;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::budget::Budget;
use crate::graph::{Rule, Variables, assigned, members};
use crate::integer::Int;
use crate::poly::{Monomial, Poly};
use crate::solver::Context;

/// A projection may trade two conditions for this many more.
const MAX_GROWTH: usize = 8;
/// Substitution stops short of making polynomials larger than this.
pub const MAX_SIZE: usize = 2000;

/// Tightened, with only the strongest condition in each direction.
pub fn normalized(conditions: impl IntoIterator<Item = Poly>) -> Vec<Poly> {
    let mut strongest = IndexMap::<Poly, Int, FxBuildHasher>::default();
    for mut condition in conditions.into_iter().map(|it| it.tightened()) {
        if !condition.is_true() {
            let constant = std::mem::take(&mut condition.constant);
            let known = strongest
                .entry(condition)
                .or_insert_with(|| constant.clone());
            *known = constant.min(known.clone());
        }
    }
    let restore = |(mut condition, constant): (Poly, Int)| {
        condition.constant = constant;
        condition
    };
    strongest.into_iter().map(restore).collect()
}

/// Solves the equations among the conditions for variables from `first` on, and substitutes the
/// solutions there and in `values`. This is exact, and needs only linear reasoning to justify.
pub fn solve_equations(
    conditions: &mut Vec<Poly>,
    values: &mut [&mut Poly],
    first: Variable,
    budget: &Budget,
) {
    loop {
        *conditions = normalized(std::mem::take(conditions));
        let all = || conditions.iter().chain(values.iter().map(|it| &**it));
        budget.spend(3 * all().map(Poly::size).sum::<usize>());
        let factors = all().flat_map(Poly::products).flat_map(Monomial::factors);
        let factors = FxHashSet::from_iter(factors.copied());
        let known = FxHashSet::from_iter(conditions.iter());
        let is_equation = |it: &Poly| !it.is_below(first) && known.contains(&-it);
        let equations =
            Vec::from_iter((0..conditions.len()).filter(|it| is_equation(&conditions[*it])));
        let mut has_changed = false;
        for index in equations.into_iter().take_while(|_| !budget.is_exhausted()) {
            let equation = &conditions[index];
            let unknowns = equation
                .variables()
                .filter(|it| *it >= first && !factors.contains(it));
            let Some(variable) = unknowns
                .filter(|it| equation.coefficient(*it).is_unit())
                .max()
            else {
                continue;
            };
            if let Some(solution) = equation.solved_for(variable) {
                budget.spend(conditions.len() + values.len());
                for poly in conditions
                    .iter_mut()
                    .chain(values.iter_mut().map(|it| &mut **it))
                {
                    poly.replace(variable, &solution);
                }
                has_changed = true;
            }
        }
        if !has_changed || budget.is_exhausted() {
            return;
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Projection {
    /// Keeps a variable if its removal would lose something, or make more conditions.
    Exact,
    /// Gives consequences that mention none of the variables.
    Complete,
}

/// Fourier-Motzkin elimination of the variables that are `unwanted`.
pub fn project(
    mut conditions: Vec<Poly>,
    unwanted: impl Fn(Variable) -> bool,
    projection: Projection,
    budget: &Budget,
) -> Vec<Poly> {
    let mut kept = BTreeSet::new();
    if projection == Projection::Exact {
        kept.extend(
            conditions
                .iter()
                .flat_map(Poly::products)
                .flat_map(Monomial::factors),
        );
    } else {
        conditions.retain(|it| {
            !it.products()
                .flat_map(Monomial::factors)
                .any(|it| unwanted(*it))
        });
    }
    loop {
        let mut counts = BTreeMap::<Variable, [usize; 2]>::new();
        for (monomial, coefficient) in conditions.iter().flat_map(Poly::terms) {
            let variable = monomial.factors()[0];
            if unwanted(variable) && !kept.contains(&variable) {
                counts.entry(variable).or_default()[usize::from(coefficient.is_negative())] += 1;
            }
        }
        budget.spend(8 * conditions.len());
        let growth =
            |[lower, upper]: [usize; 2]| (lower * upper) as isize - (lower + upper) as isize;
        let Some((variable, counts)) = counts.into_iter().min_by_key(|it| growth(it.1)) else {
            return normalized(conditions);
        };
        if budget.is_exhausted() {
            conditions.retain(|it| !it.variables().any(&unwanted));
            return conditions;
        }
        let bounds = conditions.extract_if(.., |it| it.mentions(variable));
        let (lower, upper): (Vec<_>, Vec<_>) =
            bounds.partition(|it| it.coefficient(variable).is_positive());
        let are_units =
            |bounds: &[Poly]| bounds.iter().all(|it| it.coefficient(variable).is_unit());
        let is_exact = growth(counts) <= 0 && (are_units(&lower) || are_units(&upper));
        if projection == Projection::Exact && !is_exact {
            kept.insert(variable);
            conditions.extend(lower.into_iter().chain(upper));
            continue;
        }
        let pairs = lower
            .iter()
            .flat_map(|low| upper.iter().map(move |high| (low, high)));
        let sums = pairs.map(|(low, high)| {
            let low_part = low.scaled(&high.coefficient(variable).abs());
            low_part.plus_scaled(&low.coefficient(variable), high)
        });
        let mut sums = normalized(sums);
        budget.spend(4 * sums.iter().map(Poly::size).sum::<usize>());
        sums.sort_by_key(|it| it.terms().len());
        sums.truncate(lower.len() + upper.len() + MAX_GROWTH);
        conditions.extend(sums);
    }
}

/// Without the conditions that follow from simpler ones.
pub fn irredundant(mut conditions: Vec<Poly>, budget: &Budget) -> Vec<Poly> {
    conditions.sort_by_key(|it| (it.degree(), it.terms().len()));
    let mut context = Context::new(budget);
    conditions.retain(|condition| {
        let is_new = condition.terms().len() == 1 || !context.implies(condition);
        if is_new {
            context.assume(condition.clone());
        }
        is_new
    });
    conditions
}

/// What the rule's guard says of the state before it.
pub fn domain(rule: &Rule, arity: Variable, budget: &Budget) -> Vec<Poly> {
    project(
        rule.guard.clone(),
        |it| it >= arity,
        Projection::Complete,
        budget,
    )
}

/// Linear facts about some variables after the rule, given its guard and `before`.
pub fn image(rule: &Rule, before: &[Poly], variables: &Variables, budget: &Budget) -> Vec<Poly> {
    let arity = variables.len() as Variable;
    let earlier = |poly: &Poly| poly.renamed(|it| it + arity);
    let mut conditions = Vec::from_iter(rule.guard.iter().chain(before).map(earlier));
    for variable in members(variables) {
        if let Some(value) = assigned(rule, variable) {
            let difference = &Poly::variable(variable) - &earlier(value);
            conditions.extend([-&difference, difference]);
        }
    }
    conditions.retain(Poly::is_linear);
    solve_equations(&mut conditions, &mut [], arity, budget);
    project(conditions, |it| it >= arity, Projection::Complete, budget)
}
