//! A real S3 server, SeaweedFS, behind a proxy that records requests and can fail them.

use std::fs;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex, mpsc};

use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::{ObjectStoreExt, RetryConfig};
use serde_json::json;
use tempfile::TempDir;

use crate::http;
use crate::world::{eventually, wait};

pub const SECRET_KEY: &str = "a-secret-key-for-tests";

/// From a request's number and first line, to the status with which it fails.
type Fault = fn(usize, &str) -> Option<&'static str>;

#[derive(Default)]
pub struct Proxy {
    /// The first line of each request, and its body.
    pub requests: Vec<(String, Vec<u8>)>,
    pub fault: Option<Fault>,
    /// It answers as a server that has no conditional writes.
    pub lacks_conditions: bool,
    /// The next write of a manifest waits until this closes.
    delay: Option<mpsc::Receiver<()>>,
}

/// One test's own proxy. The bucket is shared, so each test needs prefixes of its own.
pub struct Seaweed {
    pub proxy: Arc<Mutex<Proxy>>,
    /// Straight to the bucket `tables`.
    pub bucket: AmazonS3,
    pub endpoint: String,
}

/// A new server refuses all but its first write for 15 seconds, and has no setting for that. So the tests share one.
static SERVER: LazyLock<Option<Server>> = LazyLock::new(|| {
    let program = std::env::var_os("HADAL_WEED").filter(|program| !program.is_empty())?;
    Some((0..5).find_map(|_| Server::try_start(&program)).expect("SeaweedFS keeps ending"))
});

struct Server {
    address: String,
    bucket: AmazonS3,
    child: Child,
    _folder: TempDir,
}

impl Server {
    /// `None` if it ends, as it does when another test has taken one of its ports.
    fn try_start(program: &std::ffi::OsStr) -> Option<Self> {
        let folder = TempDir::new().unwrap();
        let credentials = json!([{ "accessKey": "tester", "secretKey": SECRET_KEY }]);
        let users = json!({ "identities": [{ "name": "tester", "credentials": credentials, "actions": ["Admin"] }] });
        fs::write(folder.path().join("users.json"), users.to_string()).unwrap();
        let flags = [
            "s3.port",
            "s3.port.grpc",
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port",
            "filer.port.grpc",
        ];
        let ports = flags
            .map(|_| TcpListener::bind("127.0.0.1:0").unwrap())
            .map(|listener| listener.local_addr().unwrap().port());
        // A static is never dropped. The pipe closes however the tests end, and takes the server and its folder with it.
        let script = r#"exec 3<&0; (read line <&3; kill -9 $$; rm -rf "$0") & exec "$@""#;
        let child = Command::new("sh")
            .args(["-c", script])
            .arg(folder.path())
            .arg(program)
            .args(["server", "-dir=.", "-ip=127.0.0.1", "-s3", "-s3.config=users.json", "-s3.port.iceberg=0"])
            .args([
                "-master.telemetry=false",
                "-master.peers=none",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=32",
                "-volume.minFreeSpace=0",
            ])
            .args(["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"])
            .args(flags.iter().zip(ports).map(|(flag, port)| format!("-{flag}={port}")))
            .current_dir(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();

        let address = format!("127.0.0.1:{}", ports[0]);
        let bucket = AmazonS3Builder::new().with_endpoint(format!("http://{address}")).with_allow_http(true);
        let bucket = bucket.with_bucket_name("tables").with_access_key_id("tester").with_secret_access_key(SECRET_KEY);
        let bucket = bucket.with_retry(RetryConfig { max_retries: 3, ..RetryConfig::default() });
        let mut server = Self { address, bucket: bucket.build().unwrap(), child, _folder: folder };
        // An administrator's first write makes the bucket.
        for _ in 0..120 {
            let is_ready = wait(server.bucket.put(&"ready".into(), vec![0].into())).is_ok();
            if server.child.try_wait().unwrap().is_some() {
                break;
            } else if is_ready {
                return Some(server);
            }
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
        None
    }
}

impl Seaweed {
    /// `None` unless `HADAL_WEED` names the program, as `npm test` sees to where it can.
    pub fn start() -> Option<Self> {
        let Some(Server { address, bucket, .. }) = &*SERVER else {
            eprintln!("skipped: HADAL_WEED does not name SeaweedFS's program");
            return None;
        };
        let proxy = Arc::<Mutex<Proxy>>::default();
        let watching = Arc::clone(&proxy);
        let endpoint = http::serve(move |head, body| {
            let (line, mut proxy) = (head.lines().next().unwrap(), watching.lock().unwrap());
            proxy.requests.push((line.to_owned(), body.to_vec()));
            let failure = proxy.fault.and_then(|fault| fault(proxy.requests.len(), line));
            let is_write = line.starts_with("PUT");
            let is_unknown = proxy.lacks_conditions && is_write && head.to_lowercase().contains("\nif-");
            let failure = failure.or(is_unknown.then_some("501 Not Implemented"));
            let delay = proxy.delay.take_if(|_| is_write && failure.is_none() && line.contains("manifest.json"));
            drop(proxy);
            let _ = delay.map(|delay| delay.recv());
            failure.map_or_else(|| http::send(address, head, body), |status| http::reply(status, &[], &[]))
        });
        Some(Self { proxy, bucket: bucket.clone(), endpoint })
    }

    /// For a worker's configuration.
    pub fn section(&self, prefix: &str) -> String {
        let endpoint = &self.endpoint;
        format!(
            "[bucket]\nurl = \"s3://tables/{prefix}\"\nendpoint = \"http://{endpoint}\"\naccess_key_id = \"tester\"\nsecret_access_key = \"{SECRET_KEY}\"\n"
        )
    }

    /// The first lines of the requests since the last call.
    pub fn asked(&self) -> Vec<String> {
        self.proxy.lock().unwrap().requests.drain(..).map(|(line, _)| line).collect()
    }

    /// Runs `first` until it writes a manifest, then all of `second`, and only then lets that write through.
    pub fn overtake<T: Send>(&self, first: impl FnOnce() -> T + Send, second: impl FnOnce() -> T) -> [T; 2] {
        let (gate, delay) = mpsc::channel();
        self.proxy.lock().unwrap().delay = Some(delay);
        std::thread::scope(|scope| {
            let first = scope.spawn(first);
            eventually("a manifest is written", || first.is_finished() || self.proxy.lock().unwrap().delay.is_none());
            assert!(!first.is_finished(), "it wrote no manifest");
            let second = second();
            drop(gate);
            [first.join().unwrap(), second]
        })
    }

    pub fn fail(&self, fault: Option<Fault>) {
        self.proxy.lock().unwrap().fault = fault;
    }
}
