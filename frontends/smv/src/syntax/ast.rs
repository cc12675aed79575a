//! The syntax trees of models and of formulas.

use lasso_diagnostics::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

pub struct Module {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub items: Vec<Item>,
}

pub enum Item {
    Variable(Storage, Expr, Type),
    Define(Expr, Expr),
    Assignment(Assignment),
    Constants(Vec<Name>),
    Isa(Name),
    Constraint(Section, Expr),
    Compassion(Expr, Expr),
    Specification(Specification),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    State,
    Input,
    Frozen,
}

pub enum Type {
    Boolean,
    /// A range or an enumeration.
    Values(Expr),
    Array(Expr, Box<Type>),
    Instance {
        module: Name,
        arguments: Vec<Expr>,
        is_process: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    Init,
    Invar,
    Trans,
    Justice,
}

/// `init(x) := e`, `x := e` or `next(x) := e`, by the section that it amounts to.
pub struct Assignment {
    pub section: Section,
    pub target: Expr,
    pub value: Expr,
    pub span: Span,
}

pub struct Specification {
    pub keyword: Name,
    pub name: Option<Name>,
    pub logic: Logic,
    /// Two for a delay, and else one.
    pub formulas: Vec<Expr>,
    /// Without the keyword and the name.
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Logic {
    Invariant,
    Ltl,
    Ctl,
    Delay { is_longest: bool },
}

pub struct HyperFormula {
    /// Each trace, with whether it is universal.
    pub prefix: Vec<(Name, bool)>,
    pub body: Expr,
}

pub struct Expr {
    pub kind: Kind,
    pub span: Span,
    pub is_temporal: bool,
    pub depth: u32,
}

pub enum Kind {
    Boolean(bool),
    Integer(i64),
    Name(String),
    Field(Box<Expr>, Name),
    Index(Box<[Expr; 2]>),
    Next(Box<Expr>),
    Not(Box<Expr>),
    Negative(Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    /// Guards and values by turns. `c ? a : b` is one too.
    Case(Vec<Expr>),
    Set(Vec<Expr>),
    Call(Name, Vec<Expr>),
    /// The operator as it is written; `AU` and `EU` for `A [p U q]` and `E [p U q]`.
    Temporal(Name, Vec<Expr>),
    /// `ABF 1..3 p`
    Bounded(Name, [i64; 2], Box<Expr>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    And,
    Or,
    Xor,
    Iff,
    Implies,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    In,
    Union,
    Range,
    Plus,
    Minus,
    Times,
    Divide,
    Remainder,
}

impl Kind {
    pub fn operands(&self) -> &[Expr] {
        match self {
            Self::Boolean(_) | Self::Integer(_) | Self::Name(_) => &[],
            Self::Field(only, _)
            | Self::Next(only)
            | Self::Not(only)
            | Self::Negative(only)
            | Self::Bounded(_, _, only) => std::slice::from_ref(only),
            Self::Index(both) | Self::Binary(_, both) => &both[..],
            Self::Case(all) | Self::Set(all) | Self::Call(_, all) | Self::Temporal(_, all) => all,
        }
    }
}

impl Expr {
    /// Whether it names a variable, a definition, an instance or a constant.
    pub fn is_place(&self) -> bool {
        matches!(self.kind, Kind::Name(_) | Kind::Field(..) | Kind::Index(_))
    }
}
