//! A table as people save it gives the same rows as the clean file, or a message that names the cause.

use std::io::Write;
use std::sync::Arc;

use chrono::{Days, NaiveDate};
use datafusion::arrow::array::{ArrayRef, Int32Array, RecordBatch};
use datafusion::arrow::ipc::writer::{FileWriter, StreamWriter};
use hadal_import::*;
use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook};
use serde_json::json;

use crate::reading_files::{source_named, table, table_of};
use crate::shop::typed;
use crate::world::assert_says;

fn with(content: impl AsRef<[u8]>, options: serde_json::Value) -> Result<String, ImportError> {
    table_of(&[source_named("in", content)], &typed(options))
}

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(content).unwrap();
    packed.finish().unwrap()
}

#[test]
fn cells_mean_what_people_meant() {
    for (cells, expected) in [
        ("1,234.50|(7.25)|$12|-$3|9-|−1", "decimal(18,2) = 1234.50; -7.25; 12.00; -3.00; -9.00; -1.00"),
        ("1.234,5 €|12,25 €", "decimal(18,2) = 1234.50; 12.25"),
        ("1\u{202f}234,5|1'000|7", "decimal(18,1) = 1234.5; 1000.0; 7.0"),
        ("12,34,567|1,000,000", "integer = 1234567; 1000000"),
        ("１２３．５|7", "decimal(18,1) = 123.5; 7.0"),
        ("12.5%|3 %", "decimal(18,1) = 12.5; 3.0"),
        ("1,5E+03|2", "float = 1500.0; 2.0"),
        ("1|NA|?|-|N/A|#DIV/0!|nan", "integer = 1; NULL; NULL; NULL; NULL; NULL; NULL"),
        ("US|NA|?|-|None|N/A", "text = US; NA; ?; -; None; NULL"),
        ("Yes|no|YES", "boolean = true; false; true"),
        ("WAHR|FALSCH", "boolean = true; false"),
        ("F|F", "text = F; F"),
        ("yes|no|?", "text = yes; no; ?"),
        ("01/02/2024|25/12/2024|-", "date = 2024-02-01; 2024-12-25; NULL"),
        ("1/2/24|12/25/99", "date = 2024-01-02; 1999-12-25"),
        ("01.02.2024|3.4.2024", "date = 2024-02-01; 2024-04-03"),
        (
            "5 Jan 2024|05-MAR-24|March 3rd, 2024|1. März 2024|Tue, 2 Apr 2024",
            "date = 2024-01-05; 2024-03-05; 2024-03-03; 2024-03-01; 2024-04-02",
        ),
        ("1/13/2024 1:05 PM|1/14/2024 12:00:30 AM", "timestamp = 2024-01-13T13:05:00; 2024-01-14T00:00:30"),
        ("1:05 PM|9:30:00", "time = 13:05:00; 09:30:00"),
        // What would lose its meaning stays as it is.
        ("$5|€5", "text = $5; €5"),
        ("5%|0.05", "text = 5%; 0.05"),
        ("1.5|2,5", "text = 1.5; 2,5"),
        ("13/01/2024|01/13/2024", "text = 13/01/2024; 01/13/2024"),
        ("555 123 456|555 987 654", "text = 555 123 456; 555 987 654"),
        ("1.2.10|10.0.0.1", "text = 1.2.10; 10.0.0.1"),
        ("24/01/15|25/03/28", "text = 24/01/15; 25/03/28"),
        ("12-01-24", "text = 12-01-24"),
    ] {
        let content = format!("a\n{}\n", cells.replace('|', "\n"));
        assert_eq!(with(content, json!({ "delimiter": "tab" })).unwrap(), format!("a:{expected}"));
    }
}

#[test]
fn what_a_file_cannot_settle_is_asked_and_each_answer_is_taken() {
    for (content, asked, answers) in [
        (
            "id,day\n1,01/02/2024\n",
            "column day could have its day or its month first. Choose --date-order day-first",
            [
                (json!({ "dateOrder": "day-first" }), "1 2024-02-01"),
                (json!({ "dateOrder": "month-first" }), "1 2024-01-02"),
            ],
        ),
        (
            "id;n\n1;1.234\n",
            "column n the mark before three digits",
            [(json!({ "decimalMark": "point" }), "1 1.234"), (json!({ "decimalMark": "comma" }), "1 1234")],
        ),
        (
            "who,n\nAna,1\nBo,2\nTotal,3\n",
            "a totals row, from line 4. Choose --foot drop",
            [(json!({ "foot": "drop" }), "Bo 2"), (json!({ "foot": "keep" }), "Total 3")],
        ),
        (
            "who,n\nAna,1\nBo,2\nCy,4\n,7\n",
            "a totals row, from line 5",
            [(json!({ "foot": "drop" }), "Cy 4"), (json!({ "foot": "keep" }), "NULL 7")],
        ),
        (
            "who,n\nAna,1\n\nSource: the registry\n",
            "a note, from line 4",
            [(json!({ "foot": "drop" }), "Ana 1"), (json!({ "foot": "keep" }), "registry NULL")],
        ),
        (
            "0,1,2\n5,6,9\n",
            "line 1 is a header or data",
            [(json!({ "header": true }), "= 5 6 9"), (json!({ "header": false }), "0 1 2; 5 6 9")],
        ),
    ] {
        assert_says(table(content), asked);
        for (options, end) in answers {
            assert!(with(content, options.clone()).unwrap().ends_with(end), "{content:?} {options}");
        }
    }
    // Another column may settle it, and another file may not.
    assert!(table("a,b\n01/02/2024,25/12/2024\n").unwrap().ends_with("2024-02-01 2024-12-25"));
    assert!(table("a;b\n1.234;2,5\n").unwrap().ends_with("1234 2.5"));
    let months = [source_named("one", "day,n\n01/02/2024,1\n"), source_named("two", "N,Day,note\n2.5,12/25/2024,x\n")];
    assert_says(table_of(&months, &Default::default()), "one: Every date");
    assert_eq!(
        table_of(&months, &typed(json!({ "dateOrder": "day-first" }))).unwrap(),
        "day:date n:decimal(18,1) note:text = 2024-02-01 1.0 NULL; 2024-12-25 2.5 x"
    );
    assert_says(
        table_of(&[source_named("one", "a,b\n1,2\n"), source_named("two", "c,d\n1,2\n")], &Default::default()),
        "not those of one",
    );
    assert_eq!(table("who,mass\n,kg\nAna,61\n").unwrap(), "who:text mass:integer = Ana 61");
    assert_eq!(table("who,2023,2024\nAna,1,2\n").unwrap(), "who:text 2023:integer 2024:integer = Ana 1 2");
    for (content, asked) in [
        ("name,ward,\nAnn,A,\n\nBob,B,x\nCy,C,y\n", "--skip"),
        ("Ann,<5\nBob,7\nCy,8\n", "--no-header"),
        ("id\tcost\n1\t1.500\n2\t900\n", "--decimal-mark"),
        ("id,ward,n\n1,A,1\n2,B,2\n2,Total,3\n", "--foot"),
        ("ward,n\nA,1\nB,2\nC,4\nAll,7\n", "--foot"),
    ] {
        assert_says(table(content), asked);
    }
    assert!(table("what,n\nHip,4\nTotal knee replacement,9\n").unwrap().ends_with("replacement 9"));
    assert_says(table("a,b\n1,2\n\nlone\n3,4\n"), "line 4: the row has 1 value");
    assert_says(table("a,b\n1,2,3\n4,5,6\n"), "line 2: the row has 3 values");
    assert_says(table(b"name\n\x93\x8c\x8b\x9e\x93\x73\n"), "--encoding");
    assert_eq!(with(b"name\n\x93\x8c\x8b\x9e\n", json!({ "encoding": "shift_jis" })).unwrap(), "name:text = 東京");
}

#[test]
fn any_mix_of_habits_gives_the_clean_table() {
    let mut draw = fastrand::Rng::with_seed(7);
    for _ in 0..400 {
        let mut pick = |count: usize| draw.usize(..count);
        let (delimiter, newline, has_commas) =
            ([",", ";", "\t", "|"][pick(4)], ["\n", "\r\n", "\r"][pick(3)], pick(2) == 0);
        let (group, unit) = ([if has_commas { "." } else { "," }, "", "\u{a0}"][pick(3)], ["", "€", "$"][pick(3)]);
        let (date_form, truths) = (
            ["%F", "%d/%m/%Y", "%-m/%-d/%Y", "%d.%m.%Y", "%-d %b %Y"][pick(5)],
            [["true", "false"], ["Yes", "No"], ["Y", "N"]][pick(3)],
        );
        let [has_brackets, has_title, has_gap, has_margin, has_spaces, has_header, quotes_all] =
            [(); 7].map(|()| pick(2) == 0);
        let missing = ["", "NA", "?", "-", "NULL", "n/a"][pick(6)];

        let (mut clean, mut rows) = (String::from("who,cost,day,paid\n"), Vec::new());
        for row in 0..3 + pick(5) {
            let (who, cents) = (
                ["Zoë", "Müller, K", "O'Neil"][pick(3)].to_owned() + &row.to_string(),
                pick(300_000_000) as i64 - 50_000_000,
            );
            // The first row's day settles the order.
            let day = NaiveDate::from_ymd_opt(2024, 1, 25).unwrap() + Days::new((row * pick(300)) as u64);
            let (whole, part, is_missing) = ((cents.abs() / 100).to_string(), cents.abs() % 100, row == 2);
            let sign = if cents < 0 { "-" } else { "" };
            clean += &format!(
                "\"{who}\",{},{day},{}\n",
                if is_missing { String::new() } else { format!("{sign}{whole}.{part:02}") },
                row % 2 == 0
            );
            let groups: Vec<_> =
                whole.as_bytes().rchunks(3).rev().map(|digits| std::str::from_utf8(digits).unwrap()).collect();
            let cost = format!("{unit}{}{}{part:02}", groups.join(group), if has_commas { "," } else { "." });
            let cost = if is_missing {
                missing.to_owned()
            } else if cents < 0 && has_brackets {
                format!("({cost})")
            } else {
                format!("{sign}{cost}")
            };
            rows.push([who, cost, day.format(date_form).to_string(), truths[row % 2].to_owned()]);
        }
        let line = |cells: &[String; 4]| {
            let spell = |cell: &String| match cell {
                _ if quotes_all || cell.contains(delimiter) => format!("\"{cell}\""),
                _ if has_spaces => format!(" {cell} "),
                _ => cell.clone(),
            };
            let margin = if has_margin { delimiter } else { "" };
            format!("{margin}{}{margin}{newline}", cells.iter().map(spell).collect::<Vec<_>>().join(delimiter))
        };
        let mut lines: Vec<_> = rows.iter().map(line).collect();
        lines.splice(2..2, has_gap.then(|| delimiter.repeat(pick(2) * 3) + newline));
        lines.splice(..0, has_header.then(|| line(&["who", "cost", "day", "paid"].map(String::from))));
        lines.splice(..0, has_title.then(|| format!("Costs of the ward{newline}{newline}")));
        lines.splice(..0, (pick(4) == 0).then(|| format!("sep={delimiter}{newline}")));
        let text = lines.concat();
        let bytes = match pick(5) {
            0 => format!("\u{feff}{text}").into_bytes(),
            1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            2 => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            3 => text.chars().map(|c| if c == '€' { 0x80 } else { c as u8 }).collect(),
            _ => text.clone().into_bytes(),
        };
        let bytes = [gzip(&bytes), zstd::encode_all(&bytes[..], 1).unwrap(), bytes].into_iter().nth(pick(3)).unwrap();
        let mut expected = table(&clean).unwrap();
        for (name, at) in ["who:", "cost:", "day:", "paid:"].into_iter().zip(1..).filter(|_| !has_header) {
            expected = expected.replacen(name, &format!("column_{at}:"), 1);
        }
        assert_eq!(table(bytes).map_err(|error| error.to_string()), Ok(expected), "{text}");
    }
}

/// The same workbook, in which day 0 is in 1904.
fn in_1904(workbook: &[u8]) -> Vec<u8> {
    let (mut old, mut new) = (
        zip::ZipArchive::new(std::io::Cursor::new(workbook)).unwrap(),
        zip::ZipWriter::new(std::io::Cursor::new(Vec::new())),
    );
    for at in 0..old.len() {
        let part = old.by_index(at).unwrap();
        new.start_file(String::from_utf8_lossy(part.name_raw()), zip::write::SimpleFileOptions::default()).unwrap();
        new.write_all(
            std::io::read_to_string(part).unwrap().replace("<workbookPr ", "<workbookPr date1904=\"1\" ").as_bytes(),
        )
        .unwrap();
    }
    new.finish().unwrap().into_inner()
}

#[test]
fn a_workbook_gives_its_values_whatever_it_shows() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Read me").unwrap().write(0, 0, "Exported by the ward").unwrap();
    let sheet = workbook.add_worksheet().set_name("Data").unwrap();
    let (day, money) = (Format::new().set_num_format("dd/mm/yy"), Format::new().set_num_format("#,##0 €"));
    sheet.write(0, 1, "Costs").unwrap().write_row(2, 1, ["code", "cost", "day", "sum"]).unwrap();
    sheet
        .write_with_format(3, 1, 7, &Format::new().set_num_format("000"))
        .unwrap()
        .write_with_format(3, 2, 1.234, &money)
        .unwrap();
    sheet.write_with_format(3, 3, ExcelDateTime::from_ymd(2024, 2, 1).unwrap(), &day).unwrap();
    sheet.write(3, 4, Formula::new("=0.1+0.2").set_result((0.1 + 0.2).to_string())).unwrap();
    sheet
        .write(5, 1, " A1 ")
        .unwrap()
        .write(5, 3, "-")
        .unwrap()
        .write(5, 2, "n/a")
        .unwrap()
        .write(5, 4, Formula::new("=1/0").set_result("#DIV/0!"))
        .unwrap();
    let file = workbook.save_to_buffer().unwrap();

    let expected =
        "code:text cost:decimal(18,3) day:date sum:decimal(18,1) = 007 1.234 2024-02-01 0.3; A1 NULL NULL NULL";
    assert_eq!(table(&file).unwrap(), expected);
    assert_eq!(table(in_1904(&file)).unwrap(), expected.replace("2024-02-01", "2028-02-02"));
    assert_eq!(with(&file, json!({ "sheet": "read me" })).unwrap(), "Exported by the ward:text = ");
    assert_says(with(&file, json!({ "sheet": "Costs" })), "Its sheets are Read me, Data");
    assert_says(table(&file[..file.len() / 2]), "damaged");
}

#[test]
fn json_and_arrow_keep_every_digit() {
    let rows = [
        r#"{"id": 1, "cost": 12345678901234567.80, "tags": [1, {"a": "b c"}]}"#,
        r#"{"cost": null, "id": 2, "zip": "007"}"#,
    ];
    for content in [
        format!("[{}]", rows.join(",")),
        rows.join("\r\n"),
        format!(r#"{{"meta": {{}}, "data": [{}], "n": 2}}"#, rows.join(",")),
    ] {
        assert_eq!(
            table(gzip(content.as_bytes())).unwrap(),
            r#"id:integer cost:decimal(38,2) tags:text zip:text = 1 12345678901234567.80 [1,{"a":"b c"}] NULL; 2 NULL NULL 007"#
        );
    }
    assert_says(table("[{\"a\": 1},\n{\"a\": 2,}]"), "line 2: the JSON is not valid");
    assert_says(table("[{\"a\": 1},\n\"secret\"]"), "line 2: each row must be an object, such");
    assert_says(table("{\"a\": 1}\n{\"a\": 1, \"a\": 2}"), "row 2: the key a appears twice");
    assert_says(table("[{\"a\": 1}"), "ends too soon");

    let batch =
        RecordBatch::try_from_iter([("n", Arc::new(Int32Array::from(vec![Some(4), None])) as ArrayRef)]).unwrap();
    let (mut file, mut stream) = (
        FileWriter::try_new(Vec::new(), batch.schema_ref()).unwrap(),
        StreamWriter::try_new(Vec::new(), batch.schema_ref()).unwrap(),
    );
    file.write(&batch).and_then(|()| stream.write(&batch)).unwrap();
    for content in [file.into_inner().unwrap(), stream.into_inner().unwrap()] {
        assert_eq!(table(content).unwrap(), "n:integer = 4; NULL");
    }
}

#[test]
fn a_file_past_a_limit_is_refused_by_name() {
    let header = |columns: usize| (0..columns).map(|at| format!("c{at}")).collect::<Vec<_>>().join(",");
    assert!(table(header(10_000)).is_ok());
    assert_says(table(header(10_001)), "more than 10000 columns");
    assert_says(
        table(format!("a,b\n1,{}\n", "x".repeat((16 << 20) + 1))),
        "line 2, column b: the value is longer than 16 MiB",
    );
    let nested = |depth: usize| format!("[{{\"a\": {}{}}}]", "[".repeat(depth), "]".repeat(depth));
    assert!(table(nested(64)).is_ok());
    assert_says(table(nested(100_000)), "row 1: a value is nested more than 64");
    let piece = zstd::encode_all("1,2\n".repeat(1 << 20).as_bytes(), 1).unwrap();
    assert_says(table(piece.repeat(10_000)), "more than 250 times its size");
    let packed = gzip(header(1000).as_bytes());
    assert_says(table(&packed[..packed.len() / 2]), "damaged or cut short");
}
