//! The data planner. It runs the translator over the workload, grants what that wished for where the policy allows it,
//! and runs it again, until nothing more is wished. Then it drops what no plan used, and what the budget cannot hold.

mod links;
mod sketch;
mod usual;
mod words;

use std::collections::BTreeSet;

use datafusion::error::Result;
use hadal_plan::{DesignInfo, Profile, Scheme, TableFacts};
use hadal_planner::{Commission, Designed, Designer};

use self::links::Links;
use self::sketch::Sketch;
use crate::recipe::{Reason, Recipes, Source};
use crate::translate::{Translator, Wish};

const USUAL_BUDGET: f64 = 6.0;
/// Each round lets a query go one step further at the site.
const MAX_ROUNDS: usize = 8;

pub(crate) struct DataPlanner;

impl Designer for DataPlanner {
    fn design(&self, commission: &Commission) -> Result<Vec<Designed>> {
        let mut sketches: Vec<_> =
            commission.subjects.iter().map(|table| Sketch::new(table, commission.keys)).collect();
        let mut links = Links::declared(commission, &mut sketches);
        let mut uses = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let tables = tables(commission, &sketches, &links);
            let wishes;
            (wishes, uses) = rehearse(commission, &tables)?;
            let mut has_grown = false;
            for wish in wishes {
                has_grown |= match wish {
                    Wish::Strand { table, source, scheme } => {
                        sketches.get_mut(table).is_some_and(|sketch| sketch.add(source, scheme, Reason::Workload))
                    }
                    Wish::Link(ends) => links.add(commission, &mut sketches, ends, Reason::Workload),
                };
            }
            if !has_grown {
                break;
            }
        }
        for (table, sketch) in sketches.iter_mut().enumerate() {
            let votes = |source: &Source, scheme| {
                uses.iter().filter(|used| used.0.contains(&(table, source_key(source, scheme)))).count()
            };
            sketch.drop_unused(&votes);
            if !sketch.had_design && !uses.iter().any(|used| used.1.contains(&table)) {
                usual::choose(sketch);
            }
            sketch.fit(commission.budget.unwrap_or(USUAL_BUDGET), commission.budget.is_some(), &votes);
        }
        let tables = tables(commission, &sketches, &links);
        let designed =
            |(table, sketch): (TableFacts, Sketch)| Some(Designed { design: table.design?, notes: sketch.notes });
        Ok(tables.into_iter().zip(sketches).filter_map(designed).collect())
    }

    fn common_keys(&self, table: &TableFacts, other: &TableFacts) -> Vec<(usize, usize)> {
        links::common_keys(table, other)
    }

    fn describe(&self, table: &TableFacts) -> Option<DesignInfo> {
        let design = table.design.as_deref()?;
        Some(words::describe(&*Recipes::of(Some(design)).ok()?, &design.exposed))
    }
}

/// The subjects under their designs so far, and then their neighbours.
fn tables(commission: &Commission, sketches: &[Sketch], links: &Links) -> Vec<TableFacts> {
    let mut recipes: Vec<_> = sketches.iter().map(Sketch::recipes).collect();
    links.give_keys(commission, &mut recipes);
    let designed = commission.subjects.iter().zip(recipes).map(|(table, recipes)| {
        let exposed = (0..table.policy.columns.len()).filter(|column| links::is_exposed(table, *column));
        TableFacts { design: Some(recipes.into_design().exposing(exposed)), ..table.clone() }
    });
    designed.chain(commission.neighbours.iter().cloned()).collect()
}

fn source_key(source: &Source, scheme: Scheme) -> String {
    format!("{source:?} {scheme:?}")
}

/// The recipes that one query uses, each by its table, and the tables that it reads.
type Use = (BTreeSet<(usize, String)>, BTreeSet<usize>);

fn rehearse(commission: &Commission, tables: &[TableFacts]) -> Result<(Vec<Wish>, Vec<Use>)> {
    let (tables, profile, mut wishes, mut uses) = (Vec::from_iter(tables), Profile::default(), Vec::new(), Vec::new());
    let product_key = Default::default();
    for plan in &commission.workload {
        let mut used = Use::default();
        // With every round trip and with none, since either may turn out cheaper.
        for trips in [u32::MAX, 0] {
            let mut translator = Translator::new(&tables, &profile, &product_key, trips)?;
            translator.local(plan)?;
            for (table, strand) in &translator.used {
                let recipes = Recipes::of(tables[*table].design.as_deref())?;
                let recipe = recipes.all.iter().find(|recipe| recipe.strand == *strand);
                used.0.extend(recipe.map(|recipe| (*table, source_key(&recipe.source, recipe.scheme))));
            }
            used.1.extend(translator.tables_read());
            wishes.append(&mut translator.wishes);
            if !translator.has_chances() {
                break;
            }
        }
        uses.push(used);
    }
    Ok((wishes, uses))
}
