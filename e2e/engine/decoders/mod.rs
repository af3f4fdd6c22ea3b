//! A short, seeded run of what `e2e/fuzz` fuzzes, and the inputs that once did harm.

mod mutation;
mod targets;
mod with_datafusion;

use std::sync::Arc;

use datafusion::arrow;
use datafusion::arrow::array::{ArrayRef, RecordBatch, StringArray};
use fastrand::Rng;
use serde_json::{Value, json};

use self::targets::{Target, frame};
use crate::reading_files::table;
use crate::world::{assert_says, seeds};

const INPUTS: usize = 40;

fn mutated(sample: &[u8], draw: &mut Rng) -> Vec<u8> {
    mutation::mutated_json(sample, draw).unwrap_or_else(|| {
        let (mut bytes, at) = (sample.to_vec(), draw.usize(..sample.len()));
        match draw.u8(..4) {
            0 => bytes.truncate(at),
            1 => bytes[at..].iter_mut().take(draw.usize(1..9)).for_each(|byte| *byte = 0xff),
            2 => bytes.insert(at, sample[draw.usize(..sample.len())]),
            _ => bytes[at] = draw.u8(..),
        }
        bytes
    })
}

fn target(name: &str) -> &'static Target {
    targets::all().chain(with_datafusion::all()).find(|target| target.name == name).unwrap()
}

fn check(targets: impl Iterator<Item = &'static Target>) {
    for Target { name, run, samples } in targets {
        let samples = samples();
        assert!(samples.iter().any(|sample| run(sample).is_some()), "no sample of {name} is read to its end");
        for draw in &mut seeds(0..1).map(Rng::with_seed).collect::<Vec<_>>() {
            for _ in 0..INPUTS {
                let input = mutated(&samples[draw.usize(..samples.len())], draw);
                assert!(std::panic::catch_unwind(|| run(&input)).is_ok(), "{name}: {}", input.escape_ascii());
            }
        }
    }
}

#[test]
fn a_changed_input_is_read_or_refused_and_never_panics() {
    check(targets::all());
}

#[test]
fn so_is_one_whose_decoder_needs_datafusion() {
    check(with_datafusion::all());
}

#[test]
fn a_pipes_frame_cannot_size_an_allocation_or_stop_the_engine() {
    let vast = [&u32::MAX.to_le_bytes()[..], b"\x01\0\0\0abc"].concat();
    assert_eq!(frame::read(&mut &vast[..]).unwrap_err().kind(), std::io::ErrorKind::UnexpectedEof);

    // The window sends just what the engine takes. Zeros are an empty name and empty arguments.
    let mut longest = frame::encode(1, &vec![0; frame::MAX_REQUEST_BYTES - 4]).unwrap();
    assert!((target("pipe requests").run)(&longest).is_some());
    assert!(frame::encode(1, &vec![0; frame::MAX_REQUEST_BYTES - 3]).is_err());
    longest[0] += 1;
    longest.push(0);
    assert!((target("pipe requests").run)(&longest).is_none());
}

#[test]
fn a_program_cannot_size_the_stack_or_an_allocation() {
    let Target { run, samples, .. } = target("programs");
    let sound: Value = serde_json::from_slice(&samples()[0]).unwrap();
    let with = |place: &str, value: Value| {
        let mut program = sound.clone();
        *program.pointer_mut(place).unwrap() = value;
        run(program.to_string().as_bytes())
    };
    assert!(with("/tables/0/shapes/0/kind", json!({"Number": ["0x0", "0x5"]})).is_some());
    assert!(with("/tables/0/shapes/0/kind", json!({"Number": ["0x5", "0x0"]})).is_none());
    assert!(with("/tables/0/shapes/1/kind", json!({"Text": 1u64 << 40})).is_none());
    let limits = (3..100_000).map(|at| json!({"inputs": [at], "action": {"Limit": {"skip": 0, "keep": null}}}));
    assert!(with("/steps", sound["steps"].as_array().unwrap().iter().cloned().chain(limits).collect()).is_none());
}

#[test]
fn a_small_input_cannot_stand_for_a_vast_one() {
    assert_says(table(format!("a,b{}\n{}", ",".repeat(9000), "1,2\n".repeat(100_000))), "no name and no values");
    // Wherever an Arrow stream has a length, it may claim more than any machine has.
    let stream = (target("batches").samples)().remove(0);
    for at in (0..stream.len() - 8).step_by(4) {
        let vast = [&stream[..at], &(1u64 << 46).to_le_bytes(), &stream[at + 8..]].concat();
        assert!(["batches", "files"].iter().all(|name| std::panic::catch_unwind(|| (target(name).run)(&vast)).is_ok()));
    }
    let cohort = Vec::from_iter((0..11_000).map(|id| id.to_string())).join(", ");
    assert!((target("questions").run)(format!("SELECT a FROM visits WHERE a IN ({cohort})").as_bytes()).is_some());
    let doubling = (1..40).map(|at| format!(", x{at} AS (SELECT a FROM x{0} UNION ALL SELECT a FROM x{0})", at - 1));
    let sql = format!("WITH x0 AS (SELECT a FROM visits){} SELECT a FROM x39", String::from_iter(doubling));
    assert!((target("questions").run)(sql.as_bytes()).is_none());
}

#[test]
fn a_delta_encoded_page_cannot_count_more_values_than_it_has() {
    use parquet::basic::Encoding::{DELTA_BYTE_ARRAY, DELTA_LENGTH_BYTE_ARRAY};
    use parquet::file::properties::WriterProperties;
    use parquet::file::properties::WriterVersion::{PARQUET_1_0, PARQUET_2_0};

    // 200 values and a NULL, whose lengths take two blocks.
    let texts = (0..201).map(|at| (at != 9).then(|| format!("{}{at}", "x".repeat(at % 7))));
    let batch = RecordBatch::try_from_iter([("a", Arc::new(StringArray::from_iter(texts)) as ArrayRef)]).unwrap();
    for version in [PARQUET_1_0, PARQUET_2_0] {
        for (encoding, runs) in [(DELTA_LENGTH_BYTE_ARRAY, 1), (DELTA_BYTE_ARRAY, 2)] {
            let properties = WriterProperties::builder().set_writer_version(version).set_dictionary_enabled(false);
            let properties = Some(properties.set_encoding(encoding).build());
            let mut writer = parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), properties).unwrap();
            let file = writer.write(&batch).and_then(|()| writer.into_inner()).unwrap();
            assert!(table(&file).unwrap().ends_with("xxxx200"));

            // Each run of lengths begins with a block's values, its parts, and the count.
            let heads = Vec::from_iter((0..file.len()).filter(|at| file[*at..].starts_with(b"\x80\x01\x04\xc8\x01")));
            assert_eq!(heads.len(), runs);
            for at in heads {
                let vast = [&file[..at + 3], b"\xff\xff\xff\xff\xff\x7f", &file[at + 9..]].concat();
                assert_says(table(vast), "not as long as it says");
            }
        }
    }
}

#[test]
fn a_parquet_file_cannot_repeat_its_way_past_memory() {
    use datafusion::arrow::array::{BooleanArray, DictionaryArray, Int32Array, ListArray, StringViewArray};
    use datafusion::arrow::buffer::OffsetBuffer;
    use datafusion::arrow::datatypes::Field;
    use parquet::basic::Encoding::DELTA_BYTE_ARRAY;
    use parquet::file::properties::WriterProperties;

    let written = |column: ArrayRef, properties| {
        let batch = RecordBatch::try_from_iter([("a", column)]).unwrap();
        let mut writer = parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), properties).unwrap();
        writer.write(&batch).and_then(|()| writer.into_inner()).unwrap()
    };
    let list = |items: ArrayRef| {
        let (item, ends) = (Field::new("item", items.data_type().clone(), true), [items.len()]);
        Arc::new(ListArray::new(item.into(), OffsetBuffer::from_lengths(ends), items, None))
    };
    let long = StringArray::from(vec!["x".repeat(100_000)]);
    let entries = |count| Arc::new(DictionaryArray::new(Int32Array::from(vec![0; count]), Arc::new(long.clone())));
    let prefixes = |count| {
        let text = StringViewArray::from(vec![long.value(0)]);
        let column = datafusion::arrow::compute::take(&text, &Int32Array::from(vec![0; count]), None).unwrap();
        let properties = WriterProperties::builder().set_dictionary_enabled(false).set_encoding(DELTA_BYTE_ARRAY);
        written(column, Some(properties.build()))
    };
    for file in [written(list(entries(3)), None), prefixes(3), written(list(Arc::new(BooleanArray::new_null(3))), None)]
    {
        table(&file).unwrap();
    }
    // Only one of these is long.
    let mostly_short = StringArray::from_iter_values((0..1_500).map(|at| if at == 0 { long.value(0) } else { "y" }));
    table(written(list(Arc::new(mostly_short)), None)).unwrap();
    assert_says(table(written(list(entries(1_500)), None)), "unpacks to more than");
    assert_says(table(prefixes(1_500)), "unpacks to more than");
}

#[test]
fn an_owners_segment_cannot_have_no_rows_or_end_early() {
    let Target { run, samples, .. } = target("designed segments");
    let sound = samples().remove(0);
    assert!(run(&[&[0], &sound[1..]].concat()).is_none());
    // A strand that only serves sums is not read, so some of these open.
    assert!((0..sound.len()).filter(|end| run(&sound[..*end]).is_none()).count() > 0);
}

#[test]
fn a_segment_cannot_have_more_true_rows_than_padded_ones() {
    let with = |rows: u64| (target("true rows").run)(&[rows, 1].map(u64::to_be_bytes).concat());
    assert!(with(100).is_some() && with(101).is_none() && with(u64::MAX).is_none());
}

#[test]
fn a_setting_cannot_size_a_workers_threads_or_a_keyrings_work() {
    let with = |threads: u64| format!("listen = \"\"\ndata = \"data\"\nallow = []\nthreads = {threads}");
    assert!((target("configurations").run)(with(64).as_bytes()).is_some());
    assert!((target("configurations").run)(with(1 << 40).as_bytes()).is_none());
    let Target { run, samples, .. } = target("keyrings");
    for cost in ["memory_kib", "passes", "lanes"] {
        let mut keyring: Value = serde_json::from_slice(&samples()[0]).unwrap();
        keyring["argon2id"][cost] = json!(u32::MAX);
        assert!(run(keyring.to_string().as_bytes()).is_some(), "the recovery key still opens it");
    }
}
