//! `IOExec` and its kin. No shell is involved: the program gets each argument as it is.

use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use lasso_engine::base::encoding::to_bytes;
use lasso_engine::base::identity::digest;

use super::files::io_failure;
use super::template::fill;
use super::tlc;
use crate::eval::{Eval, Evaluation, Outcome};
use crate::value::Value;

/// With `parameters`, each word of the command is a template for them.
pub fn execute<'a>(
    ev: &mut Evaluation<'a>,
    environment: Option<Value<'a>>,
    command: Value<'a>,
    parameters: Option<Value<'a>>,
) -> Eval<Value<'a>> {
    ev.note_effect()?;
    let words = match parameters {
        None => strings(ev, command)?,
        Some(parameters) => {
            let fields = strings(ev, parameters)?;
            let templates = ev.sequence(command)?.iter();
            templates
                .map(|&word| fill(ev, word, &fields))
                .collect::<Eval<_>>()?
        }
    };
    if words.is_empty() {
        return Err(ev.expected("a program and its arguments", command));
    }
    let variables = environment.map_or(Ok(Vec::new()), |record| variables(ev, record))?;
    let outcome = run_unless_replayed(ev, &words, &variables)?;
    outcome_record(ev, &outcome)
}

fn strings<'a>(ev: &mut Evaluation<'a>, sequence: Value<'a>) -> Eval<Vec<String>> {
    ev.sequence(sequence)?
        .iter()
        .map(|&it| ev.text_of(it))
        .collect()
}

fn variables<'a>(ev: &mut Evaluation<'a>, record: Value<'a>) -> Eval<Vec<(String, String)>> {
    let mut variables = Vec::new();
    for (name, value) in tlc::pairs(ev.listed_function(record)?) {
        let value = ev.text_of(value).or_else(|_| ev.printed(value))?;
        variables.push((ev.text_of(name)?, value));
    }
    Ok(variables)
}

fn run_unless_replayed(
    ev: &Evaluation,
    words: &[String],
    variables: &[(String, String)],
) -> Eval<Outcome> {
    let mut outcomes = ev.runtime.host.results.outcomes();
    let key = digest(&to_bytes(&(words, variables)));
    let known = if ev.effects.is_muted() {
        outcomes.recall(key)
    } else {
        outcomes.take_early(key)
    };
    let is_new = known.is_none();
    let outcome = known.map_or_else(|| run(words, variables), Ok)?;
    if !ev.effects.is_muted() {
        outcomes.note(key, &outcome);
    } else if is_new {
        outcomes.note_early(key, &outcome);
    }
    Ok(outcome)
}

fn run(words: &[String], variables: &[(String, String)]) -> Eval<Outcome> {
    let output = Command::new(&words[0])
        .args(&words[1..])
        .envs(variables.iter().cloned())
        .stdin(Stdio::null())
        .output()
        .map_err(|error| io_failure("run", Path::new(&words[0]), error))?;
    Ok(Outcome {
        exit: exit_value(output.status).into(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    })
}

/// As in Java, 128 is added to the number of a fatal signal.
fn exit_value(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(-1)
}

pub fn outcome_record<'a>(ev: &mut Evaluation<'a>, outcome: &Outcome) -> Eval<Value<'a>> {
    let exit = ev.heap.integer(outcome.exit);
    let [stdout, stderr] = [&outcome.stdout, &outcome.stderr].map(|text| ev.string(text));
    ev.record(&[("exitValue", exit), ("stdout", stdout), ("stderr", stderr)])
}
