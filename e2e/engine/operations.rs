//! Running a worker for others: who is let in, who gets how much, and what its administrator sees.

use std::fs;

use hadal_api::RunState;
use hadal_attest::Evidence;
use hadal_crypto::Identity;
use hadal_protocol::{Acceptor, Fault, Greeting, LEVEL, Peer, Reply, Request};
use serde_json::{Value, json};

use crate::http::get;
use crate::world::*;

const MONITORED: &str = "monitor = \"127.0.0.1:0\"\nlog = \"-\"\n";
const ENDLESS: &str = "SELECT SUM(x.a + y.a + z.a) FROM t x, t y, t z";

fn monitor(worker: &WorkerProcess) -> String {
    eventually("it said where", || worker.log().contains("/health"));
    worker.log().split_once("http://").unwrap().1.split_once('/').unwrap().0.to_owned()
}

fn serving(worlds: &[&World], lines: &str) -> String {
    format!("simulate = true\nallow = {:?}\n{lines}", Vec::from_iter(worlds.iter().map(|world| world.identity())))
}

fn many() -> String {
    numbers("a", (1..=20_000).map(|a| a.to_string()))
}

#[test]
fn the_allow_list_and_quotas_change_without_a_restart() {
    let (world, newcomer) = (World::new(), World::new());
    let worker = world.configured_site("remote", "");
    let change = |lines: &str, said: &str| {
        let before = worker.log().matches(said).count();
        configure(&worker.data, lines);
        eventually(said, || worker.log().matches(said).count() > before);
    };
    world.load("remote", "t", many(), "").unwrap();
    newcomer.add_site("remote", &worker.url, simulated());
    assert!(newcomer.last_finding("remote").starts_with("FAILED allow-list"));
    assert!(wait(newcomer.engine.sites()).unwrap()[1].attestation.as_ref().is_some_and(|last| last.refusal.is_some()));

    change(
        &serving(&[&world, &newcomer], &format!("quota = \"1G\"\nquotas.{} = \"250K\"", newcomer.identity())),
        "have changed",
    );
    newcomer.load("remote", "t", many(), "").unwrap();
    assert_says(newcomer.load("remote", "u", many(), ""), "may store 250.0 KiB");
    world.load("remote", "u", many(), "").unwrap();
    wait(newcomer.engine.drop_table("t".into())).unwrap();
    newcomer.load("remote", "u", many(), "").unwrap();

    change("allow = [", "stay as they were");
    assert_eq!(newcomer.answer("SELECT count(*) FROM u").unwrap(), "20000");
    let run = wait(world.engine.start_query(ENDLESS.into(), Default::default())).unwrap();
    change(&serving(&[&newcomer], ""), "have changed");
    assert_says(wait(world.engine.finish_run(&run)), "not on its allow-list");
    assert_says(world.answer("SELECT count(*) FROM t"), "not on its allow-list");
}

#[test]
fn one_workspace_cannot_take_every_turn() {
    let (greedy, modest) = (World::new(), World::new());
    let lines = serving(&[&greedy, &modest], &format!("queries = 2\n{MONITORED}"));
    let worker = WorkerProcess::configured(greedy.root.path().join("remote"), &lines);
    for world in [&greedy, &modest] {
        world.add_site("remote", &worker.url, simulated());
        world.load("remote", "t", many(), "").unwrap();
    }
    let (address, start) =
        (monitor(&worker), |sql: &str| wait(greedy.engine.start_query(sql.into(), Default::default())).unwrap());
    let until = |sample: &str| eventually(sample, || get(&address, "/metrics").contains(sample));
    let endless = start(ENDLESS);
    until("hadal_queries{state=\"running\"} 1");
    let short = start("SELECT count(*) FROM t");
    until("hadal_queries{state=\"waiting\"} 1");
    assert_eq!(modest.answer("SELECT count(*) FROM t").unwrap(), "20000");
    assert_eq!(wait(greedy.engine.run_status(short.clone(), 0)).unwrap().state, RunState::Running);
    wait(greedy.engine.cancel_run(endless)).unwrap();
    wait(greedy.engine.finish_run(&short)).unwrap();
    until("hadal_queries{state=\"running\"} 0");
}

#[test]
fn the_log_and_the_metrics_say_who_did_what_and_carry_no_value() {
    let (world, stranger) = (World::new(), World::new());
    let worker = world.configured_site("remote", MONITORED);
    let address = monitor(&worker);
    world.load("remote", "payroll", "surname\nAbernathy\n", "").unwrap();
    assert_eq!(world.answer("SELECT count(*) FROM payroll WHERE surname <> 'Featherstone'").unwrap(), "1");
    let failure = world.answer("SELECT CAST(surname AS INTEGER) FROM payroll").unwrap_err().message;
    stranger.add_site("remote", &worker.url, simulated());
    assert_says(stranger.load("remote", "t", "a\n1\n", ""), "allow-list");

    let (log, metrics) = (worker.log(), get(&address, "/metrics"));
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    let tables = |who: &World, event: &str, outcome: &str| {
        let is_it =
            |line: &&Value| line["workspace"] == who.identity() && line["event"] == event && line["outcome"] == outcome;
        lines.iter().find(is_it).unwrap_or_else(|| panic!("no {event} {outcome} in {log}"))["tables"].clone()
    };
    for (event, outcome) in [("publish", "done"), ("query", "done"), ("query", "failed")] {
        assert_eq!(tables(&world, event, outcome), json!([tables(&world, "upload", "done")[0].as_str().unwrap()]));
    }
    tables(&stranger, "connect", "refused");
    for sample in [
        "enclave=\"simulated\"} 1",
        "hadal_requests_total{event=\"query\",outcome=\"failed\"} 1",
        "hadal_refusals_total 1",
    ] {
        assert!(metrics.contains(sample), "{sample}: {metrics}");
    }
    let shows =
        |text: &str| ["Abernathy", "Featherstone", "payroll", "surname"].iter().any(|secret| text.contains(secret));
    assert!(!shows(&log) && !shows(&metrics) && !metrics.contains(&world.identity()));
    assert!(shows(&(log + &failure)), "a log with the fault's message in it would be caught");

    assert!(get(&address, "/health").starts_with("HTTP/1.1 200"));
    fs::remove_dir_all(worker.data.join("scratch")).unwrap();
    eventually("it is unhealthy", || get(&address, "/health").contains("storage: run hadal-worker doctor"));
}

/// A worker that greets like this, and after its evidence has one answer to everything.
fn greeting_with(world: &World, greeting: Greeting, answer: Value) {
    let (identity, listener) = (Identity::generate(), wait(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap());
    world.add_site("remote", &format!("hadal://{}/{}", listener.local_addr().unwrap(), identity.public()), simulated());
    let acceptor = Acceptor::new(&identity).unwrap();
    RUNTIME.spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let (mut channel, _) =
                acceptor.accept(socket, greeting.clone(), |key| Some(Peer::Workspace(key))).await.unwrap();
            let answer = answer.clone();
            tokio::spawn(async move {
                while let Ok((request, _)) = channel.receive().await {
                    let _ = match request {
                        Request::Attest { .. } => channel.send(&Reply::Evidence(Evidence::Simulated), &[]).await,
                        _ => channel.send(&answer, &[]).await,
                    };
                }
            });
        }
    });
}

#[test]
fn different_versions_work_together_or_say_which_to_upgrade() {
    let world = World::new();
    let catch_up = || wait(world.engine.catch_up("remote".into()));
    let versions = || {
        wait(world.engine.check_site("remote".into())).unwrap().into_iter().find(|own| own.step == "versions").unwrap()
    };

    greeting_with(&world, Greeting::default(), json!(Reply::Fault(Fault::refused("the plan cannot be read"))));
    assert!(
        versions().text.contains("upgrade the worker") && world.last_finding("remote").starts_with("skipped storage")
    );
    assert_says(catch_up(), "upgrading hadal-worker there may help");
    greeting_with(&world, Greeting { level: LEVEL + 1, ..Greeting::own(None) }, json!("novelty"));
    assert!(versions().text.contains("upgrade this computer's Hadal"));
    assert_says(catch_up(), "Upgrade Hadal on this computer");
    greeting_with(&world, Greeting { level: LEVEL + 1, oldest: LEVEL + 1, ..Greeting::own(None) }, json!("done"));
    assert!(world.last_finding("remote").starts_with("FAILED versions"));

    let later = Identity::generate();
    let worker = world.site("remote", &["--allow", &later.public().to_string()]);
    let mut channel = crate::worker::connect(&worker.url, &later);
    wait(channel.send(&json!("novelty"), &[])).unwrap();
    assert!(
        matches!(wait(channel.receive()).unwrap().0, Reply::Fault(fault) if fault.to_string().contains("upgrade hadal-worker"))
    );
    let first = json!({ "hello": { "identity": later.public(), "endorsement": "00", "allowed": true } });
    assert!(matches!(serde_json::from_value(first).unwrap(), Reply::Hello { greeting, .. } if greeting.level == 1));
}
