//! The `-tool` protocol: its codes come in the order in which TLC sends them.

use crate::support::{Run, check};

const LAMP: &str = r"EXTENDS Naturals
VARIABLE x
Init == x = 0
Next == x' = 1 - x
Once == x = 0 /\ x' = 1
Broken == x' = <<1>>[x + 1]
Lazy == Init /\ [][Next]_x
Fair == Lazy /\ WF_x(Next)
Off == x = 0
Lit == <>(x = 1)
Stays == <>[](x = 1)";
const START: &str = "2262:0 2187:0 2220:0 2219:0 2185:0";
const END: &str = "2200:0 2199:0 2194:0 2186:0";

fn codes(run: &Run) -> String {
    let code = |line| str::strip_prefix(line, "@!@!@STARTMSG ")?.strip_suffix(" @!@!@");
    let mut codes = Vec::from_iter(run.stdout.lines().filter_map(code));
    assert_eq!(codes.len(), run.stdout.matches("@!@!@ENDMSG").count());
    codes.dedup();
    codes.join(" ")
}

#[test]
fn each_outcome_has_its_codes() {
    let lasso = "2200:0 2192:0 2116:1 2264:1 2217:4";
    for (config, middle) in [
        (
            "SPECIFICATION Fair PROPERTY Lit",
            "2200:0 2192:0 2267:0 2193:0",
        ),
        ("SPECIFICATION Fair INVARIANT Off", "2110:1 2121:1 2217:4"),
        ("INIT Init NEXT Once", "2114:1 2121:1 2217:4"),
        ("INIT Init NEXT Broken", "1000:1 2121:1 2217:4"),
        (
            "SPECIFICATION Fair PROPERTY Stays",
            &format!("{lasso} 2122:4 2267:0"),
        ),
        (
            "SPECIFICATION Lazy PROPERTY Lit",
            &format!("{lasso} 2218:4 2267:0"),
        ),
    ] {
        let expected = format!("{START} 2189:0 2190:0 {middle} {END}");
        assert_eq!(
            codes(&check(LAMP, config, &["-tool"])),
            expected,
            "{config}"
        );
    }
}

#[test]
fn the_editors_own_command_line_gets_coverage() {
    let line = "-tool -modelcheck -fp 17 -dumptrace tlc M_trace.tlc -workers 1 -coverage 1";
    let run = check(
        LAMP,
        "INIT Init NEXT Next",
        &Vec::from_iter(line.split(' ')),
    );
    let middle = "2189:0 2190:0 2193:0 2201:0 2773:0 2772:0 2202:0";
    assert_eq!(codes(&run), format!("{START} {middle} {END}"));
}

#[test]
fn a_lasso_is_numbered_as_the_editor_expects() {
    let run = check(LAMP, "SPECIFICATION Fair PROPERTY Stays", &["-tool"]);
    let step = "<Next line 5, col 9 to line 5, col 18 of module M>";
    assert!(
        run.stdout.contains(&format!("\n2: {step}\nx = 1\n")),
        "{}",
        run.stdout
    );
    assert!(
        run.stdout
            .contains(&format!("\n1: Back to state: {step}\n"))
    );
}

#[test]
fn faulty_modules_are_reported_in_sanys_words() {
    for (units, words) in [
        ("A == (1", "***Parse Error***"),
        (
            "A == y",
            "*** Errors: 1\n\nline 2, col 6 to line 2, col 6 of module M",
        ),
    ] {
        let run = check(units, "", &["-tool"]);
        assert_eq!(codes(&run), format!("{START} 3002:1 2186:0"));
        assert!(run.stdout.contains(words), "{}", run.stdout);
    }
}
