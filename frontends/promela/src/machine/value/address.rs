//! Finds the cell that an array's indices select.

use lasso_diagnostics::Span;

use super::{Compiler, Sum, Value};
use crate::machine::Machine;
use crate::machine::layout::Cell;
use crate::program::Place;

/// A cell, less the indices that are known only at run time.
pub struct Address {
    cell: Cell,
    /// Most addresses have one index, such as `i - 1`. Those with none have a zero here.
    simple: Index<Sum>,
    others: Box<[Index<Value>]>,
    pub span: Span,
}

struct Index<V> {
    value: V,
    length: u32,
    /// How many bits lie between one value of this index and the next.
    stride: u32,
    array: Box<str>,
}

impl<V> Index<V> {
    #[inline(always)]
    fn distance(&self, value: i32, span: Span, machine: &mut Machine) -> u32 {
        if value.cast_unsigned() < self.length {
            return value.cast_unsigned() * self.stride;
        }
        self.out_of_range(value, span, machine);
        0
    }

    #[cold]
    fn out_of_range(&self, value: i32, span: Span, machine: &mut Machine) {
        let label = format!("`{}` has the indices 0 to {}", self.array, self.length - 1);
        machine.error(format!("the index {value} is out of range"), span, label);
    }
}

impl Address {
    #[inline(always)]
    pub fn cell(&self, machine: &mut Machine) -> Cell {
        let mut cell = self.cell;
        let index = self.simple.value.get(machine);
        cell.offset += self.simple.distance(index, self.span, machine);
        if !self.others.is_empty() {
            cell.offset += self.other_distances(machine);
        }
        cell
    }

    #[inline(never)]
    fn other_distances(&self, machine: &mut Machine) -> u32 {
        let distance =
            |index: &Index<Value>| index.distance(index.value.get(machine), self.span, machine);
        self.others.iter().map(distance).sum()
    }

    #[inline(always)]
    pub fn get(&self, machine: &mut Machine) -> i32 {
        let cell = self.cell(machine);
        machine.read(&cell)
    }

    #[inline(always)]
    pub fn set(&self, machine: &mut Machine, value: i32) {
        let cell = self.cell(machine);
        machine.write(&cell, value);
    }

    pub fn fixed(&self) -> Option<Cell> {
        (self.simple.stride == 0 && self.others.is_empty()).then_some(self.cell)
    }
}

impl Compiler<'_> {
    pub fn address(self, place: &Place) -> Address {
        let variable = &self.program.variables[place.variable];
        let mut cell = self.layout.variables[place.variable.index()];
        let (mut simple, mut others) = (None, Vec::new());
        let mut stride = variable.elements() * cell.width;
        let parts = variable.path.iter();
        let arrays = parts.filter_map(|(name, length)| Some((name.as_str(), (*length)?)));
        for ((array, length), index) in arrays.zip(&place.indices) {
            stride /= length;
            let value = self.value(index);
            match (value.constant().map(i32::cast_unsigned), value) {
                (Some(index), _) if index < length => cell.offset += index * stride,
                (_, Value::Sum(sum)) if simple.is_none() => {
                    simple = Some(index_of(sum, length, stride, array));
                }
                (_, value) => others.push(index_of(value, length, stride, array)),
            }
        }
        Address {
            cell,
            simple: simple.unwrap_or_else(|| index_of(Sum::default(), 1, 0, "")),
            others: others.into(),
            span: place.site.0,
        }
    }
}

fn index_of<V>(value: V, length: u32, stride: u32, array: &str) -> Index<V> {
    Index {
        value,
        length,
        stride,
        array: array.into(),
    }
}
