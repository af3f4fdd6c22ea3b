//! Suggested sensitivities and keys, from columns' names and the first rows. They are only ever suggestions.

use std::collections::HashSet;

use hadal_plan::{ColumnType, SecureType, Sensitivity, same_name};
use serde::Serialize;
use ts_rs::TS;

use crate::suggest_facts::suggest_facts;
use crate::{NamedPolicy, Survey};

#[derive(Clone, Debug, Serialize, TS)]
pub struct Suggestion {
    pub column: String,
    pub sensitivity: Sensitivity,
    pub reason: String,
    /// These two are what the first rows bear out. They are offered, and in no policy until the analyst takes them.
    pub secure: SecureType,
    pub values: Option<Vec<String>>,
}

/// Each entry is a word of the name, or two run together.
const TELLING_NAMES: [(&str, &str); 8] = [
    (
        "a national or official id",
        "ssn nino nhs nationalid socialsecurity passport drivers driverslicense taxid tin mrn bsn nif dni cpf aadhaar",
    ),
    (
        "a person's name",
        "firstname lastname surname forename givenname familyname fullname middlename maiden patientname contactname customername employeename",
    ),
    ("a way to reach a person", "email mail phone telephone mobile fax address street lat lon latitude longitude ip"),
    ("a date or place of birth or death", "birth birthdate birthday birthplace dob born deathdate death"),
    (
        "a diagnosis or a treatment",
        "diagnosis diagnoses diag dx icd icd9 icd10 snomed condition disease medication drug prescription symptom hiv",
    ),
    ("pay or wealth", "salary salaries income wage wages pay compensation bonus earnings"),
    ("an account or a secret", "iban cardnumber creditcard accountnumber password pin"),
    ("a protected characteristic", "race ethnicity religion sexuality orientation disability"),
];
const PERSON_NAMES: [&str; 4] = ["name", "first", "last", "middle"];

type Looks = fn(&str) -> bool;
const TELLING_VALUES: [(&str, Looks); 5] = [
    ("national ids", |value| ["999-99-9999", "AA999999A", "999 999 9999"].contains(&shape(value).as_str())),
    ("e-mail addresses", |value| {
        !value.contains(' ') && value.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
    }),
    ("diagnosis codes", |value| shape(value).starts_with("A99.9") && value.len() <= 8),
    ("diagnoses", |value| value.ends_with("(disorder)") || value.ends_with("(finding)")),
    ("bank accounts", |value| {
        shape(value).starts_with("AA99")
            && (15..=34).contains(&value.len())
            && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
    }),
];

fn shape(value: &str) -> String {
    value
        .chars()
        .map(|c| {
            if c.is_ascii_digit() {
                '9'
            } else if c.is_ascii_uppercase() {
                'A'
            } else {
                c
            }
        })
        .collect()
}

/// `patientFirst_name` is "patient", "first", "name".
pub(crate) fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for c in name.chars() {
        if c.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        after_lower = c.is_lowercase();
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced.to_lowercase().split_whitespace().map(str::to_owned).collect()
}

pub fn suggest_sensitivities(survey: &Survey) -> Vec<Suggestion> {
    let suggest = |(position, column): (usize, &hadal_plan::ColumnPolicy)| {
        let words = words(&column.name);
        let pairs: Vec<_> = words.windows(2).map(<[_]>::concat).collect();
        let named = TELLING_NAMES
            .iter()
            .find(|(_, known)| known.split(' ').any(|known| words.iter().chain(&pairs).any(|word| word == known)));
        let is_person = column.column_type == ColumnType::Text && PERSON_NAMES.contains(&words.concat().as_str());
        let named = named.map(|(what, _)| *what).or(is_person.then_some("a person's name"));
        let count = survey.sampled(position).count();
        let valued = TELLING_VALUES
            .iter()
            .find(|(_, looks)| survey.sampled(position).filter(|value| looks(value)).count() * 4 > count);
        let (sensitivity, reason) = match (named, valued) {
            (_, Some((what, _))) => (Sensitivity::High, format!("Its values look like {what}.")),
            (Some(what), _) => (Sensitivity::High, format!("Its name suggests {what}.")),
            _ => {
                (Sensitivity::Low, "Nothing sensitive was recognized, but nothing shows that it is public.".to_owned())
            }
        };
        let (secure, values) = suggest_facts(survey, position, column);
        Suggestion { column: column.name.clone(), sensitivity, reason, secure, values }
    };
    survey.policy().columns.iter().enumerate().map(suggest).collect()
}

/// Gives each new table a primary key where one shows, and references to the keys of the new and `existing` tables.
pub fn suggest_keys(new: &mut [(NamedPolicy, &Survey)], existing: &[NamedPolicy]) {
    let singular = |table: &str| {
        let name = words(table).concat();
        name.strip_suffix("ies").map(|stem| format!("{stem}y")).unwrap_or_else(|| name.trim_end_matches('s').to_owned())
    };
    for (NamedPolicy { table, policy }, survey) in &mut *new {
        let is_key = |position: &usize| {
            let name = words(&policy.columns[*position].name);
            let is_named =
                [String::from("id"), singular(table) + "id", singular(table) + "key"].contains(&name.concat());
            let leads = *position == 0
                && name.last().is_some_and(|word| word == "id")
                && survey.rows == survey.sample.len() as u64;
            (is_named || leads)
                && survey.rows > 1
                && survey.sampled(*position).collect::<HashSet<_>>().len() == survey.sample.len()
        };
        policy.primary_key = (0..policy.columns.len())
            .find(is_key)
            .map(|position| policy.columns[position].name.clone())
            .into_iter()
            .collect();
    }
    let parents: Vec<_> = new.iter().map(|(named, _)| named.clone()).chain(existing.iter().cloned()).collect();
    for (NamedPolicy { table, policy }, _) in new {
        for column in policy.columns.iter_mut().filter(|column| policy.primary_key != [column.name.as_str()]) {
            let name = words(&column.name).concat();
            let reference = |parent: &NamedPolicy| {
                let [key] = &parent.policy.primary_key[..] else { return None };
                let key_type = parent.policy.columns[parent.policy.position(key)?].column_type;
                let stem = singular(&parent.table);
                let is_named = name == stem || name == stem + "id" || (name != "id" && name == words(key).concat());
                (is_named && key_type == column.column_type && !same_name(&parent.table, table))
                    .then(|| format!("{}.{key}", parent.table))
            };
            column.references = parents.iter().find_map(reference);
        }
    }
}
