use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use hadal_api::bundled_setup;

use crate::Result;
use crate::memory::peak_kib;

/// A worker on loopback. It exits when this is dropped, which closes its standard input.
pub(crate) struct WorkerProcess {
    child: Child,
    pub(crate) url: String,
}

impl WorkerProcess {
    pub(crate) fn start(data: &Path, flags: &[&str]) -> Result<Self> {
        Self::of(Command::new(bundled_setup().worker_program), data, flags)
    }

    /// On that core alone. It needs `taskset`.
    pub(crate) fn pinned(core: usize, data: &Path, flags: &[&str]) -> Result<Self> {
        let mut command = Command::new("taskset");
        command.args(["--cpu-list", &core.to_string()]).arg(bundled_setup().worker_program);
        Self::of(command, data, flags)
    }

    fn of(mut command: Command, data: &Path, flags: &[&str]) -> Result<Self> {
        let mut child = command
            .args(["--bundled", "--listen", "127.0.0.1:0", "--data"])
            .arg(data)
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let url = child.stdout.take().and_then(|output| BufReader::new(output).lines().next());
        Ok(Self { url: url.ok_or("a worker did not start")??, child })
    }

    pub(crate) fn peak_kib(&self) -> Option<u64> {
        peak_kib(&self.child.id().to_string())
    }
}
