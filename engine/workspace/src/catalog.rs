//! `catalog.sqlite`. A record's kind is in the clear; its name is hashed under a key, and its content is sealed.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use hadal_crypto::{MasterKey, Sealed};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zeroize::Zeroizing;

use crate::WorkspaceError;

/// The version of the schema, and of the records in it.
pub(crate) const FORMAT: i64 = 1;
const ROWS_AT_ONCE: usize = 1000;

/// A record as it is stored: its kind, its slot and its content.
pub(crate) type Row = (String, Sealed, Sealed);

pub trait Record: Serialize + DeserializeOwned {
    const KIND: &str;

    /// Unique within its kind, whatever its letter case.
    fn name(&self) -> String;
}

macro_rules! record {
    ($record:ty, $kind:literal, $name:expr) => {
        impl $crate::Record for $record {
            const KIND: &str = $kind;

            fn name(&self) -> String {
                ($name as fn(&Self) -> String)(self)
            }
        }
    };
}

pub(crate) use record;

pub(crate) struct Catalog {
    path: PathBuf,
    connection: Mutex<Connection>,
}

pub struct Transaction<'a> {
    sql: &'a Connection,
    master: &'a MasterKey,
    path: &'a Path,
}

impl Catalog {
    pub(crate) fn path(folder: &Path) -> PathBuf {
        folder.join("catalog.sqlite")
    }

    pub(crate) fn create(folder: &Path) -> Result<(), WorkspaceError> {
        Ok(Connection::open(Self::path(folder))?.execute_batch(&format!(
            "PRAGMA journal_mode = WAL;
             CREATE TABLE IF NOT EXISTS records (kind TEXT, slot BLOB, sealed BLOB NOT NULL, PRIMARY KEY (kind, slot));
             PRAGMA user_version = {FORMAT}"
        ))?)
    }

    /// One that is missing or empty has lost every table's key, and must not pass for a new one.
    pub(crate) fn open(folder: &Path) -> Result<Self, WorkspaceError> {
        let path = Self::path(folder);
        if !path.exists() {
            return Err(WorkspaceError::Missing(path));
        }
        let connection = Connection::open(&path)?;
        connection.busy_timeout(Duration::from_secs(30))?;
        connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")?;
        match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
            0 => return Err(WorkspaceError::Damaged(path)),
            FORMAT => {}
            _ => return Err(WorkspaceError::TooNew(path)),
        }
        Ok(Self { path, connection: Mutex::new(connection) })
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn flush(&self) -> Result<(), WorkspaceError> {
        Ok(self.connection().query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?)
    }

    /// Gives `take` every record as of one moment, still sealed.
    pub(crate) fn dump(&self, mut take: impl FnMut(&[Row]) -> io::Result<()>) -> io::Result<()> {
        let connection = self.connection();
        let mut statement =
            connection.prepare("SELECT kind, slot, sealed FROM records ORDER BY rowid").map_err(io::Error::other)?;
        let mut rows = statement
            .query_map([], |row| Ok((row.get(0)?, Sealed(row.get(1)?), Sealed(row.get(2)?))))
            .map_err(io::Error::other)?;
        loop {
            let some: Vec<Row> =
                rows.by_ref().take(ROWS_AT_ONCE).collect::<Result<_, _>>().map_err(io::Error::other)?;
            take(&some)?;
            if some.len() < ROWS_AT_ONCE {
                return Ok(());
            }
        }
    }

    pub(crate) fn load(&self, rows: &[Row]) -> Result<(), WorkspaceError> {
        let mut connection = self.connection();
        let transaction = connection.transaction()?;
        for (kind, slot, sealed) in rows {
            transaction.execute("INSERT INTO records VALUES (?, ?, ?)", (kind, &slot.0, &sealed.0))?;
        }
        Ok(transaction.commit()?)
    }

    pub(crate) fn transact<T, E: From<WorkspaceError>>(
        &self,
        master: &MasterKey,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Transaction) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut connection = self.connection();
        let transaction = connection.transaction_with_behavior(behavior).map_err(WorkspaceError::from)?;
        let outcome = work(&Transaction { sql: &transaction, master, path: &self.path })?;
        transaction.commit().map_err(WorkspaceError::from)?;
        Ok(outcome)
    }
}

fn context<R: Record>(slot: &[u8]) -> Vec<u8> {
    [R::KIND.as_bytes(), slot].concat()
}

impl Transaction<'_> {
    fn slot<R: Record>(&self, name: &str) -> Vec<u8> {
        self.master.slot(format!("{}/{}", R::KIND, name.to_lowercase()).as_bytes())
    }

    fn open<R: Record>(&self, slot: &[u8], sealed: Vec<u8>) -> Result<R, WorkspaceError> {
        let json = self.master.open_record(&context::<R>(slot), &Sealed(sealed)).ok();
        json.and_then(|json| serde_json::from_slice(&json).ok())
            .ok_or_else(|| WorkspaceError::Damaged(self.path.to_owned()))
    }

    pub fn get<R: Record>(&self, name: &str) -> Result<Option<R>, WorkspaceError> {
        let slot = self.slot::<R>(name);
        let sealed =
            self.sql.query_row("SELECT sealed FROM records WHERE kind = ? AND slot = ?", (R::KIND, &slot), |row| {
                row.get(0)
            });
        sealed.optional()?.map(|sealed| self.open(&slot, sealed)).transpose()
    }

    /// In the order in which they were first put.
    pub fn all<R: Record>(&self) -> Result<Vec<R>, WorkspaceError> {
        let mut statement = self.sql.prepare("SELECT slot, sealed FROM records WHERE kind = ? ORDER BY rowid")?;
        let rows = statement.query_map([R::KIND], |row| Ok((row.get::<_, Vec<u8>>(0)?, row.get(1)?)))?;
        rows.map(|row| row.map_err(Into::into).and_then(|(slot, sealed)| self.open(&slot, sealed))).collect()
    }

    pub(crate) fn count<R: Record>(&self) -> Result<u64, WorkspaceError> {
        Ok(self.sql.query_row("SELECT COUNT(*) FROM records WHERE kind = ?", [R::KIND], |row| row.get::<_, i64>(0))?
            as u64)
    }

    pub fn put<R: Record>(&self, record: &R) -> Result<(), WorkspaceError> {
        let slot = self.slot::<R>(&record.name());
        let json = Zeroizing::new(serde_json::to_vec(record).expect("a record is plain data"));
        let sealed = self.master.seal_record(&context::<R>(&slot), &json);
        self.sql.execute(
            "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET sealed = excluded.sealed",
            (R::KIND, slot, sealed.0),
        )?;
        Ok(())
    }

    pub fn remove<R: Record>(&self, name: &str) -> Result<(), WorkspaceError> {
        self.sql.execute("DELETE FROM records WHERE kind = ? AND slot = ?", (R::KIND, self.slot::<R>(name)))?;
        Ok(())
    }

    pub fn keep_latest<R: Record>(&self, count: u32) -> Result<(), WorkspaceError> {
        self.sql.execute(
            "DELETE FROM records WHERE rowid IN (SELECT rowid FROM records WHERE kind = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
            (R::KIND, count),
        )?;
        Ok(())
    }
}
