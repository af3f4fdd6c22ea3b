//! The encryption schemes on which a site without keys can compute, one to a module.
//!
//! Hot functions are `#[inline(never)]` and not generic: this crate is optimized in every profile, and an inlined copy
//! would be compiled as its caller is.

pub mod ashe;
mod bitmap;
mod cipher;
pub mod deterministic;
pub mod elgamal;
pub mod ids;
mod integer;
pub mod order;
pub mod paillier;
pub mod randomized;
pub mod search;
pub mod splashe;
pub mod stream;

/// What was read is nothing that the scheme could have written.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("damaged")]
pub struct Malformed;

/// The key of every test vector: the bytes 0 to 31.
#[cfg(test)]
fn vector_key() -> hadal_crypto::SchemeKey {
    hadal_crypto::SchemeKey::from_bytes(std::array::from_fn(|at| at as u8))
}
