//! Conditions, macros from the command line, and the C that is let through.

use lasso_promela::{Goal, Input};

use crate::{Answer, COUNT, answer, ask, load, load_with};

fn conditional(condition: &str) -> String {
    format!("#if {condition}\ninit {{ skip }}\n#else\ninit {{ assert(false) }}\n#endif")
}

#[test]
fn conditions_follow_the_rules_of_c() {
    for condition in [
        "(1 ? 2 : 3) == 2",
        "(0 ? 1 : 0 ? 2 : 3) == 3",
        "(1 ? 0 ? 4 : 5 : 6) == 5",
        "(0 || 0 ? 7 : 1 + 1) == 2",
        "UNDEFINED ? 1 / 0 : 1",
        "!(0 && 1 % 0) && (1 || 1 / 0)",
        "1 << 40 > 0xFFFFFFFF",
        "-1 > 0u && -1 < 0L && -8 >> 1 == -4 && -7 / 2 == -3",
        "+1 == !!5 && ~0 == -1 && 010 == 8 && 0b11 == 3 && 'a' == 97",
        "(1 | 2 & 4) == 1 && 2 + 3 * 4 == 14 && 9 - 3 - 2 == 4",
    ] {
        let with = |condition: &str| answer(&conditional(condition), Goal::Safety);
        assert_eq!(with(condition), Answer::Holds, "{condition}");
        assert_eq!(with(&format!("!({condition})")), Answer::Assertion);
    }
}

#[test]
fn a_faulty_condition_is_refused() {
    let deep = "(".repeat(5_000);
    for (condition, complaint) in [
        ("", "expected a number"),
        ("1 ? 2", "expected `:`"),
        ("1 2", "expected an operator"),
        ("1 / 0", "division by zero"),
        ("09", "not a number"),
        (&deep, "limit of 1000 levels"),
    ] {
        let refusal = load(&conditional(condition)).unwrap_err();
        assert!(refusal.message.contains(complaint), "{refusal:?}");
    }
}

#[test]
fn a_definition_that_overrides_the_command_line_gives_a_warning() {
    let warnings = |directives: &str| {
        let input = Input {
            defines: ["N=4", "N=5", "F(x)=x"].map(str::to_owned).into(),
            ..Input::default()
        };
        let model = format!("{directives}\ninit {{ skip }}");
        load_with(&model, &input).unwrap().1.len()
    };
    assert_eq!(warnings("#define N 2"), 1);
    assert_eq!(warnings("#define N 5\n#define N 2\n#define F(x) -x"), 2);
    assert_eq!(warnings("#define N  5"), 0);
    assert_eq!(warnings("#ifndef N\n#define N 2\n#endif"), 0);
    assert_eq!(warnings("#undef N\n#define N 2"), 0);
}

#[test]
fn the_fields_of_a_receive_may_be_in_brackets() {
    let model = |receive: &str| {
        format!(
            "#define NONE (-1)
            chan c = [1] of {{ byte, int, int }};
            init {{ int a, b; c!1, 2, NONE; {receive} }}"
        )
    };
    for receive in [
        "c?a, b, NONE; assert(a == 1 && b == 2)",
        "c?a, (b, (NONE)); assert(b == 2)",
        "c??<_, (2), (b)>; assert(b == -1 && len(c) == 1)",
        "assert(c?[1(2, NONE)] && !c?[_, _, (1)])",
    ] {
        assert_eq!(answer(&model(receive), Goal::Safety), Answer::Holds);
    }
    assert_eq!(
        answer(&model("c?a, b, (1)"), Goal::Safety),
        Answer::Deadlock
    );
}

#[test]
fn embedded_c_that_only_prints_is_one_step() {
    let model = r#"c_decl { \#include <stdio.h>
        }
        byte x;
        inline log() { c_code { if (now.x > 1) { puts("x = 2;"); } else fflush(stdout); } }
        active proctype p() {
            byte y;
            c_code { printf("%d%%n %d\n", now.x + (1), Pp->y); }
            x = 1; log()
        }"#;
    assert_eq!(ask(&load(model).unwrap(), COUNT), (Answer::Holds, 5));
}

#[test]
fn embedded_c_that_may_do_more_is_refused() {
    for code in [
        "{ now.x = 1; }",
        r#"{ printf("%d", now.x++); }"#,
        r#"{ printf("%d", now.x += 2); }"#,
        r#"{ printf("%d", next()); }"#,
        r#"{ printf("ab%hhn", &now.x); }"#,
        r#"{ puts("a"); continue; }"#,
        r#"[now.x] { puts("a"); }"#,
        r#"{ puts("a"; }"#,
    ] {
        let refusal = load(&format!("byte x; init {{ c_code {code} }}")).unwrap_err();
        assert_eq!(refusal.code, "lasso::unsupported", "{code}");
    }
}
