//! What the holder of a strand's key does with it under `ciphertext`. That is the analyst's machine, and for one
//! conversion at a time, an enclave that re-encrypts for a site.

pub mod cells;
mod cipher;
mod converter;
mod list;
mod public_key;
mod reading;

pub use cipher::Cipher;
pub use converter::{Converter, Instructions};
pub use hadal_ciphertext_site::{damaged, overflow};
pub use list::List;
pub use public_key::{PaillierKey, encrypt_elgamal};
pub use reading::Reading;
