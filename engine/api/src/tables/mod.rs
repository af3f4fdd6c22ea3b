//! Tables as they are, and what can be done to one besides changing its rows.

mod budget;
mod export;
mod history;
mod learned;
mod logged;
mod measure;
mod openings;
mod rename;
mod review;
mod rework;
mod upkeep;

use std::sync::Arc;

pub use budget::BudgetInfo;
use hadal_client::{Change, Client, Table, table_named, trust_in};
use hadal_import::cells_as_text;
use hadal_plan::{ColumnDisclosure, DesignInfo, Protection, Sensitivity, TablePolicy, same_name, stored_disclosure};
use hadal_workspace::{Colleague, Event, EventKind, SiteRecord};
pub(crate) use history::History;
pub use learned::{Learned, LearnedPart, SiteLearned};
pub(crate) use openings::Openings;
pub use rework::{ReworkPreview, Unfinished};
pub(crate) use rework::{preview, rework, rework_one};
use serde::Serialize;
use ts_rs::TS;
pub use upkeep::TableHealth;

use crate::sharing::colleagues;
use crate::{Engine, Failure};

const MAX_NAME_CHARS: usize = 128;
const VIEW_ROWS: usize = 20;
const VIEW_BYTES: usize = 160;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TableInfo {
    pub name: String,
    pub site: String,
    pub protection: Protection,
    pub policy: TablePolicy,
    pub rows: u64,
    pub bytes: u64,
    pub segments: usize,
    pub version: u64,
    pub updated_at: u64,
    /// The identity that shared it with this workspace. Such a table can only be queried, exported, verified, renamed and dropped.
    pub owner: Option<String>,
    pub shared_with: Vec<Colleague>,
    pub unfinished: Option<Unfinished>,
    /// What the site learns from the stored table.
    pub disclosure: Vec<ColumnDisclosure>,
    pub design: Option<DesignInfo>,
    /// Its protection pads sizes, so it can have a budget.
    pub is_padded: bool,
    /// Its present rows have private statistics.
    pub is_measured: bool,
    /// With none, it allows no private padding.
    pub budget: Option<BudgetInfo>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct StoredColumn {
    pub name: String,
    pub sensitivity: Sensitivity,
    pub offset: usize,
    pub length: usize,
    /// The first bytes of the column, as the site holds them.
    pub hex: String,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ServerView {
    pub segment: Option<String>,
    pub segment_bytes: u64,
    pub columns: Vec<StoredColumn>,
    /// The same segment's first rows, as the analyst reads them.
    pub rows: Vec<Vec<Option<String>>>,
}

pub(crate) fn check_name(table: &str) -> Result<(), Failure> {
    let is_odd = table.trim() != table || table.contains(|c: char| c.is_control() || c == '.');
    match table.is_empty() || is_odd || table.chars().count() > MAX_NAME_CHARS {
        true => Err(Failure::other(format!(
            "\"{table}\" cannot be a table's name. Use up to {MAX_NAME_CHARS} characters, with no dot"
        ))),
        false => Ok(()),
    }
}

pub(crate) fn check_site(client: &Client, site: &SiteRecord, protection: Protection) -> Result<(), Failure> {
    client.restrictions().check_site(site)?;
    client.restrictions().check_protection(protection)?;
    let (name, workers) = (&site.name, site.parties());
    Err(Failure::other(match client.protector(protection)?.leakage().parties() {
        parties if parties == workers || name == hadal_client::LOCAL => return Ok(()),
        1 => format!(
            "site {name} has {workers} workers that hold shares, and the protection {protection} needs a site of one, or a pool (`hadal site add --pool`). This one takes --protection shares"
        ),
        _ if site.is_pool => format!(
            "site {name} is a pool, whose workers have one storage, and the protection {protection} needs three that share nothing. Add those as another site"
        ),
        parties => format!(
            "the protection {protection} needs a site of {parties} workers, and {name} has {workers}. Add one with `hadal site add NAME URL URL URL`"
        ),
    }))
}

/// For a change that is not a job, and so cannot be seen waiting.
pub(crate) fn turn_now(client: &Arc<Client>) -> Result<Change, Failure> {
    client
        .try_change()?
        .ok_or_else(|| Failure::other("an import or another change is running. Try again when it has ended"))
}

fn info(client: &Client, table: Table) -> Result<TableInfo, Failure> {
    let (shared_with, bytes) = (colleagues(client, &table)?, table.bytes());
    let unfinished = client.unfinished(&table)?.map(|work| Unfinished {
        rework: work.rework,
        done: work.done.len(),
        total: table.facts.segments,
    });
    let budget = client.budget(&table)?.map(BudgetInfo::from);
    let Table { facts, manifest, updated_at, owner, .. } = table;
    let (leakage, trust) = (client.protector(facts.protection)?.leakage(), trust_in(&client.site(&facts.site)?));
    Ok(TableInfo {
        disclosure: stored_disclosure(&facts, leakage, trust),
        design: crate::design::describe(client, &facts, Vec::new()),
        is_padded: leakage.is_padded(),
        is_measured: facts.stored.statistics.is_some(),
        budget,
        name: facts.name,
        site: facts.site,
        protection: facts.protection,
        policy: facts.policy,
        rows: facts.rows,
        bytes,
        owner: owner.map(|owner| owner.to_string()),
        shared_with,
        unfinished,
        segments: facts.segments,
        version: manifest.version,
        updated_at,
    })
}

impl Engine {
    pub async fn tables(&self) -> Result<Vec<TableInfo>, Failure> {
        let client = &self.session()?.client;
        let mut tables = client.tables()?;
        tables.sort_by_key(|table| table.facts.name.to_lowercase());
        tables.into_iter().map(|table| info(client, table)).collect()
    }

    pub async fn server_view(&self, table: String) -> Result<ServerView, Failure> {
        let client = &self.session()?.client;
        client.refresh(&client.table(&table)?).await?;
        let table = client.table(&table)?;
        // The whole segment is fetched, so take the smallest that fills the view.
        let Some(entry) =
            table.manifest.segments.iter().min_by_key(|entry| (entry.padded_rows() < VIEW_ROWS as u64, entry.bytes))
        else {
            return Ok(ServerView::default());
        };
        let stored = client.download(&table, entry).await?;
        let inspection = client.inspect(&table, entry, stored.clone(), VIEW_ROWS).await?;
        let columns = table.facts.policy.columns.iter().zip(inspection.columns).map(|(column, range)| StoredColumn {
            name: column.name.clone(),
            sensitivity: column.sensitivity,
            offset: range.start,
            length: range.len(),
            hex: hex::encode(stored.get(range.start..range.end.min(range.start + VIEW_BYTES)).unwrap_or_default()),
        });
        let rows =
            inspection.rows.iter().map(cells_as_text).collect::<Result<Vec<_>, _>>().map_err(Failure::other)?.concat();
        Ok(ServerView {
            segment: Some(entry.id.to_string()),
            segment_bytes: entry.bytes,
            columns: columns.collect(),
            rows,
        })
    }

    /// A site that cannot be reached deletes the segments at the next connection. A shared table is only forgotten.
    pub async fn drop_table(&self, table: String) -> Result<Option<String>, Failure> {
        let session = self.session()?;
        let mut change = turn_now(&session.client)?;
        let table = table_named(&change.before, &table)?.clone();
        let event = Event::new(EventKind::Table, "Dropped the table.", [table.logged.clone()]).at(&table.facts.site);
        session.client.check_latest(&table).await?;
        let refers = |other: &&Table| {
            let mut targets = other.facts.policy.columns.iter().filter_map(|column| column.referenced());
            other.facts.id != table.facts.id
                && other.owner.is_none()
                && targets.any(|(target, _)| same_name(target, &table.facts.name))
        };
        let mut warnings: Vec<_> = change
            .before
            .iter()
            .filter(refers)
            .map(|other| format!("Table {} still refers to it.", other.facts.name))
            .collect();
        change.drop_table(table);
        session.previews.clear();
        warnings.extend(change.commit(|catalog| catalog.log(event)).await?);
        Ok((!warnings.is_empty()).then(|| warnings.join(" ")))
    }
}
