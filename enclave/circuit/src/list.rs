//! Looking a secret code up in a public table, by reading all of the table.

use crate::gate::bits_of;
use crate::{Builder, Wire, ZERO};

pub(crate) fn look_up(c: &Builder, code: Wire, table: &[u64]) -> Wire {
    if (0..).zip(table).all(|(at, entry)| at == *entry) {
        return code;
    }
    let bits = bits_of(table.iter().fold(1, |any, entry| any | entry)).next_power_of_two();
    let in_word = 64 / bits;
    let (word, within) = (c.down(code, in_word.ilog2()), c.low(code, in_word.ilog2()));
    let words = table
        .chunks(in_word as usize)
        .map(|entries| c.constant(entries.iter().rev().fold(0u64, |word, entry| word.unbounded_shl(bits) | entry)));
    let found = (0..).zip(words).fold(ZERO, |rest, (at, own)| c.select(c.is(word, at), own, rest));
    c.low(c.shift_right(found, c.up(within, bits.ilog2())), bits)
}
