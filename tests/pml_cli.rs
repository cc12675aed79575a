//! `lasso-pml`, as a user runs it.

use std::fs;
use std::process::Command;

use insta::assert_snapshot;

/// The server waits for a third request that never comes, and not at an `end` label.
const SERVER: &str = r#"// Two clients of a café.
#define CLIENTS 2
mtype = { order, served };
chan counter = [1] of { mtype, byte };
chan hand = [0] of { mtype };
byte done;
active [CLIENTS] proctype client() {
    counter!order(_pid);
    hand?served;
    printf("client %d leaves\n", _pid)
}
active proctype server() {
    byte who;
    do
    :: counter?order(who) -> done++; hand!served
    :: done > 5 -> done = 0
    od
}
ltl all { <> (done == CLIENTS) }
"#;

/// The lock is free again and again, but never for good.
const LOCK: &str = "bool busy;
active [2] proctype user() {
    do
    :: atomic { !busy -> busy = true };
inside: busy = false
    od
}
ltl served { [] <> user[1]@inside }
";

/// The exit code, and all output. The first file is the model.
fn run_files(files: &[(&str, &[u8])], flags: &[&str]) -> (i32, String) {
    let directory = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let output = Command::new(env!("CARGO_BIN_EXE_lasso-pml"))
        .current_dir(directory.path())
        .arg(files[0].0)
        .args(flags)
        .env("NO_COLOR", "1")
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

fn run(model: &str, flags: &[&str]) -> (i32, String) {
    run_files(&[("model.pml", model.as_bytes())], flags)
}

#[track_caller]
fn output(model: &str, flags: &[&str], expected_code: i32) -> String {
    let (code, text) = run(model, flags);
    assert_eq!(code, expected_code, "{model}\n{text}");
    text
}

/// Each model followed by what is said about it.
fn transcript(models: &[&str], expected_code: i32) -> String {
    let entry = |model: &&str| format!("=== {model}\n{}\n", output(model, &[], expected_code));
    models.iter().map(entry).collect()
}

#[test]
fn one_run_gives_a_verdict_for_each_property() {
    assert_snapshot!(output(SERVER, &[], 11));
}

#[test]
fn a_flag_that_picks_a_property_checks_assertions_but_not_end_states() {
    let text = output(SERVER, &["--ltl", "all"], 0);
    assert!(
        text.contains("assertions  holds\n  ltl all     holds\n"),
        "{text}"
    );
    assert!(!text.contains("end states"), "{text}");
    output(SERVER, &["--safety"], 11);
    output(SERVER, &["--safety", "--no-deadlock"], 0);
    output(SERVER, &["--formula", "[] (done < CLIENTS)"], 13);
    output(SERVER, &["--formula", "X (done == 0)"], 0);

    let failing = "bit x; init { assert(x) } ltl p { [] !x }";
    output(failing, &["--ltl", "p"], 14);
    output(failing, &["--ltl", "p", "--no-assert"], 0);
}

#[test]
fn an_endless_model_with_an_error_gets_no_verdict_on_the_rest() {
    let text = output("init { int n; do :: n++ :: assert(n < 3) od }", &[], 14);
    assert!(text.contains("assertions  violated\n"), "{text}");
    assert!(text.contains("end states  not decided"), "{text}");
}

#[test]
fn assertions_beyond_a_blocked_claim_are_not_called_ok() {
    let model = "byte x; init { x = 1; x = 2; assert(false) } never { do :: x == 0 od }";
    let text = output(model, &["--never"], 0);
    assert!(text.contains("as far as the claim lets runs go"), "{text}");
    output(model, &[], 14);
}

#[test]
fn only_strong_fairness_serves_everyone_and_the_trace_marks_the_loop() {
    output(LOCK, &["--fair", "strong"], 0);
    assert_snapshot!(output(LOCK, &["--ltl", "served", "--fair", "weak"], 13));
}

#[test]
fn labels_ask_for_their_own_checks() {
    let model = "bit x;
        active proctype work() { do :: x = 0; progress: x = 1 od }
        active proctype idle() { bit y; do :: y = !y od }";
    assert!(output(model, &[], 13).contains("progress labels  violated"));
    output(model, &["--non-progress", "--fair", "weak"], 0);
    let accepting = model.replace("progress", "accept");
    assert!(output(&accepting, &[], 13).contains("accept labels  violated"));
    output(model, &["--accept"], 0);
}

#[test]
fn the_output_does_not_depend_on_the_workers() {
    let model = "byte n; active [4] proctype p() { do :: n++ :: assert(n < 200) :: n = n / 2 od }";
    let with = |workers| output(model, &["--safety", "--workers", workers], 14);
    assert_eq!(with("1"), with("3"));
}

#[test]
fn a_seed_fixes_a_simulation() {
    let with = |seed| output(LOCK, &["--simulate", "--depth", "40", "--seed", seed], 0);
    let steps = |text: String| text.split_once('\n').unwrap().1.to_owned();
    assert_eq!(with("7"), with("7"));
    assert_ne!(steps(with("7")), steps(with("8")));
    assert!(with("7").contains("State 41:") && !with("7").contains("State 42:"));
    output("init { assert(false) }", &["--simulate"], 14);
}

#[test]
fn errors_at_run_time_have_a_span_and_a_trace() {
    let models = [
        "byte a[2]; init { byte i; for (i : 0 .. 2) { a[i] = 1 } }",
        "byte n = 1; init { n--; n = 6 / n }",
        "byte n; init { d_step { n++; n == 2 } }",
        "init { d_step { do :: skip od } }",
        "chan c; init { c!1 }",
        "chan c = [1] of { byte, byte }; init { c!1 }",
        "chan c = [0] of { byte }; init { c?[1] }",
        "chan c = [2] of { bit }; init { c!0; c!0 } trace { c!0; c!1 }",
    ];
    let shown = |model: &&str| {
        let text = output(model, &["--safety"], 75);
        // Where an endless step is noticed is of no interest.
        let lines = text.lines().filter(|line| !line.ends_with("  skip"));
        format!("=== {model}\n{}\n", lines.collect::<Vec<_>>().join("\n"))
    };
    assert_snapshot!(models.iter().map(shown).collect::<String>());
}

#[test]
fn faulty_models_are_explained() {
    let models = [
        "",
        "init { if :: skip }",
        "init { do :: skip fi }",
        "init { do skip od }",
        "init { skip; :: skip }",
        "activ proctype p() { skip }",
        "byte count; init { cuont++ }",
        "byte x; init { assert(x = 1) }",
        "proctype p(byte a) { skip } init { p(1) }",
        "proctype p(byte a) { skip } init { run p() }",
        "init { again: skip; goto agian }",
        "init { break }",
        "init { goto in; d_step { skip; in: skip } }",
        "byte a[2]; init { a = 1 }",
        "typedef T { byte left }; T t; init { t.lift = 1 }",
        "chan c = [1] of { bit }; init { !full(c) }",
        "inline f() { f() } init { f() }",
        "#define TWICE(x) x; x\ninit { TWICE(y++) }",
        "#if 1\ninit { skip }",
        "#include \"missing.h\"",
        "init { skip } /* open",
        "init { printf(“hello”) }",
    ];
    assert_snapshot!(transcript(&models, 150));
}

#[test]
fn what_is_missing_is_refused() {
    for model in [
        "init { c_code { exit(0); } }",
        "init { c_expr { 1 } }",
        "c_decl { int x; } init { skip }",
        "D_proctype p() { skip } init { run p() }",
        "proctype p() { skip } init { run p() && run p() }",
        "bit x = timeout; init { skip }",
    ] {
        let text = output(model, &[], 150);
        assert!(text.contains("lasso::unsupported"), "{text}");
        assert!(text.contains("model.pml:1:"), "{text}");
    }
}

#[test]
fn a_property_that_the_model_lacks_is_an_error() {
    assert!(output(LOCK, &["--ltl", "serve"], 151).contains("did you mean `served`?"));
    assert!(output(LOCK, &["--never"], 151).contains("no never claim"));
    assert!(output(LOCK, &["--formula", "[] bsy"], 150).contains("--formula:1:4"));
}

#[test]
fn defines_and_include_folders_reach_the_preprocessor() {
    let files: [(&str, &[u8]); 3] = [
        ("model.pml", b"#include \"a.h\"\ninit { assert(SUM == 5) }"),
        ("lib/a.h", b"#include \"b.h\"\n#define SUM (N + M)"),
        ("lib/b.h", b"#ifndef N\n#error give N\n#endif\n#define M 2"),
    ];
    assert_eq!(run_files(&files, &["-I", "lib", "-DN=3"]).0, 0);
    assert_eq!(run_files(&files, &["-Ilib", "-D", "N"]).0, 14);
    let (code, text) = run_files(&files, &["-Ilib"]);
    assert!(code == 150 && text.contains("b.h:2:1"), "{text}");
}

#[test]
fn a_file_with_pragma_once_is_included_once_by_any_path() {
    let model = b"#include \"lib/a.h\"\n#include \"lib/../lib/a.h\"\ninit { assert(n == 3) }";
    let header = b"#pragma once\n#include \"a.h\"\nbyte n = 3;";
    let (code, text) = run_files(&[("model.pml", model), ("lib/a.h", header)], &[]);
    assert_eq!(code, 0, "{text}");
}

#[test]
fn flags_bring_back_the_readings_of_spin() {
    let counting = "byte n; init { n = _nr_pr } ltl { <> n == 1 }";
    output(counting, &[], 0);
    output(counting, &["--count-claim"], 13);
    let hiding = "hidden byte h; init { if :: h = 1 :: h = 2 fi; timeout; assert(h == 1) }";
    output(hiding, &[], 14);
    assert!(output(hiding, &["--trust-hidden"], 0).contains("may miss runs"));
    output(hiding, &["--no-reduce", "--deny-warnings"], 255);
}

#[test]
fn files_are_read_as_editors_save_them() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let with = |bytes: Vec<u8>| run_files(&[("model.pml", &bytes)], &["--no-warnings"]);
    let clean = run(SERVER, &["--no-warnings"]);
    let windows = format!("\u{feff}{}", SERVER.replace('\n', "\r\n"));
    assert_eq!(with(utf16(&windows)), clean);
    assert_eq!(with(windows.into()), clean);
    assert_eq!(with(SERVER.replace("    ", "\t").into()), clean);
    assert_eq!(with(SERVER.chars().map(|it| it as u8).collect()), clean);
    assert_eq!(with(SERVER.replace('\n', "\r").into()).0, clean.0);
    let (code, text) = with(utf16(SERVER));
    assert!(code != 0 && text.contains("UTF-16"), "{text}");
}

#[test]
fn passing_a_limit_is_no_verdict() {
    let text = output("active proctype p() { run p(); end: false }", &[], 152);
    assert!(text.contains("limit of 255 processes"), "{text}");
    assert!(text.contains("assertions  not decided"), "{text}");
    let nested = format!("init {{\n{}1{}}}", "(\n".repeat(5_000), ")\n".repeat(5_000));
    assert!(output(&nested, &[], 150).contains("limit of 1000 levels"));
    let doubling = (0..40).map(|it| format!("#define M{} M{it} M{it}\n", it + 1));
    let doubling = doubling.collect::<String>() + "init { M40 }";
    assert!(output(&doubling, &[], 150).contains("limit of 1000000 tokens"));
}
