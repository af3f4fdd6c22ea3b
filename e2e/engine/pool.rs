//! Pools: their answers, their losses, and whom they let in.

use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use hadal_api::{ImportMode, RunStatus};
use hadal_crypto::{Digest, Identity};
use hadal_plan::Padding;
use hadal_pool::{Ask, Door, Seat};
use hadal_protocol::{Acceptor, Fault, Grain, Greeting, Peer, Request, Roster, RosterEntry};

use crate::proxy::splice;
use crate::world::*;

const SUMMARY: &str = "SELECT g, COUNT(*), SUM(n) FROM t WHERE n > 5 GROUP BY g ORDER BY g";
const EACH: u64 = 700;

impl World {
    /// In three segments.
    fn load_numbers(&self, site: &str) {
        let rows = |part: u64| numbers("n,g", (part * EACH..(part + 1) * EACH).map(|n| format!("{n},{}", n % 7)));
        self.load(site, "t", rows(0), LOW).unwrap();
        for part in 1..3 {
            self.change(site, "t", &rows(part), ImportMode::Append).unwrap();
        }
    }

    pub fn status_of(&self, sql: &str) -> RunStatus {
        wait(self.engine.run_status(self.run(sql, &[]).unwrap(), 0)).unwrap()
    }
}

fn summary() -> String {
    let group = |g| {
        let own = Vec::from_iter((6..3 * EACH).filter(|n| n % 7 == g));
        format!("{g} {} {}", own.len(), own.iter().sum::<u64>())
    };
    Vec::from_iter((0..7).map(group)).join("; ")
}

fn address(url: &str) -> String {
    url.parse::<hadal_protocol::WorkerUrl>().unwrap().address
}

/// Says where a new connection goes, if anywhere.
type Switch = Arc<Mutex<Box<dyn FnMut() -> Option<String> + Send>>>;

/// A proxy before a worker. A client keeps its connection, so after its first query the new ones are links.
fn relay(url: &str) -> (String, Switch) {
    let (listener, usual) = (TcpListener::bind("127.0.0.1:0").unwrap(), address(url));
    let url = url.replace(&usual, &listener.local_addr().unwrap().to_string());
    let switch: Switch = Arc::new(Mutex::new(Box::new(move || Some(usual.clone()))));
    let set = Arc::clone(&switch);
    std::thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let Some(Ok(far)) = set.lock().unwrap()().map(TcpStream::connect) else { continue };
            splice(near, far);
        }
    });
    (url, switch)
}

/// Three workers that have answered once, of which one is behind a relay.
fn relayed(world: &World, which: usize) -> (Vec<WorkerProcess>, Switch) {
    let workers = world.pool("pool", 3);
    let mut urls = Vec::from_iter(workers.iter().map(|worker| worker.url.clone()));
    let switch;
    (urls[which], switch) = relay(&urls[which]);
    world.add_pool("pool", urls);
    world.load_numbers("pool");
    assert_eq!(world.answer(SUMMARY).unwrap(), summary());
    (workers, switch)
}

fn kill_at_next_link(switch: &Switch, worker: WorkerProcess) {
    let mut worker = Some(worker);
    *switch.lock().unwrap() = Box::new(move || worker.take().and(None));
}

#[test]
fn every_worker_takes_part_and_the_rest_go_on_when_one_dies() {
    let cases =
        [(World::new(), 0), (World::new(), 2), (World::new().for_ciphertext(SUMMARY), 1), (World::oblivious(), 1)];
    for (world, which) in cases {
        let (mut workers, switch) = relayed(&world, which);
        let loads = world.status_of(SUMMARY).workers;
        assert!(loads.len() == 3 && loads.iter().all(|load| load.sent_bytes > 0), "{loads:?}");
        if world.protection != Some(hadal_plan::Protection::Oblivious) {
            assert_eq!(loads.iter().map(|load| load.rows).sum::<u64>(), 3 * EACH, "each row is scanned once");
        }
        kill_at_next_link(&switch, workers.remove(which));
        let run = world.run(SUMMARY, &[]).unwrap();
        let status = wait(world.engine.run_status(run.clone(), 0)).unwrap();
        assert_eq!((status.attempt, status.workers.len(), status.absent.len()), (1, 2, 1));
        assert_eq!(spelled(decode(&world.export(&run, hadal_api::ExportFormat::Arrow))), summary());
        assert!(wait(world.engine.sites()).unwrap()[1].trust_line.ends_with("2 of its 3 workers answered"));
        assert!(world.last_finding("pool").contains("the 2 workers that answered"));
        assert!(wait(world.engine.sites()).unwrap()[1].trust_line.ends_with("2 of its 3 workers answered"));

        assert!(world.edit("DELETE FROM t WHERE n <= 5", false).is_ok());
        assert_eq!(world.answer(SUMMARY).unwrap(), summary());
        drop(workers);
        assert_says(world.answer(SUMMARY), "none of its workers answers");
    }
}

#[test]
fn dividing_a_query_changes_no_answer() {
    let world = World::new();
    let _workers = world.pool("pool", 3);
    world.load_numbers("pool");
    let cases = [
        ("SELECT COUNT(*) FROM (SELECT DISTINCT g FROM t LIMIT 100)", "7"),
        ("SELECT COUNT(*) FROM (SELECT DISTINCT g FROM t) a, (SELECT DISTINCT g FROM t) b", "49"),
        ("SELECT COUNT(*) FROM t WHERE NOT EXISTS (SELECT 1 FROM t WHERE n = 2099)", "0"),
        ("SELECT COUNT(*) FROM (SELECT n FROM t WHERE g < 7 LIMIT 5) a JOIN t b ON a.n = b.n", "5"),
        ("SELECT COUNT(*) FROM t WHERE n > (SELECT AVG(n) FROM t)", "1050"),
    ];
    for (sql, expected) in cases {
        assert_eq!((world.answer(sql).unwrap(), world.status_of(sql).workers.len()), (expected.into(), 3), "{sql}");
    }
    let two = "SELECT COALESCE(a, b) FROM (SELECT MAX(n + 1) a FROM t) FULL JOIN (SELECT SUM(g) b FROM t) ON a = b";
    assert_says(world.answer(&format!("SELECT COUNT(*) FROM t WHERE n < ({two})")), "more than one row");
    for n in [0, EACH, 2 * EACH] {
        assert_says(world.answer(&format!("SELECT SUM(1 / (n - {n})) FROM t")), "Division by zero");
    }
}

#[test]
fn a_lost_worker_does_not_spend_a_budget_twice() {
    let world = World::oblivious();
    let (mut workers, switch) = relayed(&world, 1);
    wait(world.engine.set_budget("t".into(), 100.0, 0.1)).unwrap();
    let (sql, padding) = (
        "SELECT n FROM t WHERE n = 3 ORDER BY n",
        Padding { epsilon: Some(10.0), delta: Some(1e-3), ..Padding::default() },
    );
    kill_at_next_link(&switch, workers.remove(1));
    assert_says(world.padded_rows(sql, padding), "spend the privacy budget twice");
    assert_eq!(spelled(world.padded_rows(sql, padding).unwrap()), "3");
}

#[test]
fn rows_go_to_no_worker_but_the_one_that_was_verified() {
    let world = World::new();
    let (workers, switch) = relayed(&world, 1);
    // Its host has the worker's stored identity, and starts another with it.
    let twin = world.root.path().join("pool-9");
    std::fs::create_dir(&twin).unwrap();
    std::fs::copy(workers[1].data.join("identity"), twin.join("identity")).unwrap();
    let twin = world.pool_worker("pool", 9, &[]);
    let lead_to = |to: Option<String>| *switch.lock().unwrap() = Box::new(move || to.clone());
    lead_to(Some(address(&twin.url)));
    assert_says(world.answer(SUMMARY), "not the one that was verified");

    lead_to(Some(address(&workers[1].url)));
    assert_eq!(world.answer(SUMMARY).unwrap(), summary());
    lead_to(None);
    assert_says(world.answer(SUMMARY), "cannot reach worker 2");
}

#[test]
fn only_a_key_on_the_roster_with_its_ticket_may_ask_for_rows() {
    let [host, guest, stranger] = [(); 3].map(|()| Arc::new(Acceptor::new(&Identity::generate()).unwrap()));
    let listener = wait(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let (address, door) =
        (listener.local_addr().unwrap().to_string(), Arc::new(Door::new(Arc::clone(&host), RUNTIME.handle().clone())));
    let member = |acceptor: &Acceptor| RosterEntry { address: address.clone(), tls_key: acceptor.tls_key() };
    let roster =
        Roster { ticket: Digest([1; 32]), members: vec![member(&guest), member(&host)], place: 0, grain: None };
    let grain = Grain { partitions: 2, least_rows: 1 };
    let seat = Seat::take(&door, Roster { place: 1, grain: Some(grain), ..roster.clone() }, grain).unwrap();
    RUNTIME.spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let accepted =
                host.accept(socket, Greeting::own(None), |key| door.expects(&key).then_some(Peer::Guest(key)));
            if let Ok((mut channel, Peer::Guest(key))) = accepted.await
                && let Ok((Request::Visit { ticket }, _)) = channel.receive().await
            {
                door.receive(channel, key, ticket).await;
            }
        }
    });
    let ask = |own: &Arc<Acceptor>, roster: &Roster| {
        let (seat, _) =
            Seat::take(&Door::new(Arc::clone(own), RUNTIME.handle().clone()), roster.clone(), grain).unwrap();
        wait(seat.links.ask(1, Ask::Job)).map(drop)
    };
    assert_says(ask(&stranger, &roster), "it has given up the query");
    // The link is dropped, and the words depend on what the guest was doing just then.
    let dropped = ask(&guest, &Roster { ticket: Digest([2; 32]), ..roster.clone() });
    let Err(Fault::Link { from: 0, to: 1, cause }) = dropped else { panic!("{dropped:?}") };
    assert!(!cause.contains("given up") && !cause.contains("no answer"), "{cause}");
    ask(&guest, &roster).unwrap();
    drop(seat);
    // A roster ends with its query.
    assert_says(ask(&guest, &roster), "it has given up the query");
}

#[test]
fn a_site_grows_and_shrinks_and_a_small_table_stays_with_one_worker() {
    let world = World::new();
    let shared = world.root.path().join("pool").display().to_string();
    std::fs::create_dir(&shared).unwrap();
    let first = world.site("pool-0", &["--shared-folder", &shared]);
    world.load_numbers("pool-0");
    let (second, elsewhere, alone) =
        (world.pool_worker("pool", 1, &[]), world.pool_worker("other", 0, &[]), world.site("alone", &[]));
    let add = |worker: &WorkerProcess| wait(world.engine.add_workers("pool-0".into(), vec![worker.url.clone()]));
    assert_says(add(&elsewhere), "its storage is not that of worker 1");
    assert_says(add(&alone), "on its own disk");
    let stopped = world.pool_worker("pool", 2, &[]).url.clone();
    assert_says(wait(world.engine.add_workers("pool-0".into(), vec![stopped])), "No worker answers at");
    assert_says(add(&first), "already worker 1");
    let (status, output, _) = run(world.hadal(&["site", "add-worker", "pool-0", &second.url]));
    assert_eq!((status, output.lines().count()), (0, 2));
    assert!(world.last_finding("pool-0").starts_with("ok pool"));
    assert_eq!(world.status_of(SUMMARY).workers.len(), 1);
    let shares = World { protection: Some(hadal_plan::Protection::Shares), ..world };
    assert_says(shares.load("pool-0", "s", "a\n1\n", ""), "three that share nothing");

    let world = shares;
    let remove = |which: &str| wait(world.engine.remove_workers("pool-0".into(), vec![which.into()]));
    assert_says(remove("3"), "has no worker 3");
    assert_eq!(run(world.hadal(&["site", "remove-worker", "pool-0", &address(&first.url)])).0, 0);
    drop(first);
    assert_says(remove("1"), "no worker left");
    assert_eq!(world.answer(SUMMARY).unwrap(), summary());
    drop(second);
    let add = |url: &String| wait(world.engine.add_workers("pool-0".into(), vec![url.clone()]));
    assert_says(add(&elsewhere.url), "not the one that has this pool's tables");
    drop(alone);
    assert_says(wait(world.engine.add_workers("alone".into(), vec![elsewhere.url.clone()])), "No other worker");
}
