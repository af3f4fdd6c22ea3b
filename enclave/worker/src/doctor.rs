//! `hadal-worker doctor`: each thing that a server needs, in the order in which it is needed.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use hadal_attest::{Attester, Device, Hardware};
use hadal_crypto::Identity;
use hadal_protocol::Verdict::{self, Failed, Passed, Skipped, Warning};
use hadal_protocol::{ChannelError, Finding, LEVEL, RELEASE, WorkerUrl};
use tokio::net::TcpListener;

use crate::collateral::{Pccs, Validity};
use crate::{Settings, storage};

const CLOCK_SLACK_SECONDS: i64 = 5 * 60;
const AESM_SOCKET: &str = "var/run/aesmd/aesm.socket";

/// It runs on the host, outside Gramine.
pub struct Doctor {
    pub settings: Arc<Settings>,
    pub collateral: PathBuf,
    /// The file system's.
    pub root: PathBuf,
    /// The server is not meant to have an enclave.
    pub is_ordinary: bool,
}

type Said = (Verdict, String);

fn said(verdict: Verdict, text: &str) -> Said {
    (verdict, text.to_owned())
}

impl Doctor {
    /// Reports each finding as it is made. Returns false at the first failure.
    pub async fn examine(&self, mut report: impl FnMut(Finding)) -> bool {
        let mut step = |name: &str, (verdict, text): Said| {
            report(verdict.on(name, text));
            verdict != Failed
        };
        let (hardware, processor) = self.processor();
        let mut elsewhere = None;
        let is_able = step("processor", processor)
            && match hardware {
                None => true,
                Some(hardware) => {
                    step("devices", self.devices(hardware))
                        && step("quoting service", self.quoting(hardware))
                        && step("collateral", self.collateral(hardware, &mut elsewhere).await)
                }
            };
        is_able
            && step("clock", self.clock(elsewhere))
            && step("storage", self.storage().await)
            && step("reachability", self.reachability().await)
            && step("versions", self.versions(hardware))
    }

    fn text(&self, file: &str) -> String {
        fs::read_to_string(self.root.join(file)).unwrap_or_default()
    }

    fn processor(&self) -> (Option<Hardware>, Said) {
        let about = self.text("proc/cpuinfo");
        let flags = about.lines().find(|line| line.starts_with("flags")).unwrap_or_default();
        let has = |flag: &str| flags.split_whitespace().any(|own| own == flag);
        let without = match () {
            _ if matches!(self.settings.attester, Attester::Simulated) => said(
                Warning,
                "the enclave is simulated: whoever controls this machine can read everything that is queried here",
            ),
            _ if self.is_ordinary => said(Skipped, "an ordinary server, for the protections ciphertext and shares"),
            _ if has("tdx_guest") => return (Some(Hardware::Tdx), said(Passed, "this is a TDX trust domain")),
            _ if has("sgx_lc") => {
                return (Some(Hardware::Sgx), said(Passed, "it has SGX, with flexible launch control"));
            }
            _ if has("sgx") => said(
                Failed,
                "it has SGX without flexible launch control, which DCAP needs. Enable that in the BIOS, or use a later processor",
            ),
            _ => said(
                Failed,
                "it has neither SGX nor TDX. Enable SGX in the BIOS, or choose a kind of machine that has one. For a server that only holds ciphertext or shares, add --ordinary",
            ),
        };
        (None, without)
    }

    fn devices(&self, hardware: Hardware) -> Said {
        if hardware == Hardware::Tdx {
            return match self.root.join(Device::TSM).is_dir() {
                true => said(Passed, "configfs-tsm is mounted"),
                false => (
                    Failed,
                    format!(
                        "there is no /{}. With Linux 6.7 or later, run `modprobe tdx_guest` and mount configfs",
                        Device::TSM
                    ),
                ),
            };
        }
        match File::options().read(true).write(true).open(self.root.join("dev/sgx_enclave")) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                said(Failed, "this user may not open /dev/sgx_enclave. Add it to the group sgx")
            }
            Ok(_) if self.root.join("dev/sgx_provision").exists() => {
                said(Passed, "/dev/sgx_enclave opens, and /dev/sgx_provision is there")
            }
            _ => said(
                Failed,
                "/dev/sgx_enclave or /dev/sgx_provision is missing. Use Linux 5.11 or later, and pass both to a container",
            ),
        }
    }

    fn quoting(&self, hardware: Hardware) -> Said {
        match (hardware, &self.settings.attester) {
            (Hardware::Sgx, _) if answers(&self.root.join(AESM_SOCKET)) => said(Passed, "aesmd answers"),
            (Hardware::Sgx, _) => (
                Failed,
                format!(
                    "nothing answers at /{AESM_SOCKET}. Install sgx-aesm-service and its ECDSA plugin, and run `systemctl start aesmd`"
                ),
            ),
            (Hardware::Tdx, Attester::Hardware(device)) => match device.quote(&[0; 64]) {
                Ok(_) => said(Passed, "it made a quote"),
                Err(error) => (Failed, error.to_string()),
            },
            (Hardware::Tdx, _) => {
                (Failed, format!("this user cannot make a report in /{}. Let it write there", Device::TSM))
            }
        }
    }

    /// `elsewhere` gets the time at the PCCS.
    async fn collateral(&self, hardware: Hardware, elsewhere: &mut Option<DateTime<Utc>>) -> Said {
        let (file, stored) = (self.collateral.display(), Validity::in_file(&self.collateral));
        let reached = match Pccs::of(&self.settings) {
            Ok(Some(pccs)) => Some(pccs.reach(hardware).await),
            other => other.err().map(Err),
        };
        match (reached, stored) {
            (Some(Ok(time)), _) => {
                *elsewhere = time;
                said(Passed, "the PCCS answers. The worker fetches this machine's collateral when it starts")
            }
            (Some(Err(error)), stored) => {
                let verdict = if stored.is_ok_and(|stored| stored.until > Utc::now()) { Warning } else { Failed };
                (
                    verdict,
                    format!(
                        "the PCCS does not answer ({error}). Check its URL, and if it signs its own certificate give that as ca_file"
                    ),
                )
            }
            (None, Ok(stored)) if stored.until > Utc::now() => (Passed, format!("{file} holds until {}", stored.until)),
            (None, Ok(stored)) => (
                Failed,
                format!(
                    "{file} expired at {}. Check the clock, then give the worker a PCCS (pccs) or replace the file",
                    stored.until
                ),
            ),
            (None, Err(error)) => (
                Failed,
                format!("cannot read {file} ({error}). Give the worker a PCCS (pccs), from which it fetches that"),
            ),
        }
    }

    fn clock(&self, elsewhere: Option<DateTime<Utc>>) -> Said {
        let (now, remedy) = (Utc::now(), "Set it, as with `timedatectl set-ntp true`");
        match (elsewhere.map(|there| (now - there).num_seconds().abs()), Validity::in_file(&self.collateral)) {
            (Some(..=CLOCK_SLACK_SECONDS), _) => said(Passed, "it agrees with the PCCS's"),
            (Some(apart), _) => (Failed, format!("it is {} minutes from the PCCS's. {remedy}", apart / 60)),
            (None, Ok(stored)) if stored.from > now => {
                (Failed, format!("it says {now}, which is before the collateral was issued. {remedy}"))
            }
            _ => {
                said(Skipped, "there is no PCCS to compare it with. `hadal site check` compares it with the analyst's")
            }
        }
    }

    async fn storage(&self) -> Said {
        let settings = Arc::clone(&self.settings);
        let probed = tokio::task::spawn_blocking(move || try_storage(&settings));
        probed.await.unwrap_or_else(|error| (Failed, error.to_string()))
    }

    async fn reachability(&self) -> Said {
        let listen = &self.settings.listen;
        if let Some(monitor) = &self.settings.monitor
            && let Err(error) = TcpListener::bind(monitor).await
            && !self.is_running().await
        {
            return (Failed, format!("cannot listen on {monitor} ({error}). Give monitor a free HOST:PORT"));
        }
        let bound = TcpListener::bind(listen).await.and_then(|listener| listener.local_addr());
        match bound {
            Ok(_) if self.settings.access.allow.is_empty() => {
                said(Warning, "its allow-list is empty. Add what `hadal identity` prints for each workspace")
            }
            Ok(address) if address.ip().is_loopback() => {
                (Warning, format!("only this machine can reach {listen}. For others, listen on 0.0.0.0"))
            }
            Ok(_) => (Passed, format!("it can listen on {listen}. A firewall in between shows in `hadal site check`")),
            Err(error) if error.kind() == ErrorKind::AddrInUse && self.is_running().await => {
                (Passed, format!("this worker is running at {listen}"))
            }
            Err(error) => (
                Failed,
                format!("cannot listen on {listen} ({error}). Choose a free port, at an address of this machine"),
            ),
        }
    }

    async fn is_running(&self) -> bool {
        let data = &self.settings.data;
        let Some(Ok(identity)) = data.join("identity").exists().then(|| storage::identity(data)) else { return false };
        let (url, stranger) =
            (WorkerUrl { address: self.settings.listen.clone(), fingerprint: identity.public() }, Identity::generate());
        // Only a worker that has proved its identity gets as far as refusing.
        let reached = tokio::time::timeout(Duration::from_secs(5), hadal_protocol::connect(&url, &stranger)).await;
        matches!(reached, Ok(Err(ChannelError::NotAllowed)))
    }

    fn versions(&self, hardware: Option<Hardware>) -> Said {
        let has_gramine =
            || ["usr/bin", "usr/local/bin"].iter().any(|folder| self.root.join(folder).join("gramine-sgx").exists());
        match hardware {
            Some(Hardware::Sgx) if !has_gramine() => {
                said(Failed, "gramine-sgx is not installed. Install the version that the enclave was signed with")
            }
            _ => (Passed, format!("hadal-worker {RELEASE}, protocol {LEVEL}")),
        }
    }
}

/// Blocks.
fn try_storage(settings: &Settings) -> Said {
    // The folder is left for the worker to make, as the user that it runs as.
    let folder = settings.data.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    if let Err(error) = tempfile::NamedTempFile::new_in(folder).and_then(|file| fs::write(file.path(), [0; 4096])) {
        let remedy = "Run this as the worker's user, and give that user the folder";
        return (Failed, format!("cannot write in {} ({error}). {remedy}", folder.display()));
    }
    let log = settings.log.as_ref().and_then(|log| log.parent());
    if let Some(folder) = log.filter(|folder| **folder != settings.data && !folder.as_os_str().is_empty())
        && !folder.is_dir()
    {
        return (Failed, format!("the log's folder {} does not exist. Make it", folder.display()));
    }
    let (depot, writable) = (storage::depot(settings), |folder: &Path| format!("it can write in {}", folder.display()));
    match (&settings.shared_folder, &settings.bucket) {
        (Some(shared), _) => match depot.and_then(|depot| storage::probe(&*depot, shared)) {
            Ok(()) => (Passed, writable(shared)),
            Err(error) => (Failed, format!("{error}. Check that it is mounted, and this user's to write in")),
        },
        (None, Some(bucket)) => {
            let has_conditions = depot.and_then(|depot| {
                depot.list("probe")?;
                storage::probe(&*depot, folder)?;
                storage::refuses_stale_writes(&*depot, folder)
            });
            let usable = format!("it can list, write, read and remove objects in {}", bucket.url);
            match has_conditions {
                Ok(true) => (Passed, usable),
                Ok(false) => (
                    Warning,
                    format!("{usable}, which has no conditional writes. Use it for one worker, and not for a pool"),
                ),
                Err(error) => {
                    (Failed, format!("{error}. Check the bucket's endpoint, region and keys, and that it exists"))
                }
            }
        }
        (None, None) => depot.map_or_else(|error| (Failed, error.to_string()), |_| (Passed, writable(folder))),
    }
}

fn answers(socket: &Path) -> bool {
    #[cfg(unix)]
    return std::os::unix::net::UnixStream::connect(socket).is_ok();
    #[cfg(not(unix))]
    return socket.exists();
}
