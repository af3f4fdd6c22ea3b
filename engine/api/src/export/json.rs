//! An array of objects, one to a line. Numbers keep all their digits.

use std::sync::Arc;

use datafusion::arrow::error::ArrowError;
use datafusion::arrow::json::writer::{EncoderOptions, make_encoder};

use super::Output;
use crate::results::ResultRows;

pub(super) fn write(rows: &Arc<ResultRows>, names: &[String], output: Output) -> Result<(), ArrowError> {
    let keys: Vec<_> = names.iter().map(|name| format!("{}:", serde_json::Value::from(name.as_str()))).collect();
    let (options, mut line, mut lead) = (EncoderOptions::default().with_explicit_nulls(true), Vec::new(), "\n{");
    output.write_all(b"[")?;
    for batch in rows.batches() {
        let batch = batch?;
        let columns = rows.schema.fields().iter().zip(batch.columns());
        let mut encoders =
            columns.map(|(field, column)| make_encoder(field, column, &options)).collect::<Result<Vec<_>, _>>()?;
        for row in 0..batch.num_rows() {
            line.clear();
            line.extend(std::mem::replace(&mut lead, ",\n{").bytes());
            for (position, (key, encoder)) in keys.iter().zip(&mut encoders).enumerate() {
                line.extend((position > 0).then_some(b',').into_iter().chain(key.bytes()));
                if encoder.is_null(row) { line.extend(b"null") } else { encoder.encode(row, &mut line) }
            }
            line.push(b'}');
            output.write_all(&line)?;
        }
    }
    Ok(output.write_all(b"\n]\n")?)
}
