//! Tells actions, states and fairness in the terms of the PlusCal algorithms that they come from.

use std::collections::HashMap;

use indexmap::IndexSet;
use lasso_diagnostics::{Datum, Fields, Quote, Sources, Span};
use lasso_engine::explain::Strength;
use lasso_pluscal::{DONE, Modifier, Outline, PC, Routine, RoutineKind, Step};
use lasso_report::LabelledStep;
use lasso_tla::{Action, Explainer};

pub struct Algorithms<'a> {
    outlines: &'a [Outline],
    sources: &'a Sources,
    /// By the name of their action, which several algorithms may share.
    steps: HashMap<&'a str, Vec<Label<'a>>>,
    /// The same, by their value of `pc`.
    places: HashMap<&'a str, Vec<Label<'a>>>,
    /// By identifier, as it is printed.
    processes: HashMap<String, (&'a Outline, &'a Routine)>,
}

#[derive(Clone, Copy)]
pub struct Label<'a> {
    outline: &'a Outline,
    pub step: &'a Step,
}

impl<'a> Label<'a> {
    fn routine(self) -> &'a Routine {
        &self.outline.routines[self.step.routine]
    }

    /// The processes that may run it, or the body of an algorithm without any.
    fn runners(self) -> impl Iterator<Item = &'a Routine> {
        let routines = self.outline.routines.iter().enumerate();
        let runs = move |(index, it): &(usize, &Routine)| {
            it.kind != RoutineKind::Procedure
                && (*index == self.step.routine || it.calls.contains(&self.step.routine))
        };
        routines.filter(runs).map(|(_, routine)| routine)
    }

    /// `fair+` says the same as `:+` on every label of a process.
    fn is_whole_process(self) -> bool {
        let own = |it: &&Step| it.routine == self.step.routine;
        let routine = self.routine();
        routine.kind != RoutineKind::Procedure
            && routine.calls.is_empty()
            && self.outline.steps.iter().filter(own).count() == 1
    }

    /// What to write, each with its place, so that this step has the fairness.
    fn edits_for(self, strength: Strength) -> Vec<(String, Span)> {
        let (label, is_strong) = (&self.step.label, strength == Strength::Strong);
        let mut edits = Vec::new();
        for runner in self.runners() {
            let wants_plus = is_strong && self.is_whole_process();
            let text = match (runner.kind, runner.fairness) {
                (RoutineKind::Main, None) => "--fair algorithm".to_owned(),
                (RoutineKind::Main, _) | (_, Some(lasso_pluscal::Strength::Strong)) => continue,
                _ if wants_plus => format!("fair+ process {}", runner.name),
                (_, None) => format!("fair process {}", runner.name),
                (_, Some(_)) => continue,
            };
            edits.push((text, runner.header));
        }
        let is_alone = self.runners().all(|it| it.kind == RoutineKind::Main);
        if is_strong && !self.is_whole_process() && !is_alone {
            edits.push((format!("{label}:+"), self.step.span));
        } else if self.step.modifier == Some(Modifier::Minus) {
            edits.push((format!("{label}:"), self.step.span));
        }
        edits
    }
}

/// Each process's identifier, if there are processes, and its label.
fn labels_in(pc: &Datum) -> Vec<(Option<String>, &str)> {
    let entries: Vec<(Option<String>, &Datum)> = match pc {
        Datum::Sequence(all) => (1..)
            .map(|id: usize| Some(id.to_string()))
            .zip(all)
            .collect(),
        Datum::Map(all) => (all.iter())
            .map(|(id, label)| (Some(id.to_string()), label))
            .collect(),
        Datum::Record(all) => (all.iter())
            .map(|(id, label)| (Some(Datum::Text(id.clone()).to_string()), label))
            .collect(),
        only => vec![(None, only)],
    };
    let labels = entries.into_iter().filter_map(|(id, label)| match label {
        Datum::Text(label) => Some((id, label.as_str())),
        _ => None,
    });
    labels.collect()
}

/// `a(1)` has the name `a` and the argument `1`.
fn split_call(call: &str) -> (&str, Option<&str>) {
    let parts = call.strip_suffix(')').and_then(|it| it.split_once('('));
    parts.map_or((call, None), |(name, argument)| (name, Some(argument)))
}

impl<'a> Algorithms<'a> {
    pub fn new(outlines: &'a [Outline], sources: &'a Sources, explainer: &Explainer<'_>) -> Self {
        let mut algorithms = Self {
            outlines,
            sources,
            steps: HashMap::new(),
            places: HashMap::new(),
            processes: HashMap::new(),
        };
        for outline in outlines {
            for step in &outline.steps {
                let label = Label { outline, step };
                algorithms
                    .steps
                    .entry(&step.action)
                    .or_default()
                    .push(label);
                algorithms
                    .places
                    .entry(&step.value)
                    .or_default()
                    .push(label);
            }
        }
        // Each process starts at a label of its own.
        let first_pc = outlines.first().and_then(|_| explainer.first_pc());
        for (id, entry) in first_pc.iter().flat_map(labels_in) {
            if let Some(&label) = algorithms.places.get(entry).and_then(|it| it.first()) {
                let process = (label.outline, label.routine());
                algorithms.processes.insert(id.unwrap_or_default(), process);
            }
        }
        algorithms
    }

    /// `None` for an action that no algorithm gave rise to, even if it has the name of a label.
    pub fn label_of(&self, action: &Action) -> Option<Label<'a>> {
        let labels = self.steps.get(action.name.as_str())?;
        let origin = self.sources.origin(action.name_span);
        labels.iter().find(|it| it.step.span == origin).copied()
    }

    /// A routine with one label stands for that label.
    fn label_named(&self, name: &str) -> Option<Label<'a>> {
        let of_step = self.steps.get(name).and_then(|labels| labels.first());
        let mut labels = self
            .outlines
            .iter()
            .flat_map(|outline| (outline.steps.iter()).map(move |step| Label { outline, step }));
        (of_step.copied()).or_else(|| labels.find(|it| it.routine().action == name))
    }

    fn process_name(&self, id: &str, routine: &Routine) -> Option<String> {
        let known = self.processes.get(id).map(|(_, process)| *process);
        let process = match routine.kind {
            RoutineKind::Procedure => known.unwrap_or(routine),
            _ => routine,
        };
        match process.kind {
            RoutineKind::Process => Some(process.name.clone()),
            RoutineKind::ProcessSet => Some(format!("{}({id})", process.name)),
            RoutineKind::Main | RoutineKind::Procedure => (!id.is_empty()).then(|| id.to_owned()),
        }
    }

    /// `call` is the action with its argument.
    pub fn step(&self, action: &Action, call: &str) -> Option<LabelledStep> {
        let label = self.label_of(action)?;
        let (routine, id) = (label.routine(), split_call(call).1.unwrap_or_default());
        Some(LabelledStep {
            process: self.process_name(id, routine),
            procedure: (routine.kind == RoutineKind::Procedure).then(|| routine.name.clone()),
            label: label.step.label.clone(),
            parts: label.step.parts.clone(),
        })
    }

    pub fn positions(&self, variables: &Fields) -> Vec<(String, Span)> {
        let pc = variables.iter().find(|(name, _)| name == PC);
        let position = |(id, value): (Option<String>, &str)| {
            let id = id.unwrap_or_default();
            let &(outline, process) = self.processes.get(&id)?;
            let name = self.process_name(&id, process).unwrap_or(PC.to_owned());
            if value == DONE {
                return Some((format!("{name}: {DONE}"), process.end));
            }
            let mut labels = self.places.get(value)?.iter();
            let label = labels.find(|it| std::ptr::eq(it.outline, outline))?;
            Some((name, label.step.span))
        };
        let labels = pc.into_iter().flat_map(|(_, pc)| labels_in(pc));
        labels.filter_map(position).collect()
    }

    /// For an action as it is called, such as `enter(1)`.
    pub fn fairness_to(&self, call: &str, strength: Strength) -> Option<String> {
        let edits = self.label_named(split_call(call).0)?.edits_for(strength);
        let edits = Vec::from_iter(edits.iter().map(|(text, _)| format!("`{text}`")));
        (!edits.is_empty()).then(|| edits.join(" with "))
    }

    /// The translation leaves a label with `:-` out of a fair action by a test of `pc`.
    pub fn actor(&self, quote: Quote) -> Quote {
        let is_translated = quote.span.is_some_and(|it| self.sources.origin(it) != it);
        let call = quote.text.split_once(r") /\ ").map(|(_, call)| call);
        let label = call.and_then(|it| self.label_named(split_call(it).0));
        let Some((call, label)) = call.zip(label).filter(|_| is_translated) else {
            return quote;
        };
        let is_left_out =
            |it: &&Step| it.routine == label.step.routine && it.modifier == Some(Modifier::Minus);
        let left_out = label.outline.steps.iter().filter(is_left_out);
        let left_out = Vec::from_iter(left_out.map(|it| it.label.as_str()));
        let text = format!("{call} without {}", left_out.join(", "));
        Quote { text, ..quote }
    }

    pub fn weakened(&self, origin: Span) -> Option<String> {
        let of_outline = |outline: &Outline| {
            let label = outline.steps.iter().find(|it| it.span == origin);
            let process = outline.routines.iter().find(|it| it.header == origin);
            let label = label.map(|step| format!("`{}:`", step.label));
            label.or(process.map(|_| "`fair`".to_owned()))
        };
        self.outlines.iter().find_map(of_outline)
    }

    /// The edits that give each family of actions its fairness. For a family that is no label of an
    /// algorithm, that is a conjunct of TLA+.
    pub fn advice(&self, strengths: &[Option<Strength>], explainer: &Explainer<'_>) -> Vec<String> {
        let (mut others, mut edits) = (strengths.to_vec(), IndexSet::new());
        for (family, strength) in others.iter_mut().enumerate() {
            let action = strength.and_then(|_| explainer.action_of_family(family));
            let is_translated = |it: &Action| self.sources.origin(it.name_span) != it.name_span;
            let label = action
                .filter(is_translated)
                .and_then(|it| self.label_named(&it.name));
            let own = label.zip(*strength).map(|(label, it)| label.edits_for(it));
            if let Some(own) = own.filter(|own| !own.is_empty()) {
                edits.extend(own);
                *strength = None;
            }
        }
        let mut edits = Vec::from_iter(edits);
        edits.sort_by_key(|(_, span)| span.start);
        let width = edits.iter().map(|(text, _)| text.len()).max().unwrap_or(0);
        let line = |(text, span): (String, Span)| {
            format!("{text:width$}  \\* at {}", self.sources.position(span))
        };
        let conjuncts = explainer.fairness_conjuncts(&others);
        edits.into_iter().map(line).chain(conjuncts).collect()
    }

    /// `Lock.tla:12-14, 19`
    pub fn lines(&self, parts: &[Span]) -> String {
        let mut ranges: Vec<(usize, usize)> = Vec::new();
        for &part in parts {
            let (first, last) = (self.sources.start_of(part), self.sources.end_of(part));
            match ranges.last_mut() {
                Some((_, end)) if first.line <= *end + 1 => *end = last.line.max(*end),
                _ => ranges.push((first.line, last.line)),
            }
        }
        let ranges = ranges.into_iter().map(|(first, last)| match first == last {
            true => first.to_string(),
            false => format!("{first}-{last}"),
        });
        let file = self.sources.name(parts[0].file);
        format!("{file}:{}", Vec::from_iter(ranges).join(", "))
    }
}
