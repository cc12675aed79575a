//! The values that the page and the text show along a Promela trace.

use serde_json::Value;

use crate::support::Folder;

/// The first counterexample in the page's data.
fn drawn(model: &str, flags: &str) -> Value {
    let folder = Folder::new();
    folder.write("m.pml", model);
    folder.run(&format!("m.pml --html p.html {flags}"));
    let page = folder.read("p.html");
    let data = &page[page.find(r#"{"model":"#).unwrap()..];
    let mut data: Value = serde_json::from_str(data.split("</script>").next().unwrap()).unwrap();
    data["counterexamples"][0].take()
}

fn row(view: &Value, name: &str) -> String {
    let mut rows = view["rows"].as_array().unwrap().iter();
    let pieces = &rows.find(|row| row["name"] == name).unwrap()["pieces"];
    let pieces = pieces.as_array().unwrap().iter();
    pieces.map(|piece| piece[0].as_str().unwrap()).collect()
}

#[test]
fn the_failing_step_shows_the_values_at_its_failure() {
    let model = "byte n; init { byte own; n = 1; atomic { n = 5; own = 6; assert(n < 5); n = 7 } }";
    for flags in ["", "--no-reduce"] {
        let closing = &drawn(model, flags)["closing"];
        assert_eq!(row(closing, "n"), "5");
        let process = r#"[(at) |-> "assert(n < 5)", own |-> 6]"#;
        assert_eq!(row(closing, "init[0]"), process);
    }
}

#[test]
fn a_value_that_is_never_read_again_is_still_shown() {
    let model = "chan c = [1] of { byte }; byte unread;
        proctype reader(byte given) { byte got; c?got; unread = 3; false }
        init { c!7; run reader(4) }";
    let trace = drawn(model, "");
    let last = trace["views"].as_array().unwrap().last().unwrap();
    assert!(row(last, "reader[1]").ends_with("given |-> 4, got |-> 7]"));
    assert_eq!(row(last, "unread"), "3");
}

#[test]
fn the_text_shows_a_change_from_such_a_value() {
    let folder = Folder::new();
    folder.write(
        "m.pml",
        "init { byte a, zero; a = 2 + 3; a = zero; assert(a) }",
    );
    let run = folder.run("m.pml --full-trace");
    assert!(run.text_from("a = zero").contains("\n      a = 0\n"));
    let model = "bit x; init { byte a = 9; do :: x = !x od } ltl { <> [] x }";
    assert!(row(&drawn(model, "")["closing"], "init[0]").ends_with("a |-> 9]"));
}
