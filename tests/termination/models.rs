//! `--terminates` on the examples, and what carries over from an abstraction.

use crate::support::Folder;

const HOLDS: &str = "termination holds";
const CONFIRMED: &str = "The model checker confirms";

#[test]
fn the_examples_end_for_all_constants_and_their_broken_forms_do_not() {
    let folder = Folder::new();
    for (command, constants, breaking, witness) in [
        (
            "lasso-tla Euclid",
            "assumptions: M, N.",
            "--config EuclidWithZero",
            "for M = ",
        ),
        (
            "lasso-tla Backoff",
            "assumptions: Patience, MaxDelay.",
            "--config BackoffTrusting",
            "for Patience = ",
        ),
        (
            "lasso-pml Credits.pml",
            "types: total, window.",
            "-DINCLUSIVE",
            "for total = 255",
        ),
    ] {
        let run = |flags| folder.run(&format!("{command} --terminates {flags}"));
        run("").expect(0, &[constants, "No variable is abstracted", "Rank", HOLDS]);
        run(breaking).expect(13, &[witness, CONFIRMED, "termination violated"]);
    }
}

/// Of the variable `x`, which starts as the constant `N`.
fn counter(next: &str, fairness: &str) -> String {
    format!("CONSTANT N\nVARIABLE x\nNext == {next}\nSpec == x = N /\\ [][Next]_x {fairness}")
}

#[test]
fn a_run_with_no_cycle_counts_only_if_it_is_exact_and_fair() {
    let folder = Folder::new();
    let run = |next, fairness, flags| {
        let folder = folder.module(&counter(next, fairness), "CONSTANT N = 3");
        folder.run(&format!("lasso-tla M --terminates {flags}"))
    };
    let down = "x # 0 /\\ x' = x - 1";
    run(down, "/\\ WF_x(Next)", "").expect(13, &["for N = -", "Nothing in that run is abstracted"]);
    run(down, "", "--const N=3").expect(0, &["Fixed: N = 3", HOLDS]);
    let escapes = "x > 0 /\\ (x' = x + 1 \\/ x' = 0)";
    run(escapes, "/\\ WF_x(x > 0 /\\ x' = 0)", "").expect(152, &["may be unfair"]);
    let chooses = "x > 0 /\\ x' = CHOOSE y \\in 0..x : y < x";
    run(chooses, "", "").expect(
        152,
        &["Abstracted: x, as any value", "M.tla:5:23", "not decided"],
    );
    run("x' = IF x > 0 THEN x \\div 2 ELSE x", "", "").expect(0, &[HOLDS]);
}

#[test]
fn a_sequence_is_abstracted_by_its_length() {
    let units = "CONSTANTS N, Workers
        VARIABLES queue, made, done
        Make == made < N /\\ made' = made + 1 /\\ queue' = Append(queue, made) /\\ UNCHANGED done
        Take(w) == /\\ queue # <<>> /\\ queue' = Tail(queue) /\\ UNCHANGED made
                   /\\ done' = [done EXCEPT ![w] = @ + 1]
        Init == queue = <<>> /\\ made = 0 /\\ done = [w \\in Workers |-> 0]
        Spec == Init /\\ [][Make \\/ \\E w \\in Workers : Take(w)]_<<queue, made, done>>";
    let folder = Folder::new();
    folder.module(units, "CONSTANTS N = 2 Workers = {a, b}");
    let phrases = [
        "Fixed: Workers = {a, b}",
        "queue, by its length",
        "Len(queue)",
        HOLDS,
    ];
    folder.run("lasso-tla M --terminates").expect(0, &phrases);
}

#[test]
fn the_configuration_replaces_definitions() {
    let units = r"VARIABLE x
        Stride == 1
        Down == x > 0 /\ x' = x - Stride
        Flip == x' = 3 - x
        Next == Down
        Init == x = 2";
    let folder = Folder::new();
    for (setting, exit, phrase) in [
        ("", 0, HOLDS),
        ("CONSTANT Down <- Flip", 13, CONFIRMED),
        ("CONSTANT Stride = -1", 13, "termination violated"),
        ("CONSTANT Next <- Flip", 13, CONFIRMED),
    ] {
        folder.module(units, "");
        folder.write("M.cfg", &format!("INIT Init NEXT Next {setting}"));
        let run = folder.run("lasso-tla M --terminates");
        run.expect(exit, &[phrase]);
    }
}

#[test]
fn a_concatenation_may_be_a_string() {
    let units = r#"VARIABLES s, x
        Next == s = "ab" /\ x' = 1 - x /\ UNCHANGED s
        Spec == s = "a" \o "b" /\ x = 0 /\ [][Next]_<<s, x>>"#;
    let folder = Folder::new();
    let run = folder.module(units, "").run("lasso-tla M --terminates");
    run.expect(13, &[CONFIRMED]);
}

#[test]
fn a_step_that_hides_a_variable_is_refused() {
    let folder = Folder::new();
    folder.module(
        "VARIABLES x, y\nSpec == x = 0 /\\ y = 0 /\\ [][x' = x /\\ y' = 1 - y]_x",
        "",
    );
    folder
        .run("lasso-tla M --terminates")
        .expect(150, &["lasso::unsupported", "M.tla:4:9"]);
    folder
        .run("lasso-tla M --terminates --simulate")
        .expect(255, &["cannot be used with"]);
}

#[test]
fn promela_wraps_around_truncates_and_communicates() {
    let folder = Folder::new();
    let run = |text: &str, flags| {
        folder
            .write("m.pml", text)
            .run(&format!("lasso-pml m.pml --terminates {flags}"))
    };
    run(
        "byte x = 1; init { do :: x > 0 -> x++ :: else -> break od }",
        "",
    )
    .expect(0, &[HOLDS]);
    run(
        "byte x; init { do :: x >= 0 -> x-- :: else -> break od }",
        "",
    )
    .expect(13, &[CONFIRMED]);
    let halves = "short n = 5; init { short x = n; do :: x < 0 -> x = x / 2 :: else -> break od }";
    run(halves, "").expect(0, &[HOLDS]);
    for capacity in [0, 2] {
        let text = format!(
            "int n = 3; chan c = [{capacity}] of {{ int }};
             proctype Sink() {{ int got; end: do :: c?got od }}
             init {{ int i; run Sink(); do :: i < n -> c!i; i++ :: else -> break od }}"
        );
        run(&text, "").expect(0, &["types: n.", HOLDS]);
    }
    let waits = "bit go; active proctype A() { do :: go -> break :: else od }
        active proctype B() { go = 1 }";
    run(waits, "").expect(13, &[CONFIRMED]);
    run(waits, "--fair weak").expect(152, &["finds no fair, endless behavior"]);
}
