//! Turns an assumption and properties into checks, before any state is known.

use super::Route;
use super::conditions::Predicates;
use crate::base::limits::TooLarge;
use crate::ltl::fairness::{
    Hoisted, as_guess, as_stretch, combinations, hoist, hoist_syntactic, implied_condition,
};
use crate::ltl::{Formula, Term, Terms, simplify};

/// One way for a property to fail: a behaviour that satisfies both `condition` and `kept`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Check {
    pub property: usize,
    /// Decided on cycles. It includes what was hoisted from the assumption.
    pub condition: Term,
    /// Decided by an automaton, unless it is true.
    pub kept: Term,
    /// `condition`, and what `kept` implies about the cycle.
    pub necessary: Term,
    pub stretch: Option<Stretch>,
}

/// What `kept` says about the way to the cycle, by a conjunct `◇(p ∧ □q)` or by `p ∧ □q`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    /// `p ∧ q`: an edge like this is taken.
    pub start: Term,
    /// `¬q`: no edge like this follows it.
    pub stop: Term,
    /// Whether it starts with the first edge.
    pub is_initial: bool,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) route: Route,
    pub(crate) terms: Terms,
    /// What was hoisted from the assumption, if all checks share it.
    pub(crate) fairness: Term,
    pub(crate) property_count: usize,
    /// In the order of their properties.
    pub(crate) checks: Vec<Check>,
    pub(crate) predicates: Predicates,
}

impl Plan {
    pub fn new(
        assumption: &Formula,
        properties: &[Formula],
        route: Route,
    ) -> Result<Self, TooLarge> {
        Self::build(assumption, properties, route).map_err(|error| route.advise(error))
    }

    fn build(assumption: &Formula, properties: &[Formula], route: Route) -> Result<Self, TooLarge> {
        let mut terms = Terms::default();
        let assumption = terms.add_formula(assumption)?;
        let assumption = split(&mut terms, assumption, route);
        let mut checks = Vec::new();
        for (property, formula) in properties.iter().enumerate() {
            let negation = !terms.add_formula(formula)?;
            for Hoisted { condition, kept } in cases(&mut terms, assumption, negation, route)? {
                let mut check = Check {
                    property,
                    condition,
                    kept,
                    necessary: condition,
                    stretch: None,
                };
                if route.narrows() {
                    let implied = implied_condition(&mut terms, kept);
                    check.necessary = terms.and([condition, implied]);
                    check.stretch = stretch(&mut terms, kept);
                }
                if check.necessary != Term::FALSE && kept != Term::FALSE {
                    checks.push(check);
                }
            }
        }
        let fairness = if route == Route::Cross {
            Term::TRUE
        } else {
            assumption.condition
        };
        let riders = checks
            .iter()
            .map(|check| check.kept)
            .filter(|_| route == Route::Fair);
        let conditions = checks.iter().map(|check| check.necessary);
        let mut predicates = Predicates::new(&terms, conditions.chain(riders).chain([fairness]));
        for Stretch { start, stop, .. } in checks.iter().filter_map(|check| check.stretch) {
            predicates.add(start);
            predicates.add(stop);
        }
        Ok(Self {
            route,
            terms,
            fairness,
            property_count: properties.len(),
            checks,
            predicates,
        })
    }
}

fn stretch(terms: &mut Terms, kept: Term) -> Option<Stretch> {
    let mut conjuncts = terms.conjuncts(kept).into_iter();
    let guess = conjuncts.find_map(|conjunct| as_guess(terms, conjunct));
    let (p, q) = guess.or_else(|| as_stretch(terms, kept))?;
    Some(Stretch {
        start: terms.and([p, q]),
        stop: !q,
        is_initial: guess.is_none(),
    })
}

fn split(terms: &mut Terms, term: Term, route: Route) -> Hoisted {
    match route {
        Route::Fair | Route::Prune | Route::Cross => hoist(terms, term),
        Route::Direct => hoist_syntactic(terms, term),
        Route::Dijkstra | Route::Ndfs => Hoisted::nothing(simplify(terms, term)),
    }
}

/// Cases whose disjunction is `assumption ∧ negation`.
fn cases(
    terms: &mut Terms,
    assumption: Hoisted,
    negation: Term,
    route: Route,
) -> Result<Vec<Hoisted>, TooLarge> {
    let disjuncts = if route.hoists() {
        let disjuncts = terms.disjuncts(negation).into_iter();
        disjuncts
            .flat_map(|it| arms(terms, it).map_or(vec![it], Vec::from))
            .collect()
    } else {
        vec![negation]
    };
    let mut cases = Vec::new();
    for disjunct in disjuncts {
        let case = split(terms, disjunct, route).and(assumption, terms);
        match route {
            Route::Cross => cases.extend(combinations(terms, case)?),
            _ => cases.push(case),
        }
    }
    Ok(cases)
}

/// `p ∧ x` and `¬p ∧ y`, if the term is `(¬p ∨ x) ∧ (p ∨ y)`, as a negated conditional is.
fn arms(terms: &mut Terms, term: Term) -> Option<[Term; 2]> {
    let [first, second] = terms.conjuncts(term)[..] else {
        return None;
    };
    let (first, second) = (terms.disjuncts(first), terms.disjuncts(second));
    let is_condition = |&&it: &&Term| terms.is_propositional(it) && first.contains(&!it);
    let condition = *second.iter().find(is_condition)?;
    Some(
        [(condition, first), (!condition, second)].map(|(guard, disjuncts)| {
            let arm = terms.or(disjuncts.into_iter().filter(|&it| it != !guard));
            terms.and([guard, arm])
        }),
    )
}
