//! Follows a `trace` or `notrace` assertion through the sends and receives that it names.

use lasso_diagnostics::Span;

use super::channels::{ChannelIndex, Matcher};
use super::value::Compiler;
use super::{Code, Machine};
use crate::program::{Action, Expr, Field, LocationId, Pattern, ProctypeId};
use crate::syntax::ast::Role;

pub struct Monitor {
    pub start: LocationId,
    is_negated: bool,
    span: Span,
    edges: Vec<MonitorEdge>,
}

struct MonitorEdge {
    source: LocationId,
    target: LocationId,
    is_send: bool,
    matcher: Matcher,
}

impl Monitor {
    pub fn new(compiler: Compiler, id: ProctypeId) -> Self {
        let program = compiler.program;
        let mut edges = Vec::new();
        for (source, location) in (0..).map(LocationId).zip(&program.locations) {
            let mut pending: Vec<_> = location
                .edges
                .iter()
                .filter(|_| location.proctype == id)
                .collect();
            let mut jumps = Vec::new();
            while let Some(edge) = pending.pop() {
                let (is_send, pattern) = match program.action(edge) {
                    Action::Send {
                        channel, values, ..
                    } => {
                        let fields = values.iter().map(|value| match value {
                            Expr::Load(_) => Field::Ignore,
                            value => Field::Match(value.clone()),
                        });
                        (
                            true,
                            Pattern {
                                channel: channel.clone(),
                                fields: fields.collect(),
                                is_random: false,
                            },
                        )
                    }
                    Action::Receive { pattern, .. } => (false, pattern.clone()),
                    // A `break` or `goto` that opens an option offers what follows it.
                    _ => {
                        if !jumps.contains(&edge.target) {
                            jumps.push(edge.target);
                            pending.extend(&program.locations[edge.target].edges);
                        }
                        continue;
                    }
                };
                let matcher = Matcher::new(compiler, &pattern);
                edges.push(MonitorEdge {
                    source,
                    target: edge.target,
                    is_send,
                    matcher,
                });
            }
        }
        let proctype = &program.proctypes[id];
        Self {
            start: proctype.start,
            is_negated: proctype.role == Role::NoTrace,
            span: proctype.span,
            edges,
        }
    }

    /// Takes note of the current message, which has just been sent or received.
    pub fn observe(
        &self,
        code: &Code,
        machine: &mut Machine,
        channel: ChannelIndex,
        is_send: bool,
    ) {
        let current = machine.location_at(code.layout.monitor);
        let message = machine.message.clone();
        let mut is_in_scope = false;
        let mut targets = Vec::new();
        for edge in self.edges.iter().filter(|edge| edge.is_send == is_send) {
            if machine.peek(&edge.matcher.channel) == Some(channel) {
                is_in_scope = true;
                if edge.source == current && edge.matcher.accepts(machine, &message) {
                    targets.push(edge.target);
                }
            }
        }
        let failure = match targets[..] {
            _ if !is_in_scope => return,
            [target] if self.is_negated && code.nodes[target.index()].is_final => {
                "a run matches the `notrace`"
            }
            [target] => return machine.set_location_at(code.layout.monitor, target),
            // This run can no longer match.
            [] if self.is_negated => {
                return machine.set_location_at(code.layout.monitor, LocationId(0));
            }
            [] => "a run leaves the `trace`",
            _ => "a trace assertion must be deterministic, but two of its options match",
        };
        machine.error(failure, self.span, "this assertion fails");
    }

    /// Whether a run may end with the assertion at this location.
    pub fn may_end(&self, code: &Code, location: LocationId) -> bool {
        self.is_negated || code.nodes[location.index()].may_end()
    }
}
