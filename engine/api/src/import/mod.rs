//! The import job: survey every file, settle its policy, upload it, check the keys, and commit.

mod changes;
mod landing;
mod matching;
mod policy;
mod wizard;

use std::sync::Arc;

pub use changes::RowChanges;
use hadal_client::{Change, Client};
use hadal_import::{Extent, ReadOptions};
use hadal_plan::{DesignInfo, Planning, Protection, TablePolicy, same_name};
use hadal_planner::Keys;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
pub use wizard::FilePreview;

use self::landing::Landing;
use crate::engine::Session;
use crate::failure::blocking;
use crate::jobs::Job;
use crate::keys::Check;
use crate::tables::check_name;
use crate::{Engine, Failure, FailureKind, Outcome, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ImportMode {
    Create,
    Append,
    Replace,
    Merge,
}

impl ImportMode {
    fn keeps_rows(self) -> bool {
        matches!(self, Self::Append | Self::Merge)
    }
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct PolicyText {
    pub name: String,
    pub text: String,
}

/// One table's worth of files. A path may be a folder.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct FileSet {
    pub sources: Vec<Source>,
    #[serde(default)]
    pub options: ReadOptions,
}

impl From<Source> for FileSet {
    fn from(source: Source) -> Self {
        Self { sources: vec![source], options: ReadOptions::default() }
    }
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TableImport {
    pub files: FileSet,
    pub table: String,
    pub mode: ImportMode,
    /// For a merge into a table with no primary key: the columns that identify a row.
    #[ts(optional)]
    pub key: Option<Vec<String>>,
    /// Null leaves it to the policy file, then to the stored policy. With neither, every column is high.
    pub policy: Option<TablePolicy>,
    #[ts(optional)]
    pub policy_file: Option<PolicyText>,
    /// For a protection that chooses schemes. The tables of one import are designed together, by the first that has this. An append keeps the table's design.
    #[ts(optional)]
    pub planning: Option<Planning>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ImportedTable {
    pub table: String,
    pub site: String,
    pub protection: Protection,
    pub rows: u64,
    pub total_rows: u64,
    /// For a merge, and for a preview.
    pub changes: Option<RowChanges>,
    /// The columns' types, in one sentence.
    pub columns: String,
    pub design: Option<DesignInfo>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

struct Import {
    session: Arc<Session>,
    client: Arc<Client>,
    job: Arc<Job>,
    requests: Vec<(Vec<hadal_import::Source>, TableImport)>,
    site: Option<String>,
    protection: Option<Protection>,
    is_preview: bool,
}

impl Engine {
    pub async fn start_import(
        &self,
        tables: Vec<TableImport>,
        site: Option<String>,
        protection: Option<Protection>,
    ) -> Result<String, Failure> {
        self.begin_import(tables, site, protection, false)
    }

    pub async fn preview_import(
        &self,
        tables: Vec<TableImport>,
        site: Option<String>,
        protection: Option<Protection>,
    ) -> Result<String, Failure> {
        self.begin_import(tables, site, protection, true)
    }

    fn begin_import(
        &self,
        tables: Vec<TableImport>,
        site: Option<String>,
        protection: Option<Protection>,
        is_preview: bool,
    ) -> Result<String, Failure> {
        let session = self.session()?;
        for (position, TableImport { table, .. }) in tables.iter().enumerate() {
            check_name(table)?;
            if tables[..position].iter().any(|earlier| same_name(&earlier.table, table)) {
                return Err(Failure::other(format!(
                    "two files would both become table {table}. To make one table of them, name it with --table"
                )));
            }
        }
        let requests = tables
            .into_iter()
            .map(|table| Ok((self.open_all(&table.files)?, table)))
            .collect::<Result<_, Failure>>()?;
        let client = Arc::clone(&session.client);
        Ok(session.start_job(|job| {
            Import { session: Arc::clone(&session), client, job, requests, site, protection, is_preview }.run()
        }))
    }
}

impl Import {
    async fn run(self) -> Result<Outcome, Failure> {
        let (mut change, mut extent) = (self.job.take_turn(&self.client).await?, Extent::Start);
        let mut landings = loop {
            let mut is_guess = false;
            let attempt = self.job.unless_cancelled(async {
                let mut landings = self.survey(&change, extent, &mut is_guess).await?;
                self.job.begin_pass(self.bytes());
                for landing in &mut landings {
                    landing.upload(&change, &self.job, self.is_preview).await?;
                }
                // Every cell has now borne the types out.
                is_guess = false;
                self.land(&mut change, &mut landings).await.map(|()| landings)
            });
            let attempt = attempt.await;
            match change.undo_if_failed(attempt).await {
                Ok(landings) => break landings,
                // Types taken from a file's start may be the cause. Only the whole file can say.
                Err(failure) if is_guess && matches!(failure.kind, FailureKind::File | FailureKind::Policy) => {
                    extent = Extent::Whole
                }
                Err(failure) => return Err(failure),
            }
        };
        if self.is_preview {
            change.undo().await;
        } else {
            self.job.begin("Committing");
            let untold =
                change.commit(|catalog| landings.iter().try_for_each(|landing| landing.record(catalog))).await?;
            landings.first_mut().into_iter().for_each(|landing| landing.summary.warnings.extend(untold.clone()));
        }
        Ok(Outcome::Imported { tables: landings.into_iter().map(|landing| landing.summary).collect() })
    }

    fn bytes(&self) -> u64 {
        self.requests.iter().flat_map(|(sources, _)| sources).map(hadal_import::Source::size).sum()
    }

    /// Sets `is_guess` if any file was surveyed only in part.
    async fn survey(&self, change: &Change, extent: Extent, is_guess: &mut bool) -> Result<Vec<Landing>, Failure> {
        let mut landings = Vec::new();
        self.job.begin_pass(self.bytes());
        for (sources, request) in &self.requests {
            self.job.begin(format!("Reading {}", request.table));
            let (job, surveyed, options) = (Arc::clone(&self.job), sources.clone(), request.files.options.clone());
            let survey = blocking(move || hadal_import::survey(&surveyed, &options, extent, &job.bytes)).await?;
            let draft = self.draft_for(change, request, &survey).await?;
            *is_guess |= !survey.is_whole();
            landings.push(Landing::plan(change, draft, request, sources, survey).await?);
        }
        let (undesigned, subjects): (Vec<_>, Vec<_>) =
            landings.iter_mut().filter_map(|landing| landing.to_design().map(|facts| (landing, facts))).unzip();
        let planning = self.requests.iter().find_map(|(_, request)| request.planning.clone()).unwrap_or_default();
        let designs =
            crate::design::design(&self.session, &change.before, subjects, Some(&planning), Keys::Kept).await?;
        for (landing, designed) in undesigned.into_iter().zip(designs) {
            let (design, notes) = designed.map(|designed| (designed.design, designed.notes)).unzip();
            landing.subject.draft.design = design;
            landing.summary.design =
                crate::design::describe(&self.client, &landing.subject.draft.facts(), notes.unwrap_or_default());
        }
        Ok(landings)
    }

    async fn land(&self, change: &mut Change, landings: &mut [Landing]) -> Result<(), Failure> {
        for landing in &mut *landings {
            landing.join(change, &self.job, self.is_preview).await?;
            change.put(landing.subject.draft.clone());
        }
        if self.is_preview {
            return Ok(());
        }
        self.job.begin("Checking keys");
        let mut check = Check::of(change);
        // Those that refer to others come first, so that a fault is named by its line.
        landings.sort_by_key(|landing| {
            landing.subject.draft.policy.columns.iter().all(|column| column.references.is_none())
        });
        for landing in &mut *landings {
            landing.summary.warnings.extend(check.all(&landing.subject).await?);
        }
        landings.sort_by_key(|landing| {
            self.requests.iter().position(|(_, request)| same_name(&request.table, &landing.summary.table))
        });
        for landing in landings {
            landing.merge_tail(change).await?;
        }
        Ok(())
    }
}
