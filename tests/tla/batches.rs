//! The short cuts that need many states before they are taken: batches, tests that are split by
//! element, and loops that are looked up by their inputs. `outcome` compares with plain evaluation.

use crate::support::{PLAIN, check, outcome};

/// Any set of ten notes can be sent, and each is first seen at another level.
const NOTES: &str = r"EXTENDS Naturals, FiniteSets
VARIABLES sent, mark
Note(n) == [id |-> n, after |-> n \div 2]
Init == sent = {Note(0)} /\ mark = 0
Send(n) == n <= 2 * Cardinality(sent) /\ sent' = sent \cup {Note(n)} /\ UNCHANGED mark
Next == (\E n \in 1..10 : Send(n)) \/ (mark' = 1 - mark /\ UNCHANGED sent)
";

fn with_invariant(invariant: &str) -> (i32, u64) {
    outcome(
        &format!("{NOTES}Inv == {invariant}"),
        "INIT Init NEXT Next INVARIANT Inv",
    )
}

#[test]
fn a_quantifier_over_a_set_of_bits_holds_only_if_each_instance_does() {
    let all = with_invariant("TRUE");
    assert_eq!(all.0, 0);
    assert_eq!(
        with_invariant(r"\A m \in sent : m.after < Cardinality(sent)"),
        all
    );
    assert_eq!(
        with_invariant(r"\A m \in sent \ {Note(0)} : 10 \div m.id > 0"),
        all
    );
    assert_eq!(
        with_invariant(r"\A m, k \in sent : m.id = k.id => m = k"),
        all
    );
    let late = r"\A m \in sent : m.id = 10 /\ mark = 1 => Cardinality(sent) < 11";
    assert_eq!(with_invariant(late), (12, 12));
    let pair = r"\A m, k \in sent : m.id + k.id = 19 => Cardinality(sent) < 10";
    assert_eq!(with_invariant(pair), (12, 10));
}

#[test]
fn an_error_in_one_instance_is_met() {
    let failing = r"\A m \in sent : m.id = 9 => 1 \div (10 - Cardinality(sent)) >= 0";
    assert_eq!(with_invariant(failing), (76, 10));
}

#[test]
fn the_inner_set_of_an_empty_quantifier_is_still_evaluated() {
    let units = r"EXTENDS Naturals
VARIABLES s, x, y
Init == s = {1} /\ x = 0 /\ y = 0
Next == \/ x < 40 /\ x' = x + 1 /\ UNCHANGED <<s, y>>
        \/ y < 40 /\ y' = y + 1 /\ UNCHANGED <<s, x>>
        \/ x + y = 80 /\ s' = {} /\ UNCHANGED <<x, y>>
Inv == \A e \in s, k \in (IF s = {} /\ x > y - 1 THEN 3 ELSE {x, y}) : e + k > 0";
    let (exit, length) = outcome(units, "INIT Init NEXT Next INVARIANT Inv");
    assert_eq!((exit, length), (76, 82));
}

#[test]
fn a_loop_is_looked_up_by_all_that_it_sees() {
    let units = r"EXTENDS Naturals, Sequences
VARIABLES asked, done
Init == asked = <<>> /\ done = <<>>
Ask == Len(asked) < 4 /\ UNCHANGED done /\ \E t \in 1..4 : asked' = Append(asked, [tx |-> t])
Do == /\ UNCHANGED asked
      /\ \E i \in DOMAIN asked : /\ \A j \in DOMAIN done : done[j] # asked[i].tx
                                 /\ done' = Append(done, asked[i].tx)
Next == Ask \/ Do";
    // For each list of up to four requests, each arrangement of some of its distinct values.
    let arrangements = [1, 2, 5, 16, 65];
    let lists_by_distinct_values = [1, 4 * 4, 12 + 36 + 84, 24 + 144, 24];
    let states = arrangements
        .iter()
        .zip(lists_by_distinct_values)
        .map(|(each, lists)| each * lists);
    let config = "INIT Init NEXT Next CHECK_DEADLOCK FALSE";
    assert_eq!(outcome(units, config), (0, states.sum()));
}

#[test]
fn an_input_that_a_loop_never_needs_may_have_no_value() {
    let units = r"EXTENDS Naturals, Sequences
VARIABLES q, s, x
Init == q = <<>> /\ s = <<>> /\ x = 0
Next == \/ x' = (x + 1) % 200 /\ UNCHANGED <<q, s>>
        \/ q = <<>> /\ q' = <<x % 3>> /\ s' = <<1, 2>> /\ UNCHANGED x
Inv == x >= 0 /\ (x = 500 \/ \A j \in DOMAIN s : s[j] + q[1] > 0)";
    assert_eq!(
        outcome(units, "INIT Init NEXT Next INVARIANT Inv"),
        (0, 800)
    );
}

const GRID: &str = r"EXTENDS Naturals
VARIABLES x, y
vars == <<x, y>>
Init == x \in 0..9 /\ y \in 0..9
Right == x' = (x + 1) % 12 /\ y' = y
Up == y' = (y + 1) % 12 /\ x' = x
Jump == x = 11 /\ x' = 0 /\ y' = y
Stay == UNCHANGED vars
Spec == Init /\ [][Stay \/ Up \/ Right]_vars
";

#[test]
fn a_step_counts_for_each_fair_action_that_has_it() {
    let units = format!(
        r"{GRID}Fair == Spec /\ WF_vars(Right)
Jumps == []<><<Jump>>_vars
JumpIsFair == Spec /\ WF_vars(Right) /\ SF_x(Jump)
Rises == []<>(y = 11)"
    );
    let exit = |config| outcome(&units, config).0;
    assert_eq!(exit("SPECIFICATION Fair PROPERTY Jumps"), 0);
    assert_eq!(exit("SPECIFICATION JumpIsFair PROPERTY Rises"), 13);
}

#[test]
fn states_outside_the_constraints_are_inspected_and_counted() {
    let units = format!(
        r"{GRID}Small == x < 11
Gentle == y' >= y
Inv == x + y < 22
Forwards == [][x' # 11 \/ y < 11]_vars"
    );
    let limits = "SPECIFICATION Spec CONSTRAINT Small ACTION_CONSTRAINT Gentle";
    assert_eq!(outcome(&units, limits), (0, 11 * 12));
    assert_eq!(outcome(&units, &format!("{limits} INVARIANT Inv")), (12, 5));
    assert_eq!(
        outcome(&units, &format!("{limits} PROPERTY Forwards")),
        (13, 5)
    );
    for flags in [&[], PLAIN] {
        let run = check(&units, limits, flags);
        let generated = format!("{} states generated", 100 + 3 * 11 * 12);
        assert!(run.stdout.contains(&generated), "{}", run.stdout);
    }
}

#[test]
fn a_conditional_property_is_decided_in_each_arm() {
    let units = |last| {
        format!(
            r"{GRID}Fair == Spec /\ WF_vars(Right)
Either == IF y = 0 THEN <>(x = 11) ELSE <>({last})"
        )
    };
    let exit = |last| outcome(&units(last), "SPECIFICATION Fair PROPERTY Either").0;
    assert_eq!((exit("x = 10"), exit("y = 0")), (0, 13));
}

#[test]
fn a_large_filter_gives_the_initial_states() {
    let units = r"EXTENDS Naturals
VARIABLE p
Init == p \in {c \in [a : 0..29, b : 0..29] : c.a + c.b = 29}
Next == UNCHANGED p";
    assert_eq!(outcome(units, "INIT Init NEXT Next"), (0, 30));
}

#[test]
fn a_new_set_has_its_old_elements_and_the_added_ones() {
    let units = format!(
        r"{NOTES}Both == /\ sent' = sent \cup {{Note(11)}} /\ Cardinality(sent) = 11
        /\ Note(11) \in sent' /\ Note(3) \in sent' /\ Note(12) \notin sent' /\ UNCHANGED mark
More == Next \/ Both"
    );
    let (exit, states) = with_invariant("TRUE");
    assert_eq!(outcome(&units, "INIT Init NEXT More"), (exit, states + 2));
}
