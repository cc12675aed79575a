//! A specification as an observer sees it: its steps, and the values of state functions.

use lasso_diagnostics::{Datum, Problem};
use lasso_engine::base::words::trimmed;
use lasso_engine::graph::StateId;
use lasso_engine::verdict::space::Space;

use super::explain::datum;
use super::{Model, Settings};
use crate::code::{Effect, SharedClosure};
use crate::eval::{Eval, Mode};
use crate::spec::Checks;

type Observed = Result<Datum, Box<Problem>>;

impl Model {
    /// The same behaviours, with nothing to check. If they must match others, a fairness condition
    /// would be an obligation, which is not supported.
    pub fn for_observation(&self, must_match: bool) -> Result<Self, Box<Problem>> {
        let own = self.checks;
        let refuse = |what: &str, place: SharedClosure| Problem::unsupported(what, place.code.span);
        if let Some(reduction) = own.symmetry.or(own.view) {
            return Err(refuse("`SYMMETRY` or `VIEW` beside `--observe`", reduction).into());
        }
        if let Some(next) = own.next.filter(|_| self.is_stateful()) {
            return Err(refuse("`--observe` with registers or random values", next).into());
        }
        if let Some(&fairness) = own.assumption_texts.first().filter(|_| must_match) {
            let problem = refuse("fairness in the specification that must match", fairness);
            let help = "name one without it in a configuration for `--matched-config`";
            return Err(problem.help(help).into());
        }
        let checks = Checks {
            init: own.init.clone(),
            next: own.next,
            state_filters: own.state_filters.clone(),
            step_filters: own.step_filters.clone(),
            constraints: own.constraints.clone(),
            action_constraints: own.action_constraints.clone(),
            effect: own.effect,
            ..Checks::default()
        };
        let settings = Settings {
            check_deadlock: false,
            counts_coverage: false,
            ..self.settings
        };
        let model = Self::new(self.runtime, Box::leak(Box::new(checks)), settings);
        model.map_err(|failure| self.runtime.explain(*failure).into())
    }

    /// Gives a function from a state of the space to the value of this definition there.
    pub fn observer<'a>(
        &'a self,
        name: &str,
    ) -> Result<impl FnMut(&Space, StateId) -> Observed + use<'a>, Box<Problem>> {
        let function = self.state_function(name, "what is observed")?.formula;
        if function.code.facts.effect != Effect::None {
            let what = "an observation that depends on more than the state";
            return Err(Problem::unsupported(what, function.code.span).into());
        }
        let mut evaluator = self.muted_evaluator();
        Ok(move |space: &Space, state| {
            evaluator.reader_mut().catch_up();
            let words = trimmed(space.state(state));
            let value: Eval<Datum> = evaluator.run(Mode::Pair, [words, words], |ev| {
                let value = ev.eval(function.code, function.env())?;
                Ok(datum(ev.storable(value)?.get(), &self.runtime.symbols))
            });
            value.map_err(|failure| Box::new(self.runtime.explain(*failure)))
        })
    }
}
