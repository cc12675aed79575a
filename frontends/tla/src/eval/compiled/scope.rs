//! What the locals stand for while code is compiled. It mirrors the plain evaluator's [`Env`].

use std::cell::RefCell;
use std::rc::Rc;

use super::frame::Registers;
use super::node::NodeRef;
use crate::code::{Code, Effect, Level, Locals};
use crate::eval::site_cache::Usage;

#[derive(Clone)]
pub enum Meaning {
    Value(NodeRef),
    /// An argument or a definition, which is compiled where it is used.
    ByName(Scoped),
    /// A `LAMBDA`.
    Operator(Scoped),
}

pub struct Local {
    pub meaning: Meaning,
    pub needs: Needs,
    /// What it has been compiled to, for each usage and primed or not.
    pub nodes: RefCell<Vec<((Usage, bool), NodeRef)>>,
    /// The thunk or the operator that the plain evaluator gets for it.
    pub captured: RefCell<Option<NodeRef>>,
    outer: Scope,
}

/// What a text may do, with all that its locals stand for.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub registers: Registers,
    pub level: Level,
    pub has_effect: bool,
}

#[derive(Clone, Default)]
pub struct Scope(Option<Rc<Local>>);

impl Scope {
    pub fn with_value(&self, value: NodeRef, needs: Needs) -> Self {
        self.with(Meaning::Value(value), needs)
    }

    pub fn with_name(&self, text: Scoped) -> Self {
        let needs = text.needs();
        self.with(Meaning::ByName(text), needs)
    }

    pub fn with_operator(&self, lambda: Scoped) -> Self {
        let needs = lambda.needs();
        self.with(Meaning::Operator(lambda), needs)
    }

    /// With a local of another scope, as when a parameter is passed on.
    pub fn with_copy(&self, local: &Local) -> Self {
        self.with(local.meaning.clone(), local.needs)
    }

    fn with(&self, meaning: Meaning, needs: Needs) -> Self {
        Self(Some(Rc::new(Local {
            meaning,
            needs,
            nodes: RefCell::default(),
            captured: RefCell::default(),
            outer: self.clone(),
        })))
    }

    /// From the innermost on.
    pub fn locals(&self) -> impl Iterator<Item = &Rc<Local>> {
        std::iter::successors(self.0.as_ref(), |local| local.outer.0.as_ref())
    }

    pub fn local(&self, index: u32) -> Rc<Local> {
        let local = self.locals().nth(index as usize);
        local
            .expect("code sees only the locals that are bound")
            .clone()
    }

    /// Without this many of the innermost locals.
    pub fn outer(&self, count: u32) -> Self {
        Self(self.locals().nth(count as usize).cloned())
    }

    pub fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    /// Of a text that sees the `free` locals, and takes on the levels of the `weighted` ones.
    pub fn needs(&self, mut needs: Needs, [free, weighted]: [Locals; 2]) -> Needs {
        for (index, local) in (0..).zip(self.locals()) {
            if free.contains(index) {
                needs.registers = needs.registers.with(local.needs.registers);
                needs.has_effect |= local.needs.has_effect;
            }
            if weighted.contains(index) {
                needs.level = needs.level.max(local.needs.level);
            }
        }
        needs
    }
}

/// Code, with what its locals stand for.
#[derive(Clone)]
pub struct Scoped {
    pub code: &'static Code,
    pub scope: Scope,
}

impl Scoped {
    /// An operand that sees no more locals than this does.
    pub fn arg(&self, index: usize) -> Self {
        self.arg_in(index, self.scope.clone())
    }

    pub fn arg_in(&self, index: usize, scope: Scope) -> Self {
        let code = &self.code.args[index];
        Self { code, scope }
    }

    pub fn args(&self) -> impl DoubleEndedIterator<Item = Self> {
        (0..self.code.args.len()).map(|index| self.arg(index))
    }

    pub fn needs(&self) -> Needs {
        let facts = &self.code.facts;
        let own = Needs {
            registers: Registers::default(),
            level: facts.level,
            has_effect: facts.effect != Effect::None,
        };
        self.scope.needs(own, [facts.free, facts.weighted])
    }
}
