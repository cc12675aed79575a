//! Each side alone, where the inner system sees only the outer one's first state and frozen bits.

use super::inclusion::{Answer, Inclusion};
use crate::limits::Work;
use crate::machine::Machine;
use crate::space::Space;

pub fn applies(inclusion: &Inclusion) -> bool {
    let Inclusion { circuit, inner, .. } = inclusion;
    let later = [&inner.invar[..], &inner.trans, &inner.justice].concat();
    let mut bits = circuit.support(&later).into_iter().map(|it| it.bit);
    bits.all(|bit| circuit.is_frozen(bit) || !inclusion.observed.contains(&bit))
}

pub fn decide(inclusion: &Inclusion, space: &Space<'_>) -> Work<Answer> {
    let mut inner_alone = inclusion.inner.clone();
    let start = space.all(&space.bdds(&std::mem::take(&mut inner_alone.init))?)?;
    let inner = Machine::new(space, &inner_alone)?;
    let inner_bits = space.variables(&inclusion.inner.bits)?;
    // From where it may start, whatever the outer traces do.
    let any_start = start.exists(&space.variables(&inclusion.observed)?)?;
    let reachable = inner.reachable_from(&any_start.and(inner.states())?)?;
    let matched = start.and_exists(&inner.fair_within(&reachable)?, &inner_bits)?;
    let outer = Machine::new(space, &inclusion.outer)?;
    let run = outer.fair_run(&outer.init().without(&matched)?)?;
    Ok(run.map_or(Answer::Holds, Answer::Fails))
}
