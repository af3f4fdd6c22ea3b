//! A throwaway workspace, and workers for it.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, LazyLock};

use datafusion::arrow::ipc::reader::StreamReader;
use hadal_api::*;
use hadal_attest::Verifier;
use hadal_client::Setup;
use tempfile::TempDir;

pub const PASSPHRASE: &str = "correct horse battery";
pub const LOW: &str = "default_sensitivity = \"low\"";

pub static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| threads(2).unwrap());

pub fn wait<T>(work: impl Future<Output = T>) -> T {
    RUNTIME.block_on(work)
}

pub fn program(name: &str) -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().with_file_name(name)
}

pub fn setup() -> Setup {
    let worker_program = program("hadal-worker");
    Setup { worker_program, verifier: Verifier::intel(), protectors: PROTECTORS, restrictions: Vec::new() }
}

#[track_caller]
pub fn assert_says<T: std::fmt::Debug>(outcome: Result<T, impl ToString>, words: &str) {
    let message = outcome.map_err(|error| error.to_string()).expect_err(words);
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}

/// Every file below a folder, the largest first.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect();
    files.sort_by_cached_key(|file| std::cmp::Reverse(fs::metadata(file).map_or(0, |about| about.len())));
    files
}

pub fn segments_in(folder: &Path) -> Vec<PathBuf> {
    files_in(folder)
        .into_iter()
        .filter(|file| file.extension().is_some_and(|extension| extension == "parquet"))
        .collect()
}

pub fn numbers(header: &str, rows: impl Iterator<Item = String>) -> String {
    rows.fold(format!("{header}\n"), |text, row| text + &row + "\n")
}

pub struct World {
    pub engine: Arc<Engine>,
    /// All that the product writes.
    pub root: TempDir,
    pub inputs: TempDir,
    /// What imports ask for.
    pub protection: Option<hadal_plan::Protection>,
    pub planning: Option<hadal_plan::Planning>,
}

impl World {
    pub fn new() -> Self {
        Self::trusting(Verifier::intel())
    }

    pub fn trusting(verifier: Verifier) -> Self {
        let world = Self::without_workspace(verifier);
        hadal_workspace::Workspace::create_for_tests(&world.folder(), PASSPHRASE).unwrap();
        wait(world.engine.unlock(PASSPHRASE.into())).unwrap();
        world
    }

    /// Imports under `ciphertext`, for these queries.
    pub fn for_ciphertext(mut self, workload: &str) -> Self {
        self.protection = Some(hadal_plan::Protection::Ciphertext);
        self.planning =
            Some(hadal_plan::Planning { workload: Some(workload.into()), budget: Some(50.0), ..Default::default() });
        self
    }

    pub fn oblivious() -> Self {
        Self { protection: Some(hadal_plan::Protection::Oblivious), ..Self::new() }
    }

    pub fn in_shares() -> Self {
        Self { protection: Some(hadal_plan::Protection::Shares), ..Self::new() }
    }

    pub fn absent() -> Self {
        Self::without_workspace(Verifier::intel())
    }

    fn without_workspace(verifier: Verifier) -> Self {
        let root = TempDir::new().unwrap();
        let setup = Setup { verifier, restrictions: vec![root.path().join("restrictions.toml")], ..setup() };
        let engine = Engine::new(root.path().join("workspace"), setup);
        Self { engine, root, inputs: TempDir::new().unwrap(), protection: None, planning: None }
    }

    pub fn folder(&self) -> PathBuf {
        self.root.path().join("workspace")
    }

    /// Locks the workspace, and waits until its folder can be copied.
    pub fn close(&self) {
        wait(self.engine.lock()).unwrap();
        eventually("the catalog was closed", || !self.folder().join("catalog.sqlite-wal").exists());
    }

    pub fn identity(&self) -> String {
        wait(self.engine.status()).unwrap().identity.unwrap()
    }

    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.inputs.path().join(name);
        fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    pub fn request(&self, table: &str, content: impl AsRef<[u8]>, policy: &str, mode: ImportMode) -> TableImport {
        let policy_file = Some(PolicyText { name: "policy.toml".into(), text: policy.into() });
        let source = Source::Path { path: self.file(&format!("{table}.csv"), content) };
        TableImport {
            files: source.into(),
            table: table.into(),
            mode,
            key: None,
            policy: None,
            policy_file,
            planning: self.planning.clone(),
        }
    }

    pub fn import(&self, site: &str, tables: Vec<TableImport>) -> Result<Vec<ImportedTable>, Failure> {
        let job = wait(self.engine.start_import(tables, Some(site.into()), self.protection))?;
        let Outcome::Imported { tables } = wait(self.engine.finish_job(&job, drop))? else { panic!("not an import") };
        Ok(tables)
    }

    pub fn load(
        &self,
        site: &str,
        table: &str,
        content: impl AsRef<[u8]>,
        policy: &str,
    ) -> Result<ImportedTable, Failure> {
        Ok(self.import(site, vec![self.request(table, content, policy, ImportMode::Create)])?.remove(0))
    }

    pub fn change(&self, site: &str, table: &str, content: &str, mode: ImportMode) -> Result<ImportedTable, Failure> {
        Ok(self.import(site, vec![self.request(table, content, "", mode)])?.remove(0))
    }

    pub fn run(&self, sql: &str, parameters: &[(&str, &str)]) -> Result<String, Failure> {
        let parameters = parameters.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let run = wait(self.engine.start_query(sql.into(), parameters))?;
        wait(self.engine.finish_run(&run)).map(|_| run)
    }

    pub fn export(&self, run: &str, format: ExportFormat) -> Vec<u8> {
        wait(self.engine.export_run(run.into(), format, None)).unwrap()
    }

    pub fn rows(&self, sql: &str) -> Result<Vec<Vec<Option<String>>>, Failure> {
        Ok(decode(&self.export(&self.run(sql, &[])?, ExportFormat::Arrow)))
    }

    pub fn padded_rows(&self, sql: &str, padding: hadal_plan::Padding) -> Result<Vec<Vec<Option<String>>>, Failure> {
        let run = wait(self.engine.start_padded_query(sql.into(), Parameters::new(), padding))?;
        wait(self.engine.finish_run(&run))?;
        Ok(decode(&self.export(&run, ExportFormat::Arrow)))
    }

    /// The answer on one line: cells apart by spaces, rows by semicolons.
    pub fn answer(&self, sql: &str) -> Result<String, Failure> {
        self.rows(sql).map(spelled)
    }

    pub fn add_site(&self, name: &str, url: &str, policy: SitePolicy) {
        wait(self.engine.add_site(name.into(), vec![url.into()], policy, true)).unwrap();
    }

    pub fn add_trio(&self, name: &str, workers: &[WorkerProcess; 3]) {
        let urls = workers.iter().map(|worker| worker.url.clone()).collect();
        wait(self.engine.add_site(name.into(), urls, SitePolicy::default(), true)).unwrap();
    }

    /// Moves a table away and back, which gives it keys that the tables that it joins do not have.
    pub fn part_keys(&self, table: &str, home: &str) {
        let _away = self.ordinary_site("away");
        for site in ["away", home] {
            let rework = Rework { site: Some(site.into()), ..Rework::default() };
            self.finish(wait(self.engine.start_rework(table.into(), rework))).unwrap();
        }
    }

    /// Lets a simulated enclave, the site `reencryptor`, re-encrypt for a site.
    pub fn reencryptor_for(&self, site: &str) -> WorkerProcess {
        let reencryptor = self.site("reencryptor", &[]);
        wait(self.engine.set_reencryptor(site.into(), Some("reencryptor".into()))).unwrap();
        reencryptor
    }

    /// As if earlier runs had measured it.
    pub fn set_link_speed(&self, site: &str, bytes_a_second: f64) {
        let (mut profile, bytes) = (hadal_plan::Profile::default(), 1 << 30);
        profile.record(site, hadal_crypto::Digest([0; 32]), bytes, bytes as f64 / bytes_a_second, 1.0);
        wait(self.engine.lock()).unwrap();
        let workspace = hadal_workspace::Workspace::unlock(&self.folder(), PASSPHRASE).unwrap();
        workspace.write(|catalog| catalog.put(&profile)).unwrap();
        wait(self.engine.unlock(PASSPHRASE.into())).unwrap();
    }

    /// A worker that is no enclave, added as the site of that name.
    pub fn ordinary_site(&self, name: &str) -> WorkerProcess {
        let worker = WorkerProcess::start(self.root.path().join(name), &["--allow", &self.identity()], "");
        self.add_site(name, &worker.url, SitePolicy::default());
        worker
    }

    /// A simulated worker, added as the site of that name.
    pub fn site(&self, name: &str, flags: &[&str]) -> WorkerProcess {
        let worker = WorkerProcess::start(
            self.root.path().join(name),
            &[&["--simulate", "--allow", &self.identity()], flags].concat(),
            "",
        );
        self.add_site(name, &worker.url, simulated());
        worker
    }

    /// Simulated workers on a shared folder, added as the pool of that name. They divide even the smallest table.
    pub fn pool(&self, name: &str, count: usize) -> Vec<WorkerProcess> {
        let workers = Vec::from_iter((0..count).map(|number| self.pool_worker(name, number, &[])));
        self.add_pool(name, workers.iter().map(|worker| worker.url.clone()));
        workers
    }

    pub fn pool_worker(&self, pool: &str, number: usize, flags: &[&str]) -> WorkerProcess {
        let (shared, identity) = (self.root.path().join(pool).display().to_string(), self.identity());
        fs::create_dir_all(&shared).unwrap();
        let usual = ["--simulate", "--pool-rows", "1", "--shared-folder", &shared, "--allow", &identity];
        WorkerProcess::start(self.root.path().join(format!("{pool}-{number}")), &[&usual, flags].concat(), "")
    }

    pub fn add_pool(&self, name: &str, urls: impl IntoIterator<Item = String>) {
        wait(self.engine.add_pool(name.into(), urls.into_iter().collect(), simulated(), true)).unwrap();
    }

    /// A simulated worker with a configuration file, added as the site of that name.
    pub fn configured_site(&self, name: &str, lines: &str) -> WorkerProcess {
        let lines = format!("simulate = true\nallow = [{:?}]\n{lines}", self.identity());
        let worker = WorkerProcess::configured(self.root.path().join(name), &lines);
        self.add_site(name, &worker.url, simulated());
        worker
    }

    /// What `hadal site check` ends with.
    pub fn last_finding(&self, site: &str) -> String {
        wait(self.engine.check_site(site.into()))
            .unwrap()
            .pop()
            .unwrap()
            .to_string()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn hadal(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(program("hadal"));
        command
            .args(arguments)
            .env("HADAL_WORKSPACE", self.folder())
            .env("HADAL_PASSPHRASE", PASSPHRASE)
            .stdin(Stdio::null());
        command
    }
}

/// The exit status, the output and the errors.
pub fn run(mut command: Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

/// On a thread of the runtime, whose stack is large enough for planning.
pub fn planning<F: Future<Output: Send + 'static> + Send + 'static>(
    world: &World,
    work: impl FnOnce(Arc<Engine>) -> F,
) -> F::Output {
    wait(RUNTIME.spawn(work(world.engine.clone()))).unwrap()
}

pub fn simulated() -> SitePolicy {
    SitePolicy { allow_simulated: true, ..Default::default() }
}

pub fn decode(stream: &[u8]) -> Vec<Vec<Option<String>>> {
    StreamReader::try_new(stream, None)
        .unwrap()
        .flat_map(|batch| hadal_import::cells_as_text(&batch.unwrap()).unwrap())
        .collect()
}

pub fn spelled(rows: Vec<Vec<Option<String>>>) -> String {
    let row = |row: Vec<Option<String>>| {
        row.into_iter().map(|cell| cell.unwrap_or("NULL".into())).collect::<Vec<_>>().join(" ")
    };
    rows.into_iter().map(row).collect::<Vec<_>>().join("; ")
}

pub struct WorkerProcess {
    pub child: Child,
    pub url: String,
    pub data: PathBuf,
}

impl WorkerProcess {
    /// `prelude` runs first, in the shell that becomes the worker.
    pub fn start(data: PathBuf, flags: &[&str], prelude: &str) -> Self {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{prelude}\nexec \"$@\""), "sh"]).arg(program("hadal-worker"));
        command.args(["--listen", "127.0.0.1:0", "--data"]).arg(&data).args(flags);
        Self::of(command, data)
    }

    /// With a configuration file, which has these lines besides `listen` and `data`.
    pub fn configured(data: PathBuf, lines: &str) -> Self {
        let mut command = Command::new(program("hadal-worker"));
        command.arg("--config").arg(configure(&data, lines));
        Self::of(command, data)
    }

    pub fn of(mut command: Command, data: PathBuf) -> Self {
        let log = data.with_extension("log");
        let mut child = command.stdout(Stdio::piped()).stderr(fs::File::create(&log).unwrap()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next();
        let url = url.unwrap_or_else(|| panic!("{:?}: {:?}", child.wait(), fs::read_to_string(&log))).unwrap();
        Self { child, url, data }
    }

    /// Its standard error.
    pub fn log(&self) -> String {
        fs::read_to_string(self.data.with_extension("log")).unwrap()
    }
}

pub fn configure(data: &Path, lines: &str) -> PathBuf {
    let file = data.with_extension("toml");
    fs::write(&file, format!("listen = \"127.0.0.1:0\"\ndata = {data:?}\n{lines}")).unwrap();
    file
}

impl Drop for WorkerProcess {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Waits for something that another process or task is about to do.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..12_000 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("it never happened that {what}");
}

/// Those of `HADAL_SEEDS`, or the few that every test run has.
pub fn seeds(usual: std::ops::Range<u64>) -> std::ops::Range<u64> {
    let Ok(seeds) = std::env::var("HADAL_SEEDS") else { return usual };
    seeds.split_once("..").map(|(first, end)| first.parse().unwrap()..end.parse().unwrap()).unwrap()
}
