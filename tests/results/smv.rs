//! `lasso-smv` on one model: what it means, what is refused, and how results are shown.

use crate::support::{Folder, Run};

fn run(model: &str, flags: &str) -> Run {
    let folder = Folder::new();
    folder.write("m.smv", &format!("MODULE main\n{model}\n"));
    folder.run(&format!("m.smv {flags}"))
}

/// The specifications of each line hold, but for those after a `!`.
#[track_caller]
fn assert_verdicts(model: &str, states: u64, specifications: &str) {
    let lines = Vec::from_iter(specifications.lines().map(str::trim));
    let written = Vec::from_iter(lines.iter().map(|it| it.trim_start_matches('!')));
    let folder = Folder::new();
    folder.write(
        "m.smv",
        &format!("MODULE main\n{}\n{model}", written.join("\n")),
    );
    let document = folder.json("m.smv");
    let verdicts = document["verdicts"].as_array().unwrap();
    assert_eq!(verdicts.len(), lines.len(), "{document}");
    for (line, verdict) in lines.iter().zip(verdicts) {
        assert_eq!(
            verdict["verdict"] == "violated",
            line.starts_with('!'),
            "{line}"
        );
    }
    assert_eq!(document["searches"][0]["distinct"], states);
}

const COUNTER: &str = "VAR n : 0..3; ASSIGN init(n) := 0; next(n) := (n + 1) mod 4;";

#[test]
fn ltl_has_a_future_and_a_past() {
    let specifications = "LTLSPEC X n = 1 & X X n = 2
        LTLSPEC n < 2 U n = 2 & n = 0
        !LTLSPEC n < 1 U n = 2
        LTLSPEC n = 1 V n < 2
        LTLSPEC G (n = 2 -> Y n = 1 & O n = 0)
        !LTLSPEC G (n = 0 -> Y n = 3)
        LTLSPEC G (n = 0 -> Z n = 3)
        LTLSPEC G (n = 3 -> n > 1 S n = 1)
        !LTLSPEC G (n = 3 -> n > 2 S n = 1)
        LTLSPEC X G (n = 1 -> n = 0 T n < 2)
        !LTLSPEC F G H n < 3
        LTLSPEC G (n = 1 -> Y X n = 1) & X Y F n = 3";
    assert_verdicts(COUNTER, 4, specifications);
}

#[test]
fn ctl_ranges_over_fair_runs_and_over_inputs() {
    let model = "IVAR go : boolean; VAR n : 0..3;
        ASSIGN init(n) := 0; next(n) := go & n < 3 ? n + 1 : n;";
    let unfair = "SPEC EX n = 0 & EX n = 1 & AX n < 2
        SPEC EG n = 0
        !SPEC AF n = 3
        SPEC E [n < 2 & n < 3 U n = 2]
        !SPEC A [n < 2 U n = 2]
        SPEC EBF 2..3 n = 3 & ABG 0..2 n < 3
        !SPEC EBF 0..2 n = 3";
    assert_verdicts(model, 4, unfair);
    let fair = "!SPEC EG n = 0\nSPEC A [n < 2 U n = 2]\nLTLSPEC F n = 3";
    assert_verdicts(&format!("{model} JUSTICE go"), 4, fair);
    assert_verdicts(&format!("{model} COMPASSION (n < 3, go)"), 4, fair);
}

#[test]
fn a_process_leaves_alone_what_the_others_assign() {
    let model = "VAR n : 0..2; up : process add(n, 1); down : process add(n, -1); free : boolean;
        ASSIGN init(n) := 0;
        MODULE add(x, d) ASSIGN next(x) := x + d in 0..2 ? x + d : x;";
    let specifications = "LTLSPEC G (n = 0 & up.running -> X n = 1)
        LTLSPEC G (n = 1 & running -> X n = 1)
        !LTLSPEC G (free & running -> X free)
        !LTLSPEC G F up.running";
    assert_verdicts(model, 6, specifications);
}

#[test]
fn names_reach_through_parameters_arrays_and_inclusion() {
    let model = "VAR c : array 0..1 of cell(self); i : 0..1; p.x : {1, on};
        DEFINE c[0].start := 1; c[1].start := size; size := 2;
        MODULE cell(owner) ISA stored ASSIGN v := start;
        MODULE stored VAR v : 0..owner.size;";
    let specifications = "INVARSPEC c[i].v = i + 1\n!INVARSPEC p.x = 1\nINVARSPEC p.x in {on, 1}";
    assert_verdicts(model, 4, specifications);
}

#[test]
fn wide_variables_are_not_enumerated() {
    let model = "VAR x : 0..999999999999; y : 0..999999999999;
        INIT x + 1 = y TRANS next(x) + next(y) = x + y & next(x) = y";
    assert_verdicts(model, 1_999_999_999_998, "INVARSPEC x != y");
}

#[test]
fn an_expression_that_fails_in_a_reachable_state_is_an_error() {
    for (next, complaint) in [
        ("n + 1", "outside the variable's type"),
        ("n = 3 ? 0..4 : n + 1", "outside the variable's type"),
        (
            "case n < 3 : n + 1; esac",
            "no guard of this `case` is true",
        ),
        ("n + (3 - n) / (3 - n)", "division by zero"),
        ("a[n] ? n + 1 : n + 1", "outside the array"),
    ] {
        let model = format!(
            "VAR n : 0..3; a : array 0..2 of boolean; ASSIGN init(n) := 0; next(n) := {next};
             INVARSPEC TRUE"
        );
        let failed = run(&model, "");
        failed.assert_refused(75, complaint);
        assert!(failed.stdout.contains("State 4:") && !failed.stdout.contains("State 5:"));
        assert_eq!(run(&format!("{model} INVAR n < 3"), "").exit, 0);
    }
}

#[test]
fn what_has_no_meaning_is_refused_at_its_place() {
    let deep = format!("INIT {}b{}", "(".repeat(100_000), ")".repeat(100_000));
    for (text, complaint) in [
        ("ASSIGN b := !b;", "depends on itself"),
        (
            "ASSIGN next(b) := next(n) = 0; next(n) := toint(next(b));",
            "depends on itself",
        ),
        ("DEFINE d := e; e := !d; INIT d", "defined by itself"),
        ("DEFINE d := d.x; INIT d", "circular"),
        ("ASSIGN init(b) := TRUE; b := TRUE;", "assigned twice"),
        (
            "ASSIGN init(b) := 1;",
            "a Boolean meets a value of another type",
        ),
        ("INIT n-1 = 0", "to subtract, put spaces around it"),
        ("INIT n = {1, 2}", "test membership with `in`"),
        ("INVARSPEC next(b)", "`next` is not supported here"),
        ("IVAR i : boolean; SPEC AG i", "belongs to a step"),
        ("LTLSPEC AG b", "cannot stand in LTL"),
        ("INVARSPEC G b", "cannot stand here"),
        ("VAR m : main;", "contains itself"),
        ("VAR w : unsigned word[4];", "lasso::unsupported"),
        ("PSLSPEC always b", "lasso::unsupported"),
        ("VAR a : array 0..999999999 of 0..0;", "over the limit"),
        ("VAR c : boolean d : boolean;", "expected `;`, found `d`"),
        ("ASSIGN init(b) = TRUE;", "an assignment is written `:=`"),
        ("INIT case b : b;", "`esac`"),
        (&deep, "nested deeper"),
    ] {
        let refused = run(&format!("VAR b : boolean; n : 0..3;\n{text}"), "");
        refused.assert_refused(150, complaint);
        assert!(refused.stderr.contains("m.smv:"), "{refused:?}");
    }
}

#[test]
fn a_pass_without_runs_has_a_warning() {
    for (constraint, warning) in [
        ("INIT n = 1", "no initial state"),
        ("JUSTICE FALSE", "no fair run"),
    ] {
        let model = format!("{COUNTER} {constraint} LTLSPEC G n = 7");
        assert!(
            run(&model, "")
                .stdout
                .contains("holds, but see the warning")
        );
        run(&model, "--deny-warnings").assert_refused(255, warning);
    }
}

#[test]
fn a_limit_gives_no_verdict_and_an_unfit_flag_is_refused() {
    let long = "VAR n : 0..999999999; ASSIGN init(n) := 0; next(n) := n < 999999999 ? n + 1 : n;
        INVARSPEC n >= 0";
    run(long, "--max-states 100").assert_refused(152, "the limit on states");
    run(long, "--timeout 100ms").assert_refused(152, "the time ran out");
    run(long, "--processes 2").assert_refused(255, "`--processes` is for a search state by state");
}

#[test]
fn the_arbiter_holds_and_a_biased_one_is_explained_saved_and_replayed() {
    let folder = Folder::new();
    let sound = folder.run("Arbiter.smv");
    assert!(
        sound.exit == 0 && sound.stdout.contains("quickest is 2."),
        "{sound:?}"
    );
    let original = folder.read("Arbiter.smv");
    folder.edit("Arbiter.smv", "init(turn) := left;", "");
    folder.edit("Arbiter.smv", "JUSTICE state != busy", "");
    let broken = folder.run("Arbiter.smv --trace-out t.json --html p.html");
    assert_eq!(broken.exit, 13);
    assert!(
        broken
            .text_from("What fails:")
            .contains("`state = busy` never holds")
    );
    assert!(folder.read("p.html").contains("served in a is violated"));
    assert_eq!(folder.run("Arbiter.smv --replay t.json").exit, 13);
    folder.write("Arbiter.smv", &original.replace("init(turn) := left;", ""));
    let unfair = folder.run("Arbiter.smv --replay t.json");
    assert!(
        unfair.exit == 0 && unfair.stdout.contains("no counterexample"),
        "{unfair:?}"
    );
    folder.edit("Arbiter.smv", "{busy, idle}", "idle");
    (folder.run("Arbiter.smv --replay t.json")).assert_refused(151, "does not fit the model");
}
