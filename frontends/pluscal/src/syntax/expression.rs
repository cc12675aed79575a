//! An expression as a list of tokens that know their lines and columns, which bullet lists go by.

use lasso_diagnostics::Span;
use lasso_tla_syntax::Token;

use super::tokens::{is_field, is_word};

#[derive(Clone)]
pub struct Expression {
    pub pieces: Vec<Piece>,
    pub span: Span,
}

/// A token of the text, or what has taken its place.
#[derive(Clone)]
pub struct Piece {
    pub content: Content,
    pub span: Span,
    pub starts_line: bool,
    pub column: u32,
    pub width: u32,
}

#[derive(Clone)]
pub enum Content {
    /// It may be a variable, or a macro's parameter.
    Name(String),
    Other {
        text: String,
        /// An infix operator that binds no tighter than `=`.
        is_loose: bool,
    },
    /// The argument of a macro.
    Parenthesised(Expression),
    /// The start of a path, from the argument of a macro.
    Bare(Expression),
}

impl Expression {
    /// There must be a token.
    pub fn new(text: &str, tokens: &[Token]) -> Self {
        let piece = |(index, token): (usize, &Token)| {
            let written = text[token.span.range()].to_owned();
            let previous_end = tokens[index.saturating_sub(1)].span.end;
            let gap = text.get(previous_end as usize..token.span.start as usize);
            Piece {
                span: token.span,
                starts_line: gap.is_none_or(|gap| gap.contains('\n')),
                column: token.column,
                width: written.chars().count() as u32,
                content: if is_word(&written) && !is_field(tokens, index) {
                    Content::Name(written)
                } else {
                    Content::Other {
                        text: written,
                        is_loose: token
                            .operator
                            .is_some_and(|it| it.is_as_loose_as_equality()),
                    }
                },
            }
        };
        Self {
            pieces: tokens.iter().enumerate().map(piece).collect(),
            span: tokens[0].span.to(tokens[tokens.len() - 1].span),
        }
    }

    /// Whether it is just these tokens.
    pub fn is(&self, tokens: &[&str]) -> bool {
        let texts = self.pieces.iter().map(Piece::text);
        texts.eq(tokens.iter().map(|it| Some(*it)))
    }

    pub fn has_several_lines(&self) -> bool {
        self.pieces[1..].iter().any(|piece| piece.starts_line)
    }

    /// Whether it needs parentheses to the right of `=`.
    pub fn is_loose(&self) -> bool {
        let mut depth = 0;
        self.pieces.iter().any(|piece| {
            match piece.text() {
                Some("(" | "[" | "{" | "<<") => depth += 1,
                Some(")" | "]" | "]_" | "}" | ">>" | ">>_") => depth -= 1,
                _ => {}
            }
            depth == 0 && matches!(piece.content, Content::Other { is_loose: true, .. })
        })
    }

    /// Visits each name, but not what the visitor puts in its place.
    pub fn for_each_name(&mut self, visit: &mut dyn FnMut(&mut Piece)) {
        for piece in &mut self.pieces {
            match &mut piece.content {
                Content::Name(_) => visit(piece),
                Content::Parenthesised(inner) | Content::Bare(inner) => inner.for_each_name(visit),
                Content::Other { .. } => {}
            }
        }
    }

    /// The number of tokens.
    pub fn size(&self) -> usize {
        let size = |piece: &Piece| match &piece.content {
            Content::Parenthesised(inner) | Content::Bare(inner) => 1 + inner.size(),
            _ => 1,
        };
        self.pieces.iter().map(size).sum()
    }
}

impl Piece {
    /// `None` unless it is one token.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Name(text) | Content::Other { text, .. } => Some(text),
            Content::Parenthesised(_) | Content::Bare(_) => None,
        }
    }
}
