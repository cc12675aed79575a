//! What can be told of a model's variables and channels from its text alone.

use std::collections::{BTreeMap, HashSet};

use lasso_promela::Program;
use lasso_promela::program::{Action, Expr, Field, Initial, Meaning, Place, VariableId};

/// The elements of a longer array may have any values.
const MAX_ELEMENTS: u32 = 16;

pub struct Survey {
    /// The global numbers that have a literal as their initial value, and are never assigned.
    pub constants: Vec<VariableId>,
    /// The index of each channel variable's type. It is empty unless every send and receive names a
    /// global channel directly, since a copy could stand for any of them.
    pub channels: BTreeMap<VariableId, usize>,
}

pub fn is_tracked(program: &Program, id: VariableId) -> bool {
    let variable = &program.variables[id];
    variable.elements() <= MAX_ELEMENTS && variable.scalar.meaning != Meaning::Channel
}

pub fn channel(action: &Action) -> Option<&Place> {
    match action {
        Action::Send { channel, .. } => Some(channel),
        Action::Receive { pattern, .. } => Some(&pattern.channel),
        _ => None,
    }
}

fn assigned(action: &Action) -> Vec<VariableId> {
    match action {
        Action::Assign(place, _) | Action::Run { result: place, .. } => {
            Vec::from_iter(place.as_ref().map(|it| it.variable))
        }
        Action::Reset(variable, _) => vec![*variable],
        Action::Receive { pattern, .. } => {
            Vec::from_iter(pattern.fields.iter().filter_map(|it| match it {
                Field::Store(place) => Some(place.variable),
                _ => None,
            }))
        }
        _ => Vec::new(),
    }
}

impl Survey {
    pub fn of(program: &Program) -> Self {
        let actions = program.statements.iter().map(|it| &it.action);
        let written = HashSet::<_>::from_iter(actions.clone().flat_map(assigned));
        let (mut constants, mut channels) = (Vec::new(), BTreeMap::new());
        for initializer in program
            .initializers
            .iter()
            .filter(|it| !written.contains(&it.variable))
        {
            let variable = &program.variables[initializer.variable];
            let is_number = matches!(variable.scalar.meaning, Meaning::Signed | Meaning::Unsigned);
            let is_plain = matches!(variable.path[..], [(_, None)]) && variable.scalar.bits > 1;
            match &initializer.initial {
                Initial::Channel(kind) if variable.elements() <= MAX_ELEMENTS => {
                    channels.insert(initializer.variable, *kind);
                }
                Initial::Values(values)
                    if is_number && is_plain && matches!(values[..], [Expr::Constant(_)]) =>
                {
                    constants.push(initializer.variable);
                }
                _ => {}
            }
        }
        if !actions
            .filter_map(channel)
            .all(|it| channels.contains_key(&it.variable))
        {
            channels.clear();
        }
        Self {
            constants,
            channels,
        }
    }
}
