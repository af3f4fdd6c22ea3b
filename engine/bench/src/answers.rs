//! Comparing answers by value.

use datafusion::arrow::array::RecordBatch;
use datafusion::arrow::util::display::array_value_to_string;

use crate::Result;

pub(crate) type Rows = Vec<Vec<String>>;

pub(crate) fn rows(batches: &[RecordBatch]) -> Result<Rows> {
    let row = |(batch, row): (&RecordBatch, usize)| {
        batch.columns().iter().map(|column| Ok(array_value_to_string(column, row)?.trim().to_owned())).collect()
    };
    batches.iter().flat_map(|batch| (0..batch.num_rows()).map(move |row| (batch, row))).map(row).collect()
}

/// Whether the rows are the specification's own at scale 1, as `tpchgen` has them, which is to the cent.
pub(crate) fn is_published(query: i32, rows: &Rows) -> bool {
    let lines = tpchgen::q_and_a::answers_sf1::answer(query).unwrap_or_default().trim().lines().skip(1);
    let published: Rows = lines.map(|line| line.split('|').map(|cell| cell.trim().to_owned()).collect()).collect();
    let after_key = |rows: &Rows| rows.iter().map(|row| row[1..].to_vec()).collect();
    match query {
        // That copy has lost the last two digits of each key.
        11 => agree(&after_key(rows), &after_key(&published), 0.0101),
        // The specification's figure is 3 cents from the exact one.
        17 => agree(rows, &published, 0.05),
        _ => agree(rows, &published, 0.0101),
    }
}

pub(crate) fn check(sql: &str, rows: &Rows, expected: &Rows, tolerance: f64) -> Result<()> {
    match agree(rows, expected, tolerance) {
        true => Ok(()),
        false => Err(format!("the answer differs from DataFusion's: {sql}").into()),
    }
}

/// Rows that tie may come in either order, so both sides are sorted.
pub(crate) fn agree(one: &Rows, other: &Rows, tolerance: f64) -> bool {
    let same = |(one, other): (&String, &String)| match (one.parse::<f64>(), other.parse::<f64>()) {
        (Ok(one), Ok(other)) => (one - other).abs() <= tolerance,
        _ => one == other,
    };
    let sorted = |rows: &Rows| {
        let mut rows = rows.clone();
        rows.sort_by_cached_key(|row| {
            row.iter()
                .map(|cell| cell.parse::<f64>().map_or_else(|_| cell.clone(), |number| format!("{number:.2}")))
                .collect::<Vec<_>>()
        });
        rows
    };
    one.len() == other.len()
        && sorted(one)
            .iter()
            .zip(&sorted(other))
            .all(|(one, other)| one.len() == other.len() && one.iter().zip(other).all(same))
}
