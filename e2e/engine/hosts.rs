//! A pool on three hosts and a bucket. The test runs itself again in a network namespace, whose bridge joins the hosts.

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use futures::TryStreamExt;
use hadal_api::ImportMode::Create;
use object_store::{ObjectStore, ObjectStoreExt};

use crate::proxy::splice;
use crate::seaweed::Seaweed;
use crate::world::*;

const NAME: &str = "hosts::three_hosts_answer_tpch_through_a_death_and_name_a_partition";
const INSIDE: &str = "HADAL_INSIDE_NAMESPACE";
const HUB: &str = "10.77.0.1";
const SCALE: f64 = 0.01;
/// Values, a table's name and a column's.
const SECRETS: [&str; 6] =
    ["Customer#0000", "Supplier#0000", "DELIVER IN PERSON", "SAUDI ARABIA", "lineitem", "l_shipdate"];

fn shell(script: &str) {
    assert!(Command::new("sh").args(["-ec", script]).status().unwrap().success(), "{script}");
}

fn shown(bytes: &[u8]) -> Vec<&'static str> {
    let text = String::from_utf8_lossy(bytes);
    SECRETS.into_iter().filter(|secret| text.contains(secret)).collect()
}

/// The bucket listens on the hub's loopback, which the hosts cannot reach.
fn forward(address: String) -> String {
    let listener = TcpListener::bind((HUB, 0)).unwrap();
    let own = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        listener.incoming().flatten().for_each(|near| splice(near, TcpStream::connect(&address).unwrap()))
    });
    own
}

fn host(world: &World, number: usize, bucket: &str) -> WorkerProcess {
    let (data, address) = (world.root.path().join(format!("host-{number}")), format!("10.77.0.{}", 10 + number));
    let lines = format!(
        "listen = \"{address}:7433\"\ndata = {data:?}\nsimulate = true\npool_rows = 1000\nallow = [{:?}]",
        world.identity()
    );
    let config = world.file(&format!("host-{number}.toml"), format!("{lines}\n{bucket}"));
    let (port, hub) = (format!("port{number}"), std::process::id());
    let script = format!(
        "ip link add name own type veth peer name {port} netns {hub}
        nsenter --net=/proc/{hub}/ns/net ip link set {port} master hub up
        ip address add {address}/24 dev own
        ip link set own up
        exec \"$0\" --config \"$1\""
    );
    let mut command = Command::new("unshare");
    command.args(["--net", "sh", "-ec", &script]).arg(program("hadal-worker")).arg(config);
    WorkerProcess::of(command, data)
}

#[test]
#[ignore = "`npm run test:hosts` runs it"]
fn three_hosts_answer_tpch_through_a_death_and_name_a_partition() {
    if env::var_os(INSIDE).is_none() {
        let mut again = Command::new("unshare");
        again.args(["--user", "--map-root-user", "--net"]).arg(env::current_exe().unwrap());
        return assert!(
            again.args([NAME, "--exact", "--ignored", "--nocapture"]).env(INSIDE, "1").status().unwrap().success()
        );
    }
    shell(&format!(
        "ip link set lo up; ip link add name hub type bridge; ip address add {HUB}/24 dev hub; ip link set hub up"
    ));
    let (server, world, single) = (Seaweed::start().expect("it needs SeaweedFS"), World::new(), World::new());
    let capture = world.inputs.path().join("capture");
    let mut capturing = Command::new("dumpcap");
    capturing.args(["-q", "-i", "hub", "-B", "256", "-w"]).arg(&capture).stderr(Stdio::piped());
    let mut capturing = capturing.spawn().unwrap();
    let mut said = BufReader::new(capturing.stderr.take().unwrap()).lines().map_while(Result::ok);
    assert!(said.any(|line| line.starts_with("File:")));

    let bucket = server.section("pool").replace(&server.endpoint, &forward(server.endpoint.clone()));
    let mut hosts = Vec::from_iter((0..3).map(|number| host(&world, number, &bucket)));
    world.add_pool("pool", hosts.iter().map(|host| host.url.clone()));
    let files = hadal_bench::tpch_files(single.inputs.path(), SCALE).unwrap();
    for (world, site) in [(&world, "pool"), (&single, "local")] {
        let request = |file: &std::path::PathBuf| {
            world.request(file.file_stem().unwrap().to_str().unwrap(), fs::read(file).unwrap(), LOW, Create)
        };
        world.import(site, files.iter().map(request).collect()).unwrap();
    }
    let queries = hadal_bench::tpch_queries(SCALE);
    let check = |sql: &str| {
        let run = world.run(sql, &[]).unwrap();
        assert_eq!(decode(&world.export(&run, hadal_api::ExportFormat::Arrow)), single.rows(sql).unwrap(), "{sql}");
        wait(world.engine.run_status(run, 0)).unwrap()
    };
    let divided = queries.iter().filter(|(_, sql)| check(sql).workers.len() == 3).count();
    assert_eq!(divided, queries.len());

    // Isolated ports reach the hub, and not each other.
    let isolate =
        |state: &str| shell(&format!("for port in port0 port1; do bridge link set dev $port isolated {state}; done"));
    isolate("on");
    assert_says(world.answer(&queries[0].1), "Check the network between them");
    isolate("off");

    // The lead is killed once it has begun to exchange rows.
    let (lead, slow) = (hosts.remove(0), &queries[17].1);
    let counted = || {
        fs::read_to_string(format!("/proc/{}/net/tcp", hosts[0].child.id()))
            .unwrap()
            .matches(" 0A004D0A:1D09 01 ")
            .count()
    };
    eventually("the last query's links end", || counted() == 0);
    let status = thread::scope(|scope| {
        let running = scope.spawn(|| check(slow));
        eventually("a helper links to the lead", || counted() > 0);
        drop(lead);
        running.join().unwrap()
    });
    assert_eq!((status.attempt, &status.absent[..]), (1, &["10.77.0.10:7433".to_owned()][..]));
    assert!(queries.iter().all(|(_, sql)| check(sql).workers.len() == 2));

    let objects: Vec<_> = wait(server.bucket.list(None).try_collect()).unwrap();
    let stored = objects
        .iter()
        .flat_map(|object| wait(async { server.bucket.get(&object.location).await?.bytes().await }).unwrap());
    let stored = Vec::from_iter(stored);
    assert!(stored.len() > 1 << 20 && shown(&stored).is_empty());
    // The control: one host says a secret to another in the clear, after all the rest.
    let planted = "a planted leak";
    let host_1 = hosts[0].child.id();
    shell(&format!("nsenter --net=/proc/{host_1}/ns/net bash -c 'printf \"{planted}\" > /dev/tcp/10.77.0.12/7433'"));
    let captured = || fs::read(&capture).unwrap();
    eventually("the capture shows the planted leak", || String::from_utf8_lossy(&captured()).contains(planted));
    capturing.kill().and_then(|()| capturing.wait()).unwrap();
    assert_eq!(shown(&captured()), [""; 0]);
    assert_eq!(shown(&Vec::from_iter(files.iter().flat_map(|file| fs::read(file).unwrap()))).len(), SECRETS.len() - 1);
}
