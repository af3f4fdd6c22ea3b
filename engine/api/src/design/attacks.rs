//! The attacks of Naveed, Kamara and Wright, "Inference Attacks on Property-Preserving Encrypted Databases" (2015).
//! Each is given how many rows have each value, and returns the share of rows that it gets right.

use std::collections::BTreeSet;

fn share(recovered: u64, counts: &[u64]) -> f64 {
    recovered as f64 / counts.iter().sum::<u64>().max(1) as f64
}

/// Pairs ciphertexts with values by how common they are. A guess among values that are equally common is expected to get
/// one of them right, however many there are.
pub(super) fn frequency(counts: &[u64]) -> f64 {
    share(BTreeSet::from_iter(counts).into_iter().sum(), counts)
}

/// Pairs them by how many rows come before each. No two values tie in that, so order breaks every tie of frequency.
pub(super) fn cumulative(counts: &[u64]) -> f64 {
    share(counts.iter().sum(), counts)
}

/// Spreads the ciphertexts, in their order, evenly over the steps from `least` to `greatest`. That is right for every row
/// where each step occurs. `None` unless the `values` ascend within those bounds.
pub(super) fn sorting(values: &[i128], counts: &[u64], (least, greatest): (i128, i128)) -> Option<f64> {
    let span = greatest.checked_sub(least)?;
    if !values.is_sorted_by(|one, next| one < next) || *values.first()? < least || *values.last()? > greatest {
        return None;
    }
    let step = values.iter().fold(0, |step, value| common_divisor(step, value - least)).max(1);
    let (steps, gaps) = (span / step, (values.len() as i128 - 1).max(1));
    let guess = |rank: i128| rank * (steps / gaps) + (rank * (steps % gaps) + gaps / 2) / gaps;
    let ranked = (0..).zip(values.iter().zip(counts));
    let right = ranked.filter(|(rank, (value, _))| guess(*rank) == (**value - least) / step);
    Some(share(right.map(|(_, (_, count))| count).sum(), counts))
}

fn common_divisor(one: i128, other: i128) -> i128 {
    if other == 0 { one } else { common_divisor(other, one % other) }
}

/// Only all is 100%, and only nothing is 0%.
pub(super) fn percent(share: f64) -> String {
    match share {
        _ if share > 0.0 && share < 0.01 => "less than 1%".to_owned(),
        _ if share > 0.99 && share < 1.0 => "more than 99%".to_owned(),
        _ => format!("{:.0}%", share * 100.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frequency_gets_one_value_of_each_tie() {
        assert_eq!(frequency(&[70, 20, 10]), 1.0);
        assert_eq!(frequency(&[25, 50, 25]), 0.75);
        assert_eq!(frequency(&[1; 100]), 0.01);
        assert_eq!(frequency(&[]), 0.0);
    }

    #[test]
    fn order_breaks_the_ties() {
        assert_eq!(cumulative(&[1; 100]), 1.0);
        assert_eq!(cumulative(&[]), 0.0);
    }

    #[test]
    fn sorting_gets_all_of_a_dense_column_whatever_its_step() {
        assert_eq!(sorting(&[-1, 0, 1, 2], &[5, 5, 5, 5], (-1, 2)), Some(1.0));
        assert_eq!(sorting(&[0, 50, 100], &[1, 2, 3], (0, 100)), Some(1.0));
        assert_eq!(sorting(&[7], &[3], (7, 7)), Some(1.0));
    }

    #[test]
    fn sorting_gets_little_of_a_sparse_column() {
        assert_eq!(sorting(&[0, 1, 2, 100], &[1, 4, 4, 1], (0, 100)), Some(0.2));
        assert_eq!(sorting(&[41, 42, 43], &[1, 1, 1], (0, 100)), Some(0.0));
        assert_eq!(sorting(&[0, 1, i128::MAX], &[1, 2, 1], (0, i128::MAX)), Some(0.5));
    }

    #[test]
    fn sorting_says_nothing_of_values_that_it_cannot_place() {
        assert_eq!(sorting(&[], &[], (0, 1)), None);
        assert_eq!(sorting(&[1, 1], &[1, 1], (0, 1)), None);
        assert_eq!(sorting(&[1, 2], &[1, 1], (0, 1)), None);
        assert_eq!(sorting(&[0], &[1], (i128::MIN, i128::MAX)), None);
    }

    #[test]
    fn a_share_is_never_rounded_to_all_or_nothing() {
        let said = [0.0, 0.004, 0.01, 0.97, 0.99, 0.996, 1.0].map(percent);
        assert_eq!(said, ["0%", "less than 1%", "1%", "97%", "99%", "more than 99%", "100%"]);
    }
}
