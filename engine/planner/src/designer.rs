//! The data planner's interface, for a protection that can store a column in several ways.

use std::sync::Arc;

use datafusion::error::Result;
use datafusion::logical_expr::LogicalPlan;
use hadal_plan::{Design, DesignInfo, TableFacts};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keys {
    /// So that the table still joins its neighbours at the site.
    Kept,
    Fresh,
}

pub struct Commission {
    /// Each with the design that it has had, if any, whose choices are kept where the policy still allows them.
    pub subjects: Vec<TableFacts>,
    /// The workspace's other tables, which stay as they are.
    pub neighbours: Vec<TableFacts>,
    /// Optimized plans.
    pub workload: Vec<LogicalPlan>,
    pub budget: Option<f64>,
    pub keys: Keys,
}

pub struct Designed {
    pub design: Arc<Design>,
    pub notes: Vec<String>,
}

pub trait Designer: Send + Sync {
    fn design(&self, commission: &Commission) -> Result<Vec<Designed>>;

    /// The columns of `table` that have a key in common with columns of `other`, by their positions.
    fn common_keys(&self, table: &TableFacts, other: &TableFacts) -> Vec<(usize, usize)>;

    fn describe(&self, table: &TableFacts) -> Option<DesignInfo>;
}
