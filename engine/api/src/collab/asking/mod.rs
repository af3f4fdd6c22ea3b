//! A query of a collaboration's tables, and what the agreement says of it.

mod amending;
mod answering;
mod explaining;

use std::sync::Arc;

use hadal_agreement::{Approved, Ask, Document, Ground, Refusal, Statement};
use hadal_builder::{Settings, open};
use hadal_client::{Collaboration, Table};
use hadal_collab::{
    Allowed, Amendment, Standing, Verdict, consider, local_name, with_agreed_names, with_local_names, without_withdrawn,
};
use hadal_plan::{TableFacts, same_name};
use hadal_planner::{Edit, Parameters, Planner, names_table, parameter_names};
use hadal_workspace::now_ms;

use crate::Failure;
use crate::builder::Shelf;
use crate::collab::info::info;
use crate::collab::{refusal, shelved};
use crate::engine::Session;

/// A query that names a collaboration's tables.
pub(crate) struct JointQuery {
    session: Arc<Session>,
    collaboration: Collaboration,
    sql: String,
    parameters: Parameters,
}

/// Why a query cannot run, with what would let it.
struct Obstacle(Failure, Option<Box<Amendment>>);

impl<E: Into<Failure>> From<E> for Obstacle {
    fn from(error: E) -> Self {
        Self(error.into(), None)
    }
}

impl JointQuery {
    /// A table of the workspace's own keeps its name.
    pub(crate) fn of(
        session: &Arc<Session>,
        own: &[Table],
        sql: &str,
        parameters: &Parameters,
    ) -> Result<Option<Self>, Failure> {
        let is_named = |collaboration: &Collaboration| {
            let document = collaboration.current();
            let mut names =
                document.terms().queried().into_iter().map(|name| local_name(&collaboration.record.name, name));
            names.any(|name| own.iter().all(|own| !same_name(&own.facts.name, &name)) && names_table(sql, &name))
        };
        let collaboration = session.client.collaborations()?.into_iter().find(is_named);
        Ok(collaboration.map(|collaboration| Self {
            session: Arc::clone(session),
            collaboration,
            sql: sql.to_owned(),
            parameters: parameters.clone(),
        }))
    }

    fn name(&self) -> &str {
        &self.collaboration.record.name
    }

    /// The SQL with the agreement's names, once it is known to read that agreement's tables alone.
    async fn agreed_sql(&self, shelf: &Shelf) -> Result<String, Failure> {
        let (name, tables) = (self.name(), shelved(&self.collaboration));
        if Edit::begins(&self.sql) {
            return Err(refusal(format!(
                "the tables of {name} cannot be changed from here. Change your own table, and publish it"
            )));
        }
        let describe = async |tables: &[TableFacts]| Planner { tables, ..shelf.planner() }.describe(&self.sql).await;
        match describe(&tables).await {
            Ok(_) => Ok(with_agreed_names(&self.sql, name, self.collaboration.current().terms())),
            Err(_) => Err(describe(&shelf.tables).await.map_or_else(Failure::from, |_| {
                refusal(format!(
                    "a query of {name} can read only its tables, since other members' rows never come to this computer. Contribute the other table by an amendment"
                ))
            })),
        }
    }

    fn signed(&self, document: &Document, Allowed { query, values }: &Allowed) -> Statement<Ask> {
        Statement::sign(&Ask::new(document, *query, values, now_ms()), self.session.client.workspace().identity())
    }

    /// As the workers will find it, if this workspace has all the news.
    fn approve(&self, ask: &Statement<Ask>) -> Result<Approved, Refusal> {
        let Collaboration { record, documents, me } = &self.collaboration;
        Approved::of(ask, *me, documents, &record.notices, now_ms())
    }

    async fn verdict(&self, shelf: &Shelf, document: &Document, sql: &str) -> Verdict {
        let (collaboration, name, terms) = (&self.collaboration, self.name(), document.terms());
        let record = &collaboration.record;
        let is_stored = |allowed: &Allowed| {
            self.approve(&self.signed(document, allowed)).is_ok_and(|own| record.stored.contains(&own.question))
        };
        let respelled = |agreed: &str| {
            let question = shelf.with_catalog(|catalog| open(&with_local_names(agreed, name, terms), catalog)).ok()?;
            Some(with_agreed_names(&shelf.compile(&question, &Settings::default()).sql.ok()?, name, terms))
        };
        let me = collaboration.number_in(document);
        let standing = Standing {
            document,
            me,
            debits: &record.debits,
            now: now_ms(),
            is_stored: &is_stored,
            respelled: &respelled,
        };
        consider(&standing, sql, &self.parameters).await
    }

    async fn judge(&self) -> Result<Approved, Obstacle> {
        let (shelf, collaboration, name) = (Shelf::of(Arc::clone(&self.session))?, &self.collaboration, self.name());
        let sql = self.agreed_sql(&shelf).await?;
        let Some(document) = collaboration.in_force().filter(|_| !collaboration.has_withdrawn()) else {
            return Err(
                refusal(format!("no agreement of {name} is in force for you. {}", info(collaboration).line)).into()
            );
        };
        let (terms, record) = (document.terms(), &collaboration.record);
        if let Some(member) = record.notices.withdrawn(document) {
            return Err(Obstacle(
                refusal(Ground::Withdrawn.of(member).words(document)),
                without_withdrawn(terms, member).map(Box::new),
            ));
        }
        match self.verdict(&shelf, document, &sql).await {
            Verdict::Allowed(allowed) => {
                Ok(self.approve(&self.signed(document, &allowed)).map_err(|own| refusal(own.words(document)))?)
            }
            Verdict::Mistyped(reason) => Err(Failure::sql(reason).into()),
            Verdict::Forbidden(reason, amendment) => Err(Obstacle(refusal(reason), amendment)),
        }
    }

    fn is_stored(&self, approved: &Approved) -> bool {
        self.collaboration.record.stored.contains(&approved.question)
    }

    fn unset_parameter(&self) -> Option<String> {
        parameter_names(&self.sql).unwrap_or_default().into_iter().find(|name| !self.parameters.contains_key(name))
    }
}
