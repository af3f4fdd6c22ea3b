//! Peak memory.

use std::fs;

/// The most that a process and its children have held, by Linux's account.
pub(crate) fn peak_kib(process: &str) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let own: u64 =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().trim_end_matches(" kB").parse().ok()?;
    let threads = fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten();
    let children: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    Some(own + children.split_whitespace().filter_map(peak_kib).sum::<u64>())
}

pub(crate) fn in_mib(kib: Option<u64>) -> String {
    kib.map_or_else(|| "not measured on this platform".to_owned(), |kib| format!("{} MiB", kib >> 10))
}
