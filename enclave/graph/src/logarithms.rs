//! From n·G back to n, by baby steps and giant steps. The search goes outward from 0, where the noise mostly is.

use curve25519_dalek::constants::RISTRETTO_BASEPOINT_POINT;
use curve25519_dalek::{RistrettoPoint, Scalar};

use crate::Noises;
use crate::group::{POINT_BYTES, doubled};

/// An entry's low bits are its logarithm, and the other 104 are of its point.
const INDEX_BITS: u32 = 24;
const MAX_ENTRIES: u64 = 1 << 22;
const BATCH: usize = 1024;

pub(crate) struct Logarithms {
    /// Of 0 and up, sorted. Their number is even, so that how long a search takes says nothing of a parity.
    entries: Vec<u128>,
    stride: RistrettoPoint,
    reach: u64,
}

fn fingerprints(points: &[RistrettoPoint]) -> Vec<u128> {
    let fingerprint = |point: &[u8; POINT_BYTES]| u128::from_le_bytes(point.as_chunks().0[0]) >> INDEX_BITS;
    doubled(points).as_chunks().0.iter().map(fingerprint).collect()
}

impl Logarithms {
    /// The table at which filling it and searching it for so many sums take equally long, with the steps of both.
    pub(crate) fn size(noises: &Noises, sums: usize) -> (u64, f64) {
        // A sum is 2Y, whose mean distance from 0 is twice the scale, and the search goes both ways.
        let distance = 4.0 * noises.transfer.scale() * sums as f64;
        let entries = (distance.sqrt() as u64).clamp(2, MAX_ENTRIES).next_multiple_of(2);
        (entries, (entries + sums as u64) as f64 + distance / entries as f64)
    }

    pub(crate) fn new(entries: u64, reach: u64) -> Self {
        let mut points =
            std::iter::successors(Some(RistrettoPoint::default()), |own| Some(own + RISTRETTO_BASEPOINT_POINT));
        let mut all = Vec::with_capacity(entries as usize);
        while all.len() < entries as usize {
            let batch = Vec::from_iter(points.by_ref().take(BATCH.min(entries as usize - all.len())));
            all.extend(
                fingerprints(&batch).into_iter().zip(all.len() as u128..).map(|(own, at)| own << INDEX_BITS | at),
            );
        }
        all.sort_unstable();
        Self { entries: all, stride: RistrettoPoint::mul_base(&Scalar::from(entries)), reach }
    }

    /// `None` if any is out of reach. It is never tried with other noise, which would show something of the first.
    pub(crate) fn of(&self, points: &[RistrettoPoint]) -> Option<Vec<i64>> {
        let (size, mut found) = (self.entries.len() as i64, vec![0; points.len()]);
        let mut open = Vec::from_iter(points.iter().enumerate().map(|(at, own)| (at, [*own, own + self.stride])));
        for step in 0..=self.reach as i64 / size {
            let mut prints = fingerprints(&Vec::from_iter(open.iter().flat_map(|(_, both)| *both))).into_iter();
            open.retain_mut(|(at, [above, below])| {
                let logarithm = |(print, start): (Option<u128>, i64)| {
                    let at = self.entries.binary_search_by_key(&print?, |entry| entry >> INDEX_BITS).ok()?;
                    Some(start + (self.entries[at] % (1 << INDEX_BITS)) as i64)
                };
                let both = [(prints.next(), step * size), (prints.next(), -(step + 1) * size)];
                (*above, *below) = (*above - self.stride, *below + self.stride);
                both.into_iter().find_map(logarithm).map(|own| found[*at] = own).is_none()
            });
            if open.is_empty() {
                return Some(found);
            }
        }
        None
    }
}
