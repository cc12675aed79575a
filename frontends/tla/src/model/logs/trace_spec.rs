//! Recognises a specification that reads a log by itself, as those of etcd and CCF do.
//!
//! Its `Next` indexes a constant sequence that comes from `ndJsonDeserialize`, and a variable holds
//! the index of the entry to match next.

use std::path::Path;

use lasso_diagnostics::Problem;
use rustc_hash::FxHashSet;

use super::actions::callee;
use crate::code::{Code, Env, Level, Op, Program};
use crate::eval::{Eval, Evaluation, Runtime};
use crate::model::unpacked::Unpacked;
use crate::spec::Checks;
use crate::stdlib::redirect_lines;
use crate::value::Permanent;

const READER: &str = "ndJsonDeserialize";

#[derive(Clone, Copy)]
pub struct TraceSpec {
    runtime: &'static Runtime,
    /// The sequence of entries.
    log: &'static Code,
    /// The call that reads the file.
    reading: &'static Code,
    /// `None` if the index is `TLCGet("level")`.
    pub(super) position: Option<usize>,
}

/// Every node that evaluating the code may come to, but for those of the standard modules.
fn nodes(program: &'static Program, root: &'static Code) -> Vec<&'static Code> {
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![root]);
    while let Some(code) = pending.pop() {
        found.push(code);
        pending.extend(code.args.iter().rev());
        let definition = callee(code)
            .filter(|&id| seen.insert(id))
            .map(|id| program.definition(id));
        pending.extend(definition.filter(|it| !it.is_built_in).map(|it| &it.body));
    }
    found
}

fn root_variable(code: &Code, program: &Program) -> Option<usize> {
    match code.op {
        Op::Variable(id) => Some(id.0 as usize).filter(|&index| index < program.root_variables),
        _ => None,
    }
}

/// The `v` of `v' = v + e`.
fn counter(code: &Code, program: &Program) -> Option<usize> {
    let (Op::Equal, [left, right]) = (&code.op, &*code.args) else {
        return None;
    };
    let (Op::Prime, Op::Add) = (&left.op, &right.op) else {
        return None;
    };
    let variable = root_variable(&left.args[0], program)?;
    (root_variable(&right.args[0], program) == Some(variable)).then_some(variable)
}

impl TraceSpec {
    pub(crate) fn find(runtime: &'static Runtime, checks: &Checks) -> Option<Self> {
        let program = runtime.program;
        let reads = |code: &&'static Code| match code.op {
            Op::Native(native) => runtime.natives[native.index()].name == READER,
            _ => callee(code).is_some_and(|id| program.definition(id).name == READER),
        };
        let in_next = nodes(program, checks.next?.code);
        let of_log = |code: &&'static Code| {
            let (Op::Index, [log, index]) = (&code.op, &*code.args) else {
                return None;
            };
            let is_constant = log.facts.level == Level::Constant && log.facts.free.is_empty();
            let reading = is_constant.then(|| nodes(program, log).into_iter().find(reads))??;
            Some((log, reading, index))
        };
        let lookups = Vec::from_iter(in_next.iter().filter_map(of_log));
        let of_lookup = |&(log, reading, _): &(_, _, _), position| Self {
            runtime,
            log,
            reading,
            position,
        };
        let by_variable = lookups
            .iter()
            .find_map(|it| Some(of_lookup(it, Some(root_variable(it.2, program)?))));
        let is_level =
            |index: &Code| runtime.sources.snippet(index.span).trim() == "TLCGet(\"level\")";
        let by_level = || Some(of_lookup(lookups.iter().find(|it| is_level(it.2))?, None));
        let by_counter = || {
            let lookup = lookups.iter().find(|it| !it.2.facts.free.is_empty())?;
            let is_sequence_of_entries = !matches!(lookup.0.unfolded_constant().op, Op::Index);
            let position = in_next.iter().find_map(|code| counter(code, program))?;
            is_sequence_of_entries.then(|| of_lookup(lookup, Some(position)))
        };
        by_variable.or_else(by_level).or_else(by_counter)
    }

    /// Makes it read this file in place of its own. Nothing may have been evaluated yet.
    pub fn read_from(&self, path: &Path) -> Result<(), Box<Problem>> {
        let mut unpacked = Unpacked::new(self.runtime);
        let argument = self
            .reading
            .args
            .first()
            .filter(|it| it.facts.free.is_empty());
        let own = argument.map(|argument| {
            unpacked.at(&[], |ev| {
                let name = ev.eval(argument, Env::EMPTY)?;
                ev.text_of(name)
            })
        });
        let own = own
            .transpose()
            .map_err(|failure| unpacked.explain(*failure))?;
        redirect_lines(&self.runtime.host, own.as_deref(), path);
        Ok(())
    }

    /// For each entry, the index of its line, if it is one: a specification may pass over some.
    pub(super) fn entries(&self, ev: &mut Evaluation<'_>) -> Eval<Vec<Option<usize>>> {
        let mut list = |code: &'static Code| -> Eval<&'static [Permanent]> {
            let value = ev.eval(code, Env::EMPTY)?;
            ev.sequence(value)
                .map_err(|failure| failure.at(code.span))?;
            Ok(ev.storable(value)?.entries())
        };
        let entries = list(self.log)?;
        let lines = match self.reading.facts.free.is_empty() {
            true => list(self.reading)?,
            false => &[],
        };
        let mut lines = lines.iter().enumerate();
        let line_of = |entry| {
            lines
                .find(|(_, line)| *line == entry)
                .map(|(index, _)| index)
        };
        Ok(entries.iter().map(line_of).collect())
    }
}
