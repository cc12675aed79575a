//! A compiled expression. The commonest operands, such as `3`, `i + 1` and `a[i]`, are kept out of
//! closures and cost no call.

pub mod address;

use self::address::Address;
use super::Machine;
use super::layout::{Cell, Layout};
use crate::program::Program;
use crate::reduce::FixedChannels;

pub enum Value {
    Sum(Sum),
    Element(Box<Address>),
    Computed(Box<dyn Fn(&mut Machine) -> i32 + Send + Sync>),
}

/// A variable plus a constant. Either may be missing, and no branch asks which.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    cell: Cell,
    addend: i32,
}

impl Sum {
    #[inline(always)]
    pub fn get(&self, machine: &Machine) -> i32 {
        machine.read(&self.cell).wrapping_add(self.addend)
    }

    pub fn plus(self, addend: i32) -> Value {
        let addend = self.addend.wrapping_add(addend);
        Value::Sum(Self { addend, ..self })
    }
}

pub fn constant(value: i32) -> Value {
    Sum::default().plus(value)
}

pub fn variable(cell: Cell) -> Value {
    Value::Sum(Sum { cell, addend: 0 })
}

pub fn computed(function: impl Fn(&mut Machine) -> i32 + Send + Sync + 'static) -> Value {
    Value::Computed(Box::new(function))
}

impl Value {
    #[inline(always)]
    pub fn get(&self, machine: &mut Machine) -> i32 {
        match self {
            Self::Sum(sum) => sum.get(machine),
            Self::Element(address) => address.get(machine),
            Self::Computed(function) => function(machine),
        }
    }

    pub fn constant(&self) -> Option<i32> {
        match self {
            Self::Sum(sum) if sum.cell == Cell::default() => Some(sum.addend),
            _ => None,
        }
    }

    pub fn and(self, other: Self) -> Self {
        computed(move |machine| i32::from(self.get(machine) != 0 && other.get(machine) != 0))
    }

    pub fn or(self, other: Self) -> Self {
        computed(move |machine| i32::from(self.get(machine) != 0 || other.get(machine) != 0))
    }
}

#[derive(Clone, Copy)]
pub struct Compiler<'a> {
    pub program: &'a Program,
    pub layout: &'a Layout,
    pub fixed_channels: &'a FixedChannels,
    /// Whether `_nr_pr` is one higher than the number of processes.
    pub counts_claim: bool,
}
