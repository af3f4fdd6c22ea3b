//! The workspace's copy of its worker's audit log. A worker that has lost entries, and with them debits, gets them back.

use std::collections::HashSet;

use hadal_agreement::{Entry, Event, Mandate, Report, Statement};
use hadal_crypto::Digest;
use hadal_workspace::AuditRecord;

use super::Collaboration;
use super::mandate::Delegate;
use crate::{Client, ClientError, SiteError};

/// So that each call fits in a frame.
const RECOVERED_AT_ONCE: usize = 500;

/// The entry from which a report must begin: the copy's last, by which it shows that it continues the copy.
pub(super) fn anchor(collaboration: &Collaboration) -> u64 {
    collaboration.record.entries.saturating_sub(1)
}

/// Of the entry as it was first logged.
fn first_digest(statement: &Statement<Entry>) -> Digest {
    match statement.open().map(|entry| entry.event) {
        Some(Event::Recovered(lost)) => first_digest(&lost),
        _ => statement.digest(),
    }
}

fn lacks(log: &[Statement<Entry>]) -> impl Fn(&Statement<Entry>) -> bool + use<> {
    let kept = HashSet::<_>::from_iter(log.iter().map(first_digest));
    move |entry| !kept.contains(&first_digest(entry))
}

impl Client {
    /// Takes in a report that begins at `from`. `None`, with nothing changed, if its log does not continue the copy.
    pub(super) fn take_report(
        &self,
        id: Digest,
        from: u64,
        report: &Report,
    ) -> Result<Option<Collaboration>, ClientError> {
        let mut continues = false;
        let collaboration = self.revise(id, |catalog, collaboration| {
            let record = &mut collaboration.record;
            // Another process may have copied some of these already.
            let known = catalog.audit_log(record, from)?;
            let is_alike = known.iter().zip(&report.entries).all(|(own, reported)| own.digest() == reported.digest());
            continues = is_alike && from <= record.entries && (known.is_empty() || !report.entries.is_empty());
            for entry in report.entries.iter().skip(known.len()).filter(|_| continues) {
                entry.open().and_then(Entry::original).inspect(|own| record.debits.add(&own.event));
                catalog.put(&AuditRecord { collaboration: id, number: record.entries, entry: entry.clone() })?;
                record.entries += 1;
            }
            record.stored.clone_from(&report.stored);
            record.disputes.clone_from(&report.disputes);
            collaboration.hear(catalog, report)
        })?;
        Ok(continues.then_some(collaboration))
    }
}

impl Delegate<'_> {
    /// It tells the worker nothing but the `recovered` entries.
    async fn read(&mut self, from: u64, recovered: &[Statement<Entry>]) -> Result<Report, ClientError> {
        let (collaboration, recovered) = (self.collaboration.record.id, recovered.to_vec());
        self.mandate(Mandate {
            collaboration,
            documents: Vec::new(),
            notices: Vec::new(),
            recovered,
            from,
            gossips: false,
        })
        .await
    }

    async fn read_on(&mut self, log: &mut Vec<Statement<Entry>>) -> Result<(), ClientError> {
        loop {
            let Report { entries, total, .. } = self.read(log.len() as u64, &[]).await?;
            if entries.is_empty() || {
                log.extend(entries);
                log.len() as u64 >= total
            } {
                return Ok(());
            }
        }
    }

    /// Returns how many entries the worker had lost.
    pub(super) async fn copy_log(&mut self) -> Result<usize, ClientError> {
        let mut lost = None;
        loop {
            let (id, from) = (self.collaboration.record.id, anchor(&self.collaboration));
            let report = self.read(from, &[]).await?;
            match self.client.take_report(id, from, &report)? {
                Some(now) => self.collaboration = now,
                None if lost.is_some() => return Err(SiteError::Nonsense.at(&self.site.name)),
                None => lost = Some(self.recover(self.copied()?).await?),
            }
            if self.collaboration.record.entries >= report.total || report.entries.len() <= 1 {
                return Ok(lost.unwrap_or(0));
            }
        }
    }

    fn copied(&self) -> Result<Vec<Statement<Entry>>, ClientError> {
        Ok(self.client.workspace.read(|catalog| catalog.audit_log(&self.collaboration.record, 0))?)
    }

    /// Takes over what the member's earlier worker logged after it was last copied.
    pub(super) async fn inherit(&mut self, earlier: &mut Self) -> Result<(), ClientError> {
        let (mut log, mut all) = (Vec::new(), self.copied()?);
        earlier.read_on(&mut log).await?;
        log.retain(lacks(&all));
        if !log.is_empty() {
            all.extend(log);
            self.recover(all).await?;
        }
        Ok(())
    }

    /// Gives the worker those of the entries that it lacks, and then takes its log for the copy.
    async fn recover(&mut self, mut lost: Vec<Statement<Entry>>) -> Result<usize, ClientError> {
        let (mut log, id) = (Vec::new(), self.collaboration.record.id);
        self.read_on(&mut log).await?;
        lost.retain(lacks(&log));
        for some in lost.chunks(RECOVERED_AT_ONCE) {
            self.read(u64::MAX, some).await?;
        }
        self.read_on(&mut log).await?;
        if lost.iter().any(lacks(&log)) {
            return Err(SiteError::Nonsense.at(&self.site.name));
        }
        self.collaboration = self.client.revise(id, |catalog, Collaboration { record, .. }| {
            (record.entries, record.debits) = (log.len() as u64, Default::default());
            for (number, entry) in (0..).zip(log) {
                entry.open().and_then(Entry::original).inspect(|own| record.debits.add(&own.event));
                catalog.put(&AuditRecord { collaboration: id, number, entry })?;
            }
            Ok(())
        })?;
        Ok(lost.len())
    }
}
