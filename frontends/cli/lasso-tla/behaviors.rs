//! Writes simulated behaviors as modules, in the form of TLC's `-simulate file=`.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use lasso_engine::verdict::replay::Trace;
use lasso_report::console::write_file;
use lasso_report::{Exit, Language};

use crate::language::Tla;

pub struct BehaviorFiles<'a> {
    prefix: &'a Path,
    language: &'a Tla<'a>,
    count: AtomicU64,
    pub failure: OnceLock<Exit>,
}

impl<'a> BehaviorFiles<'a> {
    pub fn new(prefix: &'a Path, language: &'a Tla<'a>) -> Self {
        Self {
            prefix,
            language,
            count: AtomicU64::new(0),
            failure: OnceLock::new(),
        }
    }

    /// Returns whether it could be written.
    pub fn add(&self, trace: &Trace) -> bool {
        // TLC's names hold the number of the worker, and all our behaviors are those of the first.
        let mut path = self.prefix.as_os_str().to_owned();
        path.push(format!("_0_{}", self.count.fetch_add(1, Ordering::Relaxed)));
        let path = PathBuf::from(path);
        let name = path.file_name().unwrap_or_default().display();
        let text = self.module(name, trace);
        let written = write_file(&path, |file| file.write_all(text.as_bytes()));
        written.map_err(|exit| self.failure.set(exit)).is_ok()
    }

    fn module(&self, name: impl std::fmt::Display, trace: &Trace) -> String {
        let model = self.language.model;
        let mut text = format!("---------------- MODULE {name} -----------------\n");
        for (state, number) in trace.states.iter().zip(1..) {
            let action = match number {
                1 => Some(model.initial_action()),
                _ => state.action.and_then(|id| model.action(id)),
            };
            text += &action.map_or("\\* <Action>\n".to_owned(), |action| {
                let place = model.location(action.span, &action.module);
                format!("\\* <{} {place}>\n", model.action_name(&action))
            });
            text += &format!("STATE_{number} == \n");
            for (variable, value) in self.language.variables(&state.words) {
                text += &format!("/\\ {variable} = {value}\n");
            }
            text += "\n";
        }
        text + "=================================================\n"
    }
}
