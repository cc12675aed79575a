//! Reads a transition system that is given state by state.

use lasso_diagnostics::{FileId, Problem, Sources};
use lasso_engine::graph::{Edge, Graph, LabelId, StateId};
use lasso_engine::model::atoms::{Atom, AtomSet};

use crate::lines::{Piece, header, lines};
use crate::names::Names;

#[derive(Clone, Debug)]
pub struct TransitionSystem {
    /// A state without successors has been given a loop.
    pub graph: Graph,
    pub names: Names,
}

pub fn parse_system(sources: &Sources, file: FileId) -> Result<TransitionSystem, Problem> {
    let lines = lines(sources, file);
    let (first, [state_count, transition_count], rest) = header(
        &lines,
        "the numbers of states and of transitions",
        sources,
        file,
    )?;
    let expected = 3 + transition_count + state_count;
    if rest.len() != expected {
        let message = format!(
            "expected {expected} lines after the first, found {}",
            rest.len()
        );
        return Err(first.problem(message, "states and transitions").help(
            "there is one line each for the initial states, the actions and the propositions, \
             then one for each transition, then one for each state",
        ));
    }
    let (initial, propositions) = (rest[0], rest[2]);
    let (transitions, labels) = rest[3..].split_at(transition_count);
    let state = |field: Piece<'_>| field.index(state_count, "state").map(StateId);

    let mut graph = Graph::default();
    graph.initial = initial.fields().map(state).collect::<Result<_, _>>()?;
    let names = declare(propositions)?;
    let mut successors = vec![Vec::new(); state_count];
    for line in transitions {
        let [source, _action, target] = line.exactly("`from action to`")?;
        successors[state(source)?.0 as usize].push(state(target)?);
    }
    for (number, (&line, mut targets)) in (0..).zip(labels.iter().zip(successors)) {
        if targets.is_empty() {
            targets.push(StateId(number));
        }
        let label = graph.state_labels.intern(&true_atoms(line, &names)?);
        let edges = targets.into_iter().map(|target| Edge {
            target,
            label: LabelId::EMPTY,
        });
        graph.push_state(label, edges);
    }
    Ok(TransitionSystem { graph, names })
}

fn declare(line: Piece<'_>) -> Result<Names, Problem> {
    let mut names = Names::default();
    for field in line.fields() {
        if names.find(field.text).is_some() {
            let message = format!("the proposition `{}` is declared twice", field.text);
            return Err(field.problem(message, "declared again"));
        }
        names.add(field.text);
    }
    names.close();
    Ok(names)
}

fn true_atoms(line: Piece<'_>, names: &Names) -> Result<AtomSet, Problem> {
    if line.text == "-1" {
        return Ok(AtomSet::new());
    }
    line.fields()
        .map(|field| field.index(names.iter().len(), "proposition").map(Atom))
        .collect()
}
