//! Summaries, and the choice among the rules that can do part of one before a join.

use datafusion::arrow::datatypes::DataType;
use datafusion::common::DFSchema;
use datafusion::logical_expr::{self as logical, Aggregate, ExprSchemable};
use hadal_circuit::{Expr, Function, Id, Literal};
use hadal_oblivious_site::{Action, Call, Measure};

use super::cast::{float, places};
use super::draft::Draft;
use super::region::Region;

/// An aggregate function, as measures of one value and a formula over them.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    Plain(fn(Id) -> Measure),
    /// It is exact up to the last division if its numbers have `places`.
    Variance {
        places: Option<u32>,
        is_sample: bool,
        is_root: bool,
    },
}

/// A call of an aggregate function.
pub(super) struct Total {
    pub(super) formula: Formula,
    pub(super) value: logical::Expr,
}

impl Total {
    pub(super) fn of(
        name: &str,
        arguments: &[logical::Expr],
        filter: Option<&logical::Expr>,
        schema: &DFSchema,
    ) -> Option<Self> {
        let [value] = arguments else { return None };
        let mut value = value.clone();
        let formula = match name {
            "count" => Formula::Plain(|id| Measure::Count(Some(id))),
            "sum" => Formula::Plain(Measure::Sum),
            "min" | "bool_and" => Formula::Plain(Measure::Min),
            "max" | "bool_or" => Formula::Plain(Measure::Max),
            "var" | "var_pop" | "stddev" | "stddev_pop" => {
                if let logical::Expr::Cast(cast) = &value
                    && is_narrow_number(&cast.expr.get_type(schema).ok()?)
                {
                    value = (*cast.expr).clone();
                }
                let places = Some(value.get_type(schema).ok()?).filter(is_narrow_number).map(|own| places(&own));
                Formula::Variance { places, is_sample: !name.ends_with("_pop"), is_root: name.starts_with("stddev") }
            }
            _ => return None,
        };
        let value = filter.map_or(Ok(value.clone()), |filter| logical::when(filter.clone(), value).end()).ok()?;
        Some(Self { formula, value })
    }
}

/// Its squares can be summed, and the sum squared, within a number's 76 digits.
fn is_narrow_number(data_type: &DataType) -> bool {
    data_type.is_integer() || matches!(data_type, DataType::Decimal128(..=28, 0..))
}

impl Formula {
    /// The values that its measures take.
    pub(super) fn terms(self, value: Expr) -> Vec<Expr> {
        match self {
            Self::Variance { places: Some(_), .. } => {
                vec![value.clone(), Function::Multiply.of([value.clone(), value])]
            }
            _ => vec![value],
        }
    }

    pub(super) fn finish(self, terms: &[Id], measure: &mut dyn FnMut(Measure) -> Expr) -> Expr {
        let (places, is_sample, is_root) = match self {
            Self::Plain(own) => return measure(own(terms[0])),
            Self::Variance { places, is_sample, is_root } => (places, is_sample, is_root),
        };
        let count = measure(Measure::Count(Some(terms[0])));
        let freedom = Function::Subtract.of([count.clone(), Expr::number(u8::from(is_sample))]);
        let (spread, divisor) = match places {
            None => (measure(Measure::Spread(terms[0])), float(freedom.clone(), 0)),
            Some(places) => {
                let (sum, squares) = (measure(Measure::Sum(terms[0])), measure(Measure::Sum(terms[1])));
                let spread = Function::Subtract
                    .of([[count.clone(), squares], [sum.clone(), sum]].map(|both| Function::Multiply.of(both)));
                (float(spread, 2 * places), float(Function::Multiply.of([count, freedom.clone()]), 0))
            }
        };
        let variance = Function::Divide.of([spread, divisor]);
        let result = if is_root { Function::Root.of([variance]) } else { variance };
        Function::Case.of([Function::Less.of([Expr::number(0), freedom]), result, Expr::NULL])
    }
}

/// A summary's rows and measures, before they are brought together.
pub(super) struct Measured {
    pub(super) region: Region,
    pub(super) by: Vec<Id>,
    pub(super) measures: Vec<(Id, Measure)>,
    /// One for each of its totals, over the measures.
    pub(super) results: Vec<Expr>,
}

impl Draft<'_> {
    pub(super) fn aggregate(&mut self, plan: &Aggregate) -> Option<Region> {
        let Measured { region, by, measures, results } = self.measured(plan, None)?;
        let step = self.summarized(&region, &by, &measures)?;
        self.finished(step, by, results)
    }

    pub(super) fn finished(&mut self, step: usize, by: Vec<Id>, results: Vec<Expr>) -> Option<Region> {
        let mut summary = Region::of(step, by);
        let results = self.named(&mut summary, results)?;
        summary.columns.extend(results);
        Some(summary)
    }

    /// With `people`, its last key is the person, and only for the time being. That column is then to count them.
    pub(super) fn measured(&mut self, plan: &Aggregate, people: Option<Id>) -> Option<Measured> {
        let (mut region, schema) = (self.relation(&plan.input)?, plan.input.schema());
        let total = |expr: &logical::Expr| {
            let logical::Expr::AggregateFunction(call) = expr.clone().unalias_nested().data else { return None };
            let total = Total::of(call.func.name(), &call.params.args, call.params.filter.as_deref(), schema)?;
            Some((total, call.params.distinct))
        };
        let totals = plan.aggr_expr.iter().map(total).collect::<Option<Vec<_>>>()?;
        let exprs: Vec<_> = plan.group_expr.iter().chain(totals.iter().map(|(total, _)| &total.value)).collect();
        let ids = std::mem::take(&mut region.columns);
        let mut keys = self.scalars(&mut region, schema, &ids, &exprs)?;
        let mut values = keys.split_off(plan.group_expr.len());
        region.columns = values.iter().flat_map(Expr::columns).collect();
        let by = self.named(&mut region, keys)?;
        region.columns.extend(&by);
        let (keys, person) = by.split_at(by.len() - usize::from(people.is_some()));
        let mut counts_people = vec![false; totals.len()];
        for (at, (total, _)) in totals.iter().enumerate().filter(|(_, (_, is_distinct))| *is_distinct) {
            let is_count = matches!(total.formula, Formula::Plain(own) if matches!(own(Id(0)), Measure::Count(_)));
            counts_people[at] = is_count && person.iter().any(|person| values[at] == Expr::Column(*person));
            if !counts_people[at] {
                values[at] = self.first_of_each(&mut region, keys, values[at].clone())?;
            }
        }
        region.columns.clone_from(&by);

        let (mut measures, mut results) = (Vec::<(Id, Measure)>::new(), Vec::new());
        let counts_rows = |value: &Expr| matches!(value, Expr::Literal(literal) if *literal != Literal::Null);
        let terms: Vec<_> =
            values.iter().zip(&totals).map(|(value, (total, _))| total.formula.terms(value.clone())).collect();
        let mut named = &self.named(&mut region, terms.concat())?[..];
        for (((total, _), terms), counts_people) in totals.iter().zip(&terms).zip(counts_people) {
            results.push(total.formula.finish(named.split_off(..terms.len())?, &mut |measure| {
                if let Some(people) = people.filter(|_| counts_people) {
                    return Expr::Column(people);
                }
                let measure = if matches!(measure, Measure::Count(_)) && counts_rows(&terms[0]) {
                    Measure::Count(None)
                } else {
                    measure
                };
                if !measures.iter().any(|(_, own)| *own == measure) {
                    measures.push((self.id(), measure));
                }
                measures.iter().find(|(_, own)| *own == measure).map_or(Expr::NULL, |(id, _)| Expr::Column(*id))
            }));
        }
        Some(Measured { region, by, measures, results })
    }

    /// The value, but NULL in every row of its group that repeats it.
    fn first_of_each(&mut self, region: &mut Region, by: &[Id], value: Expr) -> Option<Expr> {
        let (value, number) = (self.named(region, vec![value])?[0], self.id());
        region.columns.push(value);
        let window =
            Action::Window { by: [by, &[value]].concat(), order: Vec::new(), calls: vec![(number, Call::RowNumber)] };
        *region = self.then(region.clone(), window)?;
        Some(Function::Case.of([
            Function::In.of([Expr::Column(number), Expr::number(1)]),
            Expr::Column(value),
            Expr::NULL,
        ]))
    }

    pub(super) fn grouped(&mut self, mut region: Region, by: &[Id], measures: Vec<(Id, Measure)>) -> Option<usize> {
        let step = self.close_with(&mut region, measures.iter().filter_map(|(_, measure)| measure.column()))?;
        self.add(vec![step], Action::Group { by: by.to_vec(), measures })
    }

    pub(super) fn summarized(&mut self, region: &Region, by: &[Id], measures: &[(Id, Measure)]) -> Option<usize> {
        let mut steps = vec![self.grouped(region.clone(), by, measures.to_vec())?];
        for leaf in (0..region.leaves.len()).filter(|_| region.leaves.len() > 1) {
            steps.extend(self.summarized_early(region.clone(), leaf, by, measures));
            steps.extend(self.summarized_by_asking(region.clone(), leaf, by, measures));
        }
        let wanted: Vec<_> = by.iter().copied().chain(measures.iter().map(|(id, _)| *id)).collect();
        let fastest = self.fastest(&Vec::from_iter(steps.iter().map(|step| (*step, wanted.clone()))))?;
        Some(steps[fastest])
    }
}
