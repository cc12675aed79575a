//! What a front end may use while it reads its model, and the way from there to the searches.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lasso_diagnostics::Problem;
use lasso_engine::base::identity::Identity;
use lasso_engine::base::progress::Progress;
use lasso_engine::check::{Order, Resources};
use lasso_engine::search::simulate::Simulation;
use lasso_report::console::{disable_colour, print_note, show_problem};
use lasso_report::{Exit, Results, SavedTrace};

use crate::certifier::Certifier;
use crate::flags::{ResultFlags, SearchFlags};
use crate::jobs::{Checker, Hunting, Runner, Searcher, Turn};
use crate::monitor::{Monitor, Notice, Protocol};
use crate::process_group::ProcessGroup;

/// What the driver must know of a model before the first search.
#[derive(Default)]
pub struct Setup {
    /// Tells it from other models, in a checkpoint and in a cluster.
    pub identity: Identity,
    /// Whatever else decides its jobs. The processes of a cluster must agree on it.
    pub settings: String,
    /// The order of evaluation matters to it, so one worker of one process searches.
    pub is_sequential: bool,
    /// Random behaviours to try, in place of a search.
    pub simulation: Option<Simulation>,
    /// The seed of a hunt, in place of a search.
    pub hunt: Option<u64>,
    pub order: Order,
    pub turn: Turn,
}

/// One run of a model checker, in a process that has joined its cluster.
pub struct Run<'a> {
    pub results: &'a mut Results,
    search_flags: &'a SearchFlags,
    result_flags: &'a ResultFlags,
    group: &'a ProcessGroup,
    monitor: Monitor,
    /// `None` until the limits are in force.
    progress: Option<Arc<Progress>>,
    awaits_second_model: bool,
    certifier: Option<Certifier>,
}

impl<'a> Run<'a> {
    pub(crate) fn new(
        search_flags: &'a SearchFlags,
        result_flags: &'a ResultFlags,
        group: &'a ProcessGroup,
        results: &'a mut Results,
    ) -> Self {
        Self {
            results,
            search_flags,
            result_flags,
            group,
            monitor: Monitor::default(),
            progress: None,
            awaits_second_model: false,
            certifier: None,
        }
    }

    /// Whether this process reports. What the others print or write is dropped.
    pub fn is_leader(&self) -> bool {
        self.group.is_leader()
    }

    /// From now on a program reads standard output. It must come before anything is printed.
    pub fn use_protocol(&mut self, protocol: Arc<dyn Protocol>) {
        disable_colour();
        self.results.omit_summaries();
        self.monitor.protocol = Some(protocol);
    }

    /// Starts the clock, the watch over memory and the catching of signals, if they have not been.
    /// Only a front end whose loading may take long needs to call it.
    pub fn start_limits(&mut self) -> Arc<Progress> {
        let flags = self.search_flags;
        let progress = self.progress.get_or_insert_with(|| {
            let budget = flags.limits.start(flags.hosts.local_processes());
            self.results.set_budget(budget.clone());
            Arc::new(Progress::within(budget))
        });
        progress.clone()
    }

    /// Runs `work` within the limits, and meanwhile shows its progress.
    pub fn watch<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let progress = self.start_limits();
        self.monitor.watch(&progress, work)
    }

    /// The first of two models has passed, and nothing has been announced of that.
    pub fn awaits_second_model(&self) -> bool {
        self.awaits_second_model
    }

    /// For a front end that decides its properties by itself: ends the run as [`Self::check`] does.
    pub fn conclude(&mut self, exit: Exit) -> Exit {
        let exit = self.results.deny_warnings(exit);
        if exit == Exit::Success {
            self.monitor.notify(Notice::Success);
        }
        self.results.leave_undecided("the search did not finish");
        self.results.print_verdicts();
        exit
    }

    fn choose_order(&self, order: Order, resources: &mut Resources) -> Result<(), Exit> {
        resources.order = order;
        if order != Order::Depth {
            return Ok(());
        }
        let obstacles = [
            (resources.cluster.is_some(), "be shared among processes"),
            (self.search_flags.checkpoints.resumes(), "be resumed"),
            (
                self.result_flags.certificates.is_wanted(),
                "give a certificate",
            ),
        ];
        if let Some((_, what)) = obstacles.iter().find(|(is_asked, _)| *is_asked) {
            let problem = Problem::new(
                "lasso::search",
                format!("a depth-first search cannot {what}"),
            );
            show_problem(problem.help("search with `--search breadth`"));
            return Err(Exit::Other);
        }
        // Scripts for TLC name a folder for its states, whether or not they want checkpoints.
        if resources.checkpoints.take().is_some() {
            print_note("A depth-first search saves no checkpoints.");
        }
        Ok(())
    }

    /// Searches, simulates or replays, as the flags ask, and reports all that comes of it.
    pub fn check(&mut self, setup: Setup, checker: impl Checker) -> Result<Exit, Exit> {
        let (flags, is_one_of_two) = (self.search_flags, setup.turn != Turn::Only);
        let mut resources =
            (self.group).resources(flags, setup.identity, &setup.settings, is_one_of_two)?;
        self.awaits_second_model = false;
        self.choose_order(setup.order, &mut resources)?;
        if setup.is_sequential && resources.cluster.take().is_some() {
            if !self.is_leader() {
                self.awaits_second_model = setup.turn == Turn::First;
                return Ok(Exit::Success);
            }
            self.monitor.notify(Notice::Remark(
                "The order of evaluation matters to this specification, so one process searches.",
            ));
        }
        self.monitor.notify(Notice::Started);
        let saved = self.result_flags.replay.as_deref().map(SavedTrace::read);
        let saved = saved.transpose()?;
        // A replay does not heed a stop, so it leaves the signals alone.
        let progress = match saved {
            Some(_) => Arc::default(),
            None => self.start_limits(),
        };
        let (certificates, budget) = (&self.result_flags.certificates, progress.budget());
        if certificates.is_wanted() && budget.allowance.uses_fingerprints {
            let message = "a certificate needs whole states, so it excludes `--store fingerprint`";
            show_problem(Problem::new("lasso::certificate", message));
            return Err(Exit::Other);
        }
        if setup.turn != Turn::Second {
            self.certifier = Certifier::new(certificates, budget)?;
        }
        resources.keeps_graph = certificates.is_wanted();
        let workers = if setup.is_sequential {
            NonZeroUsize::MIN
        } else {
            flags.workers()
        };
        let searcher = Searcher {
            plan: &flags.plan,
            workers,
            resources,
            progress: &progress,
            monitor: &self.monitor,
        };
        let runner = Runner {
            hunting: setup.hunt.map(|seed| Hunting::start(seed, &searcher)),
            searcher,
            flags: self.result_flags,
            simulation: setup.simulation,
            is_leader: self.group.is_leader(),
            results: self.results,
            turn: setup.turn,
            awaits_second_model: &mut self.awaits_second_model,
            certifier: &mut self.certifier,
            budget,
        };
        match saved {
            Some(saved) => Ok(runner.replay(checker, &saved)),
            None => runner.run_all(checker),
        }
    }
}
