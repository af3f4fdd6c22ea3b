use std::collections::BTreeSet;

use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::logical_expr::LogicalPlan;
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
