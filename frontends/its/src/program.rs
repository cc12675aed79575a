//! A system with the names and places that its user knows, and how one is put together.

use indexmap::IndexMap;
use lasso_diagnostics::{Problem, Span};
use lasso_its_checker::{Location, Polynomial, Rule, System, Variable};

use crate::condition::{Condition, too_large};
use crate::notation::Notation;

const MAX_ARITY: usize = 5000;
/// Of terms and arguments, once each case of each guard is a rule.
const MAX_SIZE: usize = 2_000_000;

pub struct Program {
    pub system: System,
    pub locations: Vec<Named>,
    /// For each rule.
    pub origins: Vec<Origin>,
}

pub struct Named {
    pub name: String,
    /// As the first rule from the location calls them.
    pub parameters: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub span: Span,
    /// Such as `line 4`, or the name of an action.
    pub name: String,
}

/// A program that can follow every behaviour of a model in another language.
pub struct Extraction {
    pub program: Program,
    /// The variables that stand for the constants which are left open.
    pub constants: Vec<Variable>,
    /// What the answer is about, and what was abstracted, in sentences.
    pub notes: Vec<String>,
    /// For each rule, whether the model can take its steps too, and may do so for ever.
    pub is_exact: Vec<bool>,
}

impl Program {
    pub fn name(&self, location: Location) -> &str {
        &self.locations[location as usize].name
    }

    pub fn notation(&self, location: Location) -> Notation<'_> {
        Notation(&self.locations[location as usize].parameters)
    }
}

/// A rule whose variables are its parameters, and then its fresh names.
pub struct Draft {
    pub from: String,
    pub parameters: Vec<String>,
    pub to: String,
    pub arguments: Vec<Polynomial>,
    pub guard: Condition,
    pub origin: Origin,
}

#[derive(Default)]
pub struct Builder {
    /// With the most arguments that each is given or takes, and the names of those.
    locations: IndexMap<String, (usize, Vec<String>)>,
    drafts: Vec<Draft>,
    size: usize,
    cases: usize,
    arity: usize,
}

impl Builder {
    pub fn declare(&mut self, location: &str, arity: usize) -> &mut Vec<String> {
        let (most, parameters) = self.locations.entry(location.to_owned()).or_default();
        *most = arity.max(*most);
        self.arity = self.arity.max(arity);
        parameters
    }

    pub fn add(&mut self, draft: Draft) -> Result<(), Problem> {
        let names = self.declare(&draft.from, draft.parameters.len());
        names.extend(draft.parameters.iter().skip(names.len()).cloned());
        self.declare(&draft.to, draft.arguments.len());
        let terms = draft.arguments.iter().map(|it| it.terms().len());
        self.size += draft.guard.terms() + draft.guard.0.len() * terms.sum::<usize>();
        self.cases += draft.guard.0.len();
        if self.arity > MAX_ARITY {
            return Err(too_large(
                "the number of arguments",
                MAX_ARITY,
                draft.origin.span,
            ));
        }
        if self.size + (self.cases + self.locations.len()) * self.arity > MAX_SIZE {
            return Err(too_large(
                "the size of the system",
                MAX_SIZE,
                draft.origin.span,
            ));
        }
        self.drafts.push(draft);
        Ok(())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.locations.keys().map(String::as_str)
    }

    /// `None` if there is no such location.
    pub fn finish(self, start: &str) -> Option<Program> {
        let start = self.locations.get_index_of(start)? as Location;
        let (mut rules, mut origins) = (Vec::new(), Vec::new());
        for draft in &self.drafts {
            rules.extend(self.rules(draft)?);
            origins.resize(rules.len(), draft.origin.clone());
        }
        let locations = self.locations.into_iter();
        Some(Program {
            system: System {
                starts: vec![start],
                rules,
            },
            locations: locations
                .map(|(name, (_, parameters))| Named { name, parameters })
                .collect(),
            origins,
        })
    }

    /// One for each case of the guard, with the fresh names after the widest location's arguments.
    fn rules(&self, draft: &Draft) -> Option<Vec<Rule>> {
        let (bound, arity) = (draft.parameters.len() as Variable, self.arity as Variable);
        let name = |it: &Variable| if *it < bound { *it } else { it - bound + arity };
        let renamed = |polynomial: &Polynomial| -> Polynomial {
            let terms = polynomial.terms();
            terms
                .map(|(it, k)| (it.iter().map(name).collect(), k.clone()))
                .collect()
        };
        let (to, _, (expected, _)) = self.locations.get_full(&draft.to)?;
        let mut update = Vec::from_iter(draft.arguments.iter().map(|it| Some(renamed(it))));
        if update.len() < *expected {
            // An argument that is left out is arbitrary, and a search for a run may choose it.
            let all = draft.guard.0.iter().flatten().chain(&draft.arguments);
            let last = all
                .flat_map(Polynomial::variables)
                .map(|it| name(&it))
                .max();
            let unused = last.map_or(0, |last| last + 1).max(arity)..;
            update.extend(
                unused
                    .take(expected - update.len())
                    .map(|it| Some(Polynomial::variable(it))),
            );
        }
        update.resize(self.arity, None);
        let from = self.locations.get_index_of(&draft.from)? as Location;
        let rules = draft.guard.0.iter().map(|case| Rule {
            from,
            to: to as Location,
            guard: case.iter().map(renamed).collect(),
            update: update.clone(),
        });
        Some(rules.collect())
    }
}

/// The names of one rule.
pub struct Scope {
    /// A name that is bound again has several meanings, of which the last counts.
    meanings: IndexMap<String, Vec<Variable>>,
    count: Variable,
    pub parameters: Vec<String>,
    /// What it means that a parameter is repeated, or is a number.
    pub matching: Vec<Polynomial>,
}

impl Scope {
    pub fn new(parameters: usize) -> Self {
        Self {
            meanings: IndexMap::new(),
            count: parameters as Variable,
            parameters: Vec::new(),
            matching: Vec::new(),
        }
    }

    /// Makes the next parameter a name, unless that is taken.
    pub fn name_parameter(&mut self, name: &str) {
        if self.meanings.contains_key(name) {
            let value = self.variable(name);
            return self.match_parameter(&value);
        }
        let position = self.parameters.len() as Variable;
        self.meanings.insert(name.to_owned(), vec![position]);
        self.parameters.push(name.to_owned());
    }

    pub fn match_parameter(&mut self, value: &Polynomial) {
        let difference = Polynomial::variable(self.parameters.len() as Variable) - value;
        self.matching.extend([-&difference, difference]);
        self.parameters
            .push(format!("#{}", self.parameters.len() + 1));
    }

    /// A name that is not bound is fresh.
    pub fn variable(&mut self, name: &str) -> Polynomial {
        let known = self.meanings.get(name).and_then(|it| it.last().copied());
        Polynomial::variable(known.unwrap_or_else(|| self.bind(name)))
    }

    pub fn bind(&mut self, name: &str) -> Variable {
        self.meanings
            .entry(name.to_owned())
            .or_default()
            .push(self.count);
        self.count += 1;
        self.count - 1
    }

    pub fn unbind(&mut self, name: &str) {
        self.meanings.get_mut(name).and_then(Vec::pop);
    }
}

/// What a file says: its rules, and perhaps where they start.
#[derive(Default)]
pub struct Parsed {
    pub builder: Builder,
    pub start: Option<(String, Span)>,
}
