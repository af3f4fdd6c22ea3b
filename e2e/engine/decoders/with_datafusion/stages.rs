//! Stages' bodies and keys, and their answers.

use std::sync::{Arc, LazyLock};

use datafusion::arrow::array::{ArrayRef, Int64Array, RecordBatch, UInt64Array};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::datasource::provider_as_source;
use datafusion::execution::TaskContext;
use datafusion::functions_aggregate::expr_fn::sum;
use datafusion::logical_expr::{LogicalPlanBuilder, col, lit};
use hadal_circuit::Kind;
use hadal_crypto::SchemeKey;
use hadal_oblivious_site::AnswerBlock;
use hadal_plan::{ColumnType, Operator, Place, Plan, Scheme, Shape, Stage};
use hadal_protocol::{BatchDecoder, BatchEncoder};
use hadal_reencryptor::{Cipher, Converter, Instructions, List, Reading};
use hadal_runtime::{StoredTable, decode_body, encode_body, session, session_config};
use serde_json::json;

use super::targets::{Target, visits};
use super::{ROWS, numbers, texts};

pub const TARGETS: &[Target] = &[
    Target { name: "bodies", run: body, samples: bodies },
    Target { name: "cells", run: cells, samples: || vec![encrypted_answer()] },
    Target { name: "grants", run: grant, samples: || vec![rekeying().release(&[]).to_vec()] },
    Target { name: "lists", run: list, samples: || vec![json!(List(texts())).to_string().into()] },
    Target { name: "padded answers", run: padded_answer, samples: padded_answers },
];

static TASKS: LazyLock<Arc<TaskContext>> = LazyLock::new(|| session(session_config(1, false)).build().task_ctx());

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
