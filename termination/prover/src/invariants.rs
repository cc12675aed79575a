//! Polyhedral invariants: for each location, a lower bound in each of some directions.
//!
//! Sankaranarayanan, Sipma and Manna, "Scalable Analysis of Linear Systems using Mathematical
//! Programming", VMCAI 2005. The directions come from the rules, and widening is to thresholds.

use std::collections::{BTreeMap, BTreeSet};

use crate::budget::Budget;
use crate::cover::{Choice, Cover, cover};
use crate::elimination::{domain, image, irredundant};
use crate::graph::{Graph, Rule, Variables, after, is_over, members};
use crate::integer::Int;
use crate::poly::Poly;
use crate::solver::Context;

const MAX_DIRECTIONS: usize = 400;
const MAX_TERMS: usize = 4;
/// All sums and differences of two variables are tried at a location that has no more than these.
const MAX_PAIRED: usize = 12;
/// How often a loop may weaken a bound before it is widened.
const DELAY: u32 = 2;
const MAX_WEAKENINGS: u32 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Directions {
    /// Those of variables, which gives intervals.
    Axes,
    /// Also of the guards and images of the rules.
    Few,
    /// Also of pairs of variables, and of what a loop conserves.
    Many,
}

/// The system with invariants in its guards, and without the rules that they exclude.
pub fn strengthen(
    graph: &Graph,
    directions: Directions,
    budget: &Budget,
) -> Option<(Cover, Graph)> {
    let invariants = Analysis::new(graph, directions, budget)?.run()?;
    cover(graph, usize::MAX, budget, &mut |at| {
        Choice::Enter(invariants[at.location as usize].clone(), 0)
    })
}

struct Bound {
    condition: Poly,
    weakenings: u32,
}

struct Analysis<'a> {
    graph: &'a Graph,
    directions: Directions,
    budget: &'a Budget<'a>,
    matters: Vec<bool>,
    live: Vec<Variables>,
    outgoing: Vec<Vec<usize>>,
    /// For each direction that the rules have, the constants that they have it with.
    thresholds: BTreeMap<Poly, BTreeSet<Int>>,
    /// `None` where no run has arrived yet.
    bounds: Vec<Option<Vec<Bound>>>,
}

impl<'a> Analysis<'a> {
    fn new(graph: &'a Graph, directions: Directions, budget: &'a Budget<'a>) -> Option<Self> {
        let matters = graph.leading_to_loops();
        let live = graph.live(&matters);
        let mut thresholds = BTreeMap::<Poly, BTreeSet<Int>>::new();
        for rule in graph.rules.iter().filter(|rule| matters[rule.to as usize]) {
            budget.check()?;
            let mut conditions = domain(rule, graph.arity, budget);
            conditions.extend(image(rule, &[], &live[rule.to as usize], budget));
            conditions.retain(|it| it.is_linear() && (1..=MAX_TERMS).contains(&it.terms().len()));
            for condition in conditions
                .iter()
                .flat_map(|it| [it.clone(), it.complement()])
            {
                let constants = thresholds.entry(condition.direction()).or_default();
                constants.extend([condition.plus(1).constant, condition.constant]);
            }
        }
        Some(Self {
            graph,
            directions,
            budget,
            matters,
            live,
            outgoing: graph.outgoing(),
            thresholds,
            bounds: graph.origins.iter().map(|_| None).collect(),
        })
    }

    fn run(mut self) -> Option<Vec<Vec<Poly>>> {
        let (graph, heights) = (self.graph, self.graph.heights());
        let mut pending = BTreeSet::new();
        for &start in &graph.starts {
            self.bounds[start as usize] = Some(Vec::new());
            pending.insert((heights[start as usize], start as usize));
        }
        let mut invariants = vec![Vec::new(); graph.locations()];
        while let Some((height, from)) = pending.pop_last() {
            let bounds = self.bounds[from].iter().flatten();
            invariants[from] =
                irredundant(bounds.map(|it| it.condition.clone()).collect(), self.budget);
            let source = Context::of(&invariants[from], self.budget);
            for index in self.outgoing[from].clone() {
                self.budget.check()?;
                let (rule, to) = (&graph.rules[index], graph.rules[index].to as usize);
                let mut context = source.with(rule.guard.iter().cloned());
                if !self.matters[to] || context.refute().is_some() {
                    continue;
                }
                context.saturate(rule.update.iter().flatten());
                let has_changed = match self.bounds[to] {
                    None => self.arrive(rule, &invariants[from], &mut context),
                    Some(_) => self.weaken(rule, &mut context, heights[to] >= height),
                };
                if has_changed {
                    pending.insert((heights[to], to));
                }
            }
        }
        self.budget.check().map(|()| invariants)
    }

    /// The first arrival fixes the directions.
    fn arrive(&mut self, rule: &Rule, before: &[Poly], context: &mut Context<'_>) -> bool {
        let mut bounds = Vec::new();
        for direction in self.candidates(rule, before) {
            if let Some(least) = after(rule, &direction).and_then(|it| context.lower_bound(&it)) {
                bounds.push(Bound {
                    condition: direction.with_constant(-&least),
                    weakenings: 0,
                });
            }
        }
        self.bounds[rule.to as usize] = Some(bounds);
        true
    }

    fn candidates(&self, rule: &Rule, before: &[Poly]) -> Vec<Poly> {
        let live = &self.live[rule.to as usize];
        let variables = Vec::from_iter(members(live).map(Poly::variable));
        if self.directions == Directions::Axes {
            return variables.into_iter().flat_map(|it| [-&it, it]).collect();
        }
        let mut forms = variables.clone();
        forms.extend(
            image(rule, before, live, self.budget)
                .iter()
                .map(Poly::direction),
        );
        if self.directions == Directions::Many {
            forms.extend(self.conserved(rule.to as usize, &forms));
            for (index, left) in variables.iter().enumerate().take(MAX_PAIRED) {
                forms.extend(
                    variables[..index]
                        .iter()
                        .flat_map(|it| [left - it, left + it]),
                );
            }
        }
        forms.extend(
            self.thresholds
                .keys()
                .filter(|it| is_over(it, live))
                .cloned(),
        );
        forms.extend(
            before
                .iter()
                .map(Poly::direction)
                .filter(|it| is_over(it, live)),
        );
        forms.retain(|it| (1..=MAX_TERMS + 1).contains(&it.terms().len()));
        self.budget.spend(self.thresholds.len() + 40 * forms.len());
        let both = forms.into_iter().flat_map(|form| [-&form, form]);
        let mut directions = Vec::from_iter(BTreeSet::from_iter(both));
        directions.sort_by_key(|it| it.terms().len());
        directions.truncate(MAX_DIRECTIONS.max(2 * variables.len()));
        directions
    }

    /// Combinations of two forms whose changes cancel in a rule from the location.
    fn conserved(&self, location: usize, forms: &[Poly]) -> Vec<Poly> {
        let mut conserved = BTreeSet::new();
        for rule in self.outgoing[location]
            .iter()
            .map(|it| &self.graph.rules[*it])
        {
            let changes = forms
                .iter()
                .filter_map(|it| Some((it, &after(rule, it)? - it)));
            let steady = changes.filter(|(_, change)| change.is_constant() && !change.is_zero());
            let steady = Vec::from_iter(steady.take(MAX_PAIRED));
            self.budget.spend(20 * (forms.len() + steady.len().pow(2)));
            for (index, (left, a)) in steady.iter().enumerate() {
                for (right, b) in &steady[..index] {
                    conserved.insert((&(*left * b) - &(*right * a)).direction());
                }
            }
        }
        conserved.into_iter().collect()
    }

    fn weaken(&mut self, rule: &Rule, context: &mut Context<'_>, closes_loop: bool) -> bool {
        let (mut has_changed, thresholds) = (false, &self.thresholds);
        let bounds = self.bounds[rule.to as usize].get_or_insert_default();
        bounds.retain_mut(|bound| {
            self.budget.spend(2 * bound.condition.size());
            let least = after(rule, &bound.condition).and_then(|it| context.lower_bound(&it));
            if least.as_ref().is_some_and(|it| !it.is_negative()) {
                return true;
            }
            has_changed = true;
            bound.weakenings += u32::from(closes_loop);
            let mut constant = least.map(|it| &bound.condition.constant - &it);
            if closes_loop && bound.weakenings > DELAY {
                let known = thresholds
                    .get(&bound.condition.direction())
                    .into_iter()
                    .flatten();
                let known = known.cloned().chain([-1, 0, 1].map(Int::from));
                constant = constant.and_then(|needed| known.filter(|it| *it >= needed).min());
            }
            let constant = constant.filter(|_| bound.weakenings <= MAX_WEAKENINGS);
            constant.map(|it| bound.condition.constant = it).is_some()
        });
        has_changed
    }
}
