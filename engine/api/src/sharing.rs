//! Letting a colleague query a table, and querying one of theirs.

use std::sync::Arc;

use hadal_attest::SitePolicy;
use hadal_client::{Client, ClientError, Invitation, LOCAL, Table, free_name, shelve, table_named};
use hadal_crypto::PublicIdentity;
use hadal_plan::{TablePolicy, same_name};
use hadal_planner::names_table;
use hadal_workspace::{Colleague, Event, EventKind, Rework, SiteRecord};
use serde::Serialize;
use ts_rs::TS;

use crate::export::deliver;
use crate::failure::blocking;
use crate::tables::{check_name, rework, turn_now};
use crate::{Engine, Failure, FailureKind, Summary};

/// `knownSite` is the site of this workspace that has that worker. Without one, accepting adds the site, and if `sitePolicy.allowSimulated` needs consent to that.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ShareOffer {
    pub table: String,
    pub owner: String,
    pub policy: TablePolicy,
    pub rows: u64,
    pub site: String,
    pub urls: Vec<String>,
    pub site_policy: SitePolicy,
    pub known_site: Option<String>,
}

/// The tables, with the shared ones that `sql` names at their owners' latest versions.
pub(crate) async fn latest_tables(client: &Client, sql: &str) -> Result<Vec<Table>, ClientError> {
    let (tables, mut is_stale) = (client.tables()?, false);
    for table in tables.iter().filter(|table| table.owner.is_some() && names_table(sql, &table.facts.name)) {
        // The word may be a column's. If it is the table's, the query fails by itself, with the same cause.
        match client.refresh(table).await {
            Err(error) if error.is_behind() => return Err(error),
            outcome => is_stale |= outcome.is_ok(),
        }
    }
    if is_stale { client.tables() } else { Ok(tables) }
}

pub(crate) fn colleagues(client: &Client, table: &Table) -> Result<Vec<Colleague>, Failure> {
    let identities =
        table.manifest.readers.iter().filter(|_| table.owner.is_none()).map(|reader| reader.identity.to_string());
    Ok(client.workspace().read(|catalog| {
        identities
            .map(|identity| Ok(catalog.get(&identity)?.unwrap_or(Colleague { identity, name: String::new() })))
            .collect()
    })?)
}

fn called(colleague: &Colleague) -> String {
    if colleague.name.is_empty() {
        colleague.identity.clone()
    } else {
        format!("{} ({})", colleague.name, colleague.identity)
    }
}

fn known_site(client: &Client, offered: &SiteRecord) -> Result<Option<SiteRecord>, Failure> {
    let fingerprints = |site: &SiteRecord| site.workers.iter().map(|url| url.fingerprint).collect::<Vec<_>>();
    // A pool stays the same site as its workers come and go.
    let is_same = |site: &SiteRecord| match (site.parties(), offered.parties()) {
        (1, 1) => fingerprints(site).iter().any(|own| fingerprints(offered).contains(own)),
        (own, other) => own == other && fingerprints(site) == fingerprints(offered),
    };
    Ok(client.sites()?.into_iter().find(is_same))
}

impl Engine {
    pub async fn share_table(
        &self,
        table: String,
        identity: String,
        name: String,
        path: Option<String>,
    ) -> Result<Vec<u8>, Failure> {
        self.allow_output(path.as_ref())?;
        let client = &self.session()?.client;
        let unfit = |why: &str| {
            Failure::other(format!(
                "that is not a colleague's identity: {why}. Ask them for the one in their settings (`hadal identity`)"
            ))
        };
        client.restrictions().check_exit(hadal_client::Exit::Sharing)?;
        let reader: PublicIdentity = identity.parse().map_err(unfit)?;
        if reader == client.workspace().identity().public() {
            return Err(unfit("it is this workspace's own"));
        }
        reader.seal(&[], &[]).map_err(|_| unfit("it is no real key, so it may be mistyped"))?;
        let mut change = turn_now(client)?;
        let table = table_named(&change.before, &table)?.owned()?.clone();
        if table.facts.site == LOCAL {
            return Err(Failure::other(format!(
                "table {} is on this computer, where no colleague can reach it. Move it to a site first (`hadal table change`)",
                table.facts.name
            )));
        }
        let (mut draft, identity) = (change.revise(&table).await?, reader.to_string());
        let known =
            client.workspace().read(|catalog| catalog.get::<Colleague>(&identity))?.filter(|_| name.trim().is_empty());
        let colleague = known.unwrap_or(Colleague { identity, name: name.trim().to_owned() });
        let event = Event::new(
            EventKind::Share,
            format!("Shared the table with {}.", called(&colleague)),
            [table.logged.clone()],
        );
        draft.admit(reader, client.workspace().consent(event)?).map_err(Failure::other)?;
        change.put(draft);
        change.commit(|catalog| catalog.put(&colleague)).await?;
        let file = client.invite(&client.table(&table.facts.name)?, reader)?;
        let delivered = blocking(move || deliver(path, |output| output.write_all(&file))).await;
        delivered.map_err(|failure| {
            Failure::new(
                failure.kind,
                format!("{failure} The table is shared all the same: share it again for the file, or revoke it"),
            )
        })
    }

    /// `identity` may also be the colleague's name.
    pub async fn start_revoke(&self, table: String, identity: String) -> Result<String, Failure> {
        let session = self.session()?;
        let client = Arc::clone(&session.client);
        let own = Arc::clone(&session);
        Ok(session.start_job(|job| async move {
            let mut change = job.take_turn(&client).await?;
            let table = table_named(&change.before, &table)?.clone();
            let is_meant = |colleague: &Colleague| same_name(&colleague.identity, identity.trim()) || same_name(&colleague.name, &identity);
            let mut meant = colleagues(&client, table.owned()?)?.into_iter().filter(is_meant);
            let colleague = meant.next().filter(|_| meant.next().is_none()).ok_or_else(|| {
                Failure::other(format!("table {} is not shared with just one colleague {identity}. Name them by their identity (`hadal share list`)", table.facts.name))
            })?;
            // Their access ends with this commit, however long the segments then take.
            let mut draft = change.revise(&table).await?;
            draft.dismiss(colleague.identity.parse().map_err(Failure::other)?).map_err(Failure::other)?;
            change.put(draft);
            let done = format!("Table {} is no longer shared with {}.", table.facts.name, called(&colleague));
            // An unfinished rework may already have used keys that they could get.
            let wanted = client.unfinished(&table)?.map_or_else(Rework::default, |work| work.rework);
            change.abandon_rework(&table).await?;
            let (work, event) = (hadal_workspace::Reworking { must_rotate: true, ..client.plan_rework(&table, wanted.clone()) }, Event::new(EventKind::Share, &done, [table.logged.clone()]));
            let mut warnings = change.commit(|catalog| catalog.put(&work).and_then(|()| catalog.log(event))).await?;

            let rotated = async { rework(&own, job.take_turn(&client).await?, &table.facts.name, wanted, &job).await }.await;
            warnings.extend(rotated.map_err(|failure| Failure::new(failure.kind, format!("{done} Its old segments are not yet under new keys. {failure}")))?.warnings);
            let notes = ["Every segment is encrypted again, under keys that they never had.", "What they have already queried or exported stays with them."];
            Ok(Summary { done, notes: notes.map(String::from).into(), warnings }.into())
        }))
    }

    pub async fn read_share(&self, text: String) -> Result<ShareOffer, Failure> {
        let client = &self.session()?.client;
        let Invitation { table, site } = client.open_invitation(&text)?;
        Ok(ShareOffer {
            known_site: known_site(client, &site)?.map(|site| site.name),
            table: table.facts.name,
            owner: table.owner.map(|owner| owner.to_string()).unwrap_or_default(),
            policy: table.facts.policy,
            rows: table.facts.rows,
            urls: site.workers.iter().map(ToString::to_string).collect(),
            site: site.name,
            site_policy: site.policy,
        })
    }

    pub async fn accept_share(
        &self,
        text: String,
        name: Option<String>,
        allow_simulated: bool,
    ) -> Result<Summary, Failure> {
        let client = &self.session()?.client;
        let (Invitation { table, site: offered }, change) = (client.open_invitation(&text)?, turn_now(client)?);
        let old = change.before.iter().find(|known| known.facts.id == table.facts.id).cloned();
        let old = old.as_ref();
        if old.is_some_and(|old| old.owner != table.owner) {
            return Err(Failure::other(
                "this workspace already has that table from another owner. Ask who sent the file",
            ));
        }
        let name = name.unwrap_or_else(|| old.unwrap_or(&table).facts.name.clone());
        check_name(&name)?;
        if change.existing(&name).is_some_and(|other| other.facts.id != table.facts.id) {
            return Err(Failure::other(format!(
                "there is already a table {name}. Give this one another name (--table)"
            )));
        }
        let (owner, mut notes) = (table.owner.map(|owner| owner.to_string()).unwrap_or_default(), Vec::new());
        let site = match known_site(client, &offered)? {
            Some(known) => known,
            None if offered.policy.allow_simulated && !allow_simulated => {
                return Err(Failure::new(
                    FailureKind::Attestation,
                    "its owner lets its site be a simulated enclave, whose administrator can read everything, your queries too. The share is not accepted without consent to that",
                ));
            }
            None => {
                let name = free_name(&offered.name.replace(char::is_control, " "), |name| client.site(name).is_ok());
                notes.push(format!("Added the site {name}, trusted as the table's owner trusts it."));
                SiteRecord { name, ..offered }
            }
        };
        client.restrictions().check_site(&site)?;
        notes.push(format!("Its owner is {owner}. Check that with them, by a way that you trust."));
        let event = Event::new(
            EventKind::Share,
            format!("Accepted the table {name} from {owner}."),
            [hadal_workspace::LoggedTable { id: table.facts.id, name: name.clone() }],
        );
        change
            .commit(|catalog| {
                catalog.put(&site)?;
                shelve(catalog, old, &table, &name, &site.name).and_then(|()| catalog.log(event))
            })
            .await?;
        // Only the site knows whether it serves this workspace, and whether the table is still shared.
        let tried = async {
            client.verify(&site.name).await?;
            client.refresh(&client.table(&name)?).await
        };
        let warnings = Vec::from_iter(tried.await.err().map(|error| Failure::from(error).message));
        let done = match warnings.is_empty() {
            true => format!("Table {name} can now be queried, read-only, at site {}.", site.name),
            false => format!("Added table {name}, read-only, but it cannot be queried yet."),
        };
        Ok(Summary { done, notes, warnings })
    }
}
