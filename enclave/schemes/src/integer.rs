//! The way back from the public-key schemes' big integers.

use crypto_bigint::BoxedUint;

/// `None` if it does not fit. `magnitude` has a precision of at least 128 bits.
pub(crate) fn signed(magnitude: &BoxedUint, negative: bool) -> Option<i128> {
    if magnitude.bit_width() > 128 {
        return None;
    }
    let magnitude = u128::from_le_bytes(*magnitude.to_le_bytes().first_chunk()?);
    if negative { 0i128.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
}
