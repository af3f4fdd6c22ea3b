//! Running folds. Each row needs the one before, so both paths go a word at a time.

use super::Kernel;
use super::lanes::{Lanes, is_below, mask_of};
use crate::Fold;

pub(crate) struct Scan<'a> {
    pub(crate) fold: Fold,
    pub(crate) heads: &'a [u64],
    pub(crate) words: &'a mut [u64],
    pub(crate) carried: &'a mut u64,
}

impl Kernel for Scan<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let mut total = *self.carried;
        macro_rules! each_row {
            (|$before:ident, $word:ident, $is_head:ident| $total:expr) => {
                for (word, head) in self.words.iter_mut().zip(self.heads) {
                    let ($word, $is_head) = (*word, mask_of(*head));
                    let $before = total & !$is_head;
                    total = $total;
                    *word = total;
                }
            };
        }
        match self.fold {
            Fold::Sum => each_row!(|before, word, is_head| before.wrapping_add(word)),
            Fold::Or => each_row!(|before, word, is_head| before | word),
            Fold::First => each_row!(|before, word, is_head| before | word & is_head),
            Fold::Max => each_row!(|before, word, is_head| before ^ (before ^ word) & mask_of(is_below(before, word))),
        }
        *self.carried = total;
    }
}
