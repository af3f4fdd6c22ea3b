//! The query translator. It walks a plan from its leaves, and keeps each part at the site for as long as the strands
//! allow. What they do not allow is put off, so that the joins and sums above it may still run there.

mod aggregate;
mod atoms;
mod condition;
mod estimate;
mod fetch;
mod filter;
mod join;
mod leading;
mod nodes;
mod rules;
mod scan;
mod supply;
mod traffic;
mod trips;
mod twin;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use datafusion::common::tree_node::{Transformed, TransformedResult, TreeNode, TreeNodeRecursion};
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, LogicalPlan, Subquery};
use hadal_plan::{Profile, Scheme, TableFacts};
use hadal_planner::{Setting, Supply, Width};
use hadal_reencryptor::PaillierKey;

use self::atoms::{Atoms, substitute};
use self::twin::Twin;
use crate::recipe::{Recipes, Source};

/// Each is tried with and without, so more than this many are all taken or all left.
const WEIGHED_TRIPS: u32 = 4;
/// Folding projections into each other could double an expression's size at each.
const MAX_EXPRESSION_NODES: usize = 400;

/// What the translator looked for in a design, and did not find.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Wish {
    Strand {
        table: usize,
        source: Source,
        scheme: Scheme,
    },
    /// Two columns, each by its table and position, under one deterministic key.
    Link([(usize, usize); 2]),
}

/// Some rows at a site.
#[derive(Clone)]
struct Relation {
    site: String,
    plan: LogicalPlan,
    /// The query's own columns, in terms of atoms.
    outputs: Vec<Expr>,
    /// Conditions that the rows have yet to be held to, here.
    pending: Vec<Expr>,
    /// What `plan` reads besides tables, each with the number in its name.
    supplies: Vec<(usize, Supply)>,
    /// A guess from the policies.
    rows: f64,
    twin: Twin,
}

enum Placed {
    Site(Relation),
    Local(LogicalPlan),
}

struct Scan {
    table: usize,
    /// An outer join may have added rows that have none of its columns.
    is_extended: bool,
}

pub(crate) struct Translator<'a> {
    tables: Vec<(&'a TableFacts, Arc<Recipes>)>,
    profile: &'a Profile,
    product_key: &'a OnceCell<PaillierKey>,
    /// The query overflowed once already, so nothing is computed that it did not ask for.
    is_wary: bool,
    /// The plan could not be sent as it was translated, so only scans run at the site.
    is_plain: bool,
    has_lost_fidelity: bool,
    /// A bit for each chance of a round trip that is to be taken.
    trips: u32,
    chances: u32,
    atoms: Atoms,
    scans: Vec<Scan>,
    names: usize,
    seconds: f64,
    pub(crate) wishes: Vec<Wish>,
    /// The strands that the stages read, by table.
    pub(crate) used: BTreeSet<(usize, usize)>,
}

/// The cost model's choice between re-encrypting midway and finishing locally.
pub(crate) fn cheapest(plan: &LogicalPlan, setting: &Setting) -> Result<LogicalPlan> {
    let product_key = OnceCell::new();
    let attempt = |trips: u32, is_plain: bool| {
        let mut translator = Translator::new(setting.tables, setting.profile, &product_key, trips)?;
        (translator.is_wary, translator.is_plain) = (setting.width == Width::Wide, is_plain);
        let local = translator.local(plan)?;
        Ok::<_, datafusion::error::DataFusionError>((!translator.has_lost_fidelity || is_plain).then_some((
            translator.seconds,
            translator.chances,
            trips,
            local,
        )))
    };
    let Some(mut best) = attempt(0, false)? else {
        return Ok(attempt(0, true)?.map_or_else(|| plan.clone(), |plain| plain.3));
    };
    if best.1 == 0 || setting.width == Width::Wide {
        return Ok(best.3);
    }
    let Some(all) = attempt(u32::MAX, false)? else { return Ok(best.3) };
    let chances = if all.1 > 1 { all.1.min(WEIGHED_TRIPS) } else { 0 };
    if all.0 < best.0 {
        best = all;
    }
    for chance in 0..chances {
        best = attempt(best.2 ^ (1 << chance), false)?.filter(|other| other.0 < best.0).unwrap_or(best);
    }
    Ok(best.3)
}

impl<'a> Translator<'a> {
    pub(crate) fn new(
        tables: &[&'a TableFacts],
        profile: &'a Profile,
        product_key: &'a OnceCell<PaillierKey>,
        trips: u32,
    ) -> Result<Self> {
        let tables =
            tables.iter().map(|table| Ok((*table, Recipes::of(table.design.as_deref())?))).collect::<Result<_>>()?;
        let (is_wary, is_plain, has_lost_fidelity, chances, atoms, scans, names, seconds, wishes, used) =
            Default::default();
        Ok(Self {
            tables,
            profile,
            product_key,
            is_wary,
            is_plain,
            has_lost_fidelity,
            trips,
            chances,
            atoms,
            scans,
            names,
            seconds,
            wishes,
            used,
        })
    }

    /// A local plan with the same columns.
    pub(crate) fn local(&mut self, plan: &LogicalPlan) -> Result<LogicalPlan> {
        let placed = self.place(plan)?;
        self.bring(placed, plan)
    }

    fn bring(&mut self, placed: Placed, original: &LogicalPlan) -> Result<LogicalPlan> {
        match placed {
            Placed::Site(relation) => self.fetch_as(relation, original.schema()),
            Placed::Local(plan) => Ok(plan),
        }
    }

    fn place(&mut self, plan: &LogicalPlan) -> Result<Placed> {
        let mut subquery = |node: LogicalPlan| match node {
            LogicalPlan::Subquery(inner) => {
                let subquery = Arc::new(self.local(&inner.subquery)?);
                Ok(Transformed::yes(LogicalPlan::Subquery(Subquery { subquery, ..inner })))
            }
            other => Ok(Transformed::no(other)),
        };
        let plan = plan.clone().map_subqueries(&mut subquery)?.data;
        let mut inputs = plan.inputs().into_iter().map(|input| self.place(input)).collect::<Result<Vec<_>>>()?;
        if let LogicalPlan::TableScan(scan) = &plan {
            return Ok(self.scan(scan)?.map_or(Placed::Local(plan), Placed::Site));
        }
        let may_move = !self.is_plain && !plan.expressions().iter().any(Expr::is_volatile);
        let placed = match (&plan, &mut inputs[..]) {
            _ if !may_move => None,
            (LogicalPlan::SubqueryAlias(_), [Placed::Site(input)]) => Some(Placed::Site(input.clone())),
            (LogicalPlan::Projection(projection), [Placed::Site(input)]) => {
                let each =
                    projection.expr.iter().map(|expr| substitute(expr, projection.input.schema(), &input.outputs));
                let outputs = each.collect::<Result<Vec<_>>>()?;
                outputs.iter().all(is_small).then(|| Placed::Site(Relation { outputs, ..input.clone() }))
            }
            (LogicalPlan::Filter(filter), [Placed::Site(input)]) => {
                let predicate = substitute(&filter.predicate, filter.input.schema(), &input.outputs)?;
                Some(Placed::Site(self.filter(input.clone(), predicate)?))
            }
            (LogicalPlan::Join(join), [Placed::Site(left), Placed::Site(right)]) => {
                self.join(join, left, right)?.map(Placed::Site)
            }
            (LogicalPlan::Aggregate(aggregate), [Placed::Site(input)]) => self.aggregate(aggregate, input)?,
            (LogicalPlan::Sort(sort), [Placed::Site(input)]) => self.keep_leading(sort, input).map(|()| None)?,
            (LogicalPlan::Limit(limit), [Placed::Site(input)]) => leading::keep_first(limit, input).map(|()| None)?,
            _ => None,
        };
        if let Some(placed) = placed {
            return Ok(placed);
        }
        let mut inputs = inputs.into_iter();
        let brought = plan.map_children(|original| match inputs.next() {
            Some(placed) => self.bring(placed, &original).map(Transformed::yes),
            None => Ok(Transformed::no(original)),
        });
        brought.data().map(Placed::Local)
    }

    pub(crate) fn tables_read(&self) -> impl Iterator<Item = usize> {
        self.scans.iter().map(|scan| scan.table)
    }

    pub(crate) fn has_chances(&self) -> bool {
        self.chances > 0
    }

    /// What products are re-encrypted to. It serves this query alone: whoever has a table's keys must not get from them
    /// what that table was multiplied by.
    fn product_key(&self) -> PaillierKey {
        self.product_key.get_or_init(PaillierKey::generate).clone()
    }

    /// A name for a column that the site computes.
    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn wish(&mut self, wish: Wish) {
        if !self.wishes.contains(&wish) {
            self.wishes.push(wish);
        }
    }
}

fn is_small(expr: &Expr) -> bool {
    let mut nodes = 0;
    let _ = expr.apply(|_| {
        nodes += 1;
        Ok(TreeNodeRecursion::Continue)
    });
    nodes <= MAX_EXPRESSION_NODES
}
