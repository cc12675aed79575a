//! Picks, among random models, those of a size that is worth checking.

use std::collections::HashSet;

use lasso_engine::base::words::Word;
use lasso_engine::model::atoms::AtomSet;
use lasso_engine::model::{Model, Sink, Step};
use lasso_promela::{Program, System};
use rand::SeedableRng;
use rand::rngs::SmallRng;

use crate::generator::model;
use crate::{COUNT, load};

/// The seed's first model that has from 10 to `max_states` states.
pub fn small_model(seed: u64, max_states: usize) -> (String, Program) {
    let mut seeds = SmallRng::seed_from_u64(seed);
    loop {
        let text = model(SmallRng::from_rng(&mut seeds));
        let program = load(&text).unwrap_or_else(|problem| panic!("{problem:?}\n{text}"));
        if (10..=max_states).contains(&count_up_to(&program, max_states)) {
            return (text, program);
        }
    }
}

#[derive(Default)]
struct Reached {
    seen: HashSet<Vec<Word>>,
    pending: Vec<Vec<Word>>,
}

impl Sink for Reached {
    fn step(&mut self, step: Step<'_>) {
        if self.seen.insert(step.target.to_vec()) {
            self.pending.push(step.target.to_vec());
        }
    }

    fn label(&mut self, _: &AtomSet) {}

    fn stutter(&mut self) {}

    fn level(&self) -> u32 {
        1
    }
}

fn count_up_to(program: &Program, limit: usize) -> usize {
    let system = System::new(program, COUNT);
    let (mut worker, mut reached) = (system.worker(), Reached::default());
    system.initial(&mut worker, &mut reached).unwrap();
    while let Some(state) = reached
        .pending
        .pop()
        .filter(|_| reached.seen.len() <= limit)
    {
        system.expand(&mut worker, &state, &mut reached).unwrap();
    }
    reached.seen.len()
}
