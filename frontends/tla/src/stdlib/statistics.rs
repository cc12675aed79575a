//! The Statistics module: Pearson's test of goodness of fit.

use std::f64::consts::PI;

use super::native;
use crate::eval::{Eval, Evaluation, Native};
use crate::value::Value;

pub static STATISTICS: &[Native] = &[native("ChiSquare", 3, fits)];

fn counts<'a>(ev: &mut Evaluation<'a>, function: Value<'a>, least: i64) -> Eval<Vec<f64>> {
    let entries = ev.listed_function(function)?.entries().iter();
    let count = |&entry: &Value<'a>| match entry.as_integer() {
        Some(count) if count >= least => Ok(count as f64),
        _ => Err(ev.expected(&format!("a count of at least {least}"), entry)),
    };
    entries.map(count).collect()
}

/// Whether the test fails to reject that the observed counts follow the expected proportions.
fn fits<'a>(ev: &mut Evaluation<'a>, args: &[Value<'a>]) -> Eval<Value<'a>> {
    let (expected, observed) = (counts(ev, args[0], 1)?, counts(ev, args[1], 0)?);
    if expected.len() < 2 || expected.len() != observed.len() {
        return Err(ev.expected("a count for each of the two or more expected ones", args[1]));
    }
    let level = ev.text_of(args[2])?.trim().parse::<f64>().ok();
    let level = level.filter(|&level| level > 0.0 && level <= 0.5);
    let level = level.ok_or_else(|| ev.expected("a significance level in (0, 0.5]", args[2]))?;
    let scale = observed.iter().sum::<f64>() / expected.iter().sum::<f64>();
    let term = |(expected, observed): (&f64, &f64)| {
        (observed - scale * expected).powi(2) / (scale * expected)
    };
    let statistic: f64 = expected.iter().zip(&observed).map(term).sum();
    let is_rejected = upper_tail(statistic, expected.len() - 1) < level;
    Ok(Value::boolean(!is_rejected))
}

/// The chance that a chi-squared variable exceeds `statistic`, by the power series of the lower
/// incomplete gamma function. Terms are kept as logarithms, since the first ones can underflow.
fn upper_tail(statistic: f64, degrees: usize) -> f64 {
    let (shape, x) = (degrees as f64 / 2.0, statistic / 2.0);
    if x.is_nan() || x <= 0.0 {
        return 1.0;
    }
    // This far out the tail is below the precision of the sum.
    if x > 2.0 * shape + 100.0 {
        return 0.0;
    }
    let gamma_of_base = if degrees % 2 == 1 { PI.sqrt() } else { 1.0 };
    let factors = (1..=degrees)
        .rev()
        .step_by(2)
        .map(|twice| (twice as f64 / 2.0).ln());
    let mut log_term = shape * x.ln() - x - gamma_of_base.ln() - factors.sum::<f64>();
    let (mut sum, mut divisor) = (0.0, shape);
    while divisor < x || log_term > -45.0 {
        sum += log_term.exp();
        divisor += 1.0;
        log_term += (x / divisor).ln();
    }
    1.0 - sum
}
