//! What administrators write.

use hadal_client::Restrictions;
use hadal_worker::Options;

use super::targets::{SIGNER, Target, text, visits};

pub const TARGETS: &[Target] = &[
    Target { name: "restrictions", run: restrictions, samples: || vec![RESTRICTIONS.into()] },
    Target { name: "configurations", run: configuration, samples: configurations },
];

const RESTRICTIONS: &str = "version = 1\ncontact = \"us\"\nsites = [\"local\"]\nprotections = [\"enclave\"]\n\
    accept_tcb = [\"OutOfDate\"]\nexports = [\"backups\"]\nleast_sensitivity = { \"*\" = \"low\", \"*a*\" = \"high\" }";

fn restrictions(input: &[u8]) -> Option<()> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let restrictions = Restrictions::read(&[file.path().into()]).ok()?;
    restrictions.lines();
    restrictions.check_policy(&visits().policy).ok()
}

fn configurations() -> Vec<Vec<u8>> {
    let full = format!(
        r#"version = 1
listen = "127.0.0.1:0"
data = "data"
allow = ["{0}"]
memory_limit = "512M"
threads = 2
queries = 4
quota = "1 GiB"
quotas = {{ "{0}" = "2T" }}
pool_rows = 1000
isolated_cache = "1M"
shared_folder = "data/shared"
collateral = "config/collateral.json"
bucket = {{ url = "s3://tables/hadal", region = "eu-west-1", cache = "50G" }}"#,
        SIGNER.public()
    );
    vec![full.into(), include_str!("../../../../enclave/worker/gramine/worker.toml").into()]
}

/// A worker's. Nothing that it names is opened, and as a simulated one it does not look for this machine's enclave.
fn configuration(input: &[u8]) -> Option<()> {
    Options::parse(&format!("simulate = true\n{}", text(input)?)).and_then(Options::settings).ok().map(drop)
}
