//! Runs the methods that suit a problem side by side, and takes the first answer.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use lasso_engine::base::budget::Stop;
use lasso_engine::verdict::STACK_BYTES;

use super::inclusion::{Answer, Inclusion};
use super::matching::Refutation;
use super::{candidates, determinise, game, parametric};
use crate::limits::{Halt, Limits, Work};
use crate::space::Space;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    EachSideAlone,
    Game,
    Determinisation,
    /// With the number of rounds after which it gives up.
    Candidates(usize),
}

impl Method {
    /// `None` if it does not apply, or cannot tell. Only determinisation always can.
    pub fn answer(self, inclusion: &Inclusion, limits: &Limits) -> Work<Option<Answer>> {
        let space = &Space::new(&inclusion.circuit, &inclusion.order, limits)?;
        match self {
            Self::EachSideAlone if !parametric::applies(inclusion) => Ok(None),
            Self::EachSideAlone => parametric::decide(inclusion, space).map(Some),
            Self::Game => game::decide(inclusion, space),
            Self::Determinisation => determinise::decide(inclusion, space).map(Some),
            Self::Candidates(rounds) => candidates::decide(inclusion, space, rounds),
        }
    }
}

/// Gives the method that answered, and the run that refutes the inclusion if one does.
///
/// A BDD operation cannot be interrupted, so the other methods may run on for a while.
pub fn decide(
    inclusion: &Arc<Inclusion>,
    cores: usize,
    limits: &Limits,
) -> Work<(Method, Option<Refutation>)> {
    let mut methods = match parametric::applies(inclusion) {
        true => vec![Method::EachSideAlone],
        false => vec![Method::Game, Method::Determinisation],
    };
    methods.push(Method::Candidates(usize::MAX));
    let (shared, (sender, receiver)) = (limits.shared_by(methods.len()), mpsc::channel());
    // The others mostly answer soon or never, so the game keeps a core to itself.
    let is_crowded = Arc::new(AtomicBool::new(
        methods[0] == Method::Game && cores < methods.len(),
    ));
    for method in methods {
        let limits = match method {
            Method::Game => shared.clone(),
            _ => shared.resting_while(&is_crowded),
        };
        let (inclusion, sender) = (inclusion.clone(), sender.clone());
        let work = move || _ = sender.send((method, method.answer(&inclusion, &limits)));
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        (thread.spawn(work)).map_err(|_| Halt::Stopped(Stop::Memory))?;
    }
    drop(sender);
    let mut halt = Halt::Internal("no method answered");
    for (method, answer) in receiver {
        is_crowded.store(false, Ordering::Relaxed);
        match answer {
            Ok(None) => {}
            Err(Halt::Stopped(Stop::Memory)) => halt = Halt::Stopped(Stop::Memory),
            Ok(Some(Answer::Holds)) => {
                shared.cancel();
                return Ok((method, None));
            }
            Ok(Some(Answer::Fails(run))) => {
                shared.cancel();
                return Ok((method, Some(inclusion.confirm(run, limits)?)));
            }
            Err(other) => {
                shared.cancel();
                return Err(other);
            }
        }
    }
    Err(halt)
}
