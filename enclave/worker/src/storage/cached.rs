//! A bucket as queries read it: in blocks, which are kept on the worker's disk just as they came.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use bytes::Bytes;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use hadal_crypto::Digest;
use object_store::path::Path;
use object_store::{
    CopyOptions, Error, GetOptions, GetResult, GetResultPayload, ListResult, MultipartUpload, ObjectMeta, ObjectStore,
    ObjectStoreExt, PutMultipartOptions, PutOptions, PutPayload, PutResult, Result,
};

use super::cache::Cache;
use crate::threads::held;

const BLOCK_BYTES: u64 = 1 << 20;
const BLOCKS_AT_ONCE: usize = 8;
/// For how long an object is taken to be as it was last seen.
const FRESH: Duration = Duration::from_secs(10);
const MAX_SEEN: usize = 1 << 16;

#[derive(Clone)]
pub(super) struct Cached(Arc<Inner>);

struct Inner {
    original: Arc<dyn ObjectStore>,
    cache: Cache,
    seen: Mutex<HashMap<Path, (ObjectMeta, Instant)>>,
    traffic: [AtomicU64; 2],
}

fn short(text: &str) -> String {
    hex::encode(&Digest::of(text.as_bytes()).0[..16])
}

fn read_only() -> Error {
    Error::NotSupported { source: "a query only reads".into() }
}

impl Cached {
    pub(super) fn new(original: Arc<dyn ObjectStore>, cache: Cache) -> Self {
        Self(Arc::new(Inner { original, cache, seen: Mutex::default(), traffic: Default::default() }))
    }

    pub(super) fn original(&self) -> &dyn ObjectStore {
        &self.0.original
    }

    pub(super) fn traffic(&self) -> [u64; 2] {
        self.0.traffic.each_ref().map(|bytes| bytes.load(Ordering::Relaxed))
    }

    /// Erased rows leave the cache with their segment.
    pub(super) fn forget(&self, path: &Path) {
        self.seen().remove(path);
        self.0.cache.remove_all(&short(path.as_ref()));
    }

    fn seen(&self) -> MutexGuard<'_, HashMap<Path, (ObjectMeta, Instant)>> {
        held(&self.0.seen)
    }

    fn see(&self, object: &ObjectMeta) {
        let mut seen = self.seen();
        if seen.len() >= MAX_SEEN {
            seen.clear();
        }
        seen.insert(object.location.clone(), (object.clone(), Instant::now()));
    }

    async fn object(&self, path: &Path) -> Result<ObjectMeta> {
        let known = self.seen().get(path).filter(|(_, at)| at.elapsed() < FRESH).map(|(object, _)| object.clone());
        match known {
            Some(object) => Ok(object),
            None => {
                // The library leaves the bucket's prefix in this one answer.
                let object = ObjectMeta { location: path.clone(), ..self.0.original.head(path).await? };
                self.see(&object);
                Ok(object)
            }
        }
    }

    /// The part of `range` that is in one block.
    async fn block(self, object: ObjectMeta, number: u64, range: Range<u64>) -> Result<Bytes> {
        let whole = number * BLOCK_BYTES..object.size.min((number + 1) * BLOCK_BYTES);
        // With its tag in the name, a segment that has been mended is fetched again.
        let tag = short(object.e_tag.as_deref().unwrap_or_default().trim_matches('"'));
        let name = format!("{}-{tag}-{number}", short(object.location.as_ref()));
        let is_whole = |bytes: &Bytes| bytes.len() as u64 == whole.end - whole.start;
        let (bytes, origin) = match self.0.cache.get(&name).filter(is_whole) {
            Some(bytes) => (bytes, 0),
            None => {
                let bytes = Some(self.0.original.get_range(&object.location, whole.clone()).await?).filter(is_whole);
                let bytes = bytes.ok_or_else(|| Error::Generic { store: "S3", source: "a short answer".into() })?;
                self.0.cache.put(&name, &bytes);
                (bytes, 1)
            }
        };
        self.0.traffic[origin].fetch_add(bytes.len() as u64, Ordering::Relaxed);
        let within = |at: u64| (at.clamp(whole.start, whole.end) - whole.start) as usize;
        Ok(bytes.slice(within(range.start)..within(range.end)))
    }
}

#[async_trait]
impl ObjectStore for Cached {
    async fn get_opts(&self, location: &Path, options: GetOptions) -> Result<GetResult> {
        let meta = self.object(location).await?;
        let range = match &options.range {
            _ if options.head => 0..0,
            Some(range) => {
                range.as_range(meta.size).map_err(|error| Error::Generic { store: "segment", source: error.into() })?
            }
            None => 0..meta.size,
        };
        let (store, object, wanted) = (self.clone(), meta.clone(), range.clone());
        let blocks = stream::iter(range.start / BLOCK_BYTES..range.end.div_ceil(BLOCK_BYTES))
            .map(move |number| store.clone().block(object.clone(), number, wanted.clone()));
        let payload = GetResultPayload::Stream(blocks.buffered(BLOCKS_AT_ONCE).boxed());
        Ok(GetResult { payload, meta, range, attributes: Default::default() })
    }

    fn list(&self, prefix: Option<&Path>) -> BoxStream<'static, Result<ObjectMeta>> {
        let store = self.clone();
        self.0.original.list(prefix).inspect_ok(move |object| store.see(object)).boxed()
    }

    async fn list_with_delimiter(&self, prefix: Option<&Path>) -> Result<ListResult> {
        self.0.original.list_with_delimiter(prefix).await
    }

    async fn put_opts(&self, _: &Path, _: PutPayload, _: PutOptions) -> Result<PutResult> {
        Err(read_only())
    }

    async fn put_multipart_opts(&self, _: &Path, _: PutMultipartOptions) -> Result<Box<dyn MultipartUpload>> {
        Err(read_only())
    }

    fn delete_stream(&self, paths: BoxStream<'static, Result<Path>>) -> BoxStream<'static, Result<Path>> {
        paths.map(|_| Err(read_only())).boxed()
    }

    async fn copy_opts(&self, _: &Path, _: &Path, _: CopyOptions) -> Result<()> {
        Err(read_only())
    }
}

impl fmt::Display for Cached {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the bucket")
    }
}

impl fmt::Debug for Cached {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
