//! Saved queries, and their earlier versions.

use hadal_plan::same_name;
use hadal_report::{Report, SavedQuery};
use hadal_workspace::{QueryVersions, Transaction, now_ms};

use super::{check_name, check_revision};
use crate::engine::fresh_id;
use crate::{Engine, Failure};

const MAX_VERSIONS: usize = 100;

impl Engine {
    pub async fn saved_queries(&self) -> Result<Vec<SavedQuery>, Failure> {
        let mut all: Vec<SavedQuery> = self.session()?.client.workspace().read(|catalog| catalog.all())?;
        all.sort_by_key(|saved| (saved.folder.to_lowercase(), saved.name.to_lowercase()));
        Ok(all)
    }

    pub async fn save_query(&self, mut saved: SavedQuery) -> Result<SavedQuery, Failure> {
        self.transact(move |catalog| {
            if saved.id.is_empty() {
                saved.id = fresh_id();
            } else {
                check_revision(
                    catalog.get::<SavedQuery>(&saved.id)?.map(|stored| stored.revision),
                    saved.revision,
                    &saved.name,
                )?;
            }
            put(catalog, saved)
        })
        .await
    }

    pub async fn query_versions(&self, id: String) -> Result<Vec<SavedQuery>, Failure> {
        Ok(self
            .session()?
            .client
            .workspace()
            .read(|catalog| catalog.get::<QueryVersions>(&id))?
            .unwrap_or_default()
            .versions)
    }

    pub async fn delete_query(&self, id: String) -> Result<(), Failure> {
        self.transact(move |catalog| {
            let reports = catalog.all::<Report>()?.into_iter().filter(|report| report.saved().contains(&id));
            let queries = catalog
                .all::<SavedQuery>()?
                .into_iter()
                .filter(|other| other.id != id && other.query.saved().contains(&id));
            let users = reports
                .map(|report| format!("the report {}", report.name))
                .chain(queries.map(|other| format!("the query {}", other.name)));
            let users: Vec<_> = users.collect();
            if !users.is_empty() {
                return Err(Failure::other(format!("it is used by {}. Remove it there first", users.join(", "))));
            }
            catalog.remove::<QueryVersions>(&id)?;
            Ok(catalog.remove::<SavedQuery>(&id)?)
        })
        .await
    }
}

/// Stores the next revision, and keeps the last among the versions if it asked or showed something else.
pub(super) fn put(catalog: &Transaction, mut saved: SavedQuery) -> Result<SavedQuery, Failure> {
    saved.name = saved.name.trim().to_owned();
    saved.folder = saved.folder.split('/').map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/");
    check_name(&saved.name, "query")?;
    let (before, others): (Vec<_>, Vec<_>) =
        catalog.all::<SavedQuery>()?.into_iter().partition(|stored| stored.id == saved.id);
    if others.iter().any(|other| same_name(&other.path(), &saved.path())) {
        return Err(Failure::other(format!(
            "there is already a saved query {}. Choose another name or folder",
            saved.path()
        )));
    }
    (saved.revision, saved.updated_at) = (before.first().map_or(1, |before| before.revision + 1), now_ms());
    for before in before.into_iter().filter(|before| (&before.query, &before.chart) != (&saved.query, &saved.chart)) {
        let earlier = catalog.get::<QueryVersions>(&saved.id)?.unwrap_or_default().versions;
        catalog.put(&QueryVersions {
            id: saved.id.clone(),
            versions: [before].into_iter().chain(earlier).take(MAX_VERSIONS).collect(),
        })?;
    }
    catalog.put(&saved)?;
    Ok(saved)
}
