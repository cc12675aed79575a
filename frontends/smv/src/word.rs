//! Integers as circuits in two's complement, each wide enough that nothing overflows.

use lasso_symbolic::{Circuit, Lit};

#[derive(Clone, Debug)]
pub struct Word {
    /// The least significant first, and the sign last.
    bits: Vec<Lit>,
    pub low: i128,
    pub high: i128,
}

fn width_for(low: i128, high: i128) -> usize {
    let magnitude = |value: i128| 128 - value.max(!value).leading_zeros() as usize;
    magnitude(low).max(magnitude(high)) + 1
}

fn added(circuit: &mut Circuit, left: &[Lit], right: &[Lit], mut carry: Lit) -> Vec<Lit> {
    let digit = |(&left, &right): (&Lit, &Lit)| {
        let are_equal = circuit.iff(left, right);
        let sum = circuit.iff(are_equal, carry);
        carry = circuit.ite(are_equal, left, carry);
        sum
    };
    left.iter().zip(right).map(digit).collect()
}

impl Word {
    pub fn constant(value: i64) -> Self {
        let value = i128::from(value);
        let places = 0..width_for(value, value);
        Self {
            bits: places
                .map(|it| Lit::constant(value >> it & 1 == 1))
                .collect(),
            low: value,
            high: value,
        }
    }

    /// The bits must spell no more than `high`.
    pub fn unsigned(bits: &[Lit], high: i128) -> Self {
        Self::new([bits, &[Lit::FALSE]].concat(), 0, high)
    }

    /// The bounds must hold, and then the bits beyond their width do not matter.
    fn new(bits: Vec<Lit>, low: i128, high: i128) -> Self {
        let mut word = Self { bits, low, high };
        word.bits = word.widened(width_for(low, high));
        if word
            .bits
            .iter()
            .all(|it| [Lit::FALSE, Lit::TRUE].contains(it))
        {
            let mut digits = word
                .bits
                .iter()
                .rev()
                .map(|&it| i128::from(it == Lit::TRUE));
            let sign = -digits.next().unwrap_or(0);
            word.low = digits.fold(sign, |value, digit| 2 * value + digit);
            word.high = word.low;
        }
        word
    }

    pub fn as_constant(&self) -> Option<i64> {
        i64::try_from(self.low)
            .ok()
            .filter(|_| self.low == self.high)
    }

    pub fn bits(&self) -> &[Lit] {
        &self.bits
    }

    pub fn fits_64_bits(&self) -> bool {
        self.bits.len() <= 64
    }

    fn sign(&self) -> Lit {
        self.bits[self.bits.len() - 1]
    }

    fn widened(&self, width: usize) -> Vec<Lit> {
        let extended = self
            .bits
            .iter()
            .copied()
            .chain(std::iter::repeat(self.sign()));
        extended.take(width).collect()
    }

    pub fn choice(circuit: &mut Circuit, test: Lit, then: &Self, otherwise: &Self) -> Self {
        let (low, high) = (then.low.min(otherwise.low), then.high.max(otherwise.high));
        let [then, otherwise] = [then, otherwise].map(|it| it.widened(width_for(low, high)));
        let pairs = then.into_iter().zip(otherwise);
        let bits = pairs.map(|(then, otherwise)| circuit.ite(test, then, otherwise));
        Self::new(bits.collect(), low, high)
    }

    pub fn plus(&self, other: &Self, circuit: &mut Circuit) -> Self {
        let (low, high) = (self.low + other.low, self.high + other.high);
        let [left, right] = [self, other].map(|it| it.widened(width_for(low, high)));
        Self::new(added(circuit, &left, &right, Lit::FALSE), low, high)
    }

    pub fn minus(&self, other: &Self, circuit: &mut Circuit) -> Self {
        let (low, high) = (self.low - other.high, self.high - other.low);
        let [left, right] = [self, other].map(|it| it.widened(width_for(low, high)));
        let right = Vec::from_iter(right.into_iter().map(|it| !it));
        Self::new(added(circuit, &left, &right, Lit::TRUE), low, high)
    }

    pub fn negated(&self, circuit: &mut Circuit) -> Self {
        Self::constant(0).minus(self, circuit)
    }

    pub fn magnitude(&self, circuit: &mut Circuit) -> Self {
        let negated = self.negated(circuit);
        let bits = Self::choice(circuit, self.sign(), &negated, self).bits;
        Self::new(bits, 0, self.high.max(-self.low))
    }

    pub fn times(&self, other: &Self, circuit: &mut Circuit) -> Self {
        let corners = [self.low, self.high].map(|it| [it * other.low, it * other.high]);
        let mut corners = corners.concat();
        corners.sort_unstable();
        let width = width_for(corners[0], corners[3]);
        let (mut product, mut shifted) = (vec![Lit::FALSE; width], self.widened(width));
        for digit in other.widened(width) {
            let summand = Vec::from_iter(shifted.iter().map(|&it| circuit.and(it, digit)));
            product = added(circuit, &product, &summand, Lit::FALSE);
            shifted.rotate_right(1);
            shifted[0] = Lit::FALSE;
        }
        Self::new(product, corners[0], corners[3])
    }

    /// The quotient, rounded towards zero, and the remainder. For a divisor of zero both are
    /// arbitrary.
    pub fn divided(&self, divisor: &Self, circuit: &mut Circuit) -> [Self; 2] {
        let [dividend, size] = [self, divisor].map(|it| it.magnitude(circuit));
        let greatest_rest = (size.high - 1).clamp(0, dividend.high);
        let (mut rest, mut digits) = (Self::constant(0), Vec::new());
        for &digit in dividend.bits.iter().rev().skip(1) {
            let doubled = Self::new([&[digit], &rest.bits[..]].concat(), 0, 2 * rest.high + 1);
            let reduced = doubled.minus(&size, circuit);
            let kept = Self::choice(circuit, reduced.sign(), &doubled, &reduced);
            rest = Self::new(kept.bits, 0, greatest_rest);
            digits.insert(0, !reduced.sign());
        }
        let quotient = Self::unsigned(&digits, dividend.high);
        let signs_differ = !circuit.iff(self.sign(), divisor.sign());
        [(quotient, signs_differ), (rest, self.sign())].map(|(word, is_negative)| {
            let negated = word.negated(circuit);
            Self::choice(circuit, is_negative, &negated, &word)
        })
    }

    pub fn equals(&self, other: &Self, circuit: &mut Circuit) -> Lit {
        let width = self.bits.len().max(other.bits.len());
        let pairs = self.widened(width).into_iter().zip(other.widened(width));
        let equal = Vec::from_iter(pairs.map(|(one, other)| circuit.iff(one, other)));
        circuit.all(equal)
    }

    pub fn is_less(&self, other: &Self, circuit: &mut Circuit) -> Lit {
        let width = self.bits.len().max(other.bits.len());
        let [mut left, mut right] = [self, other].map(|it| it.widened(width));
        std::mem::swap(&mut left[width - 1], &mut right[width - 1]);
        (left.into_iter().zip(right)).fold(Lit::FALSE, |is_less, (left, right)| {
            let are_equal = circuit.iff(left, right);
            circuit.ite(are_equal, is_less, right)
        })
    }

    pub fn is_within(&self, [low, high]: [i64; 2], circuit: &mut Circuit) -> Lit {
        if i128::from(low) <= self.low && self.high <= i128::from(high) {
            return Lit::TRUE;
        }
        let is_below = self.is_less(&Self::constant(low), circuit);
        let is_above = Self::constant(high).is_less(self, circuit);
        circuit.and(!is_below, !is_above)
    }
}
