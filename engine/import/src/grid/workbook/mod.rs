//! Excel and OpenDocument workbooks.

mod values;

use std::collections::BTreeMap;
use std::io::BufReader;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use calamine::{Data, DataRef, Ods, Reader, SheetType, SheetVisible, Sheets, Xls, Xlsb, Xlsx};

use self::values::{Values, push_row};
use super::block::{Block, Line};
use super::head::{HEAD_ROWS, Head};
use super::origin::sheet_named;
use crate::names::some_of;
use crate::progress::Meter;
use crate::source::Onward;
use crate::{ImportError, Place, Progress, ReadOptions, Source, limits};

/// LibreOffice's most, and 16 times Excel's.
const MAX_ROWS: u32 = 1 << 24;

#[derive(Clone)]
pub(crate) struct Sheet {
    pub(super) name: String,
    pub(super) all: Vec<String>,
    /// The format of each column's first number.
    pub(super) formats: BTreeMap<usize, String>,
}

struct Workbook<'a> {
    source: &'a Source,
    sheets: Sheets<BufReader<Onward>>,
    meter: Meter,
}

type Onwards = Result<ControlFlow<()>, ImportError>;

fn guarded<T, E: ToString>(source: &Source, work: impl FnOnce() -> Result<T, E>) -> Result<T, ImportError> {
    let damaged = |cause: String| match cause.to_lowercase().contains("password") {
        true => source.unreadable("it is protected by a password. Save a copy without one"),
        false => {
            source.unreadable(format!("it is damaged, or not a workbook ({cause}). Save it again as .xlsx or CSV"))
        }
    };
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| damaged("it does not decode".into()))?
        .map_err(|error| damaged(error.to_string()))
}

impl<'a> Workbook<'a> {
    fn open(source: &'a Source) -> Result<Self, ImportError> {
        let reader = |file| BufReader::with_capacity(64 << 10, file);
        let (mut parts, mut unpacked, mut held) = (Vec::new(), 0u64, source.size());
        let is_zip = source.read_at(0, 2).is_ok_and(|magic| magic == b"PK");
        if is_zip {
            let mut archive = guarded(source, || zip::ZipArchive::new(reader(Onward::new(source, 0))))?;
            held = 0;
            for at in 0..archive.len() {
                let part = guarded(source, || archive.by_index_raw(at))?;
                let name = String::from_utf8_lossy(part.name_raw()).to_lowercase();
                unpacked = unpacked.saturating_add(part.size());
                held = held.max(if name.contains("worksheets/") || name.contains("media/") { 0 } else { part.size() });
                parts.push(name);
            }
        }
        limits::refuse_bomb(source.size(), unpacked).map_err(|error| source.unreadable(error))?;
        if held > limits::HELD_BYTES {
            return Err(source.unreadable(format!(
                "it has more than {} MiB of text. Save the sheet as CSV",
                limits::HELD_BYTES >> 20
            )));
        }
        let has = |name: &str| parts.iter().any(|part| part.ends_with(name));
        let file = Onward::new(source, 0);
        let (meter, file) = (file.meter.clone(), reader(file));
        let sheets = match () {
            _ if !is_zip => Sheets::Xls(guarded(source, || Xls::new(file))?),
            _ if has("workbook.xml") => Sheets::Xlsx(guarded(source, || Xlsx::new(file))?),
            _ if has("workbook.bin") => Sheets::Xlsb(guarded(source, || Xlsb::new(file))?),
            _ if has("content.xml") => Sheets::Ods(guarded(source, || Ods::new(file))?),
            _ => return Err(source.unreadable("it is a zip archive, and no workbook. Unpack it, and import its files")),
        };
        Ok(Self { source, sheets, meter })
    }

    /// Gives `take` each row that has a value, with its number. Only an .xlsx is read a row at a time.
    fn rows(&mut self, sheet: &str, take: &mut dyn FnMut(u64, Values) -> Onwards) -> Result<(), ImportError> {
        let (source, mut number, mut values) = (self.source, 0, Values::new());
        let mut add = |(row, column): (u32, u32), value: Option<Data>| {
            if u64::from(row) + 1 != number
                && !values.is_empty()
                && take(number, std::mem::take(&mut values))?.is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
            if row >= MAX_ROWS {
                return Err(source.unreadable("it has more rows than a sheet can have. Save it as CSV"));
            }
            if column as usize >= limits::COLUMNS {
                return Err(source.unreadable(limits::too_wide()));
            }
            number = u64::from(row) + 1;
            values.push((column as usize, value));
            Ok(ControlFlow::Continue(()))
        };
        if let Sheets::Xlsx(workbook) = &mut self.sheets {
            let mut cells = guarded(source, || workbook.worksheet_cells_reader(sheet))?;
            while let Some(cell) = guarded(source, || cells.next_cell_with_formula())? {
                let value = Some(Data::from(cell.value)).filter(|value| *value != Data::Empty);
                if (value.is_some() || cell.formula.is_some()) && add(cell.pos, value)?.is_break() {
                    return Ok(());
                }
            }
        } else {
            let range = guarded(source, || self.sheets.worksheet_range(sheet))?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                if add((top + row as u32, left + column as u32), Some(value.clone()))?.is_break() {
                    return Ok(());
                }
            }
        }
        if values.is_empty() { Ok(()) } else { take(number, values).map(drop) }
    }

    fn formats(&mut self, sheet: &str, from_row: u64) -> Result<BTreeMap<usize, String>, ImportError> {
        let (Sheets::Xlsx(workbook), mut formats) = (&mut self.sheets, BTreeMap::new()) else {
            return Ok(BTreeMap::new());
        };
        let mut cells = guarded(self.source, || workbook.worksheet_cells_reader(sheet))?;
        while let Some((cell, style)) = guarded(self.source, || cells.next_cell_with_style_id())? {
            let (row, column) = (u64::from(cell.get_position().0) + 1, cell.get_position().1 as usize);
            if row > from_row + HEAD_ROWS as u64 {
                break;
            }
            if row >= from_row && matches!(cell.get_value(), DataRef::Float(_) | DataRef::Int(_)) {
                let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
                formats.entry(column).or_insert(format.map(|format| format.format_code.clone()).unwrap_or_default());
            }
        }
        Ok(formats)
    }

    /// The first rows that are not empty, as wide as the widest that was read.
    fn start(&mut self, sheet: &str, skip: u64, is_whole: bool) -> Result<Vec<Line>, ImportError> {
        let (mut lines, mut width) = (Vec::<Line>::new(), 0);
        self.rows(sheet, &mut |number, values| {
            width = values.iter().map(|(column, _)| column + 1).fold(width, usize::max);
            if number > skip && lines.len() < HEAD_ROWS {
                let mut block = Block::over(String::new(), 0);
                push_row(&mut block, values, &BTreeMap::new());
                let is_after_gap = lines.last().is_some_and(|last| last.number + 1 < number);
                let is_used = !block.cells.iter().all(Block::is_empty);
                lines.extend(is_used.then(|| Line { number, cells: block.owned(&block.cells), is_after_gap }));
            }
            Ok(if is_whole || lines.len() < HEAD_ROWS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        lines.iter_mut().for_each(|line| line.cells.resize(width, None));
        Ok(lines)
    }
}

impl Sheet {
    pub(super) fn find(
        source: &Source,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<(Self, Head), ImportError> {
        let mut workbook = Workbook::open(source)?;
        let mut sheets: Vec<_> = workbook
            .sheets
            .sheets_metadata()
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet)
            .cloned()
            .collect();
        sheets.sort_by_key(|sheet| sheet.visible != SheetVisible::Visible);
        let all: Vec<_> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
        let name = match &options.sheet {
            Some(wanted) => sheet_named(source, &all, wanted)?,
            None => {
                // The first that holds a table, rather than a page of notes.
                let mut chosen = None;
                for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
                    let lines = workbook.start(&sheet.name, 0, false)?;
                    if lines.iter().filter(|line| line.filled().count() > 1).count() > 1 {
                        chosen = Some(sheet);
                        break;
                    }
                    chosen = chosen.or((!lines.is_empty()).then_some(sheet));
                }
                chosen.ok_or_else(|| source.unreadable("every visible sheet of it is empty"))?.name.clone()
            }
        };
        let lines = workbook.start(&name, options.skip.unwrap_or(0), true)?;
        if lines.is_empty() {
            return Err(source.unreadable(format!("its sheet {name} is empty. Its sheets are {}", all.join(", "))));
        }
        let others: Vec<_> = all.iter().map(String::as_str).filter(|other| *other != name).collect();
        if options.sheet.is_none() && !others.is_empty() {
            notes.push(format!("Read the sheet {name}. The others (--sheet) are {}.", some_of(&others)));
        }
        let head = Head::find(&lines, Place::Row, options, notes);
        let formats = workbook.formats(&name, head.start + u64::from(head.has_header))?;
        Ok((Self { name, all, formats }, head))
    }

    pub(super) fn blocks(
        &self,
        source: &Source,
        head: &Head,
        progress: &Progress,
        take: &mut dyn FnMut(Block) -> Result<(), ImportError>,
    ) -> Result<(), ImportError> {
        let (mut workbook, fresh) = (Workbook::open(source)?, || Block::over(String::new(), head.written.len()));
        let (meter, mut block, mut next) = (workbook.meter.clone(), fresh(), head.start + u64::from(head.has_header));
        workbook.rows(&self.name, &mut |number, values| {
            if number >= next {
                if !head.is_wide
                    && (number - next).saturating_mul(head.written.len() as u64) > limits::cells_in(0) as u64
                {
                    return Err(
                        source.unreadable(format!("row {number} comes after too many empty rows. Delete those"))
                    );
                }
                // The file has no trace of an empty row but the gap in the numbers.
                (next..number).for_each(|empty| block.end_row(empty, head));
                push_row(&mut block, values, &self.formats);
                block.end_row(number, head);
                next = number + 1;
            }
            if block.is_full() {
                meter.report(progress)?;
                take(std::mem::replace(&mut block, fresh()))?;
            }
            Ok(ControlFlow::Continue(()))
        })?;
        meter.report(progress).and_then(|()| take(block))
    }
}
