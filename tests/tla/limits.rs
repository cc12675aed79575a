//! What is too deep or too large is refused, with the limit named.

use crate::support::check;

fn is_refused(units: &str, limit: &str) {
    let run = check(&format!("EXTENDS Naturals, FiniteSets\n{units}"), "", &[]);
    assert!(matches!(run.exit, 150 | 152), "{run:?}");
    assert!(run.complaint().contains(limit), "{}", run.stderr);
}

#[test]
fn runaway_recursion() {
    is_refused(
        "RECURSIVE Up(_)\nUp(n) == Up(n + 1)\nASSUME Up(0)",
        "500000 deep",
    );
}

#[test]
fn huge_sets() {
    is_refused(
        r"ASSUME \E s \in SUBSET (1..60) : 61 \in s",
        "the first 16777216 elements",
    );
    is_refused(
        r"ASSUME Cardinality({n + 1 : n \in 1..10^9}) > 0",
        "5000000 elements",
    );
}

#[test]
fn absurd_nesting() {
    let (open, close) = ("(".repeat(100_000), ")".repeat(100_000));
    is_refused(&format!("ASSUME {open}TRUE{close}"), "limit of");
}

#[test]
fn overflow_is_an_error() {
    let run = check("EXTENDS Naturals\nASSUME 2^62 + 2^62 > 0", "", &[]);
    assert_eq!(run.exit, 10);
    assert!(run.complaint().contains("64 bits"), "{}", run.stderr);
}
