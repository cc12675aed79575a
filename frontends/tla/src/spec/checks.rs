//! What the configuration asks for, as closures and formulas.

use itertools::Itertools;
use lasso_diagnostics::{Problem, Span};
use lasso_engine::ltl::Formula;
use lasso_tla_syntax::ast::Name;
use lasso_tla_syntax::config::{Assignment, Config};

use super::composition::composed;
use super::conjuncts::{Conjunct, conjuncts};
use super::formula::{Atoms, LtlBuilder};
use super::order::needs_order;
use crate::code::{Code, Effect, Level, SharedClosure, Variable, VariableId};
use crate::eval::{Eval, Evaluation};
use crate::resolve::{Specification, at_most, config_problem};

type Checked<T> = Result<T, Box<Problem>>;

/// A formula, under the name that the configuration knows it by.
#[derive(Clone, Debug)]
pub struct Named {
    pub name: String,
    pub formula: SharedClosure,
}

/// Some of the names in the configuration, for a proof, which resolves the modules anew.
#[derive(Clone, Default)]
pub struct EntryPoints {
    pub specification: Option<Name>,
    pub init: Option<Name>,
    pub next: Option<Name>,
    pub invariants: Vec<Name>,
    pub assignments: Vec<Assignment>,
}

#[derive(Clone, Default)]
pub struct Checks {
    /// The invariants and properties, as the configuration lists them.
    pub names: Vec<String>,
    pub entry_points: EntryPoints,
    pub init: Vec<SharedClosure>,
    pub next: Option<SharedClosure>,
    /// The specification's further `[]P` and `[][A]_v`. What breaks them is no state or step.
    pub state_filters: Vec<Named>,
    pub step_filters: Vec<Named>,
    pub constraints: Vec<Named>,
    pub action_constraints: Vec<Named>,
    pub invariants: Vec<Named>,
    pub initial_properties: Vec<Named>,
    pub action_properties: Vec<Named>,
    pub assumptions: Vec<Formula>,
    pub properties: Vec<(String, Formula)>,
    /// The conjuncts that the two above were made from.
    pub assumption_texts: Vec<SharedClosure>,
    pub property_texts: Vec<SharedClosure>,
    pub atoms: Atoms,
    pub symmetry: Option<SharedClosure>,
    pub view: Option<SharedClosure>,
    pub alias: Option<SharedClosure>,
    pub periodic: Option<Named>,
    pub postconditions: Vec<Named>,
    pub possible: Vec<Named>,
    /// The strongest effect of anything that the search evaluates.
    pub effect: Effect,
    /// Whether the search must evaluate everything in the order of TLC with one worker.
    pub needs_order: bool,
    pub warnings: Vec<Problem>,
}

struct Builder<'e, 'a> {
    specification: &'e Specification,
    ev: &'e mut Evaluation<'a>,
    checks: Checks,
    /// The bodies of the definitions that the configuration has named so far.
    named: Vec<&'static Code>,
}

impl Checks {
    /// Whether a formula may have a value that the states alone do not decide.
    pub fn is_stateful(&self) -> bool {
        self.effect >= Effect::Random
    }

    /// Whether the specification could tell if a step is found once or once for each branch.
    pub fn counts_steps(&self) -> bool {
        let is_stateful = |named: &Named| named.formula.code.facts.effect >= Effect::Stateful;
        self.needs_order || self.postconditions.iter().any(is_stateful)
    }

    /// A step that changes nothing leads to a state that has passed its checks. What else is
    /// evaluated on it may still fail, or have an effect.
    pub fn evaluates_on_self_loops(&self) -> bool {
        let has_effect = |named: &Named| named.formula.code.facts.effect != Effect::None;
        !self.action_constraints.is_empty()
            || !self.action_properties.is_empty()
            || self.constraints.iter().any(has_effect)
    }

    /// The evaluation must be a trial.
    pub fn new(
        specification: &Specification,
        config: &Config,
        ev: &mut Evaluation,
    ) -> Checked<Self> {
        let mut builder = Builder {
            specification,
            ev,
            checks: Checks::default(),
            named: Vec::new(),
        };
        let names = config.invariants.iter().chain(&config.properties);
        builder.checks.names = names.map(|name| name.text.clone()).collect();
        builder.checks.entry_points = EntryPoints {
            specification: config.specification.clone(),
            init: config.init.clone(),
            next: config.next.clone(),
            invariants: config.invariants.clone(),
            assignments: config.constants.clone(),
        };
        builder.checks.constraints =
            builder.all(&config.constraints, Level::State, "a constraint")?;
        builder.checks.action_constraints = builder.all(
            &config.action_constraints,
            Level::Action,
            "an action constraint",
        )?;
        builder.checks.invariants =
            builder.all(&config.invariants, Level::State, "an invariant")?;
        builder.checks.possible = builder.all(&config.possible, Level::Action, "a possibility")?;
        builder.checks.view = builder.optional(&config.view, Level::State, "a view")?;
        builder.checks.periodic = builder
            .all(config.periodic.as_slice(), Level::State, "this")?
            .pop();
        config
            .properties
            .iter()
            .try_for_each(|name| builder.property(name))?;
        builder.behaviour(config)?;
        builder.require_behaviour(config)?;
        if config.periodic.is_some() {
            builder.checks.effect = builder.checks.effect.max(Effect::Stateful);
        }
        // What follows is evaluated outside the search.
        let (effect, searched) = (builder.checks.effect, std::mem::take(&mut builder.named));
        builder.checks.symmetry =
            builder.optional(&config.symmetry, Level::Constant, "a symmetry set")?;
        builder.checks.alias = builder.optional(&config.alias, Level::Action, "an alias")?;
        builder.checks.postconditions =
            builder.all(&config.postconditions, Level::State, "a postcondition")?;
        if builder.checks.properties.is_empty() {
            builder.checks.atoms = Atoms::default();
        }
        builder.checks.effect = effect;
        let Builder { mut checks, ev, .. } = builder;
        let postconditions = checks.postconditions.iter().map(|named| named.formula);
        let later = Vec::from_iter(postconditions.chain(checks.alias).map(|it| it.code));
        checks.needs_order =
            checks.is_stateful() && (checks.periodic.is_some() || needs_order(searched, later, ev));
        Ok(checks)
    }
}

impl Builder<'_, '_> {
    fn named(&mut self, name: &Name, highest: Level, what: &str) -> Checked<Named> {
        let body = &self.specification.definition(name)?.body;
        at_most(highest, body, what).map_err(|problem| problem.at(name.span, "named here"))?;
        self.checks.effect = self.checks.effect.max(body.facts.effect);
        self.named.push(body);
        Ok(Named {
            name: name.text.clone(),
            formula: SharedClosure::global(body),
        })
    }

    fn all(&mut self, names: &[Name], highest: Level, what: &str) -> Checked<Vec<Named>> {
        names
            .iter()
            .map(|name| self.named(name, highest, what))
            .collect()
    }

    fn optional(
        &mut self,
        name: &Option<Name>,
        highest: Level,
        what: &str,
    ) -> Checked<Option<SharedClosure>> {
        Ok(self
            .all(name.as_slice(), highest, what)?
            .pop()
            .map(|named| named.formula))
    }

    fn explained<T>(&self, result: Eval<T>) -> Checked<T> {
        result.map_err(|failure| self.ev.runtime.explain(*failure).into())
    }

    fn conjuncts(&mut self, name: &Name) -> Checked<Vec<Conjunct>> {
        let whole = self.named(name, Level::Temporal, "this")?.formula;
        let mut found = Vec::new();
        let result = conjuncts(self.ev, whole.get(), &mut found);
        self.explained(result).map(|()| found)
    }

    fn temporal(&mut self, formula: SharedClosure) -> Checked<Formula> {
        let result = LtlBuilder::new(self.ev, &mut self.checks.atoms).formula(formula.get());
        self.explained(result)
    }

    fn property(&mut self, name: &Name) -> Checked<()> {
        let named = |formula| Named {
            name: name.text.clone(),
            formula,
        };
        let body = &self.specification.definition(name)?.body;
        if body.facts.level == Level::State {
            let message = format!("`{}` is checked only in the initial states", name.text);
            let problem = Problem::new("lasso::tla::state_property", message)
                .at(body.span, "this is a state predicate")
                .help("to check it in every state, name it under `INVARIANT`");
            self.checks.warnings.push(problem);
        }
        let mut temporal = Vec::new();
        for conjunct in self.conjuncts(name)? {
            match conjunct {
                Conjunct::Initially(formula) => self.checks.initial_properties.push(named(formula)),
                Conjunct::Always(formula) => self.checks.invariants.push(named(formula)),
                Conjunct::EveryStep(formula) => self.checks.action_properties.push(named(formula)),
                Conjunct::Other(formula) => {
                    temporal.push(self.temporal(formula)?);
                    self.checks.property_texts.push(formula);
                }
            }
        }
        if !temporal.is_empty() {
            self.checks
                .properties
                .push((name.text.clone(), Formula::and(temporal)));
        }
        Ok(())
    }

    fn behaviour(&mut self, config: &Config) -> Checked<()> {
        match (&config.specification, &config.init, &config.next) {
            (Some(name), None, None) => self.specification(name),
            (None, Some(_), Some(_)) => {
                self.checks.init =
                    Vec::from_iter(self.optional(&config.init, Level::State, "`INIT`")?);
                self.checks.next = self.optional(&config.next, Level::Temporal, "`NEXT`")?;
                Ok(())
            }
            (Some(_), Some(extra), _) | (Some(_), _, Some(extra)) => {
                needs(extra.span, "only one behaviour")
            }
            (None, Some(init), None) => needs(init.span, "`NEXT`"),
            (None, None, Some(next)) => needs(next.span, "`INIT`"),
            (None, None, None) => Ok(()),
        }
    }

    /// Only assumptions and postconditions can be checked without one.
    fn require_behaviour(&self, config: &Config) -> Checked<()> {
        let program = self.specification.program;
        let names = [&config.invariants, &config.properties, &config.possible];
        let variables = program.variables[..program.root_variables].iter();
        let mut unchecked = (names.into_iter().flatten().map(|name| name.span))
            .chain(variables.map(|variable| variable.span));
        match unchecked.next() {
            Some(span) if self.checks.next.is_none() => needs(span, "a behaviour"),
            _ => Ok(()),
        }
    }

    /// The variables that `[A]_v` lets change without an `A` step, as far as `v` is a tuple.
    fn left_free_by(&mut self, square: SharedClosure) -> Vec<&'static Variable> {
        let named = self.ev.unknowns_in(square.arg(1).get(), true);
        let program = self.specification.program;
        let variables = program.variables[..program.root_variables].iter().zip(0..);
        let free = variables.filter(|&(_, index)| !named.contains(&VariableId(index)));
        free.map(|(variable, _)| variable).collect()
    }

    /// Picks the `[][A]_v` whose action gives the steps, and leaves the others to filter them.
    fn next_among(&mut self, squares: &mut Vec<SharedClosure>) -> Checked<Option<SharedClosure>> {
        let whole = (squares.iter()).position(|&square| self.left_free_by(square).is_empty());
        match (whole, &squares[..]) {
            (Some(position), _) => Ok(Some(squares.remove(position).arg(0))),
            (None, []) => Ok(None),
            (None, &[only]) => {
                let free = self.left_free_by(only);
                let names = free.iter().map(|variable| &variable.name).join("`, `");
                let message = format!("the subscript of the next-state action omits `{names}`");
                let problem = Problem::new("lasso::tla::subscript", message)
                    .at(only.code.args[1].span, "this subscript")
                    .help(
                        "the steps that change nothing else are not searched; add what is missing",
                    );
                self.checks.warnings.push(problem);
                Ok(squares.pop().map(|only| only.arg(0)))
            }
            (None, [_, _, ..]) => self.composition(&std::mem::take(squares)).map(Some),
        }
    }

    /// The subscripts must have all the variables between them.
    fn composition(&mut self, squares: &[SharedClosure]) -> Checked<SharedClosure> {
        let mut free = self.left_free_by(squares[0]);
        for &square in &squares[1..] {
            let own = self.left_free_by(square);
            free.retain(|variable| own.iter().any(|&it| std::ptr::eq(it, *variable)));
        }
        let has_effect = squares
            .iter()
            .any(|it| it.code.facts.effect != Effect::None);
        let what = match free.first() {
            Some(variable) => format!("where no subscript has `{}`", variable.name),
            None if has_effect => "where an action has an effect".to_owned(),
            None => return Ok(composed(self.ev, squares)),
        };
        let problem =
            Problem::unsupported(format!("a second `[][A]_v`, {what},"), squares[1].code.span)
                .at(squares[0].code.span, "the first")
                .help("write one `[][Next]_vars` whose action allows the steps of both");
        Err(problem.into())
    }

    fn specification(&mut self, name: &Name) -> Checked<()> {
        let named = |formula| Named {
            name: name.text.clone(),
            formula,
        };
        let mut squares = Vec::new();
        for conjunct in self.conjuncts(name)? {
            match conjunct {
                Conjunct::Initially(formula) => self.checks.init.push(formula),
                Conjunct::Always(formula) => self.checks.state_filters.push(named(formula)),
                Conjunct::EveryStep(square) => squares.push(square),
                Conjunct::Other(formula) => {
                    let assumption = self.temporal(formula)?;
                    self.checks.assumptions.push(assumption);
                    self.checks.assumption_texts.push(formula);
                }
            }
        }
        self.checks.next = self.next_among(&mut squares)?;
        self.checks.step_filters = squares.into_iter().map(named).collect();
        let missing = match (self.checks.init.is_empty(), self.checks.next) {
            (false, Some(_)) => return Ok(()),
            (true, Some(_)) if self.specification.program.root_variables == 0 => {
                self.checks.next = None;
                return Ok(());
            }
            (true, _) => "an initial predicate",
            (false, None) => "a conjunct `[][Next]_vars`",
        };
        let definition = self.specification.definition(name)?;
        let problem = config_problem(
            format!("`{}` lacks {missing}", name.text),
            definition.body.span,
            "here",
        )
        .at(name.span, "named as the specification")
        .help("a specification has the form `Init /\\ [][Next]_vars /\\ Fairness`");
        Err(problem.into())
    }
}

fn needs(span: Span, what: &str) -> Checked<()> {
    let problem = config_problem(format!("the configuration needs {what}"), span, "for this");
    Err(problem
        .help("give either `SPECIFICATION`, or both `INIT` and `NEXT`")
        .into())
}
