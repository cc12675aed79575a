//! `lasso-smv` on HyperLTL formulas.

use crate::support::{Folder, Run};

const FREE: &str = "MODULE main VAR x : boolean;";

fn run(models: &[&str], formula: &str, flags: &str) -> Run {
    let (folder, mut line) = (Folder::new(), format!("-F f.hp {flags}"));
    for (index, model) in models.iter().enumerate() {
        folder.write(&format!("{index}.smv"), model);
        line += &format!(" -i {index}.smv");
    }
    folder.write("f.hp", formula);
    folder.run(&line)
}

#[test]
fn each_prefix_has_its_meaning() {
    for (formula, exit) in [
        ("forall A. forall B. G x[A] = x[B]", 13),
        ("exists A. exists B. G x[A] != x[B]", 0),
        ("exists A. x[A] & !x[A]", 13),
        ("Forall A . Exists B . G x[A] = x[B]", 0),
        ("exists A. forall B. F x[A] = x[B]", 13),
        ("exists A. forall B. G (x[B] -> x[A])", 0),
        // No strategy can know these: only determinisation proves them.
        (
            "forall A. exists B. G (x[B] <-> X (x[A] & (x[B] | !x[B])))",
            0,
        ),
        (
            "forall A. exists B. G (x[B] <-> F G (x[A] & (x[B] | X !x[B] | X x[B])))",
            0,
        ),
        ("forall A. exists B. G F x[B] & G (x[B] -> x[A])", 13),
    ] {
        assert_eq!(run(&[FREE], formula, "").exit, exit, "{formula}");
    }
}

#[test]
fn fairness_and_assumptions_of_either_side_count() {
    let formula = "forall A. exists B. G x[A] = x[B]";
    for fair in ["JUSTICE x", "COMPASSION (TRUE, x)", "LTLSPEC G F x"] {
        let fair = &format!("{FREE} {fair}");
        assert_eq!(run(&[FREE, fair], formula, "").exit, 13);
        assert_eq!(run(&[fair, fair], formula, "").exit, 0);
    }
    let empty = &format!("{FREE} INIT x TRANS !x");
    (run(&[FREE, empty], "forall A. exists B. TRUE", "")).assert_refused(13, "has no fair run");
}

#[test]
fn a_refutation_says_how_far_the_inner_trace_gets() {
    let counter = "MODULE main VAR n : 0..2; ASSIGN init(n) := 0; next(n) := min(n + 1, 2);";
    let lazy = "MODULE main VAR n : 0..2; ASSIGN init(n) := 0; next(n) := {0, 1};";
    let refuted = run(&[counter, lazy], "forall A. exists B. G n[A] = n[B]", "");
    assert!(
        refuted.stdout.contains("B cannot match state 3."),
        "{refuted:?}"
    );
    let unfair = run(&[counter, lazy], "forall A. exists B. F n[B] > n[A]", "");
    assert!(
        unfair.stdout.contains("B can keep up for ever"),
        "{unfair:?}"
    );
}

#[test]
fn a_hasty_keypad_leaks_and_the_leak_is_saved_and_replayed() {
    let folder = Folder::new();
    let sound = folder.run("-i Keypad.smv -F secrecy.hp -k 3 -b 9 --complete=nuxmv -s z3 -m -d");
    assert!(
        sound.exit == 0 && sound.stdout.contains("was proved by"),
        "{sound:?}"
    );
    let leak = folder.run("-i KeypadHasty.smv -F secrecy.hp -w --trace-out t.json");
    assert!(
        leak.exit == 13
            && leak
                .stdout
                .contains("A, B first differ in state 1: code[0]"),
        "{leak:?}"
    );
    assert!(
        folder
            .read("B.witness")
            .contains("-> State: 1.1 <-\n    code[0] = ")
    );
    assert_eq!(
        folder
            .run("-i KeypadHasty.smv -F secrecy.hp --replay t.json")
            .exit,
        13
    );
    let repaired = folder.run("-i Keypad.smv -F secrecy.hp --replay t.json");
    assert!([0, 151].contains(&repaired.exit) && !repaired.stdout.contains("violated"));
}

#[test]
fn a_faulty_formula_is_refused() {
    for (formula, complaint) in [
        ("forall A. exists B. forall C. x[A]", "a second alternation"),
        ("forall A. exists A. x[A]", "bound twice"),
        ("forall A. exists B. x", "needs its trace"),
        ("forall A. exists B. x[C]", "there is no trace `C`"),
        ("forall A. exists B. y[B]", "`y` is not declared"),
        ("forall A. exists B. O x[B]", "a past operator"),
        ("forall A. x[A]", "there are 1 traces, but 2 models"),
        ("G x[A]", "expected `forall` or `exists`"),
    ] {
        run(&[FREE, FREE], formula, "").assert_refused(150, complaint);
    }
}
