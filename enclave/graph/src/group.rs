//! Ristretto points and scalars, as the protocols send and derive them.

use curve25519_dalek::ristretto::CompressedRistretto;
use curve25519_dalek::{RistrettoPoint, Scalar};
use sha3::Shake128;
use sha3::digest::{ExtendableOutput, Update, XofReader};
use zeroize::Zeroizing;

pub(crate) const POINT_BYTES: usize = 32;

/// As many bytes as are read, from a label and parts of fixed lengths.
pub(crate) struct Expansion(<Shake128 as ExtendableOutput>::Reader);

impl Expansion {
    pub(crate) fn of(label: &str, parts: &[&[u8]]) -> Self {
        Self(
            parts
                .iter()
                .fold(Shake128::default().chain(label).chain([0]), |hash, part| hash.chain(part))
                .finalize_xof(),
        )
    }

    pub(crate) fn next<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.read(&mut bytes);
        bytes
    }
}

pub(crate) fn secret() -> Zeroizing<Scalar> {
    Zeroizing::new(Scalar::from_bytes_mod_order_wide(&hadal_crypto::random()))
}

pub(crate) fn point(bytes: &[u8]) -> Option<RistrettoPoint> {
    CompressedRistretto::from_slice(bytes).ok()?.decompress()
}

pub(crate) fn points(bytes: &[u8]) -> Option<Vec<RistrettoPoint>> {
    bytes.chunks(POINT_BYTES).map(point).collect()
}

pub(crate) fn encoded(points: impl IntoIterator<Item = RistrettoPoint>) -> Vec<u8> {
    points.into_iter().flat_map(|point| point.compress().0).collect()
}

/// Encodes twice each of them, which takes one inversion for all.
pub(crate) fn doubled(points: &[RistrettoPoint]) -> Vec<u8> {
    RistrettoPoint::double_and_compress_batch(points).into_iter().flat_map(|point| point.0).collect()
}
