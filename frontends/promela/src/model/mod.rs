//! Puts statements together into steps, as a model for the engine.

mod claim;
mod events;
mod expand;
mod explain;
mod merge;
mod portable;
mod printf;
mod repeats;
mod rerun;
mod simulate;
mod stepper;
mod visited;

use std::num::NonZeroUsize;
use std::sync::Arc;

use lasso_diagnostics::{Sources, Span};
use lasso_engine::base::progress::Progress;
use lasso_engine::base::words::Word;
use lasso_engine::check::{Resources, check_with};
use lasso_engine::liveness::Route;
use lasso_engine::ltl::Formula;
use lasso_engine::model::atoms::{Atom, AtomSet};
use lasso_engine::model::{ActionId, Fault, Model, Sink, Step};
use lasso_engine::verdict::{Outcome, Task, Undecided, Verdict};

pub use self::events::{Event, Waiting};
use self::expand::{Expansion, Worker};
pub use self::explain::{GROUPS, position_field};
pub use self::rerun::Visit;
pub use self::simulate::Simulation;
use crate::machine::monitor::Monitor;
use crate::machine::operations;
use crate::machine::{Code, Machine, Pid, Reason};
use crate::program::{Action, Program, Statement};
use crate::question::{Fairness, Goal, Question, Reduction};
use crate::reduce::{SharedEnds, good_prefixes};
use crate::syntax::STACK_BYTES;
use crate::syntax::ast::Role;

/// When abandoned searches have cost this many states, only `xs` and `xr` are trusted any further.
const MAX_WASTED_STATES: u64 = 100_000;

/// A program, ready to be searched for the answer to one question.
pub struct System<'a> {
    program: &'a Program,
    code: Arc<Code>,
    /// The edge atoms of a step, by the process that begins it.
    moved_atoms: Vec<AtomSet>,
    /// The ends of channels that earlier searches found to be shared.
    shared_ends: SharedEnds,
    /// An `xr` or `xs` proved false, and was not relied on.
    pub has_false_exclusion: bool,
}

impl<'a> System<'a> {
    pub fn new(program: &'a Program, mut question: Question) -> Self {
        if question.goal == Goal::Safety {
            question.fairness = None;
        }
        let code = compile(program, question, SharedEnds::default(), true);
        let mut system = Self {
            program,
            code,
            moved_atoms: Vec::new(),
            shared_ends: SharedEnds::default(),
            has_false_exclusion: false,
        };
        let moved = |pid| {
            question
                .fairness
                .map(|_| system.moved_atom(pid))
                .into_iter()
                .collect()
        };
        system.moved_atoms = (0..system.code.max_processes as usize).map(moved).collect();
        system
    }

    pub fn task(&self, workers: NonZeroUsize) -> Task {
        Task {
            assumption: self.fairness(),
            properties: self.property().into_iter().collect(),
            route: Route::default(),
            workers,
            state_limit: None,
        }
    }

    /// Searches the model, and again with fewer reductions if one proves unjustified. The traces of
    /// the outcome are for this system to explain.
    pub fn check(
        &mut self,
        resources: &Resources,
        task: &Task,
        progress: &Progress,
    ) -> Outcome<Reason> {
        let mut question = self.code.question;
        let mut wasted = 0;
        // A checkpoint's states have no room for what a cut needs.
        let may_cut = resources.checkpoints.is_none();
        if self.cuts_runs_off() && !may_cut {
            self.code = compile(self.program, question, self.shared_ends.clone(), false);
        }
        loop {
            let outcome = check_with(resources, self, task, progress);
            if let Verdict::Undecided(Undecided::Cluster(_) | Undecided::Checkpoint(_)) =
                outcome.verdict
            {
                return outcome;
            }
            let is_found = matches!(
                outcome.verdict,
                Verdict::Fault { .. } | Verdict::Violated { .. }
            );
            let ownership = self.code.ownership.as_ref();
            self.has_false_exclusion |= ownership.is_some_and(|it| it.has_false_declaration());
            match ownership.filter(|it| it.is_contradicted()) {
                _ if is_found && self.code.claim_conditions.is_some() => {
                    question.reduction = Reduction::Variables;
                }
                Some(ownership) if !is_found => {
                    self.shared_ends.extend(ownership.shared_ends());
                    wasted += outcome.counts.distinct;
                    if wasted > MAX_WASTED_STATES {
                        question.reduction = Reduction::Declared;
                    }
                }
                _ => return outcome,
            }
            self.code = compile(self.program, question, self.shared_ends.clone(), may_cut);
        }
    }

    /// Whether a run ends once the formula is settled, so that a search need not reach every state.
    pub fn cuts_runs_off(&self) -> bool {
        self.code.good_prefixes.is_some()
    }

    /// How many statements [`Self::unreached`] could list.
    pub fn statement_count(&self) -> usize {
        let statements = self.program.statements.iter();
        statements.filter(|it| self.is_listed(it)).count()
    }

    fn is_listed(&self, statement: &Statement) -> bool {
        let role = self.program.proctypes[statement.proctype].role;
        role == Role::Process && !matches!(statement.action, Action::Jump)
    }

    /// The statements of processes that no step so far has executed: proctype, place and text.
    pub fn unreached(&self) -> Vec<(&str, Span, &str)> {
        let mut is_reached = vec![false; self.program.statements.len()];
        for transition in self
            .code
            .transitions
            .iter()
            .filter(|transition| transition.is_taken())
        {
            transition
                .statements
                .iter()
                .for_each(|statement| is_reached[statement.index()] = true);
        }
        let statements = self.program.statements.iter().zip(is_reached);
        let unreached = statements.filter_map(|(statement, is_reached)| {
            let proctype = &self.program.proctypes[statement.proctype];
            (self.is_listed(statement) && !is_reached).then_some((
                &*proctype.name,
                statement.span,
                &*statement.text,
            ))
        });
        unreached.collect()
    }

    fn property(&self) -> Option<Formula> {
        let recurs = |formula| Formula::always(Formula::eventually(formula));
        let ceases = |atom| Formula::negation(recurs(Formula::atom(atom)));
        Some(match self.code.question.goal {
            Goal::Safety => return None,
            Goal::Formula(index) => self.program.formulas[index].formula.clone(),
            Goal::Accept => Formula::and([ceases(Atom(0)), ceases(claim::PASSES_ACCEPT)]),
            Goal::Never(_) => Formula::and([
                ceases(Atom(0)),
                ceases(claim::PASSES_ACCEPT),
                recurs(Formula::negation(Formula::atom(claim::ACCEPTS_WAITING))),
            ]),
            Goal::NonProgress => recurs(Formula::atom(Atom(0))),
        })
    }

    fn fairness(&self) -> Formula {
        let condition = match self.code.question.fairness {
            None => return Formula::constant(true),
            Some(Fairness::Weak) => Formula::weak_fairness,
            Some(Fairness::Strong) => Formula::strong_fairness,
        };
        Formula::and((0..self.code.max_processes as usize).map(|pid| {
            condition(
                Formula::atom(self.can_move_atom(pid)),
                Formula::atom(self.moved_atom(pid)),
            )
        }))
    }

    pub fn atom_name(&self, Atom(atom): Atom, sources: &Sources) -> String {
        match (
            (atom as usize).checked_sub(self.code.atoms.len()),
            self.code.question.goal,
        ) {
            (Some(rest), _) if rest % 2 == 0 => format!("process {} can move", rest / 2),
            (Some(rest), _) => format!("process {} moves", rest / 2),
            (None, Goal::Formula(index)) => sources
                .snippet(self.program.formulas[index].spans[atom as usize])
                .to_owned(),
            (None, Goal::NonProgress) => "progress".to_owned(),
            (None, _) => ["accept", "passes accept", "accepts waiting"][atom as usize].to_owned(),
        }
    }

    /// After the atoms of the goal, each pid has two.
    fn can_move_atom(&self, pid: Pid) -> Atom {
        Atom((self.code.atoms.len() + 2 * pid) as u32)
    }

    fn moved_atom(&self, pid: Pid) -> Atom {
        Atom(self.can_move_atom(pid).0 + 1)
    }

    #[inline(always)]
    fn key<'w>(&self, state: &'w [Word]) -> Option<&'w [Word]> {
        self.has_keys()
            .then(|| &state[self.code.layout.hidden_words..])
    }

    /// Puts the machine in the initial state.
    fn start(&self, machine: &mut Machine) {
        let code = &*self.code;
        machine.load(&[]);
        operations::set_up(&code.globals, 0, machine);
        if let Some(claim) = code.question.goal.claim() {
            machine.set_location_at(code.layout.claim, self.program.proctypes[claim].start);
        }
        if let Some(monitor) = &code.monitor {
            machine.set_location_at(code.layout.monitor, monitor.start);
        }
        machine.message.clear();
        for (id, proctype) in self.program.proctype_ids().zip(&self.program.proctypes) {
            (0..proctype.active)
                .for_each(|_| operations::create(code, machine, id, proctype.priority));
        }
    }

    fn may_end(&self, machine: &Machine) -> bool {
        let code = &*self.code;
        let mut locations = machine
            .processes
            .iter()
            .map(|process| machine.location_at(process.frame));
        let is_finished =
            |monitor: &Monitor| monitor.may_end(code, machine.location_at(code.layout.monitor));
        // As in Spin, a trace assertion may stay unfinished once every process is gone.
        locations.all(|location| code.nodes[location.index()].may_end())
            && (machine.processes.is_empty() || code.monitor.iter().all(is_finished))
    }
}

fn compile(
    program: &Program,
    question: Question,
    shared_ends: SharedEnds,
    may_cut: bool,
) -> Arc<Code> {
    let good_prefixes = may_cut.then(|| good_prefixes(program, &question)).flatten();
    Arc::new(stacker::grow(STACK_BYTES, || {
        Code::new(program, question, shared_ends, good_prefixes)
    }))
}

impl Model for System<'_> {
    type Worker = Worker;
    type Reason = Reason;

    fn worker(&self) -> Worker {
        Worker {
            machine: Machine::new(self.code.clone()),
            scratch: stepper::Scratch::default(),
            atoms: AtomSet::new(),
            claim: claim::ClaimMoves::default(),
            closures: claim::Closures::default(),
            is_replaying: false,
        }
    }

    fn plain_worker(&self) -> Worker {
        Worker {
            is_replaying: true,
            ..self.worker()
        }
    }

    fn probe_worker(&self) -> Option<Worker> {
        let mut worker = self.plain_worker();
        worker.machine.is_probing = true;
        Some(worker)
    }

    fn has_keys(&self) -> bool {
        self.code.layout.hidden_words > 0
    }

    fn may_offer_ample_steps(&self) -> bool {
        self.code.has_ample_sets && self.code.has_safe_steps
    }

    fn initial(&self, worker: &mut Worker, sink: &mut impl Sink) -> Result<(), Fault<Reason>> {
        let machine = &mut worker.machine;
        self.start(machine);
        if let Some(reason) = machine.fault.take() {
            return Err(reason.into());
        }
        let (target, atoms) = (&machine.words, &AtomSet::new());
        sink.step(Step {
            target,
            key: self.key(target),
            action: ActionId(0),
            atoms,
        });
        Ok(())
    }

    fn expand(
        &self,
        worker: &mut Worker,
        state: &[Word],
        sink: &mut impl Sink,
    ) -> Result<(), Fault<Reason>> {
        let ownership = self
            .code
            .ownership
            .as_ref()
            .filter(|_| !worker.is_replaying);
        if ownership.is_some_and(|it| it.is_abandoned_at(sink.level())) {
            return Ok(());
        }
        Expansion::run(self, worker, state, sink)?;
        if let Some(ownership) = ownership {
            ownership.note_level(sink.level());
        }
        Ok(())
    }
}
