//! The commands of the guides in `docs`, as they stand there.

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use hadal_client::{Exit, Restrictions};
use hadal_crypto::Identity;

use crate::seaweed::{SECRET_KEY, Seaweed};
use crate::world::*;

/// Begins a block that needs a real server, root or a tool that the tests lack.
const MARK: &str = "# Needs ";
const STAND_INS: &str = include_str!("stand_ins.sh");

/// Each block that is not a guide's shell commands: its page, its language, and what reads it or why nothing does.
const OTHER_BLOCKS: [(&str, &str, &str); 9] = [
    ("README.md", "sh", "these commands start the tests"),
    ("architecture.md", "", "the code map"),
    ("command-line.md", "toml", "the_example_of_a_policy_file_is_read_as_it_stands"),
    ("networks.md", "rust", "an excerpt"),
    ("operations.md", "json", "a line of output"),
    ("operations.md", "toml", "the_files_of_the_operations_guide_are_read_as_they_stand"),
    ("operations.md", "toml", "the_files_of_the_operations_guide_are_read_as_they_stand"),
    ("operations.md", "toml", "bucket_example"),
    ("tables.md", "python", "the_example_in_python_reads_a_segment"),
];

/// What the manual's pages take for granted. `worker` starts one, and prints its URL.
const SETTING: &str = r#"
trap 'kill $(cat workers)' EXIT
worker() {
  local data=$(mktemp -d site-XXXX)
  command hadal-worker --listen 127.0.0.1:0 --data $data --allow $identity "$@" > $data.url 2>&1 & echo $! >> workers
  until grep -m 1 ^hadal:// $data.url; do kill -0 $!; sleep 0.1; done
}
hadal-worker() {
  local url=$(mktemp url-XXXX)
  command hadal-worker "$@" > $url & echo $! >> workers
  until [ -s $url ]; do kill -0 $!; sleep 0.1; done
}
hadal init
identity=$(hadal identity)
worker > /dev/null
printf 'patient_id,ward,cost\n4711,A,10.50\n4712,B,20.25\n' | tee patients.csv > visits.csv
printf 'default_sensitivity = "low"\ntables.visits.columns.ward.values = ["A", "B"]\n' | tee visits.toml > policy.toml
echo 'SELECT ward, SUM(cost) FROM visits GROUP BY ward' | tee costs.sql > queries.sql
"#;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The README and each page of the manual, with its text.
pub fn pages() -> Vec<(PathBuf, String)> {
    let root = repository();
    let files = files_in(&root.join("docs")).into_iter().chain([root.join("README.md")]);
    let pages = files.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Each with its language.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

fn blocks_in<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    blocks(page).filter(|(own, _)| *own == language).map(|(_, block)| block).collect()
}

fn is_marked(block: &str) -> bool {
    block.trim_start().starts_with(MARK)
}

/// Those that have the mark, each with the name that `stand_ins.sh` calls it by.
fn marked_blocks() -> Vec<(String, String)> {
    let named = |(path, page): &(PathBuf, String)| {
        let marked = blocks_in(page, "sh").into_iter().filter(|block| is_marked(block));
        let name = |number| format!("{}_{number}", path.file_stem().unwrap().display());
        Vec::from_iter((1..).map(name).zip(marked.map(str::to_owned)))
    };
    pages().iter().flat_map(named).collect()
}

pub fn commands_in(page: &str) -> String {
    blocks_in(page, "sh").into_iter().filter(|block| !is_marked(block)).collect()
}

fn filled(text: &str, fillings: &[(&str, impl AsRef<str>)]) -> String {
    fillings.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to.as_ref()))
}

/// The operations guide's section for a bucket, pointed at this server and the prefix `hadal`.
pub fn bucket_example(server: &Seaweed) -> String {
    let fillings = [
        ("clinic-tables", "tables".to_owned()),
        ("https://s3.example.org", format!("http://{}", server.endpoint)),
        ("access_key_id = \"...\"", "access_key_id = \"tester\"".to_owned()),
        ("\"...\"", format!("{SECRET_KEY:?}")),
    ];
    let section = filled(blocks_in(include_str!("../../docs/operations.md"), "toml")[1], &fillings);
    assert!(section.contains(&server.endpoint), "it would reach for another server: {section}");
    section
}

fn follow(guide: &str) -> tempfile::TempDir {
    run(commands_in(guide))
}

/// Runs a page's examples after `before`, with each of its placeholders filled in.
fn try_examples(page: &str, before: &str, fillings: &[(&str, &str)]) {
    let usual = [
        ("URL", "\"$(worker)\""),
        ("IDENTITY", "$identity"),
        ("/srv/hadal", "data"),
        ("--measurement HEX", "--allow-simulated"),
    ];
    let commands = filled(&filled(&commands_in(page), fillings), &usual);
    assert!(commands.contains("hadal "));
    run_in_setting(&format!("{before}\n{commands}"));
}

pub fn run_in_setting(script: &str) {
    run(format!("{SETTING}{script}"));
}

/// Returns the folder that it ran in.
fn run(mut script: String) -> tempfile::TempDir {
    for port in ["0.0.0.0:7400", "0.0.0.0:7411", "0.0.0.0:7433", "0.0.0.0:7434", "0.0.0.0:7435"] {
        script = script.replace(port, &TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string());
    }
    // The guides look for a worker's URL once a second.
    let script = script.replace("sleep 1;", "sleep 0.1;");
    let (world, folder) = (World::absent(), tempfile::tempdir().unwrap());
    let path = format!("{}:{}", program("hadal").parent().unwrap().display(), std::env::var("PATH").unwrap());
    let output = Command::new("bash")
        .args(["-euc", &format!("trap 'for job in $(jobs -p); do kill $job; done' EXIT\n{script}")])
        .current_dir(folder.path())
        .envs([
            ("PATH", &*path),
            ("HADAL_PASSPHRASE", PASSPHRASE),
            ("HADAL_WORKSPACE", world.folder().to_str().unwrap()),
        ])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    folder
}

#[test]
fn the_collaboration_guide_leads_from_cards_to_answers() {
    let folder = follow(include_str!("../../docs/collaborations.md"));
    let [wards, cost] = ["wards.csv", "cost.csv"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    assert!(wards.lines().eq(["ward,visits", "maternity,24"]) && cost.lines().eq(["cost", "43.85"]), "{wards} {cost}");
}

#[test]
fn the_network_guide_leads_from_cards_to_a_figure() {
    let folder = follow(include_str!("../../docs/networks.md"));
    let [figure, what_if] =
        ["figure.csv", "what-if.txt"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    assert!(
        figure.lines().next() == Some("shortfall,shortfall ±") && what_if.starts_with("shortfall: 80000000000,"),
        "{figure} {what_if}"
    );
}

#[test]
fn the_deployment_guide_leads_from_an_ordinary_server_to_an_enclave_with_the_same_report() {
    let folder = follow(include_str!("../../docs/deployment.md"));
    let [before, after] = ["before.csv", "after.csv"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    assert!(before == after && after.contains("north,170"), "{before} {after}");
    assert!(
        segments_in(&folder.path().join("ordinary")).is_empty()
            && !segments_in(&folder.path().join("tables")).is_empty()
    );
}

#[test]
fn the_examples_of_a_tables_life_and_of_the_workspace_run() {
    let colleague =
        "export HADAL_WORKSPACE=colleague; hadal init; colleague=$(hadal identity); export HADAL_WORKSPACE=$own";
    let before = format!(
        "own=$HADAL_WORKSPACE; {colleague}
        hadal site add vault \"$(worker --simulate --allow $colleague)\" --allow-simulated
        hadal import patients.csv visits.csv"
    );
    let fillings = [
        ("--cascade", "--cascade --yes"),
        ("IDENTITY", "$colleague"),
        ("hadal share accept", "HADAL_WORKSPACE=colleague hadal share accept --allow-simulated"),
    ];
    try_examples(
        concat!(include_str!("../../docs/tables.md"), include_str!("../../docs/workspace.md")),
        &before,
        &fillings,
    );
}

#[test]
fn the_examples_of_each_protection_run() {
    // The proof has tests of its own, and takes long. Here it goes as far as starting valgrind.
    let before =
        r#"without_valgrind() { if PATH=${PATH%%:*} "$@" 2> said; then exit 1; fi; grep 'needs valgrind' said; }"#;
    let oblivious = concat!(include_str!("../../docs/oblivious.md"), include_str!("../../docs/command-line.md"));
    try_examples(oblivious, before, &[("hadal audit", "without_valgrind hadal audit")]);
    try_examples(include_str!("../../docs/ciphertext.md"), "", &[("helper URL", "helper \"$(worker --simulate)\"")]);
    try_examples(include_str!("../../docs/shares.md"), "", &[]);
    try_examples(
        include_str!("../../docs/pools.md"),
        "mkdir shared",
        &[(" URL", " \"$(worker --simulate --shared-folder shared)\"")],
    );
}

#[test]
fn the_examples_of_reports_and_of_pinning_an_enclave_run() {
    let before = r#"
        hadal import visits.csv
        cat > weekly.toml <<'END'
format = 1
name = "Weekly"
parameters = [{ name = "period", kind = "dateRange" }]
cards = [{ place = [0, 0, 6, 4], content = { kind = "query", saved = "days" } }]
queries = [{ name = "days", query = { kind = "sql", sql = "SELECT COUNT(*) FROM visits WHERE $period_from < $period_to" } }]
END
        hadal report import weekly.toml
        touch viewer.js; export HADAL_VIEWER=viewer.js"#;
    let registers = format!("tdx{}", format!(":{:096}", 0).repeat(5));
    let fillings = [
        ("0 7 * * 1", ""),
        ("/srv/reports/", ""),
        ("hadal://HOST:7433/FINGERPRINT", "\"$(worker --simulate)\""),
        ("clinic URL", "domain URL"),
        ("tdx:MRTD:RTMR0:RTMR1:RTMR2:RTMR3", &registers),
    ];
    try_examples(concat!(include_str!("../../docs/reports.md"), include_str!("../../docs/sgx.md")), before, &fillings);
}

#[test]
fn the_files_of_the_operations_guide_are_read_as_they_stand() {
    let page = include_str!("../../docs/operations.md");
    assert_eq!(commands_in(page), "", "each of its commands needs a real server");
    let [settings, _bucket, restrictions] = blocks_in(page, "toml")[..] else { panic!("it has another example") };
    let (folder, [own, other]) = (tempfile::tempdir().unwrap(), [(); 2].map(|()| Identity::generate().public()));
    let data = folder.path().join("data");
    let fillings = [
        ("IDENTITY", own.to_string()),
        ("ANOTHER", other.to_string()),
        ("FINGERPRINT", other.to_string()),
        ("HEX", "ab".repeat(32)),
        ("\"/var/lib/hadal\"", format!("{data:?}")),
        ("0.0.0.0:7433", "127.0.0.1:0".to_owned()),
        ("127.0.0.1:9433", "127.0.0.1:0".to_owned()),
    ];
    let [settings, restrictions] =
        [("worker.toml", settings), ("restrictions.toml", restrictions)].map(|(name, text)| {
            let file = folder.path().join(name);
            fs::write(&file, filled(text, &fillings)).unwrap();
            file
        });
    assert!(Restrictions::read(&[restrictions]).unwrap().check_exit(Exit::Rows).is_err());
    let mut worker = Command::new(program("hadal-worker"));
    worker.arg("--config").arg(settings);
    assert!(WorkerProcess::of(worker, data).url.starts_with("hadal://127.0.0.1:"));
}

#[test]
fn the_example_of_a_policy_file_is_read_as_it_stands() {
    let (world, policy) = (World::new(), blocks_in(include_str!("../../docs/command-line.md"), "toml")[0]);
    let load =
        |cost| world.load("local", "visits", format!("visit_id,patient_id,cost,status\n1,7,{cost},open\n"), policy);
    assert_says(load(50_001), "outside the range");
    assert_eq!(load(50_000).unwrap().rows, 1);
}

#[test]
fn the_example_in_python_reads_a_segment() {
    let example = blocks_in(include_str!("../../docs/tables.md"), "python")[0];
    let folder = run(format!(
        r#"hadal init
printf 'ward\nnorth\n' > visits.csv
echo '{LOW}' > policy.toml
hadal import visits.csv --policy policy.toml
hadal export visits --keys --output keys.json
"$HADAL_PYTHON" - > wards <<'END'
import json, os
import pyarrow.parquet as pq
from pyarrow.parquet.encryption import create_decryption_properties
keys, site_folder = json.load(open("keys.json")), os.environ["HADAL_WORKSPACE"] + "/local"
{example}print(rows.column(0)[0])
END"#
    ));
    assert_eq!(fs::read_to_string(folder.path().join("wards")).unwrap(), "north\n");
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn the_commands_that_need_a_real_server_run_with_stand_ins() {
    let functions = String::from_iter(marked_blocks().iter().map(|(name, block)| format!("{name}() {{\n{block}}}\n")));
    run(format!("repository={:?}\n{functions}{STAND_INS}", repository()));
}

#[test]
fn every_block_is_run_here_or_listed_with_its_reason() {
    let mut others = Vec::new();
    for (path, page) in pages() {
        let name = path.file_name().unwrap().display().to_string();
        let is_followed = include_str!("guide.rs").contains(&format!("docs/{name}\")"));
        let unrun = blocks(&page).filter(|(language, block)| *language != "sh" || !(is_followed || is_marked(block)));
        others.extend(unrun.map(|(language, _)| format!("{name} {language}")));
    }
    others.sort();
    assert_eq!(others, OTHER_BLOCKS.map(|(name, language, _)| format!("{name} {language}")));
    for (name, block) in marked_blocks() {
        assert!(STAND_INS.contains(&name), "stand_ins.sh does not run {name}:\n{block}");
    }
}
