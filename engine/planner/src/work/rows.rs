//! What is known of the rows at one place in a plan.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, RecordBatch, new_null_array};
use datafusion::arrow::compute::filter;
use datafusion::arrow::datatypes::{Field, Schema};
use datafusion::common::DFSchema;
use datafusion::execution::SessionState;
use datafusion::logical_expr::utils::split_conjunction;
use datafusion::logical_expr::{BinaryExpr, Expr, Operator};

use super::column::{Column, kept};
use super::sample;

/// Of the rows that meet a condition that the samples cannot try.
const USUAL_SHARE: f64 = 0.3;

#[derive(Clone, Default)]
pub(super) struct Rows {
    pub(super) count: f64,
    pub(super) columns: Vec<Column>,
}

impl Rows {
    fn read_by(&self, expr: &Expr, schema: &DFSchema) -> Vec<&Column> {
        let find = |column| self.columns.get(schema.maybe_index_of_column(column)?);
        expr.column_refs().into_iter().filter_map(find).collect()
    }

    /// An expression's values in the sample, if its columns are all of one scan.
    pub(super) fn tried(
        &self,
        expr: &Expr,
        schema: &DFSchema,
        state: &SessionState,
    ) -> Option<(Option<usize>, ArrayRef)> {
        let read = self.read_by(expr, schema);
        let (origin, rows) = (read.first()?.origin, read.first()?.values.as_ref()?.len());
        read.iter().all(|column| column.origin == origin && column.values.is_some()).then_some(())?;
        let values = self.columns.iter().zip(schema.fields()).map(|(column, field)| {
            let own = column.values.clone().filter(|_| column.origin == origin);
            own.unwrap_or_else(|| new_null_array(field.data_type(), rows))
        });
        let fields = schema.fields().iter().map(|field| Field::new(field.name(), field.data_type().clone(), true));
        let batch = RecordBatch::try_new(Arc::new(Schema::new(Vec::from_iter(fields))), values.collect()).ok()?;
        let values = state.create_physical_expr(expr.clone(), schema).ok()?.evaluate(&batch).ok()?;
        Some((origin, values.into_array(rows).ok()?))
    }

    pub(super) fn computed(&self, expr: &Expr, schema: &DFSchema, state: &SessionState) -> Column {
        let (expr, read) = (expr.clone().unalias(), self.read_by(expr, schema));
        match (&expr, &read[..], self.tried(&expr, schema, state)) {
            (Expr::Column(_), [column], _) => (*column).clone(),
            (_, [first, ..], Some((_, values))) => Column {
                distinct: sample::distinct(std::slice::from_ref(&values), values.len() as f64 * first.stands_for)
                    .max(1.0),
                values: Some(values),
                refers_to: None,
                ..(*first).clone()
            },
            _ => Column::made(read.iter().map(|column| column.distinct).fold(1.0, f64::max)),
        }
    }

    fn share(&self, condition: &Expr, schema: &DFSchema, state: &SessionState) -> f64 {
        if let Some((_, verdicts)) = self.tried(condition, schema, state)
            && let Some(verdicts) = verdicts.as_boolean_opt()
        {
            // A sample with no match does not show that the table has none.
            return (verdicts.true_count() as f64).max(0.5) / (verdicts.len() as f64).max(1.0);
        }
        let share = |part: &Expr| self.share(part, schema, state);
        let equal = || 1.0 / self.read_by(condition, schema).iter().map(|column| column.distinct).fold(1.0, f64::max);
        match condition {
            Expr::BinaryExpr(BinaryExpr { left, op: Operator::And, right }) => share(left) * share(right),
            Expr::BinaryExpr(BinaryExpr { left, op: Operator::Or, right }) => (share(left) + share(right)).min(1.0),
            Expr::BinaryExpr(BinaryExpr { op: Operator::Eq, .. }) => equal(),
            Expr::BinaryExpr(BinaryExpr { op: Operator::NotEq, .. }) => 1.0 - equal(),
            _ => USUAL_SHARE,
        }
    }

    /// That share of the rows. The copies of one row of an `owner` stay or go together, and any others by chance.
    pub(super) fn thinned(mut self, share: f64, owners: &[usize]) -> Self {
        let share = share.clamp(0.0, 1.0);
        for column in &mut self.columns {
            let is_owner = column.origin.is_some_and(|origin| owners.contains(&origin));
            column.left = kept(column.left, if is_owner { column.left } else { self.count }, share);
        }
        Self { count: self.count * share, ..self }
    }

    /// Each condition is tried on the rows that the last one left, since two often go together.
    pub(super) fn filtered(mut self, predicate: &Expr, schema: &DFSchema, state: &SessionState) -> Self {
        for condition in split_conjunction(predicate) {
            let (share, owners) =
                (self.share(condition, schema, state), Column::owners_of(self.read_by(condition, schema)));
            self = self.thinned(share, &owners);
            let Some((origin, verdicts)) = self.tried(condition, schema, state) else { continue };
            for column in self.columns.iter_mut().filter(|column| column.origin == origin) {
                column.values = column.values.take().and_then(|own| filter(&own, verdicts.as_boolean_opt()?).ok());
            }
        }
        self
    }
}
