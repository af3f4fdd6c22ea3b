//! Cuts rows into segments, seals them on all cores, and sends them in order.

use std::num::NonZero;

use datafusion::arrow::array::RecordBatch;
use futures::stream::{self, Stream, StreamExt, TryStreamExt};
use hadal_crypto::{SegmentKey, TableKey};
use hadal_plan::{Protection, SegmentId, TableId};
use hadal_protocol::{Description, Manifest, PIECE_BYTES, Request, SegmentEntry};
use hadal_workspace::now_ms;

use crate::connection::Connection;
use crate::{Change, ClientError, SiteError, Table};

const MAX_SEALING_AT_ONCE: usize = 4;
/// Cuts a segment short when its rows are far wider than usual.
const MAX_SEGMENT_BYTES: usize = 256 << 20;

/// Where new rows go.
pub enum Upload {
    /// They are the whole table, whether or not there was one of that name.
    Whole {
        description: Description,
        protection: Protection,
    },
    Append(Box<Table>),
}

impl Change {
    /// Returns the table's next version. Nothing has changed until it is put and committed.
    pub async fn upload(
        &mut self,
        upload: Upload,
        rows: impl Stream<Item = RecordBatch> + Send + Unpin,
    ) -> Result<Table, ClientError> {
        let (description, protection, previous, mut segments) = match upload {
            Upload::Append(table) => {
                (table.description(), table.facts.protection, Some((*table).clone()), table.manifest.segments)
            }
            Upload::Whole { description, protection } => {
                let previous =
                    self.existing(&description.name).filter(|old| old.facts.site == description.site).cloned();
                (description, protection, previous, Vec::new())
            }
        };
        let (id, table_key) = previous
            .as_ref()
            .map_or_else(|| (TableId::generate(), TableKey::generate()), |old| (old.facts.id, old.key.clone()));
        let first_place = segments.last().map_or(0, |segment| segment.place + 1);
        let (protector, site) = (self.client.protector(protection)?, &description.site);
        let mut connection = self.client.connect(site).await?;
        if let Some(previous) = &previous {
            // The site refuses this if it has a later version, so an old copy of a workspace cannot fork a table.
            let publish = Request::Publish { manifest: previous.signed.clone() };
            connection.request(&publish).await.map_err(|cause| cause.at(site))?;
        }

        let seal = |(number, rows): (usize, Vec<RecordBatch>)| {
            let (segment, place, key, policy) = (
                SegmentId::generate(),
                first_place + number as u64,
                SegmentKey::generate(),
                description.policy.clone(),
            );
            let context = SegmentEntry::context(id, segment, place);
            let count = rows.iter().map(|batch| batch.num_rows() as u64).sum();
            let entry =
                SegmentEntry { id: segment, place, rows: count, bytes: 0, key: table_key.wrap_key(&key, &context) };
            let sealing = tokio::task::spawn_blocking(move || protector.seal(&policy, rows, &key, context));
            async move {
                let sealed = sealing.await.map_err(|error| ClientError::Query(error.to_string()))??;
                Ok::<_, ClientError>((SegmentEntry { bytes: sealed.len() as u64, ..entry }, sealed))
            }
        };
        let at_once = std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_SEALING_AT_ONCE);
        let mut sealed =
            cut(rows, protector.segment_rows(&description.policy)).enumerate().map(seal).buffered(at_once).boxed();
        while let Some((entry, bytes)) = sealed.try_next().await? {
            self.sent.push((site.clone(), id, entry.id));
            send(&mut connection, id, &entry, &bytes).await.map_err(|cause| cause.at(site))?;
            segments.push(entry);
        }
        drop(sealed);
        self.client.put_back(site, connection);

        let previous = previous.map(|old| (old.manifest.version, old.facts.manifest));
        let manifest = Manifest::new(id, previous, protection, &description, segments, &table_key);
        let signed = manifest.sign(self.client.workspace.identity());
        Ok(Table {
            facts: manifest.facts(signed.digest(), description),
            manifest,
            updated_at: now_ms(),
            signed,
            key: table_key,
        })
    }
}

fn cut(rows: impl Stream<Item = RecordBatch> + Unpin, full: usize) -> impl Stream<Item = Vec<RecordBatch>> {
    stream::unfold((rows.fuse(), None), move |(mut rows, mut left_over): (_, Option<RecordBatch>)| async move {
        let (mut segment, mut count, mut bytes) = (Vec::new(), 0, 0);
        while count < full && bytes < MAX_SEGMENT_BYTES {
            let Some(batch) = (if left_over.is_some() { left_over.take() } else { rows.next().await }) else { break };
            let taken = batch.num_rows().min(full - count);
            left_over = (taken < batch.num_rows()).then(|| batch.slice(taken, batch.num_rows() - taken));
            (count, bytes) = (count + taken, bytes + batch.get_array_memory_size());
            segment.push(batch.slice(0, taken));
        }
        (count > 0).then_some((segment, (rows, left_over)))
    })
}

async fn send(
    connection: &mut Connection,
    table: TableId,
    entry: &SegmentEntry,
    bytes: &[u8],
) -> Result<(), SiteError> {
    connection.send(&Request::Put { table, segment: entry.id, bytes: entry.bytes }, &[]).await?;
    for piece in bytes.chunks(PIECE_BYTES) {
        connection.send(&Request::Piece, piece).await?;
    }
    connection.done().await
}
