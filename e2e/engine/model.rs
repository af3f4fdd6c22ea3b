//! Random sequences of everything that can happen to a table, killed between and within, beside a map in memory.
//!
//! `HADAL_SEEDS=1..50` runs more sequences than the three that every test run has.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use hadal_plan::Protection;

use crate::world::*;

const STEPS: usize = 26;
const PROTECTIONS: [Protection; 3] = [Protection::Enclave, Protection::Ciphertext, Protection::Oblivious];

#[derive(Clone, Debug, PartialEq)]
struct Model {
    name: String,
    /// Hundredths, by id.
    rows: BTreeMap<u32, Option<i64>>,
}

fn observed(world: &World) -> Model {
    let [table] = &wait(world.engine.tables()).unwrap()[..] else { panic!("there is not just one table") };
    let rows = world.rows(&format!("SELECT id, CAST(n * 100 AS BIGINT) FROM {}", table.name)).unwrap();
    assert_eq!(rows.len() as u64, table.rows);
    let row = |row: &Vec<Option<String>>| {
        (row[0].as_ref().unwrap().parse().unwrap(), row[1].as_ref().map(|n| n.parse().unwrap()))
    };
    let model = Model { name: table.name.clone(), rows: rows.iter().map(row).collect() };
    assert_eq!(model.rows.len(), rows.len(), "a row is there twice");
    model
}

struct Sequence {
    world: World,
    colleague: World,
    draw: fastrand::Rng,
    model: Model,
}

impl Sequence {
    /// Some rows with these ids, as a file and in `after`. A few files need a wider type, or bring a column.
    fn file(&mut self, ids: std::ops::Range<u32>, after: &mut Model) -> String {
        let (unit, info) = (if self.draw.u8(..6) == 0 { 1 } else { 100 }, self.world.info(&self.model.name));
        let more = (2..info.policy.columns.len() + usize::from(self.draw.u8(..8) == 0))
            .map(|at| format!(",c{at}"))
            .collect::<Vec<_>>();
        let rows = ids.map(|id| {
            let n = (self.draw.u8(..5) > 0).then(|| self.draw.i64(0..1000) * unit);
            after.rows.insert(id, n);
            format!("{id},{}{}", n.map(|n| (n as f64 / 100.0).to_string()).unwrap_or_default(), ",x".repeat(more.len()))
        });
        self.world.file("next.csv", numbers(&format!("id,n{}", more.concat()), rows))
    }

    /// A command, and the table after it.
    fn step(&mut self) -> (String, Model) {
        let (mut after, name, info) = (self.model.clone(), self.model.name.clone(), self.world.info(&self.model.name));
        let (next, count) = (after.rows.keys().last().map_or(0, |last| last + 1), self.draw.u32(1..40));
        let (every, below) = (self.draw.u32(2..9), self.draw.i64(0..1000));
        let command = match self.draw.u8(..17) {
            0..=3 => format!("import|{}|--table|{name}|--append", self.file(next..next + count, &mut after)),
            4 | 5 => format!(
                "import|{}|--table|{name}|--merge",
                self.file(next.saturating_sub(count * 2)..next + 3, &mut after)
            ),
            6 => {
                after.rows.clear();
                format!("import|{}|--table|{name}|--replace", self.file(0..count, &mut after))
            }
            7 => {
                after.rows.retain(|id, n| !(id % every == 0 && n.is_some_and(|n| n < below * 100)));
                format!("query|DELETE FROM {name} WHERE id % {every} = 0 AND n < {below}|--yes")
            }
            8 => {
                after
                    .rows
                    .iter_mut()
                    .filter(|(id, _)| *id % every == 1)
                    .for_each(|(_, n)| *n = Some(n.unwrap_or(0) + 100));
                format!("query|UPDATE {name} SET n = COALESCE(n, 0) + 1 WHERE id % {every} = 1|--yes")
            }
            9 => {
                after.name = format!("t{}", self.draw.u32(..));
                format!("table|rename|{name}|{}", after.name)
            }
            10 => format!("table|change|{name}|--site|{}", if info.site == "local" { "remote" } else { "local" }),
            11 => {
                let level = ["high", "low", "none"][self.draw.usize(..3)];
                let policy = self.world.file(
                    "policy.toml",
                    format!("default_sensitivity = \"{level}\"\ntables.{name}.primary_key = [\"id\"]\ntables.{name}.row_tier = {count}"),
                );
                format!("table|change|{name}|--policy|{policy}")
            }
            12 if info.unfinished.is_some() => format!("table|{}|{name}", ["resume", "abandon"][self.draw.usize(..2)]),
            12 => format!("table|rotate|{name}"),
            13 if !info.shared_with.is_empty() => format!("share|revoke|{name}|{}", self.colleague.identity()),
            13 if info.site == "remote" => format!("share|add|{name}|{}", self.colleague.identity()),
            14 => format!("backup|{}|--site|remote", self.world.inputs.path().join("latest").display()),
            15 => {
                let others: Vec<_> = PROTECTIONS.iter().filter(|other| **other != info.protection).collect();
                format!("table|change|{name}|--protection|{}", others[every as usize % others.len()])
            }
            _ => "table|tidy".to_owned(),
        };
        (command, after)
    }
}

/// Returns how many commands a kill cut short.
fn run(seed: u64) -> usize {
    let (mut world, colleague) = (World::new(), World::new());
    world.protection = Some(PROTECTIONS[seed as usize % PROTECTIONS.len()]);
    let allow = ["--allow".to_owned(), colleague.identity()];
    let allow = allow.each_ref().map(String::as_str);
    let mut worker = world.site("remote", &allow);
    world.load("remote", "t", "id,n\n0,0\n", "tables.t.primary_key = [\"id\"]").unwrap();
    let model = observed(&world);
    let (mut sequence, mut cut_short) = (Sequence { world, colleague, draw: fastrand::Rng::with_seed(seed), model }, 0);

    for number in 0..STEPS {
        let (command, after) = sequence.step();
        let Sequence { world, draw, model, .. } = &mut sequence;
        // It appears again when the command begins to change something.
        let lock = world.folder().join("writer.lock");
        let _ = std::fs::remove_file(&lock);
        let mut process = world
            .hadal(&command.split('|').collect::<Vec<_>>())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (victim, delay) = (draw.u8(..5), Duration::from_millis(draw.u64(..150)));
        if victim < 3 {
            eventually("the command began", || lock.exists() || process.try_wait().unwrap().is_some());
            std::thread::sleep(delay);
            if victim < 2 { process.kill() } else { worker.child.kill() }.unwrap();
        }
        let output = process.wait_with_output().unwrap();
        if victim == 2 || draw.u8(..6) == 0 {
            drop(worker);
            worker = world.site("remote", &allow);
        }

        let (now, is_done) = (observed(world), output.status.success());
        let context = format!("seed {seed}, step {number}: {command}: {}", String::from_utf8_lossy(&output.stderr));
        assert!(is_done || victim < 3, "{context}");
        assert!(now == after || (!is_done && now == *model), "{context}");
        cut_short += usize::from(!is_done);
        *model = now;
        if is_done && command.starts_with("backup") {
            let laptop = World::absent();
            laptop.restore(&std::fs::read(world.inputs.path().join("latest")).unwrap(), PASSPHRASE, None).unwrap();
            laptop.add_site("remote", &worker.url, simulated());
            assert_eq!(observed(&laptop), *model, "{context}");
        }
    }

    let Sequence { world, model, .. } = &sequence;
    wait(world.engine.abandon_rework(model.name.clone())).unwrap();
    assert!(world.finish(wait(world.engine.start_tidy(None))).unwrap().warnings.is_empty());
    assert!(observed(world) == *model && world.damage().is_empty());
    wait(world.engine.verify_log(None)).unwrap();
    let stored = [world.folder().join("local/workspaces"), worker.data.join("workspaces")]
        .map(|folder| files_in(&folder))
        .concat();
    assert_eq!(stored.len(), world.info(&model.name).segments + 1, "seed {seed} left {stored:?}");
    cut_short
}

#[test]
fn no_sequence_of_changes_and_kills_loses_a_row() {
    let cut_short: usize = seeds(0..3).map(run).sum();
    println!("{cut_short} commands were cut short");
    assert!(cut_short > 0);
}
