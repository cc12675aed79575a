//! What an expression lowers to: its possible values, and the conditions under which it has none.

use indexmap::IndexMap;
use lasso_diagnostics::Span;
use lasso_symbolic::{Bit, Circuit, Lit};

use crate::word::Word;

/// More would say little about the order of the variables.
const MAX_SOURCES: usize = 16;

#[derive(Clone, Debug)]
pub enum Item {
    Boolean(Lit),
    /// An integer, or the number of a symbolic constant.
    Scalar {
        is_symbol: Lit,
        word: Word,
    },
    /// Each of these integers.
    Range([i64; 2]),
}

impl Item {
    pub fn integer(word: Word) -> Self {
        let is_symbol = Lit::FALSE;
        Self::Scalar { is_symbol, word }
    }

    pub fn is_boolean(&self) -> bool {
        matches!(self, Self::Boolean(_))
    }

    /// `None` if only one is Boolean, or if either is a range.
    pub fn choice(circuit: &mut Circuit, test: Lit, then: &Self, otherwise: &Self) -> Option<Self> {
        Some(match (then, otherwise) {
            (&Self::Boolean(then), &Self::Boolean(otherwise)) => {
                Self::Boolean(circuit.ite(test, then, otherwise))
            }
            (
                Self::Scalar { is_symbol, word },
                Self::Scalar {
                    is_symbol: tag,
                    word: other,
                },
            ) => Self::Scalar {
                is_symbol: circuit.ite(test, *is_symbol, *tag),
                word: Word::choice(circuit, test, word, other),
            },
            _ => return None,
        })
    }

    /// Whether all of this is that, or lies in it.
    pub fn is_in(&self, other: &Self, circuit: &mut Circuit) -> Lit {
        match (self, other) {
            (&Self::Boolean(one), &Self::Boolean(other)) => circuit.iff(one, other),
            (
                Self::Scalar { is_symbol, word },
                Self::Scalar {
                    is_symbol: tag,
                    word: other,
                },
            ) => {
                let parts = [circuit.iff(*is_symbol, *tag), word.equals(other, circuit)];
                circuit.all(parts)
            }
            (Self::Scalar { is_symbol, word }, &Self::Range(bounds)) => {
                let is_within = word.is_within(bounds, circuit);
                circuit.and(!*is_symbol, is_within)
            }
            (Self::Range([low, high]), Self::Range([from, to])) => {
                Lit::constant(from <= low && high <= to)
            }
            _ => Lit::FALSE,
        }
    }
}

/// For each place and message, when that error occurs.
#[derive(Clone, Debug, Default)]
pub struct Faults(pub IndexMap<(Span, &'static str), Lit>);

impl Faults {
    pub fn add(&mut self, circuit: &mut Circuit, span: Span, message: &'static str, when: Lit) {
        if when != Lit::FALSE {
            let known = self.0.entry((span, message)).or_insert(Lit::FALSE);
            *known = circuit.or(*known, when);
        }
    }

    /// Adds those of an operand that matters only under a condition.
    pub fn include(&mut self, circuit: &mut Circuit, other: &Self, condition: Lit) {
        for (&(span, message), &when) in &other.0 {
            let when = circuit.and(condition, when);
            self.add(circuit, span, message, when);
        }
    }

    pub fn any(&self, circuit: &mut Circuit) -> Lit {
        circuit.any(self.0.values().copied())
    }
}

#[derive(Clone, Debug)]
pub struct Value {
    /// Each with the condition under which it is among the values. There is at least one, all or
    /// none are Boolean, and unless it `is_set` there is just one.
    pub members: Vec<(Lit, Item)>,
    pub is_set: bool,
    pub faults: Faults,
    /// A bit of each variable whose value may flow into it.
    pub sources: Vec<Bit>,
}

impl From<Item> for Value {
    fn from(item: Item) -> Self {
        Self {
            is_set: matches!(item, Item::Range(_)),
            members: vec![(Lit::TRUE, item)],
            faults: Faults::default(),
            sources: Vec::new(),
        }
    }
}

impl Value {
    pub fn is_boolean(&self) -> bool {
        self.members[0].1.is_boolean()
    }

    /// All that its members depend on.
    pub fn literals(&self) -> Vec<Lit> {
        let of_member = |(when, item): &(Lit, Item)| match item {
            Item::Boolean(truth) => vec![*when, *truth],
            Item::Scalar { is_symbol, word } => [&[*when, *is_symbol], word.bits()].concat(),
            Item::Range(_) => vec![*when],
        };
        self.members.iter().flat_map(of_member).collect()
    }

    pub fn add_sources(&mut self, other: &Self) {
        for &source in &other.sources {
            if self.sources.len() < MAX_SOURCES && !self.sources.contains(&source) {
                self.sources.push(source);
            }
        }
    }

    /// Notes that the two are compared or combined.
    pub fn link(&self, other: &Self, circuit: &mut Circuit) {
        for &one in &self.sources {
            other.sources.iter().for_each(|&it| circuit.link(one, it));
        }
    }

    pub fn contains(&self, item: &Item, circuit: &mut Circuit) -> Lit {
        let mut is_member = Lit::FALSE;
        for (condition, member) in &self.members {
            let is_equal = item.is_in(member, circuit);
            let is_this = circuit.and(*condition, is_equal);
            is_member = circuit.or(is_member, is_this);
        }
        is_member
    }

    pub fn is_subset(&self, other: &Self, circuit: &mut Circuit) -> Lit {
        let mut is_subset = Lit::TRUE;
        for (condition, member) in &self.members {
            let is_member = match member {
                &Item::Range(bounds) => other.covers(bounds, circuit),
                _ => other.contains(member, circuit),
            };
            let is_fine = circuit.implies(*condition, is_member);
            is_subset = circuit.and(is_subset, is_fine);
        }
        is_subset
    }

    /// If an integer of the range is missing, the least such is its start or follows a member.
    fn covers(&self, bounds: [i64; 2], circuit: &mut Circuit) -> Lit {
        let ends = self.members.iter().filter_map(|(_, member)| match member {
            Item::Scalar { word, .. } => Some(word.clone()),
            Item::Range([_, high]) => Some(Word::constant(*high)),
            Item::Boolean(_) => None,
        });
        let followers = Vec::from_iter(ends.map(|it| it.plus(&Word::constant(1), circuit)));
        let mut covers = Lit::TRUE;
        for word in followers.into_iter().chain([Word::constant(bounds[0])]) {
            let is_wanted = word.is_within(bounds, circuit);
            let is_member = self.contains(&Item::integer(word), circuit);
            let is_fine = circuit.implies(is_wanted, is_member);
            covers = circuit.and(covers, is_fine);
        }
        covers
    }
}
