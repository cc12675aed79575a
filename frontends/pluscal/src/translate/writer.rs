//! Writes text that remembers where its parts came from, and keeps bullet lists aligned.

use std::ops::Range;

use lasso_diagnostics::Span;

use crate::syntax::expression::{Content, Expression, Piece};

#[derive(Default)]
pub struct Text {
    pub text: String,
    /// Inner regions come before those around them.
    pub origins: Vec<(Range<usize>, Span)>,
    /// In characters.
    column: usize,
}

/// Writes what follows a name, such as a prime and `[self]`.
pub type Suffix<'a> = &'a dyn Fn(&mut Text, &str);

/// For each token of a line, its column in the algorithm and its column here.
type Line = Vec<(usize, usize)>;

impl Text {
    /// The text must not hold a line break.
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += text.chars().count();
    }

    pub fn column(&self) -> usize {
        self.column
    }

    pub fn new_line(&mut self, column: usize) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self.column = 0;
        self.pad_to(column);
    }

    pub fn end_paragraph(&mut self) {
        self.new_line(0);
        self.new_line(0);
    }

    fn pad_to(&mut self, column: usize) {
        self.push(&" ".repeat(column.saturating_sub(self.column)));
    }

    /// Where the next text will start, for [`Self::attribute`].
    pub fn mark(&self) -> usize {
        self.text.len()
    }

    /// Says that what has been written since the mark comes from `origin`.
    pub fn attribute(&mut self, mark: usize, origin: Span) {
        self.origins.push((mark..self.text.len(), origin));
    }

    pub fn push_from(&mut self, text: &str, origin: Span) {
        let mark = self.mark();
        self.push(text);
        self.attribute(mark, origin);
    }

    /// Writes the items with the separator between them, on further lines beyond the width.
    pub fn fill<'i>(
        &mut self,
        items: impl IntoIterator<Item = (&'i str, Option<Span>)>,
        separator: &str,
        width: usize,
    ) {
        // A comma stays on its line, and an operator starts the next.
        let (ending, start) = separator.split_at(separator.find(' ').unwrap_or_default());
        let margin = self.column;
        for (index, (item, origin)) in items.into_iter().enumerate() {
            if index > 0 {
                self.push(ending);
                if self.column + start.len() + item.len() > width {
                    self.new_line(margin - 1);
                }
                self.push(start);
            }
            match origin {
                Some(origin) => self.push_from(item, origin),
                None => self.push(item),
            }
        }
    }

    /// As the right operand of `=` or `\in`.
    pub fn operand(&mut self, expression: &Expression, suffix: Suffix<'_>) {
        if expression.is_loose() {
            self.parenthesised(expression, suffix);
        } else {
            self.expression(expression, suffix);
        }
    }

    pub fn parenthesised(&mut self, expression: &Expression, suffix: Suffix<'_>) {
        let mark = self.mark();
        self.push("(");
        self.expression(expression, suffix);
        self.push(")");
        self.attribute(mark, expression.span);
    }

    /// Names grow as they are written. So each line starts as far from the nearest token above it,
    /// and not to its right, as it does in the algorithm.
    pub fn expression(&mut self, expression: &Expression, suffix: Suffix<'_>) {
        let starts = expression.pieces.iter().filter(|it| it.starts_line);
        let leftmost = starts
            .map(|it| it.column as usize)
            .min()
            .unwrap_or_default();
        let (margin, keeps_widths) = (self.column, expression.has_several_lines());
        // The lines above that a later one can still be placed by.
        let mut lines: Vec<Line> = Vec::new();
        let mut mark = None;
        let mut previous_end = 0;
        for piece in &expression.pieces {
            let column = piece.column as usize;
            if piece.starts_line {
                while lines.pop_if(|line| line[0].0 > column).is_some() {}
                let above = lines.last().into_iter().flatten();
                let anchor = above.take_while(|(source, _)| *source <= column).last();
                let (source, target) = anchor.copied().unwrap_or((leftmost, margin));
                if mark.is_some() {
                    self.new_line(0);
                }
                self.pad_to(target + (column - source));
                lines.push(Line::new());
            } else {
                self.pad_to(self.column + column.saturating_sub(previous_end));
            }
            mark.get_or_insert(self.mark());
            let start = self.column;
            lines
                .last_mut()
                .into_iter()
                .for_each(|line| line.push((column, start)));
            self.piece(piece, suffix);
            previous_end = column + piece.width as usize;
            if keeps_widths {
                self.pad_to(start + piece.width as usize);
            }
        }
        self.attribute(mark.unwrap_or_default(), expression.span);
    }

    fn piece(&mut self, piece: &Piece, suffix: Suffix<'_>) {
        let mark = self.mark();
        match &piece.content {
            Content::Name(name) => {
                self.push(name);
                suffix(self, name);
            }
            Content::Other { text, .. } => self.push(text),
            Content::Parenthesised(inner) => {
                self.push("(");
                self.expression(inner, suffix);
                self.push(")");
            }
            Content::Bare(inner) => self.expression(inner, suffix),
        }
        self.attribute(mark, piece.span);
    }
}

/// For expressions in which names stay as they are.
pub fn plain(_: &mut Text, _: &str) {}
