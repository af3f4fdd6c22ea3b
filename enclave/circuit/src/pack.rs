//! Fields end to end in as few words as they take. The words are ordered as the fields are.

use crate::{Builder, Wire, ZERO, ones};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Field {
    pub wire: Wire,
    pub bits: u32,
    /// It is packed with its bits inverted, so that it sorts the other way.
    pub is_reversed: bool,
}

impl Field {
    pub fn new(wire: Wire, bits: u32) -> Self {
        Self { wire, bits, is_reversed: false }
    }

    pub fn reversed_if(self, is_reversed: bool) -> Self {
        Self { is_reversed, ..self }
    }

    fn turned(&self, c: &Builder, wire: Wire) -> Wire {
        c.xor(c.low(wire, self.bits), c.constant(if self.is_reversed { ones(self.bits) } else { 0 }))
    }
}

/// For each field: the word in which it begins, and how far below that word's top it ends.
fn places(fields: &[Field]) -> impl Iterator<Item = (&Field, usize, u32)> {
    fields.iter().scan(0, |start: &mut usize, field| {
        let place = (field, *start / 64, (*start % 64) as u32 + field.bits);
        *start += field.bits as usize;
        Some(place)
    })
}

pub fn pack(c: &Builder, fields: &[Field]) -> Vec<Wire> {
    let mut words = vec![ZERO; fields.iter().map(|field| field.bits as usize).sum::<usize>().div_ceil(64)];
    for (field, word, end) in places(fields).filter(|(field, ..)| field.bits > 0) {
        let wire = field.turned(c, field.wire);
        if end <= 64 {
            words[word] = c.or(words[word], c.up(wire, 64 - end));
        } else {
            words[word] = c.or(words[word], c.down(wire, end - 64));
            words[word + 1] = c.up(wire, 128 - end);
        }
    }
    words
}

/// The words may be on another builder than the fields were.
pub fn unpack(c: &Builder, words: &[Wire], fields: &[Field]) -> Vec<Wire> {
    let read = |(field, word, end): (&Field, usize, u32)| match end {
        _ if field.bits == 0 => ZERO,
        ..=64 => field.turned(c, c.down(words[word], 64 - end)),
        _ => field.turned(c, c.or(c.up(words[word], end - 64), c.down(words[word + 1], 128 - end))),
    };
    places(fields).map(read).collect()
}
