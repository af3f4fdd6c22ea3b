//! Cuts rows into segments, seals them on all cores, and sends them in order.

use datafusion::arrow::array::RecordBatch;
use datafusion::error::DataFusionError;
use futures::stream::{self, Stream, StreamExt, TryStreamExt};
use hadal_crypto::SegmentKey;
use hadal_plan::{SegmentId, SegmentShape, TableId};
use hadal_protocol::{PIECE_BYTES, Request, SegmentEntry};
use hadal_workspace::Sent;

use crate::connection::Connection;
use crate::{Change, ClientError, Draft, SiteError};

const MAX_SEALING_AT_ONCE: usize = 4;
/// Cuts a segment short when its rows are far wider than usual.
const MAX_SEGMENT_BYTES: usize = 256 << 20;

impl Change {
    /// Returns the new segments, which are the caller's to put in the draft. Any that it leaves out are discarded.
    pub async fn upload(
        &self,
        draft: &mut Draft,
        rows: impl Stream<Item = RecordBatch> + Send + Unpin,
    ) -> Result<Vec<SegmentEntry>, ClientError> {
        self.seal_rows(draft, rows, true).await
    }

    /// Fails as an upload would, but the site is sent no rows. The draft must not be queried or committed.
    pub async fn rehearse(
        &self,
        draft: &mut Draft,
        rows: impl Stream<Item = RecordBatch> + Send + Unpin,
    ) -> Result<Vec<SegmentEntry>, ClientError> {
        self.seal_rows(draft, rows, false).await
    }

    async fn seal_rows(
        &self,
        draft: &mut Draft,
        rows: impl Stream<Item = RecordBatch> + Send + Unpin,
        is_sent: bool,
    ) -> Result<Vec<SegmentEntry>, ClientError> {
        let Draft { id, ref site, ref policy, ref design, key: ref table_key, next_place: first_place, .. } = *draft;
        let (protector, mut segments) = (self.client.protector(draft.protection)?, Vec::new());
        self.client.restrictions().check_protection(draft.protection)?;
        self.client.restrictions().check_policy(policy)?;
        self.client.take_seats(&self.client.site(site)?)?;
        draft.facts().check_storage(protector.leakage()).map_err(|refusal| ClientError::Query(refusal.to_string()))?;
        let mut connections = self.client.connect_all(site, protector.leakage().parties()).await?;
        if protector.leakage().needs_keys() {
            // Its segments could never be queried there.
            connections[0].claims().map_err(|cause| cause.at(site))?;
        }
        if is_sent {
            self.client.disclose(&[self.client.of_storage(&draft.facts())?])?;
        }
        let seal = |(number, rows): (usize, Result<Vec<RecordBatch>, DataFusionError>)| {
            let (segment, place, key, policy) =
                (SegmentId::generate(), first_place + number as u64, SegmentKey::generate(), policy.clone());
            let context = SegmentEntry::context(id, segment, place);
            let (wrapped, design) = (table_key.wrap_key(&key, &context), design.clone());
            let sealing = tokio::task::spawn_blocking(move || {
                let rows = rows?;
                let count = rows.iter().map(|batch| batch.num_rows() as u64).sum();
                let shape = protector.shape(&policy, &rows)?.map(|shape| SegmentShape { run: first_place, ..shape });
                let sealed = protector.seal(&policy, design.as_deref(), rows, &key, context)?;
                let bytes = sealed.len() as u64;
                Ok::<_, ClientError>((
                    SegmentEntry { id: segment, place, rows: count, bytes, key: wrapped, shape },
                    sealed,
                ))
            });
            async move { sealing.await.map_err(|error| ClientError::Query(error.to_string()))? }
        };
        let at_once = crate::run::cores().min(MAX_SEALING_AT_ONCE);
        let order = protector.stored_order(policy);
        let rows = self.client.sorted(rows, policy.schema(), &order)?;
        // A cut that went by bytes would show how long the values are.
        let most_bytes = if protector.leakage().is_padded() { usize::MAX } else { MAX_SEGMENT_BYTES };
        let mut sealed =
            cut(rows, protector.segment_rows(policy), most_bytes).enumerate().map(seal).buffered(at_once).boxed();
        while let Some((entry, bytes)) = sealed.try_next().await? {
            if segments.is_empty() && !order.is_empty() {
                // The sort may have taken longer than a worker waits.
                self.client.put_back_all(site, connections);
                connections = self.client.connect_all(site, protector.leakage().parties()).await?;
            }
            if is_sent {
                let sent = Sent { site: site.clone(), table: id, segment: entry.id };
                self.client.workspace.write(|catalog| catalog.put(&sent))?;
                send(&mut connections, id, &entry, &bytes, false).await?;
            }
            segments.push(entry);
        }
        drop(sealed);
        self.client.put_back_all(site, connections);
        draft.next_place += segments.len() as u64;
        Ok(segments)
    }
}

fn cut<E>(
    rows: impl Stream<Item = Result<RecordBatch, E>> + Unpin,
    full: usize,
    most_bytes: usize,
) -> impl Stream<Item = Result<Vec<RecordBatch>, E>> {
    stream::try_unfold((rows.fuse(), None), move |(mut rows, mut left_over): (_, Option<RecordBatch>)| async move {
        let (mut segment, mut count, mut bytes) = (Vec::new(), 0, 0);
        while count < full && bytes < most_bytes {
            let Some(batch) = (if left_over.is_some() { left_over.take() } else { rows.try_next().await? }) else {
                break;
            };
            let taken = batch.num_rows().min(full - count);
            left_over = (taken < batch.num_rows()).then(|| batch.slice(taken, batch.num_rows() - taken));
            (count, bytes) = (count + taken, bytes + batch.get_array_memory_size());
            segment.push(batch.slice(0, taken));
        }
        Ok((count > 0).then_some((segment, (rows, left_over))))
    })
}

/// Each worker is sent an equal part of the bytes.
pub(crate) async fn send(
    connections: &mut [Connection],
    table: TableId,
    entry: &SegmentEntry,
    bytes: &[u8],
    may_replace: bool,
) -> Result<(), ClientError> {
    let put = async |connection: &mut Connection, part: &[u8]| {
        connection.send(&Request::Put { table, segment: entry.id, bytes: part.len() as u64, may_replace }, &[]).await?;
        for piece in part.chunks(PIECE_BYTES) {
            connection.send(&Request::Piece, piece).await?;
        }
        connection.done().await
    };
    let parts = bytes.chunks(bytes.len().div_ceil(connections.len()).max(1));
    let mut sending = Vec::new();
    for (connection, part) in connections.iter_mut().zip(parts) {
        sending.push(async { put(connection, part).await.map_err(|cause: SiteError| cause.at(&connection.label)) });
    }
    futures::future::try_join_all(sending).await.map(drop)
}
