//! Each cell is given the text that means its value, whatever its format shows.

use std::collections::BTreeMap;

use calamine::{Data, ExcelDateTime};

use crate::grid::block::{Block, Cell};

/// Excel keeps no more, so further digits are the noise of binary arithmetic.
const EXCEL_DIGITS: usize = 15;

/// The cells of one row, by column. `None` is a formula that has no saved value.
pub(super) type Values = Vec<(usize, Option<Data>)>;

pub(super) fn push_row(block: &mut Block, values: Values, formats: &BTreeMap<usize, String>) {
    let first = block.cells.len();
    for (column, value) in values {
        block.cells.resize(first + column, Cell::Empty);
        match value {
            Some(Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text)) => block.push_typed(&text),
            Some(Data::Float(value)) => {
                // The format 00000 is how a sheet keeps a code's leading zeros.
                let is_code =
                    |format: &&String| value.fract() == 0.0 && value >= 0.0 && format.bytes().all(|byte| byte == b'0');
                block.push_number(&format!(
                    "{:0>1$}",
                    number(value),
                    formats.get(&column).filter(is_code).map_or(0, |zeros| zeros.len().min(u8::MAX.into()))
                ))
            }
            Some(Data::DateTime(value)) => block.push(&moment(&value)),
            Some(Data::Error(_)) => block.push_missing(),
            Some(other) => block.push_typed(&other.to_string()),
            None => {
                block.tally.unsaved_formulas += 1;
                block.cells.push(Cell::Missing);
            }
        }
    }
}

fn number(value: f64) -> String {
    let shown =
        if value.fract() == 0.0 { value } else { format!("{value:.0$e}", EXCEL_DIGITS - 1).parse().unwrap_or(value) };
    if shown == 0.0 || (1e-9..1e18).contains(&shown.abs()) { (shown + 0.0).to_string() } else { format!("{shown:e}") }
}

/// A date, a time, both, or a duration in hours.
fn moment(value: &ExcelDateTime) -> String {
    let fraction = |millis: u64| if millis == 0 { String::new() } else { format!(".{millis:03}") };
    if value.is_duration() || value.as_f64() < 1.0 {
        let millis = (value.as_f64().abs() * 86_400_000.0).round() as u64;
        let (sign, seconds) = (if value.as_f64() < 0.0 { "-" } else { "" }, millis / 1000);
        return format!(
            "{sign}{:02}:{:02}:{:02}{}",
            seconds / 3600,
            seconds / 60 % 60,
            seconds % 60,
            fraction(millis % 1000)
        );
    }
    match value.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, millis) => {
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}{}", fraction(millis.into()))
        }
    }
}
