//! Some states, and the steps out of them.

use std::ops::Range;

use lasso_engine::base::words::{Word, copy_padded, same_state, with_width};
use lasso_engine::model::ActionId;
use lasso_engine::model::batch::States;

use super::plan::Purpose;
use crate::state::{Items, Patch, ones};

#[derive(Clone, Copy)]
pub struct Origin {
    /// The piece that generated the step.
    pub task: u32,
    pub action: ActionId,
}

impl Origin {
    #[inline]
    pub fn of(task: usize, purposes: &[Purpose]) -> Self {
        let (task, action) = (task as u32, purposes[task].action);
        Self { task, action }
    }
}

/// States are numbered: first the sources, and then the target of each step in turn.
#[derive(Default)]
pub struct Successors {
    steps: Range<usize>,
    width: usize,
    /// These four have an entry for each state, and may go on past the last.
    words: Vec<Word>,
    /// A source is its own.
    pub sources: Vec<u32>,
    pub tasks: Vec<u32>,
    pub actions: Vec<ActionId>,
    /// The steps that change something, once [`Successors::find_moves`] has run.
    pub moves: Vec<u32>,
}

impl Successors {
    #[inline]
    pub fn start_from(&mut self, source: &[Word]) {
        let words = if source.is_empty() { &[0] } else { source };
        let width = words.len();
        self.start_from_all(States { words, width });
    }

    #[inline]
    pub fn start_from_all(&mut self, sources: States<'_>) {
        self.steps = 0..0;
        self.make_room(sources.iter().len(), sources.width);
        let places = self.words.chunks_exact_mut(self.width);
        for ((place, source), number) in places.zip(sources.iter()).zip(0..) {
            copy_padded(place, source);
            self.sources[number as usize] = number;
        }
        self.steps = sources.iter().len()..sources.iter().len();
    }

    #[inline]
    pub fn steps(&self) -> Range<usize> {
        self.steps.clone()
    }

    #[inline]
    pub fn states(&self) -> States<'_> {
        States {
            words: &self.words,
            width: self.width,
        }
    }

    /// Adds a successor of the only source for each step in `patches`, which reach `width` words.
    #[inline]
    pub fn push(&mut self, patches: &[Patch], width: usize, origin: Origin) {
        self.push_all((&[0], 1), patches, width, origin);
    }

    /// The same for each of the `sources` that has a bit in `chosen`.
    #[inline(always)]
    pub fn push_all(
        &mut self,
        (sources, chosen): (&[u32], Items),
        patches: &[Patch],
        width: usize,
        origin: Origin,
    ) {
        self.make_room(patches.len() * chosen.count_ones() as usize, width);
        let (words, mut end) = (&mut self.words[..], self.steps.end);
        let (own_sources, tasks) = (&mut self.sources[..], &mut self.tasks[..]);
        let actions = &mut self.actions[..];
        with_width(
            self.width,
            #[inline(always)]
            |width| {
                for step in patches.split_inclusive(|patch| patch.ends_step) {
                    for source in ones(chosen).map(|index| sources[index]) {
                        let start = source as usize * width;
                        words.copy_within(start..start + width, end * width);
                        for patch in step {
                            let word = &mut words[end * width + patch.word as usize];
                            *word = *word & patch.keep | patch.set;
                        }
                        own_sources[end] = source;
                        (tasks[end], actions[end]) = (origin.task, origin.action);
                        end += 1;
                    }
                }
            },
        );
        self.steps.end = end;
    }

    #[inline(always)]
    fn make_room(&mut self, more: usize, width: usize) {
        if self.steps.end + more > self.sources.len() || width > self.width {
            self.grow(self.steps.end + more, width);
        }
    }

    #[cold]
    fn grow(&mut self, count: usize, width: usize) {
        let count = count.next_power_of_two().max(self.sources.len());
        let width = width.max(self.width);
        let mut words = vec![0; count * width];
        for number in 0..self.steps.end {
            copy_padded(
                &mut words[number * width..][..width],
                self.states().get(number),
            );
        }
        (self.words, self.width) = (words, width);
        self.sources.resize(count, 0);
        self.tasks.resize(count, 0);
        self.actions.resize(count, ActionId::default());
    }

    pub fn find_moves(&mut self) {
        self.moves.resize(self.steps.len(), 0);
        let (words, moves, mut count) = (&self.words[..], &mut self.moves[..], 0);
        with_width(
            self.width,
            #[inline(always)]
            |width| {
                let states = States { words, width };
                for (&source, step) in self.sources[self.steps.clone()]
                    .iter()
                    .zip(self.steps.clone())
                {
                    moves[count] = step as u32;
                    count +=
                        usize::from(!same_state(states.get(source as usize), states.get(step)));
                }
            },
        );
        self.moves.truncate(count);
    }
}
