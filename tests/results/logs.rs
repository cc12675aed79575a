//! `--validate`: the example service, the forms of a log, and trace specifications.

#[allow(dead_code, reason = "its command line is not tested")]
#[path = "../../examples/leases/service.rs"]
mod service;

use self::service::{Bug, serve};
use crate::support::{Folder, Run, column};

fn log_of(bug: Option<Bug>) -> String {
    let mut log = Vec::new();
    serve(2_000, bug, &mut log).unwrap();
    String::from_utf8(log).unwrap()
}

fn leases() -> Folder {
    let folder = Folder::new();
    folder.copy_in("examples/leases");
    folder
}

fn validate(folder: &Folder, model: &str, log: &str) -> Run {
    folder.write("run.ndjson", log);
    folder.run(&format!("{model} --validate run.ndjson"))
}

#[track_caller]
fn assert_says(run: &Run, exit: i32, texts: &[&str]) {
    let says_all = texts.iter().all(|text| run.stdout.contains(text));
    assert!(
        run.exit == exit && says_all && !run.stdout.contains("No error"),
        "{}{}",
        run.stdout,
        run.stderr
    );
}

#[test]
fn the_service_is_accepted_and_each_bug_is_rejected_where_it_first_shows() {
    let (folder, correct) = (leases(), log_of(None));
    assert_says(
        &validate(&folder, "Leases", &correct),
        0,
        &["its 2000 lines"],
    );
    for (bug, action, complaint) in [
        (Bug::EarlyGrant, "In Acquire(", ".expires < now` is false"),
        (Bug::LateWrite, "In Write(", "`now <= lease["),
        (
            Bug::LongRenewal,
            "In Renew(",
            ".expires = now + Term]` gives `lease[",
        ),
    ] {
        let log = log_of(Some(bug));
        let same = log
            .lines()
            .zip(correct.lines())
            .take_while(|(one, other)| one == other);
        let place = format!("No behavior reaches line {} of", same.count() + 1);
        assert_says(
            &validate(&folder, "Leases", &log),
            13,
            &[&place, action, complaint],
        );
    }
}

#[test]
fn a_log_may_be_saved_in_many_ways() {
    let (folder, log) = (leases(), log_of(Some(Bug::LateWrite)));
    let clean = validate(&folder, "Leases", &log);
    let windows = format!("\u{feff}\t{}\r\n \r\n", log.replace('\n', " \r\n"));
    assert_eq!(validate(&folder, "Leases", &windows).stdout, clean.stdout);
    let stamped = "\n{\"ts\": 1.5, \"event\": \"Tick\", \"now\": 1.0, \"née\": 0}\n\n{\"now\": 3}";
    let run = validate(&folder, "Leases", stamped);
    assert_says(
        &run,
        13,
        &["reaches line 4", "`now` the value 2, where the log has 3"],
    );
    assert!(run.stderr.contains("not checked: `née`, `ts`"));
}

#[test]
fn a_malformed_line_is_named() {
    let folder = leases();
    let deep = format!("{{\"now\": {}}}", "[".repeat(100_000));
    for (line, complaint) in [
        ("{\"action\": \"Tick\"", "this is not JSON"),
        (&deep, "this is not JSON"),
        ("[1]", "this is not a JSON object"),
        (
            "{\"action\": \"Aquire\"}",
            "the specification has no action `Aquire`",
        ),
        (
            "{\"action\": \"Renew\", \"args\": [1, 2, 3]}",
            "it has 3 `args`",
        ),
        (
            "{\"action\": \"Renew\", \"args\": {\"z\": 1}}",
            "`Renew` has no parameter `z`",
        ),
        (
            "{\"state\": {\"nou\": 1}}",
            "the specification has no variable `nou`",
        ),
        (
            "{\"state\": {\"lease[a\": 1}}",
            "`lease[a` is no variable or entry",
        ),
        ("{\"action\": \"Init\"}", "only the first line"),
    ] {
        let run = validate(
            &folder,
            "Leases",
            &format!("{{\"action\": \"Tick\"}}\n\n{line}\n"),
        );
        run.assert_refused(255, &format!("line 3: {complaint}"));
    }
    validate(&folder, "Leases", "\n").assert_refused(255, "it is empty");
    validate(&folder, "Leases", "{\"op\": \"Tick\"}").assert_refused(255, "no line names");
    folder.write("run.ndjson", "{}");
    assert_eq!(
        folder
            .run("Leases --validate run.ndjson --html run.ndjson")
            .exit,
        255
    );
    assert_eq!(folder.read("run.ndjson"), "{}");
}

#[test]
fn unlogged_steps_are_bounded_and_may_be_limited_to_some_actions() {
    let folder = leases();
    folder.write(
        "run.ndjson",
        "{\"action\": \"Init\", \"now\": 0}\n{\"action\": \"Tick\", \"now\": 3}",
    );
    for (flags, exit) in [
        ("--unlogged 1 --unlogged-actions Tick", 13),
        ("--unlogged 2 --unlogged-actions Tick", 0),
        ("--unlogged 2 --unlogged-actions Acquire,Release", 13),
        ("--unlogged 2 --unlogged-actions Tock", 255),
        (
            "--unlogged 9 --unlogged-actions Acquire,Release --max-states 20",
            152,
        ),
    ] {
        assert_eq!(
            folder
                .run(&format!("Leases --validate run.ndjson {flags}"))
                .exit,
            exit,
            "{flags}"
        );
    }
}

#[test]
fn a_log_is_held_to_the_properties_and_not_to_the_constraints() {
    let units = "VARIABLE x
        Init == x = 0
        Add(n) == x' = x + n
        Next == \\E n \\in Int : Add(n)
        Bound == x < 1
        Small == x < 100
        Rises == [][x' > x]_x";
    let config = "INIT Init NEXT Next CONSTRAINT Bound INVARIANT Small PROPERTY Rises";
    let folder = Folder::with_module(units, config);
    let add = |n: i32| {
        format!("{{\"action\": \"Add\", \"args\": [50]}}\n{{\"action\": \"Add\", \"args\": [{n}]}}")
    };
    assert_says(&validate(&folder, "M", &add(7)), 0, &["accepted"]);
    assert_says(
        &validate(&folder, "M", &add(70)),
        12,
        &["violates Small at line 2", "`x` is 120"],
    );
    assert_says(
        &validate(&folder, "M", &add(-7)),
        13,
        &["violates Rises at line 2", "`x'` is 43"],
    );
    assert_says(
        &validate(&folder, "M", "{\"x\": 1}"),
        75,
        &["failed at line 1"],
    );
}

#[test]
fn a_folder_is_reported_in_order_and_may_hold_itf() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("logs")).unwrap();
    folder.run("Commit --config CommitImpatient --trace-out logs/b.itf.json");
    folder.write("logs/a.ndjson", "{}");
    folder.write("logs/c.jsonl", "{");
    folder.write("logs/notes.txt", "not a log");
    let document = folder.json("Commit --validate logs --workers 3");
    assert_eq!(
        column(&document["verdicts"], "verdict")[..3],
        ["holds", "violated", "undecided"]
    );
    assert_eq!(document["exit"], 13);
    folder.write(
        "Own.cfg",
        &folder
            .read("CommitImpatient.cfg")
            .replace("INVARIANT", "CONSTRAINT"),
    );
    let own = folder.run("Commit --config Own --validate logs/b.itf.json");
    assert!(!own.stdout.contains("No behavior reaches"), "{own:?}");
}

const TRACE_SPEC: &str = "---- MODULE Trace ----
EXTENDS Leases, Json, Sequences, TLC
VARIABLE l
Log == SelectSeq(ndJsonDeserialize(\"missing.ndjson\"), LAMBDA line : \"action\" \\in DOMAIN line)
line == Log[l]
IsEvent(name) == l <= Len(Log) /\\ line.action = name /\\ l' = l + 1
IsAcquire == /\\ IsEvent(\"Acquire\")
             /\\ \\E c \\in Clients : Acquire(c, line.key)
TraceNext == \\/ IsEvent(\"Tick\") /\\ Tick
             \\/ IsAcquire
TraceSpec == Init /\\ l = 1 /\\ [][TraceNext]_<<vars, l>>
Matched == TLCGet(\"stats\").diameter > Len(Log)
====";

#[test]
fn a_trace_specification_is_given_the_log_and_explained_too() {
    let folder = leases();
    folder.write("Trace.tla", TRACE_SPEC);
    let config = folder
        .read("Leases.cfg")
        .replace("Spec\n", "TraceSpec POSTCONDITION Matched\n");
    folder.write("Trace.cfg", &config);
    let (tick, acquire) = (
        "{\"action\": \"Tick\"}\n",
        "{\"action\": \"Acquire\", \"key\": \"a\"}\n",
    );
    let log = |ticks| format!("{{\"note\": 1}}\n{acquire}{}{acquire}", tick.repeat(ticks));
    assert_says(&validate(&folder, "Trace", &log(4)), 0, &["its 6 lines"]);
    let texts = ["reaches line 6 of", "In Acquire(c1, \"a\"), ", "`now` is 3"];
    assert_says(&validate(&folder, "Trace", &log(3)), 13, &texts);
    validate(&folder, "Trace", "{}\n{").assert_refused(255, "line 2: this is not JSON");
}
