//! All the permutations of a small group, and what they do to slots.

use lasso_engine::model::symmetry::Permutation;

use super::group::PermutationGroup;
use crate::eval::Evaluation;
use crate::state::{Form, Shape, Slot};
use crate::value::{Kind, Value, compare};

pub struct Listing {
    pub permutations: Vec<Permutation>,
    /// Both are in the order of these, so the identity is first.
    pub inverses: Vec<Permutation>,
    /// For each point: the length of the runs of inverses that agree up to and at that point.
    pub run_lengths: Vec<usize>,
    /// For each permutation and slot: the slot that gets its image. `None` if the first state's
    /// shape is not symmetric itself, so that states must be permuted as whole values.
    pub targets: Option<Vec<Permutation>>,
}

impl Listing {
    pub fn new(group: &PermutationGroup, ev: &mut Evaluation, moves_slots: bool) -> Self {
        let mut inverses = group.elements();
        inverses.sort_unstable();
        let run_length = |point| {
            let identity = &inverses[0].images()[..=point];
            inverses.partition_point(|inverse| inverse.images().starts_with(identity))
        };
        let permutations = Vec::from_iter(inverses.iter().map(Permutation::inverse));
        let shape = &ev.reader.layout.shape;
        let targets = (permutations.iter()).map(|it| targets_under(group, it, ev, shape));
        Self {
            targets: moves_slots.then(|| targets.collect()).flatten(),
            run_lengths: (0..group.points.len()).map(run_length).collect(),
            permutations,
            inverses,
        }
    }
}

fn targets_under(
    group: &PermutationGroup,
    permutation: &Permutation,
    ev: &mut Evaluation,
    shape: &Shape,
) -> Option<Permutation> {
    let mut sources: Vec<Slot> = (0..shape.len() as Slot).collect();
    for target in 0..shape.len() as Slot {
        match (shape.form(sources[target as usize]), shape.form(target)) {
            (Form::Plain(_), Form::Plain(_)) | (Form::Set, Form::Set) => {}
            (
                Form::Entries { domain, slots },
                Form::Entries {
                    domain: goal,
                    slots: targets,
                },
            ) => {
                let numbered = Vec::from_iter(slots.clone().map(|it| Value::count(it as usize)));
                let numbered = ev.heap.joined(Kind::Function, [domain.get()], &numbered);
                let image = group.permute(permutation, ev, numbered).ok()?;
                if slots.len() != targets.len() || compare(image.item(0), goal.get()).ok()?.is_ne()
                {
                    return None;
                }
                for (target, source) in targets.clone().zip(image.entries()) {
                    sources[target as usize] = source.as_count() as Slot;
                }
            }
            _ => return None,
        }
    }
    Some(Permutation::from_iter(sources).inverse())
}
