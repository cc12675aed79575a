//! The built-in modules. The values of their operators are in `cases/Library*.tla`.

use std::fs;

use crate::modules::assert_holds;
use crate::support::{check, project};

#[test]
fn every_module_loads() {
    let words = fs::read_to_string(project("frontends/tla/src/stdlib/words.txt")).unwrap();
    let headings = words
        .lines()
        .filter_map(|it| it.strip_prefix('[')?.strip_suffix(']'));
    let others = [
        "FiniteSetTheorems_proofs",
        "FunctionForkTheorems",
        "SequenceOpTheorems",
    ];
    let instances = headings
        .chain(others)
        .map(|name| format!("I{name} == INSTANCE {name}\n"));
    let units = format!(
        "now == 0\n{}ASSUME IQuorumTheorems!QuorumsIntersect",
        String::from_iter(instances)
    );
    assert_holds(check(&units, "", &[]));
}

#[test]
fn an_unsupported_operator_is_refused_only_where_it_is_evaluated() {
    for (module, call) in [
        ("Apalache", "Gen(3)"),
        ("DifferentialEquations", "Integrate(1, 2, 3, 4)"),
        ("IOUtils", r#"IODeserialize("file", FALSE)"#),
    ] {
        let units = format!("EXTENDS {module}\nValue == {call}");
        assert_holds(check(&units, "", &[]));
        let run = check(&format!("{units}\nASSUME Value = {{}}"), "", &[]);
        assert!(
            run.exit == 150 && run.stderr.contains("M.tla:3:"),
            "{run:?}"
        );
    }
}

#[test]
fn arguments_outside_an_operators_domain_are_errors() {
    for call in [
        "shiftR(-8, 1)",
        "choose(3, -1)",
        "SelectInSubSeq(<<1>>, 1, 2, LAMBDA e : TRUE)",
        "FromCBOR(<<1, 1>>)",
        "FromCBOR(<<217, 1, 2, 130, 1, 1>>)",
        "FromCBOR(<<155, 255, 255, 255, 255, 255, 255, 255, 255>>)",
        "FromCBOR([i \\in 1..9000 |-> 129])",
        r#"ChiSquare(<<1, 1>>, <<1, 1>>, "0.9")"#,
    ] {
        let modules = "Integers, Bitwise, Combinatorics, SequencesExt, CBOR, Statistics";
        let run = check(
            &format!("EXTENDS {modules}\nASSUME {{{call}}} # {{}}"),
            "",
            &[],
        );
        assert!(
            run.exit == 10 && run.stderr.contains("lasso::tla::evaluation"),
            "{run:?}"
        );
    }
}

#[test]
fn a_cached_expression_is_evaluated_once_for_each_key() {
    let units = r#"EXTENDS Naturals, TLC, TLCExt
        VARIABLE n
        Costly(key) == TLCCache(Print("computed", key + 1), key)
        Init == n = Costly(0)
        Next == n' = (n + Costly(n % 2) + Costly(n % 2) + 1) % 20"#;
    let run = check(units, "INIT Init NEXT Next", &["--workers", "1"]);
    assert_eq!(
        (run.exit, run.stdout.matches("computed").count()),
        (0, 2),
        "{run:?}"
    );
}
