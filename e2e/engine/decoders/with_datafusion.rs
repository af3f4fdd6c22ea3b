//! The decoders whose crates need DataFusion. `e2e/fuzz` builds this file with its feature `datafusion`.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use datafusion::arrow::array::{ArrayRef, BooleanArray, Int64Array, RecordBatch, StringViewArray, UInt64Array};
use datafusion::arrow::buffer::NullBuffer;
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::datasource::provider_as_source;
use datafusion::execution::TaskContext;
use datafusion::functions_aggregate::expr_fn::sum;
use datafusion::logical_expr::{LogicalPlanBuilder, col, lit};
use datafusion::parquet::arrow::ArrowWriter;
use datafusion::parquet::basic::Compression;
use datafusion::parquet::file::properties::WriterProperties;
use hadal_agreement::{Document, Entry, Event, Ledger, Statement};
use hadal_api::PROTECTORS;
use hadal_ciphertext_site::block::Block;
use hadal_ciphertext_site::segment::{Head, Writer};
use hadal_circuit::Kind;
use hadal_client::{Client, Restrictions, Setup};
use hadal_collab::{Card, Letter, read_terms, write_terms};
use hadal_crypto::{PublicIdentity, SchemeKey, SegmentKey, Signed};
use hadal_oblivious_site::AnswerBlock;
use hadal_plan::{ColumnType, Operator, Place, Plan, Scheme, Shape, Stage};
use hadal_protocol::{BatchDecoder, BatchEncoder};
use hadal_reencryptor::{Cipher, Converter, Instructions, List, Reading};
use hadal_runtime::{StoredTable, decode_body, encode_body, session, session_config};
use hadal_worker::{BucketSettings, Size};
use hadal_workspace::Workspace;
use serde_json::{Value, json};

use super::targets::{FIXTURES, SIGNER, Target, file, fixtures, in_letters, text, visits};

pub const TARGETS: &[Target] = &[
    Target { name: "blocks", run: block, samples: encoded_blocks },
    Target { name: "strands", run: strands, samples: || vec![ciphertext_segment()] },
    Target { name: "segments", run: segment, samples: segments },
    Target { name: "parquet files", run: file, samples: || vec![parquet_file()] },
    Target { name: "bodies", run: body, samples: bodies },
    Target { name: "cells", run: cells, samples: || vec![encrypted_answer()] },
    Target { name: "grants", run: grant, samples: || vec![rekeying().release(&[]).to_vec()] },
    Target { name: "lists", run: list, samples: || vec![json!(List(texts())).to_string().into()] },
    Target { name: "padded answers", run: padded_answer, samples: padded_answers },
    Target { name: "terms", run: terms, samples: terms_files },
    Target { name: "cards", run: card, samples: cards },
    Target { name: "letters", run: letter, samples: || [fixtures("", ".hadal-agreement"), documents()].concat() },
    Target { name: "audit logs", run: audit_log, samples: audit_logs },
    Target { name: "invitations", run: invitation, samples: || COLLEAGUE.samples.clone() },
    Target { name: "restrictions", run: restrictions, samples: || vec![RESTRICTIONS.into()] },
    Target { name: "settings", run: settings, samples: || SETTINGS.map(Vec::from).into() },
];

const ROWS: usize = 3;
const CONTEXT: &[u8] = b"a table, a segment and its place";
const SHARE_FORMAT: &str = "hadal-share/1";
const RESTRICTIONS: &str = "version = 1\ncontact = \"us\"\nsites = [\"local\"]\nprotections = [\"enclave\"]\n\
    accept_tcb = [\"OutOfDate\"]\nexports = [\"backups\"]\nleast_sensitivity = { \"*\" = \"low\", \"*a*\" = \"high\" }";
const SETTINGS: [&str; 2] = ["512M", r#"{"url": "s3://tables/hadal", "region": "eu-west-1", "cache": "50G"}"#];

static TASKS: LazyLock<Arc<TaskContext>> = LazyLock::new(|| session(session_config(1, false)).build().task_ctx());
static COLLEAGUE: LazyLock<Colleague> = LazyLock::new(Colleague::unlock);

fn numbers() -> ArrayRef {
    Arc::new(Int64Array::from(vec![Some(7), None, Some(7)]))
}

fn texts() -> ArrayRef {
    Arc::new(StringViewArray::from(vec![Some("short"), None, Some("longer than a view holds")]))
}

fn blocks() -> [Block; 4] {
    let whole = |values: ArrayRef| Block { nulls: values.nulls().cloned(), values, keys: None };
    let nulls = Some(NullBuffer::from(vec![true, true, false]));
    [
        whole(numbers()),
        whole(texts()),
        whole(Arc::new(BooleanArray::from(vec![true, false, true]))),
        Block { values: Arc::new(StringViewArray::from(vec!["x", "y"])), keys: Some(vec![1, 0, 0]), nulls },
    ]
}

fn encoded_blocks() -> Vec<Vec<u8>> {
    let encoded = |block: Block| {
        let mut bytes = Vec::new();
        block.encode(&mut bytes).unwrap();
        bytes
    };
    blocks().map(encoded).into()
}

fn block(input: &[u8]) -> Option<()> {
    let clear = [ColumnType::Integer, ColumnType::Text, ColumnType::Boolean].map(Shape::Clear);
    let shapes = clear.into_iter().chain([Shape::U8, Shape::U128, Shape::Fixed(9), Shape::Wide(64), Shape::Bytes]);
    let read = shapes.filter_map(|shape| Block::decode(input.to_vec().into(), &shape.arrow(), ROWS));
    (read.inspect(|values| assert_eq!(values.len(), ROWS)).count() > 0).then_some(())
}

fn ciphertext_segment() -> Vec<u8> {
    let mut writer = Writer::new(CONTEXT, blocks().len(), ROWS);
    blocks().iter().for_each(|block| writer.push(block).unwrap());
    writer.finish()
}

fn strands(input: &[u8]) -> Option<()> {
    let head = Head::read(input, CONTEXT, blocks().len(), ROWS)?;
    blocks().iter().enumerate().try_for_each(|(strand, block)| {
        let range = head.range(strand, 0);
        let bytes = input.get(range.start as usize..range.end as usize)?.to_vec();
        head.decode(strand, 0, bytes.into(), block.values.data_type()).map(drop)
    })
}

fn segment_key() -> SegmentKey {
    SegmentKey::from_released(&[2; 32])
}

/// Under each protection that needs no design.
fn segments() -> Vec<Vec<u8>> {
    let policy = visits().policy;
    let rows = RecordBatch::try_new(policy.schema(), vec![numbers(), texts(), numbers()]).unwrap();
    let protectors = PROTECTORS.iter().filter(|own| own.designer().is_none());
    protectors.map(|own| own.seal(&policy, None, vec![rows.clone()], &segment_key(), CONTEXT.into()).unwrap()).collect()
}

fn segment(input: &[u8]) -> Option<()> {
    let (policy, key) = (visits().policy, segment_key());
    let opened =
        PROTECTORS.iter().flat_map(|own| own.inspect(&policy, None, input.to_vec().into(), &key, CONTEXT.into(), ROWS));
    (opened.count() > 0).then_some(())
}

fn parquet_file() -> Vec<u8> {
    let rows = RecordBatch::try_from_iter([("a", numbers()), ("b", texts())]).unwrap();
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), rows.schema(), Some(properties)).unwrap();
    writer.write(&rows).and_then(|()| writer.into_inner()).unwrap()
}

fn scan(name: &str, schema: SchemaRef) -> LogicalPlanBuilder {
    let table = StoredTable { name: name.into(), schema, segments: None };
    LogicalPlanBuilder::scan(name, provider_as_source(Arc::new(table)), None).unwrap()
}

fn bodies() -> Vec<Vec<u8>> {
    let rows = || scan("visits", visits().policy.schema());
    let plans = [
        rows().filter(col("a").lt(lit(5i64))).and_then(|own| own.aggregate([col("b")], [sum(col("c"))])),
        rows().sort([col("a").sort(true, false)]).and_then(|own| own.limit(1, Some(2))),
        rows().union(rows().build().unwrap()).and_then(|own| own.project([col("a") + col("c")])),
    ];
    plans.map(|plan| encode_body(&plan.unwrap().build().unwrap()).unwrap()).into()
}

fn body(input: &[u8]) -> Option<()> {
    let plan = decode_body(input, &TASKS, |name, schema| Ok(StoredTable { name, schema, segments: None })).ok()?;
    hadal_runtime::describe(&plan, &|_| None).ok().map(drop)
}

fn scheme_key() -> SchemeKey {
    SchemeKey::from_bytes([3; 32])
}

fn cipher(scheme: Scheme, shape: Shape, value_type: ColumnType) -> Cipher {
    let (key, span) = (Some(scheme_key()), (scheme == Scheme::Order).then_some((0, 40)));
    let is_hidden = scheme == Scheme::Randomized;
    Cipher {
        scheme,
        shape,
        value_type,
        key,
        codes: None,
        span,
        delimiter: None,
        hides_nulls: is_hidden,
        hides_lengths: is_hidden,
    }
}

fn ciphers() -> [Cipher; 6] {
    [
        cipher(Scheme::Deterministic, Shape::U64, ColumnType::Integer),
        cipher(Scheme::Deterministic, Shape::Bytes, ColumnType::Text),
        cipher(Scheme::Order, Shape::U128, ColumnType::Integer),
        cipher(Scheme::Randomized, Shape::Fixed(9), ColumnType::Integer),
        cipher(Scheme::Randomized, Shape::Bytes, ColumnType::Text),
        Cipher {
            codes: Some(List(Arc::new(Int64Array::from(vec![5, 7])))),
            ..cipher(Scheme::Deterministic, Shape::U8, ColumnType::Integer)
        },
    ]
}

/// A column under each cipher, and then the rows' ids.
fn encrypted_answer() -> Vec<u8> {
    let encrypted = |cipher: Cipher| {
        let values = if cipher.value_type == ColumnType::Text { texts() } else { numbers() };
        match cipher.scheme {
            Scheme::Randomized => cipher.randomize(&values, &scheme_key()).unwrap(),
            _ => cipher.encrypt(&values).unwrap(),
        }
    };
    let ids: ArrayRef = Arc::new(UInt64Array::from_iter_values(0..ROWS as u64));
    let columns = ciphers().map(encrypted).into_iter().chain([ids]);
    let batch = RecordBatch::try_from_iter(columns.enumerate().map(|(at, own)| (format!("c{at}"), own))).unwrap();
    BatchEncoder::new(&batch.schema()).unwrap().encode(&batch).unwrap().to_vec()
}

/// A site's answer under `ciphertext`, as the engine and a re-encryptor decrypt it.
fn cells(input: &[u8]) -> Option<()> {
    let (batch, row) = (BatchDecoder::default().decode(input.to_vec().into()).ok()?.pop()?, ciphers().len());
    let read = |(at, cipher): (usize, Cipher)| {
        let to = cipher.value_type.arrow();
        let reading = match cipher.scheme {
            Scheme::Randomized => Reading::Reveal { cipher, table: 0, strand: at, row },
            _ => Reading::Decrypt(cipher),
        };
        reading.apply(&batch, at, &to, &|segment| (segment == 0).then(scheme_key)).ok()
    };
    (ciphers().into_iter().enumerate().filter_map(read).count() == row).then_some(())
}

fn rekeying() -> Instructions {
    let [from, ..] = ciphers();
    Instructions { readings: vec![(0, Reading::Rekey { to: from.clone(), from })], returned: vec![0] }
}

/// The keys and instructions that go with a re-encryptor's plan.
fn grant(input: &[u8]) -> Option<()> {
    let cells: ArrayRef = Arc::new(UInt64Array::from(vec![Some(1), None]));
    let batch = RecordBatch::try_from_iter([("a", cells)]).unwrap();
    let stage = Stage {
        place: Place::Reencryptor { name: "helper".into(), rows: ROWS as u64 },
        inputs: Vec::new(),
        operators: vec![Operator::Reencrypt { of: Default::default(), how: rekeying().reencryption().unwrap() }],
        body: encode_body(&scan("opened", batch.schema()).build().unwrap()).unwrap(),
    };
    let mut converter = Converter::new(&Plan { parameters: Vec::new(), stages: vec![stage] }, input).ok()?;
    converter.schema();
    converter.convert(&batch).ok().map(drop)
}

fn list(input: &[u8]) -> Option<()> {
    serde_json::from_slice::<List>(input).ok().map(drop)
}

fn padded_answers() -> Vec<Vec<u8>> {
    let kinds = [Kind::Number(0.into(), 9.into()), Kind::Float, Kind::Text(3)];
    let shapes = Vec::from(kinds.map(|kind| hadal_circuit::Shape { kind, may_be_null: false }));
    let values = shapes.iter().flat_map(|shape| vec![vec![0; 2]; shape.widths().len()]);
    let planes = [vec![1, 0]].into_iter().chain(values).collect();
    vec![AnswerBlock { shapes, flags: 0, planes }.encode()]
}

fn padded_answer(input: &[u8]) -> Option<()> {
    let fields = [DataType::Int64, DataType::Float64, DataType::Utf8View].map(|own| Field::new("a", own, true));
    hadal_oblivious_owner::unpadded(AnswerBlock::decode(input), &Arc::new(Schema::new(fields.to_vec()))).ok().map(drop)
}

fn documents() -> Vec<Vec<u8>> {
    in_letters(|letter| letter["documents"][0].as_str())
}

fn agreed() -> impl Iterator<Item = Document> {
    documents().into_iter().map(|text| Document::read(String::from_utf8(text).unwrap()).unwrap())
}

fn terms_files() -> Vec<Vec<u8>> {
    agreed().map(|document| write_terms(document.terms()).unwrap().into()).collect()
}

fn terms(input: &[u8]) -> Option<()> {
    let terms = read_terms(text(input)?).ok()?;
    write_terms(&terms).ok().and(terms.validate().ok())
}

fn cards() -> Vec<Vec<u8>> {
    let card = |document: Document| {
        let terms = document.terms().clone();
        let (format, member) = (Card::FORMAT.into(), terms.members[0].clone());
        json!(Card { format, member, enclaves: terms.enclaves, tables: terms.tables }).to_string().into()
    };
    agreed().map(card).chain(fixtures("collab", ".hadal-card")).collect()
}

fn card(input: &[u8]) -> Option<()> {
    let card = || Card::read(text(input)?).ok();
    let coordinator = Card { tables: Vec::new(), ..card()? };
    drop(hadal_collab::network_template("s".into(), vec![card()?, coordinator], "outbreak"));
    write_terms(&hadal_collab::template("s".into(), vec![card()?, card()?])).ok().map(drop)
}

/// Or one of its agreements. Each is put in words before anybody has signed it.
fn letter(input: &[u8]) -> Option<()> {
    let documents = Letter::read(input).map_or(vec![text(input)?.to_owned()], |letter| letter.documents);
    documents.into_iter().try_for_each(|text| Document::read(text).ok().map(|own| drop(hadal_collab::sections(&own))))
}

/// The events of each.
fn audit_logs() -> Vec<Vec<u8>> {
    let event = |line: &[u8]| Some(serde_json::from_slice::<Statement<Entry>>(line).ok()?.open()?.event);
    let events = |log: Vec<u8>| json!(Vec::from_iter(log.split(|byte| *byte == b'\n').filter_map(event)));
    fixtures("collab", "log").into_iter().map(|log| events(log).to_string().into()).collect()
}

fn audit_log(input: &[u8]) -> Option<()> {
    // The last has the signer as its first member's worker.
    static DOCUMENTS: LazyLock<Vec<Arc<Document>>> = LazyLock::new(|| {
        let mut amended = agreed().next().unwrap().agreement;
        amended.terms.members[0].worker = format!("hadal://host:1/{}", SIGNER.public());
        agreed().chain([amended.document().unwrap()]).map(Arc::new).collect()
    });
    let mut ledger = Ledger::default();
    let entry = |event: Event| {
        let entry = ledger.next(event, 0, &SIGNER);
        ledger.apply(&entry);
        entry
    };
    let log = Vec::from_iter(serde_json::from_slice::<Vec<Event>>(input).ok()?.into_iter().map(entry));
    let audit = hadal_collab::audit(&log, &DOCUMENTS, DOCUMENTS[0].terms().members[0].identity);
    (!audit.entries.is_empty()).then_some(())
}

/// The workspace that the fixtures' share file is for.
struct Colleague {
    client: Arc<Client>,
    identity: PublicIdentity,
    /// That file, and the offer that is sealed in it.
    samples: Vec<Vec<u8>>,
    _folder: tempfile::TempDir,
}

impl Colleague {
    fn unlock() -> Self {
        let (stored, folder) = (Path::new(FIXTURES).join("stored/0.1.0"), tempfile::tempdir().unwrap());
        for name in ["keyring.json", "catalog.sqlite"] {
            std::fs::copy(stored.join("colleague").join(name), folder.path().join(name)).unwrap();
        }
        let workspace = Workspace::unlock(folder.path(), "correct horse battery").unwrap();
        let file = std::fs::read(stored.join("visits.hadal-share")).unwrap();
        let sealed = serde_json::from_value(serde_json::from_slice::<Value>(&file).unwrap()["sealed"].take()).unwrap();
        let letter = workspace.identity().open(SHARE_FORMAT.as_bytes(), &sealed).unwrap();
        let offer = serde_json::from_slice::<Value>(&letter).unwrap()["text"].as_str().unwrap().into();
        let (identity, verifier) = (workspace.identity().public(), hadal_attest::Verifier::intel());
        let setup =
            Setup { worker_program: Default::default(), verifier, protectors: PROTECTORS, restrictions: Vec::new() };
        Self { client: Client::new(workspace, setup).unwrap(), identity, samples: vec![file, offer], _folder: folder }
    }

    /// The share file that the signer would send with this offer, as the table's owner.
    fn file_with(&self, offer: &[u8]) -> Option<String> {
        let mut offer: Value = serde_json::from_slice(offer).ok()?;
        let signature = SIGNER.sign(Signed::Manifest, offer.pointer("/manifest/text")?.as_str()?.as_bytes());
        *offer.pointer_mut("/manifest/signature")? = json!(signature);
        let text = offer.to_string();
        let letter =
            json!({"owner": SIGNER.public(), "signature": SIGNER.sign(Signed::Share, text.as_bytes()), "text": text});
        let sealed = self.identity.seal(SHARE_FORMAT.as_bytes(), letter.to_string().as_bytes()).unwrap();
        Some(json!({"format": SHARE_FORMAT, "to": self.identity, "sealed": sealed}).to_string())
    }
}

fn invitation(input: &[u8]) -> Option<()> {
    let file = COLLEAGUE.file_with(input).unwrap_or(text(input)?.to_owned());
    COLLEAGUE.client.open_invitation(&file).ok().map(drop)
}

fn restrictions(input: &[u8]) -> Option<()> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let restrictions = Restrictions::read(&[file.path().into()]).ok()?;
    restrictions.lines();
    restrictions.check_policy(&visits().policy).ok()
}

/// The values that a worker's configuration has parsers of its own for.
fn settings(input: &[u8]) -> Option<()> {
    (text(input)?.parse::<Size>().is_ok() || serde_json::from_slice::<BucketSettings>(input).is_ok()).then_some(())
}
