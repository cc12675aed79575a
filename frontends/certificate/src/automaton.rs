//! The tableau of a case's obligations, over the letters that the graph has.
//!
//! Invariant: for each branch that `lean/Lasso/Check/Expand.lean` finds, there is a move that asks
//! for no more. Gerth, Peled, Vardi and Wolper, "Simple On-the-fly Automatic Verification of
//! Linear Temporal Logic", PSTV 1995, with acceptance on the moves.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use lasso_engine::base::budget::Budget;
use lasso_engine::model::atoms::AtomSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::bytes::Bytes;
use crate::cases::Case;
use crate::limits::{BRANCHES, MOVES, Unwritten, heed};
use crate::terms::{Term, TermId, Terms};

/// Beyond this many branches, comparing each with each would cost more than it saves.
const MAX_PRUNED: usize = 2_000;

pub struct Move {
    pub target: u32,
    /// The conditions of the goals that it puts off. Those of the pairs are numbered first.
    pub postponed: Vec<u32>,
}

pub struct Automaton {
    /// State 0 is the initial one.
    pub states: IndexSet<Vec<TermId>, FxBuildHasher>,
    /// The right sides of the untils.
    pub goals: IndexSet<TermId, FxBuildHasher>,
    /// For each class of letters, the predicates that are false of it.
    classes: IndexSet<Vec<TermId>, FxBuildHasher>,
    pub class_of_letter: Vec<u32>,
    /// By state, and then by class.
    moves: Vec<Vec<Move>>,
}

impl Automaton {
    pub fn new(
        terms: &Terms,
        case: &Case,
        letters: &[AtomSet],
        budget: &Budget,
    ) -> Result<Self, Unwritten> {
        let predicates = predicates(terms, &case.obligations);
        let mut classes = IndexSet::default();
        let classify = |letter| {
            let refuted = predicates.iter().filter(|&&it| !terms.holds(it, letter));
            classes.insert_full(Vec::from_iter(refuted.copied())).0 as u32
        };
        let mut automaton = Self {
            class_of_letter: letters.iter().map(classify).collect(),
            states: IndexSet::from_iter([case.obligations.clone()]),
            goals: IndexSet::default(),
            classes,
            moves: Vec::new(),
        };
        let (mut expanded, mut effort) = (0, 0);
        while let Some(owed) = automaton.states.get_index(expanded).cloned() {
            for class in 0..automaton.classes.len() {
                let branches = expand_all(terms, &owed, &automaton.classes[class])?;
                effort += 1 + branches.unpruned;
                MOVES.admit(effort)?;
                heed(budget)?;
                automaton.add_moves(branches, case.pairs.len());
            }
            expanded += 1;
        }
        Ok(automaton)
    }

    fn add_moves(&mut self, branches: Branches, pair_count: usize) {
        let mut moves = Vec::new();
        for Branch { next, postponed } in branches.kept {
            let condition = |goal| (pair_count + self.goals.insert_full(goal).0) as u32;
            moves.push(Move {
                postponed: postponed.into_iter().map(condition).collect(),
                target: self.states.insert_full(Vec::from_iter(next)).0 as u32,
            });
        }
        self.moves.push(moves);
    }

    #[inline]
    pub fn moves(&self, state: u32, letter: u32) -> &[Move] {
        let class = self.class_of_letter[letter as usize] as usize;
        &self.moves[state as usize * self.classes.len() + class]
    }

    pub fn write(&self, out: &mut Bytes) {
        let term = |out: &mut Bytes, term: &TermId| out.wide(term.0.into());
        out.list(&self.goals, term);
        out.list(&self.states, |out, owed| out.list(owed, term));
        out.list(&self.classes, |out, refuted| out.list(refuted, term));
        out.numbers(&self.class_of_letter);
        let by_state = self.moves.chunks(self.classes.len().max(1));
        out.list(by_state, |out, by_class| {
            out.list(by_class, |out, moves| {
                out.list(moves, |out, one| {
                    out.wide(one.target.into());
                    out.numbers(&one.postponed);
                });
            });
        });
    }
}

/// The largest parts without a temporal operator, in ascending order.
fn predicates(terms: &Terms, roots: &[TermId]) -> Vec<TermId> {
    let (mut seen, mut pending) = (FxHashSet::default(), roots.to_vec());
    while let Some(term) = pending.pop() {
        if !seen.insert(term) || terms.is_predicate(term) {
            continue;
        }
        match terms.get(term) {
            Term::Constant(_) | Term::Literal(..) => {}
            Term::Next(a) => pending.push(a),
            Term::And(a, b) | Term::Or(a, b) | Term::Until(a, b) | Term::Release(a, b) => {
                pending.extend([a, b]);
            }
        }
    }
    let mut found = Vec::from_iter(seen.into_iter().filter(|&it| terms.is_predicate(it)));
    found.sort_unstable();
    found
}

/// One way to meet some obligations now.
#[derive(Clone, Default)]
struct Branch {
    next: BTreeSet<TermId>,
    postponed: BTreeSet<TermId>,
}

impl Branch {
    fn asks_no_more_than(&self, other: &Self) -> bool {
        self.next.is_subset(&other.next) && self.postponed.is_subset(&other.postponed)
    }
}

#[derive(Default)]
struct Branches {
    kept: Vec<Branch>,
    /// How many the checker has, which drops none.
    unpruned: usize,
}

impl Branches {
    fn only(next: Option<TermId>, postponed: Option<TermId>) -> Self {
        let (next, postponed) = (BTreeSet::from_iter(next), BTreeSet::from_iter(postponed));
        Self {
            kept: vec![Branch { next, postponed }],
            unpruned: 1,
        }
    }

    fn free() -> Self {
        Self::only(None, None)
    }

    fn pruned(mut all: Vec<Branch>, unpruned: usize) -> Self {
        all.sort_by_key(|branch| branch.next.len() + branch.postponed.len());
        let mut kept: Vec<Branch> = Vec::new();
        for branch in all {
            let mut smaller = kept.iter().take(MAX_PRUNED);
            if !smaller.any(|other| other.asks_no_more_than(&branch)) {
                kept.push(branch);
            }
        }
        Self { kept, unpruned }
    }

    fn either(mut self, other: Self) -> Result<Self, Unwritten> {
        self.kept.extend(other.kept);
        if self.kept.iter().any(|branch| branch.next.is_empty()) {
            return Ok(Self::free());
        }
        let unpruned = self.unpruned + other.unpruned;
        BRANCHES.admit(unpruned)?;
        Ok(Self::pruned(self.kept, unpruned))
    }

    fn both(self, other: Self) -> Result<Self, Unwritten> {
        let unpruned = self.unpruned.saturating_mul(other.unpruned);
        BRANCHES.admit(unpruned)?;
        let mut all = Vec::new();
        for left in &self.kept {
            all.extend(other.kept.iter().map(|right| Branch {
                next: &left.next | &right.next,
                postponed: &left.postponed | &right.postponed,
            }));
        }
        Ok(Self::pruned(all, unpruned))
    }
}

fn expand(terms: &Terms, term: TermId, refuted: &[TermId]) -> Result<Branches, Unwritten> {
    let part = |part| expand(terms, part, refuted);
    match terms.get(term) {
        Term::And(a, b) if !terms.is_predicate(term) => part(a)?.both(part(b)?),
        Term::Or(a, b) if !terms.is_predicate(term) => part(a)?.either(part(b)?),
        Term::Next(a) => Ok(Branches::only(Some(a), None)),
        Term::Until(a, b) => part(b)?.either(part(a)?.both(Branches::only(Some(term), Some(b)))?),
        Term::Release(a, b) => part(b)?.both(part(a)?.either(Branches::only(Some(term), None))?),
        _ if refuted.binary_search(&term).is_ok() => Ok(Branches::default()),
        _ => Ok(Branches::free()),
    }
}

fn expand_all(terms: &Terms, owed: &[TermId], refuted: &[TermId]) -> Result<Branches, Unwritten> {
    let add = |rest, &term| expand(terms, term, refuted)?.both(rest);
    owed.iter().rev().try_fold(Branches::free(), add)
}
