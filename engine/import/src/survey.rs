//! What one table's files hold together.

use hadal_plan::{ColumnPolicy, ColumnType, Sensitivity, TablePolicy, counted};

use crate::facts::Facts;
use crate::file::{File, SAMPLE_ROWS};
use crate::names::{match_names, some_of};
use crate::{Doubt, Found, ImportError, Progress, ReadOptions, Rows, Source};

/// How much of a file a survey reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Saves a pass over a large CSV file. Its rows and notes are then those of the start.
    Start,
}

#[derive(Clone)]
pub struct Survey {
    pub columns: Vec<Found>,
    pub rows: u64,
    /// The first rows, as they are written.
    pub sample: Vec<Vec<Option<String>>>,
    /// About the files together.
    notes: Vec<String>,
    files: Vec<File>,
}

pub fn survey(
    sources: &[Source],
    options: &ReadOptions,
    extent: Extent,
    progress: &Progress,
) -> Result<Survey, ImportError> {
    let mut survey = Survey { columns: Vec::new(), rows: 0, sample: Vec::new(), notes: Vec::new(), files: Vec::new() };
    for source in sources {
        survey.add(File::survey(source, options, extent, progress)?)?;
    }
    survey.sample.iter_mut().for_each(|row| row.resize(survey.columns.len(), None));
    for file in survey.files.iter().filter(|file| file.columns.len() < survey.columns.len()) {
        let own = names(&file.columns);
        let lacking: Vec<_> = names(&survey.columns).into_iter().filter(|name| !own.contains(name)).collect();
        survey.notes.push(format!(
            "{} has no column {}, so its rows are NULL there.",
            file.source.name(),
            some_of(&lacking)
        ));
    }
    match survey.columns.is_empty() {
        true => Err(sources.first().map_or(ImportError::Policy("there is no file to import".into()), |source| {
            source.unreadable("it has no columns")
        })),
        false => Ok(survey),
    }
}

fn names(columns: &[Found]) -> Vec<&str> {
    columns.iter().map(|column| column.name.as_str()).collect()
}

/// By name, or for a file with no header by place.
fn places_among(columns: &[Found], has_header: bool, known: &[&str]) -> Vec<Option<usize>> {
    match !has_header && columns.len() == known.len() {
        true => (0..known.len()).map(Some).collect(),
        false => match_names(&names(columns), known),
    }
}

impl Survey {
    fn add(&mut self, mut file: File) -> Result<(), ImportError> {
        let has_header = file.grid().is_none_or(|grid| grid.has_header());
        let places = places_among(&file.columns, has_header, &names(&self.columns));
        if let Some(first) = self.files.first()
            && places.iter().flatten().count() * 2 <= file.columns.len().max(first.columns.len())
        {
            let other = first.source.name();
            return Err(file
                .source
                .unreadable(format!("its columns are not those of {other}. Import it as a table of its own")));
        }
        let mut positions = Vec::new();
        for (found, place) in file.columns.iter_mut().zip(places) {
            positions.push(place.unwrap_or(self.columns.len()));
            let Some(known) = place.map(|place| &mut self.columns[place]) else {
                self.columns.push(found.clone());
                continue;
            };
            let was = known.column_type;
            known.merge(found);
            if known.column_type == Some(ColumnType::Text)
                && was.zip(found.column_type).is_some_and(|(was, is)| was != is)
            {
                let note = format!("Column {} is text, because the files disagree on its type.", known.name);
                self.notes.extend((!self.notes.contains(&note)).then_some(note));
            }
            found.name.clone_from(&known.name);
        }
        for own in std::mem::take(&mut file.sample).into_iter().take(SAMPLE_ROWS - self.sample.len()) {
            let mut row = vec![None; self.columns.len()];
            own.into_iter().zip(&positions).for_each(|(cell, position)| row[*position] = cell);
            self.sample.push(row);
        }
        self.rows += file.rows;
        self.files.push(file);
        Ok(())
    }

    /// The columns with their types. Every one is `high`, and there are no keys.
    pub fn policy(&self) -> TablePolicy {
        let column = |found: &Found| {
            ColumnPolicy::new(&found.name, found.column_type.unwrap_or(ColumnType::Text), Sensitivity::High)
        };
        TablePolicy { columns: self.columns.iter().map(column).collect(), primary_key: Vec::new(), row_tier: None }
    }

    /// A column's values in the first rows.
    pub(crate) fn sampled(&self, position: usize) -> impl Iterator<Item = &str> {
        self.sample.iter().filter_map(move |row| row.get(position)?.as_deref())
    }

    pub fn is_whole(&self) -> bool {
        self.files.iter().all(File::is_whole)
    }

    /// The sheets of the first file, and the one that was read.
    pub fn sheets(&self) -> (Vec<String>, Option<String>) {
        self.files.first().and_then(File::grid).map(|grid| grid.sheets()).unwrap_or_default()
    }

    pub fn has_header(&self) -> bool {
        self.files.iter().any(|file| file.grid().is_none_or(|grid| grid.has_header()))
    }

    /// Where each of the columns is in a table.
    pub fn places_in(&self, table: &TablePolicy) -> Vec<Option<usize>> {
        places_among(
            &self.columns,
            self.has_header(),
            &table.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>(),
        )
    }

    /// Gives the columns that a table has too the names that it has for them.
    pub fn take_names_from(&mut self, table: &TablePolicy) {
        let mut renamed = Vec::new();
        for (at, place) in self.places_in(table).into_iter().enumerate() {
            let Some(name) =
                place.map(|place| &table.columns[place].name).filter(|name| **name != self.columns[at].name)
            else {
                continue;
            };
            let was = std::mem::replace(&mut self.columns[at].name, name.clone());
            for file in &mut self.files {
                let own = file.columns.iter_mut().map(|found| &mut found.name);
                let doubted = file.doubts.iter_mut().flat_map(|doubt| &mut doubt.columns);
                own.chain(doubted).filter(|own| **own == was).for_each(|own| own.clone_from(name));
            }
            renamed.push(format!("{was} as {name}"));
        }
        let renamed: Vec<_> = renamed.iter().map(String::as_str).collect();
        self.notes.extend(
            (!renamed.is_empty()).then(|| format!("Took the table's names for columns: {}.", some_of(&renamed))),
        );
    }

    /// What must be answered before the files are read as `policy` has them.
    pub fn doubts(&self, policy: &TablePolicy) -> Vec<Doubt> {
        let is_text =
            |name: &String| policy.position(name).is_some_and(|at| policy.columns[at].column_type == ColumnType::Text);
        let mut doubts = Vec::<Doubt>::new();
        for file in &self.files {
            for doubt in
                file.doubts.iter().filter(|doubt| doubt.columns.is_empty() || !doubt.columns.iter().all(is_text))
            {
                // One answer serves all the files.
                if doubts.iter().all(|known| known.choices != doubt.choices) {
                    doubts.push(Doubt { text: format!("{}: {}", file.source.name(), doubt.text), ..doubt.clone() });
                }
            }
        }
        doubts
    }

    /// What was inferred and changed. `left_out` is what [`read`](Self::read) returned, if it has run.
    pub fn notes(&self, policy: &TablePolicy, left_out: Option<Vec<Vec<String>>>) -> Vec<String> {
        let mut said = Vec::<(String, Vec<&str>)>::new();
        for (at, file) in self.files.iter().enumerate() {
            let surveyed = || file.grid().map(|grid| grid.tally.notes()).unwrap_or_default();
            let left_out = left_out.as_ref().map_or_else(surveyed, |left_out| left_out[at].clone());
            let remarks = file.grid().map(|grid| grid.remarks(&file.columns, policy)).unwrap_or_default();
            for note in file.notes.iter().cloned().chain(left_out).chain(remarks) {
                match said.iter_mut().find(|(known, _)| *known == note) {
                    Some((_, files)) => files.push(file.source.name()),
                    None => said.push((note, vec![file.source.name()])),
                }
            }
        }
        let of_files = said.into_iter().map(|(note, files)| match files.len() == self.files.len() {
            true => note,
            false => format!("{}: {note}", some_of(&files)),
        });
        let all: Vec<_> = self.files.iter().map(|file| file.source.name()).collect();
        let count = (all.len() > 1).then(|| format!("Read {} files: {}.", all.len(), some_of(&all)));
        let rounded = policy.columns.iter().filter_map(|column| {
            let places = counted(column.secure.accuracy?, "decimal place");
            Some(format!("Column {} is rounded to {places}, which is its accuracy.", column.name))
        });
        count.into_iter().chain(of_files).chain(self.notes.iter().cloned()).chain(rounded).collect()
    }

    /// Gives `take` the files' rows in order, in the policy's columns and types, once they have met its facts.
    /// Keys, which concern all rows together, are the caller's to check. Returns what each file's reading left out.
    pub fn read(
        &self,
        policy: &TablePolicy,
        progress: &Progress,
        mut take: impl FnMut(Rows) -> Result<(), ImportError>,
    ) -> Result<Vec<Vec<String>>, ImportError> {
        let (facts, doubts) = (Facts::of(policy)?, self.doubts(policy));
        if !doubts.is_empty() {
            return Err(ImportError::Unsettled(doubts.iter().map(Doubt::with_flags).collect::<Vec<_>>().join("\n")));
        }
        let mut checked = |rows: Rows| {
            let batch = facts.admit(rows.batch.clone()).map_err(|breach| ImportError::Cell {
                file: rows.file.clone(),
                place: rows.place(breach.row),
                column: breach.column,
                problem: format!("{}. Correct the file or the policy", breach.problem),
            })?;
            take(Rows { batch, ..rows })
        };
        self.files.iter().map(|file| file.read(policy, progress, &mut checked)).collect()
    }
}
