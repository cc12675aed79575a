//! Compiles expressions to closures.

use lasso_diagnostics::Span;

use super::channels::Matcher;
use super::value::{Compiler, Value, computed, constant, variable};
use super::{Machine, Pid};
use crate::arithmetic::{Binary, Unary};
use crate::program::{Builtin, Expr, Place, Probe, Query, Remote};

/// `apply` has a type of its own for each operator, so no closure decides at run time which it is.
fn specialised(
    apply: impl Fn(i32, i32) -> i32 + Send + Sync + 'static,
    left: Value,
    right: Value,
) -> Value {
    match (left, right.constant(), right) {
        (Value::Sum(left), Some(right), _) => computed(move |it| apply(left.get(it), right)),
        (left, Some(right), _) => computed(move |it| apply(left.get(it), right)),
        (Value::Sum(left), _, Value::Sum(right)) => {
            computed(move |it| apply(left.get(it), right.get(it)))
        }
        (left, _, right) => computed(move |it| apply(left.get(it), right.get(it))),
    }
}

fn binary(operator: Binary, left: Value, right: Value, span: Span) -> Value {
    match (operator, &left, right.constant()) {
        (Binary::Add, Value::Sum(sum), Some(addend)) => return sum.plus(addend),
        (Binary::Subtract, Value::Sum(sum), Some(amount)) => {
            return sum.plus(amount.wrapping_neg());
        }
        (Binary::Divide | Binary::Remainder, _, None | Some(0)) => {
            return computed(move |machine| {
                let quotient = operator.apply(left.get(machine), right.get(machine));
                quotient.unwrap_or_else(|| {
                    machine.error("division by zero", span, "the divisor is 0");
                    0
                })
            });
        }
        _ => {}
    }
    macro_rules! by_operator {
        ($($name:ident)*) => {
            match operator {
                Binary::And => left.and(right),
                Binary::Or => left.or(right),
                $(Binary::$name => {
                    specialised(|a, b| Binary::$name.apply(a, b).unwrap_or(0), left, right)
                })*
            }
        };
    }
    by_operator!(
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
            Expr::Constant(value) => constant(*value),
            Expr::Load(place) => {
                let address = self.address(place);
                let fixed = address.fixed().map(variable);
                fixed.unwrap_or_else(|| Value::Element(Box::new(address)))
            }
            Expr::Unary(Unary::Not, operand) => binary(
                Binary::Equal,
                self.value(operand),
                constant(0),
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
                    let chosen = if test.get(machine) != 0 {
                        &then
                    } else {
                        &otherwise
                    };
                    chosen.get(machine)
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

    fn probe(self, probe: Probe, channel: &Place) -> Value {
        let port = self.port(channel);
        computed(move |machine| {
            let Some(channel) = machine.probe(&port) else {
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
        let claims = i32::from(self.counts_claim);
        match builtin {
            Builtin::Pid => computed(|machine| machine.pid as i32),
            Builtin::ProcessCount => {
                computed(move |machine| machine.processes.len() as i32 + claims)
            }
            Builtin::LastMover => variable(self.layout.last_mover.unwrap_or_default()),
            Builtin::Timeout => computed(|machine| i32::from(machine.timeout)),
            Builtin::Blocked => computed(|machine| i32::from(machine.is_blocked())),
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
