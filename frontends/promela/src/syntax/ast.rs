//! The syntax tree, after macros and inlines have been expanded.

use lasso_diagnostics::Span;

use crate::arithmetic::{Binary, Unary};

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub enum Unit {
    Variables(Declaration),
    Mtype {
        subtype: Option<Name>,
        names: Vec<Name>,
    },
    Typedef {
        name: Name,
        fields: Vec<Declaration>,
    },
    Process(Box<Process>),
    Ltl {
        name: Option<Name>,
        formula: Expr,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Process,
    Never,
    Trace,
    NoTrace,
}

#[derive(Debug)]
pub struct Process {
    pub role: Role,
    /// The keyword, for `init` and for a claim without a name.
    pub name: Name,
    /// How many instances there are at the start.
    pub active: Option<Expr>,
    pub parameters: Vec<Declaration>,
    pub priority: Option<Expr>,
    pub provided: Option<Expr>,
    pub body: Vec<Statement>,
    pub closing_brace: Span,
}

#[derive(Clone, Debug)]
pub struct TypeName {
    pub name: Name,
    /// As in `mtype:fruit`.
    pub subtype: Option<Name>,
}

#[derive(Debug)]
pub struct Declaration {
    pub is_hidden: bool,
    pub type_name: TypeName,
    pub variables: Vec<Declarator>,
}

#[derive(Debug)]
pub struct Declarator {
    pub name: Name,
    pub length: Option<Expr>,
    /// As in `unsigned x : 3`.
    pub width: Option<Expr>,
    pub initial: Option<Initial>,
    pub text: String,
}

#[derive(Debug)]
pub enum Initial {
    /// One value for all elements, or a list of them.
    Values(Vec<Expr>),
    Channel {
        capacity: Expr,
        fields: Vec<TypeName>,
    },
}

#[derive(Debug)]
pub struct Statement {
    pub labels: Vec<Name>,
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Plain,
    Atomic,
    DStep,
}

#[derive(Debug)]
pub enum StatementKind {
    Variables(Declaration),
    /// `xs` if `sends`, or else `xr`.
    Exclusive {
        sends: bool,
        channels: Vec<Reference>,
    },
    /// With its text, as traces show it.
    Simple(Simple, String),
    Goto(Name),
    Break,
    If(Vec<Vec<Statement>>),
    Do(Vec<Vec<Statement>>),
    Block(BlockKind, Vec<Statement>),
    Unless(Box<Statement>, Box<Statement>),
    ForRange(Box<Range>, Vec<Statement>),
    ForIn {
        variable: Reference,
        collection: Reference,
        body: Vec<Statement>,
    },
    /// `is_literal` if Spin would unfold it: literal bounds, a plain name, and not in an inline.
    Select {
        range: Box<Range>,
        is_literal: bool,
    },
}

#[derive(Debug)]
pub struct Range {
    pub variable: Reference,
    pub low: Expr,
    pub high: Expr,
    /// The text of the three parts.
    pub texts: [String; 3],
}

#[derive(Debug)]
pub enum Simple {
    Condition(Expr),
    Else,
    Assign(Reference, Expr),
    Assert(Expr),
    Print(String, Vec<Expr>),
    /// A `c_code` that only prints.
    EmbeddedC,
    SetPriority(Expr, Expr),
    Send {
        channel: Reference,
        values: Vec<Expr>,
        is_sorted: bool,
    },
    Receive {
        pattern: Pattern,
        removes: bool,
    },
}

/// `c?a,b` or `c??a,b`
#[derive(Clone, Debug)]
pub struct Pattern {
    pub channel: Reference,
    pub fields: Vec<Field>,
    pub is_random: bool,
}

#[derive(Clone, Debug)]
pub enum Field {
    /// A variable, `_`, or an mtype name.
    Named(Reference),
    /// A constant or `eval(…)`.
    Value(Expr),
}

/// `a[i].b`
#[derive(Clone, Debug)]
pub struct Reference {
    pub parts: Vec<(Name, Option<Expr>)>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(i32),
    Reference(Reference),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    Conditional(Box<[Expr; 3]>),
    /// `len`, `full`, `enabled`, `pc_value` and the like.
    Call(Name, Box<Expr>),
    Poll(Pattern),
    Run {
        proctype: Name,
        arguments: Vec<Expr>,
        priority: Option<Box<Expr>>,
    },
    RemoteLabel(Remote, Name),
    RemoteVariable(Remote, Reference),
    Temporal(Temporal, Vec<Expr>),
}

/// `P` or `P[pid]`
#[derive(Clone, Debug)]
pub struct Remote {
    pub proctype: Name,
    pub pid: Option<Box<Expr>>,
}

/// The operators that only formulas have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Temporal {
    Always,
    Eventually,
    Next,
    Until,
    WeakUntil,
    Release,
    Implies,
    Equivalent,
}
