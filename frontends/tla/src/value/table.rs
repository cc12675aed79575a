//! Settled values written out by content, for another process. This is part of the format of a
//! checkpoint.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::{Kind, Permanent, Pool, Symbols, Value, sort_set};

/// A number is the index of an earlier node.
#[derive(Serialize, Deserialize)]
enum Node {
    Boolean(bool),
    Integer(i64),
    String(String),
    Model(String),
    Set(Vec<u32>),
    Tuple(Vec<u32>),
    /// The domain, and a value for each of its elements, in the order in which it was written.
    Function(u32, Vec<u32>),
    /// Stands for the domain in the parts of a view that is a tuple.
    TupleDomain,
}

#[derive(Default, Serialize, Deserialize)]
pub struct ValueTable(Vec<Node>);

/// A table that is being written.
pub struct TableBuilder<'a> {
    symbols: &'a Symbols,
    nodes: IndexMap<Permanent, Node, FxBuildHasher>,
}

impl<'a> TableBuilder<'a> {
    pub fn new(symbols: &'a Symbols) -> Self {
        Self {
            symbols,
            nodes: IndexMap::default(),
        }
    }

    /// The index of a value that could be part of a state.
    pub fn add(&mut self, permanent: Permanent) -> u32 {
        if let Some(index) = self.nodes.get_index_of(&permanent) {
            return index as u32;
        }
        let value = permanent.get();
        let node = match value.kind() {
            Kind::Boolean => Node::Boolean(value == Value::TRUE),
            Kind::Integer => Node::Integer(value.as_integer().unwrap_or_default()),
            Kind::String => Node::String(self.symbols.text(value).unwrap_or_default().into()),
            Kind::Model => Node::Model(self.symbols.model_name(value).unwrap_or_default()),
            Kind::Set => Node::Set(self.add_all(permanent.items())),
            Kind::Function if value.as_tuple().is_some() => {
                Node::Tuple(self.add_all(permanent.entries()))
            }
            Kind::Function => {
                let domain = self.add(permanent.items()[0]);
                Node::Function(domain, self.add_all(permanent.entries()))
            }
            Kind::Marker if value == Value::TUPLE => Node::TupleDomain,
            kind => unreachable!("a settled value is no {kind:?}"),
        };
        self.nodes.insert_full(permanent, node).0 as u32
    }

    fn add_all(&mut self, values: &[Permanent]) -> Vec<u32> {
        values.iter().map(|&value| self.add(value)).collect()
    }

    pub fn finish(self) -> ValueTable {
        ValueTable(self.nodes.into_values().collect())
    }
}

impl ValueTable {
    /// The permanent value of each node. Sets are sorted again, since the order of model values
    /// that were made during a run is each process's own.
    pub fn values(&self, symbols: &Symbols, pool: &Pool) -> Option<Vec<Permanent>> {
        let mut values = Vec::<Permanent>::new();
        for node in &self.0 {
            let all = |indices: &[u32]| -> Option<Vec<Permanent>> {
                indices
                    .iter()
                    .map(|&index| values.get(index as usize).copied())
                    .collect()
            };
            let function = |domain, entries: &[Permanent]| {
                pool.object(Kind::Function, &[&[domain], entries].concat())
            };
            let value = match node {
                Node::TupleDomain => Permanent::TUPLE,
                Node::Boolean(truth) => Permanent::boolean(*truth),
                Node::Integer(number) => pool.integer(*number),
                Node::String(text) => symbols.permanent_string(text, pool),
                Node::Model(name) => symbols.model(name),
                Node::Set(elements) => {
                    let mut elements = Permanent::get_all(&all(elements)?).to_vec();
                    sort_set(&mut elements).ok()?;
                    let elements = Vec::from_iter(elements.into_iter().map(Permanent::known));
                    pool.object(Kind::Set, &elements)
                }
                Node::Tuple(items) => function(Permanent::TUPLE, &all(items)?),
                Node::Function(domain, entries) => {
                    let Node::Set(keys) = self.0.get(*domain as usize)? else {
                        return None;
                    };
                    let domain = *values.get(*domain as usize)?;
                    function(
                        domain,
                        &rearranged(&all(keys)?, all(entries)?, domain.items())?,
                    )
                }
            };
            values.push(value);
        }
        Some(values)
    }
}

/// The entries of `keys`, in the order of the same keys in `sorted`.
fn rearranged(
    keys: &[Permanent],
    entries: Vec<Permanent>,
    sorted: &[Permanent],
) -> Option<Vec<Permanent>> {
    if keys == sorted && keys.len() == entries.len() {
        return Some(entries);
    }
    let by_key = IndexMap::<_, _, FxBuildHasher>::from_iter(keys.iter().zip(entries));
    sorted.iter().map(|key| by_key.get(key).copied()).collect()
}
