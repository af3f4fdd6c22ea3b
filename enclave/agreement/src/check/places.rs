//! Where each step runs in a federation, and in which of OCQ's four modes.

use hadal_circuit::Malformed;
use hadal_oblivious_site::{Action, JoinKind, Program, Step};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// Each of these members has its own part of the rows.
    Home(Vec<usize>),
    /// Each of these has all of them.
    Each(Vec<usize>),
    Asker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
#[ts(rename = "OperatorMode")]
pub enum Mode {
    /// At home, on rows that are the member's own or public. Ordinary methods may be used.
    Federated,
    /// At home, on rows that depend on other members' sensitive ones.
    FederatedOblivious,
    SingleSite,
    SingleSiteOblivious,
}

/// For each step: whether it depends on public tables alone.
pub(super) fn publicness(program: &Program, tables: &[bool]) -> Vec<bool> {
    let mut all = Vec::new();
    for step in &program.steps {
        let is_own = if let Action::Scan { table, .. } = step.action { tables[table] } else { true };
        all.push(is_own && step.inputs.iter().all(|input| all[*input]));
    }
    all
}

fn place(step: &Step, inputs: &[&Place], is_gathered: bool, holders: &[Vec<usize>]) -> Option<Place> {
    use Place::{Asker, Each, Home};
    let is_whole = |place: &Place| !matches!(place, Home(members) if members.len() > 1);
    let is_alike = inputs.iter().all(|place| *place == inputs[0]);
    let is_sound = match (&step.action, inputs) {
        (Action::Scan { table, .. }, []) => return Some(Home(holders[*table].clone())),
        (Action::Gather { from, to }, [Home(members)]) if from == members => {
            let is_known = |to: &Vec<usize>| holders.contains(to);
            return to.iter().all(is_known).then(|| to.clone().map_or(Asker, Each));
        }
        (Action::Gather { .. }, _) => false,
        // Its noise must be drawn once.
        (Action::Release(_), [place]) => **place == Asker,
        (Action::Join(join), [Home(members), Each(others)]) => members == others && join.kind != JoinKind::Full,
        (Action::Join(join), [Each(others), place @ Home(members)]) => {
            return (members == others && join.kind == JoinKind::Inner).then(|| (*place).clone());
        }
        (Action::Filter(_) | Action::Compute(_) | Action::Bound(_) | Action::Union(_), _) => is_alike,
        (Action::Group { .. } | Action::Sort { .. }, _) if is_gathered => true,
        _ => is_alike && is_whole(inputs.first()?),
    };
    is_sound.then(|| inputs[0].clone())
}

/// `holders` are those of each of the program's tables.
pub(super) fn check(program: &Program, holders: &[Vec<usize>]) -> Result<Vec<Place>, Malformed> {
    let mut places = Vec::new();
    for (number, step) in program.steps.iter().enumerate() {
        let gathers = |other: &Step| matches!(other.action, Action::Gather { .. }) && other.inputs == [number];
        let inputs = Vec::from_iter(step.inputs.iter().map(|input| &places[*input]));
        places.push(place(step, &inputs, program.steps.iter().any(gathers), holders).ok_or(Malformed)?);
    }
    if places.last() == Some(&Place::Asker) { Ok(places) } else { Err(Malformed) }
}

pub(super) fn modes(program: &Program, places: &[Place], is_public: &[bool]) -> Vec<Mode> {
    let mut modes = Vec::new();
    for ((step, place), is_public) in program.steps.iter().zip(places).zip(is_public) {
        let is_open = |input: &usize| matches!(modes[*input], Mode::Federated | Mode::SingleSite);
        modes.push(match place {
            Place::Home(_) if step.inputs.iter().all(is_open) => Mode::Federated,
            Place::Home(_) => Mode::FederatedOblivious,
            Place::Each(_) | Place::Asker if *is_public => Mode::SingleSite,
            Place::Each(_) | Place::Asker => Mode::SingleSiteOblivious,
        });
    }
    modes
}
