//! A *lane* is a word for each row, in Boolean or in arithmetic shares. Rows are moved and added up in lanes.

use hadal_circuit::ones;

use crate::bit::Bit;
use crate::party::{NEXT, PARTIES, PREVIOUS, Party};
use crate::plane::{self, words_for};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sharing {
    Boolean,
    /// Modulo two to the power of the lane's bits.
    Arithmetic,
}

/// Its shares are empty in a rehearsal. Their bits above `bits` mean nothing.
#[derive(Clone)]
pub(crate) struct Lane {
    pub(crate) sharing: Sharing,
    pub(crate) bits: usize,
    pub(crate) shares: [Vec<u64>; 2],
}

impl Sharing {
    /// Adds `other` to `words`, or takes it away.
    pub(crate) fn mix(self, words: &mut [u64], other: &[u64], is_added: bool) {
        let pairs = words.iter_mut().zip(other);
        match self {
            Self::Boolean => pairs.for_each(|(word, other)| *word ^= other),
            Self::Arithmetic if is_added => pairs.for_each(|(word, other)| *word = word.wrapping_add(*other)),
            Self::Arithmetic => pairs.for_each(|(word, other)| *word = word.wrapping_sub(*other)),
        }
    }
}

impl Lane {
    pub(crate) fn width(&self) -> usize {
        self.bits.div_ceil(8)
    }

    /// Right for a function that is linear in its sharing.
    pub(crate) fn mapped(&self, each: impl Fn(&[u64]) -> Vec<u64>) -> Self {
        Self { shares: self.shares.each_ref().map(|share| each(share)), ..*self }
    }

    /// This, and `other` times a public factor.
    pub(crate) fn plus(mut self, other: &Self, factor: i64) -> Self {
        for (own, other) in self.shares.iter_mut().zip(&other.shares) {
            own.iter_mut()
                .zip(other)
                .for_each(|(word, other)| *word = word.wrapping_add(other.wrapping_mul(factor as u64)));
        }
        self
    }

    pub(crate) fn running_sums(&self) -> Self {
        let step = |sum: &mut u64, word: &u64| {
            *sum = sum.wrapping_add(*word);
            Some(*sum)
        };
        self.mapped(|share| share.iter().scan(0, step).collect())
    }
}

impl Party {
    /// 64 bits to a lane.
    pub(crate) fn lanes(&self, bits: &[Bit], rows: usize) -> Vec<Lane> {
        self.hold(rows, 2 * bits.len());
        let lane = |bits: &[Bit]| {
            let planes: Vec<_> = bits.iter().filter(|_| self.is_live()).map(|bit| self.shares(bit, rows)).collect();
            let share = |at: usize| {
                plane::to_rows(
                    &Vec::from_iter(planes.iter().map(|own| &own[at])),
                    if self.is_live() { rows } else { 0 },
                )
            };
            Lane { sharing: Sharing::Boolean, bits: bits.len(), shares: [0, 1].map(share) }
        };
        bits.chunks(64).map(lane).collect()
    }

    /// The bits of Boolean lanes, at the rows that `from` gives.
    pub(crate) fn bits(&self, lanes: &[Lane], rows: usize, from: impl Fn(usize) -> usize) -> Vec<Bit> {
        let bits = |lane: &Lane| {
            if !self.is_live() {
                return vec![Bit::Absent; lane.bits];
            }
            let [own, next] =
                lane.shares.each_ref().map(|share| plane::of_rows(rows, lane.bits, |row| share[from(row)]));
            own.into_iter().zip(next).map(|shares| Bit::of(shares.into())).collect()
        };
        lanes.iter().flat_map(bits).collect()
    }

    /// All three learn it.
    pub(crate) fn open(&self, lane: &Lane, rows: usize, reason: &'static str) -> Option<Vec<u64>> {
        self.count(PARTIES * rows * lane.width(), 1);
        let mut words = self.third_share(&lane.shares[NEXT], lane.width())?;
        lane.shares.iter().for_each(|share| lane.sharing.mix(&mut words, share, true));
        Some(self.opened(reason, words.into_iter().map(|word| word & ones(lane.bits as u32)).collect()))
    }

    /// Adds a public number to each row of an arithmetic lane.
    pub(crate) fn plus_public(&self, mut lane: Lane, number: impl Fn(u64) -> u64) -> Lane {
        for (share, _) in lane.shares.iter_mut().zip(self.holds(0)).filter(|(_, holds)| *holds) {
            (0..).zip(share).for_each(|(row, word)| *word = word.wrapping_add(number(row)));
        }
        lane
    }

    /// The product of two arithmetic lanes.
    pub(crate) fn times(&self, a: &Lane, b: &Lane, rows: usize) -> Lane {
        self.count(PARTIES * rows * a.width(), 1);
        let shares = || {
            let (mut own, mask) = (self.drawn(PREVIOUS, rows)?, self.drawn(NEXT, rows)?);
            for (row, word) in own.iter_mut().enumerate() {
                let [[a, next_a], [b, next_b]] = [a, b].map(|lane| lane.shares.each_ref().map(|share| share[row]));
                let product = a.wrapping_mul(b.wrapping_add(next_b)).wrapping_add(next_a.wrapping_mul(b));
                *word = word.wrapping_sub(mask[row]).wrapping_add(product);
            }
            self.third_share(&own, a.width()).map(|next| [own, next])
        };
        Lane { shares: shares().unwrap_or_default(), ..*a }
    }

    /// One bit of a Boolean lane, as an arithmetic 0 or 1 of that many bits. XOR is `a + b − 2ab`.
    pub(crate) fn inject(&self, lane: &Lane, bit: usize, bits: usize, rows: usize) -> Lane {
        let alone = |share: usize| {
            let own =
                |at: usize| lane.shares[at].iter().map(|word| word >> bit & u64::from(self.holds(share)[at])).collect();
            Lane { sharing: Sharing::Arithmetic, bits, shares: [0, 1].map(own) }
        };
        [1, 2].map(alone).into_iter().fold(alone(0), |so_far, share| {
            let both = self.times(&so_far, &share, rows);
            so_far.plus(&share, 1).plus(&both, -2)
        })
    }

    /// ABY3's conversion. Shares 1 and 2 are drawn, and share 0 is worked out by an adder and shown to its two holders.
    pub(crate) fn to_arithmetic(&self, numbers: &[Vec<Bit>], rows: usize) -> Vec<Lane> {
        let (bits, words) = (numbers.concat(), words_for(rows));
        let draw = |share: usize| {
            let side = self.holds(share).iter().position(|holds| *holds);
            Vec::from_iter(bits.iter().map(|_| side.and_then(|side| self.drawn(side, words)).unwrap_or_default()))
        };
        let drawn = [1, 2].map(draw);
        let [first, second] =
            [1, 2].map(|share| Vec::from_iter(drawn[share - 1].iter().map(|own| self.only(share, own, rows))));
        let masked = self.apply([&bits, &first, &second], rows, |net, inputs| {
            let add = |range: std::ops::Range<usize>| net.add_three(inputs.each_ref().map(|own| &own[range.clone()]));
            ranges(numbers.iter().map(Vec::len)).flat_map(add).collect()
        });
        self.count(2 * 8 * words * bits.len(), 1);
        let planes = self.show_first_share(&masked, rows).map(|opened| [opened, drawn[0].clone(), drawn[1].clone()]);
        let lane = |range: std::ops::Range<usize>| {
            let share = |at: usize| {
                let (number, Some(planes)) = ((self.number + at) % PARTIES, &planes) else { return Vec::new() };
                let words = plane::to_rows(&planes[number][range.clone()], rows);
                if number == 0 { words } else { words.into_iter().map(u64::wrapping_neg).collect() }
            };
            Lane { sharing: Sharing::Arithmetic, bits: range.len(), shares: [0, 1].map(share) }
        };
        ranges(numbers.iter().map(Vec::len)).map(lane).collect()
    }

    /// To parties 0 and 2. Party 1 knows both masks, and must not see it.
    fn show_first_share(&self, bits: &[Bit], rows: usize) -> Option<Vec<Vec<u64>>> {
        let (mut sent, bytes) = (Vec::new(), 8 * words_for(self.is_live().then_some(rows)?));
        if self.number != 2 {
            bits.iter().for_each(|bit| plane::write(&self.shares(bit, rows)[NEXT], 8, &mut sent));
        }
        let mut taken = vec![0; if self.number == 1 { 0 } else { bytes * bits.len() }];
        self.exchange([&sent, &[]], [&mut [], &mut taken])?;
        let opened = |(bit, third): (&Bit, &[u8])| {
            let mut words = plane::read(third, 8);
            self.shares(bit, rows).iter().for_each(|share| Sharing::Boolean.mix(&mut words, share, true));
            self.opened("a masked number", words)
        };
        Some(bits.iter().zip(taken.chunks(bytes.max(1))).map(opened).collect())
    }

    /// Each arithmetic share is a Boolean secret that two parties know, and an adder sums the three.
    pub(crate) fn to_boolean(&self, lanes: &[Lane], rows: usize) -> Vec<Vec<Bit>> {
        let both = self.bits(lanes, rows, |row| row);
        let alone =
            |share: usize| {
                let side = usize::from(self.holds(share)[NEXT]);
                Vec::from_iter(both.iter().map(|bit| {
                    if let Bit::Secret(own) = bit { self.only(share, &own[side], rows) } else { Bit::Absent }
                }))
            };
        let spans = || ranges(lanes.iter().map(|lane| lane.bits));
        let sums = self.apply([&alone(0), &alone(1), &alone(2)], rows, |net, inputs| {
            spans().flat_map(|range| net.add_three(inputs.each_ref().map(|own| &own[range.clone()]))).collect()
        });
        spans().map(|range| sums[range].to_vec()).collect()
    }
}

/// End to end.
pub(crate) fn ranges(lengths: impl Iterator<Item = usize>) -> impl Iterator<Item = std::ops::Range<usize>> {
    lengths.scan(0, |end, length| {
        *end += length;
        Some(*end - length..*end)
    })
}
