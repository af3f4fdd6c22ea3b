//! DuckDB, from its own Python package: a baseline, and an oracle that shares no code with Hadal.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use crate::Result;
use crate::answers::Rows;

const MISSING: &str = "DuckDB did not answer. Name a Python that has it in HADAL_PYTHON (pip install \"duckdb>=2\")";
/// Its defaults differ from Hadal's in these.
const DIALECT: &str = "SET integer_division = true; SET default_null_order = 'nulls_last_on_asc_first_on_desc'";

pub struct DuckDb {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

type Cells = Vec<Vec<Option<String>>>;

impl DuckDb {
    pub fn start() -> Result<Self> {
        let mut child = Command::new(std::env::var_os("HADAL_PYTHON").unwrap_or("python3".into()))
            .args(["-c", include_str!("duckdb_server.py")])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|_| MISSING)?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).ok_or(MISSING)?;
        let mut duckdb = Self { child, input, output: BufReader::new(output) };
        duckdb.cells("SELECT 1").map_err(|_| MISSING)?;
        duckdb.cells(DIALECT).map(|_| duckdb)
    }

    /// The seconds that it took, and its rows.
    pub fn cells(&mut self, sql: &str) -> Result<(f64, Cells)> {
        let (mut line, ended) = (String::new(), || format!("DuckDB ended before it answered {sql}"));
        writeln!(self.input, "{}", serde_json::Value::from(sql)).map_err(|_| ended())?;
        self.output.read_line(&mut line)?;
        Ok(serde_json::from_str::<std::result::Result<_, String>>(&line).map_err(|_| ended())??)
    }

    pub(crate) fn timed(&mut self, sql: &str) -> Result<(f64, Rows)> {
        let (seconds, cells) = self.cells(sql)?;
        let row =
            |row: Vec<Option<String>>| row.iter().map(|cell| cell.as_deref().unwrap_or("").trim().to_owned()).collect();
        Ok((seconds, cells.into_iter().map(row).collect()))
    }

    pub fn literal(path: &Path) -> String {
        format!("'{}'", path.display().to_string().replace('\'', "''"))
    }
}

impl Drop for DuckDb {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
