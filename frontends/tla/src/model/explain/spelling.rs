//! Writes an action of `Next`, and fairness to it, as they would stand in the specification.

use itertools::Itertools;
use lasso_diagnostics::Sources;
use lasso_engine::explain::Strength;

use super::actions::{ActionCatalog, Family, MAX_CALLS, Turn};
use super::text::{Mention, as_operand, is_word, mentions, name_at, on_one_line, rewritten};
use crate::code::{Code, Op, Program, Role};
use crate::eval::Runtime;

impl ActionCatalog {
    /// A conjunct for the specification.
    pub fn condition(&self, family: usize, strength: Strength, runtime: &Runtime) -> String {
        let spelling = self.families[family].spelling(self.next, runtime, None);
        let kind = match strength {
            Strength::Weak => "WF",
            Strength::Strong => "SF",
        };
        let (subscript, action) = (subscript(runtime), spelling.laid_out(&runtime.sources));
        let Spelling {
            for_all, exists, ..
        } = spelling;
        format!("/\\ {for_all}{kind}_{subscript}({exists}{action})")
    }
}

/// A leaf in the words of the place where `Next` is used.
pub struct Spelling {
    /// The quantifiers over instances, and those within one, each ending in a colon.
    for_all: String,
    exists: String,
    pub leaf: &'static Code,
    text: String,
}

impl Family {
    /// With `values`, the variables that tell the instances apart are replaced by those.
    pub fn spelling(
        &self,
        next: &'static Code,
        runtime: &Runtime,
        values: Option<&[String]>,
    ) -> Spelling {
        let sources = &runtime.sources;
        let mut values = values.into_iter().flatten();
        let (mut code, mut locals) = (next, Vec::<String>::new());
        let (mut for_all, mut exists, mut names) = (String::new(), String::new(), Vec::new());
        for (index, turn) in self.path.iter().enumerate() {
            let text = |code| in_terms_of(&locals, code, sources);
            match (turn, &code.op) {
                (Turn::Disjunct(index), _) => code = &code.args[*index],
                (Turn::Definition, &Op::Call { callee, .. }) => {
                    let argument = |arg| as_operand(on_one_line(&text(arg)));
                    locals = code.args.iter().map(argument).collect();
                    code = &runtime.program.definition(callee).body;
                }
                _ => {
                    let name = fresh_name(&code.args[1], &names, sources);
                    let set = on_one_line(&text(&code.args[0]));
                    match index < self.fixed {
                        true => for_all += &format!("\\A {name} \\in {set} : "),
                        false => exists += &format!("\\E {name} \\in {set} : "),
                    }
                    locals.push(as_operand(values.next().unwrap_or(&name).clone()));
                    names.push(name);
                    code = &code.args[1];
                }
            }
        }
        Spelling {
            for_all,
            exists,
            leaf: code,
            text: in_terms_of(&locals, code, sources),
        }
    }
}

fn in_terms_of(locals: &[String], code: &'static Code, sources: &Sources) -> String {
    rewritten(
        code,
        sources,
        |Mention {
             mut code, local, ..
         }| {
            let mut selection = String::new();
            while let Op::Component { index, .. } = code.op {
                selection.insert_str(0, &format!("[{}]", index + 1));
                code = &code.args[0];
            }
            Some(locals.iter().rev().nth(local as usize)?.clone() + &selection)
        },
    )
}

/// What the quantifier's body calls its variable, unless an outer one has that name.
fn fresh_name(body: &'static Code, taken: &[String], sources: &Sources) -> String {
    let mut uses = mentions(body, sources).into_iter();
    let whole = uses.find(|it| it.local == 0 && matches!(it.code.op, Op::Local(_)));
    let mut name = whole
        .map_or("each", |it| name_at(it.code.span, sources))
        .to_owned();
    while taken.contains(&name) {
        name.push('_');
    }
    name
}

impl Spelling {
    /// A long action that is no call goes by its first words and its line.
    pub fn name(&self, sources: &Sources) -> String {
        const MAX_NAME: usize = 48;
        let text = on_one_line(&format!("{}{}", self.exists, self.text));
        match text.char_indices().nth(MAX_NAME) {
            Some((end, _)) if !matches!(self.leaf.op, Op::Call { .. }) => {
                let line = sources.start_of(sources.origin(self.leaf.span)).line;
                format!("{}... (line {line})", &text[..end])
            }
            _ => text,
        }
    }

    /// Bullet lists go by columns, so a text of several lines keeps its shape, on lines of its own.
    fn laid_out(&self, sources: &Sources) -> String {
        if !self.text.contains('\n') {
            return self.text.clone();
        }
        let text = " ".repeat(sources.start_of(self.leaf.span).column - 1) + &self.text;
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let margin = lines.clone().map(indent).min().unwrap_or(0);
        lines
            .map(|line| format!("\n      {}", &line[margin..]))
            .join("")
    }
}

/// The name of the tuple of all variables if it has one, or else that tuple.
fn subscript(runtime: &Runtime) -> String {
    let program = runtime.program;
    let roots = &program.variables[..program.root_variables];
    let whole = program.definitions.iter().filter(|definition| {
        let mut found = Vec::new();
        definition.role == Role::Global
            && definition.parameters.is_empty()
            && is_word(&definition.name)
            && list_variables(&definition.body, program, MAX_CALLS, &mut found)
            && (0..roots.len() as u32).all(|variable| found.contains(&variable))
    });
    match (
        whole.min_by_key(|definition| definition.name != "vars"),
        roots,
    ) {
        (Some(definition), _) => definition.name.clone(),
        (None, [only]) => only.name.clone(),
        (None, _) => format!("<<{}>>", roots.iter().map(|it| &it.name).join(", ")),
    }
}

/// False if the code is more than tuples of variables.
fn list_variables(code: &Code, program: &Program, calls: usize, found: &mut Vec<u32>) -> bool {
    match code.op {
        Op::Variable(variable) => {
            found.push(variable.0);
            true
        }
        Op::Entries(_) => code
            .args
            .iter()
            .all(|it| list_variables(it, program, calls, found)),
        Op::Call { callee, .. } if code.args.is_empty() && calls > 0 => {
            list_variables(&program.definition(callee).body, program, calls - 1, found)
        }
        _ => false,
    }
}
