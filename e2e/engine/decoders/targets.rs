//! Each decoder, with what its receiver does next, and some valid inputs. `e2e/fuzz` builds this file too.

use std::sync::{Arc, LazyLock};

use super::arrow::array::{ArrayRef, Int64Array, RecordBatch, StringViewArray};
use hadal_agreement::{Call, Document, Entry, Envelope, Ledger, Message, Notices, Statement};
use hadal_circuit::{Builder, Circuit, Kind, Shape};
use hadal_crypto::{Digest, Identity, PublicIdentity, RecoveryKey, SealedFile, Signed};
use hadal_import::{Extent, PolicyFile, Progress, ReadOptions, Source, survey};
use hadal_oblivious_site::{AnswerBlock, Layout, ObliviousLeakage, Program, describe, estimate, spends};
use hadal_plan::*;
use hadal_protocol::{BatchDecoder, BatchEncoder, Fault, Reply, Request, SignedManifest, WorkerUrl};
use hadal_schemes::{elgamal, ids, paillier};
use hadal_shares_site::{Brief, SharesLeakage};
use hadal_workspace::Workspace;
use serde_json::{Value, json};

pub struct Target {
    pub name: &'static str,
    /// `None` where the input is refused.
    pub run: fn(&[u8]) -> Option<()>,
    pub samples: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: &[Target] = &[
    Target { name: "messages", run: message, samples: messages },
    Target { name: "batches", run: batches, samples: || vec![stream()] },
    Target { name: "plans", run: plan, samples: plans },
    Target { name: "programs", run: program, samples: programs },
    Target { name: "answers", run: answer, samples: answers },
    Target { name: "manifests", run: manifest, samples: manifests },
    Target { name: "heads", run: head, samples: || fixtures("oblivious", ".parquet") },
    Target { name: "ids", run: id_list, samples: id_lists },
    Target { name: "policies", run: policy, samples: || vec![POLICY.into()] },
    Target { name: "agreements", run: agreement, samples: || in_letters(|letter| letter["documents"][0].as_str()) },
    Target { name: "notices", run: notice, samples: || in_letters(|letter| letter["notices"][0]["text"].as_str()) },
    Target { name: "reports", run: report, samples: || fixtures("", ".report.toml") },
    Target { name: "receipts", run: receipt, samples: receipts },
    Target { name: "backups", run: backup, samples: backups },
    Target { name: "questions", run: question, samples: || QUERIES.map(Vec::from).into() },
    Target { name: "files", run: file, samples: files },
    Target { name: "briefs", run: brief, samples: briefs },
    Target { name: "circuits", run: circuit, samples: circuits },
    Target { name: "envelopes", run: envelope, samples: || vec![[&3u64.to_le_bytes()[..], b"abc"].concat()] },
    Target {
        name: "keys",
        run: key,
        samples: || vec![SIGNER.public().spki().to_vec(), vec![b'0'; 64], vec![0xff; 256]],
    },
];

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../e2e/fixtures");
const POLICY: &str = "default_sensitivity = \"low\"\n[tables.visits]\nprimary_key = [\"a\"]\nrow_tier = 50\n[tables.visits.columns]\n\
    a = { type = \"decimal(9,2)\", range = [0, 100], required = true }\nb = { values = [\"x\", \"y\"], composite = [\"prefix(1)\"] }\nc.repeats = 3";
const QUERIES: [&str; 2] = [
    "SELECT b, SUM(a) AS n FROM visits WHERE c BETWEEN 1 AND 2 GROUP BY b ORDER BY n DESC LIMIT 3",
    "WITH x AS (SELECT a FROM visits) SELECT a FROM x UNION ALL SELECT c AS a FROM visits WHERE b IN ('y', 'z')",
];

pub static SIGNER: LazyLock<Identity> = LazyLock::new(|| Identity::from_seed(&[1; 32]));
static WORKSPACE: LazyLock<(Workspace, tempfile::TempDir)> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    (Workspace::create(&folder.path().join("workspace"), "a long passphrase").unwrap().0, folder)
});

/// The files below a folder of the fixtures whose names end so.
pub fn fixtures(folder: &str, ending: &str) -> Vec<Vec<u8>> {
    let (mut open, mut found) = (vec![std::path::Path::new(FIXTURES).join(folder)], Vec::new());
    while let Some(path) = open.pop() {
        open.extend(std::fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
        found.extend(path.to_string_lossy().ends_with(ending).then(|| std::fs::read(&path).unwrap()));
    }
    found.sort();
    found
}

pub fn in_letters(part: fn(&Value) -> Option<&str>) -> Vec<Vec<u8>> {
    let letters = fixtures("", ".hadal-agreement").into_iter().map(|text| serde_json::from_slice(&text).unwrap());
    letters.map(|letter: Value| part(&letter).unwrap().into()).collect()
}

pub fn text(input: &[u8]) -> Option<&str> {
    std::str::from_utf8(input).ok()
}

pub fn visits() -> TableFacts {
    let columns = [("a", ColumnType::Integer), ("b", ColumnType::Text), ("c", ColumnType::Integer)];
    let columns = columns.map(|(name, column_type)| ColumnPolicy::new(name, column_type, Sensitivity::High)).into();
    let policy = TablePolicy { columns, primary_key: Vec::new(), row_tier: None };
    let shapes = vec![SegmentShape { rows: 100, widths: vec![0, 8, 0], run: 0 }];
    let stored = Arc::new(Stored { shapes, is_checked: true, statistics: None });
    let sketch = TableFacts::sketch("visits".into(), "s".into(), Protection::Oblivious, policy);
    TableFacts { id: TableId([0; 16]), manifest: Digest([0; 32]), segments: 1, rows: 100, stored, ..sketch }
}

fn message(input: &[u8]) -> Option<()> {
    let read = [
        serde_json::from_slice::<Request>(input).map(|request| request.level()).is_ok(),
        serde_json::from_slice::<Reply>(input).is_ok(),
        serde_json::from_slice::<Fault>(input).map(|fault| fault.to_string()).is_ok(),
        serde_json::from_slice::<Message>(input).is_ok(),
        serde_json::from_slice::<Call>(input).is_ok(),
        text(input).and_then(|url| url.parse::<WorkerUrl>().ok()).map(|url| url.to_string()).is_some(),
    ];
    read.contains(&true).then_some(())
}

fn messages() -> Vec<Vec<u8>> {
    let put = Request::Put { table: TableId([1; 16]), segment: SegmentId([2; 16]), bytes: 9, may_replace: false };
    let all = [
        json!(put),
        json!(Request::Attest { nonce: [0; 32] }),
        json!(Reply::Fault(Fault::Stale { asked: 1, stored: 2 })),
    ];
    all.iter()
        .map(|own| own.to_string())
        .chain([format!("hadal://host:1/{}", SIGNER.public())])
        .map(Vec::from)
        .collect()
}

fn stream() -> Vec<u8> {
    let columns: [(_, ArrayRef); 2] = [
        ("a", Arc::new(Int64Array::from(vec![Some(1), None]))),
        ("b", Arc::new(StringViewArray::from(vec!["short", "longer than a view holds"]))),
    ];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut encoder = BatchEncoder::new(&batch.schema()).unwrap();
    [encoder.encode(&batch).unwrap(), encoder.finish().unwrap()].concat()
}

fn batches(input: &[u8]) -> Option<()> {
    let mut decoder = BatchDecoder::default();
    input
        .chunks(61)
        .try_for_each(|piece| decoder.decode(piece.to_vec().into()).map(drop))
        .and_then(|()| decoder.finish())
        .ok()
}

fn programs() -> Vec<Vec<u8>> {
    let number = |most: &str| json!({"kind": {"Number": ["0x0", most]}, "may_be_null": true});
    let shapes = json!([number("0x64"), {"kind": {"Text": 0}, "may_be_null": true}, number("0x9")]);
    let actions = [
        json!({"Scan": {"table": 0, "columns": [[0, 0], [1, 1], [2, 2]]}}),
        json!({"Filter": {"Call": ["Less", [{"Column": 0}, {"Literal": {"Number": "0x5"}}]]}}),
        json!({"Group": {"by": [1], "measures": [[3, {"Sum": 2}]]}}),
        json!({"Limit": {"skip": 1, "keep": 5}}),
    ];
    let steps = actions
        .iter()
        .enumerate()
        .map(|(at, action)| json!({"inputs": Vec::from_iter(at.checked_sub(1)), "action": action}));
    let program = json!({"tables": [{"name": "visits", "shapes": shapes}], "steps": Vec::from_iter(steps), "outputs": [1, 3], "isolated_cache": false});
    vec![program.to_string().into()]
}

fn program(input: &[u8]) -> Option<()> {
    let (program, all) = (Program::decode(&[&[1], input].concat()).ok()?, [visits()]);
    let tables = program.facts(&all)?;
    describe(&program, &tables);
    spends(&program, &tables).ok()?;
    estimate(&program, &tables).ok()?;
    hadal_shares_site::estimate(&hadal_shares_site::concealed(&program).0, &tables, &Default::default()).ok().map(drop)
}

fn plans() -> Vec<Vec<u8>> {
    let (body, table) = ([&[1], &programs()[0][..]].concat(), visits());
    let operators = describe(&Program::decode(&body).unwrap(), &[&table]).operators;
    let (place, inputs) = (
        Place::Site { name: table.site, protection: table.protection },
        vec![Input::Table { id: table.id, manifest: table.manifest }],
    );
    let finish = Stage {
        place: Place::Local,
        inputs: vec![Input::Stage(0)],
        operators: vec![Operator::Limit],
        body: Vec::new(),
    };
    vec![
        json!(Plan { parameters: Vec::new(), stages: vec![Stage { place, inputs, operators, body }, finish] })
            .to_string()
            .into(),
    ]
}

fn plan(input: &[u8]) -> Option<()> {
    let plan = Plan::decode(&serde_json::from_slice::<Plan>(input).ok()?.encode()).ok()?;
    check(plan, vec![visits()], &[&ObliviousLeakage, &SharesLeakage])
        .ok()
        .map(|checked| drop(checked.disclosure(&|_| Trust::Local)))
}

fn answers() -> Vec<Vec<u8>> {
    let shapes =
        vec![Shape { kind: Kind::Float, may_be_null: false }, Shape { kind: Kind::Text(3), may_be_null: false }];
    vec![AnswerBlock { shapes, flags: 0, planes: vec![vec![1], vec![7], vec![0], vec![0]] }.encode()]
}

fn answer(input: &[u8]) -> Option<()> {
    // Three equal shares add up to any one of them.
    let share = [&Digest::of(input).0[..], input].concat();
    hadal_shares_site::combine([&share, &share, &share]).ok().or(AnswerBlock::decode(input)).map(drop)
}

fn manifests() -> Vec<Vec<u8>> {
    let files = ["oblivious", "ciphertext"].into_iter().flat_map(|folder| fixtures(folder, "manifest.json"));
    files.map(|file| serde_json::from_slice::<SignedManifest>(&file).unwrap().text.into()).collect()
}

fn manifest(input: &[u8]) -> Option<()> {
    let signed = SignedManifest { signature: SIGNER.sign(Signed::Manifest, input), text: text(input)?.to_owned() };
    let manifest = signed.verify(&SIGNER.public()).ok()?;
    let policy = manifest.layout.as_ref().map_or(visits().policy, |layout| layout.policy());
    let facts = manifest.facts(signed.digest(), "t".into(), "s".into(), policy, None);
    (manifest.key_for(&SIGNER).is_err() && facts.check_storage(&ObliviousLeakage).is_ok()).then_some(())
}

fn head(input: &[u8]) -> Option<()> {
    let declared = |count| vec![Shape { kind: Kind::Float, may_be_null: true }; count];
    let of = |count| Some(Layout::of(&declared(count), &Layout::claimed(input, count)?, false));
    let shared = hadal_shares_site::segment::head(input).and_then(|head| Layout::claimed(head, 3));
    ((1..12).filter_map(of).count() > 0 || shared.is_some()).then_some(())
}

fn id_lists() -> Vec<Vec<u8>> {
    let list = |step: u64| {
        let mut bytes = Vec::new();
        ids::encode(&mut Vec::from_iter((0..300).map(|at| at * step + at % 3)), &mut bytes);
        bytes
    };
    [3, 5, 1000, 1 << 30].map(list).into()
}

fn id_list(input: &[u8]) -> Option<()> {
    let skipped = ids::skip(&mut &input[..]).is_ok();
    (ids::decode(&mut &input[..], &mut Default::default(), &mut |_, _| Ok(())).is_ok() && skipped).then_some(())
}

fn policy(input: &[u8]) -> Option<()> {
    let policy = PolicyFile::parse("policy", text(input)?).ok()?.policy_for("visits", &visits().policy).ok()?;
    hadal_import::validate(&policy).ok()?;
    hadal_shares_site::outline(&policy);
    (!hadal_import::write_policy(&[hadal_import::NamedPolicy { table: "visits".into(), policy }]).is_empty())
        .then_some(())
}

fn agreement(input: &[u8]) -> Option<()> {
    let document = Document::read(text(input)?.to_owned()).ok()?;
    (0..document.agreement.plans.len()).for_each(|query| drop(document.checked(query)));
    Some(())
}

fn stated<T: serde::de::DeserializeOwned>(input: &[u8], kind: Signed) -> Option<Statement<T>> {
    serde_json::from_value(
        json!({"text": text(input)?, "signer": SIGNER.public(), "signature": SIGNER.sign(kind, input)}),
    )
    .ok()
}

fn notice(input: &[u8]) -> Option<()> {
    Ledger::default().apply(&stated::<Entry>(input, Signed::Entry)?);
    let statement = stated(input, Signed::Notice)?;
    Notices::default().absorb(vec![Statement::clone(&statement)], &[], 0);
    statement.open().map(drop)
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

/// That of another workspace, whose framing is read and whose first piece is refused. And an exported log.
fn backups() -> Vec<Vec<u8>> {
    let mut log = Vec::new();
    WORKSPACE.0.export_log(&mut log).unwrap();
    [fixtures("stored", ".hadal-backup"), vec![log]].concat()
}

fn backup(input: &[u8]) -> Option<()> {
    let is_backup = WORKSPACE.0.read_backup(Box::new(std::io::Cursor::new(input.to_vec()))).is_ok();
    (is_backup || hadal_workspace::verify_log_export(text(input)?).is_ok()).then_some(())
}

fn question(input: &[u8]) -> Option<()> {
    use hadal_builder::{Catalog, SqlColumn};
    let column =
        || SqlColumn { name: "hadal_value".into(), kind: hadal_builder::Kind::Number, origin: Default::default() };
    let is_aggregate = |name: &str| ["count", "sum", "avg", "min", "max"].contains(&name);
    let catalog = Catalog { tables: &[visits()], saved: &[], is_aggregate, describe: &|_| Ok(vec![column()]) };
    hadal_builder::open(text(input)?, &catalog).ok().map(drop)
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

fn briefs() -> Vec<Vec<u8>> {
    let table = TableFacts { protection: Protection::Shares, ..visits() };
    let stage = serde_json::from_slice::<Plan>(&plans()[0]).unwrap().stages.remove(0);
    let stage = Stage { place: Place::Site { name: table.site.clone(), protection: table.protection }, ..stage };
    vec![hadal_shares_site::deal(&stage, &[&table]).unwrap().0]
}

fn brief(input: &[u8]) -> Option<()> {
    let Brief { plan, outlines, .. } = serde_json::from_slice(input).ok()?;
    let table = TableFacts { name: visits().alias(), site: String::new(), protection: Protection::Shares, ..visits() };
    let tables = outlines.iter().map(|outline| outline.describing(table.clone())).collect();
    check(plan, tables, &[&SharesLeakage]).ok().map(drop)
}

fn circuits() -> Vec<Vec<u8>> {
    let c = Builder::default();
    let (one, other) = (c.input(0, 8), c.input(1, 8));
    let circuit = c.extract(&[c.select(c.less(one, other), c.add(one, other), one)]).0;
    vec![circuit.to_words().into_iter().flat_map(u64::to_le_bytes).collect()]
}

fn circuit(input: &[u8]) -> Option<()> {
    let words = Vec::from_iter(input.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)));
    Circuit::from_words(&words, 2).map(drop)
}

/// What is sealed in one.
fn envelope(input: &[u8]) -> Option<()> {
    let (run, worker) = (Digest([0; 32]), SIGNER.public());
    let sealed = worker.seal(&run.0, input).unwrap().0;
    let signature = SIGNER.sign(Signed::Envelope, &[&run.0[..], &worker.spki(), &Digest::of(&sealed).0].concat());
    Envelope::received(signature, &sealed).open(run, &SIGNER, worker).map(drop)
}

fn key(input: &[u8]) -> Option<()> {
    let read = [
        PublicIdentity::from_spki(input).into_iter().count(),
        text(input).into_iter().flat_map(RecoveryKey::parse).count(),
        paillier::PublicKey::from_bytes(input).map(|key| key.read(input)).into_iter().count(),
        elgamal::Ciphertext::from_bytes(input).into_iter().count(),
    ];
    read.contains(&1).then_some(())
}
