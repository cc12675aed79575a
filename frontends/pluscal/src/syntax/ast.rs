//! The syntax tree, which is the same for both syntaxes.

use lasso_diagnostics::Span;
pub use lasso_tla_syntax::ast::Name;

use super::expression::Expression;

#[derive(Clone)]
pub struct Algorithm {
    /// From `--algorithm` to the name.
    pub header: Span,
    /// The last token.
    pub end: Span,
    pub is_fair: bool,
    pub variables: Vec<Binding>,
    pub definitions: Option<Expression>,
    pub macros: Vec<Macro>,
    /// The procedures, and then the processes or the one body.
    pub routines: Vec<Routine>,
}

/// `x`, `x = e` or `x \in S`.
#[derive(Clone)]
pub struct Binding {
    pub name: Name,
    pub is_member: bool,
    pub value: Option<Expression>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Macro {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Block,
}

/// Something with a body of labelled statements.
#[derive(Clone)]
pub struct Routine {
    pub kind: Kind,
    /// Empty for [`Kind::Main`].
    pub name: Name,
    pub header: Span,
    /// The token that closes the body.
    pub end: Span,
    pub parameters: Vec<Binding>,
    pub variables: Vec<Binding>,
    pub body: Block,
}

#[derive(Clone)]
pub enum Kind {
    Procedure,
    /// The body of an algorithm without processes.
    Main,
    Process {
        /// One identifier, or a set of them.
        id: Expression,
        is_set: bool,
        fairness: Option<Strength>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    Weak,
    Strong,
}

pub type Block = Vec<Statement>;

#[derive(Clone)]
pub struct Statement {
    pub label: Option<Label>,
    pub kind: StatementKind,
    /// Without the label, and without the statements inside it.
    pub span: Span,
    /// The column of its first token, from 1, with tabs expanded.
    pub column: u32,
    /// The outermost call of a macro that it comes from, and that call's column.
    pub expanded_at: Option<(Span, u32)>,
}

#[derive(Clone)]
pub struct Label {
    pub name: Name,
    pub modifier: Option<Modifier>,
    /// With the colon and the modifier.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    Plus,
    Minus,
}

#[derive(Clone)]
pub enum StatementKind {
    Assign(Vec<Assignment>),
    If(Expression, [Block; 2]),
    While(Expression, Block),
    Either(Vec<Block>),
    With(Binding, Block),
    Await(Expression),
    Print(Expression),
    Assert(Expression),
    Skip,
    Jump(Jump),
    Call {
        procedure: Name,
        arguments: Vec<Expression>,
        then: Option<Jump>,
    },
    MacroCall(Name, Vec<Expression>),
}

#[derive(Clone)]
pub enum Jump {
    Goto(Name),
    Return,
}

#[derive(Clone)]
pub struct Assignment {
    pub variable: Name,
    /// `[i].field`
    pub path: Option<Expression>,
    pub value: Expression,
}

impl Algorithm {
    pub fn procedures(&self) -> impl Iterator<Item = &Routine> {
        self.routines.iter().filter(|it| it.is_procedure())
    }

    /// The declarations of all variables and parameters.
    pub fn bindings(&self) -> impl Iterator<Item = &Binding> {
        let locals = self.routines.iter().flat_map(Routine::locals);
        self.variables.iter().chain(locals)
    }

    pub fn has_processes(&self) -> bool {
        let last = self.routines.last().map(|it| &it.kind);
        matches!(last, Some(Kind::Process { .. }))
    }
}

impl Routine {
    pub fn is_procedure(&self) -> bool {
        matches!(self.kind, Kind::Procedure)
    }

    pub fn locals(&self) -> impl Iterator<Item = &Binding> {
        self.parameters.iter().chain(&self.variables)
    }
}

impl Statement {
    /// Where it stands in the body that runs it.
    pub fn place(&self) -> Span {
        self.expanded_at.map_or(self.span, |(call, _)| call)
    }

    pub fn jump(&self) -> Option<&Jump> {
        match &self.kind {
            StatementKind::Jump(jump) => Some(jump),
            StatementKind::Call { then, .. } => then.as_ref(),
            _ => None,
        }
    }

    pub fn blocks(&self) -> &[Block] {
        match &self.kind {
            StatementKind::If(_, blocks) => blocks,
            StatementKind::Either(blocks) => blocks,
            StatementKind::While(_, body) | StatementKind::With(_, body) => {
                std::slice::from_ref(body)
            }
            _ => &[],
        }
    }

    pub fn blocks_mut(&mut self) -> &mut [Block] {
        match &mut self.kind {
            StatementKind::If(_, blocks) => blocks,
            StatementKind::Either(blocks) => blocks,
            StatementKind::While(_, body) | StatementKind::With(_, body) => {
                std::slice::from_mut(body)
            }
            _ => &mut [],
        }
    }

    /// Its own, and not those of the statements inside it.
    pub fn expressions_mut(&mut self) -> Vec<&mut Expression> {
        use StatementKind::*;
        match &mut self.kind {
            Assign(assignments) => (assignments.iter_mut())
                .flat_map(|it| it.path.iter_mut().chain([&mut it.value]))
                .collect(),
            If(only, _) | While(only, _) | Await(only) | Print(only) | Assert(only) => vec![only],
            With(binding, _) => binding.value.iter_mut().collect(),
            Call { arguments, .. } | MacroCall(_, arguments) => arguments.iter_mut().collect(),
            Either(_) | Skip | Jump(_) => Vec::new(),
        }
    }
}

/// Every statement at any depth, in the order of the text.
pub fn statements_in(block: &[Statement]) -> impl Iterator<Item = &Statement> {
    let mut pending = Vec::from_iter(block.iter().rev());
    std::iter::from_fn(move || {
        let statement = pending.pop()?;
        pending.extend(statement.blocks().iter().flatten().rev());
        Some(statement)
    })
}

pub fn try_for_each_statement<E>(
    block: &mut [Statement],
    visit: &mut dyn FnMut(&mut Statement) -> Result<(), E>,
) -> Result<(), E> {
    for statement in block {
        visit(statement)?;
        for inner in statement.blocks_mut() {
            try_for_each_statement(inner, visit)?;
        }
    }
    Ok(())
}
