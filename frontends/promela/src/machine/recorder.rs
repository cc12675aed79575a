//! Records what each statement of a step does.

use lasso_engine::base::words::Word;
use lasso_engine::model::ActionId;

use super::channels::ChannelIndex;
use super::moves::Half;
use super::{Code, Machine, Pid};
use crate::program::StatementId;

/// Of a longer step, such as a loop in a `d_step`, only the start and a fault are shown.
const MAX_RECORDS: usize = 10_000;

#[derive(Default)]
pub struct Recorder {
    /// With none, the recording goes on until a fault.
    pub wanted: Option<ActionId>,
    pub records: Vec<Record>,
    /// Every transition, with whether it was taken on a timeout.
    pub taken: Vec<(Half, bool)>,
    /// The last statement has a fault.
    pub has_failed: bool,
}

impl Recorder {
    pub fn lengths(&self) -> (usize, usize) {
        (self.records.len(), self.taken.len())
    }

    pub fn truncate(&mut self, (records, taken): (usize, usize)) {
        self.records.truncate(records);
        self.taken.truncate(taken);
    }

    pub fn last_state(&self) -> Option<&[Word]> {
        self.records.last().map(|record| &*record.after)
    }
}

pub struct Record {
    pub pid: Pid,
    pub what: RecordKind,
    pub before: Vec<Word>,
    pub after: Vec<Word>,
    pub channel: Option<ChannelIndex>,
    pub values: Vec<i32>,
}

#[derive(Clone, Copy)]
pub enum RecordKind {
    Statement(StatementId),
    /// In words, since it is no statement.
    Note(&'static str),
}

impl Machine {
    pub fn apply_recorded(&mut self, code: &Code, half: Half) {
        let transition = &code.transitions[half.transition()];
        if let Some(recorder) = &mut self.recorder {
            recorder.taken.push((half, self.timeout));
        }
        if transition.statements.is_empty() {
            self.record(RecordKind::Note("(terminates)"), self.words.clone(), None);
        }
        for &statement in &transition.statements {
            if self.fault.is_none() {
                let before = self.words.clone();
                let channel = code.operations[statement.index()].apply(code, self);
                if self.fault.is_some() {
                    // What a statement does after its fault is meaningless.
                    self.load(&before);
                }
                self.record(RecordKind::Statement(statement), before, channel);
            }
        }
    }

    pub fn record_divergence(&mut self, pid: Pid) {
        self.switch_to(pid);
        self.record(
            RecordKind::Note("(loops for ever inside an atomic sequence)"),
            self.words.clone(),
            None,
        );
    }

    fn record(&mut self, what: RecordKind, before: Vec<Word>, channel: Option<ChannelIndex>) {
        let Some(recorder) = &mut self.recorder else {
            return;
        };
        recorder.has_failed = self.fault.is_some();
        let what = match recorder.records.len() {
            MAX_RECORDS if !recorder.has_failed => RecordKind::Note("(and so on)"),
            count if count > MAX_RECORDS && !recorder.has_failed => return,
            _ => what,
        };
        let (after, values) = (self.words.clone(), self.message.clone());
        recorder.records.push(Record {
            pid: self.pid,
            what,
            before,
            after,
            channel,
            values,
        });
    }
}
