//! What is known of one column at one place in a plan.

use datafusion::arrow::array::{Array, ArrayRef};

use super::sample;

/// What Arrow takes for a text, besides its bytes.
pub(super) const VIEW_BYTES: f64 = 16.0;
/// Estimates that differ by less than this factor are taken as equal.
pub(super) const SLACK: f64 = 1.02;

#[derive(Clone)]
pub(super) struct Column {
    /// Before any filter. A join needs them all, to know how likely a match is.
    pub(super) distinct: f64,
    pub(super) bytes: f64,
    /// The scan or the summary that it comes from. Columns of one origin have their `values` in step.
    pub(super) origin: Option<usize>,
    /// The origin's rows, and how many of them filters and joins have left.
    pub(super) most: f64,
    pub(super) left: f64,
    /// The origins of which one row settles its value: its own, and those that were joined to that by a key.
    pub(super) owners: Vec<usize>,
    /// The origin whose key it was joined to.
    pub(super) refers_to: Option<usize>,
    /// Its sample, and how many of the origin's rows each of those stands for.
    pub(super) values: Option<ArrayRef>,
    pub(super) stands_for: f64,
    /// Of a summary's measure: the rows in each group.
    pub(super) covers: Option<f64>,
}

/// How many different values that many draws give.
pub(super) fn drawn(values: f64, draws: f64) -> f64 {
    -values * (-draws / values.max(f64::MIN_POSITIVE)).exp_m1()
}

/// How many of the different values in some rows are still there in a share of them.
pub(super) fn kept(values: f64, rows: f64, share: f64) -> f64 {
    values * (1.0 - (1.0 - share).powf((rows / values).max(1.0)))
}

impl Column {
    /// One of which nothing is known.
    pub(super) fn made(rows: f64) -> Self {
        Self {
            distinct: rows,
            bytes: VIEW_BYTES,
            origin: None,
            most: f64::MAX,
            left: f64::MAX,
            owners: Vec::new(),
            refers_to: None,
            values: None,
            stands_for: 1.0,
            covers: None,
        }
    }

    /// As a column of a new origin, which has that many rows.
    pub(super) fn of_origin(self, origin: usize, rows: f64) -> Self {
        Self { origin: Some(origin), most: rows, left: rows, owners: vec![origin], refers_to: None, ..self }
    }

    /// The origins of which one row settles all of these.
    pub(super) fn owners_of<'a>(columns: impl IntoIterator<Item = &'a Self>) -> Vec<usize> {
        let both = |one: Vec<usize>, other: Vec<usize>| one.into_iter().filter(|own| other.contains(own)).collect();
        columns.into_iter().map(|column| column.owners.clone()).reduce(both).unwrap_or_default()
    }

    /// The origin that they all have.
    pub(super) fn origin_of(columns: &[Self]) -> Option<usize> {
        let first = columns.first()?.origin;
        first.filter(|_| columns.iter().all(|column| column.origin == first))
    }

    fn by_origin<'a>(columns: impl Iterator<Item = &'a Self>) -> Vec<Vec<&'a Self>> {
        let mut sorted = Vec::from_iter(columns);
        sorted.sort_by_key(|column| column.origin);
        sorted.chunk_by(|one, next| one.origin == next.origin).map(<[_]>::to_vec).collect()
    }

    /// Of columns of one origin, which have no more values together than it has rows.
    fn possible(columns: &[&Self]) -> f64 {
        columns.iter().fold(1.0, |all, column| column.most.min(all * column.distinct))
    }

    /// How many values the columns can have together.
    pub(super) fn combinations(columns: &[Self]) -> f64 {
        Self::by_origin(columns.iter()).iter().map(|own| Self::possible(own)).product::<f64>().clamp(1.0, f64::MAX)
    }

    /// How many values some columns of one origin have together, in the rows that are left of it.
    fn present(columns: &[&Self]) -> f64 {
        let (possible, first) = (Self::possible(columns), columns[0]);
        let samples = columns.iter().map(|column| column.values.clone().filter(|own| !own.is_empty()));
        let Some(samples) = samples.collect::<Option<Vec<_>>>() else { return drawn(possible, first.left) };
        let rows = samples[0].len() as f64 * first.stands_for;
        kept(possible.min(sample::distinct(&samples, rows)), rows, (first.left / rows).min(1.0))
    }

    /// How many groups the keys make of that many rows.
    pub(super) fn groups(keys: &[Self], rows: f64) -> f64 {
        // Where a key tells an origin's rows apart, whatever such a row settles adds no groups.
        let is_whole = |origin: usize| {
            let own = || keys.iter().filter(move |key| key.origin == Some(origin));
            own().any(|key| key.distinct * SLACK >= key.most)
                || (own().next().is_some() && keys.iter().any(|key| key.refers_to == Some(origin)))
        };
        let is_settled = |key: &Self| {
            key.owners.iter().chain(&key.refers_to).any(|other| Some(*other) != key.origin && is_whole(*other))
        };
        let values =
            |own: &Vec<&Self>| if own[0].origin.is_some_and(is_whole) { own[0].left } else { Self::present(own) };
        let each = Vec::from_iter(Self::by_origin(keys.iter().filter(|key| !is_settled(key))).iter().map(values));
        let together = drawn(each.iter().product::<f64>().min(f64::MAX), rows);
        each.into_iter().fold(together, f64::max).min(rows).max(1.0)
    }
}
