//! Splits a conjunction into a condition on cycles and a rest that needs an automaton.

use rustc_hash::FxHashMap;

use super::normal_form::normalise;
use crate::base::limits::{Limit, TooLarge};
use crate::ltl::{Node, Term, Terms, simplify};

/// With more guesses `◇(p ∧ □q)` than this in one conjunction, they are made deterministic.
const MAX_GUESSES: usize = 3;

/// Stands for `condition ∧ kept`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hoisted {
    /// In fair normal form.
    pub condition: Term,
    pub kept: Term,
}

impl Hoisted {
    pub fn nothing(kept: Term) -> Self {
        Self {
            condition: Term::TRUE,
            kept,
        }
    }

    pub fn and(self, other: Self, terms: &mut Terms) -> Self {
        Self {
            condition: terms.and([self.condition, other.condition]),
            kept: terms.and([self.kept, other.kept]),
        }
    }
}

/// Hoists the conjuncts that are in fair normal form as they stand.
pub fn hoist_syntactic(terms: &mut Terms, term: Term) -> Hoisted {
    let conjuncts = terms.conjuncts(term).into_iter();
    let (conditions, kept): (Vec<_>, Vec<_>) = conjuncts.partition(|&t| terms.is_condition(t));
    Hoisted {
        condition: terms.and(conditions),
        kept: terms.and(kept),
    }
}

/// Hoists every fairness that has a normal form, both before and after rewriting.
pub fn hoist(terms: &mut Terms, term: Term) -> Hoisted {
    let normal = normalise(terms, term);
    let first = hoist_syntactic(terms, normal);
    let simple = simplify(terms, first.kept);
    let normal = normalise(terms, simple);
    let deterministic = remove_guesses(terms, normal);
    let second = hoist_syntactic(terms, deterministic);
    Hoisted {
        condition: terms.and([first.condition, second.condition]),
        kept: second.kept,
    }
}

/// The automaton for `◇(p ∧ □q)`, a negated leads-to, guesses which `p` is meant, so k of them
/// have up to 2ᵏ choices at once. The equivalent `◇□q ∧ ◇p ∧ □(q ∨ X◇p)` has none. For a few
/// the guess is better, because cycles need only be sought after it.
fn remove_guesses(terms: &mut Terms, conjunction: Term) -> Term {
    let mut conjuncts = terms.conjuncts(conjunction);
    let guesses: Vec<_> = conjuncts
        .iter()
        .map(|&conjunct| as_guess(terms, conjunct))
        .collect();
    if guesses.iter().flatten().count() <= MAX_GUESSES {
        return conjunction;
    }
    for (conjunct, guess) in conjuncts.iter_mut().zip(guesses) {
        let Some((p, q)) = guess else { continue };
        let persists = !terms.infinitely_often(!q);
        let starts = terms.eventually(p);
        let starts_later = terms.next(starts);
        let holds_or_restarts = terms.or([q, starts_later]);
        let restarts = terms.always(holds_or_restarts);
        *conjunct = terms.and([persists, starts, restarts]);
    }
    terms.and(conjuncts)
}

/// The `p` and `q` of `◇(p ∧ □q)`, if they are propositional.
pub fn as_guess(terms: &mut Terms, term: Term) -> Option<(Term, Term)> {
    as_stretch(terms, terms.as_eventually(term)?)
}

/// The `p` and `q` of `p ∧ □q`, if they are propositional.
pub fn as_stretch(terms: &mut Terms, term: Term) -> Option<(Term, Term)> {
    let conjuncts = terms.conjuncts(term).into_iter();
    let (now, later): (Vec<_>, Vec<_>) = conjuncts.partition(|&t| terms.is_propositional(t));
    let [later] = later[..] else { return None };
    let q = terms
        .as_always(later)
        .filter(|&q| terms.is_propositional(q))?;
    Some((terms.and(now), q))
}

/// Multiplies the condition out. Each combination of disjuncts keeps its `□◇l` as a condition,
/// and gives its region `◇□l` to the automaton, which latches into it.
pub fn combinations(terms: &mut Terms, hoisted: Hoisted) -> Result<Vec<Hoisted>, TooLarge> {
    let mut normal_forms: FxHashMap<Term, Vec<Term>> = FxHashMap::default();
    for term in terms.subterms([hoisted.condition]) {
        let mut cases = Vec::new();
        match terms.node(term).clone() {
            _ if !terms.is_condition(term) => continue,
            Node::Or(operands) => cases.extend(operands.iter().flat_map(|t| &normal_forms[t])),
            Node::And(operands) => {
                let counts = operands.iter().map(|operand| normal_forms[operand].len());
                Limit::Combinations.admit(counts.fold(1, usize::saturating_mul))?;
                cases.push(Term::TRUE);
                for choices in operands.iter().map(|operand| &normal_forms[operand]) {
                    let pairs = cases
                        .iter()
                        .flat_map(|&a| choices.iter().map(move |&b| [a, b]));
                    cases = pairs.map(|pair| terms.and(pair)).collect();
                }
            }
            _ => cases.push(term),
        }
        cases.retain(|&case| case != Term::FALSE);
        Limit::Combinations.admit(cases.len())?;
        normal_forms.insert(term, cases);
    }
    let cases = &normal_forms[&hoisted.condition];
    Ok(cases
        .iter()
        .map(|&case| latch_region(terms, case, hoisted.kept))
        .collect())
}

fn latch_region(terms: &mut Terms, case: Term, kept: Term) -> Hoisted {
    let mut recurrences = Vec::new();
    let mut outside_region = Vec::new();
    for conjunct in terms.conjuncts(case) {
        match terms.as_recurrence(!conjunct) {
            Some(outside) => outside_region.push(outside),
            None => recurrences.push(conjunct),
        }
    }
    let outside = terms.or(outside_region);
    let latch = !terms.infinitely_often(outside);
    Hoisted {
        condition: terms.and(recurrences),
        kept: terms.and([kept, latch]),
    }
}
