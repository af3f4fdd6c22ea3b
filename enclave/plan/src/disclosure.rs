//! The checker's findings, in plain words.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    CheckedPlan, ColumnLeak, ColumnRef, Columns, Design, Input, Leakage, Operator, Place, Protection, Sensitivity,
    Sizes, Stage, TableFacts, Target, Trust,
};

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct ColumnDisclosure {
    pub table: String,
    pub column: String,
    pub sensitivity: Sensitivity,
    /// What the query does with it: "read", "filtered", "joined", "grouped", "sorted", "aggregated".
    pub uses: Vec<String>,
    pub learns: String,
    /// Someone at the site can read its values. Output has only `learns`, which says so in words.
    #[serde(skip)]
    pub is_readable: bool,
    /// The scheme's name and how it works.
    pub scheme: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct KeyRelease {
    pub table: String,
    pub segments: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SiteDisclosure {
    pub site: String,
    pub protection: Protection,
    pub trust: Trust,
    pub headline: String,
    pub steps: Vec<String>,
    pub keys: Vec<KeyRelease>,
    pub learns: Vec<String>,
    pub columns: Vec<ColumnDisclosure>,
    /// Under a protection that pads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub sizes: Option<Sizes>,
    /// For an enclave that only re-encrypts: the site for which it does.
    #[serde(default, rename = "reencryptsFor", skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub reencrypts_for: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Disclosure {
    pub sites: Vec<SiteDisclosure>,
    /// What is left for this computer.
    pub local_finish: Vec<String>,
    /// About how much the local finish fetches if the sites filter out no row, where it does more than show the answer.
    pub fetch_bytes: Option<u64>,
    /// For a query of a collaboration, whose members' workers are then its one site.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub agreed: Option<AgreedDisclosure>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgreedDisclosure {
    /// Its id.
    pub collaboration: String,
    /// The agreement's name for the query.
    pub query: String,
    pub rule: String,
    pub recipients: Vec<String>,
    /// For a private answer: what it costs and what is then left, and how far off each figure may be.
    pub costs: Vec<String>,
    pub errors: Vec<String>,
    /// For a network: how long a run should take, and how much each member sends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub forecast: Option<String>,
    /// It has been answered before, and that answer is given again at no cost.
    pub is_stored: bool,
}

impl ColumnDisclosure {
    const NOTHING: &str = "Neither the values, nor which are equal or larger.";
    const NO_VALUES: &str = "Not the values.";
    /// How `learns` begins while the values are hidden.
    pub const DENIALS: [&str; 2] = [Self::NOTHING, Self::NO_VALUES];
}

fn column_disclosure(
    table: &TableFacts,
    position: usize,
    model: &dyn Leakage,
    trust: Trust,
    leaks: &BTreeSet<ColumnLeak>,
) -> ColumnDisclosure {
    let trust = trust.under(model);
    let (storage, column) = (model.storage(table, position), &table.policy.columns[position]);
    let reader = match trust {
        Trust::Simulated if model.needs_keys() => Some("The administrator can read the values once a query has run."),
        Trust::OneHost | Trust::Trial => Some("Whoever has two of the workers' folders can read the values."),
        _ => None,
    };
    let is_readable = reader.is_some() || leaks.contains(&ColumnLeak::Values);
    let denial = (!is_readable && !storage.caveats.contains(&Design::EXPOSED)).then_some(if leaks.is_empty() {
        ColumnDisclosure::NOTHING
    } else {
        ColumnDisclosure::NO_VALUES
    });
    let words: Vec<_> = leaks.iter().map(|leak| leak.words()).collect();
    let shown = words.chunk_by(|one, other| one.0 == other.0).map(|alike| {
        format!("{} {}.", alike[0].0, alike.iter().map(|(_, what)| *what).collect::<Vec<_>>().join(", and "))
    });
    let sentences = reader.or(denial).into_iter().chain(storage.caveats).map(str::to_owned).chain(shown);
    ColumnDisclosure {
        table: table.name.clone(),
        column: column.name.clone(),
        sensitivity: column.sensitivity,
        uses: Vec::new(),
        learns: sentences.collect::<Vec<_>>().join(" "),
        is_readable,
        scheme: storage.scheme,
    }
}

/// What a site learns from holding a table.
pub fn stored_disclosure(table: &TableFacts, model: &dyn Leakage, trust: Trust) -> Vec<ColumnDisclosure> {
    let disclose = |column| {
        column_disclosure(table, column, model, trust, &model.storage(table, column).leaks.into_iter().collect())
    };
    (0..table.policy.columns.len()).map(disclose).collect()
}

impl CheckedPlan {
    pub fn disclosure(&self, trust_in: &dyn Fn(&str) -> Trust) -> Disclosure {
        let mut disclosure =
            Disclosure { sites: Vec::new(), local_finish: Vec::new(), fetch_bytes: None, agreed: None };
        let mut bytes = 0;
        for (number, stage) in self.plan().stages.iter().enumerate() {
            if let Place::Reencryptor { name, .. } = &stage.place {
                disclosure.sites.extend(self.reencryptor(number, stage, name, trust_in(name)));
                continue;
            }
            let mut suppliers = stage.inputs.iter().filter_map(|input| match input {
                Input::Supplied(from) => Some(&self.plan().stages[*from].place),
                _ => None,
            });
            let steps = stage.operators.iter().map(|operator| self.step(operator, &mut suppliers));
            let (Place::Site { name, protection }, Some(model)) = (&stage.place, self.models[number]) else {
                disclosure.local_finish.extend(steps);
                continue;
            };
            let trust = trust_in(name).under(model);
            if !model.needs_keys() && !model.is_padded() && disclosure.local_finish.is_empty() {
                disclosure.local_finish.push("Decrypt what the site returns".to_owned());
            }
            let read = self.tables.iter().filter(|table| {
                stage.inputs.iter().any(|input| matches!(input, Input::Table { id, .. } if *id == table.id))
            });
            let keys = read.clone().filter(|_| model.needs_keys());
            let caveats = [
                (trust == Trust::Simulated && model.needs_keys()).then_some("Every column of the rows that a table has when it is queried, then or at any later time, because the site is sent the keys of those rows."),
                (self.models.iter().flatten().count() > 1 && !model.is_padded()).then_some("Whether its part is fetched, when, and how far, which can depend on the rows from the other parts."),
            ];
            let mut columns = Vec::new();
            for (column, leaks) in &self.leaks[number] {
                let (Some(table), Some(policy)) = (self.table(column), self.column(column)) else { continue };
                let mut entry = column_disclosure(table, column.position, model, trust, leaks);
                for (verb, used) in stage.operators.iter().flat_map(Operator::uses) {
                    if used.contains(column) && !entry.uses.iter().any(|known| known == verb) {
                        entry.uses.push(verb.to_owned());
                    }
                }
                columns.push(entry);
                bytes += read.clone().find(|table| table.name == column.table).map_or(0, |table| table.rows)
                    * policy.column_type.usual_width() as u64;
            }
            disclosure.sites.push(SiteDisclosure {
                site: name.clone(),
                protection: *protection,
                trust,
                headline: trust.headline(model.needs_keys()).to_owned(),
                steps: steps.collect(),
                keys: keys.map(|table| KeyRelease { table: table.name.clone(), segments: table.segments }).collect(),
                learns: model
                    .always()
                    .iter()
                    .copied()
                    .chain(caveats.into_iter().flatten())
                    .map(str::to_owned)
                    .collect(),
                columns,
                sizes: self.sizes[number].clone(),
                reencrypts_for: None,
            });
        }
        disclosure.fetch_bytes = (!disclosure.local_finish.is_empty() && !disclosure.sites.is_empty()).then_some(bytes);
        disclosure
    }

    fn reencryptor(&self, number: usize, stage: &Stage, name: &str, trust: Trust) -> Option<SiteDisclosure> {
        let Place::Site { name: site, .. } = &self.asked_by(number, stage).ok()?.place else { return None };
        let (of, how) = stage.reencryptions().next()?;
        let learns = match trust {
            Trust::Simulated => "The enclave decrypts it, and its administrator can read the values.",
            _ => "The enclave decrypts it. A server that watches memory use may learn which values take more work.",
        };
        let column = |column: &ColumnRef| {
            Some(ColumnDisclosure {
                table: column.table.clone(),
                column: self.column(column)?.name.clone(),
                sensitivity: self.sensitivity(column),
                uses: vec!["re-encrypted".to_owned()],
                learns: learns.to_owned(),
                is_readable: trust == Trust::Simulated,
                scheme: "Decrypted inside the enclave, with keys that it drops after this run".to_owned(),
            })
        };
        let tables = self.tables.iter().filter(|table| of.iter().any(|column| column.table == table.name));
        let returned = match how.to {
            Target::Matches => format!("Tell {site} which rows match"),
            Target::Deterministic => format!("Give {site} the values under the key of the column that they join"),
            Target::Paillier => format!("Give {site} each product in a form that it can add up"),
        };
        let always = [
            "The keys of these columns, which open the columns that share them in a join too. Most open later rows as well, until a rotation.",
            "How many rows it is sent, and any condition that it tests, with its constants.",
        ];
        Some(SiteDisclosure {
            site: name.to_owned(),
            // It is trusted just as that protection's sites are.
            protection: Protection::Enclave,
            trust,
            headline: trust.headline(true).to_owned(),
            steps: vec![format!("Decrypt{}", self.list("the values of", of)), returned],
            keys: tables.map(|table| KeyRelease { table: table.name.clone(), segments: table.segments }).collect(),
            learns: always.map(str::to_owned).into(),
            columns: of.iter().filter_map(column).collect(),
            sizes: None,
            reencrypts_for: Some(site.clone()),
        })
    }

    /// Each as `table.column`.
    pub fn names(&self, columns: &Columns) -> Vec<String> {
        columns.iter().filter_map(|column| Some(format!("{}.{}", column.table, self.column(column)?.name))).collect()
    }

    fn list(&self, lead: &str, columns: &Columns) -> String {
        let names = self.names(columns);
        if names.is_empty() { String::new() } else { format!(" {lead} {}", names.join(", ")) }
    }

    /// Each re-encryption takes the next of the `suppliers`.
    fn step<'a>(&self, operator: &Operator, suppliers: &mut impl Iterator<Item = &'a Place>) -> String {
        let list = |lead: &str, columns: &Columns| self.list(lead, columns);
        // A plan does not declare which of a sort's keys comes first.
        let keys = |lead: &str, columns: &Columns| {
            list(lead, columns) + if columns.len() > 1 { " (listed in table order)" } else { "" }
        };
        match operator {
            Operator::Scan { table, .. } => format!("Read {table}"),
            Operator::Filter { on } => format!("Filter{}", list("on", on)),
            Operator::Join { on } => format!("Join{}", list("on", on)),
            Operator::Aggregate { by, .. } => format!("Summarize{}", list("by", by)),
            Operator::Window { by, order } => {
                format!("Compute over a window{}{}", list("by", by), keys("in order of", order))
            }
            Operator::Sort { by } => format!("Sort{}", keys("by", by)),
            Operator::Limit => "Keep a limited number of rows".to_owned(),
            Operator::Union => "Append the results".to_owned(),
            Operator::Unnest { of } => format!("Expand lists{}", list("from", of)),
            Operator::Reencrypt { of, .. } => match suppliers.next() {
                Some(Place::Reencryptor { name, .. }) => format!("Take what {name} has worked out{}", list("from", of)),
                _ => format!("Take what this computer has worked out{}", list("from", of)),
            },
            Operator::Recurse => "Repeat until no new rows appear".to_owned(),
        }
    }
}
