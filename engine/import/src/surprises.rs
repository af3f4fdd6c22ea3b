//! What was read rightly by the rules, and still may not be what was meant.

use hadal_plan::{ColumnType, TablePolicy};

use crate::cell::Kind;
use crate::grid::is_total_label;
use crate::names::some_of;
use crate::suggest::words;
use crate::{Found, Survey};

const DATE_WORDS: &str = "date datum fecha day time timestamp at on born birth birthdate dob";
const CODE_WORDS: &str = "code icd icd9 icd10 dx diagnosis version";

/// A column with its type in the policy, and its first values.
struct Column<'a> {
    found: &'a Found,
    stored: ColumnType,
    sample: Vec<&'a str>,
}

impl Column<'_> {
    fn is_named(&self, known: &str) -> bool {
        words(&self.found.name).iter().any(|word| known.split(' ').any(|known| known == word))
    }

    fn count(&self, holds: impl Fn(&str) -> bool) -> usize {
        self.sample.iter().filter(|cell| holds(cell)).count()
    }

    /// The first cell that kept a column of mostly numbers or dates from being one.
    fn spoiler(&self) -> Option<String> {
        let typed = self.count(|cell| matches!(Kind::of(Some(cell)), Kind::Number | Kind::Time));
        let first = self.found.first_text.filter(|first| !first.is_code && self.stored == ColumnType::Text)?;
        (typed >= self.count(|cell| Kind::of(Some(cell)) == Kind::Text))
            .then(|| format!("Column {} is text, because of {}.", self.found.name, first.place))
    }

    fn may_count_days(&self) -> bool {
        let is_day =
            |cell: &str| cell.replace(',', ".").parse().is_ok_and(|count: f64| (10_000.0..60_000.0).contains(&count));
        self.found.is_number()
            && self.stored.arrow().is_numeric()
            && self.is_named(DATE_WORDS)
            && self.count(is_day) == self.sample.len()
    }

    fn may_be_codes(&self) -> bool {
        matches!(self.stored, ColumnType::Decimal { scale: 1.., .. }) && self.is_named(CODE_WORDS)
    }

    /// A spreadsheet saves a long identifier as 1.23457E+11.
    fn may_be_cut(&self) -> bool {
        let is_long = |cell: &str| cell.len() > 10 && cell.bytes().all(|byte| byte.is_ascii_digit());
        self.stored == ColumnType::Float && self.count(|cell| cell.contains("E+1")) > 0 && self.count(is_long) > 0
    }
}

impl Survey {
    pub fn surprises(&self, policy: &TablePolicy) -> Vec<String> {
        let column = |(at, found): (usize, _)| {
            let sample = self.sampled(at).collect();
            Some(Column { stored: policy.columns[policy.position(&self.columns[at].name)?].column_type, found, sample })
        };
        let columns: Vec<_> = self.columns.iter().enumerate().filter_map(column).collect();
        let all = |holds: &dyn Fn(&Column) -> bool, what: &str| {
            let names: Vec<_> =
                columns.iter().filter(|column| holds(column)).map(|column| &*column.found.name).collect();
            (!names.is_empty()).then(|| format!("{what}: {}.", some_of(&names)))
        };
        let is_empty =
            |column: &Column| column.found.column_type.is_none() && column.stored == ColumnType::Text && self.rows > 0;
        let others = [
            all(
                &|column| column.may_count_days(),
                "These are numbers, and may be Excel's counts of days. If so, give them the type date or timestamp",
            ),
            all(
                &|column| column.may_be_codes(),
                "These are numbers, in which 250.0 and 250.00 are the same. If they are codes, give them the type text",
            ),
            all(
                &|column| column.may_be_cut(),
                "Some long numbers are written with an exponent, and may have lost digits in a spreadsheet",
            ),
            all(
                &|column| column.count(is_total_label) > 0,
                "Some rows are labelled as totals, and are imported as data",
            ),
        ];
        let spoilers = columns.iter().filter_map(Column::spoiler);
        all(&is_empty, "These columns are empty, so they are given the type text")
            .into_iter()
            .chain(spoilers)
            .chain(others.into_iter().flatten())
            .collect()
    }
}
