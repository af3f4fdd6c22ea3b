//! The import job: survey every file, settle its policy, upload it, check the keys, and commit.

mod keys;
mod policy;
mod wizard;

use std::sync::Arc;
use std::time::Duration;

use hadal_client::{Change, Client, LOCAL, Upload};
use hadal_import::{Extent, Survey};
use hadal_plan::{Protection, TablePolicy, same_name};
use hadal_protocol::Description;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
pub use wizard::{FilePreview, table_name_for};

use crate::failure::blocking;
use crate::jobs::Job;
use crate::{Engine, Failure, FailureKind, Outcome, Source};

const DEFAULT_PROTECTION: Protection = Protection::Enclave;
const MAX_NAME_CHARS: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ImportMode {
    Create,
    Append,
    Replace,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct PolicyText {
    pub name: String,
    pub text: String,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TableImport {
    pub source: Source,
    pub table: String,
    pub mode: ImportMode,
    /// Null leaves it to the policy file, then to the stored policy. With neither, every column is high.
    pub policy: Option<TablePolicy>,
    #[ts(optional)]
    pub policy_file: Option<PolicyText>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ImportedTable {
    pub table: String,
    pub site: String,
    pub protection: Protection,
    pub rows: u64,
    pub total_rows: u64,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

/// A file whose policy has been settled.
struct Settled {
    source: hadal_import::Source,
    survey: Arc<Survey>,
    policy: TablePolicy,
    summary: ImportedTable,
}

struct Import {
    client: Arc<Client>,
    job: Arc<Job>,
    site: Option<String>,
    protection: Option<Protection>,
}

impl Engine {
    pub async fn start_import(
        &self,
        tables: Vec<TableImport>,
        site: Option<String>,
        protection: Option<Protection>,
    ) -> Result<String, Failure> {
        let session = self.session()?;
        check_names(&tables)?;
        let files = tables
            .into_iter()
            .map(|table| Ok((self.open(&table.source)?, table)))
            .collect::<Result<Vec<_>, Failure>>()?;
        let client = Arc::clone(&session.client);
        Ok(session.start_job(|job| Import { client, job, site, protection }.run(files)))
    }
}

fn check_names(tables: &[TableImport]) -> Result<(), Failure> {
    for (position, TableImport { table, .. }) in tables.iter().enumerate() {
        if table.is_empty()
            || table.trim() != table
            || table.chars().count() > MAX_NAME_CHARS
            || table.contains(|c: char| c.is_control() || c == '.')
        {
            return Err(Failure::other(format!(
                "\"{table}\" cannot be a table's name. Use up to {MAX_NAME_CHARS} characters, with no dot"
            )));
        }
        if tables[..position].iter().any(|earlier| same_name(&earlier.table, table)) {
            return Err(Failure::other(format!(
                "two files would both become table {table}. Import one, then append the other"
            )));
        }
    }
    Ok(())
}

impl Import {
    async fn run(self, files: Vec<(hadal_import::Source, TableImport)>) -> Result<Outcome, Failure> {
        let mut change = self.job.unless_cancelled(self.take_turn()).await?;
        let (mut extent, mut is_guess) = (Extent::Start, false);
        let mut tables = loop {
            let failure =
                match self.job.unless_cancelled(self.prepare(&mut change, &files, extent, &mut is_guess)).await {
                    Ok(tables) => break tables,
                    Err(failure) => failure,
                };
            change.undo().await;
            // Types taken from a file's start may be the cause. Only the whole file can say.
            if !std::mem::take(&mut is_guess) || !matches!(failure.kind, FailureKind::File | FailureKind::Policy) {
                return Err(failure);
            }
            extent = Extent::Whole;
        };
        self.job.begin("Committing");
        for reason in change.commit().await? {
            let warning = format!(
                "The import is complete, but its site will hear of that only at the next connection ({reason})."
            );
            tables.iter_mut().take(1).for_each(|table| table.warnings.push(warning.clone()));
        }
        Ok(Outcome::Imported { tables })
    }

    async fn take_turn(&self) -> Result<Change, Failure> {
        loop {
            match self.client.try_change()? {
                Some(change) => return Ok(change),
                None => self.job.begin("Waiting for another import to end"),
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// Sets `is_guess` if any file was surveyed only in part.
    async fn prepare(
        &self,
        change: &mut Change,
        files: &[(hadal_import::Source, TableImport)],
        extent: Extent,
        is_guess: &mut bool,
    ) -> Result<Vec<ImportedTable>, Failure> {
        let (mut planned, sources) = (Vec::new(), files.iter().map(|(source, _)| source));
        self.job.begin_pass(sources.clone());
        for (source, request) in files {
            self.job.begin(format!("Reading {}", source.name()));
            let (job, surveyed) = (Arc::clone(&self.job), source.clone());
            let survey = Arc::new(blocking(move || hadal_import::survey(&surveyed, extent, &job.bytes)).await?);
            *is_guess |= !survey.is_whole();
            planned.push(self.settle(change, source.clone(), survey, request)?);
        }
        self.job.begin_pass(sources);
        let mut settled = Vec::new();
        for (mut file, upload) in planned {
            self.job.begin(format!("Encrypting {}", file.summary.table));
            let (sender, mut batches) = tokio::sync::mpsc::channel(8);
            let (source, survey, policy, job) =
                (file.source.clone(), Arc::clone(&file.survey), file.policy.clone(), Arc::clone(&self.job));
            let reading = blocking(move || {
                let send = |rows: hadal_import::Rows| {
                    sender.blocking_send(rows.batch).map_err(|_| hadal_import::ImportError::Cancelled)
                };
                hadal_import::read(&source, &survey, &policy, &job.bytes, send)
            });
            let old_rows = if let Upload::Append(table) = &upload { table.facts.rows } else { 0 };
            let uploading = change.upload(upload, futures::stream::poll_fn(move |context| batches.poll_recv(context)));
            // If the upload fails, the reader only learns that nobody listens. If the reader fails, the upload just ends.
            let (draft, read) = tokio::join!(uploading, reading);
            let draft = draft?;
            read?;
            (file.summary.rows, file.summary.total_rows) = (draft.facts.rows - old_rows, draft.facts.rows);
            change.put(draft);
            settled.push(file);
        }
        // Every cell has now borne the types out.
        *is_guess = false;
        self.job.begin("Checking keys");
        keys::check(&self.client, &change.after(), &mut settled).await?;
        Ok(settled.into_iter().map(|file| file.summary).collect())
    }

    fn settle(
        &self,
        change: &Change,
        source: hadal_import::Source,
        survey: Arc<Survey>,
        request: &TableImport,
    ) -> Result<(Settled, Upload), Failure> {
        let existing = change.existing(&request.table);
        let stored = existing.map(|table| &table.facts);
        let name = stored.map_or(&request.table, |stored| &stored.name).clone();
        let site =
            self.client.site(self.site.as_deref().or(stored.map(|stored| stored.site.as_str())).unwrap_or(LOCAL))?;
        let protection = self.protection.or(stored.map(|stored| stored.protection)).unwrap_or(DEFAULT_PROTECTION);
        self.client.protector(protection)?;
        match (request.mode, stored) {
            (ImportMode::Create, Some(_)) => {
                return Err(Failure::other(format!(
                    "there is already a table {name}. Append to it (--append), replace it (--replace), or choose another name"
                )));
            }
            (ImportMode::Append, None) => {
                return Err(Failure::other(format!(
                    "there is no table {name} to append to. Import it without --append"
                )));
            }
            (ImportMode::Append, Some(stored)) if stored.site != site.name || stored.protection != protection => {
                return Err(Failure::other(format!(
                    "table {name} is at site {} under {}, and an append cannot move it",
                    stored.site, stored.protection
                )));
            }
            _ if site.workers.len() > 1 => {
                return Err(Failure::other(format!(
                    "site {} has several workers, and this version stores a table at a site of one",
                    site.name
                )));
            }
            _ => {}
        }

        let mut notes = survey.notes.clone();
        let policy = policy::settle(request, stored.map(|stored| &stored.policy), &survey, &mut notes)?;
        if request.mode != ImportMode::Append {
            notes.extend(survey.doubts(&policy));
        }
        survey.positions(&source, &policy)?;
        hadal_import::validate(&policy)?;
        let warnings = policy::warnings(&policy, &survey, stored.map(|stored| &stored.policy));

        let upload = match existing.filter(|_| request.mode == ImportMode::Append) {
            Some(table) => Upload::Append(Box::new(table.clone())),
            None => Upload::Whole {
                description: Description { name: name.clone(), site: site.name.clone(), policy: policy.clone() },
                protection,
            },
        };
        let summary =
            ImportedTable { table: name, site: site.name, protection, rows: 0, total_rows: 0, notes, warnings };
        Ok((Settled { source, survey, policy, summary }, upload))
    }
}
