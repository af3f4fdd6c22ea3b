//! Delimited text. The usual CSV libraries do not say whether a cell was quoted, and that is what tells NULL from
//! "NULL" and from the empty string.

mod chunks;
mod header;
mod records;

use arrow::array::RecordBatch;
use hadal_plan::TablePolicy;

use self::chunks::{CHUNK_BYTES, Chunks};
pub(crate) use self::header::Header;
use self::records::Records;
use crate::columns::{misfit, typed, typed_as_inferred};
use crate::evidence::Evidence;
use crate::parallel::in_order;
use crate::survey::{Format, SAMPLE_ROWS};
use crate::{Extent, ImportError, Place, Progress, Rows, Source, Survey};

const START_CHUNKS: usize = 8;

pub(crate) fn survey(source: &Source, extent: Extent, progress: &Progress) -> Result<Survey, ImportError> {
    let header = Header::read(source)?;
    let width = header.names.len();
    let (mut evidence, mut sample) = (vec![Evidence::default(); width], Vec::new());
    let (mut rows, mut repeated_headers, mut has_spaces) = (0, 0, false);
    let observe = |chunk| {
        let records = Records::parse(chunk, &header, source)?;
        let evidence: Vec<_> =
            (0..width).map(|position| Evidence::of(records.column(position), &records.lines)).collect();
        Ok((records, evidence))
    };
    let is_partial = extent == Extent::Start && source.size() > (START_CHUNKS * CHUNK_BYTES) as u64;
    let chunks = Chunks::after(&header, source).take(if is_partial { START_CHUNKS } else { usize::MAX });
    in_order(chunks, observe, |(records, found)| {
        evidence.iter_mut().zip(&found).for_each(|(all, found)| all.merge(found));
        sample.extend((0..records.lines.len()).take(SAMPLE_ROWS - sample.len()).map(|row| records.row(row)));
        rows += records.lines.len() as u64;
        repeated_headers += records.repeated_headers;
        has_spaces |= records.has_spaces;
        progress.advance(records.bytes())
    })?;

    let mut notes = header.notes.clone();
    notes
        .extend((repeated_headers > 0).then(|| format!("Left out {repeated_headers} line(s) that repeat the header.")));
    notes.extend(has_spaces.then(|| "Removed spaces around unquoted values.".to_owned()));
    let types = evidence.iter().map(Evidence::column_type).collect();
    let mut survey = Survey::new(header.names.clone(), types, rows, sample, notes, Format::Csv(header));
    survey.first_text = evidence.iter().map(|evidence| evidence.first_text).collect();
    survey.beyond_float = evidence.iter().map(|evidence| evidence.beyond_float).collect();
    survey.has_spaces = has_spaces;
    survey.unproved = is_partial.then_some(evidence);
    Ok(survey)
}

/// `positions` gives the place in the file of each of the policy's columns. The unproved evidence of `survey` must stand.
pub(crate) fn read(
    source: &Source,
    header: &Header,
    survey: &Survey,
    policy: &TablePolicy,
    positions: &[usize],
    progress: &Progress,
    mut take: impl FnMut(Rows) -> Result<(), ImportError>,
) -> Result<(), ImportError> {
    let (schema, unproved) = (policy.schema(), survey.unproved.as_deref());
    let convert = |chunk| {
        let records = Records::parse(chunk, header, source)?;
        if unproved.is_some() && (records.repeated_headers > 0 || (records.has_spaces && !survey.has_spaces)) {
            // Only a whole survey notes these, and nothing is left out unsaid.
            return Err(ImportError::Misjudged(source.name().to_owned()));
        }
        let columns = policy.columns.iter().zip(positions).map(|(column, position)| {
            if let Some(start) = unproved.map(|evidence| &evidence[*position]) {
                let inferred = start.column_type().filter(|inferred| *inferred == column.column_type);
                if let Some(proved) =
                    inferred.and_then(|inferred| typed_as_inferred(records.column(*position), inferred))
                {
                    return Ok(proved);
                }
                if !start.stands(records.column(*position), &records.lines) {
                    return Err(ImportError::Misjudged(source.name().to_owned()));
                }
            }
            typed(records.column(*position), column.column_type).map_err(|row| ImportError::Cell {
                file: source.name().to_owned(),
                place: Place::Line(records.lines[row]),
                column: column.name.clone(),
                problem: misfit(column.column_type),
            })
        });
        let batch = RecordBatch::try_new(schema.clone(), columns.collect::<Result<_, _>>()?)
            .map_err(|error| source.unreadable(error))?;
        progress.advance(records.bytes())?;
        Ok(Rows::on_lines(batch, records.lines))
    };
    in_order(Chunks::after(header, source), convert, &mut take)
}
