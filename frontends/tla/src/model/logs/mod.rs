//! Checks that a log is a behaviour of the specification, and says why if it is not.
//!
//! See Cirstea, Kuppe, Loillier and Merz, "Validating Traces of Distributed Programs Against TLA+
//! Specifications", 2024. Here the trace specification is implied, unless the user has written one.

mod actions;
mod blame;
mod file;
mod follower;
mod line;
mod pattern;
mod properties;
mod select;
mod trace_spec;

use std::collections::BTreeSet;
use std::path::Path;

use lasso_diagnostics::{Fields, Problem, Span};
use lasso_engine::base::budget::Stop;
use lasso_engine::search::follow::{End, Followed, LoggedModel, Node, follow};

pub use self::blame::Obstacle;
use self::file::LogFile;
pub use self::file::Malformed;
use self::follower::{Follower, Reading};
use self::properties::violation_at;
pub use self::properties::{Violation, checked_names};
pub use self::trace_spec::TraceSpec;
use super::Model;
use super::explain::fields;
use super::unpacked::Unpacked;

/// How many of the states that have matched the most are asked why they cannot go on.
const MAX_EXPLAINED: usize = 64;

pub struct LogSettings {
    /// The most steps that may be missing before each line.
    pub most_unlogged: u32,
    /// With none, any action may be missing.
    pub unlogged_actions: Vec<String>,
    /// How many states are kept of the behaviour before a failure.
    pub most_shown: usize,
}

/// A log that has been read, and is JSON throughout if a trace specification is to read it.
pub struct Log(LogFile);

impl Log {
    pub fn read(path: &Path, is_for_trace_spec: bool) -> Result<Self, Malformed> {
        let file = LogFile::read(path)?;
        if is_for_trace_spec && file.is_itf() {
            return Err(Malformed::new(
                "it is in ITF, but the specification reads NDJSON",
            ));
        }
        if is_for_trace_spec {
            (0..file.len()).try_for_each(|index| file.json(index).map(drop))?;
        }
        Ok(Self(file))
    }
}

pub enum LogVerdict {
    Accepted,
    /// The likeliest obstacle comes first.
    Rejected(Vec<Obstacle>),
    /// The log fits, but only as a behaviour that violates a property.
    Violated(Violation),
    Stopped(Stop),
    Failed(Box<Problem>),
}

/// A state of the behaviour, and the step into it.
pub struct LogStep {
    /// As in `line 7`. `None` if the log does not have the step.
    pub place: Option<String>,
    /// `None` for stuttering.
    pub action: Option<(String, Span)>,
    pub variables: Fields,
}

pub struct LogCheck {
    pub verdict: LogVerdict,
    /// `line` or `state`.
    pub unit: &'static str,
    pub length: usize,
    pub matched: usize,
    /// The place and the text of the line that the verdict is about.
    pub line: Option<(String, String)>,
    /// How many states were tried, and how many of them have matched the most.
    pub states: usize,
    pub rivals: usize,
    pub unlogged: usize,
    pub ignored_fields: BTreeSet<String>,
    /// The last states on the way to the failure, and how many come before them.
    pub behavior: Vec<LogStep>,
    pub omitted: usize,
}

impl Model {
    /// A trace specification must have been made to read this log.
    pub fn validate(
        &self,
        log: &Log,
        trace_spec: Option<TraceSpec>,
        settings: &LogSettings,
    ) -> Result<LogCheck, Malformed> {
        let reading = match trace_spec {
            None => Reading::Ours,
            Some(spec) => {
                let mut unpacked = Unpacked::new(self.runtime);
                let entries = unpacked.at(&[], |ev| spec.entries(ev));
                let entries =
                    entries.map_err(|it| Malformed::new(unpacked.explain(*it).message))?;
                if entries.is_empty() {
                    return Err(Malformed::new("the specification finds no entry in it"));
                }
                Reading::Spec(spec, entries)
            }
        };
        let mut follower = Follower::new(self, &log.0, reading);
        for name in &settings.unlogged_actions {
            follower.allow_unlogged(name)?;
        }
        let ignored_fields = match trace_spec {
            None => follower.read_through()?,
            Some(_) => BTreeSet::new(),
        };
        let followed = follow(
            &mut follower,
            settings.most_unlogged,
            self.runtime.host.progress.budget(),
        );
        Ok(LogCheck {
            ignored_fields,
            ..self.judge(&mut follower, followed, settings.most_shown)
        })
    }

    fn judge(
        &self,
        follower: &mut Follower<'_>,
        followed: Followed<Box<Problem>>,
        most_shown: usize,
    ) -> LogCheck {
        let furthest = followed.furthest();
        let (mut last, mut obstacles) = (furthest.first().copied(), Vec::new());
        if let End::Rejected = followed.end {
            let progress = |obstacles: &[Obstacle]| obstacles.first().map(|it| it.progress);
            for &node in furthest.iter().take(MAX_EXPLAINED) {
                let own = follower.obstacles(node.place);
                if progress(&own) > progress(&obstacles) {
                    (last, obstacles) = (Some(node), own);
                }
            }
        }
        let mut path = last.map_or_else(Vec::new, |last| followed.path_to(last));
        let states = followed.state_count();
        let verdict = match followed.end {
            End::Accepted => self.check_properties(follower, &mut path),
            End::Rejected => LogVerdict::Rejected(obstacles),
            End::Stopped(cause) => LogVerdict::Stopped(cause),
            End::Failed(problem) => LogVerdict::Failed(problem),
        };
        let matched = path.last().map_or(0, |node| node.place.lines as usize);
        let is_about_the_last = matches!(verdict, LogVerdict::Violated(_))
            && path.last().is_some_and(|it| it.unlogged == 0);
        let line = if is_about_the_last {
            matched.checked_sub(1)
        } else {
            Some(matched)
        };
        let omitted = match verdict {
            LogVerdict::Accepted | LogVerdict::Stopped(_) => path.len(),
            _ => path.len().saturating_sub(most_shown),
        };
        LogCheck {
            verdict,
            unit: follower.file.unit(),
            length: follower.line_count() as usize,
            matched,
            line: line.and_then(|index| describe_line(follower, index)),
            states,
            rivals: furthest.len(),
            unlogged: path.iter().filter(|node| node.unlogged > 0).count(),
            ignored_fields: BTreeSet::new(),
            behavior: (omitted..path.len())
                .map(|it| self.log_step(follower, &path, it))
                .collect(),
            omitted,
        }
    }

    /// Cuts the path off after the first state that fails.
    fn check_properties(&self, follower: &mut Follower<'_>, path: &mut Vec<Node>) -> LogVerdict {
        for position in 0..path.len() {
            follower.unpacked.set_level(position as u32 + 1);
            let verdict = match violation_at(self, follower, path, position) {
                Ok(None) => match self.runtime.host.progress.budget().cause_to_stop() {
                    None => continue,
                    Some(cause) => LogVerdict::Stopped(cause),
                },
                Ok(Some(violation)) => LogVerdict::Violated(violation),
                Err(failure) => LogVerdict::Failed(follower.unpacked.explain(*failure)),
            };
            path.truncate(position + 1);
            return verdict;
        }
        LogVerdict::Accepted
    }

    fn log_step(&self, follower: &mut Follower<'_>, path: &[Node], position: usize) -> LogStep {
        let (node, before) = (
            path[position],
            position.checked_sub(1).map(|it| path[it].place),
        );
        let action = match before {
            Some(before) => follower.step_name(before, node),
            None => Some(("Initial predicate".to_owned(), self.initial_action().span)),
        };
        let logged = before.filter(|_| node.unlogged == 0);
        let names = self
            .runtime
            .program
            .variables
            .iter()
            .map(|it| it.name.as_str());
        let values = names
            .zip(follower.state(node.place).iter().copied())
            .collect();
        LogStep {
            place: logged
                .and_then(|it| describe_line(follower, it.lines as usize))
                .map(|it| it.0),
            action,
            variables: fields(values, &self.runtime.symbols),
        }
    }
}

fn describe_line(follower: &Follower<'_>, index: usize) -> Option<(String, String)> {
    let file = follower.file;
    let line = match &follower.reading {
        Reading::Ours => Some(index),
        Reading::Spec(_, entries) => *entries.get(index)?,
    };
    match line {
        Some(line) => (line < file.len()).then(|| (file.place(line), file.excerpt(line))),
        None => Some((format!("entry {}", index + 1), String::new())),
    }
}
