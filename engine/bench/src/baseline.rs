//! Plain DataFusion, in this process, on unencrypted Parquet with Hadal's types, settings and file sizes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::logical_expr::LogicalPlan;
use datafusion::prelude::{CsvReadOptions, ParquetReadOptions, SessionConfig, SessionContext};
use futures::TryStreamExt;
use hadal_api::TableInfo;
use hadal_enclave_owner::{Enclave, pack_whole_numbers, parquet_settings};
use hadal_planner::Protector;
use parquet::arrow::ArrowWriter;
use parquet::file::metadata::ParquetMetaDataReader;

use crate::{DuckDb, Result};

/// Compressed bytes, by table and column.
pub(crate) type ColumnSizes = BTreeMap<(String, String), u64>;

pub(crate) fn config() -> SessionConfig {
    // As floats, query 6's bounds would leave out rows.
    SessionConfig::new().set_bool("datafusion.sql_parser.parse_float_as_decimal", true)
}

fn table_folder(folder: &Path, table: &TableInfo) -> PathBuf {
    folder.join("plain").join(&table.name)
}

/// As it comes, and with Hadal's batch size.
pub(crate) async fn sessions(folder: &Path, tables: &[TableInfo]) -> Result<[SessionContext; 2]> {
    let contexts = [config(), config().with_batch_size(hadal_runtime::BATCH_ROWS)].map(SessionContext::new_with_config);
    for table in tables {
        let plain = table_folder(folder, table);
        write_parquet(&folder.join(format!("{}.csv", table.name)), &plain, table).await?;
        for context in &contexts {
            context.register_parquet(&table.name, plain.to_string_lossy(), ParquetReadOptions::default()).await?;
        }
    }
    Ok(contexts)
}

/// DuckDB, on the files that [`sessions`] wrote.
pub(crate) fn duckdb(folder: &Path, tables: &[TableInfo]) -> Result<DuckDb> {
    let mut duckdb = DuckDb::start()?;
    for table in tables {
        let files = DuckDb::literal(&table_folder(folder, table).join("*.parquet"));
        duckdb.cells(&format!("CREATE VIEW {} AS SELECT * FROM read_parquet({files})", table.name))?;
    }
    Ok(duckdb)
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
        let (mut writer, mut rows) = (
            ArrowWriter::try_new(file, schema.clone(), Some(pack_whole_numbers(parquet_settings(), &schema).build()))?,
            0,
        );
        while let Some(batch) = next.take_if(|_| rows < file_rows) {
            writer.write(&batch)?;
            rows += batch.num_rows();
            next = batches.try_next().await?;
        }
        writer.into_inner()?.sync_all()?;
    }
    Ok(())
}

/// Of the files that [`sessions`] wrote.
pub(crate) fn column_sizes(folder: &Path, tables: &[TableInfo]) -> Result<ColumnSizes> {
    let mut sizes = ColumnSizes::new();
    for table in tables {
        for file in fs::read_dir(table_folder(folder, table))? {
            let footer = ParquetMetaDataReader::new().parse_and_finish(&File::open(file?.path())?)?;
            for chunk in footer.row_groups().iter().flat_map(|group| group.columns()) {
                let column = (table.name.clone(), chunk.column_descr().name().to_owned());
                *sizes.entry(column).or_default() += chunk.compressed_size() as u64;
            }
        }
    }
    Ok(sizes)
}

/// The size of the columns that a query scans, each counted once.
pub(crate) async fn bytes_read(context: &SessionContext, sql: &str, sizes: &ColumnSizes) -> Result<u64> {
    let plan = context.sql(sql).await?.into_optimized_plan()?;
    let mut read = BTreeSet::new();
    plan.apply_with_subqueries(|node| {
        if let LogicalPlan::TableScan(scan) = node {
            // Parquet's filters are inexact, so the columns that they test are projected too.
            for field in scan.projected_schema.fields().iter() {
                read.insert((scan.table_name.table().to_owned(), field.name().clone()));
            }
        }
        Ok(TreeNodeRecursion::Continue)
    })?;
    let bytes: Option<u64> = read.iter().map(|column| sizes.get(column).copied()).sum();
    Ok(bytes.ok_or("a query scans a column that the plain files lack")?)
}
