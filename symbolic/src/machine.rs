//! A system as BDDs, with its images and fixpoints.

use std::collections::BTreeSet;

use lasso_engine::base::budget::Stop;

use crate::circuit::{Bit, Leaf};
use crate::limits::{Halt, Work};
use crate::relation::{Cluster, Schedule, clusters};
use crate::space::{Bdd, Space, current, number_in};
use crate::system::{Run, System};

#[derive(Clone)]
pub(crate) struct Parts {
    pub bits: Vec<Bit>,
    pub inputs: Vec<Bit>,
    pub init: Bdd,
    pub invar: Bdd,
    pub clusters: Vec<Cluster>,
    pub justice: Vec<Bdd>,
}

pub struct Machine<'s> {
    pub space: &'s Space<'s>,
    pub(crate) parts: Parts,
    forward: Schedule,
    backward: Schedule,
    /// No step leaves it, and only its states are asked about.
    care: Option<Bdd>,
}

impl<'s> Machine<'s> {
    pub fn new(space: &'s Space<'s>, system: &System) -> Work<Self> {
        let empty = Parts {
            bits: Vec::new(),
            inputs: Vec::new(),
            init: space.everything.clone(),
            invar: space.everything.clone(),
            clusters: Vec::new(),
            justice: Vec::new(),
        };
        Self::of(space, empty)?.with(system)
    }

    pub(crate) fn of(space: &'s Space<'s>, parts: Parts) -> Work<Self> {
        let changing = parts
            .bits
            .iter()
            .filter(|&&it| !space.circuit.is_frozen(it));
        let schedule = |is_next: bool| {
            let leaves = changing.clone().map(|&bit| Leaf { bit, is_next });
            let leaves = leaves.chain(parts.inputs.iter().copied().map(current));
            Schedule::new(space, &parts.clusters, &Vec::from_iter(leaves), is_next)
        };
        Ok(Self {
            forward: schedule(false)?,
            backward: schedule(true)?,
            care: None,
            space,
            parts,
        })
    }

    /// The synchronous product.
    pub fn with(&self, system: &System) -> Work<Self> {
        let (space, mut parts) = (self.space, self.parts.clone());
        parts.bits.extend(&system.bits);
        parts.inputs.extend(&system.inputs);
        parts.invar = parts.invar.and(&space.all(&space.bdds(&system.invar)?)?)?;
        parts.init = parts.init.and(&space.all(&space.bdds(&system.init)?)?)?;
        parts.init = parts.init.and(&parts.invar)?;
        parts.clusters.extend(clusters(space, &system.trans)?);
        parts.justice.extend(space.bdds(&system.justice)?);
        let care = self.care.clone();
        Ok(Self {
            care,
            ..Self::of(space, parts)?
        })
    }

    /// From now on [`Self::predecessors`] is right only within these states, which no step leaves.
    pub fn confine_to(&mut self, states: &Bdd) {
        self.care = Some(states.clone());
    }

    pub fn init(&self) -> &Bdd {
        &self.parts.init
    }

    /// The states that meet the invariant constraints.
    pub fn states(&self) -> &Bdd {
        &self.parts.invar
    }

    pub fn successors(&self, states: &Bdd) -> Work<Bdd> {
        let image = self.forward.apply(self.space, states)?;
        self.space.current(&image)?.and(&self.parts.invar)
    }

    /// It may hold more than [`Self::states`].
    pub fn predecessors(&self, states: &Bdd) -> Work<Bdd> {
        let Some(care) = &self.care else {
            return self.backward.apply(self.space, &self.space.next(states)?);
        };
        let simpler = self
            .space
            .simplified(states, &care.and(&self.parts.invar)?)?;
        self.sources(&self.space.next(&simpler)?)
    }

    /// The states that have a step among these.
    pub fn sources(&self, steps: &Bdd) -> Work<Bdd> {
        let steps = steps.and(&self.space.next(&self.parts.invar)?)?;
        self.backward.apply(self.space, &steps)
    }

    /// `visit` is given all that has been reached, after each level.
    fn search(&self, start: &Bdd, visit: &mut dyn FnMut(&Bdd) -> Work<()>) -> Work<Bdd> {
        let (mut reached, mut frontier) = (self.space.nothing.clone(), start.clone());
        while !frontier.is_false() {
            reached = reached.or(&frontier)?;
            visit(&reached)?;
            frontier = self.successors(&frontier)?.without(&reached)?;
        }
        Ok(reached)
    }

    pub(crate) fn reachable_from(&self, start: &Bdd) -> Work<Bdd> {
        self.search(start, &mut |_| Ok(()))
    }

    pub fn reachable(&self) -> Work<Bdd> {
        self.reachable_from(self.init())
    }

    /// The same, within the limit on states, which differ in the visible bits. Also gives the
    /// most states on a shortest path to one of them.
    pub fn explore(&self, visible: &[Bit]) -> Work<(Bdd, u32)> {
        let mut depth = 0;
        let reached = self.search(self.init(), &mut |reached| {
            depth += 1;
            let Some(limit) = self.space.limits.max_states() else {
                return Ok(());
            };
            match self.count(reached, visible)?.parse::<u64>() {
                Ok(count) if count <= limit => Ok(()),
                _ => Err(Halt::Stopped(Stop::States)),
            }
        })?;
        Ok((reached, depth))
    }

    /// The states that agree with one of these in the visible bits.
    pub fn projected(&self, states: &Bdd, visible: &[Bit]) -> Work<Bdd> {
        let visible = BTreeSet::from_iter(visible);
        let hidden = self.parts.bits.iter().filter(|it| !visible.contains(it));
        states.exists(&self.space.variables(&Vec::from_iter(hidden.copied()))?)
    }

    /// In decimal.
    pub fn count(&self, states: &Bdd, visible: &[Bit]) -> Work<String> {
        Ok(self
            .space
            .count(&self.projected(states, visible)?, visible.len()))
    }

    /// The states from which a path through `within` leads to the goal.
    pub fn leading_to(&self, goal: &Bdd, within: &Bdd) -> Work<Bdd> {
        let (mut reached, mut frontier) = (goal.clone(), goal.clone());
        while !frontier.is_false() {
            frontier = self
                .predecessors(&frontier)?
                .and(within)?
                .without(&reached)?;
            reached = reached.or(&frontier)?;
        }
        Ok(reached)
    }

    /// The states from which a fair run stays inside the set (Emerson and Lei).
    pub fn fair_within(&self, within: &Bdd) -> Work<Bdd> {
        let mut fair = within.and(&self.parts.invar)?;
        let justice = &self.parts.justice;
        // How many of the latest conditions all its states are known to meet.
        let (mut met, mut conditions) = (0, justice.iter().cycle());
        while met < justice.len().max(1) {
            let leading = match conditions.next() {
                Some(condition) => self.leading_to(&fair.and(condition)?, &fair)?,
                None => fair.clone(),
            };
            let going_on = leading.and(&self.predecessors(&leading)?)?;
            met = match going_on == fair {
                true => met + 1,
                false => usize::from(going_on == leading),
            };
            fair = going_on;
        }
        Ok(fair)
    }

    pub fn has_fair_run(&self) -> Work<bool> {
        let has_dead_end = !self
            .states()
            .without(&self.predecessors(self.states())?)?
            .is_false();
        match has_dead_end || !self.parts.justice.is_empty() {
            true => Ok(!self.fair_within(&self.reachable()?)?.is_false()),
            false => Ok(!self.init().is_false()),
        }
    }

    /// The machine in which the `fixed` bits follow the run. `counter` holds the position in it.
    pub(crate) fn along(&self, run: &Run, fixed: &[Bit], counter: &[Bit]) -> Work<Self> {
        let space = self.space;
        let width = run.states.len().next_power_of_two().ilog2() as usize;
        let counter = counter.get(..width).ok_or(Halt::Stopped(Stop::States))?;
        let mut positions = Vec::new();
        let mut advance = space.nothing.clone();
        for (position, state) in run.states.iter().enumerate() {
            let (here, mut values) = (space.number(counter, position)?, space.like(state, fixed)?);
            if let Some(after) = run.successor(position) {
                advance = advance.or(&here.and(&space.next(&space.number(counter, after)?)?)?)?;
                values = values.and(&space.next(&space.like(&run.states[after], fixed)?)?)?;
            }
            positions.push((here, values));
        }
        let follow = |bdd: &Bdd| {
            let case = |(here, values): &(Bdd, Bdd)| bdd.given(values)?.and(here);
            space.any(&positions.iter().map(case).collect::<Work<Vec<_>>>()?)
        };
        let fixed = BTreeSet::from_iter(fixed);
        let mut clusters = self.parts.clusters.clone();
        for cluster in &mut clusters {
            if cluster.support.iter().any(|it| fixed.contains(&it.bit)) {
                cluster.bdd = follow(&cluster.bdd)?;
                cluster.support.retain(|it| !fixed.contains(&it.bit));
                cluster.support.extend(counter.iter().copied().map(current));
            }
        }
        let both = |&bit: &Bit| [false, true].map(|is_next| Leaf { bit, is_next });
        clusters.push(Cluster {
            bdd: advance,
            support: counter.iter().flat_map(both).collect(),
        });
        let free = self.parts.bits.iter().filter(|it| !fixed.contains(it));
        let parts = Parts {
            bits: free.chain(counter).copied().collect(),
            inputs: self.parts.inputs.clone(),
            init: self
                .parts
                .init
                .given(&positions[0].1)?
                .and(&positions[0].0)?,
            invar: follow(&self.parts.invar)?,
            clusters,
            justice: self.parts.justice.iter().map(follow).collect::<Work<_>>()?,
        };
        Self::of(space, parts)
    }
}

impl Run {
    /// For a run of [`Machine::along`]: fills in the fixed bits, and gives the positions.
    pub(crate) fn fill_from(
        &mut self,
        followed: &Run,
        fixed: &[Bit],
        counter: &[Bit],
    ) -> Vec<usize> {
        let fill = |state: &mut Vec<bool>| {
            let position = number_in(state, counter);
            for &bit in fixed {
                state[bit] = followed.states[position][bit];
            }
            position
        };
        self.states.iter_mut().map(fill).collect()
    }
}
