//! How much a stage returns, by samples of its tables: the rows of its twin, at the widths of their ciphertexts.

use datafusion::arrow::datatypes::{DataType, Schema};
use datafusion::logical_expr::LogicalPlan;
use hadal_plan::{Scheme, Sensitivity};
use hadal_planner::Sampled;
use hadal_schemes::ids::{self, PART_ROWS};

use super::atoms::{Form, Way};
use super::{Relation, Translator};

pub(super) const USUAL_RAGGED_BYTES: usize = 56;
pub(super) const SCALED_SUM_BYTES: usize = 3 * hadal_schemes::paillier::CIPHERTEXT_BYTES / 2;
/// What Arrow takes for a text and for a total, besides their bytes.
const VIEW_BYTES: f64 = 16.0;
const OFFSET_BYTES: f64 = 8.0;
const BLOCK_BYTES: f64 = 16.0;
/// Each of a site's partitions makes its own parts of a total.
const USUAL_PARTITIONS: f64 = 2.0;

/// What a column of the answer takes in each row. `at` is a place among the twin's columns.
enum Width {
    Fixed(usize),
    Text { at: usize, scheme: Scheme, hides_lengths: bool },
    Total { at: usize, lanes: usize, table_rows: f64 },
}

pub(super) struct Traffic {
    twin: LogicalPlan,
    widths: Vec<Width>,
}

pub(super) fn fixed_width(data_type: &DataType) -> Option<usize> {
    match *data_type {
        DataType::FixedSizeBinary(width) => Some(width as usize),
        DataType::Boolean => Some(1),
        _ => data_type.primitive_width(),
    }
}

fn text_bytes(length: f64, scheme: Scheme, hides_lengths: bool) -> f64 {
    let padded = (length + BLOCK_BYTES / 2.0).max(BLOCK_BYTES);
    VIEW_BYTES
        + match scheme {
            Scheme::Plain => length,
            Scheme::Deterministic => padded + BLOCK_BYTES,
            _ if hides_lengths => (padded as usize).next_power_of_two() as f64,
            _ => padded,
        }
}

/// Of a total over that many of a table's rows.
fn total_bytes(rows: f64, lanes: usize, table_rows: f64) -> f64 {
    let parts = (2.0 * rows / PART_ROWS as f64).max(rows.sqrt().clamp(1.0, USUAL_PARTITIONS));
    OFFSET_BYTES + parts * (8 * lanes + 1) as f64 + ids::usual_bytes(rows, table_rows)
}

impl Traffic {
    pub(super) fn bytes(&self, tables: &[Sampled]) -> Option<u64> {
        let expected = Sampled::expected(tables, &self.twin)?;
        let bytes = |width: &Width| match *width {
            Width::Fixed(bytes) => bytes as f64,
            Width::Text { at, scheme, hides_lengths } => text_bytes(expected.lengths[at], scheme, hides_lengths),
            Width::Total { at, lanes, table_rows } => {
                total_bytes(expected.covered[at].unwrap_or(1.0), lanes, table_rows)
            }
        };
        Some((expected.rows * self.widths.iter().map(bytes).sum::<f64>()) as u64)
    }
}

impl Translator<'_> {
    /// `held` has, for each of the `stored` columns, an atom that it holds.
    pub(super) fn traffic<'w>(
        &self,
        relation: &Relation,
        stored: &Schema,
        held: impl Iterator<Item = Option<(usize, &'w Way)>>,
    ) -> Option<Traffic> {
        let ragged = |(atom, way): (usize, &Way)| {
            let at = || relation.twin.position(atom);
            Some(match &way.form {
                Form::ScaledSum(_) => Width::Fixed(SCALED_SUM_BYTES),
                Form::Total { table, bundle, .. } | Form::Slot { table, bundle, .. } => {
                    let table_rows = self.tables[*table].0.rows as f64;
                    Width::Total { at: at()?, lanes: bundle.strands().count(), table_rows }
                }
                _ => Width::Text {
                    at: at()?,
                    scheme: self.recipe(way).map_or(Scheme::Plain, |(_, recipe)| recipe.scheme),
                    hides_lengths: self.atoms[atom].sensitivity == Sensitivity::High,
                },
            })
        };
        let widths = stored.fields().iter().zip(held).map(|(field, held)| {
            let fixed = fixed_width(field.data_type()).map(Width::Fixed);
            fixed.or_else(|| ragged(held?)).unwrap_or(Width::Fixed(USUAL_RAGGED_BYTES))
        });
        Some(Traffic { twin: relation.twin.plan()?.clone(), widths: widths.collect() })
    }
}
