//! What the analyst may say of a file, and what they are asked when it cannot speak for itself.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What the analyst says of a file. Whatever is absent is worked out from the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
#[ts(optional_fields)]
pub struct ReadOptions {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// One character.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delimiter: Option<String>,
    /// A label such as utf-8, utf-16le, windows-1252 or shift_jis.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// The lines above the header, or above the first row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal_mark: Option<DecimalMark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub foot: Option<Foot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum DecimalMark {
    Point,
    Comma,
}

/// What becomes of totals and notes below the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Foot {
    Keep,
    Drop,
}

/// What a file cannot settle. An import is refused until one choice's options are laid over the file's, or its columns are made text.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Doubt {
    pub columns: Vec<String>,
    pub text: String,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Choice {
    pub label: String,
    pub options: ReadOptions,
    /// The same on the command line.
    #[serde(skip)]
    flag: String,
}

fn choice(label: impl ToString, flag: impl ToString, set: impl FnOnce(&mut ReadOptions)) -> Choice {
    let mut options = ReadOptions::default();
    set(&mut options);
    Choice { label: label.to_string(), options, flag: flag.to_string() }
}

impl Doubt {
    pub(crate) fn date_order(columns: Vec<String>) -> Self {
        let text = format!("Every date in column {} could have its day or its month first.", columns.join(", "));
        let choices = vec![
            choice("Day first: 01/02 is 1 February", "--date-order day-first", |options| {
                options.date_order = Some(DateOrder::DayFirst)
            }),
            choice("Month first: 01/02 is 2 January", "--date-order month-first", |options| {
                options.date_order = Some(DateOrder::MonthFirst)
            }),
        ];
        Self { columns, text, choices }
    }

    pub(crate) fn decimal_mark(columns: Vec<String>) -> Self {
        let text = format!(
            "In column {} the mark before three digits could begin the decimals or separate thousands.",
            columns.join(", ")
        );
        let choices = vec![
            choice("A point begins the decimals: 1,234.5", "--decimal-mark point", |options| {
                options.decimal_mark = Some(DecimalMark::Point)
            }),
            choice("A comma begins the decimals: 1.234,5", "--decimal-mark comma", |options| {
                options.decimal_mark = Some(DecimalMark::Comma)
            }),
        ];
        Self { columns, text, choices }
    }

    pub(crate) fn header(place: crate::Place) -> Self {
        let choices = vec![
            choice("It names the columns", "--header", |options| options.header = Some(true)),
            choice("It is a row of data", "--no-header", |options| options.header = Some(false)),
        ];
        Self { columns: Vec::new(), text: format!("It is not clear whether {place} is a header or data."), choices }
    }

    pub(crate) fn start(place: fn(u64) -> crate::Place, lines: [u64; 2]) -> Self {
        let begin = |line: u64| {
            choice(format!("It begins on {}", place(line)), format!("--skip {}", line - 1), |options| {
                options.skip = Some(line - 1)
            })
        };
        let text =
            format!("It is not clear whether the table begins on {} or on {}.", place(lines[0]), place(lines[1]));
        Self { columns: Vec::new(), text, choices: lines.map(begin).into() }
    }

    pub(crate) fn foot(what: &str) -> Self {
        let choices = vec![
            choice("Leave it out", "--foot drop", |options| options.foot = Some(Foot::Drop)),
            choice("Import it as data", "--foot keep", |options| options.foot = Some(Foot::Keep)),
        ];
        Self { columns: Vec::new(), text: format!("The table seems to end with {what}."), choices }
    }

    /// For a command line, which cannot ask.
    pub fn with_flags(&self) -> String {
        let choices: Vec<_> = self.choices.iter().map(|choice| format!("{} ({})", choice.flag, choice.label)).collect();
        format!("{} Choose {}.", self.text, choices.join(" or "))
    }
}
