//! Splits an invariant into its conjuncts, and the next-state action into its actions.

use lasso_diagnostics::Span;

use crate::term::{Binder, BoundId, Head, Term};
use crate::translate::{Instance, Translator};

/// A conjunct or an action.
pub struct Piece {
    pub name: String,
    pub term: Term,
    pub span: Span,
    /// The variables of the `\E`s around it, each with its set.
    pub witnesses: Vec<(BoundId, Term)>,
}

/// How the pieces make up the whole.
pub enum Shape {
    Piece(usize),
    Junction(Vec<Shape>),
    Witness(BoundId, Box<Shape>),
}

pub struct Splitter<'a> {
    translator: &'a Translator<'a>,
    /// `And` or `Or`.
    connective: Head,
    witnesses: Vec<(BoundId, Term)>,
    pub pieces: Vec<Piece>,
    /// Of the calls that have been looked into.
    pub arguments: Vec<(BoundId, Term)>,
}

impl<'a> Splitter<'a> {
    pub fn new(translator: &'a Translator<'a>, connective: Head) -> Self {
        Self {
            translator,
            connective,
            witnesses: Vec::new(),
            pieces: Vec::new(),
            arguments: Vec::new(),
        }
    }

    fn callee(&self, term: &Term) -> Option<&'a Instance> {
        match term.head {
            Head::Call {
                instance,
                is_primed: false,
            } => Some(&self.translator.instances[instance]),
            _ => None,
        }
    }

    fn has_pieces(&self, term: &Term) -> bool {
        match (&term.head, self.callee(term)) {
            (_, Some(callee)) => self.has_pieces(&callee.body),
            (Head::Bind(Binder::Exists, _), _) if self.connective == Head::Or => {
                self.has_pieces(&term.operands[1]) || self.callee(&term.operands[1]).is_some()
            }
            (head, _) => *head == self.connective,
        }
    }

    /// A piece is named after its definition, or else after its place within the one around it.
    pub fn split(&mut self, term: &Term, name: &str) -> Shape {
        let callee = self.callee(term);
        let definition = callee.map(|it| self.translator.definition(it.definition));
        let name = definition.map_or(name, |it| &it.name);
        match (&term.head, callee) {
            _ if !self.has_pieces(term) => {
                self.pieces.push(Piece {
                    name: name.to_owned(),
                    term: term.clone(),
                    span: definition.map_or(term.span, |it| it.name_span),
                    witnesses: self.witnesses.clone(),
                });
                Shape::Piece(self.pieces.len() - 1)
            }
            (_, Some(callee)) => {
                for (parameter, argument) in callee.parameters.iter().zip(&term.operands) {
                    if let Head::Bound(id) = parameter.head {
                        self.arguments.push((id, argument.clone()));
                    }
                }
                self.split(&callee.body, name)
            }
            (&Head::Bind(_, id), _) => {
                self.witnesses.push((id, term.operands[0].clone()));
                let inner = self.split(&term.operands[1], name);
                self.witnesses.pop();
                Shape::Witness(id, Box::new(inner))
            }
            _ => {
                let split = |(operand, place)| self.split(operand, &format!("{name}{place}"));
                Shape::Junction(term.operands.iter().zip(1..).map(split).collect())
            }
        }
    }
}
