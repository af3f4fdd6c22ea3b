//! A policy as it is stored and planned for under `shares`.

use hadal_plan::{ColumnPolicy, ColumnType, Comparison, SecureType, Sensitivity, TablePolicy};

/// Nothing is public, and a list of texts is only its count and its width, since a circuit that used the list would show
/// it. After the table's own columns come two for each constant that one of them is compared with.
pub fn outline(policy: &TablePolicy) -> TablePolicy {
    let (mut columns, mut comparisons) = (policy.columns.clone(), Vec::new());
    for (of, own) in columns.iter_mut().enumerate() {
        own.sensitivity = Sensitivity::High;
        if let Some(values) = own.values.take_if(|_| matches!(own.column_type, ColumnType::Text | ColumnType::Binary)) {
            own.secure.width = Some(values.iter().map(String::len).max().unwrap_or(0).max(1) as u32);
            own.secure.distinct = Some(own.secure.distinct.unwrap_or(u64::MAX).min(values.len() as u64));
        }
        for with in std::mem::take(&mut own.secure.compared) {
            comparisons.extend([(false, "<"), (true, "<=")].map(|(or_equal, sign)| {
                let comparison = Some(Comparison { of, with: with.clone(), or_equal });
                ColumnPolicy {
                    secure: SecureType { comparison, required: policy.is_required(of), ..SecureType::default() },
                    ..ColumnPolicy::new(format!("{} {sign} {with}", own.name), ColumnType::Boolean, Sensitivity::High)
                }
            }));
        }
    }
    TablePolicy { columns: [columns, comparisons].concat(), ..policy.clone() }
}
