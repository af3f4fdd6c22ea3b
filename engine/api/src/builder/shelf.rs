//! The tables and saved queries of one moment, against which steps are read.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures::FutureExt;
use hadal_builder::{Catalog, Compiled, Kind, Query, Question, Saved, Settings, SqlColumn, StepColumn, compile, open};
use hadal_crypto::Digest;
use hadal_plan::{ColumnType, TableFacts, same_name};
use hadal_planner::Planner;
use hadal_report::{SavedQuery, today_in};

use crate::collab::shelved;
use crate::engine::{Session, held};
use crate::{Engine, Failure};

const MAX_DESCRIBED: usize = 2_000;

pub(crate) const FROM_LATER: &str =
    "this is from a later version of Hadal, and is kept as it came. Upgrade this one to run it";

/// The planner's answers, since each edit of a step asks again about every formula. They hold for the tables' versions.
#[derive(Default)]
pub(crate) struct Described(Mutex<(Vec<Digest>, HashMap<String, Description>)>);

type Description = Result<Vec<SqlColumn>, String>;

pub(crate) struct Shelf {
    pub(crate) session: Arc<Session>,
    pub(crate) tables: Vec<TableFacts>,
    /// The tables after so many are those of collaborations.
    own: usize,
    pub(crate) saved: Vec<SavedQuery>,
    profile: hadal_plan::Profile,
}

/// A query as SQL, with what its steps say of the result.
pub(crate) struct Written {
    pub(crate) sql: String,
    /// Empty for SQL that steps cannot express.
    pub(crate) columns: Vec<StepColumn>,
    pub(crate) warnings: Vec<String>,
}

impl Engine {
    pub(crate) fn shelf(&self) -> Result<Shelf, Failure> {
        Shelf::of(self.session()?)
    }
}

impl Shelf {
    pub(crate) fn of(session: Arc<Session>) -> Result<Self, Failure> {
        let mut tables = Vec::from_iter(session.client.tables()?.into_iter().map(|table| table.facts));
        let own = tables.len();
        for table in session.client.collaborations()?.iter().flat_map(shelved) {
            tables.extend(tables.iter().all(|known| !same_name(&known.name, &table.name)).then_some(table));
        }
        Ok(Shelf {
            saved: session.client.workspace().read(|catalog| catalog.all())?,
            profile: session.client.profile(),
            tables,
            own,
            session,
        })
    }

    pub(crate) fn is_joint(&self, table: &str) -> bool {
        self.tables[self.own..].iter().any(|own| same_name(&own.name, table))
    }

    pub(crate) fn planner(&self) -> Planner<'_> {
        Planner { tables: &self.tables, protectors: self.session.client.protectors(), profile: &self.profile }
    }

    fn describe(&self, sql: &str) -> Description {
        let (versions, mut known) =
            (self.tables.iter().map(|table| table.manifest).collect(), held(&self.session.described.0));
        if known.0 != versions || known.1.len() > MAX_DESCRIBED {
            *known = (versions, HashMap::new());
        }
        let describe = || {
            // The planner does no I/O, so it never waits.
            let described = self.planner().describe(sql).now_or_never().ok_or("The planner gave no answer.")?;
            let columns = described.map_err(|fault| Failure::from(fault).message)?.into_iter();
            let column = |(field, origin): (datafusion::arrow::datatypes::Field, _)| SqlColumn {
                name: field.name().clone(),
                kind: Kind::from(ColumnType::nearest(field.data_type())),
                origin,
            };
            Ok(columns.map(column).collect())
        };
        known.1.entry(sql.to_owned()).or_insert_with(describe).clone()
    }

    pub(crate) fn with_catalog<T>(&self, work: impl FnOnce(&Catalog) -> T) -> T {
        let saved =
            |saved: &SavedQuery| Saved { id: saved.id.clone(), name: saved.name.clone(), query: saved.query.clone() };
        let saved: Vec<_> = self.saved.iter().map(saved).collect();
        work(&Catalog {
            tables: &self.tables,
            saved: &saved,
            describe: &|sql| self.describe(sql),
            is_aggregate: hadal_planner::is_aggregate,
        })
    }

    pub(crate) fn compile(&self, question: &Question, settings: &Settings) -> Compiled {
        let mut compiled = self.with_catalog(|catalog| compile(question, catalog, settings));
        if let Err(problem) = today_in(question.time_zone.as_deref()) {
            compiled.sql = Err(problem);
        }
        compiled
    }

    /// SQL stays as it was written.
    pub(crate) fn write(&self, query: &Query) -> Result<Written, Failure> {
        let (sql, compiled) = match query {
            Query::Unreadable { .. } => return Err(Failure::other(FROM_LATER)),
            Query::Sql { sql } => {
                let question =
                    self.describe(sql).ok().and_then(|_| self.with_catalog(|catalog| open(sql, catalog)).ok());
                (sql.clone(), question.map(|question| self.compile(&question, &Settings::default())))
            }
            Query::Steps { question } => {
                let compiled = self.compile(question, &Settings::default());
                (compiled.sql.clone().map_err(Failure::sql)?, Some(compiled))
            }
        };
        let (columns, warnings) = compiled.map(|compiled| (compiled.columns, compiled.warnings)).unwrap_or_default();
        Ok(Written { sql, columns, warnings })
    }
}
