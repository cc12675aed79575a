//! `IOExec` and its kin. No shell is involved: the program gets each argument as it is.

use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use lasso_engine::base::encoding::to_bytes;
use lasso_engine::base::identity::digest;

use super::files::io_failure;
use super::memos::Outcome;
use super::template::fill;
use super::tlc;
use crate::eval::{Eval, Machine};
use crate::value::Value;

/// With `parameters`, each word of the command is a template for them.
pub fn execute(
    m: &mut Machine,
    environment: Option<Value>,
    command: Value,
    parameters: Option<Value>,
) -> Eval<Value> {
    m.note_effect()?;
    let words = match parameters {
        None => strings(m, command)?,
        Some(parameters) => {
            let fields = strings(m, parameters)?;
            let templates = m.sequence(command)?.iter();
            templates
                .map(|&word| fill(m, word, &fields))
                .collect::<Eval<_>>()?
        }
    };
    if words.is_empty() {
        return Err(m.expected("a program and its arguments", command));
    }
    let variables = environment.map_or(Ok(Vec::new()), |record| variables(m, record))?;
    run_unless_replayed(m, &words, &variables)?.record(m)
}

fn strings(m: &mut Machine, sequence: Value) -> Eval<Vec<String>> {
    m.sequence(sequence)?
        .iter()
        .map(|&it| m.text_of(it))
        .collect()
}

fn variables(m: &mut Machine, record: Value) -> Eval<Vec<(String, String)>> {
    let mut variables = Vec::new();
    for (name, value) in tlc::pairs(m.listed_function(record)?) {
        let value = m.text_of(value).or_else(|_| tlc::text(m, value))?;
        variables.push((m.text_of(name)?, value));
    }
    Ok(variables)
}

fn run_unless_replayed(
    m: &Machine,
    words: &[String],
    variables: &[(String, String)],
) -> Eval<Outcome> {
    let mut outcomes = m.runtime.host.memos.outcomes();
    let key = digest(&to_bytes(&(words, variables)));
    let known = if m.is_muted {
        outcomes.recall(key)
    } else {
        outcomes.take_early(key)
    };
    let is_new = known.is_none();
    let outcome = known.map_or_else(|| run(words, variables), Ok)?;
    if !m.is_muted {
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
