//! What a specification can learn of its run, and how it or the user ends the run on purpose.

use std::fs;

use crate::support::{Run, check, folder_with, run_in};

/// A binary tree of seven states.
const TREE: &str = r"EXTENDS Naturals, TLC
VARIABLE x
Init == x = 1
Branch == x < 4 /\ x' \in {2 * x, 2 * x + 1}
Endless == x' = x + 1
False == FALSE";

fn tree(units: &str, config: &str, flags: &[&str]) -> Run {
    let flags = [&["-deadlock"], flags].concat();
    check(&format!("{TREE}\n{units}"), config, &flags)
}

fn printed(run: &Run) -> Vec<&str> {
    let lines = run.stdout.lines();
    lines.filter(|line| line.starts_with("<<")).collect()
}

fn assert_undecided(run: &Run) {
    assert_eq!(run.exit, 0, "{run:?}");
    assert!(run.stdout.contains("not decided"), "{run:?}");
    assert!(!run.stdout.contains("No error"), "{run:?}");
}

#[test]
fn the_counts_are_those_of_tlc_at_the_same_moment() {
    let units = r#"Seen == PrintT(<<x, TLCGet("level"), TLCGet("distinct"), TLCGet("queue")>>)
Next == Seen /\ Branch"#;
    let run = tree(units, "INIT Init NEXT Next", &[]);
    let expected = [
        "<<1, 1, 1, 0>>",
        "<<2, 2, 3, 1>>",
        "<<3, 2, 5, 2>>",
        "<<4, 3, 7, 3>>",
        "<<5, 3, 7, 2>>",
        "<<6, 3, 7, 1>>",
        "<<7, 3, 7, 0>>",
    ];
    assert_eq!(printed(&run), expected);
}

#[test]
fn a_key_without_tlcs_value_is_refused() {
    for (formula, exit) in [
        (r#"TLCGet("action") = 1"#, 150),
        (r#"TLCGet("-Djava.home") = """#, 150),
        (r#"TLCGet("nothing") = 1"#, 10),
        (r#"TLCSet("nothing", 1)"#, 10),
        (r#"TLCSet("s:own", 1) /\ TLCGet("s:own") = 1"#, 0),
        (r#"TLCGet("-Dmode") = "fast""#, 0),
    ] {
        let units = format!("EXTENDS TLC\nASSUME {formula}");
        assert_eq!(check(&units, "", &["-Dmode=fast"]).exit, exit, "{formula}");
    }
}

#[test]
fn an_exit_on_purpose_decides_only_the_postcondition() {
    let units = "Next == TLCSet(\"exit\", x = 5) /\\ Endless\nPositive == x > 0";
    let config = "INIT Init NEXT Next INVARIANT Positive";
    assert_undecided(&tree(units, config, &[]));
    let run = tree(units, &format!("{config} POSTCONDITION False"), &[]);
    assert_eq!(run.exit, 10, "{run:?}");
}

#[test]
fn a_time_bound_ends_a_search_or_a_simulation() {
    let config = "INIT Init NEXT Endless INVARIANT Positive";
    for flags in [
        &["-Dtlc2.TLC.stopAfter=1"][..],
        &["--simulate", "--timeout=200ms"],
    ] {
        assert_undecided(&tree("Positive == x > 0", config, flags));
    }
}

#[test]
fn a_false_periodic_condition_fails_the_run() {
    let run = tree("", "INIT Init NEXT Endless _PERIODIC False", &[]);
    assert_eq!(run.exit, 10, "{run:?}");
}

#[test]
fn flags_add_a_postcondition_or_a_bound_on_the_level() {
    let folder = folder_with(TREE, "INIT Init NEXT Branch CHECK_DEADLOCK FALSE");
    let after = "---- MODULE After ----\nEXTENDS TLC\nAll == TLCGet(\"distinct\") = 7\n\
                 Few == TLCGet(\"distinct\") = 6\n====";
    fs::write(folder.path().join("After.tla"), after).unwrap();
    let run = |flag, value| run_in(folder.path(), &["M", flag, value]);
    assert_eq!(run("-postCondition", "After!All").exit, 0);
    assert_eq!(run("-postCondition", "After!Few").exit, 10);
    assert_eq!(run("-invlevel", "4").exit, 0);
    let deep = run("-invlevel", "3");
    assert_eq!((deep.exit, deep.trace_length()), (12, 3));
}

#[test]
fn a_dump_prints_nothing_twice_and_prints_can_go_to_a_file() {
    let units = format!("{TREE}\nNext == PrintT(<<x>>) /\\ Branch");
    let folder = folder_with(&units, "INIT Init NEXT Next CHECK_DEADLOCK FALSE");
    let run = run_in(folder.path(), &["M", "-dump", "all"]);
    assert_eq!(printed(&run).len(), 7, "{run:?}");
    let run = run_in(folder.path(), &["M", "-userFile", "user.txt"]);
    let file = fs::read_to_string(folder.path().join("user.txt")).unwrap();
    assert_eq!((printed(&run).len(), file.lines().count()), (0, 7));
}

#[test]
fn simulated_behaviors_are_written_as_modules() {
    let folder = folder_with(TREE, "INIT Init NEXT Endless");
    let flags = ["M", "-simulate", "file=walk,num=2", "-depth", "3"];
    assert_eq!(run_in(folder.path(), &flags).exit, 0);
    let second = fs::read_to_string(folder.path().join("walk_0_1")).unwrap();
    assert!(second.contains("STATE_3 == \n/\\ x = 3\n"), "{second}");
    assert!(!folder.path().join("walk_0_2").exists());
}

#[test]
fn only_effects_that_show_the_order_of_states_need_one_process() {
    let count = "TLCSet(1, TLCGet(1) + 1)";
    for (effect, config, is_sequential) in [
        (r#"TLCGet("level") < 3"#, "", false),
        (r#"TLCGet("distinct") < 9"#, "", true),
        ("TLCGet(1) = 0", "", false),
        ("TLCSet(1, x)", "", false),
        ("TLCSet(1, x)", "POSTCONDITION Counted", true),
        (count, "", true),
    ] {
        let units = format!(
            "ASSUME TLCSet(1, 0)\nNext == x > 0 /\\ {effect} /\\ Branch
Counted == TLCGet(1) = 7"
        );
        let config = format!("INIT Init NEXT Next {config}");
        let run = tree(&units, &config, &["--processes", "2"]);
        assert_eq!(run.exit, 0, "{run:?}");
        assert!(run.stdout.contains("7 distinct states"), "{run:?}");
        let remark = format!("{}{}", run.stdout, run.stderr).contains("so one process searches");
        assert_eq!(remark, is_sequential, "{effect} {config}");
    }
}
