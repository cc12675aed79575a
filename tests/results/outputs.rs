//! No output replaces an input, and none is lost in silence.
#![cfg(unix)]

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{Folder, finish};

const TLA_OUTPUTS: [&str; 6] = [
    "--html",
    "--trace-out",
    "--dump-dot",
    "--dump",
    "--dump-trace",
    "-dumpTrace json",
];

/// `M` extends `Base`, reads `early.json` as a constant and `late.json` in a step, and fails.
fn reader() -> Folder {
    let folder = Folder::new();
    let module = r#"---- MODULE M ----
EXTENDS Base, Json
ASSUME JsonDeserialize("early.json") = <<1>>
Next == x' = x + JsonDeserialize(IF x < 9 THEN "late.json" ELSE "")[1]
===="#;
    let base =
        "---- MODULE Base ----\nEXTENDS Naturals\nVARIABLE x\nInit == x = 0\nLow == x < 2\n====";
    folder.write("M.tla", module);
    folder.write("Base.tla", base);
    folder.write("M.cfg", "INIT Init NEXT Next INVARIANT Low");
    folder.write("early.json", "[1]");
    folder.write("late.json", "[1]");
    folder
}

/// The run fails, names the input, and leaves it as it was.
#[track_caller]
fn assert_kept(folder: &Folder, line: &str, input: &str) -> i32 {
    let before = folder.read(input);
    let run = folder.run(line);
    let complaint = run.complaint();
    assert!(
        complaint.contains("lasso::overwrite") && complaint.contains(input),
        "{line}: {run:?}"
    );
    assert_eq!(folder.read(input), before, "{line}");
    assert_ne!(run.exit, 0, "{line}");
    run.exit
}

#[test]
fn no_flag_writes_over_what_a_specification_reads() {
    let folder = reader();
    for flag in TLA_OUTPUTS {
        for input in ["M.tla", "M.cfg", "Base.tla", "early.json", "late.json"] {
            let exit = assert_kept(&folder, &format!("M {flag} {input}"), input);
            assert!(exit == 255 || input == "late.json");
        }
    }
}

#[test]
fn links_and_other_paths_are_seen_through() {
    let folder = reader();
    symlink("Base.tla", folder.path("soft.dot")).unwrap();
    symlink(".", folder.path("here")).unwrap();
    fs::hard_link(folder.path("Base.tla"), folder.path("hard.dump")).unwrap();
    for flags in ["-dump dot soft", "-dump hard", "--html here/./Base.tla"] {
        assert_kept(&folder, &format!("M {flags}"), "Base.tla");
    }
}

#[test]
fn includes_traces_and_hosts_files_are_inputs_too() {
    let folder = reader();
    folder.write("m.pml", "#include \"defs\"\ninit { assert(N) }");
    folder.write("defs", "#define N 0");
    folder.write("hosts", "127.0.0.1:1");
    for flag in &TLA_OUTPUTS[..3] {
        assert_kept(&folder, &format!("m.pml {flag} m.pml"), "m.pml");
        assert_kept(&folder, &format!("m.pml {flag} defs"), "defs");
    }
    for model in ["M", "m.pml"] {
        folder.run(&format!("{model} --trace-out t.json"));
        let line = format!("{model} --replay t.json --trace-out t.json");
        assert_kept(&folder, &line, "t.json");
        let line = format!("{model} --hosts hosts --rank 0 --html hosts");
        assert_kept(&folder, &line, "hosts");
    }
}

#[test]
fn a_run_that_ends_before_all_is_read_replaces_only_a_page() {
    let folder = reader();
    assert_kept(&folder, "M --parse-only --html M.cfg", "M.cfg");
    folder.run("M --html p.html");
    folder.edit("M.tla", "EXTENDS", "EXTENDS ,");
    assert_eq!(assert_kept(&folder, "M --html Base.tla", "Base.tla"), 150);
    folder.run("M --html p.html");
    assert!(folder.read("p.html").contains("lasso::tla::syntax"));
}

#[test]
fn two_outputs_need_two_files() {
    let folder = reader();
    symlink("out", folder.path("dangling")).unwrap();
    for second in ["--dump out", "--trace-out ./out", "--dump-dot dangling"] {
        let run = folder.run(&format!("M --html out {second}"));
        run.assert_refused(255, "are one file");
        assert!(!folder.path("out").exists());
    }
    assert_eq!(folder.run("M --html /dev/null --dump /dev/null").exit, 12);
}

fn lasso_ltl(folder: &Folder, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lasso-ltl"));
    command.current_dir(folder.path("")).args(line.split(' '));
    command
}

#[test]
fn the_answers_of_lasso_ltl_do_not_replace_the_questions() {
    let folder = Folder::new();
    let inputs = [
        ("system", "1 1\n0\n0\na\n0 0 0\n0\n"),
        ("formulas", "1 0\nG(a)\n"),
    ];
    inputs
        .iter()
        .for_each(|(name, text)| folder.write(name, text));
    for (name, text) in inputs {
        let line = format!("check system formulas --file {name}");
        finish(&mut lasso_ltl(&folder, &line)).assert_refused(255, "is the input");
        assert_eq!(folder.read(name), text);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_spoils_a_pass_but_hides_no_violation() {
    let folder = Folder::new();
    let to_full = |mut command: Command| finish(command.stdout(File::create("/dev/full").unwrap()));
    for line in [
        "Commit",
        "Commit --json",
        "Commit -tool",
        "Commit.pml --safety --json",
        "Commit.pml --simulate",
        "--help",
    ] {
        to_full(folder.command(line)).assert_refused(153, "cannot write the output");
    }
    to_full(lasso_ltl(&folder, "sat a")).assert_refused(153, "cannot write the output");
    for flag in ["--html", "--dump", "--dump-dot"] {
        let run = folder.run(&format!("Commit {flag} /dev/full"));
        assert!(run.exit == 153 && run.complaint().contains("cannot write"));
    }
    let failing = reader();
    to_full(failing.command("M --json")).assert_refused(12, "cannot write the output");
}
