//! `--suggest-fairness`, judged by pasting what it prints.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use serde_json::Value;

use crate::support::{Folder, WEAK_ELECTION, column};

const CONFIG: &str = "SPECIFICATION Spec PROPERTY Goal CHECK_DEADLOCK FALSE";

fn lines(advice: &Value) -> Vec<String> {
    let lines = advice["lines"].as_array().unwrap().iter();
    lines
        .map(|line| line.as_str().unwrap().to_owned())
        .collect()
}

fn write_with(folder: &Folder, units: &str, fairness: &[String]) {
    let fairness = fairness.join("\n");
    folder.write_module(&format!(
        "{units}\nSpec ==\n/\\ Init /\\ [][Next]_<<x, y>>\n{fairness}"
    ));
}

/// Gives the advice, having checked any that can be pasted.
fn checked_advice(units: &str) -> Value {
    let folder = Folder::with_module("", CONFIG);
    write_with(&folder, units, &[]);
    let advice = folder.json("M --suggest-fairness")["advice"][0].take();
    let exit_with = |fairness: &[String]| {
        write_with(&folder, units, fairness);
        folder.run("M").exit
    };
    if advice["kind"] == "add" {
        let suggested = lines(&advice);
        assert_eq!(exit_with(&suggested), 0, "{units}\n{advice:#}");
        for (index, line) in suggested.iter().enumerate() {
            for weaker in [String::new(), line.replace("SF_", "WF_")] {
                let mut trial = suggested.clone();
                trial[index] = weaker;
                assert!(
                    trial == suggested || exit_with(&trial) == 13,
                    "{units}\n{trial:#?}"
                );
            }
        }
    }
    advice
}

fn random_units(random: &mut SmallRng) -> String {
    let mut action = |name: &str, from: &str| {
        let [first, second] = [(); 2].map(|()| random.random_range(0..4));
        let step = format!("x' = (x + {}) % 4", random.random_range(1..4));
        format!(r"{name} == x \in {{{from}, {first}, {second}}} /\ {step} /\ y' = y")
    };
    let actions = [action("A", "0"), action("B(n)", "n"), action("C", "3")].join("\n");
    let goals = [
        "[]<>(x = 2)",
        "x = 1 ~> x = 0",
        "<>(x = 3 /\\ y)",
        "[]<>(x = 1 /\\ ~y)",
    ];
    let goal = goals[random.random_range(0..goals.len())];
    format!(
        r"VARIABLES x, y
Init == x = 0 /\ y = FALSE
{actions}
Flip == y' = ~y /\ x' = x
Next == A \/ C \/ Flip \/ \E n \in 1..2 : B(n)
Goal == {goal}"
    )
}

#[test]
fn pasted_fairness_suffices_and_none_of_it_can_be_dropped_or_weakened() {
    let advice = |seed| checked_advice(&random_units(&mut SmallRng::seed_from_u64(seed)));
    let all = Value::from_iter((0..40).map(advice));
    let count = |kind| {
        column(&all, "kind")
            .iter()
            .filter(|it| **it == kind)
            .count()
    };
    assert!(count("add") >= 8 && count("hopeless") >= 8, "{all:#}");
    assert!(["WF_", "SF_"].iter().all(|it| all.to_string().contains(it)));
}

#[test]
fn actions_are_spelt_in_the_words_of_the_place_where_they_are_pasted() {
    let units = r"VARIABLES x, y
Init == x = {} /\ y = 0
Send(from, to) == y = 0 /\ x' = x \cup {from + to} /\ y' = y
Take(m) == y = 0 /\ x = 2..4 /\ m = 3 /\ x' = x \ {m} /\ y' = 1
Pair(a, b) == y = 1 /\ y' = a + b /\ x' = x
Node(self) == (\E n \in 1..2 : Send((self), n)) \/ \E m \in x : Take(m)
Next ==
    \/ \E n \in 0..1 : Node(n + 1)
    \/ \E <<a, b>> \in {<<1, 1>>} : Pair(a, b)
    \/ /\ y = 2   \* The last step has no name.
       /\ \/ y' = 3
          \/ y' = 4
       /\ x' = x
Goal == <>(y > 2)";
    insta::assert_snapshot!(lines(&checked_advice(units)).join("\n"));
}

#[test]
fn a_fault_of_the_protocol_comes_with_a_lasso_that_is_fair_to_every_action() {
    let folder = Folder::new();
    let deference = r#"/\ \A m \in Nodes \ {n} : role[m] # "candidate"
    /\ holder' = n"#;
    folder.edit("LeaseElection.tla", r"/\ holder' = n", deference);
    let results = folder.json(&format!("{WEAK_ELECTION} -deadlock --suggest-fairness"));
    assert_eq!(results["advice"][0]["kind"], "hopeless");
    assert_eq!(
        results["counterexamples"][1]["neglected"],
        Value::Array(Vec::new())
    );
}

#[test]
fn a_property_that_holds_names_what_it_can_do_without() {
    let folder = Folder::new();
    let generous = r"SF_vars(Tick) /\ \A n \in Nodes : WF_vars(Crash(n))";
    folder.edit("LeaseElection.tla", "WF_vars(Tick)", generous);
    let run = folder.run("LeaseElection --suggest-fairness");
    insta::assert_snapshot!(run.stdout.split("\n\n").next().unwrap());
}

#[test]
fn promela_gets_flags_that_name_processes() {
    let folder = Folder::new();
    let model = "LeaseElection.pml --ltl elected";
    let results = folder.json(&format!("{model} --suggest-fairness"));
    assert_eq!(lines(&results["advice"][0]), ["--fair strong:0,2"]);
    for (flags, exit) in [
        ("--fair strong:0,2", 0),
        ("--fair strong:0", 13),
        ("--fair weak --fair strong:2", 13),
        ("--fair strong:9", 151),
        ("--fair strong:", 255),
    ] {
        assert_eq!(
            folder.run(&format!("{model} {flags}")).exit,
            exit,
            "{flags}"
        );
    }
    let lossy = folder.json("Relay.pml --suggest-fairness");
    assert_eq!(lossy["advice"][0]["kind"], "hopeless");
}
