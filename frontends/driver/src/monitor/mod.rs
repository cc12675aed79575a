//! Tells how a run is going: to a person, or to a program that has a protocol for that.

mod progress;

use std::sync::Arc;
use std::time::Duration;

use lasso_engine::base::progress::{Counts, Progress, Status};
use lasso_report::console::print_line;

/// The line that scripts look for.
pub const SUCCESS: &str = "Model checking completed. No error has been found.";

const PROTOCOL_PERIOD: Duration = Duration::from_secs(2);

/// A stage of a run. A person is shown only remarks and the success.
#[derive(Clone, Copy, Debug)]
pub enum Notice<'a> {
    /// The first job is about to start.
    Started,
    /// Sent now and then during long work.
    Progress(Status),
    /// A search or a simulation has ended.
    Explored(Counts),
    /// A verdict on temporal properties follows.
    TemporalStarted(Counts),
    TemporalFinished,
    Remark(&'a str),
    /// Everything was searched, and nothing failed.
    Success,
}

/// The messages that an editor reads on standard output, such as those of TLC's `-tool`.
pub trait Protocol: Send + Sync {
    fn notify(&self, notice: Notice<'_>);
}

#[derive(Clone, Default)]
pub struct Monitor {
    pub protocol: Option<Arc<dyn Protocol>>,
}

impl Monitor {
    pub fn notify(&self, notice: Notice<'_>) {
        match (&self.protocol, notice) {
            (Some(protocol), _) => protocol.notify(notice),
            (None, Notice::Remark(text)) => print_line(text),
            (None, Notice::Success) => print_line(SUCCESS),
            (None, _) => {}
        }
    }

    /// Runs `work`, and meanwhile shows its progress.
    pub fn watch<T>(&self, progress: &Progress, work: impl FnOnce() -> T) -> T {
        self.watch_in_words(progress, &progress::progress_line, work)
    }

    /// The same, for work that says by itself how far it has come.
    pub fn watch_as<T>(
        &self,
        progress: &Progress,
        line: &(dyn Fn() -> String + Sync),
        work: impl FnOnce() -> T,
    ) -> T {
        self.watch_in_words(progress, &|_, _| line(), work)
    }

    fn watch_in_words<T>(
        &self,
        progress: &Progress,
        words: progress::Words<'_>,
        work: impl FnOnce() -> T,
    ) -> T {
        let Some(protocol) = &self.protocol else {
            return progress::watch(progress, words, work);
        };
        let show = |status, _| protocol.notify(Notice::Progress(status));
        progress::watch_with(progress, PROTOCOL_PERIOD, show, work)
    }
}
