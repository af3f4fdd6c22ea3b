//! What each step would show a site of `high` columns, by its protection's own account, and which previews should wait.

use std::collections::{BTreeMap, BTreeSet};

use hadal_builder::StepOutline;
use hadal_client::LOCAL;
use hadal_plan::{ColumnLeak, ColumnRef, Sensitivity, TableFacts};

use super::Shelf;
use crate::Failure;

const QUICK_ROWS: u64 = if crate::QUICK_BUILD { 200_000 } else { 2_000_000 };

/// Returns whether any of the steps reveals something to a server.
pub(super) fn mark(steps: &mut [StepOutline], shelf: &Shelf) -> Result<bool, Failure> {
    let table = |name: &str| shelf.tables.iter().find(|table| table.name == name);
    let policy = |column: &ColumnRef| table(&column.table).and_then(|table| table.policy.columns.get(column.position));
    let sensitivity = |column: &ColumnRef| policy(column).map_or(Sensitivity::High, |policy| policy.sensitivity);
    let (mut is_slow, mut has_revealed) = (None, false);
    for step in steps {
        has_revealed |= mark(&mut step.source_steps, shelf)?;
        let read: Vec<&TableFacts> =
            step.tables.iter().filter(|name| !shelf.is_joint(name)).filter_map(|name| table(name)).collect();
        let mut shown = BTreeMap::<_, BTreeSet<_>>::new();
        for own in &read {
            let leakage = shelf.session.client.protector(own.protection)?.leakage();
            for (column, leak) in step.operators.iter().flat_map(|operator| leakage.operator(operator, &sensitivity)) {
                if let Some(policy) =
                    policy(column).filter(|policy| column.table == own.name && policy.sensitivity == Sensitivity::High)
                {
                    shown.entry((own.site == LOCAL, leak)).or_default().insert(format!("{}.{}", own.name, policy.name));
                    has_revealed |= own.site != LOCAL;
                }
            }
        }
        let sentence = |((is_local, leak), columns): ((bool, ColumnLeak), BTreeSet<_>)| {
            let ((who, what), here) = (leak.words(), if is_local { " Here no server is involved." } else { "" });
            format!("{}: {who} {what}.{here}", Vec::from_iter(columns).join(", "))
        };
        step.reveals = shown.into_iter().map(sentence).collect();
        let rows: u64 = read.iter().map(|table| table.rows).sum();
        is_slow = is_slow.or(step.preview_waits.take());
        step.preview_waits = is_slow
            .clone()
            .or_else(|| has_revealed.then(|| "It would show a server something about a high column.".to_owned()))
            .or_else(|| (rows > QUICK_ROWS).then(|| format!("It may read {rows} rows.")));
    }
    Ok(has_revealed)
}
