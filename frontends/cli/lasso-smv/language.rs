//! Speaks of runs in the names of their models, and prints them.

use lasso_diagnostics::{Datum, Fields, Quote, Sources, Span};
use lasso_engine::base::words::Word;
use lasso_engine::explain::Condition;
use lasso_engine::ltl::Formula;
use lasso_engine::model::ActionId;
use lasso_engine::model::atoms::Atom;
use lasso_engine::verdict::replay::{Ending, Trace, TraceState};
use lasso_report::console::{faint, print_line};
use lasso_report::{Counterexample, EnabledActor, Language, Move, TracePrinter, TraceStyle};
use lasso_smv::{Model, Quantified, Quotes};
use lasso_symbolic::{Circuit, Run, State};

use crate::side_by_side;

pub const LOOP_START: &str = "-- Loop starts here";

#[derive(Clone, Copy)]
pub enum Shown<'a> {
    One(&'a Model),
    /// Each is a record of its variables.
    Traces(&'a [Quantified]),
}

#[derive(Clone, Copy)]
pub struct Smv<'a> {
    pub sources: &'a Sources,
    pub circuit: &'a Circuit,
    pub quotes: &'a Quotes,
    pub shown: Shown<'a>,
    pub is_full: bool,
}

fn unpacked(words: &[Word]) -> State {
    let bits = |&word: &Word| (0..Word::BITS).map(move |place| word >> place & 1 == 1);
    words.iter().flat_map(bits).collect()
}

impl Smv<'_> {
    pub fn trace(&self, run: &Run) -> Trace {
        let action = Some(ActionId::default());
        let word = |bits: &[bool]| {
            bits.iter()
                .rev()
                .fold(0, |word, &it| 2 * word + Word::from(it))
        };
        let packed = |state: &State| TraceState {
            action,
            words: state.chunks(Word::BITS as usize).map(word).collect(),
        };
        Trace {
            states: run.states.iter().map(packed).collect(),
            ending: run
                .loop_start
                .map_or(Ending::Finite, |index| Ending::Loops {
                    index,
                    action,
                    is_exact: true,
                }),
            letters: run.letters(self.circuit),
            may_have_shorter: false,
        }
    }

    pub fn quote_at(&self, span: Span) -> Quote {
        let lines = self.sources.snippet(span).lines();
        let code = lines.flat_map(|line| line.split("--").next());
        let text = Vec::from_iter(code.flat_map(str::split_whitespace)).join(" ");
        Quote {
            text: text.replace("( ", "(").replace(" )", ")"),
            span: Some(span),
            bindings: Vec::new(),
        }
    }

    fn print(&self, trace: &Trace) {
        let states = Vec::from_iter(trace.states.iter().map(|it| unpacked(&it.words)));
        let mut before = None;
        for (position, state) in states.iter().enumerate() {
            if trace.loop_start() == Some(position) {
                print_line(faint(LOOP_START));
            }
            print_line(format_args!("State {}:", position + 1));
            let lines = match self.shown {
                Shown::One(model) => {
                    let style = if self.is_full {
                        TraceStyle::Full
                    } else {
                        TraceStyle::Variables
                    };
                    let before = before.map(|it: &State| model.fields(it));
                    style.lines(before.as_ref(), &model.fields(state), "  ")
                }
                Shown::Traces(traces) => {
                    side_by_side::lines(traces, before.filter(|_| !self.is_full), state)
                }
            };
            lines.into_iter().for_each(print_line);
            before = Some(state);
        }
        if let Some(start) = trace.loop_start() {
            print_line(format_args!("Back to state {}", start + 1));
        }
        print_line("");
    }
}

impl Language for Smv<'_> {
    fn sources(&self) -> &Sources {
        self.sources
    }

    fn variables(&self, state: &[Word]) -> Fields {
        let state = unpacked(state);
        let record = |it: &Quantified| (it.name.clone(), Datum::Record(it.model.fields(&state)));
        match self.shown {
            Shown::One(model) => model.fields(&state),
            Shown::Traces(traces) => traces.iter().map(record).collect(),
        }
    }

    fn aliases<'s>(&'s self, _: &'s Trace) -> Box<dyn Iterator<Item = Fields> + 's> {
        Box::new(std::iter::empty())
    }

    fn initial_move(&self) -> Move {
        Move {
            name: "initial state".to_owned(),
            ..Move::default()
        }
    }

    fn step(&self, source: &[Word], _: ActionId) -> Move {
        let scheduler = match self.shown {
            Shown::One(model) => model.scheduler.map(|it| &model.variables[it]),
            Shown::Traces(_) => None,
        };
        let process = scheduler.map(|it| it.value(&unpacked(source)).to_string());
        Move {
            name: process.unwrap_or("step".to_owned()),
            ..Move::default()
        }
    }

    fn enabled_actors(&self, _: &[Word], _: Option<(ActionId, &[Word])>) -> Vec<EnabledActor> {
        Vec::new()
    }

    fn atom_name(&self, atom: Atom) -> String {
        format!("p{}", atom.0)
    }

    fn origin(&self, formula: &Formula) -> Option<Span> {
        self.quotes.span_of(formula)
    }

    fn quote(&self, formula: &Formula) -> Option<Quote> {
        self.origin(formula).map(|span| self.quote_at(span))
    }

    fn actor(&self, _: &Condition, _: &[Word]) -> Option<Quote> {
        None
    }
}

impl TracePrinter for Smv<'_> {
    fn print_error_trace(&self, trace: &Trace, _: &Counterexample) {
        self.print(trace);
    }

    fn print_lasso(&self, trace: &Trace, _: &Counterexample) {
        self.print(trace);
    }
}
