//! One file of any format: telling which it is, surveying it, and reading it.

use hadal_plan::TablePolicy;

use crate::grid::{Grid, Origin};
use crate::names::extension;
use crate::stream::Stream;
use crate::typed::{Checked, Typed};
use crate::{Doubt, Extent, Found, ImportError, Progress, ReadOptions, Rows, Source};

pub(crate) const SAMPLE_ROWS: usize = 1000;

#[derive(Clone)]
pub(crate) struct File {
    pub(crate) source: Source,
    pub(crate) columns: Vec<Found>,
    pub(crate) rows: u64,
    pub(crate) sample: Vec<Vec<Option<String>>>,
    pub(crate) notes: Vec<String>,
    pub(crate) doubts: Vec<Doubt>,
    pub(crate) content: Content,
}

#[derive(Clone)]
pub(crate) enum Content {
    /// Cells of text, whose types must be worked out.
    Grid(Box<Grid>),
    Typed(Checked),
}

enum Format {
    Delimited,
    Json,
    Workbook,
    Typed(Typed),
}

/// By content first: a CSV file named .xls is common.
fn format(source: &Source, options: &ReadOptions) -> Result<Format, ImportError> {
    let mut stream = Stream::bytes(source)?;
    let start = stream.next_bytes(256).map_err(|error| source.unreadable(error))?;
    let end = source.read_at(source.size().saturating_sub(4), 4).map_err(|error| source.unreadable(error))?;
    let ending = extension(source.name());
    // Whatever the encoding, and without its byte-order mark.
    let text: Vec<_> = start.iter().filter(|byte| byte.is_ascii_graphic()).map(u8::to_ascii_lowercase).collect();
    let format = match start[..] {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Format::Workbook,
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => Format::Typed(Typed::ArrowFile),
        [0xff, 0xff, 0xff, 0xff, ..] => return Ok(Format::Typed(Typed::ArrowStream)),
        [b'P', b'A', b'R', b'1', ..] if end == b"PAR1" || start.contains(&0) => Format::Typed(Typed::Parquet),
        _ if ending == "parquet" => Format::Typed(Typed::Parquet),
        [b'%', b'P', b'D', b'F', ..] => return Err(source.unreadable("it is a PDF. Ask for the data as CSV or Excel")),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', ..] | [0xfd, b'7', b'z', ..] | [b'7', b'z', 0xbc, ..] => {
            return Err(source.unreadable("it is compressed with neither gzip nor zstd. Unpack it first"));
        }
        _ if [&b"<?xml"[..], b"<html", b"<!doctype", b"<table"].iter().any(|tag| text.starts_with(tag)) => {
            return Err(
                source.unreadable("it is a web page or XML. Open it in a spreadsheet, and save it as .xlsx or CSV")
            );
        }
        _ if options.delimiter.is_some() => return Ok(Format::Delimited),
        _ if ["json", "jsonl", "ndjson"].contains(&&*ending) => return Ok(Format::Json),
        _ if text.starts_with(b"{\"") || text.starts_with(b"[{") => return Ok(Format::Json),
        _ => return Ok(Format::Delimited),
    };
    match stream.packing {
        Some(packing) => {
            Err(source.unreadable(format!("this format cannot be read through {packing}. Unpack it first")))
        }
        None => Ok(format),
    }
}

impl File {
    pub(crate) fn survey(
        source: &Source,
        options: &ReadOptions,
        extent: Extent,
        progress: &Progress,
    ) -> Result<Self, ImportError> {
        let mut notes = Vec::new();
        let (origin, head) = match format(source, options)? {
            Format::Typed(typed) => return typed.survey(source, progress),
            Format::Delimited => Origin::delimited(source, options, extent, &mut notes)?,
            Format::Json => Origin::json(source, options, progress, &mut notes)?,
            Format::Workbook => Origin::workbook(source, options, &mut notes)?,
        };
        Grid::survey(source, origin, head, options, extent, progress, notes)
    }

    pub(crate) fn grid(&self) -> Option<&Grid> {
        if let Content::Grid(grid) = &self.content { Some(grid) } else { None }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.grid().is_none_or(|grid| !grid.is_partial)
    }

    /// Returns what was left out or changed on the way.
    pub(crate) fn read(
        &self,
        policy: &TablePolicy,
        progress: &Progress,
        take: &mut dyn FnMut(Rows) -> Result<(), ImportError>,
    ) -> Result<Vec<String>, ImportError> {
        let mut positions = vec![None; policy.columns.len()];
        for (own, found) in self.columns.iter().enumerate() {
            let missing = || format!("{} has a column {}, and the policy does not", self.source.name(), found.name);
            let is_in_place = policy.columns.get(own).is_some_and(|column| column.name == found.name);
            let position = if is_in_place { Some(own) } else { policy.position(&found.name) };
            positions[position.ok_or_else(|| ImportError::Policy(missing()))?] = Some(own);
        }
        let changed = || self.source.unreadable("it changed while it was being read. Import it again");
        // What the survey checked would no longer hold.
        if self.source.has_changed() {
            return Err(changed());
        }
        let mut count = 0;
        let mut counted = |rows: Rows| {
            count += rows.batch.num_rows() as u64;
            take(rows)
        };
        let notes = match &self.content {
            Content::Grid(grid) => grid.read(&self.source, policy, &positions, progress, &mut counted)?,
            Content::Typed(typed) => {
                typed.read(&self.source, policy, &positions, progress, &mut counted).map(|()| Vec::new())?
            }
        };
        match !self.source.has_changed() && (count == self.rows || !self.is_whole()) {
            true => Ok(notes),
            false => Err(changed()),
        }
    }
}
