use std::ops::Range;
use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, UInt32Array};
use datafusion::arrow::compute::{partition, take};
use datafusion::arrow::datatypes::{Field, Schema};
use datafusion::common::{DFSchema, ScalarValue};
use datafusion::logical_expr::{Aggregate, Expr};
use datafusion::physical_expr::aggregate::AggregateExprBuilder;
use datafusion::physical_expr::expressions::col;

use super::column::{Column, SLACK};
use super::rows::Rows;
use super::{Walk, sample};

/// Where each group lies in the sample, if the input is one origin's rows and the sample has its groups whole.
fn whole_groups(keys: &[Column], input: &Rows) -> Option<Vec<Range<usize>>> {
    Column::origin_of(keys)?;
    let values = keys.iter().map(|key| key.values.clone()).collect::<Option<Vec<_>>>()?;
    let rows = values[0].len() as f64 * keys[0].stands_for;
    let is_all = rows <= input.count * SLACK && input.count <= rows * SLACK;
    (is_all && sample::is_clustered(&values)).then(|| Some(partition(&values).ok()?.ranges()))?
}

impl Walk<'_> {
    pub(super) fn aggregate(&mut self, aggregate: &Aggregate, input: &Rows) -> Rows {
        let (origin, schema) = (self.origin(), aggregate.input.schema());
        let keys = self.keys(input, aggregate.group_expr.iter(), schema);
        let count = Column::groups(&keys, input.count);
        self.work.summarized += input.count * (keys.len() + aggregate.aggr_expr.len()) as f64;
        self.work.groups += count;

        let groups = whole_groups(&keys, input);
        let key = |key: &Column| {
            let firsts = groups.iter().flatten().map(|group| group.start as u32);
            let sample = key.values.as_ref().filter(|_| groups.is_some());
            let values = sample.and_then(|own| take(own, &UInt32Array::from_iter_values(firsts), None).ok());
            Column { values, ..key.clone() }
        };
        let measure = |measure: &Expr| {
            let measure = measure.clone().unalias();
            let is_count = matches!(&measure, Expr::AggregateFunction(call) if call.func.name() == "count");
            // Counts lie near their mean, and other measures anywhere.
            let distinct = if is_count { count.min(4.0 * input.count / count) } else { count };
            let values = groups.as_ref().and_then(|groups| self.measured(&measure, input, schema, &keys[0], groups));
            Column { values, covers: Some(input.count / count), ..Column::made(distinct) }
        };
        let stands_for = groups.as_ref().map_or(1.0, |groups| count / groups.len() as f64);
        let columns = keys.iter().map(key).chain(aggregate.aggr_expr.iter().map(measure));
        Rows { count, columns: columns.map(|own| Column { stands_for, ..own }.of_origin(origin, count)).collect() }
    }

    /// A measure of each of the sample's groups, so that a condition on it can be tried.
    fn measured(
        &self,
        measure: &Expr,
        input: &Rows,
        schema: &DFSchema,
        key: &Column,
        groups: &[Range<usize>],
    ) -> Option<ArrayRef> {
        let Expr::AggregateFunction(call) = measure else { return None };
        let values = match &call.params.args[..] {
            _ if call.params.distinct || call.params.filter.is_some() => return None,
            [Expr::Literal(value, _)] => value.to_array_of_size(key.values.as_ref()?.len()).ok()?,
            [value] => input.tried(value, schema, &self.state).filter(|(origin, _)| *origin == key.origin)?.1,
            _ => return None,
        };
        let schema = Arc::new(Schema::new(vec![Field::new("value", values.data_type().clone(), true)]));
        let builder = AggregateExprBuilder::new(Arc::clone(&call.func), vec![col("value", &schema).ok()?]);
        let function = builder.schema(schema).alias("measure").build().ok()?;
        let of = |group: &Range<usize>| {
            let mut accumulator = function.create_accumulator().ok()?;
            accumulator.update_batch(&[values.slice(group.start, group.len())]).ok()?;
            accumulator.evaluate().ok()
        };
        ScalarValue::iter_to_array(groups.iter().map(of).collect::<Option<Vec<_>>>()?).ok()
    }
}
