//! `hadal saved`, and `hadal steps`.

use clap::Subcommand;
use hadal_api::{Engine, Failure};
use hadal_builder::Query;
use hadal_plan::{find_name, same_name};
use hadal_report::{Chart, SavedQuery};

use crate::arguments::{OutputFormat, Sql};
use crate::output::{print, print_columns, print_json, time};
use crate::query::located;

#[derive(Subcommand)]
pub enum SavedCommand {
    /// List the saved queries, or those whose folder or name holds some text
    List {
        search: Option<String>,
        #[arg(long, default_value = "text")]
        format: OutputFormat,
    },
    /// Save a query as FOLDER/NAME, or as a new version of the one of that name
    Save {
        name: String,
        #[command(flatten)]
        sql: Sql,
    },
    /// Print a saved query's SQL
    Show { name: String },
    /// Rename a saved query, or move it to another folder
    Rename { name: String, new_name: String },
    /// Save a copy of a saved query
    Duplicate { name: String, new_name: String },
    /// List a saved query's earlier versions
    Versions { name: String },
    /// Make an earlier version the current one
    Restore { name: String, revision: u64 },
    /// Delete a saved query that nothing uses
    Remove { name: String },
}

/// By its folder and name, or by its name alone if no other has that.
pub async fn find(engine: &Engine, name: &str) -> Result<SavedQuery, Failure> {
    let mut all = engine.saved_queries().await?;
    let by_path = all.iter().position(|saved| same_name(&saved.path(), name));
    let is_shared = all.iter().filter(|saved| same_name(&saved.name, name)).count() > 1;
    match by_path.or_else(|| find_name(all.iter().map(|saved| &*saved.name), name).filter(|_| !is_shared)) {
        Some(at) => Ok(all.swap_remove(at)),
        None if is_shared => {
            Err(Failure::other(format!("several folders have a query {name}. Name it as FOLDER/NAME")))
        }
        None => Err(Failure::other(format!("there is no saved query {name}. `hadal saved list` lists them"))),
    }
}

fn named(saved: SavedQuery, path: &str) -> SavedQuery {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    SavedQuery { folder: folder.to_owned(), name: name.to_owned(), ..saved }
}

pub async fn run(engine: &Engine, command: SavedCommand) -> Result<(), Failure> {
    let saved = match command {
        SavedCommand::List { search, format } => return list(engine, &search.unwrap_or_default(), format).await,
        SavedCommand::Show { name } => return print(engine.sql_of(&find(engine, &name).await?.query)?.0),
        SavedCommand::Remove { name } => return engine.delete_query(find(engine, &name).await?.id).await,
        SavedCommand::Versions { name } => {
            let versions = engine.query_versions(find(engine, &name).await?.id).await?.into_iter();
            return print_columns(
                versions.map(|old| [old.revision.to_string(), time(old.updated_at), one_line(engine, &old.query)]),
            );
        }
        SavedCommand::Save { name, sql } => {
            let (query, parameters) = sql.query(engine).await?;
            let (sql, _) = engine.sql_of(&query)?;
            if let Some(failure) = engine.explain(sql.clone(), parameters.clone()).await?.failure {
                return Err(located(failure, &sql));
            }
            let (id, folder, chart) = (String::new(), String::new(), Chart::default());
            let new = named(
                SavedQuery { id, revision: 0, updated_at: 0, name: String::new(), folder, query, chart, parameters },
                &name,
            );
            match engine.saved_queries().await?.into_iter().find(|old| same_name(&old.path(), &new.path())) {
                Some(old) => SavedQuery { query: new.query, parameters: new.parameters, ..old },
                None => new,
            }
        }
        SavedCommand::Rename { name, new_name } => named(find(engine, &name).await?, &new_name),
        SavedCommand::Duplicate { name, new_name } => {
            SavedQuery { id: String::new(), ..named(find(engine, &name).await?, &new_name) }
        }
        SavedCommand::Restore { name, revision } => {
            let saved = find(engine, &name).await?;
            let old = engine.query_versions(saved.id.clone()).await?.into_iter().find(|old| old.revision == revision);
            let old = old.ok_or_else(|| {
                Failure::other(format!("there is no version {revision} of {name}. `hadal saved versions` lists them"))
            })?;
            SavedQuery { query: old.query, chart: old.chart, parameters: old.parameters, ..saved }
        }
    };
    let saved = engine.save_query(saved).await?;
    eprintln!("Saved {}, as version {}.", saved.path(), saved.revision);
    Ok(())
}

fn one_line(engine: &Engine, query: &Query) -> String {
    engine
        .sql_of(query)
        .map_or_else(|failure| failure.message, |(sql, _)| sql.split_whitespace().collect::<Vec<_>>().join(" "))
}

async fn list(engine: &Engine, search: &str, format: OutputFormat) -> Result<(), Failure> {
    let mut all = engine.saved_queries().await?;
    all.retain(|saved| saved.path().to_lowercase().contains(&search.to_lowercase()));
    if format == OutputFormat::Json {
        return print_json(&all);
    }
    let kind = |query: &Query| if matches!(query, Query::Steps { .. }) { "steps" } else { "SQL" };
    print_columns(all.iter().map(|saved| [saved.path(), kind(&saved.query).to_owned(), time(saved.updated_at)]))
}

/// Prints SQL as steps, or steps as SQL.
pub async fn convert(engine: &Engine, sql: Sql) -> Result<(), Failure> {
    match sql.query(engine).await?.0 {
        Query::Sql { sql } => {
            print_json(&engine.steps_of(sql.clone()).await.map_err(|failure| located(failure, &sql))?)
        }
        steps => print(engine.sql_of(&steps)?.0),
    }
}
