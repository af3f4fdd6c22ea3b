//! Leighton's column sort, for more rows than memory holds: four rounds of sorting runs that fit, with fixed moves
//! between them.

use super::{EnclaveMachine, blocks};
use crate::{Column, Halt, Machine, rows_of};

impl EnclaveMachine {
    pub(super) fn column_sort(&self, words: &[Column], keys: usize) -> Vec<Column> {
        let (rows, room) = (rows_of(words), self.room(words.len()));
        if room < 32 {
            self.halt(Halt::Memory);
            return words.to_vec();
        }
        // Runs must be much longer than they are many. If that makes them too long, each is sorted this way in turn.
        let length = |count: usize| rows.div_ceil(count).next_multiple_of(2 * count);
        let (mut count, workers) = (2, self.workers());
        while (length(count) > room || count < workers) && length(count + 1) >= 2 * count * count {
            count += 1;
        }
        let (run, share) = (length(count), length(count) / count);
        let sorted = self.sort(&self.sized(words, run * count, u64::MAX), 64 * keys, run);
        let sorted = self.sort(&self.dealt(&sorted, count), 64 * keys, run);
        let gathered = (0..count).flat_map(|to| (0..count).map(move |from| from * run + to * share));
        let sorted = self.stacked(&Vec::from_iter(gathered.map(|start| self.slices(&sorted, start..start + share))));
        let sorted = self.sort(&sorted, 64 * keys, run);
        let half = |at: usize| self.slices(&sorted, at * run / 2..(at + 1) * run / 2);
        let middles = (1..count).map(|at| self.merge(&half(2 * at - 1), &half(2 * at), 64 * keys));
        let all = [half(0)].into_iter().chain(middles).chain([half(2 * count - 1)]);
        self.slices(&self.stacked(&Vec::from_iter(all)), 0..rows)
    }

    /// Every `count`th row from the first, then every `count`th from the second, and so on.
    fn dealt(&self, words: &[Column], count: usize) -> Vec<Column> {
        let size = count * (self.room(2) / count / self.settings.threads).clamp(1, super::BLOCK_ROWS);
        let parts =
            || blocks(rows_of(words), size).into_iter().map(|rows| (rows.clone(), rows.len() / count)).collect();
        let deal = |word: &Column| {
            self.concat(&self.by_blocks(count, parts(), &|rows| {
                let all = self.words(&self.slice(word, rows));
                let hand = |first| all.iter().skip(first).step_by(count).flat_map(|word| word.to_le_bytes()).collect();
                (0..count).map(|first| self.keep(hand(first), 8)).collect()
            }))
        };
        words.iter().map(deal).collect()
    }
}
