//! From the file to an answer, and the evidence that the flags ask for.

use std::path::Path;
use std::time::Instant;

use lasso_diagnostics::{Problem, read_text};
use lasso_engine::base::budget::Budget;
use lasso_its::{Explanation, Program, export_cpf};
use lasso_its_prover::{Verdict, decide, decide_plainly};
use lasso_report::Exit;
use lasso_report::console::{check_outputs, write_file};

use crate::flags::Flags;
use crate::report::{Answer, BAD_INPUT, Report};

const NO_PROOF: &str = "No method has found a proof. With `--effort`, each may do more work.";

/// `Err` is the exit code of a failure that has been reported.
pub fn answer(flags: &Flags, report: &mut Report) -> Result<(), u8> {
    let started = Instant::now();
    let must_stop = || {
        flags
            .timeout
            .is_some_and(|limit| started.elapsed() >= limit)
    };
    let program = load(flags, report).map_err(|problem| {
        report.error(problem);
        BAD_INPUT
    })?;
    let outputs = [&flags.cpf, &flags.certificates.certificate].map(|it| it.as_deref());
    if check_outputs(&Vec::from_iter(outputs.into_iter().flatten())).is_err() {
        report.failure("an output would overwrite another file", Exit::Other);
        return Err(BAD_INPUT);
    }
    let verdict = decide(&program.system, flags.effort, &must_stop);
    let (answer, certificate) = match &verdict {
        Verdict::Terminates(it) => (
            Answer::Terminates(Explanation::of_termination(&program, it)),
            Some(it),
        ),
        Verdict::Diverges(it, witness) => (
            Answer::Diverges(Explanation::of_divergence(&program, witness)),
            Some(it),
        ),
        Verdict::Unknown => (Answer::Unknown(NO_PROOF), None),
        Verdict::Stopped => (Answer::Unknown("The time has run out."), None),
        Verdict::Rejected(reason) => {
            report.error(lasso_its::rejected(reason));
            return Err(Exit::Other as u8);
        }
    };
    match certificate {
        Some(certificate) => {
            let delivered = flags
                .certificates
                .deliver(certificate.bytes(), &Budget::default());
            let failure =
                |exit| report.failure("the certificate was not written or certified", exit);
            report.certified = delivered.map_err(failure)?;
        }
        None if flags.certificates.is_wanted() => {
            report.warning(Problem::new(
                "lasso::certificate",
                "with no answer, there is no certificate",
            ));
        }
        None => {}
    }
    if let Some(path) = &flags.cpf {
        let plain = match verdict {
            Verdict::Terminates(_) => {
                Some(decide_plainly(&program.system, flags.effort, &must_stop))
            }
            _ => None,
        };
        write_cpf(path, &program, plain, report)?;
    }
    report.answer = Some(answer);
    Ok(())
}

fn load(flags: &Flags, report: &mut Report) -> Result<Program, Problem> {
    let name = flags.file.display().to_string();
    let unreadable = |error| Problem::new("lasso::io", format!("cannot read `{name}`: {error}"));
    let text = read_text(&flags.file).map_err(unreadable)?;
    let file = report.sources.add(name, text);
    lasso_its::read(&report.sources, file, flags.entry.as_deref())
}

/// `plain` is the result of a search that keeps to what CPF has, if the system terminates.
fn write_cpf(
    path: &Path,
    program: &Program,
    plain: Option<Verdict>,
    report: &mut Report,
) -> Result<(), u8> {
    let document = match plain {
        Some(Verdict::Terminates(certificate)) => export_cpf(program, &certificate),
        Some(Verdict::Stopped) => Err("the time has run out"),
        Some(_) => Err("no proof was found by linear invariants and lexicographic ranks alone"),
        None => Err("there is no proof of termination"),
    };
    match document {
        Ok(text) => write_file(path, |output| output.write_all(text.as_bytes()))
            .map_err(|exit| report.failure("the CPF file was not written", exit)),
        Err(why) => {
            let message = format!("`{}` is not written, since {why}", path.display());
            let help = "`--certificate` can express every answer";
            report.warning(Problem::new("lasso::its::cpf", message).help(help));
            Ok(())
        }
    }
}
