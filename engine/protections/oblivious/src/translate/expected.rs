//! Guesses at true sizes, from declared facts and private histograms. They only steer private padding.

use std::collections::BTreeMap;

use hadal_circuit::{Expr, Function, I256, Id, Kind, Literal};
use hadal_oblivious_site::{Action, Bounds, JoinKind, Step};

use super::draft::Draft;

/// The share of rows that a condition is taken to keep where nothing is known.
const USUAL_SHARE: f64 = 1.0 / 3.0;
const USUAL_DISTINCT: u64 = 100;

impl Draft<'_> {
    pub(super) fn rows_expected(&self, step: &Step) -> f64 {
        let (rows, bounds) = (|at: usize| self.expected[step.inputs[at]], |at: usize| &self.bounds[step.inputs[at]]);
        match &step.action {
            Action::Scan { .. } => f64::INFINITY,
            Action::Filter(condition) => rows(0) * self.share(condition, bounds(0)),
            Action::Join(join) => {
                let (left, right): (Vec<_>, Vec<_>) = join.on.iter().copied().unzip();
                let keys = bounds(0).distinct(&left).max(bounds(1).distinct(&right)) as f64;
                let pairs = rows(0) * rows(1) / keys * if join.filter.is_some() { USUAL_SHARE } else { 1.0 };
                match join.kind {
                    JoinKind::Inner => pairs,
                    JoinKind::Left => pairs.max(rows(0)),
                    JoinKind::Full => pairs.max(rows(0) + rows(1)),
                    JoinKind::Semi => pairs.min(rows(0)),
                    JoinKind::Anti | JoinKind::Mark(_) => rows(0),
                }
            }
            _ => (0..step.inputs.len()).map(rows).sum(),
        }
    }

    fn share(&self, condition: &Expr, bounds: &Bounds) -> f64 {
        let Expr::Call(function, arguments) = condition else {
            let below = condition.columns().first().and_then(|id| self.below.get(id));
            return below.and_then(|below| self.share_below(below.column, below.limit)).unwrap_or(USUAL_SHARE);
        };
        let share = match (function, &arguments[..]) {
            (Function::And, parts) => {
                // Two conditions on one column are most often the ends of a range.
                let mut shares = BTreeMap::new();
                for part in parts {
                    let (own, before) = (self.share(part, bounds), shares.entry(part.columns()).or_insert(1.0));
                    *before = Some(*before + own - 1.0).filter(|both| *both > 0.0).unwrap_or(*before * own);
                }
                Some(shares.values().product())
            }
            (Function::Or, parts) => Some(parts.iter().map(|part| self.share(part, bounds)).sum()),
            (Function::Not, [part]) => Some(1.0 - self.share(part, bounds)),
            (Function::IsNull, _) => Some(1.0 / USUAL_DISTINCT as f64),
            (Function::In, [Expr::Column(id), values @ ..]) => {
                let distinct = Some(bounds.distinct(&[*id])).filter(|own| *own < bounds.rows).unwrap_or(USUAL_DISTINCT);
                Some(values.iter().map(|value| self.share_at(*id, value).unwrap_or(1.0 / distinct as f64)).sum())
            }
            (Function::Less, [Expr::Column(id), Expr::Literal(Literal::Number(limit))]) => {
                self.share_below(*id, *limit)
            }
            (Function::Less, [Expr::Literal(Literal::Number(limit)), Expr::Column(id)]) => {
                self.share_below(*id, limit + 1).map(|share| 1.0 - share)
            }
            _ => None,
        };
        share.unwrap_or(USUAL_SHARE).clamp(0.0, 1.0)
    }

    /// As shares of the whole.
    fn histogram(&self, (table, position): (usize, usize)) -> Option<Vec<f64>> {
        let counts = &self.tables[table].stored.statistics.as_ref()?.columns.get(position)?.histogram;
        let total = Some(counts.iter().sum::<u64>()).filter(|total| *total > 0)?;
        Some(counts.iter().map(|count| *count as f64 / total as f64).collect())
    }

    fn share_at(&self, id: Id, value: &Expr) -> Option<f64> {
        let (table, position) = *self.stored.get(&id)?;
        let spelled = match value {
            Expr::Literal(Literal::Text(text)) => String::from_utf8_lossy(text).into_owned(),
            Expr::Literal(Literal::Number(number)) => number.to_string(),
            _ => return None,
        };
        let place =
            self.tables[table].policy.columns[position].values.as_ref()?.iter().position(|own| *own == spelled)?;
        self.histogram((table, position))?.get(place).copied()
    }

    fn share_below(&self, id: Id, limit: I256) -> Option<f64> {
        let (table, position) = *self.stored.get(&id)?;
        let column = &self.tables[table].policy.columns[position];
        let Kind::Number(least, most) = self.all.tables[table].shapes[position].kind else { return None };
        column.range.as_ref()?;
        let parts = self.histogram((table, position)).filter(|_| column.values.is_none()).unwrap_or_else(|| vec![1.0]);
        let reach = (limit - least).as_f64() / (most - least + 1).as_f64() * parts.len() as f64;
        Some(parts.iter().enumerate().map(|(at, share)| share * (reach - at as f64).clamp(0.0, 1.0)).sum())
    }
}
