//! Variance, covariance and correlation, from exact sums of values, squares and products.

use datafusion::arrow::datatypes::DataType;
use datafusion::functions::math::expr_fn::sqrt;
use datafusion::logical_expr::{Case, Expr, cast, lit};

use super::{Grouping, Measure, Piece};
use crate::translate::rules::polynomials::{expand, indicator, product};

/// Room for the product of two sums.
const WIDE_DIGITS: u8 = 76;

fn only_if(condition: Expr, value: Expr) -> Expr {
    Expr::Case(Case::new(None, vec![(condition.into(), value.into())], None))
}

impl Grouping<'_, '_> {
    pub(super) fn statistic(&mut self, name: &str, values: &[Expr]) -> Option<Measure> {
        let (x, y) = match (name, values) {
            ("var" | "var_pop" | "stddev" | "stddev_pop", [x]) => (x, x),
            ("covar_samp" | "covar_pop" | "corr", [x, y]) => (x, y),
            _ => return None,
        };
        let (x, y) = (expand(self.translator, x)?, expand(self.translator, y)?);
        let both = product(&indicator(&x), &indicator(&y))?;
        let mut polynomials = vec![product(&x, &indicator(&y))?, product(&y, &indicator(&x))?, product(&x, &y)?];
        if name == "corr" {
            polynomials.extend([product(&polynomials[0], &x)?, product(&polynomials[1], &y)?]);
        }
        let (rows, sums) =
            (self.count(&both), polynomials.iter().map(|polynomial| self.sum(polynomial)).collect::<Vec<_>>());
        let sums = sums.into_iter().collect::<Option<Vec<_>>>()?;
        // In floats the difference of two large sums would lose its digits.
        let scale = |sum: &Expr| {
            if let DataType::Decimal128(_, scale) = self.translator.atoms.type_of(sum)? { Some(scale) } else { None }
        };
        let scales: Vec<_> = [Some(0)].into_iter().chain(sums.iter().map(scale)).collect::<Option<_>>()?;
        let (pieces, name) =
            ([Piece::Count(rows?)].into_iter().chain(sums.into_iter().map(Piece::Sum)).collect(), name.to_owned());

        let finish = move |totals: Vec<Expr>| {
            let wide = |at: usize| cast(totals[at].clone(), DataType::Decimal256(WIDE_DIGITS, scales[at]));
            // The count times the sum of the deviations' products.
            let spread =
                |products, one, other| cast(wide(0) * wide(products) - wide(one) * wide(other), DataType::Float64);
            let rows = cast(totals[0].clone(), DataType::Float64);
            let freedom = if name.ends_with("_pop") { rows.clone() } else { rows.clone() - lit(1.0) };
            let divisor = if name == "corr" { sqrt(spread(4, 1, 1)) * sqrt(spread(5, 2, 2)) } else { rows * freedom };
            let value = only_if(divisor.clone().gt(lit(0.0)), spread(3, 1, 2) / divisor);
            if name.starts_with("stddev") { sqrt(value) } else { value }
        };
        Some(Measure { pieces, finish: Box::new(finish) })
    }
}
