//! From syntax trees to circuits.
//!
//! `instances` declares everything under its full name, `places` finds what a name means there,
//! `expressions` and `temporal` lower, and `constraints` and `specifications` fill a model.

mod constraints;
mod dependencies;
mod expressions;
mod instances;
mod operators;
mod places;
mod specifications;
mod temporal;
mod variables;

use indexmap::IndexSet;
use lasso_diagnostics::{FileId, Problem, Sources, Span};
use lasso_symbolic::Circuit;
use rustc_hash::FxHashMap;

use crate::error::{Lowered, problem};
use crate::model::{Hyper, Model, Moment, Plain, Quantified, Quotes, Variable};
use crate::syntax::ast::{Expr, Module, Name};
use crate::syntax::{parse_formula, parse_model};
use crate::value::{Faults, Value};

const NAME: &str = "lasso::smv::name";
const TYPE: &str = "lasso::smv::type";

/// What a full name stands for.
#[derive(Clone, Copy)]
enum Entity<'a> {
    Variable(usize),
    /// A definition or a parameter, with the instance whose names it uses.
    Alias(&'a Expr, usize),
    Instance,
    Array([i64; 2]),
}

struct Instance {
    /// Its full name.
    place: String,
    /// Its index among the processes of its model, of which `main` is the first.
    process: usize,
    /// The variable that says which of those runs, once there is one.
    scheduler: Option<usize>,
}

/// Where an expression is read.
#[derive(Clone, Copy)]
struct Scope {
    /// `None` in a HyperLTL formula.
    instance: Option<usize>,
    is_next: bool,
}

impl Scope {
    fn of(instance: usize) -> Self {
        Self {
            instance: Some(instance),
            is_next: false,
        }
    }
}

/// It may hold several models.
#[derive(Default)]
struct Lowerer<'a> {
    circuit: Circuit,
    entities: FxHashMap<String, (Entity<'a>, Span)>,
    instances: Vec<Instance>,
    variables: Vec<Variable>,
    symbols: IndexSet<String>,
    /// Those of aliases, now and in the next state. `None` while one is being lowered.
    values: FxHashMap<(String, bool), Option<Value>>,
    /// Those of variables, likewise.
    readings: FxHashMap<(usize, bool), Value>,
    /// For each trace of a formula, its instance of `main`.
    traces: FxHashMap<&'a str, usize>,
    depth: usize,
    quotes: Quotes,
}

impl<'a> Lowerer<'a> {
    fn model(&mut self, modules: &'a [Module], sources: &Sources) -> Lowered<Model> {
        let declared = self.declare_model(modules)?;
        let mut model = self.constrain(&declared)?;
        self.specify(&declared, &mut model, sources)?;
        Ok(model)
    }
}

/// The stack must be deep, as that of the driver is.
pub fn load_model(sources: &Sources, file: FileId) -> Lowered<Plain> {
    let modules = parse_model(file, sources.text(file))?;
    let mut lowerer = Lowerer::default();
    Ok(Plain {
        model: lowerer.model(&modules, sources)?,
        circuit: lowerer.circuit,
        quotes: lowerer.quotes,
    })
}

/// There is a model for each trace, or one for all.
pub fn load_hyper(sources: &Sources, models: &[FileId], formula: FileId) -> Lowered<Hyper> {
    let formula = parse_formula(formula, sources.text(formula))?;
    check_prefix(&formula.prefix, models.len())?;
    let parsed = models.iter().map(|&it| parse_model(it, sources.text(it)));
    let parsed = parsed.collect::<Lowered<Vec<_>>>()?;
    let (mut lowerer, mut traces) = (Lowerer::default(), Vec::new());
    for ((name, is_universal), modules) in formula.prefix.iter().zip(parsed.iter().cycle()) {
        lowerer.traces.insert(&name.text, lowerer.instances.len());
        traces.push(Quantified {
            name: name.text.clone(),
            is_universal: *is_universal,
            model: lowerer.model(modules, sources)?,
        });
    }
    let mut faults = Faults::default();
    Ok(Hyper {
        body: lowerer.hyper_body(&formula.body, &mut faults)?,
        span: formula.body.span,
        faults: constraints::listed(faults, Moment::AnyState),
        circuit: lowerer.circuit,
        quotes: lowerer.quotes,
        traces,
    })
}

fn check_prefix(prefix: &[(Name, bool)], models: usize) -> Lowered<()> {
    let mut alternations = prefix.windows(2).filter(|pair| pair[0].1 != pair[1].1);
    if let Some(pair) = alternations.nth(1) {
        let what = "a second alternation of quantifiers";
        return Err(Problem::unsupported(what, pair[1].0.span).into());
    }
    let mut names = IndexSet::new();
    if let Some((name, _)) = prefix.iter().find(|it| !names.insert(&it.0.text)) {
        let message = format!("the trace `{}` is bound twice", name.text);
        return Err(problem(NAME, message, name.span, "again"));
    }
    if models != 1 && models != prefix.len() {
        let message = format!("there are {} traces, but {models} models", prefix.len());
        let span = prefix[0].0.span.to(prefix[prefix.len() - 1].0.span);
        let help = "give `-i MODEL` once for each trace, or once for all";
        return Err(problem(NAME, message, span, "the traces").help(help).into());
    }
    Ok(())
}
