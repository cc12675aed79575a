//! Sets of letters as binary decision diagrams.

use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet, op_function};

use super::alternating::Alphabet;
use super::moves::Guard;
use crate::base::limits::{Limit, TooLarge};
use crate::ltl::with_stack;
use crate::model::atoms::{Atom, AtomSet};

/// The letters in which each of these atoms has the given value.
pub type Cube = Vec<(Atom, bool)>;

type Operation = fn(Option<bool>, Option<bool>) -> Option<bool>;

fn apply(left: &Bdd, right: &Bdd, operation: Operation) -> Result<Bdd, TooLarge> {
    let result = Bdd::binary_op_with_limit(Limit::Label.size(), left, right, operation);
    result.ok_or(Limit::Label.exceeded())
}

impl Guard for Bdd {
    fn cost(&self) -> usize {
        8 * self.size()
    }

    fn is_empty(&self) -> bool {
        self.is_false()
    }

    fn is_everything(&self) -> bool {
        self.is_true()
    }

    fn both(&self, other: &Self) -> Result<Self, TooLarge> {
        match (self.is_true(), other.is_true()) {
            (true, _) => Ok(other.clone()),
            (_, true) => Ok(self.clone()),
            _ => apply(self, other, op_function::and),
        }
    }

    fn either(&self, other: &Self) -> Result<Self, TooLarge> {
        apply(self, other, op_function::or)
    }

    fn without(&self, other: &Self) -> Result<Self, TooLarge> {
        apply(self, other, op_function::and_not)
    }
}

/// All the letters over some atoms.
#[derive(Clone)]
pub struct AllLetters {
    /// In ascending order. An atom's index is its variable.
    atoms: Vec<Atom>,
    variables: BddVariableSet,
}

impl Alphabet for &AllLetters {
    type Guard = Bdd;

    fn constant(&self, value: bool) -> Bdd {
        if value {
            self.variables.mk_true()
        } else {
            self.variables.mk_false()
        }
    }

    fn literal(&self, atom: Atom, value: bool) -> Bdd {
        let index = self
            .atoms
            .binary_search(&atom)
            .expect("the alphabet has the term's atoms");
        self.variables
            .mk_literal(BddVariable::from_index(index), value)
    }
}

impl AllLetters {
    pub fn new(atoms: Vec<Atom>) -> Result<Self, TooLarge> {
        Limit::Atoms.admit(atoms.len())?;
        Ok(Self {
            variables: BddVariableSet::new_anonymous(atoms.len() as u16),
            atoms,
        })
    }

    /// A letter of the set with as few atoms as possible.
    pub fn example(&self, letters: &Bdd) -> Option<AtomSet> {
        let valuation = letters.most_negative_valuation()?;
        let variables = self.atoms.iter().zip(self.variables.variables());
        Some(
            variables
                .filter(|&(_, variable)| valuation[variable])
                .map(|(&a, _)| a)
                .collect(),
        )
    }

    /// The set as a union of cubes, none of which can be dropped or widened.
    pub fn cubes(&self, letters: &Bdd) -> Result<Vec<Cube>, TooLarge> {
        let mut cubes = Vec::new();
        self.cover(letters, letters, &mut Cube::new(), &mut cubes)?;
        Ok(cubes)
    }

    /// Adds cubes, each extending `prefix`, that cover `needed` and stay within `allowed`, and
    /// returns what they cover. The letters that need the first variable false come first, then
    /// those that need it true, then the rest.
    fn cover(
        &self,
        needed: &Bdd,
        allowed: &Bdd,
        prefix: &mut Cube,
        cubes: &mut Vec<Cube>,
    ) -> Result<Bdd, TooLarge> {
        if needed.is_false() {
            return Ok(needed.clone());
        }
        if allowed.is_true() {
            cubes.push(prefix.clone());
            Limit::Label.admit(cubes.len())?;
            return Ok(allowed.clone());
        }
        let first_variable = |set: &Bdd| set.var_of(set.root_pointer());
        let variable = first_variable(needed).min(first_variable(allowed));
        let mut covered = self.constant(false);
        let mut rest = self.constant(false);
        let mut allowed_either_way = self.constant(true);
        for value in [false, true] {
            let needed = needed.var_restrict(variable, value);
            let only_here = needed.without(&allowed.var_restrict(variable, !value))?;
            let allowed = allowed.var_restrict(variable, value);
            prefix.push((self.atoms[variable.to_index()], value));
            let part = with_stack(|| self.cover(&only_here, &allowed, prefix, cubes))?;
            prefix.pop();
            rest = rest.either(&needed.without(&part)?)?;
            covered = covered.either(&part.both(&self.variables.mk_literal(variable, value))?)?;
            allowed_either_way = allowed_either_way.both(&allowed)?;
        }
        covered.either(&with_stack(|| {
            self.cover(&rest, &allowed_either_way, prefix, cubes)
        })?)
    }
}
