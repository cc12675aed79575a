//! What a person reads: traces, their explanations, and the table of verdicts.

use std::io::Read;
use std::process::Stdio;

use crate::support::{Folder, WEAK_ELECTION, column, finish};

const COUNTER: &str = r"VARIABLE x
Init == x = 0
Up == x < 3 /\ x' = x + 1
Spec == Init /\ [][Up]_x /\ WF_x(Up)
Small == x < 2
Bounded == x < 9
Rises == <>(x = 3)
Returns == []<>(x = 0)
Rests == <>[](x = 3)";

#[test]
fn a_folded_lasso_says_what_fails_and_why_it_is_fair() {
    let line = format!("{WEAK_ELECTION} --fold-trace --suggest-fairness");
    insta::assert_snapshot!(Folder::new().run(&line).stdout);
}

#[test]
fn a_promela_lasso_is_explained_through_its_macros() {
    let run = Folder::new().run("LeaseElection.pml --fair weak");
    insta::assert_snapshot!(run.text_from("What fails:"));
}

#[test]
fn the_failing_conjunct_of_an_invariant_comes_with_its_binding() {
    let results = Folder::new().json("Retransmit --config RetransmitNaive");
    let cause = &results["counterexamples"][0]["cause"];
    assert_eq!(cause["text"], "`delivered[2] = 2` is false in state 4.");
    assert_eq!(cause["bindings"]["i"], "2");
}

#[test]
fn each_form_of_property_has_its_sentence() {
    let units = r"VARIABLE x
Init == x = 0
Flip == x' = 1 - x
Jump == x = 1 /\ x' = 2
Spec == Init /\ [][x < 2 /\ (Flip \/ Jump)]_x /\ WF_x(x < 2 /\ Flip)
At(n) == x = n
Eventually(P) == <>P
A == \A n \in 0..2 : Eventually(At(n))
B == <>[](x # 0)
C == SF_x(Jump)
D == []<><<Jump>>_x
E == ~[]<>At(1)";
    let config = "SPECIFICATION Spec PROPERTIES A B C D E CHECK_DEADLOCK FALSE";
    let results = Folder::with_module(units, config).json("M --continue");
    let causes = results["counterexamples"].as_array().unwrap().iter();
    let sentences = causes.map(|it| it["cause"]["text"].as_str().unwrap());
    insta::assert_snapshot!(Vec::from_iter(sentences).join("\n"));
}

#[test]
fn only_what_a_finished_search_covered_is_said_to_hold() {
    let config = "SPECIFICATION Spec INVARIANTS Small Bounded PROPERTIES Rises Returns Rests";
    let folder = Folder::with_module(COUNTER, config);
    let verdicts = |line: &str| column(&folder.json(line)["verdicts"], "verdict").join(" ");
    assert_eq!(
        verdicts("M"),
        "undecided violated undecided undecided undecided undecided"
    );
    assert_eq!(
        verdicts("M --continue"),
        "violated violated holds holds violated holds"
    );
    assert_eq!(folder.run("M --continue").exit, 12);
    folder.edit("M.cfg", "Small", "");
    assert_eq!(verdicts("M -deadlock"), "holds holds violated undecided");
    folder.edit("M.cfg", "Returns", "");
    assert_eq!(
        verdicts("M -deadlock -simulate num=5"),
        "undecided undecided undecided"
    );
}

#[test]
fn promela_continues_past_an_assertion() {
    let folder = Folder::new();
    let model = "byte x; active proctype p() { x++; assert(x == 0); x++ } ltl up { <> (x == 2) }";
    folder.write("m.pml", model);
    let verdicts = |line: &str| column(&folder.json(line)["verdicts"], "verdict").join(" ");
    assert_eq!(verdicts("m.pml --ltl up"), "violated undecided");
    assert_eq!(verdicts("m.pml --ltl up --continue"), "violated holds");
}

#[test]
fn colour_marks_what_changed_unless_it_is_declined() {
    let folder = Folder::new();
    let forced = |flags: &str| {
        let mut command = folder.command(&format!("{WEAK_ELECTION} {flags}"));
        command.env("CLICOLOR_FORCE", "1");
        command
    };
    let coloured = finish(forced("").env_remove("NO_COLOR"));
    assert!(
        coloured
            .stdout
            .contains("(a :> \u{1b}[1m\u{1b}[33m\"candidate\"\u{1b}[0m @@ b")
    );
    assert!(!finish(&mut forced("")).stdout.contains('\u{1b}'));
    assert!(
        !finish(forced("-tool").env_remove("NO_COLOR"))
            .stdout
            .contains('\u{1b}')
    );
}

#[test]
fn a_closed_pipe_ends_a_run_quietly() {
    let units = r"VARIABLE x
Init == x = 0
Next == PrintT(x) /\ x' = x + 1";
    let folder = Folder::with_module(units, "INIT Init NEXT Next");
    for (line, exit) in [
        ("M", 141),
        ("Relay.pml --simulate --depth 999999999", 141),
        ("Long", 13),
    ] {
        let mut command = folder.command(line);
        let piped = command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), &output.stderr[..]),
            (Some(exit), &[][..]),
            "{line}"
        );
    }
}

#[test]
fn every_binary_has_completions() {
    for (binary, word) in [
        (env!("CARGO_BIN_EXE_lasso-tla"), "--suggest-fairness"),
        (env!("CARGO_BIN_EXE_lasso-pml"), "--non-progress"),
        (env!("CARGO_BIN_EXE_lasso-ltl"), "translate"),
    ] {
        let run = |shell| finish(std::process::Command::new(binary).args(["--completions", shell]));
        assert!(
            ["bash", "zsh"]
                .iter()
                .all(|shell| run(shell).stdout.contains(word))
        );
        assert_eq!(run("cobol").exit, 255);
    }
}

#[test]
fn every_binary_has_a_manual_page() {
    for (binary, name, word) in [
        (
            env!("CARGO_BIN_EXE_lasso-tla"),
            "lasso-tla",
            "--suggest-fairness",
        ),
        (
            env!("CARGO_BIN_EXE_lasso-pml"),
            "lasso-pml",
            "--non-progress",
        ),
        // A flag of a subcommand.
        (env!("CARGO_BIN_EXE_lasso-ltl"), "lasso-ltl", "--details"),
    ] {
        let run = |words: &[&str]| finish(std::process::Command::new(binary).args(words));
        let page = run(&["--man-page"]);
        assert_eq!((page.exit, page.stderr.as_str()), (0, ""));
        assert!(
            page.stdout.contains(&format!("\n.TH {name} 1 ")),
            "{page:?}"
        );
        let text = page.stdout.replace(r"\-", "-");
        assert!(
            text.contains(word) && !text.contains("--internal-peers"),
            "{page:?}"
        );
        assert_eq!(run(&["--man-page", "Model"]).exit, 255);
    }
}
