//! Writes the declarations and definitions of a translation, in the standard translator's order.

use lasso_diagnostics::{Problem, Span};
use rustc_hash::FxHashMap;

use super::actions::{ActionWriter, Actor};
use super::names::Renaming;
use super::shape::Shape;
use super::steps::{Step, entry};
use super::writer::{Text, plain};
use super::{DEFAULT_VALUE, DONE, PC, STACK, fairness};
use crate::syntax::ast::{Binding, Kind, Routine};
use crate::syntax::expression::Expression;

/// Where the disjuncts of `Next` go on.
const NEXT_MARGIN: usize = 11;

struct ModuleWriter<'a> {
    out: Text,
    shape: &'a Shape<'a>,
    width: usize,
}

pub fn write(
    shape: &Shape<'_>,
    steps: &[Step<'_>],
    renamings: &[Renaming],
    source: &str,
) -> Result<Text, Problem> {
    let mut writer = ModuleWriter {
        out: Text::default(),
        shape,
        width: shape.options.line_width(),
    };
    for Renaming {
        description, new, ..
    } in renamings
    {
        writer
            .out
            .push(&format!(r"\* The {description} is {new} here."));
        writer.out.new_line(0);
    }
    writer.declarations();
    writer.process_set();
    writer.init();
    let breaks = source.match_indices('\n').map(|(offset, _)| offset + 1);
    let line_starts = Vec::from_iter([0].into_iter().chain(breaks));
    for own in steps.chunk_by(|one, other| one.routine == other.routine) {
        writer.routine(own, &line_starts)?;
    }
    writer.terminating();
    writer.next(steps);
    fairness::write_spec(&mut writer.out, shape);
    writer.out.end_paragraph();
    if shape.can_terminate {
        let text = format!("Termination == <>({})", writer.all_are_done());
        writer.out.push(&text);
        writer.out.end_paragraph();
    }
    Ok(writer.out)
}

/// The process, its identifier or its set of them, and whether that is a set.
fn as_process(routine: &Routine) -> Option<(&Routine, &Expression, bool)> {
    match &routine.kind {
        Kind::Process { id, is_set, .. } => Some((routine, id, *is_set)),
        _ => None,
    }
}

impl<'a> ModuleWriter<'a> {
    fn processes(&self) -> Vec<(&'a Routine, &'a Expression, bool)> {
        let routines = &self.shape.algorithm.routines;
        routines.iter().filter_map(as_process).collect()
    }

    fn declarations(&mut self) {
        let algorithm = self.shape.algorithm;
        let bindings = Vec::from_iter(algorithm.bindings());
        if let Some(first) = bindings.iter().find(|it| it.value.is_none()) {
            self.out.push("CONSTANT ");
            self.out.push_from(DEFAULT_VALUE, first.span);
            self.out.new_line(0);
        }
        let spans = bindings.iter().map(|it| (&it.name.text[..], it.name.span));
        let spans = FxHashMap::from_iter(spans);
        let names = self.shape.variables.keys();
        let names = Vec::from_iter(names.map(|&name| (name, spans.get(name).copied())));
        match &algorithm.definitions {
            None => self.variables(&names),
            Some(definitions) => {
                self.variables(&names[..self.shape.globals]);
                self.out.push("(* define statement *)");
                self.out.new_line(0);
                self.out.expression(definitions, &plain);
                self.out.end_paragraph();
                self.variables(&names[self.shape.globals..]);
            }
        }
        self.out.push("vars == << ");
        self.out.fill(names, ", ", self.width);
        self.out.push(" >>");
        self.out.end_paragraph();
    }

    fn variables(&mut self, names: &[(&str, Option<Span>)]) {
        match names.len() {
            0 => return,
            1 => self.out.push("VARIABLE "),
            _ => self.out.push("VARIABLES "),
        }
        self.out.fill(names.iter().copied(), ", ", self.width);
        self.out.end_paragraph();
    }

    fn process_set(&mut self) {
        let processes = self.processes();
        for (index, &(process, id, is_set)) in processes.iter().enumerate() {
            self.out
                .push(if index == 0 { "ProcSet == " } else { r" \cup " });
            let mark = self.out.mark();
            self.out.push(if is_set { "(" } else { "{" });
            self.out.expression(id, &plain);
            self.out.push(if is_set { ")" } else { "}" });
            self.out.attribute(mark, process.header);
        }
        if !processes.is_empty() {
            self.out.end_paragraph();
        }
    }

    fn init(&mut self) {
        let algorithm = self.shape.algorithm;
        self.out.push("Init == ");
        let (column, start) = (self.out.column(), self.out.mark());
        let new_line = |out: &mut Text, text: &str| {
            if out.mark() > start {
                out.new_line(column);
            }
            out.push(text);
        };
        let globals = (
            "Global variables".to_owned(),
            None,
            Vec::from_iter(&algorithm.variables),
        );
        let locals = algorithm.routines.iter().map(|it| {
            let noun = if it.is_procedure() {
                "Procedure"
            } else {
                "Process"
            };
            (
                format!("{noun} {}", it.name.text),
                Some(it),
                it.locals().collect(),
            )
        });
        for (title, owner, bindings) in [globals].into_iter().chain(locals) {
            if !bindings.is_empty() {
                new_line(&mut self.out, &format!("(* {title} *)"));
            }
            for binding in bindings {
                new_line(&mut self.out, r"/\ ");
                let mark = self.out.mark();
                self.initialise(binding, owner);
                self.out.attribute(mark, binding.span);
            }
        }
        if algorithm.procedures().next().is_some() {
            let empty = match algorithm.has_processes() {
                true => r"[self \in ProcSet |-> << >>]",
                false => "<< >>",
            };
            new_line(&mut self.out, &format!(r"/\ {STACK} = {empty}"));
        }
        if self.shape.has_pc {
            new_line(&mut self.out, &format!(r"/\ {PC} = "));
            self.entries();
        }
        if self.shape.variables.is_empty() {
            self.out.push("TRUE");
        }
        self.out.end_paragraph();
    }

    fn initialise(&mut self, binding: &Binding, owner: Option<&Routine>) {
        let (out, shape) = (&mut self.out, self.shape);
        out.push_from(&binding.name.text, binding.name.span);
        out.push(if binding.is_member { r" \in " } else { " = " });
        let Some(owner) = owner.filter(|it| shape.takes_self(it)) else {
            return match &binding.value {
                Some(value) => out.operand(value, &plain),
                None => out.push(DEFAULT_VALUE),
            };
        };
        let ids = as_process(owner).map(|(_, ids, _)| ids);
        out.push(if binding.is_member {
            "["
        } else {
            r"[self \in "
        });
        match ids {
            Some(ids) => out.expression(ids, &plain),
            None => out.push("ProcSet"),
        }
        out.push(if binding.is_member { " -> " } else { " |-> " });
        let chosen = ids.filter(|_| binding.is_member);
        let actor = chosen.map_or(Actor::Parameter, Actor::Chosen);
        let suffix = |out: &mut Text, name: &str| actor.subscript_local(out, name, shape);
        match &binding.value {
            Some(value) => out.expression(value, &suffix),
            None => out.push(DEFAULT_VALUE),
        }
        out.push("]");
    }

    /// The first value of `pc`.
    fn entries(&mut self) {
        let (processes, out) = (self.processes(), &mut self.out);
        let quoted = |routine: &Routine| format!("\"{}\"", entry(routine));
        let last = self.shape.algorithm.routines.last().map(quoted);
        match processes.len() {
            0 => return out.push(&last.unwrap_or_default()),
            1 => {
                return out.push(&format!(
                    r"[self \in ProcSet |-> {}]",
                    last.unwrap_or_default()
                ));
            }
            _ => out.push(r"[self \in ProcSet |-> CASE "),
        }
        let column = out.column() - "[] ".len();
        for (index, &(process, id, is_set)) in processes.iter().enumerate() {
            if index > 0 {
                out.new_line(column);
                out.push("[] ");
            }
            let mark = out.mark();
            out.push(if is_set { r"self \in " } else { "self = " });
            out.operand(id, &plain);
            out.attribute(mark, process.header);
            out.push(&format!(" -> {}", quoted(process)));
        }
        out.push("]");
    }

    fn call(&self, name: &str, routine: &Routine) -> String {
        match self.shape.takes_self(routine) {
            true => format!("{name}(self)"),
            false => name.to_owned(),
        }
    }

    fn head(&mut self, name: &str, routine: &Routine, origin: Span) {
        self.out.push_from(&self.call(name, routine), origin);
        self.out.push(" == ");
    }

    /// The steps are those of one routine.
    fn routine(&mut self, steps: &[Step<'_>], line_starts: &[usize]) -> Result<(), Problem> {
        let routine = &self.shape.algorithm.routines[steps[0].routine];
        let action = ActionWriter {
            shape: self.shape,
            actor: Actor::of(routine, self.shape),
            line_starts,
        };
        for step in steps {
            self.head(self.shape.action_name(step), routine, step.label.span);
            action.write(&mut self.out, step)?;
            self.out.end_paragraph();
        }
        if self.shape.has_pc && !matches!(routine.kind, Kind::Main) {
            self.head(&routine.name.text, routine, routine.header);
            let mark = self.out.mark();
            self.disjunction(&self.calls_of_steps(steps));
            self.out.attribute(mark, routine.header);
            self.out.end_paragraph();
        }
        Ok(())
    }

    fn calls_of_steps(&self, steps: &[Step<'_>]) -> Vec<(String, Span)> {
        let call = |step: &Step<'_>| {
            let routine = &self.shape.algorithm.routines[step.routine];
            (self.call(&step.label.name.text, routine), step.label.span)
        };
        steps.iter().map(call).collect()
    }

    fn disjunction(&mut self, calls: &[(String, Span)]) {
        let calls = calls.iter().map(|(call, span)| (&call[..], Some(*span)));
        self.out.fill(calls, r" \/ ", self.width);
    }

    fn all_are_done(&self) -> String {
        match self.shape.algorithm.has_processes() {
            true => format!(r#"\A self \in ProcSet: {PC}[self] = "{DONE}""#),
            false => format!(r#"{PC} = "{DONE}""#),
        }
    }

    fn terminating(&mut self) {
        if !self.shape.has_terminating() {
            return;
        }
        let (done, out) = (self.all_are_done(), &mut self.out);
        out.push("(* Allow infinite stuttering to prevent deadlock on termination. *)");
        out.new_line(0);
        out.push("Terminating == ");
        let column = out.column();
        out.push(&format!(r"/\ {done}"));
        out.new_line(column);
        out.push(r"/\ UNCHANGED vars");
        out.end_paragraph();
    }

    fn next(&mut self, steps: &[Step<'_>]) {
        let algorithm = self.shape.algorithm;
        if !self.shape.has_pc && !algorithm.has_processes() {
            return;
        }
        let (mut with_self, mut without_self) = (Vec::new(), Vec::new());
        for routine in &algorithm.routines {
            let call = (self.call(&routine.name.text, routine), routine.header);
            match routine.kind {
                Kind::Main => {
                    let first =
                        steps.partition_point(|it| it.routine + 1 < algorithm.routines.len());
                    without_self.extend(self.calls_of_steps(&steps[first..]));
                }
                Kind::Process { is_set: true, .. } => {}
                _ if self.shape.takes_self(routine) => with_self.push(call),
                _ => without_self.push(call),
            }
        }
        self.out.push("Next == ");
        let start = self.out.mark();
        let or = |out: &mut Text, text: &str| {
            if out.mark() > start {
                out.new_line(NEXT_MARGIN);
                out.push(r"\/ ");
            }
            out.push(text);
        };
        self.disjunction(&without_self);
        if !with_self.is_empty() {
            or(&mut self.out, r"(\E self \in ProcSet: ");
            self.disjunction(&with_self);
            self.out.push(")");
        }
        for (process, ids, _) in self.processes().into_iter().filter(|it| it.2) {
            or(&mut self.out, r"(\E self \in ");
            self.out.expression(ids, &plain);
            self.out.push(": ");
            let call = self.call(&process.name.text, process);
            self.out.push_from(&call, process.header);
            self.out.push(")");
        }
        if self.shape.has_terminating() {
            or(&mut self.out, "Terminating");
        }
        self.out.end_paragraph();
    }
}
