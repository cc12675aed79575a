//! The syntax tree. It keeps spans and drops proofs.

use lasso_diagnostics::Span;

/// An identifier, or an operator symbol in its canonical ASCII spelling.
///
/// Synonyms and Unicode forms become `/\`, `\/`, `~`, `=>`, `<=>`, `#`, `<=`, `>=`, `\cup`, `\cap`,
/// `\o`, `\X`, `(+)`, `(-)`, `(.)`, `(/)`, `(\X)`, `Nat`, `Int` and `Real`. Prefix minus is `-.`.
#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct File {
    /// The top-level modules, at least one.
    pub modules: Vec<Module>,
    /// For each module, its distinct tokens as they are written, in order of first appearance.
    pub words: Vec<Vec<String>>,
}

#[derive(Debug)]
pub struct Module {
    pub name: Name,
    pub extends: Vec<Name>,
    pub units: Vec<Unit>,
}

#[derive(Debug)]
pub enum Unit {
    Variables(Vec<Name>),
    Constants(Vec<Parameter>),
    Recursive(Vec<Parameter>),
    Definition {
        local: bool,
        definition: Definition,
    },
    Instance {
        local: bool,
        instance: Instance,
    },
    /// `ASSUME`, `ASSUMPTION` or `AXIOM`.
    Assumption {
        name: Option<Name>,
        body: Expr,
        is_axiom: bool,
    },
    Theorem {
        name: Option<Name>,
        body: Expr,
        /// The facts that the steps of its proof `HIDE`.
        hidden: Vec<Expr>,
    },
    Citations(Citations),
    Module(Module),
}

/// `USE` or `HIDE`.
#[derive(Debug, Default)]
pub struct Citations {
    pub is_hiding: bool,
    pub facts: Vec<Expr>,
    /// The first name of each entry after `DEF`.
    pub definitions: Vec<Name>,
}

/// `x`, `F(_, _)` or `_ + _`.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Name,
    pub arity: usize,
}

#[derive(Debug)]
pub struct Definition {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub body: DefinitionBody,
}

#[derive(Debug)]
pub enum DefinitionBody {
    Operator(Expr),
    /// `f[x \in S] == e`, where `e` may use `f`.
    Function(Vec<Bound>, Expr),
    Instance(Instance),
}

#[derive(Debug)]
pub struct Instance {
    pub module: Name,
    pub substitutions: Vec<(Name, Expr)>,
    pub span: Span,
}

/// `x, y \in S` or `<<x, y>> \in S`. Only quantifiers and `CHOOSE` may omit the set.
#[derive(Debug)]
pub struct Bound {
    pub names: Vec<Name>,
    pub is_tuple: bool,
    pub set: Option<Expr>,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    /// `None` if it does not fit 64 bits.
    Integer(Option<i64>),
    Decimal,
    /// With its escapes decoded.
    String(String),
    /// A name or an operator with its arguments: `x`, `TRUE`, `F(a)`, `a + b`, `x'`, `[]P`,
    /// `ENABLED A`, or a bare `+` passed as an argument. `A \X B \X C` has three arguments.
    Apply(Name, Vec<Expr>),
    /// Two or more parts joined by `!`: `I(a)!F(b)`, `F!2!label`.
    Path(Vec<Selector>),
    /// A bullet list (even of one item), or a whole chain of infix `/\`.
    And(Vec<Expr>),
    Or(Vec<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Case {
        arms: Vec<(Expr, Expr)>,
        other: Option<Box<Expr>>,
    },
    /// The units are `Recursive` and `Definition` only.
    Let(Vec<Unit>, Box<Expr>),
    Lambda(Vec<Name>, Box<Expr>),
    Quantified(Quantifier, Vec<Bound>, Box<Expr>),
    Choose(Box<Bound>, Box<Expr>),
    Set(Vec<Expr>),
    /// `{x \in S : p}`
    Filter(Box<Bound>, Box<Expr>),
    /// `{e : x \in S}`
    Map(Box<Expr>, Vec<Bound>),
    Tuple(Vec<Expr>),
    Record(Vec<(Name, Expr)>),
    RecordSet(Vec<(Name, Expr)>),
    /// `[x \in S |-> e]`
    Function(Vec<Bound>, Box<Expr>),
    FunctionSet(Box<Expr>, Box<Expr>),
    /// `f[a]`. In `f[a, b]` the index is a `Tuple`, and in `r.name` a `String`.
    Index(Box<Expr>, Box<Expr>),
    Except(Box<Expr>, Vec<Update>),
    /// `@`
    At,
    /// `[A]_v`, `<<A>>_v`, `WF_v(A)` or `SF_v(A)`.
    Subscripted {
        form: Subscripted,
        action: Box<Expr>,
        subscript: Box<Expr>,
    },
    Labelled {
        name: Name,
        parameters: Vec<Name>,
        body: Box<Expr>,
    },
    /// `ASSUME … PROVE …`, as the statement of a theorem.
    AssumeProve {
        hypotheses: Vec<Hypothesis>,
        goal: Box<Expr>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    ForAll,
    Exists,
    TemporalForAll,
    TemporalExists,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subscripted {
    Square,
    Angle,
    WeakFairness,
    StrongFairness,
}

/// `![a].b = e`, with the indices as in [`ExprKind::Index`].
#[derive(Debug)]
pub struct Update {
    pub path: Vec<Expr>,
    pub value: Expr,
}

#[derive(Debug)]
pub enum Selector {
    /// A definition, instance, label or proof step, with its arguments.
    Name(Name, Vec<Expr>),
    /// `!2`; `!<<` is position 1.
    Position(usize),
    /// `!>>`
    Last,
    /// `!(a, b)`
    Arguments(Vec<Expr>),
    /// `!:`
    Body,
    /// `!@`
    Unapplied,
}

#[derive(Debug)]
pub enum Hypothesis {
    New(Parameter, Option<Expr>),
    Fact(Expr),
}
