//! Promela as a language whose results can be explained.

use lasso_diagnostics::{Datum, Fields, Quote, Sources, Span};
use lasso_engine::base::words::Word;
use lasso_engine::explain::Condition;
use lasso_engine::ltl::Formula;
use lasso_engine::model::ActionId;
use lasso_engine::model::atoms::Atom;
use lasso_engine::verdict::replay::Trace;
use lasso_promela::{GROUPS, System, Visit, position_field};
use lasso_report::{EnabledActor, Event, Language, Move, Transfer};

pub struct Promela<'a> {
    pub system: System<'a>,
    pub sources: &'a Sources,
    /// Whether the whole state follows each step of a trace.
    pub is_full: bool,
}

impl Promela<'_> {
    /// With no action, the step that fails. `None` if there is no such step.
    pub fn move_of(&self, source: &[Word], action: Option<ActionId>) -> Option<Move> {
        let events = self.system.events(source, action);
        // A claim moves first, but the step is the process's.
        let own = events.iter().find(|event| event.process.ends_with(']'));
        let lead = own.or(events.first())?;
        let event = |event: &lasso_promela::Event| Event {
            process: event.process.clone(),
            span: event.span,
            statement: event.statement.clone(),
            is_jump: event.is_jump,
            transfer: Option::zip(event.channel.clone(), event.message.clone()).map(
                |(channel, message)| Transfer {
                    is_send: event.is_send,
                    is_copy: event.is_copy,
                    channel,
                    message,
                },
            ),
        };
        Some(Move {
            name: format!("{}: {}", lead.process, lead.statement),
            span: Some(lead.span),
            events: events.iter().map(event).collect(),
            labelled: None,
        })
    }

    /// Each global, channel and process by itself.
    pub fn shown(&self, state: &[Word]) -> Fields {
        let rows = |(name, value): (String, Datum)| match value {
            Datum::Record(members) if GROUPS.contains(&name.as_str()) => members,
            // A channel's own variable says nothing that the channel's row does not.
            Datum::Name(channel) if channel == name => Vec::new(),
            value => vec![(name, value)],
        };
        self.variables(state).into_iter().flat_map(rows).collect()
    }

    /// A process whose statement fails is at that statement, wherever its step began.
    fn shown_after(&self, visit: &Visit) -> Fields {
        let mut rows = self.shown(&visit.state);
        if let Some((span, event)) = visit.failure.zip(visit.events.last())
            && let Some((_, Datum::Record(fields))) =
                rows.iter_mut().find(|(name, _)| *name == event.process)
        {
            fields[0] = position_field(span, self.sources);
        }
        rows
    }
}

impl Language for Promela<'_> {
    fn sources(&self) -> &Sources {
        self.sources
    }

    fn variables(&self, state: &[Word]) -> Fields {
        self.system.variables(state, self.sources)
    }

    fn aliases<'s>(&'s self, trace: &'s Trace) -> Box<dyn Iterator<Item = Fields> + 's> {
        Box::new(self.system.rerun(trace).map(|it| self.shown_after(&it)))
    }

    fn initial_move(&self) -> Move {
        Move {
            name: "Initial state".to_owned(),
            ..Move::default()
        }
    }

    fn step(&self, source: &[Word], action: ActionId) -> Move {
        self.move_of(source, Some(action)).unwrap_or_else(|| Move {
            name: "stuttering".to_owned(),
            ..Move::default()
        })
    }

    fn enabled_actors(
        &self,
        source: &[Word],
        taken: Option<(ActionId, &[Word])>,
    ) -> Vec<EnabledActor> {
        let enabled = |(action, pid)| {
            Some(EnabledActor {
                actor: self.system.process_in(source, pid)?,
                is_taken: taken.is_some_and(|(taken, _)| taken == action),
            })
        };
        let movers = self.system.movers(source).into_iter();
        movers.filter_map(enabled).collect()
    }

    fn atom_name(&self, atom: Atom) -> String {
        self.system.atom_name(atom, self.sources)
    }

    fn origin(&self, formula: &Formula) -> Option<Span> {
        Some(self.system.origin(formula)?.0)
    }

    fn quote(&self, formula: &Formula) -> Option<Quote> {
        let (span, expanded) = self.system.origin(formula)?;
        let text = expanded.unwrap_or(self.sources.snippet(span));
        let words = Vec::from_iter(text.split_whitespace());
        Some(Quote {
            text: words.join(" "),
            span: Some(span),
            bindings: Vec::new(),
        })
    }

    fn actor(&self, condition: &Condition, state: &[Word]) -> Option<Quote> {
        let actors = self.system.actors();
        let pid = actors.iter().position(|&actor| actor == condition.actor)?;
        Some(Quote {
            text: self.system.process_in(state, pid)?,
            ..Quote::default()
        })
    }
}
