//! From evidence to a decision. A column's own cells come first, then what the analyst said, then the rest of the file.

use hadal_plan::ColumnType;

use super::dates::CENTURY_TURN;
use super::evidence::{BOOLEAN, DATE, EXPONENT, INSTANT, NUMBER, TIME, seen};
use super::{Digits, Evidence};
use crate::{DateOrder, DecimalMark};

/// What settles the columns that do not settle themselves.
#[derive(Clone, Copy, Default)]
pub(crate) struct Habits {
    pub(crate) mark: Option<DecimalMark>,
    pub(crate) order: Option<DateOrder>,
    /// Programs that write decimal commas separate values with semicolons.
    pub(crate) delimiter: Option<u8>,
}

/// How a column's cells are to be read, beyond plain notation.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Spelling {
    pub(super) mark: DecimalMark,
    pub(super) order: DateOrder,
}

#[derive(PartialEq)]
pub(crate) struct Reading {
    /// The type that loses nothing of any cell. `None` for a column with no values.
    pub(crate) column_type: Option<ColumnType>,
    /// `None` where cells contradict each other, so that only plain notation can be trusted.
    pub(crate) spelling: Option<Spelling>,
    /// The spelling is only a stand-in until the analyst says.
    pub(crate) is_open: bool,
    /// What is to be said of the column, if it gets its type.
    pub(crate) remarks: Vec<String>,
}

/// Not so of a column that is stored as floats.
const NAN_AS_MISSING: &str = "Read NaN as missing";

impl Reading {
    /// The remarks that hold of the column as it is `stored`.
    pub(crate) fn remarks_as(self, stored: Option<ColumnType>) -> impl Iterator<Item = String> {
        self.remarks.into_iter().filter(move |remark| remark != NAN_AS_MISSING || stored != Some(ColumnType::Float))
    }
}

impl Habits {
    /// Fills what is not yet known with what these columns all agree on.
    pub(crate) fn or_shown_by<'a>(self, columns: impl Iterator<Item = &'a Evidence>) -> Self {
        let typed = columns
            .filter(|column| !column.has(seen::STORED_NUMBER))
            .filter(|column| column.reading(Self::default()).column_type != Some(ColumnType::Text));
        let all = Evidence { seen: typed.fold(0, |all, column| all | column.seen), ..Evidence::default() };
        Self { mark: self.mark.or(all.proved_mark()), order: self.order.or(all.proved_order()), ..self }
    }
}

impl Evidence {
    fn has(&self, what: u32) -> bool {
        self.seen & what != 0
    }

    fn has_all(&self, what: u32) -> bool {
        self.seen & what == what
    }

    fn proved<T>(&self, one: (u32, T), other: (u32, T)) -> Option<T> {
        (self.has(one.0) != self.has(other.0)).then(|| if self.has(one.0) { one.1 } else { other.1 })
    }

    fn proved_mark(&self) -> Option<DecimalMark> {
        self.proved((seen::POINT, DecimalMark::Point), (seen::COMMA, DecimalMark::Comma))
    }

    fn proved_order(&self) -> Option<DateOrder> {
        self.proved((seen::DAY_FIRST, DateOrder::DayFirst), (seen::MONTH_FIRST, DateOrder::MonthFirst))
    }

    fn mark_under(&self, habits: Habits) -> Option<DecimalMark> {
        self.proved_mark().or(habits.mark).or(
            match (self.has(seen::OPEN_POINT), self.has(seen::OPEN_COMMA), habits.delimiter) {
                (false, true, Some(b';')) => Some(DecimalMark::Comma),
                (true, false, Some(b';')) => None,
                // As 1.500 beside 900.
                (true, false, Some(other)) if other != b',' && self.has(seen::WHOLE) => None,
                (_, false, _) | (false, true, Some(b',')) => Some(DecimalMark::Point),
                _ => None,
            },
        )
    }

    pub(crate) fn has_assumed_points(&self, habits: Habits) -> bool {
        self.has(seen::OPEN_POINT) && self.proved_mark().or(habits.mark).is_none() && habits.delimiter != Some(b',')
    }

    /// A few recent years first and all sorts of days last is likelier than the reverse.
    fn may_begin_with_years(&self) -> bool {
        let span = |seen: u128| 128u32.saturating_sub(seen.leading_zeros() + seen.trailing_zeros());
        let [first, last] = self.ends;
        first.trailing_zeros() > 12 && span(first) <= 3 && span(last) > 10 && last & 1 == 0 && last >> 32 == 0
    }

    pub(crate) fn digits(&self, spelling: Option<Spelling>) -> Digits {
        self.digits[usize::from(spelling.is_some_and(|spelling| spelling.mark == DecimalMark::Comma))]
    }

    fn contradiction(&self) -> Option<&'static str> {
        let is_percent_and_not = self.unit == Some("%") && self.has(seen::NO_UNIT);
        [
            (self.has_all(seen::POINT | seen::COMMA), "some numbers have a decimal point and some a decimal comma"),
            (self.has_all(seen::DAY_FIRST | seen::MONTH_FIRST), "some dates have the day first and some the month"),
            (self.has(seen::MIXED_UNITS) || is_percent_and_not, "the numbers are not all in one currency or unit"),
            (self.kinds == NUMBER && !self.has(seen::QUANTITY), "the digits between spaces may be codes"),
        ]
        .into_iter()
        .find_map(|(holds, why)| holds.then_some(why))
    }

    pub(crate) fn reading(&self, habits: Habits) -> Reading {
        if self.is_text() {
            let is_code = self.first_text.is_some_and(|first| first.is_code);
            // Were it given another type, reading would fail at that first text at the latest.
            let spelling = (!is_code).then_some(Spelling {
                mark: self.mark_under(habits).unwrap_or(DecimalMark::Point),
                order: self.proved_order().unwrap_or(DateOrder::DayFirst),
            });
            return Reading { column_type: Some(ColumnType::Text), spelling, is_open: false, remarks: Vec::new() };
        }
        let text = |why: &str| Reading {
            column_type: Some(ColumnType::Text),
            spelling: None,
            is_open: false,
            remarks: vec![format!("Kept as text, because {why}")],
        };
        if let Some(why) = self.contradiction() {
            return text(why);
        }
        if habits.order.is_none() && self.may_begin_with_years() {
            return text("the dates may begin with the year. If they do not, give their order (--date-order)");
        }
        // Nobody puts the month first between dots.
        let dotted = (!self.has(seen::OPEN_ORDER)).then_some(DateOrder::DayFirst);
        let (mark, order) = (self.mark_under(habits), self.proved_order().or(habits.order).or(dotted));
        let spelling =
            Spelling { mark: mark.unwrap_or(DecimalMark::Point), order: order.unwrap_or(DateOrder::DayFirst) };
        let digits = self.digits(Some(spelling));
        let column_type = match self.kinds {
            0 => self.has(seen::MAYBE_MISSING).then_some(ColumnType::Text),
            NUMBER => Some(digits.column_type()),
            kinds if kinds & !(NUMBER | EXPONENT) == 0 && !digits.beyond_float => Some(ColumnType::Float),
            BOOLEAN if self.truths.pair().is_some() && !self.has(seen::MAYBE_MISSING) => Some(ColumnType::Boolean),
            BOOLEAN => Some(ColumnType::Text),
            DATE => Some(ColumnType::Date),
            TIME => Some(ColumnType::Time),
            kinds if kinds & !(DATE | INSTANT) == 0 && !self.has_all(seen::NANOS | seen::BEYOND_NANOS) => {
                Some(ColumnType::Timestamp { zoned: self.has(seen::ZONE), nanos: self.has(seen::NANOS) })
            }
            _ => return text("the values are of different kinds"),
        };
        let is_open = mark.is_none() || order.is_none();
        let remarks =
            if is_open || column_type == Some(ColumnType::Text) { Vec::new() } else { self.remarks(spelling, habits) };
        Reading { column_type, spelling: Some(spelling), is_open, remarks }
    }

    fn remarks(&self, spelling: Spelling, habits: Habits) -> Vec<String> {
        let (is_comma, is_day_first) = (spelling.mark == DecimalMark::Comma, spelling.order == DateOrder::DayFirst);
        let has_order = self.has(seen::DAY_FIRST | seen::MONTH_FIRST | seen::OPEN_DOTS | seen::OPEN_ORDER);
        let groups = seen::GROUPS | if is_comma { seen::OPEN_POINT } else { seen::OPEN_COMMA };
        let short_years = format!("Read two-digit years as {} to {}", 1900 + CENTURY_TURN, 1999 + CENTURY_TURN);
        let said = [
            (is_comma && self.has(seen::COMMA | seen::OPEN_COMMA), "Read decimal commas"),
            (self.has(groups), "Removed thousands separators"),
            (self.has(seen::BRACKETS), "Read numbers in brackets as negative"),
            (self.has(seen::TRAILING_MINUS), "Read numbers that end with a minus sign as negative"),
            (self.has_assumed_points(habits), "Read the point before three digits as a decimal point"),
            (self.unit == Some("%"), "Removed percent signs, so that 12.5% is 12.5"),
            (has_order && is_day_first, "Read dates with the day first"),
            (has_order && !is_day_first, "Read dates with the month first"),
            (self.has(seen::SHORT_YEAR), &short_years),
            (self.has_all(seen::ZONE | seen::NO_ZONE), "Read times that have no zone as UTC"),
            (self.has(seen::PLACEHOLDER), "Read placeholders such as NA, ? and - as missing"),
            (self.has(seen::NAN), NAN_AS_MISSING),
        ];
        let currency = self.unit.filter(|unit| *unit != "%").map(|unit| format!("Removed the sign {unit}"));
        let pair = self.truths.pair().filter(|(yes, _)| self.kinds == BOOLEAN && *yes != "true");
        let truths = pair.map(|(yes, no)| format!("Read {yes} and {no} as true and false"));
        said.into_iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, remark)| remark.to_owned())
            .chain(currency)
            .chain(truths)
            .collect()
    }

    /// Whether its numbers were text in a format that has numbers of its own.
    pub(crate) fn has_only_written_numbers(&self) -> bool {
        self.kinds == NUMBER && !self.has(seen::STORED_NUMBER)
    }

    /// Whether the cells in plain notation mean just what they say.
    pub(crate) fn is_plain(&self, reading: &Reading) -> bool {
        let has_points = reading.spelling.is_some_and(|spelling| spelling.mark == DecimalMark::Point);
        self.unit.is_none() && (has_points || !matches!(reading.column_type, Some(ColumnType::Decimal { .. })))
    }
}
