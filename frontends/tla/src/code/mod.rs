//! The interpreted form of a specification. It holds no names, only numbers.
//!
//! Locals live in a chain of cells and are numbered from the innermost one, which is 0.

mod closure;
#[allow(unsafe_code)]
mod handles;
#[cfg(test)]
#[allow(unsafe_code)]
mod tests;

use std::num::NonZeroU32;
use std::sync::OnceLock;

use lasso_diagnostics::{Problem, Span};
use rustc_hash::FxHashMap;

pub use self::closure::{Closure, SharedClosure};
pub use self::handles::{Env, Lambda, Memo, Suspension, Thunk};
use crate::value::Permanent;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DefinitionId(pub u32);

/// A variable of the root module or, numbered after those, of an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VariableId(pub u32);

/// The root module, or one instantiation whose variables are more than renamed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InstanceId(pub u32);

impl InstanceId {
    pub const ROOT: Self = Self(0);
}

/// An expression whose values may be cached.
#[derive(Clone, Copy, Debug)]
pub struct SiteId(NonZeroU32);

impl SiteId {
    pub fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// An operator that is written in Rust.
#[derive(Clone, Copy, Debug)]
pub struct NativeCall {
    /// Its place in the table of all native operators.
    pub number: u32,
    pub level: Level,
    pub effect: Effect,
}

impl NativeCall {
    #[inline]
    pub fn index(self) -> usize {
        self.number as usize
    }
}

#[derive(Clone, Debug)]
pub struct Code {
    pub op: Op,
    pub args: Box<[Code]>,
    pub span: Span,
    pub facts: Facts,
    /// Set where evaluating is likely to cost more than looking the value up.
    pub site: Option<SiteId>,
}

/// What a node does. Where a comment lists `args`, a `*` marks those that see one more local.
#[derive(Clone, Debug)]
pub enum Op {
    Literal(Permanent),
    /// A constant expression, evaluated at most once.
    Folded(OnceLock<Permanent>),
    Variable(VariableId),
    /// An instance's variable: the expression substituted for it.
    Mapped(VariableId),
    /// A bound variable, whose cell holds a plain value.
    Local(u32),
    /// A parameter or `@`, whose cell may hold a thunk or a view.
    Parameter(u32),
    /// A use of the thunk that `Let` made.
    Named(u32, DefinitionId),
    /// body*
    Let(DefinitionId),
    /// `outer` cells are dropped to reach the definition's environment, or all if it is `None`.
    Call {
        callee: DefinitionId,
        outer: Option<u32>,
    },
    CallParameter(u32),
    /// The body, which sees this many more locals.
    Lambda(u32),
    Native(NativeCall),
    /// An error, if it is ever evaluated.
    Fail(Box<Problem>),

    And,
    Or,
    Not,
    Implies,
    Equivalent,
    If,
    /// Guards and arms in turn, then perhaps the arm of `OTHER`.
    Case,
    /// set, body*
    ForAll,
    Exists,
    Choose,
    Filter,
    Map,
    Equal,
    NotEqual,
    In,
    NotIn,
    Subset,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Range,

    Set,
    Union,
    Intersection,
    Difference,
    Powerset,
    BigUnion,
    FunctionSet,
    /// A set of records or tuples with this domain: the set for each entry.
    Product(Permanent),
    /// A record or a tuple with this domain: its entries.
    Entries(Permanent),
    /// domain, body*
    Function,
    /// A `Function` that is part of its own definition, so it is evaluated only where applied.
    OpenFunction,
    /// `f[x \in S] == e`: the domain, and a body that sees `f` and then `x`.
    DefinedFunction,
    Index,
    /// One part of a value that was bound by a pattern `<<x, y>>`.
    Component {
        index: u32,
        of: u32,
    },
    Domain,
    /// One update: the function, the keys of the path, and the new value*.
    Except,

    Prime,
    Unchanged,
    /// The instance is the one whose variables are the unknowns.
    Enabled(InstanceId),
    /// `[A]_v` and `<<A>>_v`: action, subscript.
    Square,
    Angle,
    Compose,

    Always,
    Eventually,
    LeadsTo,
    WhilePlus,
    /// `ENABLED <<A>>_v`, from which the action and the subscript are taken too.
    Fair {
        is_strong: bool,
    },
    /// `\EE` or `\AA`: a failure in place of a set, body*
    Hiding,
}

impl Op {
    /// How many more locals the argument at `index`, of `count`, sees than the node does.
    pub fn locals_bound(&self, index: usize, count: usize) -> u32 {
        match self {
            _ if index + 1 < count => 0,
            Op::Let(_) | Op::Except | Op::Function | Op::OpenFunction | Op::Hiding => 1,
            Op::ForAll | Op::Exists | Op::Choose | Op::Filter | Op::Map => 1,
            Op::DefinedFunction => 2,
            Op::Lambda(arity) => *arity,
            _ => 0,
        }
    }
}

impl Code {
    pub fn new(op: Op, args: impl Into<Box<[Code]>>, span: Span) -> Self {
        Self {
            op,
            args: args.into(),
            span,
            facts: Facts::default(),
            site: None,
        }
    }

    pub fn leaf(op: Op, span: Span) -> Self {
        Self::new(op, [], span)
    }

    /// An integer that tells this node from every other.
    #[inline]
    pub fn identity(&'static self) -> Permanent {
        Permanent::count(std::ptr::from_ref(self).addr() / 2)
    }

    /// What a constant stands for, or else the node itself.
    pub fn unfolded_constant(&self) -> &Code {
        match self.op {
            Op::Folded(_) => &self.args[0],
            _ => self,
        }
    }

    /// Of `\E x \in S, y \in T : P`, which is two nodes: the inner one.
    pub fn inner_binder(&self) -> Option<&Code> {
        let body = self.args[1].unfolded_constant();
        (body.span == self.span && matches!(body.op, Op::Exists | Op::ForAll)).then_some(body)
    }

    /// Whether its operands are just the parameters of a definition with this many.
    pub fn passes_on(&self, arity: usize) -> bool {
        let is_parameter = |(index, arg): (u32, &Code)| match arg.op {
            Op::Parameter(parameter) => parameter == index,
            _ => false,
        };
        self.args.len() == arity && (0..).zip(self.args.iter().rev()).all(is_parameter)
    }

    /// Adds the definitions that it uses directly.
    pub fn callees(&self, found: &mut Vec<DefinitionId>) {
        if let Op::Call { callee: id, .. } | Op::Let(id) | Op::Named(_, id) = self.op {
            found.push(id);
        }
        self.args.iter().for_each(|arg| arg.callees(found));
    }

    /// The innermost `count` locals, outermost first, as the arguments of a call.
    pub fn parameters(count: usize, span: Span) -> Vec<Code> {
        (0..count as u32)
            .rev()
            .map(|index| Code::leaf(Op::Parameter(index), span))
            .collect()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Constant,
    State,
    Action,
    Temporal,
}

impl Level {
    pub const ALL: [Level; 4] = [
        Level::Constant,
        Level::State,
        Level::Action,
        Level::Temporal,
    ];

    pub fn description(self) -> &'static str {
        [
            "a constant",
            "a state expression",
            "an action",
            "a temporal formula",
        ][self as usize]
    }
}

/// What evaluating something may do besides giving a value. Each includes the ones before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    #[default]
    None,
    Prints,
    /// It differs from one evaluation to the next, but a constant definition is evaluated once.
    Random,
    /// It reads or writes the checker's own state.
    Stateful,
    /// It reads the trace to the state, which must therefore be kept.
    Historic,
}

/// What is known of a node before the run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// Its level if every parameter is a constant.
    pub level: Level,
    pub effect: Effect,
    /// Whether it may be, or give a value to, an unprimed variable.
    pub may_assign_unprimed: bool,
    pub may_assign_primed: bool,
    /// Whether, as part of an action, it may evaluate more than its truth depends on: a later
    /// disjunct, or another instance of a quantifier.
    pub branches: bool,
    pub free: Locals,
    /// The parameters whose level it takes on.
    pub weighted: Locals,
    /// The parameters that it primes.
    pub primed: Locals,
}

/// A set of locals. The top bit stands for every local from there on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Locals(u64);

impl Locals {
    const DEEP: u32 = 63;

    pub fn only(index: u32) -> Self {
        Self(1 << index.min(Self::DEEP))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it says exactly which locals it has.
    pub fn is_exact(self) -> bool {
        !self.contains(Self::DEEP)
    }

    pub fn contains(self, index: u32) -> bool {
        self.0 & Self::only(index).0 != 0
    }

    /// The same locals, seen from outside `count` binders.
    pub fn outside(self, count: u32) -> Self {
        Self((self.0 as i64 >> count.min(Self::DEEP)) as u64)
    }

    /// The same locals, seen from inside `count` more binders.
    pub fn inside(self, count: u32) -> Self {
        let count = count.min(Self::DEEP);
        let overflows = self.0.leading_zeros() < count;
        Self(self.0 << count | u64::from(overflows) << Self::DEEP)
    }
}

impl std::ops::BitOrAssign for Locals {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    pub name_span: Span,
    pub module: String,
    pub parameters: Vec<Signature>,
    pub body: Code,
    pub role: Role,
    pub is_built_in: bool,
}

/// Follows a built-in module's name to make that of its file.
pub const BUILT_IN_SUFFIX: &str = ".tla (built in)";

pub fn is_built_in(file_name: &str) -> bool {
    file_name.ends_with(BUILT_IN_SUFFIX)
}

/// A parameter's name, and how many arguments it takes itself.
pub type Signature = (String, usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A definition of a module.
    Global,
    /// A definition in a `LET`, or one that the user did not write as such.
    Inner,
    /// What an `INSTANCE` substitutes for a parameter, with the highest level it may have.
    Substitution(Level),
    Assumption,
    /// A `CONSTANT` of the root module. The configuration gives its body.
    Constant,
    /// Only its name matters, unless something evaluates it.
    Theorem,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub span: Span,
    pub module: &'static str,
    pub instance: InstanceId,
}

#[derive(Debug, Default)]
pub struct Program {
    pub definitions: Vec<Definition>,
    /// The root module's variables come first.
    pub variables: Vec<Variable>,
    pub root_variables: usize,
    pub site_count: usize,
    /// The definitions that the root module can name.
    pub by_name: FxHashMap<String, DefinitionId>,
    /// For each instance, the one in whose module it was made. The root is its own parent.
    pub instance_parents: Vec<InstanceId>,
    /// The modules that an `INSTANCE` names, if they have constants or variables.
    pub instantiated: Vec<&'static str>,
}

impl Program {
    #[inline]
    pub fn definition(&self, id: DefinitionId) -> &Definition {
        &self.definitions[id.0 as usize]
    }

    /// Whether anything of the user's reads or writes the checker's own state.
    pub fn uses_registers(&self) -> bool {
        let is_stateful = |it: &Definition| it.body.facts.effect >= Effect::Stateful;
        (self.definitions.iter()).any(|it| !it.is_built_in && is_stateful(it))
    }

    /// Whether `inner` is `outer` or was instantiated, at any depth, within it.
    pub fn is_within(&self, mut inner: InstanceId, outer: InstanceId) -> bool {
        while inner != outer && inner != InstanceId::ROOT {
            inner = self.instance_parents[inner.0 as usize];
        }
        inner == outer
    }
}
