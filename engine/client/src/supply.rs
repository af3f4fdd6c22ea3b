//! The re-encryptions that a stage waits for: worked out here, or granted to the site's re-encryptor.

use std::sync::Arc;
use std::time::Duration;

use datafusion::error::DataFusionError;
use datafusion::logical_expr::LogicalPlan;
use futures::future::{Either, select};
use futures::stream::TryStreamExt;
use hadal_plan::Target;
use hadal_planner::StrandKeys;
use hadal_protocol::{BatchEncoder, Grant, Release, Request, Ticket, Usage, Visit};
use hadal_workspace::LoggedTable;

use crate::connection::Connection;
use crate::stage::SiteStage;
use crate::{ClientError, SiteError};

/// How long an enclave has to say why it hung up on the site.
const REASON_TIME: Duration = Duration::from_secs(2);

pub(crate) enum Supplier {
    Local(LogicalPlan),
    Enclave(Delegated),
}

pub(crate) struct Delegated {
    /// The stage whose answer is converted.
    pub(crate) asked: SiteStage,
    pub(crate) enclave: String,
    pub(crate) plan: Vec<u8>,
    pub(crate) keys: Arc<StrandKeys>,
    pub(crate) to: Target,
    /// For the log: the columns whose keys go, by name, and the tables that those keys open.
    pub(crate) columns: Vec<String>,
    pub(crate) tables: Vec<LoggedTable>,
}

impl SiteStage {
    pub(crate) async fn work_out(&self, supply: &LogicalPlan) -> Result<Vec<u8>, ClientError> {
        let mut rows = self.client.run_locally(supply, self.frugal).await?;
        let (mut encoder, mut bytes) = (BatchEncoder::new(&rows.schema()).map_err(DataFusionError::from)?, Vec::new());
        while let Some(batch) = rows.try_next().await? {
            bytes.extend(encoder.encode(&batch).map_err(DataFusionError::from)?);
        }
        bytes.extend(encoder.finish().map_err(DataFusionError::from)?);
        Ok(bytes)
    }
}

impl Delegated {
    /// Leaves the converted rows at the site, on this connection, under the ticket that it returns.
    pub(crate) async fn run(&self, site: &mut Connection) -> Result<Ticket, ClientError> {
        let (asked, blame) = (&self.asked, |cause: SiteError| self.explained(cause.at(&self.enclave)));
        let (mut enclave, ticket) = self.grant(site).await?;
        let detour = Visit { host: enclave.url.clone(), ticket };
        let usage = {
            let sent = std::pin::pin!(async {
                asked.send(site, Some(detour)).await?;
                site.done().await.map_err(|cause| asked.blame(cause))
            });
            let converted = std::pin::pin!(async {
                let usage = enclave.piece().await?.and_then(|json| serde_json::from_slice::<Usage>(&json).ok());
                enclave.done().await.and(usage.ok_or(SiteError::Nonsense))
            });
            // Each end sees the other's failure only as a closed connection, so the one that knows why is asked.
            match select(sent, converted).await {
                Either::Left((Ok(()), converted)) => converted.await.map_err(blame)?,
                Either::Left((Err(error), converted)) => {
                    if error.site_cause().is_some_and(SiteError::is_secondhand)
                        && let Ok(Err(cause)) = tokio::time::timeout(REASON_TIME, converted).await
                    {
                        return Err(if cause.is_secondhand() { error } else { blame(cause) });
                    }
                    return Err(error);
                }
                Either::Right((Ok(usage), sent)) => sent.await.map(|()| usage)?,
                Either::Right((Err(cause), sent)) if cause.is_secondhand() => {
                    return Err(sent.await.err().unwrap_or_else(|| blame(cause)));
                }
                Either::Right((Err(cause), _)) => return Err(blame(cause)),
            }
        };
        asked.client.put_back(&self.enclave, enclave);
        // Paillier's time says nothing of the link's.
        if self.to.is_comparable() {
            asked
                .client
                .learn(|profile| profile.record_delegated(&asked.site, asked.fingerprint, usage.bytes, usage.seconds));
        }
        Ok(ticket)
    }

    /// No table is at the enclave, so its failure needs a word of why it matters.
    fn explained(&self, error: ClientError) -> ClientError {
        match error {
            ClientError::Site { site, cause } => {
                ClientError::Reencryptor { site, cause, served: self.asked.site.clone() }
            }
            other => other,
        }
    }

    async fn grant(&self, site: &Connection) -> Result<(Connection, Ticket), ClientError> {
        let (SiteStage { client, tables, dealings, .. }, blame) =
            (&self.asked, |cause: SiteError| self.explained(cause.at(&self.enclave)));
        let mut enclave = client.attested(&self.enclave, 0).await.map_err(|error| self.explained(error))?;
        dealings.saw(&self.enclave, &enclave);
        let keys = tables.iter().map(|table| Ok(client.keys_of(table)?.segments));
        let keys = (self.keys)(&keys.collect::<Result<Vec<_>, ClientError>>()?);
        let what = format!("{}, for one re-encryption,", self.columns.join(", "));
        self.asked.log_release(&what, self.tables.clone(), &self.enclave, enclave.claims().map_err(blame)?).await?;

        let grant = Grant::sign(client.workspace.identity(), site.url.fingerprint, &self.plan, enclave.binding());
        enclave.release_keys(Release::Strands(&keys)).await.map_err(blame)?;
        enclave.send(&Request::Grant(grant.clone()), &self.plan).await.map_err(blame)?;
        enclave.done().await.map_err(blame)?;
        Ok((enclave, grant.ticket))
    }
}
