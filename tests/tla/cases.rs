//! Small specifications, each with its configuration in a `CONFIG` block.
//!
//! One in `cases/` starts with its answer: `\* exit 0, 6 states` or `\* exit 12, trace of 3`.

use std::fs;
use std::path::Path;

use crate::support::{COMPILED, PLAIN, Run, project, run_in};

fn run_file(path: &Path, flags: &[&str]) -> Run {
    let name = path.file_name().unwrap().to_str().unwrap();
    run_in(path.parent().unwrap(), &[&[name], flags].concat())
}

fn answer(run: &Run) -> String {
    match run.exit {
        0 => format!(r"\* exit 0, {} states", run.distinct().unwrap()),
        exit => format!(r"\* exit {exit}, trace of {}", run.trace_length()),
    }
}

#[test]
fn each_case_gives_its_answer_with_and_without_the_short_cuts() {
    let mut differences = Vec::new();
    for entry in fs::read_dir(project("tests/tla/cases")).unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        for flags in [COMPILED, PLAIN] {
            let run = run_file(&path, flags);
            if text.lines().next() != Some(&answer(&run)) {
                let Run { stdout, stderr, .. } = run;
                differences.push(format!("{} {flags:?}\n{stdout}{stderr}", path.display()));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn faulty_specifications_are_explained() {
    insta::glob!("faulty/*.tla", |path| {
        let Run {
            exit,
            stdout,
            stderr,
        } = run_file(path, &[]);
        insta::assert_snapshot!(format!("exit {exit}\n{stderr}{stdout}"));
    });
}
