//! Inspects and expands many states at once, one kind of formula after another.
//!
//! This is only for a specification without effects, where the order cannot matter unless there is
//! a fault. At any sign of one nothing is sent, and the states are taken in turn instead.

use lasso_engine::model::atoms::{Atom, AtomSet};
use lasso_engine::model::batch::{Expanded, States};

use super::Pass;
use super::batch_lists::BatchLists;
use super::plan::Tests;
use super::successors::{Origin, Successors};
use super::worker::Checker;
use crate::code::Effect;
use crate::eval::Evaluator;
use crate::tasks::{Batch, BatchOutput, Group, Wanted, Workspace};

/// After each batch in a row that fails, twice as many are not tried, up to this many.
const MAX_PAUSE: u32 = 256;

/// Runs tests on the states of a [`Successors`]. Each method gives `None` for a fault.
struct Tester<'a> {
    successors: &'a Successors,
    evaluator: &'a mut Evaluator,
    workspace: &'a mut Workspace,
}

impl Tester<'_> {
    fn run(
        &mut self,
        (group, items): (&mut Group, &[u32]),
        wanted: Wanted,
        report: &mut dyn FnMut(BatchOutput<'_>),
    ) -> Option<()> {
        let batch = Batch {
            states: self.successors.states(),
            sources: &self.successors.sources,
            items,
        };
        let tools = (&mut *self.evaluator, &mut *self.workspace);
        group.run_batch(tools, batch, wanted, report).map(drop)
    }

    fn require(&mut self, group: &mut Group, items: &[u32]) -> Option<()> {
        let mut holds = true;
        self.run((group, items), Wanted::First, &mut |_| holds = false)?;
        holds.then_some(())
    }

    /// Moves the items that fail a test to `cut`.
    fn filter(
        &mut self,
        group: &mut Group,
        items: &mut Vec<u32>,
        (cut, is_cut): (&mut Vec<u32>, &mut [bool]),
    ) -> Option<()> {
        let before = cut.len();
        self.run((group, items), Wanted::First, &mut |output| {
            let is_new = |&item: &usize| !std::mem::replace(&mut is_cut[item], true);
            cut.extend(output.numbers().filter(is_new).map(|item| item as u32));
        })?;
        if cut.len() > before {
            retain(items, |item| !is_cut[item as usize]);
        }
        Some(())
    }

    fn label(
        &mut self,
        (group, tests): (&mut Group, Tests),
        items: &[u32],
        atoms: &mut [AtomSet],
    ) -> Option<()> {
        self.run((group, items), Wanted::All, &mut |output| {
            let atom = Atom(tests.owners[output.task] as u32);
            output.numbers().for_each(|item| atoms[item].insert(atom));
        })
    }
}

/// As [`Vec::retain`], but without a branch for the processor to guess.
#[inline(always)]
fn retain(items: &mut Vec<u32>, mut is_kept: impl FnMut(u32) -> bool) {
    let mut kept = 0;
    for index in 0..items.len() {
        items[kept] = items[index];
        kept += usize::from(is_kept(items[index]));
    }
    items.truncate(kept);
}

impl Checker {
    pub(super) fn can_take_batches(&self, pass: &Pass<'_>) -> bool {
        let has_rare_tests = [&self.state_filters, &self.step_filters, &self.possible]
            .iter()
            .any(|group| !group.is_empty());
        pass.model.settings.is_caching
            && pass.model.checks.effect == Effect::None
            && !(self.is_plain || pass.keeps_loops || has_rare_tests)
    }

    pub(super) fn expand_batch<'w>(
        &'w mut self,
        pass: &Pass<'_>,
        (sources, level): (States<'_>, u32),
        successors: &'w mut Successors,
        batches: &'w mut BatchLists,
    ) -> Option<Expanded<'w>> {
        if batches.pause > 0 {
            batches.pause -= 1;
            return None;
        }
        self.evaluator.reader_mut().catch_up();
        self.evaluator.set_level(level);
        let checked = self.check_batch(pass, sources, successors, batches);
        if self.evaluator.take_suspicion().is_some() || checked.is_none() {
            batches.last_pause = (2 * batches.last_pause).clamp(1, MAX_PAUSE);
            batches.pause = batches.last_pause;
            return None;
        }
        batches.last_pause = 0;
        self.count_batch(pass, batches);
        Some(Expanded {
            ends: &batches.ends,
            withheld: &batches.counts,
            steps: &batches.sorted,
            targets: successors.states(),
            actions: &successors.actions,
            atoms: if pass.is_temporal {
                &self.labels.atoms
            } else {
                &[]
            },
            keys: &batches.key_ranges,
            key_words: &batches.keys,
        })
    }

    fn check_batch(
        &mut self,
        pass: &Pass<'_>,
        sources: States<'_>,
        successors: &mut Successors,
        batches: &mut BatchLists,
    ) -> Option<()> {
        successors.start_from_all(sources);
        batches.sources.clear();
        batches.sources.extend(0..successors.steps().start as u32);
        self.inspect_batch(successors, batches)?;
        self.generate_batch(sources, successors, batches)?;
        self.find_moves(successors, batches);
        let may_deadlock = !pass.model.settings.check_deadlock || pass.waived.deadlock;
        (may_deadlock || !batches.counts.contains(&0)).then_some(())?;
        self.check_steps(pass, successors, batches)?;
        batches.sort_moves(successors);
        self.find_keys(pass, successors, batches)
    }

    fn inspect_batch(&mut self, successors: &Successors, batches: &mut BatchLists) -> Option<()> {
        let mut require = |evaluator: &mut Evaluator, group| {
            let mut tester = Tester {
                successors,
                evaluator,
                workspace: &mut batches.workspace,
            };
            tester.require(group, &batches.sources)
        };
        require(&mut self.evaluator, &mut self.invariants)?;
        if self.evaluator.level() == 1 {
            (self.evaluator).unwatched(|it| require(it, &mut self.initial_properties))?;
        }
        Some(())
    }

    fn generate_batch(
        &mut self,
        states: States<'_>,
        successors: &mut Successors,
        batches: &mut BatchLists,
    ) -> Option<()> {
        let BatchLists {
            workspace,
            sources,
            counts,
            taken,
            ..
        } = batches;
        let (items, purposes) = (&sources[..], self.plan.purposes);
        counts.clear();
        counts.resize(items.len(), 0);
        taken.clear();
        let mut push = |output: BatchOutput| {
            let (first, origin) = (successors.steps().end, Origin::of(output.task, purposes));
            let sources = (output.numbers, output.items);
            successors.push_all(sources, output.patches, output.width, origin);
            if purposes[output.task].is_next {
                let sources = &successors.sources[first..successors.steps().end];
                sources.iter().for_each(|&it| counts[it as usize] += 1);
                taken.push((origin.action, sources.len() as u32));
            }
        };
        let batch = Batch {
            states,
            sources: &[],
            items,
        };
        let tools = (&mut self.evaluator, workspace);
        batches.is_in_order = self.steps.run_batch(tools, batch, Wanted::All, &mut push)?;
        Some(())
    }

    /// Fills `moves` and `loops`.
    fn find_moves(&self, successors: &mut Successors, batches: &mut BatchLists) {
        let BatchLists { moves, loops, .. } = batches;
        successors.find_moves();
        moves.clone_from(&successors.moves);
        if self.plan.has_steps_beside_next {
            let task_of = |step: u32| successors.tasks[step as usize] as usize;
            retain(moves, |step| self.plan.purposes[task_of(step)].is_next);
        }
        loops.clear();
        if self.checks_loops {
            let mut left = batches.counts.clone();
            for &step in &*moves {
                left[successors.sources[step as usize] as usize] -= 1;
            }
            loops.extend(batches.sources.iter().filter(|&&it| left[it as usize] > 0));
        }
    }

    fn check_steps(
        &mut self,
        pass: &Pass<'_>,
        successors: &Successors,
        batches: &mut BatchLists,
    ) -> Option<()> {
        let BatchLists {
            moves, loops, cut, ..
        } = batches;
        let mut tester = Tester {
            successors,
            evaluator: &mut self.evaluator,
            workspace: &mut batches.workspace,
        };
        cut.clear();
        batches.is_cut.clear();
        batches.is_cut.resize(successors.steps().end, false);
        for constraints in [&mut self.constraints, &mut self.action_constraints] {
            tester.filter(constraints, moves, (cut, &mut batches.is_cut))?;
        }
        tester.run(
            (&mut self.action_constraints, loops),
            Wanted::First,
            &mut |_| (),
        )?;
        tester.require(&mut self.invariants, cut)?;
        if !self.action_properties.is_empty() {
            let steps = [&moves[..], cut, loops].concat();
            tester.require(&mut self.action_properties, &steps)?;
        }
        if !pass.is_temporal {
            return Some(());
        }
        let labels = &mut self.labels;
        labels.clear_for(successors);
        labels.add_fair_atoms(successors, &tester.evaluator.reader().packing);
        let of_states = (&mut self.state_atoms, self.plan.state_atoms);
        tester.label(of_states, &batches.sources, &mut labels.atoms)?;
        let of_edges = (&mut self.edge_atoms, self.plan.edge_atoms);
        tester.evaluator.set_lenient(true);
        let labelled = tester.label(of_edges, moves, &mut labels.atoms);
        tester.evaluator.set_lenient(false);
        labelled
    }

    fn find_keys(
        &mut self,
        pass: &Pass<'_>,
        successors: &Successors,
        batches: &mut BatchLists,
    ) -> Option<()> {
        batches.keys.clear();
        batches.key_ranges.clear();
        if pass.view.is_none() && pass.symmetry.is_none() {
            return Some(());
        }
        if !pass.is_temporal {
            self.labels.clear_for(successors);
        }
        // On a quotient with cycles, the sources' labels need their permutations too.
        let sources = batches.sources.iter().filter(|_| pass.atoms.is_some());
        for number in batches.sorted.iter().chain(sources).map(|&it| it as usize) {
            let (state, label) = (
                successors.states().get(number),
                &mut self.labels.atoms[number],
            );
            let key = (self.keys).key(pass, &mut self.evaluator, state, label);
            let start = batches.keys.len();
            batches.keys.extend_from_slice(key.ok()??);
            batches.key_ranges.push(start..batches.keys.len());
        }
        Some(())
    }

    fn count_batch(&mut self, pass: &Pass<'_>, batches: &mut BatchLists) {
        if !batches.cut.is_empty() {
            pass.model.actions.note_cut();
        }
        if let Some(tally) = &mut self.tally {
            (batches.taken.iter()).for_each(|&(action, count)| tally.count(action, count));
        }
        let mut start = 0;
        for (count, &end) in batches.counts.iter_mut().zip(&batches.ends) {
            *count -= end - std::mem::replace(&mut start, end);
        }
    }
}
