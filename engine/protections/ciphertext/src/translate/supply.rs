//! Making a supply of a relation's outputs, and the cost model's choice of who re-encrypts it.

use std::sync::Arc;

use datafusion::arrow::datatypes::{Field, Schema, SchemaRef};
use datafusion::common::internal_datafusion_err;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::datasource::provider_as_source;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, ExprSchemable, LogicalPlan, LogicalPlanBuilder, TableScan};
use hadal_ciphertext_site::supplied_name;
use hadal_plan::Target;
use hadal_planner::{Delegation, Supply};
use hadal_reencryptor::Instructions;
use hadal_runtime::{StoredTable, faithful_body};

use super::atoms::{Atom, Form, as_atom, atom_expr};
use super::fetch::{Asked, SITE};
use super::nodes::{project, restrict};
use super::{Relation, Translator};

const SUPPLIED_BYTES: u64 = 12;

/// Numbers the supplies that a stage still reads from 0, as its site will.
pub(super) fn renumber(plan: LogicalPlan, supplies: &[(usize, Supply)]) -> Result<(LogicalPlan, Vec<Supply>)> {
    let mut read = Vec::new();
    let renumbered = plan.transform_up(|node| {
        let LogicalPlan::TableScan(scan) = node else { return Ok(Transformed::no(node)) };
        let found = StoredTable::read_by(&scan)
            .and_then(|table| Some((supplies.iter().find(|own| supplied_name(own.0) == table.name)?, table)));
        let Some(((_, supply), table)) = found else { return Ok(Transformed::no(LogicalPlan::TableScan(scan))) };
        let source = provider_as_source(Arc::new(StoredTable { name: supplied_name(read.len()), ..table }));
        read.push(supply.clone());
        Ok(Transformed::yes(LogicalPlan::TableScan(TableScan { source, ..scan })))
    })?;
    Ok((renumbered.data, read))
}

fn scan_of(qualifier: &str, name: String, schema: SchemaRef) -> Result<LogicalPlan> {
    let table = StoredTable { name, schema, segments: None };
    LogicalPlanBuilder::scan(qualifier, provider_as_source(Arc::new(table)), None)?.build()
}

impl Translator<'_> {
    /// Has the relation's outputs worked out, and gives a scan of them as the site will have them.
    pub(super) fn supply(&mut self, relation: Relation, to: &mut Relation) -> Result<LogicalPlan> {
        let (name, number, mut asked) = (self.name(), self.names, self.ask(&relation)?);
        let place = |output: &Expr| asked.atoms.iter().position(|atom| Some(*atom) == as_atom(output));
        let instructions = (asked.opener.readings().zip(relation.outputs.iter().map(place).collect()))
            .map(|(readings, returned)| Instructions { readings, returned });
        let (how, instructions) = (instructions.as_ref().and_then(Instructions::reencryption).zip(instructions))
            .ok_or_else(|| internal_datafusion_err!("a supply is no re-encryption"))?;

        let (site, back) = (&relation.site, relation.rows as u64 * SUPPLIED_BYTES);
        let here = self.profile.seconds(site, asked.bytes) + self.profile.sending(site, back);
        let there = self.profile.delegating(site, asked.bytes + back);
        // Here, a product would sooner be added up than sent back.
        let is_there = there < here || how.to == Target::Paillier;
        let delegation = if is_there { self.delegation(&relation, &asked, instructions)? } else { None };
        self.seconds += if delegation.is_some() { there } else { here };
        if delegation.is_some() {
            (asked.bytes, asked.traffic) = (0, None);
        }

        let plan = project(asked.read(relation.pending)?, relation.outputs)?;
        let types = plan.schema().fields().iter().map(|field| field.data_type().clone());
        let fields: Vec<_> = types.enumerate().map(|(at, own)| Field::new(format!("c{at}"), own, true)).collect();
        to.supplies.push((number, Supply { plan, how, delegation }));
        scan_of(&name, supplied_name(number), Arc::new(Schema::new(fields)))
    }

    /// The enclave that the owner has named for a site.
    pub(super) fn reencryptor(&self, site: &str) -> Option<&String> {
        let mut named = self.tables.iter().filter(|(table, _)| table.site == site).map(|(table, _)| &table.reencryptor);
        let first = named.next()?;
        first.as_ref().filter(|_| named.all(|other| other == first))
    }

    fn delegation(&self, relation: &Relation, asked: &Asked, instructions: Instructions) -> Result<Option<Delegation>> {
        let Some(enclave) = self.reencryptor(&relation.site).cloned() else { return Ok(None) };
        let opened = scan_of("opened", String::new(), Arc::clone(&asked.opener.schema))?;
        let qualify = |part: Expr| match part {
            Expr::Column(column) => Ok(Transformed::yes(Expr::Column(column.with_relation("opened".into())))),
            other => Ok(Transformed::no(other)),
        };
        let pending = relation.pending.iter().map(|condition| Ok(condition.clone().transform_up(qualify)?.data));
        let body = faithful_body(&restrict(opened, pending.collect::<Result<Vec<_>>>()?)?, &SITE).ok().flatten();
        let (rows, keys) = (self.most_rows(&relation.plan), Arc::new(move |keys: &[_]| instructions.release(keys)));
        Ok(body.map(|body| Delegation { enclave, rows, body, keys }))
    }

    /// No honest site returns more.
    fn most_rows(&self, plan: &LogicalPlan) -> u64 {
        let stored = |scan| {
            let name = StoredTable::read_by(scan)?.name;
            self.tables.iter().find(|(table, _)| table.alias() == name).map(|(table, _)| table.rows)
        };
        match plan {
            // An outer join adds a row of NULLs, as it were. A supply is joined by its key, and repeats no row.
            LogicalPlan::TableScan(scan) => stored(scan).unwrap_or(0) + 1,
            _ => plan.inputs().into_iter().map(|input| self.most_rows(input)).fold(1, u64::saturating_mul),
        }
    }

    pub(super) fn as_it_is(&mut self, relation: &Relation, site: Expr, of: &Expr) -> Result<Expr> {
        let atom =
            Atom::computed(site.get_type(relation.plan.schema())?, site, Form::Clear, 1.0, self.atoms.origin(of));
        Ok(atom_expr(self.atoms.add(atom)))
    }
}
