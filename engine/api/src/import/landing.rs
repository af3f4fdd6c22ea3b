//! One table's part in an import.

use std::sync::Arc;

use hadal_builder::quoted;
use hadal_client::{Change, Client, Draft, LOCAL, Table};
use hadal_import::{ImportError, Source, Survey};
use hadal_plan::{ColumnPolicy, ColumnType, Protection, TableFacts, TablePolicy, counted};
use hadal_workspace::{Event, EventKind, ImportedFile, Record, Transaction, WorkspaceError, now_ms};

use super::changes::Comparer;
use super::matching::matching_tables;
use super::{Import, policy};
use crate::failure::blocking;
use crate::inquiry::Inquiry;
use crate::jobs::Job;
use crate::keys::{Check, Subject};
use crate::rewrite::{Revision, due_tail, full_rows, grouped, merge, recast, run_rows};
use crate::tables::{History, Openings, check_site};
use crate::{Failure, ImportMode, ImportedTable, TableImport, time};

const USUAL_CELL_BYTES: u64 = 8;
const NAMED_COLUMNS: usize = 30;

pub(super) struct Landing {
    pub(super) subject: Subject,
    pub(super) summary: ImportedTable,
    survey: Arc<Survey>,
    likely_rows: u64,
    mode: ImportMode,
    old: Option<Table>,
    /// What rows are compared and merged by.
    key: Vec<String>,
    files: Vec<(String, ImportedFile)>,
}

impl Import {
    /// The table's next version as the mode begins it, with its old policy.
    pub(super) async fn draft_for(
        &self,
        change: &Change,
        request: &TableImport,
        survey: &Survey,
    ) -> Result<Draft, Failure> {
        let (name, existing) = (&request.table, change.existing(&request.table));
        let stored = existing.map(|table| &table.facts);
        let site =
            self.client.site(self.site.as_deref().or(stored.map(|stored| stored.site.as_str())).unwrap_or(LOCAL))?;
        let protection = match self.protection.or(stored.map(|stored| stored.protection)) {
            Some(chosen) => chosen,
            None if site.parties() == hadal_client::PARTIES => Protection::Shares,
            None if self.client.has_enclave(&site).await? => Protection::Enclave,
            None => Protection::Ciphertext,
        };
        check_site(&self.client, &site, protection)?;
        let mut draft = match (request.mode, existing) {
            (ImportMode::Create, Some(_)) => {
                return Err(Failure::other(format!(
                    "there is already a table {name}. Append to it (--append), merge by key (--merge), replace it (--replace), or choose another name"
                )));
            }
            (mode, None) if mode.keeps_rows() => {
                let next = match matching_tables(survey, &change.before, name).first() {
                    Some(table) => format!("The columns match table {table}: name it with --table"),
                    None => "Import it without --append or --merge".to_owned(),
                };
                let verb = if mode == ImportMode::Append { "append to" } else { "merge into" };
                return Err(Failure::other(format!("there is no table {name} to {verb}. {next}")));
            }
            (mode, Some(Table { facts, .. }))
                if mode.keeps_rows() && (facts.site != site.name || facts.protection != protection) =>
            {
                return Err(Failure::other(format!(
                    "table {name} is at site {} under {}, and an append cannot move it. `hadal table change` can",
                    facts.site, facts.protection
                )));
            }
            (_, None) => return Ok(Draft::new(name.clone(), site.name, protection, survey.policy())),
            // Its old site may be gone, and that may be why it is replaced.
            (_, Some(table)) if table.facts.site != site.name => table.next()?,
            (_, Some(table)) => change.revise(table).await?,
        };
        (draft.site, draft.protection) = (site.name, protection);
        Ok(draft)
    }
}

/// The columns that are text only for want of any value, and for which the file has values of another type.
async fn vacant(change: &Change, table: &Table, survey: &Survey) -> Result<Vec<String>, Failure> {
    let (inquiry, mut vacant) = (Inquiry::new(change.client(), vec![table.clone()]), Vec::new());
    for found in survey.columns.iter().filter(|found| found.column_type.is_some_and(|own| own != ColumnType::Text)) {
        let is_bare =
            |column: &ColumnPolicy| *column == ColumnPolicy::new(&found.name, ColumnType::Text, column.sensitivity);
        let filled = format!("SELECT 1 FROM {} WHERE {} IS NOT NULL", quoted(&table.facts.name), quoted(&found.name));
        if table.facts.policy.columns.iter().any(is_bare) && inquiry.first_row(&filled).await?.is_none() {
            vacant.push(found.name.clone());
        }
    }
    Ok(vacant)
}

/// For an import that brings a table to a server, or under another protection or policy there.
fn once_read(client: &Client, old: Option<&Table>, draft: &Draft) -> Result<Option<String>, Failure> {
    let stays = |Table { facts, .. }: &Table| {
        (&facts.site, facts.protection, &facts.policy) == (&draft.site, draft.protection, &draft.policy)
    };
    if draft.site == LOCAL || old.is_some_and(stays) {
        return Ok(None);
    }
    let history = old.map_or_else(|| History::of_new(client, draft), |old| History::of(client, old))?;
    Openings::warning(
        &[Openings::of(client, &draft.name, &history, &draft.policy)?],
        client,
        &draft.site,
        draft.protection,
    )
}

fn describe(policy: &TablePolicy) -> String {
    let named: Vec<_> = policy
        .columns
        .iter()
        .take(NAMED_COLUMNS)
        .map(|column| format!("{} {}", column.name, column.column_type))
        .collect();
    let more = policy.columns.len().checked_sub(NAMED_COLUMNS).filter(|more| *more > 0);
    format!("{}{}.", named.join(", "), more.map(|more| format!(" and {more} more")).unwrap_or_default())
}

impl Landing {
    pub(super) async fn plan(
        change: &Change,
        mut draft: Draft,
        request: &TableImport,
        sources: &[Source],
        mut survey: Survey,
    ) -> Result<Self, Failure> {
        let (old, mode) = (change.existing(&request.table).cloned(), request.mode);
        let stored = old.as_ref().map(|old| &old.facts.policy);
        request.policy.as_ref().or(stored).inspect(|policy| survey.take_names_from(policy));
        let (mut notes, mut warnings) = (Vec::new(), Vec::new());
        let vacant = match old.as_ref().filter(|_| mode.keeps_rows()) {
            Some(old) => vacant(change, old, &survey).await?,
            None => Vec::new(),
        };
        draft.policy = policy::settle(request, stored, &vacant, &survey, &mut notes, &mut warnings)?;
        hadal_import::validate(&draft.policy)?;
        if !mode.keeps_rows() {
            draft.segments.clear();
            notes.extend(survey.surprises(&draft.policy));
        }
        if let Some(table) = matching_tables(&survey, &change.before, &request.table)
            .first()
            .filter(|_| old.is_none() && request.policy.is_none())
        {
            notes.push(format!("The columns match table {table}. To add such a file to it, name it with --table, and --append, --merge or --replace."));
        }

        let key = request.key.as_ref().filter(|key| !key.is_empty()).unwrap_or(&draft.policy.primary_key);
        let column = |name: &String| {
            let position =
                draft.policy.position(name).filter(|_| stored.is_none_or(|stored| stored.position(name).is_some()));
            position.map(|position| draft.policy.columns[position].name.clone())
        };
        if let Some(unknown) = key.iter().find(|name| mode == ImportMode::Merge && column(name).is_none()) {
            return Err(Failure::policy(format!("table {} has no column {unknown} to merge by", draft.name)));
        }
        let key: Vec<_> = key.iter().map(column).collect::<Option<_>>().unwrap_or_default();
        if mode == ImportMode::Merge && key.is_empty() {
            return Err(Failure::policy(format!(
                "a merge needs columns of table {} that identify a row. Name them with --key",
                draft.name
            )));
        }

        let mut files = Vec::new();
        for source in sources {
            let fingerprint = format!("{} {}", source.fingerprint()?, survey.sheets().1.unwrap_or_default());
            let file = ImportedFile { table: draft.logged().id, fingerprint, at: now_ms() };
            let before = change.client().workspace().read(|catalog| catalog.get::<ImportedFile>(&file.name()))?;
            let twin = files.iter().find(|(_, other): &&(String, ImportedFile)| other.fingerprint == file.fingerprint);
            warnings.extend(before.filter(|_| mode == ImportMode::Append).map(|before| {
                format!(
                    "{} was already imported into {} on {}, so this adds its rows again.",
                    source.name(),
                    draft.name,
                    time::minute(before.at)
                )
            }));
            warnings.extend(
                twin.map(|(twin, _)| format!("{} is the same file as {twin}, so its rows come twice.", source.name())),
            );
            files.push((source.name().to_owned(), file));
        }

        let Draft { name: table, site, protection, .. } = draft.clone();
        let summary = ImportedTable {
            table,
            site,
            protection,
            rows: 0,
            total_rows: 0,
            changes: None,
            design: None,
            columns: describe(&draft.policy),
            notes,
            warnings,
        };
        let bytes: u64 = sources.iter().map(Source::size).sum();
        let by_size =
            if survey.is_whole() { 0 } else { bytes / (USUAL_CELL_BYTES * survey.columns.len().max(1) as u64) };
        let (likely_rows, survey) = (survey.rows.max(by_size), Arc::new(survey));
        let subject = Subject {
            draft,
            added: Vec::new(),
            has_lost_rows: mode != ImportMode::Append,
            survey: Some(Arc::clone(&survey)),
        };
        Ok(Self { subject, summary, survey, likely_rows, mode, old, key, files })
    }

    /// An append that leaves the policy as it is keeps the design too.
    pub(super) fn to_design(&self) -> Option<TableFacts> {
        let draft = &self.subject.draft;
        let is_kept = self.mode.keeps_rows() && self.old.as_ref().is_some_and(|old| old.facts.policy == draft.policy);
        (!is_kept).then(|| TableFacts { rows: draft.facts().rows + self.likely_rows, ..draft.facts() })
    }

    pub(super) async fn upload(&mut self, change: &Change, job: &Arc<Job>, is_preview: bool) -> Result<(), Failure> {
        job.begin(format!("Encrypting {}", self.summary.table));
        let (sender, mut batches) = tokio::sync::mpsc::channel(8);
        let (survey, policy, job) = (Arc::clone(&self.survey), self.subject.draft.policy.clone(), Arc::clone(job));
        let reading = blocking(move || {
            let left_out = survey.read(&policy, &job.bytes, |rows| {
                sender.blocking_send(rows.batch).map_err(|_| ImportError::Cancelled)
            })?;
            Ok::<_, ImportError>(survey.notes(&policy, Some(left_out)))
        });
        let rows = futures::stream::poll_fn(move |context| batches.poll_recv(context));
        let uploading = async {
            // With no old rows to compare them with, a preview has no reason to show the site any.
            match is_preview && self.old.is_none() {
                true => change.rehearse(&mut self.subject.draft, rows).await,
                false => change.upload(&mut self.subject.draft, rows).await,
            }
        };
        // If the upload fails, the reader only learns that nobody listens. If the reader fails, the upload just ends.
        let (added, notes) = tokio::join!(uploading, reading);
        self.subject.added = added?;
        self.summary.notes.splice(..0, notes?);
        self.summary.rows = self.subject.added.iter().map(|segment| segment.rows).sum();
        Ok(())
    }

    /// Sets the new rows beside the old.
    pub(super) async fn join(&mut self, change: &Change, job: &Arc<Job>, is_preview: bool) -> Result<(), Failure> {
        let is_merge = self.mode == ImportMode::Merge;
        if is_merge {
            // Only among the new rows: that old ones have the same keys is the point.
            let mut alone = self.subject.clone();
            alone.draft.segments.clear();
            Check::of(change).unique(&alone, &self.key, "the key").await?;
        }
        let Subject { draft, added, .. } = &mut self.subject;
        if let Some(old) = &self.old {
            let comparer = Comparer::new(change.client(), old, draft, added, &self.key);
            if is_preview || is_merge {
                job.begin(format!("Comparing with {}", draft.name));
                self.summary.changes = Some(comparer.changes(is_merge).await?);
            }
            if self.mode.keeps_rows() && !is_preview && draft.policy != old.facts.policy {
                job.begin(format!("Rewriting {} for its new columns or types", draft.name));
                job.begin_pass(old.bytes());
                draft.segments.clear();
                let most = run_rows(change.client().protector(draft.protection)?, &old.facts, &draft.policy);
                for sources in grouped(&old.manifest.segments, most) {
                    let made = recast(change, old, sources, draft, &|bytes| Ok(job.bytes.advance(bytes)?)).await?;
                    draft.segments.extend(made);
                }
            }
            if is_merge && !is_preview {
                job.begin(format!("Merging into {}", draft.name));
                let (inquiry, selection) = comparer.superseded();
                let rows = old.facts.rows - self.summary.changes.as_ref().map_or(0, |changes| changes.absent);
                Revision { selection: &selection, rows, assignments: &[] }.apply(change, &inquiry, draft, job).await?;
            }
        }
        // Only now, since comparing may have sent the old table's keys.
        self.summary.warnings.extend(once_read(change.client(), self.old.as_ref(), draft)?);
        draft.segments.extend(added.iter().cloned());
        self.summary.total_rows = match &self.summary.changes {
            Some(changes) if is_merge => changes.absent + self.summary.rows,
            _ => draft.segments.iter().map(|segment| segment.rows).sum(),
        };
        Ok(())
    }

    pub(super) async fn merge_tail(&mut self, change: &mut Change) -> Result<(), Failure> {
        let draft = &mut self.subject.draft;
        let Some(run) = due_tail(&draft.segments, full_rows(change, draft)?).filter(|_| self.mode.keeps_rows()) else {
            return Ok(());
        };
        // The append is sound without it, even if an old segment is not.
        match merge(change, draft, run).await {
            Ok(()) => change.put(draft.clone()),
            Err(failure) => self.summary.warnings.push(format!("Small segments could not be merged. {failure}")),
        }
        Ok(())
    }

    pub(super) fn record(&self, catalog: &Transaction) -> Result<(), WorkspaceError> {
        let table = self.subject.draft.logged();
        if self.mode == ImportMode::Replace {
            catalog.forget_files_of(table.id)?;
        }
        self.files.iter().try_for_each(|(_, file)| catalog.put(file))?;
        let how = match self.mode {
            ImportMode::Create => "Made the table of",
            ImportMode::Append => "Appended",
            ImportMode::Replace => "Replaced the table's rows with",
            ImportMode::Merge => "Merged",
        };
        let files: Vec<_> = self.files.iter().map(|(name, _)| name.as_str()).collect();
        let text = format!("{how} {} from {}.", counted(self.summary.rows, "row"), files.join(", "));
        catalog.log(Event::new(EventKind::Import, text, [table]).at(&self.summary.site))
    }
}
