//! Private statistics. Fully padded queries give the exact figures, and only noisy ones are kept, so plans may depend on them.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, Float64Array, make_comparator};
use datafusion::arrow::compute::{SortOptions, cast};
use datafusion::arrow::datatypes::{DataType, Float64Type, Int64Type};
use hadal_builder::quoted;
use hadal_client::table_named;
use hadal_import::{column_as_text, declared_values};
use hadal_plan::{ColumnPolicy, ColumnStatistics, ColumnType, Padding, PrivacyCost, Statistics, TablePolicy};
use hadal_planner::check_padding;
use hadal_privacy::Noise;
use hadal_workspace::{Event, EventKind};

use super::budget::padded;
use super::turn_now;
use crate::inquiry::Inquiry;
use crate::{Engine, Failure};

const MAX_LISTED: usize = 256;
const RANGE_PARTS: u32 = 16;

enum Figure {
    Repeats,
    /// How many rows have each of these values.
    Listed(ArrayRef),
    /// How many lie in each part, given where each but the first begins.
    Parts(Vec<String>),
}

/// `None` for a range that has no equal parts, such as one of text.
fn boundaries(ColumnPolicy { column_type, range, .. }: &ColumnPolicy) -> Option<Vec<String>> {
    let own = column_type.arrow();
    let number = match column_type {
        ColumnType::Date => DataType::Int32,
        ColumnType::Timestamp { .. } => DataType::Int64,
        _ => own.is_numeric().then(|| own.clone())?,
    };
    let ends = declared_values(&<[String; 2]>::from(range.clone()?), *column_type)?;
    let ends = cast(&cast(&ends, &number).ok()?, &DataType::Float64).ok()?;
    let &[least, greatest] = &ends.as_primitive::<Float64Type>().values()[..] else { return None };
    let step = Some((greatest - least) / f64::from(RANGE_PARTS)).filter(|step| step.is_finite())?;
    let starts = (1..RANGE_PARTS).map(|part| least + step * f64::from(part));
    let starts =
        Float64Array::from_iter_values(starts.map(|start| if number.is_integer() { start.ceil() } else { start }));
    column_as_text(&cast(&cast(&starts, &number).ok()?, &own).ok()?).ok()?.into_iter().collect()
}

/// Each with its column's position. Every figure takes a share of ε, so only likely join keys have their repeats measured:
/// declared ones, and those whose name and type a table among the `others` has too.
fn figures(policy: &TablePolicy, others: &[&TablePolicy]) -> Vec<(usize, Figure)> {
    let of_column = |(at, column): (usize, &ColumnPolicy)| {
        let has_namesake = |other: &&TablePolicy| {
            other.position(&column.name).is_some_and(|at| other.columns[at].column_type == column.column_type)
        };
        let is_joined = column.references.is_some()
            || policy.primary_key.iter().any(|name| policy.position(name) == Some(at))
            || others.iter().any(has_namesake);
        let repeats =
            (is_joined && !policy.is_unique(at) && column.secure.repeats.is_none()).then_some(Figure::Repeats);
        let histogram = match &column.values {
            Some(values) if values.len() > MAX_LISTED => None,
            Some(values) => declared_values(values, column.column_type).map(Figure::Listed),
            None => boundaries(column).map(Figure::Parts),
        };
        repeats.into_iter().chain(histogram).map(move |figure| (at, figure))
    };
    policy.columns.iter().enumerate().flat_map(of_column).collect()
}

impl Figure {
    fn noise(&self, cost: PrivacyCost) -> Option<Noise> {
        match self {
            Self::Repeats => Noise::new(cost, 1),
            // A row that changes moves two counts, and each draw has its own chance of failing.
            Self::Listed(_) | Self::Parts(_) => Noise::new(PrivacyCost { delta: cost.delta / 2, ..cost }, 2),
        }
    }

    /// The names come quoted.
    async fn exact(&self, inquiry: &Inquiry, table: &str, column: &str) -> Result<Vec<u64>, Failure> {
        let groups = format!(
            "SELECT {column} AS hadal_value, COUNT(*) AS hadal_rows FROM {table} WHERE {column} IS NOT NULL GROUP BY {column}"
        );
        match self {
            Self::Repeats => inquiry.counts(&format!("SELECT MAX(hadal_rows) FROM ({groups})")).await,
            Self::Listed(values) => {
                let mut counts = vec![0; values.len()];
                for batch in inquiry.rows(&groups).await? {
                    let compare =
                        make_comparator(values, batch.column(0), SortOptions::default()).map_err(Failure::other)?;
                    let found = batch.column(1).as_primitive::<Int64Type>().values();
                    for (listed, count) in counts.iter_mut().enumerate() {
                        *count += (0..found.len())
                            .find(|row| compare(listed, *row).is_eq())
                            .map_or(0, |row| found[row] as u64);
                    }
                }
                Ok(counts)
            }
            Self::Parts(starts) => {
                let parameters =
                    starts.iter().enumerate().map(|(at, start)| (format!("start_{at}"), start.clone())).collect();
                let below = (0..starts.len())
                    .map(|at| format!("COUNT(CASE WHEN {column} < $start_{at} THEN 1 END) AS below_{at}, "));
                let sql = format!("SELECT {}COUNT({column}) FROM {table}", below.collect::<String>());
                let below = Inquiry { parameters, ..inquiry.clone() }.counts(&sql).await?;
                Ok(below.iter().zip([0].iter().chain(&below)).map(|(end, start)| end.saturating_sub(*start)).collect())
            }
        }
    }
}

impl Engine {
    pub async fn measure_table(&self, table: String, epsilon: f64) -> Result<(), Failure> {
        check_padding(Padding { epsilon: Some(epsilon), ..Padding::default() })?;
        let session = self.session()?;
        let (client, mut change) = (Arc::clone(&session.client), turn_now(&session.client)?);
        let table = padded(&client, table_named(&change.before, &table)?)?.clone();
        let (name, policy) = (&table.facts.name, &table.facts.policy);
        let others = change.before.iter().map(|other| &other.facts);
        let others = others.filter(|other| other.id != table.facts.id && other.site == table.facts.site);
        let others = Vec::from_iter(others.map(|other| &other.policy));
        let (figures, cost) = (figures(policy, &others), PrivacyCost::of(epsilon, Padding::USUAL_DELTA));
        if figures.is_empty() {
            return Err(Failure::policy(format!(
                "table {name} has nothing to measure. Declare references, ranges or lists of values in its policy (`hadal table change`)"
            )));
        }
        let noises: Option<Vec<_>> =
            figures.iter().map(|(_, figure)| figure.noise(cost.share(figures.len()))).collect();
        let noises = noises.ok_or_else(|| {
            Failure::policy(format!(
                "that ε is too small to share among the figures of table {name}. Give a larger one"
            ))
        })?;
        let mut draft = change.revise(&table).await?;
        client.debit(&[(table.clone(), cost)], "statistics")?;

        let (inquiry, mut columns) =
            (Inquiry::new(&client, vec![table.clone()]), vec![ColumnStatistics::default(); policy.columns.len()]);
        for ((at, figure), noise) in figures.iter().zip(noises) {
            let (table, column) = (quoted(name), quoted(&policy.columns[*at].name));
            let exact = session.locked.run_until_cancelled(figure.exact(&inquiry, &table, &column)).await;
            let exact =
                exact.ok_or_else(|| Failure::other("the workspace was locked. Unlock it, and measure again"))??;
            let mut raised = exact.into_iter().map(|count| count + noise.draw());
            match figure {
                Figure::Repeats => columns[*at].repeats = raised.next(),
                Figure::Listed(_) | Figure::Parts(_) => {
                    columns[*at].histogram = raised.map(|count| count.saturating_sub(noise.offset())).collect()
                }
            }
        }
        draft.statistics =
            Some(Statistics { segments: draft.segments.iter().map(|segment| segment.id).collect(), columns });
        change.put(draft);
        let event = Event::new(EventKind::Table, "Measured the table's private statistics.", [table.logged.clone()]);
        // A site that could not be told has no old segment to keep.
        change.commit(|catalog| catalog.log(event)).await?;
        Ok(())
    }
}
