//! Checks that one system can follow every run of another.

use std::collections::HashMap;

use crate::certificate::{Cover, Leaf, Tree};
use crate::implication::{Checked, Facts, equation, item, require};
use crate::polynomial::{Polynomial, Variable};
use crate::system::{Location, Rule, System};

/// Gives the new system.
pub fn check(system: &System, cover: &Cover) -> Checked<System> {
    require(cover.arity <= cover.width, "a cover is too narrow")?;
    let mut walk = Walk {
        cover,
        outgoing: HashMap::new(),
    };
    for rule in &system.rules {
        walk.outgoing.entry(rule.from).or_default().push(rule);
    }
    let entries = HashMap::<_, _>::from_iter(cover.entries.iter().map(|(at, tree)| (at, tree)));
    let is_entered = system.starts.iter().all(|it| entries.contains_key(it));
    require(is_entered, "a start is not covered")?;

    let mut starts = Vec::new();
    for (location, tree) in &cover.entries {
        starts.extend(walk.leaves(*location, &[], tree)?.iter().map(|it| it.node));
    }
    let mut rules = Vec::new();
    for (from, node) in (0..).zip(&cover.nodes) {
        for leaf in walk.leaves(node.location, &node.invariant, &node.tree)? {
            rules.push(Rule {
                from,
                to: leaf.node,
                guard: leaf.guard.clone(),
                update: leaf.update.clone(),
            });
        }
    }
    Ok(System { starts, rules })
}

struct Walk<'a> {
    cover: &'a Cover,
    outgoing: HashMap<Location, Vec<&'a Rule>>,
}

/// Where a path through a tree has led.
struct Position {
    location: Location,
    depth: u32,
    state: Vec<Option<Polynomial>>,
}

impl<'a> Walk<'a> {
    fn leaves(
        &self,
        location: Location,
        invariant: &[Polynomial],
        tree: &'a Tree,
    ) -> Checked<Vec<&'a Leaf>> {
        let root = Position {
            location,
            depth: 0,
            state: Vec::new(),
        };
        let (mut facts, mut leaves) = (Facts(self.all_at(&root, invariant)?), Vec::new());
        self.descend(&root, &mut facts, tree, &mut leaves)?;
        Ok(leaves)
    }

    fn descend(
        &self,
        at: &Position,
        facts: &mut Facts,
        tree: &'a Tree,
        leaves: &mut Vec<&'a Leaf>,
    ) -> Checked {
        match tree {
            Tree::Absurd(proof) => facts.contradict(proof),
            Tree::Split(condition, holds, fails) => {
                facts.assuming([condition.clone()], |it| {
                    self.descend(at, it, holds, leaves)
                })?;
                let opposite = condition.complement();
                facts.assuming([opposite], |it| self.descend(at, it, fails, leaves))
            }
            Tree::Unfold(trees) => {
                let rules = self.outgoing.get(&at.location).map_or(&[][..], |it| it);
                require(rules.len() == trees.len(), "a rule is not unfolded")?;
                for (rule, tree) in rules.iter().zip(trees) {
                    let (guard, next) = (self.all_at(at, &rule.guard)?, self.after(at, rule)?);
                    facts.assuming(guard, |it| self.descend(&next, it, tree, leaves))?;
                }
                Ok(())
            }
            Tree::Enter(leaf) => {
                leaves.push(leaf);
                facts.imply_all(&self.goals(at, leaf)?, &leaf.proofs)
            }
        }
    }

    fn after(&self, at: &Position, rule: &Rule) -> Checked<Position> {
        let values = rule.update.iter();
        let values = values.map(|value| value.as_ref().map(|it| self.at(at, it)).transpose());
        Ok(Position {
            location: rule.to,
            depth: at.depth + 1,
            state: values.collect::<Checked<_>>()?,
        })
    }

    fn goals(&self, at: &Position, leaf: &Leaf) -> Checked<Vec<Polynomial>> {
        let (node, arity) = (item(&self.cover.nodes, leaf.node)?, self.cover.arity);
        require(node.location == at.location, "a node is elsewhere")?;
        require(leaf.update.len() <= arity as usize, "an update is too long")?;
        let witness = |variable: Variable| match variable.checked_sub(arity) {
            Some(index) => item(&leaf.witnesses, index).cloned().unwrap_or_default(),
            None => Polynomial::variable(variable),
        };
        let mut goals = self.all_at(at, &node.invariant)?;
        goals.extend(leaf.guard.iter().map(|it| it.substitute(witness)));
        for (variable, value) in (0..).zip(&leaf.update) {
            if let Some(value) = value {
                let actual = self.at(at, &Polynomial::variable(variable))?;
                goals.extend(equation(&actual, &value.substitute(witness)));
            }
        }
        Ok(goals)
    }

    /// A polynomial over the state at a position, in the variables of the tree.
    fn at(&self, at: &Position, polynomial: &Polynomial) -> Checked<Polynomial> {
        let width = self.cover.width;
        let fits = width.checked_mul(at.depth + 1).is_some();
        let is_narrow = polynomial.variables().all(|variable| variable < width);
        require(fits && is_narrow, "a cover is too narrow")?;
        let value = |variable: Variable| match at.state.get(variable as usize) {
            Some(Some(value)) => value.clone(),
            _ => Polynomial::variable(at.depth * width + variable),
        };
        Ok(polynomial.substitute(value))
    }

    fn all_at(&self, at: &Position, polynomials: &[Polynomial]) -> Checked<Vec<Polynomial>> {
        polynomials.iter().map(|it| self.at(at, it)).collect()
    }
}
