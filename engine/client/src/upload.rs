//! Cuts rows into segments, seals them on all cores, and sends them in order.

use datafusion::arrow::array::RecordBatch;
use futures::stream::{self, Stream, StreamExt, TryStreamExt};
use hadal_crypto::SegmentKey;
use hadal_plan::{SegmentId, TableId};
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
        let Draft { id, ref site, ref policy, ref design, key: ref table_key, next_place: first_place, .. } = *draft;
        let (protector, mut segments) = (self.client.protector(draft.protection)?, Vec::new());
        draft.facts().check_storage(protector.leakage()).map_err(|refusal| ClientError::Query(refusal.to_string()))?;
        let mut connection = self.client.connect(site).await?;
        if protector.leakage().needs_keys() {
            // Its segments could never be queried there.
            connection.claims().map_err(|cause| cause.at(site))?;
        }
        let seal = |(number, rows): (usize, Vec<RecordBatch>)| {
            let (segment, place, key, policy) =
                (SegmentId::generate(), first_place + number as u64, SegmentKey::generate(), policy.clone());
            let context = SegmentEntry::context(id, segment, place);
            let count = rows.iter().map(|batch| batch.num_rows() as u64).sum();
            let entry =
                SegmentEntry { id: segment, place, rows: count, bytes: 0, key: table_key.wrap_key(&key, &context) };
            let design = design.clone();
            let sealing =
                tokio::task::spawn_blocking(move || protector.seal(&policy, design.as_deref(), rows, &key, context));
            async move {
                let sealed = sealing.await.map_err(|error| ClientError::Query(error.to_string()))??;
                Ok::<_, ClientError>((SegmentEntry { bytes: sealed.len() as u64, ..entry }, sealed))
            }
        };
        let at_once = crate::run::cores().min(MAX_SEALING_AT_ONCE);
        let mut sealed = cut(rows, protector.segment_rows(policy)).enumerate().map(seal).buffered(at_once).boxed();
        while let Some((entry, bytes)) = sealed.try_next().await? {
            self.client
                .workspace
                .write(|catalog| catalog.put(&Sent { site: site.clone(), table: id, segment: entry.id }))?;
            send(&mut connection, id, &entry, &bytes, false).await.map_err(|cause| cause.at(site))?;
            segments.push(entry);
        }
        drop(sealed);
        self.client.put_back(site, connection);
        draft.next_place += segments.len() as u64;
        Ok(segments)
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

pub(crate) async fn send(
    connection: &mut Connection,
    table: TableId,
    entry: &SegmentEntry,
    bytes: &[u8],
    may_replace: bool,
) -> Result<(), SiteError> {
    connection.send(&Request::Put { table, segment: entry.id, bytes: entry.bytes, may_replace }, &[]).await?;
    for piece in bytes.chunks(PIECE_BYTES) {
        connection.send(&Request::Piece, piece).await?;
    }
    connection.done().await
}
