//! Looks for a counterexample to induction among some of an invariant's states.
//!
//! Of states that are drawn from the variables' types, hardly any satisfy a strong invariant. So
//! most samples are found by changing a little in one that does, or by taking a step from it.

mod draw;
mod replay;
mod types;

use lasso_diagnostics::Problem;
use lasso_engine::verdict::replay::Trace;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashSet;

use self::draw::Drawer;
use self::replay::fault_near;
pub use self::types::Extent;
use self::types::{Types, values_allowed_by};
use super::unpacked::{State, Unpacked, successors};
use super::{Model, Reason, Stage};
use crate::eval::{Eval, Flow};
use crate::value::Permanent;

/// How many states are kept to derive others from.
const POOL_SIZE: usize = 4_096;
/// How many states may be tried for each sample that is asked for.
const TRIES_PER_SAMPLE: u64 = 25;

type Counterexample = (Reason, Trace);

pub struct Sampled {
    /// The distinct states that satisfied the invariant, and whose steps were checked.
    pub states: u64,
    pub counterexample: Option<Counterexample>,
}

/// Its model must come from [`Model::for_induction`], so that its first invariant is the one meant.
pub struct Sampler<'m> {
    model: &'m Model,
    unpacked: Unpacked,
    types: Types,
    drawer: Drawer,
    pool: Vec<State>,
    seen: FxHashSet<State>,
}

impl Model {
    pub fn sampler(&self, seed: u64) -> Sampler<'_> {
        let (mut unpacked, invariant) = (
            Unpacked::new(self.runtime),
            self.checks.invariants[0].formula,
        );
        Sampler {
            model: self,
            types: unpacked.at(&[], |ev| Types::of(ev, invariant.get())),
            unpacked,
            drawer: Drawer(Xoshiro256PlusPlus::seed_from_u64(seed)),
            pool: Vec::new(),
            seen: FxHashSet::default(),
        }
    }

    pub fn invariant_names(&self) -> Vec<String> {
        let invariants = self.checks.invariants.iter();
        invariants.map(|named| named.name.clone()).collect()
    }

    /// Whether the configuration's constraints leave some states or steps out.
    pub fn has_constraints(&self) -> bool {
        !self.checks.constraints.is_empty() || !self.checks.action_constraints.is_empty()
    }
}

impl Sampler<'_> {
    pub fn extent(&mut self) -> Extent {
        self.unpacked
            .at(&self.model.first_state, |ev| self.types.extent(ev))
    }

    fn is_stopped(&self) -> bool {
        self.model
            .runtime
            .host
            .progress
            .budget()
            .cause_to_stop()
            .is_some()
    }

    /// Checks the invariants in every initial state, unless the run is stopped, and counts those.
    pub fn check_initiation(&mut self) -> Sampled {
        let (model, mut count, mut suspect) = (self.model, 0, None);
        let listed = Unpacked::new(model.runtime).initial(&model.checks.init, &mut |state| {
            count += 1;
            if !matches!(
                self.unpacked.first_false(&state, &model.checks.invariants),
                Ok(None)
            ) {
                suspect = Some(state);
                return Flow::Stop;
            }
            self.keep(state);
            if self.is_stopped() {
                Flow::Stop
            } else {
                Flow::Found
            }
        });
        let failed = listed.err().map(|failure| self.unpacked.explain(*failure));
        let failed = failed.map(|it| (Reason::Evaluation(Stage::Behaviour, it), Trace::default()));
        Sampled {
            states: count,
            counterexample: suspect.map(|state| self.confirm(&state)).or(failed),
        }
    }

    fn confirm(&self, state: &[Permanent]) -> Counterexample {
        fault_near(self.model, self.unpacked.primes, state).unwrap_or_else(|| {
            let problem = Problem::new(
                "lasso::internal",
                "a counterexample did not survive its replay",
            );
            let problem =
                problem.help("unless the specification has random values, this is a bug in Lasso");
            (
                Reason::Evaluation(Stage::Invariant, problem.into()),
                Trace::default(),
            )
        })
    }

    fn keep(&mut self, state: State) {
        match self.pool.len() {
            ..POOL_SIZE => self.pool.push(state),
            _ => self.pool[self.drawer.0.random_range(0..POOL_SIZE)] = state,
        }
    }

    /// It starts from the initial states that [`Self::check_initiation`] has found.
    pub fn sample(&mut self, wanted: u64) -> Sampled {
        let mut counterexample = None;
        for _ in 0..wanted.saturating_mul(TRIES_PER_SAMPLE) {
            if self.seen.len() as u64 == wanted || self.is_stopped() {
                break;
            }
            let Some(state) = self
                .candidate()
                .filter(|it| !self.seen.contains(it) && self.is_a_sample(it))
            else {
                continue;
            };
            self.seen.insert(state.clone());
            if !matches!(self.keeps_the_invariant(&state), Ok(true)) {
                counterexample = Some(self.confirm(&state));
                break;
            }
            self.keep(state);
        }
        Sampled {
            states: self.seen.len() as u64,
            counterexample,
        }
    }

    /// A state in which the invariant has no value is none of its states.
    fn is_a_sample(&mut self, state: &[Permanent]) -> bool {
        let checks = self.model.checks;
        let mut tests = [&checks.invariants[..1], &checks.constraints].into_iter();
        tests.all(|tests| matches!(self.unpacked.first_false(state, tests), Ok(None)))
    }

    fn candidate(&mut self) -> Option<State> {
        let index = self.drawer.index(self.pool.len());
        let mut state = index.map_or_else(
            || self.model.first_state.clone().into(),
            |it| self.pool[it].clone(),
        );
        let is_fresh = index.is_none() || self.drawer.0.random_ratio(1, 8);
        let variables = match is_fresh {
            true => Vec::from_iter(0..state.len()),
            false => Vec::from_iter(
                (0..self.drawer.small_number()).filter_map(|_| self.drawer.index(state.len())),
            ),
        };
        for variable in variables {
            let Some(conjunct) = self.types.0[variable] else {
                continue;
            };
            let value = self.unpacked.at(&state, |ev| {
                let set = values_allowed_by(ev, conjunct)?;
                let value = match is_fresh {
                    true => self.drawer.element(ev, set)?,
                    false => self.drawer.neighbour(ev, state[variable].get(), set)?,
                };
                ev.storable(value)
            });
            state[variable] = value.ok()?;
        }
        Some(state)
    }

    /// Also whether the state satisfies the other invariants. One of its successors joins the pool.
    fn keeps_the_invariant(&mut self, state: &[Permanent]) -> Eval<bool> {
        let (checks, mut targets) = (self.model.checks, Vec::new());
        if self
            .unpacked
            .first_false(state, &checks.invariants[1..])?
            .is_some()
        {
            return Ok(false);
        }
        let next = checks.next.expect("a model has a `Next`");
        self.unpacked
            .at(state, |ev| successors(ev, &[next.get()], &mut targets))?;
        for target in &targets {
            if self
                .unpacked
                .first_false(target, &checks.invariants[..1])?
                .is_some()
            {
                return Ok(false);
            }
        }
        if let Some(index) = self.drawer.index(targets.len()) {
            self.keep(targets.swap_remove(index));
        }
        Ok(true)
    }
}
