use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, AsArray, RecordBatch, UInt64Array};
use datafusion::arrow::datatypes::DataType;
use datafusion::common::HashMap;
use datafusion::error::Result;
use hadal_crypto::SchemeKey;
use hadal_plan::{Scheme, Target};
use hadal_schemes::ids::ROW_BITS;
use hadal_schemes::randomized::Randomized;
use serde::{Deserialize, Serialize};

use crate::{Cipher, PaillierKey, damaged};

/// What is made of one column of a site's answer.
#[derive(Clone, Serialize, Deserialize)]
pub enum Reading {
    Clear,
    Decrypt(Cipher),
    /// A randomized strand. `table` is a place among the stage's tables, and `row` the column of the rows' ids.
    Reveal {
        cipher: Cipher,
        table: usize,
        strand: usize,
        row: usize,
    },
    Sum(PaillierKey),
    /// From one deterministic key to another.
    Rekey {
        from: Cipher,
        to: Cipher,
    },
    /// From a product under ElGamal, which a site cannot add up.
    Product {
        factors: Vec<SchemeKey>,
        to: PaillierKey,
    },
}

impl Reading {
    /// The scheme that it decrypts.
    pub fn scheme(&self) -> Option<Scheme> {
        match self {
            Self::Clear => None,
            Self::Decrypt(cipher) | Self::Reveal { cipher, .. } | Self::Rekey { from: cipher, .. } => {
                Some(cipher.scheme)
            }
            Self::Sum(_) => Some(Scheme::Paillier),
            Self::Product { .. } => Some(Scheme::ElGamal),
        }
    }

    /// What a site may be sent of it. Of plaintext, that is only which rows match.
    pub fn target(&self) -> Option<Target> {
        match self {
            Self::Clear => None,
            Self::Decrypt(_) | Self::Reveal { .. } | Self::Sum(_) => Some(Target::Matches),
            Self::Rekey { .. } => Some(Target::Deterministic),
            Self::Product { .. } => Some(Target::Paillier),
        }
    }

    /// `key_of` gives a randomized strand's key in the segment at some position.
    pub fn apply(
        &self,
        batch: &RecordBatch,
        column: usize,
        to: &DataType,
        key_of: &dyn Fn(usize) -> Option<SchemeKey>,
    ) -> Result<ArrayRef> {
        let cells = batch.columns().get(column).ok_or_else(damaged)?;
        let under = |cipher: &Cipher| (*cells.data_type() == cipher.shape.arrow()).then_some(cells).ok_or_else(damaged);
        match self {
            Self::Clear => Ok(Arc::clone(cells)),
            Self::Decrypt(cipher) => cipher.decrypt(under(cipher)?),
            Self::Reveal { cipher, row, .. } => {
                let ids = batch.columns().get(*row).and_then(|ids| ids.as_primitive_opt()).ok_or_else(damaged)?;
                cipher.reveal(under(cipher)?, &runs(ids, key_of)?)
            }
            Self::Sum(key) => key.decrypt(cells, to),
            Self::Rekey { from, to } => to.encrypt(&from.decrypt(under(from)?)?),
            Self::Product { factors, to } => to.take_over(cells, factors),
        }
    }
}

/// Stretches of rows that share a segment.
fn runs(ids: &UInt64Array, key_of: &dyn Fn(usize) -> Option<SchemeKey>) -> Result<Vec<(Arc<Randomized>, Vec<u32>)>> {
    // A row with no id is NULL, whatever is made of it, and its table may have no segment.
    let key = |segment: usize| key_of(segment).or_else(|| (segment == 0).then(SchemeKey::generate)).ok_or_else(damaged);
    let (ids, mut ciphers): (Vec<_>, _) = (ids.iter().map(Option::unwrap_or_default).collect(), HashMap::new());
    let run = |ids: &[u64]| {
        let segment = (ids[0] >> ROW_BITS) as usize;
        if !ciphers.contains_key(&segment) {
            ciphers.insert(segment, Arc::new(Randomized::new(&key(segment)?)));
        }
        Ok((Arc::clone(&ciphers[&segment]), ids.iter().map(|id| (id % (1 << ROW_BITS)) as u32).collect()))
    };
    ids.chunk_by(|one, other| one >> ROW_BITS == other >> ROW_BITS).map(run).collect()
}
