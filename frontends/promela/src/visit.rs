//! Walks over what expressions and statements read and write.

use crate::program::{
    Action, Expr, Field, Initial, Initializer, Pattern, Place, Proctype, VariableId,
};

/// A part of the program that is evaluated.
#[derive(Clone, Copy)]
pub enum Use<'a> {
    Expr(&'a Expr),
    Read(VariableId),
    /// `whole` if nothing of the old value is left.
    Write {
        variable: VariableId,
        whole: bool,
    },
}

type Visitor<'a, 'v> = &'v mut dyn FnMut(Use<'a>);

impl Expr {
    pub fn visit<'a>(&'a self, visitor: Visitor<'a, '_>) {
        visitor(Use::Expr(self));
        match self {
            Self::Constant(_) | Self::Builtin(_) => {}
            Self::Load(place) | Self::Probe(_, place) => place.visit_read(visitor),
            Self::Unary(_, operand) | Self::OfProcess(_, operand, _) => operand.visit(visitor),
            Self::Binary(_, operands, _) => visit_all(&**operands, visitor),
            Self::Conditional(operands) => visit_all(&**operands, visitor),
            Self::Poll(pattern) => pattern.visit(false, visitor),
            Self::RemoteLabel(remote, _) => visit_all(remote.pid.as_deref(), visitor),
            Self::RemoteVariable(remote, place) => {
                visit_all(remote.pid.as_deref(), visitor);
                place.visit_read(visitor);
            }
        }
    }
}

fn visit_all<'a>(expressions: impl IntoIterator<Item = &'a Expr>, visitor: Visitor<'a, '_>) {
    for expression in expressions {
        expression.visit(visitor);
    }
}

impl Place {
    fn visit_read<'a>(&'a self, visitor: Visitor<'a, '_>) {
        visit_all(&self.indices, visitor);
        visitor(Use::Read(self.variable));
    }

    fn visit_write<'a>(&'a self, visitor: Visitor<'a, '_>) {
        visit_all(&self.indices, visitor);
        visitor(Use::Write {
            variable: self.variable,
            whole: self.indices.is_empty(),
        });
    }
}

impl Pattern {
    fn visit<'a>(&'a self, stores: bool, visitor: Visitor<'a, '_>) {
        self.channel.visit_read(visitor);
        for field in &self.fields {
            match field {
                Field::Match(value) => value.visit(visitor),
                Field::Store(place) if stores => place.visit_write(visitor),
                Field::Store(_) | Field::Ignore => {}
            }
        }
    }
}

impl Action {
    pub fn visit<'a>(&'a self, visitor: Visitor<'a, '_>) {
        match self {
            Self::Jump | Self::Else => {}
            Self::Condition(value) | Self::Assert(value) => value.visit(visitor),
            Self::Assign(place, value) => {
                value.visit(visitor);
                place.iter().for_each(|place| place.visit_write(visitor));
            }
            Self::Reset(variable, values) => {
                visit_all(values, visitor);
                visitor(Use::Write {
                    variable: *variable,
                    whole: true,
                });
            }
            Self::Print(_, values) => visit_all(values, visitor),
            Self::SetPriority(pid, priority) => visit_all([pid, priority], visitor),
            Self::Send {
                channel, values, ..
            } => {
                channel.visit_read(visitor);
                visit_all(values, visitor);
            }
            Self::Receive { pattern, .. } => pattern.visit(true, visitor),
            Self::Run {
                arguments, result, ..
            } => {
                visit_all(arguments, visitor);
                result.iter().for_each(|place| place.visit_write(visitor));
            }
        }
    }

    /// The channel of a send or a receive.
    pub fn channel(&self) -> Option<&Place> {
        self.channel_end().map(|(_, channel)| channel)
    }
}

impl Initializer {
    pub fn visit<'a>(&'a self, visitor: Visitor<'a, '_>) {
        if let Initial::Values(values) = &self.initial {
            visit_all(values, visitor);
        }
    }
}

impl Proctype {
    /// Visits what is evaluated outside its statements.
    pub fn visit<'a>(&'a self, visitor: Visitor<'a, '_>) {
        self.initializers
            .iter()
            .for_each(|initializer| initializer.visit(visitor));
        visit_all(&self.provided, visitor);
    }
}
