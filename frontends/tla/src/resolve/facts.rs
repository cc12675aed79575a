//! Infers each node's level, effects and free locals, and finds level errors.

use lasso_diagnostics::{Problem, Span};

use super::Resolved;
use crate::code::{Code, DefinitionId, Effect, Facts, Level, Locals, Op, Program, Role};

/// Repeats until nothing changes, because definitions can be recursive or overridden by later ones.
pub fn infer(program: &mut Program) {
    let mut known = vec![Facts::default(); program.definitions.len()];
    let mut is_stable = false;
    while !is_stable {
        is_stable = true;
        for (index, definition) in program.definitions.iter_mut().enumerate() {
            annotate(&mut definition.body, &known);
            let mut facts = definition.body.facts;
            if definition.role == Role::Global && definition.parameters.is_empty() {
                facts.effect = effect_of_a_use(facts);
                // TLC computes a constant definition beforehand, unless an instance may change it.
                let may_vary = program.instantiated.contains(&definition.module.as_str());
                facts.branches &= facts.level > Level::Constant || may_vary;
            }
            // TLC has most of these in Java, where nothing is left to branch on.
            facts.branches &= !definition.is_built_in || facts.level == Level::Action;
            is_stable &= std::mem::replace(&mut known[index], facts) == facts;
        }
    }
}

/// For code that calls no definition.
pub fn infer_alone(code: &mut Code) {
    annotate(code, &[]);
}

/// As in TLC, a constant definition is evaluated once, so its uses neither print nor vary.
pub fn effect_of_a_use(body: Facts) -> Effect {
    let is_constant = body.level == Level::Constant && body.free.is_empty();
    if is_constant && body.effect < Effect::Stateful {
        Effect::None
    } else {
        body.effect
    }
}

impl Facts {
    fn outside(self, count: u32) -> Self {
        self.with_locals(|locals| locals.outside(count))
    }

    fn inside(self, count: u32) -> Self {
        self.with_locals(|locals| locals.inside(count))
    }

    fn with_locals(self, change: impl Fn(Locals) -> Locals) -> Self {
        let [free, weighted, primed] = [self.free, self.weighted, self.primed].map(change);
        Self {
            free,
            weighted,
            primed,
            ..self
        }
    }

    /// Takes on a part that is evaluated, whatever its level.
    fn evaluates(&mut self, part: Facts) {
        self.effect = self.effect.max(part.effect);
        self.free |= part.free;
        self.primed |= part.primed;
    }

    fn contains(&mut self, part: Facts) {
        self.evaluates(part);
        self.level = self.level.max(part.level);
        self.weighted |= part.weighted;
    }

    fn may_assign_like(&mut self, part: Facts) {
        self.may_assign_unprimed |= part.may_assign_unprimed;
        self.may_assign_primed |= part.may_assign_primed;
    }

    fn primes(&mut self, operand: Facts) {
        self.level = self.level.max(Level::Action);
        self.primed |= operand.weighted;
    }
}

fn annotate(code: &mut Code, known: &[Facts]) {
    code.args.iter_mut().for_each(|arg| annotate(arg, known));
    let count = code.args.len();
    let arg = |index: usize| {
        code.args[index]
            .facts
            .outside(code.op.locals_bound(index, count))
    };
    let of = |id: DefinitionId| known[id.0 as usize];
    let mut facts = Facts::default();
    if !matches!(code.op, Op::Call { .. } | Op::Enabled(_)) {
        (0..count).for_each(|index| facts.contains(arg(index)));
    }
    match code.op {
        Op::Variable(_) | Op::Mapped(_) => {
            facts.level = facts.level.max(Level::State);
            facts.may_assign_unprimed = true;
        }
        Op::Local(index) => facts.free = Locals::only(index),
        Op::Parameter(index) | Op::CallParameter(index) => {
            facts.free |= Locals::only(index);
            facts.weighted |= Locals::only(index);
            (facts.may_assign_unprimed, facts.may_assign_primed) = (true, true);
        }
        Op::Named(index, id) => {
            facts = of(id).inside(index + 1);
            if !facts.free.is_empty() || facts.effect != Effect::None {
                facts.free |= Locals::only(index);
            }
        }
        Op::Call { callee, outer } => facts = call(of(callee), outer, &code.args),
        Op::Native(native) => {
            facts.level = facts.level.max(native.level);
            facts.effect = facts.effect.max(native.effect);
        }
        Op::Enabled(_) => {
            facts.evaluates(Facts {
                primed: Locals::default(),
                ..arg(0)
            });
            facts.level = Level::State;
        }
        Op::Prime | Op::Unchanged | Op::Square | Op::Angle => {
            facts.primes(arg(count - 1));
            facts.may_assign_primed = true;
        }
        Op::Compose => {
            facts.level = facts.level.max(Level::Action);
            facts.may_assign_primed = true;
        }
        Op::Equal | Op::In | Op::Subset => {
            facts.may_assign_like(arg(0));
            // `x'[i] = e` and `(x + 1)' = e` only test.
            if let Op::Prime = code.args[0].op {
                facts.may_assign_primed = code.args[0].args[0].facts.may_assign_unprimed;
            }
        }
        Op::And | Op::Or | Op::If | Op::Case => {
            (0..count).for_each(|i| facts.may_assign_like(arg(i)))
        }
        // A function's values may be actions, as in `Step[i]`.
        Op::Index if !matches!(code.args[0].op, Op::Prime) && arg(0).level == Level::Action => {
            facts.may_assign_primed = arg(0).may_assign_primed;
        }
        Op::DefinedFunction => facts.may_assign_primed = arg(1).may_assign_primed,
        Op::Implies | Op::ForAll | Op::Exists | Op::Let(_) | Op::Lambda(_) => {
            facts.may_assign_like(arg(count - 1));
        }
        Op::Always
        | Op::Eventually
        | Op::LeadsTo
        | Op::WhilePlus
        | Op::Fair { .. }
        | Op::Hiding => {
            facts.level = Level::Temporal;
        }
        // A pattern such as `<<x', y'>>`, and a negated Boolean variable.
        Op::Entries(_) => (0..count).for_each(|i| facts.may_assign_like(arg(i))),
        Op::Not if matches!(code.args[0].op, Op::Prime) => {
            facts.may_assign_primed = code.args[0].args[0].facts.may_assign_unprimed;
        }
        _ => {}
    }
    facts.branches |= branches(code);
    code.facts = facts;
}

/// Of a node whose operands have their facts. A call or a name has those of its definition.
fn branches(code: &Code) -> bool {
    let operands = || code.args.iter().map(|arg| arg.facts.branches);
    match code.op {
        Op::Or if code.args.len() > 1 => true,
        Op::Exists | Op::ForAll | Op::Square | Op::Parameter(_) | Op::CallParameter(_) => true,
        Op::And | Op::Or | Op::Let(_) | Op::Lambda(_) => operands().any(|branches| branches),
        Op::If | Op::Case => {
            let is_arm = |index: usize| index % 2 == 1 || index + 1 == code.args.len();
            (operands().enumerate()).any(|(index, branches)| branches && is_arm(index))
        }
        Op::Implies | Op::DefinedFunction => code.args[1].facts.branches,
        Op::Angle => code.args[0].facts.branches,
        // Only a function that is defined as such still has a body where it is applied.
        Op::Index => {
            let function = &code.args[0];
            matches!(function.op, Op::Call { .. } | Op::Named(..)) && function.facts.branches
        }
        _ => false,
    }
}

fn call(body: Facts, outer: Option<u32>, args: &[Code]) -> Facts {
    let mut facts = match outer {
        Some(outer) => body.outside(args.len() as u32).inside(outer),
        None => body.with_locals(|_| Locals::default()),
    };
    for (parameter, arg) in (0..).zip(args.iter().rev()) {
        if body.weighted.contains(parameter) {
            facts.contains(arg.facts);
        } else {
            facts.evaluates(arg.facts);
        }
        if body.primed.contains(parameter) {
            facts.primed |= arg.facts.weighted;
        }
    }
    facts
}

pub fn check_levels(program: &Program) -> Resolved<()> {
    for definition in &program.definitions {
        let body = &definition.body;
        match definition.role {
            Role::Theorem => continue,
            // `TLCGet("level")` has a value even where there is no state.
            Role::Assumption if body.facts.effect != Effect::None => {}
            Role::Assumption => at_most(Level::Constant, body, "an assumption")?,
            Role::Substitution(highest) => {
                at_most(
                    highest,
                    body,
                    &format!("what replaces `{}`", definition.name),
                )?;
                if (0..definition.parameters.len() as u32).any(|i| body.facts.primed.contains(i)) {
                    let message = "an operator that primes its argument cannot replace a constant";
                    let help = "pass an operator that depends only on its arguments' values";
                    return Err(level_problem(message, body.span, "this one")
                        .help(help)
                        .into());
                }
            }
            Role::Global | Role::Inner | Role::Constant => {}
        }
        check(body, program)?;
    }
    Ok(())
}

fn check(code: &Code, program: &Program) -> Resolved<()> {
    code.args.iter().try_for_each(|arg| check(arg, program))?;
    let args = &code.args;
    let is_action = |arg: &&Code| arg.facts.level == Level::Action;
    match code.op {
        Op::Prime | Op::Unchanged => at_most(Level::State, &args[0], "what is primed"),
        Op::Enabled(_) => at_most(Level::Action, &args[0], "the operand of `ENABLED`"),
        Op::Square | Op::Angle => {
            at_most(
                Level::Action,
                &args[0],
                "the action of a subscripted formula",
            )?;
            at_most(Level::State, &args[1], "a subscript")
        }
        Op::Call { callee, .. } => {
            let primed = program.definition(callee).body.facts.primed;
            let mut primed_args = (0..)
                .zip(args.iter().rev())
                .filter(|(i, _)| primed.contains(*i));
            primed_args.try_for_each(|(_, arg)| at_most(Level::State, arg, "a primed argument"))
        }
        Op::Always | Op::Eventually | Op::LeadsTo | Op::WhilePlus => {
            let is_subscripted = |arg: &Code| match code.op {
                Op::Always => matches!(unfolded(arg, program).op, Op::Square),
                Op::Eventually => matches!(unfolded(arg, program).op, Op::Angle),
                _ => false,
            };
            let bare = args
                .iter()
                .filter(is_action)
                .find(|arg| !is_subscripted(arg));
            bare.map_or(Ok(()), |action| Err(bare_action(action.span).into()))
        }
        Op::ForAll | Op::Exists if code.facts.level == Level::Temporal => {
            at_most(Level::State, &args[0], "the set of a temporal quantifier")
        }
        _ => Ok(()),
    }
}

fn unfolded<'a>(mut code: &'a Code, program: &'a Program) -> &'a Code {
    // Bounded, since a recursive definition may be nothing but a call of itself.
    for _ in 0..program.definitions.len() {
        code = match code.op {
            Op::Call { callee: id, .. } | Op::Named(_, id) => &program.definition(id).body,
            Op::Let(_) => &code.args[0],
            Op::And | Op::Or if code.args.len() == 1 => &code.args[0],
            _ => break,
        };
    }
    code
}

fn level_problem(message: impl Into<String>, span: Span, label: &str) -> Problem {
    Problem::new("lasso::tla::level", message).at(span, label)
}

pub fn bare_action(span: Span) -> Problem {
    level_problem(
        "an action cannot stand alone in a temporal formula",
        span,
        "this is an action",
    )
    .help("write `[][A]_vars` for every step, or `<><<A>>_vars` for some step")
}

pub fn at_most(highest: Level, code: &Code, what: &str) -> Resolved<()> {
    let level = code.facts.level;
    if level <= highest {
        return Ok(());
    }
    let help = match level {
        Level::Temporal => "it contains `[]`, `<>`, `~>` or a fairness condition",
        Level::Action => "it contains a prime or `UNCHANGED`",
        _ => "it depends on a variable",
    };
    let message = format!("{what} must be {}", highest.description());
    let label = format!("this is {}", level.description());
    Err(level_problem(message, code.span, &label).help(help).into())
}
