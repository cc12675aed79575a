//! The step that is being written.

use lasso_engine::base::words::Word;

use super::Patch;

/// For each word, the bits to replace and their new values.
#[derive(Default)]
pub struct Changes(Vec<(Word, Word)>);

impl Changes {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn write(&mut self, first_bit: u32, mask: Word, bits: Word) {
        let (word, shift) = (first_bit as usize / 64, first_bit % 64);
        while self.0.len() <= word {
            self.0.push((0, 0));
        }
        let (replaced, set) = &mut self.0[word];
        *replaced |= mask << shift;
        *set = *set & !(mask << shift) | bits << shift;
    }

    /// The step gets at least one patch.
    #[inline]
    pub fn finish(&mut self, patches: &mut Vec<Patch>) {
        let last = self.0.len().saturating_sub(1);
        self.write(0, 0, 0);
        for (word, &(replaced, set)) in self.0.iter().enumerate() {
            if replaced != 0 || word == last {
                patches.push(Patch {
                    keep: !replaced,
                    set,
                    word: word as u32,
                    ends_step: word == last,
                });
            }
        }
        self.clear();
    }
}
