//! Types as domains, and variables as bits that spell the index of their value.

use indexmap::IndexSet;
use lasso_diagnostics::Datum;
use lasso_symbolic::{Lit, Role};

use super::{Lowerer, Scope, TYPE};
use crate::error::{Lowered, problem};
use crate::model::{Domain, Variable};
use crate::syntax::ast::{Binary, Expr, Kind, Storage};
use crate::value::{Item, Value};
use crate::word::Word;

impl<'a> Lowerer<'a> {
    pub(super) fn domain(&mut self, values: &'a Expr, scope: Scope) -> Lowered<Domain> {
        let Kind::Set(members) = &values.kind else {
            return self.range(values, scope).map(Domain::Range);
        };
        let mut listed = IndexSet::new();
        for member in members {
            listed.insert(match &member.kind {
                Kind::Name(name) => {
                    self.symbols.insert(name.clone());
                    Err(name.clone())
                }
                _ => Ok(self.constant(member, scope)?),
            });
        }
        let data = listed
            .into_iter()
            .map(|it| it.map_or_else(Datum::Name, Datum::Integer));
        Ok(Domain::Listed(data.collect()))
    }

    pub(super) fn range(&mut self, range: &'a Expr, scope: Scope) -> Lowered<[i64; 2]> {
        let Kind::Binary(Binary::Range, bounds) = &range.kind else {
            let problem = problem(TYPE, "this is no type", range.span, "here");
            return Err(problem.help("write `boolean`, `0..3` or `{a, b}`").into());
        };
        match [
            self.constant(&bounds[0], scope)?,
            self.constant(&bounds[1], scope)?,
        ] {
            [low, high] if low > high => {
                Err(problem(TYPE, "this range is empty", range.span, "here"))
            }
            bounds => Ok(bounds),
        }
    }

    fn constant(&mut self, expression: &'a Expr, scope: Scope) -> Lowered<i64> {
        let value = self.value(expression, scope)?;
        let constant = self.integer_of(&value, expression.span)?.as_constant();
        let fault = || problem(TYPE, "this must be a constant", expression.span, "here");
        constant
            .filter(|_| value.faults.0.is_empty())
            .ok_or_else(fault)
    }

    pub(super) fn add_variable(&mut self, name: String, domain: Domain, storage: Storage) -> usize {
        let width = (u64::BITS - domain.last_index().leading_zeros()) as usize;
        let bits = self.circuit.add_variable(width, Role::Data);
        if storage == Storage::Frozen {
            bits.clone().for_each(|bit| self.circuit.freeze(bit));
        }
        self.variables.push(Variable {
            name,
            is_input: storage == Storage::Input,
            bits,
            domain,
        });
        self.variables.len() - 1
    }

    /// Any number that the bits spell.
    fn index_of(&mut self, variable: usize, is_next: bool) -> (Vec<Lit>, Word) {
        let bits = self.variables[variable].bits.clone();
        let bits = Vec::from_iter(bits.map(|bit| self.circuit.leaf(bit, is_next)));
        let word = Word::unsigned(&bits, (1 << bits.len()) - 1);
        (bits, word)
    }

    pub(super) fn has_index(&mut self, variable: usize, index: usize) -> Lit {
        let (_, word) = self.index_of(variable, false);
        word.equals(&Word::constant(index as i64), &mut self.circuit)
    }

    /// That the bits spell an index.
    pub(super) fn is_typed(&mut self, variable: usize) -> Lit {
        let last = self.variables[variable].domain.last_index();
        let digits = Vec::from_iter((0..64).map(|it| Lit::constant(last >> it & 1 == 1)));
        let (_, index) = self.index_of(variable, false);
        !Word::unsigned(&digits, last.into()).is_less(&index, &mut self.circuit)
    }

    pub(super) fn item_of(&mut self, datum: &Datum) -> Item {
        match datum {
            Datum::Boolean(truth) => Item::Boolean(Lit::constant(*truth)),
            Datum::Integer(number) => Item::integer(Word::constant(*number)),
            symbol => Item::Scalar {
                is_symbol: Lit::TRUE,
                word: Word::constant(self.symbols.insert_full(symbol.to_string()).0 as i64),
            },
        }
    }

    /// The set of its possible values.
    pub(super) fn type_of(&mut self, variable: usize) -> Value {
        match self.variables[variable].domain.clone() {
            Domain::Range(bounds) => Item::Range(bounds).into(),
            Domain::Listed(values) => Value {
                members: values
                    .iter()
                    .map(|it| (Lit::TRUE, self.item_of(it)))
                    .collect(),
                ..Item::Range([0, 0]).into()
            },
        }
    }

    pub(super) fn read(&mut self, variable: usize, is_next: bool) -> Value {
        if let Some(value) = self.readings.get(&(variable, is_next)) {
            return value.clone();
        }
        let (bits, _) = self.index_of(variable, is_next);
        let item = match self.variables[variable].domain.clone() {
            Domain::Range([low, high]) => {
                let index = Word::unsigned(&bits, high.abs_diff(low).into());
                Item::integer(index.plus(&Word::constant(low), &mut self.circuit))
            }
            Domain::Listed(values) => {
                let mut items = Vec::from_iter(values.iter().map(|it| self.item_of(it)));
                for bit in bits {
                    let choose = |pair: &[Item]| {
                        let chosen =
                            Item::choice(&mut self.circuit, bit, &pair[pair.len() - 1], &pair[0]);
                        chosen.expect("a domain has values of one kind")
                    };
                    items = items.chunks(2).map(choose).collect();
                }
                items.remove(0)
            }
        };
        let value = Value {
            sources: self.variables[variable].bits.clone().take(1).collect(),
            ..item.into()
        };
        self.readings.insert((variable, is_next), value.clone());
        value
    }
}
