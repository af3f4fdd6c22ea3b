use std::collections::BTreeSet;
use std::sync::Arc;

use datafusion::common::DFSchema;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::Result;
use datafusion::logical_expr::{Expr, LogicalPlan, Projection};
use hadal_runtime::StoredTable;

/// The stored tables that a plan or its subqueries read.
pub fn scanned_tables(plan: &LogicalPlan) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    // The visitor never fails.
    let _ = plan.apply_with_subqueries(|node| {
        if let LogicalPlan::TableScan(scan) = node {
            names.extend(StoredTable::read_by(scan).map(|table| table.name));
        }
        Ok(TreeNodeRecursion::Continue)
    });
    names
}

/// A scan that can take the place of a plan with these columns.
pub(crate) fn under_names(scan: LogicalPlan, names: &DFSchema) -> Result<LogicalPlan> {
    let columns = scan.schema().columns().into_iter().zip(names.iter());
    let renamed =
        columns.map(|(own, (qualifier, field))| Expr::Column(own).alias_qualified(qualifier.cloned(), field.name()));
    Projection::try_new(renamed.collect(), Arc::new(scan)).map(LogicalPlan::Projection)
}
