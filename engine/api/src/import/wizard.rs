//! What the import wizard asks before it imports.

use std::path::Path;
use std::sync::Arc;

use hadal_import::{Extent, NamedPolicy, PolicyFile, Suggestion, suggest_keys, suggest_sensitivities, survey};
use hadal_plan::TablePolicy;
use serde::Serialize;
use ts_rs::TS;

use crate::export::deliver;
use crate::failure::blocking;
use crate::{Engine, Failure, Outcome, Source};

const PREVIEW_ROWS: usize = 100;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FilePreview {
    pub source: Source,
    pub file_name: String,
    pub bytes: u64,
    pub table: String,
    pub rows: u64,
    /// Inferred types, with the suggested sensitivities and keys already applied.
    pub policy: TablePolicy,
    pub suggestions: Vec<Suggestion>,
    pub sample: Vec<Vec<Option<String>>>,
    pub notes: Vec<String>,
}

/// The file's stem. A dot would make it two names in SQL.
pub fn table_name_for(file: &str) -> String {
    Path::new(file).file_stem().unwrap_or_default().to_string_lossy().trim().replace('.', "_")
}

impl Engine {
    pub async fn preview_files(&self, sources: Vec<Source>) -> Result<String, Failure> {
        let session = self.session()?;
        let files = sources.iter().map(|source| self.open(source)).collect::<Result<Vec<_>, _>>()?;
        let existing: Vec<_> = session
            .client
            .tables()?
            .into_iter()
            .map(|table| NamedPolicy { table: table.facts.name, policy: table.facts.policy })
            .collect();
        Ok(session.start_job(|job| async move {
            job.begin_pass(&files);
            let mut surveys = Vec::new();
            for file in &files {
                job.begin(format!("Reading {}", file.name()));
                let (file, counted) = (file.clone(), Arc::clone(&job));
                surveys
                    .push(job.unless_cancelled(blocking(move || survey(&file, Extent::Whole, &counted.bytes))).await?);
            }
            let named = files.iter().zip(&surveys).map(|(file, survey)| {
                (NamedPolicy { table: table_name_for(file.name()), policy: survey.policy.clone() }, survey)
            });
            let mut tables: Vec<_> = named.collect();
            suggest_keys(&mut tables, &existing);
            let previews = tables.into_iter().zip(&files).zip(sources).map(
                |(((NamedPolicy { table, mut policy }, survey), file), source)| {
                    let suggestions = suggest_sensitivities(survey);
                    policy
                        .columns
                        .iter_mut()
                        .zip(&suggestions)
                        .for_each(|(column, suggestion)| column.sensitivity = suggestion.sensitivity);
                    FilePreview {
                        source,
                        file_name: Path::new(file.name())
                            .file_name()
                            .unwrap_or_default()
                            .to_string_lossy()
                            .into_owned(),
                        bytes: file.size(),
                        table,
                        rows: survey.rows,
                        policy,
                        suggestions,
                        sample: survey.sample.iter().take(PREVIEW_ROWS).cloned().collect(),
                        notes: [survey.notes.clone(), survey.doubts(&survey.policy)].concat(),
                    }
                },
            );
            Ok(Outcome::Previews { files: previews.collect() })
        }))
    }

    /// A table on which the file says nothing stays as it is.
    pub async fn read_policy(&self, text: String, mut tables: Vec<NamedPolicy>) -> Result<Vec<NamedPolicy>, Failure> {
        let file = PolicyFile::parse("The policy file", &text)?;
        if !tables.iter().any(|named| file.covers(&named.table)) {
            return Err(Failure::policy(
                "the policy file describes none of these tables. Check that their names match those in the file",
            ));
        }
        for named in tables.iter_mut().filter(|named| file.covers(&named.table)) {
            named.policy = file.policy_for(&named.table, &named.policy)?;
        }
        Ok(tables)
    }

    pub async fn write_policy(&self, tables: Vec<NamedPolicy>, path: Option<String>) -> Result<Vec<u8>, Failure> {
        self.session()?;
        self.allow_path(path.as_ref())?;
        blocking(move || deliver(path, |output| output.write_all(hadal_import::write_policy(&tables).as_bytes()))).await
    }
}
