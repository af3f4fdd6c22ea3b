use hadal_oblivious_site::{Program, spends, undeclared_widths};
use hadal_plan::{
    CheckError, ColumnLeak, ColumnRef, ColumnType, Leakage, Mesh, Operator, Protection, Sensitivity, Sizes, Stage,
    Storage, TableFacts,
};

use crate::{PARTIES, Schedules, concealed, estimate, outline};

pub struct SharesLeakage;

impl Leakage for SharesLeakage {
    fn protection(&self) -> Protection {
        Protection::Shares
    }

    fn always(&self) -> &'static [&'static str] {
        &[
            "How many rows each table stores, which of its columns are read, and their widths, keys and declared ranges. No names.",
            "When the query runs, and its shape: its steps, its limits and its padded sizes.",
            "Not its constants' values, but roughly how large or long each is, its decimal places, how many a list has, and which coincide or cancel out.",
            "A pattern's length and where its wildcards are, a substring's ends, a window's offsets, TRUE, FALSE and NULL, and any 0 or power of ten that is not compared.",
        ]
    }

    fn needs_keys(&self) -> bool {
        false
    }

    fn is_padded(&self) -> bool {
        true
    }

    fn parties(&self) -> usize {
        PARTIES
    }

    fn sizes(&self, stage: &Stage, facts: &[TableFacts]) -> Result<Option<Sizes>, CheckError> {
        let facts: Vec<_> =
            facts.iter().map(|table| TableFacts { policy: outline(&table.policy), ..table.clone() }).collect();
        let (program, tables) = Program::declared_by(stage, &facts)?;
        let (spends, mut notes) = spends(&program, &tables)?;
        notes.extend(undeclared_widths(&program, &tables, stage));
        let estimate =
            estimate(&concealed(&program).0, &tables, &Schedules::default()).map_err(|_| CheckError::Encoding)?;
        let traffic = estimate.traffic;
        Ok(Some(Sizes {
            sizes: estimate.sizes,
            seconds: Mesh::default().seconds(traffic),
            spends,
            notes,
            traffic: Some(traffic),
        }))
    }

    fn storage(&self, table: &TableFacts, position: usize) -> Storage {
        let column = &table.policy.columns[position];
        let lengths = match (column.column_type, &column.values, column.secure.width) {
            (ColumnType::Text | ColumnType::Binary, Some(_), _) => {
                Some("Sizes show how many values its list has, and the longest one's length.")
            }
            (ColumnType::Text | ColumnType::Binary, None, None) => {
                Some("Stored sizes show the longest value's length in each segment, rounded up to a power of two.")
            }
            (_, Some(_), _) => Some("The workers see how many values its list has, and the least and the greatest."),
            _ => None,
        };
        let compared = (!column.secure.compared.is_empty())
            .then_some("The workers see when a query compares it with a constant that its policy declares, and with which of them.");
        Storage {
            scheme: "Replicated secret sharing: each worker has two of three random shares, and they compute on those together".to_owned(),
            leaks: Vec::new(),
            caveats: lengths.into_iter().chain(compared).collect(),
        }
    }

    fn operator<'a>(
        &self,
        operator: &'a Operator,
        _: &dyn Fn(&ColumnRef) -> Sensitivity,
    ) -> Vec<(&'a ColumnRef, ColumnLeak)> {
        match operator {
            // No program has these, and the checker would refuse them.
            Operator::Unnest { of } | Operator::Reencrypt { of, .. } => {
                of.iter().map(|column| (column, ColumnLeak::Values)).collect()
            }
            Operator::Scan { .. }
            | Operator::Filter { .. }
            | Operator::Join { .. }
            | Operator::Aggregate { .. }
            | Operator::Window { .. }
            | Operator::Sort { .. }
            | Operator::Limit
            | Operator::Union
            | Operator::Recurse => Vec::new(),
        }
    }
}
