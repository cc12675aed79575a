//! Puts a certificate together. It has one part for each graph.
//!
//! `lean/Lasso/Certificate.lean` reads it. A change to what is written needs a new version there.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::ops::Range;

use lasso_engine::base::budget::Budget;
use lasso_engine::graph::Graph;
use lasso_engine::ltl::Formula;

use crate::automaton::Automaton;
use crate::bytes::Bytes;
use crate::cases::{Case, Step, cases};
use crate::formulas::Formulas;
use crate::letters::LetteredGraph;
use crate::limits::Unwritten;
use crate::ranks::rank;
use crate::specification::Specification;
use crate::terms::Terms;
use crate::threads::in_shares;

const MAGIC: &[u8] = b"Lasso certificate\n";
const VERSION: usize = 1;

pub struct Claim {
    pub name: String,
    /// With any assumption as its premise.
    pub formula: Formula,
}

/// What is claimed of one graph.
pub struct Part<'a> {
    pub graph: &'a Graph,
    /// For the reader, such as which constraints bound the model.
    pub notes: Vec<String>,
    /// The names of the checks that a safe state has passed.
    pub safety: Vec<String>,
    pub is_safe: Vec<bool>,
    pub claims: Vec<Claim>,
    pub specification: Option<Specification>,
}

#[derive(Default)]
pub struct Certificate {
    parts: Vec<Vec<u8>>,
    /// The claims for which no evidence exists, since they are false. The checker rejects them.
    pub unfounded: Vec<String>,
    /// Where the claims' evidence lies within the last part, for the tests that damage it.
    pub evidence: Vec<Range<usize>>,
}

impl Certificate {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    pub fn add(
        &mut self,
        mut part: Part<'_>,
        workers: NonZeroUsize,
        budget: &Budget,
    ) -> Result<(), Unwritten> {
        if let Some(Err(excess)) = part.specification.as_ref().map(Specification::check_sizes) {
            (part.notes).push(format!("Not checked against the specification: {excess}."));
            part.specification = None;
        }
        let mut formulas = Formulas::default();
        let roots = part.claims.iter().map(|it| formulas.add(&it.formula));
        let roots = roots.collect::<Result<Vec<_>, _>>()?;
        let (mut terms, normal) = Terms::of(&formulas);
        let trees = roots.iter().map(|it| cases(&mut terms, normal[it.index()]));
        let trees = trees.collect::<Result<Vec<_>, _>>()?;
        let term_table = terms.table();
        term_table.check_sizes(|_| 1)?;

        let (graph, mut out) = (LetteredGraph::new(part.graph), Bytes::default());
        out.texts(&part.notes);
        graph.write(&part.is_safe, &mut out);
        out.texts(&part.safety);
        if part.is_safe.contains(&false) {
            self.unfounded.push("safety".to_owned());
        }
        formulas.0.write(&mut out);
        term_table.write(&mut out);
        out.number(part.claims.len());
        self.evidence.clear();
        for ((claim, root), tree) in part.claims.iter().zip(roots).zip(trees) {
            out.bytes(claim.name.as_bytes());
            out.id(root);
            let start = out.0.len();
            if !write_tree(&tree, &terms, &graph, workers, budget, &mut out)? {
                self.unfounded.push(claim.name.clone());
            }
            self.evidence.push(start..out.0.len());
        }
        out.number(part.specification.is_some().into());
        part.specification.iter().for_each(|it| it.write(&mut out));
        self.parts.push(out.0);
        Ok(())
    }

    /// For the tests that damage it.
    pub fn last_part_mut(&mut self) -> Option<&mut Vec<u8>> {
        self.parts.last_mut()
    }

    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        let mut header = Bytes(MAGIC.to_vec());
        header.number(VERSION);
        header.number(self.parts.len());
        output.write_all(&header.0)?;
        (self.parts.iter()).try_for_each(|part| output.write_all(part))
    }
}

/// Returns whether every case is refuted.
fn write_tree(
    tree: &[Step],
    terms: &Terms,
    graph: &LetteredGraph,
    workers: NonZeroUsize,
    budget: &Budget,
    out: &mut Bytes,
) -> Result<bool, Unwritten> {
    let encode = |step: &Step| {
        let mut out = Bytes::default();
        out.number(matches!(step, Step::Refute(_)).into());
        let is_refuted = match step {
            Step::Split(left, right) => {
                out.wide(left.0.into());
                out.wide(right.0.into());
                true
            }
            Step::Refute(case) => write_ranking(case, terms, graph, budget, &mut out)?,
        };
        Ok((out, is_refuted))
    };
    let encode_all = |share: Range<usize>| tree[share].iter().map(encode).collect();
    let steps: Vec<(Bytes, bool)> = in_shares(tree.len(), workers, &encode_all)?;
    let are_all_refuted = steps.iter().all(|(_, is_refuted)| *is_refuted);
    steps.into_iter().for_each(|(step, _)| out.0.extend(step.0));
    Ok(are_all_refuted)
}

fn write_ranking(
    case: &Case,
    terms: &Terms,
    graph: &LetteredGraph,
    budget: &Budget,
    out: &mut Bytes,
) -> Result<bool, Unwritten> {
    let automaton = Automaton::new(terms, case, &graph.letters, budget)?;
    let ranks = rank(terms, case, &automaton, graph, budget)?;
    let mut ranking = Bytes::default();
    ranking.list(&case.pairs, |out, pair| {
        out.wide(pair.stable.0.into());
        out.wide(pair.recurrent.0.into());
    });
    automaton.write(&mut ranking);
    ranks.write(&mut ranking);
    out.bytes(&ranking.0);
    Ok(ranks.are_complete)
}
