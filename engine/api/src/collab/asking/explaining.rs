//! What a joint query would disclose and cost, and its preview. Neither contacts anybody.

use std::sync::Arc;

use datafusion::arrow::datatypes::Field;
use futures::TryStreamExt;
use hadal_agreement::{Approved, Checked, Work};
use hadal_client::ClientError;
use hadal_collab::{network_disclosure, rule_note, with_synthetic_rows};
use hadal_plan::{AgreedDisclosure, ColumnRef, Columns, Disclosure, SiteDisclosure, same_name};
use hadal_planner::{ResultColumn, parameter_names};

use super::{JointQuery, Obstacle};
use crate::builder::Shelf;
use crate::collab::{refusal, sentence};
use crate::queries::Run;
use crate::{Explanation, Failure};

impl JointQuery {
    pub(super) fn disclosure(&self, approved: &Approved, is_stored: bool) -> Disclosure {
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
}
