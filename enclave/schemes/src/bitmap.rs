//! The answers of a site's tests: one bit a row, lowest first.

/// Packs at most 64 answers. They pass through bytes because a loop that shifts each into place does not vectorize.
#[inline(always)]
pub(crate) fn pack(answers: impl Iterator<Item = bool>) -> u64 {
    /// Multiplying by this moves the lowest bit of byte `i` to bit 56 + `i`.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut bytes = [0; 64];
    bytes.iter_mut().zip(answers).for_each(|(byte, answer)| *byte = u8::from(answer));
    let eights = bytes.as_chunks().0.iter().rev();
    eights.fold(0, |word, eight| word << 8 | u64::from_le_bytes(*eight).wrapping_mul(GATHER) >> 56)
}

#[cfg(test)]
pub(crate) fn ones(bitmap: &[u64]) -> Vec<usize> {
    (0..bitmap.len() * 64).filter(|at| bitmap[at / 64] >> (at % 64) & 1 == 1).collect()
}
