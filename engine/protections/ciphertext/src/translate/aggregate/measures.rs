//! Each of the query's aggregates, as pieces that the site can compute.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::functions_aggregate::expr_fn::{count_distinct, max, min, sum};
use datafusion::logical_expr::expr::AggregateFunctionParams;
use datafusion::logical_expr::{Expr, when};
use hadal_ciphertext_site::Summary;
use hadal_plan::Scheme;

use super::{Grouping, Measure, Piece};
use crate::translate::atoms::{Atom, Form, Nulls, Way, as_atom};
use crate::translate::condition::Risk;
use crate::translate::rules::polynomials::expand;

/// Aggregates to which it does not matter how often a value comes.
const OF_VALUES: [&str; 7] = ["min", "max", "bool_and", "bool_or", "bit_and", "bit_or", "approx_distinct"];

fn only(piece: Piece) -> Measure {
    Measure { pieces: vec![piece], finish: Box::new(|mut pieces| pieces.swap_remove(0)) }
}

impl Grouping<'_, '_> {
    pub(super) fn in_the_clear(&mut self, site: Expr, data_type: DataType, of: &Expr) -> Expr {
        let (origin, distinct) = (self.translator.atoms.origin(of), self.input.rows.sqrt());
        self.at_site(site, |name| Atom::computed(data_type, name, Form::Clear, distinct, origin))
    }

    pub(super) fn measure(&mut self, aggregate: &Expr) -> Option<Measure> {
        let Expr::AggregateFunction(call) = aggregate else { return None };
        let AggregateFunctionParams { args, distinct, filter, order_by, .. } = &call.params;
        let (name, data_type, risk) =
            (call.func.name(), self.translator.atoms.type_of(aggregate)?, Risk::of(self.input));
        if let Some(site) = self.translator.clear(aggregate, risk).filter(|_| self.is_whole) {
            return Some(only(Piece::Whole(self.in_the_clear(site, data_type, aggregate))));
        }
        let filtered = |value: &Expr| {
            filter.as_ref().map_or(Some(value.clone()), |filter| when(*filter.clone(), value.clone()).end().ok())
        };
        let values = args.iter().map(filtered).collect::<Option<Vec<_>>>().filter(|_| order_by.is_empty())?;
        let is_split = self.splay.is_some();
        let piece = match (name, &values[..], distinct) {
            ("count", [value], false) => Some(Piece::Count(self.count(&expand(self.translator, value)?)?)),
            ("count", [value], true) if self.is_whole => {
                let way = self.translator.exact(as_atom(value)?)?;
                Some(Piece::Whole(self.in_the_clear(count_distinct(way.site), data_type, value)))
            }
            ("sum", [value], false) if matches!(data_type, DataType::Decimal128(..) | DataType::Float64) => {
                Some(Piece::Sum(match self.translator.clear(value, risk).filter(|_| !is_split) {
                    Some(site) => self.in_the_clear(sum(site), data_type, value),
                    None => self.sum(&expand(self.translator, value)?)?,
                }))
            }
            ("min" | "max", [value], _) if !is_split => self.extreme(value, name == "max"),
            (_, _, false) if !OF_VALUES.contains(&name) => return self.statistic(name, &values),
            _ => None,
        };
        piece.or_else(|| self.of_keys(aggregate, *distinct)).map(only)
    }

    fn extreme(&mut self, value: &Expr, is_greatest: bool) -> Option<Piece> {
        let extreme = match self.translator.clear(value, Risk::of(self.input)) {
            Some(site) => self.in_the_clear(
                if is_greatest { max(site) } else { min(site) },
                self.translator.atoms.type_of(value)?,
                value,
            ),
            None => {
                let number = as_atom(value)?;
                let (Way { site, form }, atom) =
                    (self.translator.want(number, Scheme::Order)?, self.translator.atoms[number].clone());
                let summary = if is_greatest { Summary::Greatest } else { Summary::Least };
                self.at_site(summary.udaf().call(vec![site]), |site| Atom {
                    ways: vec![Way { site, form }],
                    scan: None,
                    nulls: Nulls::Shown,
                    ..atom
                })
            }
        };
        Some(if is_greatest { Piece::Greatest(extreme) } else { Piece::Least(extreme) })
    }

    fn of_keys(&mut self, aggregate: &Expr, is_wanted: bool) -> Option<Piece> {
        let mut is_keyed = true;
        let keyed = aggregate.clone().map_children(|part| {
            let key = self.key(&part, Risk::Avoided, is_wanted);
            is_keyed &= key.is_some();
            Ok(Transformed::yes(key.unwrap_or(part)))
        });
        keyed.ok().filter(|_| is_keyed).map(|keyed| Piece::OfKeys(keyed.data))
    }
}
