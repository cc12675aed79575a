//! From a formula `forall … exists … body` to two systems.

use lasso_engine::ltl::Formula;
use rustc_hash::FxHashSet;

use crate::circuit::{Bit, Circuit, Lit, Role};
use crate::order::order_of_bits;
use crate::system::{Run, System};
use crate::tableau::{Signed, Tableau, bits_of, is_boolean, operands};

pub enum Answer {
    Holds,
    /// No fair inner run fits this fair outer one.
    Fails(Run),
}

pub struct Inclusion {
    pub circuit: Circuit,
    pub(super) outer: System,
    /// Its steps depend on no current value of an outer bit, unless that is frozen.
    pub(super) inner: System,
    /// The two with their inputs on the steps, which makes sets of states much smaller.
    pub(super) lean_outer: System,
    pub(super) lean_inner: System,
    /// The outer bits that the inner system mentions.
    pub(super) observed: Vec<Bit>,
    pub(super) counter: Vec<Bit>,
    pub(super) order: Vec<Bit>,
    /// The inner traces have one way to satisfy the body, and it takes them all.
    pub(super) has_one_goal: bool,
}

impl Inclusion {
    /// Each inner model must have a fair run.
    pub fn new(mut circuit: Circuit, [outer, inner]: [&[System]; 2], body: &Formula) -> Self {
        let counter = circuit.add_counter();
        let outer = System::product(outer);
        let mut builder = Builder {
            outer_bits: outer.bits.iter().copied().collect(),
            circuit: &mut circuit,
            premises: Tableau::default(),
            prophecies: Tableau::exact(),
        };
        let (inner, has_one_goal) = builder.inner(inner, body);
        let outer = System::product([&outer, &builder.premises.system, &builder.prophecies.system]);
        let mentioned = circuit.support(&inner.constraints()).into_iter();
        let mentioned = FxHashSet::from_iter(mentioned.map(|it| it.bit));
        let observed = outer
            .bits
            .iter()
            .copied()
            .filter(|it| mentioned.contains(it));
        let observed = Vec::from_iter(observed);
        Self {
            lean_outer: outer.with_inputs_on_steps(&circuit, &observed),
            lean_inner: inner.with_inputs_on_steps(&circuit, &[]),
            observed,
            order: order_of_bits(&circuit, &System::product([&outer, &inner]).constraints()),
            circuit,
            outer,
            inner,
            counter,
            has_one_goal,
        }
    }
}

struct Builder<'a> {
    circuit: &'a mut Circuit,
    outer_bits: FxHashSet<Bit>,
    premises: Tableau,
    /// The outer system announces the truth of its own subformulas, so that the inner one need
    /// not guess them.
    prophecies: Tableau,
}

impl Builder<'_> {
    fn is_outer(&self, formula: &Formula) -> bool {
        let bits = bits_of(self.circuit, formula);
        bits.iter().all(|it| self.outer_bits.contains(it))
    }

    /// A disjunct about the outer traces alone must be false in a counterexample. Among the
    /// others, frozen bits choose.
    fn inner(&mut self, models: &[System], body: &Formula) -> (System, bool) {
        let disjuncts = operands((body.clone(), true), false).into_iter();
        let (own, goals): (Vec<_>, Vec<_>) = disjuncts.partition(|it| self.is_outer(&it.0));
        for (formula, truth) in &own {
            self.premises.require(self.circuit, formula, !truth);
        }
        let mut choice = System::default();
        let guards = self.choices(goals.len(), &mut choice);
        choice.init.push(self.circuit.any(guards.iter().copied()));
        let mut parts = vec![choice];
        let mut users = vec![Lit::FALSE; models.len()];
        for (goal, &guard) in goals.iter().zip(&guards) {
            parts.push(self.tableau_of(goal).guarded(self.circuit, guard));
            let bits = FxHashSet::from_iter(bits_of(self.circuit, &goal.0));
            for (model, users) in models.iter().zip(&mut users) {
                if model.bits.iter().any(|it| bits.contains(it)) {
                    *users = self.circuit.or(*users, guard);
                }
            }
        }
        let is_plain = goals.len() == 1 && !users.contains(&Lit::FALSE);
        let models = models.iter().zip(users);
        parts.extend(models.map(|(model, users)| model.guarded(self.circuit, users)));
        (System::product(&parts), is_plain)
    }

    fn choices(&mut self, count: usize, system: &mut System) -> Vec<Lit> {
        let width = count.next_power_of_two().ilog2() as usize;
        let bits = self.circuit.add_variable(width, Role::Control);
        bits.clone().for_each(|bit| self.circuit.freeze(bit));
        system.bits.extend(bits.clone());
        let digits = Vec::from_iter(bits.map(|bit| self.circuit.leaf(bit, false)));
        let is_chosen = |number: usize| {
            let digits = digits.iter().enumerate();
            (self.circuit).all(digits.map(|(place, it)| it.signed(number >> place & 1 == 1)))
        };
        (0..count).map(is_chosen).collect()
    }

    fn tableau_of(&mut self, (goal, truth): &Signed) -> System {
        let mut tableau = Tableau::reading(self.outer_bits.clone());
        let (mut pending, mut seen) = (vec![goal], FxHashSet::default());
        while let Some(formula) = pending.pop() {
            if !seen.insert(formula.identity()) {
                continue;
            }
            if !is_boolean(&formula) && self.is_outer(formula) {
                let literal = self.prophecies.literal(self.circuit, formula, true);
                tableau.define(formula, true, literal);
                tableau.define(formula, false, !literal);
            } else {
                pending.extend(formula.operands());
            }
        }
        tableau.require(self.circuit, goal, *truth);
        tableau.system
    }
}
