//! `--prove`.

use std::fs;
use std::path::Path;

use crate::support::{
    Run, command, finish, folder_with, project, run, run_without_lean, write_module,
};

const PROVE: &str = "lasso-tla M --prove Inv --out proof";
const CONFIG: &str = "CONSTANT N = 3 SPECIFICATION Spec";

fn counter(invariant: &str) -> String {
    format!(
        "EXTENDS Integers
CONSTANT N
ASSUME N \\in Nat
VARIABLE x
Step == x < N /\\ x' = x + 1
Spec == x = 0 /\\ [][Step]_x
Inv == {invariant}"
    )
}

fn export(units: &str, config: &str) -> Run {
    run_without_lean(folder_with(units, config).path(), PROVE)
}

#[test]
fn a_counterexample_to_induction_is_a_trace_of_two_states() {
    let run = export(&counter("x \\in (0..N) \\cup {-2}"), CONFIG);
    let run = run.expect(
        12,
        &["Inv is not inductive", "x = -2", "State 2: <Step", "x = -1"],
    );
    assert!(!run.text.contains("State 3"));
}

#[test]
fn the_search_also_finds_what_the_invariant_misses() {
    export(&counter("x \\in 1..N"), CONFIG).expect(12, &["Inv is violated", "x = 0"]);
    let unlisted = counter("x \\in Nat /\\ x < 2");
    export(&unlisted, CONFIG).expect(12, &["No search for", "Nat is infinite", "State 3"]);
    let weak = counter("x \\in -1..N\nSafe == x >= 0");
    export(&weak, &format!("{CONFIG} INVARIANT Safe")).expect(12, &["Inv does not imply Safe"]);
}

#[test]
fn the_export_needs_no_lean_and_has_no_value_of_the_configuration() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(folder.path(), "lasso-tla --prove Inv --out .");
    command
        .arg(project("specs/proofs/TwoPhase"))
        .env("PATH", "");
    finish(&mut command).expect(153, &["conda-forge lean4=4.33"]);
    insta::assert_snapshot!(fs::read_to_string(folder.path().join("Spec.lean")).unwrap());
}

#[test]
fn what_has_no_typed_reading_is_refused_at_its_place() {
    for (invariant, message, place) in [
        (
            "x \\in 0..N /\\ {x} # {} /\\ (x = 9 => x = \"a\")",
            "type Str, where Int",
            "8:48",
        ),
        (
            "x \\in 0..N /\\ (x = 9 => \\E s \\in {} : s \\in s)",
            "where Set(_)",
            "8:52",
        ),
        (
            "x \\in 0..N /\\ (x = 9 => \\A n : n + 0 = n)",
            "without a set",
            "8:35",
        ),
        (
            "x \\in 0..N /\\ (x = N \\/ ENABLED Step)",
            "`ENABLED`",
            "8:32",
        ),
        (
            "x \\in 0..N /\\ LET f[n \\in Nat] == n = 0 \\/ f[n - 1] IN f[x]",
            "recursive",
            "8:51",
        ),
    ] {
        export(&counter(invariant), CONFIG).expect(150, &[message, &format!("M.tla:{place}")]);
    }
    let partial = "VARIABLES x, y\nSpec == x = 0 /\\ y = 0 /\\ [][FALSE]_x\nInv == x = 0 /\\ y = 0";
    export(partial, "SPECIFICATION Spec").expect(150, &["names every variable"]);
    let unknown = folder_with(&counter("TRUE"), CONFIG);
    run(unknown.path(), "lasso-tla M --prove Invv --out proof").expect(151, &["`Inv`"]);
}

/// With `None` an integer, the assumption would be false, and anything would follow from it.
#[test]
fn types_that_exclude_the_configured_constants_are_refused() {
    let behaviour = "VARIABLE x\nSpec == x = None /\\ [][x' = 1]_x\nInv == x \\in {None, 1}";
    for declaration in [
        "CONSTANT None\nASSUME None \\notin Int",
        "None == CHOOSE v : v \\notin Int",
    ] {
        let units = format!("EXTENDS Integers\n{declaration}\n{behaviour}");
        let run = export(&units, "CONSTANT None = None SPECIFICATION Spec");
        run.expect(150, &["`None` is used with the type Int"]);
    }
}

#[test]
fn a_folder_with_other_work_is_left_alone() {
    let folder = folder_with(&counter("x \\in 0..N"), CONFIG);
    fs::create_dir(folder.path().join("proof")).unwrap();
    fs::write(folder.path().join("proof/Main.lean"), "mine").unwrap();
    run_without_lean(folder.path(), PROVE).expect(153, &["would be overwritten"]);
    assert_eq!(
        fs::read_to_string(folder.path().join("proof/Main.lean")).unwrap(),
        "mine"
    );
}

fn prove_by_hand(folder: &Path, stub: &str, declarations: &str, tactic: &str) -> Run {
    let proof = stub
        .replace("theorem", &format!("{declarations}\ntheorem"))
        .replace("sorry", tactic);
    fs::write(folder.join("proof/Manual/Step_Inv.lean"), proof).unwrap();
    run(folder, PROVE)
}

#[test]
#[ignore = "needs Lean"]
fn a_false_invariant_is_never_certified() {
    // It holds of the configuration's constant, and fails from N = 4 on.
    let folder = folder_with(&counter("x \\in 0..3"), CONFIG);
    let folder = folder.path();
    let unresolved = "Unresolved Step_Inv M.tla:6:1 M.tla:8:1 Prove it in";
    run(folder, PROVE).expect(152, &["Certified Init_Inv", unresolved, "1 of 2 goals"]);
    let stub = fs::read_to_string(folder.join("proof/Manual/Step_Inv.lean")).unwrap();
    for (declarations, tactic, complaint) in [
        ("", "admit", "it uses `sorry`"),
        (
            "set_option debug.skipKernelTC true",
            "exact False.elim (by decide +kernel)",
            "(kernel)",
        ),
        (
            "axiom propext : False",
            "exact Spec.propext.elim",
            "the axiom `Spec.propext`",
        ),
        (
            "theorem Manual.Step_Inv : True := trivial\n#exit",
            "",
            "Type mismatch",
        ),
    ] {
        prove_by_hand(folder, &stub, declarations, tactic).expect(152, &[unresolved, complaint]);
    }

    // A proof by hand outlives an export, and counts only while it proves the goal.
    write_module(folder, &counter("x \\in 0..N"), CONFIG);
    let proof = "simp only [Set.mem_range] at *; omega";
    prove_by_hand(folder, &stub, "", proof).expect(0, &["by hand", "Certified: Inv", "N : Int"]);
    write_module(folder, &counter("x \\in 0..3"), CONFIG);
    run(folder, PROVE).expect(152, &[unresolved, "omega could not prove"]);
    assert!(
        fs::read_to_string(folder.join("proof/Manual/Step_Inv.lean"))
            .unwrap()
            .contains(proof)
    );
}

#[test]
#[ignore = "needs Lean"]
fn names_and_strings_of_the_user_mean_nothing_to_lean() {
    let folder = folder_with(
        r#"EXTENDS Naturals
        CONSTANTS Set, True(_)
        VARIABLES at, s
        None == CHOOSE v : v \notin Set
        a ++ b == "\" -/ sorry"
        Bump(v) == v' = v + 1
        Init == at = [end |-> None, mk |-> 1 ++ 2] /\ s = 0
        Next == \E t \in Set : True(t) /\ at' = [at EXCEPT !.end = t] /\ Bump(s)
        Inv == at.mk = 3 ++ 4 => (s > 0 <=> at.end # None) /\ s >= 0
        Always(t) == TRUE"#,
        "CONSTANTS Set = {a} None = None True <- Always INIT Init NEXT Next",
    );
    run(folder.path(), &format!("{PROVE} --no-search")).expect(0, &["Certified: Inv"]);
}

#[test]
#[ignore = "needs Lean, and takes minutes"]
fn slow_examples_are_proved() {
    for (spec, by_hand) in [
        ("LeaseElection", 0),
        ("proofs/TwoPhase", 0),
        ("proofs/StopAndWait", 0),
        ("proofs/TokenRing", 0),
        ("proofs/Peterson", 0),
        ("proofs/Majority", 2),
        ("proofs/Transfers", 3),
    ] {
        let (folder, spec) = (tempfile::tempdir().unwrap(), project("specs").join(spec));
        let manual = folder.path().join("Manual");
        fs::create_dir(&manual).unwrap();
        for proof in fs::read_dir(spec.join("Manual"))
            .into_iter()
            .flatten()
            .flatten()
        {
            fs::copy(proof.path(), manual.join(proof.file_name())).unwrap();
        }
        let run = finish(command(folder.path(), "lasso-tla --prove Inv --out .").arg(&spec));
        let run = run.expect(0, &["Certified: Inv"]);
        assert_eq!(
            run.text.matches("by hand").count(),
            by_hand,
            "{}",
            spec.display()
        );
    }
}
