//! An algorithm beside a stored translation, and `--translate`.

use std::fs;

use crate::support::Folder;

const COUNTER: &str = "(* --algorithm M { variables x = 0;
  { a: while (x < 20) { x := x + 1 }; b: assert x > 0 } } *)
\\* BEGIN TRANSLATION
\\* END TRANSLATION
Small == x < 25";
const CONFIG: &str = "SPECIFICATION Spec INVARIANT Small";
const IN_ALGORITHM: &str = "while (x < 20)";
const IN_TRANSLATION: &str = "IF x < 20";

fn translated() -> Folder {
    let folder = Folder::with_module(COUNTER, CONFIG);
    assert_eq!(folder.run("M --translate").exit, 0);
    folder
}

/// By default, with the stored translation, and with a fresh one.
fn exits(folder: &Folder) -> [i32; 3] {
    ["M", "M --pluscal stored", "M --pluscal fresh"].map(|line| folder.run(line).exit)
}

#[test]
fn a_translation_with_the_same_meaning_is_checked_once() {
    let folder = translated();
    folder.edit("M.tla", "<< pc, x >>", "<<x, (pc)>>");
    folder.edit("M.tla", "x' = x\n", "UNCHANGED x  \\* kept\n");
    folder.edit("M.tla", "(* --algorithm", "\n\n(* --algorithm");
    let run = folder.run("M");
    assert_eq!((run.exit, &*run.stderr), (0, ""));
    assert_eq!(run.stdout.matches("23 distinct states").count(), 1);
    assert_eq!(folder.run("M --translate --check").exit, 0);
}

#[test]
fn a_fault_in_either_version_fails_the_run() {
    for (old, expected) in [(IN_ALGORITHM, [12, 0, 12]), (IN_TRANSLATION, [12, 12, 0])] {
        let folder = translated();
        folder.edit("M.tla", old, &old.replace("20", "30"));
        assert_eq!(exits(&folder), expected);
        let differs = "differs from the algorithm in `a`";
        folder.run("M").assert_refused(12, differs);
        folder.run("M --processes 2").assert_refused(12, differs);
        (folder.run("M --translate --check")).assert_refused(150, differs);
        let verdicts = folder.json("M")["verdicts"].to_string();
        assert!(!verdicts.contains("holds"), "{verdicts}");
    }
}

#[test]
fn two_versions_that_both_pass_give_one_pass() {
    let folder = translated();
    folder.edit("M.tla", IN_ALGORITHM, "while (x < 10)");
    for line in ["M", "M --processes 2"] {
        let run = folder.run(line);
        assert_eq!(run.exit, 0);
        assert_eq!(run.stdout.matches("No error").count(), 1);
        let (first, second) = run.stdout.split_once("Checking the stored").unwrap();
        assert!(first.contains("13 distinct") && !first.contains("No error"));
        assert!(second.contains("23 distinct"));
    }
}

#[test]
fn a_run_that_stops_in_either_version_resumes_and_checks_both() {
    for (algorithm, limit) in [("while (x < 10)", 5), ("while (x < 3)", 12)] {
        let folder = translated();
        folder.edit("M.tla", IN_ALGORITHM, algorithm);
        folder.edit("M.tla", IN_TRANSLATION, "IF x < 30");
        let stopped = folder.run(&format!("M --max-states {limit} --checkpoint-dir saved"));
        stopped.assert_refused(152, "Saved a checkpoint");
        (folder.run("M --resume saved")).assert_refused(12, "Resumed from a checkpoint");
    }
}

#[test]
fn a_definition_between_the_markers_serves_both_versions() {
    let folder = translated();
    folder.edit("M.tla", "\\* END", "Tiny == x < 15\n\\* END");
    folder.write("M.cfg", "SPECIFICATION Spec INVARIANT Tiny");
    let run = folder.run("M");
    run.assert_refused(12, "a new translation would overwrite `Tiny`");
    assert!(!run.stdout.contains("Checking the"));
    folder.edit("M.tla", IN_ALGORITHM, "while (x < 10)");
    assert_eq!(exits(&folder), [12, 12, 0]);
}

#[test]
fn options_are_read_off_the_stored_text() {
    let units = "(* --algorithm M { variables x = 0; process (P = 1) { x := 1; x := 2 } } *)";
    let folder = Folder::with_module(units, "SPECIFICATION Spec PROPERTY Termination");
    folder
        .run("M")
        .assert_refused(150, "2 statements need a label");
    assert_eq!(
        folder.run("pcal.trans -wf -label -labelRoot Step M").exit,
        0
    );
    assert!(folder.read("M.tla").contains("P == Step1 \\/ Step2"));
    let run = folder.run("M");
    assert_eq!(run.exit, 0);
    assert!(run.complaint().contains("the fairness of the option `wf`"));
    assert!(!run.stdout.contains("Checking the"));
}

#[test]
fn an_assertion_that_has_moved_names_its_line_of_today() {
    let folder = translated();
    folder.edit("M.tla", "assert x > 0", "assert x < 0");
    assert_eq!(folder.run("M --translate").exit, 0);
    folder.edit("M.tla", "(* --algorithm", "\n\n\n(* --algorithm");
    let run = folder.run("M");
    run.assert_refused(14, "Failure of assertion at line 7");
    assert!(run.stderr.contains("[M.tla:7:"), "{run:?}");
}

#[test]
fn translating_keeps_every_other_byte() {
    let folder = Folder::with_module(COUNTER, CONFIG);
    let text = folder.read("M.tla").replace('\n', "\r\n");
    let (start, rest) = text.split_once("\\* BEGIN TRANSLATION").unwrap();
    let before = [b"\xEF\xBB\xBFcaf\xE9\t\n", start.as_bytes()].concat();
    let old = [&before, &b"\\* BEGIN TRANSLATION"[..], rest.as_bytes()].concat();
    fs::write(folder.path("M.tla"), old).unwrap();
    assert_eq!(folder.run("M --translate").exit, 0);

    let new = fs::read(folder.path("M.tla")).unwrap();
    let section = new.strip_prefix(&before[..]).unwrap();
    let section = str::from_utf8(section.strip_suffix(rest.as_bytes()).unwrap()).unwrap();
    assert!(section.contains("Spec == "));
    assert!(!section.replace("\r\n", "").contains('\n'));
    assert!(folder.run("M --translate").stdout.contains("up to date"));
    assert_eq!(fs::read(folder.path("M.tla")).unwrap(), new);
}

#[test]
fn an_edited_translation_is_overwritten_only_by_force() {
    let folder = translated();
    let fresh = folder.read("M.tla");
    folder.edit("M.tla", IN_TRANSLATION, "IF x < 30");
    let edited = folder.read("M.tla");
    (folder.run("M --translate")).assert_refused(150, "edited by hand");
    assert_eq!(folder.read("M.tla"), edited);
    assert_eq!(folder.run("M --translate --force").exit, 0);
    assert_eq!(folder.read("M.tla"), fresh);
    folder.edit("M.tla", IN_TRANSLATION, "IF x < 20  ");
    assert_eq!(folder.run("M --translate").exit, 0);
    assert_eq!(folder.read("M.tla"), fresh);
}

#[test]
fn without_a_checksum_the_old_text_is_kept() {
    let folder = translated();
    let text = folder.read("M.tla");
    let marker = text.lines().find(|it| it.contains("BEGIN")).unwrap();
    folder.edit("M.tla", marker, "\\* BEGIN TRANSLATION");
    folder.edit("M.tla", IN_TRANSLATION, "IF x < 30");
    let edited = folder.read("M.tla");
    assert_eq!(folder.run("M --translate").exit, 0);
    assert_eq!((folder.read("M.tla"), folder.read("M.old")), (text, edited));
}

#[test]
fn a_faulty_algorithm_is_refused_beside_a_sound_translation() {
    let folder = translated();
    folder.edit("M.tla", "b: assert", "b: assert assert");
    let broken = folder.read("M.tla");
    assert_eq!(exits(&folder), [150, 0, 150]);
    (folder.run("M --translate")).assert_refused(150, "lasso::pluscal");
    assert_eq!(folder.read("M.tla"), broken);
}
