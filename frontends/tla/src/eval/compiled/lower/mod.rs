//! Turns code into nodes. What has no node of its own is left to the plain evaluator.

mod actions;
mod binders;
mod calls;
mod expressions;
mod hoisting;
mod junctions;

use rustc_hash::FxHashMap;

use super::graph::{Graph, Signature};
use super::node::{ByAddress, Function, NodeRef, Operation};
use super::scope::{Meaning, Needs, Scope, Scoped};
use crate::code::{Closure, Env, Lambda, Level, SharedClosure, Thunk};
use crate::eval::memos::Dependence;
use crate::eval::site_cache::Usage;
use crate::eval::{Evaluation, Mode};
use crate::value::Permanent;

/// How many nodes of code are looked at for one task, before calls are no longer expanded.
const FUEL: usize = 20_000;
/// Bounds the stack, both while compiling and while running.
const MAX_DEPTH: u32 = 300;

/// How the value of some code is used.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Use {
    /// Never [`Usage::Truth`], for which a value will do.
    usage: Usage,
    primed: bool,
}

impl Use {
    const VALUE: Self = Self {
        usage: Usage::Value,
        primed: false,
    };

    fn value(self) -> Self {
        self.with(Usage::Value)
    }

    fn deferred(self) -> Self {
        self.with(Usage::Deferred)
    }

    fn with(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }
}

pub struct Lowering<'l, 'a> {
    ev: &'l mut Evaluation<'a>,
    graph: &'l mut Graph,
    is_pair: bool,
    fuel: usize,
    depth: u32,
    /// How many copies are being made of the code at hand, for the quantifiers around it.
    copies: usize,
    scopes: FxHashMap<Env<'a>, Scope>,
    /// The recursive operators of a `LET`, each with its scope.
    inner_functions: Vec<(Signature, Scope, &'static Function)>,
}

impl<'l, 'a> Lowering<'l, 'a> {
    pub fn new(ev: &'l mut Evaluation<'a>, graph: &'l mut Graph) -> Self {
        Self {
            is_pair: ev.variables.mode() == Mode::Pair,
            ev,
            graph,
            fuel: FUEL,
            depth: 0,
            copies: 1,
            scopes: FxHashMap::default(),
            inner_functions: Vec::new(),
        }
    }

    pub fn test(&mut self, test: SharedClosure) -> NodeRef {
        let test = self.scoped(test.get());
        let mut root = self.lower(&test, Use::VALUE);
        // The task has a cache of its own.
        while let Operation::Keyed { .. } | Operation::Site = root.operation {
            root = root.children[0];
        }
        root
    }

    /// The closure must be a shared one, whose values are all permanent.
    fn scoped(&mut self, Closure { code, env }: Closure<'a>) -> Scoped {
        let scope = self.scope_of(env);
        Scoped { code, scope }
    }

    fn scope_of(&mut self, env: Env<'a>) -> Scope {
        let Some((value, outer)) = env.split() else {
            return Scope::default();
        };
        if let Some(known) = self.scopes.get(&env) {
            return known.clone();
        }
        let outer = self.scope_of(outer);
        let scope = if let Some(thunk) = Thunk::of(value) {
            outer.with_name(self.scoped(Closure::of_thunk(thunk)))
        } else if let Some(lambda) = Lambda::of(value) {
            outer.with_operator(self.scoped(Closure::of_lambda(lambda)))
        } else {
            let constant = self.constant(self.ev.runtime.pool.intern(value));
            outer.with_value(constant, Needs::default())
        };
        self.scopes.insert(env, scope.clone());
        scope
    }

    fn add(&mut self, operation: Operation, children: &[NodeRef]) -> NodeRef {
        let id = self.graph.add(self.ev, operation, children);
        match id.facts.height > 4 * MAX_DEPTH {
            true => self.give_up(),
            false => id,
        }
    }

    fn constant(&mut self, value: Permanent) -> NodeRef {
        self.add(Operation::Constant(value), &[])
    }

    fn boolean(&mut self, truth: bool) -> NodeRef {
        self.constant(Permanent::boolean(truth))
    }

    fn give_up(&mut self) -> NodeRef {
        self.add(Operation::GiveUp, &[])
    }

    /// Runs `work` one level down, unless that is too deep.
    fn descend(&mut self, work: impl FnOnce(&mut Self) -> NodeRef) -> Option<NodeRef> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.fuel = self.fuel.saturating_sub(1);
        self.depth += 1;
        let node = work(self);
        self.depth -= 1;
        Some(node)
    }

    /// Leaves a text to the plain evaluator.
    fn plain(&mut self, text: &Scoped, Use { usage, primed }: Use) -> NodeRef {
        let Some(locals) = self.captures(text) else {
            return self.give_up();
        };
        let operation = Operation::Plain {
            text: ByAddress(text.code),
            usage,
            primed,
            dependence: dependence(text.needs().level, primed),
        };
        self.add(operation, &locals)
    }

    /// The locals that a text sees, innermost first, as the plain evaluator needs them.
    fn captures(&mut self, text: &Scoped) -> Option<Vec<NodeRef>> {
        let free = text.code.facts.free;
        if !free.is_exact() || text.needs().has_effect {
            return None;
        }
        let mut captures = Vec::new();
        for (_, local) in (0..)
            .zip(text.scope.locals())
            .filter(|(index, _)| free.contains(*index))
        {
            let known = *local.captured.borrow();
            let node = known.unwrap_or_else(|| self.capture(&local.meaning));
            local.captured.replace(Some(node));
            captures.push(node);
        }
        Some(captures)
    }

    fn capture(&mut self, meaning: &Meaning) -> NodeRef {
        let (operation, text) = match meaning {
            Meaning::Value(value) => return *value,
            Meaning::ByName(text) => (Operation::Thunk(ByAddress(text.code)), text),
            Meaning::Operator(text) => (Operation::Lambda(ByAddress(text.code)), text),
        };
        let node = self.descend(|this| match this.captures(text) {
            Some(locals) => this.add(operation, &locals),
            None => this.give_up(),
        });
        let node = node.unwrap_or_else(|| self.give_up());
        self.graph.memo(self.ev, node)
    }
}

fn dependence(level: Level, primed: bool) -> Dependence {
    match level {
        Level::Constant => Dependence::Nothing,
        Level::State => Dependence::of(primed),
        _ => Dependence::Next,
    }
}
