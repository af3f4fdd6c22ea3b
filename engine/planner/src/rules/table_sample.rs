//! DataFusion ignores `TABLESAMPLE`, and gives every row.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{Query, Spanned, TableFactor, Visit, Visitor};

use crate::SqlError;

struct Refuse;

pub(super) fn refuse(query: &Query) -> Result<(), SqlError> {
    query.visit(&mut Refuse).break_value().map_or(Ok(()), Err)
}

impl Visitor for Refuse {
    type Break = SqlError;

    fn pre_visit_table_factor(&mut self, table: &TableFactor) -> ControlFlow<SqlError> {
        match table {
            TableFactor::Table { sample: Some(_), .. } | TableFactor::Derived { sample: Some(_), .. } => {
                ControlFlow::Break(SqlError::at(
                    table.span(),
                    "TABLESAMPLE is not available. For a tenth of the rows, write WHERE random() < 0.1",
                ))
            }
            _ => ControlFlow::Continue(()),
        }
    }
}
