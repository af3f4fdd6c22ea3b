//! Where a run's answer came from, as its receipt will say.

use std::sync::Arc;

use hadal_attest::Claims;
use hadal_client::{Client, Dealings, LOCAL, Table, Witness};
use hadal_plan::{Disclosure, Input, Trust};
use hadal_planner::PlannedQuery;
use hadal_report::{JointRun, SiteEvidence, TableVersion};

use crate::Failure;
use crate::engine::held;

#[derive(Clone)]
pub(crate) struct Provenance {
    pub(crate) disclosure: Disclosure,
    pub(crate) tables: Vec<TableVersion>,
    pub(crate) sites: Vec<SiteEvidence>,
    pub(crate) joint: Option<JointRun>,
}

pub(super) fn read_by<'a>(query: &'a PlannedQuery, tables: &'a [Table]) -> impl Iterator<Item = &'a Table> {
    let inputs: Vec<_> = query.checked.plan().stages.iter().flat_map(|stage| &stage.inputs).collect();
    tables
        .iter()
        .filter(move |table| inputs.contains(&&Input::Table { id: table.facts.id, manifest: table.facts.manifest }))
}

pub(crate) fn evidence((site, witness): (String, Arc<Witness>)) -> SiteEvidence {
    let (trust, measurement, tcb_status) = match witness.claims.clone() {
        None => (Trust::Ordinary, None, None),
        Some(Claims::Quoted { hardware, measurement, tcb_status, .. }) => {
            (hadal_client::trust_of(hardware), Some(measurement), Some(tcb_status))
        }
        Some(Claims::Simulated) => (if site == LOCAL { Trust::Local } else { Trust::Simulated }, None, None),
    };
    SiteEvidence {
        site,
        at: witness.at,
        trust,
        measurement,
        tcb_status,
        evidence: witness.evidence.clone(),
        report_data: witness.report_data,
    }
}

impl Provenance {
    pub(super) fn of(
        client: &Client,
        query: &PlannedQuery,
        tables: &[Table],
        dealings: &Dealings,
    ) -> Result<Self, Failure> {
        let read = read_by(query, tables);
        let version = |table: &Table| TableVersion {
            name: table.facts.name.clone(),
            version: table.manifest.version,
            manifest: table.facts.manifest,
        };
        let mut witnesses = held(&dealings.sites).clone();
        witnesses.dedup_by(|one, other| Arc::ptr_eq(&one.1, &other.1));
        Ok(Self {
            disclosure: super::disclosure(client, query)?,
            tables: read.map(version).collect(),
            sites: witnesses.into_iter().map(evidence).collect(),
            joint: None,
        })
    }
}
