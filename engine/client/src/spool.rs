//! The answers of a query's padded stages. All are fetched, in order and to their ends, before any is opened. They serve
//! every attempt, so that nothing that a site sees can depend on what is in them.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use hadal_crypto::{Digest, SealedFile};
use hadal_plan::Sizes;

use crate::ledger::costs;
use crate::stage::SiteStage;
use crate::{Client, ClientError, Dealings, Table};

/// One for each query.
#[derive(Default)]
pub struct Spool {
    answers: Vec<Arc<Spooled>>,
    /// Rows have been looked at, so a failure may depend on them.
    is_opened: bool,
    has_spent: bool,
    failure: Option<ClientError>,
}

pub(crate) struct Spooled {
    fingerprint: Digest,
    pieces: SealedFile,
    /// Those of the attempt that fetched it.
    pub(crate) dealings: Arc<Dealings>,
}

fn unkept(error: io::Error) -> ClientError {
    ClientError::Query(format!(
        "cannot keep the answer in the workspace's folder: {error}. Check that its disk has room"
    ))
}

impl Spooled {
    async fn fetch(stage: SiteStage) -> Result<Self, ClientError> {
        let stage = SiteStage { dealings: Arc::default(), ..stage };
        let pieces = SealedFile::create_in(&stage.client.workspace.scratch()).map_err(unkept)?;
        let keep = |piece: Vec<u8>| pieces.append(piece).map(drop).map_err(unkept);
        if let Some(parties) = &stage.among_parties {
            parties.fetch(&stage, keep).await?;
        } else {
            let mut exchange = stage.start().await?;
            while let Some(piece) = exchange.piece().await? {
                stage.dealings.count_fetched(piece.len());
                keep(piece.into())?;
            }
            exchange.end().await;
        }
        Ok(Self { fingerprint: stage.fingerprint, pieces, dealings: stage.dealings })
    }

    pub(crate) fn piece(&self, number: usize) -> Result<Option<Bytes>, ClientError> {
        (number < self.pieces.chunks()).then(|| self.pieces.chunk(number).map(Bytes::from).map_err(unkept)).transpose()
    }
}

impl Spool {
    /// Says why there may be another attempt.
    pub fn failed(&mut self, failure: &ClientError) {
        self.failure = Some(failure.clone());
    }

    pub(crate) fn answer(&self, fingerprint: Digest) -> Option<Arc<Spooled>> {
        self.answers.iter().find(|answer| answer.fingerprint == fingerprint).cloned()
    }

    fn refusal(&self, harm: &str) -> ClientError {
        ClientError::Query(match &self.failure {
            Some(ClientError::Overflow(cause)) => format!(
                "a number overflowed ({cause}), and running the query again would {harm}. Cast it to a wider decimal, such as DECIMAL(38, 2)"
            ),
            Some(failure) => format!("{failure}. The query was not run again, because that would {harm}"),
            None => format!("the query was not run again, because that would {harm}"),
        })
    }

    /// Pays for the stages that it lacks, and then fetches them.
    pub(crate) async fn fill(
        &mut self,
        client: &Arc<Client>,
        mut stages: Vec<(SiteStage, Option<&Sizes>)>,
        tables: &[Table],
    ) -> Result<(), ClientError> {
        stages.retain(|(stage, _)| self.answer(stage.fingerprint).is_none());
        if self.is_opened && !stages.is_empty() {
            return Err(self.refusal("show that to the server"));
        }
        let sizes: Vec<_> = stages.iter().filter_map(|(_, sizes)| *sizes).collect();
        let costs = costs(sizes.iter().copied(), tables)?;
        if !costs.is_empty() {
            if self.has_spent {
                return Err(self.refusal("spend the privacy budget twice"));
            }
            client.afford(sizes, tables)?;
            // Nothing is refunded, so a site that is down is found out first.
            for (stage, _) in &stages {
                let connections = client.connect_all(&stage.site, client.parties_of(&stage.tables[0])?).await?;
                client.put_back_all(&stage.site, connections);
            }
            let client = Arc::clone(client);
            let debited = tokio::task::spawn_blocking(move || client.debit(&costs, "private padding")).await;
            debited.map_err(|error| ClientError::Query(error.to_string()))??;
            self.has_spent = true;
        }
        for (stage, _) in stages {
            if self.answer(stage.fingerprint).is_none() {
                self.answers.push(Arc::new(Spooled::fetch(stage).await?));
            }
        }
        self.is_opened = true;
        Ok(())
    }
}
