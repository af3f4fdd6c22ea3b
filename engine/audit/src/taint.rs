//! Memcheck, with every secret marked undefined. It reports any branch or address that depends on one, whatever the data.

use hadal_machine::Path;

use crate::{Audit, AuditError, Fill, launching, line, unfinished};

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
        let options = ["--tool=memcheck", "--leak-check=no", "--expensive-definedness-checks=no"];
        let output = self.valgrind(&options, path, Fill::Random).output().map_err(launching("valgrind"))?;
        let said = String::from_utf8_lossy(&output.stderr);
        let has = |wanted| said.lines().any(|own| own == wanted);
        if !has(line::END) {
            return Err(unfinished(said.lines().last().unwrap_or_default()));
        }
        let report = said.lines().filter_map(|own| Some(own.strip_prefix("==")?.split_once("== ")?.1));
        Ok(Taint { report: Vec::from_iter(report).join("\n"), is_answer_secret: has(line::SECRET_ANSWER) })
    }
}
