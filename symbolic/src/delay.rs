//! The least and the greatest number of steps from one set of states to another.
//!
//! After Campos, Clarke, Marrero, Minea and Hiraishi, "Computing quantitative characteristics of
//! finite-state real-time systems".

use crate::limits::Work;
use crate::machine::Machine;
use crate::space::Bdd;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delay {
    Steps(u64),
    Infinite,
    /// One of the sets is empty.
    Undefined,
}

pub fn shortest_delay(model: &Machine<'_>, start: &Bdd, end: &Bdd, within: &Bdd) -> Work<Delay> {
    let (mut reached, end) = (start.and(within)?, end.and(within)?);
    if reached.is_false() || end.is_false() {
        return Ok(Delay::Undefined);
    }
    let mut steps = 0;
    while !reached.meets(&end)? {
        let more = reached.or(&model.successors(&reached)?.and(within)?)?;
        if more == reached {
            return Ok(Delay::Infinite);
        }
        (reached, steps) = (more, steps + 1);
    }
    Ok(Delay::Steps(steps))
}

pub fn longest_delay(model: &Machine<'_>, start: &Bdd, end: &Bdd, within: &Bdd) -> Work<Delay> {
    if !start.meets(within)? || !end.meets(within)? {
        return Ok(Delay::Undefined);
    }
    // The states that can avoid the end for more than `steps` steps.
    let (mut avoiding, mut steps) = (within.without(end)?, 0);
    while avoiding.meets(start)? {
        let fewer = avoiding.and(&model.predecessors(&avoiding)?)?;
        if fewer == avoiding {
            return Ok(Delay::Infinite);
        }
        (avoiding, steps) = (fewer, steps + 1);
    }
    Ok(Delay::Steps(steps))
}
