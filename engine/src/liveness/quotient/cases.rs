//! Splits the ways to violate a property into cases that each single out few points.
//!
//! `∀p: P(p)` fails if some `P(p)` does. Of the cases that the group maps to each other only one
//! is kept, and it is tried with its points in every place.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::base::limits::{Limit, TooLarge};
use crate::ltl::{Formula, Operator, Term, Terms, with_stack};
use crate::model::atoms::Atom;
use crate::model::symmetry::{Permutation, Points, Symmetry};

/// Weak or strong fairness, over two atoms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FairnessCondition {
    pub enabled: Atom,
    pub taken: Atom,
    pub is_strong: bool,
}

impl FairnessCondition {
    fn of(formula: &Formula) -> Option<Self> {
        let is_strong = match formula.operator() {
            Operator::WeakFairness => false,
            Operator::StrongFairness => true,
            _ => return None,
        };
        let [enabled, taken] = [0, 1].map(|index| as_atom(&formula.operands()[index]));
        Some(Self {
            enabled: enabled?,
            taken: taken?,
            is_strong,
        })
    }

    pub fn image(self, symmetry: &Symmetry, permutation: &Permutation) -> Self {
        Self {
            enabled: symmetry.image(self.enabled, permutation),
            taken: symmetry.image(self.taken, permutation),
            ..self
        }
    }

    fn formula(self) -> Formula {
        let [enabled, taken] = [self.enabled, self.taken].map(Formula::atom);
        match self.is_strong {
            true => Formula::strong_fairness(enabled, taken),
            false => Formula::weak_fairness(enabled, taken),
        }
    }
}

/// The group maps such a set to itself.
pub type Conditions = IndexSet<FairnessCondition, FxBuildHasher>;

/// Each list of points to which the group can take the tracked ones, and a way to do so.
pub type Placements = IndexMap<Points, Permutation, FxBuildHasher>;

/// Behaviours that meet the conditions and the assumption, and violate the property.
pub struct Case {
    pub conditions: Conditions,
    /// These two are about the tracked points alone.
    pub assumption: Formula,
    pub property: Formula,
    pub placements: Placements,
}

pub fn cases(
    symmetry: &Symmetry,
    assumption: &Formula,
    property: &Formula,
) -> Result<Vec<Case>, TooLarge> {
    Limit::Nesting.admit(assumption.depth().max(property.depth()))?;
    let (assumed, others) = split(symmetry, vec![assumption.clone()]);
    let others = Formula::and(others);
    let mut orbits = Orbits::default();
    // Cases with the same points and conditions share one search.
    let mut alike = IndexMap::<_, Vec<Formula>>::new();
    for conjuncts in disjuncts(property, false) {
        if !orbits.insert(symmetry, &Formula::and(conjuncts.clone()))? {
            continue;
        }
        let (conditions, rest) = split(symmetry, conjuncts);
        let rest = Formula::and(rest);
        let points = points_in(symmetry, &Formula::and([others.clone(), rest.clone()]));
        let key = (points, Vec::from_iter(conditions));
        alike.entry(key).or_default().push(rest);
    }
    let mut cases = Vec::new();
    for ((points, conditions), violations) in alike {
        let conditions: Conditions = assumed.iter().copied().chain(conditions).collect();
        // The conditions on tracked points are stated again, since they often leave no cycle.
        let formulas = conditions.iter().map(|condition| condition.formula());
        let is_tracked = |it: &Formula| points_in(symmetry, it).iter().all(|p| points.contains(p));
        cases.push(Case {
            assumption: Formula::and(formulas.filter(is_tracked).chain([others.clone()])),
            property: Formula::negation(Formula::or(violations)),
            placements: placements(symmetry, points)?,
            conditions,
        });
    }
    Ok(cases)
}

/// The conditions among the conjuncts whose images are all there too, and the other conjuncts.
pub fn split(symmetry: &Symmetry, mut pending: Vec<Formula>) -> (Conditions, Vec<Formula>) {
    let (mut conditions, mut others) = (Conditions::default(), Vec::new());
    let identity = symmetry.identity();
    pending.reverse();
    while let Some(formula) = pending.pop() {
        match (formula.operator(), FairnessCondition::of(&formula)) {
            (Operator::And, _) => pending.extend(formula.operands().iter().rev().cloned()),
            (_, Some(condition)) => _ = conditions.insert(condition.image(symmetry, &identity)),
            (_, None) => others.push(formula),
        }
    }
    loop {
        let has_images = |condition: &FairnessCondition| {
            let mut generators = symmetry.generators().iter();
            generators.all(|generator| conditions.contains(&condition.image(symmetry, generator)))
        };
        let (kept, lone): (Conditions, Conditions) =
            conditions.iter().copied().partition(has_images);
        if lone.is_empty() {
            return (kept, others);
        }
        others.extend(lone.into_iter().map(FairnessCondition::formula));
        conditions = kept;
    }
}

/// Conjunctions of which one is true exactly if the formula has the given truth.
fn disjuncts(formula: &Formula, truth: bool) -> Vec<Vec<Formula>> {
    let signed = |part: &Formula, truth: bool| match truth {
        true => part.clone(),
        false => Formula::negation(part.clone()),
    };
    // Only the last conjunct is split, so that nothing is multiplied out.
    let after = |first: Vec<Formula>, last: &Formula| {
        let cases = disjuncts(last, truth).into_iter();
        cases.map(|case| [first.clone(), case].concat()).collect()
    };
    with_stack(|| match (formula.operator(), truth, formula.operands()) {
        (Operator::Not, _, [operand]) => disjuncts(operand, !truth),
        (Operator::Or, true, parts) | (Operator::And, false, parts) => {
            let cases = parts.iter().flat_map(|part| disjuncts(part, truth));
            cases.collect()
        }
        (Operator::And, true, [first @ .., last]) | (Operator::Or, false, [first @ .., last]) => {
            after(first.iter().map(|it| signed(it, truth)).collect(), last)
        }
        (Operator::Implies, false, [premise, conclusion]) => {
            after(vec![premise.clone()], conclusion)
        }
        (Operator::Eventually, true, [operand]) | (Operator::Always, false, [operand]) => {
            let cases = disjuncts(operand, truth).into_iter();
            let eventually = |case| vec![Formula::eventually(Formula::and(case))];
            cases.map(eventually).collect()
        }
        _ => vec![vec![signed(formula, truth)]],
    })
}

/// The formulas that have been seen, with all their images.
#[derive(Default)]
struct Orbits {
    terms: Terms,
    seen: FxHashSet<Term>,
}

impl Orbits {
    /// Returns whether its orbit is new.
    fn insert(&mut self, symmetry: &Symmetry, formula: &Formula) -> Result<bool, TooLarge> {
        let image = |it: &Formula, by: &Permutation| it.map_atoms(|atom| symmetry.image(atom, by));
        let mut pending = vec![image(formula, &symmetry.identity())];
        let before = self.seen.len();
        while let Some(member) = pending.pop() {
            if self.seen.insert(self.terms.add_formula(&member)?) {
                Limit::Placements.admit(self.seen.len() - before)?;
                pending.extend(symmetry.generators().iter().map(|by| image(&member, by)));
            }
        }
        Ok(self.seen.len() > before)
    }
}

fn as_atom(formula: &Formula) -> Option<Atom> {
    match formula.operator() {
        Operator::Atom(atom) => Some(atom),
        _ => None,
    }
}

pub fn atoms_in(formula: &Formula) -> impl Iterator<Item = Atom> {
    formula.subformulas().into_iter().filter_map(as_atom)
}

fn points_in(symmetry: &Symmetry, formula: &Formula) -> Points {
    let points = atoms_in(formula).flat_map(|atom| symmetry.points_of(atom));
    let mut points: Points = points.copied().collect();
    points.sort_unstable();
    points.dedup();
    points
}

fn placements(symmetry: &Symmetry, points: Points) -> Result<Placements, TooLarge> {
    let mut placements = Placements::from_iter([(points, symmetry.identity())]);
    let mut next = 0;
    while let Some((points, way)) = placements.get_index(next) {
        let further = |by: &Permutation| (by.of_all(points), way.then(by));
        for (points, way) in Vec::from_iter(symmetry.generators().iter().map(further)) {
            placements.entry(points).or_insert(way);
        }
        Limit::Placements.admit(placements.len())?;
        next += 1;
    }
    Ok(placements)
}
