//! Finds the constants in some code that a group might move.
//!
//! If the group fixes them all, the code commutes with it wherever no operator sees the order of
//! the points (Ip and Dill, "Better Verification Through Symmetry", FMSD 1996). A constant that is
//! made of fixed literals by operators that are blind to the order is fixed, and is not evaluated.

use indexmap::IndexSet;
use lasso_diagnostics::Span;

use super::closures::holds_code;
use super::group::{PermutationGroup, PointSet};
use crate::code::{Code, DefinitionId, Effect, Env, Level, Op, Program};
use crate::eval::Evaluation;
use crate::stdlib;
use crate::value::{Kind, Permanent, Value};

pub struct Constant {
    pub span: Span,
    pub value: Permanent,
}

#[derive(Default)]
pub struct Constants {
    pub all: Vec<Constant>,
    /// Whether the code has an operator that the search must watch.
    pub may_see_order: bool,
}

struct Scan<'e, 'a> {
    group: &'e PermutationGroup,
    ev: &'e mut Evaluation<'a>,
    may_evaluate: bool,
    is_blind: Vec<bool>,
    /// For each definition: whether it has only fixed literals and blind operators, at any depth.
    is_plain: Vec<bool>,
    used: IndexSet<DefinitionId>,
    found: Constants,
}

impl Constants {
    /// The evaluation must be that of a constant. Unless it `may_evaluate`, it goes by the values
    /// that are known already, and the answer is only a guess.
    pub fn in_code(
        roots: &[&'static Code],
        group: &PermutationGroup,
        ev: &mut Evaluation,
        may_evaluate: bool,
    ) -> Self {
        let (program, natives) = (ev.runtime.program, ev.runtime.natives);
        let mut scan = Scan {
            group,
            ev,
            may_evaluate,
            is_blind: Vec::from_iter(natives.iter().map(|it| stdlib::is_blind_to_order(it))),
            is_plain: vec![true; program.definitions.len()],
            used: IndexSet::new(),
            found: Self::default(),
        };
        scan.find_plain_definitions(program);
        roots.iter().for_each(|root| scan.visit(root));
        let mut next = 0;
        while let Some(&id) = scan.used.get_index(next) {
            scan.visit(&program.definition(id).body);
            next += 1;
        }
        scan.found
    }
}

impl<'a> Scan<'_, 'a> {
    fn find_plain_definitions(&mut self, program: &Program) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (index, definition) in program.definitions.iter().enumerate() {
                if self.is_plain[index] && !self.is_plain(&definition.body) {
                    (self.is_plain[index], has_changed) = (false, true);
                }
            }
        }
    }

    fn is_plain(&mut self, code: &Code) -> bool {
        let is_itself_plain = match code.op {
            Op::Literal(value) => self.is_fixed(value.get()),
            Op::Call { callee: id, .. } | Op::Named(_, id) => self.is_plain[id.0 as usize],
            _ => !self.may_see_order(code),
        };
        is_itself_plain && code.args.iter().all(|arg| self.is_plain(arg))
    }

    fn may_see_order(&self, code: &Code) -> bool {
        match code.op {
            Op::Native(native) => !self.is_blind[native.index()],
            _ => matches!(code.op, Op::Choose),
        }
    }

    fn is_fixed(&mut self, value: Value<'a>) -> bool {
        let mut generators = self.group.generators().iter();
        generators.all(|generator| self.group.fixes(generator, self.ev, value))
    }

    fn visit(&mut self, code: &'static Code) {
        if self.is_plain(code) {
            return;
        }
        if let Some(value) = self.value_of(code) {
            self.add(code.span, value);
            if !holds_code(value) {
                return;
            }
        }
        if let Op::Call { callee: id, .. } | Op::Named(_, id) = code.op {
            self.used.insert(id);
        }
        self.found.may_see_order |= self.may_see_order(code);
        // What a constant switches off may be asymmetric, or too costly to evaluate.
        if let Op::If = code.op
            && let Some(truth) = self.value_of(&code.args[0])
        {
            return self.visit(&code.args[if truth == Value::TRUE { 1 } else { 2 }]);
        }
        let stops_at_false = matches!(code.op, Op::And | Op::Implies);
        for arg in &code.args {
            self.visit(arg);
            if stops_at_false && self.value_of(arg) == Some(Value::FALSE) {
                break;
            }
        }
    }

    /// `None` unless it is a constant that has a value.
    fn value_of(&mut self, code: &'static Code) -> Option<Value<'a>> {
        let facts = code.facts;
        let is_constant = facts.level == Level::Constant
            && facts.free.is_empty()
            && facts.effect == Effect::None
            && !matches!(code.op, Op::Lambda(_));
        match &code.op {
            Op::Literal(value) => Some(value.get()),
            Op::Folded(cell) if let Some(value) = cell.get() => Some(value.get()),
            _ if !is_constant || !self.may_evaluate => None,
            _ => self.ev.attempt(|ev| ev.eval(code, Env::EMPTY)).ok(),
        }
    }

    /// Of a value that holds code, each part must be fixed. That includes the code's locals.
    fn add(&mut self, span: Span, value: Value<'a>) {
        if holds_code(value) {
            return (value.items().iter()).for_each(|&item| self.add(span, item));
        }
        if !self.is_fixed(value) {
            let value = self.ev.runtime.pool.intern(value);
            self.found.all.push(Constant { span, value });
        }
    }
}

/// Those that the code, or a definition that it uses, has in its literals.
pub fn model_values_in(program: &Program, roots: &[&'static Code]) -> PointSet {
    fn add(value: Permanent, found: &mut PointSet) {
        match value.get().kind() {
            Kind::Model => _ = found.insert(value),
            _ if value.get().is_object() => value.items().iter().for_each(|&it| add(it, found)),
            _ => {}
        }
    }
    let (mut pending, mut used) = (roots.to_vec(), IndexSet::new());
    let mut found = PointSet::default();
    while let Some(code) = pending.pop() {
        match code.op {
            Op::Literal(value) => add(value, &mut found),
            Op::Call { callee: id, .. } | Op::Named(_, id) if used.insert(id) => {
                pending.push(&program.definition(id).body);
            }
            _ => {}
        }
        pending.extend(&code.args);
    }
    found.sort_by_key(|value| value.bits());
    found
}
