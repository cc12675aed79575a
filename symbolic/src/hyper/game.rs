//! The game in which the inner system answers each outer step, without seeing further ahead.
//!
//! Outer justice is assumed and inner justice guaranteed, which is a GR(1) game (Piterman, Pnueli
//! and Sa'ar). A win proves the inclusion. A loss proves nothing.

use super::inclusion::{Answer, Inclusion};
use crate::limits::Work;
use crate::machine::Machine;
use crate::space::{Bdd, Space};

struct Game<'a> {
    outer: Machine<'a>,
    inner: Machine<'a>,
    /// The reachable outer states at which a fair run starts.
    live: Bdd,
}

pub fn decide(inclusion: &Inclusion, space: &Space<'_>) -> Work<Option<Answer>> {
    let outer = Machine::new(space, &inclusion.lean_outer)?;
    let game = Game {
        live: outer.fair_within(&outer.reachable()?)?,
        inner: Machine::new(space, &inclusion.lean_inner)?,
        outer,
    };
    let inner_bits = space.variables(&inclusion.lean_inner.bits)?;
    let start = game.outer.init().and(&game.live)?;
    let mut winning = game
        .live
        .and(game.inner.states())?
        .and(&game.inner_reachable(inclusion)?)?;
    winning = game.safe_part(winning)?;
    let goals = &game.inner.parts.justice;
    // How many of the latest goals can be forced from all these positions.
    let (mut met, mut turns) = (0, goals.iter().cycle());
    loop {
        let answered = game.inner.init().and_exists(&winning, &inner_bits)?;
        if !start.without(&answered)?.is_false() {
            return Ok(None);
        }
        let Some(goal) = turns.next().filter(|_| met < goals.len()) else {
            return Ok(Some(Answer::Holds));
        };
        let attracted = game.attractor(goal, &winning)?;
        if attracted == winning {
            met += 1;
        } else {
            winning = game.safe_part(attracted.clone())?;
            met = usize::from(winning == attracted);
        }
    }
}

impl Game<'_> {
    /// Beside any outer states.
    fn inner_reachable(&self, inclusion: &Inclusion) -> Work<Bdd> {
        let changing = inclusion
            .observed
            .iter()
            .filter(|&&it| !inclusion.circuit.is_frozen(it));
        let observed = self
            .inner
            .space
            .variables(&Vec::from_iter(changing.copied()))?;
        let mut reached = self.inner.init().exists(&observed)?;
        loop {
            let more = reached.or(&self.inner.successors(&reached)?.exists(&observed)?)?;
            if more == reached {
                return Ok(reached);
            }
            reached = more;
        }
    }

    /// The pairs of an inner state and the next outer one that have an answer in the target.
    fn answered(&self, target: &Bdd) -> Work<Bdd> {
        self.inner.predecessors(target)
    }

    /// The positions of `within` from which every outer step is answered. Each such step must lead
    /// into `possible`.
    fn controllable(&self, answered: &Bdd, within: &Bdd, possible: &Bdd) -> Work<Bdd> {
        let space = self.outer.space;
        let unanswered = space.next(&self.live)?.without(answered)?;
        let simpler = space.simplified(&unanswered, possible)?;
        let fewer = unanswered.and(possible)?;
        let smaller = if fewer.size() <= simpler.size() {
            fewer
        } else {
            simpler
        };
        within.without(&self.outer.sources(&smaller)?)
    }

    /// The greatest part of `waiting` in which the play stays unless it comes to `reached`.
    fn staying(&self, mut waiting: Bdd, reached: &Bdd, possible: &Bdd) -> Work<Bdd> {
        let mut possible = possible.clone();
        while !waiting.is_false() {
            let answered = self.answered(&reached.or(&waiting)?)?;
            let kept = self.controllable(&answered, &waiting, &possible)?;
            if kept == waiting {
                break;
            }
            (waiting, possible) = (kept, self.possible(&answered)?);
        }
        Ok(waiting)
    }

    /// Where the outer steps lead from positions whose steps are all answered.
    fn possible(&self, answered: &Bdd) -> Work<Bdd> {
        answered.or(&self.outer.space.next(&self.live)?.negation()?)
    }

    fn safe_part(&self, positions: Bdd) -> Work<Bdd> {
        let space = self.outer.space;
        self.staying(positions, &space.nothing, &space.everything)
    }

    /// The positions from which the inner system reaches the goal, unless the outer one is unfair.
    fn attractor(&self, goal: &Bdd, safe: &Bdd) -> Work<Bdd> {
        let (mut reached, possible) = (safe.and(goal)?, self.possible(&self.answered(safe)?)?);
        let assumptions = &self.outer.parts.justice;
        loop {
            let before = reached.clone();
            let closer = self.controllable(&self.answered(&reached)?, safe, &possible)?;
            reached = reached.or(&closer)?;
            if reached != before {
                continue;
            }
            for assumption in assumptions {
                let unfair = safe.without(assumption)?.without(&reached)?;
                reached = reached.or(&self.staying(unfair, &reached, &possible)?)?;
            }
            if reached == before || reached == *safe {
                return Ok(reached);
            }
        }
    }
}
