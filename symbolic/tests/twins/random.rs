//! Random systems of one or two bits, and random formulas over them.

use lasso_engine::ltl::Formula;
use lasso_symbolic::{Bit, Circuit, Lit, Role, System};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

pub struct Generator {
    pub random: SmallRng,
    pub circuit: Circuit,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self {
            random: SmallRng::seed_from_u64(seed),
            circuit: Circuit::default(),
        }
    }

    pub fn predicate(&mut self, bits: &[Bit]) -> Lit {
        let [one, other] = [(); 2].map(|()| {
            let bit = *bits.choose(&mut self.random).unwrap();
            self.circuit.leaf(bit, false).signed(self.random.random())
        });
        match self.random.random_range(0..5) {
            0 | 1 => one,
            2 => self.circuit.or(one, other),
            3 => self.circuit.and(one, other),
            _ => self.circuit.iff(one, other),
        }
    }

    /// Each bit is frozen, free, a function of the state, or that only under a condition.
    pub fn system(&mut self, width: usize) -> System {
        let bits =
            Vec::from_iter((0..width).flat_map(|_| self.circuit.add_variable(1, Role::Data)));
        let mut system = System {
            bits: bits.clone(),
            ..System::default()
        };
        for &bit in &bits {
            let kind = self.random.random_range(0..6);
            if kind == 0 {
                self.circuit.freeze(bit);
            } else if kind > 2 {
                let (next, value) = (self.circuit.leaf(bit, true), self.predicate(&bits));
                let is_free = if kind == 3 {
                    Lit::FALSE
                } else {
                    self.predicate(&bits)
                };
                let follows = self.circuit.iff(next, value);
                system.trans.push(self.circuit.or(is_free, follows));
            }
        }
        let lists = [
            &mut system.init,
            &mut system.invar,
            &mut system.trans,
            &mut system.justice,
        ];
        for (list, chance) in lists.into_iter().zip([0.5, 0.1, 0.1, 0.3]) {
            while self.random.random_bool(chance) && list.len() < 2 {
                list.push(self.predicate(&bits));
            }
        }
        system
    }

    /// It has that many temporal operators at most.
    pub fn formula(&mut self, bits: &[Bit], operators: usize) -> Formula {
        let Some(rest) = operators.checked_sub(1) else {
            let literal = self.predicate(bits);
            return self.circuit.atom(literal);
        };
        let choice = self.random.random_range(0..14);
        let shared = if choice < 9 { rest } else { operators };
        let first = if choice < 7 {
            shared
        } else {
            self.random.random_range(0..=shared)
        };
        let one = self.formula(bits, first);
        let mut other = || self.formula(bits, shared - first);
        match choice {
            0..3 => Formula::always(one),
            3..6 => Formula::eventually(one),
            6 => Formula::next(one),
            7 => Formula::until(one, other()),
            8 => Formula::release(one, other()),
            9 => Formula::and([one, other()]),
            10 => Formula::or([one, other()]),
            11 => Formula::implies(one, other()),
            12 => Formula::iff(one, other()),
            _ => Formula::and([Formula::negation(one), other()]),
        }
    }
}
