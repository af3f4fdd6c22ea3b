//! What is compared: a table, its queries, and the other tables that they read.

use std::collections::BTreeSet;
use std::sync::Arc;

use datafusion::logical_expr::LogicalPlan;
use hadal_client::{Table, table_named};
use hadal_plan::{Planning, TableFacts};
use hadal_planner::{Edit, Planner, Sampled, Work, names_table, scanned_tables};

use super::forecast::sample;
use crate::Failure;
use crate::design::{Wanted, wanted};
use crate::engine::Session;
use crate::tables::{History, Openings};

/// Of the history, where no query is saved.
const LATEST_QUERIES: usize = 10;
const METHOD: &str = "Times are predicted for optimized workers with two cores, and leave out an enclave's own costs. \
    They and the sizes rest on one segment of each table, which was read on this computer. A much longer text elsewhere, \
    in a column with no declared width, would raise both.";

pub(super) struct Subject {
    pub(super) planning: Planning,
    /// The table first.
    pub(super) samples: Arc<Vec<Sampled>>,
    /// One for each of those.
    pub(super) openings: Vec<Openings>,
    /// The workspace's tables that stay where they are.
    pub(super) others: Vec<TableFacts>,
    /// Each with its work, and the bytes of its answer.
    pub(super) queries: Vec<(Wanted, Work, u64)>,
    pub(super) notes: Vec<String>,
}

/// The tables that move together, before any is read.
pub(super) struct Group {
    /// The table first.
    pub(super) tables: Vec<Table>,
    /// On what is left out.
    pub(super) notes: Vec<String>,
    /// The titles of queries that read one of the tables, each with those of its tables that would not move.
    divided: Vec<(String, Vec<TableFacts>)>,
    others: Vec<TableFacts>,
    /// Those that read the table.
    queries: Vec<Planned>,
}

struct Planned {
    query: Wanted,
    plan: LogicalPlan,
    reads: BTreeSet<String>,
}

/// All that are saved or given. If none of them reads the table, then the latest that ran on it too.
async fn planned(planner: &Planner<'_>, table: &str, queries: Vec<Wanted>, notes: &mut Vec<String>) -> Vec<Planned> {
    let (mut all, mut latest, mut has_saved) = (Vec::new(), BTreeSet::new(), false);
    for mut query in queries.into_iter().filter(|own| !Edit::begins(&own.sql)) {
        let may_read = names_table(&query.sql, table);
        let mut is_latest =
            || may_read && !has_saved && latest.len() < LATEST_QUERIES && latest.insert(query.sql.clone());
        if query.name.is_none() && !is_latest() {
            continue;
        }
        query.fill_in(planner).await;
        match planner.optimized(&query.sql, &query.parameters).await {
            Ok(plan) => {
                let reads = scanned_tables(&plan);
                has_saved |= query.name.is_some() && reads.contains(table);
                all.push(Planned { query, plan, reads });
            }
            Err(fault) => {
                let matters = may_read || query.is_given();
                notes.extend(matters.then(|| format!("{} was left out. {}", query.title(), Failure::from(fault))))
            }
        }
    }
    all
}

impl Group {
    pub(super) async fn of(session: &Arc<Session>, table: &str, planning: &Planning) -> Result<Self, Failure> {
        let (client, all) = (&session.client, session.client.tables()?);
        let (table, mut notes) = (table_named(&all, table)?.owned()?, Vec::new());
        let (name, facts) = (&table.facts.name, Vec::from_iter(all.iter().map(|table| table.facts.clone())));
        let planner = Planner { tables: &facts, protectors: client.protectors(), profile: &client.profile() };
        let queries = planned(&planner, name, wanted(session, planning)?, &mut notes).await;
        let (queries, rest): (Vec<_>, Vec<_>) = queries.into_iter().partition(|own| own.reads.contains(name));

        let is_read = |other: &&Table| {
            other.facts.name != *name && queries.iter().any(|own| own.reads.contains(&other.facts.name))
        };
        let (partners, borrowed): (Vec<_>, Vec<_>) =
            all.iter().filter(is_read).partition(|other| other.owner.is_none());
        notes.extend(borrowed.iter().map(|other| {
            format!(
                "Table {} is a colleague's, so it stays where it is, and its part of the work is not counted.",
                other.facts.name
            )
        }));
        let tables = Vec::from_iter([table].into_iter().chain(partners).cloned());

        let is_moved = |name: &String| tables.iter().any(|own| own.facts.name == *name);
        let others = Vec::from_iter(facts.iter().filter(|other| !is_moved(&other.name)).cloned());
        let left = |Planned { query, reads, .. }: &Planned| {
            (query.title(), others.iter().filter(|other| reads.contains(&other.name)).cloned().collect())
        };
        let divided = rest.iter().filter(|own| own.reads.iter().any(is_moved)).map(left).collect();
        Ok(Self { tables, notes, divided, others, queries })
    }

    /// A sentence for each query that would have tables elsewhere.
    pub(super) fn left_behind(&self, is_elsewhere: impl Fn(&TableFacts) -> bool) -> Vec<String> {
        let say = |(title, left): &(String, Vec<TableFacts>)| {
            let left = Vec::from_iter(left.iter().filter(|own| is_elsewhere(own)).map(|own| own.name.as_str()));
            (!left.is_empty()).then(|| {
                format!(
                    "{title} also reads {}, which would not move. With its tables at different sites or under different protections, it fetches rows and finishes on this computer.",
                    left.join(", ")
                )
            })
        };
        self.divided.iter().filter_map(say).collect()
    }
}

impl Subject {
    pub(super) async fn of(session: &Arc<Session>, table: &str, planning: Planning) -> Result<Self, Failure> {
        let group = Group::of(session, table, &planning).await?;
        let notes = [vec![METHOD.to_owned()], group.notes.clone(), group.left_behind(|_| true)].concat();
        let Group { tables, others, queries, .. } = group;
        let (mut samples, mut openings) = (Vec::new(), Vec::new());
        for own in &tables {
            let history = History::of(&session.client, own)?;
            openings.push(Openings::of(&session.client, &own.facts.name, &history, &own.facts.policy)?);
            samples.push(sample(&session.client, own).await?);
        }
        let weighed = queries.into_iter().map(|Planned { query, plan, .. }| {
            let (work, answer_bytes) = Work::of(&plan, &samples);
            (query, work, answer_bytes)
        });
        Ok(Self { queries: weighed.collect(), planning, samples: Arc::new(samples), openings, others, notes })
    }
}
