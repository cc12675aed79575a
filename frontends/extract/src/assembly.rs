//! Gathers the ways through all steps into a system, while its locations and variables turn up.

use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use lasso_diagnostics::{Problem, Sources, Span};
use lasso_its::{Builder, Condition, Draft, Extraction, Origin, too_large};
use lasso_its_checker::{Polynomial, Variable};

use crate::path::Path;

const MAX_LOCATIONS: usize = 2000;
const MAX_RULES: usize = 20_000;
const MAX_LISTED: usize = 8;
const START: &str = "the beginning";

/// What a step does, in terms of the variables of its path.
pub struct Step<C> {
    pub target: C,
    /// Any other variable keeps its value.
    pub values: Vec<(String, Polynomial)>,
    pub origin: Origin,
    /// Whether the model may take it again and again, if nothing on its path is abstracted.
    pub is_exact: bool,
}

struct Rule {
    from: Option<usize>,
    to: usize,
    guard: Vec<Polynomial>,
    values: IndexMap<usize, Polynomial>,
    origin: Origin,
    is_exact: bool,
}

/// `C` is the finite part of a state, for which a location stands.
pub struct Assembly<C> {
    pub controls: IndexSet<C>,
    variables: IndexSet<String>,
    rules: Vec<Rule>,
    abstracted: IndexSet<Span>,
}

impl<C: Hash + Eq> Assembly<C> {
    /// The constants are the first variables.
    pub fn new(constants: &[String]) -> Self {
        Self {
            controls: IndexSet::new(),
            variables: constants.iter().cloned().collect(),
            rules: Vec::new(),
            abstracted: IndexSet::new(),
        }
    }

    fn index(&mut self, name: String) -> usize {
        self.variables.insert_full(name).0
    }

    pub fn variable(&mut self, name: String) -> Polynomial {
        Polynomial::variable(2 * self.index(name) as Variable)
    }

    /// From the control with this index, or from the start.
    pub fn add(&mut self, from: Option<usize>, path: &Path, step: Step<C>) -> Result<(), Problem> {
        if self.controls.len() > MAX_LOCATIONS {
            return Err(too_large(
                "the number of control states",
                MAX_LOCATIONS,
                step.origin.span,
            ));
        }
        if self.rules.len() == MAX_RULES {
            return Err(too_large(
                "the number of cases of steps",
                MAX_RULES,
                step.origin.span,
            ));
        }
        self.abstracted.extend(&path.abstracted);
        let rule = Rule {
            from,
            to: self.controls.insert_full(step.target).0,
            guard: path.guard.clone(),
            values: step
                .values
                .into_iter()
                .map(|(name, it)| (self.index(name), it))
                .collect(),
            origin: step.origin,
            is_exact: step.is_exact && path.abstracted.is_empty(),
        };
        self.rules.push(rule);
        Ok(())
    }

    /// `notes` say what the constants are, and `variables` how each is abstracted that is.
    pub fn finish(
        self,
        describe: impl Fn(&C) -> String,
        constants: usize,
        (mut notes, variables): (Vec<String>, Vec<String>),
        sources: &Sources,
    ) -> Result<Extraction, Problem> {
        let mut uses = IndexMap::from([(START.to_owned(), 1)]);
        let names = Vec::from_iter(self.controls.iter().map(describe).map(|name| {
            match *uses
                .entry(name.clone())
                .and_modify(|it| *it += 1)
                .or_insert(1)
            {
                1 => name,
                count => format!("{name} #{count}"),
            }
        }));
        let mut builder = Builder::default();
        builder.declare(START, 0);
        for rule in &self.rules {
            builder.add(self.draft(rule, &names))?;
        }
        notes.push(match &variables[..] {
            [] => "No variable is abstracted.".to_owned(),
            _ => format!("Abstracted: {}.", variables.join("; ")),
        });
        let places = self
            .abstracted
            .iter()
            .map(|it| sources.position(*it))
            .unique();
        let places = Vec::from_iter(places.take(MAX_LISTED + 1));
        if !places.is_empty() {
            let more = if places.len() > MAX_LISTED {
                ", and more"
            } else {
                ""
            };
            let places = places.iter().take(MAX_LISTED).join(", ");
            notes.push(format!(
                "Allowed any result: the expressions at {places}{more}."
            ));
        }
        Ok(Extraction {
            program: builder.finish(START).expect("the start is declared"),
            constants: (0..constants as Variable).collect(),
            notes,
            is_exact: self.rules.iter().map(|it| it.is_exact).collect(),
        })
    }

    fn draft(&self, rule: &Rule, names: &[String]) -> Draft {
        let arity = self.variables.len();
        let name = |it: &Variable| it / 2 + it % 2 * arity as Variable;
        let renamed = |polynomial: &Polynomial| -> Polynomial {
            let terms = polynomial.terms();
            terms
                .map(|(it, k)| (it.iter().map(name).collect(), k.clone()))
                .collect()
        };
        let argument = |index| match rule.values.get(&index) {
            Some(value) => renamed(value),
            None => Polynomial::variable(index as Variable),
        };
        Draft {
            from: rule.from.map_or(START, |it| &names[it]).to_owned(),
            parameters: self.variables.iter().cloned().collect(),
            to: names[rule.to].clone(),
            arguments: (0..arity).map(argument).collect(),
            guard: Condition(vec![rule.guard.iter().map(renamed).collect()]),
            origin: rule.origin.clone(),
        }
    }
}
