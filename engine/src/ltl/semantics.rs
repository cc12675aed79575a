//! Evaluates a formula on a word that ends in a loop, straight from the definitions.
//!
//! This judges what the rest of the engine finds, so it shares no code with the rewriting.

use rustc_hash::FxHashMap;

use super::{Formula, Operator};
use crate::model::atoms::AtomSet;

/// Whether `formula` holds on `letters` followed by `letters[loop_start..]` for ever.
///
/// # Panics
/// If the loop is empty.
pub fn holds_on(formula: &Formula, letters: &[AtomSet], loop_start: usize) -> bool {
    truth_values(formula, letters, loop_start)[0]
}

/// Like [`holds_on`], from each position of the word.
pub fn truth_values(formula: &Formula, letters: &[AtomSet], loop_start: usize) -> Vec<bool> {
    assert!(loop_start < letters.len(), "a lasso's loop is never empty");
    let word = Word {
        letters,
        loop_start,
    };
    let mut values: FxHashMap<usize, Vec<bool>> = FxHashMap::default();
    for subformula in formula.subformulas() {
        let operands = subformula.operands().iter();
        let operands: Vec<&[bool]> = operands.map(|next| &values[&next.identity()][..]).collect();
        let value = word.apply(subformula.operator(), &operands);
        values.insert(subformula.identity(), value);
    }
    values
        .remove(&formula.identity())
        .expect("a formula is among its subformulas")
}

struct Word<'a> {
    letters: &'a [AtomSet],
    loop_start: usize,
}

impl Word<'_> {
    fn apply(&self, operator: Operator, operands: &[&[bool]]) -> Vec<bool> {
        let left = |at: usize| operands[0][at];
        let right = |at: usize| operands[1][at];
        let in_loop = || self.loop_start..self.letters.len();
        match operator {
            Operator::Constant(value) => self.each(|_| value),
            Operator::Atom(atom) => self.each(|at| self.letters[at].contains(atom)),
            Operator::Not => self.each(|at| !left(at)),
            Operator::And => self.each(|at| operands.iter().all(|operand| operand[at])),
            Operator::Or => self.each(|at| operands.iter().any(|operand| operand[at])),
            Operator::Implies => self.each(|at| !left(at) || right(at)),
            Operator::Iff => self.each(|at| left(at) == right(at)),
            Operator::Next => self.each(|at| left(self.after(at))),
            Operator::Always => self.fixed_point(true, |at, later| left(at) && later),
            Operator::Eventually => self.fixed_point(false, |at, later| left(at) || later),
            Operator::Until | Operator::WeakUntil => {
                let may_wait = operator == Operator::WeakUntil;
                self.fixed_point(may_wait, |at, later| right(at) || (left(at) && later))
            }
            Operator::Release | Operator::StrongRelease => {
                let may_wait = operator == Operator::Release;
                self.fixed_point(may_wait, |at, later| right(at) && (left(at) || later))
            }
            Operator::WeakFairness => {
                let fair = !in_loop().all(left) || in_loop().any(right);
                self.each(|_| fair)
            }
            Operator::StrongFairness => {
                let fair = !in_loop().any(left) || in_loop().any(right);
                self.each(|_| fair)
            }
        }
    }

    fn after(&self, at: usize) -> usize {
        if at + 1 == self.letters.len() {
            self.loop_start
        } else {
            at + 1
        }
    }

    fn each(&self, value: impl Fn(usize) -> bool) -> Vec<bool> {
        (0..self.letters.len()).map(value).collect()
    }

    /// The greatest or least solution of `value[at] = step(at, value[at + 1])`. The first
    /// backward sweep settles the start of the loop, and the second everything else.
    fn fixed_point(&self, greatest: bool, step: impl Fn(usize, bool) -> bool) -> Vec<bool> {
        let mut values = vec![greatest; self.letters.len()];
        for _ in 0..2 {
            for at in (0..values.len()).rev() {
                values[at] = step(at, values[self.after(at)]);
            }
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::atoms::Atom;

    /// The truth values, as digits, on a word such as `"a . | ab b"`, whose loop follows the bar.
    fn values(formula: Formula, word: &str) -> String {
        let letter = |text: &str| -> AtomSet {
            let names = text.bytes().filter(u8::is_ascii_lowercase);
            names.map(|name| Atom(u32::from(name - b'a'))).collect()
        };
        let loop_start = word.split(' ').position(|text| text == "|").unwrap();
        let letters: Vec<_> = word
            .split(' ')
            .filter(|&text| text != "|")
            .map(letter)
            .collect();
        let values = truth_values(&formula, &letters, loop_start);
        assert_eq!(holds_on(&formula, &letters, loop_start), values[0]);
        values
            .iter()
            .map(|&value| if value { '1' } else { '0' })
            .collect()
    }

    fn binary(operator: fn(Formula, Formula) -> Formula, word: &str) -> String {
        values(
            operator(Formula::atom(Atom(0)), Formula::atom(Atom(1))),
            word,
        )
    }

    #[test]
    fn boolean_operators_look_at_one_letter() {
        let word = "| . a b ab";
        assert_eq!(binary(|a, b| Formula::and([a, b]), word), "0001");
        assert_eq!(binary(|a, b| Formula::or([a, b]), word), "0111");
        assert_eq!(binary(|a, _| Formula::negation(a), word), "1010");
        assert_eq!(binary(Formula::implies, word), "1011");
        assert_eq!(binary(Formula::iff, word), "1001");
        assert_eq!(values(Formula::and([]), word), "1111");
        assert_eq!(values(Formula::or([]), word), "0000");
    }

    #[test]
    fn temporal_operators_follow_the_loop() {
        assert_eq!(binary(|a, _| Formula::next(a), ". | a ."), "101");
        assert_eq!(binary(|a, _| Formula::always(a), "a . a | a"), "0011");
        assert_eq!(binary(|a, _| Formula::always(a), "a | . a a"), "0000");
        assert_eq!(binary(|a, _| Formula::eventually(a), ". a | ."), "110");
        assert_eq!(binary(Formula::until, "a . | b a a"), "00111");
        assert_eq!(binary(Formula::until, "a b . | a"), "1100");
        assert_eq!(binary(Formula::weak_until, "a b . | a"), "1101");
        assert_eq!(binary(Formula::release, "b ab b a | b"), "11001");
        assert_eq!(binary(Formula::strong_release, "b ab b a | b"), "11000");
    }

    #[test]
    fn fairness_looks_only_at_the_loop() {
        for (word, weak, strong) in [
            ("b | a a", "000", "000"),
            ("b | a .", "111", "000"),
            ("a | . .", "111", "111"),
            (". | a ab", "111", "111"),
        ] {
            assert_eq!(binary(Formula::weak_fairness, word), weak, "{word}");
            assert_eq!(binary(Formula::strong_fairness, word), strong, "{word}");
        }
    }
}
