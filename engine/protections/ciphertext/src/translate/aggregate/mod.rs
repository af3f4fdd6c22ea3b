//! Summaries. The site groups by whatever it can tell apart, which may be finer than the query asks, and adds up what it
//! can. What is left, from a pending condition to a product with a plain column, is done here on those few groups.

mod keys;
mod measures;
mod public_key;
mod statistics;
mod totals;
mod twin;

use std::collections::BTreeSet;
use std::sync::Arc;

use datafusion::arrow::datatypes::DataType;
use datafusion::error::Result;
use datafusion::functions_aggregate::expr_fn::{count, max, min, sum};
use datafusion::logical_expr::{Aggregate, Expr, LogicalPlan, cast, lit, when};
use hadal_ciphertext_site::Summary;
use hadal_plan::Part;
use hadal_runtime::Conversion;

use self::public_key::PublicKeys;
use super::atoms::{Atom, Form, Way, as_atom, atom_expr, atoms_in, named, substitute};
use super::condition::Risk;
use super::nodes::as_named;
use super::scan::{row_of, strand_of};
use super::{Placed, Relation, Translator};
use crate::recipe::Source;
use crate::sums::Bundle;

/// How the site's groups are put together into the query's.
enum Piece {
    Sum(Expr),
    /// A sum that is 0 over no rows.
    Count(Expr),
    Least(Expr),
    Greatest(Expr),
    /// An aggregate of keys, to which it does not matter how often a value comes.
    OfKeys(Expr),
    /// What the site has made of one of the query's own groups.
    Whole(Expr),
}

/// One of the query's aggregates.
struct Measure {
    pieces: Vec<Piece>,
    finish: Box<dyn Fn(Vec<Expr>) -> Expr>,
}

/// Terms of one scan, each with the atom of its total.
struct Summed {
    scan: usize,
    terms: Vec<(usize, usize)>,
}

/// The site's aggregate, while it is being worked out. Its atoms are made as they are needed, under the names that its
/// columns will have.
struct Grouping<'t, 'a> {
    translator: &'t mut Translator<'a>,
    input: &'t Relation,
    /// The site's groups are to be the query's own, so that more can be done with them there.
    is_whole: bool,
    /// The scan and the `high` columns by whose values every total is split.
    splay: Option<(usize, Vec<usize>)>,
    slots: Vec<(usize, usize)>,
    /// Scans of which each group has a single row.
    fixed: BTreeSet<usize>,
    /// What has become a key, and the atom that it has become.
    keyed: Vec<(Expr, usize)>,
    keys: Vec<Expr>,
    /// About how many values the keys have, by the scan that they come from.
    spread: Vec<(Option<usize>, f64)>,
    aggregates: Vec<(Expr, usize)>,
    summed: Vec<Summed>,
    /// `None` once they have proved too slow.
    public_keys: Option<PublicKeys>,
}

impl Translator<'_> {
    /// `None` if the site cannot summarize the rows at all.
    pub(super) fn aggregate(&mut self, node: &Aggregate, input: &Relation) -> Result<Option<Placed>> {
        self.summarize(node, input, true)
    }

    fn summarize(&mut self, node: &Aggregate, input: &Relation, is_patient: bool) -> Result<Option<Placed>> {
        let over_atoms = |exprs: &[Expr]| {
            exprs.iter().map(|expr| substitute(expr, node.input.schema(), &input.outputs)).collect::<Result<Vec<_>>>()
        };
        let (groups, aggregates) = (over_atoms(&node.group_expr)?, over_atoms(&node.aggr_expr)?);
        // Of grouping sets, and of a key that is given twice, the schema has other columns than the expressions.
        let is_regular = groups.len() + aggregates.len() == node.schema.fields().len()
            && !groups.iter().any(|group| matches!(group, Expr::GroupingSet(_)));
        if !is_regular {
            return Ok(None);
        }
        let mut splay = None;
        for is_whole in [true, false, false] {
            let (slots, fixed, keyed, keys, spread, site_aggregates, summed) = Default::default();
            let mut grouping = Grouping {
                translator: self,
                input,
                is_whole,
                splay: splay.clone(),
                slots,
                fixed,
                keyed,
                keys,
                spread,
                aggregates: site_aggregates,
                summed,
                public_keys: is_patient.then(PublicKeys::default),
            };
            if is_whole && !input.pending.is_empty() {
                continue;
            }
            let outcome = grouping.work_out(&groups, &aggregates);
            // The first pass over the partial form finds the dimensions, and the second splits every total by them.
            let found = grouping.dimensions();
            if !is_whole && found != splay {
                splay = found;
                continue;
            }
            match outcome {
                Some(_) if grouping.is_too_slow() => return self.summarize(node, input, false),
                Some((groups, measures, pending)) if grouping.fits(&groups, &measures) => {
                    return grouping.place(node, &aggregates, groups, measures, pending);
                }
                _ if is_whole => {}
                _ => break,
            }
        }
        Ok(None)
    }
}

impl Grouping<'_, '_> {
    /// The query's keys, aggregates and pending conditions, over the atoms of the site's groups.
    fn work_out(&mut self, groups: &[Expr], aggregates: &[Expr]) -> Option<(Vec<Expr>, Vec<Measure>, Vec<Expr>)> {
        self.fix_scans(groups);
        let counted = self.splay.is_some().then(|| self.rows_of_slot());
        // Everything is tried before anything is given up, so that every wish is heard.
        let groups: Vec<_> = groups.iter().map(|group| self.key(group, Risk::of(self.input), true)).collect();
        let pending = self.input.pending.iter().map(|condition| self.key(condition, Risk::Avoided, false));
        let pending: Vec<_> = pending.chain(counted.map(|rows| Some(rows?.gt(lit(0i64))))).collect();
        let measures: Vec<_> = aggregates.iter().map(|aggregate| self.measure(aggregate)).collect();
        Some((
            groups.into_iter().collect::<Option<_>>()?,
            measures.into_iter().collect::<Option<_>>()?,
            pending.into_iter().collect::<Option<_>>()?,
        ))
    }

    fn fits(&self, groups: &[Expr], measures: &[Measure]) -> bool {
        let has_keyed_piece =
            measures.iter().flat_map(|measure| &measure.pieces).any(|piece| matches!(piece, Piece::OfKeys(_)));
        if self.is_whole {
            let is_own = |atom: &usize| {
                groups.iter().any(|group| {
                    as_atom(super::rules::bare(self.translator, group)) == Some(*atom) || self.is_part(group, *atom)
                })
            };
            let are_keys = groups.iter().all(|group| !atoms_in(group).is_empty())
                && self.keyed.iter().all(|(_, atom)| is_own(atom));
            return are_keys && !has_keyed_piece && self.slots.is_empty();
        }
        // With no key the site gives a row even for no rows, which must not become a group or a value.
        !self.keys.is_empty()
            || self.splay.is_some()
            || (groups.is_empty() && !has_keyed_piece && !self.aggregates.is_empty())
            || (groups.is_empty() && !has_keyed_piece && !self.summed.is_empty())
    }

    /// A part of a date is stored as a wider integer than it has in SQL.
    fn is_part(&self, group: &Expr, atom: usize) -> bool {
        let is_of_date = matches!(
            self.translator.atoms[atom].stored,
            Some((_, Source::Part(_, Part::Year | Part::Month | Part::Day)))
        );
        is_of_date
            && matches!(group, Expr::Cast(own) if as_atom(&own.expr) == Some(atom) && *own.field.data_type() == DataType::Int32)
    }

    fn place(
        mut self,
        node: &Aggregate,
        asked: &[Expr],
        groups: Vec<Expr>,
        measures: Vec<Measure>,
        pending: Vec<Expr>,
    ) -> Result<Option<Placed>> {
        let meanings = asked.iter().zip(&measures).filter_map(|(aggregate, measure)| match &measure.pieces[..] {
            [Piece::Whole(value) | Piece::Count(value)] => Some((aggregate, as_atom(value)?)),
            _ => None,
        });
        let twin = self.twin(&Vec::from_iter(meanings)).unwrap_or_default();
        // Counting ids that are there anyway spares the site a column of ones.
        if let Some(summed) = self.summed.iter().find(|summed| !self.translator.scans[summed.scan].is_extended) {
            let counts = self.aggregates.iter_mut().filter(|(site, _)| *site == count(lit(1i64)));
            counts.for_each(|(site, _)| *site = count(row_of(summed.scan)));
        }
        let mut aggregates: Vec<_> = std::mem::take(&mut self.aggregates)
            .into_iter()
            .map(|(site, atom)| site.alias(self.translator.atoms[atom].ways[0].site.to_string()))
            .collect();
        for summed in std::mem::take(&mut self.summed) {
            aggregates.push(self.bundle(summed));
        }
        if aggregates.is_empty() && self.keys.is_empty() {
            return Ok(None);
        }
        let input = self.with_products()?;
        let (rows, plan) = (self.groups(), Aggregate::try_new(Arc::new(input.plan), self.keys, aggregates)?);
        let mut relation =
            Relation { plan: LogicalPlan::Aggregate(plan), outputs: groups.clone(), pending, rows, twin, ..input };
        let types = node.schema.fields().iter().skip(groups.len()).map(|field| field.data_type().clone());
        let translator = self.translator;
        if self.is_whole {
            for (Measure { pieces, finish }, to) in measures.into_iter().zip(types) {
                let value = finish(pieces.into_iter().map(Piece::into_value).collect());
                relation.outputs.push(if translator.atoms.type_of(&value).as_ref() == Some(&to) {
                    value
                } else {
                    cast(value, to)
                });
            }
            return Ok(Some(Placed::Site(relation)));
        }

        let keys: Vec<_> = groups.into_iter().enumerate().map(|(at, group)| group.alias(format!("k{at}"))).collect();
        let (mut outputs, mut merges) = (Vec::from_iter((0..keys.len()).map(|at| named(format!("k{at}")))), Vec::new());
        for (Measure { pieces, finish }, to) in measures.into_iter().zip(types) {
            let mut merged = Vec::new();
            for piece in pieces {
                let name = format!("m{}", merges.len());
                merged.push(match piece {
                    Piece::Count(_) => when(named(&name).is_not_null(), named(&name)).otherwise(lit(0i64))?,
                    _ => named(&name),
                });
                merges.push(piece.merge().alias(name));
            }
            outputs.push(cast(finish(merged), to));
        }
        relation.outputs.extend(merges.iter().cloned());
        let merged = Aggregate::try_new(Arc::new(translator.fetch(relation)?), keys, merges)?;
        Ok(Some(Placed::Local(as_named(LogicalPlan::Aggregate(merged), outputs, &node.schema)?)))
    }

    /// The site's sum of a scan's terms, from which their atoms are now read.
    fn bundle(&mut self, Summed { scan, terms }: Summed) -> Expr {
        let (table, name) = (self.translator.scans[scan].table, self.translator.name());
        let recipes = Arc::clone(&self.translator.tables[table].1);
        let bundle = Arc::new(Bundle { recipes, terms: terms.iter().map(|(term, _)| *term).collect() });
        let lanes = [row_of(scan)].into_iter().chain(bundle.strands().map(|strand| strand_of(scan, strand))).collect();
        let totals = terms
            .iter()
            .enumerate()
            .map(|(term, (_, atom))| (*atom, Form::Total { table, bundle: Arc::clone(&bundle), term }));
        let slots = self.slots.iter().map(|(input, atom)| {
            (
                *atom,
                Form::Slot {
                    table,
                    bundle: Arc::clone(&bundle),
                    column: self.translator.atoms[*input].column().unwrap_or_default(),
                },
            )
        });
        for (atom, form) in totals.chain(slots).collect::<Vec<_>>() {
            self.translator.atoms[atom].ways = vec![Way { site: named(&name), form }];
        }
        Summary::Sum.udaf().call(lanes).alias(name)
    }

    /// The atom of an aggregate that the site computes.
    fn at_site(&mut self, site: Expr, atom: impl FnOnce(Expr) -> Atom) -> Expr {
        let known = self.aggregates.iter().find(|(other, _)| *other == site).map(|(_, atom)| *atom);
        atom_expr(known.unwrap_or_else(|| {
            let atom = atom(named(self.translator.name()));
            self.aggregates.push((site, self.translator.atoms.add(atom)));
            self.aggregates[self.aggregates.len() - 1].1
        }))
    }
}

impl Piece {
    fn into_value(self) -> Expr {
        let (Self::Sum(value)
        | Self::Count(value)
        | Self::Least(value)
        | Self::Greatest(value)
        | Self::OfKeys(value)
        | Self::Whole(value)) = self;
        value
    }

    fn merge(self) -> Expr {
        match self {
            // As any other sum, it is refused rather than left to wrap.
            Self::Sum(value) => sum(Conversion::Term.udf().call(vec![value])),
            Self::Count(value) => sum(value),
            Self::Least(value) => min(value),
            Self::Greatest(value) => max(value),
            Self::OfKeys(value) | Self::Whole(value) => value,
        }
    }
}
