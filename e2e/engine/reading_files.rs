//! Files to typed rows, with no site.

use std::sync::Arc;

use datafusion::arrow::array::*;
use datafusion::arrow::datatypes::Int32Type;
use hadal_import::*;
use hadal_plan::{ColumnPolicy, ColumnType, Sensitivity, TablePolicy};

use crate::world::{World, assert_says, spelled};

type Cells = Vec<Vec<Option<String>>>;

pub fn source_named(name: &str, content: impl AsRef<[u8]>) -> Source {
    let file = hadal_crypto::SealedFile::create_in(&std::env::temp_dir()).unwrap();
    content.as_ref().chunks(1 << 16).for_each(|chunk| _ = file.append(chunk.to_vec()).unwrap());
    Source::sealed(name.into(), Arc::new(file))
}

fn load_all(sources: &[Source], options: &ReadOptions) -> Result<(Survey, Cells, Vec<Place>), ImportError> {
    let (found, mut cells, mut places) =
        (survey(sources, options, Extent::Whole, &Progress::default())?, Vec::new(), Vec::new());
    found.read(&found.policy(), &Progress::default(), |rows| {
        cells.extend(cells_as_text(&rows.batch).unwrap());
        places.extend((0..rows.batch.num_rows()).map(|row| rows.place(row)));
        Ok(())
    })?;
    Ok((found, cells, places))
}

fn load(content: impl AsRef<[u8]>) -> Result<(Survey, Cells, Vec<Place>), ImportError> {
    load_all(&[source_named("in.csv", content)], &ReadOptions::default())
}

/// The columns with their types, then the rows.
pub fn table_of(sources: &[Source], options: &ReadOptions) -> Result<String, ImportError> {
    let (found, cells, _) = load_all(sources, options)?;
    let columns: Vec<_> =
        found.policy().columns.iter().map(|column| format!("{}:{}", column.name, column.column_type)).collect();
    Ok(format!("{} = {}", columns.join(" "), spelled(cells)))
}

pub fn table(content: impl AsRef<[u8]>) -> Result<String, ImportError> {
    table_of(&[source_named("in.csv", content)], &ReadOptions::default())
}

#[test]
fn nan_is_said_to_be_missing_only_where_it_is() {
    let notes = |cells: &str, stored| {
        let found = load(format!("a\n{}\n", cells.replace(' ', "\n"))).unwrap().0;
        let mut policy = found.policy();
        policy.columns[0].column_type = stored;
        found.notes(&policy, None).into_iter().filter(|note| note.contains("missing")).collect::<Vec<_>>()
    };
    assert_eq!(notes("1 2 NaN", ColumnType::Integer), ["Read NaN as missing: a."]);
    assert!(notes("1 2 NaN", ColumnType::Float).is_empty());
    assert_eq!(notes("1 2 NaN ?", ColumnType::Float), ["Read placeholders such as NA, ? and - as missing: a."]);
}

#[test]
fn a_type_loses_nothing_of_any_cell() {
    for (cells, expected) in [
        ("1 -20 NULL", "integer = 1; -20; NULL"),
        ("2 0.25 -7.5", "decimal(18,2) = 2.00; 0.25; -7.50"),
        ("812345678901234.57", "decimal(38,2) = 812345678901234.57"),
        ("75010 04200", "text = 75010; 04200"),
        ("+4412345 12", "text = +4412345; 12"),
        ("9223372036854775807", "integer = 9223372036854775807"),
        ("1 9223372036854775808", "decimal(38,0) = 1; 9223372036854775808"),
        ("123456789012345678901234567890123456789", "text = 123456789012345678901234567890123456789"),
        ("0.5 1.5e-7 NaN", "float = 0.5; 1.5e-7; NaN"),
        ("1e-7 9007199254740993", "text = 1e-7; 9007199254740993"),
        ("12E3 5", "text = 12E3; 5"),
        ("TRUE false", "boolean = true; false"),
        ("2024-02-29 9999-12-31", "date = 2024-02-29; 9999-12-31"),
        ("2023-02-29", "text = 2023-02-29"),
        ("2023-01-00", "text = 2023-01-00"),
        ("2023-13-01", "text = 2023-13-01"),
        ("0000-00-00", "text = 0000-00-00"),
        ("2024-01-01 2024-01-01T10:30", "timestamp = 2024-01-01T00:00:00; 2024-01-01T10:30:00"),
        ("2024-01-01T00:30:00.5+01:00", "timestamptz = 2023-12-31T23:30:00.500Z"),
        ("2024-01-01T00:00:00.1234567", "timestamp(9) = 2024-01-01T00:00:00.123456700"),
        ("23:59:59", "time = 23:59:59"),
        ("NULL", "text = NULL"),
    ] {
        assert_eq!(table(format!("a\n{}\n", cells.replace(' ', "\n"))).unwrap(), format!("a:{expected}"));
    }
}

#[test]
fn ordinary_untidiness_gives_the_clean_table() {
    for content in [
        "\u{feff}\"id\",name\r\n1,Ana\r\n2,\r\n",
        "id, name\n1, \"Ana\"\n\n2, NULL",
        "id,name\r1,Ana\r2,\r",
        "id;name\n1;Ana\n2;\n",
        "sep=|\nid|name\n1|Ana\n2|\n\n\n",
        "id\tname\n1\tAna\nid\tname\n\"2\"\t\n",
    ] {
        assert_eq!(table(content).unwrap(), "id:integer name:text = 1 Ana; 2 NULL", "{content:?}");
    }
    assert_eq!(table("a,a,,a_2\n1,2,3,4\n").unwrap(), "a:integer a_3:integer column_3:integer a_2:integer = 1 2 3 4");
    let (_, cells, _) = load("a,b,c,d\nNULL,\"NULL\",\"\",5\" nail\n").unwrap();
    assert_eq!(cells, [[None, Some("NULL".into()), Some("".into()), Some("5\" nail".into())]]);
}

#[test]
fn a_malformed_file_is_named_by_its_line() {
    assert_says(table("a,b\n\"x\ny\",1\n2\n"), "in.csv, line 4: the row has 1 value, and the header has 2");
    assert_says(table("a,b\n1,2\n\"3,4\n5,6\n"), "line 3: a quote opens");
    assert_says(table("a,b\n\"1\"2,3\n"), "line 2: there is text after a closing quote");
    assert_says(table(b"a,b\nZo\xc3\xab,2\nM\xe1laga,3\n"), "line 3: the text is not in the encoding");
    assert_says(table(""), "it is empty");
    assert_says(table(b"PK\x03\x04"), "not a workbook");
    assert_says(table(b"PAR1 nothing of the kind PAR1"), "damaged");
}

#[test]
fn awkward_cells_come_back_whole_across_chunks() {
    let mut draw = fastrand::Rng::with_seed(5);
    let pieces = ["a", "é", "\"", ",", "\n", "\r\n", " ", "NULL", "some longer words", "\"\""];
    let (mut text, mut cells, mut lines, mut line) = (String::from("x,y\n"), Vec::new(), Vec::new(), 2);
    while text.len() < 2_500_000 {
        let row: Vec<_> = (0..2)
            .map(|_| {
                (draw.u8(..10) > 0)
                    .then(|| (0..draw.u8(..30)).map(|_| pieces[draw.usize(..pieces.len())]).collect::<String>())
            })
            .collect();
        let spell = |cell: &Option<String>| match cell {
            None => String::new(),
            // A quote inside a value needs no quotes around it.
            Some(cell) if cell.starts_with('a') && !cell.contains([',', '\n']) && cell.trim() == cell => cell.clone(),
            Some(cell) => format!("\"{}\"", cell.replace('"', "\"\"")),
        };
        if row.iter().flatten().all(String::is_empty) {
            continue;
        }
        let record = format!("{},{}\n", spell(&row[0]), spell(&row[1]));
        lines.push(Place::Line(line));
        line += record.matches('\n').count() as u64;
        text += &record;
        cells.push(row);
    }
    let (_, read, places) = load(&text).unwrap();
    assert!(read == cells && places == lines);
}

#[test]
fn random_bytes_are_read_or_refused_and_never_panic() {
    let mut draw = fastrand::Rng::with_seed(6);
    let outcomes: Vec<_> = (0..1500)
        .map(|_| table((0..draw.u8(..24)).map(|_| b"a1,;\"\n\r .-:\xc3\xa9e0"[draw.usize(..15)]).collect::<Vec<_>>()))
        .collect();
    assert!(outcomes.iter().any(Result::is_ok));
    // The survey promises a type that holds every cell.
    assert!(!outcomes.iter().any(|outcome| matches!(outcome, Err(ImportError::Cell { .. }))));
}

#[test]
fn parquet_keeps_its_types() {
    let batch = RecordBatch::try_from_iter([
        ("small", Arc::new(Int8Array::from(vec![Some(-1), None])) as ArrayRef),
        ("huge", Arc::new(UInt64Array::from(vec![u64::MAX, 0]))),
        ("money", Arc::new(Decimal128Array::from(vec![-1250, 1]).with_precision_and_scale(9, 2).unwrap())),
        ("code", Arc::new(["007", "007"].into_iter().collect::<DictionaryArray<Int32Type>>())),
        ("list", Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1), None]), None]))),
    ]);
    let (batch, mut file) = (batch.unwrap(), Vec::new());
    let mut writer = parquet::arrow::ArrowWriter::try_new(&mut file, batch.schema(), None).unwrap();
    writer.write(&batch).and_then(|()| writer.close()).unwrap();
    assert_eq!(
        table(&file).unwrap(),
        "small:integer huge:decimal(20,0) money:decimal(9,2) code:text list:text = \
         -1 18446744073709551615 -12.50 007 [1,null]; NULL 0 0.01 007 NULL"
    );
}

#[test]
fn suggestions_come_from_names_and_from_values() {
    let csv = "id,x,y,DateOfBirth,last_name,primaryDiagnosis,annual salary,quantity\n1,999-69-2367,a@example.org,1990-01-01,A,B,1,1\n2,,,,,,,1\n";
    let (patients, visits) = (load(csv).unwrap().0, load("visit_id,patient_id\n1,1\n2,1\n").unwrap().0);
    let high =
        suggest_sensitivities(&patients).into_iter().filter(|suggestion| suggestion.sensitivity == Sensitivity::High);
    assert_eq!(
        high.map(|suggestion| suggestion.column).collect::<Vec<_>>(),
        ["x", "y", "DateOfBirth", "last_name", "primaryDiagnosis", "annual salary"]
    );

    let mut tables = [("patients", &patients), ("visits", &visits)]
        .map(|(table, found)| (NamedPolicy { table: table.into(), policy: found.policy() }, found));
    suggest_keys(&mut tables, &[]);
    assert_eq!([&tables[0].0.policy.primary_key[..], &tables[1].0.policy.primary_key].concat(), ["id", "visit_id"]);
    assert_eq!(tables[1].0.policy.columns[1].references.as_deref(), Some("patients.id"));
}

#[test]
fn a_written_policy_reads_back_the_same() {
    let money = ColumnType::Decimal { precision: 30, scale: 2 };
    let columns = vec![
        ColumnPolicy {
            range: Some(("0".into(), "12345678901234567.89".into())),
            ..ColumnPolicy::new("net \"pay\" = 0", money, Sensitivity::High)
        },
        ColumnPolicy {
            values: Some(vec!["007".into(), "a\nb".into()]),
            references: Some("u.v".into()),
            ..ColumnPolicy::new("a.b", ColumnType::Text, Sensitivity::None)
        },
    ];
    let policy = TablePolicy { columns, primary_key: vec!["a.b".into()], row_tier: Some(64) };
    let text = write_policy(&[NamedPolicy { table: "my table".into(), policy: policy.clone() }]);
    let blank = load("\"net \"\"pay\"\" = 0\",a.b\n1,2\n").unwrap().0.policy();
    assert_eq!(PolicyFile::parse("p.toml", &text).unwrap().policy_for("My Table", &blank).unwrap(), policy);
}

#[test]
fn a_file_that_grows_while_it_is_read_is_refused() {
    let (mut file, progress) = (tempfile::NamedTempFile::new().unwrap(), Progress::default());
    std::io::Write::write_all(&mut file, b"a\n8").unwrap();
    let source = Source::open(file.path()).unwrap();
    let found = survey(&[source], &ReadOptions::default(), Extent::Start, &progress).unwrap();
    std::io::Write::write_all(&mut file, b"3.25\n").unwrap();
    assert_says(found.read(&found.policy(), &progress, |_| Ok(())), "it changed while");
}

#[test]
fn a_whole_number_cell_says_nothing_of_the_points_in_typed_ones_and_a_dash_may_stand_among_units() {
    let (world, mut workbook) = (World::new(), rust_xlsxwriter::Workbook::new());
    let sheet = workbook.add_worksheet();
    sheet.write_row(0, 0, ["qty", "amount"]).unwrap().write(1, 0, 12).unwrap().write(1, 1, "0,75").unwrap();
    sheet.write_row(2, 0, ["1.500", "1.234,5"]).unwrap();
    world.load("local", "typed", workbook.save_to_buffer().unwrap(), "").unwrap();
    assert_eq!(world.answer("SELECT SUM(qty), SUM(amount) FROM typed").unwrap(), "1512 1235.25");

    world.load("local", "units", "name,qty,amount\n,-,$\na,1,2.5\nb,2,3.5\n", "").unwrap();
    assert_eq!(world.answer("SELECT COUNT(*), SUM(amount) FROM units").unwrap(), "2 6.0");
}

#[test]
fn a_parquet_page_cannot_claim_more_than_it_could_hold() {
    use parquet::basic::Compression;
    use parquet::file::properties::{WriterProperties, WriterVersion};

    let texts = Arc::new(StringArray::from(vec!["north", "south"])) as ArrayRef;
    let batch = RecordBatch::try_from_iter([("a", texts)]).unwrap();
    for version in [WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0] {
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).set_writer_version(version);
        let properties = properties.set_write_page_header_statistics(true).build();
        let mut file = Vec::new();
        let mut writer = parquet::arrow::ArrowWriter::try_new(&mut file, batch.schema(), Some(properties)).unwrap();
        writer.write(&batch).and_then(|()| writer.close()).unwrap();
        assert_eq!(table(&file).unwrap(), "a:text = north; south");

        // The dictionary's header has its unpacked length, its packed length and its entries here, each in one byte.
        for (at, words) in [(7, "unpacks to more than"), (9, "not as long as it says"), (12, "unpacks to more than")] {
            let refusal =
                table([&file[..at], b"\xfe\xff\xff\xff\x0f", &file[at + 1..]].concat()).unwrap_err().to_string();
            assert!(refusal.contains(words) && refusal.contains("damaged") == (at == 9), "{refusal}");
        }
    }
}

#[test]
fn a_name_may_repeat_in_every_column() {
    let mut written = vec!["a".to_owned(); 10_000];
    written[1] = "A_3".into();
    let names = distinct_names(&written, &mut Vec::new());
    assert_eq!([&names[..4], &names[9_999..]].concat(), ["a", "A_3", "a_2", "a_4", "a_10000"]);
}
