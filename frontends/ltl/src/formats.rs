//! Writes automata and words for people and for other tools.

use itertools::Itertools;
use lasso_engine::automata::{Automaton, Cube, Transition, Word};
use lasso_engine::model::atoms::{Atom, AtomSet};

use crate::names::{Names, quoted};

/// How one format spells the label of a transition.
struct Spelling<'a> {
    truth: &'a str,
    and: &'a str,
    or: &'a str,
    atom: &'a dyn Fn(Atom) -> String,
}

impl Spelling<'_> {
    fn label(&self, cubes: &[Cube]) -> String {
        cubes.iter().map(|cube| self.cube(cube)).join(self.or)
    }

    fn cube(&self, cube: &Cube) -> String {
        if cube.is_empty() {
            return self.truth.to_owned();
        }
        let sign = |value: bool| if value { "" } else { "!" };
        cube.iter()
            .map(|&(atom, value)| sign(value).to_owned() + &(self.atom)(atom))
            .join(self.and)
    }
}

fn marks(transition: &Transition) -> String {
    match &transition.marks[..] {
        [] => String::new(),
        marks => format!(" {{{}}}", marks.iter().join(" ")),
    }
}

/// The Hanoi Omega-Automata format, version 1.
pub fn hoa(automaton: &Automaton, names: &Names) -> String {
    let spelling = Spelling {
        truth: "t",
        and: "&",
        or: " | ",
        atom: &|atom| atom.0.to_string(),
    };
    let count = automaton.mark_count;
    let all_marks = (0..count).map(|mark| format!("Inf({mark})")).join("&");
    let (kind, acceptance) = match count {
        0 => ("all".to_owned(), "t".to_owned()),
        1 => ("Buchi".to_owned(), all_marks),
        _ => (format!("generalized-Buchi {count}"), all_marks),
    };
    let propositions = names
        .iter()
        .map(|name| format!(" {}", quoted(name)))
        .join("");
    let mut lines = vec![
        "HOA: v1".to_owned(),
        format!("States: {}", automaton.states.len()),
        "Start: 0".to_owned(),
        format!("AP: {}{propositions}", names.iter().len()),
        format!("acc-name: {kind}"),
        format!("Acceptance: {count} {acceptance}"),
        "properties: trans-labels explicit-labels trans-acc".to_owned(),
        "--BODY--".to_owned(),
    ];
    for (state, transitions) in automaton.states.iter().enumerate() {
        lines.push(format!("State: {state}"));
        lines.extend(transitions.iter().map(|transition| {
            let label = spelling.label(&transition.label);
            format!("[{label}] {}{}", transition.target, marks(transition))
        }));
    }
    lines.join("\n") + "\n--END--\n"
}

/// For Graphviz. Marks follow the labels, in braces.
pub fn dot(automaton: &Automaton, names: &Names) -> String {
    // Graphviz reads `&lt;` and the like as entities even in plain labels.
    let atom = |atom| names.spelt(atom).replace('&', "&amp;");
    let spelling = Spelling {
        truth: "true",
        and: " & ",
        or: " | ",
        atom: &atom,
    };
    let acceptance = match automaton.mark_count {
        0 => "every run accepts".to_owned(),
        count => format!("accepts if each of {{{}}} recurs", (0..count).join(" ")),
    };
    let mut lines = vec![
        "digraph automaton {".to_owned(),
        "  rankdir=LR".to_owned(),
        format!("  label={}", quoted(&acceptance)),
        "  node [shape=circle]".to_owned(),
        "  start [shape=point]".to_owned(),
        "  start -> 0".to_owned(),
    ];
    for (state, transitions) in automaton.states.iter().enumerate() {
        lines.extend(transitions.iter().map(|transition| {
            let label = spelling.label(&transition.label) + &marks(transition);
            format!(
                "  {state} -> {} [label={}]",
                transition.target,
                quoted(&label)
            )
        }));
    }
    lines.join("\n") + "\n}\n"
}

/// A Promela claim that matches the words of a Büchi automaton whose mark belongs to states.
/// Each atom's name becomes an expression.
pub fn never_claim(buchi: &Automaton, names: &Names) -> String {
    let atom = |atom| format!("({})", names.get(atom));
    let spelling = Spelling {
        truth: "1",
        and: " && ",
        or: " || ",
        atom: &atom,
    };
    let name = |state: usize| {
        let accepts = buchi.states[state]
            .iter()
            .any(|transition| !transition.marks.is_empty());
        format!("{}_S{state}", if accepts { "accept" } else { "T0" })
    };
    let state_names: Vec<String> = (0..buchi.states.len()).map(name).collect();
    let mut lines = vec!["never {".to_owned()];
    for (name, transitions) in state_names.iter().zip(&buchi.states) {
        lines.push(format!("{name}:"));
        if transitions.is_empty() {
            lines.push("  false;".to_owned());
            continue;
        }
        lines.push("  if".to_owned());
        lines.extend(transitions.iter().map(|transition| {
            let label = spelling.label(&transition.label);
            format!("  :: ({label}) -> goto {}", state_names[transition.target])
        }));
        lines.push("  fi;".to_owned());
    }
    lines.join("\n") + "\n}\n"
}

/// As Spot writes words: `a & !b; cycle{!a & b}`.
pub fn word(word: &Word, names: &Names) -> String {
    let spelling = Spelling {
        truth: "1",
        and: " & ",
        or: "",
        atom: &|atom| names.spelt(atom),
    };
    let letter = |letter: &AtomSet| {
        let atoms = (0..names.iter().len() as u32).map(Atom);
        spelling.cube(&atoms.map(|atom| (atom, letter.contains(atom))).collect())
    };
    let cycle = format!("cycle{{{}}}", word.cycle.iter().map(letter).join("; "));
    word.stem.iter().map(letter).chain([cycle]).join("; ")
}
