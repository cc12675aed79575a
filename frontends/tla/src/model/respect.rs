//! Narrows a group to the permutations that the formulas of a specification respect.

use std::sync::Arc;

use itertools::Itertools;
use lasso_diagnostics::{Problem, Span};
use lasso_engine::liveness::quotient_copies;
use lasso_engine::ltl::{Formula, are_alike};
use lasso_engine::model::atoms::Atom;
use lasso_engine::model::symmetry::{Permutation, Symmetry as AtomSymmetry};

use crate::code::{Code, SharedClosure};
use crate::eval::{Evaluation, Runtime};
use crate::spec::{Checks, Proposition};
use crate::symmetry::{Constants, Descriptions, PermutationGroup, Symmetry, model_values_in};
use crate::value::Permanent;

/// Up to this order a quotient is worth having even if every point must be tracked.
const SMALL_ORDER: u64 = 6;

/// A place in the text that some permutations do not respect.
#[derive(Clone)]
pub struct Breach {
    pub span: Span,
    /// Continues "this".
    pub what: String,
}

pub struct Narrowing {
    pub group: PermutationGroup,
    pub breaches: Vec<Breach>,
    /// Whether the formulas have an operator that the search must watch.
    pub may_see_order: bool,
    /// If not, the result is only a guess.
    may_evaluate: bool,
}

impl Narrowing {
    pub fn of(group: PermutationGroup) -> Self {
        Self {
            group,
            breaches: Vec::new(),
            may_see_order: false,
            may_evaluate: true,
        }
    }

    /// Starts from all permutations of the model values that the actions and invariants mention.
    pub fn of_all_values(checks: &Checks, ev: &mut Evaluation, may_evaluate: bool) -> Self {
        let described = Descriptions::new(ev, &safety_formulas(checks));
        let roots = described.map(|it| it.code).unwrap_or_default();
        let points = model_values_in(ev.runtime.program, &roots);
        // Values of different types cannot even be compared.
        let sets =
            (0..points.len() as u32).into_group_map_by(|&it| points[it as usize].get().family());
        let sets = Vec::from_iter(sets.into_values());
        Self {
            may_evaluate,
            ..Self::of(PermutationGroup::generated(&points, &sets, &[]).unwrap_or_default())
        }
    }

    /// To what the actions, the constraints and the safety properties respect. `Init` need not.
    pub fn by_safety(mut self, checks: &Checks, ev: &mut Evaluation) -> Self {
        self.by_formulas(ev, &safety_formulas(checks));
        if let Some(view) = checks.view.filter(|_| !Symmetry::lists(&self.group)) {
            self.by_constants(ev, &[view.code]);
        }
        self
    }

    /// To what the fairness conditions and the temporal properties respect.
    pub fn by_liveness(mut self, checks: &Checks, ev: &mut Evaluation) -> Self {
        let cases = Vec::from_iter(checks.atoms.cases.iter().map(|&case| (0, case)));
        self.by_formulas(ev, &cases);
        let Some(atoms) = self.by_formulas(ev, &atom_formulas(checks)) else {
            return self;
        };
        let assumption = Formula::and(checks.assumptions.iter().cloned());
        let properties = checks.properties.iter().map(|(_, formula)| formula);
        for formula in [&assumption].into_iter().chain(properties) {
            let group = &self.group;
            let mut image = |permutation: &Permutation| {
                let images = atoms.images(group, permutation, ev).ok()?;
                Some(formula.map_atoms(|atom| Atom(images[atom.0 as usize])))
            };
            let own = image(&group.identity());
            let subgroup = group.subgroup(&mut |permutation| {
                let both = image(permutation).zip(own.clone());
                both.is_some_and(|(image, own)| are_alike(&image, &own))
            });
            self.narrow(
                subgroup,
                span_of(checks, formula),
                "treats them differently",
            );
        }
        self
    }

    /// The group must map the closures to each other, and fix the constants in their code.
    fn by_formulas(
        &mut self,
        ev: &mut Evaluation,
        formulas: &[(usize, SharedClosure)],
    ) -> Option<Descriptions> {
        let descriptions = match Descriptions::new(ev, formulas) {
            Ok(descriptions) => descriptions,
            Err(formula) => {
                let what = "has arguments that are too large to examine";
                self.narrow(Some(PermutationGroup::default()), formula.code.span, what);
                return None;
            }
        };
        self.by_constants(ev, &descriptions.code);
        let (group, mut culprit) = (&self.group, None);
        let subgroup = group.subgroup(&mut |permutation| {
            let missing = descriptions.images(group, permutation, ev).err();
            culprit = culprit.or(missing);
            missing.is_none()
        });
        if let Some(culprit) = culprit {
            let span = formulas[culprit].1.code.span;
            self.narrow(subgroup, span, "is stated for only some of them");
        }
        Some(descriptions)
    }

    fn by_constants(&mut self, ev: &mut Evaluation, roots: &[&'static Code]) {
        if self.group.is_trivial() {
            return;
        }
        let constants = Constants::in_code(roots, &self.group, ev, self.may_evaluate);
        self.may_see_order |= constants.may_see_order;
        for constant in constants.all {
            let (group, value) = (&self.group, constant.value.get());
            let subgroup = group.subgroup(&mut |permutation| group.fixes(permutation, ev, value));
            let what = format!(
                "is {}, which a permutation changes",
                ev.show(value).briefly()
            );
            self.narrow(subgroup, constant.span, &what);
        }
    }

    fn narrow(&mut self, subgroup: Option<PermutationGroup>, span: Span, what: &str) {
        if let Some(subgroup) = subgroup {
            self.group = subgroup;
            let what = what.to_owned();
            self.breaches.push(Breach { span, what });
        }
    }
}

/// Each with a number for what it is used as.
fn safety_formulas(checks: &Checks) -> Vec<(usize, SharedClosure)> {
    let lists = [
        &checks.state_filters,
        &checks.step_filters,
        &checks.constraints,
        &checks.action_constraints,
        &checks.invariants,
        &checks.action_properties,
        &checks.possible,
    ];
    let mut formulas = Vec::from_iter(checks.next.map(|next| (0, next)));
    for list in lists {
        // The conjuncts of one name are checked together, and may be waived together.
        for conjuncts in list.chunk_by(|one, other| one.name == other.name) {
            let purpose = formulas.len();
            formulas.extend(conjuncts.iter().map(|named| (purpose, named.formula)));
        }
    }
    formulas
}

/// In the order of the atoms.
pub fn atom_formulas(checks: &Checks) -> Vec<(usize, SharedClosure)> {
    let formula = |proposition: &Proposition| match *proposition {
        Proposition::State(formula) => (0, formula),
        Proposition::Taken(formula) => (1, formula),
        Proposition::Breached(formula) => (2, formula),
    };
    checks.atoms.propositions.iter().map(formula).collect()
}

/// Of a formula or, if it joins several conjuncts, of the first that has a text.
fn span_of(checks: &Checks, formula: &Formula) -> Span {
    let mut parts = [formula].into_iter().chain(formula.operands());
    let origin = parts.find_map(|part| checks.atoms.origin(part));
    origin.unwrap_or(checks.property_texts[0]).code.span
}

/// What the group, which respects them, does to these atoms.
pub fn atom_symmetry(
    group: &PermutationGroup,
    ev: &mut Evaluation,
    atoms: &[(usize, SharedClosure)],
) -> Option<Arc<AtomSymmetry>> {
    let images = Descriptions::new(ev, atoms).ok()?.as_atoms(group, ev)?;
    let symmetry = AtomSymmetry::new(group.points().len(), group.generators().to_vec(), &images);
    symmetry.map(Arc::new)
}

/// The same for the specification's own atoms, if its properties can be decided on the quotient.
pub fn quotient_atoms(
    checks: &Checks,
    group: &PermutationGroup,
    ev: &mut Evaluation,
) -> Result<Arc<AtomSymmetry>, Breach> {
    let too_many = |formula| Breach {
        span: span_of(checks, formula),
        what: "is about too many of the symmetric values at once".to_owned(),
    };
    let assumption = Formula::and(checks.assumptions.iter().cloned());
    let atoms = atom_symmetry(group, ev, &atom_formulas(checks));
    let atoms = atoms.ok_or_else(|| too_many(&checks.properties[0].1))?;
    let is_worthwhile = |copies| (copies as u64) < group.order() || group.order() <= SMALL_ORDER;
    let fits = |property: &Formula| {
        quotient_copies(&atoms, &assumption, property).is_some_and(is_worthwhile)
    };
    if !fits(&Formula::constant(false)) {
        return Err(too_many(&assumption));
    }
    match checks.properties.iter().find(|(_, it)| !fits(it)) {
        Some((_, property)) => Err(too_many(property)),
        None => Ok(atoms),
    }
}

/// As in "the symmetry of {a, b, c} and {x, y}".
pub fn in_words(group: &PermutationGroup, runtime: &Runtime) -> String {
    let set = |orbit: Vec<Permanent>| {
        let mut names = orbit.into_iter().map(|it| runtime.show(it.get()));
        format!("{{{}}}", names.join(", "))
    };
    let sets = group.orbits().into_iter().map(set).join(" and ");
    match group.is_full() {
        _ if group.is_trivial() => "no symmetry".to_owned(),
        true => format!("the symmetry of {sets}"),
        false => format!("{} permutations of {sets}", group.order()),
    }
}

/// For a group that the user has declared.
pub fn warning(breaches: &[Breach], left: &PermutationGroup, runtime: &Runtime) -> Problem {
    let message = "the specification does not have the symmetry that `SYMMETRY` declares";
    let problem = Problem::new("lasso::tla::symmetry", message).help(format!(
        "the search goes on with {}; TLC trusts the declaration, and may miss an error",
        in_words(left, runtime)
    ));
    let label = |problem: Problem, it: &Breach| problem.at(it.span, format!("this {}", it.what));
    breaches.iter().fold(problem, label)
}
