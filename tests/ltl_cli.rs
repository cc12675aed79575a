//! `lasso-ltl`, as a user runs it.

use std::fs;
use std::path::Path;
use std::process::Command;

use insta::assert_snapshot;
use lasso_engine::liveness::Route;

/// A light that goes from red to green and back, or breaks: state 2 has no successor.
const LIGHT: &str = "3 3\n0\n0 1\nred green\n0 0 1\n1 0 0\n1 1 2\n0\n1\n-1\n";
const FORMULAS: &str = "3 2\nG(red->Xgreen)\nGFred\nredUgreen\n2 G(!red)\n2 Fgreen\n";
const ANSWERS: &str = "1\n0\n1\n1\n0\n";

/// The exit code, and all output.
fn run_in(directory: &Path, arguments: &[&str]) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lasso-ltl"));
    command
        .current_dir(directory)
        .args(arguments)
        .env("NO_COLOR", "1");
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    (output.status.code().unwrap(), text)
}

fn run(arguments: &[&str]) -> (i32, String) {
    run_in(Path::new("."), arguments)
}

fn answer(arguments: &[&str]) -> String {
    let (code, text) = run(arguments);
    assert_eq!(code, 0, "{text}");
    text
}

fn files(system: &str, formulas: &str) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("TS.txt"), system).unwrap();
    fs::write(directory.path().join("formulas.txt"), formulas).unwrap();
    directory
}

fn check(system: &str, formulas: &str, flags: &[&str]) -> (i32, String) {
    run_in(
        files(system, formulas).path(),
        &[&["check", "TS.txt", "formulas.txt"], flags].concat(),
    )
}

#[test]
fn formulas_are_decided_with_a_word_as_evidence() {
    assert_eq!(
        answer(&["sat", "!a & X G a"]),
        "satisfiable\n!a; cycle{a}\n"
    );
    assert_eq!(answer(&["sat", "[]<>a && <>[]!a"]), "unsatisfiable\n");
    assert_eq!(answer(&["sat", "true"]), "satisfiable\ncycle{1}\n");
    assert_eq!(answer(&["valid", "◇□a → □◇a"]), "valid\n");
    assert_eq!(answer(&["valid", "F a"]), "not valid\ncycle{!a}\n");
    assert_eq!(answer(&["equiv", "a W b", "(a U b) | G a"]), "equivalent\n");
    assert_eq!(
        answer(&["equiv", "a U b", "a W b"]),
        "not equivalent\ncycle{a & !b}\nsatisfies only the second\n"
    );
}

#[test]
fn automata_are_printed_in_each_format() {
    let print = |format| answer(&["translate", "G(a -> F b)", "--format", format]);
    assert_snapshot!(["hoa", "dot", "never"].map(print).join("\n"));
}

#[test]
fn a_name_stays_text_in_hoa_and_dot() {
    let formula = r#"G "\"] -> x [\\N &lt;""#;
    assert!(answer(&["translate", formula]).contains(r#"AP: 1 "\"] -> x [\\N &lt;""#));
    let dot = answer(&["translate", formula, "--format=dot"]);
    assert!(
        dot.contains(r#"[label="\"\\\"] -> x [\\\\N &amp;lt;\""]"#),
        "{dot}"
    );
}

#[test]
fn every_route_gives_the_same_answers() {
    for route in Route::ALL {
        assert_eq!(
            check(LIGHT, FORMULAS, &["--route", route.name()]),
            (0, ANSWERS.to_owned())
        );
    }
}

#[test]
fn line_ends_blanks_and_accents_change_nothing() {
    let untidy = |text: &str| {
        let text = text
            .replace(' ', " \t")
            .replace('\n', " \r\n\r\n")
            .replace("green", "vért");
        format!("\u{feff}{}", text.trim_end())
    };
    assert_eq!(
        check(&untidy(LIGHT), &untidy(FORMULAS), &[]),
        (0, ANSWERS.to_owned())
    );
}

#[test]
fn answers_go_to_a_file_if_asked() {
    let directory = files(LIGHT, FORMULAS);
    let printed = run_in(
        directory.path(),
        &["check", "TS.txt", "formulas.txt", "-f", "out.txt"],
    );
    assert_eq!(printed, (0, String::new()));
    assert_eq!(
        fs::read_to_string(directory.path().join("out.txt")).unwrap(),
        ANSWERS
    );
}

#[test]
fn details_show_the_plan_the_product_and_the_counterexample() {
    let formulas = "3 0\nGFgreen -> G(red -> F green)\nGFgreen -> GFred\nG(green -> F red)";
    assert_snapshot!(check(LIGHT, formulas, &["-d"]).1);
}

#[test]
fn the_plan_shows_what_rides() {
    let formulas = "1 0\n(G red | G F green) -> F G red";
    assert_snapshot!(check(LIGHT, formulas, &["--explain-plan"]).1);
}

#[test]
fn faulty_input_is_explained() {
    let reports = [
        run(&["sat", "G(a -> F b"]),
        run(&["sat", "F(x > 1)"]),
        run(&["sat", "a & & b"]),
        run(&["sat", ""]),
        check("", FORMULAS, &[]),
        check("4000000000 3\n0", FORMULAS, &[]),
        check(&LIGHT.replace("1 1 2", "1 1 3"), FORMULAS, &[]),
        check(&LIGHT.replace("1 1 2", "1 2"), FORMULAS, &[]),
        check(&LIGHT.replace("-1", "2"), FORMULAS, &[]),
        check(&LIGHT.replace("green", "red"), FORMULAS, &[]),
        check(LIGHT, "2 0\nGFred", &[]),
        check(LIGHT, "1 0\nG F gren", &[]),
        check(LIGHT, "0 1\nG F red", &[]),
    ];
    assert!(reports.iter().all(|(code, _)| *code == 150), "{reports:?}");
    assert_snapshot!(reports.map(|(_, text)| text).join("\n"));
    assert_eq!(run(&["check", "no such file", "nor this"]).0, 150);
    assert_eq!(
        check(LIGHT, FORMULAS, &["-f", "no such directory/out"]).0,
        153
    );
}

#[test]
fn a_route_that_is_too_large_names_the_default() {
    let names: Vec<String> = (0..40).map(|n| format!("p{n}")).collect();
    let system = format!("1 0\n0\n0\n{}\n-1", names.join(" "));
    let fairness = names
        .chunks(2)
        .map(|pair| format!("(GF{} -> GF{})", pair[0], pair[1]));
    let formulas = format!("1 0\n{} -> F p0", Vec::from_iter(fairness).join(" & "));
    assert_eq!(check(&system, &formulas, &[]), (0, "0\n".to_owned()));
    let (code, text) = check(&system, &formulas, &["--route=cross"]);
    assert_eq!(code, 152);
    assert!(text.contains("`fair`"), "{text}");
}
