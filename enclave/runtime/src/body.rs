//! A stage's body: a version byte, then an optimized logical plan in DataFusion's protobuf encoding.

use std::fmt;
use std::sync::Arc;

use datafusion::arrow::datatypes::SchemaRef;
use datafusion::catalog::TableProvider;
use datafusion::common::{TableReference, plan_datafusion_err, plan_err};
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::logical_expr::{Extension, LogicalPlan};
use datafusion_proto::logical_plan::{AsLogicalPlan, LogicalExtensionCodec};
use datafusion_proto::protobuf::LogicalPlanNode;

use crate::StoredTable;

const FORMAT: u8 = 1;

type Resolve = Box<dyn Fn(String, SchemaRef) -> Result<StoredTable> + Send + Sync>;

struct Codec(Resolve);

pub fn encode_body(plan: &LogicalPlan) -> Result<Vec<u8>> {
    let mut body = vec![FORMAT];
    LogicalPlanNode::try_from_logical_plan(plan, &Codec(Box::new(|_, _| plan_err!("nothing is decoded"))))?
        .try_encode(&mut body)?;
    Ok(body)
}

/// `resolve` gives the table behind each name that the body reads.
pub fn decode_body(
    body: &[u8],
    context: &TaskContext,
    resolve: impl Fn(String, SchemaRef) -> Result<StoredTable> + Send + Sync + 'static,
) -> Result<LogicalPlan> {
    let Some(encoded) = body.strip_prefix(&[FORMAT]) else {
        return plan_err!("the plan is from another version of Hadal. Use one version at both ends");
    };
    LogicalPlanNode::try_decode(encoded)?.try_into_logical_plan(context, &Codec(Box::new(resolve)))
}

impl fmt::Debug for Codec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Codec")
    }
}

impl LogicalExtensionCodec for Codec {
    fn try_decode(&self, _: &[u8], _: &[LogicalPlan], _: &TaskContext) -> Result<Extension> {
        plan_err!("a stage has no extension nodes")
    }

    fn try_encode(&self, _: &Extension, _: &mut Vec<u8>) -> Result<()> {
        plan_err!("a stage has no extension nodes")
    }

    fn try_decode_table_provider(
        &self,
        name: &[u8],
        _: &TableReference,
        schema: SchemaRef,
        _: &TaskContext,
    ) -> Result<Arc<dyn TableProvider>> {
        Ok(Arc::new(self.0(String::from_utf8_lossy(name).into_owned(), schema)?))
    }

    fn try_encode_table_provider(
        &self,
        _: &TableReference,
        table: Arc<dyn TableProvider>,
        name: &mut Vec<u8>,
    ) -> Result<()> {
        let table = table
            .downcast_ref::<StoredTable>()
            .ok_or_else(|| plan_datafusion_err!("a stage reads only stored tables"))?;
        name.extend_from_slice(table.name.as_bytes());
        Ok(())
    }
}
