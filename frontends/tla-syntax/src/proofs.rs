//! Proofs: their steps must nest, each level ends in one `QED`, and only citations are kept.

use lasso_diagnostics::Problem;

use crate::ast::{Citations, Expr};
use crate::error::SYNTAX;
use crate::tree::{Builder, Node, Rule};

struct Level {
    number: u64,
    has_qed: bool,
}

impl Builder<'_> {
    pub fn citations(&self, node: Node) -> Result<Citations, Problem> {
        let mut citations = Citations::default();
        for child in node.into_inner() {
            match child.as_rule() {
                Rule::hide => citations.is_hiding = true,
                Rule::expression => citations.facts.push(self.expression(child)?),
                Rule::cited_definitions => {
                    let paths = child.into_inner().filter(|it| it.as_rule() == Rule::path);
                    let heads = paths.filter_map(|path| path.into_inner().next());
                    citations.definitions = heads.map(|head| self.name(&head)).collect();
                }
                _ => {}
            }
        }
        Ok(citations)
    }

    pub fn hidden_in(&self, proof: Node) -> Result<Vec<Expr>, Problem> {
        let mut hidden = Vec::new();
        for step in proof.into_inner() {
            let first = step.clone().into_inner().next();
            if first.is_some_and(|first| first.as_rule() == Rule::hide) {
                hidden.extend(self.citations(step)?.facts);
            }
        }
        Ok(hidden)
    }

    pub fn check_proof(&self, proof: Node) -> Result<(), Problem> {
        let mut levels: Vec<Level> = Vec::new();
        let mut last_step = None;
        let mut after_proof_keyword = false;
        for node in proof.into_inner() {
            match (node.as_rule(), levels.last_mut()) {
                (Rule::qed, Some(level)) => level.has_qed = true,
                (Rule::step, _) => {
                    let span = self.span(&node);
                    if !enter_step(&mut levels, self.written(&node), after_proof_keyword) {
                        return Err(Problem::new(SYNTAX, "this step belongs to no open proof")
                            .at(span, "unexpected level")
                            .help("each level of a proof ends with exactly one `QED` step"));
                    }
                    last_step = Some(span);
                }
                _ => {}
            }
            after_proof_keyword = node.as_rule() == Rule::explicit;
        }
        match last_step.filter(|_| levels.iter().any(|level| !level.has_qed)) {
            Some(span) => Err(Problem::new(SYNTAX, "this proof lacks a `QED` step")
                .at(span, "the proof ends after this step")),
            None => Ok(()),
        }
    }
}

/// Opens or returns to the level of the step with this label, if there can be one.
fn enter_step(levels: &mut Vec<Level>, label: &str, after_proof_keyword: bool) -> bool {
    let written = label[1..].split('>').next().unwrap_or_default();
    let number: Option<u64> = written.parse().ok();
    let deeper = levels
        .last()
        .map_or(0, |level| level.number.saturating_add(1));
    let opens = match number {
        Some(number) => number >= deeper,
        None => written == "+" || after_proof_keyword || levels.is_empty(),
    };
    if opens {
        levels.push(Level {
            number: number.unwrap_or(deeper),
            has_qed: false,
        });
        return true;
    }
    while levels.pop_if(|level| level.has_qed).is_some() {}
    levels
        .last()
        .is_some_and(|level| number.is_none_or(|number| number == level.number))
}
