//! A resumed search ends as an unbroken one does, and a checkpoint that is unfit is refused.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::support::{Folder, MAIL_CHECKS, Run, mail};

const STOP_EARLY: &str = "--max-states 20 --checkpoint-dir saved";

#[track_caller]
fn assert_resumed(resumed: &Run, unbroken: &Run) {
    assert!(
        resumed.stderr.contains("Resumed from a checkpoint"),
        "{resumed:?}"
    );
    assert_eq!(
        (resumed.exit, &resumed.stdout),
        (unbroken.exit, &unbroken.stdout)
    );
}

fn stop_and_resume(folder: &Folder, line: &str) {
    let _ = fs::remove_dir_all(folder.path("saved"));
    let stopped = folder.run(&format!("{line} --workers 1 {STOP_EARLY}"));
    assert!(stopped.stderr.contains("Saved a checkpoint"), "{stopped:?}");
    let resumed = folder.run(&format!("{line} --workers 3 --resume saved"));
    assert_resumed(&resumed, &folder.run(line));
}

#[test]
fn a_stopped_search_goes_on_with_other_workers() {
    for flags in ["", "--processes 2", "--store fingerprint --scratch ."] {
        for checks in MAIL_CHECKS {
            stop_and_resume(&mail(checks), &format!("Mail {flags}"));
        }
        for model in [
            "Commit",
            "Retransmit",
            "LeaseElection.pml --fair strong",
            "Commit.pml",
        ] {
            stop_and_resume(&Folder::new(), &format!("{model} {flags}"));
        }
    }
}

#[test]
fn runs_that_are_killed_resume_to_the_same_result() {
    let mut random = SmallRng::seed_from_u64(8);
    let folder = Folder::new();
    folder.edit(
        "LeaseElection.cfg",
        "{a, b, c}  Term = 2",
        "{a, b, c, d, e, f}  Term = 30",
    );
    for line in [
        "LeaseElection",
        "LeaseElection --processes 2",
        "LeaseElection.pml -DNODES=6 -DTERM=30 --fair strong --ltl elected",
    ] {
        let _ = fs::remove_dir_all(folder.path("saved"));
        for start in ["--checkpoint-dir", "--resume", "--resume"] {
            // It is saving most of the time, so that is when most kills come.
            let mut child = folder.start(&format!("{line} {start} saved --checkpoint-every 1ms"));
            while folder.checkpoints().len() < 1 + usize::from(line.contains("--processes")) {
                sleep(Duration::from_millis(1));
            }
            sleep(Duration::from_millis(random.random_range(0..80)));
            child.kill().unwrap();
            // Its pipes close once the other processes have gone too.
            child.wait_with_output().unwrap();
        }
        assert_resumed(
            &folder.run(&format!("{line} --resume saved")),
            &folder.run(line),
        );
    }
}

fn stopped_commit() -> Folder {
    let folder = Folder::new();
    assert_eq!(folder.run(&format!("Commit {STOP_EARLY}")).exit, 152);
    folder
}

#[test]
fn a_change_to_any_byte_is_noticed() {
    let folder = stopped_commit();
    let path = folder.checkpoints().remove(0);
    let whole = fs::read(&path).unwrap();
    let resume_from = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        folder.run("Commit --resume saved")
    };
    let flipped = |place: usize| {
        let mut bytes = whole.clone();
        bytes[place] ^= 2;
        resume_from(&bytes)
    };
    flipped(0).assert_refused(153, "it is not a checkpoint");
    flipped(16).assert_refused(153, "its format is version 3");
    for place in (24..whole.len()).rev().step_by(whole.len() / 20) {
        flipped(place).assert_refused(153, "it is damaged");
        resume_from(&whole[..place]).assert_refused(153, "it ends too early");
    }
}

#[test]
fn a_checkpoint_of_another_model_is_refused() {
    let folder = stopped_commit();
    for line in [
        "Retransmit",
        "Commit --no-deadlock",
        "Commit --processes 2",
        "Commit.pml",
    ] {
        let run = folder.run(&format!("{line} --resume saved"));
        run.assert_refused(153, "from another model or setting");
    }
    folder.edit("Outcome.tla", "====\n", "Added == 1\n====\n");
    folder
        .run("Commit --resume saved")
        .assert_refused(153, "from another model or setting");
    folder
        .run("Commit --resume .")
        .assert_refused(153, "there is no checkpoint in");
}

#[test]
fn line_ends_do_not_make_another_model() {
    let folder = stopped_commit();
    folder.edit("Commit.tla", "\n", "\r\n");
    assert_resumed(&folder.run("Commit --resume saved"), &folder.run("Commit"));
}

#[test]
fn an_exact_search_does_not_rest_on_fingerprints() {
    let folder = Folder::new();
    folder.run(&format!(
        "Commit {STOP_EARLY} --store fingerprint --scratch ."
    ));
    folder
        .run("Commit --resume saved")
        .assert_refused(153, "may lack a state");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_the_last_checkpoint() {
    let folder = stopped_commit();
    let before = folder.checkpoints();
    let name = before[0].file_name().unwrap().to_str().unwrap();
    let series = name.rsplitn(3, '-').last().unwrap();
    let draft = folder.path(&format!("saved/{series}.draft"));
    std::os::unix::fs::symlink("/dev/full", draft).unwrap();
    let run = folder.run("Commit --resume saved --max-states 200");
    run.assert_refused(152, "cannot save a checkpoint");
    assert_eq!(folder.checkpoints(), before);
    assert_resumed(&folder.run("Commit --resume saved"), &folder.run("Commit"));
}

#[test]
fn the_flags_of_tlc_save_and_recover() {
    let folder = Folder::new();
    folder.run("Commit -checkpoint 0 -metadir saved --max-states 20");
    assert!(folder.checkpoints().is_empty());
    folder.run("Commit -checkpoint 5 -metadir saved --max-states 20");
    assert_resumed(&folder.run("Commit -recover saved"), &folder.run("Commit"));
}

/// These files stand for what users have stored. They must never be changed or made again.
#[test]
fn checkpoints_of_the_first_format_still_open() {
    for model in [
        "Mail",
        "Mail --processes 2",
        "Mail --config MailAlike",
        "Mail --config MailSeen --processes 2",
        "Ring.pml",
        "Ring.pml --ltl turning",
        "Ring.pml --ltl turning --processes 2",
    ] {
        let folder = Folder::new();
        folder.copy_in("tests/results/saved/checkpoints.v1");
        let resumed = folder.run(&format!("{model} --resume ."));

        assert_resumed(&resumed, &folder.run(model));
    }
}

/// These too are never made again. They were saved in an order of strings that is not TLC's, in
/// which `CHOOSE` picks another string and the fields of a record have other places.
#[test]
fn a_checkpoint_keeps_its_order_of_strings() {
    for (model, states) in [
        ("Ranks", 256),
        ("Ranks --processes 2", 256),
        ("Ranks --config RanksAlike --processes 2", 136),
    ] {
        let folder = Folder::new();
        folder.copy_in("tests/results/saved/string-order.v1");
        let stopped = folder.run(&format!("{model} --resume . --max-states 70"));
        assert!(stopped.stderr.contains("Saved a checkpoint"), "{stopped:?}");
        let run = folder.run(&format!("{model} --resume ."));
        let counts = format!(" {states} distinct states found");
        assert!(run.stderr.contains("Resumed from a checkpoint"), "{run:?}");
        assert!(run.exit == 0 && run.stdout.contains(&counts), "{run:?}");
        assert!(!folder.run(model).stdout.contains(&counts));
    }
}

/// These too are never made again. Their searches took `SYMMETRY` on trust, and had gone past the
/// step that breaks it.
#[test]
fn a_checkpoint_that_trusted_a_false_symmetry_does_not_pass() {
    for (model, exit) in [
        ("Queue", 12),
        ("Queue --processes 2", 12),
        ("Queue --config QueueLive", 0),
    ] {
        let folder = Folder::new();
        folder.copy_in("tests/results/saved/trusted-symmetry.v1");
        let run = folder.run(&format!("{model} --resume ."));
        assert!(run.stderr.contains("Resumed from a checkpoint"), "{run:?}");
        assert_eq!(run.exit, exit, "{run:?}");
    }
}

#[test]
fn a_search_that_has_given_up_its_symmetry_goes_on_without_it() {
    let folder = Folder::new();
    folder.copy_in("tests/results/saved/trusted-symmetry.v1");
    for flags in ["", "--processes 2"] {
        stop_and_resume(&folder, &format!("Queue --config QueueLive {flags}"));
    }
}
