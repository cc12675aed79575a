//! Copies, compares and hashes states, which are mostly too short for loops to pay.

/// A state is a slice of words whose meaning only the front end knows. Equal states have equal
/// words, and trailing zero words do not count: the engine may add or drop them.
pub type Word = u64;

/// The words without their trailing zeros.
#[inline]
pub fn trimmed(mut words: &[Word]) -> &[Word] {
    while let [rest @ .., 0] = words {
        words = rest;
    }
    words
}

/// Calls `work` with the width, as a constant if it is small, so that loops over it unroll.
#[inline(always)]
pub fn with_width<T>(width: usize, work: impl FnOnce(usize) -> T) -> T {
    match width {
        1 => work(1),
        2 => work(2),
        3 => work(3),
        4 => work(4),
        _ => work(width),
    }
}

/// Fills `to` with the words of `from`, and then with zeros.
#[inline(always)]
pub fn copy_padded(to: &mut [Word], from: &[Word]) {
    if to.len() == from.len() {
        return with_width(
            to.len(),
            #[inline(always)]
            |width| to[..width].copy_from_slice(&from[..width]),
        );
    }
    for (index, word) in to.iter_mut().enumerate() {
        *word = from.get(index).copied().unwrap_or(0);
    }
}

/// Makes `to` a copy of `from`, quickly if it has that length already.
#[inline(always)]
pub fn assign(to: &mut Vec<Word>, from: &[Word]) {
    if to.len() != from.len() {
        to.resize(from.len(), 0);
    }
    copy_padded(to, from);
}

/// Whether two slices are the same state, which they can be at different lengths.
#[inline(always)]
pub fn same_state(left: &[Word], right: &[Word]) -> bool {
    if left.len() != right.len() {
        return same_but_for_zeros(left, right);
    }
    let difference = |width| (0..width).fold(0, |bits, index| bits | left[index] ^ right[index]);
    with_width(left.len(), difference) == 0
}

fn same_but_for_zeros(left: &[Word], right: &[Word]) -> bool {
    let common = left.len().min(right.len());
    let mut surplus = left[common..].iter().chain(&right[common..]);
    left.iter().zip(right).all(|(left, right)| left == right) && surplus.all(|&word| word == 0)
}

#[inline(always)]
fn fold(value: u64, odd: u64) -> u64 {
    let product = u128::from(value) * u128::from(odd);
    (product >> 64) as u64 ^ product as u64
}

/// Goes from the last word to the first and keeps zero as it is, so padding changes nothing.
#[inline(always)]
pub fn hash_state(words: &[Word]) -> u64 {
    let absorb = |hash: u64, word: &Word| fold(hash ^ word, 0x9e37_79b9_7f4a_7c15);
    let hash = with_width(
        words.len(),
        #[inline(always)]
        |width| words[..width].iter().rfold(0, absorb),
    );
    fold(hash ^ 0x2545_f491_4f6c_dd1d, 0xd6e8_feb8_6659_fd93)
}

/// 32 bits that have nothing to do with [`hash_state`], and like it ignore padding.
#[inline]
pub fn check_bits(words: &[Word]) -> u32 {
    let absorb = |hash: u64, word: &Word| {
        fold(
            fold(hash, 0xa076_1d64_78bd_642f) ^ word,
            0xe703_7ed1_a0b4_28db,
        )
    };
    let hash = words.iter().rfold(0, absorb);
    (fold(hash ^ 0x8ebc_6af0_9c88_c6e3, 0x5899_65cc_7537_4cc3) >> 32) as u32
}

/// Exchanges the number of the word and that of the bit, by swapping ever smaller squares across
/// the diagonal (Warren, "Hacker's Delight", section 7-3).
pub fn transpose(rows: &mut [Word; 64]) {
    swap_squares::<32>(rows);
    swap_squares::<16>(rows);
    swap_squares::<8>(rows);
    swap_squares::<4>(rows);
    swap_squares::<2>(rows);
    swap_squares::<1>(rows);
}

#[inline(always)]
fn swap_squares<const SIDE: usize>(rows: &mut [Word; 64]) {
    let low_halves = Word::MAX / ((1 << SIDE) + 1);
    for band in rows.chunks_exact_mut(2 * SIDE) {
        let (upper, lower) = band.split_at_mut(SIDE);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let difference = (*upper >> SIDE ^ *lower) & low_halves;
            *upper ^= difference << SIDE;
            *lower ^= difference;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transposing_exchanges_the_word_and_the_bit() {
        let rows: [Word; 64] = std::array::from_fn(|row| hash_state(&[row as Word]));
        let mut columns = rows;
        transpose(&mut columns);
        for (row, word) in rows.iter().enumerate() {
            (0..64).for_each(|bit| assert_eq!(columns[bit] >> row & 1, word >> bit & 1));
        }
    }

    #[test]
    fn only_trailing_zeros_are_ignored() {
        assert!(same_state(&[7, 0, 0], &[7]));
        assert!(!same_state(&[7], &[7, 0, 1]));
        assert!(!same_state(&[0, 7], &[7]));
        assert_eq!(hash_state(&[7, 0, 0, 0, 0]), hash_state(&[7]));
        assert_ne!(hash_state(&[0, 7]), hash_state(&[7]));
    }
}
