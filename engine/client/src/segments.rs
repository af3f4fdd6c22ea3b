//! Fetching a segment and opening it here. No key leaves for this.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::{Bytes, BytesMut};
use datafusion::arrow::array::RecordBatch;
use hadal_planner::Inspection;
use hadal_protocol::{Fault, PIECE_BYTES, Request, SegmentEntry};

use crate::upload::send;
use crate::{Client, ClientError, SiteError, Table};

fn fault(table: &Table, state: &str, place: &str) -> ClientError {
    SiteError::Fault(Fault::Segment { table: table.logged.name.clone(), state: state.to_owned() }).at(place)
}

impl Client {
    pub fn parties_of(&self, table: &Table) -> Result<usize, ClientError> {
        Ok(self.protector(table.facts.protection)?.leakage().parties())
    }

    /// The bytes as the site holds them: each worker's part, end to end.
    pub async fn download(&self, table: &Table, entry: &SegmentEntry) -> Result<Bytes, ClientError> {
        let (site, parties, mut stored) = (&table.facts.site, self.parties_of(table)?, BytesMut::new());
        for mut connection in self.connect_all(site, parties).await? {
            let (label, bytes, before) = (connection.label.clone(), entry.bytes / parties as u64, stored.len());
            // One byte more than there should be, so that a longer file shows.
            for offset in (0..=bytes).step_by(PIECE_BYTES) {
                let (owner, length) = (self.owner_of(table), PIECE_BYTES as u64);
                let request = Request::Read { owner, table: table.facts.id, segment: entry.id, offset, length };
                connection.send(&request, &[]).await.map_err(|cause| cause.at(&label))?;
                match connection.piece().await {
                    Ok(piece) => stored.extend_from_slice(&piece.unwrap_or_default()),
                    Err(SiteError::Fault(Fault::Segment { state, .. })) => return Err(fault(table, &state, &label)),
                    Err(cause) => return Err(cause.at(&label)),
                }
            }
            self.put_back(site, connection);
            if (stored.len() - before) as u64 != bytes {
                return Err(fault(table, "damaged: it has the wrong length", &label));
            }
        }
        Ok(stored.freeze())
    }

    /// Up to `rows` of the stored bytes' rows, each of them authenticated.
    pub async fn inspect(
        &self,
        table: &Table,
        entry: &SegmentEntry,
        stored: Bytes,
        rows: usize,
    ) -> Result<Inspection, ClientError> {
        let context = SegmentEntry::context(table.facts.id, entry.id, entry.place);
        let key = table.key.unwrap_key(&entry.key, &context).map_err(|_| self.workspace.damaged())?;
        let (protector, facts) = (self.protector(table.facts.protection)?, table.facts.clone());
        let inspect = move || {
            catch_unwind(AssertUnwindSafe(|| {
                protector.inspect(&facts.policy, facts.design.as_deref(), stored, &key, context, rows).ok()
            }))
        };
        let inspection = tokio::task::spawn_blocking(inspect).await.ok().and_then(Result::ok).flatten();
        let count = |inspection: &Inspection| inspection.rows.iter().map(RecordBatch::num_rows).sum::<usize>();
        inspection
            .filter(|inspection| count(inspection) == rows.min(entry.rows as usize))
            .ok_or_else(|| fault(table, "damaged", &table.facts.site))
    }

    pub async fn rows_of(&self, table: &Table, entry: &SegmentEntry) -> Result<Vec<RecordBatch>, ClientError> {
        Ok(self.inspect(table, entry, self.download(table, entry).await?, usize::MAX).await?.rows)
    }

    /// Puts a sound copy of a segment in the place of one that is missing or damaged.
    pub async fn put_back_segment(
        &self,
        table: &Table,
        entry: &SegmentEntry,
        stored: Bytes,
    ) -> Result<(), ClientError> {
        self.inspect(table.owned()?, entry, stored.clone(), usize::MAX).await?;
        self.take_seats(&self.site(&table.facts.site)?)?;
        let mut connections = self.connect_all(&table.facts.site, self.parties_of(table)?).await?;
        send(&mut connections, table.facts.id, entry, &stored, true).await?;
        self.put_back_all(&table.facts.site, connections);
        Ok(())
    }
}
