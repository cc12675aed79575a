use lasso_diagnostics::FileId;

use super::{Assigned, Config, Literal, parse, parse_block};
use crate::ast::Name;

fn config(text: &str) -> Config {
    parse(FileId::default(), text).unwrap()
}

fn texts<'a>(names: impl IntoIterator<Item = &'a Name>) -> Vec<&'a str> {
    names.into_iter().map(|name| name.text.as_str()).collect()
}

#[test]
fn sections_repeat_and_may_be_empty() {
    let config = config(
        "INIT I NEXT N\r\nINVARIANTS A (* B (* C *) *) INITIAL \\* é\r\nPROPERTIES\n\
         INVARIANT D CHECK_DEADLOCK FALSE",
    );
    assert_eq!(texts(config.init.iter().chain(&config.next)), ["I", "N"]);
    assert_eq!(texts(&config.invariants), ["A", "INITIAL", "D"]);
    assert!(config.properties.is_empty());
    assert_eq!(config.check_deadlock, Some(false));
}

#[test]
fn constants_take_values_and_definitions() {
    let config =
        config(r#"CONSTANTS S = {z, "(*", {}, <<-1, TRUE>>} F(1, z) = 2..3 I!C <- [M] D ++ <- P"#);
    let [set, point, scoped, _] = config.constants.as_slice() else {
        panic!("{config:?}")
    };
    let z = Literal::ModelValue("z".to_owned());
    let tuple = Literal::Tuple(vec![Literal::Integer(-1), Literal::Boolean(true)]);
    let elements = vec![
        z.clone(),
        Literal::String("(*".to_owned()),
        Literal::Set(vec![]),
        tuple,
    ];
    assert_eq!(set.value, Assigned::Literal(Literal::Set(elements)));
    assert_eq!(point.arguments, [Literal::Integer(1), z]);
    assert_eq!(point.value, Assigned::Literal(Literal::Range(2, 3)));
    assert_eq!(texts(&scoped.module), ["M"]);
    assert!(matches!(&scoped.value, Assigned::Definition(name) if name.text == "D"));
    assert_eq!(config.words, ["z", "(*"]);
}

#[test]
fn a_config_block_is_read_alone() {
    let text = "---- MODULE M ----\nS == \"\n====\n---- CONFIG M ----\nSPECIFICATION S\n====\n?";
    let config = parse_block(FileId::default(), text, "M").unwrap();
    let span = config.specification.unwrap().span;
    assert_eq!(&text[span.start as usize - 2..span.end as usize], "N S");
}

#[test]
fn slips_are_explained() {
    let deep = format!("CONSTANT S = {}", "{".repeat(101));
    let slips = [
        "SPECIFICATON Spec",
        "CONSTANT N = 3\nINVARAINT Safe",
        "CONSTANT N",
        "CONSTANT N =\nINIT I",
        "CONSTANT S = {a, b\nINIT I",
        "CONSTANT N = 99999999999999999999",
        "INVARIANT A, B",
        "INVARIANT x < 3",
        "INIT A INIT B",
        "CHECK_DEADLOCK no",
        "NEXT (* N",
        &deep,
    ];
    let explain = |slip: &str| {
        let problem = parse(FileId::default(), slip).unwrap_err();
        let (span, _) = problem.labels[0];
        let at = &slip[span.start as usize..span.end as usize];
        let help = problem.help.as_deref().unwrap_or("none");
        format!(
            "{slip:.40}\n  at `{at}`: {}\n  help: {help}\n",
            problem.message
        )
    };
    insta::assert_snapshot!(slips.map(explain).join("\n"));
}
