//! DataFusion's encoding drops some things without a word, so a body is used only if it decodes to the plan that it
//! came from.

use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::logical_expr::LogicalPlan;

use crate::{StoredTable, decode_body, describe, encode_body};

pub fn faithful_body(plan: &LogicalPlan, context: &TaskContext) -> Result<Option<Vec<u8>>> {
    let body = encode_body(plan)?;
    let decoded = decode_body(&body, context, |name, schema| Ok(StoredTable { name, schema, segments: None }))?;
    let operators = |plan| describe(plan, &|_| None).map(|described| described.operators);
    Ok((outline(plan)? == outline(&decoded)? && operators(plan)? == operators(&decoded)?).then_some(body))
}

/// Each node's work and its output types.
fn outline(plan: &LogicalPlan) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    plan.apply_with_subqueries(|node| {
        let types: Vec<_> = node.schema().fields().iter().map(|field| field.data_type()).collect();
        match node {
            // A union of many comes back as unions of two, and a scan without a limit that is applied above it anyway.
            LogicalPlan::Union(_) => {}
            LogicalPlan::TableScan(scan) => lines.push(format!("{} {:?} {:?}", scan.table_name, scan.filters, types)),
            _ => lines.push(format!("{} {types:?}", node.display())),
        }
        Ok(TreeNodeRecursion::Continue)
    })?;
    Ok(lines)
}
