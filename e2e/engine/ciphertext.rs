//! What the protection `ciphertext` stores, shows and leaves to the site.

use std::collections::{BTreeMap, HashSet};
use std::fs;

use hadal_api::{Failure, ImportMode, Rework};
use hadal_ciphertext_site::CiphertextLeakage;
use hadal_ciphertext_site::segment::Head;
use hadal_plan::{
    CheckError, ColumnPolicy, ColumnType, Design, Layout, Protection, Scheme, Sensitivity, Shape, Strand, TableFacts,
    TablePolicy,
};
use hadal_protocol::{Manifest, SegmentEntry, SignedManifest};

use crate::secrecy::shown_in;
use crate::world::*;

type Cells = Vec<Vec<u8>>;

/// What the site's administrator has of its one table: for each segment, each strand's cells.
fn at_rest(worker: &WorkerProcess) -> Vec<Vec<(Strand, Cells)>> {
    let path = files_in(&worker.data).into_iter().find(|file| file.ends_with("manifest.json")).unwrap();
    let signed: SignedManifest = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let manifest: Manifest = serde_json::from_str(&signed.text).unwrap();
    let strands = manifest.layout.unwrap().strands;
    let segment = |entry: &SegmentEntry| {
        let bytes = bytes::Bytes::from(fs::read(path.with_file_name(entry.id.file_name())).unwrap());
        let context = SegmentEntry::context(manifest.table, entry.id, entry.place);
        let head = Head::read(&bytes, &context, strands.len(), entry.rows as usize).unwrap();
        let cells = |(at, strand): (usize, &Strand)| {
            let range = head.range(at, 0);
            let cells = head
                .decode(at, 0, bytes.slice(range.start as usize..range.end as usize), &strand.shape.arrow())
                .unwrap();
            let text = |row| {
                datafusion::common::ScalarValue::try_from_array(&cells, row)
                    .map(|cell| format!("{cell:?}").into_bytes())
                    .unwrap()
            };
            (strand.clone(), (0..cells.len()).map(text).collect())
        };
        strands.iter().enumerate().map(cells).collect()
    };
    manifest.segments.iter().map(segment).collect()
}

/// The share of rows that an attacker recovers from the most telling strand, knowing how common each value is.
fn frequency_attack(worker: &WorkerProcess, truth: &[usize]) -> f64 {
    let segments = at_rest(worker);
    let ranked = |cells: &[Vec<u8>]| {
        let mut counts = BTreeMap::new();
        cells.iter().for_each(|cell| *counts.entry(cell.clone()).or_insert(0) += 1);
        let mut ranked: Vec<_> = counts.into_iter().collect();
        ranked.sort_by_key(|(_, count)| -count);
        ranked.into_iter().enumerate().map(|(rank, (cell, _))| (cell, rank)).collect::<BTreeMap<_, _>>()
    };
    let values: Cells = truth.iter().map(|value| value.to_le_bytes().into()).collect();
    let known = ranked(&values);
    let recovered = |strand: usize| {
        let cells: Cells = segments.iter().flat_map(|strands| strands[strand].1.clone()).collect();
        let guessed = ranked(&cells);
        cells.iter().zip(&values).filter(|(cell, value)| guessed[*cell] == known[*value]).count() as f64
            / truth.len() as f64
    };
    (0..segments[0].len()).map(recovered).fold(0.0, f64::max)
}

pub fn schemes(world: &World, name: &str, column: &str) -> Vec<Scheme> {
    let columns = world.info(name).design.unwrap().columns;
    let mut schemes: Vec<_> =
        columns.iter().find(|own| own.column == column).unwrap().schemes.iter().map(|used| used.scheme).collect();
    schemes.dedup();
    schemes
}

/// What the sites do, and what is left for this computer.
fn steps(world: &World, sql: &str) -> (String, String) {
    let disclosure = wait(world.engine.explain(sql.into(), Default::default())).unwrap().disclosure.unwrap();
    assert!(disclosure.sites.iter().all(|site| site.keys.is_empty()));
    (
        disclosure.sites.iter().map(|site| site.steps.join(", ")).collect::<Vec<_>>().join(" | "),
        disclosure.local_finish.join(", "),
    )
}

#[test]
fn frequency_analysis_recovers_a_deterministic_column_and_not_a_splayed_one() {
    const SQL: &str = "SELECT town, COUNT(*), SUM(pay) FROM t GROUP BY town ORDER BY town";
    for (sensitivity, values) in [("low", 4), ("high", 4), ("low", 24), ("high", 24)] {
        let world = World::new().for_ciphertext(SQL);
        let (worker, listed) = (world.ordinary_site("plain"), Vec::from_iter(0..values));
        let policy = format!("[tables.t.columns]\ntown = {{ sensitivity = \"{sensitivity}\", values = {listed:?} }}");
        let mut truth = Vec::new();
        // Sorted, and skewed another way the second time.
        for (mode, weight) in [
            (ImportMode::Create, (|town| town * 3 + 1) as fn(usize) -> usize),
            (ImportMode::Append, |town| town * town),
        ] {
            let towns: Vec<_> =
                (0..values).flat_map(|town| vec![town; weight(town) * (240 / values / values).max(1)]).collect();
            let csv = numbers("town,pay", towns.iter().map(|town| format!("{town},-{town}")));
            world.import("plain", vec![world.request("t", csv, &policy, mode)]).unwrap();
            truth.extend(towns);

            let total = |town: usize| truth.iter().filter(|own| **own == town).count();
            let expected: Vec<_> =
                (0..values).map(|town| format!("{town} {} {}", total(town), -((total(town) * town) as i64))).collect();
            assert_eq!(world.answer(SQL).unwrap(), expected.join("; "));
            assert!(steps(&world, SQL).0.contains("Summarize"));
            let recovered = frequency_attack(&worker, &truth);
            assert!(
                if sensitivity == "low" { recovered == 1.0 } else { recovered < 0.1 },
                "{sensitivity}, {values} values: {recovered}"
            );
        }
        if (sensitivity, values) == ("high", 24) {
            for strands in at_rest(&worker) {
                let buckets = strands
                    .iter()
                    .map(|(_, cells)| cells)
                    .find(|cells| cells[0] == cells[1])
                    .expect("it is not the enhanced kind");
                let sizes: HashSet<_> = buckets.chunk_by(|one, other| one == other).map(<[_]>::len).collect();
                assert!(sizes.iter().max().unwrap() - sizes.iter().min().unwrap() <= 1, "{sizes:?}");
            }
        }
    }
}

#[test]
fn the_same_values_never_meet_the_same_pad() {
    let repeats = |sensitivity: &str| {
        let world = World::new().for_ciphertext("SELECT SUM(a), SUM(a * a) FROM t WHERE b = 0 GROUP BY b, a");
        let (worker, mut seen) = (world.ordinary_site("plain"), Vec::new());
        let (zeros, policy) = (
            numbers("a,b", (0..50).map(|_| "0,0".into())),
            format!("default_sensitivity = \"{sensitivity}\"\n[tables.t.columns]\nb = {{ values = [0, 1] }}"),
        );
        for mode in [ImportMode::Create, ImportMode::Append, ImportMode::Replace] {
            world.import("plain", vec![world.request("t", &zeros, &policy, mode)]).unwrap();
            seen.extend(at_rest(&worker).pop().unwrap());
        }
        world.rework("t", Rework::default()).unwrap();
        seen.extend(at_rest(&worker).pop().unwrap());
        let cells: Vec<_> = seen.into_iter().flat_map(|(_, cells)| cells).collect();
        cells.len() - cells.iter().collect::<HashSet<_>>().len()
    };
    assert_eq!(repeats("high"), 0);
    assert!(repeats("low") > 0);
}

#[test]
fn a_high_column_is_refused_any_strand_that_shows_equality_order_or_nulls() {
    let verdict = |sensitivity, scheme, shows_nulls| {
        let policy = TablePolicy {
            columns: vec![ColumnPolicy::new("a", ColumnType::Integer, sensitivity)],
            primary_key: vec![],
            row_tier: None,
        };
        let strands = vec![Strand { scheme, shape: Shape::U64, of: vec![0], is_part: false, shows_nulls }];
        let design = Some(Design::new(Layout { sensitivities: vec![sensitivity], strands }, String::new()));
        TableFacts { design, ..TableFacts::sketch("t".into(), "s".into(), Protection::Ciphertext, policy) }
            .check_storage(&CiphertextLeakage)
    };
    for scheme in [Scheme::Deterministic, Scheme::Order, Scheme::Token, Scheme::Search] {
        assert!(matches!(verdict(Sensitivity::High, scheme, false), Err(CheckError::Exceeds { .. })));
        assert_eq!(verdict(Sensitivity::Low, scheme, true), Ok(()));
    }
    assert!(
        verdict(Sensitivity::Low, Scheme::Plain, false).is_err()
            && verdict(Sensitivity::High, Scheme::Randomized, true).is_err()
    );
    assert_eq!(verdict(Sensitivity::High, Scheme::Ashe, false), Ok(()));
}

const CLINIC: &str = r#"
default_sensitivity = "low"
[tables.people]
primary_key = ["id"]
[tables.people.columns]
ssn = { sensitivity = "high", unique = true, required = true }
[tables.visits.columns]
person = { references = "people.id" }
region = { sensitivity = "high", values = ["east", "west"] }
cost = { sensitivity = "high" }
rate = { sensitivity = "none" }
"#;

pub fn clinic(workload: &[&str], visits: usize) -> (World, WorkerProcess) {
    let world = World::new().for_ciphertext(&workload.join(";"));
    let worker = world.ordinary_site("plain");
    let people =
        numbers("id,ssn,band,note", (0..40).map(|id| format!("{id},s{id},b{},seen in ward{id} today", id % 3)));
    let visit = |id: usize| format!("{},{id},{},{},{},{}", id % 40, ["east", "west"][id % 2], id % 7, id % 3, id % 5);
    let files = [("people", people), ("visits", numbers("person,day,region,cost,rate,room", (0..visits).map(visit)))];
    world
        .import(
            "plain",
            files.iter().map(|(table, csv)| world.request(table, csv, CLINIC, ImportMode::Create)).collect(),
        )
        .unwrap();
    (world, worker)
}

#[test]
fn the_site_does_the_work_that_the_workload_was_planned_for() {
    let cases = [
        (
            "SELECT SUM(cost * (1 - rate)), VAR_POP(cost) FROM visits WHERE day < 9",
            "Read visits, Filter on visits.day, Summarize",
        ),
        ("SELECT SUM(cost) FROM visits WHERE region = 'east'", "Read visits, Summarize"),
        ("SELECT MAX(day) FROM visits WHERE room = 1", "Read visits, Filter on visits.room, Summarize"),
        ("SELECT band FROM people WHERE ssn = 's7'", "Read people, Filter on people.ssn"),
        ("SELECT cost FROM visits ORDER BY day DESC LIMIT 3", "Read visits, Filter on visits.day"),
        (
            "SELECT band, COUNT(*) FROM visits JOIN people ON id = person GROUP BY band",
            "Read visits, Read people, Join on people.id, visits.person, Summarize by people.band",
        ),
    ];
    let (world, _worker) = clinic(&cases.map(|(sql, _)| sql), 200);
    cases.iter().for_each(|(sql, at_site)| assert_eq!(steps(&world, sql).0, *at_site, "{sql}"));
    assert_eq!(world.answer(cases[1].0).unwrap(), (0..200).step_by(2).map(|id| id % 7).sum::<usize>().to_string());
    assert_eq!(world.answer(cases[3].0).unwrap(), "b1");
    // Compared only with constants, it need not show equality.
    assert_eq!(schemes(&world, "visits", "room"), [Scheme::Randomized, Scheme::Token]);
    assert_eq!(schemes(&world, "visits", "region"), [Scheme::Randomized, Scheme::Splashe]);
    // Neither the policy nor the workload declares this join.
    assert!(steps(&world, "SELECT COUNT(*) FROM visits JOIN people ON id = day").1.contains("Join"));
}

#[test]
fn a_round_trip_keeps_a_join_at_the_site_after_a_pattern_or_a_move() {
    const SQL: &str =
        "SELECT COUNT(*), SUM(cost) FROM people LEFT JOIN visits ON id = person WHERE note NOT LIKE '%ward3%'";
    const SEMI: &str = "SELECT SUM(cost) FROM visits WHERE person IN (SELECT id FROM people WHERE note LIKE '%ward3%')";
    let (world, _worker) = clinic(&[SQL, SEMI], 30_000);
    let answers = || [SQL, SEMI].map(|sql| world.answer(sql).unwrap());
    let (chosen, others): (Vec<_>, Vec<_>) = (0..30_000).partition(|id| (id % 40).to_string().starts_with('3'));
    let cost = |visits: &[usize]| visits.iter().map(|id| id % 7).sum::<usize>();
    let expected = [format!("{} {}", others.len(), cost(&others)), cost(&chosen).to_string()];
    assert!(steps(&world, SEMI).0.contains("Take what this computer has worked out from people.note"));
    assert_eq!(answers(), expected);

    world.part_keys("people", "plain");
    let (at_site, here) = steps(&world, SEMI);
    assert!(at_site.contains("worked out from people.id, visits.person") && !here.contains("Join"), "{at_site}");
    assert_eq!(answers(), expected);
}

#[test]
fn a_shared_key_is_disclosed_and_once_exposed_is_given_to_no_other_column() {
    let (world, _worker) = clinic(&[], 50);
    let stored = |table: &str| world.info(table).disclosure[0].learns.clone();
    let learned = || {
        let parts = wait(world.engine.learned("people".into())).unwrap().sites.remove(0).parts;
        let facts = parts.into_iter().flat_map(|part| part.facts);
        facts.filter(|fact| fact.columns.contains(&"id".into())).map(|fact| fact.text).collect::<String>()
    };
    assert_eq!(world.answer("SELECT band FROM people WHERE id = 7").unwrap(), "b1");
    assert!(stored("visits").contains("It shares a key") && stored("people").contains("Not the values"));
    assert!(learned().contains("It has the key of visits.person"), "{}", learned());

    let mut policy = world.info("visits").policy;
    policy.columns[0].sensitivity = Sensitivity::None;
    world.rework("visits", Rework { policy: Some(policy), ..Rework::default() }).unwrap();
    let is_told = |text: String| assert!(text.contains(Design::EXPOSED) && !text.contains("Not the values"), "{text}");
    let explained = wait(world.engine.explain("SELECT id FROM people".into(), Default::default())).unwrap();
    is_told(explained.disclosure.unwrap().sites[0].columns[0].learns.clone());
    is_told(stored("people"));
    is_told(learned());

    let policy = "default_sensitivity = \"low\"\ntables.doses.columns.person.references = \"people.id\"";
    world.load("plain", "doses", "person\n1\n1\n2\n", policy).unwrap();
    assert!(!stored("doses").contains(Design::EXPOSED) && !learned().contains("doses.person"));
    world.rework("people", Rework::default()).unwrap();
    is_told(stored("people"));
    assert!(!learned().contains("doses.person"));
    assert_eq!(world.answer("SELECT COUNT(*) FROM doses JOIN people ON id = person").unwrap(), "3");

    let mut policy = world.info("visits").policy;
    policy.columns[0].sensitivity = Sensitivity::Low;
    world.rework("visits", Rework { policy: Some(policy), ..Rework::default() }).unwrap();
    is_told(stored("visits"));
}

#[test]
fn advice_is_followed_and_the_meter_offers_a_safer_choice() {
    const SQL: &str = "SELECT SUM(cost) FROM visits WHERE day < 100";
    let (world, _worker) = clinic(&["SELECT room, COUNT(*) FROM visits GROUP BY room"], 8_000);
    let (before, advise) =
        (world.answer(SQL).unwrap(), || wait(world.engine.advice(SQL.into(), Default::default())).unwrap());
    let [change] = &advise().unwrap().changes[..] else { panic!("not one change") };
    assert!(change.adds.iter().any(|added| added.scheme == Scheme::Order && added.reveals.contains("order")));
    world.rework("visits", change.rework.clone()).unwrap();
    assert_eq!(steps(&world, SQL).0, "Read visits, Filter on visits.day, Summarize");
    assert!(advise().is_none() && world.answer(SQL).unwrap() == before);

    let reading = wait(world.engine.meter("visits".into(), "day".into())).unwrap();
    assert_eq!(reading.attacks[0].recovered, 1.0);
    world.rework("visits", reading.safer.unwrap().rework).unwrap();
    assert!(!schemes(&world, "visits", "day").contains(&Scheme::Order) && world.answer(SQL).unwrap() == before);
}

#[test]
fn an_ordinary_site_gets_no_key_no_name_and_no_enclave_table() {
    let (mut world, worker) = clinic(&[], 50);
    assert_eq!(world.answer("SELECT COUNT(*) FROM visits WHERE room = 1").unwrap(), "10");
    let holds = |word: &str| shown_in(&worker.data, word);
    assert!(!["visits", "region", "ward3", "east"].into_iter().any(holds) && holds("splashe"));

    assert_says(
        world.rework("visits", Rework { protection: Some(Protection::Enclave), ..Rework::default() }),
        "does not run in an enclave",
    );
    world.protection = Some(Protection::Enclave);
    assert_says(world.load("plain", "t", "a\n1\n", ""), "--protection ciphertext");
}

#[test]
fn damage_is_an_error_that_names_the_table() {
    let world = World::new().for_ciphertext("SELECT SUM(a) FROM t");
    let worker = world.ordinary_site("plain");
    world.load("plain", "t", numbers("a", (0..500).map(|a| a.to_string())), "").unwrap();
    let (path, answers) = (&segments_in(&worker.data)[0], || {
        Ok::<_, Failure>([world.answer("SELECT SUM(a) FROM t")?, world.answer("SELECT MAX(a) FROM t")?])
    });
    let sound = fs::read(path).unwrap();
    for at in (0..sound.len() - 32).step_by(sound.len() / 12) {
        fs::write(path, [&sound[..at], &[!sound[at]], &sound[at + 1..]].concat()).unwrap();
        assert_says(answers(), "table t is damaged");
    }
    fs::write(path, sound).unwrap();
    assert_eq!(answers().unwrap(), ["124750", "499"]);
}

#[test]
fn sums_never_wrap() {
    const SQL: &str = "SELECT SUM(a), SUM(a * a) FROM t";
    let world = World::new().for_ciphertext("SELECT SUM(a) FROM t x, t y WHERE x.k = y.k; SELECT SUM(x.a) FROM t x JOIN t y USING (k); SELECT SUM(a * a) FROM t");
    let values = [i64::MAX, i64::MIN + 1, -7].repeat(100);
    world.load("local", "t", numbers("k,a", values.iter().map(|a| format!("1,{a}"))), LOW).unwrap();
    // Each row comes 300 times, so there are more ids than one part may hold.
    assert_eq!(world.answer("SELECT SUM(x.a) FROM t x JOIN t y USING (k)").unwrap(), (-7 * 100 * 300).to_string());
    assert_eq!(world.answer("SELECT SUM(a) FROM t WHERE a > 0").unwrap(), (i128::from(i64::MAX) * 100).to_string());
    assert_says(world.answer(SQL), "overflow");
}

#[test]
fn a_revoke_takes_a_shared_key_from_every_table_that_had_it() {
    const SQL: &str = "SELECT COUNT(*) FROM visits JOIN people ON id = person";
    let ((world, _worker), colleague) = (clinic(&[SQL], 50), World::new());
    let stored = |table: &str, column: usize| {
        wait(world.engine.server_view(table.into())).unwrap().columns[column].hex[..16].to_owned()
    };
    let (before, plan) = (stored("people", 0), steps(&world, SQL));
    assert_eq!(stored("visits", 0), before);

    wait(world.engine.share_table("people".into(), colleague.identity(), "colleague".into(), None)).unwrap();
    world.finish(wait(world.engine.start_revoke("people".into(), colleague.identity()))).unwrap();
    assert!(stored("people", 0) != before && stored("visits", 0) == stored("people", 0));
    assert_eq!((steps(&world, SQL), world.answer(SQL).unwrap()), (plan, "50".into()));

    let mut policy = world.info("people").policy;
    policy.columns[0].sensitivity = Sensitivity::None;
    let preview =
        wait(world.engine.preview_rework("people".into(), Rework { policy: Some(policy), ..Rework::default() }));
    assert!(preview.unwrap().warnings.iter().any(|warning| warning.contains("can read visits.person")));
}

#[test]
fn zero_casts_and_labels_keep_their_meaning() {
    let compared = ["<", "<=", "=", "<>", ">=", ">"].map(|op| format!("SELECT COUNT(*) FROM t WHERE f {op} 0"));
    let cast = "SELECT CAST(p AS INT) AS c, COUNT(*) FROM t GROUP BY 1 ORDER BY 1";
    let label = "SELECT tag, COUNT(*) FROM t LEFT JOIN (SELECT p AS q, 'secret' AS tag FROM t WHERE f > 0) u ON p = q GROUP BY 1 ORDER BY 1";
    let world = World::new().for_ciphertext(&format!("{};{cast};{label}", compared.join(";")));
    let policy = format!("{LOW}\ntables.t.columns.f.type = \"float\"");
    world.load("local", "t", "f,p\n0.0,1.10\n1.5,1.20\n-1.5,2.00\n-0.0,2.50\n", &policy).unwrap();
    assert_eq!(compared.map(|sql| world.answer(&sql).unwrap()), ["1", "3", "2", "2", "3", "1"]);
    assert_eq!(world.answer(cast).unwrap(), "1 2; 2 2");
    assert_eq!(world.answer(label).unwrap(), "secret 1; NULL 3");
}

#[test]
fn a_required_high_column_is_tested_for_null_without_the_site_reading_it() {
    let world = World::new().for_ciphertext("");
    let policy = "default_sensitivity = \"none\"
                  tables.b.columns.v = { sensitivity = \"high\", required = true, range = [0, 9] }";
    world.load("local", "a", "k\n1\n2\n", policy).unwrap();
    world.load("local", "b", "j,v\n1,5\n", policy).unwrap();
    for (from, count) in [
        ("a FULL JOIN b ON k = j AND v IS NULL", "3"),
        ("a LEFT JOIN b ON k = j WHERE v IS NULL", "1"),
        ("a LEFT JOIN b ON k = j WHERE v < 50 OR k = 7", "1"),
    ] {
        assert_eq!(world.answer(&format!("SELECT count(*) FROM {from}")).unwrap(), count, "{from}");
    }
}

#[test]
fn it_is_the_default_at_a_site_with_no_enclave_unless_one_is_pinned() {
    let world = World::new();
    let worker = world.ordinary_site("plain");
    world.load("plain", "t", "n\n1\n", "").unwrap();
    assert_eq!(world.info("t").protection, hadal_plan::Protection::Ciphertext);
    world.add_site(
        "plain",
        &worker.url,
        hadal_attest::SitePolicy { measurements: vec!["ab".repeat(32)], ..Default::default() },
    );
    assert_says(world.load("plain", "u", "n\n1\n", ""), "it was sent no keys");
}

#[test]
fn a_worker_that_simulates_an_enclave_is_refused_with_a_remedy_that_works() {
    let world = World::new().for_ciphertext("");
    let worker = world.site("plain", &[]);
    world.add_site("plain", &worker.url, Default::default());
    assert_says(world.load("plain", "t", "n\n1\n", ""), "start it without --simulate");
    drop(worker);
    let _worker = world.ordinary_site("plain");
    world.load("plain", "t", "n\n1\n", "").unwrap();
    assert_eq!(world.answer("SELECT n FROM t").unwrap(), "1");
}
