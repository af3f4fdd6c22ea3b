//! A collaboration's query as one program. Nothing may be left for a local finish.

use std::collections::BTreeMap;

use datafusion::logical_expr::LogicalPlan;
use hadal_circuit::Expr;
use hadal_oblivious_site::{Action, Bound, Failed, Program, SortKey, Tables, estimate};
use hadal_plan::Padding;
use hadal_planner::Cut;

use super::draft::Draft;
use super::estimates::estimates;
use super::guard::{Estimate, Guard};
use super::region::Region;
use super::{Cost, affordable};

const UNFIT: &str = "no protected operator can do one of its expressions, such as LIKE with a long pattern or on a very \
    wide text. Write that part another way, or declare a smaller width";

/// What a collaboration's query is translated against.
pub struct Joint<'a> {
    pub tables: &'a Tables<'a>,
    /// What stands for each parameter.
    pub slots: &'a [Expr],
    /// By the lower-case name of an alias, of a part of WITH, or of a table whose filtered rows are meant.
    pub bounds: &'a BTreeMap<String, Bound>,
    pub join_rows: Option<u64>,
    pub cost: Cost<'a>,
}

pub struct Written {
    /// Its outputs are the query's columns, and then any counts that its estimates need.
    pub program: Program,
    /// For each of the query's columns.
    pub estimates: Vec<Option<Estimate>>,
}

/// Each says why, as the end of a sentence.
pub enum Obstacle {
    /// Under another output rule it could run.
    Rule(String),
    Terms(String),
}

/// Whether it sorts its rows, or has only one.
fn is_ordered(plan: &LogicalPlan) -> bool {
    match plan {
        LogicalPlan::Sort(_) => true,
        LogicalPlan::Projection(_) | LogicalPlan::Limit(_) | LogicalPlan::SubqueryAlias(_) | LogicalPlan::Filter(_) => {
            is_ordered(plan.inputs()[0])
        }
        other => other.max_rows() == Some(1),
    }
}

impl Draft<'_> {
    pub(super) fn bounded(&mut self, region: Region, name: &str) -> Option<Region> {
        let Some((bound, is_used)) = self.declared.get_mut(&name.to_lowercase()) else { return Some(region) };
        *is_used = true;
        let action = Action::Bound(*bound);
        self.then(region, action)
    }

    /// The lowest node that cannot be translated.
    fn obstacle(&mut self, plan: &LogicalPlan) -> Obstacle {
        if let Some(input) = plan.inputs().into_iter().find(|input| self.relation(input).is_none()) {
            return self.obstacle(input);
        }
        let step: String = plan.display().to_string().replace("hadal_", "").chars().take(200).collect();
        Obstacle::Terms(format!(
            "no protected operator can do its step \"{step}\", and in a collaboration nothing is finished on a member's computer. Write that part another way"
        ))
    }
}

impl Joint<'_> {
    fn draft(&self) -> Draft<'_> {
        let mut draft = Draft::new(self.tables, Padding { join_rows: self.join_rows, ..Padding::default() }, self.cost);
        (draft.all.is_joint, draft.slots) = (true, self.slots);
        draft.declared = self.bounds.iter().map(|(name, bound)| (name.clone(), (*bound, false))).collect();
        draft
    }

    /// Rows that it does not sort come sorted by all their columns, since their order could show whose they are.
    fn finished(&self, mut draft: Draft, plan: &LogicalPlan) -> Result<Program, Obstacle> {
        let closed = draft.relation(plan).and_then(|mut answer| Some((draft.close(&mut answer)?, answer.columns)));
        let (mut last, outputs) = closed.ok_or_else(|| draft.obstacle(plan))?;
        if let Some((name, _)) = draft.declared.iter().find(|(_, (_, is_used))| !is_used) {
            return Err(Obstacle::Terms(format!(
                "its bound on {name} fits nothing. Name an alias, a part of WITH, or a table that it filters"
            )));
        }
        if !is_ordered(plan) {
            let by = outputs.iter().map(|id| SortKey { column: *id, is_descending: false, nulls_first: false });
            last = draft.add(vec![last], Action::Sort { by: by.collect(), keep: None }).unwrap_or(last);
        }
        let program = Program::decode(&draft.unrevised(last, &outputs).encode())
            .map_err(|_| Obstacle::Terms("it is nested too deeply".to_owned()))?;
        let largest = match estimate(&program, self.tables) {
            Err(Failed::Malformed(_)) => return Err(Obstacle::Terms(UNFIT.to_owned())),
            estimated => estimated.ok().and_then(|(_, sizes)| sizes.iter().map(|size| size.rows).max()),
        };
        let most = affordable(&program, self.tables, self.join_rows);
        largest.is_some_and(|largest| largest <= most).then_some(program).ok_or_else(|| {
            Obstacle::Terms(format!(
                "a join in it would be padded to more than {most} rows. Declare a key, how often the joined column's values repeat, or the query's join_rows"
            ))
        })
    }

    pub fn whole(&self, plan: &LogicalPlan) -> Result<Written, Obstacle> {
        let program = self.finished(self.draft(), plan)?;
        Ok(Written { estimates: vec![None; program.outputs.len()], program })
    }

    pub fn guarded(&self, cut: &Cut, guard: Guard) -> Result<Written, Obstacle> {
        let mut draft = self.draft();
        let summary = match guard {
            Guard::Least(least) => draft.with_least(cut, least)?.map(|region| (region, Vec::new())),
            Guard::Private(privacy) => draft.with_noise(cut, privacy)?,
        };
        let (summary, noisy) = summary.ok_or_else(|| draft.obstacle(&LogicalPlan::Aggregate(cut.summary.clone())))?;
        draft.summary = Some(summary);
        let mut program = self.finished(draft, &cut.upper)?;
        let estimates = estimates(&mut program, &noisy);
        Ok(Written { program, estimates })
    }
}
