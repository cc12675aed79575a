//! Terms as Lean text. `s` is the state, and `t` the next one.
//!
//! Invariant: Lean can tell the type of each term from that term alone. Left to itself it would
//! read `1 - 2` in the natural numbers.

use std::collections::HashMap;

use itertools::Itertools;

use crate::names::quoted;
use crate::notation::{Field, Notation};
use crate::operators::{IFF, IMPLIES, RELATION, SUM};
use crate::term::{Binder, BoundId, Head, Spelling, Term};
use crate::theory::Theory;
use crate::types::Type;

/// Precedences, beside those of the infix operators.
const BINDER: u32 = 0;
const OR: u32 = 30;
const AND: u32 = 35;
const NOT: u32 = 40;
const APPLICATION: u32 = 1000;
const ATOM: u32 = 1024;

/// A formula that is longer than this is broken at its connectives.
const WIDTH: usize = 80;

/// A definition in Lean.
#[derive(Clone, Default)]
pub struct Defined {
    pub name: String,
    pub reads_state: bool,
    pub reads_next: bool,
}

pub struct Printer<'a> {
    theory: &'a Theory<'a>,
    pub notation: Notation<'a>,
    /// For each instance that has been printed.
    pub defined: Vec<Defined>,
    bound: HashMap<BoundId, String>,
    /// The arguments of the calls that a goal has looked into.
    pub arguments: HashMap<BoundId, Term>,
    /// Reads a state predicate in `t`.
    pub is_primed: bool,
}

fn hanging(text: &str) -> String {
    text.replace('\n', "\n  ")
}

/// On one line if they fit, and else each on its own.
fn joined(parts: &[String], separator: &str) -> String {
    let flat = parts.join(&format!("{separator} "));
    match flat.chars().count() <= WIDTH && !flat.contains('\n') {
        true => flat,
        false => parts.join(&format!("{separator}\n")),
    }
}

/// The body goes on the next line, indented, unless both fit on one.
pub fn followed(head: &str, body: &str) -> String {
    match head.chars().count() + body.chars().count() < WIDTH && !body.contains('\n') {
        true => format!("{head} {body}"),
        false => format!("{head}\n  {}", hanging(body)),
    }
}

impl<'a> Printer<'a> {
    pub fn new(theory: &'a Theory<'a>) -> Self {
        Self {
            theory,
            notation: Notation::new(theory),
            defined: Vec::new(),
            bound: HashMap::new(),
            arguments: HashMap::new(),
            is_primed: false,
        }
    }

    /// Gives the variable a name that nothing else in sight has.
    pub fn bind(&mut self, id: BoundId) -> String {
        let wanted = self.theory.translator.bound_names[id.0].as_deref();
        let name = self.notation.names.claim(wanted.unwrap_or("x"));
        self.bound.insert(id, name.clone());
        name
    }

    pub fn unbind(&mut self, id: BoundId) {
        (self.bound.get(&id).iter()).for_each(|name| self.notation.names.release(name));
    }

    pub fn text(&mut self, term: &Term) -> String {
        self.within(BINDER, term)
    }

    pub fn premise(&mut self, term: &Term) -> String {
        self.within(IMPLIES + 1, term)
    }

    pub fn conjunct(&mut self, term: &Term) -> String {
        self.within(AND + 1, term)
    }

    /// For the right of `∈`.
    pub fn set(&mut self, term: &Term) -> String {
        self.within(RELATION + 1, term)
    }

    fn within(&mut self, least: u32, term: &Term) -> String {
        match self.spell(term) {
            (text, precedence) if precedence < least => format!("({})", hanging(&text)),
            (text, _) => text,
        }
    }

    /// For a place where Lean knows that an integer is wanted, if the term is one.
    fn typed_by_context(&mut self, least: u32, term: &Term) -> String {
        match term.head {
            Head::Integer(number @ 0..) => number.to_string(),
            _ => self.within(least, term),
        }
    }

    fn annotated(&mut self, text: &str, term: &Term) -> (String, u32) {
        (format!("({text} : {})", self.notation.ty(term.ty)), ATOM)
    }

    fn state(&self, is_primed: bool) -> &'static str {
        if is_primed || self.is_primed {
            "t"
        } else {
            "s"
        }
    }

    fn application(&mut self, function: String, operands: &[Term]) -> (String, u32) {
        let operands = operands.iter().map(|it| self.within(ATOM, it));
        let text = [function].into_iter().chain(operands).join(" ");
        let precedence = if text.contains(' ') {
            APPLICATION
        } else {
            ATOM
        };
        (text, precedence)
    }

    fn spell(&mut self, term: &Term) -> (String, u32) {
        let operands = &term.operands[..];
        match &term.head {
            Head::Boolean(truth) => (if *truth { "True" } else { "False" }.to_owned(), ATOM),
            Head::Integer(number) => self.annotated(&number.to_string(), term),
            Head::Text(text) => (quoted(text), ATOM),
            Head::Bound(id) => match self.arguments.get(id).cloned() {
                Some(argument) => self.spell(&argument),
                None => (self.bound[id].clone(), ATOM),
            },
            Head::Variable { index, is_primed } => {
                let name = &self.notation.variables[*index];
                (format!("{}.{name}", self.state(*is_primed)), ATOM)
            }
            Head::Constant(index) => {
                self.application(self.notation.constants[*index].clone(), operands)
            }
            Head::Call {
                instance,
                is_primed,
            } => {
                let callee = &self.defined[*instance];
                let state = callee.reads_state.then(|| self.state(*is_primed));
                let states = state.into_iter().chain(callee.reads_next.then_some("t"));
                let function = [&*callee.name].into_iter().chain(states).join(" ");
                self.application(function, operands)
            }
            Head::And => self.junction(" ∧", AND, operands),
            Head::Or => self.junction(" ∨", OR, operands),
            Head::Not => (format!("¬{}", self.within(APPLICATION, &operands[0])), NOT),
            Head::If => {
                let [guard, yes] = [0, 1].map(|index| self.within(IFF, &operands[index]));
                let arms = [
                    followed(&format!("if {guard} then"), &yes),
                    followed("else", &self.text(&operands[2])),
                ];
                (joined(&arms, ""), BINDER)
            }
            Head::Simple(Spelling::Infix(symbol, precedence)) => {
                self.infix(symbol, *precedence, operands)
            }
            Head::Simple(Spelling::Function(name)) => {
                self.application((*name).to_owned(), operands)
            }
            Head::Simple(Spelling::Annotated(text)) => self.annotated(text, term),
            Head::Bind(binder, id) => self.binding(*binder, *id, &operands[0], &operands[1]),
            Head::Set if operands.is_empty() => self.annotated("∅", term),
            Head::Set => {
                let mut elements = operands.iter().map(|it| self.typed_by_context(BINDER, it));
                let set = format!("{{{}}}", elements.join(", "));
                self.annotated(&set, term)
            }
            Head::Tuple => self.tuple(term),
            Head::Product => {
                let sets = Vec::from_iter(operands.iter().map(|it| self.within(ATOM, it)));
                let pair = |rest, first| format!("(Set.product {first} {rest})");
                (
                    sets.into_iter().rev().reduce(pair).unwrap_or_default(),
                    ATOM,
                )
            }
            Head::Record(keys) => self.record(keys, term),
            Head::RecordSet(keys) => self.record_set(keys, term),
            Head::Index => (self.index(&operands[0], &operands[1]), ATOM),
            Head::Except => self.except(&operands[0], &operands[1], &operands[2]),
        }
    }

    fn junction(&mut self, symbol: &str, precedence: u32, operands: &[Term]) -> (String, u32) {
        let parts = Vec::from_iter(operands.iter().map(|it| self.within(AND + 1, it)));
        (joined(&parts, symbol), precedence)
    }

    fn infix(&mut self, symbol: &str, precedence: u32, operands: &[Term]) -> (String, u32) {
        // Only `a - b + c` and its like do without parentheses.
        let least = precedence + u32::from(precedence != SUM);
        let left = self.within(least, &operands[0]);
        let right = self.typed_by_context(precedence + 1, &operands[1]);
        (followed(&format!("{left} {symbol}"), &right), precedence)
    }

    fn binding(&mut self, binder: Binder, id: BoundId, set: &Term, body: &Term) -> (String, u32) {
        let least = if let Binder::Prelude(_) = binder {
            ATOM
        } else {
            RELATION + 1
        };
        let set = self.within(least, set);
        let (name, body) = (self.bind(id), self.text(body));
        self.unbind(id);
        let head = match binder {
            Binder::ForAll => format!("∀ {name} ∈ {set},"),
            Binder::Exists => format!("∃ {name} ∈ {set},"),
            Binder::Prelude(function) => format!("{function} {set} fun {name} =>"),
        };
        (followed(&head, &body), BINDER)
    }

    fn type_of(&self, term: &Term) -> &'a Type {
        self.theory.translator.inference.types.get(term.ty)
    }

    fn tuple(&mut self, term: &Term) -> (String, u32) {
        if let Type::Tuple(_) = self.type_of(term) {
            let mut components = term.operands.iter().map(|it| self.text(it));
            return (format!("({})", components.join(", ")), ATOM);
        }
        let empty = self.annotated("Fn.empty", term).0;
        let append = |so_far, entry| format!("(Fn.append {so_far} {})", self.within(ATOM, entry));
        (term.operands.iter().fold(empty, append), ATOM)
    }

    /// The field that this key names, if the term is a record.
    fn field(&mut self, whole: &Term, key: &Term) -> Option<Field> {
        let mut fields = self.notation.fields(whole.ty).into_iter();
        fields.find(|field| matches!(&key.head, Head::Text(text) if *text == field.key))
    }

    fn record(&mut self, keys: &[String], term: &Term) -> (String, u32) {
        let mut entries = Vec::new();
        for field in self.notation.fields(term.ty) {
            if let Some(place) = keys.iter().position(|key| *key == field.key) {
                let entry = self.typed_by_context(ATOM, &term.operands[place]);
                let marks = if field.is_optional {
                    "? := some"
                } else {
                    " :="
                };
                entries.push(format!("{}{marks} {}", field.name, one_line(&entry)));
            }
        }
        self.annotated(&format!("{{ {} }}", entries.join(", ")), term)
    }

    fn record_set(&mut self, keys: &[String], term: &Term) -> (String, u32) {
        let element = self.type_of(term).parts()[0];
        let (record, mut demands) = (self.notation.names.claim("record"), Vec::new());
        for Field {
            key,
            name,
            is_optional,
            ..
        } in self.notation.fields(element)
        {
            let Some(place) = keys.iter().position(|it| *it == key) else {
                demands.push(format!("{record}.{name}? = none"));
                continue;
            };
            demands.extend(is_optional.then(|| format!("{record}.{name}? ≠ none")));
            demands.push(format!(
                "{record}.{name} ∈ {}",
                self.set(&term.operands[place])
            ));
        }
        self.notation.names.release(&record);
        let head = format!("Set.of fun {record} : {} =>", self.notation.ty(element));
        (followed(&head, &joined(&demands, " ∧")), BINDER)
    }

    fn index(&mut self, whole: &Term, key: &Term) -> String {
        let text = self.within(ATOM, whole);
        match (self.type_of(whole), &key.head) {
            (Type::Tuple(components), &Head::Integer(place)) => {
                text + &projection(place as usize, components.len())
            }
            _ if let Some(field) = self.field(whole, key) => format!("{text}.{}", field.name),
            _ => format!("{text}⟦{}⟧", self.typed_by_context(BINDER, key)),
        }
    }

    fn except(&mut self, whole: &Term, key: &Term, new: &Term) -> (String, u32) {
        if let Type::Function(..) = self.type_of(whole) {
            let operands = [whole, key, new].map(Term::clone);
            return self.application("Fn.except".to_owned(), &operands);
        }
        let (old, new) = (
            one_line(&self.within(ATOM, whole)),
            one_line(&self.within(ATOM, new)),
        );
        let text = match self.field(whole, key) {
            // A record that lacks the field stays as it is.
            Some(Field {
                name,
                is_optional: true,
                ..
            }) => {
                format!("{{ {old} with {name}? := {old}.{name}?.map fun _ => {new} }}")
            }
            Some(Field { name, .. }) => format!("{{ {old} with {name} := {new} }}"),
            None => {
                let size = self.type_of(whole).parts().len();
                let component = |place| match key.head == Head::Integer(place as i64) {
                    true => new.clone(),
                    false => format!("{old}{}", projection(place, size)),
                };
                (1..=size).map(component).join(", ")
            }
        };
        match self.type_of(whole) {
            Type::Tuple(_) => (format!("({text})"), ATOM),
            _ => self.annotated(&text, whole),
        }
    }
}

/// Lean's tuples are pairs, nested to the right. `place` counts from 1.
fn projection(place: usize, size: usize) -> String {
    ".2".repeat(place - 1) + if place < size { ".1" } else { "" }
}

/// Between braces, a line break would end the field. No string has a line break of its own.
fn one_line(text: &str) -> String {
    text.lines().map(str::trim_start).join(" ")
}
