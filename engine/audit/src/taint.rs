//! Memcheck, with every secret marked undefined. It reports any branch or address that depends on one, whatever the data.

use hadal_machine::Path;

use crate::{Audit, AuditError, Fill, launching, line, unfinished};

const LINES_OF_AN_ERROR: usize = 5;

#[derive(Debug)]
pub struct Taint {
    /// Memcheck's own words. There are none if all is well.
    pub report: String,
    /// If not, the marks were lost on the way or the query reads no secret, and an empty report shows nothing.
    pub is_answer_secret: bool,
}

impl Audit {
    pub fn taint(&self, path: Path) -> Result<Taint, AuditError> {
        // Its shortcuts call a comparison defined when the defined bits settle it, which would make the check depend on the fill.
        let options =
            ["--tool=memcheck", "--leak-check=no", "--track-origins=yes", "--expensive-definedness-checks=no"];
        let output = self.valgrind(&options, path, Fill::Random).output().map_err(launching("valgrind"))?;
        let said = String::from_utf8_lossy(&output.stderr);
        let has = |wanted| said.lines().any(|own| own == wanted);
        if !has(line::END) {
            return Err(unfinished(said.lines().last().unwrap_or_default()));
        }
        let lines = said.lines().filter_map(|own| Some(own.strip_prefix("==")?.split_once("==")?.1.trim_end()));
        let lines = Vec::from_iter(lines);
        // Optimized Rust also branches on bytes that were never written, such as the inside of a `None`.
        let is_of_padding =
            |error: &[&str]| error.iter().any(|own| own.ends_with(" allocation") && own.contains("was created by a"));
        let errors = lines.split(|own| own.is_empty()).filter(|error| !is_of_padding(error));
        let report = Vec::from_iter(errors.flat_map(|error| error.iter().take(LINES_OF_AN_ERROR)).copied()).join("\n");
        Ok(Taint { report, is_answer_secret: has(line::SECRET_ANSWER) })
    }
}
