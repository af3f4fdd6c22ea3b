//! Window functions whose frames begin with their partition.

use datafusion::common::DFSchema;
use datafusion::logical_expr::expr::WindowFunction;
use datafusion::logical_expr::{
    self as logical, ExprSchemable, Window, WindowFrame, WindowFrameBound, WindowFrameUnits, lit,
};
use hadal_circuit::{Expr, Id};
use hadal_oblivious_site::{Action, Call, Extent, Step};

use super::aggregate::Total;
use super::cast::whole;
use super::draft::Draft;
use super::region::Region;
use super::relation::sort_keys;

fn extent(frame: &WindowFrame) -> Option<Extent> {
    match (&frame.end_bound, frame.units) {
        _ if !frame.start_bound.is_unbounded() => None,
        (WindowFrameBound::CurrentRow, WindowFrameUnits::Rows) => Some(Extent::Row),
        (WindowFrameBound::CurrentRow, _) => Some(Extent::Peers),
        (end, _) => end.is_unbounded().then_some(Extent::Partition),
    }
}

impl Draft<'_> {
    pub(super) fn window(&mut self, plan: &Window) -> Option<Region> {
        let (mut region, schema) = (self.relation(&plan.input)?, plan.input.schema());
        let (mut windows, mut results) = (Vec::<Step>::new(), Vec::new());
        self.close(&mut region)?;
        for expr in &plan.window_expr {
            let logical::Expr::WindowFunction(call) = expr.clone().unalias_nested().data else { return None };
            let by = self.columns(&mut region, schema, &Vec::from_iter(&call.params.partition_by))?;
            let keys =
                self.columns(&mut region, schema, &Vec::from_iter(call.params.order_by.iter().map(|key| &key.expr)))?;
            let (order, mut calls) = (sort_keys(&call.params.order_by, &keys), Vec::new());
            results.push(self.call(&mut region, schema, &call, &mut calls)?);
            match windows.last_mut().map(|step| &mut step.action) {
                Some(Action::Window { by: same_by, order: same_order, calls: others })
                    if (&by, &order) == (same_by, same_order) =>
                {
                    others.extend(calls)
                }
                _ => windows.push(Step { inputs: Vec::new(), action: Action::Window { by, order, calls } }),
            }
        }
        let mut region = windows.into_iter().try_fold(region, |region, step| self.then(region, step.action))?;
        let results = self.named(&mut region, results)?;
        region.columns.extend(results);
        Some(region)
    }

    fn call(
        &mut self,
        region: &mut Region,
        schema: &DFSchema,
        function: &WindowFunction,
        calls: &mut Vec<(Id, Call)>,
    ) -> Option<Expr> {
        let (name, params) = (function.fun.name(), &function.params);
        if params.distinct || params.null_treatment.is_some() {
            return None;
        }
        let call = match (name, &params.args[..]) {
            ("row_number", _) => Call::RowNumber,
            ("rank", _) => Call::Rank,
            ("dense_rank", _) => Call::DenseRank,
            ("lag" | "lead", [value, rest @ ..]) => {
                let rows = rest.first().map_or(Some(1), whole)?.checked_mul(if name == "lag" { 1 } else { -1 })?;
                let otherwise = rest.get(1).cloned().unwrap_or(lit(datafusion::common::ScalarValue::Null));
                let otherwise = otherwise.cast_to(&value.get_type(schema).ok()?, schema).ok()?;
                let ids = self.columns(region, schema, &[value, &otherwise])?;
                Call::Lag { value: ids[0], rows, otherwise: ids[1] }
            }
            (_, arguments) => {
                let (total, extent) =
                    (Total::of(name, arguments, params.filter.as_deref(), schema)?, extent(&params.window_frame)?);
                let value = self.scalars(region, schema, &region.columns.clone(), &[&total.value])?.pop()?;
                let terms = self.named(region, total.formula.terms(value))?;
                return Some(
                    total.formula.finish(&terms, &mut |measure| self.called(Call::Total(measure, extent), calls)),
                );
            }
        };
        Some(self.called(call, calls))
    }

    fn called(&mut self, call: Call, calls: &mut Vec<(Id, Call)>) -> Expr {
        let id = self.id();
        calls.push((id, call));
        Expr::Column(id)
    }
}
