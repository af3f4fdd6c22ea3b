//! Whether a program keeps to its output rule.

use std::collections::{BTreeMap, BTreeSet};

use hadal_circuit::{Expr, Function, Id, Kind, Literal};
use hadal_oblivious_site::{Action, Bounds, JoinKind, Measure, Program, Size, describe};
use hadal_plan::Columns;

use super::Unsound;
use super::whose::Whose;
use crate::{Reliance, Rule, Table, Terms};

type Verdict<T = ()> = Result<T, &'static str>;

const UNGUARDED: &str = "all that it gives must come from one summary, to which the rule is applied";

struct Examined<'a> {
    program: &'a Program,
    tables: &'a [&'a Table],
    terms: &'a Terms,
    is_public: &'a [bool],
    /// With no declared key believed.
    bounds: Vec<Bounds>,
    origins: BTreeMap<Id, Columns>,
    whose: Whose,
}

pub(super) fn check(
    program: &Program,
    tables: &[&Table],
    is_public: &[bool],
    terms: &Terms,
    rule: &Rule,
) -> Result<(), Unsound> {
    let facts = Vec::from_iter(tables.iter().map(|table| terms.facts(table, None, Reliance::None)));
    let (facts, last) = (Vec::from_iter(&facts), program.steps.len() - 1);
    let (bounds, origins) = (Bounds::of_all(program, &facts)?, describe(program, &facts).origins);
    let examined = Examined { program, tables, terms, is_public, bounds, origins, whose: Whose::of(program, tables) };
    let releases = program.steps.iter().filter(|step| matches!(step.action, Action::Release(_))).count();
    if releases != usize::from(rule.cost().is_some()) {
        return Err(Unsound::Malformed);
    }
    match rule {
        Rule::Rows => Ok(()),
        Rule::Aggregates => examined.aggregated(last),
        Rule::Groups { least } => examined.aggregated(last).and_then(|()| examined.large_enough(last, *least)),
        Rule::Private { groups, .. } => examined.private(last, rule, *groups),
    }
    .map_err(Unsound::Rule)?;
    let mut contributions = tables.iter().filter(|table| table.person.is_some()).flat_map(|table| &table.contributions);
    if rule.cost().is_some() && contributions.any(|own| own.budget.is_none()) {
        Err(Unsound::Unbudgeted)
    } else {
        Ok(())
    }
}

fn has_float(expr: &Expr, floats: &BTreeSet<Id>) -> bool {
    match expr {
        Expr::Column(id) => floats.contains(id),
        Expr::Literal(Literal::Float(_)) | Expr::Secret(_, Kind::Float) | Expr::Call(Function::ToFloat, _) => true,
        Expr::Literal(_)
        | Expr::Secret(..)
        | Expr::Call(Function::In | Function::Less | Function::Same | Function::IsNull, _) => false,
        Expr::Call(_, arguments) => arguments.iter().any(|argument| has_float(argument, floats)),
    }
}

impl Examined<'_> {
    /// The tables and the columns, of sensitive tables, that these are made from.
    fn sources(&self, ids: &[Id]) -> Vec<(&Table, usize)> {
        let columns = ids.iter().filter_map(|id| self.origins.get(id)).flatten();
        let sources = columns.filter_map(|column| Some((self.terms.table(&column.table)?, column.position)));
        sources.filter(|(table, _)| !self.terms.is_public(table)).collect()
    }

    fn names_nobody(&self, by: &[Id]) -> Verdict {
        let sources = self.sources(by);
        let has = |table: &Table, name: &String| {
            sources.iter().any(|(own, at)| own.name == table.name && Some(*at) == table.position(name))
        };
        let is_telling = |(table, _): &(&Table, usize)| {
            table.person.iter().any(|person| has(table, person))
                || (!table.key.is_empty() && table.key.iter().all(|name| has(table, name)))
        };
        if sources.iter().any(is_telling) {
            Err("it groups by a person or by a table's key, which lists single rows")
        } else {
            Ok(())
        }
    }

    fn aggregated(&self, number: usize) -> Verdict {
        let step = &self.program.steps[number];
        match &step.action {
            _ if self.is_public[number] => Ok(()),
            Action::Scan { .. } => Err("it gives single rows. Count, sum or average them"),
            Action::Group { measures, .. } if measures.is_empty() => Err("it lists values. Count, sum or average them"),
            Action::Group { by, measures } => {
                let is_extreme = |(_, own): &(Id, Measure)| matches!(own, Measure::Min(id) | Measure::Max(id) if !self.sources(&[*id]).is_empty());
                if measures.iter().any(is_extreme) {
                    Err("a least or a greatest value is one row's own")
                } else if measures.iter().any(|(id, _)| self.whose.picks_out(*id)) {
                    Err("a figure in it depends on who a person is, or on a row's key. Those can only be counted")
                } else {
                    self.names_nobody(by)
                }
            }
            _ => step.inputs.iter().try_for_each(|input| self.aggregated(*input)),
        }
    }

    /// The first step below that is what is wanted, with nothing but single inputs on the way.
    fn first<'b, T>(&'b self, mut number: usize, wanted: impl Fn(usize, &'b Action) -> Option<T>) -> Verdict<T> {
        loop {
            let step = &self.program.steps[number];
            match (wanted(number, &step.action), &step.action, &step.inputs[..]) {
                (Some(found), ..) => return Ok(found),
                (_, Action::Group { .. }, _) | (_, _, [] | [_, _, ..]) => return Err(UNGUARDED),
                (_, _, [input]) => number = *input,
            }
        }
    }

    fn large_enough(&self, last: usize, least: u64) -> Verdict {
        let steps = &self.program.steps;
        let guard = |size: Id| Function::Not.of([Function::Less.of([Expr::Column(size), Expr::number(least)])]);
        let (by, shown, measure, input) = self.first(last, |number, action| {
            let (Action::Filter(condition), [input]) = (action, &steps[number].inputs[..]) else { return None };
            let counted = |number: usize, action: &Action| {
                let Action::Group { by, measures } = action else { return None };
                let shown = by.iter().copied().chain(measures.iter().filter_map(|(_, own)| own.column())).collect();
 Some((by.clone(), shown, measures.iter().find(|(id, _)| *condition == guard(*id))?.1, steps[number].inputs[0]))
            };
            // With no person column the count may be a sum of counts, which a step above that has made whole.
            let is_made = |action: &Action| matches!(action, Action::Compute(values) if values.iter().any(|(id, _)| *condition == guard(*id)));
            let made = is_made(&steps[*input].action).then_some((Vec::new(), Vec::new(), Measure::Count(None), *input));
            self.first(*input, counted).ok().or(made)
        })?;
        match measure {
            Measure::Count(Some(person))
                if self.whose.is_person(person) && self.bounds[input].repeats(&[by, vec![person]].concat(), true) == 1 =>
            {
                self.whose.are_of(person, shown).then_some(()).ok_or("a group would show values of others than the people whom it counts. Join on the person, and keep windows and subqueries about everybody out of what it shows")
            }
            Measure::Count(None) | Measure::Sum(_) if self.tables.iter().all(|table| table.person.is_none()) => Ok(()),
            _ => Err("it must count the people in each group"),
        }
    }

    fn private(&self, last: usize, rule: &Rule, groups: u64) -> Verdict {
        let (number, release) =
            self.first(last, |at, action| if let Action::Release(own) = action { Some((at, own)) } else { None })?;
        if Some(release.cost) != rule.cost() || release.groups > groups || !release.is_covered() {
            return Err("its noise is less than its rule calls for");
        }
        let persons = self.owners(self.program.steps[number].inputs[0], &mut BTreeSet::new())?;
        persons.filter(|own| own.contains(&release.person)).ok_or("its summary's rows must each have their person")?;
        self.names_nobody(&release.by)
    }

    /// The columns that say whose each row is, if each depends on that one person's rows and on public tables alone.
    /// `None` for rows that depend on nobody's.
    fn owners(&self, number: usize, floats: &mut BTreeSet<Id>) -> Verdict<Option<BTreeSet<Id>>> {
        const MIXED: &str = "one person's rows would bear on another's. Join and group on the person, and leave out limits, windows and subqueries about everybody";
        let step = &self.program.steps[number];
        let inputs = step.inputs.iter().map(|input| self.owners(*input, floats)).collect::<Verdict<Vec<_>>>()?;
        let among = |ids: &[Id], own: &BTreeSet<Id>| {
            Some(BTreeSet::from_iter(ids.iter().copied().filter(|id| own.contains(id)))).filter(|own| !own.is_empty())
        };
        match &step.action {
            Action::Scan { table, columns } => {
                floats.extend(
                    columns
                        .iter()
                        .filter(|(_, at)| self.program.tables[*table].shapes[*at].kind == Kind::Float)
                        .map(|(id, _)| id),
                );
            }
            Action::Compute(values) => {
                values.iter().for_each(|(id, expr)| floats.extend(has_float(expr, floats).then_some(*id)))
            }
            Action::Union(columns) => columns
                .iter()
                .for_each(|(id, parts)| floats.extend(parts.iter().any(|id| floats.contains(id)).then_some(*id))),
            Action::Group { measures, .. } => {
                for (id, measure) in measures
                    .iter()
                    .filter(|(_, own)| own.column().is_some_and(|id| floats.contains(&id)))
                    .collect::<Vec<_>>()
                {
                    // Its rounding depends on the order of the rows, and that on other people's.
                    if matches!(measure, Measure::Sum(_) | Measure::Spread(_)) {
                        return Err("it adds up floats. Give the column a decimal type");
                    }
                    floats.extend((!matches!(measure, Measure::Count(_))).then_some(*id));
                }
            }
            _ => {}
        }
        let persons = match (&step.action, &inputs[..]) {
            _ if self.is_public[number] => return Ok(None),
            (Action::Scan { table, columns }, _) => {
                let person = self.tables[*table]
                    .person_position()
                    .ok_or("it reads a sensitive table that has no person column, and so no protection")?;
                Some(columns.iter().filter(|(_, at)| *at == person).map(|(id, _)| *id).collect())
            }
            (
                Action::Filter(_) | Action::Compute(_) | Action::Gather { .. } | Action::Sort { keep: None, .. },
                [own],
            ) => own.clone(),
            (Action::Group { by, .. }, [Some(own)]) => among(by, own),
            (Action::Cap { by, .. }, [Some(own)]) => among(by, own).map(|_| own.clone()),
            (Action::Join(join), [left, right]) if matches!(join.size, Size::Derived) => match (join.kind, left, right)
            {
                (JoinKind::Full, ..) => None,
                (_, Some(own), None) | (JoinKind::Inner, None, Some(own)) => Some(own.clone()),
                (kind, Some(left), Some(right))
                    if join.on.iter().any(|(own, other)| left.contains(own) && right.contains(other)) =>
                {
                    Some(if kind == JoinKind::Inner { left | right } else { left.clone() })
                }
                _ => None,
            },
            (Action::Union(columns), _) => {
                let is_person = |parts: &[Id]| {
                    parts.iter().zip(&inputs).all(|(id, own)| own.as_ref().is_some_and(|own| own.contains(id)))
                };
                Some(columns.iter().filter(|(_, parts)| is_person(parts)).map(|(id, _)| *id).collect())
            }
            _ => None,
        };
        persons.ok_or(MIXED).map(Some)
    }
}
