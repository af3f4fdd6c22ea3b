use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use hadal_api::bundled_setup;

use crate::Result;
use crate::measure::peak_kib;

/// A worker on loopback. It exits when this is dropped, which closes its standard input.
pub(crate) struct WorkerProcess {
    child: Child,
    pub(crate) url: String,
}

impl WorkerProcess {
    pub(crate) fn start(data: &Path, flags: &[&str]) -> Result<Self> {
        let mut child = Command::new(bundled_setup().worker_program)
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
