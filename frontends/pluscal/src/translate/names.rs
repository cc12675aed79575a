//! Checks the algorithm's own names, and renames those that would clash in one module.

use lasso_diagnostics::{Problem, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{DEFAULT_VALUE, DONE, ERROR, PC, STACK};
use crate::error::problem;
use crate::syntax::ast::{
    Algorithm, Jump, Name, Routine, Statement, StatementKind, statements_in, try_for_each_statement,
};
use crate::syntax::expression::{Content, Expression};

/// In the order in which they give way. The number is the last resort for a suffix.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Class {
    Global = 0,
    Label = 1,
    Procedure = 2,
    Process = 3,
    ProcessVariable = 4,
    ProcedureVariable = 5,
    Parameter = 6,
}

impl Class {
    fn noun(self) -> &'static str {
        match self {
            Self::Global => "variable",
            Self::Label => "label",
            Self::Procedure => "procedure",
            Self::Process => "process",
            Self::ProcessVariable => "process variable",
            Self::ProcedureVariable => "procedure variable",
            Self::Parameter => "parameter",
        }
    }
}

pub struct Renaming {
    pub old: Name,
    pub new: String,
    /// As in "label a of process P".
    pub description: String,
    /// For a label, the index of its routine.
    pub label_of: Option<usize>,
}

struct Symbol {
    class: Class,
    name: Name,
    owner: Option<usize>,
}

/// Names that may not clash: the variables or the labels of a routine, or routines of one class.
type Scope = (Class, Option<usize>);

/// For each name in its scope, where it is declared and what it becomes.
struct Table(FxHashMap<(Scope, String), (Span, String)>);

impl Symbol {
    fn key(&self) -> (Scope, String) {
        let class = match self.class {
            Class::ProcessVariable | Class::ProcedureVariable | Class::Parameter => Class::Global,
            other => other,
        };
        ((class, self.owner), self.name.text.clone())
    }
}

pub fn resolve(algorithm: &mut Algorithm) -> Result<Vec<Renaming>, Problem> {
    let mut symbols = symbols(algorithm);
    let mut table = Table::new(&symbols, algorithm)?;
    symbols.sort_by_key(|symbol| symbol.class);
    let renamings = table.rename(&symbols, algorithm);
    let variables = table.0.iter().filter(|(key, _)| key.0.0 == Class::Global);
    let declared = FxHashSet::from_iter(variables.map(|(_, (_, new))| new.as_str()));
    let signature = |it: &Routine| (it.name.text.clone(), (it.name.clone(), it.parameters.len()));
    let procedures = algorithm.procedures().map(signature).collect();
    for (index, routine) in algorithm.routines.iter_mut().enumerate() {
        let scope = Renamer {
            table: &table,
            declared: &declared,
            procedures: &procedures,
            routine: index,
            is_procedure: routine.is_procedure(),
        };
        scope.routine(routine)?;
    }
    Ok(renamings)
}

fn symbols(algorithm: &Algorithm) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    let mut add = |class, name: &Name, owner| {
        let name = name.clone();
        symbols.push(Symbol { class, name, owner });
    };
    let has_stack = algorithm.procedures().next().is_some();
    for text in [PC].into_iter().chain(has_stack.then_some(STACK)) {
        let (text, span) = (text.to_owned(), algorithm.header);
        add(Class::Global, &Name { text, span }, None);
    }
    for variable in &algorithm.variables {
        add(Class::Global, &variable.name, None);
    }
    for (index, routine) in algorithm.routines.iter().enumerate() {
        let (class, of_variables) = if routine.is_procedure() {
            (Class::Procedure, Class::ProcedureVariable)
        } else {
            (Class::Process, Class::ProcessVariable)
        };
        add(class, &routine.name, None);
        for parameter in &routine.parameters {
            add(Class::Parameter, &parameter.name, Some(index));
        }
        for variable in &routine.variables {
            add(of_variables, &variable.name, Some(index));
        }
        for label in statements_in(&routine.body).filter_map(|it| it.label.as_ref()) {
            add(Class::Label, &label.name, Some(index));
        }
    }
    symbols
}

impl Table {
    fn new(symbols: &[Symbol], algorithm: &Algorithm) -> Result<Self, Problem> {
        let mut table = Self(FxHashMap::default());
        for symbol in symbols {
            let (Name { text, span }, noun) = (&symbol.name, symbol.class.noun());
            let key @ ((class, _), _) = symbol.key();
            let global = table.0.get(&((class, None), text.clone()));
            let earlier = table.0.get(&key).or(global).map(|&(span, _)| span);
            let is_reserved = text == DEFAULT_VALUE
                || (class == Class::Label && [DONE, ERROR].contains(&text.as_str()))
                || earlier == Some(algorithm.header);
            if is_reserved {
                let message = format!("`{text}` cannot be the name of a {noun}");
                return Err(problem(message, *span, "the translation needs this name"));
            }
            if let Some(earlier) = earlier {
                let message = format!("the {noun} `{text}` is declared twice");
                return Err(problem(message, *span, "again").at(earlier, "first"));
            }
            table.0.insert(key, (*span, text.clone()));
        }
        Ok(table)
    }

    /// A name that clashes gains `_`, then the letters of its owner's name one by one.
    fn rename(&mut self, symbols: &[Symbol], algorithm: &Algorithm) -> Vec<Renaming> {
        let mut bearers = FxHashMap::<String, usize>::default();
        for symbol in symbols {
            *bearers.entry(symbol.name.text.clone()).or_default() += 1;
        }
        let mut renamings = Vec::new();
        for symbol in symbols.iter().filter(|it| it.class != Class::Global) {
            let old = &symbol.name.text;
            let Some(count) = bearers.get_mut(old).filter(|count| **count > 1) else {
                continue;
            };
            *count -= 1;
            let owner = symbol.owner.map(|index| &algorithm.routines[index]);
            let owner = owner.filter(|it| !it.name.text.is_empty());
            let mut letters = owner.iter().flat_map(|it| it.name.text.chars());
            let mut new = format!("{old}_");
            while bearers.get(&new).is_some_and(|&count| count > 0) {
                new.push(letters.next().unwrap_or((b'0' + symbol.class as u8).into()));
            }
            bearers.insert(new.clone(), 1);
            self.0.insert(symbol.key(), (symbol.name.span, new.clone()));
            let of_owner = owner.map_or(String::new(), |owner| match owner.is_procedure() {
                true => format!(" of procedure {}", owner.name.text),
                false => format!(" of process {}", owner.name.text),
            });
            renamings.push(Renaming {
                old: symbol.name.clone(),
                new,
                description: format!("{} {old}{of_owner}", symbol.class.noun()),
                label_of: symbol.owner.filter(|_| symbol.class == Class::Label),
            });
        }
        renamings
    }
}

pub fn wrong_arguments(call: &Name, given: usize, definition: &Name, wanted: usize) -> Problem {
    let (name, plural) = (&call.text, if wanted == 1 { "" } else { "s" });
    let message = format!("`{name}` takes {wanted} argument{plural}, not {given}");
    problem(message, call.span, "called here").at(definition.span, "defined here")
}

struct Renamer<'a> {
    table: &'a Table,
    /// Every variable, by its new name.
    declared: &'a FxHashSet<&'a str>,
    /// With the number of their parameters.
    procedures: &'a FxHashMap<String, (Name, usize)>,
    routine: usize,
    is_procedure: bool,
}

impl Renamer<'_> {
    /// Returns whether the scope has the name.
    fn rename(&self, scope: Scope, name: &mut String) -> bool {
        let entry = self.table.0.get(&(scope, name.clone()));
        entry.map(|(_, new)| name.clone_from(new)).is_some()
    }

    fn variable(&self, name: &mut String) {
        self.rename((Class::Global, Some(self.routine)), name);
    }

    fn expression(&self, expression: &mut Expression) {
        expression.for_each_name(&mut |piece| {
            if let Content::Name(name) = &mut piece.content {
                self.variable(name);
            }
        });
    }

    fn routine(&self, routine: &mut Routine) -> Result<(), Problem> {
        let class = match self.is_procedure {
            true => Class::Procedure,
            false => Class::Process,
        };
        self.rename((class, None), &mut routine.name.text);
        for local in routine.parameters.iter_mut().chain(&mut routine.variables) {
            self.variable(&mut local.name.text);
            local.value.iter_mut().for_each(|it| self.expression(it));
        }
        try_for_each_statement(&mut routine.body, &mut |it| self.statement(it))
    }

    fn statement(&self, statement: &mut Statement) -> Result<(), Problem> {
        if let Some(label) = &mut statement.label {
            self.rename((Class::Label, Some(self.routine)), &mut label.name.text);
        }
        for expression in statement.expressions_mut() {
            self.expression(expression);
        }
        match &mut statement.kind {
            StatementKind::Assign(assignments) => {
                (assignments.iter_mut()).try_for_each(|it| self.assigned(&mut it.variable))
            }
            StatementKind::Jump(jump) => self.jump(jump, statement.span),
            StatementKind::Call {
                procedure,
                arguments,
                then,
            } => {
                self.call(procedure, arguments.len())?;
                (then.iter_mut()).try_for_each(|jump| self.jump(jump, statement.span))
            }
            _ => Ok(()),
        }
    }

    fn assigned(&self, variable: &mut Name) -> Result<(), Problem> {
        self.variable(&mut variable.text);
        let text = &variable.text;
        if self.declared.contains(text.as_str()) {
            return Ok(());
        }
        let message = format!("`{text}` is not a variable of the algorithm");
        Err(problem(message, variable.span, "assigned here")
            .help("declare it after `variables`")
            .suggest(text, self.declared.iter().copied()))
    }

    fn call(&self, procedure: &mut Name, arguments: usize) -> Result<(), Problem> {
        let text = &procedure.text;
        let Some((definition, parameters)) = self.procedures.get(text) else {
            let message = format!("there is no procedure `{text}`");
            return Err(problem(message, procedure.span, "called here")
                .suggest(text, self.procedures.keys().map(String::as_str)));
        };
        if *parameters != arguments {
            return Err(wrong_arguments(
                procedure,
                arguments,
                definition,
                *parameters,
            ));
        }
        self.rename((Class::Procedure, None), &mut procedure.text);
        Ok(())
    }

    fn jump(&self, jump: &mut Jump, span: Span) -> Result<(), Problem> {
        let scope = (Class::Label, Some(self.routine));
        match jump {
            Jump::Return if self.is_procedure => Ok(()),
            Jump::Return => Err(problem("`return` is not in a procedure", span, "here")
                .help("`goto Done` ends a process")),
            Jump::Goto(label) if label.text == DONE => Ok(()),
            Jump::Goto(label) => {
                if self.rename(scope, &mut label.text) {
                    return Ok(());
                }
                let own = self.table.0.keys().filter(|(other, _)| *other == scope);
                let message = format!("there is no label `{}` in this body", label.text);
                Err(problem(message, label.span, "the target")
                    .help("a `goto` cannot leave its process or procedure")
                    .suggest(&label.text, own.map(|(_, name)| name.as_str())))
            }
        }
    }
}
