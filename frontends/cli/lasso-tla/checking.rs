//! From a loaded specification to its searches: the assumptions first, and then the behaviours.

use lasso_diagnostics::Problem;
use lasso_driver::{Run, SUCCESS, Setup, Turn};
use lasso_engine::base::progress::Counts;
use lasso_report::Exit;
use lasso_report::console::show_report;
use lasso_tla::{Loaded, Model};

use crate::algorithm::Algorithms;
use crate::certificate;
use crate::checker::Specification;
use crate::flags::Flags;
use crate::induction::Induction;
use crate::language::Tla;
use crate::messages::{Code, Messages};
use crate::observe::Observation;
use crate::observe_flags::ObserveFlags;
use crate::profile;
use crate::prove::Proving;
use crate::symmetry;
use crate::user_file::UserFile;

pub struct Checking<'a, 'r> {
    pub flags: &'a Flags,
    pub messages: &'a Messages,
    pub user_file: Option<&'a UserFile>,
    pub run: &'a mut Run<'r>,
    /// The specification of `--matched-by` and `--matched-config`.
    pub matching: Option<&'a Loaded>,
    /// The algorithm has passed, and its stored translation is still to be checked.
    pub awaits_second_model: bool,
}

impl<'a> Checking<'a, '_> {
    pub fn check(&mut self, loaded: &Loaded, turn: Turn) -> Result<Exit, Exit> {
        let (flags, messages) = (self.flags, self.messages);
        if !flags.results.no_warnings && turn != Turn::Second {
            loaded.warnings().for_each(show_report);
        }
        match turn {
            Turn::Only => {}
            Turn::First => messages.say(Code::General, "Checking the algorithm."),
            Turn::Second => messages.say(Code::General, "Checking the stored translation."),
        }
        let is_follower = !self.run.is_leader();
        let model = self.run.watch(|| {
            loaded.check_assumptions(is_follower)?;
            let reduce = |model| symmetry::reduce(loaded, model, flags.symmetry());
            loaded.model()?.map(reduce).transpose()
        });
        let open_user_file = || self.user_file.map_or(Ok(()), UserFile::open);
        let model = model.map_err(|refusal| {
            // What was printed may explain why an assumption is false.
            let _ = open_user_file();
            messages.refuse(*refusal)
        })?;
        self.run.results.check_outputs(&flags.outputs())?;
        open_user_file()?;
        if let (Some(invariant), Some(folder)) = (&flags.proof.prove, &flags.proof.out) {
            let run = &mut *self.run;
            let proving = Proving {
                flags,
                messages,
                loaded,
                run,
                invariant,
                folder,
            };
            return proving.prove(model.as_ref());
        }
        if let Some(invariant) = &flags.proof.inductive {
            let run = &mut *self.run;
            let induction = Induction {
                flags,
                messages,
                loaded,
                run,
                invariant,
            };
            return induction.check(model.as_ref());
        }
        let model = certificate::fit_model(flags, messages, loaded, model)?;
        match &model {
            Some(model) => self.search(loaded, model, turn),
            None => self.finish_without_behavior(loaded, turn),
        }
    }

    fn observation<'l>(&mut self, loaded: &'l Loaded) -> Result<Option<Observation<'l>>, Exit>
    where
        'a: 'l,
    {
        let ObserveFlags {
            observe, secret, ..
        } = &self.flags.observer;
        let Some(view) = observe else {
            return Ok(None);
        };
        let sides = [loaded, self.matching.unwrap_or(loaded)];
        let resources = (self.flags.search.workers(), self.run.start_limits());
        Observation::new(sides, (view, secret.as_deref()), self.messages, resources).map(Some)
    }

    fn search(&mut self, loaded: &Loaded, model: &Model, turn: Turn) -> Result<Exit, Exit> {
        let (flags, algorithms) = (self.flags, &loaded.algorithms);
        let mut identity = model.identity();
        if !algorithms.translated.is_empty() {
            let words = [&algorithms.translated[..], &flags.pluscal.options].concat();
            identity.add("the translation of PlusCal", words.join(","));
        }
        let setup = Setup {
            identity,
            settings: format!("{} {:?}", flags.results.continues, flags.symmetry()),
            is_sequential: model.is_sequential(),
            simulation: flags.simulation(),
            hunt: flags.strategy.hunt.then(|| flags.seed()),
            order: flags.strategy.order(),
            turn,
        };
        let observation = self.observation(loaded)?;
        let explainer = model.explainer();
        let tla = &Tla {
            loaded,
            model,
            algorithms: Algorithms::new(&algorithms.outlines, loaded.sources(), &explainer),
            explainer,
            messages: self.messages,
            style: flags.trace_style(),
        };
        let observation = observation.as_ref();
        let exit = self.run.check(
            setup,
            Specification {
                flags,
                tla,
                observation,
            },
        )?;
        if let Some(measured) = model.profile().filter(|_| self.run.is_leader()) {
            profile::print(&measured, loaded.sources(), self.messages);
        }
        self.awaits_second_model = self.run.awaits_second_model();
        Ok(exit)
    }

    /// The assumptions were all that there was to check, but for the postconditions.
    fn finish_without_behavior(&mut self, loaded: &Loaded, turn: Turn) -> Result<Exit, Exit> {
        let (flags, messages) = (self.flags, self.messages);
        if !self.run.is_leader() {
            return Ok(Exit::Success);
        }
        self.observation(loaded)?;
        if flags.results.replay.is_some() {
            let message = "the configuration names no behavior to replay the trace against";
            messages.problem(loaded.report(Problem::new("lasso::replay", message)));
            return Err(Exit::BadConfig);
        }
        let checked = loaded.check_postconditions(Counts::default());
        checked.map_err(|refusal| messages.refuse(*refusal))?;
        if !flags.results.no_warnings {
            loaded.take_warnings().into_iter().for_each(show_report);
        }
        let exit = self.run.results.deny_warnings(Exit::Success);
        self.awaits_second_model = exit == Exit::Success && turn == Turn::First;
        if exit == Exit::Success && turn != Turn::First {
            messages.say(Code::Success, SUCCESS);
        }
        messages.counts(Counts::default());
        Ok(exit)
    }
}
