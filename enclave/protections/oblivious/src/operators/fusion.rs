//! Secrecy's two fusions, and their absence, which only a benchmark asks for.

use hadal_circuit::{Expr, Function, Malformed};

use super::rows::Rows;

impl Rows<'_> {
    /// Fused, all of a condition joins the circuit of whatever comes next, and shares its rounds.
    pub(crate) fn filtered(mut self, condition: &Expr, is_fused: bool) -> Result<Self, Malformed> {
        match condition {
            Expr::Call(Function::And, parts) if !is_fused => {
                parts.iter().try_fold(self, |rows, part| rows.filtered(part, false))
            }
            _ => {
                self.valid = self.satisfying(condition, self.valid)?;
                if !is_fused {
                    self.frame.emit(&[self.valid]);
                }
                Ok(self)
            }
        }
    }

    /// Fused, one sort serves both to find equal rows and to pass over those that were filtered out.
    pub(crate) fn before_distinct(self, is_fused: bool) -> Self {
        if is_fused { self } else { self.compacted(self.most.min(self.frame.rows)) }
    }
}
