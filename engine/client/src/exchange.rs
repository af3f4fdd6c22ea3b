//! A stage under way at a site: at its one worker, or at a pool's lead and the helpers that it has asked for.

use std::time::Duration;

use bytes::Bytes;
use futures::future::{join, join_all};
use hadal_crypto::Digest;
use hadal_protocol::{Fault, Grain, Handled, Reply, Request, Roster, RosterEntry};

use crate::client::held;
use crate::connection::Connection;
use crate::pool::Members;
use crate::stage::SiteStage;
use crate::{ClientError, SiteError};

/// How long a helper has to say that it has stopped.
const PARTING_TIME: Duration = Duration::from_secs(4);

pub(crate) struct Exchange {
    stage: SiteStage,
    lead: Connection,
    helpers: Vec<Connection>,
    /// At a pool, what to call each place on the roster.
    names: Vec<String>,
}

fn name(member: &Connection) -> String {
    format!("worker {} ({})", member.party + 1, member.url.address)
}

async fn grain(lead: &mut Connection) -> Result<Grain, SiteError> {
    if let (Reply::Seated(grain), _) = lead.prompt_reply().await? { Ok(grain) } else { Err(SiteError::Nonsense) }
}

/// The digest of the plan as this member would divide it.
async fn division(member: &mut Connection) -> Result<Option<Digest>, SiteError> {
    if let (Reply::Ready(plan), _) = member.prompt_reply().await? { Ok(plan) } else { Err(SiteError::Nonsense) }
}

/// The end of a helper's reply.
async fn handled(helper: &mut Connection) -> Result<Handled, SiteError> {
    let mut handled = Handled::default();
    loop {
        match helper.prompt_reply().await?.0 {
            Reply::Handled(own) => handled = own,
            Reply::Done => return Ok(handled),
            _ => return Err(SiteError::Nonsense),
        }
    }
}

impl SiteStage {
    pub(crate) async fn start(&self) -> Result<Exchange, ClientError> {
        let (client, site) = (&self.client, self.client.site(&self.site)?);
        if !site.is_pool {
            let mut lead = client.connect(&self.site).await?;
            self.dealings.saw(&self.site, &lead);
            self.send(&mut lead, None).await?;
            return Ok(Exchange { stage: self.clone(), lead, helpers: Vec::new(), names: Vec::new() });
        }
        let Members { mut present, absent } = client.members(&site).await?;
        held(&self.dealings.absent).extend(absent);
        // Whoever is on the roster may ask for rows.
        for member in present.iter().filter(|_| self.needs_keys) {
            member.claims().map_err(|cause| cause.at(&member.label))?;
        }
        let member =
            |own: &Connection| RosterEntry { address: own.url.address.clone(), tls_key: own.binding().tls_key };
        let (members, names) = present.iter().map(|own| (member(own), name(own))).unzip();
        let (roster, others) =
            (Roster { ticket: Digest(hadal_crypto::random()), members, place: 0, grain: None }, present.split_off(1));
        if let Err(error) = client.run_errands(&self.site, &mut present).await {
            return Err(self.unless_left(&present[0], error));
        }
        let mut exchange = Exchange { stage: self.clone(), lead: present.remove(0), helpers: Vec::new(), names };
        exchange.begin(roster, others).await.map(|()| exchange)
    }

    /// Whatever ends a worker's connection, the rest of its pool may do without it.
    fn unless_left(&self, member: &Connection, error: ClientError) -> ClientError {
        // It may be the error of another stage, which supplies this one.
        if error.site_cause().is_some_and(SiteError::is_absence) && error.place() == Some(&member.label) {
            self.client.mark_away(member.url.fingerprint);
            return SiteError::Left.at(&member.label);
        }
        error
    }

    fn blame_member(&self, member: &Connection, cause: SiteError) -> ClientError {
        self.unless_left(member, self.blame_on(cause, &member.label))
    }
}

impl Exchange {
    /// The others plan while the lead does. They get keys only if the tables are large enough to divide.
    async fn begin(&mut self, roster: Roster, mut others: Vec<Connection>) -> Result<(), ClientError> {
        let Self { stage, lead, helpers, .. } = self;
        stage.dealings.saw(&stage.site, lead);
        let supplies = &stage.supply(lead).await?;
        let keys = stage.logged_keys(std::slice::from_ref(lead)).await?;
        let seated = async {
            stage.request(lead, &keys, supplies, None, Some(roster.clone())).await?;
            grain(lead).await
        };
        let grain = seated.await.map_err(|cause| stage.blame_member(lead, cause))?;
        if stage.tables.iter().map(|table| table.facts.rows).sum::<u64>() < grain.least_rows as u64 {
            stage.client.put_back_all(&stage.site, std::mem::take(&mut others));
        }
        let (stage, keys) = (&*stage, &stage.logged_keys(&others).await?);
        let calls = Vec::from_iter((1..).zip(&mut others).map(|(place, helper)| {
            stage.dealings.saw(&stage.site, helper);
            let roster = Roster { place, grain: Some(grain), ..roster.clone() };
            async move {
                stage.request(helper, keys, supplies, None, Some(roster)).await?;
                division(helper).await
            }
        }));
        let (divided, answers) = join(division(lead), join_all(calls)).await;
        let divided = divided.map_err(|cause| stage.blame_member(lead, cause))?;
        let mut together = divided.is_some() && !others.is_empty();
        for (mut helper, answer) in others.into_iter().zip(answers) {
            let own = answer.map_err(|cause| stage.blame_member(&helper, cause))?;
            together &= own == divided;
            if own.is_some() {
                helpers.push(helper);
            } else if handled(&mut helper).await.is_ok() {
                stage.client.put_back(&stage.site, helper);
            }
        }
        if !together {
            helpers.clear();
        }
        if divided.is_some() {
            lead.send(&Request::Cue { together }, &[]).await.map_err(|cause| stage.blame_member(lead, cause))?;
        }
        Ok(())
    }

    /// The next piece of the answer, or `None` at its end.
    pub(crate) async fn piece(&mut self) -> Result<Option<Bytes>, ClientError> {
        if self.names.is_empty() {
            return self.lead.piece().await.map_err(|cause| self.stage.blame(cause));
        }
        let cause = loop {
            match self.lead.prompt_reply().await {
                Ok((Reply::Piece, piece)) => return Ok(Some(piece)),
                Ok((Reply::Handled(handled), _)) => self.stage.dealings.count_handled(name(&self.lead), handled),
                Ok((Reply::Done, _)) => return Ok(None),
                Ok(_) => break SiteError::Nonsense,
                Err(cause) => break cause,
            }
        };
        let SiteError::Fault(Fault::Link { from, to, cause }) = cause else {
            return Err(self.stage.blame_member(&self.lead, cause));
        };
        // Either a helper has gone, or the way to it has.
        for (helper, outcome) in self.dismiss().await {
            outcome.map_err(|cause| self.stage.blame_member(&helper, cause))?;
        }
        let [from, to] = [from, to].map(|place| self.names.get(place).cloned().unwrap_or_default());
        Err(SiteError::Partition { from, to, cause }.at(&self.stage.site))
    }

    async fn dismiss(&mut self) -> Vec<(Connection, Result<Handled, SiteError>)> {
        let dismiss = async |mut helper: Connection| {
            let parting = async {
                helper.send(&Request::Cue { together: false }, &[]).await?;
                handled(&mut helper).await
            };
            let outcome = tokio::time::timeout(PARTING_TIME, parting).await;
            (helper, outcome.unwrap_or_else(|elapsed| Err(SiteError::Lost(elapsed.to_string()))))
        };
        join_all(std::mem::take(&mut self.helpers).into_iter().map(dismiss)).await
    }

    /// After the last piece. The answer is whole, whatever has become of a helper since.
    pub(crate) async fn end(mut self) {
        for (helper, outcome) in self.dismiss().await {
            if let Ok(handled) = outcome {
                self.stage.dealings.count_handled(name(&helper), handled);
                self.stage.client.put_back(&self.stage.site, helper);
            }
        }
        self.stage.client.put_back(&self.stage.site, self.lead);
    }
}
