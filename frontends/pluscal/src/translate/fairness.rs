//! Writes `Spec`, with a condition for each fair process and each procedure that it can reach.

use itertools::Itertools;
use lasso_diagnostics::Span;

use super::PC;
use super::actions::Actor;
use super::shape::Shape;
use super::writer::{Text, plain};
use crate::syntax::ast::{Kind, Label, Modifier, Routine, Strength, statements_in};

const SAFETY: &str = r"Init /\ [][Next]_vars";

pub fn write_spec(out: &mut Text, shape: &Shape<'_>) {
    let routines = shape.algorithm.routines.iter().enumerate();
    let processes = routines.filter(|(_, it)| matches!(it.kind, Kind::Process { .. }));
    let fair = processes.filter_map(|(index, it)| Some((index, shape.fairness_of(it)?)));
    let fair = Vec::from_iter(fair);
    out.push("Spec == ");
    if fair.is_empty() && !shape.is_fair_as_a_whole() {
        return out.push(SAFETY);
    }
    let column = out.column();
    out.push(&format!(r"/\ {SAFETY}"));
    if shape.is_fair_as_a_whole() {
        out.new_line(column);
        out.push(r"/\ WF_vars(Next)");
    }
    for (index, strength) in fair {
        out.new_line(column);
        out.push(r"/\ ");
        write_process(out, shape, index, strength);
    }
}

enum Condition<'a> {
    Routine(&'a Routine),
    Label(&'a Routine, &'a Label),
}

fn labels(routine: &Routine, modifier: Modifier) -> impl Iterator<Item = &Label> {
    let all = statements_in(&routine.body).filter_map(|it| it.label.as_ref());
    all.filter(move |label| label.modifier == Some(modifier))
}

fn write_process(out: &mut Text, shape: &Shape<'_>, index: usize, strength: Strength) {
    let (routines, mark) = (&shape.algorithm.routines, out.mark());
    let process = &routines[index];
    if let Kind::Process { id, is_set, .. } = &process.kind
        && *is_set
    {
        out.push(r"\A self \in ");
        out.expression(id, &plain);
        out.push(" : ");
    }
    let mut conditions = Vec::new();
    let called = shape.calls[index].iter().map(|&callee| &routines[callee]);
    for routine in [process].into_iter().chain(called) {
        conditions.push(Condition::Routine(routine));
        let strong = labels(routine, Modifier::Plus).filter(|_| strength == Strength::Weak);
        conditions.extend(strong.map(|label| Condition::Label(routine, label)));
    }
    let mut writer = ConditionWriter {
        column: out.column(),
        out,
        shape,
        actor: Actor::of(process, shape),
    };
    for (position, condition) in conditions.iter().enumerate() {
        if position > 0 {
            writer.out.new_line(writer.column);
        }
        if conditions.len() > 1 {
            writer.out.push(r"/\ ");
        }
        writer.write(condition, strength, process.header);
    }
    out.attribute(mark, process.header);
}

struct ConditionWriter<'a> {
    out: &'a mut Text,
    column: usize,
    shape: &'a Shape<'a>,
    actor: Actor<'a>,
}

impl ConditionWriter<'_> {
    fn write(&mut self, condition: &Condition<'_>, strength: Strength, header: Span) {
        let mark = self.out.mark();
        match *condition {
            Condition::Label(routine, label) => {
                self.out.push("SF_vars(");
                self.call(&label.name.text, routine);
                self.out.attribute(mark, label.span);
            }
            Condition::Routine(routine) => {
                self.out.push(match strength {
                    Strength::Weak => "WF_vars(",
                    Strength::Strong => "SF_vars(",
                });
                self.exclude(routine);
                self.call(&routine.name.text, routine);
                self.out.attribute(mark, header);
            }
        }
    }

    fn exclude(&mut self, routine: &Routine) {
        let excluded = labels(routine, Modifier::Minus).map(|it| format!("\"{}\"", it.name.text));
        let test = match &excluded.collect_vec()[..] {
            [] => return,
            [only] => format!("# {only}"),
            several => format!(r"\notin {{{}}}", several.join(", ")),
        };
        self.out.push(&format!("({PC}"));
        self.actor.subscript(self.out);
        self.out.push(&format!(r" {test}) /\ "));
    }

    /// Writes the action of the routine or of one of its labels, and closes the condition.
    fn call(&mut self, action: &str, routine: &Routine) {
        self.out.push(action);
        if self.shape.takes_self(routine) {
            self.out.push("(");
            self.actor.write(self.out);
            self.out.push(")");
        }
        self.out.push(")");
    }
}
