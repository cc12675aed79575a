//! Labels on a statement that a process never comes to by itself.

use lasso_promela::{Goal, Input};

use crate::{Answer, answer, load, load_with};

/// Ways to put the labelled statement `@` at the start of something else.
const OPENINGS: [&str; 8] = [
    "@",
    "{ @ }",
    "call()",
    "atomic { @; skip }",
    "d_step { @; skip }",
    "if :: call() fi",
    "{ @ } unless { false }",
    "{ { call() } unless { false } }",
];

/// For each opening, a model whose body has it in place of `@`.
fn models(statement: &str, body: &str) -> impl Iterator<Item = String> {
    OPENINGS.into_iter().map(move |opening| {
        let body = body.replace('@', &opening.replace('@', statement));
        format!("bit x; inline call() {{ {statement} }} active proctype p() {{ {body} }}")
    })
}

#[test]
fn a_process_stands_at_the_label_of_its_only_option() {
    for model in models("here: x = 1", "skip; do :: @; x = 0 od") {
        let with = |formula| answer(&format!("{model} ltl {{ {formula} }}"), Goal::Formula(0));
        assert_eq!(with("[] !p@here"), Answer::Property, "{model}");
        assert_eq!(with("[] <> p@here"), Answer::Holds, "{model}");
        assert_eq!(with("[] (p@here -> !x)"), Answer::Holds, "{model}");
    }
}

#[test]
fn a_reference_to_one_option_among_several_or_to_an_escape_is_refused() {
    for (body, complaint) in [
        ("do :: @ :: x = 0 od", "one option among several"),
        ("{ x = 0; x = 0 } unless { @ }", "opens an escape"),
    ] {
        for model in models("here: x = 1", body) {
            assert!(load(&model).is_ok(), "{model}");
            let refusal = load(&format!("{model} ltl {{ <> p@here }}")).unwrap_err();
            assert!(refusal.message.contains(complaint), "{model}");
        }
    }
}

#[test]
fn an_end_label_marks_the_choice_and_not_what_follows() {
    for model in models("end: x == 1", "do :: @ :: x == 2 od") {
        assert_eq!(answer(&model, Goal::Safety), Answer::Holds, "{model}");
    }
    for model in models("end: x == 0", "do :: @; x == 1 od") {
        assert_eq!(answer(&model, Goal::Safety), Answer::Deadlock, "{model}");
    }
}

#[test]
fn progress_and_accept_are_passed_only_when_their_option_is_taken() {
    let cases = [
        ("do :: @ :: x == 2 od", true),
        ("do :: { x == 2 } unless { @ } od", true),
        ("do :: @; x = 1 :: x == 1 od", false),
    ];
    for (body, is_passed) in cases {
        let [progress, accept] = match is_passed {
            true => [Answer::Holds, Answer::Property],
            false => [Answer::Property, Answer::Holds],
        };
        for model in models("progress: x == 0", body) {
            assert_eq!(answer(&model, Goal::NonProgress), progress, "{model}");
        }
        for model in models("accept: x == 0", body) {
            assert_eq!(answer(&model, Goal::Accept), accept, "{model}");
        }
    }
}

#[test]
fn an_option_lends_no_progress_to_the_others() {
    for model in models("progress: x = 1", "do :: @ :: x = 0 od") {
        assert_eq!(answer(&model, Goal::NonProgress), Answer::Property);
    }
}

#[test]
fn a_reference_into_an_indivisible_sequence_gives_a_warning() {
    let warnings = |body: &str| {
        let model = format!("active proctype p() {{ {body} }} ltl {{ [] !p@here }}");
        load_with(&model, &Input::default()).unwrap().1.len()
    };
    assert_eq!(warnings("atomic { skip; here: skip }"), 1);
    assert_eq!(warnings("d_step { skip; here: skip }"), 1);
    assert_eq!(warnings("atomic { here: skip; skip }"), 0);
}
