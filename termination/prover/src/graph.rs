//! A system as the search holds it, and what its control flow says.

use lasso_its_checker::{Location, System, Variable};

use crate::poly::Poly;

pub type Rule = lasso_its_checker::Rule<Poly>;

#[derive(Clone, Debug)]
pub struct Graph {
    /// The variables below this are the state. The others are chosen afresh by each rule.
    pub arity: Variable,
    pub starts: Vec<Location>,
    pub rules: Vec<Rule>,
    /// For each location, the one of the original system that it stands for.
    pub origins: Vec<Location>,
}

/// A set of the state's variables.
pub type Variables = Vec<bool>;

pub fn members(variables: &Variables) -> impl Iterator<Item = Variable> {
    (0..)
        .zip(variables)
        .filter(|(_, it)| **it)
        .map(|(variable, _)| variable)
}

pub fn is_over(poly: &Poly, variables: &Variables) -> bool {
    poly.variables()
        .all(|it| variables.get(it as usize) == Some(&true))
}

pub fn polynomials(rule: &Rule) -> impl Iterator<Item = &Poly> {
    rule.guard.iter().chain(rule.update.iter().flatten())
}

pub fn assigned(rule: &Rule, variable: Variable) -> Option<&Poly> {
    rule.update.get(variable as usize)?.as_ref()
}

/// The value of a function of the state after the rule, if the rule sets all that it reads.
pub fn after(rule: &Rule, function: &Poly) -> Option<Poly> {
    let is_set = function.variables().all(|it| assigned(rule, it).is_some());
    is_set.then(|| function.substitute(|it| assigned(rule, it).cloned().unwrap_or_default()))
}

/// Adds the state's variables that the polynomial reads, and says if one is new.
pub fn include(variables: &mut Variables, poly: &Poly) -> bool {
    let mut has_grown = false;
    for variable in poly.variables() {
        if let Some(is_in) = variables.get_mut(variable as usize) {
            has_grown |= !std::mem::replace(is_in, true);
        }
    }
    has_grown
}

impl Graph {
    pub fn new(system: &System) -> Self {
        let rules = Vec::from_iter(system.rules.iter().map(|rule| Rule {
            from: rule.from,
            to: rule.to,
            guard: rule.guard.iter().map(Poly::from).collect(),
            update: (rule.update.iter().map(|it| it.as_ref().map(Poly::from))).collect(),
        }));
        let ends = rules.iter().flat_map(|rule| [rule.from, rule.to]);
        let last = ends.chain(system.starts.iter().copied()).max().unwrap_or(0);
        Self {
            arity: rules
                .iter()
                .map(|it| it.update.len() as u32)
                .max()
                .unwrap_or(0),
            starts: system.starts.clone(),
            rules,
            origins: (0..=last).collect(),
        }
    }

    /// With other rules, and runs that may begin anywhere.
    pub fn part(&self, rules: Vec<Rule>) -> Self {
        let mut starts = Vec::from_iter(rules.iter().map(|rule| rule.from));
        starts.sort_unstable();
        starts.dedup();
        Self {
            arity: self.arity,
            starts,
            rules,
            origins: self.origins.clone(),
        }
    }

    pub fn locations(&self) -> usize {
        self.origins.len()
    }

    pub fn size(&self) -> usize {
        let sizes = self.rules.iter().flat_map(polynomials).map(Poly::size);
        sizes.sum::<usize>() + self.rules.len() * (8 + self.arity as usize) + self.locations()
    }

    /// More than any variable.
    pub fn width(&self) -> Variable {
        let variables = self
            .rules
            .iter()
            .flat_map(polynomials)
            .flat_map(Poly::variables);
        variables.max().map_or(0, |last| last + 1).max(self.arity)
    }

    /// The rules that leave each location.
    pub fn outgoing(&self) -> Vec<Vec<usize>> {
        self.grouped(|rule| rule.from)
    }

    pub fn incoming(&self) -> Vec<Vec<usize>> {
        self.grouped(|rule| rule.to)
    }

    fn grouped(&self, end: fn(&Rule) -> Location) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.locations()];
        for (index, rule) in self.rules.iter().enumerate() {
            groups[end(rule) as usize].push(index);
        }
        groups
    }

    /// The locations in the order in which a depth-first search from the starts, and then from all
    /// others, leaves them.
    pub fn postorder(&self) -> Vec<Location> {
        let (outgoing, mut order) = (self.outgoing(), Vec::new());
        let mut is_seen = vec![false; self.locations()];
        for root in self
            .starts
            .iter()
            .copied()
            .chain(0..self.locations() as Location)
        {
            let mut stack = Vec::new();
            let mut next = Some(root);
            loop {
                if let Some(location) = next.filter(|it| !is_seen[*it as usize]) {
                    is_seen[location as usize] = true;
                    stack.push((location, outgoing[location as usize].iter()));
                }
                let Some((location, rules)) = stack.last_mut() else {
                    break;
                };
                next = rules.next().map(|rule| self.rules[*rule].to);
                if next.is_none() {
                    order.push(*location);
                    stack.pop();
                }
            }
        }
        order
    }

    /// Each location's place in `postorder`. Every cycle has a rule that does not lower it.
    pub fn heights(&self) -> Vec<usize> {
        let mut heights = vec![0; self.locations()];
        for (height, location) in self.postorder().into_iter().enumerate() {
            heights[location as usize] = height;
        }
        heights
    }

    /// Locations of which every cycle has one.
    pub fn loop_heads(&self) -> Vec<bool> {
        let (heights, mut heads) = (self.heights(), vec![false; self.locations()]);
        for rule in &self.rules {
            heads[rule.to as usize] |= heights[rule.to as usize] >= heights[rule.from as usize];
        }
        heads
    }

    /// Numbers the strongly connected components so that no rule leads to a higher one (Kosaraju).
    pub fn levels(&self) -> Vec<u32> {
        let (incoming, mut levels) = (self.incoming(), vec![None; self.locations()]);
        for (level, root) in self.postorder().into_iter().enumerate().rev() {
            let mut pending = vec![root as usize];
            while let Some(location) = pending.pop() {
                if levels[location].is_none() {
                    levels[location] = Some(level as u32);
                    pending.extend(
                        incoming[location]
                            .iter()
                            .map(|it| self.rules[*it].from as usize),
                    );
                }
            }
        }
        levels.into_iter().flatten().collect()
    }

    /// The locations from which one of the targets can be reached.
    pub fn leading_to(&self, targets: &[bool]) -> Vec<bool> {
        let (incoming, mut leads) = (self.incoming(), vec![false; self.locations()]);
        let mut pending = Vec::from_iter((0..self.locations()).filter(|it| targets[*it]));
        while let Some(location) = pending.pop() {
            if !std::mem::replace(&mut leads[location], true) {
                pending.extend(
                    incoming[location]
                        .iter()
                        .map(|it| self.rules[*it].from as usize),
                );
            }
        }
        leads
    }

    /// The locations from which a cycle can be reached. Every run from another one is finite.
    pub fn leading_to_loops(&self) -> Vec<bool> {
        self.leading_to(&self.loop_heads())
    }

    /// For each location, the variables that can still affect a guard on the way to `kept` ones.
    pub fn live(&self, kept: &[bool]) -> Vec<Variables> {
        let mut live = vec![vec![false; self.arity as usize]; self.locations()];
        let incoming = self.incoming();
        let mut pending = Vec::from_iter((0..self.locations()).filter(|it| kept[*it]));
        let mut is_pending = kept.to_vec();
        while let Some(location) = pending.pop() {
            is_pending[location] = false;
            let needed = Vec::from_iter(members(&live[location]));
            for rule in incoming[location].iter().map(|it| &self.rules[*it]) {
                let from = rule.from as usize;
                let values = needed.iter().filter_map(|it| assigned(rule, *it));
                let mut has_grown = false;
                for poly in values.chain(&rule.guard) {
                    has_grown |= include(&mut live[from], poly);
                }
                if has_grown && !std::mem::replace(&mut is_pending[from], true) {
                    pending.push(from);
                }
            }
        }
        live
    }
}
