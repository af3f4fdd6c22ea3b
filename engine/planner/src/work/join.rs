use datafusion::common::JoinType;
use datafusion::logical_expr::{Expr, Join};

use super::Walk;
use super::column::{Column, SLACK, drawn};
use super::rows::Rows;

/// The guess at the rows that match is too rough to leave fewer than this share without one.
const LEAST_UNMATCHED: f64 = 0.05;

impl Walk<'_> {
    pub(super) fn join(&mut self, join: &Join, left: Rows, right: Rows) -> Rows {
        let keys = self.join_keys(join, &left, &right);
        let (domains, sides) = (keys.each_ref().map(|own| Column::combinations(own)), [left.count, right.count]);
        let origins = keys.each_ref().map(|own| Column::origin_of(own));
        // Several columns of one table that are joined to several of another are most often the smaller one's key.
        let is_composite = keys[0].len() > 1 && origins.iter().all(Option::is_some);
        let domain = if is_composite { domains[0].min(domains[1]) } else { domains[0].max(domains[1]) };
        let is_unique = |side: usize| {
            let is_key = |key: &Column| domains[side] * SLACK >= key.most && sides[side] <= key.left * SLACK;
            origins[side].is_some() && domains[side] <= domain && is_key(&keys[side][0])
        };
        // The share of a side's rows that find their key in a share of the other's.
        let matched = |side: usize, share: f64| {
            let others = sides[1 - side] * share;
            (if is_unique(1 - side) { others } else { drawn(domains[1 - side], others) } / domain).min(1.0)
        };
        let owners = keys.each_ref().map(Column::owners_of);
        let thinned = |side: usize, rows: &Rows, share: f64| rows.clone().thinned(share, &owners[side]);

        let keeps_all = [JoinType::Left, JoinType::Right].map(|own| [own, JoinType::Full].contains(&join.join_type));
        let mut columns = [(0, &left), (1, &right)]
            .map(|(side, rows)| thinned(side, rows, if keeps_all[side] { 1.0 } else { matched(side, 1.0) }).columns);
        if let Some(parent) = [1, 0].into_iter().find(|side| is_unique(*side)) {
            let child = 1 - parent;
            columns[parent].iter_mut().for_each(|column| column.owners.extend(&owners[child]));
            if let [(one, other)] = &join.on[..]
                && let (Expr::Column(key), input) = [(one, &join.left), (other, &join.right)][child]
                && let Some(at) = input.schema().maybe_index_of_column(key)
            {
                columns[child][at].refers_to = origins[parent];
            }
        }
        let all = Rows { count: sides[0] * sides[1] / domain, columns: columns.concat() };
        self.work.built += sides[0].min(sides[1]);
        self.work.probed += sides[0].max(sides[1]);
        self.work.joined += all.count;
        let (before, schema) = (all.count.max(f64::MIN_POSITIVE), join.left.schema().join(join.right.schema()));
        let pairs = match (&join.filter, schema) {
            (Some(filter), Ok(schema)) => all.filtered(filter, &schema, &self.state),
            _ => all,
        };
        let share = pairs.count / before;
        let unmatched = |side: usize| (1.0 - matched(side, share)).max(LEAST_UNMATCHED);
        match join.join_type {
            JoinType::Inner => pairs,
            JoinType::Left => Rows { count: pairs.count.max(sides[0]), ..pairs },
            JoinType::Right => Rows { count: pairs.count.max(sides[1]), ..pairs },
            JoinType::Full => Rows { count: pairs.count.max(sides[0]).max(sides[1]), ..pairs },
            JoinType::LeftSemi => thinned(0, &left, matched(0, share)),
            JoinType::RightSemi => thinned(1, &right, matched(1, share)),
            JoinType::LeftAnti => thinned(0, &left, unmatched(0)),
            JoinType::RightAnti => thinned(1, &right, unmatched(1)),
            JoinType::LeftMark => left,
            JoinType::RightMark => right,
        }
    }

    /// A measure beside other keys is left out. It is most often its group's least or greatest, which some row does match.
    fn join_keys(&self, join: &Join, left: &Rows, right: &Rows) -> [Vec<Column>; 2] {
        let ones = self.keys(left, join.on.iter().map(|(key, _)| key), join.left.schema());
        let others = self.keys(right, join.on.iter().map(|(_, key)| key), join.right.schema());
        let (plain, measures): (Vec<_>, Vec<_>) =
            ones.into_iter().zip(others).partition(|(one, other)| one.covers.or(other.covers).is_none());
        let (ones, others) = if plain.is_empty() { measures } else { plain }.into_iter().unzip();
        [ones, others]
    }
}
