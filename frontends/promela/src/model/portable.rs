//! What a checkpoint or a peer needs beside the states, whose words mean the same everywhere.

use lasso_engine::base::encoding::{DecodeError, from_bytes, to_bytes};
use lasso_engine::base::words::Word;
use lasso_engine::model::portable::Portable;

use super::System;
use super::expand::Worker;
use crate::machine::ownership::Ownership;
use crate::question::{Goal, Reduction};

/// Which transitions have been taken, and the records of who uses which channel.
type Notes = (Vec<bool>, Vec<u32>);

impl Portable for System<'_> {
    fn variant(&self) -> Vec<u8> {
        let question = self.code.question;
        let goal = match question.goal {
            Goal::Safety => ("safety", 0),
            Goal::Formula(index) => ("formula", index),
            Goal::Never(claim) => ("never", claim.index()),
            Goal::Accept => ("accept", 0),
            Goal::NonProgress => ("progress", 0),
        };
        let checks = (question.checks_assertions, question.checks_end_states);
        let fairness = question.fairness.map(|fairness| fairness as u8);
        let ends = self
            .shared_ends
            .iter()
            .map(|&(end, channel)| (end as u8, channel));
        let mut ends = Vec::from_iter(ends);
        ends.sort_unstable();
        let reduction: u8 = match question.reduction {
            Reduction::None => 0,
            Reduction::Variables => 1,
            Reduction::Declared => 2,
            Reduction::Full => 3,
            Reduction::Local => 4,
        };
        let mut variant = to_bytes(&(goal, checks, fairness, reduction, ends));
        // These flags change the states of some models, and are named only for those.
        let program = self.program;
        let could_count_claim = program.uses_process_count && question.goal.has_claim_in_spin();
        if could_count_claim && !program.counts_claim {
            variant.extend(b"claim not counted");
        }
        if program.stores_hidden {
            variant.extend(b"hidden stored");
        }
        variant
    }

    fn key_of(&self, _: &mut Worker, state: &[Word], _: u32) -> Option<Vec<Word>> {
        Some(
            state
                .get(self.code.layout.hidden_words..)
                .unwrap_or_default()
                .to_vec(),
        )
    }

    fn take_metadata(&self) -> Vec<u8> {
        let taken = self.code.transitions.iter().map(|it| it.is_taken());
        let records = self.code.ownership.as_deref().map(Ownership::records);
        let notes: Notes = (taken.collect(), records.unwrap_or_default());
        to_bytes(&notes)
    }

    fn add_metadata(&self, notes: &[u8], level: u32) -> Result<(), DecodeError> {
        let (taken, records): Notes = from_bytes(notes)?;
        let transitions = self.code.transitions.iter();
        if taken.len() != transitions.len() {
            return Err(DecodeError::Malformed);
        }
        for (transition, _) in transitions.zip(taken).filter(|&(_, is_taken)| is_taken) {
            transition.mark_taken();
        }
        if let Some(ownership) = &self.code.ownership {
            ownership.merge(&records, level);
        }
        Ok(())
    }

    fn depends_on_metadata(&self) -> bool {
        self.code.ownership.is_some()
    }
}
