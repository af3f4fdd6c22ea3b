//! Compaction and its reverse.

use hadal_machine::Halt;

use crate::bit::Bit;
use crate::gates::Schedule;
use crate::lane::Lane;
use crate::party::{NEXT, Party, neighbour};

pub(super) fn place_bits(rows: usize) -> usize {
    (usize::BITS - rows.saturating_sub(1).leading_zeros()).max(1) as usize
}

impl Party {
    /// Asharov and others' pass: the rows with a 0 in that bit of the lanes, and then the others, each in their order.
    /// Each row's new place is opened only after a shuffle, when the places are a random permutation.
    pub(crate) fn partition(&self, mut lanes: Vec<Lane>, bit: usize, rows: usize) -> Vec<Lane> {
        let is_late = self.inject(&lanes[bit / 64], bit % 64, place_bits(rows), rows);
        let late = is_late.running_sums();
        let all_late = late.mapped(|share| vec![share.last().copied().unwrap_or(0); share.len()]);
        // An early row goes to `row − late`, and a late one to `rows − all_late + late − 1`.
        let further = late.clone().plus(&late, 1).plus(&all_late, -1);
        let further = self.plus_public(further, |row| rows as u64 - 1 - row);
        lanes.push(self.plus_public(self.times(&is_late, &further, rows).plus(&late, -1), |row| row));

        let mut lanes = self.shuffle(lanes, rows);
        let Some(places) = lanes.pop().and_then(|places| self.open(&places, rows, "shuffled places")) else {
            return lanes;
        };
        if places.iter().any(|place| *place >= rows as u64) {
            self.stop(Halt::Party(neighbour(self.number, NEXT), "what it sent makes no sense".into()));
            return lanes;
        }
        let placed = |share: &[u64]| {
            let mut moved = vec![0; rows];
            places.iter().zip(share).for_each(|(place, word)| moved[*place as usize] = *word);
            moved
        };
        lanes.into_iter().map(|lane| lane.mapped(placed)).collect()
    }

    /// The first `bound` rows, with those that are kept in front.
    pub(crate) fn compacted(&self, bits: &[Bit], keep: &Bit, rows: usize, bound: usize) -> Vec<Bit> {
        let lanes = self.partition(self.lanes(&[&[self.not(keep, rows)], bits].concat(), rows), 0, rows);
        self.bits(&lanes, bound, |row| row).split_off(1)
    }

    /// Each row moves down by its distance, one bit of that at a time and the highest first, so that no two meet. The
    /// rows that do not move there must be zero.
    pub(super) fn spread(&self, bits: Vec<Bit>, distance: Vec<Bit>, rows: usize) -> Vec<Bit> {
        let (count, mut all) = (bits.len(), [bits, distance].concat());
        while all.len() > count {
            let moves = all.remove(all.len() - 1);
            let schedule = Schedule::built(|net| {
                let moves = net.input(None);
                net.secrets(all.len()).into_iter().map(|bit| net.and(moves, bit)).collect()
            });
            let moving = self.evaluate(&schedule, &[&[moves], &all[..]].concat(), rows);
            let arriving: Vec<_> = moving.iter().map(|bit| self.lagged(bit, 1 << (all.len() - count), rows)).collect();
            all = self.apply([&all, &moving, &arriving], rows, |net, [all, moving, arriving]| {
                let staying = net.each(&all, &moving, |net, a, b| net.xor(a, b));
                net.each(&staying, &arriving, |net, a, b| net.xor(a, b))
            });
        }
        all
    }
}
