//! A system for each method of the prover, and the certificates of earlier releases.

use lasso_its_checker::{Argument, check};

use crate::support::{ask_lean, program, verdict};

const TERMINATING: [(&str, &str); 17] = [
    (
        "irreversible case",
        "s(x,n,t) -> s(x,n+1,u) :|: t = 0 && u > 0  s(x,n,t) -> s(x,n,t-1) :|: t > 0 && n < x",
    ),
    (
        "descent by inequalities",
        "s(x,y) -> s(u,v) :|: 0 <= u && u < y && 0 <= v && v <= x",
    ),
    (
        "lexicographic",
        "s(x,y) -> s(x-1,z) :|: x > 0  s(x,y) -> s(x,y-1) :|: y > 0",
    ),
    ("phases", "s(x,y,z) -> s(x+y,y+z,z-1) :|: x > 0"),
    (
        "invariant",
        "s(x,y) -> a(x,1)  a(x,y) -> a(x-y,y+1) :|: x > 0",
    ),
    (
        "conserved sum",
        "s(i,j,n) -> a(0,2*n,n) :|: n >= 0  a(i,j,n) -> a(i+1,j-2,n) :|: i < n
      a(i,j,n) -> b(i,j,n) :|: i >= n  b(i,j,n) -> b(i,j,n) :|: j != 0",
    ),
    (
        "inner loop",
        "s(x,y) -> a(x-1,x) :|: x > 0  a(x,y) -> a(x-1,y-1) :|: y > 0  a(x,y) -> s(x,y)",
    ),
    ("rounding", "s(x) -> s(y) :|: x > 0 && 2*y <= x"),
    ("parity", "s(x) -> s(x) :|: x = 2*y && x = 2*z + 1"),
    ("cases", "s(x,d) -> s(x+d,d) :|: x > 0 && x < 100 && d != 0"),
    (
        "size change",
        "s(x,y) -> s(y-1,x-1) :|: x > 0 && y > 0  s(x,y) -> s(x-1,x-1) :|: x > 0 && y > 0",
    ),
    (
        "minimum",
        "s(x,y) -> s(x-1,z) :|: 0 < x && x < y  s(x,y) -> s(z,y-1) :|: 0 < y && y <= x",
    ),
    ("square", "s(x,y) -> s(x-y^2-1,y) :|: x > 0"),
    ("growth", GROWTH),
    (
        "closed form",
        "s(x,y,z) -> s(-2*x,3*y-2*z^3,z) :|: x^2 + z^5 < y && x != 0",
    ),
    (
        "remainder",
        "s(a,b) -> s(b,r) :|: b > 0 && a = q*b + r && 0 <= r && r < b",
    ),
    (
        "known values",
        "s(x) -> a(7)  a(x) -> a(y) :|: x > 1 && x = 2*y  a(x) -> a(3*x+1) :|: x > 1 && x = 2*y+1",
    ),
];

const DIVERGING: [(&str, &str); 7] = [
    ("repetition", "s(x,y) -> s(y,x) :|: x != y"),
    ("drift", "s(x) -> s(y) :|: y > x"),
    ("recurrent set", "s(x,y) -> s(x+y,2*y) :|: x > 0 && y > 0"),
    ("products", "s(x) -> s(x*x) :|: x > 1"),
    ("long stem", LONG_STEM),
    (
        "nested stem",
        "s(i,j) -> a(0,0)  a(i,j) -> a(i,j+1) :|: j < 5000
      a(i,j) -> a(i+1,0) :|: j >= 5000 && i < 5000  a(i,j) -> a(i,j) :|: i = 5000",
    ),
    (
        "longer laps",
        "s(x,y) -> a(1,0)  a(x,y) -> a(x,y-1) :|: y > 0  a(x,y) -> a(x+1,x) :|: y = 0",
    ),
];

const GROWTH: &str = "s(x,y) -> s(2*x,3*y) :|: x > y && y > 0";
const LONG_STEM: &str = "s(x) -> a(0)  a(x) -> a(x+1) :|: x < 10^30  a(x) -> a(x) :|: x = 10^30";

/// These files never change.
const SAVED: [(&str, bool, &[u8]); 2] = [
    (GROWTH, true, include_bytes!("saved/growth-1.cert")),
    (LONG_STEM, false, include_bytes!("saved/long-stem-1.cert")),
];

fn certificates() -> Vec<(bool, Vec<u8>)> {
    let cases = TERMINATING
        .iter()
        .map(|it| (it, true))
        .chain(DIVERGING.iter().map(|it| (it, false)));
    let prove = |((name, rules), expected): (&(&str, &str), bool)| {
        let found = verdict(&program(rules).system, u32::MAX);
        let (terminates, certificate) = found.unwrap_or_else(|| panic!("no answer for {name}"));
        assert_eq!(terminates, expected, "{name}");
        (terminates, certificate.bytes().to_vec())
    };
    cases.map(prove).collect()
}

#[test]
fn each_method_settles_its_system_and_does_so_the_same_way_each_time() {
    assert_eq!(certificates(), certificates());
}

#[test]
fn saved_certificates_are_accepted_for_their_own_systems_only() {
    for (rules, terminates, bytes) in SAVED {
        let certificate = check(&program(rules).system, bytes.to_vec()).unwrap();
        assert_eq!(
            matches!(certificate.argument(), Argument::Terminates(_)),
            terminates
        );
        assert!(check(&program("s(x) -> s(x)").system, bytes.to_vec()).is_err());
    }
}

#[test]
#[ignore = "needs Lean"]
fn lean_accepts_new_and_saved_certificates() {
    let saved = SAVED.map(|(_, terminates, bytes)| (terminates, bytes.to_vec()));
    let (answers, all): (Vec<_>, Vec<_>) = certificates().into_iter().chain(saved).unzip();
    assert_eq!(
        ask_lean(&all),
        Vec::from_iter(answers.into_iter().map(Some))
    );
}
