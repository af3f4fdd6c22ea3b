//! Chances as 64-bit thresholds. They are worked out in integers, so that their error is known and the same everywhere.

use ethnum::I256;

/// Bits after the point. The product of two such numbers still fits.
const POINT: u32 = 120;
/// e^−x is (e^(−x / 2^10))^(2^10). Each squaring doubles the error, which stays below 2^−100.
const HALVINGS: u32 = 10;
/// For x up to 64, the next term is below 2^−120.
const TERMS: u32 = 20;

/// 2^64 · p / (1 + p) rounded down, where p = e^(−numerator / denominator) and that fraction is at most 64.
pub(crate) fn threshold(numerator: u128, denominator: u128) -> u64 {
    let one = I256::ONE << POINT;
    let x = (I256::from(numerator) << (POINT - HALVINGS)) / I256::from(denominator);
    let series = (1..=TERMS).rev().fold(one, |rest, term| one - ((rest * x) >> POINT) / I256::from(term));
    let p = (0..HALVINGS).fold(series, |power, _| (power * power) >> POINT);
    ((p << 64u32) / (one + p)).as_u64()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are from Python's `decimal`, at 80 digits.
    #[test]
    fn thresholds_are_right_to_the_last_bit() {
        for (numerator, denominator, expected) in [
            (1, 10, 8762587358261559784),
            (1, 1, 4961093570831980853),
            (1, 1000000000, 9223372032243089789),
            (128, 10, 50927124483878),
            (44, 1, 1),
        ] {
            assert_eq!(threshold(numerator, denominator), expected);
        }
    }
}
