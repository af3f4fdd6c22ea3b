//! What the import wizard asks before it imports.

use std::path::Path;
use std::sync::Arc;

use hadal_import::{
    Doubt, Extent, NamedPolicy, PolicyFile, Suggestion, suggest_keys, suggest_sensitivities, survey, table_name_for,
};
use hadal_plan::TablePolicy;
use serde::Serialize;
use ts_rs::TS;

use super::matching::matching_tables;
use crate::export::deliver;
use crate::failure::blocking;
use crate::{Engine, Failure, FileSet, Outcome, Source};

const PREVIEW_ROWS: usize = 100;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FilePreview {
    /// With the files of any folder named one by one.
    pub files: FileSet,
    pub file_name: String,
    pub bytes: u64,
    pub table: String,
    pub rows: u64,
    /// Inferred types, with the suggested sensitivities and keys already applied, and no other suggestion.
    pub policy: TablePolicy,
    pub suggestions: Vec<Suggestion>,
    pub sample: Vec<Vec<Option<String>>>,
    pub notes: Vec<String>,
    pub doubts: Vec<Doubt>,
    /// A workbook's sheets, and the one that was read.
    pub sheets: Vec<String>,
    pub sheet: Option<String>,
    /// The tables that these columns match, whatever the file is called. The best is first.
    pub matches: Vec<String>,
}

impl Engine {
    pub async fn preview_files(&self, files: Vec<FileSet>) -> Result<String, Failure> {
        let session = self.session()?;
        let opened = files.iter().map(|set| self.open_all(set)).collect::<Result<Vec<_>, _>>()?;
        let tables = session.client.tables()?;
        Ok(session.start_job(|job| async move {
            job.begin_pass(opened.iter().flatten().map(hadal_import::Source::size).sum());
            let (mut previews, mut surveys) = (Vec::new(), Vec::new());
            for (mut set, sources) in files.into_iter().zip(opened) {
                let name = match set.sources.first() {
                    Some(Source::Path { path }) => path.clone(),
                    _ => sources.first().map(|source| source.name().to_owned()).unwrap_or_default(),
                };
                if set.sources.iter().all(|source| matches!(source, Source::Path { .. })) {
                    set.sources =
                        sources.iter().map(|source| Source::Path { path: source.name().to_owned() }).collect();
                }
                let file_name = Path::new(&name).file_name().unwrap_or_default().to_string_lossy().into_owned();
                job.begin(format!("Reading {file_name}"));
                let (bytes, options, counted) =
                    (sources.iter().map(hadal_import::Source::size).sum(), set.options.clone(), Arc::clone(&job));
                let survey = job
                    .unless_cancelled(blocking(move || survey(&sources, &options, Extent::Whole, &counted.bytes)))
                    .await?;
                let table = set
                    .options
                    .sheet
                    .as_ref()
                    .map_or_else(|| table_name_for(&name), |sheet| sheet.trim().replace('.', "_"));
                let (mut policy, suggestions, (sheets, sheet)) =
                    (survey.policy(), suggest_sensitivities(&survey), survey.sheets());
                policy
                    .columns
                    .iter_mut()
                    .zip(&suggestions)
                    .for_each(|(column, suggestion)| column.sensitivity = suggestion.sensitivity);
                previews.push(FilePreview {
                    rows: survey.rows,
                    sample: survey.sample.iter().take(PREVIEW_ROWS).cloned().collect(),
                    notes: [survey.notes(&policy, None), survey.surprises(&policy)].concat(),
                    doubts: survey.doubts(&policy),
                    matches: matching_tables(&survey, &tables, &table),
                    files: set,
                    file_name,
                    bytes,
                    table,
                    policy,
                    suggestions,
                    sheets,
                    sheet,
                });
                surveys.push(survey);
            }
            let named =
                |preview: &FilePreview| NamedPolicy { table: preview.table.clone(), policy: preview.policy.clone() };
            let mut keyed: Vec<_> = previews.iter().map(named).zip(&surveys).collect();
            let existing =
                tables.into_iter().map(|table| NamedPolicy { table: table.facts.name, policy: table.facts.policy });
            suggest_keys(&mut keyed, &existing.collect::<Vec<_>>());
            previews.iter_mut().zip(keyed).for_each(|(preview, (named, _))| preview.policy = named.policy);
            Ok(Outcome::Previews { files: previews })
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
        self.allow_output(path.as_ref())?;
        blocking(move || deliver(path, |output| output.write_all(hadal_import::write_policy(&tables).as_bytes()))).await
    }
}
