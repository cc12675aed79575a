//! Asks a SAT solver for outer lassos, and rules out those that an inner run matches.

use super::inclusion::{Answer, Inclusion};
use super::unrolling::{Template, Unrolling};
use crate::limits::Work;
use crate::machine::Machine;
use crate::space::Space;

/// How many candidates of each length a round tries.
const CANDIDATES_PER_ROUND: usize = 8;
const MAX_LENGTH: usize = 200;

/// It can prove the inclusion only if all outer bits are frozen. It gives up after `rounds`.
pub fn decide(inclusion: &Inclusion, space: &Space<'_>, rounds: usize) -> Work<Option<Answer>> {
    let Inclusion { circuit, outer, .. } = inclusion;
    let is_frozen = outer.bits.iter().all(|&bit| circuit.is_frozen(bit));
    let max_length = if is_frozen { 1 } else { MAX_LENGTH };
    let mut lengths = std::iter::successors(Some(1), |it| Some(it + 1 + it / 3))
        .take_while(|&length| length <= max_length);
    let inner = Machine::new(space, &inclusion.inner)?;
    let templates = [outer, &inclusion.inner].map(|it| Template::new(circuit, it));
    let mut unrollings = Vec::new();
    for _ in 0..rounds {
        let longer = lengths.next();
        unrollings
            .extend(longer.map(|it| Unrolling::new(inclusion, &templates[0], it, &space.limits)));
        if unrollings.is_empty() {
            return Ok(is_frozen.then_some(Answer::Holds));
        }
        'lengths: for mut unrolling in std::mem::take(&mut unrollings) {
            for _ in 0..CANDIDATES_PER_ROUND {
                let Some(run) = unrolling.candidate()? else {
                    continue 'lengths;
                };
                let Some(partner) = inclusion.partner(&inner, &run)? else {
                    return Ok(Some(Answer::Fails(run.shortened(&outer.bits))));
                };
                unrolling.exclude(&templates[1], run.loop_start.unwrap_or(0), &partner);
            }
            unrollings.push(unrolling);
        }
    }
    Ok(None)
}
