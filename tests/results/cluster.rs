//! Several processes answer as one does, and never answer without one of them.

use std::net::TcpListener;
use std::process::Child;
use std::thread::sleep;
use std::time::Duration;

use crate::support::{Folder, MAIL_CHECKS, Run, WEAK_ELECTION, mail, outcome};

const ENDLESS: &str = "VARIABLE x\nInit == x = 0\nNext == x' = x + 1";

/// A lasso may be another, so only what follows it is compared.
fn assert_alike(folder: &Folder, line: &str) {
    let answer = |run: Run| match run.stdout.contains("constitutes a counter-example") {
        true => (run.exit, run.text_from("Verdicts:").to_owned()),
        false => (run.exit, run.stdout),
    };
    let alone = answer(folder.run(line));
    for flags in ["--processes 2 --workers 2", "--processes 3"] {
        assert_eq!(
            answer(folder.run(&format!("{line} {flags}"))),
            alone,
            "{line} {flags}"
        );
    }
}

#[test]
fn the_project_models_have_the_same_results() {
    let folder = Folder::new();
    for line in [
        "Commit",
        "Commit --config CommitImpatient",
        "LeaseElection",
        WEAK_ELECTION,
        "Retransmit --config RetransmitNaive",
        "Commit.pml",
        "LeaseElection.pml --fair strong",
        "LeaseElection.pml --fair weak",
    ] {
        assert_alike(&folder, line);
    }
}

#[test]
fn all_processes_keep_or_give_up_a_symmetry_together() {
    let folder = Folder::new();
    folder.copy_in("tests/results/saved/trusted-symmetry.v1");
    let many = "--symmetry auto --const Nodes={a,b,c,d,e,f,g,h,i,j}";
    for line in [
        "Queue".to_owned(),
        "Queue --config QueueLive".to_owned(),
        format!("LeaseElection {many}"),
        format!("{WEAK_ELECTION} {many}"),
    ] {
        assert_alike(&folder, &line);
    }
}

#[test]
fn values_symmetry_and_views_mean_the_same_everywhere() {
    for checks in MAIL_CHECKS {
        assert_alike(&mail(checks), "Mail");
    }
}

#[test]
fn an_automaton_is_built_only_as_far_as_the_model_leads_it() {
    let tour = r"VARIABLE x
Spec == x = 0 /\ [][x' = (x + 1) % 41]_x /\ WF_x(x' = (x + 1) % 41)
Skips == \E i \in 1..40 : [](x # i)";
    let run = Folder::with_module(tour, "SPECIFICATION Spec PROPERTY Skips").run("M --processes 2");
    assert_eq!(run.exit, 13, "{run:?}");
}

#[test]
fn a_limit_stops_all_without_a_verdict() {
    let folder = Folder::with_module(ENDLESS, "INIT Init NEXT Next");
    let run = folder.run("M --processes 2 --max-states 50");
    run.assert_refused(152, "the first 50 states");
}

/// Writes the file `hosts` as an editor on Windows might, with ports that were free just now.
fn write_hosts(folder: &Folder) {
    let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [first, second] = listeners.map(|it| it.local_addr().unwrap());
    folder.write(
        "hosts",
        &format!("\u{feff}# café\r\n{first}\r\n\r\n\t{second} # last\r\n"),
    );
}

fn start_pair(folder: &Folder, lines: [&str; 2]) -> [Child; 2] {
    write_hosts(folder);
    [0, 1].map(|rank| folder.start(&format!("{} --hosts hosts --rank {rank}", lines[rank])))
}

fn wait(child: Child) -> Run {
    outcome(child.wait_with_output().unwrap())
}

#[test]
fn the_leader_reports_and_all_share_its_exit_code() {
    let folder = Folder::new();
    let line = "Commit --config CommitImpatient";
    let ([leader, other], alone) = (start_pair(&folder, [line; 2]).map(wait), folder.run(line));
    assert_eq!((leader.exit, leader.stdout), (alone.exit, alone.stdout));
    assert_eq!((other.exit, other.stdout.as_str()), (alone.exit, ""));
}

#[test]
fn processes_that_differ_do_not_search() {
    for lines in [
        ["LeaseElection", WEAK_ELECTION],
        ["Commit", "Commit --no-deadlock"],
        ["Commit", "Commit --store fingerprint"],
        ["LeaseElection.pml", "LeaseElection.pml -DTERM=3"],
        [
            "LeaseElection.pml --fair weak",
            "LeaseElection.pml --fair strong",
        ],
    ] {
        for run in start_pair(&Folder::new(), lines).map(wait) {
            run.assert_refused(153, "process 1 differs in");
        }
    }
}

#[test]
fn a_peer_that_never_comes_is_named() {
    let folder = Folder::new();
    for (rank, absent) in [(0, 1), (1, 0)] {
        write_hosts(&folder);
        let run = folder.run(&format!(
            "Commit --hosts hosts --rank {rank} --peer-timeout 1s"
        ));
        run.assert_refused(153, &format!("process {absent} did not come"));
    }
}

#[test]
fn a_peer_that_dies_ends_the_other() {
    for victim in 0..2 {
        let folder = Folder::with_module(ENDLESS, "INIT Init NEXT Next");
        let line = "M --checkpoint-dir saved --checkpoint-every 10ms";
        let mut pair = Vec::from(start_pair(&folder, [line; 2]));
        while folder.checkpoints().len() < 2 {
            assert!(pair.iter_mut().all(|it| it.try_wait().unwrap().is_none()));
            sleep(Duration::from_millis(10));
        }
        let mut dying = pair.remove(victim);
        dying.kill().and_then(|()| dying.wait()).unwrap();
        wait(pair.remove(0)).assert_refused(153, "was lost");
    }
}

#[test]
fn a_faulty_hosts_file_is_explained() {
    let folder = Folder::new();
    for (text, complaint) in [
        ("127.0.0.1\n127.0.0.1:7", "expected `host:port`"),
        ("127.0.0.1:7\n127.0.0.1:7", "given twice"),
        ("\n", "no rank 1 among 0 hosts"),
    ] {
        folder.write("hosts", text);
        folder
            .run("Commit --hosts hosts --rank 1")
            .assert_refused(153, complaint);
    }
}
