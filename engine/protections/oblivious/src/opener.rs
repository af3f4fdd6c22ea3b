//! Reading a padded answer: its flags become errors, and its dummy rows go.

use std::sync::Arc;

use datafusion::arrow::array::{AsArray, RecordBatch, RecordBatchOptions};
use datafusion::arrow::compute::concat_batches;
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::arrow::error::ArrowError;
use datafusion::common::exec_datafusion_err;
use datafusion::error::Result;
use hadal_circuit::Flag;
use hadal_crypto::SegmentKey;
use hadal_oblivious_site::AnswerBlock;
use hadal_planner::Opener;

use crate::cells::{decode, overflow};

pub(crate) struct Unpadding(pub(crate) SchemaRef);

fn error(flag: Flag) -> ArrowError {
    ArrowError::ComputeError(String::from(match flag {
        Flag::DivisionByZero => return ArrowError::DivideByZero,
        Flag::Overflow => return overflow(),
        Flag::Bound => {
            "a step has more rows than the bound that it was padded to, so the answer would be incomplete. Raise the most \
             rows of a join (--join-rows), or the bound that the policy declares"
        }
        Flag::Cast => "a value does not fit the type that it is cast to",
        Flag::SeveralRows => "a subquery that is used as a value gave more than one row",
        Flag::UnsteadyRows => {
            "a subquery refers to rows that differ each time they are read. Give their LIMIT an ORDER BY without ties"
        }
    }))
}

/// A block's real rows.
pub fn unpadded(block: Option<AnswerBlock>, schema: &SchemaRef) -> Result<RecordBatch> {
    let block = block.filter(|block| block.shapes.len() == schema.fields().len());
    let block = block.ok_or_else(|| exec_datafusion_err!("the site's answer is not what the query asks for"))?;
    if let Some(flag) = Flag::first_in(block.flags) {
        return Err(error(flag).into());
    }
    let (rows, mut planes) =
        (Vec::from_iter((0..block.planes[0].len()).filter(|row| block.planes[0][*row] == 1)), &block.planes[1..]);
    let columns = block.shapes.iter().zip(schema.fields()).map(|(shape, field)| {
        decode(planes.split_off(..shape.widths().len()).unwrap_or_default(), shape, &rows, field.data_type())
    });
    let options = RecordBatchOptions::new().with_row_count(Some(rows.len()));
    Ok(RecordBatch::try_new_with_options(Arc::clone(schema), columns.collect::<Result<_>>()?, &options)?)
}

impl Opener for Unpadding {
    fn stored(&self) -> SchemaRef {
        Arc::new(Schema::new(vec![Field::new("block", DataType::Binary, false)]))
    }

    fn open(&self, batch: &RecordBatch, _: &[Vec<SegmentKey>]) -> Result<RecordBatch> {
        let blocks = batch
            .column(0)
            .as_binary::<i32>()
            .iter()
            .map(|bytes| unpadded(bytes.and_then(AnswerBlock::decode), &self.0));
        Ok(concat_batches(&self.0, &blocks.collect::<Result<Vec<_>>>()?)?)
    }
}
