//! Stored rows.

use std::sync::{Arc, LazyLock};

use datafusion::arrow::array::{ArrayRef, BooleanArray, RecordBatch, StringViewArray};
use datafusion::arrow::buffer::NullBuffer;
use datafusion::parquet::arrow::ArrowWriter;
use datafusion::parquet::basic::{Compression, Encoding};
use datafusion::parquet::file::properties::{WriterProperties, WriterVersion};
use hadal_api::PROTECTORS;
use hadal_ciphertext_site::block::Block;
use hadal_ciphertext_site::segment::{Head, Writer};
use hadal_crypto::SegmentKey;
use hadal_plan::{ColumnType, Design, Protection, Sensitivity, Shape, TableFacts, TablePolicy};
use hadal_planner::{Commission, Keys, Protector};

use super::targets::documents::file;
use super::targets::{Target, visits};
use super::{ROWS, numbers, texts};

pub const TARGETS: &[Target] = &[
    Target { name: "blocks", run: block, samples: encoded_blocks },
    Target { name: "strands", run: strands, samples: || vec![ciphertext_segment()] },
    Target { name: "segments", run: segment, samples: segments },
    Target { name: "designed segments", run: designed_segment, samples: || vec![DESIGNED.sample.clone()] },
    Target { name: "parquet files", run: file, samples: parquet_files },
];

const CONTEXT: &[u8] = b"a table, a segment and its place";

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
    let input = mended(input, blocks().len())?;
    let head = Head::read(&input, CONTEXT, blocks().len(), ROWS)?;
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

fn crc32(bytes: &[u8]) -> [u8; 4] {
    let step = |crc: u32, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1));
    (!bytes.iter().fold(u32::MAX, |crc, byte| (0..8).fold(crc ^ u32::from(*byte), step))).to_le_bytes()
}

/// A `ciphertext` segment with its checksums made right, as whoever changes one on purpose would leave it.
fn mended(input: &[u8], strands: usize) -> Option<Vec<u8>> {
    let mut segment = input.to_vec();
    let (head, mut blocks) = segment.split_at_mut_checked(Head::length(CONTEXT, strands, ROWS))?;
    let (head, checksum) = head.split_last_chunk_mut::<4>()?;
    for [length, checksum] in head.as_rchunks_mut::<4>().1.as_rchunks_mut::<2>().1.iter_mut().rev().take(strands).rev()
    {
        *checksum = crc32(blocks.split_off_mut(..u32::from_le_bytes(*length) as usize).unwrap_or_default());
    }
    *checksum = crc32(head);
    Some(segment)
}

/// A table under `ciphertext`.
struct Designed {
    protector: &'static dyn Protector,
    policy: TablePolicy,
    design: Arc<Design>,
    strands: usize,
    /// A byte for the number of rows, and then a segment without its seal.
    sample: Vec<u8>,
}

static DESIGNED: LazyLock<Designed> = LazyLock::new(|| {
    let (protector, designer) = PROTECTORS.iter().find_map(|own| Some((*own, own.designer()?))).unwrap();
    let mut policy = visits().policy;
    policy.columns[0].sensitivity = Sensitivity::Low;
    let subjects = vec![TableFacts::sketch("visits".into(), "s".into(), Protection::Ciphertext, policy.clone())];
    let commission =
        Commission { subjects, neighbours: Vec::new(), workload: Vec::new(), budget: None, keys: Keys::Fresh };
    let design = designer.design(&commission).unwrap().remove(0).design;
    let rows = RecordBatch::try_new(policy.schema(), vec![numbers(), texts(), numbers()]).unwrap();
    let sealed = protector.seal(&policy, Some(&design), vec![rows], &segment_key(), CONTEXT.into()).unwrap();
    let strands = (1..100).find(|strands| Head::read(&sealed, CONTEXT, *strands, ROWS).is_some()).unwrap();
    let end = Head::read(&sealed, CONTEXT, strands, ROWS).unwrap().range(strands - 1, 0).end as usize;
    Designed { protector, policy, design, strands, sample: [&[ROWS as u8], &sealed[..end]].concat() }
});

/// Sealed by its owner, who may be somebody else than its reader.
fn designed_segment(input: &[u8]) -> Option<()> {
    let (Designed { protector, policy, design, strands, .. }, key) = (&*DESIGNED, segment_key());
    let (rows, stored) = input.split_first()?;
    let mut segment = mended(stored, if *rows == 0 { 0 } else { *strands })?;
    segment.extend(key.seal(&segment, &u32::from(*rows).to_le_bytes()).0);
    protector.inspect(policy, Some(design), segment.into(), &key, CONTEXT.into(), ROWS).ok().map(drop)
}

fn parquet_files() -> Vec<Vec<u8>> {
    let rows = RecordBatch::try_from_iter([("a", numbers()), ("b", texts())]).unwrap();
    let deltas =
        |encoding| WriterProperties::builder().set_dictionary_enabled(false).set_column_encoding("b".into(), encoding);
    let all = [
        WriterProperties::builder().set_compression(Compression::SNAPPY),
        deltas(Encoding::DELTA_LENGTH_BYTE_ARRAY),
        deltas(Encoding::DELTA_BYTE_ARRAY).set_writer_version(WriterVersion::PARQUET_2_0),
    ];
    let files = all.map(|properties| {
        let mut writer = ArrowWriter::try_new(Vec::new(), rows.schema(), Some(properties.build())).unwrap();
        writer.write(&rows).and_then(|()| writer.into_inner()).unwrap()
    });
    files.into()
}
