//! What an algorithm means, and which are refused.

use std::fs;

use crate::support::{Run, check, folder_with, outcome, run_in};

const SPEC: &str = "SPECIFICATION Spec";

fn module(algorithm: &str, rest: &str) -> String {
    format!("EXTENDS Integers, Sequences, TLC\n(* --algorithm M {algorithm} *)\n{rest}")
}

fn run(algorithm: &str) -> Run {
    check(&module(algorithm, ""), SPEC, &[])
}

#[test]
fn both_syntaxes_mean_the_same() {
    let braces = r"{ variables n \in 0..3, r = 1;
        procedure Fact(k = 0) { f: if (k > 1) { r := r * k; call Fact(k - 1); return }
                                   else { return } }
        { a: call Fact(n); b: assert r = <<1, 1, 2, 6>>[n + 1] } }";
    let words = r"variables n \in 0..3, r = 1;
        procedure Fact(k = 0) begin
          f: if k > 1 then r := r * k; call Fact(k - 1); return; else return; end if;
        end procedure;
        begin a: call Fact(n); b: assert r = <<1, 1, 2, 6>>[n + 1] end algorithm";
    for algorithm in [braces, words] {
        assert_eq!(outcome(&module(algorithm, ""), SPEC), (0, 19));
    }
}

#[test]
fn a_step_sees_its_own_assignments_but_a_definition_does_not() {
    let algorithm = r"{ variables x = 1, y = 2, f = <<0, 0>>;
        define { Old == x }
        macro Bump(v) { v := v + 1 }
        { x := y || y := x; Bump(f[x]);
          assert /\ <<x, y, Old>> = <<2, 1, 1>>
                 /\ \/ x = 0
                    \/ f = <<0, 1>> } }";
    assert_eq!(outcome(&module(algorithm, ""), SPEC), (0, 2));
}

#[test]
fn names_that_clash_are_renamed_as_configurations_expect() {
    let algorithm = r#"{ process (P = 1) variable v = 1; { a: v := 2 }
        process (Q \in {2}) variable v = 3; { a: v := self } }"#;
    let invariant = r#"Inv == (pc[1] = "a_") = (v_ = 1) /\ (pc[2] = "a") = (v[2] = 3)"#;
    let config = "SPECIFICATION Spec INVARIANT Inv";
    assert_eq!(outcome(&module(algorithm, invariant), config), (0, 4));
}

#[test]
fn a_goto_after_a_call_stays_in_its_own_process() {
    let algorithm = "{ variables x = 0; procedure Nop() { n: return }
        process (P = 1) { s: call Nop(); goto t; t: x := 1 }
        process (Q = 2) { t: x := 2 } }";
    assert_eq!(outcome(&module(algorithm, ""), SPEC), (0, 9));
}

#[test]
fn each_modifier_gives_its_fairness() {
    for (process, label, exit) in [
        ("", "", 13),
        ("fair", "", 13),
        ("fair", "+", 0),
        ("fair+", "", 0),
        ("fair+", "-", 13),
    ] {
        let algorithm = format!(
            "{{ variables on = FALSE, won = FALSE;
               fair process (Blink = 1) {{ b: while (TRUE) {{ on := ~on }} }}
               {process} process (Try = 2) {{ t:{label} await on; won := TRUE }} }}"
        );
        let units = module(&algorithm, "Wins == <>won");
        let run = check(&units, "SPECIFICATION Spec PROPERTY Wins", &[]);
        assert_eq!(run.exit, exit, "{process} {label}");
    }
}

#[test]
fn extended_and_instantiated_modules_are_translated_and_nothing_is_written() {
    for units in [
        "EXTENDS Inner",
        "VARIABLES pc, x\nI == INSTANCE Inner\nSpec == I!Spec",
    ] {
        let folder = folder_with(units, SPEC);
        let inner = "---- MODULE Inner ----
            (* --algorithm Inner { variables x = 0; { x := 1; assert x = 1; x := 2 } } *)\n====";
        fs::write(folder.path().join("Inner.tla"), inner).unwrap();
        assert_eq!(run_in(folder.path(), &["M"]).distinct(), Some(3));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
        let after = fs::read_to_string(folder.path().join("Inner.tla")).unwrap();
        assert_eq!(after, inner);
    }
}

#[test]
fn an_algorithm_needs_no_configuration() {
    let units = module("{ variables x; { while (TRUE) { x := 1 } } }", "");
    let folder = folder_with(&units, "");
    fs::remove_file(folder.path().join("M.cfg")).unwrap();
    let run = run_in(folder.path(), &["M"]);
    assert_eq!((run.exit, run.distinct()), (0, Some(2)), "{run:?}");
}

#[test]
fn the_default_value_replaces_no_definition() {
    let units = "EXTENDS Integers\nVARIABLES pc, x\ndefaultInitValue == 7
I == INSTANCE Inner\nSpec == I!Spec\nInv == x \\in {7, 8}";
    let folder = folder_with(units, "SPECIFICATION Spec INVARIANT Inv");
    let inner = "---- MODULE Inner ----
        (* --algorithm Inner { variables x; { x := 8 } } *)\n====";
    fs::write(folder.path().join("Inner.tla"), inner).unwrap();
    assert_eq!(run_in(folder.path(), &["M"]).exit, 0);
}

#[test]
fn what_would_grow_without_bound_is_refused() {
    let doubling = (1..60).map(|n| format!("macro m{n}() {{ m{0}(); m{0}() }}\n", n - 1));
    let doubling = format!("macro m0() {{ skip }} {}", String::from_iter(doubling));
    let nested = |open: &str, close: &str| {
        let [open, close] = [open, close].map(|it| it.repeat(50_000));
        format!("{{ {open}\nskip\n{close} }}")
    };
    for (parts, complaint) in [
        ("macro m() { m() } { m() }".to_owned(), "calls itself"),
        (format!("{doubling} {{ m59() }}"), "the macros expand to"),
        (nested("if (TRUE)\n", ""), "nested deeper"),
        (nested("{\n", "}\n"), "nested deeper"),
    ] {
        let run = run(&format!("{{ variables x = 0; {parts} }}"));
        assert_eq!(run.exit, 150);
        assert!(run.complaint().contains(complaint), "{run:?}");
    }
}

#[test]
fn a_slip_of_syntax_is_named() {
    for (body, complaint) in [
        ("x = 1", "an assignment is written `x := e`"),
        ("x := 1\nx := 2", "a `;` is missing"),
        ("x := 1 +", "expected an expression"),
        ("either { skip }", "`either` needs at least one `or`"),
        ("skip else skip", "expected `;` or `}`, found `else`"),
        ("if (TRUE) { skip } skip", "a `;` is needed after `}` too"),
    ] {
        let run = run(&format!("{{ variables x = 0; {{ {body} }} }}"));
        assert!(run.stderr.starts_with("lasso::pluscal"), "{run:?}");
        assert!(run.complaint().contains(complaint), "{run:?}");
    }
}
