//! Three ways in which the faulty election passes, and other passes that show nothing.

use crate::support::{Folder, WEAK_ELECTION, column};

fn warnings(folder: &Folder, line: &str) -> Vec<String> {
    let results = folder.json(line);
    assert_eq!(results["exit"], 0, "{results:#}");
    let codes = column(&results["warnings"], "code").into_iter();
    codes
        .map(|code| code.replace("lasso::vacuous::", ""))
        .collect()
}

fn misspelt_election() -> Folder {
    let folder = Folder::new();
    folder.edit(
        "LeaseElection.tla",
        r#""candidate" ~>"#,
        r#""canditate" ~>"#,
    );
    folder
}

#[test]
fn a_misspelt_string_on_the_left_of_a_leads_to() {
    let folder = misspelt_election();
    assert_eq!(warnings(&folder, WEAK_ELECTION), ["premise"]);
    let run = folder.run(WEAK_ELECTION);
    insta::assert_snapshot!(run.stderr.clone() + run.text_from("Verdicts:"));
}

#[test]
fn a_fairness_condition_that_no_behavior_can_meet() {
    let folder = Folder::new();
    let renewal = r"remaining' = Term + 1 /\ UNCHANGED <<role, holder>>";
    let weak_spec = format!("Renew == {renewal}\nWeakSpec == WF_vars(Renew) /\\");
    folder.edit("LeaseElection.tla", "WeakSpec ==", &weak_spec);
    assert_eq!(warnings(&folder, WEAK_ELECTION), ["no_fair_behavior"]);
    insta::assert_snapshot!(folder.run(WEAK_ELECTION).stderr);
}

#[test]
fn a_constraint_that_leaves_no_fair_behavior() {
    let folder = Folder::new();
    let constraint = "Bound == holder = Nobody\nOneLeader ==";
    folder.edit("LeaseElection.tla", "OneLeader ==", constraint);
    folder.edit("LeaseElectionWeak.cfg", "OneLeader", "\nCONSTRAINT Bound");
    let found = warnings(&folder, WEAK_ELECTION);
    assert_eq!(found, ["constraint", "no_fair_continuation", "never_taken"]);
    insta::assert_snapshot!(folder.run(WEAK_ELECTION).stderr);

    // Until now a behavior in which nobody ever stands was fair.
    let campaigns = r"WF_vars(Win(n)) /\ WF_vars(Campaign(n))";
    folder.edit("LeaseElection.tla", "WF_vars(Win(n))", campaigns);
    let found = warnings(&folder, WEAK_ELECTION);
    assert_eq!(found, ["constraint", "no_fair_behavior", "never_taken"]);
}

#[test]
fn the_sound_models_give_no_warning() {
    let folder = Folder::new();
    for name in ["LeaseElection", "Retransmit", "Commit"] {
        for line in [format!("{name}.tla"), format!("{name}.pml --fair strong")] {
            let run = folder.run(&format!("{line} --deny-warnings"));
            assert_eq!((run.exit, run.stderr.as_str()), (0, ""), "{line}");
        }
    }
}

#[test]
fn warnings_can_be_denied_or_left_out() {
    let folder = misspelt_election();
    let denied = folder.run(&format!("{WEAK_ELECTION} --deny-warnings"));
    assert_eq!(denied.exit, 255);
    assert!(!denied.stdout.contains("No error"), "{denied:?}");
    assert_eq!(
        folder.run(&format!("{WEAK_ELECTION} -nowarning")).stderr,
        ""
    );
}

#[test]
fn a_premise_of_an_invariant_is_sought_in_every_state() {
    let units = r"VARIABLE x
Init == x = 0
Next == x' = (x + 1) % 5000
Rare == \A n \in {4321, 9999} : x = n => x > 0
Never == x >= 0 /\ (x < 0 => FALSE)";
    let folder = Folder::with_module(units, "INIT Init NEXT Next INVARIANTS Rare Never");
    let results = folder.json("M");
    let message = "the left side of an implication in `Never` is never true";
    assert_eq!(column(&results["warnings"], "message"), [message]);
    assert_eq!(results["verdicts"][1]["vacuous"], false);
    assert_eq!(results["verdicts"][2]["vacuous"], true);
}

#[test]
fn promela_has_the_same_warnings() {
    let folder = Folder::new();
    let model = "byte x, a[2];
active proctype p() { do :: x = (x + 1) % 3 :: x > 5 -> x = 0 od }
ltl guarded { [] (x < 2 -> a[x] == 0) }
ltl idle { [] (x == 7 -> <> (x == 9)) }";
    folder.write("m.pml", model);
    assert_eq!(warnings(&folder, "m.pml"), ["premise", "never_taken"]);
    folder.edit("m.pml", "x < 2", "x > 2");
    assert_eq!(warnings(&folder, "m.pml --ltl guarded")[0], "premise");
}
