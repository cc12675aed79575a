//! A fair transition system as constraints on bits, and its runs.

use lasso_engine::model::atoms::{Atom, AtomSet};
use rustc_hash::FxHashSet;

use crate::circuit::{Bit, Circuit, Lit, Role};

/// The constraints may also mention the bits of other systems, which are then its parameters.
#[derive(Clone, Debug, Default)]
pub struct System {
    pub bits: Vec<Bit>,
    /// Further bits, which belong to a step. Only `trans` mentions them, as current values.
    pub inputs: Vec<Bit>,
    pub init: Vec<Lit>,
    /// These hold in every state.
    pub invar: Vec<Lit>,
    pub trans: Vec<Lit>,
    /// On a fair run, each holds infinitely often.
    pub justice: Vec<Lit>,
}

impl System {
    /// The synchronous product.
    pub fn product<'a>(systems: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut product = Self::default();
        for system in systems {
            product.bits.extend(&system.bits);
            product.inputs.extend(&system.inputs);
            product.init.extend(&system.init);
            product.invar.extend(&system.invar);
            product.trans.extend(&system.trans);
            product.justice.extend(&system.justice);
        }
        product
    }

    /// A new bit, in the current state and in the next.
    pub fn add_monitor(&mut self, circuit: &mut Circuit) -> [Lit; 2] {
        let bit = circuit.add_variable(1, Role::Monitor).start;
        self.bits.push(bit);
        [false, true].map(|is_next| circuit.leaf(bit, is_next))
    }

    /// `G F premise -> G F response`, by a bit that says that the premise will not hold again.
    pub fn add_compassion(&mut self, circuit: &mut Circuit, premise: Lit, response: Lit) {
        let [is_over, stays_over] = self.add_monitor(circuit);
        self.invar.push(circuit.implies(is_over, !premise));
        self.trans.push(circuit.implies(is_over, stays_over));
        self.justice.push(circuit.or(is_over, response));
    }

    pub fn constraints(&self) -> Vec<Lit> {
        [&self.init[..], &self.invar, &self.trans, &self.justice].concat()
    }

    /// The system that is this one where the guard holds, and is free elsewhere.
    pub(crate) fn guarded(&self, circuit: &mut Circuit, guard: Lit) -> Self {
        let mut weakened = |all: &[Lit], splits: bool| {
            let parts = all.iter().flat_map(|&it| match splits {
                true => circuit.conjuncts(it),
                false => vec![it],
            });
            let parts = Vec::from_iter(parts).into_iter();
            parts.map(|it| circuit.implies(guard, it)).collect()
        };
        Self {
            bits: self.bits.clone(),
            inputs: self.inputs.clone(),
            init: weakened(&self.init, true),
            invar: weakened(&self.invar, true),
            trans: weakened(&self.trans, true),
            justice: weakened(&self.justice, false),
        }
    }

    /// Takes the bits that are chosen anew for each step out of the states, but for the kept ones.
    /// The infinite runs are the same in all other bits.
    pub(crate) fn with_inputs_on_steps(&self, circuit: &Circuit, kept: &[Bit]) -> Self {
        let bits_of = |roots: &[Lit]| circuit.support(roots).into_iter().map(|it| it.bit);
        let mut kept = FxHashSet::from_iter(kept.iter().copied());
        kept.extend(bits_of(&self.init).chain(bits_of(&self.justice)));
        let constrained = circuit.support(&self.trans).into_iter();
        kept.extend(constrained.filter(|it| it.is_next).map(|it| it.bit));
        let own = FxHashSet::from_iter(&self.bits);
        let invar = Vec::from_iter(self.invar.iter().flat_map(|&it| circuit.conjuncts(it)));
        for &conjunct in &invar {
            if bits_of(&[conjunct]).any(|bit| !own.contains(&bit) && !circuit.is_frozen(bit)) {
                kept.extend(bits_of(&[conjunct]));
            }
        }
        let is_input =
            |bit: &Bit| own.contains(bit) && !kept.contains(bit) && !circuit.is_frozen(*bit);
        let (inputs, bits) = self.bits.iter().copied().partition(is_input);
        let is_moved = |&conjunct: &Lit| bits_of(&[conjunct]).any(|bit| is_input(&bit));
        let (moved, invar): (Vec<_>, Vec<_>) = invar.into_iter().partition(is_moved);
        Self {
            trans: [&self.trans[..], &moved].concat(),
            bits,
            inputs,
            invar,
            ..self.clone()
        }
    }

    /// Evaluates the constraints on the run. A finite one need not be fair.
    pub fn accepts(&self, circuit: &Circuit, run: &Run) -> bool {
        let [init, invar, trans, justice] =
            [&self.init, &self.invar, &self.trans, &self.justice].map(|it| circuit.cone(it));
        let is_true = |values: Vec<bool>| !values.contains(&false);
        let is_kept = |state: &State| {
            let mut frozen = self.bits.iter().filter(|&&bit| circuit.is_frozen(bit));
            frozen.all(|&bit| state[bit] == run.states[0][bit])
        };
        let is_fair = |start: usize| {
            let values =
                Vec::from_iter(run.states[start..].iter().map(|it| justice.values(it, it)));
            (0..self.justice.len()).all(|index| values.iter().any(|it| it[index]))
        };
        is_true(init.values(&run.states[0], &run.states[0]))
            && (run.states.iter()).all(|it| is_true(invar.values(it, it)) && is_kept(it))
            && run
                .steps()
                .all(|(from, to)| is_true(trans.values(from, to)))
            && run.loop_start.is_none_or(is_fair)
    }
}

/// A value for every bit of the circuit.
pub type State = Vec<bool>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// Never empty.
    pub states: Vec<State>,
    /// The position that follows the last.
    pub loop_start: Option<usize>,
}

impl Run {
    pub fn finite(states: Vec<State>) -> Self {
        Self {
            states,
            loop_start: None,
        }
    }

    pub fn successor(&self, position: usize) -> Option<usize> {
        let next = Some(position + 1).filter(|&it| it < self.states.len());
        next.or(self.loop_start)
    }

    pub fn steps(&self) -> impl Iterator<Item = (&State, &State)> {
        let step = |at: usize| Some((&self.states[at], &self.states[self.successor(at)?]));
        (0..self.states.len()).filter_map(step)
    }

    /// The atoms that are true in each state.
    pub fn letters(&self, circuit: &Circuit) -> Vec<AtomSet> {
        let atoms = circuit.cone(&circuit.atoms());
        let letter = |state: &State| {
            let values = (0..).zip(atoms.values(state, state));
            values.filter(|it| it.1).map(|it| Atom(it.0)).collect()
        };
        self.states.iter().map(letter).collect()
    }

    /// The shortest lasso that gives these bits the same values for ever.
    pub fn shortened(mut self, bits: &[Bit]) -> Self {
        let Some(mut start) = self.loop_start else {
            return self;
        };
        let same = |one: &State, other: &State| bits.iter().all(|&bit| one[bit] == other[bit]);
        let cycle = &self.states[start..];
        let is_period = |&period: &usize| {
            let mut pairs = cycle.iter().zip(&cycle[period..]);
            cycle.len().is_multiple_of(period) && pairs.all(|(one, other)| same(one, other))
        };
        let period = (1..cycle.len()).find(is_period).unwrap_or(cycle.len());
        while start > 0 && same(&self.states[start - 1], &self.states[start + period - 1]) {
            start -= 1;
        }
        self.states.truncate(start + period);
        self.loop_start = Some(start);
        self
    }
}
