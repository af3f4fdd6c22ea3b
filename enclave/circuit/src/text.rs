//! Text of a fixed width: its UTF-8 bytes from the top of the first word down, zeros after them, and its length.

use serde::{Deserialize, Serialize};

use crate::{Builder, ONE, Wire, ZERO};

/// A piece of a pattern for `LIKE`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Token {
    Byte(u8),
    /// A byte that is secret.
    Given,
    AnyCharacter,
    Anything,
}

pub(crate) struct Text {
    pub(crate) words: Vec<Wire>,
    pub(crate) length: Wire,
    pub(crate) width: usize,
}

impl Token {
    /// A state of the match is a bit of a word.
    pub const MAX_IN_PATTERN: usize = 63;
}

impl Text {
    /// The widest that is matched, cut or counted. Those take up to 200 gates for each byte.
    pub(crate) const MAX_READ: usize = 8 << 10;

    fn word(&self, at: usize) -> Wire {
        self.words.get(at).copied().unwrap_or(ZERO)
    }

    fn byte(&self, c: &Builder, at: usize) -> Wire {
        c.low(c.down(self.word(at / 8), 56 - 8 * (at % 8) as u32), 8)
    }

    fn has(&self, c: &Builder, at: usize) -> Wire {
        c.less(c.constant(at as u64), self.length)
    }

    /// Whether the byte is not the first of its character.
    fn continues(&self, c: &Builder, at: usize) -> Wire {
        c.is(c.down(self.byte(c, at), 6), 0b10)
    }

    pub(crate) fn characters(&self, c: &Builder) -> Wire {
        (0..self.width).fold(self.length, |count, at| c.subtract(count, self.continues(c, at)))
    }

    /// Follows every way of matching at once. Bit `n` says that the first `n` tokens, not counting `%`, have matched.
    pub(crate) fn like(&self, c: &Builder, pattern: &[Token], given: &[Wire]) -> Wire {
        let (mut last, mut open, mut any, mut after) = (0, 0, 0, [0u64; 256]);
        let mut hidden = 0u64;
        for token in pattern {
            last += u32::from(*token != Token::Anything);
            *match token {
                Token::Anything => &mut open,
                Token::AnyCharacter => &mut any,
                Token::Given => &mut hidden,
                Token::Byte(byte) => &mut after[usize::from(*byte)],
            } |= 1 << last;
        }
        let mut states = ONE;
        for at in 0..self.width {
            let (byte, continues) = (self.byte(c, at), self.continues(c, at));
            let named = (0..).zip(after).filter(|(_, states)| *states != 0);
            let allowed = named.fold(ZERO, |rest, (own, states)| c.select(c.is(byte, own), c.constant(states), rest));
            let secrets = (0..64).filter(|state| hidden >> state & 1 == 1).zip(given);
            let allowed = secrets.fold(allowed, |rest, (state, own)| c.or(rest, c.up(c.equal(byte, *own), state)));
            let moved = c.and(c.up(states, 1), c.or(allowed, c.select(continues, ZERO, c.constant(any))));
            let stayed = c.and(states, c.select(continues, c.constant(open | any), c.constant(open)));
            states = c.select(self.has(c, at), c.or(moved, stayed), states);
        }
        c.low(c.down(states, last), 1)
    }

    /// How many bytes its first characters take.
    fn bytes_of(&self, c: &Builder, characters: usize) -> Wire {
        let (mut begun, mut bytes) = (ZERO, ZERO);
        for at in 0..self.width.min(characters.saturating_mul(4)) {
            begun = c.add(begun, c.not(self.continues(c, at)));
            bytes = c.add(bytes, c.and(self.has(c, at), c.not(c.less(c.constant(characters as u64), begun))));
        }
        bytes
    }

    pub(crate) fn substring(&self, c: &Builder, skip: usize, count: Option<usize>) -> Self {
        let start = self.bytes_of(c, skip);
        let end = count.map_or(self.length, |count| self.bytes_of(c, skip.saturating_add(count)));
        let mut moved = Self { words: self.words.clone(), length: c.subtract(end, start), width: self.width };
        for bit in 3..c.bits(start) {
            let later = |at| c.select(c.low(c.down(start, bit), 1), moved.word(at + (1 << (bit - 3))), moved.word(at));
            moved.words = (0..self.words.len()).map(later).collect();
        }
        let width = self.width.saturating_sub(skip).min(count.map_or(usize::MAX, |count| count.saturating_mul(4)));
        let by = c.up(c.low(start, 3), 3);
        let word = |at: usize| {
            let carried = c.shift_right(moved.word(at + 1), c.subtract(c.constant(64), by));
            let kept = c.up(c.subtract(moved.length, c.constant(8 * at as u64)), 3);
            let mask = c.xor(c.shift_right(c.constant(u64::MAX), kept), c.constant(u64::MAX));
            c.select(moved.has(c, 8 * at), c.and(c.or(c.shift_left(moved.word(at), by), carried), mask), ZERO)
        };
        Self { words: (0..width.div_ceil(8)).map(word).collect(), length: moved.length, width }
    }
}
