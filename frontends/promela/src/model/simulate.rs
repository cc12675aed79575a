//! One random run.

use lasso_engine::base::words::Word;
use lasso_engine::model::atoms::AtomSet;
use lasso_engine::model::{ActionId, DynSink, Model, Sink, Step};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::expand::Worker;
use super::{Event, System};
use crate::machine::Reason;

pub struct Simulation<'a> {
    system: &'a System<'a>,
    worker: Worker,
    lottery: Lottery,
    pub state: Vec<Word>,
}

/// Keeps one of the steps that it is sent, each with the same chance.
struct Lottery {
    random: SmallRng,
    seen: u32,
    winner: Option<(ActionId, Vec<Word>)>,
}

impl Sink for Lottery {
    fn label(&mut self, _: &AtomSet) {}

    fn step(&mut self, step: Step<'_>) {
        self.seen += 1;
        if self.random.random_range(0..self.seen) == 0 {
            self.winner = Some((step.action, step.target.to_vec()));
        }
    }

    fn stutter(&mut self) {}

    fn level(&self) -> u32 {
        1
    }
}

impl<'a> Simulation<'a> {
    pub fn new(system: &'a System, seed: u64) -> Result<Self, Reason> {
        let mut worker = system.plain_worker();
        let mut lottery = Lottery {
            random: SmallRng::seed_from_u64(seed),
            seen: 0,
            winner: None,
        };
        system
            .initial(&mut worker, &mut DynSink(&mut lottery))
            .map_err(|fault| fault.reason)?;
        let state = lottery
            .winner
            .take()
            .map_or_else(Vec::new, |(_, state)| state);
        Ok(Self {
            system,
            worker,
            lottery,
            state,
        })
    }

    /// Takes a step, if there is one. It is a fault if any step of the state has one.
    pub fn advance(&mut self) -> Result<Option<Vec<Event>>, Reason> {
        self.lottery.seen = 0;
        let expanded = self.system.expand(
            &mut self.worker,
            &self.state,
            &mut DynSink(&mut self.lottery),
        );
        expanded.map_err(|fault| fault.reason)?;
        Ok(self.lottery.winner.take().map(|(action, target)| {
            self.system
                .events(&std::mem::replace(&mut self.state, target), Some(action))
        }))
    }
}
