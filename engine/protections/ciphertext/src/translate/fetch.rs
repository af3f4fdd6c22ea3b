//! Ending a relation's stay at the site: a stage that returns the atoms that are needed, and how to decrypt them.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use datafusion::arrow::datatypes::{Field, Schema};
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::common::{DFSchema, internal_datafusion_err};
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::logical_expr::{Expr, LogicalPlan, lit};
use datafusion::optimizer::optimize_projections::OptimizeProjections;
use datafusion::optimizer::{Optimizer, OptimizerContext};
use datafusion::prelude::SessionConfig;
use hadal_ciphertext_site::{operators, register};
use hadal_plan::{Input, Place, Profile, Protection, Stage};
use hadal_planner::{Sampled, StageRows, sieved_body};
use hadal_reencryptor::{Reading, damaged};
use hadal_runtime::{StoredTable, faithful_body, session};

use super::atoms::{Form, Way, atoms_in, named};
use super::nodes::{as_named, project, restrict};
use super::traffic::Traffic;
use super::{Relation, Translator};
use crate::opener::{Opening, Openings};

/// The functions that a site has.
pub(super) static SITE: LazyLock<Arc<TaskContext>> = LazyLock::new(|| {
    let mut state = session(SessionConfig::new()).build();
    register(&mut state).expect("registering a function cannot fail");
    state.task_ctx()
});

/// A stage that returns some atoms, in their order.
pub(super) struct Asked {
    rows: StageRows,
    pub(super) opener: Openings,
    pub(super) atoms: BTreeSet<usize>,
    /// About how much it sends to this machine.
    pub(super) bytes: u64,
    /// The same, for whoever has samples. `None` if they could add nothing.
    pub(super) traffic: Option<Traffic>,
}

impl Asked {
    pub(super) fn read(self, pending: Vec<Expr>) -> Result<LogicalPlan> {
        let sampled_bytes = self.traffic.map(|traffic| Arc::new(move |tables: &[Sampled]| traffic.bytes(tables)) as _);
        let scan =
            StageRows { opener: Some(Arc::new(self.opener)), bytes: Some(self.bytes), sampled_bytes, ..self.rows }
                .scan()?;
        let unqualified =
            scan.schema().columns().into_iter().map(|column| Expr::Column(column.clone()).alias(column.name));
        restrict(project(scan.clone(), unqualified.collect())?, pending)
    }
}

impl Translator<'_> {
    pub(super) fn fetch_as(&mut self, relation: Relation, schema: &DFSchema) -> Result<LogicalPlan> {
        let outputs = relation.outputs.clone();
        as_named(self.fetch(relation)?, outputs, schema)
    }

    /// A local plan of the atoms that the relation's outputs need, in the rows that meet its pending conditions.
    pub(super) fn fetch(&mut self, relation: Relation) -> Result<LogicalPlan> {
        let asked = self.ask(&relation)?;
        self.seconds += self.profile.seconds(&relation.site, asked.bytes);
        asked.read(relation.pending)
    }

    pub(super) fn ask(&mut self, relation: &Relation) -> Result<Asked> {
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
        let (plan, supplies) = super::supply::renumber(plan, &relation.supplies)?;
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
        let (bytes, traffic) = match self.profile.fetched(Profile::fingerprint(&work)) {
            Some(measured) => (measured, None),
            None => {
                let held = |expr: &Expr| atoms.iter().copied().zip(&ways).find(|(_, way)| way.site == *expr);
                let traffic = self.traffic(relation, &opener.stored, sent.iter().map(held));
                (self.guessed_bytes(relation, &opener.stored, &atoms), traffic)
            }
        };
        let outputs = atoms.iter().map(|atom| self.atoms[*atom].origin.clone()).collect();
        let rows = StageRows { supplies, ..StageRows::new(work, Arc::clone(&opener.schema), outputs) };
        Ok(Asked { rows, opener, atoms, bytes, traffic })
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
        let recipe = |(table, recipe): (usize, usize)| &self.tables[table].1.all[recipe];
        let cipher = |at: (usize, usize)| self.tables[at.0].1.cipher(recipe(at));
        let reading = match *form {
            Form::Clear => Reading::Clear,
            Form::Strand { table, recipe, row: None } => Reading::Decrypt(cipher((table, recipe))),
            Form::Strand { table, recipe: at, row: Some(ref row) } => Reading::Reveal {
                cipher: cipher((table, at)),
                table: among(&table)?,
                strand: recipe((table, at)).strand,
                row: place(row),
            },
            Form::Reencrypted { from, to } => Reading::Rekey { from: cipher(from), to: cipher(to) },
            Form::Product(factors) => {
                let keys = factors.into_iter().map(|factor| cipher(factor).key.ok_or_else(damaged));
                Reading::Product { factors: keys.collect::<Result<_>>()?, to: self.product_key() }
            }
            Form::ScaledSum(ref key) => Reading::Sum(key.clone()),
            Form::Total { table, ref bundle, term } => {
                return Ok(Opening::Total { bundle: Arc::clone(bundle), table: among(&table)?, term });
            }
            Form::Slot { table, ref bundle, column } => {
                return Ok(Opening::Slot { bundle: Arc::clone(bundle), table: among(&table)?, column });
            }
        };
        Ok(Opening::Cells(Box::new(reading)))
    }

    fn stage(&mut self, plan: &LogicalPlan, tables: &[usize], site: &str) -> Result<Stage> {
        let tables: Vec<_> = tables.iter().map(|table| self.tables[*table].0).collect();
        let called = |alias: &str| tables.iter().find(|table| table.alias() == alias);
        let encode = |plan: &LogicalPlan| faithful_body(plan, &SITE).ok().flatten();
        let (sieved, body) = sieved_body(plan, &|alias| Some(called(alias)?.rows), encode)?.unzip();
        let plan = sieved.as_deref().unwrap_or(plan);
        let operators = operators(plan, |alias| Some(&called(alias)?.design.as_ref()?.layout))?;
        let name = |alias: &str| called(alias).map(|table| table.name.clone()).unwrap_or_default();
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
