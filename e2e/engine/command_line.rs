//! `hadal` as a script runs it.

use std::process::{Command, Stdio};

use hadal_api::ImportMode::Append;

use crate::proxy::tap;
pub use crate::world::run;
use crate::world::*;

/// No other test here checks the answers of TPC-H, and the rest of these take a moment.
pub const SHORT_SUITES: &str = "tpch tpch-ciphertext tpch-oblivious ashe sort taxi mixed-join";
/// Too slow in a quick build, even at the least scale.
pub const LONG_SUITES: &str =
    "import appends paging builder sums secrecy federation network tpch-shares analysts pool advise tpcds growth";

#[test]
fn it_shares_a_workspace_with_the_app() {
    let world = World::new();
    world.load("local", "t", "a\n1\n", "").unwrap();
    let (status, output, errors) = run(world.hadal(&["import", &world.file("t.csv", "a\n2\n"), "--append"]));
    assert_eq!((status, output.as_str()), (0, ""));
    assert!(errors.contains("under the protection enclave") && errors.contains("simulated enclave"));
    assert_eq!(world.answer("SELECT SUM(a) FROM t").unwrap(), "3");
    world.change("local", "t", "a\n4\n", Append).unwrap();
    let sql = "-- a comment first\nSELECT SUM(a) AS Total FROM t WHERE a > $least;";
    assert_eq!(
        run(world.hadal(&["query", sql, "--param", "least=1", "--format", "csv"])),
        (0, "Total\r\n6\r\n".into(), String::new())
    );
    let explained: serde_json::Value =
        serde_json::from_str(&run(world.hadal(&["explain", "SELECT a FROM t", "--format", "json"])).1).unwrap();
    assert_eq!(explained["sites"][0]["keys"][0]["segments"], 3);
}

#[test]
fn a_warning_exits_0_a_failure_1_and_wrong_usage_2_with_nothing_on_the_output() {
    let world = World::new();
    for (arguments, status, words) in [
        (&["query", "SELECT 1 +"][..], 1, "Line 1, column 10"),
        (&["query", "SELECT $a"], 1, "--param a=VALUE"),
        (&["query", "SELECT 1", "--param", "a=1"], 1, "no parameter $a"),
        (&["query", "SELECT 1 / (value - 20000) FROM generate_series(1, 30000)"], 1, "Division by zero"),
        (&["import", "absent.csv"], 1, "absent.csv"),
        (&["import", &world.file("t.csv", "a\n"), "--site", "nowhere"], 1, "no site nowhere"),
        (&["import", &world.file("t.csv", "a\n"), "--protection", "shares"], 0, "A trial that protects nothing"),
        (&["site", "add", "s", "localhost:1"], 1, "not a worker's URL"),
        (&["init"], 1, "already a workspace"),
        (&["query"], 2, "required"),
        (&["query", "--frmat"], 2, "--frmat"),
        (&["import", "a.csv", "--append", "--replace"], 2, "--replace"),
    ] {
        let (found, output, errors) = run(world.hadal(arguments));
        assert!(found == status && output.is_empty() && errors.contains(words), "{arguments:?} gave {found}: {errors}");
    }
    let mut unasked = world.hadal(&["tables"]);
    unasked.env_remove("HADAL_PASSPHRASE");
    assert!(matches!(run(unasked), (1, _, errors) if errors.contains("Set HADAL_PASSPHRASE")));
}

#[test]
fn a_killed_import_lands_whole_or_not_at_all() {
    let world = World::new();
    let worker = world.site("remote", &[]);
    let (url, [sent, _]) = tap(&worker.url);
    world.add_site("remote", &url, simulated());
    // Two segments.
    let (rows, sent_bytes) = (300_000, || sent.lock().unwrap().len());
    let file = world.file("t.csv", numbers("a", (0..rows).map(|_| "1".into())));
    assert_eq!(run(world.hadal(&["import", &file, "--site", "remote"])).0, 0);
    let (whole, mut copies) = (sent_bytes(), 1);
    for share in [0.3, 0.95, 0.9995] {
        sent.lock().unwrap().clear();
        let mut import = world.hadal(&["import", &file, "--append"]).stderr(Stdio::null()).spawn().unwrap();
        eventually("enough is sent", || sent_bytes() as f64 > whole as f64 * share);
        import.kill().unwrap();
        import.wait().unwrap();
        let total: usize = world.answer("SELECT SUM(a) FROM t").unwrap().parse().unwrap();
        assert!([copies * rows, (copies + 1) * rows].contains(&total));
        copies = total / rows;
    }
    assert_eq!(world.change("remote", "t", "a\n1\n", Append).unwrap().total_rows as usize, copies * rows + 1);
}

#[test]
#[cfg(target_os = "linux")]
fn the_local_worker_exits_when_its_engine_is_killed() {
    let world = World::new();
    assert_eq!(
        run(world.hadal(&["import", &world.file("t.csv", numbers("a", (0..20_000).map(|a| a.to_string())))])).0,
        0
    );
    let data = world.folder().join("local").display().to_string();
    let workers = || {
        let commands = std::fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .flat_map(|process| std::fs::read_to_string(process.path().join("cmdline")));
        commands.filter(|command| command.contains(&data)).count()
    };
    eventually("the import's worker has gone", || workers() == 0);
    let mut query = world.hadal(&["query", "SELECT SUM(x.a + y.a + z.a) FROM t x, t y, t z"]).spawn().unwrap();
    eventually("a worker starts", || workers() == 1);
    query.kill().unwrap();
    query.wait().unwrap();
    eventually("the worker exits", || workers() == 0);
}

#[test]
fn a_worker_takes_its_settings_from_a_file_as_under_gramine() {
    let world = World::new();
    let shipped = include_str!("../../enclave/worker/gramine/worker.toml");
    let settings = shipped.replace("0.0.0.0:7433", "127.0.0.1:0").replace("localhost:8081", "127.0.0.1:1");
    let settings = settings.replace("allow = []", &format!("allow = [{:?}]\nsimulate = true", world.identity()));
    std::fs::create_dir(world.inputs.path().join("config")).unwrap();
    world.file("config/ca.pem", pem::encode(&pem::Pem::new("CERTIFICATE", crate::test_platform::Platform::new().root)));
    let mut command = Command::new(program("hadal-worker"));
    command.args(["--config", &world.file("config/worker.toml", settings)]).current_dir(world.inputs.path());
    let worker = WorkerProcess::of(command, world.inputs.path().join("data"));
    world.add_site("configured", &worker.url, simulated());
    assert_eq!(world.load("configured", "t", "a\n1\n", "").unwrap().rows, 1);
}

#[test]
fn the_demo_runs() {
    // With no worker beside it, as `cargo install` leaves it.
    let folder = tempfile::tempdir_in(program("hadal").parent().unwrap()).unwrap();
    std::fs::hard_link(program("hadal"), folder.path().join("hadal")).unwrap();
    let mut alone = Command::new(folder.path().join("hadal"));
    alone.arg("demo").stdin(Stdio::null());
    let (status, output, errors) = run(alone);
    assert!(status == 0 && output.contains("Pneumonia") && output.contains("simulated enclave"), "{errors}");
}

fn bench(suites: &str) {
    let arguments = ["bench", "--scale", "0.01", "--runs", "1"].into_iter().chain(suites.split(' '));
    let (status, output, errors) = run(World::absent().hadal(&Vec::from_iter(arguments)));
    assert!(status == 0 && output.contains("Every answer was checked"), "{errors}");
}

#[test]
fn the_benchmarks_run_and_check_their_answers() {
    bench(SHORT_SUITES);
}

#[test]
#[ignore = "takes many minutes, and needs DuckDB with its tpcds extension"]
fn the_long_benchmarks_do_too() {
    bench(LONG_SUITES);
}
