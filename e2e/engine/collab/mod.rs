//! Collaborations among workspaces that each have a worker of their own.

mod agreements;
mod answers;
mod budgets;
mod dishonest;
mod networks;
mod noise;
mod stored;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use hadal_agreement::Terms;
use hadal_api::*;
use hadal_collab::{AuditKind, Card};

use crate::world::*;

pub const ENCLAVES: &str = "on = \"enclaves\"\nenclaves.allow_simulated = true";
pub const SHARES: &str = "on = \"shares\"\nparties = [\"a\", \"b\", \"c\"]";
pub const NAMES: [&str; 11] = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"];
pub const AGGREGATES: &str = "kind = \"aggregates\"";
pub const GROUPS: &str = "kind = \"groups\", least = 2";
pub const VISIT_COLUMNS: &str = r#"person = "who"
    columns = [{ name = "who", type = "integer" }, { name = "ward", type = "text", width = 12 }, { name = "cost", type = "integer", range = [0, 100] }]"#;
pub const BY_WARD: &str = "SELECT ward, COUNT(*) AS n FROM visits GROUP BY ward ORDER BY ward";

pub struct Member {
    pub world: World,
    pub worker: WorkerProcess,
    pub card: String,
}

/// The members a, b and so on of the collaboration s.
pub struct Study(pub Vec<Member>);

impl std::ops::Index<usize> for Study {
    type Output = World;

    fn index(&self, member: usize) -> &World {
        &self.0[member].world
    }
}

pub fn copy_folder(from: &Path, to: &Path) {
    let _ = fs::remove_dir_all(to);
    crate::fixtures::copy(from, to);
}

pub fn private(epsilon: f64) -> String {
    format!("kind = \"private\", epsilon = {epsilon}, delta = 1e-9, groups = 1, rows = 1")
}

/// A table that each of the first so many members contributes to.
pub fn table(name: &str, members: usize, contribution: &str, lines: &str) -> String {
    let contributions =
        Vec::from_iter(NAMES[..members].iter().map(|member| format!("{{ member = {member:?}, {contribution} }}")));
    format!("[[tables]]\nname = {name:?}\ncontributions = [{}]\n{lines}\n", contributions.join(", "))
}

/// For member a, unless `more` names its recipients.
pub fn query(name: &str, sql: &str, rule: &str, more: &str) -> String {
    let recipients = if more.contains("recipients") { "" } else { "recipients = [\"a\"]" };
    format!("[[queries]]\nname = {name:?}\nsql = {sql:?}\nrule = {{ {rule} }}\n{recipients}\n{more}\n")
}

/// Person 1 goes to every member. Each member has one more in maternity, and one alone in a ward of its own.
pub fn visits(member: usize) -> Vec<(&'static str, String)> {
    vec![(
        "visits",
        format!("who,ward,cost\n1,maternity,10\n{},maternity,20\n{},ward {member},30\n", 10 + member, 20 + member),
    )]
}

/// With the names that the members' workspaces have for the tables.
pub fn local(sql: &str) -> String {
    ["visits", "people", "wards"]
        .iter()
        .fold(sql.to_owned(), |sql, table| sql.replace(&format!(" {table}"), &format!(" s_{table}")))
}

impl Member {
    pub fn stop(&mut self) {
        self.worker.child.kill().and_then(|()| self.worker.child.wait()).unwrap();
    }

    /// At the address that it had, on that data folder.
    pub fn start_on(&mut self, data: &Path) {
        let (mut command, address) =
            (std::process::Command::new(program("hadal-worker")), self.worker.url.split('/').nth(2).unwrap());
        command.args(["--simulate", "--listen", address, "--allow", &self.world.identity(), "--data"]).arg(data);
        self.worker = WorkerProcess::of(command, data.to_owned());
    }

    pub fn restart(&mut self) {
        self.start_on(&self.worker.data.clone());
    }

    /// The files of contributions that its worker can read.
    pub fn parts(&self) -> Vec<std::path::PathBuf> {
        files_in(&self.worker.data).into_iter().filter(|file| file.parent().unwrap().ends_with("parts")).collect()
    }
}

impl World {
    pub fn sync(&self) -> Summary {
        wait(self.engine.sync_collaborations(None)).unwrap()
    }

    pub fn study(&self) -> CollaborationInfo {
        wait(self.engine.collaboration("s")).unwrap()
    }

    pub fn agreement(&self) -> AgreementView {
        planning(self, |engine| async move { engine.agreement("s".into(), None).await }).unwrap()
    }

    pub fn agreement_file(&self) -> String {
        String::from_utf8(wait(self.engine.export_agreement("s".into(), None)).unwrap()).unwrap()
    }

    pub fn draft(&self, terms: Terms) -> Result<Drafted, Failure> {
        let known = wait(self.engine.collaborations()).unwrap().pop().map(|own| own.id);
        planning(self, |engine| async move { engine.draft_agreement(terms, known).await })
    }

    /// The latest that it has.
    pub fn sign(&self) -> Result<Summary, Failure> {
        let digest = self.study().agreements.pop().unwrap().digest;
        self.finish(wait(self.engine.start_signing("s".into(), digest)))
    }

    pub fn publish(&self) -> Result<Summary, Failure> {
        self.finish(wait(self.engine.start_publishing("s".into(), "visits".into())))
    }

    pub fn explained(&self, sql: &str) -> Explanation {
        let sql = sql.to_owned();
        planning(self, |engine| async move { engine.explain(sql, Parameters::new()).await }).unwrap()
    }

    pub fn amend_for(&self, sql: &str) -> Result<Drafted, Failure> {
        let sql = sql.to_owned();
        planning(self, |engine| async move { engine.draft_amendment(sql, Parameters::new()).await })
    }

    /// Its audit log's entries of that kind, after a sync.
    pub fn audited(&self, kind: AuditKind) -> Vec<String> {
        self.sync();
        let entries = wait(self.engine.audit_log("s".into())).unwrap().entries;
        entries
            .into_iter()
            .filter(|entry| entry.kind == kind)
            .map(|entry| format!("{}: {}", entry.member, entry.text))
            .collect()
    }

    pub fn audit_faults(&self) -> Vec<String> {
        wait(self.engine.audit_log("s".into())).unwrap().faults
    }
}

impl Study {
    /// `tables` gives a member's own, as CSV.
    pub fn of(members: usize, tables: impl Fn(usize) -> Vec<(&'static str, String)>) -> Self {
        let member = |number: usize| {
            let world = World::new();
            let worker = world.site("own", &[]);
            let requests = Vec::from_iter(
                tables(number).into_iter().map(|(name, rows)| world.request(name, rows, LOW, ImportMode::Create)),
            );
            if !requests.is_empty() {
                world.import("own", requests).unwrap();
            }
            let card =
                wait(world.engine.write_card(NAMES[number].into(), "own".into(), Vec::new(), None, None)).unwrap();
            Member { world, worker, card: String::from_utf8(card).unwrap() }
        };
        Self((0..members).map(member).collect())
    }

    /// `rest` has the tables and the queries.
    pub fn terms(&self, on: &str, rest: &str) -> Terms {
        let text = format!("name = \"s\"\nmembers = []\nrule = {{ {GROUPS} }}\n{on}\n{rest}");
        let members = self.0.iter().map(|member| Card::read(&member.card).unwrap().member).collect();
        Terms { members, ..hadal_collab::read_terms(&text).unwrap() }
    }

    /// Member a must have the agreement.
    pub fn sign_all(&self) {
        for member in &self.0 {
            member.world.sync();
            assert_eq!(member.world.sign().unwrap().warnings, [""; 0]);
        }
        self.0.iter().for_each(|member| assert_eq!(member.world.sync().warnings, [""; 0]));
    }

    pub fn agree(&self, on: &str, rest: &str) {
        self[0].draft(self.terms(on, rest)).unwrap();
        self.sign_all();
    }
}
