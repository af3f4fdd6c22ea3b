//! Plain DataFusion, in this process, on unencrypted Parquet with Hadal's types, settings and file sizes.

use std::fs::{self, File};
use std::path::Path;

use datafusion::prelude::{CsvReadOptions, ParquetReadOptions, SessionConfig, SessionContext};
use futures::TryStreamExt;
use hadal_api::TableInfo;
use hadal_enclave_owner::{Enclave, parquet_settings};
use hadal_planner::Protector;
use parquet::arrow::ArrowWriter;

use crate::Result;

/// As it comes, and with Hadal's batch size.
pub(crate) async fn sessions(folder: &Path, tables: &[TableInfo]) -> Result<[SessionContext; 2]> {
    // As floats, query 6's bounds would leave out rows.
    let config = SessionConfig::new().set_bool("datafusion.sql_parser.parse_float_as_decimal", true);
    let contexts =
        [config.clone(), config.with_batch_size(hadal_runtime::BATCH_ROWS)].map(SessionContext::new_with_config);
    for table in tables {
        let plain = folder.join("plain").join(&table.name);
        write_parquet(&folder.join(format!("{}.csv", table.name)), &plain, table).await?;
        for context in &contexts {
            context.register_parquet(&table.name, plain.to_string_lossy(), ParquetReadOptions::default()).await?;
        }
    }
    Ok(contexts)
}

async fn write_parquet(csv: &Path, folder: &Path, table: &TableInfo) -> Result<()> {
    fs::create_dir_all(folder)?;
    let (schema, file_rows) = (table.policy.schema(), Enclave.segment_rows(&table.policy));
    // One partition keeps the rows in the file's order.
    let in_order = SessionContext::new_with_config(SessionConfig::new().with_target_partitions(1));
    let mut batches = in_order
        .read_csv(csv.to_string_lossy().as_ref(), CsvReadOptions::new().schema(&schema))
        .await?
        .execute_stream()
        .await?;
    let mut next = batches.try_next().await?;
    for number in 0.. {
        if next.is_none() {
            break;
        }
        let file = File::create(folder.join(format!("{number:05}.parquet")))?;
        let (mut writer, mut rows) = (ArrowWriter::try_new(file, schema.clone(), Some(parquet_settings().build()))?, 0);
        while let Some(batch) = next.take_if(|_| rows < file_rows) {
            writer.write(&batch)?;
            rows += batch.num_rows();
            next = batches.try_next().await?;
        }
        writer.into_inner()?.sync_all()?;
    }
    Ok(())
}
