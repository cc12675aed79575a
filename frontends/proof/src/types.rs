//! Types, and their unification.
//!
//! As in TLA+, a sequence and a bag are functions. Records that meet have one type, with all of
//! their fields.

use std::collections::BTreeMap;

use itertools::Itertools;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Nothing is done with its values but to compare them.
    Unknown,
    Boolean,
    Integer,
    Text,
    Set(TypeId),
    Function(TypeId, TypeId),
    /// Of two or more.
    Tuple(Vec<TypeId>),
    Record(BTreeMap<String, TypeId>),
}

impl Type {
    pub fn parts(&self) -> Vec<TypeId> {
        match self {
            Self::Unknown | Self::Boolean | Self::Integer | Self::Text => Vec::new(),
            Self::Set(element) => vec![*element],
            Self::Function(key, entry) => vec![*key, *entry],
            Self::Tuple(components) => components.clone(),
            Self::Record(fields) => fields.values().copied().collect(),
        }
    }
}

/// How many levels of a type a message shows.
const DESCRIBED_DEPTH: usize = 4;

pub const BOOLEAN: TypeId = TypeId(0);
pub const INTEGER: TypeId = TypeId(1);
pub const TEXT: TypeId = TypeId(2);

/// A union-find structure. No type contains itself.
#[derive(Clone)]
pub struct Types {
    parents: Vec<TypeId>,
    types: Vec<Type>,
}

impl Default for Types {
    fn default() -> Self {
        Self {
            parents: vec![BOOLEAN, INTEGER, TEXT],
            types: vec![Type::Boolean, Type::Integer, Type::Text],
        }
    }
}

impl Types {
    pub fn add(&mut self, kind: Type) -> TypeId {
        let id = TypeId(self.types.len());
        self.parents.push(id);
        self.types.push(kind);
        id
    }

    pub fn fresh(&mut self) -> TypeId {
        self.add(Type::Unknown)
    }

    pub fn set(&mut self, element: TypeId) -> TypeId {
        self.add(Type::Set(element))
    }

    pub fn function(&mut self, key: TypeId, entry: TypeId) -> TypeId {
        self.add(Type::Function(key, entry))
    }

    pub fn root(&self, mut id: TypeId) -> TypeId {
        while self.parents[id.0] != id {
            id = self.parents[id.0];
        }
        id
    }

    pub fn get(&self, id: TypeId) -> &Type {
        &self.types[self.root(id).0]
    }

    /// The type and all that it is made of, each once.
    pub fn reachable(&self, id: TypeId) -> Vec<TypeId> {
        let (mut found, mut next) = (vec![self.root(id)], 0);
        while let Some(&id) = found.get(next) {
            for part in self.get(id).parts() {
                if !found.contains(&self.root(part)) {
                    found.push(self.root(part));
                }
            }
            next += 1;
        }
        found
    }

    pub fn is_within(&self, part: TypeId, whole: TypeId) -> bool {
        self.reachable(whole).contains(&self.root(part))
    }

    /// After `None`, some of their parts may have been unified.
    pub fn unify(&mut self, left: TypeId, right: TypeId) -> Option<()> {
        let (left, right) = (self.root(left), self.root(right));
        if left == right {
            return Some(());
        }
        if self.is_within(left, right) || self.is_within(right, left) {
            return None;
        }
        let merged = match (self.get(left).clone(), self.get(right).clone()) {
            (Type::Unknown, known) | (known, Type::Unknown) => known,
            (Type::Record(mut fields), Type::Record(others)) => {
                for (name, other) in others {
                    self.unify(*fields.entry(name).or_insert(other), other)?;
                }
                Type::Record(fields)
            }
            (one, other) => {
                let is_alike = std::mem::discriminant(&one) == std::mem::discriminant(&other)
                    && one.parts().len() == other.parts().len();
                is_alike.then_some(())?;
                for (part, counterpart) in one.parts().into_iter().zip(other.parts()) {
                    self.unify(part, counterpart)?;
                }
                one
            }
        };
        // The older one stays the root, so that the paths to long-lived types are short.
        let (root, child) = if left.0 < right.0 {
            (left, right)
        } else {
            (right, left)
        };
        self.parents[child.0] = root;
        self.types[root.0] = merged;
        Some(())
    }

    /// In the notation of Apalache's annotations.
    pub fn describe(&self, id: TypeId) -> String {
        self.describe_to(DESCRIBED_DEPTH, id)
    }

    fn describe_to(&self, depth: usize, id: TypeId) -> String {
        let inner = |id: &TypeId| self.describe_to(depth - 1, *id);
        match self.get(id) {
            Type::Boolean => "Bool".to_owned(),
            Type::Integer => "Int".to_owned(),
            Type::Text => "Str".to_owned(),
            Type::Unknown => "_".to_owned(),
            _ if depth == 0 => "...".to_owned(),
            Type::Set(element) => format!("Set({})", inner(element)),
            Type::Function(key, entry) => format!("({} -> {})", inner(key), inner(entry)),
            Type::Tuple(components) => format!("<<{}>>", components.iter().map(inner).join(", ")),
            Type::Record(fields) => {
                let field = |(name, id)| format!("{name}: {}", inner(id));
                format!("{{{}}}", fields.iter().map(field).join(", "))
            }
        }
    }
}
