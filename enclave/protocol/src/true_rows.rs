//! How many of each padded segment's rows are real.

use hadal_crypto::{Inauthentic, Sealed, SegmentKey, TableKey};
use hadal_plan::TableId;
use serde::{Deserialize, Serialize};

use crate::SegmentEntry;

/// Eight bytes for each count, so that the description's length shows nothing. They have a key of their own, which no
/// worker is sent: it would parse them with branches.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrueRows {
    key: Sealed,
    counts: Sealed,
}

fn context(table: TableId) -> Vec<u8> {
    [&table.0[..], b"rows"].concat()
}

impl TrueRows {
    /// Takes the true counts out of the entries, and leaves the padded ones. `None` if no entry has a shape.
    pub fn take(segments: &mut [SegmentEntry], table: TableId, table_key: &TableKey) -> Option<Self> {
        segments.iter().find(|segment| segment.shape.is_some())?;
        let counts: Vec<_> = segments.iter().flat_map(|segment| segment.rows.to_be_bytes()).collect();
        segments.iter_mut().for_each(|segment| segment.rows = segment.padded_rows());
        let (key, context) = (SegmentKey::generate(), context(table));
        Some(Self { counts: key.seal(&context, &counts), key: table_key.wrap_key(&key, &context) })
    }

    pub fn put_back(
        &self,
        segments: &mut [SegmentEntry],
        table: TableId,
        table_key: &TableKey,
    ) -> Result<(), Inauthentic> {
        let context = context(table);
        let counts = table_key.unwrap_key(&self.key, &context)?.open(&context, &self.counts)?;
        let (counts, []) = counts.as_chunks() else { return Err(Inauthentic) };
        // The owner may be another workspace, and only the padded counts were checked with its manifest.
        let fits = |(segment, count): (&SegmentEntry, &[u8; 8])| u64::from_be_bytes(*count) <= segment.rows;
        if counts.len() != segments.len() || !segments.iter().zip(counts).all(fits) {
            return Err(Inauthentic);
        }
        segments.iter_mut().zip(counts).for_each(|(segment, count)| segment.rows = u64::from_be_bytes(*count));
        Ok(())
    }
}
