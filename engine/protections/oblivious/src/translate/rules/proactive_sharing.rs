//! A comparison with a constant that the policy declares was made on import, and is read as one bit.

use hadal_circuit::{Expr, Function, I256, Id, Literal};
use hadal_import::declared_values;
use hadal_plan::Rule;

use crate::cells::numbers;
use crate::translate::draft::Draft;
use crate::translate::region::Region;
use crate::translate::scalar::not;

/// A stored bit that says whether a column is below a limit.
pub(in crate::translate) struct Below {
    pub(in crate::translate) column: Id,
    pub(in crate::translate) limit: I256,
}

impl Draft<'_> {
    /// The stored comparisons of these columns, each with its position.
    pub(in crate::translate) fn comparisons(&mut self, table: usize, columns: &[(Id, usize)]) -> Vec<(Id, usize)> {
        let (policy, mut found) = (&self.tables[table].policy, Vec::new());
        for (position, stored) in policy.columns.iter().enumerate() {
            let below = stored.secure.comparison.as_ref().and_then(|comparison| {
                let (column, _) = *columns.iter().find(|(_, position)| *position == comparison.of)?;
                let constant =
                    declared_values(std::slice::from_ref(&comparison.with), policy.columns[comparison.of].column_type)?;
                let constant = numbers(&constant).ok()?.pop()??;
                Some(Below { column, limit: I256::from(constant) + I256::from(comparison.or_equal) })
            });
            if let Some(below) = below.filter(|_| self.uses(Rule::ProactiveSharing)) {
                let id = self.id();
                self.below.insert(id, below);
                found.push((id, position));
            }
        }
        found
    }

    pub(in crate::translate) fn with_stored_comparisons(&self, region: &Region, expr: Expr) -> Expr {
        let Expr::Call(function, arguments) = expr else { return expr };
        let bit = |column: Id, limit: I256| {
            let (id, _) = self.below.iter().find(|(_, own)| own.column == column && own.limit == limit)?;
            self.leaf_with(region, [*id]).map(|_| Expr::Column(*id))
        };
        let stored = match (&function, &arguments[..]) {
            (Function::Less, [Expr::Column(id), Expr::Literal(Literal::Number(limit))]) => bit(*id, *limit),
            (Function::Less, [Expr::Literal(Literal::Number(limit)), Expr::Column(id)]) => bit(*id, limit + 1).map(not),
            _ => None,
        };
        stored.unwrap_or_else(|| {
            function.of(arguments.into_iter().map(|argument| self.with_stored_comparisons(region, argument)))
        })
    }
}
