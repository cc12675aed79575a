//! What the two formats mean, and what they refuse.

use lasso_diagnostics::{Problem, Sources};
use lasso_its_checker::System;

fn read(text: &str) -> (Sources, Result<System, Problem>) {
    let mut sources = Sources::default();
    let file = sources.add("system", text);
    let system = lasso_its::read(&sources, file, None).map(|it| it.system);
    (sources, system)
}

fn koat(rules: &str) -> String {
    format!("(GOAL COMPLEXITY)\n(STARTTERM (FUNCTIONSYMBOLS f))\n(VAR)\n(RULES\n{rules}\n)")
}

fn ari(rules: &str) -> String {
    format!("(format LCTRS) (theory Ints) (fun f (-> Int Int)) (entrypoint f)\n{rules}")
}

fn system(text: &str) -> System {
    read(text)
        .1
        .unwrap_or_else(|problem| panic!("{problem:?} in {text}"))
}

#[test]
fn koat_has_several_spellings_for_one_system() {
    for (left, right) in [
        (
            "f(a,b,c) -> f(a - b + c,b,c)",
            "f(a,b,c) -> f((a + c) - (b),b,c)",
        ),
        ("f(x) -> f(-x^2)", "f(x) -> f(0 - x*x)"),
        ("f(x) -> f((x - -1)**2)", "f(x) -> f(x*x + 2*x + 1)"),
        (
            "f(x) -> Com_1(f(x)) [x > 0 /\\ x == y]",
            "f(x) -> f(x) :|: x >= 1 && (x = y)",
        ),
        ("f(x) -> f(x) :|: x != 0", "f(x) -> f(x) :|: x < 0 || x > 0"),
        ("f(x) -{0,x^2}> f(x) # a remark )", "f(x)->f(x)"),
        (
            "f(x.0,é') -> f(é',x.0)  f(b,a) -> f(b,a)",
            "f(a,b) -> f(b,a)  f(a,b) -> f(a,b)",
        ),
        (
            "f(x) -> Com_2(f(x),g(y)) :|: y < x",
            "f(x) -> f(x) :|: y < x  f(x) -> g(y) :|: y < x",
        ),
        (
            "f(x) -> g(x)  g(x,y) -> f(y)",
            "f(x) -> g(x,z)  g(x,y) -> f(y)",
        ),
        ("f(x,x,2) -> g", "f(x,y,z) -> g() :|: x = y && 2 = z"),
    ] {
        assert_eq!(system(&koat(left)), system(&koat(right)), "{left}");
    }
}

#[test]
fn ari_means_what_koat_does() {
    for (left, right) in [
        ("(rule (f x) (f y))", "f(x) -> f(y)"),
        ("(rule (f x^0) (f (- x^0 -1 (- 1))))", "f(x) -> f(x + 2)"),
        (
            "(rule (|f| |x'|) (f (* 2 |x'| |x'|))) ; a remark (",
            "f(x) -> f(2*x^2)",
        ),
        (
            "(rule (f x) (f x) :guard (< 0 x 9))",
            "f(x) -> f(x) :|: 0 < x && x < 9",
        ),
        (
            "(rule (f x) (f x) :guard (not (and (> x 0) true)))",
            "f(x) -> f(x) :|: x <= 0",
        ),
        (
            "(rule (f x) (f x) :guard (=> (> x 0) (= x 5)))",
            "f(x) -> f(x) :|: x <= 0 || x = 5",
        ),
        (
            "(rule (f x) (f x) :guard (and (exists ((x Int)) (> x 0)) (< x 0)))",
            "f(x) -> f(x) :|: y > 0 && x < 0",
        ),
        ("(fun g Int) (rule g (f 1))", "f(x) -> Com_0()  g -> f(1)"),
    ] {
        assert_eq!(system(&ari(left)), system(&koat(right)), "{left}");
    }
}

#[test]
fn a_system_may_have_no_rules() {
    assert_eq!(system(&koat("")).rules, []);
}

#[test]
fn a_refusal_says_why_and_where() {
    let (deep, cases) = ("(".repeat(6000), ["x != 0"; 13].join(" && "));
    for (text, message, place) in [
        (koat("f(x) -> f(x +)"), "unexpected `)`", ")"),
        (koat("f(x) -> f(x / 2)"), "division is not supported", "/"),
        (koat("f(x) -> f(2^x)"), "an exponent other than", "2^x"),
        (
            koat("f(x) -> f(x^99)"),
            "the degree of a product is over",
            "x^99",
        ),
        (
            koat("f(x) -> f(9^999999999)"),
            "the number of bits",
            "9^999999999",
        ),
        (
            koat("f(x + 1) -> f(x)"),
            "an expression on the left",
            "x + 1",
        ),
        (koat("f(x) -> f(x) :|: x"), "expected a condition", "x"),
        (koat("f(x) -> f((x < 1))"), "expected a number", "x < 1"),
        (koat("g(x) -> g(x)"), "no rule mentions the start `f`", "f"),
        (koat(&format!("f(x) -> f(x) :|: {cases}")), "cases", &cases),
        (koat(&deep), "nested deeper", "("),
        (ari(&deep), "nested deeper", "("),
        (ari("(rule (f x) (f x)"), "unexpected end of file", ""),
        (ari("(rule (f x) (g x))"), "`g` is not declared", "(g x)"),
        (ari("(rule (f x) (f x x))"), "`f` takes 1", "(f x x)"),
        (
            ari("(rule (f x) (f (div x 2)))"),
            "`div` as a number",
            "(div x 2)",
        ),
        (ari("(rule (f x) (f 1.5))"), "`1.5` as a number", "1.5"),
        (
            ari("(rule (f x) (f x) :guard (not (exists () true)))"),
            "under a negation",
            "(exists () true)",
        ),
        (
            ari("(fun g (-> Bool Int))"),
            "a sort other than `Int`",
            "Bool",
        ),
        (ari("(entrypoint f)"), "a second start", "f"),
        (String::new(), "does not say where runs start", ""),
    ] {
        let (sources, Err(problem)) = read(&text) else {
            panic!("accepted: {text}");
        };
        assert!(problem.message.contains(message), "{problem:?}");
        assert_eq!(sources.snippet(problem.labels[0].0), place, "{message}");
    }
}
