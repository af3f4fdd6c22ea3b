//! Workers whose segments are in a bucket.

use std::fs;
use std::process::Command;

use futures::{StreamExt, TryStreamExt};
use hadal_api::ImportMode::Append;
use hadal_crypto::{Digest, Signed};
use hadal_plan::{Protection, TableId};
use hadal_protocol::{Manifest, Request};
use hadal_workspace::Workspace;
use object_store::{ObjectStore, ObjectStoreExt};

use crate::guide::bucket_example;
use crate::seaweed::{SECRET_KEY, Seaweed};
use crate::secrecy::shown_in;
use crate::worker::{ask, committed, connect};
use crate::world::*;

const PAYROLL: &str = "id,surname,salary\n1,Abernathy,7310417\n2,Kowalczyk,-20\n";
const TOTAL: &str = "SELECT count(*), sum(salary) FROM payroll";

fn segments(server: &Seaweed, prefix: &str) -> Vec<object_store::path::Path> {
    let objects: Vec<_> = wait(server.bucket.list(Some(&prefix.into())).try_collect()).unwrap();
    objects.into_iter().map(|object| object.location).filter(|path| path.extension() == Some("parquet")).collect()
}

fn was_sent(server: &Seaweed, secret: &str) -> bool {
    let proxy = server.proxy.lock().unwrap();
    proxy.requests.iter().any(|(line, body)| line.contains(secret) || String::from_utf8_lossy(body).contains(secret))
}

fn refusal_to_start(data: &std::path::Path, lines: &str) -> String {
    let file = configure(data, &format!("allow = []\n{lines}"));
    let output = Command::new(program("hadal-worker")).arg("--config").arg(file).output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

/// What `hadal-worker doctor` says of the storage.
fn storage_finding(data: &std::path::Path, lines: &str) -> String {
    let file = configure(data, &format!("allow = []\n{lines}"));
    let output = Command::new(program("hadal-worker")).args(["doctor", "--ordinary", "--config"]).arg(file).output();
    let findings = String::from_utf8(output.unwrap().stdout).unwrap();
    findings.lines().find(|line| line.contains(" storage ")).expect(&findings).to_owned()
}

fn trio(world: &World, server: &Seaweed, prefixes: [&str; 3]) -> [WorkerProcess; 3] {
    let workers = [0, 1, 2].map(|party| {
        let lines = format!("allow = [{:?}]\n{}", world.identity(), server.section(prefixes[party]));
        WorkerProcess::configured(world.root.path().join(format!("party-{party}")), &lines)
    });
    world.add_trio("remote", &workers);
    workers
}

#[test]
fn a_table_lives_in_a_bucket_under_every_protection_and_outlasts_its_workers() {
    let Some(server) = Seaweed::start() else { return };
    for protection in [Protection::Enclave, Protection::Oblivious, Protection::Ciphertext, Protection::Shares] {
        let (world, prefix) = (World { protection: Some(protection), ..World::new() }, protection.to_string());
        let start = || match protection {
            Protection::Shares => Vec::from(trio(&world, &server, ["shares/a", "shares/b", "shares/c"])),
            _ => vec![world.configured_site("remote", &server.section(&prefix))],
        };
        let workers = start();
        world.load("remote", "payroll", PAYROLL, "").unwrap();
        world.change("remote", "payroll", "id,surname,salary\n3,Ng,5\n", Append).unwrap();
        world.edit("DELETE FROM payroll WHERE id = 2", false).unwrap();
        assert_eq!(world.answer(TOTAL).unwrap(), "2 7310422", "{protection}");
        for data in workers.into_iter().map(|worker| worker.data.clone()) {
            assert!(segments_in(&data).is_empty() && !shown_in(&data, "Abernathy"));
            fs::remove_dir_all(data).unwrap();
        }

        let workers = start();
        server.fail(Some(|_, line| (line.starts_with("GET") && line.contains(".parquet")).then_some("403 Forbidden")));
        assert_says(world.answer(TOTAL), "its storage failed");
        server.fail(None);
        assert_eq!(world.answer(TOTAL).expect(&prefix), "2 7310422");
        assert!(world.damage().is_empty());
        let backup = wait(world.engine.backup(vec!["remote".into()], None)).unwrap();
        wait(server.bucket.delete(&segments(&server, &prefix)[0])).unwrap();
        assert_eq!(world.damage().len(), 1, "the cache hides no loss");
        world.restore(&backup, "", None).unwrap();
        assert_eq!(world.answer(TOTAL).unwrap(), "2 7310422", "{protection}");
        wait(world.engine.drop_table("payroll".into())).unwrap();
        assert!(segments(&server, &prefix).is_empty());
        assert!(workers.iter().all(|worker| files_in(&worker.data.join("cache")).is_empty()));
    }
    assert!(!["Abernathy", "7310417", "surname", "payroll", SECRET_KEY].iter().any(|secret| was_sent(&server, secret)));

    let world = World::new().for_ciphertext("");
    let _worker = world.configured_site("remote", &bucket_example(&server));
    world.load("remote", "payroll", PAYROLL, "default_sensitivity = \"none\"").unwrap();
    assert!(was_sent(&server, "Abernathy"), "the search finds a value that is stored in the clear");
    assert_eq!(segments(&server, "hadal").len(), 1, "the manual's example names that prefix");

    let world = World::in_shares();
    let _workers = trio(&world, &server, ["one", "other", "one"]);
    assert_says(world.load("remote", "payroll", PAYROLL, ""), "one bucket");
    assert!(segments(&server, "one").is_empty() && world.last_finding("remote").starts_with("FAILED separation"));
}

#[test]
fn large_segments_long_listings_throttling_and_outages_are_coped_with() {
    let Some(server) = Seaweed::start() else { return };
    let world = World::new();
    let worker = world.configured_site("remote", &format!("{}cache = \"4M\"", server.section("site")));
    let wide = numbers("id,note", (0..10_000).map(|id| format!("{id},n{id:0>1000}")));
    let count = |asked: &[String], words: &str| asked.iter().filter(|line| line.contains(words)).count();

    server.fail(Some(|_, line| line.contains("partNumber=2").then_some("403 Forbidden")));
    assert_says(world.load("remote", "t", &wide, ""), "its storage failed");
    assert!(server.asked().iter().any(|line| line.starts_with("DELETE") && line.contains("uploadId")), "it is aborted");
    server.fail(Some(|number, _| [Some("503 Slow Down"), None, None, Some("500 Internal Error"), None][number % 5]));
    world.load("remote", "t", &wide, "").unwrap();
    assert!(count(&server.asked(), "partNumber") >= 2);
    assert_eq!(world.answer("SELECT sum(length(note)) FROM t").unwrap(), "10010000");
    server.fail(None);
    let cached = || files_in(&worker.data.join("cache"));
    assert!(cached().iter().map(|file| file.metadata().unwrap().len()).sum::<u64>() <= 4 << 20);

    let fetches = || {
        server.asked();
        assert_eq!(world.answer("SELECT sum(id) FROM t").unwrap(), "49995000");
        server.asked().iter().filter(|line| line.starts_with("GET") && line.contains(".parquet")).count()
    };
    fetches();
    assert_eq!(fetches(), 0);
    cached().iter().for_each(|file| fs::write(file, vec![7; file.metadata().unwrap().len() as usize]).unwrap());
    assert!(fetches() > 0, "a damaged cache is only a miss");

    server.fail(Some(|_, _| Some("403 Forbidden")));
    assert_says(world.answer("SELECT sum(id) FROM t"), "its storage failed");
    assert!(world.last_finding("remote").starts_with("FAILED storage"));
    server.fail(None);

    let folder = segments(&server, "site")[0].as_ref().rsplit_once('/').unwrap().0.to_owned();
    let leave =
        async |number| server.bucket.put(&format!("{folder}/{number:032x}.parquet").into(), vec![0; 2048].into()).await;
    wait(futures::stream::iter(0..1100).map(leave).buffer_unordered(8).try_collect::<Vec<_>>()).unwrap();
    let used =
        wait(server.bucket.list(Some(&folder.into())).try_fold(0, async |sum, object| Ok(sum + object.size))).unwrap();
    assert!(world.last_finding("remote").ends_with(&format!("uses {} MiB.", used.div_ceil(1 << 20))));
    assert!(count(&server.asked(), "continuation-token") > 0);

    assert!(
        refusal_to_start(&worker.data, &server.section("mistyped")).contains("not the one that this worker has used")
    );
    assert!(refusal_to_start(&worker.data, "").contains("has kept its tables in a bucket"));
    assert!(storage_finding(&worker.data, "").starts_with("FAILED"));
}

#[test]
fn a_bucket_is_never_tried_without_keys_nor_put_in_place_of_a_folder_with_tables() {
    let world = World::new();
    let data = world.site("remote", &[]).data.clone();
    let refusal = |section: &str| {
        refusal_to_start(
            &data,
            &format!("[bucket]\nurl = \"s3://tables\"\nendpoint = \"http://127.0.0.1:1\"\n{section}"),
        )
    };
    assert!(refusal("access_key_id = \"tester\"").contains("give either access_key_id and secret_access_key"));
    let mistyped = refusal(&format!("secret_acess_key = \"{SECRET_KEY}\""));
    assert!(mistyped.contains("line 7: unknown field") && !mistyped.contains(SECRET_KEY), "{mistyped}");
    assert!(!refusal("secret_access_key = 90210").contains("90210"));
    assert!(
        refusal("access_key_id = \"a\\nb\"\nsecret_access_key = \"b\"").contains("has a space or another character")
    );
    let worker = world.site("remote", &[]);
    world.load("remote", "payroll", PAYROLL, "").unwrap();
    drop(worker);
    assert!(refusal("access_key_id = \"a\"\nsecret_access_key = \"b\"").contains("holds tables"));
}

#[test]
fn erased_rows_leave_the_cache_of_a_pools_worker_that_was_away() {
    let (Some(server), world) = (Seaweed::start(), World::new()) else { return };
    let lines = format!("simulate = true\npool_rows = 1\nallow = [{:?}]\n{}", world.identity(), server.section("pool"));
    let start = |number: usize| WorkerProcess::configured(world.root.path().join(format!("worker-{number}")), &lines);
    let [first, second, third] = [0, 1, 2].map(start);
    world.add_pool("remote", [&first, &second, &third].map(|worker| worker.url.clone()));
    world.load("remote", "payroll", PAYROLL, "").unwrap();
    world.change("remote", "payroll", "id,surname,salary\n3,Ng,5\n", Append).unwrap();
    assert_eq!(world.status_of(TOTAL).workers.len(), 3);
    let cached = |number: usize| files_in(&world.root.path().join(format!("worker-{number}/cache"))).len();
    drop(third);
    world.edit("DELETE FROM payroll WHERE true", false).unwrap();
    assert_eq!([0, 1, 2].map(cached), [0, 0, 2]);
    let third = start(2);
    wait(world.engine.add_workers("remote".into(), vec![third.url.clone()])).unwrap();
    assert_eq!((world.answer(TOTAL).unwrap(), cached(2)), ("0 NULL".into(), 0));
}

#[test]
fn of_two_workers_that_publish_rivals_at_once_one_is_refused() {
    let (Some(server), world) = (Seaweed::start(), World::new()) else { return };
    let section = server.section("a~pool");
    let workers = ["remote", "other"].map(|name| world.configured_site(name, &section));
    world.load("remote", "t", "a\n1\n", "").unwrap();
    assert!(was_sent(&server, "/tables/a~pool/") && !was_sent(&server, "%257E"), "the prefix is as it was written");
    let workspace = Workspace::unlock(&world.folder(), PASSPHRASE).unwrap();
    let (identity, urls) = (workspace.identity(), workers.each_ref().map(|worker| worker.url.as_str()));
    let model = committed(&workspace).verify(&identity.public()).unwrap();
    // Each worker is sent a manifest of its own.
    let publish = |worker: usize, table, version| {
        let manifest = Manifest { table, version, previous: Some(Digest([worker as u8; 32])), ..model.clone() };
        let request = Request::Publish { manifest: manifest.sign(identity, Signed::Manifest) };
        ask(&mut connect(urls[worker], identity), &request, &[])
    };
    let race = |table, version| server.overtake(|| publish(0, table, version), || publish(1, table, version));
    let finding = || storage_finding(&world.root.path().join("examined"), &section);

    let table = TableId::generate();
    // The first makes the object, and the second replaces it.
    for version in [1, 2] {
        let [overtaken, other] = race(table, version);
        assert_says(overtaken, &format!("({version} there, {version} here)"));
        assert_eq!((other, publish(1, table, version)), (Ok(()), Ok(())));
    }
    server.asked();
    publish(0, table, 3).unwrap();
    assert_eq!(Vec::from_iter(server.asked().iter().map(|line| &line[..3])), ["GET", "PUT"]);
    assert!(finding().starts_with("ok"));

    server.proxy.lock().unwrap().lacks_conditions = true;
    let table = TableId::generate();
    for version in [1, 2] {
        assert_eq!(race(table, version), [Ok(()), Ok(())], "with no conditions, the same race loses a version");
        assert!(publish(1, table, version).is_err());
    }
    assert!(finding().contains("has no conditional writes"));
    server.asked();
    publish(0, table, 3).unwrap();
    assert_eq!(server.asked().len(), 3, "what is not implemented is not retried");
}
