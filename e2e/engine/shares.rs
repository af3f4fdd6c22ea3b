//! Three real workers: what each holds, a table's life among them, and what happens when one fails.

use std::fs;
use std::process::Command;

use hadal_api::ImportMode::{Append, Merge};
use hadal_api::{Parameters, Rework, SitePolicy};
use hadal_plan::{Padding, Rule, Rules, Traffic, Trust};

use crate::secrecy::shown_in;
use crate::world::*;

const KEYED: &str = "tables.payroll = { primary_key = [\"id\"], columns.ward.values = [\"oncology\", \"maternity\"] }";
const PAYROLL: &str = "id,ward,surname,salary\n1,oncology,Abernathy,7310417\n2,maternity,Kowalczyk,-20\n3,,,\n";
const TOTAL: &str = "SELECT count(*), sum(salary) FROM payroll WHERE surname <> 'Featherstone'";

impl World {
    /// The site `trio`, which these others may read too.
    fn trio(&self, readers: &[&World]) -> [WorkerProcess; 3] {
        let identities = Vec::from_iter([self].iter().chain(readers).map(|world| world.identity()));
        let flags = Vec::from_iter(["--allow"].into_iter().chain(identities.iter().map(String::as_str)));
        let workers = ["a", "b", "c"].map(|name| WorkerProcess::start(self.root.path().join(name), &flags, ""));
        self.add_trio("trio", &workers);
        workers
    }

    fn restart(&self, workers: &mut [WorkerProcess; 3], party: usize) {
        workers[party].child.kill().and_then(|()| workers[party].child.wait()).unwrap();
        workers[party] = WorkerProcess::start(workers[party].data.clone(), &["--allow", &self.identity()], "");
        self.add_trio("trio", workers);
    }

    fn predicted(&self, sql: &str, without: Rules) -> Traffic {
        let padding = Padding { without, ..Padding::default() };
        let disclosure = wait(self.engine.explain_padded(sql.into(), Parameters::new(), padding)).unwrap().disclosure;
        disclosure.filter(|own| own.fetch_bytes.is_none()).expect(sql).sites.remove(0).sizes.unwrap().traffic.unwrap()
    }

    /// The answer of a query that runs wholly at the site, and its traffic.
    fn counted(&self, sql: &str, without: Rules) -> (String, Traffic) {
        self.predicted(sql, without);
        let padding = Padding { without, ..Padding::default() };
        let run = wait(self.engine.start_padded_query(sql.into(), Parameters::new(), padding)).unwrap();
        let counted = wait(self.engine.finish_run(&run)).unwrap().traffic.unwrap();
        (spelled(decode(&self.export(&run, hadal_api::ExportFormat::Arrow))), counted)
    }
}

fn stored(worker: &WorkerProcess) -> Vec<Vec<u8>> {
    segments_in(&worker.data).iter().map(|file| fs::read(file).unwrap()).collect()
}

fn signal(worker: &WorkerProcess, name: &str) {
    assert!(Command::new("kill").args([name, &worker.child.id().to_string()]).status().unwrap().success());
}

#[test]
fn a_table_lives_its_whole_life_among_three_workers() {
    let (world, colleague) = (World::in_shares(), World::new());
    let mut workers = world.trio(&[&colleague]);
    world.load("trio", "payroll", PAYROLL, KEYED).unwrap();
    world.change("trio", "payroll", "id,ward,surname,salary\n4,oncology,Ng,5\n", Append).unwrap();
    assert_says(world.change("trio", "payroll", "id,ward,surname,salary\n4,oncology,Ng,5\n", Append), "key");
    world.change("trio", "payroll", "id,ward,surname,salary\n4,oncology,Ng,6\n", Merge).unwrap();
    world.edit("DELETE FROM payroll WHERE id = 1", false).unwrap();
    world.edit("UPDATE payroll SET salary = 30 WHERE id = 2", false).unwrap();
    assert_eq!(world.answer(TOTAL).unwrap(), "2 36");

    let before = workers.each_ref().map(stored);
    world.rework("payroll", Rework::default()).unwrap();
    for (worker, before) in workers.iter().zip(&before) {
        eventually("the old shares were deleted", || stored(worker).iter().all(|part| !before.contains(part)));
    }
    let share = wait(world.engine.share_table("payroll".into(), colleague.identity(), String::new(), None)).unwrap();
    wait(colleague.engine.accept_share(String::from_utf8(share).unwrap(), None, false)).unwrap();
    assert_eq!(colleague.answer(TOTAL).unwrap(), "2 36");
    colleague.load("trio", "own", PAYROLL, "").unwrap();
    let swapped = Vec::from([1, 0, 2].map(|party| workers[party].url.clone()));
    assert_says(wait(colleague.engine.add_site("trio".into(), swapped, SitePolicy::default(), true)), "in place 2");
    wait(colleague.engine.drop_table("own".into())).unwrap();

    let (backup, restored) = (wait(world.engine.backup(vec!["trio".into()], None)).unwrap(), World::absent());
    fs::remove_dir_all(&workers[1].data).unwrap();
    world.restart(&mut workers, 1);
    assert_says(world.answer(TOTAL), "worker 2");
    world.restore(&backup, "", None).unwrap();
    assert_eq!(world.answer(TOTAL).unwrap(), "2 36");
    restored.restore(&wait(world.engine.backup(Vec::new(), None)).unwrap(), PASSPHRASE, None).unwrap();
    assert_eq!(restored.answer(TOTAL).unwrap(), "2 36");
    assert!(restored.damage().is_empty());
    let home =
        Rework { site: Some("local".into()), protection: Some(hadal_plan::Protection::Enclave), ..Rework::default() };
    restored.rework("payroll", home).unwrap();
    assert_eq!(restored.answer(TOTAL).unwrap(), "2 36");
    eventually("the workers hold nothing", || workers.iter().all(|worker| stored(worker).is_empty()));
}

#[test]
fn no_worker_stores_a_name_or_a_value_and_one_host_is_warned_of() {
    let mut world = World::in_shares();
    let workers = world.trio(&[]);
    world.load("trio", "payroll", PAYROLL, KEYED).unwrap();
    assert_eq!(world.answer(TOTAL).unwrap(), "2 7310397");
    for secret in ["payroll", "surname", "oncology", "Abernathy", "7310417", "Featherstone"] {
        assert!(!workers.iter().any(|worker| shown_in(&worker.data, secret)), "{secret}");
    }
    let disclosure = wait(world.engine.explain(TOTAL.into(), Parameters::new())).unwrap().disclosure.unwrap();
    assert!(disclosure.sites[0].trust == Trust::OneHost && disclosure.sites[0].keys.is_empty());

    let urls = |order: &[usize]| Vec::from_iter(order.iter().map(|at| workers[*at].url.clone()));
    let set = |name: &str, order| wait(world.engine.add_site(name.into(), urls(order), SitePolicy::default(), true));
    assert_says(set("trio", &[1, 0, 2]), "Put its URL in place 2");
    assert_says(set("again", &[0, 2, 1]), "Put its URL in place 3");
    assert_says(set("trio", &[0]), "needs 3 workers");
    assert!(set("pair", &[0, 1]).unwrap().is_pool, "two workers cannot hold shares");

    let open = world.ordinary_site("open");
    world = world.for_ciphertext("");
    assert_says(world.load("trio", "other", PAYROLL, ""), "needs a site of one");
    world.load("open", "other", PAYROLL, "default_sensitivity = \"none\"").unwrap();
    assert!(shown_in(&open.data, "Abernathy"), "the search finds a value that is stored in the clear");
}

#[test]
fn a_party_that_dies_stalls_or_is_behind_is_named_and_the_next_query_works() {
    let world = World::in_shares();
    let mut workers = world.trio(&[]);
    world.load("trio", "payroll", PAYROLL, KEYED).unwrap();

    signal(&workers[1], "-KILL");
    assert_says(world.answer(TOTAL), "worker 2");
    assert_says(world.load("trio", "late", "a\n1\n", ""), "worker 2");
    world.restart(&mut workers, 1);
    assert_eq!(world.answer(TOTAL).unwrap(), "2 7310397");
    assert_eq!(wait(world.engine.tables()).unwrap().len(), 1);
    eventually("nothing of the failed import is left", || workers.iter().all(|worker| stored(worker).len() == 1));

    signal(&workers[2], "-STOP");
    assert_says(world.answer(TOTAL), "worker 3");
    signal(&workers[2], "-CONT");
    assert_eq!(world.answer(TOTAL).unwrap(), "2 7310397");

    let old = segments_in(&workers[0].data);
    world.change("trio", "payroll", "id,ward,surname,salary\n4,oncology,Ng,5\n", Append).unwrap();
    let new = segments_in(&workers[0].data).into_iter().find(|file| !old.contains(file)).unwrap();
    let part = fs::read(&new).unwrap();
    fs::remove_file(&new).unwrap();
    assert_says(world.answer(TOTAL), "worker 1");
    let job = wait(world.engine.start_verify(None)).unwrap();
    assert!(format!("{:?}", wait(world.engine.finish_job(&job, drop))).contains("missing at trio, worker 1"));
    fs::write(&new, part).unwrap();
    assert_eq!(world.answer(TOTAL).unwrap(), "3 7310402");
}

#[test]
fn a_party_that_dies_during_a_query_is_named_and_a_query_can_be_cancelled() {
    let world = World::in_shares();
    let mut workers = world.trio(&[]);
    world.load("trio", "t", numbers("n", (0..1500).map(|n| n.to_string())), "").unwrap();
    let started = || {
        let sql = "SELECT a.n * b.n % 1009, count(*) FROM t a, t b GROUP BY 1";
        let run = wait(world.engine.start_query(sql.into(), Parameters::new())).unwrap();
        eventually("it made progress", || wait(world.engine.run_status(run.clone(), 0)).unwrap().progress.is_some());
        run
    };
    let run = started();
    wait(world.engine.cancel_run(run.clone())).unwrap();
    assert_says(wait(world.engine.finish_run(&run)), "ancelled");
    let run = started();
    signal(&workers[2], "-KILL");
    assert_says(wait(world.engine.finish_run(&run)), "worker 3");
    world.restart(&mut workers, 2);
    assert_eq!(world.answer("SELECT sum(n) FROM t").unwrap(), "1124250");
}

#[test]
fn each_rule_saves_traffic_and_changes_no_answer() {
    let (world, plain) = (World::in_shares(), World::new());
    let policy = "tables.a.columns = { k.range = [0, 99], day.compared = [2024-02-10], cost.compared = [7.5, -1] }
                  tables.b.primary_key = [\"id\"]";
    let a = |n: u32| match n % 17 {
        0 => ",,,".to_owned(),
        _ => format!("{},2024-02-{:02},{}.5,{n}", n * 7 % 40, 1 + n % 28, n as i32 % 19 - 9),
    };
    for world in [&world, &plain] {
        world.load("local", "a", numbers("k,day,cost,n", (0..150).map(a)), policy).unwrap();
        let b = (0..60).map(|n| format!("{n},{},name {n},{n:0>120}.", n * n % 31));
        world.load("local", "b", numbers("id,k,name,note", b), policy).unwrap();
        world.load("local", "c", numbers("k,n", (0..4000).map(|n| format!("{},{n}", n % 70))), "").unwrap();
    }
    let cases = [
        (Rule::KeyedJoin, "SELECT max(name), sum(n) FROM a JOIN b ON a.k = b.id"),
        (Rule::JoinOrder, "SELECT max(n * y.k * x.k) FROM b y JOIN b x ON x.k = y.id JOIN a ON a.k = x.id"),
        (Rule::PushDown, "SELECT n, name FROM a LEFT JOIN b ON a.k + 1 = b.id ORDER BY n DESC NULLS LAST LIMIT 3"),
        (Rule::LateLookup, "SELECT note, sum(n) FROM c JOIN b ON c.k = b.id GROUP BY id, note ORDER BY 2, id LIMIT 3"),
        (Rule::LateLookup, "SELECT n, note FROM c FULL JOIN b ON c.k + 55 = b.id ORDER BY n, id LIMIT 9"),
        (Rule::JoinPushUp, "SELECT max(n) FROM a JOIN b ON a.k = b.k"),
        (Rule::Decomposition, "SELECT sum(cost), count(*) FROM a JOIN b ON a.k = b.k"),
        (Rule::Extremes, "SELECT count(*) FROM a WHERE EXISTS (SELECT * FROM b WHERE a.k = b.k AND b.id < a.n)"),
        (Rule::PredicateFusion, "SELECT count(*) FROM a WHERE n > 5 AND k < 30 AND cost <> 2.5"),
        (Rule::DistinctFusion, "SELECT DISTINCT n FROM a WHERE k = 7 ORDER BY 1"),
        (Rule::ProactiveSharing, "SELECT count(*) FROM a WHERE day >= DATE '2024-02-10' AND cost <= 7.5"),
        (Rule::ProactiveSharing, "SELECT cost < 7.5, cost > -1, count(*) FROM a GROUP BY 1, 2 ORDER BY 1, 2"),
    ];
    let mut idle = Vec::new();
    for (rule, sql) in cases {
        // The plan would otherwise follow how fast the last runs happened to be.
        world.set_link_speed("local", 1e9);
        let rules = [Rules::default(), [rule].into_iter().collect()];
        let [with, without] = rules.map(|rules| world.predicted(sql, rules));
        let [(answer, counted), (same, _)] = rules.map(|rules| world.counted(sql, rules));
        assert_eq!([&answer, &same], [&plain.answer(sql).unwrap(); 2], "{sql}");
        idle.extend((with.bytes >= without.bytes && with.rounds >= without.rounds).then_some((rule, with, without)));
        // What a sort takes is left to chance.
        if rule == Rule::PredicateFusion {
            assert_eq!(with, counted);
        }
    }
    assert_eq!(idle, []);
    let trial = wait(world.engine.explain("SELECT n FROM a".into(), Parameters::new())).unwrap().disclosure.unwrap();
    assert!(
        trial.sites[0].trust == Trust::Trial && format!("{:?}", trial.sites[0].columns).contains("can read the values")
    );
    assert_eq!(world.answer("SELECT * FROM a WHERE n = 1").unwrap(), "7 2024-02-02 -8.5 1");
    assert!(world.damage().is_empty());
}

#[test]
fn a_constant_at_or_past_the_ends_of_a_narrow_column_compares_rightly() {
    let (world, plain) = (World::in_shares(), World::new());
    let policy = "tables.t.columns = { n.range = [-3, 4], s.width = 2 }";
    let numbers = [-900, -4, -3, 0, 4, 5, 900].map(|number| format!("n % {number}"));
    let texts = ["", "a", "ab", "abc", "abcd", "b"].map(|text| format!("s % '{text}'"));
    for world in [&world, &plain] {
        world.load("local", "t", "n,s\n-3,a\n0,ab\n4,b\n,\n", policy).unwrap();
    }
    for sign in ["<", "<=", "=", ">", ">="] {
        let tests = Vec::from_iter(numbers.iter().chain(&texts).map(|test| test.replace('%', sign)));
        let sql = format!("SELECT {} FROM t ORDER BY n", tests.join(", "));
        assert_eq!(world.counted(&sql, Rules::default()).0, plain.answer(&sql).unwrap(), "{sql}");
    }
}
