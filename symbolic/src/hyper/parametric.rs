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
    let mut inner_alone = inclusion.lean_inner.clone();
    let start = space.all(&space.bdds(&std::mem::take(&mut inner_alone.init))?)?;
    let fair = Machine::new(space, &inner_alone)?.fair_within(&space.everything)?;
    let matched = start.and_exists(&fair, &space.variables(&inner_alone.bits)?)?;
    let outer = Machine::new(space, &inclusion.lean_outer)?;
    let run = outer.fair_run(&outer.init().without(&matched)?)?;
    run.map_or(Ok(Answer::Holds), |run| inclusion.failure(space, run))
}
