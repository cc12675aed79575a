//! Rewrites `for` and `select` as the `do` and `if` that they abbreviate.

use lasso_diagnostics::{Problem, Span};

use super::declarations::Type;
use super::expressions::binary;
use super::flow::{Fragment, NodeId};
use super::{Lowering, problem};
use crate::arithmetic::Binary;
use crate::program::{Action, Expr, Field, Pattern, Place, Probe};
use crate::syntax::ast::{self, Range, Reference, StatementKind};

/// A `select` between literals at most this far apart is a single step.
const MAX_UNFOLDED_DISTANCE: i64 = 32;

/// `variable = low; do :: variable <comparison> high -> …; variable++ :: … break od`
struct Counter {
    variable: Place,
    low: Expr,
    high: Expr,
    comparison: Binary,
    texts: [String; 3],
    span: Span,
}

impl Lowering {
    pub(super) fn counted(&mut self, statement: &ast::Statement) -> Result<Fragment, Problem> {
        let span = statement.span;
        let (whole, labelled) = match &statement.kind {
            StatementKind::ForRange(range, body) => {
                let counter = self.counter(range, Binary::LessOrEqual, span)?;
                self.count(counter, |lowering| lowering.scoped(body, span).map(Some))?
            }
            StatementKind::ForIn {
                variable,
                collection,
                body,
            } => self.for_in(variable, collection, body, span)?,
            StatementKind::Select { range, is_literal } => {
                let counter = self.counter(range, Binary::Less, span)?;
                let select = self.select_value(counter, *is_literal)?;
                (select, select.entry)
            }
            _ => unreachable!("only loops are counted"),
        };
        for label in &statement.labels {
            self.label(label, labelled)?;
        }
        Ok(whole)
    }

    fn counter(
        &mut self,
        range: &Range,
        comparison: Binary,
        span: Span,
    ) -> Result<Counter, Problem> {
        let (low, high) = (self.expr(&range.low)?, self.expr(&range.high)?);
        let variable = self.place(&range.variable)?;
        Ok(Counter {
            variable,
            low,
            high,
            comparison,
            texts: range.texts.clone(),
            span,
        })
    }

    /// Gives the whole loop and its head, which is where Spin puts a label.
    fn count(
        &mut self,
        counter: Counter,
        body: impl FnOnce(&mut Self) -> Result<Option<Fragment>, Problem>,
    ) -> Result<(Fragment, NodeId), Problem> {
        let Counter {
            variable,
            low,
            high,
            comparison,
            texts: [name, from, to],
            span,
        } = counter;
        let value = || Expr::Load(variable.clone());
        let assign = |value| Action::Assign(Some(variable.clone()), value);
        let start = self.step(assign(low), &format!("{name} = {from}"), span);
        self.flow.breaks.push(Vec::new());

        let symbol = if comparison == Binary::Less {
            "<"
        } else {
            "<="
        };
        let test = Action::Condition(binary(comparison, value(), high, span));
        let test = self.step(test, &format!("{name} {symbol} {to}"), span);
        let body = body(self)?;
        let round = body.map_or(test, |body| self.flow.append(Some(test), body));
        let next = assign(binary(Binary::Add, value(), Expr::Constant(1), span));
        let next = self.step(next, &format!("{name}++"), span);
        let round = self.flow.append(Some(round), next);

        // With no body this is a `select`, which may stop at any value.
        let otherwise = body.map(|_| self.step(Action::Else, "else", span));
        let leave = self.leave_loop(span)?;
        let leave = self.flow.append(otherwise, leave);
        let options = if body.is_some() {
            [round, leave]
        } else {
            [leave, round]
        };
        let joint = self.joint("}", span);
        let repetition = self.flow.repetition(&options, joint, span);
        Ok((self.flow.append(Some(start), repetition), repetition.entry))
    }

    fn select_value(&mut self, counter: Counter, is_literal: bool) -> Result<Fragment, Problem> {
        let span = counter.span;
        match (&counter.low, &counter.high) {
            (Expr::Constant(low), Expr::Constant(high)) if low > high => Err(problem(
                "this range is empty",
                span,
                format!("{low} is above {high}"),
            )),
            (&Expr::Constant(low), &Expr::Constant(high))
                if is_literal && i64::from(high) - i64::from(low) <= MAX_UNFOLDED_DISTANCE =>
            {
                let options = (low..=high).map(|value| {
                    let action =
                        Action::Assign(Some(counter.variable.clone()), Expr::Constant(value));
                    self.step(action, &format!("{} = {value}", counter.texts[0]), span)
                });
                let options: Vec<Fragment> = options.collect();
                let joint = self.joint(")", span);
                Ok(self.flow.selection(&options, joint, span))
            }
            _ => Ok(self.count(counter, |_| Ok(None))?.0),
        }
    }

    fn for_in(
        &mut self,
        variable: &Reference,
        collection: &Reference,
        body: &[ast::Statement],
        span: Span,
    ) -> Result<(Fragment, NodeId), Problem> {
        let last_name = |reference: &Reference| {
            reference
                .parts
                .last()
                .map(|(name, _)| name.text.clone())
                .unwrap_or_default()
        };
        let (name, source) = (last_name(variable), last_name(collection));
        let element = self.select(variable)?;
        let low = Expr::Constant(0);
        if let (Type::Scalar(_), Some(length)) = (&element.element, self.array_length(collection)?)
        {
            let high = Expr::Constant(length.cast_signed() - 1);
            let texts = [name, "0".to_owned(), (length - 1).to_string()];
            let comparison = Binary::LessOrEqual;
            let counter = Counter {
                variable: element.scalar()?,
                low,
                high,
                comparison,
                texts,
                span,
            };
            return self.count(counter, |lowering| lowering.scoped(body, span).map(Some));
        }

        // Each round moves the first message to the back of the channel.
        let channel = self
            .channel(collection)
            .map_err(|it| it.help("`in` takes an array or a channel"))?;
        let places = self.places(variable)?;
        let fields = places.iter().cloned().map(Field::Store).collect();
        let pattern = Pattern {
            channel: channel.clone(),
            fields,
            is_random: false,
        };
        let counter = Counter {
            variable: self.declare_counter(span)?.whole(span).scalar()?,
            low,
            high: Expr::Probe(Probe::Length, channel.clone()),
            comparison: Binary::Less,
            texts: [
                "counter".to_owned(),
                "0".to_owned(),
                format!("len({source})"),
            ],
            span,
        };
        self.count(counter, |lowering| {
            let receive = Action::Receive {
                pattern,
                removes: true,
            };
            let receive = lowering.step(receive, &format!("{source}?{name}"), span);
            let values = places.into_iter().map(Expr::Load).collect();
            let send = Action::Send {
                channel,
                values,
                is_sorted: false,
            };
            let send = lowering.step(send, &format!("{source}!{name}"), span);
            let rotation = lowering.flow.append(Some(receive), send);
            let body = lowering.scoped(body, span)?;
            Ok(Some(lowering.flow.append(Some(rotation), body)))
        })
    }
}
