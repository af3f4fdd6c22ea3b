//! The cost model of protections whose work depends on the data. It follows a plan's rows from a sample of each table.

mod column;
mod expected;
mod join;
mod rows;
mod sample;
mod summary;

use datafusion::arrow::array::RecordBatch;
use datafusion::common::DFSchema;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::execution::SessionState;
use datafusion::logical_expr::{Expr, FetchType, LogicalPlan, TableScan};
use datafusion::prelude::SessionConfig;
use hadal_plan::{Sensitivity, TableFacts, same_name};
use hadal_runtime::{StoredTable, session};

use self::column::{Column, VIEW_BYTES};
use self::rows::Rows;
use crate::sieved;

/// A table, with some consecutive rows of it.
pub struct Sampled {
    pub facts: TableFacts,
    pub rows: RecordBatch,
}

/// How much of each kind of work a query asks for. As a protection's *rates*, the nanoseconds that one of each takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    pub queries: f64,
    /// Values that are read, those of text apart.
    pub numbers: f64,
    pub texts: f64,
    /// Of the texts, those of `high` columns.
    pub padded_texts: f64,
    /// What the texts of columns with few repeats take.
    pub text_bytes: f64,
    /// Rows on the smaller and the larger side of joins, and the rows that those give.
    pub built: f64,
    pub probed: f64,
    pub joined: f64,
    /// Rows that are summarized, times their keys and measures.
    pub summarized: f64,
    pub groups: f64,
    /// Rows that are sorted, times the logarithm of how many are kept.
    pub sorted: f64,
}

impl Work {
    fn each(&self) -> [f64; 11] {
        let Self {
            queries,
            numbers,
            texts,
            padded_texts,
            text_bytes,
            built,
            probed,
            joined,
            summarized,
            groups,
            sorted,
        } = *self;
        [queries, numbers, texts, padded_texts, text_bytes, built, probed, joined, summarized, groups, sorted]
    }

    pub fn seconds(&self, rates: &Self) -> f64 {
        self.each().iter().zip(rates.each()).map(|(amount, nanos)| amount * nanos / 1e9).sum()
    }

    /// With the bytes of the plan's answer.
    pub fn of(plan: &LogicalPlan, tables: &[Sampled]) -> (Self, u64) {
        let (mut walk, rows) = (Walk::new(tables), |name: &str| Some(sampled(tables, name)?.facts.rows));
        // The answer is the unsieved plan's, since a sieve's share would be counted twice.
        let answer = walk.rows(plan);
        if let Some(sieved) = sieved(plan, &rows).ok().filter(|sieved| sieved != plan) {
            walk = Walk::new(tables);
            walk.rows(&sieved);
        }
        (walk.work, answer.columns.iter().map(|column| column.bytes * answer.count).sum::<f64>() as u64)
    }
}

fn sampled<'a>(tables: &'a [Sampled], name: &str) -> Option<&'a Sampled> {
    tables.iter().find(|table| same_name(&table.facts.name, name))
}

struct Walk<'a> {
    tables: &'a [Sampled],
    state: SessionState,
    work: Work,
    origins: usize,
    /// It has met a table that has no sample.
    is_blind: bool,
}

impl<'a> Walk<'a> {
    fn new(tables: &'a [Sampled]) -> Self {
        let (state, work) = (session(SessionConfig::new()).build(), Work { queries: 1.0, ..Work::default() });
        Self { tables, state, work, origins: 0, is_blind: false }
    }

    fn origin(&mut self) -> usize {
        self.origins += 1;
        self.origins
    }

    fn rows(&mut self, plan: &LogicalPlan) -> Rows {
        // The visitor never fails.
        let _ = plan.apply_subqueries(|subquery| {
            self.rows(subquery);
            Ok(TreeNodeRecursion::Continue)
        });
        let below = if let LogicalPlan::Subquery(own) = plan { vec![&*own.subquery] } else { plan.inputs() };
        let mut inputs = Vec::from_iter(below.iter().map(|input| self.rows(input)));
        let count = inputs.iter().map(|input| input.count).sum::<f64>().max(1.0);
        let mut rows = match (plan, inputs.pop(), inputs.pop()) {
            (LogicalPlan::TableScan(scan), ..) => {
                let rows = self.scan(scan);
                self.is_blind |= rows.is_none();
                rows.unwrap_or_default()
            }
            (LogicalPlan::Filter(filter), Some(input), _) => {
                input.filtered(&filter.predicate, below[0].schema(), &self.state)
            }
            (LogicalPlan::Projection(projection), Some(input), _) => {
                let computed = |expr| input.computed(expr, below[0].schema(), &self.state);
                Rows { columns: projection.expr.iter().map(computed).collect(), count }
            }
            (LogicalPlan::Join(join), Some(right), Some(left)) => self.join(join, left, right),
            (LogicalPlan::Aggregate(aggregate), Some(input), _) => self.aggregate(aggregate, &input),
            (LogicalPlan::Sort(sort), Some(input), _) => {
                let kept = sort.fetch.map_or(count, |fetch| count.min(fetch as f64));
                self.work.sorted += count * kept.max(2.0).log2();
                Rows { count: kept, ..input }
            }
            (LogicalPlan::Window(_), Some(input), _) => {
                self.work.sorted += count * count.log2();
                input
            }
            (LogicalPlan::Limit(limit), Some(input), _) => match limit.get_fetch_type() {
                Ok(FetchType::Literal(Some(fetch))) => Rows { count: count.min(fetch as f64), ..input },
                _ => input,
            },
            (_, input, _) => Rows { count, ..input.unwrap_or_default() },
        };
        rows.columns.resize(plan.schema().fields().len(), Column::made(rows.count));
        rows
    }

    fn scan(&mut self, scan: &TableScan) -> Option<Rows> {
        let (tables, origin) = (self.tables, self.origin());
        let table = |name: &str| sampled(tables, name);
        let Sampled { facts, rows } = table(&StoredTable::read_by(scan)?.name)?;
        let (count, work) = (facts.rows as f64, &mut self.work);
        let column = |at: usize| {
            let (policy, values) = (&facts.policy.columns[at], rows.column(at));
            let seen = || sample::distinct(std::slice::from_ref(values), count);
            let parent = policy.referenced().and_then(|(parent, _)| table(parent));
            let distinct = match parent {
                _ if facts.policy.is_unique(at) => count,
                Some(parent) => seen().min(parent.facts.rows as f64),
                None => seen(),
            };
            let text = sample::mean_length(values);
            *(if text.is_some() { &mut work.texts } else { &mut work.numbers }) += count;
            if let Some(length) = text {
                work.padded_texts += if policy.sensitivity == Sensitivity::High { count } else { 0.0 };
                work.text_bytes += length * distinct;
            }
            let bytes = policy
                .column_type
                .arrow()
                .primitive_width()
                .map_or(VIEW_BYTES + text.unwrap_or(0.0), |width| width as f64);
            let stands_for = count / values.len().max(1) as f64;
            Column { bytes, stands_for, values: Some(values.clone()), ..Column::made(distinct) }
                .of_origin(origin, count)
        };
        let positions = scan.projection.clone().unwrap_or_else(|| (0..rows.num_columns()).collect());
        Some(Rows { count, columns: positions.into_iter().map(column).collect() })
    }

    fn keys<'e>(&self, rows: &Rows, keys: impl Iterator<Item = &'e Expr>, schema: &DFSchema) -> Vec<Column> {
        keys.map(|key| rows.computed(key, schema, &self.state)).collect()
    }
}
