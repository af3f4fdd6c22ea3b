//! A query of a collaboration's tables: what the agreement says of it, its preview, and its run.

use std::convert::Infallible;
use std::sync::Arc;

use datafusion::arrow::datatypes::Field;
use futures::TryStreamExt;
use hadal_agreement::{
    Answered, Approved, Ask, Checked, Document, Ground, Outcome, Refusal, Stance, Statement, Terms, Work, run_id,
};
use hadal_builder::{Settings, open};
use hadal_client::{ClientError, Collaboration, Table, Witness};
use hadal_collab::{
    Allowed, Amendment, Opened, Standing, Verdict, consider, local_name, network_disclosure, open_answer, open_figure,
    rule_note, stage_words, with_agreed_names, with_local_names, with_synthetic_rows, without_withdrawn,
};
use hadal_graph::Stage;
use hadal_plan::{AgreedDisclosure, ColumnRef, Columns, Disclosure, SiteDisclosure, TableFacts, same_name};
use hadal_planner::{Edit, Parameters, Planner, ResultColumn, names_table, parameter_names, without_constants};
use hadal_report::JointRun;
use hadal_workspace::{Event, EventKind, now_ms};

use super::drafting::draft;
use super::info::info;
use super::tables::version_of;
use super::{Drafted, refusal, sentence, shelved};
use crate::builder::Shelf;
use crate::engine::Session;
use crate::failure::blocking;
use crate::queries::{Provenance, Run, evidence};
use crate::{Engine, Explanation, Failure};

const FORGED: &str = "your worker gave the answer of another question, or one that not every member countersigned. Do not trust it, and look into your worker";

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

    fn is_stored(&self, approved: &Approved) -> bool {
        self.collaboration.record.stored.contains(&approved.question)
    }

    fn disclosure(&self, approved: &Approved, is_stored: bool) -> Disclosure {
        let (site, agreed) = match &approved.work {
            Work::Program(checked) => self.program_disclosure(approved, checked, is_stored),
            Work::Network(network, run) => {
                let standing = (self.name(), &self.collaboration.record.debits, is_stored);
                network_disclosure(approved, network, run, standing)
            }
        };
        Disclosure { sites: vec![site], local_finish: Vec::new(), fetch_bytes: None, agreed: Some(agreed) }
    }

    fn program_disclosure(
        &self,
        approved: &Approved,
        checked: &Checked,
        is_stored: bool,
    ) -> (SiteDisclosure, AgreedDisclosure) {
        let Approved { document, query, debits, .. } = approved;
        let (terms, (site, errors)) =
            (document.terms(), hadal_collab::disclosure(document, *query, checked, self.name()));
        let cost = |debit: &hadal_agreement::Debit| {
            let (table, own) = terms
                .contributed_by(terms.member_of(debit.member)?)
                .find(|(table, _)| document.tag(table) == debit.table)?;
            let spent = self.collaboration.record.debits.spent(debit.member, debit.table, &own.budget?, approved.at);
            let left = own.budget?.total().less(spent + debit.cost);
            Some(format!(
                "It spends {} of the budget of {} for {}, which leaves {left}.",
                debit.cost, own.member, table.name
            ))
        };
        let agreed = AgreedDisclosure {
            collaboration: self.collaboration.record.id.to_string(),
            query: terms.queries[*query].name.clone(),
            rule: rule_note(document, *query),
            recipients: approved.recipients().into_iter().map(|member| terms.members[member].name.clone()).collect(),
            costs: debits.iter().filter(|_| !is_stored).filter_map(cost).collect(),
            errors,
            forecast: None,
            is_stored,
        };
        (site, agreed)
    }

    fn unset_parameter(&self) -> Option<String> {
        parameter_names(&self.sql).unwrap_or_default().into_iter().find(|name| !self.parameters.contains_key(name))
    }

    pub(crate) async fn explain(&self) -> Explanation {
        let blank = Explanation {
            parameters: parameter_names(&self.sql).unwrap_or_default(),
            collaboration: Some(self.collaboration.record.id.to_string()),
            ..Explanation::default()
        };
        if self.unset_parameter().is_some() {
            return blank;
        }
        match self.judge().await {
            Ok(approved) => {
                Explanation { disclosure: Some(self.disclosure(&approved, self.is_stored(&approved))), ..blank }
            }
            Err(Obstacle(failure, amendment)) => {
                Explanation { failure: Some(failure), amendment: amendment.map(|own| sentence(own.summary)), ..blank }
            }
        }
    }

    /// Contacts nobody.
    pub(crate) async fn preview(&self, run: &Run) -> Result<(), Failure> {
        let (shelf, document) = (Shelf::of(Arc::clone(&self.session))?, self.collaboration.current());
        if document.terms().network.is_some() {
            return Err(refusal("a network gives one figure, which has no preview. Run the question"));
        }
        let plan = with_synthetic_rows(document.terms(), &self.agreed_sql(&shelf).await?, &self.parameters).await?;
        let described = shelf.planner().describe(&self.sql).await?;
        let sensitivity = |own: &ColumnRef| {
            let table = shelf.tables.iter().find(|table| same_name(&table.name, &own.table))?;
            Some(table.policy.columns.get(own.position)?.sensitivity)
        };
        let column = |(field, origin): &(Field, Columns)| {
            ResultColumn::of(
                field.name().clone(),
                field.data_type(),
                origin.iter().filter_map(sensitivity).max(),
                false,
            )
        };
        run.begin_attempt(Arc::new(plan.schema().as_arrow().clone()), described.iter().map(column).collect());
        run.remark(
            vec![
                "These rows are made up, to show the result's shape. No member is asked until the query is run."
                    .to_owned(),
            ],
            true,
        );
        let mut batches = self.session.client.run_locally(&plan, false).await?;
        while let Some(batch) = batches.try_next().await.map_err(ClientError::from)? {
            run.push(&batch)?;
        }
        Ok(())
    }

    async fn sync(&mut self) -> Result<(), Failure> {
        self.collaboration = self.session.client.sync_collaboration(&self.collaboration).await?.0;
        Ok(())
    }

    pub(crate) async fn answer(mut self, run: &Run) -> Result<(), Failure> {
        if let Some(name) = self.unset_parameter() {
            return Err(hadal_planner::SqlError::MissingParameter(name).into());
        }
        let (client, known) = (Arc::clone(&self.session.client), self.judge().await);
        let was_free = known.as_ref().is_ok_and(|approved| self.is_stored(approved));
        let mut approved = match known {
            // What it costs must be judged on the latest news.
            Ok(approved) if !approved.is_private() => Some(approved),
            Err(Obstacle(failure, _)) if failure.kind != crate::FailureKind::Agreement => return Err(failure),
            _ => None,
        };
        let (event, logger) =
            (Event::new(EventKind::Query, without_constants(&self.sql), []).at(self.name()), Arc::clone(&client));
        blocking(move || logger.workspace().log(event)).await?;
        loop {
            let is_fresh = approved.is_none();
            let own = match approved.take() {
                Some(approved) => approved,
                None => {
                    self.sync().await?;
                    self.judge().await.map_err(|Obstacle(failure, _)| failure)?
                }
            };
            if was_free && !self.is_stored(&own) {
                return Err(refusal(
                    "its stored answer no longer holds, as when a member publishes new rows. Nothing was spent: see what it now costs, and run it again",
                ));
            }
            let (outcome, site, witness) = tokio::select! {
                outcome = client.ask_members(&self.collaboration, own.ask.clone()) => outcome?,
                never = self.watch(run, &own) => match never {},
            };
            match outcome.and_then(|Outcome { answer, is_stored, .. }| Ok((answer?, is_stored))) {
                Ok((answered, is_stored)) => return self.deliver(run, &own, &answered, is_stored, (site, witness)),
                // This workspace or its worker may only have missed some news.
                Err(own) if !is_fresh && (own.ground.may_be_stale() || matches!(own.ground, Ground::Asleep)) => {}
                Err(trouble) => {
                    let spent =
                        if self.has_paid_for(&own) { ". The run had begun, so what it costs is spent" } else { "" };
                    return Err(refusal(trouble.words(&own.document) + spent));
                }
            }
        }
    }

    /// By this workspace's copy of its log, which the outcome has brought up to date.
    fn has_paid_for(&self, approved: &Approved) -> bool {
        let now = self.session.client.collaboration(&self.collaboration.record.id.to_string());
        now.is_ok_and(|now| now.record.debits.were_made_at(approved.at))
    }

    /// Shows how far a run over a network has come. If that fails, the run goes on unseen.
    async fn watch(&self, run: &Run, approved: &Approved) -> Infallible {
        if let (Work::Network(network, _), false) = (&approved.work, self.is_stored(approved)) {
            let reached = |stage| run.reach(stage_words(stage, network.iterations));
            reached(Stage::Reconciling);
            let _ = self.session.client.watch_run(&self.collaboration, approved.ask.digest(), reached).await;
        }
        std::future::pending().await
    }

    /// The agreement of that run, if it answers this question and all its members countersigned it.
    fn examine(&self, approved: &Approved, answered: &Answered) -> Option<(&Arc<Document>, JointRun)> {
        let (asked, run) = (answered.ask.open()?, run_id(&answered.ask, &answered.inputs));
        let document = self.collaboration.document(asked.agreement)?;
        let is_alike = document.plan_digest(asked.query) == approved.document.plan_digest(approved.query)
            && asked.values(document) == approved.ask.open()?.values(&approved.document);
        (answered.ask.digest() == approved.ask.digest() || (approved.is_private() && is_alike)).then_some(())?;
        let terms = document.terms();
        let countersignature = |member: &hadal_agreement::Member| {
            let worker = member.url().ok()?.fingerprint;
            let is_sound = |own: &&Statement<_>| {
                own.signer == worker && own.open().is_some_and(|own: hadal_agreement::Countersignature| own.run == run)
            };
            Some((member.name.clone(), answered.countersignatures.iter().find(is_sound)?.clone()))
        };
        let input = |pin: &hadal_agreement::Pin| {
            let (table, member) = (
                terms.tables.iter().find(|own| document.tag(own) == pin.table)?,
                &terms.members[terms.member_of(pin.member)?],
            );
            Some(format!("{} of {}, version {}, pinned as {}", table.name, member.name, pin.version, pin.publication))
        };
        let (inputs, countersignatures) = (
            answered.inputs.iter().map(input).collect::<Option<_>>()?,
            terms.members.iter().map(countersignature).collect::<Option<_>>()?,
        );
        Some((
            document,
            JointRun {
                run,
                agreement: document.digest,
                version: document.agreement.version,
                inputs,
                countersignatures,
            },
        ))
    }

    fn deliver(
        &self,
        run: &Run,
        approved: &Approved,
        answered: &Answered,
        is_stored: bool,
        witness: (String, Arc<Witness>),
    ) -> Result<(), Failure> {
        let (document, joint) = self.examine(approved, answered).ok_or_else(|| refusal(FORGED))?;
        let me = self.session.client.workspace().identity();
        let opened = match &approved.work {
            Work::Program(_) => open_answer(document, &approved.document.agreement.plans[approved.query], answered, me),
            Work::Network(_, run) => open_figure(document, &run.noises, answered, me),
        };
        let Opened { columns, rows } = opened.map_err(refusal)?;
        run.begin_attempt(rows.schema(), columns);
        let again = is_stored.then(|| "This is the stored answer of an earlier run, so it cost nothing.".to_owned());
        run.remark([rule_note(&approved.document, approved.query)].into_iter().chain(again).collect(), false);
        run.push(&rows)?;
        let version = |table: &hadal_agreement::Table| {
            let pins = answered.inputs.iter().filter(|pin| pin.table == document.tag(table));
            version_of(self.name(), document, table, &Vec::from_iter(pins.map(|pin| (pin.version, pin.publication))))
        };
        let read = approved.document.tables_of(approved.query).into_iter();
        let tables = read.filter_map(|own| document.terms().table(&own.name)).map(version).collect();
        run.record(Provenance {
            disclosure: self.disclosure(approved, is_stored),
            tables,
            sites: vec![evidence(witness)],
            joint: Some(joint),
        });
        Ok(())
    }
}

impl Engine {
    /// The one that `Explanation::amendment` describes.
    pub async fn draft_amendment(&self, sql: String, parameters: Parameters) -> Result<Drafted, Failure> {
        let session = self.session()?;
        let query = JointQuery::of(&session, &session.client.tables()?, &sql, &parameters)?;
        let query = query.ok_or_else(|| {
            refusal("that query names no table of a collaboration. `hadal collab show NAME` lists them")
        })?;
        if let Some(name) = query.unset_parameter() {
            return Err(hadal_planner::SqlError::MissingParameter(name).into());
        }
        let terms = match query.judge().await {
            Ok(_) => return Err(refusal("the agreement allows that query already. Run it")),
            Err(Obstacle(_, Some(amendment))) => query.on_top_of_own().await?.unwrap_or(amendment.terms),
            Err(Obstacle(failure, None)) => return Err(failure),
        };
        draft(&session.client, terms, Some(&query.collaboration)).await
    }
}
