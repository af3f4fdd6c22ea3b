//! What people write or import.

use std::sync::Arc;

use hadal_crypto::{Digest, SealedFile, Signed};
use hadal_import::{Extent, PolicyFile, Progress, ReadOptions, Source, survey};
use hadal_report::{ParameterKind, ReportParameter};
use serde_json::json;

use super::sites::stream;
use super::{SIGNER, Target, fixtures, text, visits};

pub const TARGETS: &[Target] = &[
    Target { name: "policies", run: policy, samples: || vec![POLICY.into()] },
    Target { name: "reports", run: report, samples: || fixtures("", ".report.toml") },
    Target { name: "receipts", run: receipt, samples: receipts },
    Target { name: "questions", run: question, samples: || QUERIES.map(Vec::from).into() },
    Target { name: "masks", run: mask, samples: || [QUERIES[0], QUERIES[1], MASKED].map(Vec::from).into() },
    Target { name: "parameters", run: parameter, samples: || PARAMETERS.map(Vec::from).into() },
    Target { name: "files", run: file, samples: files },
];

const POLICY: &str = "default_sensitivity = \"low\"\n[tables.visits]\nprimary_key = [\"a\"]\nrow_tier = 50\n[tables.visits.columns]\n\
    a = { type = \"decimal(9,2)\", range = [0, 100], required = true }\nb = { values = [\"x\", \"y\"], composite = [\"prefix(1)\"] }\nc.repeats = 3";
const QUERIES: [&str; 2] = [
    "SELECT b, SUM(a) AS n FROM visits WHERE c BETWEEN 1 AND 2 GROUP BY b ORDER BY n DESC LIMIT 3",
    "WITH x AS (SELECT a FROM visits) SELECT a FROM x UNION ALL SELECT c AS a FROM visits WHERE b IN ('y', 'z')",
];
const MASKED: &str = "SELECT a AS \"a = 'é'\" /* why */ FROM visits WHERE b = $b AND a > -1.5 -- end";
const PARAMETERS: [&str; 4] = ["2024-01-01..2024-03-31", "last 3 months", "this week", "+1.5e3"];

fn policy(input: &[u8]) -> Option<()> {
    let policy = PolicyFile::parse("policy", text(input)?).ok()?.policy_for("visits", &visits().policy).ok()?;
    hadal_import::validate(&policy).ok()?;
    hadal_shares_site::outline(&policy);
    (!hadal_import::write_policy(&[hadal_import::NamedPolicy { table: "visits".into(), policy }]).is_empty())
        .then_some(())
}

fn report(input: &[u8]) -> Option<()> {
    let definition = hadal_report::read_definition(text(input)?).ok()?;
    drop(hadal_report::write_definition(&definition));
    Some(())
}

fn receipts() -> Vec<Vec<u8>> {
    let disclosure = json!({"sites": [], "localFinish": [], "fetchBytes": null});
    let receipt = json!({"format": 1, "at": 0, "sql": "", "parameters": {}, "tables": [], "sites": [], "disclosure": disclosure, "result": Digest([0; 32])});
    vec![receipt.to_string().into()]
}

/// As a receipt's text, and as what an export's seal covers.
fn receipt(input: &[u8]) -> Option<()> {
    let verifier = hadal_attest::Verifier::intel();
    let seal = json!((SIGNER.public(), SIGNER.sign(Signed::Export, &Digest::of(input).0)));
    drop(hadal_report::verify(&[input, format!("<!--hadal-seal/1 {seal}-->\n").as_bytes()].concat(), &verifier));
    let (signature, signer) = (SIGNER.sign(Signed::Receipt, input), SIGNER.public());
    hadal_report::SignedReceipt { signature, signer, text: text(input)?.to_owned() }.verify(&verifier).ok().map(drop)
}

fn question(input: &[u8]) -> Option<()> {
    use hadal_builder::{Catalog, SqlColumn};
    let column =
        || SqlColumn { name: "hadal_value".into(), kind: hadal_builder::Kind::Number, origin: Default::default() };
    let is_aggregate = |name: &str| ["count", "sum", "avg", "min", "max"].contains(&name);
    let catalog = Catalog { tables: &[visits()], saved: &[], is_aggregate, describe: &|_| Ok(vec![column()]) };
    hadal_builder::open(text(input)?, &catalog).ok().map(drop)
}

fn mask(input: &[u8]) -> Option<()> {
    let (sql, high) = (text(input)?, ["a".to_owned()]);
    drop(hadal_report::mask_name(sql, &high));
    hadal_report::mask(sql, &high).ok().map(drop)
}

/// The default of one of a report's.
fn parameter(input: &[u8]) -> Option<()> {
    let default = text(input)?;
    let of =
        |kind| ReportParameter { name: "p".into(), label: String::new(), kind, from: None, default: default.into() };
    let all = [ParameterKind::Number, ParameterKind::DateRange].map(of);
    let bound = hadal_report::bind(&all, &Default::default(), "2024-02-29".parse().unwrap());
    (!bound.values.is_empty()).then_some(())
}

fn files() -> Vec<Vec<u8>> {
    let csv = "id;name;cost;day\n1;\"Zoë; \"\"Z\"\"\";1.234,50;31.12.2024 10:30\n2;;(3,00);2024-01-02\n";
    let lines = "{\"a\": 1, \"b\": {\"c\": [1.5e3, null]}}\n{\"a\": \"2024-01-01T00:00:00Z\"}\n";
    [vec![csv.into(), lines.into(), stream(), "a\tb\n$1,000\t12%\n".into()], fixtures("", ".xlsx")].concat()
}

pub fn file(input: &[u8]) -> Option<()> {
    let sealed = SealedFile::create_in(&std::env::temp_dir()).unwrap();
    input.chunks(1 << 16).for_each(|piece| drop(sealed.append(piece.to_vec())));
    let sources = [Source::sealed("file".into(), Arc::new(sealed))];
    let found = survey(&sources, &ReadOptions::default(), Extent::Whole, &Progress::default()).ok()?;
    hadal_import::suggest_sensitivities(&found);
    found.read(&found.policy(), &Progress::default(), |_| Ok(())).ok().map(drop)
}
