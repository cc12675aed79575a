//! Prints runs: for each step the process, its source line, the statement and what it did.

use lasso_diagnostics::Span;
use lasso_engine::base::words::Word;
use lasso_engine::verdict::replay::{Ending, Trace};
use lasso_promela::Event;
use lasso_report::console::{emphasised, print_line};
use lasso_report::{Counterexample, TracePrinter, TraceStyle};

use crate::language::Promela;

pub fn heading(title: &str, events: &[Event]) -> String {
    match events.first() {
        Some(first) => format!("{title}: <{}>", first.process),
        None => format!("{title}: Stuttering"),
    }
}

impl TracePrinter for Promela<'_> {
    fn print_error_trace(&self, trace: &Trace, _: &Counterexample) {
        print_line("Error: The behavior up to this point is:");
        self.trace(trace);
    }

    fn print_lasso(&self, trace: &Trace, _: &Counterexample) {
        print_line("Error: The following behavior constitutes a counter-example:");
        self.trace(trace);
        print_line("");
    }
}

impl Promela<'_> {
    fn line(&self, span: Span) -> String {
        format!(
            "{}:{}",
            self.sources.name(span.file),
            self.sources.start_of(span).line
        )
    }

    /// A finite trace goes on to the step that fails, or to where the processes wait.
    fn trace(&self, trace: &Trace) {
        let length = trace.states.len();
        let mut visits = self.system.rerun(trace);
        let Some(mut before) = visits.next() else {
            return;
        };
        self.initial_state(&before.state);
        self.whole_state(None, &before.state);
        for (index, visit) in (1..length).zip(visits.by_ref()) {
            self.mark_loop(trace, index - 1);
            self.print_step(&format!("State {}", index + 1), &visit.events);
            self.whole_state(Some(&before.state), &visit.state);
            before = visit;
        }
        self.mark_loop(trace, length - 1);
        let events = visits.next().map_or_else(Vec::new, |visit| visit.events);
        match trace.ending {
            Ending::Finite => self.print_ending(&before.state, &events, length + 1),
            Ending::Stutters => {
                self.print_step(&format!("State {}", length + 1), &[]);
                self.processes(&before.state);
            }
            Ending::Loops {
                index, is_exact, ..
            } => {
                self.print_step(&format!("Back to state {}", index + 1), &events);
                if !is_exact {
                    print_line("This run holds together only up to its hidden variables.");
                }
            }
        }
    }

    fn mark_loop(&self, trace: &Trace, state: usize) {
        if matches!(trace.ending, Ending::Loops { index, .. } if index == state) {
            print_line("<<<<< START OF CYCLE >>>>>");
        }
    }

    pub fn initial_state(&self, state: &[Word]) {
        print_line("State 1: <Initial state>");
        for value in self.system.globals(state) {
            print_line(format_args!("      {value}"));
        }
    }

    fn print_step(&self, title: &str, events: &[Event]) {
        print_line(heading(title, events));
        self.events(events);
    }

    fn whole_state(&self, before: Option<&[Word]>, state: &[Word]) {
        if self.is_full {
            let before = before.map(|before| self.shown(before));
            let lines = TraceStyle::Full.lines(before.as_ref(), &self.shown(state), "    : ");
            lines.into_iter().for_each(print_line);
        }
    }

    pub fn events(&self, events: &[Event]) {
        for Event {
            process,
            span,
            statement,
            changes,
            message,
            output,
            ..
        } in events
        {
            print_line(format_args!(
                "  {process} {}  {statement}",
                self.line(*span)
            ));
            let message = message.iter().map(|message| format!("message {message}"));
            let output = output
                .iter()
                .flat_map(|text| text.lines())
                .map(|line| format!("| {line}"));
            // An assignment of a constant says all there is to say.
            let changes = changes
                .iter()
                .filter(|&change| change != statement)
                .map(emphasised);
            for detail in message.chain(changes).chain(output) {
                print_line(format_args!("      {detail}"));
            }
        }
    }

    /// The step at fault in this state if there is one, or else where each process is.
    pub fn print_ending(&self, state: &[Word], events: &[Event], number: usize) {
        match events {
            [] => self.processes(state),
            events => self.print_step(&format!("State {number}"), events),
        }
    }

    fn processes(&self, state: &[Word]) {
        for waiting in self.system.processes(state) {
            let verb = if waiting.may_end {
                "has a valid end at"
            } else {
                "waits at"
            };
            print_line(format_args!(
                "{} {verb} {}",
                waiting.process,
                self.line(waiting.span)
            ));
        }
    }
}
