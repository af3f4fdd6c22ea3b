//! A segment is three *parts* of one length, one for each party. It has the planes of an `oblivious` one, bit by bit.
//!
//! Each share has a seed. A plane is cut in thirds, and in third `t` share `t` is stored while the other two are what
//! their seeds give. So a party stores two seeds and two thirds, each masked by the seed that it lacks.

use std::ops::Range;

use hadal_crypto::{Digest, KEY_BYTES, SchemeKey, Sealed, SegmentKey};
use hadal_oblivious_site::{Layout, Plane};
use hadal_schemes::stream::Stream;

use crate::bit::Bit;
use crate::lane::Sharing;
use crate::party::PARTIES;
use crate::plane::{self, words_for};

const MAGIC: &[u8; 8] = b"hadal-s1";
const CHECKSUM_BYTES: usize = 4;
/// Of nothing, with all that comes before it as its context. Only the owner can check it.
const SEAL_BYTES: usize = 12 + 16;

/// Where things lie in each part of one segment.
#[derive(Clone)]
pub struct Parts {
    /// What a part begins with, before its party's number, its seeds and a checksum.
    lead: Vec<u8>,
    /// The words in a third of a plane.
    third: usize,
    pub bytes: usize,
}

/// What a party keeps of its part while it reads it.
pub(crate) struct Seeds([SchemeKey; 2]);

fn checked(bytes: &[u8]) -> Option<&[u8]> {
    let (content, checksum) = bytes.split_last_chunk()?;
    (crc32fast::hash(content) == u32::from_le_bytes(*checksum)).then_some(content)
}

fn pad(seed: &SchemeKey, plane: &Plane, bit: usize, words: usize) -> Vec<u64> {
    let mut pad = vec![0; words];
    Stream::keyed(seed, (plane.bits_before + bit) as u64).fill(&mut pad);
    pad
}

/// The `oblivious` head that a segment claims, from which its shape can be read.
pub fn head(segment: &[u8]) -> Option<&[u8]> {
    segment.strip_prefix(MAGIC)
}

impl Parts {
    pub fn of(layout: &Layout, context: &[u8]) -> Self {
        let rows = layout.planes().next().map_or(0, |plane| plane.rows);
        let mut parts = Self {
            lead: [MAGIC, &layout.head[..], context].concat(),
            third: words_for(rows).div_ceil(PARTIES),
            bytes: 0,
        };
        parts.bytes = layout.planes().last().map_or(parts.head_bytes(), |last| parts.range(last).end) + SEAL_BYTES;
        parts
    }

    pub(crate) fn head_bytes(&self) -> usize {
        self.lead.len() + 1 + 2 * KEY_BYTES + CHECKSUM_BYTES
    }

    pub fn range(&self, plane: &Plane) -> Range<usize> {
        let start = self.head_bytes() + 16 * self.third * plane.bits_before + CHECKSUM_BYTES * plane.number;
        start..start + 16 * self.third * plane.bits as usize + CHECKSUM_BYTES
    }

    fn third(&self, share: usize) -> Range<usize> {
        share % PARTIES * self.third..(share % PARTIES + 1) * self.third
    }

    /// The three parts, end to end. `planes` gives every row's word in each, in the layout's order.
    pub fn seal(&self, key: &SegmentKey, planes: &[(Plane, Vec<u64>)]) -> Vec<u8> {
        let seeds = [0, 1, 2].map(|share| key.seed(share));
        let close = |part: &mut Vec<u8>, start: usize| part.extend(crc32fast::hash(&part[start..]).to_le_bytes());
        let mut parts = [0, 1, 2].map(|party| {
            let mut part =
                [&self.lead[..], &[party as u8], seeds[party].expose(), seeds[(party + 1) % PARTIES].expose()].concat();
            close(&mut part, 0);
            part.reserve(self.bytes);
            part
        });
        for (plane, words) in planes {
            for (bit, mut stored) in
                plane::of_rows(words.len(), plane.bits as usize, |row| words[row]).into_iter().enumerate()
            {
                stored.resize(PARTIES * self.third, 0);
                for (share, seed) in seeds.iter().enumerate() {
                    let mut pad = pad(seed, plane, bit, stored.len());
                    pad[self.third(share)].fill(0);
                    Sharing::Boolean.mix(&mut stored, &pad, true);
                }
                for (party, part) in parts.iter_mut().enumerate() {
                    [party, party + 1].into_iter().for_each(|share| plane::write(&stored[self.third(share)], 8, part));
                }
            }
            parts.iter_mut().for_each(|part| close(part, self.range(plane).start));
        }
        parts.iter_mut().for_each(|part| part.extend(key.seal(part, &[]).0));
        parts.concat()
    }

    /// Whether all three parts are as the owner wrote them.
    pub fn is_sound(&self, key: &SegmentKey, segment: &[u8]) -> bool {
        let is_sound = |(party, part): (usize, &[u8])| {
            let (content, seal) = part.split_at(self.bytes - SEAL_BYTES);
            self.seeds(party, &part[..self.head_bytes()]).is_some() && key.open(content, &Sealed(seal.to_vec())).is_ok()
        };
        segment.len() == PARTIES * self.bytes && segment.chunks(self.bytes).enumerate().all(is_sound)
    }

    /// Of the party's own share and of its next. Where the two holders of each agree, the parts are of one table.
    pub fn digests(&self, layout: &Layout, party: usize, part: &[u8]) -> Option<[Digest; 2]> {
        let seeds = self.seeds(party, part.get(..self.head_bytes()).filter(|_| part.len() == self.bytes)?)?;
        let mut shares = seeds.0.map(|seed| seed.expose().to_vec());
        for plane in layout.planes() {
            let thirds = checked(&part[self.range(plane)])?.chunks(8 * self.third);
            thirds.enumerate().for_each(|(at, third)| shares[at % 2].extend_from_slice(third));
        }
        Some(shares.map(|share| Digest::of(&share)))
    }

    /// Every row's word in one plane of a sound segment.
    pub fn open(&self, segment: &[u8], plane: &Plane) -> Option<Vec<u64>> {
        let of = |party: usize| {
            let part = &segment[party * self.bytes..];
            self.shares(party, &self.seeds(party, &part[..self.head_bytes()])?, plane, &part[self.range(plane)])
        };
        let opened = of(0)?.into_iter().zip(of(1)?).map(|([mut sum, second], [_, third])| {
            [second, third].iter().for_each(|share| Sharing::Boolean.mix(&mut sum, share, true));
            sum
        });
        Some(plane::to_rows(&Vec::from_iter(opened), plane.rows))
    }

    /// `None` unless this is the head of that party's part of this segment.
    pub(crate) fn seeds(&self, party: usize, head: &[u8]) -> Option<Seeds> {
        let seeds = checked(head)?.strip_prefix(&self.lead[..])?.strip_prefix(&[party as u8])?;
        let ([own, next], []) = seeds.as_chunks() else { return None };
        Some(Seeds([own, next].map(|seed| SchemeKey::from_bytes(*seed))))
    }

    fn shares(&self, party: usize, seeds: &Seeds, plane: &Plane, stored: &[u8]) -> Option<Vec<[Vec<u64>; 2]>> {
        let bit = |(bit, stored): (usize, &[u8])| {
            [0, 1].map(|at| {
                let mut share = pad(&seeds.0[at], plane, bit, PARTIES * self.third);
                share[self.third(party + at)]
                    .copy_from_slice(&plane::read(&stored[8 * self.third * at..][..8 * self.third], 8));
                share.truncate(words_for(plane.rows));
                share
            })
        };
        let stored = checked(stored).filter(|_| stored.len() == self.range(plane).len())?;
        Some(stored.chunks(16 * self.third).enumerate().map(bit).collect())
    }

    pub(crate) fn bits(&self, party: usize, seeds: &Seeds, plane: &Plane, stored: &[u8]) -> Option<Vec<Bit>> {
        Some(self.shares(party, seeds, plane, stored)?.into_iter().map(Bit::of).collect())
    }
}
