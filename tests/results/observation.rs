//! Properties of several TLA+ behaviours: `--observe`, and the conjunction of specifications.

use crate::support::Folder;

const SECRECY: &str = "--observe Seen --secret FirstDigit";
const REFINEMENT: &str = "LateEnvelope --observe Seen --matched-by Envelope";

#[test]
fn a_hasty_login_leaks_its_first_digit() {
    let folder = Folder::new();
    let sound = folder.run(&format!("Login {SECRECY}"));
    assert_eq!(sound.exit, 0, "{sound:?}");
    assert!(
        sound
            .text_from("Verdicts")
            .contains("Seen hides FirstDigit  holds")
    );
    let leak = folder.run(&format!("Login --config LoginHasty {SECRECY}"));
    leak.assert_refused(13, "");
    assert!(
        leak.stdout
            .contains("Seen leaks that FirstDigit did not start as"),
        "{leak:?}"
    );
    assert!(leak.stdout.contains("State 3: <") && !leak.stdout.contains("State 4:"));
}

#[test]
fn a_late_choice_refines_an_early_one_until_it_shows_more() {
    let folder = Folder::new();
    assert_eq!(folder.run(REFINEMENT).exit, 0);
    folder.edit(
        "LateEnvelope.tla",
        r#"Open == shown = "sealed""#,
        r#"Open == shown # "pen""#,
    );
    let run = folder.run(REFINEMENT);
    run.assert_refused(13, "");
    assert!(
        run.stdout
            .contains("only the last has no match:\n  \"empty\"\n  \"book\""),
        "{run:?}"
    );
}

#[test]
fn the_configuration_is_checked_too() {
    let folder = Folder::new();
    let run = folder.run(&format!(r#"{REFINEMENT} --invariant shown#"pen""#));
    run.assert_refused(12, "");
    assert!(run.text_from("Seen is matched").contains("not decided"));
}

#[test]
fn what_could_hide_a_difference_is_refused() {
    let folder = Folder::new();
    let constants = "CONSTANTS Length = 2 IsHasty = FALSE";
    for (config, complaint) in [
        (
            "SPECIFICATION FairSpec",
            "fairness in the specification that must match",
        ),
        ("SPECIFICATION Spec VIEW Seen", "`SYMMETRY` or `VIEW`"),
    ] {
        folder.write("Other.cfg", &format!("{config} {constants}"));
        (folder.run(&format!("Login --config Other {SECRECY}"))).assert_refused(151, complaint);
    }
    folder.write("Fair.cfg", &format!("SPECIFICATION FairSpec {constants}"));
    let line = format!("Login --config Fair --matched-config Login.cfg {SECRECY}");
    assert_eq!(folder.run(&line).exit, 0);
    (folder.run("Login --observe Sean --secret Seen")).assert_refused(151, "no definition `Sean`");
}

#[test]
fn two_copies_move_apart_and_each_has_its_own_fairness() {
    let folder = Folder::new();
    assert_eq!(folder.run("LoginPair").exit, 0);
    assert_eq!(folder.run("LoginPair --const IsHasty=TRUE").exit, 13);
    assert_eq!(
        folder.run("LoginPair --invariant positionA=positionB").exit,
        12
    );
    folder.edit("LoginPair.tla", "B!FairSpec", "B!Spec");
    assert_eq!(folder.run("LoginPair").exit, 13);
}
