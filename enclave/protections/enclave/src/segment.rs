//! Opening a segment: nothing in it is believed until its footer has been decrypted under its own key and place.

use bytes::Bytes;
use hadal_crypto::SegmentKey;
use hadal_protocol::Fault;
use object_store::path::Path;
use object_store::{GetOptions, GetRange, ObjectStore, ObjectStoreExt};
use parquet::encryption::decrypt::FileDecryptionProperties;
use parquet::errors::ParquetError;
use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{FooterTail, PageIndexPolicy, ParquetMetaData, ParquetMetaDataReader};

/// Most footers fit in one read of this size.
const USUAL_FOOTER_BYTES: u64 = 16 << 10;
const NONCE_AND_TAG_BYTES: usize = 12 + 16;

#[derive(Debug, thiserror::Error)]
pub enum SegmentError {
    #[error("missing")]
    Missing,
    #[error("not encrypted")]
    Plaintext,
    #[error("damaged, or not the one that belongs in its place")]
    Inauthentic,
    #[error("unreadable ({0})")]
    Storage(object_store::Error),
}

impl From<object_store::Error> for SegmentError {
    fn from(error: object_store::Error) -> Self {
        if matches!(error, object_store::Error::NotFound { .. }) { Self::Missing } else { Self::Storage(error) }
    }
}

impl SegmentError {
    pub fn of(self, table: &str) -> Fault {
        let outage = if let Self::Storage(error) = &self { hadal_runtime::outage(error) } else { None };
        outage.map_or_else(|| Fault::Segment { table: table.to_owned(), state: self.to_string() }, Fault::Storage)
    }
}

fn footer_tail(tail: &[u8]) -> Result<FooterTail, SegmentError> {
    tail.last_chunk().and_then(|last| FooterTail::try_new(last).ok()).ok_or(SegmentError::Inauthentic)
}

/// Opens the footer in `tail`, the last bytes of a segment of `size` bytes.
pub fn open_footer(
    tail: &Bytes,
    size: u64,
    key: &SegmentKey,
    context: Vec<u8>,
) -> Result<ParquetMetaData, SegmentError> {
    // Parquet would take a plaintext file even when given a key. This looks at the very bytes that it will parse.
    if !footer_tail(tail)?.is_encrypted_footer() {
        return Err(SegmentError::Plaintext);
    }
    let parse = || {
        let decryption = FileDecryptionProperties::builder(key.expose().to_vec()).with_aad_prefix(context).build()?;
        let mut reader = ParquetMetaDataReader::new()
            .with_page_index_policy(PageIndexPolicy::Skip)
            .with_decryption_properties(Some(decryption));
        reader.try_parse_sized(tail, size)?;
        reader.finish()
    };
    // Parquet panics on a ciphertext that is shorter than its nonce.
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(parse))
        .ok()
        .and_then(Result::ok)
        .ok_or(SegmentError::Inauthentic)
}

/// A column chunk is a row of encrypted modules, each after its length. Parquet believes those lengths before it has
/// authenticated anything: a short one makes it panic, and a long one allocate gigabytes.
pub fn check_chunk(mut chunk: &[u8]) -> Result<(), ParquetError> {
    while !chunk.is_empty() {
        let module = chunk.split_first_chunk().map(|(length, rest)| (u32::from_le_bytes(*length) as usize, rest));
        let rest =
            module.filter(|(length, _)| *length >= NONCE_AND_TAG_BYTES).and_then(|(length, rest)| rest.get(length..));
        chunk = rest.ok_or_else(|| ParquetError::General("a page's length is damaged".to_owned()))?;
    }
    Ok(())
}

pub(crate) async fn fetch_footer(
    store: &dyn ObjectStore,
    path: &Path,
    size: u64,
    key: &SegmentKey,
    context: Vec<u8>,
) -> Result<ParquetMetaData, SegmentError> {
    let suffix = GetOptions { range: Some(GetRange::Suffix(USUAL_FOOTER_BYTES)), ..Default::default() };
    let found = store.get_opts(path, suffix).await?;
    let (stored, mut tail) = (found.meta.size, found.bytes().await?);
    let needed = footer_tail(&tail)?.metadata_length() + FOOTER_SIZE;
    if needed > tail.len() && stored == size {
        tail = store.get_range(path, stored.saturating_sub(needed as u64)..stored).await?;
    }
    let footer = open_footer(&tail, stored, key, context)?;
    if stored == size { Ok(footer) } else { Err(SegmentError::Inauthentic) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn module(claimed: u32, bytes: usize) -> Vec<u8> {
        [claimed.to_le_bytes().to_vec(), vec![0; bytes]].concat()
    }

    #[test]
    fn a_chunk_is_whole_modules_that_each_hold_a_nonce_and_a_tag() {
        let (first, second) = (module(28, 28), module(100, 100));
        let chunk = [&first[..], &second].concat();
        for end in 0..=chunk.len() {
            assert_eq!(check_chunk(&chunk[..end]).is_ok(), [0, first.len(), chunk.len()].contains(&end), "{end}");
        }
        for damaged in [module(0, 0), module(27, 27), module(29, 28), module(28, 29), module(u32::MAX, 28)] {
            assert!(check_chunk(&damaged).is_err());
            assert!(check_chunk(&[&chunk[..], &damaged].concat()).is_err());
        }
    }
}
