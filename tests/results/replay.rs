//! `--trace-out` and `--replay`.

use crate::support::{Folder, WEAK_ELECTION};

#[test]
fn each_kind_of_counterexample_is_one_again() {
    let folder = Folder::new();
    let pipeline = "chan a = [2] of { byte }, b = [2] of { byte };
active proctype first() { byte n; do :: n < 3 -> a!n; n++ :: else -> break od }
active proctype second() { byte n; end: do :: a?n -> n++; goto on; on: b!n od }
active proctype third() { byte n; end: do :: b?n -> n++; assert(n < 4) od }";
    folder.write("pipeline.pml", pipeline);
    folder.write(
        "jump.pml",
        "byte x; init { x = 1; here: goto there; there: x == 2 }",
    );
    for (line, exit) in [
        (WEAK_ELECTION, 13),
        ("Retransmit --config RetransmitNaive", 12),
        ("Commit --config CommitImpatient", 13),
        ("Long", 13),
        ("Markup", 12),
        ("LeaseElection.pml --fair weak", 13),
        ("Relay.pml", 13),
        ("pipeline.pml", 14),
        ("jump.pml", 11),
    ] {
        assert_eq!(
            folder.run(&format!("{line} --trace-out t.json")).exit,
            exit,
            "{line}"
        );
        let again = folder.run(&format!("{line} --replay t.json"));
        assert_eq!(again.exit, exit, "{line}: {again:?}");
    }
}

/// Never write these files again: they are what users have kept.
#[test]
fn traces_of_version_1_still_open() {
    let folder = Folder::new();
    let election = folder.run(&format!("{WEAK_ELECTION} --replay election.v1.itf.json"));
    assert_eq!(election.exit, 13, "{election:?}");
    assert_eq!(folder.run("Relay.pml --replay relay.v1.itf.json").exit, 13);
}

#[test]
fn a_lasso_that_has_become_unfair_is_no_counterexample() {
    let folder = Folder::new();
    folder.edit("LeaseElectionWeak.cfg", "WeakSpec", "Spec");
    let run = folder.run(&format!("{WEAK_ELECTION} --replay election.v1.itf.json"));
    assert_eq!(run.exit, 0);
    assert!(
        run.stdout
            .contains("Its loop does not meet SF on `Win(a)`.")
    );
    assert!(!run.stdout.contains("No error"));
}

#[test]
fn the_first_step_that_no_longer_fits_is_named() {
    for (old, new, message) in [
        (
            r"/\ remaining = 0

Campaign",
            r"/\ remaining = 1

Campaign",
            "state 1 of the trace is not an initial state help: in the nearest one, remaining is 1",
        ),
        (
            "remaining' = Term",
            "remaining' = 0",
            "remaining is 0, where the trace has 1",
        ),
        (
            r#"role[n] = "candidate"
    /\ holder"#,
            r#"role[n] = "candidate" /\ FALSE
    /\ holder"#,
            "the step from state 3 to state 4, `Win(b)`, does not fit",
        ),
        (
            r"holder' = Nobody",
            "holder' = holder",
            "from state 5 to state 2, `Expire`",
        ),
    ] {
        let folder = Folder::new();
        folder.edit("LeaseElection.tla", old, new);
        let run = folder.run(&format!(
            "{WEAK_ELECTION} -deadlock --replay election.v1.itf.json"
        ));
        assert!(
            run.exit == 151 && run.complaint().contains(message),
            "{run:?}"
        );
    }
}

#[test]
fn a_promela_trace_survives_an_edit_elsewhere_but_not_one_that_matters() {
    let folder = Folder::new();
    folder.edit("Relay.pml", "bool answered;", "\n\nbool answered;");
    assert_eq!(folder.run("Relay.pml --replay relay.v1.itf.json").exit, 13);
    folder.edit("Relay.pml", "round == 1 -> skip", "round == 2 -> skip");
    let run = folder.run("Relay.pml --replay relay.v1.itf.json");
    let message = "link[1] cannot execute `round == 1`";
    assert!(
        run.exit == 151 && run.complaint().contains(message),
        "{run:?}"
    );
}

#[test]
fn a_loop_that_closes_only_up_to_a_view_is_followed() {
    let units = r"VARIABLES x, steps
Init == x = 0 /\ steps = 0
Next == x' = 1 - x /\ steps' = steps + 1
Spec == Init /\ [][Next]_<<x, steps>> /\ WF_x(Next)
View == x
Rests == <>[](x = 0)";
    let folder = Folder::with_module(units, "SPECIFICATION Spec VIEW View PROPERTY Rests");
    assert!(
        folder
            .run("M --trace-out t.json")
            .stdout
            .contains("up to the VIEW")
    );
    assert_eq!(folder.run("M --replay t.json").exit, 13);
}

#[test]
fn another_tool_may_order_sets_differently_and_stutter() {
    let units = r#"VARIABLE x
Init == x = [s |-> {"b", "a"}, f |-> <<1>>]
Next == x' = [x EXCEPT !.f[1] = @ + 1]
Small == x.f[1] < 2"#;
    let folder = Folder::with_module(units, "INIT Init NEXT Next INVARIANT Small");
    let first = r##"{"x": {"f": {"#map": [[1, 1]]}, "s": {"#set": ["a", "b"]}}}"##;
    let second = r##"{"x": {"s": {"#set": ["b", "a"]}, "f": {"#tup": [{"#bigint": "2"}]}}}"##;
    folder.write(
        "t.json",
        &format!(r#"{{"states": [{first}, {first}, {second}]}}"#),
    );
    assert_eq!(folder.run("M --replay t.json").exit, 12);
}

#[test]
fn a_file_that_is_no_trace_is_refused() {
    let folder = Folder::new();
    let deep = format!(r#"{{"states": [{{"x": {}"#, "[".repeat(100_000));
    for (text, reason) in [
        ("", "EOF"),
        ("[1]", "no `states`"),
        (r#"{"states": []}"#, "no `states`"),
        (r#"{"states": [7]}"#, "in state 1"),
        (r#"{"states": [{}], "loop": 1}"#, "`loop`"),
        (r#"{"states": [{"x": 1.5}]}"#, "not an integer"),
        (r##"{"states": [{"x": {"#map": [[1]]}}]}"##, "not a pair"),
        (
            r##"{"states": [{"x": {"#set": 3}}]}"##,
            "no part of the format",
        ),
        (
            r##"{"#meta": {"lasso": {"version": 2}}, "states": [{}]}"##,
            "version 2",
        ),
        (&deep, "recursion limit"),
    ] {
        folder.write("t.json", text);
        let run = folder.run("LeaseElection --replay t.json");
        assert!(
            run.exit == 255 && run.complaint().contains(reason),
            "{run:?}"
        );
    }
    assert_eq!(folder.run("Relay.pml --replay missing.json").exit, 255);
    assert_eq!(
        folder.run("Relay.pml --replay election.v1.itf.json").exit,
        151
    );
}
