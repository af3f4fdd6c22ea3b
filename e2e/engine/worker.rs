//! The worker as a server: whom it serves, what it runs, and how it copes.

use std::io::Write;
use std::net::TcpStream;
use std::process::Command;
use std::sync::Arc;

use datafusion::prelude::{CsvReadOptions, SessionContext};
use hadal_api::{PROTECTORS, RunState};
use hadal_attest::{Evidence, Verifier};
use hadal_client::{Client, Table};
use hadal_crypto::Identity;
use hadal_plan::{Place, Plan, Protection, Stage};
use hadal_planner::Planner;
use hadal_protocol::{
    Acceptor, BatchEncoder, Channel, Greeting, NamedManifest, Peer, Release, Reply, Request, SignedManifest,
};
use hadal_workspace::{TableRecord, Workspace};

use crate::world::*;

pub fn connect(url: &str, identity: &Identity) -> Channel {
    wait(hadal_protocol::connect(&url.parse().unwrap(), identity)).unwrap()
}

fn running(manifest: &SignedManifest, owner: &Identity) -> Request {
    let named =
        NamedManifest { manifest: manifest.clone(), owner: owner.public(), name: "t".into(), site: "remote".into() };
    Request::Run { supplied: vec![], manifests: vec![named], frugal: false, detour: None, roster: None }
}

/// The fault that ends the reply, if one does.
pub fn ask(channel: &mut Channel, request: &Request, payload: &[u8]) -> Result<(), String> {
    wait(channel.send(request, payload)).unwrap();
    loop {
        match wait(channel.receive()).unwrap().0 {
            Reply::Fault(fault) => return Err(fault.to_string()),
            Reply::Piece if matches!(request, Request::Run { .. }) => {}
            Reply::Working => {}
            _ => return Ok(()),
        }
    }
}

/// The manifest of the table `t`.
pub fn committed(workspace: &Workspace) -> SignedManifest {
    workspace.read(|catalog| catalog.get::<TableRecord>("t")).unwrap().unwrap().manifest
}

/// The owner of a table `t` of one row, who sends its worker plans that no planner made.
struct Owner {
    worker: WorkerProcess,
    client: Arc<Client>,
    table: Table,
}

impl Owner {
    fn new(world: &World) -> Self {
        let worker = world.site("remote", &[]);
        world.load("remote", "t", "a\n1\n", "").unwrap();
        let client = Client::new(Workspace::unlock(&world.folder(), PASSPHRASE).unwrap(), setup()).unwrap();
        let table = client.tables().unwrap().remove(0);
        Self { worker, client, table }
    }

    fn connect(&self) -> Channel {
        connect(&self.worker.url, self.client.workspace().identity())
    }

    fn release_keys(&self, channel: &mut Channel) {
        let Table { facts, manifest, .. } = &self.table;
        let key = self.client.workspace().unwrap_table_key(facts.id, &manifest.key).unwrap();
        let attested =
            Verifier::intel().verify(&Evidence::Simulated, &simulated(), channel.binding(), &[0; 32], 0).unwrap();
        wait(channel.release_keys(&attested, Release::Tables(&[manifest.keys(&key).unwrap()]))).unwrap();
    }

    fn send(&self, channel: &mut Channel, plan: &Plan) -> Result<(), String> {
        let workspace = self.client.workspace();
        ask(channel, &running(&committed(workspace), workspace.identity()), &plan.encode())
    }

    fn run(&self, channel: &mut Channel, plan: &Plan) -> Result<(), String> {
        self.release_keys(channel);
        self.send(channel, plan)
    }
}

#[test]
fn only_allowed_workspaces_are_served_and_only_by_the_pinned_worker() {
    let (world, stranger) = (World::new(), World::new());
    let (worker, other) = (world.site("remote", &[]), world.site("other", &[]));
    let address = worker.url.strip_prefix("hadal://").unwrap().split_once('/').unwrap().0;
    let _silent = TcpStream::connect(address).unwrap();
    TcpStream::connect(address).unwrap().write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
    world.load("remote", "t", "a\n1\n", "").unwrap();

    stranger.add_site("remote", &worker.url, simulated());
    assert_says(stranger.load("remote", "t", "a\n1\n", ""), "not on its allow-list");
    world.add_site("remote", &format!("hadal://{address}/{}", other.url.rsplit_once('/').unwrap().1), simulated());
    assert_says(world.answer("SELECT a FROM t"), "not the one that the URL's fingerprint names");
}

#[test]
fn a_workspace_reaches_only_its_own_objects() {
    let (world, neighbour) = (World::new(), Identity::generate());
    let worker = world.site("remote", &["--allow", &neighbour.public().to_string()]);
    world.load("remote", "t", "a\n1\n", "").unwrap();
    let workspace = Workspace::unlock(&world.folder(), PASSPHRASE).unwrap();
    let signed = committed(&workspace);
    let manifest = signed.verify(&workspace.identity().public()).unwrap();
    let read = Request::Read {
        owner: workspace.identity().public(),
        table: manifest.table,
        segment: manifest.segments[0].id,
        offset: 0,
        length: 10,
    };

    let mut theirs = connect(&worker.url, &neighbour);
    assert_says(ask(&mut theirs, &read, &[]), "no longer shared");
    assert_says(ask(&mut theirs, &running(&signed, workspace.identity()), &[]), "no longer shared");
    assert_says(ask(&mut theirs, &Request::Publish { manifest: signed.clone() }, &[]), "not signed by its workspace");
    assert_says(ask(&mut theirs, &running(&signed, &neighbour), &[]), "not signed by its workspace");
    assert_says(ask(&mut theirs, &Request::Remove { manifest: signed }, &[]), "not signed by its workspace");
    ask(&mut connect(&worker.url, workspace.identity()), &read, &[]).unwrap();
    assert_eq!(world.answer("SELECT a FROM t").unwrap(), "1");
}

#[test]
fn a_plan_must_only_read_its_segments_and_do_what_it_declares() {
    let world = World::new();
    let owner = Owner::new(&world);
    let (workspace, table, mut channel) = (owner.client.workspace(), &owner.table, owner.connect());

    let draft = table.manifest.sign(workspace.identity(), hadal_crypto::Signed::Draft);
    let publish = |manifest| ask(&mut owner.connect(), &Request::Publish { manifest }, &[]);
    assert_says(publish(draft), "not signed by its workspace");
    publish(committed(workspace)).unwrap();

    let planner =
        Planner { tables: std::slice::from_ref(&table.facts), protectors: PROTECTORS, profile: &Default::default() };
    let honest = wait(planner.plan("SELECT a FROM t WHERE a > 0", &Default::default(), Default::default()))
        .unwrap()
        .checked
        .plan()
        .clone();
    owner.run(&mut channel, &honest).unwrap();
    assert_says(owner.send(&mut channel, &honest), "came without its keys");
    let mut understated = honest.clone();
    understated.stages[0].operators.truncate(1);
    assert_says(owner.run(&mut channel, &understated), "does not do what it declares");

    let (context, outside) = (SessionContext::new(), world.inputs.path().join("written.csv"));
    wait(context.register_csv("file", world.file("on-the-server.csv", "a\n1\n"), CsvReadOptions::new())).unwrap();
    for (sql, words) in [
        ("SELECT * FROM file".to_owned(), "reads something other than the segments"),
        (format!("COPY (SELECT 1) TO '{}'", outside.display()), "not provided for file format"),
        ("CREATE VIEW v AS SELECT 1".to_owned(), "only queries that read can be run"),
    ] {
        let logical = wait(context.state().create_logical_plan(&sql)).unwrap();
        let body = [&[1], &datafusion_proto::bytes::logical_plan_to_bytes(&logical).unwrap()[..]].concat();
        let place = Place::Site { name: "remote".into(), protection: Protection::Enclave };
        let plan = Plan { parameters: vec![], stages: vec![Stage { place, inputs: vec![], operators: vec![], body }] };
        assert_says(owner.run(&mut channel, &plan), words);
    }
    assert!(!outside.exists());
}

#[test]
fn a_stage_that_is_placed_elsewhere_is_not_run_unchecked() {
    let world = World::oblivious();
    let owner = Owner::new(&world);
    let run = |stage: Stage| owner.run(&mut owner.connect(), &Plan { parameters: vec![], stages: vec![stage] });
    let honest =
        wait(world.engine.site_stages("SELECT a FROM t", &Default::default(), Default::default())).unwrap().0.remove(0);
    run(honest.clone()).unwrap();
    assert_says(run(Stage { place: Place::Local, inputs: vec![], operators: vec![], ..honest }), "one stage at a time");
}

#[test]
#[cfg(target_os = "linux")]
fn queries_larger_than_the_memory_limit_finish_through_sealed_spills() {
    let world = World::new();
    let worker = world.site("small", &["--memory-limit", "24M", "--threads", "2"]);
    let rows = 200_000;
    world
        .load(
            "small",
            "t",
            numbers("id,note", (0..rows).map(|id| format!("{id},secret {:0>150}", id * 7919 % rows))),
            LOW,
        )
        .unwrap();
    let is_readable = |spill: &Vec<u8>| String::from_utf8_lossy(spill).contains("secret");
    let scratch = world.inputs.path().join("scratch");
    let unsealed =
        world.export(&world.run("SELECT note FROM t WHERE id < 10", &[]).unwrap(), hadal_api::ExportFormat::Arrow);
    let mut planted = std::fs::create_dir(&scratch).and_then(|()| tempfile::tempfile_in(&scratch)).unwrap();
    planted.write_all(&unsealed).unwrap();
    let found = crate::secrecy::scratch_files("self", world.inputs.path());
    assert!(found.iter().any(is_readable), "the search finds rows that are spilled in the clear");

    for (sql, expected) in [
        ("SELECT COUNT(*) FROM (SELECT note, COUNT(*) AS n FROM t GROUP BY note) WHERE n = 1", "200000"),
        ("SELECT SUM(place) FROM (SELECT ROW_NUMBER() OVER (ORDER BY note) AS place FROM t)", "20000100000"),
        (
            "SELECT COUNT(*), MAX(LENGTH(a.note || b.note)) FROM t a JOIN t b ON a.note = b.note WHERE a.id <= b.id",
            "200000 314",
        ),
        (
            "SELECT COUNT(*) FROM t a JOIN (SELECT note FROM t UNION ALL SELECT note FROM t) b ON a.note = b.note",
            "400000",
        ),
        (
            "SELECT MAX(place) FROM (SELECT RANK() OVER (ORDER BY note) AS place FROM (SELECT note FROM t UNION ALL SELECT note FROM t))",
            "399999",
        ),
        ("SELECT COUNT(DISTINCT note), COUNT(DISTINCT id % 7), MAX(id) FROM t", "200000 7 199999"),
        ("SELECT COUNT(*) FROM t WHERE note NOT IN (SELECT note FROM t WHERE id >= 10)", "10"),
    ] {
        let spilled = std::thread::scope(|scope| {
            let (running, mut spilled) = (scope.spawn(|| assert_eq!(world.answer(sql).unwrap(), expected)), 0);
            while !running.is_finished() && spilled < 1 << 20 {
                for spill in crate::secrecy::scratch_files(&worker.child.id().to_string(), &worker.data) {
                    assert!(!is_readable(&spill));
                    spilled += spill.len();
                }
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
            spilled
        });
        assert!(spilled > 0, "{sql} did not spill");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn many_queries_run_at_once_and_a_cancelled_one_stops_at_the_worker() {
    let world = World::new();
    let mut worker = world.site("remote", &[]);
    world.load("remote", "t", numbers("a", (1..=20_000).map(|a| a.to_string())), LOW).unwrap();
    let endless = "SELECT SUM(x.a + y.a + z.a) FROM t x, t y, t z";
    let start = |sql: &str| wait(world.engine.start_query(sql.into(), Default::default())).unwrap();
    let run = start(endless);
    std::thread::scope(|scope| {
        for limit in 1..=8 {
            let world = &world;
            scope.spawn(move || {
                assert_eq!(
                    world.answer(&format!("SELECT COUNT(*) FROM t WHERE a <= {limit}")).unwrap(),
                    limit.to_string()
                )
            });
        }
    });
    assert_eq!(wait(world.engine.run_status(run.clone(), 0)).unwrap().state, RunState::Running);
    wait(world.engine.cancel_run(run.clone())).unwrap();
    assert_says(wait(world.engine.finish_run(&run)), "cancelled");
    let ticks = || {
        std::fs::read_to_string(format!("/proc/{}/stat", worker.child.id()))
            .unwrap()
            .split(' ')
            .nth(13)
            .unwrap()
            .to_owned()
    };
    eventually("the worker is idle", || {
        let before = ticks();
        std::thread::sleep(std::time::Duration::from_millis(500));
        before == ticks()
    });

    assert!(Command::new("sh").args(["-c", &format!("kill -TERM {}", worker.child.id())]).status().unwrap().success());
    assert!(worker.child.wait().unwrap().success());
    assert_says(world.answer("SELECT a FROM t"), "Site remote: cannot reach its worker");
}

#[test]
fn a_site_that_lies_or_dies_in_mid_answer_is_named() {
    let world = World::new();
    let _worker = world.site("remote", &[]);
    world.load("remote", "t", "a\n1\n", "").unwrap();
    let answer_with = |sql: &str, kept: usize, ends: bool| {
        let batch = wait(wait(SessionContext::new().sql(sql)).unwrap().collect()).unwrap().remove(0);
        let mut stream = BatchEncoder::new(&batch.schema()).unwrap().encode(&batch).unwrap();
        stream.truncate(kept);
        let (identity, listener) = (Identity::generate(), wait(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap());
        world.add_site(
            "remote",
            &format!("hadal://{}/{}", listener.local_addr().unwrap(), identity.public()),
            simulated(),
        );
        let acceptor = Acceptor::new(&identity).unwrap();
        RUNTIME.spawn(async move {
            let mut channel = acceptor
                .accept(listener.accept().await.unwrap().0, Greeting::own(None), |key| Some(Peer::Workspace(key)))
                .await
                .unwrap()
                .0;
            channel.receive::<Request>().await.unwrap();
            channel.send(&Reply::Evidence(Evidence::Simulated), &[]).await.unwrap();
            while !matches!(channel.receive().await.unwrap().0, Request::Run { .. }) {}
            channel.send(&Reply::Piece, &stream).await.unwrap();
            if ends {
                let _ = channel.send(&Reply::Done, &[]).await;
            }
        });
        world.answer("SELECT a FROM t")
    };
    assert_eq!(answer_with("SELECT 5", usize::MAX, true).unwrap(), "5", "a simulated site is believed");
    assert_says(
        answer_with("SELECT 'five'", usize::MAX, true),
        "Site remote: its answer is not what the query asks for",
    );
    assert_says(answer_with("SELECT 5", 150, true), "Site remote: its answer is not what the query asks for");
    assert_says(answer_with("SELECT 5", usize::MAX, false), "Site remote: its worker stopped answering");
}
