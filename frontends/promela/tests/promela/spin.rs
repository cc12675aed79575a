//! Compares state counts and verdicts with Spin's. It needs `spin`, and a C compiler: `cc`, or the
//! one in `PAN_CC`.

use std::fs;
use std::path::Path;
use std::process::Command;

use lasso_promela::{Goal, Input, Question, Reduction};

use crate::{ASSERTIONS, Answer, COUNT, END_STATES, ask, claim, load_with, seeds, sizing};

fn shell(folder: &Path, command: &str) -> String {
    let output = Command::new("sh")
        .args(["-c", command])
        .current_dir(folder)
        .output()
        .unwrap();
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

/// Gives Spin's complaint, if it makes no verifier.
fn generate(folder: &Path, text: &str) -> Option<String> {
    // Without reductions `xs` and `xr` mean nothing, but Spin refuses them beside `else`.
    let lines = text.lines().filter(|line| !line.starts_with("xs "));
    fs::write(
        folder.join("model.pml"),
        lines.collect::<Vec<_>>().join("\n"),
    )
    .unwrap();
    let report = shell(folder, "rm -f pan*; spin -o1 -o2 -o3 -a model.pml");
    report
        .lines()
        .find(|line| line.contains("Error") && !line.contains("dubious"))
        .map(str::to_owned)
}

/// Whether the verifier finds an error, and how many states it stores, if its search is complete.
fn verify(folder: &Path, flags: &str) -> Option<(bool, u64)> {
    let report = shell(folder, &format!("timeout 10 ./pan -n -w12 -m30000 {flags}"));
    let stored = report
        .lines()
        .find_map(|line| line.split_once("states, stored"))?
        .0;
    let is_complete = !report.contains("too small");
    is_complete.then(|| {
        (
            !report.contains("errors: 0"),
            stored.trim().parse().unwrap(),
        )
    })
}

#[test]
#[ignore = "needs Spin and a C compiler"]
fn spin_agrees() {
    let temporal = |goal| Question { goal, ..COUNT };
    let plain = [
        ("-A -E", COUNT),
        ("-E", ASSERTIONS),
        ("-A", END_STATES),
        ("-A -E -a", temporal(Goal::Accept)),
    ];
    let (mut compared, mut differences) = (0, Vec::new());
    for seed in seeds(200) {
        let (text, _) = sizing::small_model(seed, 5_000);
        let input = Input {
            counts_claim: true,
            ..Input::default()
        };
        let (program, _) = load_with(&text, &input).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let builds = [
            ("-DNOCLAIM", plain.as_slice()),
            ("-DNP", &[("-A -E -l", temporal(Goal::NonProgress))]),
            (
                "-DNFAIR=2",
                &[("-A -a -N claim", temporal(claim(&program)))],
            ),
            ("", &[("-a -N property", temporal(Goal::Formula(0)))]),
        ];
        let mut is_answered = true;
        if let Some(complaint) = generate(folder.path(), &text) {
            println!("seed {seed}: {complaint}");
            continue;
        }
        for (options, runs) in builds {
            if options.is_empty() {
                // `-A` would silence the formula's own assertion, and `-a` looks at all labels.
                generate(
                    folder.path(),
                    &text
                        .replace("assert(", "(1 || ")
                        .replace("; accept", "; end_"),
                );
            }
            shell(
                folder.path(),
                &format!("rm -f pan; ${{PAN_CC:-cc}} -w -DNOREDUCE {options} -o pan pan.c"),
            );
            for &(flags, question) in runs {
                let Some((fails, stored)) = verify(folder.path(), flags) else {
                    println!("seed {seed}, {flags}: no answer from Spin");
                    is_answered = false;
                    continue;
                };
                let reduction = if question == COUNT {
                    Reduction::None
                } else {
                    Reduction::Full
                };
                let (answer, states) = ask(
                    &program,
                    Question {
                        reduction,
                        ..question
                    },
                );
                if fails != (answer != Answer::Holds) || (question == COUNT && states != stored) {
                    println!(
                        "seed {seed}, {flags}: {answer:?} {states}, Spin {fails} {stored}\n{text}"
                    );
                    differences.push((seed, flags));
                }
            }
        }
        compared += u64::from(is_answered);
    }
    println!("Spin answered every question on {compared} models");
    assert!(compared > 0, "Spin answered nothing");
    assert_eq!(differences, []);
}
