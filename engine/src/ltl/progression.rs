//! Recognises prefixes after which a formula holds whatever follows.
//!
//! A state is what is left of the formula to satisfy, by the progression of Bacchus and Kabanza
//! ("Using Temporal Logics to Express Search Control Knowledge", AIJ 2000). A prefix that is
//! recognised is always good; one that is good only for a deeper reason may be missed.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::formula::Formula;
use super::terms::{Node, Term, Terms, with_stack};
use crate::model::atoms::{Atom, AtomSet};

const MAX_ATOMS: usize = 8;
const MAX_SUBTERMS: usize = 256;

/// A deterministic automaton that starts in state 0.
#[derive(Debug)]
pub struct GoodPrefixes {
    atoms: Vec<Atom>,
    /// For each state and letter, the next state, or `None` if the prefix is good.
    table: Vec<Vec<Option<u32>>>,
}

impl GoodPrefixes {
    /// `None` if it would recognise nothing, or have more than `most_states`.
    pub fn of(formula: &Formula, most_states: usize) -> Option<Self> {
        let mut terms = Terms::default();
        let whole = terms.add_formula(formula).ok()?;
        let atoms = terms.atoms(whole);
        if atoms.len() > MAX_ATOMS || terms.subterms([whole]).len() > MAX_SUBTERMS {
            return None;
        }
        let (mut states, mut table) = (IndexSet::from([whole]), Vec::new());
        while let Some(&state) = states.get_index(table.len()) {
            let row = (0..1_usize << atoms.len()).map(|bits| {
                let is_true = |&(index, _): &(usize, &Atom)| bits >> index & 1 == 1;
                let letter = atoms
                    .iter()
                    .enumerate()
                    .filter(is_true)
                    .map(|(_, &atom)| atom);
                let rest = progress(
                    &mut terms,
                    state,
                    &letter.collect(),
                    &mut FxHashMap::default(),
                );
                (rest != Term::TRUE).then(|| states.insert_full(rest).0 as u32)
            });
            table.push(Vec::from_iter(row));
            if states.len() > most_states {
                return None;
            }
        }
        merge_hopeless_states(&mut table).then_some(Self { atoms, table })
    }

    /// `None` if the prefix that ends with this letter is good.
    #[inline]
    pub fn after(&self, state: u32, letter: &AtomSet) -> Option<u32> {
        let bit = |(index, &atom): (usize, &Atom)| usize::from(letter.contains(atom)) << index;
        self.table[state as usize][self.atoms.iter().enumerate().map(bit).sum::<usize>()]
    }
}

/// Lets one state stand for all from which no prefix is recognised. False if the first is such.
fn merge_hopeless_states(table: &mut [Vec<Option<u32>>]) -> bool {
    let mut has_hope = vec![false; table.len()];
    for _ in 0..table.len() {
        for (state, row) in table.iter().enumerate() {
            has_hope[state] = row
                .iter()
                .any(|next| next.is_none_or(|it| has_hope[it as usize]));
        }
    }
    if let Some(sink) = has_hope.iter().position(|&has_hope| !has_hope) {
        let targets = table.iter_mut().flatten().flatten();
        targets
            .filter(|next| !has_hope[**next as usize])
            .for_each(|next| *next = sink as u32);
    }
    has_hope[0]
}

/// What must hold from the next position on, for the term to hold at one with this letter.
fn progress(
    terms: &mut Terms,
    term: Term,
    letter: &AtomSet,
    known: &mut FxHashMap<Term, Term>,
) -> Term {
    if let Some(&rest) = known.get(&term) {
        return rest;
    }
    let node = terms.node(term).clone();
    let mut now = Vec::new();
    if !matches!(node, Node::Next(_)) {
        for operand in node.operands() {
            now.push(with_stack(|| progress(terms, operand, letter, known)));
        }
    }
    let rest = match node {
        Node::Constant(_) => term,
        Node::Literal(atom, value) if letter.contains(atom) == value => Term::TRUE,
        Node::Literal(..) => Term::FALSE,
        Node::And(_) => terms.and(now),
        Node::Or(_) => terms.or(now),
        Node::Next(operand) => operand,
        Node::Until(..) => {
            let waits = terms.and([now[0], term]);
            terms.or([now[1], waits])
        }
        Node::Release(..) => {
            let released_or_waits = terms.or([now[0], term]);
            terms.and([now[1], released_or_waits])
        }
    };
    known.insert(term, rest);
    rest
}
