//! Picks shortest paths and fair lassos out of a machine's sets of states.

use crate::circuit::Bit;
use crate::limits::{Halt, Work};
use crate::machine::Machine;
use crate::space::Bdd;
use crate::system::{Run, State};

const LOST: Halt = Halt::Internal("a fixpoint promised a path that does not exist");

impl Machine<'_> {
    pub fn only(&self, state: &State) -> Work<Bdd> {
        self.space.like(state, &self.parts.bits)
    }

    /// The sets at each distance from `start`, up to the first that meets the goal.
    fn rings(&self, start: &Bdd, goal: &Bdd, within: &Bdd) -> Work<Vec<Bdd>> {
        let (mut rings, mut reached) = (Vec::new(), start.and(within)?);
        let mut ring = reached.clone();
        while !ring.is_false() {
            rings.push(ring.clone());
            if ring.meets(goal)? {
                break;
            }
            ring = self.successors(&ring)?.and(within)?.without(&reached)?;
            reached = reached.or(&ring)?;
        }
        Ok(rings)
    }

    /// A state of each set, that of the last in the goal. Each must lie in the image of the one
    /// before it.
    pub(crate) fn through(&self, sets: &[Bdd], goal: &Bdd) -> Work<Vec<State>> {
        let mut path: Vec<State> = Vec::new();
        for set in sets.iter().rev() {
            let wanted = match path.last() {
                Some(later) => self.predecessors(&self.only(later)?)?,
                None => goal.clone(),
            };
            path.push(self.space.pick(&set.and(&wanted)?, path.last())?);
        }
        path.reverse();
        Ok(path)
    }

    /// A shortest path. There must be one.
    pub fn path(&self, start: &Bdd, goal: &Bdd, within: &Bdd) -> Work<Vec<State>> {
        let path = self.through(&self.rings(start, goal, within)?, goal)?;
        Some(path).filter(|it| !it.is_empty()).ok_or(LOST)
    }

    /// `fair` is a result of [`Self::fair_within`], to which a path through `within` must lead.
    pub(crate) fn lasso(&self, start: &Bdd, within: &Bdd, fair: &Bdd) -> Work<Run> {
        let entry = self.path(start, fair, within)?.pop().ok_or(LOST)?;
        let mut cycle = self.fair_cycle(entry, fair)?;
        let members = cycle.iter().map(|it| self.only(it));
        let members = members.collect::<Work<Vec<_>>>()?;
        let mut states = self.path(start, &self.space.any(&members)?, within)?;
        let entry = self.only(&states.pop().ok_or(LOST)?)?;
        cycle.rotate_left(members.iter().position(|it| *it == entry).ok_or(LOST)?);
        let loop_start = Some(states.len());
        states.append(&mut cycle);
        Ok(Run { states, loop_start })
    }

    /// Visits each justice set, and tries to return. If it cannot, it starts anew further on.
    fn fair_cycle(&self, mut first: State, fair: &Bdd) -> Work<Vec<State>> {
        loop {
            let (home, mut cycle) = (self.only(&first)?, vec![first]);
            let (mut last, mut visited) = (home.clone(), home.clone());
            for justice in &self.parts.justice {
                if visited.meets(justice)? {
                    continue;
                }
                for state in self.path(&last, justice, fair)?.into_iter().skip(1) {
                    last = self.only(&state)?;
                    visited = visited.or(&last)?;
                    cycle.push(state);
                }
            }
            let rings = self.rings(&self.successors(&last)?, &home, fair)?;
            let farthest = rings.last().ok_or(LOST)?;
            if farthest.meets(&home)? {
                cycle.extend(self.through(&rings, &home)?);
                cycle.pop();
                return Ok(cycle);
            }
            first = self.space.pick(farthest, cycle.last())?;
        }
    }

    /// A fair run from one of these states, if there is any.
    pub fn fair_run(&self, start: &Bdd) -> Work<Option<Run>> {
        let fair = self.fair_within(&self.reachable_from(start)?)?;
        if fair.is_false() {
            return Ok(None);
        }
        self.lasso(start, &fair, &fair).map(Some)
    }

    /// A fair run that has the same values as this one in the fixed bits.
    pub fn completed(&self, run: &Run, fixed: &[Bit], counter: &[Bit]) -> Work<Option<Run>> {
        let along = self.along(run, fixed, counter)?;
        let mut completed = along.fair_run(along.init())?;
        completed
            .iter_mut()
            .for_each(|it| _ = it.fill_from(run, fixed, counter));
        Ok(completed)
    }
}
