//! Finds ranking functions: one round of a lexicographic one, or the phases of a nested one.
//!
//! The unknown coefficients must fit the vertices and rays of the rules, which are found only as
//! they refute a candidate. That keeps the linear program far smaller than Farkas' lemma does.
//!
//! Gonnord, Monniaux and Radanne, "Synthesis of Ranking Functions using Extremal Counterexamples",
//! PLDI 2015. Ben-Amram and Genaim, "On Multiphase-Linear Ranking Functions", CAV 2017.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use lasso_its_checker::{Effect, Variable};
use rustc_hash::FxHashSet;

use crate::budget::Budget;
use crate::graph::{Graph, after, is_over, members};
use crate::integer::Int;
use crate::poly::{Monomial, Poly};
use crate::solver::{Context, Minimum, Point};

pub type Rank = lasso_its_checker::Rank<Poly>;

/// A function for each location.
pub type Functions = Vec<Poly>;

const MAX_PRODUCTS: usize = 8;
/// With more rules than these, one round tries to end as many as it can.
const FEW_RULES: usize = 6;
/// It stops trying after this many in a row.
const MAX_MISSES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Phases, of which the last is bounded where it falls. One phase is a plain rank.
    Phases(usize),
    /// A plain rank that differs between locations only by constants, and so has few unknowns.
    Uniform,
    /// A function that falls, with no bound.
    Falling,
}

/// The phases of a rank that no rule increases, and that suits at least one. The graph must be
/// strongly connected.
pub fn synthesize(graph: &Graph, shape: Shape, budget: &Budget) -> Option<Vec<Functions>> {
    let mut search = Search::new(graph, shape, budget)?;
    let rules = Vec::from_iter(0..graph.rules.len());
    let mut best: Option<(Vec<usize>, Context, Point)> = None;
    for &rule in &rules {
        budget.check()?;
        let (mut targets, program) = match &best {
            Some(_) if rules.len() <= FEW_RULES || search.phases > 1 => break,
            Some((targets, ..)) if rule > targets[targets.len() - 1] + MAX_MISSES => break,
            _ if !search.may_lower(rule) => continue,
            Some((targets, program, _)) => (targets.clone(), program.with([])),
            None => (Vec::new(), search.common.with([])),
        };
        targets.push(rule);
        if let Some((program, solution)) = search.solve(program, &targets, &[rule]) {
            best = Some((targets, program, solution));
        }
    }
    let solution = match best {
        Some((.., solution)) => solution,
        // A later phase may rise in a rule that lowers an earlier one.
        None if search.phases > 1 && rules.len() > 1 => {
            search.solve(Context::new(budget), &rules, &rules)?.1
        }
        None => return None,
    };
    Some(
        (0..search.phases)
            .map(|phase| search.functions(phase, &solution))
            .collect(),
    )
}

/// Proves what the functions do to each rule, and gives the rules that remain. With `ends_phase`,
/// a rule that lowers them with no bound remains only where they are negative.
pub fn apply(
    graph: &Graph,
    mut functions: Functions,
    ends_phase: bool,
    budget: &Budget,
) -> Option<(Rank, Graph)> {
    let mut cases = Vec::new();
    for rule in &graph.rules {
        let decrease = &functions[rule.from as usize] - &after(rule, &functions[rule.to as usize])?;
        let mut context = Context::of(&rule.guard, budget);
        let lowers = context.prove(&decrease.plus(-1));
        cases.push((rule, context, decrease, lowers));
    }
    if !ends_phase {
        let lowering = cases.iter().filter(|(.., lowers)| lowers.is_some());
        let least = lowering.filter_map(|(rule, context, ..)| {
            let (mut context, function) = (context.with([]), &functions[rule.from as usize]);
            context.saturate([function]);
            context.lower_bound(function)
        });
        let least = Poly::constant(least.min().unwrap_or_default());
        for &location in &graph.starts {
            functions[location as usize] = &functions[location as usize] - &least;
        }
    }
    let (mut effects, mut rules) = (Vec::new(), Vec::new());
    for (rule, mut context, decrease, lowers) in cases {
        let function = &functions[rule.from as usize];
        let is_bounded = lowers.as_ref().and_then(|_| context.prove(function));
        effects.push(match (lowers, is_bounded) {
            (Some(lowers), Some(is_bounded)) => Effect::Ends(lowers, is_bounded),
            (Some(lowers), None) if ends_phase => {
                let mut rule = rule.clone();
                rule.guard.push(function.complement());
                rules.push(rule);
                Effect::Lowers(lowers)
            }
            _ => {
                rules.push(rule.clone());
                Effect::Keeps(context.prove(&decrease)?)
            }
        });
    }
    Some((Rank { functions, effects }, graph.part(rules)))
}

/// What a rule must do to one phase.
#[derive(Clone, Copy)]
enum Demand {
    Keep(usize),
    /// By at least 1, less the phase before.
    Lower(usize),
    Bound(usize),
}

struct Relation<'a> {
    context: Context<'a>,
    /// The unknowns of the source's function, and of the target's.
    unknowns: [Vec<usize>; 2],
    /// What those unknowns multiply.
    features: [Vec<Poly>; 2],
    samples: Vec<Point>,
}

impl Demand {
    /// The functions whose sum is bounded: each with its sign, its phase, and its end of the rule.
    fn summands(self) -> Vec<(Int, usize, usize)> {
        let (Self::Keep(phase) | Self::Lower(phase) | Self::Bound(phase)) = self;
        let mut summands = vec![(Int::ONE, phase, 0)];
        if !matches!(self, Self::Bound(_)) {
            summands.push((Int::from(-1), phase, 1));
        }
        if let Self::Lower(1..) = self {
            summands.push((Int::ONE, phase - 1, 0));
        }
        summands
    }
}

struct Search<'a> {
    budget: &'a Budget<'a>,
    phases: usize,
    is_bounded: bool,
    /// For each location, the unknowns of one phase and what they multiply.
    unknowns: Vec<Vec<usize>>,
    features: Vec<Vec<Poly>>,
    unknown_count: usize,
    /// The last solution that no rule has refuted.
    verified: Option<Point>,
    relations: Vec<Relation<'a>>,
    /// The constraints so far that no rule increases a phase.
    common: Context<'a>,
}

impl<'a> Search<'a> {
    fn new(graph: &Graph, shape: Shape, budget: &'a Budget<'a>) -> Option<Self> {
        budget.spend(3 * graph.size());
        let features = features_by_location(graph);
        let (mut distinct, mut unknowns) = (IndexSet::new(), Vec::<Vec<usize>>::new());
        for (location, own) in features.iter().enumerate() {
            let owner =
                |it: &Poly| (shape != Shape::Uniform || it.is_constant()).then_some(location);
            unknowns.push(
                own.iter()
                    .map(|it| distinct.insert_full((owner(it), it)).0)
                    .collect(),
            );
        }
        let unknown_count = distinct.len();
        let mut relations = Vec::new();
        for rule in &graph.rules {
            let [from, to] = [rule.from, rule.to].map(|it| unknowns[it as usize].clone());
            let before = features[rule.from as usize].clone();
            let later = features[rule.to as usize].iter().map(|it| after(rule, it));
            let later = later.collect::<Option<Vec<_>>>()?;
            let mut context = Context::of(&rule.guard, budget);
            context.saturate(before.iter().chain(&later));
            let samples = Vec::from_iter(context.relaxation()?.then(|| context.point()));
            relations.push(Relation {
                context,
                unknowns: [from, to],
                features: [before, later],
                samples,
            });
        }
        Some(Self {
            budget,
            phases: if let Shape::Phases(count) = shape {
                count
            } else {
                1
            },
            is_bounded: shape != Shape::Falling,
            unknowns,
            features,
            unknown_count,
            verified: None,
            relations,
            common: Context::new(budget),
        })
    }

    fn demands(&self, is_target: bool) -> Vec<Demand> {
        let each = if is_target {
            Demand::Lower
        } else {
            Demand::Keep
        };
        let bound = (is_target && self.is_bounded).then_some(Demand::Bound(self.phases - 1));
        (0..self.phases).map(each).chain(bound).collect()
    }

    fn unknown(&self, phase: usize, index: usize) -> Variable {
        (phase * self.unknown_count + index) as Variable
    }

    /// A quick test on the common constraints, whose tableau stays warm from rule to rule.
    fn may_lower(&mut self, rule: usize) -> bool {
        let Some(sample) = self.relations[rule].samples.first() else {
            return true;
        };
        let shortfall = -&self.constraint(rule, Demand::Lower(0), sample);
        self.common.lower_bound(&shortfall).is_none()
    }

    /// Refines the program until its solution suits the targets, of which `added` are new to it.
    fn solve(
        &mut self,
        mut program: Context<'a>,
        targets: &[usize],
        added: &[usize],
    ) -> Option<(Context<'a>, Point)> {
        for &rule in added {
            for sample in &self.relations[rule].samples {
                for demand in self.demands(true) {
                    program.assume(self.constraint(rule, demand, sample));
                }
            }
        }
        loop {
            self.budget.check()?;
            program.relaxation().filter(|is_feasible| *is_feasible)?;
            let (solution, mut refutations) = (program.point(), FxHashSet::default());
            let is_new = self.verified.as_ref() != Some(&solution);
            for rule in (0..self.relations.len()).filter(|it| is_new || added.contains(it)) {
                for demand in self.demands(targets.contains(&rule)) {
                    let Some(sample) = self.counterexample(rule, demand, &solution) else {
                        continue;
                    };
                    let constraint = self.constraint(rule, demand, &sample);
                    self.relations[rule].samples.push(sample);
                    if !refutations.insert(constraint.clone()) {
                        continue;
                    }
                    if let Demand::Keep(_) = demand {
                        self.common.assume(constraint.clone());
                    }
                    program.assume(constraint);
                }
            }
            if refutations.is_empty() {
                self.verified = Some(solution.clone());
                return self.budget.check().map(|()| (program, solution));
            }
        }
    }

    /// What the demand at one vertex or ray asks of the unknowns.
    fn constraint(&self, rule: usize, demand: Demand, sample: &Point) -> Poly {
        let (relation, mut terms) = (&self.relations[rule], Vec::new());
        for (sign, phase, end) in demand.summands() {
            self.budget.spend(8 * relation.features[end].len());
            for (&index, feature) in relation.unknowns[end].iter().zip(&relation.features[end]) {
                let value = sample.apply(feature);
                if !value.is_zero() {
                    terms.push((Monomial::of(self.unknown(phase, index)), &sign * &value));
                }
            }
        }
        match demand {
            Demand::Lower(_) => Poly::new(terms, -sample.denominator()),
            _ => Poly::new(terms, Int::ZERO),
        }
    }

    fn function(
        &self,
        phase: usize,
        unknowns: &[usize],
        features: &[Poly],
        solution: &Point,
    ) -> Poly {
        self.budget.spend(4 + 2 * features.len());
        let mut sum = Poly::default();
        for (&index, feature) in unknowns.iter().zip(features) {
            let coefficient = solution.numerator(self.unknown(phase, index));
            if !coefficient.is_zero() {
                sum = sum.plus_scaled(&coefficient, feature);
                self.budget.spend(sum.size());
            }
        }
        sum
    }

    fn functions(&self, phase: usize, solution: &Point) -> Functions {
        let locations = self.unknowns.iter().zip(&self.features);
        locations
            .map(|(unknowns, features)| self.function(phase, unknowns, features, solution))
            .collect()
    }

    fn counterexample(&mut self, rule: usize, demand: Demand, solution: &Point) -> Option<Point> {
        let (relation, mut sum) = (&self.relations[rule], Poly::default());
        for (sign, phase, end) in demand.summands() {
            let (unknowns, features) = (&relation.unknowns[end], &relation.features[end]);
            sum = sum.plus_scaled(&sign, &self.function(phase, unknowns, features, solution));
        }
        let context = &mut self.relations[rule].context;
        match (context.minimum(&sum), demand) {
            (Minimum::Unbounded(ray), _) => Some(ray),
            (Minimum::Finite(least), Demand::Keep(_)) if least.is_negative() => {
                Some(context.point())
            }
            (Minimum::Finite(least), Demand::Lower(_)) if !least.is_positive() => {
                Some(context.point())
            }
            _ => None,
        }
    }
}

/// 1, the live variables, and the products in the guards.
fn features_by_location(graph: &Graph) -> Vec<Vec<Poly>> {
    let (live, incoming) = (graph.live(&vec![true; graph.locations()]), graph.incoming());
    let conditions = graph.rules.iter().flat_map(|rule| &rule.guard);
    let products = BTreeSet::from_iter(conditions.flat_map(Poly::products));
    let mut features = vec![Vec::new(); graph.locations()];
    for location in graph.starts.iter().map(|it| *it as usize) {
        let products = products.iter().map(|it| Poly::monomial((*it).clone()));
        let mut own = Vec::from_iter(
            products
                .filter(|it| is_over(it, &live[location]))
                .take(MAX_PRODUCTS),
        );
        own.extend(members(&live[location]).map(Poly::variable));
        own.push(Poly::constant(1));
        own.retain(|it| {
            incoming[location]
                .iter()
                .all(|rule| after(&graph.rules[*rule], it).is_some())
        });
        features[location] = own;
    }
    features
}
