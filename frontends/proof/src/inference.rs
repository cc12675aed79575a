//! Builds terms, and solves the equations between their types.
//!
//! `<<a, b>>` may be a tuple or a sequence, `f[1]` may take either apart, and `f["x"]` a record or
//! a function. Each waits until something else decides it, or else gets the likelier reading.

use std::collections::BTreeMap;
use std::rc::Rc;

use lasso_diagnostics::{Problem, Span};

use crate::operators::{Operator, instantiate};
use crate::term::{Head, Node, Term};
use crate::types::{INTEGER, Type, TypeId, Types};

pub type Checked<T> = Result<T, Box<Problem>>;

/// `LET`, `@` and some calls are written out at each use, which could multiply without end.
const MAX_NODES: usize = 300_000;

#[derive(Clone, Default)]
pub struct Inference {
    pub types: Types,
    /// Tuples and applications whose reading is still open.
    waiting: Vec<Term>,
    /// The type of each record that is built, with the fields that it has.
    pub shapes: Vec<(TypeId, Vec<String>)>,
    node_count: usize,
}

impl Inference {
    pub fn term(
        &mut self,
        head: Head,
        operands: Vec<Term>,
        ty: TypeId,
        span: Span,
    ) -> Checked<Term> {
        let size = 1 + operands.iter().map(|it| it.size).sum::<usize>();
        self.node_count += 1;
        if self.node_count.max(size) > MAX_NODES {
            let message = format!("the export would have more than {MAX_NODES} parts");
            return Err(Problem::new("lasso::limit", message)
                .at(span, "at this one")
                .into());
        }
        Ok(Rc::new(Node {
            head,
            operands,
            ty,
            span,
            size,
        }))
    }

    pub fn expect(&mut self, term: &Term, wanted: TypeId) -> Checked<()> {
        self.equate(term.ty, wanted, term.span)
    }

    pub fn equate(&mut self, found: TypeId, wanted: TypeId, span: Span) -> Checked<()> {
        if self.types.unify(found, wanted).is_some() {
            return Ok(());
        }
        let is_circular =
            self.types.is_within(found, wanted) || self.types.is_within(wanted, found);
        let [found, wanted] = [found, wanted].map(|ty| self.types.describe(ty));
        let mut message = format!("this has the type {found}, where {wanted} is needed");
        if is_circular {
            message += ", and one is part of the other";
        }
        let problem = Problem::new("lasso::tla::type", message).at(span, "here").help(
            "a proof needs one type for each variable, constant and set, and none that contains \
             itself; let a constant stand for a value such as \"none\"",
        );
        Err(problem.into())
    }

    pub fn apply(&mut self, operator: Operator, operands: Vec<Term>, span: Span) -> Checked<Term> {
        let types = instantiate(operator.1, &mut self.types);
        for (operand, &wanted) in operands.iter().zip(&types) {
            self.expect(operand, wanted)?;
        }
        self.term(
            Head::Simple(operator.0),
            operands,
            types[types.len() - 1],
            span,
        )
    }

    /// The type of the elements.
    pub fn expect_set(&mut self, set: &Term) -> Checked<TypeId> {
        let element = self.types.fresh();
        let wanted = self.types.set(element);
        self.expect(set, wanted).map(|()| element)
    }

    pub fn record(&mut self, names: &[String], entries: Vec<TypeId>) -> TypeId {
        let fields = names.iter().cloned().zip(entries);
        let ty = self.types.add(Type::Record(fields.collect()));
        self.shapes.push((ty, names.to_vec()));
        ty
    }

    /// A [`Head::Tuple`] or a [`Head::Index`].
    pub fn overloaded(&mut self, head: Head, operands: Vec<Term>, span: Span) -> Checked<Term> {
        let ty = self.types.fresh();
        let term = self.term(head, operands, ty, span)?;
        if !self.resolve(&term, false)? {
            self.waiting.push(term.clone());
        }
        Ok(term)
    }

    /// Decides all that still waits.
    pub fn settle(&mut self) -> Checked<()> {
        loop {
            let count = self.waiting.len();
            for term in std::mem::take(&mut self.waiting) {
                if !self.resolve(&term, false)? {
                    self.waiting.push(term);
                }
            }
            if self.waiting.is_empty() {
                return Ok(());
            }
            if self.waiting.len() == count {
                let tuple = self.waiting.iter().position(|it| it.head == Head::Tuple);
                let term = self.waiting.remove(tuple.unwrap_or(0));
                self.resolve(&term, true)?;
            }
        }
    }

    /// Returns whether its reading is known.
    fn resolve(&mut self, term: &Term, must_guess: bool) -> Checked<bool> {
        match &term.operands[..] {
            [whole, key] if term.head == Head::Index => self.index(whole, key, term, must_guess),
            _ => self.tuple(term, must_guess),
        }
    }

    fn tuple(&mut self, term: &Term, must_guess: bool) -> Checked<bool> {
        let entries = &term.operands;
        let is_sequence = match self.types.get(term.ty) {
            _ if entries.len() < 2 => true,
            Type::Unknown if !must_guess => return Ok(false),
            Type::Unknown => self.waiting.iter().any(|other| {
                let is_same_type = self.types.root(other.ty) == self.types.root(term.ty);
                other.head == Head::Tuple && is_same_type && other.operands.len() != entries.len()
            }),
            known => matches!(known, Type::Function(..)),
        };
        let found = if is_sequence {
            // The empty sequence is the empty function of any type, such as the empty bag.
            let key = if entries.is_empty() {
                self.types.fresh()
            } else {
                INTEGER
            };
            let entry = self.types.fresh();
            entries.iter().try_for_each(|it| self.expect(it, entry))?;
            self.types.function(key, entry)
        } else {
            (self.types).add(Type::Tuple(entries.iter().map(|it| it.ty).collect()))
        };
        self.equate(found, term.ty, term.span).map(|()| true)
    }

    fn index(&mut self, whole: &Term, key: &Term, entry: &Term, must_guess: bool) -> Checked<bool> {
        let wanted = match (self.types.get(whole.ty), &key.head) {
            (Type::Unknown, Head::Integer(_) | Head::Text(_)) if !must_guess => return Ok(false),
            (Type::Tuple(components), Head::Integer(place @ 1..))
                if let Some(&component) = components.get(*place as usize - 1) =>
            {
                return self.equate(component, entry.ty, entry.span).map(|()| true);
            }
            (Type::Unknown | Type::Record(_), Head::Text(name)) => {
                Type::Record(BTreeMap::from([(name.clone(), entry.ty)]))
            }
            _ => Type::Function(key.ty, entry.ty),
        };
        let wanted = self.types.add(wanted);
        self.expect(whole, wanted).map(|()| true)
    }
}
