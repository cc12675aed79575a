//! The command line of `lasso-its`.

use serde_json::Value;

use crate::support::Folder;

const COLLATZ: &str = "(STARTTERM (FUNCTIONSYMBOLS f)) (RULES
    f(x) -> f(y) :|: x > 1 && x = 2*y
    f(x) -> f(3*x + 1) :|: x > 1 && x = 2*y + 1)";

#[test]
fn the_argument_follows_the_answer() {
    let folder = Folder::new();
    let ends = folder.run("lasso-its Nested.koat").expect(0, &[]);
    let never = folder.run("lasso-its Overshoot.ari").expect(3, &[]);
    insta::assert_snapshot!(ends.stdout + &never.stdout);
}

#[test]
fn each_answer_has_its_words_and_its_exit_code() {
    let folder = Folder::new();
    folder.write("collatz.koat", COLLATZ);
    for (arguments, exit, ours, theirs) in [
        ("Nested.koat", 0, "TERMINATES\n", "YES\n"),
        ("Nested.koat --entry inner", 3, "NONTERMINATES\n", "NO\n"),
        ("collatz.koat --timeout 50ms", 1, "UNKNOWN\n", "MAYBE\n"),
    ] {
        let run = |flags| {
            folder
                .run(&format!("lasso-its {arguments} {flags}"))
                .expect(exit, &[])
        };
        assert_eq!(run("--quiet").stdout, ours);
        assert_eq!(run("--quiet --competition").stdout, theirs);
    }
}

#[test]
fn bad_input_exits_with_2() {
    let folder = Folder::new();
    folder.write("bad.koat", "(RULES\n  f(x) -> f(x +)\n)");
    for (arguments, phrase) in [
        ("bad.koat", "bad.koat:2:16"),
        ("missing.koat", "cannot read `missing.koat`"),
        ("Nested.koat --entry innr", "did you mean `inner`?"),
        ("Nested.koat --cpf Nested.koat", "is the input"),
        ("Nested.koat --effort 0", "--effort"),
    ] {
        let run = folder.run(&format!("lasso-its {arguments}"));
        assert_eq!(run.expect(2, &[phrase]).stdout, "");
    }
}

#[test]
fn json_has_the_argument_or_the_error() {
    let folder = Folder::new();
    folder.write("bad.ari", "(fun |\"<| Int) (rule f f)");
    let json = |file: &str, exit| {
        let run = folder
            .run(&format!("lasso-its {file} --json"))
            .expect(exit, &[]);
        let document: Value = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!(
            (&document["version"], &document["exit"]),
            (&1.into(), &exit.into())
        );
        document
    };
    assert_eq!(
        json("Nested.koat", 0)["loops"][0]["reasons"][0]["kind"],
        "rank"
    );
    assert_eq!(
        json("Overshoot.ari", 3)["witness"]["recurrence"]["facts"][0],
        "x' = x - 3"
    );
    assert_eq!(json("bad.ari", 2)["errors"][0]["location"]["column"], 22);
}

#[test]
fn a_file_from_windows_gives_the_same_certificate() {
    let folder = Folder::new();
    for (name, exit) in [("Nested.koat", 0), ("Overshoot.ari", 3)] {
        let text = String::from_utf8(folder.read(name).unwrap()).unwrap();
        folder.write(
            "saved",
            &format!("\u{feff}{}", text.replace('\n', "\r\n").replace(' ', "\t")),
        );
        folder
            .run(&format!("lasso-its {name} --certificate a"))
            .expect(exit, &[]);
        folder
            .run("lasso-its saved --certificate b")
            .expect(exit, &[]);
        assert_eq!(folder.read("a").unwrap(), folder.read("b").unwrap());
    }
}

#[test]
fn cpf_is_written_where_it_can_express_a_proof() {
    let folder = Folder::new();
    folder.write("phases.koat", "(RULES f(x,y) -> f(x + y,y - 1) :|: x > 0)");
    folder
        .run("lasso-its phases.koat --entry f --cpf out")
        .expect(0, &["is not written", "phases"]);
    folder
        .run("lasso-its Overshoot.ari --cpf out")
        .expect(3, &["no proof of termination"]);
    assert_eq!(folder.read("out"), None);
    folder.run("lasso-its Nested.koat --cpf out").expect(0, &[]);
    insta::assert_snapshot!(String::from_utf8(folder.read("out").unwrap()).unwrap());
}

#[test]
fn it_has_completions_and_a_manual_page() {
    let folder = Folder::new();
    folder
        .run("lasso-its --completions bash")
        .expect(0, &["--competition"]);
    folder
        .run("lasso-its --man-page")
        .expect(0, &[".TH lasso-its 1"]);
}
