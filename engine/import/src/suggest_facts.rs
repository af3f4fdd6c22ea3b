//! The facts that a column's first rows bear out. A later row may not, so they are offered and never applied.

use std::collections::BTreeSet;
use std::num::NonZero;

use hadal_plan::{ColumnPolicy, ColumnType, Part, SecureType, Sign};

use crate::cell::{is_missing, typed};
use crate::facts::first_without;
use crate::suggest::words;
use crate::{Survey, column_as_text};

/// Fewer values than this all differ by chance.
const LEAST_UNIQUE: usize = 20;
const MOST_LISTED: usize = 12;
/// A list is taken to be whole once its values have come this often on average.
const LISTED_REPEATS: usize = 4;
const DELIMITERS: [char; 4] = [';', '|', ',', ' '];
const PHONE_NAMES: [&str; 5] = ["phone", "telephone", "tel", "mobile", "fax"];
const AREA_CODE: Part = Part::Prefix(NonZero::new(3).unwrap());

/// Never an accuracy, which would change the values. With them comes a list, for a column that has few.
pub(crate) fn suggest_facts(
    survey: &Survey,
    position: usize,
    column: &ColumnPolicy,
) -> (SecureType, Option<Vec<String>>) {
    let is_text = column.column_type == ColumnType::Text;
    let cells: Vec<_> = survey
        .sampled(position)
        .filter(|cell| is_text || !(cell.trim().is_empty() || is_missing(cell.as_bytes())))
        .collect();
    if cells.is_empty() {
        return (SecureType::default(), None);
    }
    // Of values that are not in plain notation, only the presence is judged.
    let values = typed(cells.iter().map(|cell| Some(*cell)), column.column_type, None).ok();
    let numbers = values.as_ref().filter(|values| values.data_type().is_numeric());
    let codes = values.as_ref().filter(|_| is_text || column.column_type == ColumnType::Integer);
    let distinct: BTreeSet<String> =
        codes.and_then(|codes| column_as_text(codes).ok()).into_iter().flatten().flatten().collect();

    let signs = [Sign::Positive, Sign::Nonnegative, Sign::Negative, Sign::Nonpositive];
    let is_phone = is_text && words(&column.name).iter().any(|word| PHONE_NAMES.contains(&word.as_str()));
    let is_listed = (2..=MOST_LISTED).contains(&distinct.len()) && cells.len() >= distinct.len() * LISTED_REPEATS;
    let is_usual = |delimiter: &char| cells.iter().filter(|cell| cell.contains(*delimiter)).count() * 2 > cells.len();
    let secure = SecureType {
        sign: numbers.and_then(|numbers| signs.into_iter().find(|sign| first_without(*sign, numbers).is_none())),
        accuracy: None,
        unique: cells.len() >= LEAST_UNIQUE && distinct.len() == cells.len(),
        required: cells.len() == survey.sample.len(),
        delimiter: DELIMITERS.into_iter().filter(|_| is_text && !is_phone && !is_listed).find(is_usual),
        composite: match column.column_type {
            ColumnType::Date | ColumnType::Timestamp { .. } => vec![Part::Year, Part::Month],
            _ => Vec::from_iter(is_phone.then_some(AREA_CODE)),
        },
        ..SecureType::default()
    };
    (secure, is_listed.then(|| distinct.into_iter().collect()))
}
