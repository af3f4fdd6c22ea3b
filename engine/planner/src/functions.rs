//! The names of SQL's functions.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use datafusion::prelude::SessionContext;

/// For completion in the editor.
pub fn function_names() -> Vec<String> {
    let state = SessionContext::new().state();
    let names = state
        .scalar_functions()
        .keys()
        .chain(state.aggregate_functions().keys())
        .chain(state.window_functions().keys());
    names.cloned().collect::<BTreeSet<_>>().into_iter().collect()
}

/// Whether the function of this lower-case name summarizes rows.
pub fn is_aggregate(name: &str) -> bool {
    static NAMES: LazyLock<Vec<String>> =
        LazyLock::new(|| SessionContext::new().state().aggregate_functions().keys().cloned().collect());
    NAMES.iter().any(|known| known == name)
}
