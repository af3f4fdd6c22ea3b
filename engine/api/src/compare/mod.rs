//! Comparing the protections for a table and its queries, recommending one, and moving the table to it.

mod choice;
mod forecast;
mod moving;
mod recommend;
mod subject;

pub use choice::{Destination, ProtectionChoice, ShownLeak};
pub use forecast::Forecast;
use hadal_plan::Planning;
pub use moving::MoveOutline;
pub use recommend::{Recommendation, Servers};
use serde::Serialize;
use ts_rs::TS;

use self::subject::Subject;
use crate::design::check_storage_budget;
use crate::{Engine, Failure};

#[derive(Clone, Debug, Serialize, TS)]
pub struct ProtectionComparison {
    /// The table, and then the others that its queries read. They are compared, and move, together.
    pub tables: Vec<String>,
    pub queries: Vec<String>,
    pub choices: Vec<ProtectionChoice>,
    /// Answers to the three questions, as far as the workspace's sites suggest them.
    pub servers: Servers,
    /// The first is on the method.
    pub notes: Vec<String>,
}

impl Engine {
    /// It fetches one segment of each table, and runs no query.
    pub async fn compare_protections(
        &self,
        table: String,
        planning: Planning,
    ) -> Result<ProtectionComparison, Failure> {
        let session = self.session()?;
        check_storage_budget(&planning)?;
        let (mut subject, mut choices) = (Subject::of(&session, &table, planning).await?, Vec::new());
        for protector in session.client.protectors() {
            let choice = choice::choice(&session, &subject, *protector).await?;
            if let ([first, _, ..], Some(_)) = (&choice.sites[..], protector.designer()) {
                subject.notes.push(format!(
                    "What is said of {} is for site {}. At another, columns may share keys with the tables there and show more. A move says so before it starts.",
                    choice.protection, first.site
                ));
            }
            choices.push(choice);
        }
        Ok(ProtectionComparison {
            tables: subject.samples.iter().map(|own| own.facts.name.clone()).collect(),
            queries: subject.queries.iter().map(|(query, ..)| query.title()).collect(),
            choices,
            servers: self.servers_at_hand()?,
            notes: subject.notes,
        })
    }
}
