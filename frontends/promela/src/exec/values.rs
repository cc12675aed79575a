//! Compiles expressions to closures. Constants and fixed cells are kept out of them, so that the
//! commonest operands cost no call.

use lasso_diagnostics::Span;

use super::channels::Matcher;
use super::layout::{Cell, Layout};
use super::machine::{Machine, Pid};
use crate::program::{Binary, Builtin, Expr, Place, Probe, Program, Query, Remote, Unary};

pub enum Value {
    Constant(i32),
    Cell(Cell),
    Computed(Box<dyn Fn(&mut Machine) -> i32 + Send + Sync>),
}

fn computed(function: impl Fn(&mut Machine) -> i32 + Send + Sync + 'static) -> Value {
    Value::Computed(Box::new(function))
}

impl Value {
    #[inline(always)]
    pub fn get(&self, machine: &mut Machine) -> i32 {
        match self {
            Self::Constant(value) => *value,
            Self::Cell(cell) => machine.read(cell),
            Self::Computed(function) => function(machine),
        }
    }
}

/// A cell, less the indices that are known only at run time.
pub struct Address {
    cell: Cell,
    indices: Box<[Index]>,
    pub span: Span,
}

struct Index {
    value: Value,
    length: u32,
    /// How many elements lie between one value of this index and the next.
    stride: u32,
    array: String,
}

impl Address {
    #[inline(always)]
    pub fn cell(&self, machine: &mut Machine) -> Cell {
        let mut element = 0;
        for index in &self.indices {
            let value = index.value.get(machine);
            if value.cast_unsigned() < index.length {
                element += value.cast_unsigned() * index.stride;
            } else {
                self.out_of_range(machine, index, value);
            }
        }
        self.cell.element(element)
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
        self.indices.is_empty().then_some(self.cell)
    }

    #[cold]
    fn out_of_range(&self, machine: &mut Machine, index: &Index, value: i32) {
        let label = format!(
            "`{}` has the indices 0 to {}",
            index.array,
            index.length - 1
        );
        machine.error(
            format!("the index {value} is out of range"),
            self.span,
            label,
        );
    }
}

#[derive(Clone, Copy)]
pub struct Compiler<'a> {
    pub program: &'a Program,
    pub layout: &'a Layout,
    /// Spin runs a claim as a process, which `_nr_pr` counts.
    pub has_claim: bool,
}

/// Makes one closure for each operator, so that none decides at run time which it is.
macro_rules! specialised {
    ($operator:expr, $left:ident, $right:ident, $($name:ident)*) => {
        match ($operator, $left, $right) {
            $(
                (Binary::$name, Value::Cell(cell), Value::Constant(right)) => {
                    computed(move |machine| Binary::$name.apply(machine.read(&cell), right).unwrap_or(0))
                }
                (Binary::$name, Value::Computed(left), Value::Constant(right)) => {
                    computed(move |machine| Binary::$name.apply(left(machine), right).unwrap_or(0))
                }
                (Binary::$name, left, right) => computed(move |machine| {
                    Binary::$name.apply(left.get(machine), right.get(machine)).unwrap_or(0)
                }),
            )*
            (Binary::And, left, right) => {
                computed(move |machine| i32::from(left.get(machine) != 0 && right.get(machine) != 0))
            }
            (Binary::Or, left, right) => {
                computed(move |machine| i32::from(left.get(machine) != 0 || right.get(machine) != 0))
            }
        }
    };
}

fn binary(operator: Binary, left: Value, right: Value, span: Span) -> Value {
    let divides = matches!(operator, Binary::Divide | Binary::Remainder);
    if divides && !matches!(right, Value::Constant(..=-1 | 1..)) {
        return computed(move |machine| {
            operator
                .apply(left.get(machine), right.get(machine))
                .unwrap_or_else(|| {
                    machine.error("division by zero", span, "the divisor is 0");
                    0
                })
        });
    }
    specialised!(
        operator, left, right,
        BitOr BitXor BitAnd Equal NotEqual Less LessOrEqual Greater GreaterOrEqual
        ShiftLeft ShiftRight Add Subtract Multiply Divide Remainder
    )
}

impl Compiler<'_> {
    pub fn values(self, expressions: &[Expr]) -> Box<[Value]> {
        expressions.iter().map(|expr| self.value(expr)).collect()
    }

    pub fn value(self, expr: &Expr) -> Value {
        match expr {
            Expr::Constant(value) => Value::Constant(*value),
            Expr::Load(place) => {
                let address = self.address(place);
                address.fixed().map_or_else(
                    || computed(move |machine| address.get(machine)),
                    Value::Cell,
                )
            }
            Expr::Unary(Unary::Not, operand) => binary(
                Binary::Equal,
                self.value(operand),
                Value::Constant(0),
                Span::default(),
            ),
            &Expr::Unary(operator, ref operand) => {
                let operand = self.value(operand);
                computed(move |machine| operator.apply(operand.get(machine)))
            }
            Expr::Binary(operator, operands, site) => binary(
                *operator,
                self.value(&operands[0]),
                self.value(&operands[1]),
                site.0,
            ),
            Expr::Conditional(parts) => {
                let [test, then, otherwise] = parts.each_ref().map(|part| self.value(part));
                computed(move |machine| {
                    if test.get(machine) != 0 {
                        &then
                    } else {
                        &otherwise
                    }
                    .get(machine)
                })
            }
            Expr::Probe(probe, channel) => self.probe(*probe, channel),
            Expr::Poll(pattern) => {
                let matcher = Matcher::new(self, pattern);
                computed(move |machine| i32::from(matcher.poll(machine)))
            }
            Expr::Builtin(builtin) => self.builtin(*builtin),
            Expr::OfProcess(query, pid, site) => self.query(*query, pid, site.0),
            Expr::RemoteLabel(remote, watch) => {
                let (find, locations) = (self.remote(remote), self.program.watches[*watch].clone());
                computed(move |machine| {
                    let location =
                        find(machine).map(|pid| machine.location_at(machine.processes[pid].frame));
                    i32::from(location.is_some_and(|location| locations.contains(&location)))
                })
            }
            Expr::RemoteVariable(remote, place) => {
                let (find, address) = (self.remote(remote), self.address(place));
                computed(move |machine| {
                    let Some(pid) = find(machine) else { return 0 };
                    address
                        .cell(machine)
                        .load(&machine.words, machine.processes[pid].frame)
                })
            }
        }
    }

    pub fn address(self, place: &Place) -> Address {
        let variable = &self.program.variables[place.variable];
        let mut cell = self.layout.variables[place.variable.index()];
        let mut indices = Vec::new();
        let mut stride = variable.elements();
        let arrays = variable
            .path
            .iter()
            .filter_map(|(name, length)| Some((name, (*length)?)));
        for ((array, length), index) in arrays.zip(&place.indices) {
            stride /= length;
            match self.value(index) {
                Value::Constant(value) if value.cast_unsigned() < length => {
                    cell = cell.element(value.cast_unsigned() * stride);
                }
                value => indices.push(Index {
                    value,
                    length,
                    stride,
                    array: array.clone(),
                }),
            }
        }
        Address {
            cell,
            indices: indices.into(),
            span: place.site.0,
        }
    }

    fn probe(self, probe: Probe, channel: &Place) -> Value {
        let address = self.address(channel);
        computed(move |machine| {
            let Some(channel) = machine.open(&address) else {
                return 0;
            };
            let length = machine.length(channel);
            let is_full = length == machine.buffer(channel).capacity.max(1);
            match probe {
                Probe::Length => length.cast_signed(),
                Probe::Empty => i32::from(length == 0),
                Probe::NotEmpty => i32::from(length != 0),
                Probe::Full => i32::from(is_full),
                Probe::NotFull => i32::from(!is_full),
            }
        })
    }

    fn builtin(self, builtin: Builtin) -> Value {
        let claims = i32::from(self.has_claim);
        match builtin {
            Builtin::Pid => computed(|machine| machine.pid as i32),
            Builtin::ProcessCount => {
                computed(move |machine| machine.processes.len() as i32 + claims)
            }
            Builtin::LastMover => self
                .layout
                .last_mover
                .map_or(Value::Constant(0), Value::Cell),
            Builtin::Timeout => computed(|machine| i32::from(machine.timeout)),
            Builtin::NoProgress => computed(|machine| {
                i32::from(
                    !machine
                        .locations()
                        .any(|it| machine.code.nodes[it.index()].marks.progress),
                )
            }),
            Builtin::Accepting => computed(|machine| {
                i32::from(
                    machine
                        .locations()
                        .any(|it| machine.code.nodes[it.index()].marks.accept),
                )
            }),
        }
    }

    fn query(self, query: Query, pid: &Expr, span: Span) -> Value {
        let pid = self.value(pid);
        computed(move |machine| {
            let pid = pid.get(machine);
            machine.existing(pid).map_or(0, |pid| match query {
                Query::Enabled => i32::from(machine.is_enabled(pid, span)),
                Query::Priority => machine.priority(pid),
                Query::ProgramCounter => {
                    let location = machine.location_at(machine.processes[pid].frame);
                    machine.code.nodes[location.index()].number.cast_signed()
                }
            })
        })
    }

    /// Finds the process that a remote reference names, if it exists and is of the named type.
    fn remote(self, remote: &Remote) -> impl Fn(&mut Machine) -> Option<Pid> + Send + Sync + use<> {
        let (proctype, pid) = (
            remote.proctype,
            remote.pid.as_ref().map(|pid| self.value(pid)),
        );
        move |machine| match &pid {
            Some(pid) => {
                let pid = pid.get(machine);
                machine
                    .existing(pid)
                    .filter(|&pid| machine.processes[pid].proctype == proctype)
            }
            None => machine
                .processes
                .iter()
                .position(|process| process.proctype == proctype),
        }
    }
}
