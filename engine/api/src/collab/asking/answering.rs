//! Asking the members, and holding their answer to the question.

use std::convert::Infallible;
use std::sync::Arc;

use hadal_agreement::{
    Answered, Approved, Countersignature, Document, Ground, Member, Outcome, Pin, Statement, Work, run_id,
};
use hadal_client::Witness;
use hadal_collab::{Opened, open_answer, open_figure, rule_note, stage_words};
use hadal_graph::Stage;
use hadal_planner::{SqlError, without_constants};
use hadal_report::JointRun;
use hadal_workspace::{Event, EventKind};

use super::{JointQuery, Obstacle};
use crate::collab::refusal;
use crate::collab::tables::version_of;
use crate::failure::blocking;
use crate::queries::{Provenance, Run, evidence};
use crate::{Failure, FailureKind};

const FORGED: &str = "your worker gave the answer of another question, or one that not every member countersigned. Do not trust it, and look into your worker";

impl JointQuery {
    async fn sync(&mut self) -> Result<(), Failure> {
        self.collaboration = self.session.client.sync_collaboration(&self.collaboration).await?.0;
        Ok(())
    }

    pub(crate) async fn answer(mut self, run: &Run) -> Result<(), Failure> {
        if let Some(name) = self.unset_parameter() {
            return Err(SqlError::MissingParameter(name).into());
        }
        let (client, known) = (Arc::clone(&self.session.client), self.judge().await);
        let was_free = known.as_ref().is_ok_and(|approved| self.is_stored(approved));
        let mut approved = match known {
            // What it costs must be judged on the latest news.
            Ok(approved) if !approved.is_private() => Some(approved),
            Err(Obstacle(failure, _)) if failure.kind != FailureKind::Agreement => return Err(failure),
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
        let countersignature = |member: &Member| {
            let worker = member.url().ok()?.fingerprint;
            let is_sound = |own: &&Statement<_>| {
                own.signer == worker && own.open().is_some_and(|own: Countersignature| own.run == run)
            };
            Some((member.name.clone(), answered.countersignatures.iter().find(is_sound)?.clone()))
        };
        let input = |pin: &Pin| {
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
