//! A model with every name resolved: scalar variables, and one control-flow automaton for each
//! proctype and claim.

use lasso_diagnostics::Span;
use lasso_engine::ltl::Formula;

use crate::arithmetic::{Binary, Unary};
use crate::syntax::ast::Role;

macro_rules! index_type {
    ($(#[$doc:meta])* $name:ident, $item:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl std::ops::Index<$name> for Vec<$item> {
            type Output = $item;

            fn index(&self, id: $name) -> &$item {
                &self[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$name> for Vec<$item> {
            fn index_mut(&mut self, id: $name) -> &mut $item {
                &mut self[id.0 as usize]
            }
        }

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index_type!(VariableId, Variable);
index_type!(ProctypeId, Proctype);
index_type!(StatementId, Statement);
index_type!(
    /// Unique in the whole program. Location 0 is nowhere, and those inside a `d_step`, where
    /// no process rests, come last.
    LocationId,
    Location
);

#[derive(Debug, Default)]
pub struct Program {
    pub variables: Vec<Variable>,
    pub initializers: Vec<Initializer>,
    pub channel_types: Vec<ChannelType>,
    /// Claims and trace assertions too, in the order of the text.
    pub proctypes: Vec<Proctype>,
    pub statements: Vec<Statement>,
    pub locations: Vec<Location>,
    /// For each remote reference to a label, the locations that it stands for.
    pub watches: Vec<Vec<LocationId>>,
    pub formulas: Vec<NamedFormula>,
    /// The names of each mtype. The value of a name is its position, counted from 1.
    pub mtypes: Vec<Vec<String>>,
    pub uses_priorities: bool,
    pub uses_process_count: bool,
    /// Whether `_nr_pr` counts a claim.
    pub counts_claim: bool,
    /// Some variable is part of the state although it was declared `hidden`.
    pub stores_hidden: bool,
}

#[derive(Debug)]
pub struct NamedFormula {
    pub name: String,
    pub formula: Formula,
    /// Atom `i` is true where expression `i` is not zero.
    pub atoms: Vec<Expr>,
    /// Where each atom is first written.
    pub spans: Vec<Span>,
    /// Where each subformula is written, and its text if that is inside a macro.
    pub origins: Vec<(Formula, Span, Option<String>)>,
    pub has_next: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub bits: u32,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Unsigned,
    Signed,
    Channel,
    Mtype(usize),
}

impl Scalar {
    pub const BYTE: Self = Self::unsigned(8);

    pub const fn unsigned(bits: u32) -> Self {
        Self {
            bits,
            meaning: Meaning::Unsigned,
        }
    }
}

/// An array of scalars. A structure is split into one for each field: `a[2].b[3]` has six.
#[derive(Debug)]
pub struct Variable {
    /// The name and the array length of each part.
    pub path: Vec<(String, Option<u32>)>,
    pub scalar: Scalar,
    /// `None` for a global.
    pub owner: Option<ProctypeId>,
    pub is_hidden: bool,
}

impl Variable {
    pub fn elements(&self) -> u32 {
        self.path.iter().filter_map(|(_, length)| *length).product()
    }

    pub fn element_name(&self, mut element: u32) -> String {
        let mut parts = Vec::new();
        for (name, length) in self.path.iter().rev() {
            parts.push(match length {
                Some(length) => format!("{name}[{}]", element % length),
                None => name.clone(),
            });
            element /= length.unwrap_or(1);
        }
        parts.reverse();
        parts.join(".")
    }
}

#[derive(Debug)]
pub struct ChannelType {
    pub capacity: u32,
    pub fields: Vec<Scalar>,
}

#[derive(Debug)]
pub struct Initializer {
    pub variable: VariableId,
    pub initial: Initial,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Initial {
    /// For the innermost array. The last value fills the rest of it.
    Values(Vec<Expr>),
    /// A new channel for each element, of the channel type with this index.
    Channel(usize),
}

#[derive(Debug)]
pub struct Proctype {
    pub name: String,
    pub span: Span,
    pub role: Role,
    pub active: u32,
    pub priority: i32,
    pub parameters: Vec<Place>,
    pub initializers: Vec<Initializer>,
    pub provided: Option<Expr>,
    /// The channels named by `xs`, and by `xr`.
    pub sole_sender: Vec<Place>,
    pub sole_receiver: Vec<Place>,
    pub start: LocationId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Marks {
    pub end: bool,
    pub accept: bool,
    pub progress: bool,
}

impl std::ops::BitOrAssign for Marks {
    fn bitor_assign(&mut self, other: Self) {
        self.end |= other.end;
        self.accept |= other.accept;
        self.progress |= other.progress;
    }
}

#[derive(Debug, Default)]
pub struct Location {
    pub proctype: ProctypeId,
    /// What `pc_value` gives.
    pub number: u32,
    pub span: Span,
    pub marks: Marks,
    /// The closing brace of the body.
    pub is_final: bool,
    /// How a process that has just arrived here from inside the same sequence goes on.
    pub within: Continuation,
    pub edges: Vec<Edge>,
}

#[derive(Debug)]
pub struct Edge {
    pub statement: StatementId,
    pub target: LocationId,
    pub then: Continuation,
    /// Earlier edges of the location that disable this one when they can be taken.
    pub yields_to: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Continuation {
    /// Any process may move next.
    #[default]
    Free,
    /// The same process moves next, if it can.
    Atomic,
    /// The same process takes the first edge that it can.
    DStep,
}

#[derive(Debug)]
pub struct Statement {
    pub action: Action,
    pub proctype: ProctypeId,
    pub span: Span,
    pub text: String,
}

#[derive(Debug)]
pub enum Action {
    /// A `goto`, a `break` or the end of an option, where it costs a step.
    Jump,
    Condition(Expr),
    Else,
    /// With no place, the value is discarded.
    Assign(Option<Place>, Expr),
    /// A declaration after the first statement.
    Reset(VariableId, Vec<Expr>),
    Assert(Expr),
    Print(String, Vec<Expr>),
    SetPriority(Expr, Expr),
    Send {
        channel: Place,
        values: Vec<Expr>,
        is_sorted: bool,
    },
    Receive {
        pattern: Pattern,
        removes: bool,
    },
    Run {
        proctype: ProctypeId,
        arguments: Vec<Expr>,
        priority: i32,
        result: Option<Place>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub channel: Place,
    pub fields: Vec<Field>,
    pub is_random: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Field {
    Store(Place),
    Match(Expr),
    Ignore,
}

/// Where an error points. All sites are equal, so expressions compare by what they mean.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site(pub Span);

impl PartialEq for Site {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// One element of a variable, with an index for each array in the variable's path.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub variable: VariableId,
    pub indices: Vec<Expr>,
    pub site: Site,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Constant(i32),
    Load(Place),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>, Site),
    Conditional(Box<[Expr; 3]>),
    Probe(Probe, Place),
    Poll(Box<Pattern>),
    Builtin(Builtin),
    OfProcess(Query, Box<Expr>, Site),
    /// Whether the process is at a location of the watch with this index.
    RemoteLabel(Remote, usize),
    RemoteVariable(Remote, Place),
}

/// With no pid, the oldest process of the type.
#[derive(Clone, Debug, PartialEq)]
pub struct Remote {
    pub proctype: ProctypeId,
    pub pid: Option<Box<Expr>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    Length,
    Empty,
    NotEmpty,
    Full,
    NotFull,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Pid,
    ProcessCount,
    LastMover,
    /// In a process, where it is true only while the scheduler tries the timeouts.
    Timeout,
    /// `timeout` in a property: no process can move without one.
    Blocked,
    NoProgress,
    Accepting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Enabled,
    ProgramCounter,
    Priority,
}

impl Program {
    pub fn action(&self, edge: &Edge) -> &Action {
        &self.statements[edge.statement].action
    }

    pub fn proctype_ids(&self) -> impl Iterator<Item = ProctypeId> + use<> {
        (0..self.proctypes.len() as u32).map(ProctypeId)
    }

    pub fn trace_assertion(&self) -> Option<ProctypeId> {
        let mut ids = self.proctype_ids();
        ids.find(|&id| matches!(self.proctypes[id].role, Role::Trace | Role::NoTrace))
    }

    pub fn has_rendezvous(&self) -> bool {
        self.channel_types
            .iter()
            .any(|channel| channel.capacity == 0)
    }
}
