//! The attempts to prove termination, which differ in what they learn from the start of the run.

use lasso_its_checker::Location;

use crate::budget::Budget;
use crate::cover::Cover;
use crate::graph::Graph;
use crate::invariants::{Directions, strengthen};
use crate::loops::{Allowance, Loops, Termination};
use crate::refinement::{self, Refined};

const MAX_PATHS: usize = 8;

/// One step from the original system towards the one whose loops are ranked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preparation {
    Simplify,
    Chain,
    /// Only where that makes no more rules.
    ChainLightly,
    Intervals,
    FewInvariants,
    ManyInvariants,
    ByLastRule,
    ByPredicates,
    /// With this many values of a variable at one location.
    ByConstants(usize),
}

pub struct Prover<'a> {
    original: &'a Graph,
    budget: &'a Budget<'a>,
    loops: Loops<'a>,
    /// What each sequence of preparations has given.
    prepared: Vec<(Vec<Preparation>, Refined)>,
    /// For each original location, whether an infinite run might pass it again and again.
    pub suspects: Vec<bool>,
}

impl<'a> Prover<'a> {
    pub fn new(original: &'a Graph, budget: &'a Budget<'a>) -> Self {
        Self {
            original,
            budget,
            loops: Loops::new(budget),
            prepared: Vec::new(),
            suspects: vec![true; original.locations()],
        }
    }

    pub fn attempt(
        &mut self,
        preparations: &[Preparation],
        refinements: u32,
    ) -> Option<Termination> {
        let (mut covers, mut graph) = (Vec::<Cover>::new(), self.original.clone());
        for count in 1..=preparations.len() {
            let cover;
            (cover, graph) = self.prepare(&preparations[..count], &graph)?;
            covers.push(cover);
        }
        self.loops.suspects.clear();
        let Some(argument) = self.loops.prove(&graph, Allowance::new(refinements)) else {
            if refinements == 0 && !self.budget.is_exhausted() {
                self.narrow_suspects();
            }
            return None;
        };
        let covers = covers.into_iter().rev();
        Some(covers.fold(argument, |rest, cover| {
            Termination::Cover(cover, Box::new(rest))
        }))
    }

    /// Attempts keep different locations, so their suspects cannot be intersected.
    fn narrow_suspects(&mut self) {
        let mut suspects = vec![false; self.suspects.len()];
        for &location in &self.loops.suspects {
            suspects[location as usize] = true;
        }
        let count = |set: &[bool]| set.iter().filter(|it| **it).count();
        if count(&suspects) <= count(&self.suspects) {
            self.suspects = suspects;
        }
    }

    /// Applies the last of the preparations to the result of the others.
    fn prepare(&mut self, preparations: &[Preparation], graph: &Graph) -> Refined {
        if let Some((_, known)) = self.prepared.iter().find(|(it, _)| it == preparations) {
            return known.clone();
        }
        let (budget, chosen) = (self.budget, self.around_suspects(graph));
        let refined = match preparations.last()? {
            Preparation::Simplify => refinement::simplify(graph, budget),
            Preparation::Chain => refinement::chain(graph, MAX_PATHS, budget),
            Preparation::ChainLightly => refinement::chain(graph, 1, budget),
            Preparation::Intervals => strengthen(graph, Directions::Axes, budget),
            Preparation::FewInvariants => strengthen(graph, Directions::Few, budget),
            Preparation::ManyInvariants => strengthen(graph, Directions::Many, budget),
            Preparation::ByLastRule => refinement::by_last_rule(graph, &chosen, budget),
            Preparation::ByPredicates => refinement::by_predicates(graph, &chosen, budget),
            Preparation::ByConstants(copies) => refinement::by_constants(graph, *copies, budget),
        };
        if refined.is_some() || !budget.is_exhausted() {
            self.prepared.push((preparations.to_vec(), refined.clone()));
        }
        refined
    }

    /// The locations of the components that have a suspect.
    fn around_suspects(&self, graph: &Graph) -> Vec<bool> {
        let (levels, mut has_suspect) = (graph.levels(), vec![false; graph.locations()]);
        let is_suspect = |origin: &Location| self.suspects[*origin as usize];
        for (level, origin) in levels.iter().zip(&graph.origins) {
            has_suspect[*level as usize] |= is_suspect(origin);
        }
        levels
            .iter()
            .map(|level| has_suspect[*level as usize])
            .collect()
    }
}
