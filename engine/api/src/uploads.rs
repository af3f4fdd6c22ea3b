//! Files that come from a browser. They are held sealed, so that no plaintext copy reaches the disk.

use std::sync::Arc;

use bytes::Bytes;
use hadal_crypto::SealedFile;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::failure::blocking;
use crate::{Engine, Failure, FailureKind};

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
                .session()?
                .uploads
                .get(id)
                .map(|upload| hadal_import::Source::sealed(upload.name.clone(), Arc::clone(&upload.file))),
        }
    }
}

fn unheld(name: &str, error: &std::io::Error) -> Failure {
    Failure::new(FailureKind::File, format!("cannot hold {name} in the workspace's folder: {error}"))
}

impl Engine {
    pub async fn begin_upload(&self, file_name: String) -> Result<String, Failure> {
        let session = self.session()?;
        let file =
            SealedFile::create_in(&session.client.workspace().scratch()).map_err(|error| unheld(&file_name, &error))?;
        Ok(session.uploads.add(Arc::new(Upload { name: file_name, file: Arc::new(file) })))
    }

    pub async fn append_upload(&self, id: String, bytes: Bytes) -> Result<(), Failure> {
        let upload = self.session()?.uploads.get(&id)?;
        let append = move |chunk: &[u8]| {
            upload.file.append(chunk.to_vec()).map(drop).map_err(|error| unheld(&upload.name, &error))
        };
        blocking(move || bytes.chunks(CHUNK_BYTES).try_for_each(append)).await
    }

    pub async fn discard_upload(&self, id: String) -> Result<(), Failure> {
        self.session()?.uploads.remove(&id);
        Ok(())
    }
}
