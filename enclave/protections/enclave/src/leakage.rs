use hadal_plan::{
    ColumnLeak, ColumnRef, ColumnType, Columns, Leakage, Operator, Protection, Sensitivity, Storage, TableFacts,
};

pub struct EnclaveLeakage;

impl Leakage for EnclaveLeakage {
    fn protection(&self) -> Protection {
        Protection::Enclave
    }

    fn always(&self) -> &'static [&'static str] {
        &[
            "How many rows and bytes each table has, and which of its stored columns and blocks are read.",
            "When the query runs, how long it takes, whether it fails, and the size of its answer.",
            "Which parts of its memory the enclave touches, if the server watches.",
        ]
    }

    fn needs_keys(&self) -> bool {
        true
    }

    fn storage(&self, table: &TableFacts, column: usize) -> Storage {
        let column = &table.policy.columns[column];
        match column.sensitivity {
            Sensitivity::High => Storage {
                scheme: "AES-256-GCM (Parquet modular encryption), at a fixed width, with no compression, dictionary or statistics".to_owned(),
                leaks: vec![],
                caveats: matches!(column.column_type, ColumnType::Text | ColumnType::Binary).then_some(
                    "Stored sizes show roughly how long the longest value is, and how much text each few thousand rows have in values past 255 bytes.",
                ).into_iter().collect(),
            },
            Sensitivity::Low | Sensitivity::None => Storage {
                scheme: "AES-256-GCM (Parquet modular encryption), compressed, with encrypted statistics for skipping blocks".to_owned(),
                leaks: vec![ColumnLeak::Compressibility],
                caveats: vec![],
            },
        }
    }

    fn operator<'a>(
        &self,
        operator: &'a Operator,
        sensitivity: &dyn Fn(&ColumnRef) -> Sensitivity,
    ) -> Vec<(&'a ColumnRef, ColumnLeak)> {
        let each = |columns: &'a Columns, leak| columns.iter().map(move |column| (column, leak));
        // Joins and sorts with a limit pass bounds down to the scan, so they skip blocks as filters do.
        let skipping = |columns| {
            each(columns, ColumnLeak::SkippedBlocks).filter(|(column, _)| sensitivity(column) != Sensitivity::High)
        };
        match operator {
            Operator::Filter { on } => each(on, ColumnLeak::WatchedMatches).chain(skipping(on)).collect(),
            Operator::Join { on } => each(on, ColumnLeak::WatchedEquality).chain(skipping(on)).collect(),
            Operator::Sort { by } => each(by, ColumnLeak::WatchedOrder).chain(skipping(by)).collect(),
            Operator::Aggregate { by, of } => {
                each(by, ColumnLeak::WatchedEquality).chain(each(of, ColumnLeak::WatchedWork)).collect()
            }
            Operator::Window { by, order } => {
                each(by, ColumnLeak::WatchedOrder).chain(each(order, ColumnLeak::WatchedOrder)).collect()
            }
            Operator::Unnest { of } => each(of, ColumnLeak::WatchedWork).collect(),
            Operator::Reencrypt { of, .. } => each(of, ColumnLeak::Reencrypted).collect(),
            Operator::Scan { .. } | Operator::Limit | Operator::Union | Operator::Recurse => vec![],
        }
    }
}
