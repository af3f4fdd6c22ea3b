//! Ending a relation's stay at the site: a stage that returns the atoms that are needed, and how to decrypt them.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use datafusion::arrow::datatypes::{Field, Schema};
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::common::{DFSchema, internal_datafusion_err};
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::logical_expr::utils::conjunction;
use datafusion::logical_expr::{Expr, Filter, LogicalPlan, Projection, lit};
use datafusion::optimizer::optimize_projections::OptimizeProjections;
use datafusion::optimizer::{Optimizer, OptimizerContext};
use datafusion::prelude::SessionConfig;
use hadal_ciphertext_site::{operators, register};
use hadal_plan::{Input, Place, Profile, Protection, Stage};
use hadal_planner::StageRows;
use hadal_runtime::{StoredTable, faithful_body, session};

use super::atoms::{Form, Way, atoms_in, named};
use super::{Relation, Translator};
use crate::opener::{Opening, Openings};

/// A list of ids takes about this much for each row that a total covers.
pub(super) const ID_BYTES: f64 = 0.5;
const USUAL_RAGGED_BYTES: usize = 56;

/// The functions that a site has.
static SITE: LazyLock<Arc<TaskContext>> = LazyLock::new(|| {
    let mut state = session(SessionConfig::new()).build();
    register(&mut state).expect("registering a function cannot fail");
    state.task_ctx()
});

pub(super) fn project(plan: LogicalPlan, exprs: Vec<Expr>) -> Result<LogicalPlan> {
    Projection::try_new(exprs, Arc::new(plan)).map(LogicalPlan::Projection)
}

pub(super) fn restrict(plan: LogicalPlan, conditions: impl IntoIterator<Item = Expr>) -> Result<LogicalPlan> {
    match conjunction(conditions) {
        Some(all) => Filter::try_new(all, Arc::new(plan)).map(LogicalPlan::Filter),
        None => Ok(plan),
    }
}

pub(super) fn as_named(plan: LogicalPlan, exprs: Vec<Expr>, schema: &DFSchema) -> Result<LogicalPlan> {
    let named = exprs
        .into_iter()
        .zip(schema.iter())
        .map(|(expr, (qualifier, field))| expr.alias_qualified(qualifier.cloned(), field.name()));
    project(plan, named.collect())
}

impl Translator<'_> {
    pub(super) fn fetch_as(&mut self, relation: Relation, schema: &DFSchema) -> Result<LogicalPlan> {
        let outputs = relation.outputs.clone();
        as_named(self.fetch(relation)?, outputs, schema)
    }

    /// A local plan of the atoms that the relation's outputs need, in the rows that meet its pending conditions.
    pub(super) fn fetch(&mut self, relation: Relation) -> Result<LogicalPlan> {
        let atoms: BTreeSet<_> = relation.outputs.iter().chain(&relation.pending).flat_map(atoms_in).collect();
        let ways: Vec<_> = atoms.iter().map(|atom| self.readable(*atom)).collect();
        let mut sent = Vec::<Expr>::new();
        for way in &ways {
            let row = if let Form::Strand { row, .. } = &way.form { row.as_ref() } else { None };
            for expr in [&way.site].into_iter().chain(row) {
                sent.extend((!sent.contains(expr)).then(|| expr.clone()));
            }
        }
        let columns = sent.iter().cloned().chain(sent.is_empty().then(|| lit(true)));
        let plan = project(
            relation.plan.clone(),
            columns.enumerate().map(|(at, expr)| expr.alias(format!("c{at}"))).collect(),
        )?;
        let pruner = Optimizer::with_rules(vec![Arc::new(OptimizeProjections::new())]);
        let plan = pruner.optimize(plan, &OptimizerContext::new().with_max_passes(1), |_, _| ())?;
        let (plan, supplies) = super::trips::renumber(plan, &relation.supplies)?;
        let tables = self.tables_in(&plan)?;

        let place = |expr: &Expr| sent.iter().position(|other| other == expr).unwrap_or_default();
        let opening = |way: &Way| Ok((place(&way.site), self.opening(&way.form, &tables, &place)?));
        let stored =
            plan.schema().fields().iter().map(|field| Field::new(field.name(), field.data_type().clone(), true));
        let opener = Openings {
            stored: Arc::new(Schema::new(stored.collect::<Vec<_>>())),
            schema: Arc::new(Schema::new(atoms.iter().map(|atom| self.atoms.field(*atom)).collect::<Vec<_>>())),
            columns: ways.iter().map(opening).collect::<Result<_>>()?,
        };
        let work = self.stage(&plan, &tables, &relation.site)?;
        let bytes =
            self.profile.fetched(Profile::fingerprint(&work)).unwrap_or_else(|| self.bytes(&relation, &opener, &atoms));
        self.seconds += self.profile.seconds(&relation.site, bytes);

        let outputs = atoms.iter().map(|atom| self.atoms[*atom].origin.clone()).collect();
        let rows = StageRows::new(work, Arc::clone(&opener.schema), outputs);
        let scan = StageRows { supplies, opener: Some(Arc::new(opener)), bytes: Some(bytes), ..rows }.scan()?;
        let unqualified =
            scan.schema().columns().into_iter().map(|column| Expr::Column(column.clone()).alias(column.name));
        restrict(project(scan.clone(), unqualified.collect())?, relation.pending)
    }

    fn bytes(&self, relation: &Relation, opener: &Openings, atoms: &BTreeSet<usize>) -> u64 {
        let width = |field: &Arc<Field>| match *field.data_type() {
            datafusion::arrow::datatypes::DataType::FixedSizeBinary(width) => width as usize,
            datafusion::arrow::datatypes::DataType::Boolean => 1,
            ref other => other.primitive_width().unwrap_or(USUAL_RAGGED_BYTES),
        };
        // A total's `distinct` is the number of rows under it.
        let is_total = |atom: &&usize| matches!(self.atoms[**atom].ways[0].form, Form::Total { .. });
        let summed = atoms.iter().filter(is_total).map(|atom| self.atoms[*atom].distinct).fold(0.0, f64::max);
        (relation.rows * opener.stored.fields().iter().map(width).sum::<usize>() as f64 + summed * ID_BYTES) as u64
    }

    /// Also notes the strands that the plan reads.
    fn tables_in(&mut self, plan: &LogicalPlan) -> Result<Vec<usize>> {
        let mut tables = BTreeSet::new();
        plan.apply(|node| {
            if let LogicalPlan::TableScan(scan) = node
                && let Some(read) = StoredTable::read_by(scan)
                && let Some(table) = self.tables.iter().position(|(table, _)| table.alias() == read.name)
            {
                tables.insert(table);
                let strands = scan.projection.clone().unwrap_or_else(|| (0..read.schema.fields().len()).collect());
                self.used.extend(strands.into_iter().map(|strand| (table, strand)));
            }
            Ok(TreeNodeRecursion::Continue)
        })?;
        Ok(tables.into_iter().collect())
    }

    fn opening(&self, form: &Form, tables: &[usize], place: &dyn Fn(&Expr) -> usize) -> Result<Opening> {
        let among = |table: &usize| {
            tables
                .iter()
                .position(|other| other == table)
                .ok_or_else(|| internal_datafusion_err!("a table is not read"))
        };
        let recipes = |table: &usize| Arc::clone(&self.tables[*table].1);
        Ok(match form {
            Form::Clear => Opening::Clear,
            Form::Strand { table, recipe, row: None } => Opening::Decrypt(recipes(table), *recipe),
            Form::Strand { table, recipe, row: Some(row) } => {
                Opening::Reveal { recipes: recipes(table), recipe: *recipe, table: among(table)?, row: place(row) }
            }
            Form::Reencrypted { from, to } => {
                Opening::Reencrypt { from: (recipes(&from.0), from.1), to: (recipes(&to.0), to.1) }
            }
            Form::Total { table, bundle, term } => {
                Opening::Total { bundle: Arc::clone(bundle), table: among(table)?, term: *term }
            }
            Form::Slot { table, bundle, column } => {
                Opening::Slot { bundle: Arc::clone(bundle), table: among(table)?, column: *column }
            }
        })
    }

    fn stage(&mut self, plan: &LogicalPlan, tables: &[usize], site: &str) -> Result<Stage> {
        let tables: Vec<_> = tables.iter().map(|table| self.tables[*table].0).collect();
        let called = |alias: &str| tables.iter().find(|table| table.alias() == alias);
        let operators = operators(plan, |alias| Some(&called(alias)?.design.as_ref()?.layout))?;
        let name = |alias: &str| called(alias).map(|table| table.name.clone()).unwrap_or_default();
        let body = faithful_body(plan, &SITE).ok().flatten();
        self.has_lost_fidelity |= body.is_none();
        Ok(Stage {
            place: Place::Site { name: site.to_owned(), protection: Protection::Ciphertext },
            inputs: tables.iter().map(|table| Input::Table { id: table.id, manifest: table.manifest }).collect(),
            operators: operators.iter().map(|operator| operator.renamed(&name)).collect(),
            body: body.unwrap_or_default(),
        })
    }

    /// Adds a column to the relation's plan, and returns it.
    pub(super) fn append(&mut self, relation: &mut Relation, expr: Expr) -> Result<Expr> {
        let (name, columns) = (self.name(), relation.plan.schema().columns().into_iter().map(Expr::Column));
        relation.plan = project(relation.plan.clone(), columns.chain([expr.alias(&name)]).collect())?;
        Ok(named(name))
    }
}
