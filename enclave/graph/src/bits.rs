//! Bits in the three forms that they take: one to a `bool`, sliced across a word's lanes, and packed for the wire.

pub(crate) fn of_number(number: u64, width: usize) -> impl Iterator<Item = bool> {
    (0..width).map(move |bit| number >> bit & 1 == 1)
}

pub(crate) fn number(bits: &[bool]) -> u64 {
    bits.iter().rev().fold(0, |number, bit| number << 1 | u64::from(*bit))
}

/// Word n has bit n of each row, in the row's own lane.
pub(crate) fn sliced(rows: &[Vec<bool>]) -> Vec<u64> {
    let word = |at: usize| rows.iter().rev().fold(0, |word, row| word << 1 | u64::from(row[at]));
    (0..rows.first().map_or(0, Vec::len)).map(word).collect()
}

pub(crate) fn lane(words: &[u64], lane: usize) -> Vec<bool> {
    words.iter().map(|word| word >> lane & 1 == 1).collect()
}

/// The low `lanes` bits of each word.
pub(crate) fn packed(words: impl IntoIterator<Item = u64>, lanes: usize) -> Vec<u8> {
    let (mut bytes, mut waiting, mut count) = (Vec::new(), 0u128, 0);
    for word in words {
        waiting |= u128::from(word & mask(lanes)) << count;
        count += lanes;
        while count >= 8 {
            bytes.push(waiting as u8);
            (waiting, count) = (waiting >> 8, count - 8);
        }
    }
    bytes.extend((count > 0).then_some(waiting as u8));
    bytes
}

pub(crate) fn unpacked(bytes: &[u8], lanes: usize) -> impl Iterator<Item = u64> {
    let (mut bytes, mut waiting, mut count) = (bytes.iter(), 0u128, 0);
    std::iter::from_fn(move || {
        while count < lanes {
            waiting |= u128::from(*bytes.next()?) << count;
            count += 8;
        }
        let word = waiting as u64 & mask(lanes);
        (waiting, count) = (waiting >> lanes, count - lanes);
        Some(word)
    })
}

pub(crate) fn mask(lanes: usize) -> u64 {
    u64::MAX >> (64 - lanes)
}

pub(crate) fn to_bytes(bits: &[bool]) -> Vec<u8> {
    packed(bits.iter().map(|bit| u64::from(*bit)), 1)
}

pub(crate) fn from_bytes(bytes: &[u8], count: usize) -> Vec<bool> {
    unpacked(bytes, 1).take(count).map(|bit| bit == 1).collect()
}

pub(crate) fn xor_into(bytes: &mut [u8], other: &[u8]) {
    bytes.iter_mut().zip(other).for_each(|(byte, other)| *byte ^= other);
}

pub(crate) fn random(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    hadal_crypto::fill(&mut bytes);
    bytes
}

/// Shares whose XOR is the secret. All but any one of them are uniform.
pub(crate) fn split(mut secret: Vec<u8>, count: usize) -> Vec<Vec<u8>> {
    let mut shares = Vec::from_iter((1..count).map(|_| random(secret.len())));
    shares.iter().for_each(|share| xor_into(&mut secret, share));
    shares.push(secret);
    shares
}
