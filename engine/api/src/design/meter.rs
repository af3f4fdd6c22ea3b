//! The leakage meter: the textbook attacks, run here on the analyst's own column.

use chrono::Utc;
use datafusion::arrow::compute::kernels::cast_utils::string_to_datetime;
use hadal_builder::quoted;
use hadal_plan::{
    ColumnPolicy, ColumnType, Scheme, SchemeUse, SecureType, Sensitivity, TableFacts, TablePolicy, counted,
};
use hadal_planner::Parameters;
use hadal_report::Cells;
use hadal_workspace::Rework;
use serde::Serialize;
use ts_rs::TS;

use super::attacks::{cumulative, frequency, percent, sorting};
use crate::failure::blocking;
use crate::results::count_in;
use crate::{Engine, Failure};

const MAX_VALUES: usize = 1_000_000;
/// A column with no more values than this is worth splaying.
const MAX_LISTED: usize = 32;

#[derive(Clone, Debug, Serialize, TS)]
pub struct MeterReading {
    pub column: String,
    /// Those that are not NULL.
    pub rows: u64,
    pub distinct: u64,
    /// The most successful is first. Empty where the column shows neither equality nor order.
    pub attacks: Vec<Attack>,
    pub safer: Option<SaferChoice>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Attack {
    pub name: String,
    /// The share of rows, from 0 to 1.
    pub recovered: f64,
    /// Such as "Someone who knows how common each value is would recover 97% of this column."
    pub words: String,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct SaferChoice {
    /// What it would hide, and what it would cost.
    pub words: String,
    pub rework: Rework,
}

/// A column's values, in their order.
#[derive(Default)]
struct Histogram {
    counts: Vec<u64>,
    /// Of those that have one.
    places: Vec<i128>,
    /// Of the first few.
    spellings: Vec<String>,
    is_cut: bool,
}

/// Where a number or a date is on a line, in the finest unit that its column has.
fn place(value: &str, column: &ColumnPolicy) -> Option<i128> {
    match column.column_type {
        ColumnType::Integer => value.parse().ok(),
        ColumnType::Decimal { scale, .. } => {
            let ((whole, fraction), scale) = (value.split_once('.').unwrap_or((value, "")), usize::from(scale));
            format!("{whole}{fraction:0<scale$.scale$}").parse().ok()
        }
        ColumnType::Float => {
            let scale = 10f64.powi(column.secure.accuracy.unwrap_or(SecureType::MAX_ACCURACY).into());
            let units = (value.parse::<f64>().ok()? * scale).round();
            (units.abs() < i128::MAX as f64).then_some(units as i128)
        }
        ColumnType::Date | ColumnType::Timestamp { .. } => {
            let instant = string_to_datetime(&Utc, value).ok()?;
            Some(i128::from(instant.timestamp()) * 1_000_000_000 + i128::from(instant.timestamp_subsec_nanos()))
        }
        _ => None,
    }
}

impl Histogram {
    /// The row is a value and its count.
    fn add(&mut self, row: Cells, column: &ColumnPolicy) {
        self.is_cut = self.counts.len() == MAX_VALUES;
        if let [Some(value), count] = &row[..]
            && !self.is_cut
        {
            self.counts.push(count_in(count));
            self.places.extend(place(value, column));
            self.spellings.extend((self.counts.len() <= MAX_LISTED).then(|| value.clone()));
        }
    }

    fn sorting(&self, column: &ColumnPolicy) -> Option<f64> {
        let places = Some(&self.places).filter(|places| places.len() == self.counts.len())?;
        // The first values of a column do not reach the end of its range.
        let range = column.range.as_ref().filter(|_| !self.is_cut);
        let declared = range.and_then(|(least, greatest)| place(least, column).zip(place(greatest, column)));
        sorting(places, &self.counts, declared.unwrap_or((*places.first()?, *places.last()?)))
    }

    fn attack(&self, name: &str, who: &str, recovered: f64) -> Attack {
        let of = match self.is_cut {
            true => format!(
                "the rows with this column's first {}, which are all that were measured",
                counted(MAX_VALUES, "value")
            ),
            false => "this column".to_owned(),
        };
        let words = format!("Someone who {who} would recover {} of {of}.", percent(recovered));
        Attack { name: name.to_owned(), recovered, words }
    }

    fn attacks(&self, column: &ColumnPolicy, schemes: &[SchemeUse]) -> Vec<Attack> {
        let is_under = |scheme| schemes.iter().any(|used| used.scheme == scheme && used.holds == column.name);
        if is_under(Scheme::Plain) {
            let words = "This column is stored in the clear, so the site can read all of it.".to_owned();
            return vec![Attack { name: "Reading".to_owned(), recovered: 1.0, words }];
        }
        let (shows_order, mut attacks) = (is_under(Scheme::Order), Vec::new());
        if shows_order || is_under(Scheme::Deterministic) {
            attacks.push(self.attack("Frequency attack", "knows how common each value is", frequency(&self.counts)));
        }
        if shows_order {
            let who = "knows only the range and the step between values";
            attacks.extend(self.sorting(column).map(|recovered| self.attack("Sorting attack", who, recovered)));
            let who = "knows every value and how common it is, and uses their order,";
            attacks.push(self.attack("Cumulative attack", who, cumulative(&self.counts)));
        }
        for used in schemes.iter().filter(|used| used.holds != column.name) {
            let shown = match used.scheme {
                Scheme::Deterministic => "which rows agree on",
                Scheme::Order => "the order of the rows by",
                _ => continue,
            };
            let words = format!(
                "The site sees {shown} {}. The meter measures only whole values, so what that gives away is not counted.",
                used.holds
            );
            attacks.push(Attack { name: "Not measured".to_owned(), recovered: 0.0, words });
        }
        attacks.sort_by(|one, other| other.recovered.total_cmp(&one.recovered));
        attacks
    }

    fn safer(&self, policy: &TablePolicy, position: usize) -> SaferChoice {
        let (column, mut raised) = (&policy.columns[position], policy.clone());
        raised.columns[position].sensitivity = Sensitivity::High;
        let mut listed = raised.clone();
        listed.columns[position].values = Some(self.spellings.clone());
        // A list would leave a unique column no room for another row. Bytes and NaN cannot be listed.
        let lists = column.values.is_none()
            && (1..=MAX_LISTED).contains(&self.counts.len())
            && !policy.is_unique(position)
            && column.column_type != ColumnType::Binary
            && hadal_import::validate(&listed).is_ok();
        let (and_list, list_cost) = match lists {
            true => (
                format!(
                    ", and list its {} so that the site can still total by it",
                    counted(self.counts.len(), "value")
                ),
                " Later imports refuse any value that is not in the list.",
            ),
            false => (String::new(), ""),
        };
        let words = format!(
            "Make {} high{and_list}. That hides which rows are equal or larger, though not what the site has already \
             seen. Filters, joins and sorts on it then finish on this computer, which fetches more.{list_cost}",
            column.name
        );
        SaferChoice { words, rework: Rework { policy: Some(if lists { listed } else { raised }), ..Rework::default() } }
    }
}

impl Engine {
    pub async fn meter(&self, table: String, column: String) -> Result<MeterReading, Failure> {
        let client = &self.session()?.client;
        let table = client.table(&table)?;
        let TableFacts { name, policy, protection, .. } = &table.facts;
        if table.facts.design.is_none() {
            return Err(Failure::other(format!(
                "table {name} is under the protection {protection}, which stores no column so that its equality or order \
                 shows. The meter is for the protection ciphertext: `hadal tables {name}` says what this site learns"
            )));
        }
        let position = policy.position(&column).ok_or_else(|| {
            Failure::other(format!("table {name} has no column {column}. `hadal tables {name}` lists them"))
        })?;
        let column = &policy.columns[position];
        let design = super::describe(client, &table.facts, Vec::new());
        let design = design.and_then(|design| design.columns.into_iter().find(|own| own.column == column.name));
        let design = design.ok_or_else(|| {
            Failure::other(format!("table {name} has a design that this version cannot read. Use a later Hadal"))
        })?;

        let histogram = self.histogram(name, column).await?;
        let (rows, distinct) = match histogram.is_cut {
            true => self.value_counts(name, &column.name).await?,
            false => (histogram.counts.iter().sum(), histogram.counts.len() as u64),
        };
        let attacks = histogram.attacks(column, &design.schemes);
        let safer = (table.owner.is_none() && !attacks.is_empty()).then(|| histogram.safer(policy, position));
        Ok(MeterReading { column: column.name.clone(), rows, distinct, attacks, safer })
    }

    async fn histogram(&self, table: &str, column: &ColumnPolicy) -> Result<Histogram, Failure> {
        let (table, value, limit) = (quoted(table), quoted(&column.name), MAX_VALUES + 1);
        let sql = format!(
            "SELECT {value} AS hadal_value, COUNT(*) AS hadal_rows FROM {table} WHERE {value} IS NOT NULL \
             GROUP BY {value} ORDER BY hadal_value LIMIT {limit}"
        );
        let (rows, column) = (self.session()?.ask(sql, Parameters::new()).await?.whole_result()?, column.clone());
        blocking(move || {
            let mut histogram = Histogram::default();
            rows.read(&[0, 1], usize::MAX, &mut |row| histogram.add(row, &column)).map_err(Failure::other)?;
            Ok::<_, Failure>(histogram)
        })
        .await
    }

    /// How many values a column has, and how many different ones.
    async fn value_counts(&self, table: &str, column: &str) -> Result<(u64, u64), Failure> {
        let sql = format!("SELECT COUNT({0}), COUNT(DISTINCT {0}) FROM {1}", quoted(column), quoted(table));
        match &self.ask_cells(sql, Parameters::new()).await?.concat()[..] {
            [rows, distinct] => Ok((count_in(rows), count_in(distinct))),
            _ => Err(Failure::other("the site gave no count")),
        }
    }
}
