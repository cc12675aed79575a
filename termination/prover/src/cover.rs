//! Builds a system that can follow every run of another, with the proof of that.
//!
//! A policy says, wherever a path has arrived, whether it goes on, splits, or enters a node.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use lasso_its_checker::{Leaf, Location, Node, Variable};
use rustc_hash::FxBuildHasher;

use crate::budget::Budget;
use crate::elimination::{MAX_SIZE, Projection, irredundant, project, solve_equations};
use crate::graph::{Graph, Rule, Variables, members};
use crate::poly::Poly;
use crate::solver::Context;

pub type Cover = lasso_its_checker::Cover<Poly>;
type Tree = lasso_its_checker::Tree<Poly>;

const MAX_DEPTH: u32 = 400;
const MAX_DEGREE: usize = 10;

pub enum Choice {
    /// The node of this location that has this invariant and this tag.
    Enter(Vec<Poly>, usize),
    /// On a condition over the state here.
    Split(Poly),
    Unfold,
}

pub struct Arrival<'a> {
    pub location: Location,
    /// The number of steps since the last node.
    pub depth: u32,
    /// The last of those.
    pub rule: Option<usize>,
    pub context: Context<'a>,
    width: Variable,
    state: Vec<Option<Poly>>,
}

impl Arrival<'_> {
    /// A function of the state here, in the variables of the context.
    pub fn value(&self, function: &Poly) -> Poly {
        let value = function.substitute(|variable| match self.state.get(variable as usize) {
            Some(Some(value)) => value.clone(),
            _ => Poly::variable(self.depth * self.width + variable),
        });
        self.context.budget().spend(function.size() + value.size());
        value
    }

    pub fn implies(&mut self, condition: &Poly) -> bool {
        let goal = self.value(condition);
        self.context.implies(&goal)
    }

    fn assuming(&self, fact: Poly) -> Self {
        Self {
            context: self.context.with([fact]),
            state: self.state.clone(),
            ..*self
        }
    }

    fn after(&self, index: usize, rule: &Rule) -> Self {
        let state = rule.update.iter().map(|it| Some(self.value(it.as_ref()?)));
        Self {
            location: rule.to,
            depth: self.depth + 1,
            rule: Some(index),
            context: self
                .context
                .with(rule.guard.iter().map(|it| self.value(it))),
            width: self.width,
            state: state.collect(),
        }
    }

    fn can_go_on(&self) -> bool {
        let is_modest = |it: &Poly| it.size() <= MAX_SIZE && it.degree() <= MAX_DEGREE;
        self.depth < MAX_DEPTH && self.state.iter().flatten().all(is_modest)
    }
}

pub type Policy<'p> = &'p mut dyn FnMut(&mut Arrival<'_>) -> Choice;

/// `None` if a proof is not found, or if the new system would have over `max_rules` rules.
pub fn cover(
    graph: &Graph,
    max_rules: usize,
    budget: &Budget,
    policy: Policy<'_>,
) -> Option<(Cover, Graph)> {
    budget.spend(2 * graph.size());
    let matters = graph.leading_to_loops();
    let mut builder = Builder {
        graph,
        budget,
        policy,
        max_rules,
        width: graph.width(),
        outgoing: graph.outgoing(),
        live: graph.live(&matters),
        matters,
        nodes: IndexSet::default(),
        source: None,
        starts: BTreeSet::new(),
        rules: Vec::new(),
    };
    let mut entries = Vec::new();
    for &start in &graph.starts {
        entries.push((start, builder.decide(builder.root(start, &[]))?));
    }
    let mut nodes = Vec::new();
    while let Some((location, invariant, _)) = builder.nodes.get_index(nodes.len()).cloned() {
        builder.source = Some(nodes.len() as Location);
        let tree = builder.unfold(&builder.root(location, &invariant))?;
        nodes.push(Node {
            location,
            invariant,
            tree,
        });
    }
    let covering = Graph {
        arity: graph.arity,
        starts: builder.starts.into_iter().collect(),
        rules: builder.rules,
        origins: (nodes.iter().map(|it| graph.origins[it.location as usize])).collect(),
    };
    let cover = Cover {
        arity: graph.arity,
        width: builder.width,
        entries,
        nodes,
    };
    Some((cover, covering))
}

struct Builder<'a, 'p> {
    graph: &'a Graph,
    budget: &'a Budget<'a>,
    policy: Policy<'p>,
    max_rules: usize,
    width: Variable,
    outgoing: Vec<Vec<usize>>,
    /// Whether a location leads to a loop. Of the others only the control flow is kept.
    matters: Vec<bool>,
    live: Vec<Variables>,
    nodes: IndexSet<(Location, Vec<Poly>, usize), FxBuildHasher>,
    /// The node whose tree is being built, if it is not that of an entry.
    source: Option<Location>,
    starts: BTreeSet<Location>,
    rules: Vec<Rule>,
}

impl<'a> Builder<'a, '_> {
    fn root(&self, location: Location, invariant: &[Poly]) -> Arrival<'a> {
        Arrival {
            location,
            depth: 0,
            rule: None,
            context: Context::of(invariant, self.budget),
            width: self.width,
            state: Vec::new(),
        }
    }

    fn unfold(&mut self, at: &Arrival<'a>) -> Option<Tree> {
        let mut trees = Vec::new();
        for index in self.outgoing[at.location as usize].clone() {
            let rule = &self.graph.rules[index];
            trees.push(match self.matters[rule.to as usize] {
                true => self.decide(at.after(index, rule))?,
                false => self.leave(rule.to),
            });
        }
        Some(Tree::Unfold(trees))
    }

    fn decide(&mut self, mut at: Arrival<'a>) -> Option<Tree> {
        self.budget
            .check()
            .filter(|()| self.rules.len() <= self.max_rules)?;
        if let Some(proof) = at.context.refute() {
            return Some(Tree::Absurd(proof));
        }
        match (self.policy)(&mut at) {
            Choice::Enter(invariant, tag) => self.enter(at, invariant, tag),
            Choice::Split(condition) => {
                let condition = at.value(&condition);
                let holds = self.decide(at.assuming(condition.clone()))?;
                let fails = self.decide(at.assuming(condition.complement()))?;
                Some(Tree::Split(condition, Box::new(holds), Box::new(fails)))
            }
            Choice::Unfold if at.can_go_on() => self.unfold(&at),
            Choice::Unfold => self.enter(at, Vec::new(), 0),
        }
    }

    fn leave(&mut self, location: Location) -> Tree {
        if self.outgoing[location as usize].is_empty() {
            return Tree::Unfold(Vec::new());
        }
        let node = self.nodes.insert_full((location, Vec::new(), 0)).0 as Location;
        self.add(Leaf {
            node,
            guard: Vec::new(),
            update: Vec::new(),
            witnesses: Vec::new(),
            proofs: Vec::new(),
        })
    }

    fn enter(&mut self, mut at: Arrival<'a>, invariant: Vec<Poly>, tag: usize) -> Option<Tree> {
        let (arity, mut goals) = (
            self.graph.arity,
            Vec::from_iter(invariant.iter().map(|it| at.value(it))),
        );
        let live = Vec::from_iter(
            members(&self.live[at.location as usize]).filter(|_| self.source.is_some()),
        );
        let actual = Vec::from_iter(live.iter().map(|it| at.value(&Poly::variable(*it))));
        let (guard, values) = self.simplified(&at, actual.clone());
        goals.extend(guard.iter().cloned());
        for (actual, value) in actual.iter().zip(&values) {
            goals.extend([actual - value, value - actual]);
        }
        let proofs = at.context.prove_all(&goals)?;

        let variables = guard.iter().chain(&values).flat_map(Poly::variables);
        let fresh = Vec::from_iter(BTreeSet::from_iter(variables.filter(|it| *it >= arity)));
        let name = |it| {
            fresh
                .binary_search(&it)
                .map_or(it, |index| arity + index as Variable)
        };
        let mut update = vec![None; live.last().map_or(0, |last| *last as usize + 1)];
        for (variable, value) in live.iter().zip(&values) {
            update[*variable as usize] = Some(value.renamed(name));
        }
        let node = self.nodes.insert_full((at.location, invariant, tag)).0 as Location;
        Some(self.add(Leaf {
            node,
            guard: guard.iter().map(|it| it.renamed(name)).collect(),
            update,
            witnesses: fresh.iter().map(|it| Poly::variable(*it)).collect(),
            proofs,
        }))
    }

    /// The path's conditions and the values at its end, over as few variables as possible.
    fn simplified(&self, at: &Arrival<'_>, mut values: Vec<Poly>) -> (Vec<Poly>, Vec<Poly>) {
        let (arity, mut guard) = (
            self.graph.arity,
            Vec::from_iter(at.context.facts().cloned()),
        );
        solve_equations(
            &mut guard,
            &mut Vec::from_iter(&mut values),
            arity,
            self.budget,
        );
        let needed = BTreeSet::from_iter(values.iter().flat_map(Poly::variables));
        let is_unwanted = |it| it >= arity && !needed.contains(&it);
        let guard = project(guard, is_unwanted, Projection::Exact, self.budget);
        (irredundant(guard, self.budget), values)
    }

    fn add(&mut self, leaf: Leaf<Poly>) -> Tree {
        match self.source {
            Some(from) => self.rules.push(Rule {
                from,
                to: leaf.node,
                guard: leaf.guard.clone(),
                update: leaf.update.clone(),
            }),
            None => drop(self.starts.insert(leaf.node)),
        }
        Tree::Enter(leaf)
    }
}
