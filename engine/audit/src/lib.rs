//! Holds the compiled oblivious operators to their claim, in three ways that cover each other's blind spots.
//!
//! Valgrind watches `hadal-audit`, the *subject*: a small program that links the same compiled operators and kernels as
//! the worker, and runs a query's program over made-up tables.

mod case;
mod instructions;
mod taint;
mod trace;

use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub use case::{Case, Fill, Plant};
use hadal_machine::Path;
pub use instructions::{Instructions, instructions};
pub use taint::Taint;
use tempfile::NamedTempFile;
pub use trace::{Stream, Trace};

/// Lines that the subject writes among valgrind's own.
pub mod line {
    pub const BEGIN: &str = "@begin";
    pub const END: &str = "@end";
    /// Followed by what the host would see go in or out.
    pub const TRAFFIC: &str = "@traffic";
    /// Some of the answer was still marked secret when it was revealed.
    pub const SECRET_ANSWER: &str = "@secret";
    /// Followed by the cause.
    pub const FAILED: &str = "@failed";
}

#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    #[error("the audit needs {0}, which is not installed. On Debian and Ubuntu: apt install valgrind binutils")]
    Missing(&'static str),
    #[error("{} is missing. `npm run build` puts it beside hadal", .0.display())]
    NoSubject(PathBuf),
    #[error("the audit's run did not finish: {0}")]
    Unfinished(String),
    #[error("{} has no symbols for the kernels. Audit a build that was not stripped", .0.display())]
    NoKernels(PathBuf),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A case, ready to be run by the subject.
pub struct Audit {
    subject: PathBuf,
    case: NamedTempFile,
}

impl Audit {
    pub fn new(subject: PathBuf, case: &Case) -> Result<Self, AuditError> {
        if !subject.exists() {
            return Err(AuditError::NoSubject(subject));
        }
        let file = NamedTempFile::new()?;
        serde_json::to_writer(&file, case).map_err(io::Error::other)?;
        Ok(Self { subject, case: file })
    }

    /// A fill is named by one digit, so that every run's stack begins at the same address.
    fn valgrind(&self, options: &[&str], path: Path, fill: Fill) -> Command {
        let mut command = Command::new("valgrind");
        command.env_clear().envs(std::env::var_os("PATH").map(|folders| ("PATH", folders)));
        command.args(["--quiet", "--vgdb=no"]).args(options).arg(&self.subject).arg(self.case.path());
        command.arg(path.name()).arg((fill as u8).to_string());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        command
    }
}

fn launching(program: &'static str) -> impl Fn(io::Error) -> AuditError {
    move |error| if error.kind() == io::ErrorKind::NotFound { AuditError::Missing(program) } else { error.into() }
}

fn unfinished(last_line: &str) -> AuditError {
    AuditError::Unfinished(last_line.trim_start_matches(line::FAILED).trim().to_owned())
}
