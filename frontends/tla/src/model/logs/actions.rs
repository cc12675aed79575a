//! The actions that a log may name, and what the text tells about the way from `Next` to each.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{Code, DefinitionId, Level, Op, Program};

/// How many calls a bound variable is followed through.
const MAX_CALLS: usize = 16;

/// The index of a name in a [`NamedActions`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ActionName(usize);

/// What becomes of a bound variable on the ways to an action.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    NoWay,
    /// On every way, it is the argument with this index.
    Argument(usize),
    Unknown,
}

impl Flow {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::NoWay, only) | (only, Self::NoWay) => only,
            _ if self == other => self,
            _ => Self::Unknown,
        }
    }
}

/// The operands that may make a step, or a part of one, with their indices.
fn action_operands(code: &'static Code) -> impl Iterator<Item = (usize, &'static Code)> {
    let counts = move |&(index, operand): &(usize, &Code)| {
        let is_last = index + 1 == code.args.len();
        let is_in_place = match code.op {
            Op::And | Op::Or | Op::Let(_) | Op::Call { .. } | Op::CallParameter(_) => true,
            Op::Lambda(_) => true,
            Op::If | Op::Case => index % 2 == 1 || is_last,
            Op::Exists | Op::Implies => is_last,
            Op::Square | Op::Angle => index == 0,
            _ => false,
        };
        is_in_place && operand.facts.level == Level::Action
    };
    code.args.iter().enumerate().filter(counts)
}

pub fn callee(code: &Code) -> Option<DefinitionId> {
    match code.op {
        Op::Call { callee, .. } | Op::Named(_, callee) => Some(callee),
        _ => None,
    }
}

/// The definitions that the code uses as actions, at any depth, outermost first.
fn actions_in(program: &'static Program, code: &'static Code) -> Vec<DefinitionId> {
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![code]);
    while let Some(code) = pending.pop() {
        if let Some(id) =
            callee(code).filter(|&id| code.facts.level == Level::Action && seen.insert(id))
        {
            found.push(id);
            pending.push(&program.definition(id).body);
        }
        let first = pending.len();
        pending.extend(action_operands(code).map(|(_, operand)| operand));
        pending[first..].reverse();
    }
    found
}

pub struct NamedActions {
    program: &'static Program,
    /// Several definitions may have one name, as an instance's and its replacement do.
    by_name: IndexMap<&'static str, Vec<DefinitionId>>,
    reaches: FxHashMap<(*const Code, ActionName), bool>,
    flows: FxHashMap<(*const Code, ActionName), Flow>,
}

impl NamedActions {
    pub fn new(program: &'static Program, roots: &[&'static Code]) -> Self {
        let mut by_name = IndexMap::<_, Vec<_>>::new();
        for id in roots.iter().flat_map(|root| actions_in(program, root)) {
            let name = &program.definition(id).name;
            by_name
                .entry(name.rsplit('!').next().unwrap_or(name))
                .or_default()
                .push(id);
        }
        Self {
            program,
            by_name,
            reaches: FxHashMap::default(),
            flows: FxHashMap::default(),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.by_name.keys().copied()
    }

    pub fn find(&self, name: &str) -> Option<ActionName> {
        let own = name.rsplit('!').next()?;
        self.by_name.get_index_of(own).map(ActionName)
    }

    pub fn parameters(
        &self,
        action: ActionName,
    ) -> impl ExactSizeIterator<Item = &'static str> + use<> {
        let definition = self.program.definition(self.by_name[action.0][0]);
        definition.parameters.iter().map(|(name, _)| name.as_str())
    }

    pub fn is_call_of(&self, code: &Code, action: ActionName) -> bool {
        callee(code).is_some_and(|id| self.by_name[action.0].contains(&id))
    }

    /// Whether the code uses the action, other than through a parameter of its own.
    pub fn reaches(&mut self, code: &'static Code, action: ActionName) -> bool {
        let (program, wanted) = (self.program, &self.by_name[action.0]);
        let find = || {
            actions_in(program, code)
                .iter()
                .any(|id| wanted.contains(id))
        };
        *self.reaches.entry((code, action)).or_insert_with(find)
    }

    /// For a `\E`: the argument of the action that its variable is, on every way there.
    pub fn argument_bound_by(
        &mut self,
        exists: &'static Code,
        action: ActionName,
    ) -> Option<usize> {
        let flow = match self.flows.get(&(exists as _, action)) {
            Some(&known) => known,
            None => self.flow(&exists.args[1], 0, action, MAX_CALLS),
        };
        self.flows.insert((exists, action), flow);
        match flow {
            Flow::Argument(index) => Some(index),
            Flow::NoWay | Flow::Unknown => None,
        }
    }

    fn flow(&mut self, code: &'static Code, local: u32, action: ActionName, calls: usize) -> Flow {
        if !self.reaches(code, action) {
            return Flow::NoWay;
        }
        let count = code.args.len();
        let Some(id) = callee(code) else {
            let operands = action_operands(code).map(|(index, operand)| {
                self.flow(
                    operand,
                    local + code.op.locals_bound(index, count),
                    action,
                    calls,
                )
            });
            return operands.fold(Flow::NoWay, Flow::and);
        };
        let is_local =
            |arg: &Code| matches!(arg.op, Op::Local(it) | Op::Parameter(it) if it == local);
        let is_global = matches!(code.op, Op::Call { outer: None, .. });
        match code.args.iter().position(is_local) {
            Some(index) if self.is_call_of(code, action) => Flow::Argument(index),
            Some(index) if is_global && calls > 0 && action_operands(code).next().is_none() => {
                let body = &self.program.definition(id).body;
                self.flow(body, (count - 1 - index) as u32, action, calls - 1)
            }
            _ => Flow::Unknown,
        }
    }
}
