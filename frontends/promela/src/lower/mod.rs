//! Resolves names and turns a syntax tree into a [`Program`].

mod automaton;
mod declarations;
mod expressions;
mod flow;
mod formulas;
mod labels;
mod loops;
mod references;
mod spelling;
mod statements;

use lasso_diagnostics::{Problem, Span};
use rustc_hash::FxHashMap;

use self::declarations::{Symbol, Type};
use self::flow::Flow;
use crate::program::{Action, LocationId, Proctype, ProctypeId, Program};
use crate::syntax::ast::{self, Name, Role, Unit};

const MODEL: &str = "lasso::promela::model";

/// Pids and channel numbers are bytes.
pub const MAX_PROCESSES: u32 = 255;

const MAX_PROCTYPES: usize = 1_000;
/// Statements and the fields of their messages, once inlines and structures are spelled out.
const MAX_SIZE: usize = 200_000;

type Scope = FxHashMap<String, Symbol>;

#[derive(Default)]
struct Lowering {
    program: Program,
    flow: Flow,
    /// The globals, then the blocks that are open.
    scopes: Vec<Scope>,
    /// All the locals of each proctype, for remote references.
    locals: Vec<Scope>,
    typedefs: FxHashMap<String, Type>,
    /// The name of each mtype: empty for the plain one.
    mtype_names: Vec<String>,
    constants: FxHashMap<String, i32>,
    /// The label of each remote reference, in the order of `Program::watches`.
    watched: Vec<(ProctypeId, Name)>,
    /// The body being lowered.
    current: Option<ProctypeId>,
    in_formula: bool,
    /// No statement of the body has been seen yet.
    is_leading: bool,
    state_bits: u64,
    size: usize,
}

pub fn lower(units: &[Unit], start: Span, warnings: &mut Vec<Problem>) -> Result<Program, Problem> {
    let mut lowering = Lowering {
        scopes: vec![Scope::default()],
        ..Lowering::default()
    };
    let processes: Vec<&ast::Process> = units
        .iter()
        .filter_map(|unit| {
            if let Unit::Process(process) = unit {
                Some(&**process)
            } else {
                None
            }
        })
        .collect();
    for process in &processes {
        lowering.announce(process)?;
    }
    let mut ids = lowering.program.proctype_ids();
    let mut claims = Vec::new();
    for unit in units {
        match unit {
            Unit::Variables(declaration) => lowering.declare_globals(declaration)?,
            Unit::Mtype { subtype, names } => lowering.declare_mtype(subtype.as_ref(), names)?,
            Unit::Typedef { name, fields } => lowering.declare_typedef(name, fields)?,
            Unit::Process(process) => match (process.role, ids.next()) {
                (Role::Process, Some(id)) => lowering.process(id, process)?,
                (_, id) => claims.extend(id.map(|id| (id, process))),
            },
            Unit::Ltl { .. } => {}
        }
    }
    // Properties may speak of anything in the file, wherever they stand.
    for (id, claim) in claims {
        lowering.process(id, claim)?;
    }
    lowering.formulas(units)?;
    lowering.check_processes(start)?;
    let Lowering {
        mut program,
        flow,
        watched,
        ..
    } = lowering;
    automaton::build(flow, &watched, &mut program, warnings)?;
    Ok(program)
}

fn problem(message: impl Into<String>, span: Span, label: impl Into<String>) -> Problem {
    Problem::new(MODEL, message).at(span, label)
}

fn declared_twice(name: &Name) -> Problem {
    problem(
        format!("`{}` is declared twice", name.text),
        name.span,
        "again here",
    )
}

impl Lowering {
    /// Makes a proctype known before any body is lowered, since `run` may name a later one.
    fn announce(&mut self, process: &ast::Process) -> Result<(), Problem> {
        let earlier = &self.program.proctypes;
        if earlier.len() == MAX_PROCTYPES {
            let message = format!("the model is over the limit of {MAX_PROCTYPES} proctypes");
            return Err(problem(message, process.name.span, "one too many"));
        }
        let name = match (process.role, process.name.text.as_str()) {
            (Role::Never, "never") => {
                format!(
                    "never_{}",
                    earlier.iter().filter(|it| it.role == Role::Never).count()
                )
            }
            (_, name) => name.to_owned(),
        };
        if let Some(first) = earlier.iter().find(|first| first.name == name) {
            return Err(declared_twice(&process.name).at(first.span, "first here"));
        }
        let is_trace = matches!(process.role, Role::Trace | Role::NoTrace);
        if is_trace && self.program.trace_assertion().is_some() {
            let message = "a model may have only one `trace` or `notrace`";
            return Err(problem(message, process.name.span, "this is the second"));
        }
        self.locals.push(Scope::default());
        self.program.proctypes.push(Proctype {
            name,
            span: process.name.span,
            role: process.role,
            active: 0,
            priority: 1,
            parameters: Vec::new(),
            initializers: Vec::new(),
            provided: None,
            sole_sender: Vec::new(),
            sole_receiver: Vec::new(),
            start: LocationId::default(),
        });
        Ok(())
    }

    fn process(&mut self, id: ProctypeId, process: &ast::Process) -> Result<(), Problem> {
        if let Some(count) = &process.active {
            self.program.proctypes[id].active = self.size(count, 0..=MAX_PROCESSES, "instances")?;
        }
        self.program.proctypes[id].priority = self.priority(process.priority.as_ref())?;
        self.current = Some(id);
        self.is_leading = true;
        self.scopes.push(Scope::default());
        for declaration in &process.parameters {
            self.declare_parameters(id, declaration)?;
        }
        let provided = process
            .provided
            .as_ref()
            .map(|condition| self.condition(condition));
        self.program.proctypes[id].provided = provided.transpose()?;
        self.flow.begin_body(id);
        let body = self.sequence(&process.body)?;
        self.flow.end_body(body, process.closing_brace)?;
        self.scopes.pop();
        self.current = None;
        Ok(())
    }

    fn spend(&mut self, size: usize, span: Span) -> Result<(), Problem> {
        self.size += size;
        if self.size <= MAX_SIZE {
            return Ok(());
        }
        let message = format!("the model is over the limit of {MAX_SIZE} statements and fields");
        Err(problem(message, span, "the limit is reached here"))
    }

    fn priority(&mut self, written: Option<&ast::Expr>) -> Result<i32, Problem> {
        self.program.uses_priorities |= written.is_some();
        written.map_or(Ok(1), |value| {
            Ok(self.size(value, 1..=255, "as a priority")?.cast_signed())
        })
    }

    fn role(&self) -> Option<Role> {
        self.current.map(|id| self.program.proctypes[id].role)
    }

    fn proctype(&self, name: &Name) -> Result<ProctypeId, Problem> {
        let proctypes = &self.program.proctypes;
        let mut ids = self
            .program
            .proctype_ids()
            .filter(|&id| proctypes[id].role == Role::Process);
        ids.find(|&id| proctypes[id].name == name.text)
            .ok_or_else(|| {
                problem(
                    format!("there is no proctype `{}`", name.text),
                    name.span,
                    "unknown",
                )
                .suggest(
                    &name.text,
                    proctypes.iter().map(|proctype| proctype.name.as_str()),
                )
            })
    }

    fn check_processes(&self, start: Span) -> Result<(), Problem> {
        for statement in &self.program.statements {
            let Action::Run {
                proctype,
                arguments,
                ..
            } = &statement.action
            else {
                continue;
            };
            let Proctype {
                name,
                parameters,
                span,
                ..
            } = &self.program.proctypes[*proctype];
            if parameters.len() != arguments.len() {
                let message = format!("`{name}` takes {} value(s)", parameters.len());
                return Err(problem(
                    message,
                    statement.span,
                    format!("given {}", arguments.len()),
                )
                .at(*span, "declared here"));
            }
        }
        let mut active = 0;
        for proctype in &self.program.proctypes {
            active += proctype.active;
            if active > MAX_PROCESSES {
                let message = format!("the model passes the limit of {MAX_PROCESSES} processes");
                return Err(problem(message, proctype.span, "with these"));
            }
        }
        if active == 0 {
            return Err(
                problem("the model starts no process", start, "in this file")
                    .help("add `init { … }`, or put `active` before a proctype"),
            );
        }
        Ok(())
    }
}
