//! Values, as entries of a certificate's table.

use lasso_certificate::{Id, Values};
use rustc_hash::FxHashMap;

use crate::value::{Kind, Permanent};

#[derive(Default)]
pub struct ValueWriter {
    pub table: Values,
    known: FxHashMap<Permanent, Id>,
}

impl ValueWriter {
    /// `Err` says what the checker has no value for.
    pub fn add(&mut self, permanent: Permanent) -> Result<Id, &'static str> {
        if let Some(&id) = self.known.get(&permanent) {
            return Ok(id);
        }
        let value = permanent.get();
        let id = match value.kind() {
            Kind::Integer => self.table.integer(value.as_integer().unwrap_or_default()),
            Kind::Boolean => self.table.boolean(permanent == Permanent::TRUE),
            Kind::String if value.is_object() => return Err("a string that no module spells"),
            // The handles of these two kinds are in the order of their ranks.
            Kind::String => self.table.string(value.bits()),
            Kind::Model => self.table.model_value(value.bits()),
            Kind::Set => {
                let elements = self.add_all(permanent.items())?;
                self.table.set(&elements)
            }
            Kind::Function => {
                let domain = self.domain(permanent.items()[0], permanent.entries().len())?;
                let entries = self.add_all(permanent.entries())?;
                self.table.function(domain, &entries)
            }
            _ => return Err("a set or a function that is not listed"),
        };
        self.known.insert(permanent, id);
        Ok(id)
    }

    pub fn add_all(&mut self, values: &[Permanent]) -> Result<Vec<Id>, &'static str> {
        values.iter().map(|&value| self.add(value)).collect()
    }

    /// Of a function or a product with this many entries.
    pub fn domain(&mut self, domain: Permanent, size: usize) -> Result<Id, &'static str> {
        if domain != Permanent::TUPLE {
            return self.add(domain);
        }
        let indices = Vec::from_iter((1..=size as i64).map(|index| self.table.integer(index)));
        Ok(self.table.set(&indices))
    }
}
