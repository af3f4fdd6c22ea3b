//! A report's parameter values, checked against their types, as its cards' queries get them.

use std::collections::BTreeMap;

use arrow::array::timezone::Tz;
use chrono::{Datelike, Days, Months, NaiveDate, Utc};

use crate::{ParameterKind, ReportParameter};

#[derive(Default)]
pub struct Bound {
    pub values: BTreeMap<String, String>,
    /// The names that have no value.
    pub unset: Vec<String>,
    /// The names whose value is not of their type, with why.
    pub faults: BTreeMap<String, String>,
}

pub fn today_in(zone: Option<&str>) -> Result<NaiveDate, String> {
    let name = zone.unwrap_or("UTC");
    let zone: Tz =
        name.parse().map_err(|_| format!("\"{name}\" is not a time zone. Use a name such as Europe/Paris."))?;
    Ok(Utc::now().with_timezone(&zone).date_naive())
}

impl ReportParameter {
    /// The names by which queries know it.
    pub fn names(&self) -> Vec<String> {
        match self.kind {
            ParameterKind::DateRange => vec![format!("{}_from", self.name), format!("{}_to", self.name)],
            _ => vec![self.name.clone()],
        }
    }

    pub fn title(&self) -> &str {
        if self.label.is_empty() { &self.name } else { &self.label }
    }

    /// One value for each of its names.
    fn read(&self, text: &str, today: NaiveDate) -> Result<Vec<String>, String> {
        let refusal = |wanted| format!("The parameter {} must be {wanted}, not \"{text}\".", self.title());
        match self.kind {
            ParameterKind::Text | ParameterKind::List => Ok(vec![text.to_owned()]),
            ParameterKind::Number if text.trim().parse().is_ok_and(f64::is_finite) => {
                Ok(vec![text.trim().trim_start_matches('+').to_owned()])
            }
            ParameterKind::Number => Err(refusal("a number")),
            ParameterKind::DateRange => match date_range(text, today).filter(|(first, last)| first <= last) {
                Some((first, last)) => Ok(vec![first.to_string(), last.to_string()]),
                None => Err(refusal("a range such as 2024-01-01..2024-03-31, last 3 months or this year")),
            },
        }
    }
}

/// A parameter that `given` lacks takes its default.
pub fn bind(parameters: &[ReportParameter], given: &BTreeMap<String, String>, today: NaiveDate) -> Bound {
    let mut bound = Bound::default();
    for parameter in parameters {
        let (text, names) = (given.get(&parameter.name).unwrap_or(&parameter.default), parameter.names().into_iter());
        match parameter.read(text, today) {
            _ if text.is_empty() => bound.unset.extend(names),
            Ok(values) => bound.values.extend(names.zip(values)),
            Err(fault) => bound.faults.extend(names.map(|name| (name, fault.clone()))),
        }
    }
    bound
}

/// As in a filter, the last 3 months are whole months, and do not include this one.
fn date_range(text: &str, today: NaiveDate) -> Option<(NaiveDate, NaiveDate)> {
    if let Some((first, last)) = text.split_once("..") {
        return Some((first.trim().parse().ok()?, last.trim().parse().ok()?));
    }
    let text = text.to_lowercase();
    let (back, unit) = match text.split_whitespace().collect::<Vec<_>>()[..] {
        ["this", unit] => (0, unit),
        ["last", unit] => (1, unit),
        ["last", count, unit] => (count.parse::<u16>().ok().filter(|count| *count > 0)?.into(), unit),
        _ => return None,
    };
    let (days, months) = match unit.trim_end_matches('s') {
        "day" => (1, 0),
        "week" => (7, 0),
        "month" => (0, 1),
        "quarter" => (0, 3),
        "year" => (0, 12),
        _ => return None,
    };
    let start = match months {
        0 => today - Days::new((today.weekday().num_days_from_monday() % days).into()),
        _ => NaiveDate::from_ymd_opt(today.year(), today.month0() / months * months + 1, 1)?,
    };
    let after = if back == 0 { start + Days::new(days.into()) + Months::new(months) } else { start };
    let first =
        start.checked_sub_days(Days::new((days * back).into()))?.checked_sub_months(Months::new(months * back))?;
    Some((first, after.pred_opt()?))
}
