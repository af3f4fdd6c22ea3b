//! A shuffle that no party knows: each pair in turn applies a permutation that the third does not have.

use crate::lane::{Lane, ranges};
use crate::party::{NEXT, PREVIOUS, Party, Plant};
use crate::plane;

impl Party {
    /// Also gives every row fresh shares.
    pub(crate) fn shuffle(&self, mut lanes: Vec<Lane>, rows: usize) -> Vec<Lane> {
        self.count(4 * rows * lanes.iter().map(Lane::width).sum::<usize>(), 2);
        if self.shuffle_in_place(&mut lanes, rows).is_none() {
            lanes.iter_mut().for_each(|lane| lane.shares = Default::default());
        }
        lanes
    }

    /// Two parties at a time hold one half of each secret, in their first share.
    fn shuffle_in_place(&self, lanes: &mut [Lane], rows: usize) -> Option<()> {
        let permute = |lanes: &mut [Lane], side: usize| {
            let mut order = Vec::from_iter(0..self.is_live().then_some(rows as u32)?);
            if !self.has(Plant::SkippedShuffle) {
                self.stream(side, |stream| stream.shuffle(&mut order))?;
            }
            lanes
                .iter_mut()
                .for_each(|lane| lane.shares[0] = order.iter().map(|row| lane.shares[0][*row as usize]).collect());
            Some(())
        };
        // Leaves the mask in the second share.
        let mask = |lanes: &mut [Lane], side: usize, is_added: bool| {
            lanes.iter_mut().try_for_each(|Lane { sharing, shares: [half, mask], .. }| {
                self.draw(side, mask).map(|()| sharing.mix(half, mask, is_added))
            })
        };
        let halves = |lanes: &[Lane]| {
            let mut bytes = Vec::new();
            lanes.iter().for_each(|lane| plane::write(&lane.shares[0], lane.width(), &mut bytes));
            bytes
        };
        let spans: Vec<_> = ranges(lanes.iter().map(|lane| rows * lane.width())).collect();
        let mut taken = vec![0; self.is_live().then(|| spans.last().map_or(0, |last| last.end))?];
        let each_taken = |lanes: &mut [Lane], taken: &[u8], put: &dyn Fn(&mut Lane, Vec<u64>)| {
            lanes
                .iter_mut()
                .zip(&spans)
                .for_each(|(lane, span)| put(lane, plane::read(&taken[span.clone()], lane.width())));
        };
        let replace = |lane: &mut Lane, words| lane.shares[0] = words;
        let add = |lane: &mut Lane, words: Vec<u64>| lane.sharing.mix(&mut lane.shares[0], &words, true);

        match self.number {
            0 => {
                lanes.iter_mut().for_each(|Lane { sharing, shares: [own, next], .. }| sharing.mix(own, next, true));
                permute(lanes, NEXT).and(mask(lanes, NEXT, true))?;
                self.exchange([&halves(lanes), &[]], [&mut [], &mut taken])?;
                each_taken(lanes, &taken, &replace);
                permute(lanes, PREVIOUS).and(mask(lanes, NEXT, false))?;
                self.exchange([&halves(lanes), &[]], [&mut taken, &mut []])?;
                each_taken(lanes, &taken, &add);
            }
            1 => {
                lanes.iter_mut().for_each(|lane| lane.shares.swap(0, 1));
                permute(lanes, PREVIOUS).and(mask(lanes, PREVIOUS, false))?;
                permute(lanes, NEXT).and(mask(lanes, NEXT, true))?;
                self.exchange([&halves(lanes), &[]], [&mut [], &mut []])?;
                for side in [PREVIOUS, NEXT] {
                    lanes.iter_mut().try_for_each(|lane| self.draw(side, &mut lane.shares[side]))?;
                }
            }
            _ => {
                self.exchange([&[], &[]], [&mut [], &mut taken])?;
                each_taken(lanes, &taken, &replace);
                permute(lanes, PREVIOUS).and(mask(lanes, PREVIOUS, false))?;
                permute(lanes, NEXT).and(mask(lanes, PREVIOUS, false))?;
                self.exchange([&[], &halves(lanes)], [&mut [], &mut taken])?;
                each_taken(lanes, &taken, &add);
                lanes.iter_mut().for_each(|lane| lane.shares.swap(0, 1));
            }
        }
        Some(())
    }
}
