//! A collaboration's tables, as the builder and a receipt know tables.

use hadal_agreement::{Document, Question, Reliance, Table};
use hadal_client::Collaboration;
use hadal_collab::{local_name, question_policy};
use hadal_crypto::Digest;
use hadal_plan::{TableFacts, TableId, TablePolicy};
use hadal_report::TableVersion;

/// With the references that this workspace's names give.
pub(super) fn local_policy(local: &str, document: &Document, table: &Table) -> TablePolicy {
    let mut policy = document.terms().policy(table);
    for reference in policy.columns.iter_mut().flat_map(|column| &mut column.references) {
        *reference = local_name(local, reference);
    }
    policy
}

/// `published` are its contributions' versions and pins, in their order. Its version goes up with any of them.
pub(super) fn version_of(local: &str, document: &Document, table: &Table, published: &[(u64, Digest)]) -> TableVersion {
    let layouts = table.contributions.iter().map(|own| document.layout(table, own));
    let digests = layouts.chain(published.iter().map(|(_, pin)| *pin));
    TableVersion {
        name: local_name(local, &table.name),
        version: published.iter().fold(1, |all, (version, _)| all.saturating_add(version.saturating_sub(1))),
        manifest: Digest::of(&Vec::from_iter(digests.flat_map(|own| own.0))),
    }
}

/// They have no rows here, and are only for planning against.
pub(crate) fn shelved(collaboration: &Collaboration) -> Vec<TableFacts> {
    let (document, local) = (collaboration.current(), &collaboration.record.name);
    let terms = document.terms();
    let facts = |table: &Table| {
        let published = terms.contributions(table).filter_map(|(member, own)| {
            let (statement, own, _) = collaboration
                .record
                .notices
                .publication(terms.members[member].identity, document.layout(table, own))?;
            Some((own.version, statement.digest()))
        });
        let TableVersion { name, manifest, .. } = version_of(local, &document, table, &Vec::from_iter(published));
        let (id, policy) = (TableId(std::array::from_fn(|at| manifest.0[at])), local_policy(local, &document, table));
        TableFacts {
            id,
            name,
            manifest,
            site: local.clone(),
            policy,
            rows: 0,
            ..terms.facts(table, None, Reliance::All)
        }
    };
    let Some(network) = &terms.network else { return terms.tables.iter().map(facts).collect() };
    let vertices = facts(&terms.tables[0]);
    let question = |own: &Question| {
        let (name, policy) = (local_name(local, &own.name), question_policy(network));
        TableFacts {
            manifest: vertices.manifest,
            ..TableFacts::sketch(name, local.clone(), vertices.protection, policy)
        }
    };
    network.questions.iter().map(question).collect()
}
