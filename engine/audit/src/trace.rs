//! Lackey lists the address of every instruction, load and store. Runs on different tables must give the same list.

use std::hash::{DefaultHasher, Hasher};
use std::io::{BufRead, BufReader, Read};
use std::num::NonZero;
use std::thread;
use std::time::Duration;

use hadal_machine::Path;

use crate::{Audit, AuditError, Fill, launching, line, unfinished};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stream {
    pub events: u64,
    pub digest: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trace {
    pub instructions: Stream,
    pub accesses: Stream,
    /// Blocks fetched and spilled, sizes revealed, and messages sent.
    pub traffic: Stream,
}

/// Lackey writes a line at a time. A reader that woke for each would take as long as the run.
struct Unhurried<R>(R);

impl<R: Read> Read for Unhurried<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let count = self.0.read(buffer)?;
        if count < buffer.len() / 4 {
            thread::sleep(Duration::from_micros(500));
        }
        Ok(count)
    }
}

impl Audit {
    /// One for each fill, in their order.
    pub fn traces(&self, path: Path, fills: &[Fill]) -> Result<Vec<Trace>, AuditError> {
        let together = |fills: &[Fill]| {
            thread::scope(|scope| {
                let runs = Vec::from_iter(fills.iter().map(|fill| scope.spawn(move || self.trace(path, *fill))));
                Vec::from_iter(
                    runs.into_iter().map(|run| run.join().unwrap_or_else(|_| Err(unfinished("it panicked")))),
                )
            })
        };
        fills.chunks(thread::available_parallelism().map_or(1, NonZero::get)).flat_map(together).collect()
    }

    fn trace(&self, path: Path, fill: Fill) -> Result<Trace, AuditError> {
        let options = ["--tool=lackey", "--trace-mem=yes", "--basic-counts=no"];
        let mut child = self.valgrind(&options, path, fill).spawn().map_err(launching("valgrind"))?;
        let mut lines = BufReader::with_capacity(1 << 16, Unhurried(child.stderr.take().expect("it is piped")));
        let mut streams: [(u64, DefaultHasher); 3] = Default::default();
        let (mut own, mut said) = (Vec::new(), String::new());
        let (mut has_begun, mut has_ended) = (false, false);
        while lines.read_until(b'\n', &mut own)? > 0 {
            let stream = match own[0] {
                b'I' => Some(0),
                b' ' => Some(1),
                _ if own.starts_with(line::TRAFFIC.as_bytes()) => Some(2),
                _ => {
                    said = String::from_utf8_lossy(own.trim_ascii_end()).into_owned();
                    (has_begun, has_ended) = (has_begun || said == line::BEGIN, has_ended || said == line::END);
                    None
                }
            };
            if let Some((events, hasher)) = stream.filter(|_| has_begun && !has_ended).map(|at| &mut streams[at]) {
                *events += 1;
                hasher.write(&own);
            }
            own.clear();
        }
        child.wait()?;
        let [instructions, accesses, traffic] =
            streams.map(|(events, hasher)| Stream { events, digest: hasher.finish() });
        if has_ended && instructions.events > 0 {
            Ok(Trace { instructions, accesses, traffic })
        } else {
            Err(unfinished(&said))
        }
    }
}
