//! Results in the terms of a PlusCal algorithm.

use crate::support::Folder;

#[test]
fn a_lasso_names_processes_and_labels_and_its_advice_works() {
    let folder = Folder::new();
    insta::assert_snapshot!(folder.run("SpinLock --suggest-fairness").stdout);
    folder.edit("SpinLock.tla", "wait: ", "wait:+ ");
    assert_eq!(folder.run("SpinLock").exit, 0);
}

#[test]
fn a_stored_translation_is_reported_as_its_algorithm_too() {
    let folder = Folder::new();
    let explained = || {
        let output = folder.run("SpinLock --suggest-fairness").stdout;
        let is_own = |it: &&str| it.starts_with(r"\* process") || it.contains("wait:+");
        Vec::from_iter(output.lines().filter(is_own).map(str::to_owned))
    };
    let in_memory = explained();
    assert_eq!(in_memory.len(), 6);
    assert_eq!(folder.run("SpinLock --translate").exit, 0);
    assert_eq!(explained(), in_memory);
}

#[test]
fn advice_for_an_unfair_algorithm_is_in_its_own_words() {
    for (body, advice) in [
        ("{ a: x := 1 }", "--fair algorithm"),
        ("process (P = 1) { a: x := 1 }", "fair process P"),
        ("fair process (P = 1) { a:- x := 1 }", "a:  "),
    ] {
        let units = format!("(* --algorithm M {{ variables x = 0; {body} }} *)");
        let folder = Folder::with_module(&units, "SPECIFICATION Spec PROPERTY Termination");
        let run = folder.run("M --suggest-fairness");
        assert!(run.text_from("with this added").contains(advice), "{run:?}");
    }
}

#[test]
fn a_saved_step_has_its_process_procedure_and_label() {
    let units = "(* --algorithm M { variables x = 0;
        procedure Bump() { up: x := x + 1; return }
        process (worker \\in {7}) { go: call Bump() } } *)";
    let folder = Folder::with_module(units, "SPECIFICATION Spec");
    let document = folder.json("M --invariant x=0");
    let step = &document["counterexamples"][0]["trace"]["states"][2]["#meta"];
    let fields = ["process", "procedure", "label"].map(|it| step[it].as_str().unwrap());
    assert_eq!(fields, ["worker(7)", "Bump", "up"]);
    assert_eq!(step["location"]["line"], 4);
}

#[test]
fn coverage_tells_a_label_that_is_never_reached_from_one_that_blocks() {
    let units = "(* --algorithm M { variables x = 0;
        { a: if (x = 1) { b: skip }; c: await x = 1 } } *)";
    let folder = Folder::with_module(units, "SPECIFICATION Spec");
    let run = folder.run("M --coverage --no-deadlock");
    let lines = Vec::from_iter(run.stdout.lines().filter(|it| it.starts_with("The label")));
    assert_eq!(
        lines,
        [
            "The label b at M.tla:4:27 is never reached.",
            "The label c at M.tla:4:38 is reached, but its step is never enabled."
        ]
    );
}
