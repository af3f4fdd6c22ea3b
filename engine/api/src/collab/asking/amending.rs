//! Drafting the amendment that would allow a query.

use std::sync::Arc;

use hadal_agreement::{Stance, Terms};
use hadal_client::Collaboration;
use hadal_collab::Verdict;
use hadal_planner::{Parameters, SqlError};

use super::{JointQuery, Obstacle};
use crate::builder::Shelf;
use crate::collab::drafting::draft;
use crate::collab::{Drafted, refusal};
use crate::{Engine, Failure};

impl JointQuery {
    /// The terms that would allow it and keep a pending amendment, if this workspace drafted or signed one that stands.
    async fn on_top_of_own(&self) -> Result<Option<Terms>, Failure> {
        let (Collaboration { record, me, .. }, latest) = (&self.collaboration, self.collaboration.latest());
        let is_own = latest.agreement.drafter == *me || record.notices.has_signed(*me, latest.digest);
        let is_open = |own: &hadal_agreement::Member| {
            matches!(record.notices.stance(own.identity, latest.digest), Stance::Waiting | Stance::Signed)
        };
        if !is_own
            || latest.digest == self.collaboration.current().digest
            || !latest.terms().members.iter().all(is_open)
        {
            return Ok(None);
        }
        let shelf = Shelf::of(Arc::clone(&self.session))?;
        Ok(match self.verdict(&shelf, &latest, &self.agreed_sql(&shelf).await?).await {
            Verdict::Allowed(_) => Some(latest.terms().clone()),
            Verdict::Forbidden(_, amendment) => amendment.map(|own| own.terms),
            Verdict::Mistyped(_) => None,
        })
    }
}

impl Engine {
    /// The one that `Explanation::amendment` describes.
    pub async fn draft_amendment(&self, sql: String, parameters: Parameters) -> Result<Drafted, Failure> {
        self.draft_amendment_of(None, sql, parameters).await
    }

    /// A query's tables alone decide which collaboration it amends. If one is `named`, any other is refused.
    pub async fn draft_amendment_of(
        &self,
        named: Option<&str>,
        sql: String,
        parameters: Parameters,
    ) -> Result<Drafted, Failure> {
        let session = self.session()?;
        let meant = named.map(|name| session.client.collaboration(name)).transpose()?.map(|own| own.record);
        let query = JointQuery::of(&session, &session.client.tables()?, &sql, &parameters)?;
        let query = query.ok_or_else(|| {
            refusal("that query names no table of a collaboration. `hadal collab show NAME` lists them")
        })?;
        if let Some(meant) = meant.filter(|meant| meant.id != query.collaboration.record.id) {
            return Err(refusal(format!(
                "that query reads the tables of {0}, not of {1}. Amend {0}, or use the tables that `hadal collab show {1}` lists",
                query.name(),
                meant.name
            )));
        }
        if let Some(name) = query.unset_parameter() {
            return Err(SqlError::MissingParameter(name).into());
        }
        let terms = match query.judge().await {
            Ok(_) => return Err(refusal("the agreement allows that query already. Run it")),
            Err(Obstacle(_, Some(amendment))) => query.on_top_of_own().await?.unwrap_or(amendment.terms),
            Err(Obstacle(failure, None)) => return Err(failure),
        };
        draft(&session.client, terms, Some(&query.collaboration)).await
    }
}
