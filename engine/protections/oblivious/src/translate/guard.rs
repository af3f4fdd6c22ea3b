//! A collaboration's output rules, as steps in the place of a query's last summary.

use std::collections::BTreeMap;

use datafusion::logical_expr::{self as logical, ExprSchemable};
use hadal_circuit::{Expr, Function, I256, Id, Kind, Literal, Shape};
use hadal_oblivious_site::{Action, Bound, Keys, Measure, Release, Term, answer_form};
use hadal_plan::{ColumnType, PrivacyCost};
use hadal_planner::Cut;

use super::aggregate::Measured;
use super::cast::places;
use super::draft::Draft;
use super::joint::Obstacle;
use super::region::Region;
use crate::declared_literal;

/// No person may add more than this to a sum, in its smallest unit.
const MAX_TERM: i64 = 1 << 48;

#[derive(Clone, Copy)]
pub enum Guard<'a> {
    /// Leaves out groups of fewer people, or of fewer rows where no table is about people.
    Least(u64),
    Private(Privacy<'a>),
}

#[derive(Clone, Copy)]
pub struct Privacy<'a> {
    pub cost: PrivacyCost,
    /// The most groups that one person counts in, and the most rows in each.
    pub groups: u64,
    pub rows: u64,
    /// By column: the range that its values are clamped to, if not the declared one.
    pub clamps: &'a BTreeMap<String, (String, String)>,
}

impl Privacy<'_> {
    /// Names the clamp of each summed value that is no stored column.
    pub const OTHERS: &'static str = "*";
}

/// A column that is a noisy total, or a mean of two. Each is known by its term's number.
#[derive(Clone, Copy)]
pub enum Estimate {
    Total {
        term: usize,
        places: u32,
    },
    /// `count` is the output that has the noisy count.
    Mean {
        term: usize,
        places: u32,
        count_term: usize,
        count: usize,
    },
}

/// One of a release's terms, as the steps above it know it.
pub(super) struct Noisy {
    pub(super) id: Id,
    pub(super) places: u32,
    /// For a sum: the term that counts its values, if there is one, and their range.
    pub(super) summed: Option<(Option<usize>, [I256; 2])>,
}

fn rule(reason: &str) -> Obstacle {
    Obstacle::Rule(reason.to_owned())
}

fn below(id: Id, limit: impl Into<I256>) -> Expr {
    Function::Less.of([Expr::Column(id), Expr::number(limit)])
}

fn above(id: Id, limit: I256) -> Expr {
    Function::Less.of([Expr::number(limit), Expr::Column(id)])
}

/// The decimal places of each of the summary's totals.
fn summed_places(cut: &Cut) -> Result<Vec<u32>, Obstacle> {
    let own = |total: &logical::Expr| match total.clone().unalias_nested().data {
        logical::Expr::AggregateFunction(call) if call.func.name() == "count" => Ok(0),
        logical::Expr::AggregateFunction(call) if call.func.name() == "sum" && !call.params.distinct => {
            match call.params.args[0].get_type(cut.summary.input.schema()) {
                Ok(own) if !own.is_floating() => Ok(places(&own)),
                _ => Err(rule("noise is added only to exact numbers. Give the summed column a decimal type")),
            }
        }
        _ => Err(rule("it allows only counts, sums and averages")),
    };
    cut.summary.aggr_expr.iter().map(own).collect()
}

impl Draft<'_> {
    fn shapes_of(&self, step: usize, ids: &[Id]) -> Option<Vec<Shape>> {
        Some(answer_form(&self.unrevised(step, ids), self.tables).ok()?.shapes)
    }

    pub(super) fn with_least(&mut self, cut: &Cut, least: u64) -> Result<Option<Region>, Obstacle> {
        let size = self.id();
        let Some(Measured { region, mut by, mut measures, mut results }) =
            self.measured(&cut.summary, cut.has_person.then_some(size))
        else {
            return Ok(None);
        };
        let (mut late, mut counts) = (Vec::new(), BTreeMap::new());
        if cut.has_person {
            for (id, measure) in &mut measures {
                let (whole, part) = (*id, self.id());
                late.push((
                    whole,
                    measure.of_parts(part).ok_or_else(|| {
                        rule("a spread of floats cannot be worked out person by person. Give the column a decimal type")
                    })?,
                ));
                *id = part;
                if matches!(measure, Measure::Count(_)) {
                    counts.insert(whole, Function::Coalesce.of([Expr::Column(whole), Expr::number(0)]));
                }
            }
        } else {
            measures.push((size, Measure::Count(None)));
        }
        results.iter_mut().for_each(|result| replace(result, &counts));
        let mut guarded = || {
            let mut step = self.summarized(&region, &by, &measures)?;
            if let Some(person) = by.pop_if(|_| cut.has_person) {
                late.push((size, Measure::Count(Some(person))));
                step = self.add(vec![step], Action::Group { by: by.clone(), measures: late.clone() })?;
            }
            let step = self.add(vec![step], Action::Filter(Function::Not.of([below(size, least)])))?;
            // Later steps must not feel where the groups that were left out lay.
            let step = self.add(vec![step], Action::Bound(Bound::Millionths(1_000_000)))?;
            self.finished(step, by.clone(), results.clone())
        };
        Ok(guarded())
    }

    /// The range that a summed column's values are clamped to.
    fn range_of(&self, region: &Region, id: Id, places: u32, privacy: Privacy) -> Result<[I256; 2], Obstacle> {
        let column = self.stored.get(&id).map(|(table, position)| &self.tables[*table].policy.columns[*position]);
        let computed =
            (Privacy::OTHERS, ColumnType::Decimal { precision: ColumnType::MAX_DIGITS, scale: places as u8 });
        let (clamped, column_type) = column.map_or(computed, |column| (&column.name, column.column_type));
        let clamp = privacy.clamps.iter().find(|(name, _)| hadal_plan::same_name(name, clamped));
        let clamp = clamp.map(|(_, (least, most))| [least, most].map(|end| declared_literal(end, column_type)));
        let declared = || self.shapes_of(region.leaves[self.leaf_with(region, [id])?], &[id])?.pop();
        let name = column.map_or("the columns in what it sums", |column| &column.name);
        // A type's own range would do for the proof, and drown every answer.
        let is_unranged =
            clamp.is_none() && column.is_some_and(|column| column.range.is_none() && column.values.is_none());
        let range = match (clamp, declared()) {
            (Some([Some(Literal::Number(least)), Some(Literal::Number(most))]), _) if least <= most => [least, most],
            (Some(_), _) => {
                return Err(Obstacle::Terms(format!("its clamp for {name} is not a range of that column's values")));
            }
            (None, Some(Shape { kind: Kind::Number(least, most), .. })) => [least, most],
            (None, _) => [I256::ZERO; 2],
        };
        match is_unranged
            || range.iter().any(|end| end.abs().saturating_mul(privacy.rows.into()) > I256::from(MAX_TERM))
        {
            true => Err(Obstacle::Rule(format!(
                "a sum's noise grows with its values' range. Declare a range for {name}, or give the rule clamps = {{ \"{clamped}\" = [LEAST, MOST] }}"
            ))),
            false => Ok(range),
        }
    }

    pub(super) fn with_noise(&mut self, cut: &Cut, privacy: Privacy) -> Result<Option<(Region, Vec<Noisy>)>, Obstacle> {
        let (places, [people, weight]) = (summed_places(cut)?, [self.id(), self.id()]);
        if !cut.has_person {
            return Err(rule("it protects people, and none of these tables has a person column"));
        }
        let Some(Measured { mut region, mut by, measures, mut results }) = self.measured(&cut.summary, Some(people))
        else {
            return Ok(None);
        };
        let (rows, mut early, mut scaled) =
            (I256::from(privacy.rows), vec![(weight, Measure::Count(None))], Vec::new());
        let (mut terms, mut noisy, mut counts) = (Vec::new(), Vec::new(), BTreeMap::new());
        let counted = results.contains(&Expr::Column(people)).then_some((people, Measure::Count(None)));
        region.columns.extend(measures.iter().filter_map(|(_, measure)| measure.column()));
        for (id, measure) in measures.iter().copied().chain(counted) {
            let Measure::Sum(value) = measure else {
                let of = if measure.column().is_some() { self.id() } else { weight };
                early.extend((of != weight).then_some((of, measure)));
                terms.push(Term { id, of, least: 0, most: if id == people { 1 } else { privacy.rows as i64 } });
                noisy.push(Noisy { id, places: 0, summed: None });
                counts.insert(id, Function::Case.of([below(id, 0), Expr::number(0), Expr::Column(id)]));
                continue;
            };
            let places = results.iter().position(|result| *result == Expr::Column(id)).map_or(0, |at| places[at]);
            let ([least, most], [sum, count, of]) =
                (self.range_of(&region, value, places, privacy)?, [(); 3].map(|()| self.id()));
            let [low, high, own] = [Expr::number(least), Expr::number(most), Expr::Column(value)];
            let clamped = Function::Case.of([below(value, least), low, above(value, most), high, own]);
            let Some([clamped]) = self.named(&mut region, vec![clamped]).and_then(|ids| <[Id; 1]>::try_from(ids).ok())
            else {
                return Ok(None);
            };
            region.columns.push(clamped);
            early.extend([(sum, Measure::Sum(clamped)), (count, Measure::Count(Some(clamped)))]);
            // A person with too many rows counts for as many as are allowed, at their own mean.
            let cut_down = Function::Divide
                .of([Function::Multiply.of([Expr::Column(sum), Expr::number(rows)]), Expr::Column(count)]);
            scaled.push((of, Function::Case.of([above(count, rows), cut_down, Expr::Column(sum)])));
            terms.push(Term {
                id,
                of,
                least: (least.min(I256::ZERO) * rows).as_i64(),
                most: (most.max(I256::ZERO) * rows).as_i64(),
            });
            let counter = measures.iter().position(|(_, own)| *own == Measure::Count(Some(value)));
            noisy.push(Noisy { id, places, summed: Some((counter, [least, most])) });
        }
        region.columns.clone_from(&by);
        let step = self.summarized(&region, &by, &early).and_then(|step| self.add(vec![step], Action::Compute(scaled)));
        let (Some(step), Some(person)) = (step, by.pop()) else { return Ok(None) };
        let Some(shapes) = self.shapes_of(step, &by) else { return Ok(None) };
        let (groups, cost) = (if by.is_empty() { 1 } else { privacy.groups }, privacy.cost);
        let is_listed = Keys::count(&shapes).is_some();
        let mut release = Release { person, by: by.clone(), groups, weight, terms, keys: Keys::Listed(shapes), cost };
        if !is_listed {
            release.keys = Keys::Threshold(release.threshold().unwrap_or(0));
        }
        if release.terms.is_empty() {
            return Err(rule("it allows only counts, sums and averages"));
        } else if !release.is_covered() {
            return Err(Obstacle::Terms(
                "its ε or δ is too small for its limits. Raise them, or narrow the ranges".to_owned(),
            ));
        }
        results.iter_mut().for_each(|result| replace(result, &counts));
        let step = self.add(vec![step], Action::Release(release));
        Ok(step.and_then(|step| self.finished(step, by, results)).map(|region| (region, noisy)))
    }
}

fn replace(expr: &mut Expr, with: &BTreeMap<Id, Expr>) {
    match expr {
        Expr::Column(id) => *expr = with.get(id).cloned().unwrap_or(Expr::Column(*id)),
        Expr::Call(_, arguments) => arguments.iter_mut().for_each(|argument| replace(argument, with)),
        Expr::Literal(_) | Expr::Secret(..) => {}
    }
}
