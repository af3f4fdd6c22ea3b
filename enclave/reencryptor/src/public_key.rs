//! Columns under Paillier and ElGamal. Each value takes milliseconds, so they are spread over the cores.

use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};

use datafusion::arrow::array::{Array, ArrayRef, AsArray, BinaryViewArray};
use datafusion::arrow::datatypes::DataType;
use datafusion::error::Result;
use hadal_crypto::SchemeKey;
use hadal_schemes::elgamal;
use hadal_schemes::paillier::{PrivateKey, Randomness};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use zeroize::Zeroizing;

use crate::cells::{from_units, units};
use crate::{damaged, overflow};

/// A larger one may not fit its type, so the query runs again with wider types, and without Paillier.
const GREATEST_SUM: u128 = 10u128.pow(28);
/// For the whole process. The Gramine manifest counts on this.
const MAX_THREADS: usize = 16;

/// A private key, with randomness that was made ahead of need. It is only ever stored sealed.
#[derive(Clone)]
pub struct PaillierKey(Arc<(PrivateKey, Mutex<Vec<Randomness>>)>);

fn in_parallel<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let share =
        items.len().div_ceil(std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS)).max(1);
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            items.chunks(share).map(|own| scope.spawn(|| own.iter().map(&work).collect::<Vec<_>>())).collect();
        threads
            .into_iter()
            .flat_map(|own| own.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

/// NULL is stored as 0, as in any sum.
pub fn encrypt_elgamal(key: &SchemeKey, values: &dyn Array) -> ArrayRef {
    let key = elgamal::Key::new(key);
    Arc::new(BinaryViewArray::from_iter_values(in_parallel(&units(values), |unit| key.encrypt(*unit).to_bytes())))
}

impl PaillierKey {
    pub fn generate() -> Self {
        Self::new(PrivateKey::generate())
    }

    fn new(key: PrivateKey) -> Self {
        Self(Arc::new((key, Mutex::default())))
    }

    /// What a site needs to add.
    pub fn modulus(&self) -> Vec<u8> {
        self.0.0.public().to_bytes()
    }

    /// Does most of one later encryption's work, which depends on no value.
    pub(crate) fn prepare(&self) {
        let randomness = self.0.0.precompute();
        self.0.1.lock().unwrap_or_else(PoisonError::into_inner).push(randomness);
    }

    fn encrypt_unit(&self, unit: Option<i128>) -> Vec<u8> {
        let (key, prepared) = (&self.0.0, self.0.1.lock().unwrap_or_else(PoisonError::into_inner).pop());
        let randomness = prepared.unwrap_or_else(|| key.precompute());
        match unit {
            Some(unit) => key.public().encrypt(unit, randomness).to_bytes(),
            None => key.public().spoiled(randomness).to_bytes(),
        }
    }

    /// NULL is stored as 0, as in any sum.
    pub fn encrypt(&self, values: &dyn Array) -> ArrayRef {
        Arc::new(BinaryViewArray::from_iter_values(in_parallel(&units(values), |unit| self.encrypt_unit(Some(*unit)))))
    }

    /// A site's sums, each of which begins with the modulus.
    pub(crate) fn decrypt(&self, sums: &dyn Array, to: &DataType) -> Result<ArrayRef> {
        let (key, modulus) = (&self.0.0, self.modulus());
        let open = |sum: &Option<&[u8]>| {
            let Some(sum) = sum else { return Ok(0) };
            let cell = sum.strip_prefix(&modulus[..]).and_then(|cell| key.public().read(cell));
            key.decrypt(&cell.ok_or_else(damaged)?).filter(|sum| sum.unsigned_abs() < GREATEST_SUM).ok_or_else(overflow)
        };
        let cells: Vec<_> = sums.as_binary_opt::<i64>().ok_or_else(damaged)?.iter().collect();
        let units = in_parallel(&cells, open).into_iter().collect::<Result<Vec<_>>>()?;
        from_units(units.into_iter(), to, sums.nulls().cloned())
    }

    /// Products under ElGamal, anew under this key. Nothing is cached: a quicker answer would show a repeat. One that
    /// has overflowed spoils its sum, since to stop there would tell the site which it was.
    pub(crate) fn take_over(&self, products: &dyn Array, factors: &[SchemeKey]) -> Result<ArrayRef> {
        let keys: Vec<_> = factors.iter().map(elgamal::Key::new).collect();
        let convert = |cell: &[u8]| {
            let product = elgamal::Ciphertext::from_bytes(cell).ok_or_else(damaged)?;
            Ok(self.encrypt_unit(product.decrypt(&keys)))
        };
        let cells: Vec<_> = products.as_binary_view_opt().ok_or_else(damaged)?.iter().collect();
        let converted = in_parallel(&cells, |cell| cell.map(convert).transpose());
        Ok(Arc::new(converted.into_iter().collect::<Result<BinaryViewArray>>()?))
    }
}

impl Serialize for PaillierKey {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&Zeroizing::new(hex::encode(&*self.0.0.to_bytes())))
    }
}

impl<'de> Deserialize<'de> for PaillierKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let primes: Zeroizing<Vec<u8>> = Zeroizing::new(hex::deserialize(deserializer)?);
        PrivateKey::from_bytes(&primes).map(Self::new).ok_or_else(|| de::Error::custom("a key is damaged"))
    }
}
