//! What a member's own engine holds against an agreement before it will sign. It contacts nobody.

use hadal_agreement::{Contribution, Document, Method, Stance, Table, Terms};
use hadal_client::{Client, ClientError, Collaboration, Exit, table_named};
use hadal_collab::derive;
use hadal_plan::{Protection, Sensitivity};
use hadal_protocol::RELEASE;

use super::sentence;
use crate::Failure;

/// The workspace's table that a contribution is made from.
pub(super) fn source<'a>(
    tables: &'a [hadal_client::Table],
    table: &Table,
    own: &Contribution,
) -> Result<&'a hadal_client::Table, String> {
    let name = own.table.as_ref().unwrap_or(&table.name);
    match table_named(tables, name) {
        Ok(source) if source.owner.is_none() => Ok(source),
        Ok(_) => {
            Err(format!("it has you contribute {name}, which is only shared with you. Its owner must be the member"))
        }
        Err(_) => Err(format!(
            "it has you contribute {name}, and you have no such table. Import it, or amend the contribution's `table`"
        )),
    }
}

/// Where the agreement would protect a contribution less than its table's own policy and protection do.
pub(super) fn weakenings(
    client: &Client,
    tables: &[hadal_client::Table],
    terms: &Terms,
    table: &Table,
    own: &Contribution,
) -> Vec<String> {
    if let Some(network) = &terms.network {
        return super::network::lacking(tables, network, &own.member);
    }
    let facts = match source(tables, table, own) {
        Ok(source) => &source.facts,
        Err(reason) => return vec![reason],
    };
    let (mut reasons, name) = (Vec::new(), &facts.name);
    let is_sensitive = |name: &str| {
        table_named(tables, name)
            .is_ok_and(|own| own.facts.policy.columns.iter().any(|own| own.sensitivity > Sensitivity::None))
    };
    for agreed in terms.policy(table).columns {
        let (column, stated) = (own.source_of(&agreed.name), agreed.sensitivity);
        reasons.extend(match facts.policy.position(column).map(|at| &facts.policy.columns[at]) {
            None => Some(format!("it has you contribute {name}.{column}, and your table has no such column. Amend the contribution's `columns`")),
            Some(mine) if mine.sensitivity > stated => Some(format!(
                "it understates {name}.{column} as {stated}, which your policy marks {}. Amend that column's sensitivity",
                mine.sensitivity
            )),
            Some(mine) => mine.referenced().filter(|(other, _)| terms.is_public(table) && is_sensitive(other)).map(|(other, _)| {
                format!("it makes {name} public, though its column {column} refers to your sensitive table {other}. Amend that column's sensitivity")
            }),
        });
    }
    let is_watched = terms.member_named(&own.member).is_some_and(|me| !terms.members[me].oblivious_at_home);
    if terms.on == Method::Enclaves && is_watched && client.is_padded(facts.protection) && !terms.is_public(table) {
        reasons.push(format!(
            "it lets your worker's host see which rows of {name} are equal or larger, which the protection {} hides. Amend your `oblivious_at_home`",
            facts.protection
        ));
    }
    reasons
}

fn laxities(client: &Client, terms: &Terms, me: usize) -> Vec<String> {
    let site = match client.own_site(&terms.members[me]) {
        Ok(site) if terms.on != Method::Enclaves || site.policy.allow_simulated => return Vec::new(),
        Ok(site) => site,
        Err(error) => return vec![error.to_string()],
    };
    let (agreed, own) = (&terms.enclaves, &site.policy);
    let measurements = agreed
        .measurements
        .iter()
        .filter(|one| !own.measurements.contains(one))
        .map(|one| format!("the measurement {one}"));
    let statuses =
        agreed.accept_tcb.iter().filter(|one| !own.accept_tcb.contains(one)).map(|one| format!("the TCB status {one}"));
    let others = [
        agreed.allow_simulated.then(|| "a simulated enclave".to_owned()),
        (agreed.min_svn < own.min_svn).then(|| format!("a security version below {}", own.min_svn)),
    ];
    let laxer = measurements.chain(statuses).chain(others.into_iter().flatten());
    laxer
        .map(|what| {
            format!(
                "it accepts {what}, and your site {} does not. Amend its `enclaves`, or trust the site so",
                site.name
            )
        })
        .collect()
}

pub(super) fn check_restrictions(client: &Client, terms: &Terms) -> Result<(), ClientError> {
    let restrictions = client.restrictions();
    restrictions.check_exit(Exit::Sharing)?;
    restrictions.check_protection(if terms.on == Method::Enclaves {
        Protection::Enclave
    } else {
        Protection::Shares
    })?;
    terms
        .members
        .iter()
        .try_for_each(|member| restrictions.check_site(&Client::site_of(member, terms.enclaves.policy())))?;
    let own =
        terms.member_of(client.workspace().identity().public()).into_iter().flat_map(|me| terms.contributed_by(me));
    own.into_iter().try_for_each(|(table, _)| restrictions.check_policy(&terms.policy(table)))
}

/// The plans must be those that this engine derives from the terms.
async fn other_plans(document: &Document) -> Vec<String> {
    let (terms, release) = (document.terms(), &document.agreement.release);
    let plans = match derive(terms).await {
        Ok(plans) => plans,
        Err(fault) => return vec![fault],
    };
    let advice = match release == RELEASE {
        true => "It has been altered: decline it".to_owned(),
        false => format!(
            "It was drafted with Hadal {}, and this is {RELEASE}. All members need one version to sign",
            release.escape_debug()
        ),
    };
    let differing = plans
        .iter()
        .zip(&document.agreement.plans)
        .zip(&terms.queries)
        .filter(|((own, agreed), _)| own.digest() != agreed.digest());
    differing
        .map(|(_, query)| {
            format!("the plan that it has for {} is not the one that its SQL gives here. {advice}", query.name)
        })
        .collect()
}

/// As when it was drafted before another amendment changed a contribution.
pub(super) fn brings_back_deleted_rows(collaboration: &Collaboration, document: &Document) -> bool {
    let (me, signed) = (collaboration.me, collaboration.signed());
    let mut layouts = document
        .terms()
        .contributed_by(collaboration.number_in(document))
        .map(|(table, own)| document.layout(table, own));
    layouts.any(|layout| {
        collaboration.record.notices.publication(me, layout).is_some()
            && signed.iter().all(|own| own.contribution(me, layout).is_none())
    })
}

pub(super) async fn objections(
    client: &Client,
    collaboration: &Collaboration,
    document: &Document,
) -> Result<Vec<String>, Failure> {
    let (terms, me, tables) = (document.terms(), collaboration.number_in(document), client.tables()?);
    let has_withdrawn = |own: &&hadal_agreement::Member| {
        collaboration.record.notices.stance(own.identity, document.digest) == Stance::Withdrawn
    };
    if let Some(member) = terms.members.iter().find(has_withdrawn) {
        return Ok(vec![format!("The member {} has withdrawn, so it cannot come into force.", member.name)]);
    } else if collaboration.live().iter().all(|own| own.digest != document.digest) {
        return Ok(vec!["A later version is in force.".to_owned()]);
    }
    let mut reasons = other_plans(document).await;
    reasons.extend(terms.contributed_by(me).flat_map(|(table, own)| weakenings(client, &tables, terms, table, own)));
    let stale = "it calls for rows that a later amendment has had your worker delete. Draft its terms again";
    reasons.extend(brings_back_deleted_rows(collaboration, document).then(|| stale.to_owned()));
    reasons.extend(laxities(client, terms, me));
    reasons.extend(check_restrictions(client, terms).err().map(|error| error.to_string()));
    Ok(reasons.into_iter().map(sentence).collect())
}
