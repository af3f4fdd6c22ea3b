//! What a worker offers as proof. The samples are laid out as `test_platform.rs` has them, under a test root whose key
//! was not kept. They are files because the fuzzer is built with nothing that makes certificates.

use std::sync::LazyLock;

use hadal_attest::{Evidence, Hardware, Platform, SitePolicy, Verifier};

use super::{Target, text};

pub const TARGETS: &[Target] = &[
    Target { name: "evidence", run: evidence, samples: || SAMPLES.map(Vec::from).into() },
    Target { name: "quotes", run: quote, samples: || quoted().map(|(_, quote, _)| quote.into()).collect() },
    Target { name: "collateral", run: collateral, samples: || quoted().map(|(_, _, text)| text.into()).collect() },
];

const ROOT: &[u8] = include_bytes!("evidence/root.der");
const SAMPLES: [&str; 2] = [include_str!("evidence/sgx.json"), include_str!("evidence/tdx.json")];
const NOW: u64 = 1_800_000_000;

static SOUND: LazyLock<[Evidence; 2]> = LazyLock::new(|| SAMPLES.map(|json| serde_json::from_str(json).unwrap()));

fn quoted() -> impl Iterator<Item = (Hardware, &'static [u8], &'static str)> {
    SOUND.iter().filter_map(Evidence::quoted)
}

fn is_accepted(hardware: Hardware, quote: &[u8], collateral: &str) -> bool {
    let (quote, collateral) = (quote.to_vec(), collateral.to_owned());
    let evidence = match hardware {
        Hardware::Sgx => Evidence::Sgx { quote, collateral },
        Hardware::Tdx => Evidence::Tdx { quote, collateral },
    };
    let measurements = vec!["ab".repeat(32), format!("tdx{}", format!(":{}", "ab".repeat(48)).repeat(5))];
    let policy = SitePolicy { measurements, ..SitePolicy::default() }.normalized().unwrap();
    Verifier::with_root(ROOT.into()).appraise(&evidence, &policy, &[0; 64], NOW).is_ok()
}

fn evidence(input: &[u8]) -> Option<()> {
    let evidence: Evidence = serde_json::from_slice(input).ok()?;
    let (hardware, quote, collateral) = evidence.quoted()?;
    is_accepted(hardware, quote, collateral).then_some(())
}

fn quote(input: &[u8]) -> Option<()> {
    let accepted = quoted().filter(|(hardware, _, collateral)| is_accepted(*hardware, input, collateral)).count();
    Platform::of(input).filter(|_| accepted > 0).map(drop)
}

fn collateral(input: &[u8]) -> Option<()> {
    let collateral = text(input)?;
    quoted().any(|(hardware, quote, _)| is_accepted(hardware, quote, collateral)).then_some(())
}
