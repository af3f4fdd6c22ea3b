//! Files that come from a browser or a pipe. They are held sealed, so that no plaintext copy reaches the disk.

use std::sync::Arc;

use bytes::Bytes;
use hadal_crypto::SealedFile;
use hadal_workspace::Workspace;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::failure::blocking;
use crate::{Engine, Failure, FailureKind, FileSet};

/// A read decrypts whole chunks, so they are kept small.
const CHUNK_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Source {
    Path { path: String },
    Upload { id: String },
}

pub(crate) struct Upload {
    name: String,
    file: Arc<SealedFile>,
}

impl Engine {
    pub(crate) fn open(&self, source: &Source) -> Result<hadal_import::Source, Failure> {
        match source {
            Source::Path { path } => {
                self.allow_path(Some(path))?;
                Ok(hadal_import::Source::open(path.as_ref())?)
            }
            Source::Upload { id } => self
                .uploads
                .get(id)
                .map(|upload| hadal_import::Source::sealed(upload.name.clone(), Arc::clone(&upload.file))),
        }
    }

    /// With each folder's files.
    pub(crate) fn open_all(&self, files: &FileSet) -> Result<Vec<hadal_import::Source>, Failure> {
        let open = |source: &Source| match source {
            Source::Path { path } => {
                self.allow_path(Some(path)).and_then(|()| Ok(hadal_import::Source::all_at(path.as_ref())?))
            }
            upload => Ok(vec![self.open(upload)?]),
        };
        Ok(files.sources.iter().map(open).collect::<Result<Vec<_>, _>>()?.concat())
    }
}

fn unheld(name: &str, error: &std::io::Error) -> Failure {
    Failure::new(FailureKind::File, format!("cannot hold {name} in the workspace's folder: {error}"))
}

impl Engine {
    pub async fn begin_upload(&self, file_name: String) -> Result<String, Failure> {
        let scratch = match Workspace::exists(&self.folder) {
            true => self.session()?.client.workspace().scratch(),
            false => std::env::temp_dir(),
        };
        let file = SealedFile::create_in(&scratch).map_err(|error| unheld(&file_name, &error))?;
        Ok(self.uploads.add(Arc::new(Upload { name: file_name, file: Arc::new(file) })))
    }

    pub async fn append_upload(&self, id: String, bytes: Bytes) -> Result<(), Failure> {
        let upload = self.uploads.get(&id)?;
        let append = move |chunk: &[u8]| {
            upload.file.append(chunk.to_vec()).map(drop).map_err(|error| unheld(&upload.name, &error))
        };
        blocking(move || bytes.chunks(CHUNK_BYTES).try_for_each(append)).await
    }

    pub async fn discard_upload(&self, id: String) -> Result<(), Failure> {
        self.uploads.remove(&id);
        Ok(())
    }
}
