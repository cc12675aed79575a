//! `--inductive`.

use crate::support::{Folder, column};

const COUNTERS: &str = "CONSTANT Numbers
    VARIABLES x, y
    Init == x = 0 /\\ y = 0
    Both == x < 5 /\\ x' = x + 1 /\\ y' = y + 1
    Jump(d) == x > y /\\ x' = x /\\ y' = x + d
    Next == Both \\/ \\E d \\in {1} : Jump(d)
    TypeOK == x \\in Numbers /\\ y \\in Numbers
    Safe == y <= x
    Weak == TypeOK /\\ Safe
    Strong == TypeOK /\\ x = y
    Late == TypeOK /\\ x > 0
    Few == 0..9";

fn counters(numbers: &str) -> Folder {
    let config = format!("INIT Init NEXT Next INVARIANT Safe CONSTANT Numbers <- {numbers}");
    Folder::with_module(
        &format!("{COUNTERS}\nAll == Nat\nMany == 0..99999"),
        &config,
    )
}

#[test]
fn an_inductive_invariant_holds_only_if_all_its_states_were_listed() {
    let listed = counters("Few").json("M --inductive Strong");
    assert_eq!(column(&listed["verdicts"], "verdict"), ["holds", "holds"]);
    for (numbers, flags) in [("All", ""), ("Many", ""), ("Few", "--samples 5")] {
        let sampled = counters(numbers).json(&format!("M --inductive Strong {flags}"));
        assert_eq!(sampled["exit"], 0);
        assert_eq!(column(&sampled["verdicts"], "verdict"), ["undecided"; 2]);
        assert!(
            sampled["notes"]
                .to_string()
                .contains("This proves nothing.")
        );
    }
}

#[test]
fn the_action_and_the_conjunct_that_break_are_named() {
    for numbers in ["Few", "All", "Many"] {
        let folder = counters(numbers);
        let run = folder.run("M --inductive Weak");
        let is_named = run.stdout.contains("Jump(1) breaks `y <= x`.");
        assert!(run.exit == 12 && is_named, "{run:?}");
        let run = folder.run("M --inductive Late");
        assert!(
            run.exit == 12 && run.stdout.contains("`x > 0` is false in state 1"),
            "{run:?}"
        );
        let run = folder.run("M --inductive TypeOK");
        assert!(
            run.exit == 12 && run.stdout.contains("TypeOK does not imply Safe"),
            "{run:?}"
        );
    }
    counters("Few")
        .run("M --inductive Wek")
        .assert_refused(151, "did you mean `Weak`");
}

#[test]
fn samples_are_found_within_nested_and_infinite_types() {
    let folder = Folder::new();
    folder.copy_in("examples/leases");
    let line = "Leases --const Values={0,1} --samples 500 --inductive";
    let run = folder.run(&format!("{line} Inv"));
    assert!(
        run.exit == 0 && run.stdout.contains("among 500 samples"),
        "{run:?}"
    );
    folder.edit("Leases.tla", "store[k].token <= issued /\\ ", "");
    let run = folder.run(&format!("{line} Inv"));
    assert!(
        run.exit == 12 && run.text_from("What fails").contains("Acquire("),
        "{run:?}"
    );
}
