//! Objects in an S3-compatible bucket.

use std::io::{self, Read, Seek};
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::Utc;
use futures::{StreamExt, TryStreamExt, stream};
use object_store::aws::AmazonS3Builder;
use object_store::client::SpawnedReqwestConnector;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{
    BackoffConfig, Certificate, ClientOptions, Error, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode, PutPayload,
    RetryConfig, UpdateVersion,
};
use serde::Deserialize;
use tempfile::NamedTempFile;

use super::cache::Cache;
use super::cached::Cached;
use super::{Depot, Listed, Source, Whole, marker};
use crate::threads::Threads;
use crate::{Settings, Size};

/// S3 takes parts of 5 MiB or more, and some servers only parts of one size.
const PART_BYTES: u64 = 8 << 20;
const PARTS_AT_ONCE: usize = 4;
const DEFAULT_CACHE: u64 = 10 << 30;
/// Throttling, server errors and lost connections are retried for about this long, with growing, random pauses.
const PATIENCE: Duration = Duration::from_secs(25);
const RETRIES: usize = 100;
/// Short enough that a request which stalls is tried again.
const REQUEST_TIME: Duration = Duration::from_secs(10);
/// For a part, while others share the link.
const UPLOAD_TIME: Duration = Duration::from_secs(5 * 60);

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BucketSettings {
    /// `s3://BUCKET/PREFIX`
    pub url: String,
    pub endpoint: Option<String>,
    pub region: Option<String>,
    pub access_key_id: Option<String>,
    pub secret_access_key: Option<String>,
    pub session_token: Option<String>,
    #[serde(default)]
    pub instance_metadata: bool,
    pub cache: Option<Size>,
}

pub(super) struct Bucket {
    cached: Cached,
    uploads: Arc<dyn ObjectStore>,
    conditional: Conditional,
    id: String,
    /// Its own, so that busy queries hold up no transfer, and waiting for one takes no thread that it needs.
    threads: Threads,
}

/// Writes on a condition. The library would retry a server's "not implemented" until its patience ran out, so the first
/// try is by a client that retries nothing.
struct Conditional {
    once: Arc<dyn ObjectStore>,
    patient: Arc<dyn ObjectStore>,
}

impl BucketSettings {
    fn client(
        &self,
        authority: Option<&[u8]>,
        threads: &Threads,
        timeout: Duration,
        max_retries: usize,
    ) -> io::Result<Arc<dyn ObjectStore>> {
        // The library panics on what cannot go in a URL or a header.
        let texts = [&self.region, &self.access_key_id, &self.session_token].into_iter().flatten().chain([&self.url]);
        if !texts.flat_map(|text| text.bytes()).all(|byte| byte.is_ascii_graphic() && !b"<>\"`^{}|\\".contains(&byte)) {
            return Err(io::Error::other(
                "its url, region, key or token has a space or another character that it cannot have",
            ));
        }
        let place = self.url.strip_prefix("s3://").map(|place| place.split_once('/').unwrap_or((place, "")));
        let (name, prefix) = place
            .filter(|(name, _)| !name.is_empty())
            .ok_or_else(|| io::Error::other("write its url as s3://BUCKET/PREFIX"))?;
        let is_plain = self.endpoint.as_ref().is_some_and(|endpoint| endpoint.starts_with("http://"));
        let mut options = ClientOptions::new().with_allow_http(is_plain).with_timeout(timeout);
        for certificate in authority.map(Certificate::from_pem_bundle).transpose()?.unwrap_or_default() {
            options = options.with_root_certificate(certificate);
        }
        let backoff = BackoffConfig { max_backoff: PATIENCE / 4, ..BackoffConfig::default() };
        let mut builder = AmazonS3Builder::new()
            .with_bucket_name(name)
            .with_client_options(options)
            .with_retry(RetryConfig { backoff, max_retries, retry_timeout: PATIENCE })
            .with_http_connector(SpawnedReqwestConnector::new(threads.handle.clone()));
        builder = match (&self.access_key_id, &self.secret_access_key, self.instance_metadata) {
            (Some(id), Some(secret), false) => builder.with_access_key_id(id).with_secret_access_key(secret),
            // With no key, the library asks the instance's metadata service.
            (None, None, true) => builder,
            _ => {
                return Err(io::Error::other(
                    "give either access_key_id and secret_access_key, or instance_metadata = true",
                ));
            }
        };
        if let Some(endpoint) = &self.endpoint {
            let is_url = reqwest::Url::parse(endpoint).is_ok_and(|url| ["http", "https"].contains(&url.scheme()));
            if !is_url {
                return Err(io::Error::other("write its endpoint as https://HOST:PORT"));
            }
            builder = builder.with_endpoint(endpoint);
        }
        builder = self.region.iter().fold(builder, AmazonS3Builder::with_region);
        builder = self.session_token.iter().fold(builder, AmazonS3Builder::with_token);
        // As it is written: a plain conversion would escape such characters as ~.
        let prefix =
            Path::parse(prefix).map_err(|_| io::Error::other("its prefix has an empty part, or one of dots"))?;
        Ok(Arc::new(PrefixStore::new(builder.build()?, prefix)))
    }
}

/// The library gives a status that it has no name for only in its message.
fn lacks_conditions(error: &Error) -> bool {
    error.to_string().contains("501 Not Implemented")
}

impl Conditional {
    /// False if the condition fails. A server that has no conditions is written to all the same.
    async fn put(&self, path: &Path, bytes: PutPayload, mode: PutMode) -> Result<bool, Error> {
        let outcome = match self.once.put_opts(path, bytes.clone(), mode.clone().into()).await {
            Err(error @ Error::Generic { .. }) if !lacks_conditions(&error) => {
                self.patient.put_opts(path, bytes.clone(), mode.into()).await
            }
            outcome => outcome,
        };
        match outcome {
            Err(error) if lacks_conditions(&error) => self.patient.put(path, bytes).await.map(|_| true),
            Err(Error::AlreadyExists { .. } | Error::Precondition { .. }) => Ok(false),
            outcome => outcome.map(|_| true),
        }
    }
}

/// Reads the marker, or makes it on a first start. `known` is the one that this worker has used before.
async fn marked(store: &dyn ObjectStore, conditional: &Conditional, known: Option<&str>) -> io::Result<String> {
    let path = Path::from(marker::NAME);
    let read = async || store.get(&path).await?.bytes().await;
    let bytes = match read().await {
        Err(Error::NotFound { .. }) => {
            // Another worker may have been first.
            conditional.put(&path, marker::new(known)?.into(), PutMode::Create).await?;
            read().await?
        }
        read => read?,
    };
    marker::id(&bytes, known)
}

async fn upload(store: &dyn ObjectStore, mut file: &std::fs::File, path: &Path) -> io::Result<()> {
    let parts = file.metadata()?.len().div_ceil(PART_BYTES);
    file.rewind()?;
    let next = || {
        let mut part = Vec::new();
        file.take(PART_BYTES).read_to_end(&mut part).map(|_| part)
    };
    if parts <= 1 {
        return Ok(store.put(path, next()?.into()).await.map(drop)?);
    }
    let mut upload = store.put_multipart(path).await?;
    let sending = stream::iter(0..parts).map(|_| {
        let sent = next().map(|part| upload.put_part(part.into()));
        async { io::Result::Ok(sent?.await?) }
    });
    let outcome = match sending.buffer_unordered(PARTS_AT_ONCE).try_collect().await {
        Ok(()) => upload.complete().await.map(drop).map_err(io::Error::from),
        failed => failed,
    };
    if outcome.is_err() {
        // Its parts would be kept, and charged for.
        let _ = upload.abort().await;
    }
    outcome
}

impl Bucket {
    pub(super) fn open(bucket: &BucketSettings, settings: &Settings, known: Option<&str>) -> io::Result<Self> {
        let open = || {
            let threads = Threads::for_transfers()?;
            let authority = settings.authority()?;
            let client = |timeout, retries| bucket.client(authority.as_deref(), &threads, timeout, retries);
            let (store, uploads) = (client(REQUEST_TIME, RETRIES)?, client(UPLOAD_TIME, RETRIES)?);
            let conditional = Conditional { once: client(REQUEST_TIME, 0)?, patient: Arc::clone(&store) };
            let id = threads.handle.block_on(marked(&store, &conditional, known))?;
            let cache = Cache::open(settings.data.join("cache"), bucket.cache.map_or(DEFAULT_CACHE, |size| size.0));
            io::Result::Ok(Self { cached: Cached::new(store, cache), uploads, conditional, id, threads })
        };
        open().map_err(|error| io::Error::other(format!("cannot use the bucket {}: {error}", bucket.url)))
    }

    fn original(&self) -> &dyn ObjectStore {
        self.cached.original()
    }

    /// Waits for a read. `None` if there is no such object.
    fn found<T>(&self, read: impl Future<Output = Result<T, Error>>) -> io::Result<Option<T>> {
        match self.threads.handle.block_on(read) {
            Err(Error::NotFound { .. }) => Ok(None),
            read => Ok(Some(read?)),
        }
    }
}

impl Depot for Bucket {
    fn keep(&self, draft: NamedTempFile, path: &str) -> io::Result<()> {
        let is_small = draft.as_file().metadata()?.len() < 1 << 20;
        let store = if is_small { self.original() } else { &self.uploads };
        let outcome = self.threads.handle.block_on(upload(store, draft.as_file(), &path.into()));
        self.cached.forget(&path.into());
        outcome
    }

    fn replace(&self, draft: NamedTempFile, path: &str, seen: Option<&Whole>) -> io::Result<bool> {
        let mode = match seen.map(|seen| seen.tag.clone()) {
            None => PutMode::Create,
            Some(None) => PutMode::Overwrite,
            Some(e_tag) => PutMode::Update(UpdateVersion { e_tag, version: None }),
        };
        let (path, bytes) = (Path::from(path), std::fs::read(draft.path())?);
        let outcome = self.threads.handle.block_on(self.conditional.put(&path, bytes.into(), mode));
        self.cached.forget(&path);
        Ok(outcome?)
    }

    fn read(&self, path: &str, range: Range<u64>, source: Source) -> io::Result<Option<Vec<u8>>> {
        let path = Path::from(path);
        self.found(async {
            let store = if source == Source::Original { self.original() } else { &self.cached };
            // S3 refuses a range that begins at the end.
            let range = range.start..range.end.min(store.head(&path).await?.size);
            if range.is_empty() { Ok(Vec::new()) } else { store.get_range(&path, range).await.map(Vec::from) }
        })
    }

    fn read_whole(&self, path: &str) -> io::Result<Option<Whole>> {
        self.found(async {
            let object = self.original().get(&path.into()).await?;
            let tag = object.meta.e_tag.clone();
            Ok(Whole { bytes: object.bytes().await?.into(), tag })
        })
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        // It goes as a POST, which the library does not retry after a stall or a reset.
        let began = Instant::now();
        let outcome = loop {
            match self.threads.handle.block_on(self.original().delete(&path.into())) {
                Err(Error::Generic { .. }) if began.elapsed() < PATIENCE => std::thread::sleep(PATIENCE / 10),
                outcome => break outcome,
            }
        };
        self.cached.forget(&path.into());
        super::unless_gone(outcome.map_err(io::Error::from))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<Listed>> {
        let listed = |object: ObjectMeta| {
            let mut parts = object.location.as_ref().rsplit('/').map(str::to_owned);
            let age = (Utc::now() - object.last_modified).num_seconds().max(0) as u64;
            Some(Listed { name: parts.next()?, table: parts.next()?, bytes: object.size, age })
        };
        let objects: Vec<_> = self.threads.handle.block_on(self.original().list(Some(&folder.into())).try_collect())?;
        Ok(objects.into_iter().filter_map(listed).collect())
    }

    fn store(&self, folder: &str) -> Arc<dyn ObjectStore> {
        Arc::new(PrefixStore::new(self.cached.clone(), folder))
    }

    fn forget(&self, path: &str) {
        self.cached.forget(&path.into());
    }

    fn id(&self) -> Option<String> {
        Some(self.id.clone())
    }

    fn traffic(&self) -> [u64; 2] {
        self.cached.traffic()
    }
}
