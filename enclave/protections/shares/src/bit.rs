//! One bit of every row, as one party has it, and the moves that need no message.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::party::Party;
use crate::plane::{self, filled, words_for};

/// What is sent depends on which bits are `Known`, and on nothing else of them.
#[derive(Clone)]
pub(crate) enum Bit {
    /// To all three, and the same in every row.
    Known(bool),
    /// Secret, and the same in every row.
    Uniform([bool; 2]),
    /// The party's own share, and the next one's.
    Secret(Arc<[Vec<u64>; 2]>),
    /// A secret in a rehearsal, or after a halt.
    Absent,
}

impl Bit {
    pub(crate) const ZERO: Self = Self::Known(false);

    pub(crate) fn of(shares: [Vec<u64>; 2]) -> Self {
        Self::Secret(Arc::new(shares))
    }

    pub(crate) fn known(&self) -> Option<bool> {
        if let Self::Known(bit) = self { Some(*bit) } else { None }
    }
}

impl Party {
    pub(crate) fn shares<'a>(&self, bit: &'a Bit, rows: usize) -> Cow<'a, [Vec<u64>; 2]> {
        let uniform = match bit {
            Bit::Secret(shares) => return Cow::Borrowed(shares),
            Bit::Known(bit) => self.holds(0).map(|holds| holds && *bit),
            Bit::Uniform(shares) => *shares,
            Bit::Absent => [false; 2],
        };
        Cow::Owned(uniform.map(|share| vec![filled(share); words_for(rows)]))
    }

    /// A new secret, from this party's two shares of it.
    pub(crate) fn made(&self, share: impl FnMut(usize) -> Vec<u64>) -> Bit {
        if self.is_live() { Bit::of([0, 1].map(share)) } else { Bit::Absent }
    }

    /// A secret of which all but one share are zero.
    pub(crate) fn only(&self, share: usize, plane: &[u64], rows: usize) -> Bit {
        self.made(|at| if self.holds(share)[at] { plane.to_vec() } else { vec![0; words_for(rows)] })
    }

    /// The bits of each row's number, divided by `step`.
    pub(crate) fn positions(&self, rows: usize, step: usize) -> Vec<Bit> {
        let bits = (usize::BITS - (rows.saturating_sub(1) / step).leading_zeros()) as usize;
        let planes = plane::of_rows(if self.is_live() { rows } else { 0 }, bits, |row| (row / step) as u64);
        planes.iter().map(|plane| self.only(0, plane, rows)).collect()
    }

    pub(crate) fn not(&self, bit: &Bit, rows: usize) -> Bit {
        if let Some(known) = bit.known() {
            return Bit::Known(!known);
        }
        self.made(|at| self.shares(bit, rows)[at].iter().map(|word| word ^ filled(self.holds(0)[at])).collect())
    }

    /// Moves a bit's rows, which changes nothing if they are all alike.
    pub(crate) fn moved(&self, bit: &Bit, how: impl Fn(&[u64]) -> Vec<u64>) -> Bit {
        if let Bit::Secret(shares) = bit { self.made(|at| how(&shares[at])) } else { bit.clone() }
    }

    pub(crate) fn sliced(&self, bit: &Bit, rows: Range<usize>) -> Bit {
        self.moved(bit, |plane| {
            let mut slice = vec![0; words_for(rows.len())];
            plane::copy(plane, rows.start, &mut slice, 0, rows.len());
            slice
        })
    }

    /// Each part gives its first rows, of which it has at least that many.
    pub(crate) fn joined(&self, parts: &[(&Bit, usize)]) -> Bit {
        let parts: Vec<_> = parts.iter().filter(|(_, rows)| *rows > 0).collect();
        let first = parts.first().map_or(Some(false), |(bit, _)| bit.known());
        if let Some(known) = first.filter(|_| parts.iter().all(|(bit, _)| bit.known() == first)) {
            return Bit::Known(known);
        }
        self.made(|at| {
            let (mut whole, mut start) = (vec![0; words_for(parts.iter().map(|(_, rows)| rows).sum())], 0);
            for (bit, rows) in &parts {
                plane::copy(&self.shares(bit, *rows)[at], 0, &mut whole, start, *rows);
                start += rows;
            }
            whole
        })
    }

    /// What it was that many rows before, and zero above the first.
    pub(crate) fn lagged(&self, bit: &Bit, by: usize, rows: usize) -> Bit {
        self.joined(&[(&Bit::ZERO, by.min(rows)), (bit, rows.saturating_sub(by))])
    }

    pub(crate) fn repeated(&self, bit: &Bit, rows: usize, each: usize, times: usize) -> Bit {
        if let (Bit::Secret(shares), 1) = (bit, rows) {
            return Bit::Uniform([0, 1].map(|at| plane::get(&shares[at], 0)));
        }
        self.moved(bit, |plane| {
            let (mut once, run) = (vec![0; words_for(rows * each)], vec![u64::MAX; words_for(each)]);
            (0..rows)
                .filter(|row| plane::get(plane, *row))
                .for_each(|row| plane::copy(&run, 0, &mut once, row * each, each));
            let mut all = vec![0; words_for(rows * each * times)];
            (0..times).for_each(|time| plane::copy(&once, 0, &mut all, time * rows * each, rows * each));
            all
        })
    }
}
