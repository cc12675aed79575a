//! Proves that no run stays in a strongly connected component for ever, from wherever it begins.

use std::collections::BTreeMap;

use lasso_its_checker::Location;
use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::cases;
use crate::closed_form::{Advice, advise};
use crate::graph::{Graph, Rule};
use crate::invariants::{Directions, strengthen};
use crate::poly::Poly;
use crate::ranking::{Rank, Shape, apply, synthesize};
use crate::refinement::{self, Refined};

pub type Termination = lasso_its_checker::Termination<Poly>;

/// Rounds of ranking, and the rules that they leave.
type Ranked = (Vec<Rank>, Vec<Rule>);

const MAX_CASES: usize = 10;
/// Steps by closed forms and on irreversible cases are no guesses, so they have their own limit.
const MAX_SURE_STEPS: u32 = 40;

/// How much more a proof may reshape a loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Allowance {
    refinements: u32,
    sure_steps: u32,
}

impl Allowance {
    pub fn new(refinements: u32) -> Self {
        Self {
            refinements,
            sure_steps: if refinements > 0 { MAX_SURE_STEPS } else { 0 },
        }
    }
}

pub struct Loops<'a> {
    budget: &'a Budget<'a>,
    proved: FxHashMap<Vec<Rule>, Termination>,
    /// The rounds of ranking that make progress on a component, if any do.
    ranked: FxHashMap<Vec<Rule>, Option<Ranked>>,
    /// The original locations of the components that have not been proved.
    pub suspects: Vec<Location>,
}

impl<'a> Loops<'a> {
    pub fn new(budget: &'a Budget<'a>) -> Self {
        Self {
            budget,
            proved: FxHashMap::default(),
            ranked: FxHashMap::default(),
            suspects: Vec::new(),
        }
    }

    /// With no refinement allowed, it goes on after a failure, so as to find all suspects.
    pub fn prove(&mut self, graph: &Graph, allowance: Allowance) -> Option<Termination> {
        self.components(graph, allowance, allowance.refinements == 0)
    }

    fn components(
        &mut self,
        graph: &Graph,
        allowance: Allowance,
        goes_on: bool,
    ) -> Option<Termination> {
        self.budget.spend(2 * graph.size());
        let (levels, mut within) = (graph.levels(), BTreeMap::<u32, Vec<Rule>>::new());
        for rule in &graph.rules {
            if levels[rule.from as usize] == levels[rule.to as usize] {
                within
                    .entry(levels[rule.to as usize])
                    .or_default()
                    .push(rule.clone());
            }
        }
        let (count, mut parts) = (within.len(), Vec::new());
        for (level, rules) in within.into_iter().rev() {
            match self.component(&graph.part(rules), allowance, goes_on) {
                Some(argument) => parts.push((level, argument)),
                None if goes_on => {}
                None => return None,
            }
        }
        (parts.len() == count).then_some(Termination::Components { levels, parts })
    }

    fn component(
        &mut self,
        graph: &Graph,
        allowance: Allowance,
        goes_on: bool,
    ) -> Option<Termination> {
        if let Some(known) = self.proved.get(&graph.rules) {
            return Some(known.clone());
        }
        let argument = if let Some((ranks, rest)) = self.rank(graph) {
            let rest = self.components(&graph.part(rest), allowance, goes_on)?;
            let ranks = ranks.into_iter().rev();
            ranks.fold(rest, |rest, rank| Termination::Rank(rank, Box::new(rest)))
        } else {
            if goes_on {
                self.suspects
                    .extend(graph.starts.iter().map(|it| graph.origins[*it as usize]));
            }
            self.budget.check()?;
            self.reshape(graph, allowance)?
        };
        self.proved.insert(graph.rules.clone(), argument.clone());
        Some(argument)
    }

    fn rank(&mut self, graph: &Graph) -> Option<Ranked> {
        if let Some(known) = self.ranked.get(&graph.rules) {
            return known.clone();
        }
        let max_phases = match graph.rules.len() {
            0..=2 => 4,
            3..=12 => 3,
            13..=40 => 2,
            _ => 1,
        };
        let uniform = (graph.starts.len() > 1).then_some(Shape::Uniform);
        let mut shapes = uniform
            .into_iter()
            .chain((1..=max_phases).map(Shape::Phases));
        let found = shapes.find_map(|shape| self.rank_by(graph, shape));
        self.budget.check()?;
        self.ranked.insert(graph.rules.clone(), found.clone());
        found
    }

    fn rank_by(&self, graph: &Graph, shape: Shape) -> Option<Ranked> {
        self.budget.check()?;
        let (mut ranks, mut rest) = (Vec::new(), graph.clone());
        let all = synthesize(graph, shape, self.budget)?;
        let phases = all.len();
        for functions in all {
            let (rank, remaining) = apply(&rest, functions, ranks.len() + 1 < phases, self.budget)?;
            ranks.push(rank);
            rest = remaining;
        }
        (rest.rules.len() < graph.rules.len()).then_some((ranks, rest.rules))
    }

    fn reshape(&mut self, graph: &Graph, allowance: Allowance) -> Option<Termination> {
        if let Some(argument) = self.by_closed_form(graph, allowance) {
            return Some(argument);
        }
        if let Some(argument) = self.by_irreversible_case(graph, allowance) {
            return Some(argument);
        }
        let less = Allowance {
            refinements: allowance.refinements.checked_sub(1)?,
            ..allowance
        };
        let (budget, all) = (self.budget, vec![true; graph.locations()]);
        let by_cases = |this: &mut Self| {
            let cases = cases::promising(graph, budget);
            let mut cases = cases.iter().take(MAX_CASES);
            cases.find_map(|it| this.refined(refinement::by_cases(graph, it, budget), less))
        };
        self.refined(refinement::by_last_rule(graph, &all, budget), less)
            .or_else(|| self.after_a_phase(graph, less))
            .or_else(|| by_cases(self))
            .or_else(|| self.refined(refinement::by_predicates(graph, &all, budget), less))
            .or_else(|| self.covered(refinement::unroll(graph, 2, budget), less))
    }

    fn covered(&mut self, refined: Refined, allowance: Allowance) -> Option<Termination> {
        let (cover, graph) = refined?;
        let rest = self.components(&graph, allowance, false)?;
        Some(Termination::Cover(cover, Box::new(rest)))
    }

    /// New locations have invariants of their own.
    fn refined(&mut self, refined: Refined, allowance: Allowance) -> Option<Termination> {
        let (cover, graph) = refined?;
        let rest = self.covered(strengthen(&graph, Directions::Few, self.budget), allowance)?;
        Some(Termination::Cover(cover, Box::new(rest)))
    }

    /// Conditional termination: what falls for ever is negative in the end, which may be enough.
    fn after_a_phase(&mut self, graph: &Graph, allowance: Allowance) -> Option<Termination> {
        let functions = synthesize(graph, Shape::Falling, self.budget)?.pop()?;
        let (rank, rest) = apply(graph, functions, true, self.budget)?;
        let all = vec![true; graph.locations()];
        let rest = self.refined(
            refinement::by_last_rule(&rest, &all, self.budget),
            allowance,
        )?;
        Some(Termination::Rank(rank, Box::new(rest)))
    }

    fn by_irreversible_case(&mut self, graph: &Graph, allowance: Allowance) -> Option<Termination> {
        let less = Allowance {
            refinements: allowance.refinements.saturating_sub(1),
            sure_steps: allowance.sure_steps.checked_sub(MAX_SURE_STEPS / 4)?,
        };
        let condition = cases::irreversible(graph, self.budget)?;
        self.refined(refinement::by_cases(graph, &[condition], self.budget), less)
    }

    fn by_closed_form(&mut self, graph: &Graph, allowance: Allowance) -> Option<Termination> {
        let less = Allowance {
            refinements: 0,
            sure_steps: allowance.sure_steps.checked_sub(1)?,
        };
        let budget = self.budget;
        if graph.starts.len() > 1 && graph.loop_heads().iter().filter(|it| **it).count() == 1 {
            return self.covered(refinement::chain(graph, 4, budget), less);
        }
        match advise(graph, budget)? {
            Advice::Unroll(laps) => self.covered(refinement::unroll(graph, laps, budget), less),
            Advice::Split(layer) => self.covered(
                refinement::by_cases(graph, &cases::signs(&layer), budget),
                less,
            ),
            Advice::Dominates(step, rest) => {
                let rest = self.covered(refinement::simplify(&rest, budget), less)?;
                Some(Termination::Dominance(step, Box::new(rest)))
            }
        }
    }
}
