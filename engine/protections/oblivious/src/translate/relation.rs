//! A logical plan's nodes, as steps.

use datafusion::common::DFSchema;
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::logical_expr::{self as logical, Distinct, FetchType, LogicalPlan, SkipType, SortExpr, TableScan};
use hadal_circuit::{Expr, Flag, Function, Id};
use hadal_oblivious_site::{Action, Join, JoinKind, Measure, Size, SortKey};
use hadal_planner::SUMMARY;
use hadal_runtime::StoredTable;

use super::draft::Draft;
use super::region::Region;
use super::scalar::Scope;

pub(super) fn sort_keys(keys: &[SortExpr], columns: &[Id]) -> Vec<SortKey> {
    let key = |(key, column): (&SortExpr, &Id)| SortKey {
        column: *column,
        is_descending: !key.asc,
        nulls_first: key.nulls_first,
    };
    keys.iter().zip(columns).map(key).collect()
}

impl Draft<'_> {
    pub(super) fn relation(&mut self, plan: &LogicalPlan) -> Option<Region> {
        match plan {
            LogicalPlan::TableScan(scan) => self.scan(scan),
            LogicalPlan::SubqueryAlias(alias) => {
                let region = self.relation(&alias.input)?;
                self.bounded(region, alias.alias.table())
            }
            LogicalPlan::Projection(projection) => {
                let mut region = self.relation(&projection.input)?;
                let ids = std::mem::take(&mut region.columns);
                let values =
                    self.scalars(&mut region, projection.input.schema(), &ids, &Vec::from_iter(&projection.expr))?;
                region.columns = self.named(&mut region, values)?;
                Some(region)
            }
            LogicalPlan::Filter(filter) => {
                let mut region = self.relation(&filter.input)?;
                let ids = region.columns.clone();
                let condition = self.scalars(&mut region, filter.input.schema(), &ids, &[&filter.predicate])?.pop()?;
                self.restrict(&mut region, condition)?;
                let LogicalPlan::TableScan(scan) = &*filter.input else { return Some(region) };
                self.bounded(region, scan.table_name.table())
            }
            LogicalPlan::Join(join) => self.join(join),
            LogicalPlan::Aggregate(aggregate) => self.aggregate(aggregate),
            LogicalPlan::Window(window) => self.window(window),
            LogicalPlan::Distinct(Distinct::All(input)) => {
                let region = self.relation(input)?;
                let by = region.columns.clone();
                self.then(region, Action::Group { by, measures: Vec::new() })
            }
            LogicalPlan::Sort(sort) => {
                let mut region = self.relation(&sort.input)?;
                let keys = self.columns(
                    &mut region,
                    sort.input.schema(),
                    &Vec::from_iter(sort.expr.iter().map(|key| &key.expr)),
                )?;
                let (step, keep) = (self.close_with(&mut region, keys.clone())?, sort.fetch.map(|rows| rows as u64));
                let by = sort_keys(&sort.expr, &keys);
                let sorted = self.sorted(step, &by, keep, &region.columns)?;
                self.looked_up_late(Region::of(sorted, region.columns), &by, keep)
            }
            LogicalPlan::Limit(limit) => {
                let (Ok(SkipType::Literal(skip)), Ok(FetchType::Literal(keep))) =
                    (limit.get_skip_type(), limit.get_fetch_type())
                else {
                    return None;
                };
                let region = self.relation(&limit.input)?;
                self.then(region, Action::Limit { skip: skip as u64, keep: keep.map(|rows| rows as u64) })
            }
            LogicalPlan::Union(union) => {
                let mut parts = union.inputs.iter().map(|input| self.relation(input)).collect::<Option<Vec<_>>>()?;
                let inputs = parts.iter_mut().map(|part| self.close(part)).collect::<Option<_>>()?;
                let column = |at: usize| (self.id(), parts.iter().map(|part| part.columns[at]).collect());
                let columns: Vec<_> = (0..union.schema.fields().len()).map(column).collect();
                let ids = columns.iter().map(|(id, _)| *id).collect();
                Some(Region::of(self.add(inputs, Action::Union(columns))?, ids))
            }
            _ => None,
        }
    }

    fn scan(&mut self, scan: &TableScan) -> Option<Region> {
        let name = StoredTable::read_by(scan).filter(|_| scan.filters.is_empty())?.name;
        let positions = scan.projection.clone().unwrap_or_else(|| (0..scan.projected_schema.fields().len()).collect());
        if let Some(summary) = self.summary.clone().filter(|_| name == SUMMARY) {
            return Some(Region { columns: positions.iter().map(|at| summary.columns[*at]).collect(), ..summary });
        }
        let table = self.tables.iter().position(|table| table.name == name)?;
        let mut columns: Vec<_> = positions.into_iter().map(|position| (self.id(), position)).collect();
        self.stored.extend(columns.iter().map(|(id, position)| (*id, (table, *position))));
        let ids = columns.iter().map(|(id, _)| *id).collect();
        columns.extend(self.comparisons(table, &columns));
        Some(Region::of(self.add(Vec::new(), Action::Scan { table, columns })?, ids))
    }

    pub(super) fn then(&mut self, mut region: Region, action: Action) -> Option<Region> {
        let step = self.close(&mut region)?;
        Some(Region::of(self.add(vec![step], action)?, region.columns))
    }

    /// A column of the region for each expression over its own.
    pub(super) fn columns(
        &mut self,
        region: &mut Region,
        schema: &DFSchema,
        exprs: &[&logical::Expr],
    ) -> Option<Vec<Id>> {
        let values = self.scalars(region, schema, &region.columns.clone(), exprs)?;
        self.named(region, values)
    }

    /// `ids` are the schema's columns. The value of each subquery is joined to the region's first leaf.
    pub(super) fn scalars(
        &mut self,
        region: &mut Region,
        schema: &DFSchema,
        ids: &[Id],
        exprs: &[&logical::Expr],
    ) -> Option<Vec<Expr>> {
        let mut scope = Scope { schema, ids, slots: self.slots, is_joint: self.all.is_joint, subqueries: Vec::new() };
        let mut found = Vec::new();
        for expr in exprs {
            let visited = expr.apply(|part| {
                if let logical::Expr::ScalarSubquery(subquery) = part
                    && !found.contains(&subquery)
                {
                    found.push(subquery);
                }
                Ok(TreeNodeRecursion::Continue)
            });
            visited.ok()?;
        }
        for subquery in found {
            let (row, value) = self.only_value(&subquery.subquery)?;
            let join = Join {
                kind: JoinKind::Left,
                on: Vec::new(),
                nulls_are_equal: false,
                filter: None,
                size: Size::Derived,
            };
            region.leaves[0] = self.add(vec![region.leaves[0], row], Action::Join(join))?;
            scope.subqueries.push((subquery, value));
        }
        exprs.iter().map(|expr| Some(self.with_stored_comparisons(region, scope.value(expr)?))).collect()
    }

    fn only_value(&mut self, plan: &LogicalPlan) -> Option<(usize, Id)> {
        let mut region = self.relation(plan)?;
        let (step, value) = (self.close(&mut region)?, *region.columns.first()?);
        if self.bounds[step].rows == 1 {
            return Some((step, value));
        }
        let [count, greatest] = [self.id(), self.id()];
        let measures = vec![(count, Measure::Count(None)), (greatest, Measure::Max(value))];
        let mut step = self.add(vec![step], Action::Group { by: Vec::new(), measures })?;
        let is_alone = Function::Less.of([Expr::Column(count), Expr::number(2)]);
        let value =
            self.compute(&mut step, Function::Require(Flag::SeveralRows).of([is_alone, Expr::Column(greatest)]))?;
        Some((step, value))
    }
}
