//! DataFusion ends by refusing any plan whose rows it cannot prove to be in the order needed. Its proofs have gaps: a later
//! rule can forget that two columns are equal, and it doubts a sort by `-x, y, x`. This stands in for that check, and
//! sorts where there is no proof.

use std::sync::Arc;

use datafusion::common::config::ConfigOptions;
use datafusion::common::internal_err;
use datafusion::common::tree_node::Transformed;
use datafusion::error::Result;
use datafusion::physical_plan::sorts::sort::SortExec;
use datafusion::physical_plan::{ChildSatisfactionOptions, replace_children_if_necessary};

use super::Plan;

pub(super) fn rewrite(node: Plan, _: &ConfigOptions) -> Result<Transformed<Plan>> {
    let (mut inputs, spread) =
        (Vec::from_iter(node.children().into_iter().cloned()), node.input_distribution_requirements());
    for (at, (input, needed)) in inputs.iter_mut().zip(node.required_input_ordering()).enumerate() {
        let options = ChildSatisfactionOptions::new().with_allow_subset(true);
        if !spread.child_satisfaction(at, input.as_ref(), options)?.is_satisfied() {
            return internal_err!("the rows are not dealt out as {} needs", node.name());
        }
        if let Some(needed) = needed.map(|needed| needed.into_single())
            && !input.properties().equivalence_properties().ordering_satisfy_requirement(needed.clone())?
        {
            *input = Arc::new(SortExec::new(needed.into(), Arc::clone(input)).with_preserve_partitioning(true));
        }
    }
    replace_children_if_necessary(node, inputs).map(Transformed::yes)
}
