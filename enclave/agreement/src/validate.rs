//! Whether terms make sense, before any query of theirs is planned.

use std::collections::HashSet;

use hadal_plan::{ColumnType, Padding, same_name};
use hadal_shares_site::PARTIES;

use crate::{Method, Query, Rule, Table, Terms};

const MAX_MEMBERS: usize = 32;
/// Every two have a link, and sign for each other.
const MAX_NETWORK_MEMBERS: usize = 256;
const MAX_NAME_CHARS: usize = 64;
const MAX_ROWS: u64 = 1 << 28;
const MAX_WIDTH: u32 = 1 << 12;
/// A contribution's segments times its columns, each of which is planned for.
const MAX_STORED_COLUMNS: usize = 1 << 22;
const MAX_LIMIT: u64 = 1_000_000;

pub(crate) type Verdict = Result<(), String>;

pub(crate) fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise()) }
}

/// Whether it shows nothing itself, or moves the text around it.
pub fn is_invisible(c: char) -> bool {
    c.is_control() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Others read them before they sign, so nothing in one may hide or pass for a line of its own.
pub(crate) fn names<'a>(what: &str, names: impl IntoIterator<Item = &'a String>) -> Verdict {
    let mut seen = HashSet::new();

    names.into_iter().try_for_each(|name| {
        require(
            !name.is_empty()
                && name.trim() == name
                && name.chars().count() <= MAX_NAME_CHARS
                && !name.contains(is_invisible),
            || format!("{name:?} cannot be a {what}'s name. Use 1 to {MAX_NAME_CHARS} visible characters"),
        )?;
        require(seen.insert(name.to_lowercase()), || {
            format!("there is more than one {what} {name}. Keep one, or name them apart")
        })
    })
}

pub(crate) fn is_word(name: &str) -> bool {
    name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}

impl Rule {
    fn validate(&self) -> Verdict {
        match *self {
            Self::Groups { least } => require(least >= 2, || "the least size of a group must be 2 or more".into()),
            Self::Private { epsilon, delta, groups, rows, .. } => {
                require((1e-4..=10.0).contains(&epsilon), || "epsilon must be from 0.0001 to 10".into())?;
                require((1e-12..=1e-3).contains(&delta), || {
                    format!("delta must be from 1e-12 to 1e-3. {:e} is usual", Padding::USUAL_DELTA)
                })?;
                require([groups, rows].iter().all(|limit| (1..=MAX_LIMIT).contains(limit)), || {
                    format!("a person's groups and rows must each be from 1 to {MAX_LIMIT}")
                })
            }
            Self::Rows | Self::Aggregates => Ok(()),
        }
    }
}

impl Terms {
    pub fn validate(&self) -> Verdict {
        names("collaboration", [&self.name])?;
        require(is_word(&self.name), || {
            "a collaboration's name begins its tables' names. Use letters, digits and _".into()
        })?;
        self.validate_members()?;
        if let Some(network) = &self.network {
            return network.validate(self);
        }
        self.rule.validate().map_err(|fault| format!("in the usual rule, {fault}"))?;
        names("table", self.tables.iter().map(|table| &table.name))?;
        require(!self.tables.is_empty(), || "it has no table. Add one that a member contributes".into())?;
        for table in &self.tables {
            self.validate_table(table).map_err(|fault| format!("in table {}, {fault}", table.name))?;
        }
        names("query", self.queries.iter().map(|query| &query.name))?;
        self.queries.iter().try_for_each(|query| {
            self.validate_query(query).map_err(|fault| format!("in query {}, {fault}", query.name))
        })
    }

    pub(crate) fn known<'a>(&self, what: &str, members: impl IntoIterator<Item = &'a String> + Clone) -> Verdict {
        names(what, members.clone())?;
        members.into_iter().try_for_each(|name| {
            require(self.member_named(name).is_some(), || {
                let all = Vec::from_iter(self.members.iter().map(|member| &member.name[..]));
                format!("the {what} {name} is not a member. They are {}", all.join(", "))
            })
        })
    }

    fn validate_members(&self) -> Verdict {
        names("member", self.members.iter().map(|member| &member.name))?;
        require(self.network.is_some() == (self.on == Method::Graph), || {
            "a network goes with on = \"graph\", and with nothing else".into()
        })?;
        let most = if self.on == Method::Graph { MAX_NETWORK_MEMBERS } else { MAX_MEMBERS };
        require((2..=most).contains(&self.members.len()), || format!("it needs from 2 to {most} members"))?;
        let mut seen = HashSet::new();
        for member in &self.members {
            let url = member.url().map_err(|fault| format!("for {}, {fault}", member.name))?;
            let is_own = seen.insert(("workspace", member.identity)) && seen.insert(("worker", url.fingerprint));
            require(is_own, || {
                format!("{} has another member's workspace or worker. Each needs its own", member.name)
            })?;
        }
        self.known("party", &self.parties)?;
        let policy = self.enclaves.policy();
        match self.on {
            Method::Graph => require(self.parties.is_empty() && policy == Default::default(), || {
                "a network has no parties, and its members do not attest each other. Take out `parties` and `enclaves`"
                    .into()
            }),
            Method::Shares => require(self.parties.len() == PARTIES, || {
                "on shares, three members' workers hold them. Name those as its parties: one need contribute no table"
                    .into()
            }),
            Method::Enclaves => {
                require(self.parties.is_empty(), || "on enclaves there are no parties. Take them out".into())?;
                let spelled = policy.clone().normalized().map_err(|fault| fault.to_string())?;
                require(spelled == policy, || {
                    "spell its measurements and TCB statuses as `hadal site list` does".into()
                })?;
                require(policy.allow_simulated || !policy.measurements.is_empty(), || {
                    "on enclaves it needs a measurement that every worker must have. Pin one, or put it on shares"
                        .into()
                })
            }
        }
    }

    fn validate_table(&self, table: &Table) -> Verdict {
        require(is_word(&table.name), || "its name must be letters, digits and _".into())?;
        names("column", table.columns.iter().map(|column| &column.name))?;
        require(!table.columns.is_empty(), || "there is no column. Add one".into())?;
        let mapped = table.contributions.iter().flat_map(|own| own.columns.keys());
        for name in table.key.iter().chain(&table.person).chain(mapped) {
            require(table.position(name).is_some(), || format!("there is no column {name}"))?;
        }
        for column in &table.columns {
            let (name, is_text) = (&column.name, matches!(column.column_type, ColumnType::Text | ColumnType::Binary));
            let has_width = column.width.is_some_and(|width| (1..=MAX_WIDTH).contains(&width));
            require(!is_text || has_width || column.values.as_ref().is_some_and(|values| !values.is_empty()), || {
                format!(
                    "column {name} needs a width, from 1 to {MAX_WIDTH} bytes, or a list of values, so that its size shows nothing"
                )
            })?;
            require(column.repeats != Some(0) && column.distinct != Some(0), || {
                format!("a bound of column {name} is 0")
            })?;
            let is_key = |reference: &String| {
                let (other, key) = reference.split_once('.')?;
                self.table(other).filter(|other| matches!(&other.key[..], [own] if same_name(own, key)))
            };
            require(column.references.iter().all(|reference| is_key(reference).is_some()), || {
                format!("column {name} must refer to the key of one of the agreement's tables, as TABLE.COLUMN")
            })?;
        }
        self.known("contributor", table.contributions.iter().map(|own| &own.member))?;
        require(!table.contributions.is_empty(), || "nobody contributes. Add a member's contribution".into())?;
        table.contributions.iter().try_for_each(|own| {
            require((1..=MAX_ROWS).contains(&own.rows), || {
                format!("the rows of {} must be from 1 to {MAX_ROWS}", own.member)
            })?;
            require(table.segments(own).1 * table.columns.len() <= MAX_STORED_COLUMNS, || {
                format!("the contribution of {} is too large. Give it fewer rows, or narrower columns", own.member)
            })?;
            names("source", own.table.iter())?;
            own.columns.values().try_for_each(|name| names("source column", [name]))?;
            require(own.budget.is_none_or(|budget| budget.is_sound()), || {
                format!(
                    "the budget of {} needs an epsilon of 0 or more, a delta from 0 to 0.1, and a calendar period",
                    own.member
                )
            })
        })
    }

    fn validate_query(&self, query: &Query) -> Verdict {
        self.known("recipient", &query.recipients)?;
        require(!query.recipients.is_empty(), || "nobody receives the answer. Name a recipient".into())?;
        names("parameter", query.parameters.iter().map(|parameter| &parameter.name))?;
        require(query.join_rows != Some(0), || "join_rows must be at least 1".into())?;
        require(query.rule.cost().is_none() || (query.bounds.is_empty() && query.join_rows.is_none()), || {
            "a private answer cannot say that a bound was too low, so it can have none. Declare how often a person's rows repeat instead".into()
        })?;
        query.rule.validate()
    }
}
