//! The values that the page and the text show along a Promela trace.

use serde_json::{Value, json};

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

/// A value, given the one before it, with each of its parts spelt out.
fn restored(delta: &Value, old: &Value) -> Value {
    let Some(parts) = delta["parts"].as_array() else {
        return if delta.is_null() { old } else { delta }.clone();
    };
    let earlier = |index: &Value| index.as_u64().map_or(&Value::Null, |it| &old[it as usize]);
    let part = |part: &Value| match part.is_number() {
        true => earlier(part).clone(),
        false => json!([part[0], restored(&part[1], &earlier(&part[2])[1])]),
    };
    parts.iter().map(part).collect()
}

/// A variable after the last of these views: a text, or a list of keys and values.
fn last_value<'a>(views: impl IntoIterator<Item = &'a Value>, name: &str) -> Value {
    let rows = views
        .into_iter()
        .flat_map(|view| view["rows"].as_array().unwrap());
    let own = rows.filter(|row| row["name"] == name);
    own.fold(Value::Null, |old, row| restored(&row["value"], &old))
}

fn after_closing(trace: &Value, name: &str) -> Value {
    let views = trace["views"].as_array().unwrap().iter();
    last_value(views.chain([&trace["closing"]]), name)
}

#[test]
fn the_failing_step_shows_the_values_at_its_failure() {
    let model = "byte n; init { byte own; n = 1; atomic { n = 5; own = 6; assert(n < 5); n = 7 } }";
    for flags in ["", "--no-reduce"] {
        let trace = &drawn(model, flags);
        assert_eq!(after_closing(trace, "n"), "5");
        let process = json!([["(at)", r#""assert(n < 5)""#], ["own", "6"]]);
        assert_eq!(after_closing(trace, "init[0]"), process);
    }
}

#[test]
fn a_value_that_is_never_read_again_is_still_shown() {
    let model = "chan c = [1] of { byte }; byte unread;
        proctype reader(byte given) { byte got; c?got; unread = 3; false }
        init { c!7; run reader(4) }";
    let trace = drawn(model, "");
    let views = trace["views"].as_array().unwrap();
    let reader = last_value(views, "reader[1]");
    assert_eq!(reader[1], json!(["given", "4"]));
    assert_eq!(reader[2], json!(["got", "7"]));
    assert_eq!(last_value(views, "unread"), "3");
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
    let process = after_closing(&drawn(model, ""), "init[0]");
    assert_eq!(process[1], json!(["a", "9"]));
}
