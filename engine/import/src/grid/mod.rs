//! Files whose cells are text: delimited files, workbooks and JSON. Each is cut into blocks, and from there on they
//! are read alike.

mod block;
mod csv;
mod foot;
mod head;
mod json;
mod origin;
mod workbook;

use std::collections::BTreeMap;

use arrow::array::{RecordBatch, new_null_array};
use hadal_plan::{ColumnType, TablePolicy, counted};

use self::block::{Block, Tally};
use self::foot::Tail;
pub(crate) use self::foot::is_total_label;
use self::head::Head;
pub(crate) use self::origin::Origin;
use crate::cell::{Evidence, Habits, Reading, misfit, typed, typed_as_inferred};
use crate::file::{Content, File, SAMPLE_ROWS};
use crate::names::some_of;
use crate::rows::Places;
use crate::{Doubt, Extent, Foot, Found, ImportError, Progress, ReadOptions, Rows, Source, distinct_names};

#[derive(Clone)]
pub(crate) struct Grid {
    origin: Origin,
    head: Head,
    /// For each column of the file, even one that is left out.
    evidence: Vec<Evidence>,
    /// The columns that are not left out.
    kept: Vec<usize>,
    habits: Habits,
    pub(crate) tally: Tally,
    /// The evidence comes from only the start of the file.
    pub(crate) is_partial: bool,
    keeps_foot: bool,
}

impl Grid {
    pub(crate) fn survey(
        source: &Source,
        origin: Origin,
        head: Head,
        options: &ReadOptions,
        extent: Extent,
        progress: &Progress,
        mut notes: Vec<String>,
    ) -> Result<File, ImportError> {
        let mut doubts = head.doubts.clone();
        let keeps_foot = options.foot == Some(Foot::Keep) || matches!(origin, Origin::Json(_));
        let (evidence, kept, habits, tally) = Default::default();
        let mut grid = Self { origin, head, evidence, kept, habits, tally, is_partial: false, keeps_foot };
        let (mut rows, mut sample, tail) = grid.observe(source, extent, progress)?;
        let all = (rows == sample.len() as u64).then_some(&sample[..]);
        if let Some((line, what)) = tail.foot(all).filter(|_| !grid.is_partial && !keeps_foot) {
            let what = format!("{what}, from {}", grid.origin.place()(line));
            match options.foot {
                Some(_) => notes.push(format!("Left out {what}.")),
                None => doubts.push(Doubt::foot(&what)),
            }
            grid.head.end = line;
            (rows, sample, _) = grid.observe(source, extent, progress)?;
        }
        let stated = Habits { mark: options.decimal_mark, order: options.date_order, delimiter: None };
        let columns = grid.settle(stated, &mut sample, &mut notes, &mut doubts);
        let content = Content::Grid(Box::new(grid));
        Ok(File { source: source.clone(), columns, rows, sample, notes, doubts, content })
    }

    fn evidence_of(&self, block: &Block, position: usize) -> Evidence {
        let mut evidence = Evidence::of(block.column(position), |row| self.origin.place()(block.lines[row]));
        if block.numbered.contains(&position) {
            evidence.note_stored_numbers(block.pointed.contains(&position));
        }
        evidence
    }

    /// Gathers the evidence, and returns the number of rows, the first of them and the last.
    fn observe(
        &mut self,
        source: &Source,
        extent: Extent,
        progress: &Progress,
    ) -> Result<(u64, Vec<block::Row>, Tail), ImportError> {
        let width = self.head.written.len();
        let (mut evidence, mut tally) = (vec![Evidence::default(); width], Tally::default());
        let (mut rows, mut sample, mut tail) = (0, Vec::new(), Tail::default());
        let observe = |block: Block| {
            Ok(((0..width).map(|position| self.evidence_of(&block, position)).collect::<Vec<_>>(), block))
        };
        let is_whole = self.origin.blocks(source, &self.head, extent, progress, observe, |(found, block)| {
            evidence.iter_mut().zip(&found).for_each(|(all, found)| all.merge(found));
            sample.extend((0..block.lines.len()).take(SAMPLE_ROWS - sample.len()).map(|row| block.row(row)));
            rows += block.lines.len() as u64;
            tally.add(&block.tally);
            tail.extend(Tail::of(&block));
            Ok(())
        })?;
        (self.evidence, self.tally, self.is_partial) = (evidence, tally, !is_whole);
        Ok((rows, sample, tail))
    }

    pub(crate) fn has_header(&self) -> bool {
        self.head.has_header
    }

    pub(crate) fn sheets(&self) -> (Vec<String>, Option<String>) {
        self.origin.sheets()
    }

    fn reading(&self, position: usize) -> Reading {
        self.evidence[position].reading(self.habits)
    }

    /// Decides the columns.
    fn settle(
        &mut self,
        stated: Habits,
        sample: &mut [block::Row],
        notes: &mut Vec<String>,
        doubts: &mut Vec<Doubt>,
    ) -> Vec<Found> {
        self.habits = Habits { delimiter: self.origin.delimiter(), ..stated.or_shown_by(self.evidence.iter()) };
        let is_used = |at: &usize| !self.head.written[*at].is_empty() || self.reading(*at).column_type.is_some();
        self.kept = (0..self.evidence.len()).filter(is_used).collect();
        let unused = self.evidence.len() - self.kept.len();
        if unused > 0 && matches!(self.origin, Origin::Delimited(_)) {
            notes.push(format!("Left out {} with no name and no values.", counted(unused, "column")));
        }
        sample.iter_mut().for_each(|row| *row = self.kept.iter().map(|at| row[*at].take()).collect());

        let (written, mut renamed) =
            (self.kept.iter().map(|at| self.head.written[*at].clone()).collect::<Vec<_>>(), Vec::new());
        let names = distinct_names(&written, &mut renamed);
        notes.extend(renamed.into_iter().filter(|_| self.head.has_header));
        let (mut numbers, mut dates) = (Vec::new(), Vec::new());
        let found = |(name, at): (String, &usize)| {
            let (evidence, reading) = (&self.evidence[*at], self.reading(*at));
            if reading.is_open {
                let is_number = reading.column_type.is_some_and(|found| found.arrow().is_numeric());
                if is_number { &mut numbers } else { &mut dates }.push(name.clone());
            }
            Found {
                name,
                column_type: reading.column_type,
                first_text: evidence.first_text,
                digits: evidence.digits(reading.spelling),
                has_assumed_points: evidence.has_assumed_points(self.habits),
            }
        };
        let columns = names.into_iter().zip(&self.kept).map(found).collect();
        doubts.extend((!dates.is_empty()).then(|| Doubt::date_order(dates)));
        doubts.extend((!numbers.is_empty()).then(|| Doubt::decimal_mark(numbers)));
        columns
    }

    /// How the columns' cells were read, each remark once with all the columns that it concerns.
    pub(crate) fn remarks(&self, columns: &[Found], policy: &TablePolicy) -> Vec<String> {
        let mut remarks = BTreeMap::<String, Vec<&str>>::new();
        for (found, at) in columns.iter().zip(&self.kept) {
            let stored = policy.position(&found.name).map(|position| policy.columns[position].column_type);
            if found.is_number() && matches!(stored, Some(ColumnType::Date | ColumnType::Timestamp { .. })) {
                let remark = "Read eight digits as year, month and day, and five as Excel's count of days from 1900";
                remarks.entry(remark.to_owned()).or_default().push(&found.name);
            }
            let is_retyped =
                self.origin.delimiter().is_none() && self.evidence[*at].has_only_written_numbers() && found.is_number();
            let retyped = is_retyped.then(|| "Read numbers that the file has as text".to_owned());
            let shown = self
                .origin
                .shows_percent(*at)
                .then(|| "Read percentages as the workbook stores them, so that 12.5% is 0.125".to_owned());
            for remark in self.reading(*at).remarks_as(stored).chain(retyped).chain(shown) {
                if (stored == Some(ColumnType::Text)) == (found.column_type == Some(ColumnType::Text)) {
                    remarks.entry(remark).or_default().push(&found.name);
                }
            }
        }
        remarks.into_iter().map(|(remark, names)| format!("{remark}: {}.", some_of(&names))).collect()
    }

    /// Whether a further block leaves the reading of a column as it is.
    fn stands(&self, block: &Block, position: usize, reading: &Reading) -> bool {
        let (start, mut further) = (&self.evidence[position], self.evidence[position].clone());
        if start.is_text() {
            return true;
        }
        further.merge(&self.evidence_of(block, position));
        further.reading(self.habits) == *reading
            && further.digits(reading.spelling).beyond_float == start.digits(reading.spelling).beyond_float
    }

    /// `positions` gives the place among the kept columns of each of the policy's. Returns what was left out.
    pub(crate) fn read(
        &self,
        source: &Source,
        policy: &TablePolicy,
        positions: &[Option<usize>],
        progress: &Progress,
        take: &mut dyn FnMut(Rows) -> Result<(), ImportError>,
    ) -> Result<Vec<String>, ImportError> {
        let readings: Vec<_> = (0..self.evidence.len()).map(|at| self.reading(at)).collect();
        let unused: Vec<_> = (0..readings.len()).filter(|at| self.kept.binary_search(at).is_err()).collect();
        let (schema, place, misjudged) =
            (policy.schema(), self.origin.place(), || ImportError::Misjudged(source.name().to_owned()));
        let convert = |block: Block| {
            if self.is_partial && !unused.iter().all(|at| self.stands(&block, *at, &readings[*at])) {
                return Err(misjudged());
            }
            let columns = policy.columns.iter().zip(positions).map(|(column, position)| {
                let to = column.column_type;
                let Some(at) = position.map(|position| self.kept[position]) else {
                    return Ok(new_null_array(&to.arrow(), block.lines.len()));
                };
                let reading = &readings[at];
                if self.is_partial {
                    let is_as_inferred = reading.column_type == Some(to) && self.evidence[at].is_plain(reading);
                    if let Some(proved) = is_as_inferred.then(|| typed_as_inferred(block.column(at), to)).flatten() {
                        return Ok(proved);
                    }
                    if !self.stands(&block, at, reading) {
                        return Err(misjudged());
                    }
                }
                typed(block.column(at), to, reading.spelling).map_err(|row| ImportError::Cell {
                    file: source.name().to_owned(),
                    place: place(block.lines[row]),
                    column: column.name.clone(),
                    problem: misfit(to),
                })
            });
            let batch = RecordBatch::try_new(schema.clone(), columns.collect::<Result<_, _>>()?)
                .map_err(|error| source.unreadable(error))?;
            let (tail, file) = (Tail::of(&block), source.name().to_owned());
            Ok((Rows { batch, file, places: Places::Each(place, block.lines) }, block.tally, tail))
        };
        let (mut tally, mut tail) = (Tally::default(), Tail::default());
        self.origin.blocks(source, &self.head, Extent::Whole, progress, convert, |(rows, own, last)| {
            tally.add(&own);
            tail.extend(last);
            take(rows)
        })?;
        if self.is_partial && !self.keeps_foot && tail.foot(None).is_some() {
            Err(misjudged())
        } else {
            Ok(tally.notes())
        }
    }
}
