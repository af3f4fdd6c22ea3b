//! What cuts and rewrites SQL as text. A report's file or an agreement may bring it.

use std::sync::LazyLock;

use hadal_agreement::Terms;
use hadal_planner::{Edit, parameter_names, statements, with_table_renamed, without_constants};

use super::collaborations::agreed;
use super::targets::{Target, text};

pub const TARGETS: &[Target] = &[
    Target { name: "statements", run: statement, samples: || QUERIES.map(Vec::from).into() },
    Target {
        name: "edits",
        run: |input| Edit::parse(text(input)?).ok().map(drop),
        samples: || EDITS.map(Vec::from).into(),
    },
    Target { name: "agreed queries", run: agreed_query, samples: agreed_queries },
];

const QUERIES: [&str; 2] = [
    "\u{feff}SELECT 'Zoë', visits.a /* why */\r\nFROM visits WHERE c > $least AND b = :b; -- end",
    "WITH visits AS (SELECT a FROM \"visits\" v) SELECT -1, DATE '2024-01-01' FROM visits",
];
const EDITS: [&str; 2] =
    ["DELETE FROM visits v WHERE v.b IN ('é', 'z');", "UPDATE visits SET a = f(a, 1),\n visits.b = 'é' WHERE true"];

static TERMS: LazyLock<Terms> = LazyLock::new(|| agreed().next().unwrap().terms().clone());

fn statement(input: &[u8]) -> Option<()> {
    let sql = text(input)?;
    drop((statements(sql), without_constants(sql), with_table_renamed(sql, "visits", "calls")));
    parameter_names(sql).ok().map(drop)
}

fn agreed_queries() -> Vec<Vec<u8>> {
    let query = |name| QUERIES.map(|sql| sql.replace("visits", name).into_bytes());
    TERMS.tables.iter().flat_map(|table| query(&table.name)).collect()
}

fn agreed_query(input: &[u8]) -> Option<()> {
    let local = hadal_collab::with_local_names(text(input)?, "ours", &TERMS);
    drop(hadal_collab::with_agreed_names(&local, "ours", &TERMS));
    Some(())
}
