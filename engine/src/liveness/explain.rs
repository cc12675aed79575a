//! Describes a plan and its products to a person.

use super::letters::LetteredGraph;
use super::plan::Check;
use super::product::Product;
use super::{Plan, Route};
use crate::base::limits::TooLarge;
use crate::graph::Graph;
use crate::graph::marks::MarkedGraph;
use crate::ltl::{Node, Term};
use crate::model::atoms::Atom;

type Names<'a> = &'a dyn Fn(Atom) -> String;

impl Plan {
    /// What was hoisted, what goes to an automaton, and how large each is.
    pub fn explain(&self, atom_name: Names<'_>) -> String {
        let mut lines = vec![format!("Route: {}", self.route.name())];
        let shared = self.terms.conjuncts(self.fairness);
        lines.extend(self.list("Hoisted from the assumptions", &shared, "", atom_name));
        for property in 0..self.property_count {
            let checks = self
                .checks
                .iter()
                .filter(|check| check.property == property);
            let checks: Vec<&Check> = checks.collect();
            lines.push(match checks.len() {
                0 => format!("Property {}: holds in any model", property + 1),
                count => format!("Property {}: {}", property + 1, counted(count, "check")),
            });
            for (index, check) in checks.into_iter().enumerate() {
                lines.push(format!("  Check {}", index + 1));
                let mut own = self.terms.conjuncts(check.condition);
                own.retain(|conjunct| shared.binary_search(conjunct).is_err());
                lines.extend(self.list("Hoisted", &own, "    ", atom_name));
                lines.extend(self.explain_kept(check.kept, atom_name));
            }
        }
        lines.join("\n") + "\n"
    }

    fn list(
        &self,
        title: &str,
        conditions: &[Term],
        indent: &str,
        names: Names<'_>,
    ) -> Vec<String> {
        let mut lines = vec![format!(
            "{indent}{title}: {}",
            counted(conditions.len(), "condition")
        )];
        lines.extend(
            conditions
                .iter()
                .map(|&term| format!("{indent}  {}", self.text(term, names))),
        );
        lines
    }

    fn explain_kept(&self, kept: Term, names: Names<'_>) -> Vec<String> {
        if kept == Term::TRUE {
            return vec!["    Automaton: none, and no product".to_owned()];
        }
        let mut subterms = self.terms.subterms([kept]);
        subterms.retain(|&term| {
            matches!(
                self.terms.node(term),
                Node::Next(_) | Node::Until(..) | Node::Release(..)
            )
        });
        let operators = counted(subterms.len(), "temporal operator");
        let atoms = counted(self.terms.atoms(kept).len(), "atom");
        let mut lines = vec![format!("    Automaton: {operators}, {atoms}")];
        let conjuncts = self.terms.conjuncts(kept).into_iter();
        lines.extend(conjuncts.map(|term| format!("      {}", self.text(term, names))));
        subterms.retain(|&term| self.route == Route::Fair && self.terms.is_condition(term));
        if !subterms.is_empty() {
            lines.extend(self.list("Riding in its states", &subterms, "    ", names));
        }
        lines
    }

    fn text(&self, term: Term, names: Names<'_>) -> String {
        self.terms.to_formula(term).text(names)
    }

    /// For each check with an automaton: the states that the graph leads it to, and the product.
    pub fn describe_products(&self, graph: &Graph, names: Names<'_>) -> Result<String, TooLarge> {
        let model = LetteredGraph::new(graph, &self.terms, &self.predicates);
        let mut text = String::new();
        for (index, check) in self.checks.iter().enumerate() {
            if check.kept == Term::TRUE {
                continue;
            }
            let product = Product::new(&model, self.automaton(check), None);
            let product = product.map_err(|error| self.route.advise(error))?;
            text += &format!(
                "Automaton of check {}, as far as it is reached:\n",
                index + 1
            );
            for state in 0..product.steps.state_count() as u32 {
                text += &format!(
                    "  q{state}: {}\n",
                    product.steps.automaton.meaning(state).text(names)
                );
            }
            text += &format!("Product of check {}:\n", index + 1);
            let name = |node: u32| {
                let pair = product.pairs[node as usize];
                format!("(s{}, q{})", pair.state, pair.automaton_state)
            };
            for node in 0..product.pairs.len() as u32 {
                let targets = product
                    .graph
                    .edges(node)
                    .map(|edge| product.graph.target(edge));
                let targets: String = targets.map(|target| format!(" {}", name(target))).collect();
                text += &format!("  {} ->{targets}\n", name(node));
            }
        }
        Ok(text)
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
