//! Replaces each call of a macro by its body. A macro sees only those before it, so none recurs.

use lasso_diagnostics::{Problem, Span};
use rustc_hash::FxHashMap;

use crate::error::problem;
use crate::syntax::ast::{
    Algorithm, Assignment, Block, Macro, Name, Statement, StatementKind, statements_in,
    try_for_each_statement,
};
use crate::syntax::expression::{Content, Expression, Piece};
use crate::syntax::{MAX_NESTING, too_deep};

/// Each macro may double the one before it.
const MAX_TOKENS: usize = 2_000_000;
/// What a statement counts for, beside its expressions.
const TOKENS_PER_STATEMENT: usize = 10;

struct Expander {
    defined: FxHashMap<String, Expanded>,
    /// All of the algorithm's, for messages.
    names: Vec<Name>,
    current: Option<Span>,
    tokens: usize,
}

struct Expanded {
    definition: Macro,
    /// Of its statements, and of the macros that it was made from.
    depth: usize,
}

pub fn expand(algorithm: &mut Algorithm) -> Result<(), Problem> {
    let mut expander = Expander {
        defined: FxHashMap::default(),
        names: algorithm.macros.iter().map(|it| it.name.clone()).collect(),
        current: None,
        tokens: 0,
    };
    for definition in std::mem::take(&mut algorithm.macros) {
        expander.define(definition)?;
    }
    expander.current = None;
    for routine in &mut algorithm.routines {
        expander.block(&mut routine.body, 0)?;
    }
    Ok(())
}

impl Expander {
    fn define(&mut self, mut definition: Macro) -> Result<(), Problem> {
        if let Some(label) = statements_in(&definition.body).find_map(|it| it.label.as_ref()) {
            let help = "label the call of the macro, or make the macro a procedure";
            return Err(problem("a macro cannot hold a label", label.span, "a label").help(help));
        }
        let name = definition.name.clone();
        self.current = Some(name.span);
        let depth = self.block(&mut definition.body, 0)? + 1;
        let expanded = Expanded { definition, depth };
        match self.defined.insert(name.text.clone(), expanded) {
            None => Ok(()),
            Some(first) => {
                let message = format!("the macro `{}` is defined twice", name.text);
                Err(problem(message, name.span, "again").at(first.definition.name.span, "first"))
            }
        }
    }

    /// Returns the greatest depth that is reached.
    fn block(&mut self, block: &mut Block, depth: usize) -> Result<usize, Problem> {
        let mut deepest = depth;
        for mut statement in std::mem::take(block) {
            let StatementKind::MacroCall(name, arguments) = &statement.kind else {
                for inner in statement.blocks_mut() {
                    deepest = deepest.max(self.block(inner, depth + 1)?);
                }
                block.push(statement);
                continue;
            };
            let called = self.find(name, arguments.len())?;
            deepest = deepest.max(depth + called.depth);
            if deepest > MAX_NESTING {
                return Err(too_deep(statement.span));
            }
            let mut body = called.definition.body.clone();
            let names = called.definition.parameters.iter().map(|it| &it.text);
            let mut call = Call {
                arguments: names.cloned().zip(arguments).collect(),
                statement: &statement,
                tokens: &mut self.tokens,
            };
            try_for_each_statement(&mut body, &mut |inner| call.substitute_in(inner))?;
            body[0].label = statement.label;
            block.append(&mut body);
        }
        Ok(deepest)
    }

    fn find(&self, name: &Name, arguments: usize) -> Result<&Expanded, Problem> {
        let text = &name.text;
        let Some(called) = self.defined.get(text) else {
            return Err(self.unknown(name));
        };
        let Macro { parameters, .. } = &called.definition;
        if parameters.len() != arguments {
            return Err(super::names::wrong_arguments(
                name,
                arguments,
                &called.definition.name,
                parameters.len(),
            ));
        }
        Ok(called)
    }

    fn unknown(&self, name: &Name) -> Problem {
        let text = &name.text;
        match self.names.iter().find(|it| it.text == *text) {
            Some(own) if Some(own.span) == self.current => problem(
                format!("the macro `{text}` calls itself"),
                name.span,
                "here",
            )
            .help("a macro is only text; use a procedure for recursion"),
            Some(later) => {
                let message = format!("the macro `{text}` is used before its definition");
                problem(message, name.span, "used here")
                    .at(later.span, "defined here")
                    .help("a macro may call only those before it")
            }
            None => problem(
                format!("there is no macro `{text}`"),
                name.span,
                "called here",
            )
            .help(format!("a procedure is called with `call {text}(…)`"))
            .suggest(text, self.names.iter().map(|it| it.text.as_str())),
        }
    }
}

struct Call<'a> {
    arguments: FxHashMap<String, &'a Expression>,
    statement: &'a Statement,
    tokens: &'a mut usize,
}

impl Call<'_> {
    fn substitute_in(&mut self, statement: &mut Statement) -> Result<(), Problem> {
        statement.expanded_at = Some((self.statement.span, self.statement.column));
        *self.tokens += TOKENS_PER_STATEMENT;
        for expression in statement.expressions_mut() {
            *self.tokens += expression.size();
            expression.for_each_name(&mut |piece| self.replace(piece));
        }
        if let StatementKind::Assign(assignments) = &mut statement.kind {
            assignments
                .iter_mut()
                .try_for_each(|it| self.redirect(it))?;
        }
        if *self.tokens > MAX_TOKENS {
            let message = format!("the macros expand to more than {MAX_TOKENS} tokens");
            return Err(problem(
                message,
                self.statement.span,
                "the limit is reached here",
            ));
        }
        Ok(())
    }

    fn replace(&mut self, piece: &mut Piece) {
        let argument = piece.text().and_then(|name| self.arguments.get(name));
        let Some(&argument) = argument.filter(|_| *self.tokens <= MAX_TOKENS) else {
            return;
        };
        *self.tokens += argument.size();
        match &argument.pieces[..] {
            [only] => (piece.content, piece.span) = (only.content.clone(), only.span),
            _ => piece.content = Content::Parenthesised(argument.clone()),
        }
    }

    /// With `f[i]` for `v`, `v.x := e` assigns to `f[i].x`.
    fn redirect(&mut self, assignment: &mut Assignment) -> Result<(), Problem> {
        let Some(&argument) = self.arguments.get(&assignment.variable.text) else {
            return Ok(());
        };
        let (first, rest) = argument.pieces.split_first().expect("it has a token");
        let is_path = rest
            .first()
            .is_none_or(|it| matches!(it.text(), Some("[" | ".")));
        let (Content::Name(text), true) = (&first.content, is_path) else {
            let message = "the macro assigns to this argument, which is no variable";
            let problem = problem(message, argument.span, "not a variable or a part of one");
            return Err(problem.at(assignment.variable.span, "assigned here"));
        };
        let (text, span) = (text.clone(), first.span);
        assignment.variable = Name { text, span };
        if rest.is_empty() {
            return Ok(());
        }
        *self.tokens += argument.size();
        let mut pieces = rest.to_vec();
        pieces[0].starts_line = true;
        let span = argument.span;
        let start = Expression { pieces, span };
        let parts = [start].into_iter().chain(assignment.path.take());
        let pieces = parts.enumerate().map(|(index, part)| Piece {
            span: part.span,
            content: Content::Bare(part),
            starts_line: index == 0,
            column: 0,
            width: 0,
        });
        let pieces = pieces.collect();
        assignment.path = Some(Expression { pieces, span });
        Ok(())
    }
}
