//! A member's audit log as a file of signed lines, and the ledger that they add up to. Every call blocks.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use hadal_agreement::{Entry, Event, Ledger, Statement};
use hadal_crypto::Identity;

use super::now;
use super::vault::keep;

const ENTRIES_AT_ONCE: usize = 1000;

pub(super) struct Log {
    file: File,
    ledger: Ledger,
    /// Where each entry begins, and the last ends.
    offsets: Vec<u64>,
}

impl Log {
    /// Also says whether it is damaged. If so it is copied aside, and goes on from its last sound entry.
    pub(super) fn open(path: &Path) -> io::Result<(Self, bool)> {
        if !path.try_exists()? {
            keep(path, &[])?;
        }
        let (text, file) = (fs::read(path)?, File::options().read(true).write(true).open(path)?);
        let mut log = Self { file, ledger: Ledger::default(), offsets: vec![0] };
        // A last line with no end was cut off by a crash, before anything came of it.
        for line in text.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            if serde_json::from_slice(line).ok().and_then(|entry| log.ledger.apply(&entry)).is_none() {
                keep(&path.with_extension("damaged"), &[&text])?;
                return Ok((log, true));
            }
            log.offsets.push(log.end() + line.len() as u64);
        }
        Ok((log, false))
    }

    pub(super) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    fn end(&self) -> u64 {
        self.offsets[self.offsets.len() - 1]
    }

    pub(super) fn append(&mut self, event: Event, worker: &Identity) -> io::Result<()> {
        // Nothing rests on these, so they need not wait for the disk.
        let is_durable = !matches!(event, Event::Began { .. } | Event::Repeated { .. });
        let entry = self.ledger.next(event, now(), worker);
        let (line, end) = (format!("{}\n", serde_json::to_string(&entry)?), self.end());
        // Over whatever a crash or a full disk has left of another.
        self.file.set_len(end)?;
        self.file.seek(SeekFrom::Start(end))?;
        self.file.write_all(line.as_bytes())?;
        is_durable.then(|| self.file.sync_all()).transpose()?;
        self.ledger.apply(&entry).ok_or_else(|| io::Error::other("an entry is malformed"))?;
        self.offsets.push(end + line.len() as u64);
        Ok(())
    }

    /// As many as one report has, from that number on.
    pub(super) fn entries(&mut self, from: usize) -> io::Result<Vec<Statement<Entry>>> {
        let offset = |number: usize| self.offsets[number.min(self.offsets.len() - 1)];
        let (start, end) = (offset(from), offset(from.saturating_add(ENTRIES_AT_ONCE)));
        let mut text = vec![0; (end - start) as usize];
        self.file.seek(SeekFrom::Start(start))?;
        self.file.read_exact(&mut text)?;
        Ok(serde_json::Deserializer::from_slice(&text).into_iter().collect::<Result<_, _>>()?)
    }
}
