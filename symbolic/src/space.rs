//! BDDs over the bits of a circuit. A bit's next value lies just below its current one.

use std::cell::Cell;

use lasso_engine::automata::StateSet;
use oxidd::bcdd::{BCDDFunction, BCDDManagerRef};
use oxidd::util::num::Natural;
use oxidd::util::{OptBool, SatCountCache};
use oxidd::{
    BooleanFunction, BooleanFunctionQuant, BooleanOperator, Function, FunctionSubst, Manager,
    ManagerRef, Subst, VarNo,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::circuit::{Bit, Circuit, Gate, Leaf, Lit};
use crate::limits::{Halt, Limits, Work};
use crate::system::State;

const MAX_CACHE_ENTRIES: usize = 1 << 20;
const FIRST_COLLECTION: usize = 4 << 20;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Bdd(BCDDFunction);

impl Bdd {
    pub fn is_false(&self) -> bool {
        !self.0.satisfiable()
    }

    pub fn negation(&self) -> Work<Self> {
        Ok(Self(self.0.not()?))
    }

    pub fn and(&self, other: &Self) -> Work<Self> {
        Ok(Self(self.0.and(&other.0)?))
    }

    pub fn or(&self, other: &Self) -> Work<Self> {
        Ok(Self(self.0.or(&other.0)?))
    }

    pub fn without(&self, other: &Self) -> Work<Self> {
        Ok(Self(other.0.imp_strict(&self.0)?))
    }

    pub fn meets(&self, other: &Self) -> Work<bool> {
        Ok(!self.and(other)?.is_false())
    }

    /// `variables` is a conjunction of them, here and below.
    pub fn exists(&self, variables: &Self) -> Work<Self> {
        Ok(Self(self.0.exists(&variables.0)?))
    }

    pub(crate) fn forall(&self, variables: &Self) -> Work<Self> {
        Ok(Self(self.0.forall(&variables.0)?))
    }

    pub(crate) fn and_exists(&self, other: &Self, variables: &Self) -> Work<Self> {
        let operator = BooleanOperator::And;
        Ok(Self(self.0.apply_exists(
            operator,
            &other.0,
            &variables.0,
        )?))
    }

    /// Where the two are equal for all values of the variables.
    pub(crate) fn agrees_with(&self, other: &Self, variables: &Self) -> Work<Self> {
        let operator = BooleanOperator::Equiv;
        Ok(Self(self.0.apply_forall(
            operator,
            &other.0,
            &variables.0,
        )?))
    }

    /// With the values of a conjunction of literals put in.
    pub(crate) fn given(&self, cube: &Self) -> Work<Self> {
        Ok(Self(self.0.restrict(&cube.0)?))
    }

    pub(crate) fn size(&self) -> usize {
        self.0.node_count()
    }
}

impl StateSet for Bdd {
    type Error = Halt;

    fn is_empty(&self) -> bool {
        self.is_false()
    }

    fn intersection(&self, other: &Self) -> Work<Self> {
        self.and(other)
    }

    fn difference(&self, other: &Self) -> Work<Self> {
        self.without(other)
    }
}

pub struct Space<'c> {
    pub circuit: &'c Circuit,
    pub(crate) limits: Limits,
    manager: BCDDManagerRef,
    /// For each bit, its place in the order.
    places: Vec<VarNo>,
    variables: Vec<BCDDFunction>,
    to_next: Subst<BCDDFunction>,
    to_current: Subst<BCDDFunction>,
    /// The number of nodes at which the dead ones are freed.
    collects_at: Cell<usize>,
    pub nothing: Bdd,
    pub everything: Bdd,
}

impl<'c> Space<'c> {
    /// The order must have every bit of the circuit.
    pub fn new(circuit: &'c Circuit, order: &[Bit], limits: &Limits) -> Work<Self> {
        let cache = MAX_CACHE_ENTRIES.min(limits.nodes / 8);
        let manager = oxidd::bcdd::new_manager(limits.nodes, cache.max(1), 1);
        let variables = manager.with_manager_exclusive(|manager| {
            let numbers = manager.add_vars(2 * order.len() as VarNo);
            let variables = numbers.map(|number| BCDDFunction::var(manager, number));
            variables.collect::<Result<Vec<_>, _>>()
        })?;
        let mut places = vec![0; order.len()];
        for (place, &bit) in (0..).zip(order) {
            places[bit] = place;
        }
        let renaming = |from: VarNo| {
            let changing = order.iter().filter(|&&bit| !circuit.is_frozen(bit));
            let numbers = changing.map(|&bit| 2 * places[bit] + from);
            let pairs = numbers.map(|it| (it, variables[it as usize ^ 1].clone()));
            let (numbers, replacements): (Vec<_>, Vec<_>) = pairs.unzip();
            Subst::new(numbers, replacements)
        };
        let everything = Bdd(manager.with_manager_shared(|manager| BCDDFunction::t(manager)));
        Ok(Self {
            circuit,
            limits: limits.clone(),
            to_next: renaming(0),
            to_current: renaming(1),
            collects_at: Cell::new(FIRST_COLLECTION.min(limits.nodes / 2)),
            nothing: everything.negation()?,
            everything,
            manager,
            places,
            variables,
        })
    }

    /// To be called between operations: it heeds the limits, and frees dead nodes.
    pub(crate) fn pause(&self) -> Work<()> {
        self.manager.with_manager_shared(|manager| {
            if manager.approx_num_inner_nodes() > self.collects_at.get() {
                manager.gc();
                let wanted = self.collects_at.get().max(3 * manager.num_inner_nodes());
                self.collects_at.set(wanted);
            }
        });
        self.limits.check()
    }

    pub(crate) fn level(&self, leaf: Leaf) -> usize {
        2 * self.places[leaf.bit] as usize + usize::from(leaf.is_next)
    }

    pub fn bdds(&self, literals: &[Lit]) -> Work<Vec<Bdd>> {
        self.circuit.cone(literals).interpret(|gate| match gate {
            Gate::False => Ok(self.nothing.clone()),
            Gate::Leaf(leaf) => Ok(Bdd(self.variables[self.level(leaf)].clone())),
            Gate::Not(operand) => Bdd::negation(operand),
            Gate::And(one, other) => self.pause().and_then(|()| Bdd::and(one, other)),
        })
    }

    pub fn bdd(&self, literal: Lit) -> Work<Bdd> {
        Ok(self.bdds(&[literal])?.remove(0))
    }

    pub fn all<'a>(&self, operands: impl IntoIterator<Item = &'a Bdd>) -> Work<Bdd> {
        (operands.into_iter()).try_fold(self.everything.clone(), |all, it| all.and(it))
    }

    pub fn any<'a>(&self, operands: impl IntoIterator<Item = &'a Bdd>) -> Work<Bdd> {
        (operands.into_iter()).try_fold(self.nothing.clone(), |any, it| any.or(it))
    }

    /// The conjunction that gives each leaf its value.
    pub(crate) fn cube(&self, values: impl IntoIterator<Item = (Leaf, bool)>) -> Work<Bdd> {
        let levels = values.into_iter().map(|(leaf, it)| (self.level(leaf), it));
        let mut levels = Vec::from_iter(levels);
        levels.sort_unstable();
        let mut cube = self.everything.0.clone();
        for (level, value) in levels.into_iter().rev() {
            cube = match value {
                true => self.variables[level].and(&cube)?,
                false => self.variables[level].imp_strict(&cube)?,
            };
        }
        Ok(Bdd(cube))
    }

    /// To quantify over the current values of the bits.
    pub fn variables(&self, bits: &[Bit]) -> Work<Bdd> {
        self.cube(bits.iter().map(|&bit| (current(bit), true)))
    }

    /// The states that have this one's values in these bits.
    pub fn like(&self, state: &[bool], bits: &[Bit]) -> Work<Bdd> {
        self.cube(bits.iter().map(|&bit| (current(bit), state[bit])))
    }

    /// The states in which the bits, the least significant first, spell the number.
    pub(crate) fn number(&self, bits: &[Bit], number: usize) -> Work<Bdd> {
        let digits = bits.iter().enumerate();
        self.cube(digits.map(|(place, &bit)| (current(bit), number >> place & 1 == 1)))
    }

    pub(crate) fn next(&self, states: &Bdd) -> Work<Bdd> {
        Ok(Bdd(states.0.substitute(&self.to_next)?))
    }

    /// Renames only these bits.
    pub(crate) fn next_of(&self, states: &Bdd, bits: &[Bit]) -> Work<Bdd> {
        let changing = bits.iter().filter(|&&bit| !self.circuit.is_frozen(bit));
        let numbers = Vec::from_iter(changing.map(|&bit| 2 * self.places[bit]));
        let next = |&number: &VarNo| self.variables[number as usize + 1].clone();
        let replacements = Vec::from_iter(numbers.iter().map(next));
        Ok(Bdd(states
            .0
            .substitute(&Subst::new(numbers, replacements))?))
    }

    pub(crate) fn current(&self, successors: &Bdd) -> Work<Bdd> {
        Ok(Bdd(successors.0.substitute(&self.to_current)?))
    }

    /// A BDD that agrees with the set inside `care`, and is no larger (Coudert and Madre).
    pub(crate) fn simplified(&self, set: &Bdd, care: &Bdd) -> Work<Bdd> {
        let simpler = Bdd(self.restrict(&set.0, &care.0, &mut FxHashMap::default())?);
        Ok(if simpler.size() < set.size() {
            simpler
        } else {
            set.clone()
        })
    }

    fn restrict(
        &self,
        set: &BCDDFunction,
        care: &BCDDFunction,
        known: &mut FxHashMap<[BCDDFunction; 2], BCDDFunction>,
    ) -> Work<BCDDFunction> {
        let (Some(branches), Some(cares)) = (set.cofactors(), care.cofactors()) else {
            return Ok(set.clone());
        };
        let key = [set.clone(), care.clone()];
        if let Some(result) = known.get(&key) {
            return Ok(result.clone());
        }
        let level =
            |it: &BCDDFunction| it.with_manager_shared(|all, edge| all.get_node(edge).level());
        let (top, top_of_care) = (level(set), level(care));
        let result = if top_of_care < top {
            self.restrict(set, &cares.0.or(&cares.1)?, known)?
        } else {
            let cares = if top < top_of_care {
                (care.clone(), care.clone())
            } else {
                cares
            };
            match (cares.0.satisfiable(), cares.1.satisfiable()) {
                (true, false) => self.restrict(&branches.0, &cares.0, known)?,
                (false, true) => self.restrict(&branches.1, &cares.1, known)?,
                _ => {
                    let then = self.restrict(&branches.0, &cares.0, known)?;
                    self.variables[top as usize]
                        .ite(&then, &self.restrict(&branches.1, &cares.1, known)?)?
                }
            }
        };
        known.insert(key, result.clone());
        Ok(result)
    }

    /// A member that is much like `near`, or else has small values. The set must not be empty.
    pub fn pick(&self, states: &Bdd, near: Option<&State>) -> Work<State> {
        let mut state = near.cloned().unwrap_or(vec![false; self.places.len()]);
        let mut preferred = vec![false; self.variables.len()];
        for (&place, &value) in self.places.iter().zip(&state) {
            preferred[2 * place as usize] = value;
        }
        let cube = states.0.pick_cube(|_, _, level| preferred[level as usize]);
        let cube = cube.ok_or(Halt::Internal("a state was sought in an empty set"))?;
        for (value, &place) in state.iter_mut().zip(&self.places) {
            match cube[2 * place as usize] {
                OptBool::None => {}
                chosen => *value = chosen == OptBool::True,
            }
        }
        Ok(state)
    }

    /// In decimal. The set must depend only on the current values of that many bits.
    pub(crate) fn count(&self, states: &Bdd, bits: usize) -> String {
        let (levels, mut cache) = (self.variables.len(), SatCountCache::default());
        let all = (states.0).sat_count::<Natural, FxBuildHasher>(levels as VarNo, &mut cache);
        (all >> (levels - bits) as u64).to_string()
    }
}

pub(crate) fn current(bit: Bit) -> Leaf {
    Leaf {
        bit,
        is_next: false,
    }
}

pub(crate) fn number_in(state: &State, bits: &[Bit]) -> usize {
    let digits = bits.iter().rev();
    digits.fold(0, |number, &bit| 2 * number + usize::from(state[bit]))
}
