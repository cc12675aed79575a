//! The slips that TLC warns of.

use crate::support::check;

const SLIPS: &str = r"VARIABLES tally, bit
Init == tally = [count |-> 0] /\ bit = TRUE
Next == tally' = [tally EXCEPT !.cuont = 1] /\ bit' = ~bit
Spec == Init /\ [][Next]_tally
IsSet == bit";
const CONFIG: &str = "SPECIFICATION Spec PROPERTY IsSet";
const WARNINGS: [&str; 3] = [
    "this `EXCEPT` has changed nothing",
    "the subscript of the next-state action omits `bit`",
    "`IsSet` is checked only in the initial states",
];

#[test]
fn each_slip_is_named_once() {
    let complaint = check(SLIPS, CONFIG, &[]).complaint();
    for warning in WARNINGS {
        assert_eq!(complaint.matches(warning).count(), 1, "{complaint}");
    }
    assert_eq!(check(SLIPS, CONFIG, &["--no-warnings"]).complaint(), "");
}

#[test]
fn an_editor_finds_warnings_on_standard_output() {
    let stdout = check(SLIPS, CONFIG, &["-tool"]).stdout;
    let messages = Vec::from_iter(stdout.split("@!@!@STARTMSG "));
    for warning in WARNINGS {
        let message = messages.iter().find(|it| it.contains(warning));
        assert!(message.unwrap().contains(":3 @!@!@"), "{stdout}");
    }
}
