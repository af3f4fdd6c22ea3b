//! Seeded schemas, policies and queries under `ciphertext` and `oblivious`, against plain DataFusion.

use datafusion::prelude::{CsvReadOptions, SessionConfig, SessionContext};
use fastrand::Rng;
use hadal_api::ImportMode;
use hadal_plan::{Disclosure, Padding, Protection};

use crate::world::*;

const QUERIES: usize = 24;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Integer,
    Decimal,
    Float,
    Text,
    Date,
    Boolean,
}

struct Column {
    name: String,
    kind: Kind,
    pool: Vec<String>,
    may_be_null: bool,
    policy: String,
}

fn pick<'a, T>(draw: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[draw.usize(..choices.len())]
}

fn value(draw: &mut Rng, kind: Kind, least: i32) -> String {
    match kind {
        Kind::Integer => draw.i32(least..20).to_string(),
        Kind::Decimal => format!("{:.2}", f64::from(draw.i32(least * 100..2000)) / 100.0),
        Kind::Float => format!("{:.2}", f64::from(draw.i32(least * 4..80)) / 4.0),
        Kind::Text => (0..draw.usize(1..4))
            .map(|_| *pick(draw, &["red", "green", "blå", "北京", "re", "a longer word than a block"]))
            .collect::<Vec<_>>()
            .join(" "),
        Kind::Date => format!("{}-{:02}-{:02}", draw.u32(1968..1972), draw.u32(1..4), draw.u32(1..4)),
        Kind::Boolean => draw.bool().to_string(),
    }
}

impl Column {
    fn new(draw: &mut Rng, name: String, kind: Kind, sensitivities: &[&str]) -> Self {
        let (least, size) = (*pick(draw, &[-20, 0]), *pick(draw, &[3, 5, 40]));
        let mut pool: Vec<_> = (0..size).map(|_| value(draw, kind, least)).collect();
        pool.sort();
        pool.dedup();
        let name_of_type = ["integer", "decimal(9,2)", "float", "text", "date", "boolean"][kind as usize];
        let (may_be_null, mut policy) =
            (draw.u8(..3) > 0, format!("type = \"{name_of_type}\", sensitivity = \"{}\"", pick(draw, sensitivities)));
        if !may_be_null && draw.u8(..4) > 0 {
            policy += ", required = true";
        }
        match (kind, draw.u8(..4)) {
            (Kind::Float, 0 | 1) => policy += ", accuracy = 2",
            (Kind::Float | Kind::Boolean, _) => {}
            (_, 0 | 1) => policy += &format!(", values = {pool:?}"),
            (Kind::Integer | Kind::Decimal, 2) => policy += &format!(", range = [{least}, 20]"),
            (Kind::Text, 2) => policy += *pick(draw, &[", delimiter = \" \"", ", composite = [\"prefix(2)\"]"]),
            (Kind::Date, 2) => policy += ", range = [\"1968-01-01\", \"1972-01-01\"]",
            _ => {}
        }
        Self { name, kind, pool, may_be_null, policy }
    }

    fn cell(&self, draw: &mut Rng) -> String {
        if self.may_be_null && draw.u8(..6) == 0 { String::new() } else { pick(draw, &self.pool).clone() }
    }

    fn constant(&self, draw: &mut Rng) -> String {
        let own = if draw.u8(..4) > 0 { pick(draw, &self.pool).clone() } else { value(draw, self.kind, -30) };
        match self.kind {
            Kind::Float | Kind::Decimal if draw.u8(..5) == 0 => "0".into(),
            Kind::Text => format!("'{own}'"),
            Kind::Date => format!("DATE '{own}'"),
            Kind::Integer if draw.u8(..6) == 0 => format!("{own}.5"),
            _ => own,
        }
    }
}

/// Writes pieces of a query over some columns.
struct Writer<'a>(&'a mut Rng, Vec<&'a Column>);

impl<'a> Writer<'a> {
    fn column(&mut self, kinds: &[Kind]) -> &'a Column {
        let fitting: Vec<_> =
            self.1.iter().copied().filter(|column| kinds.is_empty() || kinds.contains(&column.kind)).collect();
        fitting[self.0.usize(..fitting.len())]
    }

    fn condition(&mut self, depth: u8) -> String {
        let (column, op) = (self.column(&[]), *pick(self.0, &["=", "<>", "<", "<=", ">", ">="]));
        let (name, not, [one, other]) =
            (&column.name, *pick(self.0, &["", "", "NOT "]), [(); 2].map(|()| column.constant(self.0)));
        match (self.0.u8(..if depth > 0 { 13 } else { 9 }), column.kind) {
            (9.., _) => format!(
                "{not}({} {} {})",
                self.condition(depth - 1),
                pick(self.0, &["AND", "OR"]),
                self.condition(depth - 1)
            ),
            (0, _) => format!("{name} IS {not}NULL"),
            (_, Kind::Boolean) => format!("{not}{name}"),
            (1, _) => {
                format!("{name} {not}IN ({one}, {other}, {}, {})", column.constant(self.0), column.constant(self.0))
            }
            (2, kind) => format!("{name} {op} {}", self.column(&[kind]).name),
            (3..6, Kind::Text) => format!(
                "{name} {not}LIKE '{}'",
                pick(self.0, &["%green%", "re%", "% red %", "%blå", "%北京%re%", "r_d%"])
            ),
            (3, Kind::Date) => format!("EXTRACT(MONTH FROM {name}) {op} 2"),
            (3, Kind::Integer) => {
                format!("{name} + {} {} 0", self.column(&[Kind::Integer]).name, pick(self.0, &[">", "="]))
            }
            (6, _) => format!("{name} {not}BETWEEN {one} AND {other}"),
            _ => format!("{name} {op} {one}"),
        }
    }

    fn number(&mut self, depth: u8) -> String {
        match self.0.u8(..if depth > 0 { 9 } else { 4 }) {
            0 if depth == 0 => pick(self.0, &["2", "-3", "0.5"]).to_string(),
            0..4 => self.column(&[Kind::Integer, Kind::Decimal, Kind::Integer, Kind::Float]).name.clone(),
            4 => format!(
                "CASE WHEN {} THEN {} {}END",
                self.condition(0),
                self.number(depth - 1),
                pick(self.0, &["", "ELSE 0 ", "ELSE 1 "])
            ),
            _ => format!("({} {} {})", self.number(depth - 1), pick(self.0, &["+", "-", "*"]), self.number(depth - 1)),
        }
    }

    fn measure(&mut self) -> String {
        let (any, exact) =
            (&self.column(&[]).name, [(); 2].map(|()| &self.column(&[Kind::Integer, Kind::Decimal]).name));
        match self.0.u8(..13) {
            0 => "COUNT(*)".into(),
            1 => format!("COUNT({}{any})", pick(self.0, &["", "DISTINCT "])),
            2 | 3 => format!("{}({any})", pick(self.0, &["MIN", "MAX"])),
            4 => format!("{}({})", pick(self.0, &["VAR_SAMP", "STDDEV_POP"]), exact[0]),
            5 => format!("COVAR_POP({}, {})", exact[0], exact[1]),
            6 => format!("AVG({})", self.number(1)),
            7 => format!("SUM({}) FILTER (WHERE {})", exact[0], self.condition(0)),
            _ => format!("SUM({})", self.number(2)),
        }
    }

    fn key(&mut self) -> String {
        let column = self.column(&[]);
        match (column.kind, self.0.u8(..4)) {
            (Kind::Date, 0) => format!("EXTRACT(YEAR FROM {})", column.name),
            (Kind::Date, 1) => format!("CAST(date_trunc('month', {}) AS DATE)", column.name),
            (Kind::Decimal, 0) => format!("CAST({} AS INT)", column.name),
            (Kind::Text, 0) => format!("substr({}, 1, 2)", column.name),
            _ => column.name.clone(),
        }
    }
}

fn query(draw: &mut Rng, parent: &[Column], child: &[Column]) -> String {
    let inner = Writer(draw, child.iter().collect()).condition(0);
    let (from, id, columns): (_, _, Vec<_>) = match draw.u8(..9) {
        0..4 => ("c WHERE".to_owned(), "cid", child.iter().collect()),
        4 | 5 => ("c JOIN p ON pid = parent WHERE".to_owned(), "cid", child.iter().chain(parent).collect()),
        6 => (
            format!("p {} JOIN c ON pid = parent AND {inner} WHERE", pick(draw, &["LEFT", "FULL"])),
            "pid, cid",
            child.iter().chain(parent).collect(),
        ),
        7 => (
            format!("p WHERE {}EXISTS (SELECT 1 FROM c WHERE parent = pid AND {inner}) AND", pick(draw, &["", "NOT "])),
            "pid",
            parent.iter().collect(),
        ),
        _ => (
            format!("p WHERE (SELECT COUNT(*) FROM c WHERE parent = pid AND {inner}) < 3 AND"),
            "pid",
            parent.iter().collect(),
        ),
    };
    let mut write = Writer(draw, columns);
    let condition = if write.0.u8(..4) == 0 { "TRUE".to_owned() } else { write.condition(1) };
    if write.0.u8(..4) == 0 {
        let (first, order) = (&write.column(&[]).name, pick(write.0, &["", "DESC", "NULLS FIRST", "DESC NULLS LAST"]));
        return format!(
            "SELECT {first} AS a, {} AS b FROM {from} {condition} ORDER BY a {order}, {id} LIMIT 7",
            write.key()
        );
    }
    let mut keys: Vec<_> = (0..write.0.u8(..3)).map(|_| write.key()).collect();
    keys.dedup();
    let measures: Vec<_> = (0..write.0.u8(1..3)).map(|_| write.measure()).collect();
    let items: Vec<_> = keys.iter().chain(&measures).enumerate().map(|(at, item)| format!("{item} AS x{at}")).collect();
    let places: Vec<_> = (1..=keys.len()).map(|place| place.to_string()).collect();
    let grouped =
        if keys.is_empty() { String::new() } else { format!(" GROUP BY {0} ORDER BY {0}", places.join(", ")) };
    format!("SELECT {} FROM {from} {condition}{grouped}", items.join(", "))
}

/// Many-to-many and non-equality joins, windows, set operations and division.
fn harder_query(draw: &mut Rng, parent: &[Column], child: &[Column]) -> String {
    let [own, other] = [parent, child].map(|columns| Writer(draw, columns.iter().collect()).condition(0));
    let (at, kind, op) =
        (draw.usize(..parent.len()), *pick(draw, &["", "LEFT", "RIGHT", "FULL"]), *pick(draw, &["<", "<>", ">="]));
    let (not, order) = (*pick(draw, &["", "NOT"]), *pick(draw, &["", "DESC", "NULLS FIRST"]));
    let measure = Writer(draw, if at % 2 == 0 { parent } else { child }.iter().collect()).measure();
    let mut write = Writer(draw, child.iter().chain(parent).collect());
    match write.0.u8(..10) {
        0 | 1 => format!(
            "SELECT {}, {measure} AS m FROM p {kind} JOIN c ON p{at} = c{at} AND {other} GROUP BY 1 ORDER BY 1",
            write.key()
        ),
        2 => format!("SELECT pid, cid FROM p {kind} JOIN c ON p{at} {op} c{at} AND {own} AND {other} ORDER BY 1, 2"),
        3 => format!(
            "SELECT pid FROM p WHERE {not} EXISTS (SELECT 1 FROM c WHERE c1 = p1 AND c{at} {op} p{at}) OR {own} ORDER BY 1"
        ),
        4 => format!(
            "SELECT cid FROM c WHERE {not} EXISTS (SELECT 1 FROM p WHERE c0 = p0 AND (c{at} {op} p{at} OR c2 < p2)) ORDER BY 1"
        ),
        5 => {
            let call = pick(
                write.0,
                &["ROW_NUMBER()", "LAG(c4)", "LEAD(c1, 2, 7)", "SUM(c2)", "MAX(c5)", "COUNT(c0)", "AVG(c3)"],
            );
            let window = format!("PARTITION BY c{at} ORDER BY c0 {order}");
            format!(
                "SELECT {call} OVER ({window}, cid), RANK() OVER ({window}), SUM(c1) OVER ({window}) FROM c WHERE {other} ORDER BY cid"
            )
        }
        6 => {
            let operator = pick(write.0, &["UNION", "UNION ALL", "INTERSECT", "EXCEPT"]);
            format!(
                "SELECT p{at}, pid % 2 FROM p WHERE {own} {operator} SELECT c{at}, cid % 2 FROM c WHERE {other} ORDER BY 1, 2"
            )
        }
        7 => format!(
            "SELECT {measure} AS m, COUNT(d.n) FROM p JOIN c ON pid = parent JOIN (SELECT c{at} AS k, c1 AS n FROM c WHERE {other}) d ON k = p{at} WHERE {own}"
        ),
        8 => format!(
            "SELECT c0 / NULLIF(c1, 0), c2 % NULLIF(c1, 0), ABS(c3) / 3, c6 - c7 FROM c WHERE c{at} {op} (SELECT MAX(p{at}) FROM p WHERE {own}) ORDER BY cid"
        ),
        _ => format!(
            "SELECT DISTINCT {} AS k FROM p JOIN c ON c0 = p0 AND c8 = p8 WHERE {} ORDER BY 1 {order} LIMIT 5 OFFSET 1",
            write.key(),
            write.condition(1)
        ),
    }
}

type Rows = Vec<Vec<Option<String>>>;

/// Plain DataFusion cuts an average of decimals short.
fn agree(ours: &Rows, theirs: &Rows) -> bool {
    let alike = |(one, other): (&Option<String>, &Option<String>)| match [one, other]
        .map(|cell| cell.as_ref().and_then(|cell| cell.parse::<f64>().ok()))
    {
        [Some(one), Some(other)] => (one - other).abs() <= 1e-4 + 1e-9 * one.abs(),
        _ => one == other,
    };
    ours.len() == theirs.len() && ours.iter().flatten().zip(theirs.iter().flatten()).all(alike)
}

/// Returns each query's disclosure.
fn run(seed: u64, protection: Protection, is_at_pool: bool) -> Vec<Disclosure> {
    let is_oblivious = protection != Protection::Ciphertext;
    let draw = &mut Rng::with_seed(seed);
    let sensitivities =
        *pick(draw, &[&["low"][..], &["low", "low", "high", "none"], &["low", "high"], &["high", "high", "none"]]);
    let kinds = [
        Kind::Integer,
        Kind::Integer,
        Kind::Decimal,
        Kind::Float,
        Kind::Text,
        Kind::Text,
        Kind::Date,
        Kind::Date,
        Kind::Boolean,
    ];
    let [mut parent, mut child] = ["p", "c"].map(|table| {
        Vec::from_iter(
            (0..).zip(kinds).map(|(at, kind)| Column::new(draw, format!("{table}{at}"), kind, sensitivities)),
        )
    });
    // These are slow, so only longer runs have them.
    let has_public_keys = seed % 6 == 4 && !is_oblivious;
    for column in parent[..3].iter_mut().chain(&mut child[1..3]).filter(|_| has_public_keys) {
        column.policy += *pick(draw, &[", paillier = true", ", elgamal = true", ", paillier = true, elgamal = true"]);
    }
    let key = pick(draw, &["low", "low", "low", "none", "high"]);
    let section = |columns: &[Column]| {
        columns.iter().map(|column| format!("{} = {{ {} }}\n", column.name, column.policy)).collect::<String>()
    };
    let policy = format!(
        "default_sensitivity = \"{key}\"\n[tables.p]\nprimary_key = [\"pid\"]\n[tables.p.columns]\n{}[tables.c.columns]\nparent = {{ references = \"p.pid\" }}\n{}",
        section(&parent),
        section(&child)
    );
    let mut queries: Vec<_> = (0..QUERIES).map(|_| query(draw, &parent, &child)).collect();
    let (world, policy) = if is_oblivious {
        queries.extend((0..QUERIES).map(|_| harder_query(draw, &parent, &child)));
        (
            World { protection: Some(protection), ..World::new() },
            policy + ["", "[tables.c]\nrow_tier = 50", "[tables.c]\nprimary_key = [\"cid\"]"][seed as usize % 3],
        )
    } else {
        (World::new().for_ciphertext(&queries[..QUERIES * 2 / 3].join(";")), policy)
    };

    let mut csv = |columns: &[Column], keys: &str, ids: std::ops::Range<usize>| {
        let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
        let row = |id: usize| {
            let parent = keys
                .contains("parent")
                .then(|| if draw.u8(..8) == 0 { String::new() } else { draw.u8(..16).to_string() });
            [id.to_string()]
                .into_iter()
                .chain(parent)
                .chain(columns.iter().map(|column| column.cell(draw)))
                .collect::<Vec<_>>()
                .join(",")
        };
        numbers(&format!("{keys},{}", names.join(",")), ids.map(row))
    };
    let files = [csv(&parent, "pid", 0..20), csv(&child, "cid,parent", 0..90), csv(&child, "cid,parent", 90..120)];
    let request = |table, text| world.request(table, text, &policy, ImportMode::Create);
    let pool = is_at_pool.then(|| world.pool("far", 3));
    let workers = (!is_at_pool && (has_public_keys || (seed % 3 == 2 && !is_oblivious))).then(|| {
        let workers = (world.ordinary_site("far"), world.reencryptor_for("far"));
        world.set_link_speed("far", if seed % 6 == 5 { 1e7 } else { 10.0 });
        workers
    });
    let site = if workers.is_some() || pool.is_some() { "far" } else { "local" };
    world.import(site, vec![request("p", &files[0]), request("c", &files[1])]).unwrap();
    world.change(site, "c", &files[2], ImportMode::Append).unwrap();
    // So large that private padding pays on tables this small.
    let padding = Padding {
        epsilon: (is_oblivious && protection != Protection::Enclave && seed % 2 == 1).then_some(10.0),
        delta: Some(1e-3),
        ..Padding::default()
    };
    if seed % 3 == 2 && !is_oblivious {
        // The two tables' keys part, so their joins take a round trip or finish here.
        world.part_keys("p", site);
    }

    let config =
        SessionConfig::new().with_target_partitions(1).set_bool("datafusion.sql_parser.parse_float_as_decimal", true);
    let plain = SessionContext::new_with_config(config);
    let whole = [files[0].clone(), files[1].clone() + files[2].split_once('\n').unwrap().1];
    for (table, text) in wait(world.engine.tables()).unwrap().iter().rev().zip(whole) {
        let (schema, path) = (table.policy.schema(), world.file(&format!("plain-{}.csv", table.name), text));
        wait(plain.register_csv(&table.name, path, CsvReadOptions::new().schema(&schema))).unwrap();
    }
    let disclosure = |sql: &String| {
        for table in ["p", "c"].iter().filter(|_| padding.epsilon.is_some()) {
            wait(world.engine.set_budget(table.to_string(), 10.0, 1e-3)).unwrap();
            wait(world.engine.reset_budget(table.to_string())).unwrap();
        }
        let ours =
            world.padded_rows(sql, padding).unwrap_or_else(|failure| panic!("seed {seed}: {sql}\n{failure}\n{policy}"));
        let theirs = wait(async { plain.sql(sql).await?.collect().await })
            .unwrap_or_else(|error| panic!("seed {seed}: {sql}\n{error}"));
        let theirs: Rows = theirs.iter().flat_map(|batch| hadal_import::cells_as_text(batch).unwrap()).collect();
        assert!(
            agree(&ours, &theirs),
            "seed {seed}: {sql}\n  {}\n  {}\n{policy}",
            spelled(ours.clone()),
            spelled(theirs.clone())
        );
        wait(world.engine.explain_padded(sql.to_string(), Default::default(), padding)).unwrap().disclosure.unwrap()
    };
    queries.iter().map(disclosure).collect()
}

#[test]
fn generated_queries_agree_with_plain_datafusion_under_ciphertext() {
    let all: Vec<_> = seeds(0..3).flat_map(|seed| run(seed, Protection::Ciphertext, false)).collect();
    let is_pushed =
        |own: &&Disclosure| own.sites.iter().flat_map(|site| &site.steps).any(|step| !step.starts_with("Read"));
    let pushed = all.iter().filter(is_pushed).count();
    assert!(pushed * 3 > all.len(), "the site worked on only {pushed} queries");
    let is_delegated = all.iter().flat_map(|own| &own.sites).any(|site| site.reencrypts_for.is_some());
    assert!(is_delegated || seeds(0..3) != (0..3), "no enclave re-encrypted");
}

#[test]
fn generated_queries_agree_with_plain_datafusion_under_oblivious() {
    let all: Vec<_> = seeds(0..3).flat_map(|seed| run(seed, Protection::Oblivious, false)).collect();
    let whole = all.iter().filter(|own| own.local_finish.is_empty()).count();
    assert!(whole * 10 > all.len() * 8, "the site did all of only {whole} queries of {}", all.len());
    assert!(all.iter().flat_map(|own| &own.sites).flat_map(|site| &site.sizes).any(|sizes| !sizes.spends.is_empty()));
}

#[test]
fn generated_queries_agree_with_plain_datafusion_under_shares() {
    let all: Vec<_> = seeds(3..4).flat_map(|seed| run(seed, Protection::Shares, false)).collect();
    let whole = all.iter().filter(|own| own.local_finish.is_empty()).count();
    assert!(whole * 10 > all.len() * 7, "the site did all of only {whole} queries of {}", all.len());
}

#[test]
fn generated_queries_agree_with_plain_datafusion_at_a_pool() {
    for protection in [Protection::Enclave, Protection::Ciphertext, Protection::Oblivious] {
        let all: Vec<_> = seeds(8..9).flat_map(|seed| run(seed, protection, true)).collect();
        assert!(all.iter().flat_map(|own| &own.sites).all(|site| site.learns.concat().contains("each other")));
    }
}
