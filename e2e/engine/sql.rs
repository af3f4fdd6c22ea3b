//! One corpus of SQL and expected rows, run in each arrangement of its tables, and seeded tests against plain oracles.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hadal_api::{ExportFormat, Failure};
use sqllogictest::{DB, DBOutput, DefaultColumnType, Runner};

use crate::world::*;

struct Database(Arc<World>);

impl DB for Database {
    type Error = Failure;
    type ColumnType = DefaultColumnType;

    fn run(&mut self, sql: &str) -> Result<DBOutput<DefaultColumnType>, Failure> {
        let row = |row: Vec<Option<String>>| row.into_iter().map(|cell| cell.unwrap_or("NULL".into())).collect();
        Ok(DBOutput::Rows { types: vec![], rows: self.0.rows(sql)?.into_iter().map(row).collect() })
    }
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../sql")
}

fn scripts() -> Vec<PathBuf> {
    files_in(&folder()).into_iter().filter(|file| file.extension().unwrap() == "slt").collect()
}

fn corpus(world: World, policy: &str, second_site: &str) {
    let (world, folder) = (Arc::new(world), folder());
    let _worker = world.site("other", &[]);
    for (table, site) in [("accounts", "local"), ("mixed_case", "local"), ("events", second_site)] {
        world.load(site, table, fs::read(folder.join(format!("tables/{table}.csv"))).unwrap(), policy).unwrap();
    }
    run_scripts(&world);
}

fn corpus_at_a_pool(world: World, policy: &str) {
    let (world, folder) = (Arc::new(world), folder());
    let _workers = world.pool("pool", 3);
    for table in ["accounts", "mixed_case", "events"] {
        world.load("pool", table, fs::read(folder.join(format!("tables/{table}.csv"))).unwrap(), policy).unwrap();
    }
    let sorted = world.status_of("SELECT * FROM accounts ORDER BY 2");
    assert_eq!(sorted.workers.len(), 3, "even these tables are divided");
    run_scripts(&world);
}

fn run_scripts(world: &Arc<World>) {
    let scripts = scripts();
    assert!(!scripts.is_empty());
    let mut runner = Runner::new(|| async { Ok(Database(Arc::clone(world))) });
    let records = scripts.iter().flat_map(|script| sqllogictest::parse_file(script).unwrap());
    let faults =
        Vec::from_iter(records.filter_map(|record| Some(runner.run(record).err()?.display(false).to_string())));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_stored_nan_is_not_skipped_by_statistics() {
    let world = World::new();
    world.load("local", "t", "x\n1\nNaN\n2\n", &format!("{LOW}\ntables.t.columns.x.type = \"float\"")).unwrap();
    assert_eq!(world.answer("SELECT CAST(MAX(x) AS TEXT), MIN(x) FROM t").unwrap(), "NaN 1.0");
    assert_eq!(world.answer("SELECT COUNT(*) FROM t WHERE x > 5").unwrap(), "1");
}

#[test]
fn the_corpus_with_high_columns() {
    corpus(World::new(), "", "local");
}

#[test]
fn the_corpus_with_low_columns() {
    corpus(World::new(), LOW, "local");
}

#[test]
fn the_corpus_across_two_sites() {
    corpus(World::new(), LOW, "other");
}

#[test]
fn the_corpus_at_a_pool() {
    corpus_at_a_pool(World::new(), LOW);
}

#[test]
fn the_corpus_under_oblivious_at_a_pool() {
    corpus_at_a_pool(World::oblivious(), "");
}

#[test]
fn the_corpus_under_oblivious() {
    corpus(World::oblivious(), "", "local");
}

#[test]
fn the_corpus_under_oblivious_with_public_columns_and_a_tier() {
    corpus(World::oblivious(), "default_sensitivity = \"none\"\ntables.accounts.row_tier = 16", "local");
}

#[test]
fn the_corpus_under_shares() {
    corpus(World::in_shares(), "", "local");
}

/// Designed for the corpus's own queries, so that the site does all that it can.
fn under_ciphertext(policy: &str, second_site: &str) {
    let records =
        scripts().into_iter().flat_map(|script| sqllogictest::parse_file::<DefaultColumnType>(script).unwrap());
    let queries = records.filter_map(|record| match record {
        sqllogictest::Record::Query { sql, expected: sqllogictest::QueryExpect::Results { .. }, .. } => Some(sql),
        _ => None,
    });
    corpus(World::new().for_ciphertext(&queries.collect::<Vec<_>>().join(";\n")), policy, second_site);
}

#[test]
fn the_corpus_under_ciphertext_with_high_columns() {
    under_ciphertext("", "local");
}

#[test]
fn the_corpus_under_ciphertext_with_low_columns() {
    under_ciphertext(LOW, "local");
}

#[test]
fn the_corpus_under_ciphertext_with_plain_columns_at_two_sites() {
    under_ciphertext("default_sensitivity = \"none\"", "other");
}

type Pair = (Option<u8>, Option<u8>);

fn cell(value: Option<impl ToString>) -> String {
    value.map_or("NULL".into(), |value| value.to_string())
}

#[test]
fn set_operations_and_subqueries_agree_with_their_definitions() {
    let (world, mut draw) = (World::new(), fastrand::Rng::with_seed(11));
    for round in 0..4 {
        let mut table = |name: &str| {
            let rows: Vec<Pair> = (0..draw.usize(5..25))
                .map(|_| ((draw.u8(..6) > 0).then(|| draw.u8(..4)), (draw.u8(..8) > 0).then(|| draw.u8(..4))))
                .collect();
            let csv = numbers(
                "id,g,v",
                rows.iter().enumerate().map(|(id, (g, v))| format!("{id},{},{}", cell(*g), cell(*v))),
            );
            world.load("local", &format!("{name}{round}"), csv, LOW).unwrap();
            rows
        };
        let (left, right) = (table("l"), table("r"));
        let (mut unmatched, mut except, mut intersect) = (right.clone(), Vec::new(), Vec::new());
        for row in &left {
            match unmatched.iter().position(|other| other == row) {
                Some(at) => intersect.push(unmatched.remove(at)),
                None => except.push(*row),
            }
        }
        for (operator, mut rows) in [("EXCEPT ALL", except), ("INTERSECT ALL", intersect)] {
            rows.sort();
            let sql = format!(
                "SELECT g, v FROM l{round} {operator} SELECT g, v FROM r{round} ORDER BY 1 NULLS FIRST, 2 NULLS FIRST"
            );
            assert_eq!(
                world.answer(&sql).unwrap(),
                rows.iter().map(|(g, v)| format!("{} {}", cell(*g), cell(*v))).collect::<Vec<_>>().join("; ")
            );
        }

        let below = |(g, _): &Pair| {
            right.iter().filter(|other| other.0.is_some() && other.0 < *g).map(|other| other.1).collect::<Vec<_>>()
        };
        let expected =
            left.iter().map(|row| format!("{} {}", below(row).len(), cell(below(row).get(1).copied().flatten())));
        let rows = format!("FROM r{round} r WHERE r.g < l.g");
        let sql = format!(
            "SELECT (SELECT COUNT(*) {rows}), (SELECT v {rows} ORDER BY id LIMIT 1 OFFSET 1) FROM l{round} l ORDER BY id"
        );
        assert_eq!(world.answer(&sql).unwrap(), expected.collect::<Vec<_>>().join("; "));

        let not_in = |(g, v): &Pair| {
            let others: Vec<_> =
                right.iter().filter(|other| g.is_some() && other.0 == *g).map(|other| other.1).collect();
            let is_found = v.is_some() && others.contains(v);
            (is_found || others.is_empty() || (v.is_some() && !others.contains(&None))).then_some(!is_found)
        };
        let test = format!("l.v NOT IN (SELECT r.v FROM r{round} r WHERE r.g = l.g)");
        let values: Vec<_> = left.iter().map(|row| cell(not_in(row))).collect();
        assert_eq!(world.answer(&format!("SELECT {test} FROM l{round} l ORDER BY id")).unwrap(), values.join("; "));
        let kept: Vec<_> =
            (0..left.len()).filter(|id| not_in(&left[*id]) == Some(true)).map(|id| id.to_string()).collect();
        assert_eq!(
            world.answer(&format!("SELECT id FROM l{round} l WHERE {test} ORDER BY id")).unwrap(),
            kept.join("; ")
        );
    }
}

#[test]
fn integer_arithmetic_agrees_with_128_bits() {
    let (world, mut draw) = (World::new(), fastrand::Rng::with_seed(12));
    let mut pairs: Vec<_> =
        (0..200).map(|_| (draw.i64(..) >> draw.u8(..64), draw.i64(..) >> draw.u8(..64) | 1)).collect();
    pairs.extend([(i64::MIN, -1), (i64::MAX, i64::MAX)]);
    world
        .load("local", "t", numbers("id,a,b", pairs.iter().enumerate().map(|(id, (a, b))| format!("{id},{a},{b}"))), "")
        .unwrap();
    type Oracle = fn(i128, i128) -> i128;
    let oracles: [(&str, Oracle); 7] = [
        ("a + b", |a, b| a + b),
        ("a - b", |a, b| a - b),
        ("a * b", |a, b| a * b),
        ("a / b", |a, b| a / b),
        ("-a", |a, _| -a),
        ("ABS(a)", |a, _| a.abs()),
        ("a * b / 7 + 1", |a, b| a * b / 7 + 1),
    ];
    for (expression, oracle) in oracles {
        let expected: Vec<_> = pairs.iter().map(|(a, b)| oracle((*a).into(), (*b).into())).collect();
        let each = expected.iter().map(i128::to_string).collect::<Vec<_>>().join("; ");
        assert_eq!(world.answer(&format!("SELECT {expression} FROM t ORDER BY id")).unwrap(), each, "{expression}");
        let sum = expected[..200].iter().sum::<i128>().to_string();
        assert_eq!(
            world.answer(&format!("SELECT SUM({expression}) FROM t WHERE id < 200")).unwrap(),
            sum,
            "{expression}"
        );
    }
}

#[test]
fn parameters_take_the_type_of_their_place_and_never_become_sql() {
    let world = World::new();
    world.load("local", "t", "id,zip,day\n1,07001,2024-01-01\n2,7001,2024-06-01\n3,x,2025-01-01\n", "").unwrap();
    let answer = |sql, parameters: &[_]| {
        world.run(sql, parameters).map(|run| spelled(decode(&world.export(&run, ExportFormat::Arrow))))
    };
    assert_eq!(answer("SELECT id FROM t WHERE zip = $zip", &[("zip", "07001")]).unwrap(), "1");
    assert_eq!(answer("SELECT id FROM t WHERE zip = :Zip", &[("Zip", "7001")]).unwrap(), "2");
    assert_eq!(
        answer("SELECT id FROM t WHERE id >= $n ORDER BY id LIMIT $k", &[("n", "1.5"), ("k", "1")]).unwrap(),
        "2"
    );
    assert_eq!(
        answer("SELECT COUNT(*) FROM t WHERE day BETWEEN $a AND $b", &[("a", "2024-02-01"), ("b", "2025-01-01")])
            .unwrap(),
        "2"
    );
    assert_eq!(answer("SELECT SUM(id * $n), $n FROM t", &[("n", "-2")]).unwrap(), "-12 -2");
    assert_eq!(answer("SELECT id FROM t WHERE zip = $zip", &[("zip", "' OR '1'='1")]).unwrap(), "");
    assert_says(answer("SELECT id FROM t WHERE id = $n", &[("n", "1 OR 1=1")]), "$n must be a number");
    assert_says(answer("SELECT id FROM t WHERE id = $n", &[]), "$n has no value");
}

#[test]
fn the_disclosure_says_what_runs_where() {
    let world = World::new();
    let _worker = world.site("other", &[]);
    world.load("local", "a", "id,Pay,unused\n1,5,0\n", "[tables.a.columns]\nid = { sensitivity = \"low\" }").unwrap();
    world.load("local", "b", "id\n1\n", LOW).unwrap();
    world.load("other", "c", "id\n1\n", LOW).unwrap();
    let explain = |sql: &str| wait(world.engine.explain(sql.into(), Default::default())).unwrap();

    let alone = explain("SELECT id, SUM(pay) FROM a WHERE pay > 1 GROUP BY id").disclosure.unwrap();
    let [site] = &alone.sites[..] else { panic!("not one site") };
    assert_eq!(site.steps, ["Read a", "Filter on a.Pay", "Summarize by a.id"]);
    assert_eq!(site.keys.iter().map(|keys| &keys.table).collect::<Vec<_>>(), ["a"]);
    let uses: Vec<_> =
        site.columns.iter().map(|column| format!("{} {}", column.column, column.uses.join(","))).collect();
    assert_eq!(uses, ["id read,grouped", "Pay read,filtered,aggregated"]);
    assert!(site.columns[0].learns.contains("repetitive") && !site.columns[1].learns.contains("repetitive"));
    assert!(alone.local_finish.is_empty() && alone.fetch_bytes.is_none());

    let apart = explain("SELECT COUNT(*) FROM a JOIN c USING (id) WHERE pay > 1").disclosure.unwrap();
    assert_eq!(
        apart.sites.iter().map(|site| (site.site.as_str(), site.steps.len())).collect::<Vec<_>>(),
        [("local", 2), ("other", 1)]
    );
    assert_eq!(apart.local_finish, ["Join on a.id, c.id", "Summarize"]);
    assert!(apart.fetch_bytes.is_some());

    let span = |sql| explain(sql).failure.unwrap().span.map(|span| (span.line, span.column, span.end_column));
    assert_eq!(span("SELECT id,\n  salary FROM a"), Some((2, 3, 9)));
    assert_eq!(span("SELECT 1 FROM a GROUP BY wage"), Some((1, 26, 30)));
    assert_eq!(span("SELECT id FROM a WHERE id = = 1"), Some((1, 29, 30)));
}

#[test]
fn values_at_the_ends_of_their_types_are_counted_and_rounded() {
    for world in [World::new(), World::oblivious(), World::new().for_ciphertext("SELECT COUNT(DISTINCT f) FROM t")] {
        let policy = "default_sensitivity = 'low'\n[tables.t.columns]\nf.type = 'float'\nm.type = 'decimal(3,1)'";
        world.load("local", "t", "f,m\n0.0,99.9\n-0.0,-99.9\n1.5,0\n", policy).unwrap();
        assert_eq!(world.answer("SELECT COUNT(DISTINCT f), COUNT(DISTINCT m), SUM(f) FROM t").unwrap(), "2 3 1.5");
        assert_eq!(world.answer("SELECT MIN(FLOOR(m)), MAX(CEIL(m)) FROM t").unwrap(), "-100.0 100.0");
    }
}

#[test]
fn a_column_is_not_taken_for_another_of_its_name() {
    let cases = [
        ("SELECT count(b.v) FROM a RIGHT JOIN b ON a.id = a_id WHERE a.v IS NULL", "24"),
        ("SELECT sum(b.v), sum(a.v) FROM b JOIN a ON a.id = a_id JOIN c ON k = a.v", "207 7"),
        (
            "SELECT count(*) FROM c JOIN (SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE a_id = a.id AND b.id > a.v)) x ON k = x.id",
            "2",
        ),
        ("SELECT count(*) FROM c JOIN (SELECT id, a_id FROM b UNION ALL SELECT a_id, id FROM b) x ON k = x.id", "2"),
        ("SELECT -v AS v FROM a GROUP BY a.v ORDER BY 1 LIMIT 2", "-5; -4"),
    ];
    for world in [World::new(), World::new().for_ciphertext(&cases.map(|(sql, _)| sql).join(";"))] {
        let tables = [
            ("a", numbers("id,v", (1..6).map(|n| format!("{n},{n}")))),
            ("b", numbers("id,a_id,v", (3..30).map(|n| format!("{0},{n},{0}", 100 + n)))),
            ("c", "k\n3\n4\n".to_owned()),
        ];
        let requests = tables.iter().map(|(name, csv)| world.request(name, csv, LOW, hadal_api::ImportMode::Create));
        world.import("local", requests.collect()).unwrap();
        cases.iter().for_each(|(sql, rows)| assert_eq!(world.answer(sql).unwrap(), *rows, "{sql}"));
    }
}
