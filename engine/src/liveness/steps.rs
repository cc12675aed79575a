//! An automaton's transitions on a model's letters, and the marks that they give a product.

use std::ops::Range;

use bit_set::BitSet;

use super::conditions::Conjunction;
use super::letters::LetteredGraph;
use super::table::Table;
use crate::automata::OnDemand;
use crate::base::limits::TooLarge;
use crate::graph::marks::{MarkedGraph, Rows};
use crate::model::atoms::Atom;

/// A transition of the automaton on one of the model's letters. Its index is its row of marks.
#[derive(Clone, Copy)]
struct Step {
    letter: u32,
    target: u32,
    postponed: u32,
}

/// What is known of one state of the automaton.
struct Layer {
    may_accept: bool,
    /// Indices into `ranges`.
    steps_on_letter: Table,
}

pub struct Steps<'a> {
    model: &'a LetteredGraph<'a>,
    pub automaton: OnDemand<'a>,
    layers: Vec<Layer>,
    ranges: Vec<Range<u32>>,
    steps: Vec<Step>,
}

impl<'a> Steps<'a> {
    pub fn new(model: &'a LetteredGraph<'a>, automaton: OnDemand<'a>) -> Self {
        let (layers, ranges, steps) = Default::default();
        let mut new = Self {
            model,
            automaton,
            layers,
            ranges,
            steps,
        };
        new.add_layers();
        new
    }

    #[inline]
    pub fn state_count(&self) -> usize {
        self.layers.len()
    }

    #[inline]
    pub fn may_accept(&self, state: u32) -> bool {
        self.layers[state as usize].may_accept
    }

    #[inline]
    pub fn target(&self, row: u32) -> u32 {
        self.steps[row as usize].target
    }

    #[inline]
    pub fn on(&mut self, state: u32, letter: u32) -> Result<Range<u32>, TooLarge> {
        match self.known(state, letter) {
            Some(steps) => Ok(steps),
            None => self.add(state, letter),
        }
    }

    #[inline]
    pub fn known(&self, state: u32, letter: u32) -> Option<Range<u32>> {
        let index = self.layers[state as usize].steps_on_letter.get(letter)?;
        Some(self.ranges[index as usize].clone())
    }

    /// Builds the automaton for a letter that the model may not have.
    pub fn prepare_letter(
        &mut self,
        state: u32,
        is_true: impl Fn(Atom) -> bool,
    ) -> Result<(), TooLarge> {
        self.automaton.transitions(state, is_true)?;
        self.add_layers();
        Ok(())
    }

    #[cold]
    fn add(&mut self, state: u32, letter: u32) -> Result<Range<u32>, TooLarge> {
        let first = self.steps.len() as u32;
        let is_true = |atom| self.model.has_atom(letter, atom);
        for transition in self.automaton.transitions(state, is_true)? {
            let (target, postponed) = (transition.target, transition.postponed);
            self.steps.push(Step {
                letter,
                target,
                postponed,
            });
        }
        self.add_layers();
        let layer = &mut self.layers[state as usize];
        layer
            .steps_on_letter
            .insert(letter, self.ranges.len() as u32);
        let steps = first..self.steps.len() as u32;
        self.ranges.push(steps.clone());
        Ok(steps)
    }

    fn add_layers(&mut self) {
        for state in self.layers.len()..self.automaton.state_count() {
            self.layers.push(Layer {
                may_accept: self.automaton.may_accept(state as u32),
                steps_on_letter: Table::new(self.model.letter_count()),
            });
        }
    }

    /// Gives each step its letter's marks, and one more for each obligation that it does not
    /// postpone. Also returns the latter marks, having added a demand for each to `condition`.
    pub fn marks(&self, condition: &mut Conjunction<'_>) -> (Rows, Range<usize>) {
        let postponed_sets: Vec<&BitSet> = self.automaton.postponed_sets().collect();
        let ever_postponed: BitSet = postponed_sets.iter().flat_map(|set| set.iter()).collect();
        let first = self.model.width() * 64;
        let marks = first..first + ever_postponed.count();
        let mut rows = Rows::new(self.steps.len(), marks.end);
        for (row, step) in self.steps.iter().enumerate() {
            rows.get_mut(row)[..first / 64].copy_from_slice(self.model.rows.get(step.letter));
            for (mark, obligation) in marks.clone().zip(&ever_postponed) {
                if !postponed_sets[step.postponed as usize].contains(obligation) {
                    rows.set(row, mark);
                }
            }
        }
        for (mark, obligation) in marks.clone().zip(&ever_postponed) {
            condition.demand(mark, self.automaton.excuses(obligation));
        }
        (rows, marks)
    }
}
