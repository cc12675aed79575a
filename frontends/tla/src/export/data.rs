//! Lowers resolved code to the expressions of `lean/Lasso/Tla/Expr.lean`.

use lasso_certificate::{Expressions, Id, Specification};
use lasso_diagnostics::Span;
use rustc_hash::FxHashMap;

use super::natives;
use super::values::ValueWriter;
use crate::code::{
    Closure, Code, DefinitionId, Effect, InstanceId, Lambda, Level, Op, SharedClosure, Thunk,
};
use crate::eval::Runtime;
use crate::spec::{Checks, Named, Proposition};
use crate::value::{Kind, Permanent, Value};

/// An environment's thunks have environments of their own, which could multiply without end.
const MAX_CELLS: usize = 1_000;

/// How many definitions to look through for the form of an expression.
const MAX_UNFOLDINGS: usize = 32;

/// `Err` says what the states hold that the checker has no value for.
pub fn specification_data(
    runtime: &'static Runtime,
    checks: &Checks,
    checks_deadlock: bool,
    states: &mut dyn Iterator<Item = Vec<Permanent>>,
) -> Result<Specification, String> {
    let mut lowering = Lowering {
        runtime,
        expressions: Expressions::default(),
        values: ValueWriter::default(),
        definitions: Vec::new(),
        numbers: FxHashMap::default(),
        constants: Vec::new(),
        constant_numbers: FxHashMap::default(),
    };
    let states = states.map(|state| lowering.values.add_all(&state));
    let states = states.collect::<Result<_, _>>();
    let states = states.map_err(|what| format!("a state holds {what}"))?;

    let (filters, constraints) = (&checks.state_filters, &checks.constraints);
    let mut init = Vec::from_iter(checks.init.iter().map(|&it| lowering.closure(it)));
    init.extend([lowering.all(filters), lowering.all(constraints)]);
    let mut next = Vec::from_iter(checks.next.map(|it| lowering.closure(it)));
    next.push(lowering.restriction(filters, &checks.step_filters));
    let always = checks.invariants.iter().chain(&checks.action_properties);
    let atoms = checks.atoms.propositions.iter();
    Ok(Specification {
        variables: runtime.program.root_variables,
        init: lowering.junction(true, &init),
        next: lowering.junction(true, &next),
        constraint: lowering.restriction(constraints, &checks.action_constraints),
        checks_deadlock,
        initially: vec![lowering.all(&checks.initial_properties)],
        always: always.map(|it| lowering.closure(it.formula)).collect(),
        atoms: atoms.map(|&it| lowering.atom(it)).collect(),
        states,
        definitions: lowering.definitions,
        constants: lowering.constants,
        values: lowering.values.table,
        expressions: lowering.expressions,
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Callee {
    Defined(DefinitionId),
    Native(&'static str),
}

struct Lowering {
    runtime: &'static Runtime,
    expressions: Expressions,
    values: ValueWriter,
    definitions: Vec<Id>,
    numbers: FxHashMap<Callee, usize>,
    /// Each comes after those that it uses, recursion apart.
    constants: Vec<Id>,
    constant_numbers: FxHashMap<Id, usize>,
}

impl Lowering {
    fn apply(&mut self, operator: &str, operands: &[Id]) -> Id {
        self.expressions.apply(operator, operands)
    }

    fn not(&mut self, operand: Id) -> Id {
        self.apply("not", &[operand])
    }

    fn boolean(&mut self, truth: bool) -> Id {
        self.expressions.literal(self.values.table.boolean(truth))
    }

    fn unsupported(&mut self, what: &str, span: Span) -> Id {
        let place = self.runtime.sources.position(span);
        (self.expressions).unsupported(&format!("Lean's evaluator lacks {what}, at {place}"))
    }

    fn literal(&mut self, value: Result<Id, &str>, span: Span) -> Id {
        match value {
            Ok(id) => self.expressions.literal(id),
            Err(what) => self.unsupported(what, span),
        }
    }

    fn junction(&mut self, is_conjunction: bool, operands: &[Id]) -> Id {
        let operator = if is_conjunction { "and" } else { "or" };
        let operands = operands.iter().rev().copied();
        let joined = operands.reduce(|rest, first| self.apply(operator, &[first, rest]));
        joined.unwrap_or_else(|| self.boolean(is_conjunction))
    }

    fn all(&mut self, formulas: &[Named]) -> Id {
        let conjuncts = Vec::from_iter(formulas.iter().map(|it| self.closure(it.formula)));
        self.junction(true, &conjuncts)
    }

    /// An action that asks the first of the next state, and the second of the step.
    fn restriction(&mut self, of_state: &[Named], of_step: &[Named]) -> Id {
        let (of_state, of_step) = (self.all(of_state), self.all(of_step));
        let primed = self.apply("prime", &[of_state]);
        self.junction(true, &[primed, of_step])
    }

    fn atom(&mut self, proposition: Proposition) -> Id {
        match proposition {
            Proposition::State(formula) | Proposition::Taken(formula) => self.closure(formula),
            Proposition::Breached(square) => {
                let square = self.closure(square);
                self.not(square)
            }
        }
    }

    /// The code, inside a `LET` for each of its locals.
    fn closure(&mut self, closure: SharedClosure) -> Id {
        let (closure, mut cells) = (closure.get(), Vec::new());
        if self.bind_locals(closure, &mut cells).is_none() {
            return self.unsupported("arguments nested so deeply", closure.code.span);
        }
        let body = self.code(closure.code);
        (cells.iter().rev()).fold(body, |body, &cell| self.apply("let", &[cell, body]))
    }

    /// Adds cells, of which the last are the closure's environment.
    fn bind_locals(&mut self, Closure { code, env }: Closure, cells: &mut Vec<Id>) -> Option<()> {
        let locals = std::iter::successors(env.split(), |(_, outer)| outer.split());
        let mut places = Vec::new();
        for (local, _) in locals {
            let cell = self.cell(local, code.span, cells)?;
            places.push(cells.len());
            cells.push(cell);
        }
        for place in places.into_iter().rev() {
            let index = cells.len() - 1 - place;
            cells.push(self.expressions.numbered("local", index, &[]));
        }
        (cells.len() <= MAX_CELLS).then_some(())
    }

    fn cell(&mut self, local: Value, span: Span, cells: &mut Vec<Id>) -> Option<Id> {
        let closure = match (Thunk::of(local), Lambda::of(local)) {
            (Some(thunk), _) => Closure::of_thunk(thunk),
            (_, Some(lambda)) => Closure::of_lambda(lambda),
            _ => return Some(self.value(self.runtime.pool.intern(local), span)),
        };
        self.bind_locals(closure, cells)?;
        Some(self.code(closure.code))
    }

    fn value(&mut self, value: Permanent, span: Span) -> Id {
        let operator = match value.get().kind() {
            Kind::Strings => "strings",
            Kind::Naturals => "naturals",
            Kind::Integers => "integers",
            Kind::Interval => "range",
            Kind::Sequences => "sequences",
            Kind::Powerset => "powerset",
            Kind::FunctionSet => "functionSet",
            _ => {
                let id = self.values.add(value);
                return self.literal(id, span);
            }
        };
        let operands = Vec::from_iter(value.items().iter().map(|&it| self.value(it, span)));
        self.apply(operator, &operands)
    }

    fn body(&self, id: DefinitionId) -> &'static Code {
        &self.runtime.program.definition(id).body
    }

    fn definition(&mut self, id: DefinitionId) -> usize {
        if let Some(&number) = self.numbers.get(&Callee::Defined(id)) {
            return number;
        }
        // The body may call the definition itself.
        let (number, placeholder) = (self.definitions.len(), self.boolean(false));
        self.numbers.insert(Callee::Defined(id), number);
        self.definitions.push(placeholder);
        self.definitions[number] = self.code(self.body(id));
        number
    }

    fn native(&mut self, name: &'static str) -> Option<usize> {
        if !self.numbers.contains_key(&Callee::Native(name)) {
            let body = natives::body_of(name, &mut self.expressions, &mut self.values.table)?;
            (self.numbers).insert(Callee::Native(name), self.definitions.len());
            self.definitions.push(body);
        }
        self.numbers.get(&Callee::Native(name)).copied()
    }

    /// A constant expression is marked, so that it is evaluated once.
    fn code(&mut self, code: &'static Code) -> Id {
        let (lowered, facts) = (self.node(code), code.facts);
        let is_constant =
            facts.level == Level::Constant && facts.free.is_empty() && facts.effect == Effect::None;
        if !is_constant || matches!(code.op, Op::Literal(_) | Op::Lambda(_) | Op::Folded(_)) {
            return lowered;
        }
        let number = *self.constant_numbers.entry(lowered).or_insert_with(|| {
            self.constants.push(lowered);
            self.constants.len() - 1
        });
        let is_large = self.may_be_large(code, MAX_UNFOLDINGS);
        let operator = if is_large { "large" } else { "constant" };
        self.expressions.numbered(operator, number, &[lowered])
    }

    /// Whether it is a set in which an element is better sought without listing it.
    fn may_be_large(&self, code: &Code, fuel: usize) -> bool {
        let is_large = |code: &Code| fuel == 0 || self.may_be_large(code, fuel - 1);
        match code.op {
            Op::Powerset | Op::FunctionSet | Op::Product(_) | Op::Range => true,
            Op::Call { callee, .. } => is_large(self.body(callee)),
            Op::Folded(_) | Op::Let(_) | Op::Filter | Op::Difference => is_large(&code.args[0]),
            Op::Union | Op::Intersection | Op::BigUnion | Op::Set => code.args.iter().any(is_large),
            _ => false,
        }
    }

    fn node(&mut self, code: &'static Code) -> Id {
        match code.op {
            Op::Folded(_) => self.code(&code.args[0]),
            // The checker seeks an element in each of the sets, if it sees that they are listed.
            Op::BigUnion if let Op::Set = code.args[0].unfolded_constant().op => {
                let sets = self.node(code.args[0].unfolded_constant());
                self.apply("bigUnion", &[sets])
            }
            Op::Unchanged => self.unchanged(&code.args[0], MAX_UNFOLDINGS),
            Op::Square | Op::Angle => self.subscripted(code),
            _ => {
                let operands = Vec::from_iter(code.args.iter().map(|arg| self.code(arg)));
                self.operation(code, operands)
            }
        }
    }

    fn operation(&mut self, code: &'static Code, mut operands: Vec<Id>) -> Id {
        let operator = match &code.op {
            Op::Literal(value) => return self.value(*value, code.span),
            Op::Variable(it) => return self.numbered("variable", it.0, &[]),
            Op::Mapped(it) => return self.numbered("mapped", it.0, &operands),
            Op::Local(index) | Op::Parameter(index) | Op::Named(index, _) => {
                return self.numbered("local", *index, &[]);
            }
            Op::CallParameter(index) => return self.numbered("local", *index, &operands),
            Op::Call { callee, outer } => return self.call(*callee, *outer, operands),
            Op::Native(native) => {
                let name = self.runtime.natives[native.index()].name;
                return match self.native(name) {
                    Some(number) => self.expressions.numbered("call", number, &operands),
                    None => self.unsupported(&format!("`{name}`"), code.span),
                };
            }
            Op::And => return self.junction(true, &operands),
            Op::Or => return self.junction(false, &operands),
            Op::Case => return self.case(&operands),
            Op::NotEqual | Op::NotIn => {
                let operator = if let Op::NotIn = code.op {
                    "member"
                } else {
                    "equal"
                };
                let positive = self.apply(operator, &operands);
                return self.not(positive);
            }
            Op::Let(id) => {
                operands.insert(0, self.code(self.body(*id)));
                "let"
            }
            // A bare local would be taken for an argument, and looked up without the parameters.
            Op::Lambda(_) => {
                operands = vec![self.boolean(true), operands[0], self.boolean(false)];
                "if"
            }
            Op::Implies => {
                operands[0] = self.not(operands[0]);
                "or"
            }
            Op::Greater | Op::GreaterOrEqual => {
                operands.reverse();
                if let Op::Greater = code.op {
                    "less"
                } else {
                    "atMost"
                }
            }
            Op::Entries(Permanent::TUPLE) => "tuple",
            Op::Entries(domain) | Op::Product(domain) => {
                let domain = self.values.domain(*domain, operands.len());
                operands.insert(0, self.literal(domain, code.span));
                if let Op::Entries(_) = code.op {
                    "record"
                } else {
                    "product"
                }
            }
            Op::Component { index, .. } => {
                operands.push(self.value(Permanent::count(*index as usize + 1), code.span));
                "apply"
            }
            Op::Enabled(instance) => {
                operands.extend(self.unknowns(*instance));
                "enabled"
            }
            // As an element of a set, the variable can be given its values.
            Op::Subset if is_variable(&code.args[0]) => {
                operands[1] = self.apply("powerset", &operands[1..]);
                "member"
            }
            Op::Fail(_) => return self.unsupported("what cannot be evaluated", code.span),
            Op::Compose => return self.unsupported("`\\cdot`", code.span),
            op => match plain_operator(op) {
                Some(operator) => operator,
                None => return self.unsupported("a temporal operator in a value", code.span),
            },
        };
        self.apply(operator, &operands)
    }

    fn numbered(&mut self, operator: &str, number: u32, operands: &[Id]) -> Id {
        (self.expressions).numbered(operator, number as usize, operands)
    }

    fn call(&mut self, callee: DefinitionId, outer: Option<u32>, mut operands: Vec<Id>) -> Id {
        let number = self.definition(callee);
        let Some(cells) = outer else {
            return self.expressions.numbered("call", number, &operands);
        };
        operands.insert(0, self.numbered("variable", cells, &[]));
        self.expressions.numbered("callWithin", number, &operands)
    }

    fn case(&mut self, operands: &[Id]) -> Id {
        let (arms, other) = operands.as_chunks::<2>();
        let no_arm = || self.expressions.undefined("no arm of a `CASE` applies");
        let other = other.first().copied().unwrap_or_else(no_arm);
        let choose = |other, &[guard, arm]: &[Id; 2]| self.apply("if", &[guard, arm, other]);
        arms.iter().rev().fold(other, choose)
    }

    /// The variables of instances that have values of their own under `ENABLED`.
    fn unknowns(&mut self, open: InstanceId) -> Vec<Id> {
        let program = self.runtime.program;
        let all = (0..).zip(&program.variables).skip(program.root_variables);
        let unknown = all.filter(|(_, variable)| program.is_within(open, variable.instance));
        Vec::from_iter(unknown.map(|(number, _)| self.numbered("variable", number, &[])))
    }

    /// A tuple is taken apart, so that each variable in it is given its value.
    fn unchanged(&mut self, code: &'static Code, fuel: usize) -> Id {
        match code.op {
            Op::Entries(Permanent::TUPLE) => {
                let entries = Vec::from_iter(code.args.iter().map(|it| self.unchanged(it, fuel)));
                self.junction(true, &entries)
            }
            // Without parameters or cells of its own, a body sees the same locals as its call.
            Op::Call {
                callee,
                outer: None | Some(0),
            } if code.args.is_empty() && fuel > 0 => self.unchanged(self.body(callee), fuel - 1),
            _ => {
                let now = self.code(code);
                let next = self.apply("prime", &[now]);
                self.apply("equal", &[next, now])
            }
        }
    }

    fn subscripted(&mut self, code: &'static Code) -> Id {
        let action = self.code(&code.args[0]);
        let stutters = self.unchanged(&code.args[1], MAX_UNFOLDINGS);
        if let Op::Square = code.op {
            return self.junction(false, &[stutters, action]);
        }
        let changes = self.not(stutters);
        self.junction(true, &[action, changes])
    }
}

fn is_variable(code: &Code) -> bool {
    match code.op {
        Op::Prime => is_variable(&code.args[0]),
        _ => matches!(code.op, Op::Variable(_) | Op::Mapped(_)),
    }
}

/// Those whose operands need no change.
fn plain_operator(op: &Op) -> Option<&'static str> {
    Some(match op {
        Op::Not => "not",
        Op::Equivalent | Op::Equal => "equal",
        Op::If => "if",
        Op::ForAll => "forall",
        Op::Exists => "exists",
        Op::Choose => "choose",
        Op::Filter => "filter",
        Op::Map => "map",
        Op::In => "member",
        Op::Subset => "subset",
        Op::Less => "less",
        Op::LessOrEqual => "atMost",
        Op::Add => "plus",
        Op::Subtract => "minus",
        Op::Range => "range",
        Op::Set => "set",
        Op::Union => "union",
        Op::Intersection => "intersection",
        Op::Difference => "difference",
        Op::Powerset => "powerset",
        Op::BigUnion => "bigUnion",
        Op::FunctionSet => "functionSet",
        Op::Function | Op::OpenFunction => "function",
        Op::DefinedFunction => "recursive",
        Op::Index => "apply",
        Op::Domain => "domain",
        Op::Except => "except",
        Op::Prime => "prime",
        _ => return None,
    })
}
