//! A stage that three parties run together.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use bytes::Bytes;
use datafusion::error::DataFusionError;
use futures::stream::{FuturesUnordered, StreamExt};
use hadal_plan::{Stage, Traffic};
use hadal_planner::Protector;
use hadal_protocol::{BatchEncoder, Counted, Fault, Grant, Request, Visit};

use crate::client::held;
use crate::connection::Connection;
use crate::stage::SiteStage;
use crate::{ClientError, Dealings, SiteError};

/// When a party blames another, how long that one has to speak for itself.
const REASON_TIME: Duration = Duration::from_secs(2);

pub(crate) struct PartyStage {
    pub(crate) protector: &'static dyn Protector,
    pub(crate) stage: Stage,
    pub(crate) predicted: Traffic,
    /// The run's own, which show its progress.
    pub(crate) watchers: Arc<Dealings>,
}

impl PartyStage {
    /// Gives the answer as one worker would have sent it.
    pub(crate) async fn fetch(
        &self,
        stage: &SiteStage,
        mut keep: impl FnMut(Vec<u8>) -> Result<(), ClientError>,
    ) -> Result<(), ClientError> {
        let mut parties = stage.client.connect_all(&stage.site, self.protector.leakage().parties()).await?;
        let mut counts = vec![Counted::default(); parties.len()];
        stage.dealings.saw(&stage.site, &parties[0]);
        let constants = self.brief(stage, &mut parties).await?;
        self.next_pieces(stage, &mut parties, &mut counts).await?;
        for (party, constants) in parties.iter_mut().zip(constants) {
            party.send(&Request::Piece, &constants).await.map_err(|cause| stage.blame_on(cause, &party.label))?;
        }

        let mut encoder = None;
        while let Some(pieces) = self.next_pieces(stage, &mut parties, &mut counts).await? {
            pieces.iter().for_each(|piece| stage.dealings.count_fetched(piece.len()));
            let batch = self.protector.combine(&pieces).map_err(|party| {
                SiteError::Disagreement(parties[(party + 1) % parties.len()].label.clone()).at(&parties[party].label)
            })?;
            let encoder = match &mut encoder {
                Some(encoder) => encoder,
                None => encoder.insert(BatchEncoder::new(&batch.schema()).map_err(DataFusionError::from)?),
            };
            keep(encoder.encode(&batch).map_err(DataFusionError::from)?)?;
        }
        keep(encoder.ok_or_else(|| SiteError::Nonsense.at(&stage.site))?.finish().map_err(DataFusionError::from)?)?;
        let traffic = Traffic {
            bytes: counts.iter().map(|own| own.traffic.bytes).fold(0, u64::saturating_add),
            ..counts[0].traffic
        };
        held(&stage.dealings.exchanged).push((stage.site.clone(), Counted { traffic, ..counts[0] }));
        stage.client.put_back_all(&stage.site, parties);
        Ok(())
    }

    /// Tells each party the plan and its neighbours. Returns what each is to be given once all are ready.
    async fn brief(&self, stage: &SiteStage, parties: &mut [Connection]) -> Result<Vec<Vec<u8>>, ClientError> {
        let dealt = self.protector.deal(&self.stage, &Vec::from_iter(stage.tables.iter().map(|table| &table.facts)));
        let ((brief, constants), count) =
            (dealt.ok_or_else(|| ClientError::Query("the plan is malformed".into()))?, parties.len());
        let grant = |party: usize| {
            let previous = parties[(party + count - 1) % count].url.fingerprint;
            Grant::sign(stage.client.workspace.identity(), previous, &brief, parties[party].binding())
        };
        let grants: Vec<_> = (0..count).map(grant).collect();
        for party in 0..count {
            let next =
                Visit { host: parties[(party + 1) % count].url.clone(), ticket: grants[(party + 1) % count].ticket };
            let request = Request::Compute { manifests: stage.manifests(), party, grant: grants[party].clone(), next };
            let connection = &mut parties[party];
            connection.send(&request, &brief).await.map_err(|cause| stage.blame_on(cause, &connection.label))?;
        }
        Ok(constants)
    }

    /// One from each party, or `None` once all are done.
    async fn next_pieces(
        &self,
        stage: &SiteStage,
        parties: &mut [Connection],
        counts: &mut [Counted],
    ) -> Result<Option<Vec<Bytes>>, ClientError> {
        let labels: Vec<_> = parties.iter().map(|party| party.label.clone()).collect();
        let (mut pieces, mut waiting) = (vec![None; labels.len()], FuturesUnordered::new());
        for (number, (party, count)) in parties.iter_mut().zip(counts).enumerate() {
            let (labels, watchers) = (&labels, Arc::clone(&self.watchers));
            waiting.push(async move {
                let counted = |so_far: Counted| {
                    *count = so_far;
                    if number == 0 {
                        let mesh = held(&stage.client.profile).mesh(&stage.site);
                        let done = mesh.seconds(Traffic {
                            bytes: so_far.traffic.bytes.saturating_mul(labels.len() as u64),
                            ..so_far.traffic
                        });
                        watchers.progress.store(
                            (done / mesh.seconds(self.predicted)).clamp(0.001, 0.99).to_bits(),
                            Ordering::Relaxed,
                        );
                    }
                };
                (number, party.party_piece(counted).await)
            });
        }
        while let Some((number, piece)) = waiting.next().await {
            match piece {
                Ok(piece) => pieces[number] = piece,
                Err(cause @ SiteError::Fault(Fault::Party { number: blamed, .. })) => {
                    let own = waiting.filter_map(async |(number, piece)| {
                        Some((number, piece.err().filter(|cause| !cause.is_secondhand())?))
                    });
                    let reason = tokio::time::timeout(REASON_TIME, std::pin::pin!(own).next()).await.ok().flatten();
                    let (number, cause) = reason.unwrap_or((blamed % labels.len(), cause));
                    return Err(stage.blame_on(cause, &labels[number]));
                }
                Err(cause) => return Err(stage.blame_on(cause, &labels[number])),
            }
        }
        match pieces.iter().position(Option::is_none) {
            Some(short) if pieces.iter().any(Option::is_some) => Err(SiteError::Nonsense.at(&labels[short])),
            _ => Ok(pieces.into_iter().collect()),
        }
    }
}
