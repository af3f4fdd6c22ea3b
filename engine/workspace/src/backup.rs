//! A backup: a line for its format, a line with the keyring, a salt, and then a sealed series of pieces.
//!
//! Each piece is a description and its bytes. The last says that it is the last, so a file that is cut short shows.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use hadal_crypto::{MasterKey, RecoveryKey, SeriesOpener, SeriesSealer};
use hadal_plan::{SegmentId, TableId};
use rusqlite::TransactionBehavior;
use serde::{Deserialize, Serialize};

use crate::catalog::{self, Catalog};
use crate::keyring::Keyring;
use crate::workspace::make_private_folder;
use crate::{Consent, ForBackup, Workspace, WorkspaceError, now_ms};

const MAGIC: &str = "hadal-backup/";
const FORMAT: &str = "1";
const MAX_LINE_BYTES: u64 = 64 << 10;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Piece {
    /// The first. `catalog` is the format of the records.
    About {
        at: u64,
        catalog: i64,
    },
    Records,
    Segment {
        table: TableId,
        segment: SegmentId,
    },
    End,
}

pub struct BackupWriter<'a> {
    output: &'a mut dyn Write,
    sealer: SeriesSealer,
}

impl BackupWriter<'_> {
    fn put(&mut self, piece: &Piece, bytes: Vec<u8>) -> io::Result<()> {
        for message in [serde_json::to_vec(piece)?, bytes] {
            let sealed = self.sealer.seal(message);
            self.output.write_all(&(sealed.len() as u64).to_be_bytes())?;
            self.output.write_all(&sealed)?;
        }
        Ok(())
    }

    pub fn segment(&mut self, table: TableId, segment: SegmentId, bytes: Vec<u8>) -> io::Result<()> {
        self.put(&Piece::Segment { table, segment }, bytes)
    }

    pub fn end(mut self) -> io::Result<()> {
        self.put(&Piece::End, Vec::new())
    }
}

/// What opens a backup.
#[derive(Clone, Copy)]
pub enum BackupSecret<'a> {
    /// The one that the workspace had when the backup was made.
    Passphrase(&'a str),
    Recovery {
        key: &'a str,
        new_passphrase: &'a str,
    },
}

pub struct BackupReader {
    input: BufReader<Box<dyn Read + Send>>,
    opener: SeriesOpener,
    /// When it was made.
    pub at: u64,
}

fn damaged() -> WorkspaceError {
    WorkspaceError::Backup("it is damaged or cut short. Use another copy")
}

type Input = Box<dyn Read + Send>;

impl BackupReader {
    fn open<T>(
        input: Input,
        unlock: impl FnOnce(Keyring) -> Result<(MasterKey, T), WorkspaceError>,
    ) -> Result<(Self, MasterKey, T), WorkspaceError> {
        let mut input = BufReader::new(input);
        let mut line = || {
            let mut line = Vec::new();
            input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).map(|_| line).map_err(|_| damaged())
        };
        let too_new = || WorkspaceError::Backup("it was written by a later version of Hadal. Upgrade this one");
        match line()?.trim_ascii_end().strip_prefix(MAGIC.as_bytes()) {
            None => {
                return Err(WorkspaceError::Backup("it is not a backup. Choose one that Hadal wrote (`hadal backup`)"));
            }
            Some(format) if format != FORMAT.as_bytes() => return Err(too_new()),
            Some(_) => {}
        }
        let (master, unlocked) = unlock(serde_json::from_slice(&line()?).map_err(|_| damaged())?)?;
        let mut salt = [0; 32];
        input.read_exact(&mut salt).map_err(|_| damaged())?;
        let mut reader = Self { input, opener: master.open_backup(&salt), at: 0 };
        match reader.piece() {
            Ok((Piece::About { at, catalog }, _)) if catalog <= catalog::FORMAT => reader.at = at,
            Ok(_) => return Err(too_new()),
            Err(_) => {
                return Err(WorkspaceError::Backup(
                    "it is damaged, or of another workspace. Restore that into a new folder",
                ));
            }
        }
        Ok((reader, master, unlocked))
    }

    fn message(&mut self) -> Result<Vec<u8>, WorkspaceError> {
        let (mut length, mut sealed) = ([0; 8], Vec::new());
        self.input.read_exact(&mut length).map_err(|_| damaged())?;
        self.input
            .by_ref()
            .take(u64::from_be_bytes(length).min(u32::MAX.into()))
            .read_to_end(&mut sealed)
            .map_err(|_| damaged())?;
        self.opener.open(sealed).map_err(|_| damaged())
    }

    fn piece(&mut self) -> Result<(Piece, Vec<u8>), WorkspaceError> {
        Ok((serde_json::from_slice(&self.message()?).map_err(|_| damaged())?, self.message()?))
    }

    /// `None` at the backup's end.
    pub fn next_segment(&mut self) -> Result<Option<(TableId, SegmentId, Vec<u8>)>, WorkspaceError> {
        loop {
            match self.piece()? {
                (Piece::Segment { table, segment }, bytes) => return Ok(Some((table, segment, bytes))),
                (Piece::End, _) => return Ok(None),
                _ => {}
            }
        }
    }
}

/// Whether a file is there that begins as a backup does, of any workspace and version.
pub fn is_backup(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == MAGIC.as_bytes()
}

impl Workspace {
    /// Writes the keyring and the catalog as of one moment. The caller adds the segments.
    pub fn begin_backup<'a>(&self, output: &'a mut dyn Write, _: Consent<ForBackup>) -> io::Result<BackupWriter<'a>> {
        let (keyring, (sealer, salt)) =
            (Keyring::read(&self.folder).map_err(io::Error::other)?, self.master.seal_backup());
        writeln!(output, "{MAGIC}{FORMAT}\n{}", serde_json::to_string(&keyring)?)?;
        output.write_all(&salt)?;
        let mut writer = BackupWriter { output, sealer };
        writer.put(&Piece::About { at: now_ms(), catalog: catalog::FORMAT }, Vec::new())?;
        self.catalog.dump(|rows| writer.put(&Piece::Records, serde_json::to_vec(rows)?))?;
        Ok(writer)
    }

    /// A backup of this workspace.
    pub fn read_backup(&self, input: Input) -> Result<BackupReader, WorkspaceError> {
        BackupReader::open(input, |_| Ok((self.master.clone(), ()))).map(|(reader, ..)| reader)
    }

    /// Makes the workspace in a folder that has none, once all of the backup has proved sound. It has no segments yet.
    pub fn restore(folder: &Path, input: Input, secret: BackupSecret) -> Result<Self, WorkspaceError> {
        if Self::exists(folder) {
            return Err(WorkspaceError::Exists(folder.to_owned()));
        }
        let (mut reader, master, keyring) = BackupReader::open(input, |keyring| match secret {
            BackupSecret::Passphrase(passphrase) => Ok((keyring.open(passphrase)?, keyring)),
            BackupSecret::Recovery { key, new_passphrase } => {
                let master =
                    keyring.recover(&RecoveryKey::parse(key).map_err(|_| WorkspaceError::WrongRecoveryKey)?)?;
                keyring.with_passphrase(&master, new_passphrase).map(|keyring| (master, keyring))
            }
        })?;
        make_private_folder(folder)?;
        let unwritten = |error| WorkspaceError::Io(folder.to_owned(), error);
        let draft = tempfile::tempdir_in(folder).map_err(unwritten)?;
        Catalog::create(draft.path())?;
        let catalog = Catalog::open(draft.path())?;
        loop {
            match reader.piece()? {
                (Piece::Records, rows) => {
                    catalog.load(&serde_json::from_slice::<Vec<_>>(&rows).map_err(|_| damaged())?)?
                }
                (Piece::End, _) => break,
                _ => {}
            }
        }
        catalog.transact(&master, TransactionBehavior::Immediate, |catalog| catalog.mark_restored(reader.at))?;
        catalog.flush()?;
        drop(catalog);
        std::fs::rename(Catalog::path(draft.path()), Catalog::path(folder)).map_err(unwritten)?;
        keyring.write(folder, false)?;
        Self::with_key(folder, master)
    }
}
