//! What compiled code is made of: operations on other nodes, with no names and no calls left but
//! recursive ones.

use std::cmp;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use super::frame::{CellId, Register, Registers};
use crate::code::{Code, DefinitionId, VariableId};
use crate::eval::memos::Dependence;
use crate::eval::site_cache::Usage;
use crate::state::Slot;
use crate::value::Permanent;

/// A reference that is compared by its address.
pub struct ByAddress<T: 'static>(pub &'static T);

impl<T> Deref for ByAddress<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}

impl<T> Clone for ByAddress<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for ByAddress<T> {}

impl<T> PartialEq for ByAddress<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for ByAddress<T> {}

impl<T> Hash for ByAddress<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        std::ptr::hash(self.0, hasher);
    }
}

pub type Text = ByAddress<Code>;
pub type NodeRef = ByAddress<Node>;

/// A recursive operator, whose arguments are passed by value.
pub struct Function {
    pub parameters: Vec<Register>,
    /// What its body sees of the place where it is defined.
    pub outer: Registers,
    pub dependence: Dependence,
    /// With the cells that depend on the parameters, which a nested call would overwrite.
    pub body: OnceLock<(NodeRef, Vec<CellId>)>,
}

/// How far a quantifier goes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extent {
    /// To the first element that decides it.
    First,
    /// The same, and then from the last element back to another such.
    BothEnds,
    Every,
}

/// What two values of different kinds make of an equation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum OnMismatch {
    Error,
    FalseIfLenient,
    False,
}

/// `/\` or `\/`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Junction {
    /// The value of a part that decides it.
    pub decisive: bool,
    /// Whether the later parts are evaluated all the same.
    pub is_exhaustive: bool,
    /// A bit for each part that is negated. Parts beyond these never are.
    pub negated: u32,
}

/// The comments list the children. A `*` marks one that sees the register.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Operation {
    Constant(Permanent),
    /// One that may hold a view, as `@` may, says what that is a view of.
    Register(Register, Option<Dependence>),
    /// The value that an action has given a variable.
    Assigned(VariableId),
    /// An unprimed variable, or a primed one in a pair of states.
    View(Slot, bool),
    /// A constant with an effect, which only the plain evaluator may compute.
    Folded(ByAddress<OnceLock<Permanent>>),
    GiveUp,

    /// These seven have the value of their child.
    Force,
    /// A view, looked into one level.
    Open,
    Memo,
    Once,
    Site,
    /// Of one or two registers, and no variable.
    Table([Register; 2]),
    Timed(DefinitionId),
    /// The value of the first child, looked up by those of the others. If it `reads_all` of them in
    /// any case, a recording loses nothing by that.
    Keyed {
        reads_all: bool,
    },

    Junction(Junction),
    Not,
    Equivalent,
    /// Guards and arms in turn, then the arm that is left.
    Case,
    Equal(OnMismatch),
    /// Whether a record's field, which is the first, has the value of an inline constant.
    FieldIs(Permanent, Permanent),
    /// Membership of a constant set of inline values of one kind.
    IsAmong(Permanent),
    /// True, unless a quantifier could not go through this set.
    IsEnumerable,
    In,
    /// A key, and a function.
    InDomain,
    Subset,
    /// Whether the order of two integers is this one, or is not.
    Compare(cmp::Ordering, bool),
    Add,
    Subtract,

    Range,
    /// The elements or, if it `unites` them, sets of elements.
    Set {
        unites: bool,
    },
    Union,
    Difference,
    Intersection,
    Powerset,
    BigUnion,
    FunctionSet,
    Product(Permanent),
    Entries(Permanent),
    Index {
        forces: bool,
    },
    /// `Index` with a string or a model value.
    Field {
        key: Permanent,
        forces: bool,
    },
    Component {
        index: u32,
        of: u32,
    },
    Domain,
    /// The function, the keys, and the new value*.
    Except(Register, Text),
    Native(u32),

    /// set, body*, and the sets that must have values if the first is empty
    Quantifier {
        register: Register,
        decisive: bool,
        extent: Extent,
    },
    /// set, body*. With whether the first candidate will do even under symmetry.
    Choose(Register, bool),
    Map {
        register: Register,
        unites: bool,
    },
    /// set, body*, and what gives the value if the set is too large to go through
    Filter(Register),
    Function(Register),
    /// A filter whose body depends on nothing but the element: set, body*
    Selection(Register),
    Call(ByAddress<Function>),

    /// These three are for the plain evaluator. Their children are the locals that the text sees.
    Plain {
        text: Text,
        usage: Usage,
        primed: bool,
        dependence: Dependence,
    },
    Thunk(Text),
    Lambda(Text),

    /// The parts of an action are true if they lead to a step. The last child is what follows.
    Assign(VariableId),
    AssignEach(VariableId),
    /// `UNCHANGED`, with a bit for each variable.
    Keep(u64),
    PlainAction(Text),
    Write,
    IsAssigned(VariableId),
    AreAllAssigned,
}

impl Operation {
    /// The register that it binds, and the child, of this many, that sees it.
    pub fn binds(self, children: usize) -> Option<(Register, usize)> {
        match self {
            Self::Except(register, _) => Some((register, children - 1)),
            Self::Quantifier { register, .. } | Self::Map { register, .. } => Some((register, 1)),
            Self::Choose(register, _) | Self::Filter(register) => Some((register, 1)),
            Self::Function(register) | Self::Selection(register) => Some((register, 1)),
            _ => None,
        }
    }

    /// Whether its time is not bounded by the size of its text.
    pub fn may_loop(self) -> bool {
        match self {
            Self::Except(..) => false,
            Self::Native(_) | Self::Call(_) | Self::Plain { .. } | Self::BigUnion => true,
            _ => self.binds(2).is_some(),
        }
    }

    pub fn takes_steps(self) -> bool {
        matches!(
            self,
            Self::Assign(_)
                | Self::AssignEach(_)
                | Self::Keep(_)
                | Self::PlainAction(_)
                | Self::Write
        )
    }
}

#[derive(Clone, Copy)]
pub struct Facts {
    /// Those that it reads and does not bind.
    pub registers: Registers,
    pub dependence: Dependence,
    pub may_defer: bool,
    pub may_loop: bool,
    /// The same, or behind a memo that many share.
    pub has_loop: bool,
    /// Such a node is run for the steps that it writes, so no memo can stand in for it.
    pub takes_steps: bool,
    /// Its nodes, with each memo counted as one.
    pub size: u32,
    pub height: u32,
}

impl Facts {
    pub fn is_constant(&self) -> bool {
        self.registers.is_empty() && self.dependence == Dependence::Nothing && !self.takes_steps
    }
}

/// Small, so that a task's nodes fit the processor's nearest cache.
pub struct Node {
    pub operation: Operation,
    pub children: &'static [NodeRef],
    pub facts: &'static Facts,
    /// The last of the registers that it reads.
    pub register: Register,
    /// That of its facts.
    pub dependence: Dependence,
    /// The number of its cell, its cache, its selection or its constant, where it last found its
    /// field, or the credit of its table.
    pub slot: AtomicU32,
}

impl Node {
    #[inline(always)]
    pub fn slot(&self) -> u32 {
        self.slot.load(Ordering::Relaxed)
    }

    pub fn is_boolean(&self) -> bool {
        match self.operation {
            Operation::Memo | Operation::Site | Operation::Table(_) | Operation::Keyed { .. } => {
                self.children[0].is_boolean()
            }
            Operation::Constant(value) => value.get().as_boolean().is_some(),
            Operation::Junction(_) | Operation::Quantifier { .. } | Operation::Not => true,
            Operation::Equal(_) | Operation::FieldIs(..) | Operation::Compare(..) => true,
            Operation::In | Operation::InDomain | Operation::IsAmong(_) => true,
            Operation::IsEnumerable => true,
            _ => self.facts.takes_steps,
        }
    }

    pub fn as_constant(&self) -> Option<Permanent> {
        match self.operation {
            Operation::Constant(value) => Some(value),
            _ => None,
        }
    }
}
