//! What the variables stand for at one point of an evaluation.

use smallvec::SmallVec;

use super::heap::Heap;
use crate::code::{InstanceId, Program, VariableId};
use crate::value::Value;

/// Which variables have values when an evaluation begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// None, and effects are errors: this finds out whether something is a constant.
    Trial,
    /// None: the unprimed variables are the unknowns.
    Initial,
    /// The unprimed ones: the primed variables are the unknowns.
    State,
    /// Both.
    Pair,
}

/// A value for each variable, or [`Value::NONE`].
pub type Assignment<'a> = SmallVec<[Value<'a>; 16]>;

/// What the variables stood for before another step took their place.
struct OuterStep<'a> {
    id: usize,
    /// `None` if the other step starts from the same state.
    current: Option<Assignment<'a>>,
    next: Assignment<'a>,
    open: Option<InstanceId>,
    primed: bool,
}

pub struct Variables<'a> {
    program: &'static Program,
    mode: Mode,
    /// The number of states on the way to the current one.
    level: u32,
    current: Vec<Value<'a>>,
    next: Vec<Value<'a>>,
    /// Whether variables read `next`: under a prime, and throughout `Init`.
    primed: bool,
    /// The instance whose `ENABLED` is being evaluated, if any is.
    open: Option<InstanceId>,
    /// Whether that is the `ENABLED` of some `<<A>>_v`.
    is_in_fairness: bool,
    /// The steps that `ENABLED` and `\cdot` have set aside, outermost first.
    outer_steps: Vec<OuterStep<'a>>,
    /// Identifies the step that the variables now stand for. The outermost one is 0.
    step: usize,
}

pub struct SavedVariables<'a> {
    mode: Mode,
    current: Vec<Value<'a>>,
    next: Vec<Value<'a>>,
    primed: bool,
    open: Option<InstanceId>,
}

impl<'a> Variables<'a> {
    pub fn new(program: &'static Program) -> Self {
        Self {
            program,
            mode: Mode::Trial,
            level: 0,
            current: vec![Value::NONE; program.variables.len()],
            next: vec![Value::NONE; program.variables.len()],
            primed: false,
            open: None,
            is_in_fairness: false,
            outer_steps: Vec::new(),
            step: 0,
        }
    }

    /// Leaves nothing but views.
    #[inline]
    pub fn reset(&mut self, mode: Mode) {
        (self.mode, self.primed) = (mode, mode == Mode::Initial);
        (self.open, self.step) = (None, 0);
        self.outer_steps.clear();
        let roots = self.program.root_variables;
        let has_values = [matches!(mode, Mode::State | Mode::Pair), mode == Mode::Pair];
        for (values, primed) in [(&mut self.current, false), (&mut self.next, true)] {
            values.fill(Value::NONE);
            if has_values[usize::from(primed)] {
                for (slot, value) in (0..).zip(&mut values[..roots]) {
                    *value = Value::view(slot, primed);
                }
            }
        }
    }

    pub fn save(&self) -> SavedVariables<'a> {
        SavedVariables {
            mode: self.mode,
            current: self.current.clone(),
            next: self.next.clone(),
            primed: self.primed,
            open: self.open,
        }
    }

    pub fn restore(&mut self, saved: SavedVariables<'a>) {
        (self.current, self.next) = (saved.current, saved.next);
        (self.mode, self.primed, self.open) = (saved.mode, saved.primed, saved.open);
    }

    #[inline]
    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn replace_mode(&mut self, mode: Mode) -> Mode {
        std::mem::replace(&mut self.mode, mode)
    }

    #[inline]
    pub fn level(&self) -> u32 {
        self.level
    }

    #[inline]
    pub fn set_level(&mut self, level: u32) {
        self.level = level;
    }

    #[inline]
    pub fn is_primed(&self) -> bool {
        self.primed
    }

    #[inline]
    pub fn replace_primed(&mut self, primed: bool) -> bool {
        std::mem::replace(&mut self.primed, primed)
    }

    #[inline]
    pub fn open(&self) -> Option<InstanceId> {
        self.open
    }

    /// Whether the variable is one of the unknowns of the `ENABLED` that is being evaluated.
    pub fn is_open(&self, variable: VariableId) -> bool {
        let instance = self.program.variables[variable.0 as usize].instance;
        self.open
            .is_some_and(|open| self.program.is_within(open, instance))
    }

    pub fn replace_in_fairness(&mut self, is_in_fairness: bool) -> bool {
        std::mem::replace(&mut self.is_in_fairness, is_in_fairness)
    }

    /// Under `ENABLED`, TLC branches to the end. That of `<<A>>_v` is the exception, so that it
    /// agrees with the steps that stand in for it in a fairness condition.
    pub fn has_stopped_branching(&self) -> bool {
        let is_as_in_a_step =
            self.open.is_none() || self.open == Some(InstanceId::ROOT) && self.is_in_fairness;
        is_as_in_a_step && !self.next[..self.program.root_variables].contains(&Value::NONE)
    }

    /// What reading the variable gives, with or without a prime as things stand.
    #[inline]
    pub fn get(&self, variable: VariableId) -> Value<'a> {
        let values = if self.primed {
            &self.next
        } else {
            &self.current
        };
        values[variable.0 as usize]
    }

    #[inline]
    pub fn next(&self) -> &[Value<'a>] {
        &self.next
    }

    pub fn set_current(&mut self, values: &[Value<'a>], heap: &mut Heap<'a>) {
        self.current[..values.len()].copy_from_slice(values);
        heap.pin();
    }

    pub fn set_next(&mut self, values: &[Value<'a>], heap: &mut Heap<'a>) {
        self.next.copy_from_slice(values);
        heap.pin();
    }

    /// Goes back to what [`Variables::next`] was when the caller began, which needs no pin.
    pub fn restore_next(&mut self, values: &[Value<'a>]) {
        self.next.copy_from_slice(values);
    }

    /// Does not pin the value, so the caller must take it back before it returns.
    #[inline]
    pub fn assign(&mut self, variable: VariableId, value: Value<'a>) {
        self.next[variable.0 as usize] = value;
    }

    #[inline]
    pub fn step(&self) -> usize {
        self.step
    }

    pub fn set_step(&mut self, id: usize) {
        self.step = id;
    }

    /// Sets the present step aside for one with these values. They are not pinned, so the caller
    /// must leave the step before it returns.
    pub fn enter_step(
        &mut self,
        id: usize,
        [current, next]: [Option<&[Value<'a>]>; 2],
        open: Option<InstanceId>,
    ) {
        self.outer_steps.push(OuterStep {
            id: std::mem::replace(&mut self.step, id),
            current: current.map(|_| Assignment::from_slice(&self.current)),
            next: Assignment::from_slice(&self.next),
            open: std::mem::replace(&mut self.open, open),
            primed: std::mem::take(&mut self.primed),
        });
        if let Some(current) = current {
            self.current.copy_from_slice(current);
        }
        match next {
            Some(next) => self.next.copy_from_slice(next),
            None => self.next.fill(Value::NONE),
        }
    }

    pub fn leave_step(&mut self) {
        let outer = self.outer_steps.pop().expect("a step has been entered");
        if let Some(current) = &outer.current {
            self.current.copy_from_slice(current);
        }
        self.next.copy_from_slice(&outer.next);
        (self.step, self.open, self.primed) = (outer.id, outer.open, outer.primed);
    }

    /// The two states of a step that has been set aside, and its open instance.
    pub fn outer_step(&self, id: usize) -> Option<([Assignment<'a>; 2], Option<InstanceId>)> {
        let position = self.outer_steps.iter().rposition(|outer| outer.id == id)?;
        let since = &self.outer_steps[position..];
        let current = since.iter().find_map(|outer| outer.current.clone());
        let current = current.unwrap_or_else(|| Assignment::from_slice(&self.current));
        Some(([current, since[0].next.clone()], since[0].open))
    }
}
