//! What a site sees of `oblivious` tables and queries, and what it cannot change unnoticed.

use std::fs;
use std::sync::{Arc, Mutex};

use hadal_api::ImportMode::Append;
use hadal_api::{ExportFormat, Parameters};
use hadal_machine::{EnclaveMachine, Halt, Host, Machine, Path, Scratch, Settings};
use hadal_oblivious_site::{ObliviousLeakage, Program, run};
use hadal_plan::{CheckError, Operator, Padding, Plan, Protection, check};

use crate::proxy::tap;
use crate::world::*;

const JOIN: &str = "SELECT a.n, b.n FROM t a JOIN t b ON a.k = b.k";

fn table(rows: u32, row: impl Fn(u32) -> String) -> String {
    numbers("k,n,name", (0..rows).map(row))
}

/// What one table of 300 rows takes on the disk, and what a query of it sends back.
fn footprint(protection: Protection, row: fn(u32) -> String, padding: Padding) -> (u64, usize, Result<usize, String>) {
    let world = World { protection: Some(protection), ..World::new() };
    let worker = world.site("remote", &[]);
    let (url, [_, answers]) = tap(&worker.url);
    world.add_site("remote", &url, simulated());
    let policy =
        "tables.t.columns = { k.type = \"integer\", n.type = \"integer\", name = { type = \"text\", width = 9 } }";
    world.load("remote", "t", table(300, row), policy).unwrap();
    world.answer("SELECT COUNT(*) FROM t").unwrap();
    let sql = "SELECT a.name, 100 / b.n FROM t a JOIN t b ON a.k = b.k";
    let before = answers.lock().unwrap().len();
    let rows = world.padded_rows(sql, padding).map(|rows| rows.len()).map_err(|failure| failure.message);
    let sent = answers.lock().unwrap().len() - before;
    (fs::metadata(&segments_in(&worker.data)[0]).unwrap().len(), sent, rows)
}

#[test]
fn the_disk_and_the_wire_are_the_same_with_no_rows_an_error_or_a_bound_that_is_too_small() {
    let [distinct, missing]: [fn(u32) -> String; 2] = [|n| format!("{n},{},name {n}", n + 1), |_| ",1,".into()];
    let tables = [distinct, missing, |n| format!("{n},0,x"), |_| "1,1,x".into()];
    let bounded = Padding { join_rows: Some(1000), ..Padding::default() };
    let [usual, empty, failing, overfull] = tables.map(|row| footprint(Protection::Oblivious, row, bounded));
    assert_eq!((&usual.2, &empty.2), (&Ok(300), &Ok(0)));
    for (stored, sent, _) in [&empty, &failing, &overfull] {
        assert_eq!((*stored, *sent), (usual.0, usual.1));
    }
    assert_says(failing.2, "zero");
    assert_says(overfull.2, "bound");
    let [usual, empty] = [distinct, missing].map(|row| footprint(Protection::Enclave, row, Padding::default()).1);
    assert_ne!(usual, empty, "the tap sees an answer that is not padded");
}

#[test]
fn a_plan_that_understates_a_sensitivity_is_refused() {
    let world = World::oblivious();
    world.load("local", "t", table(4000, |n| format!("{n},{n},x")), "tables.t.columns.k.repeats = 50").unwrap();
    let padding = Padding { epsilon: Some(1.0), ..Padding::default() };
    let (stages, tables) = wait(world.engine.site_stages(JOIN, &Parameters::new(), padding)).unwrap();
    let lowered = |by: u64| {
        let (mut stages, mut program) = (stages.clone(), Program::decode(&stages[0].body).unwrap());
        let private = program.steps.iter_mut().find_map(|step| step.action.private_mut()).unwrap();
        assert_eq!(private.sensitivity, 100, "a self-join counts both sides");
        private.sensitivity -= by;
        stages[0].body = program.encode();
        check(Plan { parameters: Vec::new(), stages }, tables.clone(), &[&ObliviousLeakage]).err()
    };
    assert_eq!([lowered(0), lowered(1)], [None, Some(CheckError::Understated)]);
}

struct Seeded(Mutex<fastrand::Rng>);

impl Host for Seeded {
    fn random(&self) -> u64 {
        self.0.lock().unwrap().u64(..)
    }

    fn scratch(&self) -> Result<Arc<dyn Scratch>, Halt> {
        Err(Halt::Memory)
    }
}

#[test]
fn a_private_size_has_all_the_noise_that_was_paid_for() {
    let world = World::oblivious();
    world.load("local", "t", table(4000, |n| format!("{n},{n},x")), "tables.t.columns.k.repeats = 50").unwrap();
    let padding = Padding { epsilon: Some(1.0), ..Padding::default() };
    let (stages, tables) = wait(world.engine.site_stages(JOIN, &Parameters::new(), padding)).unwrap();
    let mut program = Program::decode(&stages[0].body).unwrap();
    let paid = *program.steps.iter().find_map(|step| step.action.private()).unwrap();
    let scale = paid.sensitivity as f64 / paid.cost.epsilon();
    let settings = Settings { path: Path::fastest(), threads: 1, memory: 1 << 30, isolated_cache: None };
    let machine = EnclaveMachine::new(settings, Arc::new(Seeded(Mutex::new(fastrand::Rng::with_seed(1)))));
    // Every key is NULL, so the join is empty and its size is all padding.
    let is_as_paid = |program: &Program| {
        let size = |_| {
            let planes = |_, _, plane: &hadal_oblivious_site::Plane| machine.constant(0, plane.rows);
            let sizes = run(program, &program.facts(&tables).unwrap(), &machine, &planes, &mut |_| Ok(())).unwrap();
            sizes.iter().find(|size| size.is_private).unwrap().rows as f64
        };
        let sizes = Vec::from_iter((0..300).map(size));
        let mean = sizes.iter().sum::<f64>() / 300.0;
        let spread = sizes.iter().map(|size| (size - mean).abs()).sum::<f64>() / 300.0;
        mean > scale * (0.5 / paid.cost.delta()).ln() && (0.8..1.2).contains(&(spread / scale))
    };
    assert!(is_as_paid(&program));
    program.steps.iter_mut().filter_map(|step| step.action.private_mut()).for_each(|private| private.sensitivity /= 2);
    assert!(!is_as_paid(&program), "halved noise is noticed");
}

#[test]
fn a_profile_and_a_delete_ask_the_same_whatever_they_find() {
    let policy = "tables.p.primary_key = ['id']\ntables.c.columns.parent.references = 'p.id'";
    let asked = |protection, different: u32| {
        let world = World { protection: Some(protection), ..World::new() };
        let days = (0..30).map(|n| format!("{n},{}-01-01", 1990 + n % different));
        world.load("local", "p", numbers("id,day", days), policy).unwrap();
        world.load("local", "c", format!("parent\n{}\n0\n", different - 1), policy).unwrap();
        let start = world.releases();
        let bars = wait(world.engine.profile("p".into(), "day".into())).unwrap().distribution;
        assert_eq!((bars.len() as u32, &bars[0].label[..4]), (different, "1990"));
        let profiled = world.releases();
        world.edit("DELETE FROM p WHERE id = 29", true).unwrap();
        [profiled - start, world.releases() - profiled]
    };
    assert_eq!(asked(Protection::Oblivious, 2), asked(Protection::Oblivious, 30));
    assert_eq!(asked(Protection::Oblivious, 2)[0], 8, "the summary, and every form of the bars");
    assert_ne!(asked(Protection::Enclave, 2), asked(Protection::Enclave, 30));
}

#[test]
fn an_edit_discloses_its_rewrite() {
    for (world, words) in [(World::oblivious(), "rewrites every segment"), (World::new(), "which segments")] {
        world.load("local", "t", "id\n1\n", "").unwrap();
        let says = |sql: &str| {
            let disclosure = wait(world.engine.explain(sql.into(), Default::default())).unwrap().disclosure.unwrap();
            disclosure.sites[0].learns.iter().any(|line| line.contains(words))
        };
        assert!(says("DELETE FROM t WHERE id = 1") && !says("SELECT id FROM t WHERE id = 1"));
    }
}

#[test]
fn text_reads_alike_from_segments_of_every_width() {
    let (world, names) = (World::oblivious(), ["Al", "A", "Alma", "Alessandra", "Albert", "Alexandra-Katharina"]);
    world.load("local", "t", format!("name\n{}\n", names[0]), "").unwrap();
    for seen in 2..=names.len() {
        world.change("local", "t", &format!("name\n{}\n", names[seen - 1]), Append).unwrap();
        let mut sorted = names[..seen].to_vec();
        sorted.sort();
        assert_eq!(
            world.rows("SELECT name FROM t ORDER BY name").unwrap().concat(),
            Vec::from_iter(sorted.iter().map(|name| Some(name.to_string())))
        );
        assert_eq!(world.answer("SELECT COUNT(*) FROM t WHERE name LIKE 'Al%'").unwrap(), (seen - 1).to_string());
    }
}

#[test]
fn a_pattern_on_very_wide_text_is_left_to_the_local_finish() {
    let world = World::oblivious();
    let policy = "tables.t.columns = { narrow = { type = 'text', width = 9 }, wide = { type = 'text', width = 9000 } }";
    world.load("local", "t", "narrow,wide\nAl,Alma\nBo,Bob\n", policy).unwrap();
    for (column, is_at_site) in [("narrow", true), ("wide", false)] {
        let sql = format!("SELECT COUNT(*) FROM t WHERE {column} LIKE '%l%'");
        let (stages, _) = wait(world.engine.site_stages(&sql, &Parameters::new(), Padding::default())).unwrap();
        assert_eq!(stages[0].operators.iter().any(|own| matches!(own, Operator::Filter { .. })), is_at_site);
        assert_eq!(world.answer(&sql).unwrap(), "1");
    }
}

#[test]
fn every_kind_of_join_by_a_public_key_gives_the_ordinary_answer() {
    let policy = "tables.open.columns = { k.sensitivity = 'none', n = { sensitivity = 'none', range = [0, 6] }, \
        name.sensitivity = 'none' }\ntables.kept = { primary_key = ['id'], columns.label.unique = true }";
    let blank = |is_blank: bool, cell: String| if is_blank { String::new() } else { cell };
    let open = |n: i32| {
        let [k, name] = [(n * 37 % 61 - 20).to_string(), format!("t{}", n % 23)].map(|own| blank(n % 11 == 0, own));
        format!("{k},{},{name},{n}", n % 7)
    };
    let kept = |n: i32| {
        format!("{},{},{}", 2 * n - 9, blank(n == 4, format!("t{n}")), blank(n % 5 == 0, (n * 20).to_string()))
    };
    let [ours, plain] = [World::oblivious(), World::new()].map(|world| {
        world.load("local", "open", numbers("k,n,name,secret", (0..400).map(open)), policy).unwrap();
        world.load("local", "kept", numbers("id,label,limit_", (0..20).map(kept)), policy).unwrap();
        world
    });
    for on in ["k = id", "name = label", "name IS NOT DISTINCT FROM label", "n + 1 = id", "k = id AND secret > limit_"]
    {
        let found = format!("EXISTS (SELECT 1 FROM kept WHERE {on})");
        for sql in [
            format!("SELECT secret, id, label, limit_ FROM open JOIN kept ON {on} WHERE secret <> 7 ORDER BY 1, 2"),
            format!("SELECT secret, id, label, limit_ FROM kept RIGHT JOIN open ON {on} AND id <> 3 ORDER BY 1, 2"),
            format!("SELECT secret FROM open WHERE {found} ORDER BY 1"),
            format!("SELECT secret FROM open WHERE NOT {found} ORDER BY 1"),
            format!("SELECT secret FROM open WHERE {found} OR n = 2 ORDER BY 1"),
        ] {
            assert_eq!(ours.answer(&sql).unwrap(), plain.answer(&sql).unwrap(), "{sql}");
        }
    }
    let largest = |on: &str| {
        let sql = format!("SELECT secret, label FROM open JOIN kept ON {on}");
        let explained = wait(ours.engine.explain_padded(sql, Parameters::new(), Padding::default())).unwrap();
        explained.disclosure.unwrap().sites.remove(0).sizes.unwrap().sizes.iter().map(|size| size.rows).max()
    };
    assert_eq!([largest("k = id"), largest("secret = id")], [Some(400), Some(420)], "only a secret key is merged");
}

#[test]
fn a_disclosure_gives_each_stored_size_once_and_claims_no_order_of_keys() {
    let world = World::oblivious();
    for name in ["t", "u"] {
        world.load("local", name, "a,b\n1,2\n2,3\n3,4\n", "").unwrap();
    }
    let site = |sql: &str| {
        wait(world.engine.explain(sql.into(), Parameters::new())).unwrap().disclosure.unwrap().sites.remove(0)
    };
    let sizes = site("SELECT a FROM t UNION ALL SELECT a FROM u UNION ALL SELECT b FROM t").sizes.unwrap().sizes;
    let stored = sizes.iter().filter_map(|size| size.of.strip_suffix(", as stored"));
    assert_eq!(Vec::from_iter(stored), ["t", "u"]);
    assert_eq!(site("SELECT a FROM t ORDER BY b, a").steps[1], "Sort by t.a, t.b (listed in table order)");
}

#[test]
fn a_segment_that_is_changed_swapped_or_cut_is_refused() {
    let world = World::oblivious();
    world.load("local", "t", "a,name\n1,secret\n", "").unwrap();
    world.change("local", "t", "a,name\n2,secret\n", Append).unwrap();
    let (own, sql) = (segments_in(&world.folder()), "SELECT SUM(a), MAX(name) FROM t");
    let genuine = fs::read(&own[0]).unwrap();
    assert!(!genuine.windows(6).any(|bytes| bytes == b"secret" || bytes == b"terces"));
    let flipped =
        (24..genuine.len()).step_by(9).map(|at| [&genuine[..at], &[genuine[at] ^ 4], &genuine[at + 1..]].concat());
    for bytes in flipped.chain([fs::read(&own[1]).unwrap(), genuine[..genuine.len() - 1].to_vec(), Vec::new()]) {
        fs::write(&own[0], bytes).unwrap();
        assert_says(world.answer(sql), "a segment of table t is damaged");
    }
    assert_eq!(world.damage().len(), 1);
    fs::write(&own[0], genuine).unwrap();
    assert_eq!(world.answer(sql).unwrap(), "3 secret");
}

#[test]
fn little_memory_and_an_isolated_cache_give_the_same_answer() {
    let world = World::oblivious();
    let rows = table(150_000, |n| format!("{},{},name {}", n.wrapping_mul(2_654_435_761) >> 16, n % 977, n % 31));
    let sql = "SELECT k, name, SUM(n) FROM t GROUP BY k, name ORDER BY 3 DESC, 1, 2 LIMIT 50";
    let _worker = world.site("small", &["--memory-limit", "16M", "--isolated-cache", "256K"]);
    world.load("small", "t", &rows, "").unwrap();
    let plain = World::new();
    plain.load("local", "t", &rows, LOW).unwrap();
    let expected = decode(&plain.export(&plain.run(sql, &[]).unwrap(), ExportFormat::Arrow));
    let isolated = Padding { isolated_cache: true, ..Padding::default() };
    assert_eq!(world.rows(sql).unwrap(), expected);
    assert_eq!(world.padded_rows(sql, isolated).unwrap(), expected);
    world.load("local", "u", "a\n1\n", "").unwrap();
    assert_says(world.padded_rows("SELECT a FROM u ORDER BY a", isolated), "not started with --isolated-cache");
}
