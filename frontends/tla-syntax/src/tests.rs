use itertools::Itertools;
use lasso_diagnostics::{FileId, Problem};

use crate::ast::{Bound, DefinitionBody, Expr, ExprKind, File, Selector, Unit};
use crate::file::parse;

fn module(body: &str) -> Result<File, Problem> {
    parse(
        FileId::default(),
        &format!("---- MODULE M ----\n{body}\n====\n"),
    )
}

/// The tree of an expression that starts a line, as nested lists.
fn shape(expression: &str) -> String {
    let file = module(&format!("e ==\n{expression}")).unwrap();
    match &file.modules[0].units[0] {
        Unit::Definition { definition, .. } => match &definition.body {
            DefinitionBody::Operator(body) => show(body),
            other => panic!("{other:?}"),
        },
        other => panic!("{other:?}"),
    }
}

fn list<'a>(head: &str, parts: impl IntoIterator<Item = &'a Expr>) -> String {
    format!("({head} {})", parts.into_iter().map(show).join(" "))
}

fn binder(head: &str, bounds: &[Bound], body: &Expr) -> String {
    let names = bounds
        .iter()
        .flat_map(|bound| &bound.names)
        .map(|name| &name.text)
        .join(",");
    list(
        &format!("{head} {names}"),
        bounds.iter().flat_map(|bound| &bound.set).chain([body]),
    )
}

fn show(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Integer(value) => value.map_or("huge".to_owned(), |value| value.to_string()),
        ExprKind::String(text) => format!("{text:?}"),
        ExprKind::Apply(name, arguments) if arguments.is_empty() => name.text.clone(),
        ExprKind::Apply(name, arguments) => list(&name.text, arguments),
        ExprKind::And(items) => list("and", items),
        ExprKind::Or(items) => list("or", items),
        ExprKind::Set(items) => list("set", items),
        ExprKind::Tuple(items) => list("tuple", items),
        ExprKind::If(test, then, otherwise) => list("if", [&**test, then, otherwise]),
        ExprKind::Index(function, index) => list("index", [&**function, index]),
        ExprKind::Let(_, body) => list("let", [&**body]),
        ExprKind::Quantified(_, bounds, body) => binder("quantified", bounds, body),
        ExprKind::Filter(bound, body) => binder("filter", std::slice::from_ref(bound), body),
        ExprKind::Map(body, bounds) => binder("map", bounds, body),
        ExprKind::Function(bounds, body) => binder("function", bounds, body),
        ExprKind::Case { arms, other } => list(
            "case",
            arms.iter()
                .flat_map(|(a, b)| [a, b])
                .chain(other.as_deref()),
        ),
        ExprKind::Subscripted {
            form,
            action,
            subscript,
        } => list(&format!("{form:?}"), [&**action, subscript]),
        ExprKind::Path(selectors) => {
            let part = |selector: &Selector| match selector {
                Selector::Name(name, arguments) => format!("{}/{}", name.text, arguments.len()),
                other => format!("{other:?}"),
            };
            selectors.iter().map(part).join("!")
        }
        other => panic!("no test needs {other:?}"),
    }
}

fn assert_shapes(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(shape(source), *expected, "{source}");
    }
}

#[test]
fn operators_group_by_precedence() {
    assert_shapes(&[
        ("a + b * c ^ d", "(+ a (* b (^ c d)))"),
        ("a - b - c + d", "(+ (- (- a b) c) d)"),
        ("-a * b + c", "(+ (-. (* a b)) c)"),
        (r"~ a = b /\ c /\ d => e", "(=> (and (~ (= a b)) c d) e)"),
        (r"SUBSET a \cup DOMAIN f", r"(\cup (SUBSET a) (DOMAIN f))"),
        (r"a \X b \X (c \times d)", r"(\X a b (\X c d))"),
        (
            "f[a, b].g' # 1",
            r#"(# (' (index (index f (tuple a b)) "g")) 1)"#,
        ),
        ("1 + IF a THEN b ELSE c + 2", "(+ 1 (if a b (+ c 2)))"),
        (
            r"∀ x ∈ ℕ : x ≤ \h1F ∧ ¬ x ≠ \b11",
            "(quantified x Nat (and (<= x 31) (~ (# x 3))))",
        ),
        ("F(+, -, -., 99999999999999999999)", "(F + - -. huge)"),
    ]);
}

#[test]
fn brackets_are_told_apart() {
    assert_shapes(&[
        (r"{x \in S : x \in T}", r"(filter x S (\in x T))"),
        (r"{x \in S}", r"(set (\in x S))"),
        (
            r"{<<0, x>> \in S : x \in T}",
            r"(map x T (\in (tuple 0 x) S))",
        ),
        (r"{\E x \in S : x}", "(set (quantified x S x))"),
        (r"[x, y \in S |-> x]", "(function x,y S x)"),
        (r"[][x \in S]_<<x>>", r"([] (Square (\in x S) (tuple x)))"),
        ("WF_I(a)!v(A)", "(WeakFairness A I/1!v/0)"),
        ("SF_<<x>>(A(1))", "(StrongFairness (A 1) (tuple x))"),
        ("F(a)!2!>>!lbl", "F/1!Position(2)!Last!lbl/0"),
        ("r.IF.WF_", r#"(index (index r "IF") "WF_")"#),
    ]);
}

#[test]
fn bullets_nest_by_column() {
    assert_shapes(&[
        ("/\\ a", "(and a)"),
        ("/\\ \\/ a\n   \\/ b\n/\\ c", "(and (or a b) c)"),
        ("/\\ a\n/\\ b\n=> c", "(=> (and a b) c)"),
        ("/\\ a\n/\\ b\n => c", "(and a (=> b c))"),
        ("/\\ \\E x : a\n/\\ b", "(and (quantified x a) b)"),
        (
            "/\\ IF /\\ a THEN /\\ b ELSE c\n/\\ d",
            "(and (if (and a) (and b) c) d)",
        ),
        ("/\\ LET f == /\\ a g == b IN c\n/\\ d", "(and (let c) d)"),
        ("CASE a -> /\\ b [] OTHER -> c", "(case a (and b) c)"),
        ("\t\\/ a /\\ b\r\n        \\/ c", "(or (and a b) c)"),
        ("(* é *) ∨ a ∧ b\n        ∨ c", "(or (and a b) c)"),
    ]);
}

#[test]
fn prose_and_proofs_are_dropped() {
    let text = "it's \"prose (*\n---- MODULE A ----\nTHEOREM T == \"z\" = b\n<1>1. b\n  BY DEF b\n\
                <1> QED BY <1>1\nc == 1\n====\n(* more\n---- MODULE B ----\n====\n\
                ---- MODULE Draft ----\n?";
    let file = parse(FileId::default(), text).unwrap();
    assert_eq!(
        file.modules
            .iter()
            .map(|module| module.units.len())
            .collect_vec(),
        [2, 0]
    );
    assert_eq!(file.words[1], ["----", "MODULE", "B", "===="]);
}

#[test]
fn depth_is_limited_and_costs_no_backtracking() {
    let layers = [
        ("(", ")"),
        ("{x \\in ", "}"),
        ("[<<", ">> EXCEPT ![1] = 2]"),
        ("\\E x : a /\\ (", ")"),
        ("CASE a -> CASE b -> c [] d -> ", ""),
        ("IF a THEN b ELSE ", ""),
        ("WF_v(", ")"),
    ];
    for (open, close) in layers {
        let nest = |depth, core| {
            module(&format!(
                "e == {}{core}{}",
                open.repeat(depth),
                close.repeat(depth)
            ))
        };
        assert!(nest(600, "1").is_ok(), "{open}");
        assert!(
            nest(100, "THEN")
                .unwrap_err()
                .message
                .contains("an expression"),
            "{open}"
        );
        assert!(
            nest(5_000, "1").unwrap_err().message.contains("limit"),
            "{open}"
        );
    }
    assert!(
        module(&format!(
            "e == {}1{}",
            "F(".repeat(1_990),
            ")".repeat(1_990)
        ))
        .is_ok()
    );
    assert!(module(&format!("e == a{}", " /\\ x = 1".repeat(20_000))).is_ok());
    let long_sum = module(&format!("e == 0{}", " + 1".repeat(20_000)));
    assert!(long_sum.unwrap_err().message.contains("limit"));
}

#[test]
fn every_truncation_is_an_error_and_not_a_panic() {
    let text = "---- MODULE M ----\nf[x ∈ S] ≜ /\\ [r EXCEPT !.a = \"é\"] (* c *)\n\
                THEOREM ASSUME NEW y PROVE WF_<<y>>(A!1)\n<1>a QED\n====";
    assert!(parse(FileId::default(), text).is_ok());
    for (end, _) in text.char_indices() {
        assert!(
            parse(FileId::default(), &text[..end]).is_err(),
            "{}",
            &text[..end]
        );
    }
}

#[test]
fn slips_are_explained() {
    let slips = [
        "Init = x",
        "a == 1\nInit = x",
        "Init == x == 0",
        "a == x != 0",
        "a == (1 + 2\nb == 3",
        "a == {1, 2,}",
        "a == 1)",
        "a == IF x THEN y\nb == 2",
        "a == x +\nb == 2",
        "a == x /\\ y \\/ z",
        "a == []x = 1",
        "a == /\\ f[1,\n     2]",
        "a == \\E x \\in S  x = 1",
        "a == [x |-> 1, y = 2]",
        "a == WF_vars",
        "a == \"text",
        "a == 1 (* (* *)",
        "a == 1;",
        "VARIABLS x, y",
        "VARIABLE x\nEXTENDS Naturals",
        "THEOREM TRUE\n<1>1. TRUE",
        "---- MODULE Inner ----",
    ];
    let explain = |slip: &str| {
        let text = format!("---- MODULE M ----\n{slip}\n====\n");
        let problem = parse(FileId::default(), &text).unwrap_err();
        let labels = problem.labels.iter().map(|(span, label)| {
            format!(
                "  `{}`: {label}\n",
                &text[span.start as usize..span.end as usize]
            )
        });
        let help = problem.help.as_deref().unwrap_or("none");
        format!(
            "{slip}\n  {}\n{}  help: {help}\n",
            problem.message,
            labels.format("")
        )
    };
    insta::assert_snapshot!(slips.map(explain).join("\n"));
}
