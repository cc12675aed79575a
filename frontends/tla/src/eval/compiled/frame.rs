//! The registers and the memo cells of compiled code.
//!
//! Invariant: a cell is read only while its stamp is in force. That is the newer of two: the stamp
//! of the last register that its value depends on, and that of the variables. Bindings nest, so the
//! newer one also fixes all that is older. Any other cell may hold a value that has been freed.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::eval::memos::Stamp;
use crate::state::{Mask, Patch};
use crate::value::{Permanent, Value};

/// How many calls of recursive operators one evaluation may make. Their arguments are evaluated
/// at once, which could take far longer than passing them by name.
const MAX_CALLS: u32 = 1 << 22;
/// The pool is never freed.
const MAX_KEPT_VALUES: u32 = 1 << 16;

/// The first one is never bound, and stands for none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register(u8);

impl Register {
    const COUNT: u8 = 64;

    pub fn next(self) -> Option<Self> {
        (self.0 + 1 < Self::COUNT).then_some(Self(self.0 + 1))
    }

    #[inline(always)]
    fn index(self) -> usize {
        usize::from(self.0 % Self::COUNT)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Registers(u64);

impl Registers {
    pub fn only(register: Register) -> Self {
        Self(1 << register.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn last(self) -> Register {
        Register(self.0.checked_ilog2().unwrap_or(0) as u8)
    }

    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    pub fn contains(self, register: Register) -> bool {
        self.without(register) != self
    }

    pub fn with(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    pub fn among(self, others: Self) -> Self {
        Self(self.0 & others.0)
    }

    pub fn without(self, register: Register) -> Self {
        Self(self.0 & !Self::only(register).0)
    }

    pub fn iter(mut self) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || {
            let last = (!self.is_empty()).then(|| self.last())?;
            self = self.without(last);
            Some(last)
        })
    }
}

#[derive(Clone, Copy)]
pub struct Binding<'a> {
    pub value: Value<'a>,
    pub stamp: Stamp<'a>,
    /// Of the arena, when it was made. What depends on it need not outlive that.
    pub position: usize,
}

#[derive(Clone, Copy)]
pub struct CellId(pub u32);

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub value: Value<'a>,
    pub stamp: Stamp<'a>,
    /// How much of the recorded path it depended on.
    pub depth: u32,
}

/// What a condition makes of the elements that have a bit in one slot.
#[derive(Default)]
pub struct Selection {
    /// How many elements the slot had.
    pub known: usize,
    /// In order, each with its bit.
    pub selected: Vec<(Permanent, u32)>,
    pub rejected: Mask,
    /// Those on which the condition gave up.
    pub doubtful: Mask,
}

#[derive(Clone, Copy)]
pub struct TableEntry {
    /// The address of a node, and the bits of its arguments.
    pub key: [u64; 3],
    pub value: Permanent,
}

impl TableEntry {
    pub const EMPTY: Self = Self {
        key: [0; 3],
        value: Permanent::NONE,
    };
}

pub struct Frame<'a> {
    /// Tells this frame from all others.
    pub(super) owner: u64,
    registers: [Binding<'a>; Register::COUNT as usize],
    cells: Vec<Cell<'a>>,
    /// For each node that selects elements, and each slot that it has been used on.
    pub(super) selections: Vec<Vec<Selection>>,
    /// For each node that is evaluated only once.
    pub(super) constants: Vec<Option<Permanent>>,
    /// Empty until it is needed.
    pub(super) table: Vec<TableEntry>,
    /// How many more of its results may be made permanent.
    pub(super) values_left: u32,
    pub(super) calls_left: u32,
    /// Of the steps that have been found.
    pub(super) patches: Vec<Patch>,
}

impl Default for Frame<'_> {
    fn default() -> Self {
        static FRAMES: AtomicU64 = AtomicU64::new(0);
        let unbound = Binding {
            value: Value::NONE,
            stamp: Stamp::NEVER,
            position: 0,
        };
        Self {
            owner: FRAMES.fetch_add(1, Ordering::Relaxed),
            registers: [unbound; _],
            cells: Vec::new(),
            selections: Vec::new(),
            constants: Vec::new(),
            table: Vec::new(),
            values_left: MAX_KEPT_VALUES,
            calls_left: 0,
            patches: Vec::new(),
        }
    }
}

impl<'a> Frame<'a> {
    #[inline]
    pub(super) fn begin(&mut self) {
        self.calls_left = MAX_CALLS;
    }

    #[inline(always)]
    pub(super) fn binding(&mut self, register: Register) -> &mut Binding<'a> {
        &mut self.registers[register.index()]
    }

    #[inline(always)]
    pub(super) fn cell(&mut self, CellId(index): CellId) -> &mut Cell<'a> {
        &mut self.cells[index as usize]
    }

    pub(super) fn add_cell(&mut self) -> CellId {
        self.cells.push(Cell {
            value: Value::NONE,
            stamp: Stamp::NEVER,
            depth: 0,
        });
        CellId(self.cells.len() as u32 - 1)
    }
}
