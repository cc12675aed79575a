//! JSON, ITF, DOT and the page, as files.

use serde_json::{Value, json};

use crate::support::{Folder, WEAK_ELECTION, column};

#[test]
fn json_has_the_verdicts_the_counts_and_the_explanation() {
    let mut results = Folder::new().json(&format!("{WEAK_ELECTION} --suggest-fairness"));
    results["release"].take();
    let trace = results["counterexamples"][0]["trace"].take();
    assert_eq!(
        (&trace["loop"], &trace["vars"][1]),
        (&json!(1), &json!("holder"))
    );
    insta::assert_snapshot!(format!("{results:#}"));
}

#[test]
fn json_is_alone_on_standard_output_whatever_happens() {
    let folder = Folder::with_module("ASSUME PrintT(1)\nASSUME 1 = 2", "");
    let results = folder.json("M");
    assert_eq!(
        column(&results["errors"], "message"),
        ["an assumption is false"]
    );
    assert_eq!(results["errors"][0]["location"]["line"], 4);
    assert_eq!(
        folder.json("missing.pml")["errors"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn itf_keeps_every_kind_of_value_apart() {
    let units = r##"CONSTANTS a, b
VARIABLE x
Init == x = <<a, b, "b", -3, {{}}, <<>>, [f |-> TRUE], 0 :> 1, "#set" :> 2>>
Next == x' = x
Inv == x = <<>>"##;
    let config = "CONSTANTS a = a b = b INIT Init NEXT Next INVARIANT Inv";
    let folder = Folder::with_module(units, config);
    folder.run("M --trace-out t.json");
    let trace: Value = serde_json::from_str(&folder.read("t.json")).unwrap();
    let number = |digits: &str| json!({ "#bigint": digits });
    let expected = json!([
        "a",
        { "#unserializable": "b" },
        "b",
        number("-3"),
        { "#set": [{ "#set": [] }] },
        [],
        { "f": true },
        { "#map": [[number("0"), number("1")]] },
        { "#map": [["#set", number("2")]] },
    ]);
    assert_eq!(trace["states"][0]["x"], expected);
    assert_eq!(folder.run("M --replay t.json").exit, 12);
    folder.edit("M.tla", "<<a, b,", r#"<<"a", b,"#);
    assert_eq!(folder.run("M --replay t.json").exit, 151);
}

#[test]
fn a_function_whose_keys_are_no_names_is_no_record() {
    let value = r#"<<("host-1" :> TRUE), ("7" :> TRUE), ("IF" :> TRUE), [a_1 |-> TRUE]>>"#;
    let units = format!("VARIABLE x\nInit == x = {value}\nNext == x' = x\nInv == ~PrintT(x)");
    let folder = Folder::with_module(&units, "INIT Init NEXT Next INVARIANT Inv");
    let run = folder.run("M --trace-out t.json");
    assert!(run.stdout.contains(&format!("x = {value}")), "{run:?}");
    let as_in_tlc = value.replace(r#"("IF" :> TRUE)"#, "[IF |-> TRUE]");
    assert!(run.stdout.contains(&as_in_tlc), "{run:?}");

    let mut trace: Value = serde_json::from_str(&folder.read("t.json")).unwrap();
    let map = |key: &str| json!({ "#map": [[key, true]] });
    let expected = json!([map("host-1"), map("7"), map("IF"), { "a_1": true }]);
    assert_eq!(trace["states"][0]["x"], expected);
    assert_eq!(folder.run("M --replay t.json").exit, 12);
    trace["states"][0]["x"][0] = json!({ "host-1": true });
    folder.write("t.json", &trace.to_string());
    assert_eq!(folder.run("M --replay t.json").exit, 12);
}

#[test]
fn text_stays_text_in_a_graph_and_in_a_page() {
    let folder = Folder::new();
    folder.run("Markup --dump-dot g.dot --html p.html");
    assert!(
        folder
            .read("g.dot")
            .contains(r#"1 [label="note = \"<b>&amp;amp;</b>\"","#)
    );
    let page = folder.read("p.html");
    assert_eq!(page.matches("</script>").count(), 2);
    assert!(!page.contains("<!--") && page.contains(r"\u003c/script>\u003cscript>"));
}

#[test]
fn a_promela_graph_names_processes_and_statements() {
    let folder = Folder::new();
    folder.write("m.pml", "bit x; active proctype p() { do :: x = 1 - x od }");
    folder.run("m.pml --dump-dot g.dot");
    insta::assert_snapshot!(folder.read("g.dot"));
}

#[test]
fn a_file_that_cannot_be_written_spoils_a_pass_but_hides_no_violation() {
    let folder = Folder::new();
    assert_eq!(folder.run("LeaseElection --html no/page.html").exit, 153);
    let run = folder.run(&format!("{WEAK_ELECTION} --trace-out no/t.json"));
    assert!(run.exit == 13 && run.complaint().contains("cannot write"));
}
