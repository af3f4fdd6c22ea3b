use hadal_client::{Client, Table, trust_in};
use hadal_import::cells_as_text;
use hadal_plan::{ColumnDisclosure, Protection, Sensitivity, TablePolicy, same_name, stored_disclosure};
use serde::Serialize;
use ts_rs::TS;

use crate::{Engine, Failure};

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
    /// What the site learns from the stored table.
    pub disclosure: Vec<ColumnDisclosure>,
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

pub(crate) fn unknown(table: &str) -> Failure {
    Failure::other(format!("there is no table {table}. `hadal tables` lists them"))
}

fn info(client: &Client, table: Table) -> Result<TableInfo, Failure> {
    let Table { facts, manifest, updated_at, .. } = table;
    let (leakage, trust) = (client.protector(facts.protection)?.leakage(), trust_in(&client.site(&facts.site)?));
    Ok(TableInfo {
        disclosure: stored_disclosure(&facts.name, &facts.policy, leakage, trust),
        name: facts.name,
        site: facts.site,
        protection: facts.protection,
        policy: facts.policy,
        rows: facts.rows,
        bytes: manifest.segments.iter().map(|segment| segment.bytes).sum(),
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
        let table = client
            .tables()?
            .into_iter()
            .find(|known| same_name(&known.facts.name, &table))
            .ok_or_else(|| unknown(&table))?;
        // The whole segment is fetched, so take the smallest that fills the view.
        let segments = table.manifest.segments.iter().enumerate();
        let Some((position, entry)) = segments.min_by_key(|(_, entry)| (entry.rows < VIEW_ROWS as u64, entry.bytes))
        else {
            return Ok(ServerView::default());
        };
        let (stored, inspection) = client.inspect(&table, position, VIEW_ROWS).await?;
        let columns = table.facts.policy.columns.iter().zip(inspection.columns).map(|(column, range)| StoredColumn {
            name: column.name.clone(),
            sensitivity: column.sensitivity,
            offset: range.start,
            length: range.len(),
            hex: hex::encode(stored.get(range.start..range.end.min(range.start + VIEW_BYTES)).unwrap_or_default()),
        });
        let rows = cells_as_text(&inspection.first_rows).map_err(Failure::other)?;
        Ok(ServerView {
            segment: Some(entry.id.to_string()),
            segment_bytes: entry.bytes,
            columns: columns.collect(),
            rows,
        })
    }

    /// The table's key goes at once. A site that cannot be reached deletes the segments at the next connection.
    pub async fn drop_table(&self, table: String) -> Result<Option<String>, Failure> {
        let change = self.session()?.client.try_change()?;
        let mut change =
            change.ok_or_else(|| Failure::other("an import is running. Drop the table when it has ended"))?;
        change.drop_table(change.existing(&table).cloned().ok_or_else(|| unknown(&table))?);
        self.forget_results_of(&table)?;
        let untold = change.commit().await?.pop();
        Ok(untold.map(|reason| {
            format!(
                "The table is dropped, but its site keeps the encrypted segments until the next connection. The cause: {reason}."
            )
        }))
    }
}
