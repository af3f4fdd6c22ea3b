//! Moving several tables to one protection. They are designed together, so that their joins stay at the site.

use std::sync::Arc;

use hadal_client::{Client, LOCAL, table_named};
use hadal_plan::{Planning, Protection, TableFacts};
use hadal_planner::{Designed, Keys};
use hadal_workspace::Rework;

use super::choice::may_have_keys;
use super::subject::Group;
use crate::design::design;
use crate::engine::Session;
use crate::jobs::Job;
use crate::tables::{check_site, preview, rework_one};
use crate::{Engine, Failure, ReworkPreview, Servers, Summary};

pub struct MoveOutline {
    pub tables: Vec<String>,
    /// The answers that the move goes against, and the queries whose tables it parts.
    pub objections: Vec<String>,
    /// On what is left out.
    pub notes: Vec<String>,
}

fn is_at(table: &TableFacts, site: &str, protection: Protection) -> bool {
    table.site == site && table.protection == protection
}

fn to(site: &str, protection: Protection) -> Rework {
    Rework { site: Some(site.to_owned()), protection: Some(protection), ..Rework::default() }
}

/// Each table as it would be there, with its new design if it gets one.
pub(super) async fn designed(
    session: &Arc<Session>,
    tables: &[TableFacts],
    site: &str,
    protection: Protection,
    planning: &Planning,
) -> Result<Vec<(TableFacts, Option<Designed>)>, Failure> {
    let moved = |table: &TableFacts| TableFacts { site: site.to_owned(), protection, ..table.clone() };
    let leaving = Vec::from_iter(tables.iter().filter(|table| !is_at(table, site, protection)).map(moved));
    // With no keys of their own to be rid of, they take those of the tables that are there, as an import does.
    let keys = if leaving.iter().all(|table| table.design.is_none()) { Keys::Kept } else { Keys::Fresh };
    let mut designs = design(session, &session.client.tables()?, leaving, Some(planning), keys).await?.into_iter();
    let there = |table: &TableFacts| {
        if is_at(table, site, protection) {
            return (table.clone(), None);
        }
        let designed = designs.next().flatten();
        (TableFacts { design: designed.as_ref().map(|own| Arc::clone(&own.design)), ..moved(table) }, designed)
    };
    Ok(tables.iter().map(there).collect())
}

async fn move_all(
    session: &Arc<Session>,
    tables: Vec<TableFacts>,
    site: String,
    protection: Protection,
    planning: Planning,
    job: &Arc<Job>,
) -> Result<Summary, Failure> {
    let (mut moved, mut summary) = (Vec::new(), Summary::of(""));
    for (table, designed) in designed(session, &tables, &site, protection, &planning).await? {
        let rework = to(&site, protection);
        let one = async {
            let change = job.take_turn(&session.client).await?;
            // A design is for one policy, and another window may have changed it.
            let is_current = table_named(&change.before, &table.name)?.facts.policy == table.policy;
            rework_one(session, change, &table.name, rework, designed.filter(|_| is_current), job).await
        };
        let Summary { notes, warnings, .. } = one.await.map_err(|failure| match &moved[..] {
            [] => failure,
            _ => Failure::new(failure.kind, format!("{failure} These had already moved: {}", moved.join(", "))),
        })?;
        for (all, new) in [(&mut summary.notes, notes), (&mut summary.warnings, warnings)] {
            all.extend(Vec::from_iter(new.into_iter().filter(|line| !all.contains(line))));
        }
        moved.push(table.name);
    }
    Ok(Summary {
        done: format!("Moved to the protection {protection}, at site {site}: {}.", moved.join(", ")),
        ..summary
    })
}

/// Those of the tables that are not there yet, and the site's own spelling.
fn leaving(
    client: &Client,
    tables: &[String],
    site: &str,
    protection: Protection,
) -> Result<(Vec<TableFacts>, String), Failure> {
    let (all, site, mut leaving) = (client.tables()?, client.site(site)?, Vec::<TableFacts>::new());
    check_site(client, &site, protection)?;
    if client.protector(protection)?.leakage().needs_keys() && !may_have_keys(&site) {
        return Err(Failure::other(format!(
            "the protection {protection} sends keys to an enclave, and site {} has none that this workspace trusts. Choose another site, or the protection ciphertext",
            site.name
        )));
    }
    for name in tables {
        let facts = &table_named(&all, name)?.owned()?.facts;
        let stays = is_at(facts, &site.name, protection) || leaving.iter().any(|own| own.id == facts.id);
        leaving.extend((!stays).then(|| facts.clone()));
    }
    match leaving.is_empty() {
        true => Err(Failure::other(format!(
            "nothing to move: the protection is already {protection}, at site {}",
            site.name
        ))),
        false => Ok((leaving, site.name)),
    }
}

impl Engine {
    /// What a comparison's move would take along, without the comparison. Contacts no site.
    pub async fn outline_move(
        &self,
        table: String,
        site: String,
        protection: Protection,
        servers: Servers,
        planning: Planning,
    ) -> Result<MoveOutline, Failure> {
        let session = self.session()?;
        let (site, group) = (session.client.site(&site)?.name, Group::of(&session, &table, &planning).await?);
        // The answers are about servers, and this computer is none.
        let against = if site == LOCAL { Vec::new() } else { self.against_answers(servers, protection)? };
        Ok(MoveOutline {
            objections: [against, group.left_behind(|table| !is_at(table, &site, protection))].concat(),
            tables: group.tables.into_iter().map(|table| table.facts.name).collect(),
            notes: group.notes,
        })
    }

    pub async fn move_objections(
        &self,
        table: String,
        site: String,
        protection: Protection,
        servers: Servers,
        planning: Planning,
    ) -> Result<Vec<String>, Failure> {
        Ok(self.outline_move(table, site, protection, servers, planning).await?.objections)
    }

    /// For each table that would move, by its name.
    pub async fn preview_move(
        &self,
        tables: Vec<String>,
        site: String,
        protection: Protection,
        planning: Planning,
    ) -> Result<Vec<(String, ReworkPreview)>, Failure> {
        let session = self.session()?;
        let (client, (tables, site)) = (&session.client, leaving(&session.client, &tables, &site, protection)?);
        let of = |(facts, designed): (TableFacts, Option<Designed>)| {
            let notes = designed.map(|own| own.notes).unwrap_or_default();
            preview(client, &client.table(&facts.name)?, to(&site, protection), &facts, notes)
                .map(|own| (facts.name, own))
        };
        designed(&session, &tables, &site, protection, &planning).await?.into_iter().map(of).collect()
    }

    pub async fn start_move(
        &self,
        tables: Vec<String>,
        site: String,
        protection: Protection,
        planning: Planning,
    ) -> Result<String, Failure> {
        let session = self.session()?;
        let (own, (tables, site)) = (Arc::clone(&session), leaving(&session.client, &tables, &site, protection)?);
        Ok(session
            .start_job(|job| async move { Ok(move_all(&own, tables, site, protection, planning, &job).await?.into()) }))
    }
}
