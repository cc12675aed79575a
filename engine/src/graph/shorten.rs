//! Writes an infinite sequence with the shortest stem and cycle.

/// A lasso of the product may unroll or repeat a cycle of the model while the automaton catches
/// up. This undoes both, and leaves the infinite sequence as it was.
pub fn shorten<T: PartialEq>(stem: &mut Vec<T>, cycle: &mut Vec<T>) {
    let length = cycle.len();
    let is_period = |&period: &usize| {
        length.is_multiple_of(period) && cycle[period..] == cycle[..length - period]
    };
    let period = (1..length).find(is_period).unwrap_or(length);
    cycle.truncate(period);

    let backwards = stem.iter().rev().zip(cycle.iter().rev().cycle());
    let unrolled = backwards.take_while(|(early, late)| early == late).count();
    stem.truncate(stem.len() - unrolled);
    cycle.rotate_right(unrolled % period);
}

#[cfg(test)]
mod tests {
    use super::shorten;

    #[test]
    fn repeated_and_unrolled_cycles_are_rolled_up() {
        for (long, short) in [
            ("x|abab", "x|ab"),
            ("x|aba", "x|aba"),
            ("xbcabc|abc", "x|bca"),
            ("aa|aaa", "|a"),
            ("ba|ab", "ba|ab"),
        ] {
            let (stem, cycle) = long.split_once('|').unwrap();
            let (mut stem, mut cycle) = (stem.as_bytes().to_vec(), cycle.as_bytes().to_vec());
            shorten(&mut stem, &mut cycle);
            assert_eq!([stem, cycle].join(&b'|'), short.as_bytes(), "{long}");
        }
    }
}
