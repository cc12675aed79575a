//! Writes a proof of termination in CPF 3, the format of the checker CeTA.
//!
//! CPF has linear invariants and lexicographic ranks for the system's own locations. Locations and
//! variables are numbered, so none of the user's text gets into the XML.

use std::collections::BTreeSet;

use itertools::Itertools;
use lasso_its_checker::{
    Argument, Certificate, Effect, Location, Polynomial, Termination, Variable,
};

use crate::outline::{Path, Site, covered, on_level, original, remaining};
use crate::program::Program;

/// A function for some locations, with 0 for the others, and the rules that it removes.
struct Removal {
    functions: Vec<(Location, Polynomial)>,
    rules: Vec<usize>,
}

/// `Err` says what CPF cannot express.
pub fn export(program: &Program, certificate: &Certificate) -> Result<String, &'static str> {
    let Argument::Terminates(argument) = certificate.argument() else {
        return Err("only proofs of termination are exported");
    };
    let rules = program.system.rules.iter();
    let mut polynomials = rules.flat_map(|it| it.guard.iter().chain(it.update.iter().flatten()));
    if polynomials.any(|it| it.terms().any(|(monomial, _)| monomial.len() > 1)) {
        return Err("a rule is not linear");
    }
    let ((mut sites, mut paths), mut argument) = (original(program), argument);
    while let Termination::Cover(cover, rest) = argument {
        (sites, paths) = covered(&sites, &paths, cover);
        argument = rest;
    }
    let is_plain =
        paths.iter().map(|it| &it.rules).all_unique() && paths.iter().all(|it| it.rules.len() == 1);
    if !is_plain || !sites.iter().map(|it| it.origin).all_unique() {
        return Err("the proof reshapes the control flow");
    }
    let writer = Writer { program, sites };
    let mut removals = vec![writer.impossible(&paths)];
    writer.remove(&paths, argument, &mut removals)?;
    Ok(writer.document(&removals))
}

fn tag(name: &str, content: impl AsRef<str>) -> String {
    format!("<{name}>{}</{name}>", content.as_ref())
}

fn lines(name: &str, items: impl IntoIterator<Item = String>) -> String {
    format!("<{name}>\n{}\n</{name}>", items.into_iter().join("\n"))
}

fn location(location: Location) -> String {
    tag("locationId", format!("l{location}"))
}

fn variable(variable: Variable) -> String {
    tag("variableId", format!("x{variable}"))
}

struct Writer<'a> {
    program: &'a Program,
    sites: Vec<Site>,
}

impl Writer<'_> {
    fn locations(&self) -> impl Iterator<Item = Location> + use<> {
        0..self.program.locations.len() as Location
    }

    fn arity(&self) -> Variable {
        self.program
            .system
            .rules
            .first()
            .map_or(0, |it| it.update.len() as Variable)
    }

    fn is_final(&self, location: Location) -> bool {
        self.program
            .system
            .rules
            .iter()
            .all(|it| it.from != location)
    }

    /// The rules that no run takes, and those into a location with no rules, which has rank 0.
    fn impossible(&self, paths: &[Path]) -> Removal {
        let kept = BTreeSet::from_iter(paths.iter().map(|it| it.rules[0]));
        let ongoing = self.locations().filter(|it| !self.is_final(*it));
        Removal {
            functions: ongoing.map(|it| (it, Polynomial::constant(1))).collect(),
            rules: (0..self.program.system.rules.len())
                .filter(|it| !kept.contains(it))
                .collect(),
        }
    }

    fn remove(
        &self,
        paths: &[Path],
        argument: &Termination,
        removals: &mut Vec<Removal>,
    ) -> Result<(), &'static str> {
        let own = BTreeSet::from_iter(paths.iter().flat_map(|it| [it.from, it.to]));
        let functions = |function: &dyn Fn(usize) -> Option<Polynomial>| {
            let own = own.iter().map(|it| *it as usize);
            own.filter_map(|it| Some((self.sites[it].origin, function(it)?)))
                .collect()
        };
        match argument {
            Termination::Components { levels, parts } => {
                let level = |location: Location| levels.get(location as usize);
                let crossing = paths.iter().filter(|it| level(it.from) != level(it.to));
                removals.push(Removal {
                    functions: functions(&|it| levels.get(it).copied().map(Polynomial::constant)),
                    rules: crossing.map(|it| it.rules[0]).collect(),
                });
                let mut parts = parts.iter();
                parts.try_for_each(|(level, it)| {
                    self.remove(&on_level(paths, levels, *level), it, removals)
                })
            }
            Termination::Rank(rank, rest)
                if !rank
                    .effects
                    .iter()
                    .any(|it| matches!(it, Effect::Lowers(_))) =>
            {
                let ended = paths
                    .iter()
                    .zip(&rank.effects)
                    .filter(|(_, it)| matches!(it, Effect::Ends(..)));
                removals.push(Removal {
                    functions: functions(&|it| rank.functions.get(it).cloned()),
                    rules: ended.map(|(path, _)| path.rules[0]).collect(),
                });
                self.remove(&remaining(paths, rank), rest, removals)
            }
            _ => Err("the proof has phases or cases"),
        }
    }

    fn sum(&self, polynomial: &Polynomial) -> String {
        let terms = polynomial.terms().map(|(monomial, coefficient)| {
            let factors = monomial.iter().map(|it| match *it < self.arity() {
                true => variable(*it),
                false => tag("aux", variable(*it)),
            });
            match (tag("constant", coefficient.to_string()), monomial) {
                (constant, []) => constant,
                (constant, _) => tag("product", constant + &String::from_iter(factors)),
            }
        });
        match polynomial.as_constant() {
            Some(value) => tag("constant", value.to_string()),
            None => tag("sum", String::from_iter(terms)),
        }
    }

    fn conjunction(&self, conditions: &[Polynomial], update: &[Option<Polynomial>]) -> String {
        let conditions = conditions
            .iter()
            .map(|it| tag("leq", tag("constant", "0") + &self.sum(it)));
        let equation = |(index, value): (_, &Option<Polynomial>)| {
            Some(tag(
                "eq",
                tag("post", variable(index)) + &self.sum(value.as_ref()?),
            ))
        };
        tag(
            "conjunction",
            String::from_iter(conditions.chain((0..).zip(update).filter_map(equation))),
        )
    }

    fn invariant(&self, location: Location) -> String {
        match self.sites.iter().find(|it| it.origin == location) {
            Some(site) => self.conjunction(&site.invariant, &[]),
            None if self.is_final(location) => self.conjunction(&[], &[]),
            None => tag("disjunction", ""),
        }
    }

    fn document(&self, removals: &[Removal]) -> String {
        let system = &self.program.system;
        let transitions = system.rules.iter().enumerate().map(|(index, rule)| {
            let parts = [
                tag("transitionId", format!("t{index}")),
                tag("source", location(rule.from)),
                tag("target", location(rule.to)),
                tag("formula", self.conjunction(&rule.guard, &rule.update)),
            ];
            tag("transition", parts.concat())
        });
        let initial = tag("initial", location(system.starts[0]));
        let invariants = self.locations().map(|it| {
            tag(
                "invariant",
                tag("location", location(it)) + &tag("formula", self.invariant(it)),
            )
        });
        let proof = [
            lines("invariants", invariants),
            self.reachability(),
            self.cooperation(removals),
        ];
        let parts = [
            tag("cpfVersion", "3.0"),
            tag("lookupTables", tag("ruleTable", "")),
            tag(
                "input",
                lines("lts", [initial].into_iter().chain(transitions)),
            ),
            tag("property", tag("termination", "")),
            tag("answer", tag("yes", "")),
            tag(
                "proof",
                tag("ltsTerminationProof", lines("newInvariants", proof)),
            ),
            tag(
                "metaInformation",
                tag("toolInfos", tag("toolInfo", "Lasso")),
            ),
        ];
        format!(
            "<?xml version=\"1.0\"?>\n{}\n",
            lines("certificationProblem", parts)
        )
    }

    /// A graph with one node for each location shows that the invariants are inductive.
    fn reachability(&self) -> String {
        let (system, node) = (&self.program.system, |it: Location| {
            tag("nodeId", format!("n{it}"))
        });
        let nodes = self.locations().map(|from| {
            let rules = system
                .rules
                .iter()
                .enumerate()
                .filter(|(_, it)| it.from == from);
            let child = |index, to| {
                tag(
                    "child",
                    tag("transitionId", format!("t{index}")) + &node(to),
                )
            };
            let parts = [
                node(from),
                tag("invariant", self.invariant(from)),
                tag("location", location(from)),
                tag(
                    "children",
                    String::from_iter(rules.map(|(index, rule)| child(index, rule.to))),
                ),
            ];
            tag("node", parts.concat())
        });
        lines(
            "impact",
            [
                tag("initial", format!("n{}", system.starts[0])),
                lines("nodes", nodes),
            ],
        )
    }

    fn cooperation(&self, removals: &[Removal]) -> String {
        let identity = Vec::from_iter((0..self.arity()).map(|it| Some(Polynomial::variable(it))));
        let skip = tag("skipFormula", self.conjunction(&[], &identity));
        let cut_points = self.locations().map(|it| {
            tag(
                "cutPoint",
                [location(it), tag("skipId", format!("s{it}")), skip.clone()].concat(),
            )
        });
        let removals = removals.iter().rev().filter(|it| !it.rules.is_empty());
        let proof = removals.fold(tag("sccDecomposition", ""), |rest, removal| {
            let functions = self.locations().map(|at| {
                let function = removal.functions.iter().find(|(it, _)| *it == at);
                let function = self.sum(&function.map(|(_, it)| it.clone()).unwrap_or_default());
                let copy = tag("location", tag("locationDuplicate", format!("l{at}")));
                tag("rankingFunction", copy + &tag("expression", function))
            });
            let rules = removal
                .rules
                .iter()
                .map(|it| tag("transitionDuplicate", format!("t{it}")));
            let (bound, rules) = (
                tag("bound", tag("constant", "0")),
                tag("remove", String::from_iter(rules)),
            );
            lines(
                "transitionRemoval",
                [lines("rankingFunctions", functions), bound, rules, rest],
            )
        });
        lines(
            "switchToCooperationTermination",
            [lines("cutPoints", cut_points), proof],
        )
    }
}
