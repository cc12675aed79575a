//! The exact check of one outer lasso: fixes it, and searches the inner system for a fair run.

use rustc_hash::FxHashSet;

use super::inclusion::{Answer, Inclusion};
use crate::circuit::Bit;
use crate::limits::{Halt, Limits, Work};
use crate::machine::Machine;
use crate::space::Space;
use crate::system::{Run, State};

/// An outer run that has been checked.
pub struct Refutation {
    pub run: Run,
    /// Unless the inner traces have several ways to satisfy the body, or none.
    pub closest: Option<Closest>,
}

/// How far the inner traces can follow an outer run.
pub enum Closest {
    /// These are the states of a longest attempt, with the outer bits too. It may be empty.
    Stuck(Vec<State>),
    /// For ever, but never with all that must happen eventually.
    Unfair,
}

impl Inclusion {
    /// A fair inner run beside the outer one, with the position of each state in that.
    pub(super) fn partner(
        &self,
        inner: &Machine<'_>,
        run: &Run,
    ) -> Work<Option<(Run, Vec<usize>)>> {
        let along = inner.along(run, &self.observed, &self.counter)?;
        Ok(along.fair_run(along.init())?.map(|mut partner| {
            let positions = partner.fill_from(run, &self.outer.bits, &self.counter);
            (partner, positions)
        }))
    }

    /// The answer for a fair run of the lean outer system that has no partner.
    pub(super) fn failure(&self, space: &Space<'_>, run: Run) -> Work<Answer> {
        let (outer, bits) = (Machine::new(space, &self.outer)?, &self.lean_outer.bits);
        let run = outer.completed(&run.shortened(bits), bits, &self.counter)?;
        let run = run.ok_or(Halt::Internal("no inputs lead along the lasso"))?;
        Ok(Answer::Fails(run.shortened(&self.outer.bits)))
    }

    /// Fails unless the run is a fair outer one with no partner.
    pub fn confirm(&self, run: Run, limits: &Limits) -> Work<Refutation> {
        if run.loop_start.is_none() || !self.outer.accepts(&self.circuit, &run) {
            return Err(Halt::Internal(
                "the lasso is no fair run of the outer traces",
            ));
        }
        let space = Space::new(&self.circuit, &self.order, limits)?;
        let inner = Machine::new(&space, &self.inner)?;
        if self.partner(&inner, &run)?.is_some() {
            return Err(Halt::Internal("the inner traces can match the lasso"));
        }
        let closest = self.has_one_goal.then(|| self.closest(&inner, &run));
        Ok(Refutation {
            closest: closest.transpose()?,
            run,
        })
    }

    /// For a lasso that gives values to the bits of the outer models only.
    pub fn replay(&self, run: &Run, bits: &[Bit], limits: &Limits) -> Work<Option<Refutation>> {
        let space = Space::new(&self.circuit, &self.order, limits)?;
        let outer = Machine::new(&space, &self.outer)?;
        match outer.completed(run, bits, &self.counter)? {
            Some(run)
                if self
                    .partner(&Machine::new(&space, &self.inner)?, &run)?
                    .is_none() =>
            {
                self.confirm(run, limits).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn closest(&self, inner: &Machine<'_>, run: &Run) -> Work<Closest> {
        let along = inner.along(run, &self.observed, &self.counter)?;
        let (mut sets, mut seen) = (Vec::new(), FxHashSet::default());
        let mut set = along.init().clone();
        while !set.is_false() {
            if !seen.insert(set.clone()) {
                return Ok(Closest::Unfair);
            }
            let next = along.successors(&set)?;
            sets.push(std::mem::replace(&mut set, next));
        }
        let mut attempt = Run::finite(along.through(&sets, &inner.space.everything)?);
        attempt.fill_from(run, &self.outer.bits, &self.counter);
        Ok(Closest::Stuck(attempt.states))
    }
}
