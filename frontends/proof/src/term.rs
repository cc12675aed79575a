//! Typed expressions, in which no name is left to look up and only variables are primed.

use std::rc::Rc;

use lasso_diagnostics::Span;

use crate::types::TypeId;

/// A bound variable or a parameter. Each has a number of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BoundId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binder {
    ForAll,
    Exists,
    /// A function of the prelude, which takes the set and then a function.
    Prelude(&'static str),
}

/// How a simple operator is written in Lean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// With its precedence.
    Infix(&'static str, u32),
    Function(&'static str),
    /// It takes no operand, so its type must be written out.
    Annotated(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Head {
    Boolean(bool),
    Integer(i64),
    Text(String),
    Bound(BoundId),
    Variable {
        index: usize,
        is_primed: bool,
    },
    Constant(usize),
    /// Of one of the theory's instances.
    Call {
        instance: usize,
        is_primed: bool,
    },
    And,
    Or,
    Not,
    If,
    Simple(Spelling),
    /// The set, and the body.
    Bind(Binder, BoundId),
    Set,
    /// A tuple or a sequence, as its type turns out.
    Tuple,
    Product,
    Record(Vec<String>),
    RecordSet(Vec<String>),
    /// A function, a tuple or a record, and the key.
    Index,
    /// The same two, and the new entry.
    Except,
}

#[derive(Debug)]
pub struct Node {
    pub head: Head,
    pub operands: Vec<Term>,
    pub ty: TypeId,
    pub span: Span,
    /// With shared operands counted each time.
    pub size: usize,
}

pub type Term = Rc<Node>;

impl Node {
    /// Whether this is true of it, or of any term within it.
    pub fn has(&self, test: &dyn Fn(&Head) -> bool) -> bool {
        test(&self.head) || self.operands.iter().any(|operand| operand.has(test))
    }
}
