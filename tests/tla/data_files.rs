//! The operators that read and write files, and those that run commands.

use std::fs;

use tempfile::TempDir;

use crate::modules::assert_holds;
use crate::support::{Run, folder_with, run_in};

const MODULES: &str = "EXTENDS Integers, Sequences, TLC, Json, CSV, IOUtils, CBOR";
const OPTIONS: &str =
    r#"As(kind, modes) == [format |-> kind, charset |-> "UTF-8", openOptions |-> modes]"#;

/// With the file `data` beside the module.
fn check_on(data: &str, units: &str, config: &str) -> (Run, TempDir) {
    let folder = folder_with(&format!("{MODULES}\n{OPTIONS}\n{units}"), config);
    fs::write(folder.path().join("data"), data).unwrap();
    (run_in(folder.path(), &["M.tla"]), folder)
}

fn assume(data: &str, formula: &str) -> Run {
    check_on(data, &format!("ASSUME {formula}"), "").0
}

fn contents(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn whole_json_numbers_are_exact_however_they_are_written() {
    let data = "\u{feff}[2.0, 1e2, 1500e-2, -0.0, 9007199254740993.0, -9223372036854775807]\r\n";
    let numbers = "<<2, 100, 15, 0, 9007199254740993, -9223372036854775807>>";
    assert_holds(assume(
        data,
        &format!(r#"JsonDeserialize("data") = {numbers}"#),
    ));
}

#[test]
fn json_without_a_value_can_be_carried_but_not_used() {
    for text in [
        "0.25",
        "1.00000000000000000001",
        "18446744073709551616",
        "1e999",
        "null",
    ] {
        let data = format!("{{\"at\":{text},\"n\":1}}\r\n\r\n{{\"at\":0.5,\"n\":2}}\r\n");
        let units = r#"VARIABLE line
            Log == ndJsonDeserialize("data")
            Init == line = Log[1]
            Next == line' = Log[3 - line.n]
            ASSUME JsonSerialize("copy", Log[1].at)"#;
        let (run, folder) = check_on(&data, units, "INIT Init NEXT Next");
        assert_eq!((run.exit, run.distinct()), (0, Some(2)), "{run:?}");
        assert_eq!(contents(&folder, "copy"), text);
        for usage in ["= 0", "# 1", "> 0", r"\in Nat", r"\notin {0, 1}"] {
            let run = assume(
                &data,
                &format!(r#"ndJsonDeserialize("data")[1].at {usage}"#),
            );
            assert!(
                run.exit == 10 && run.complaint().contains(&format!("<{text}>")),
                "{run:?}"
            );
        }
    }
}

#[test]
fn json_that_nests_without_end_is_an_error() {
    let data = "[".repeat(10_000) + &"]".repeat(10_000);
    let run = assume(&data, r#"JsonDeserialize("data") # <<>>"#);
    assert!(
        run.exit == 10 && run.complaint().contains("nests"),
        "{run:?}"
    );
}

#[test]
fn a_csv_delimiter_is_a_regular_expression() {
    let row = r#"<<[a |-> "x", b |-> "y"]>>"#;
    for (data, delimiter) in [
        ("x|y", r"\\|"),
        ("x ;  y\r\n", r"\\s*;\\s*"),
        ("x.*y", r"\\Q.*\\E"),
        ("x<y", r"\\<"),
        ("x\ty\tmore", r"\t"),
        ("xy", "|"),
    ] {
        let read = format!(r#"CSVRead(<<"a", "b">>, "{delimiter}", "data")"#);
        assert_holds(assume(data, &format!("{read} = {row}")));
    }
    let run = assume("x,y", r#"CSVRead(<<"a">>, ",(?=y)", "data") = <<>>"#);
    assert_eq!(run.exit, 150, "{run:?}");
}

#[test]
fn every_line_of_a_csv_file_is_a_row() {
    let with_rows = |formula: &str| {
        let rows = r#"LET rows == CSVRead(<<"a", "b">>, ",", "data") IN"#;
        assume("1,2\n\n3,\n", &format!("{rows} {formula}"))
    };
    assert_holds(with_rows(
        r#"Len(rows) = 3 /\ rows[2].a = "" /\ rows[3].b = """#,
    ));
    assert!(
        with_rows(r#"rows[2].b # "2""#)
            .complaint()
            .contains("<missing>")
    );
    assert_holds(assume("", r#"CSVRead(<<"a">>, ",", "absent") = <<>>"#));
}

#[test]
fn a_template_has_widths_and_positions() {
    let units = r#"ASSUME CSVWrite("%2$-3s|%s|%<3s%%", <<1, 22>>, "data")"#;
    let (run, folder) = check_on("", units, "");
    assert_holds(run);
    assert_eq!(contents(&folder, "data"), "22 |1|  1%\n");
}

#[test]
fn serialize_follows_its_open_options() {
    for (file, modes, exit, after) in [
        ("data", "", 0, Some("new")),
        ("data", r#""WRITE""#, 0, Some("newer text")),
        ("data", r#""APPEND", "SYNC""#, 0, Some("older textnew")),
        ("data", r#""TRUNCATE_EXISTING""#, 0, Some("new")),
        ("data", r#""CREATE_NEW""#, 1, Some("older text")),
        (
            "data",
            r#""APPEND", "TRUNCATE_EXISTING""#,
            1,
            Some("older text"),
        ),
        ("data", r#""READ""#, 1, Some("older text")),
        ("fresh", r#""CREATE_NEW""#, 0, Some("new")),
        ("fresh", r#""WRITE""#, 1, None),
        ("fresh", r#""CREATE", "DELETE_ON_CLOSE""#, 0, None),
    ] {
        let write = format!(r#"Serialize("new", "{file}", As("TXT", <<{modes}>>))"#);
        let (run, folder) = check_on(
            "older text",
            &format!("ASSUME {write}.exitValue = {exit}"),
            "",
        );
        assert_holds(run);
        let text = fs::read_to_string(folder.path().join(file)).ok();
        assert_eq!(text.as_deref(), after, "{modes}");
    }
}

#[test]
fn serialize_as_ndjson_is_true_or_an_error() {
    let write = |mode| format!(r#"Serialize(<<1..2, "a">>, "data", As("NDJSON", <<"{mode}">>))"#);
    let (run, folder) = check_on("0\n", &format!("ASSUME {}", write("APPEND")), "");
    assert_holds(run);
    assert_eq!(contents(&folder, "data"), "0\n[1,2]\n\"a\"\n");
    assert!(
        assume("", &write("CREATE_NEW"))
            .complaint()
            .contains("cannot write")
    );
}

#[test]
fn text_keeps_its_line_ends_and_follows_its_character_set() {
    let units = r#"Wide == [As("TXT", <<>>) EXCEPT !.charset = "UTF-16LE"]
        ASSUME Deserialize("data", As("TXT", <<>>)).stdout = "a\r\n"
        ASSUME Serialize("b", "data", Wide).exitValue = 0 /\ Deserialize("data", Wide).stdout = "b"
        ASSUME CBORSerialize("packed", {<<1>>}) /\ CBORDeserialize("packed") = {<<1>>}"#;
    let (run, folder) = check_on("a\r\n", units, "");
    assert_holds(run);
    assert_eq!(contents(&folder, "data"), "b\0");
}

#[cfg(unix)]
#[test]
fn a_command_gets_its_arguments_as_text() {
    let units = r#"
        ASSUME IOExec(<<"echo", "$HOME; *">>)
                 = [exitValue |-> 0, stdout |-> "$HOME; *\n", stderr |-> ""]
        ASSUME IOExecTemplate(<<"echo", "%2$s-%1$s">>, <<"a", "b">>).stdout = "b-a\n"
        ASSUME IOEnvExec([N |-> 3], <<"sh", "-c", "exit $N">>).exitValue = 3
        ASSUME IOEnvExecTemplate([W |-> "w"], <<"sh", "-c", "echo $W%s >&2">>, <<"!">>).stderr
                 = "w!\n""#;
    assert_holds(check_on("", units, "").0);
    let run = assume("", r#"IOExec(<<"./absent">>).exitValue = 0"#);
    assert!(run.complaint().contains("cannot run"), "{run:?}");
}

#[cfg(unix)]
#[test]
fn replaying_a_trace_repeats_no_effect() {
    let units = r#"VARIABLE n
        Note(text) == IOExecTemplate(<<"sh", "-c", "echo %s >> data">>, <<text>>).exitValue = 0
        Init == n = 0 /\ Note("start")
        Next == /\ n < 2 /\ Note(ToString(n))
                /\ Serialize("x", ToString(n), As("TXT", <<"CREATE_NEW">>)).exitValue = 0
                /\ n' = n + 1
        Small == n < 2"#;
    let (run, folder) = check_on("", units, "INIT Init NEXT Next INVARIANT Small");
    assert_eq!((run.exit, run.trace_length()), (12, 3), "{run:?}");
    assert_eq!(contents(&folder, "data"), "start\n0\n1\n");
}

#[cfg(unix)]
#[test]
fn a_command_sees_what_the_same_state_has_written() {
    let units = r#"VARIABLE text
        Init == /\ Serialize("new", "data", As("TXT", <<>>)).exitValue = 0
                /\ text = IOExec(<<"cat", "data">>).stdout
        Next == UNCHANGED text
        Fresh == text = "new"
    "#;
    assert_holds(check_on("old", units, "INIT Init NEXT Next INVARIANT Fresh").0);
}
