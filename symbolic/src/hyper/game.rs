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
    let outer = Machine::new(space, &inclusion.outer)?;
    let game = Game {
        live: outer.fair_within(&outer.reachable()?)?,
        inner: Machine::new(space, &inclusion.inner)?,
        outer,
    };
    let inner_bits = space.variables(&inclusion.inner.bits)?;
    let start = game.outer.init().and(&game.live)?;
    let mut winning = game.live.and(game.inner.states())?;
    loop {
        let before = winning.clone();
        winning = game.safe_part(winning)?;
        for goal in &game.inner.parts.justice {
            winning = game.attractor(&winning.and(goal)?, &winning)?;
        }
        let answered = game.inner.init().and_exists(&winning, &inner_bits)?;
        if !start.without(&answered)?.is_false() {
            return Ok(None);
        }
        if winning == before {
            return Ok(Some(Answer::Holds));
        }
    }
}

impl Game<'_> {
    /// The positions of `within` from which every outer step has an answer in the target.
    fn controllable(&self, target: &Bdd, within: &Bdd) -> Work<Bdd> {
        let live = self.outer.space.next(&self.live)?;
        let unanswered = live.without(&self.inner.predecessors(target)?)?;
        within.without(&self.outer.sources(&unanswered)?)
    }

    fn safe_part(&self, mut positions: Bdd) -> Work<Bdd> {
        loop {
            let kept = self.controllable(&positions, &positions)?;
            if kept == positions {
                return Ok(kept);
            }
            positions = kept;
        }
    }

    /// The positions from which the inner system reaches the goal, unless the outer one is unfair.
    fn attractor(&self, goal: &Bdd, within: &Bdd) -> Work<Bdd> {
        let mut reached = goal.clone();
        loop {
            let before = reached.clone();
            reached = reached.or(&self.controllable(&reached, within)?)?;
            if reached != before {
                continue;
            }
            for assumption in &self.outer.parts.justice {
                reached = self.until_or_unfair(&reached, &within.without(assumption)?)?;
            }
            if reached == before {
                return Ok(reached);
            }
        }
    }

    /// The positions from which the play stays in `unfair` unless it comes to `reached`.
    fn until_or_unfair(&self, reached: &Bdd, unfair: &Bdd) -> Work<Bdd> {
        let mut waiting = unfair.without(reached)?;
        loop {
            let target = reached.or(&waiting)?;
            let kept = self.controllable(&target, &waiting)?;
            if kept == waiting {
                return Ok(target);
            }
            waiting = kept;
        }
    }
}
