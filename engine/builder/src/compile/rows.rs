//! The rows after some steps: their columns, and the `SELECT` that is being put together for them.

use std::collections::BTreeSet;

use hadal_plan::{ColumnRef, Columns, find_name, same_name};

use crate::sql::syntax::{formula_name, quoted};
use crate::sql::{Problem, Term};
use crate::{Kind, Role};

/// Follows a column through renames.
pub(super) type Handle = usize;

#[derive(Clone)]
pub(super) enum Value {
    From { source: String, name: String },
    Computed(String),
}

#[derive(Clone)]
pub(super) struct Column {
    pub(super) handle: Handle,
    pub(super) id: String,
    pub(super) heading: String,
    pub(super) value: Value,
    pub(super) kind: Kind,
    pub(super) origin: Columns,
    /// The stored column that it is, unchanged.
    pub(super) stored: Option<ColumnRef>,
    /// The joins that may have repeated it, by their places in `Compiler::repeats`.
    pub(super) repeats: BTreeSet<usize>,
    pub(super) role: Option<Role>,
    /// The column of which its role speaks.
    pub(super) about: Option<Handle>,
    pub(super) is_person: bool,
    /// For a person who stands for a group, the column that counts the group.
    pub(super) crowd_size: Option<Handle>,
    /// Carried for a later step's sake, and in no result.
    pub(super) is_hidden: bool,
}

/// The parts of a `SELECT`, in the order in which they act. A step whose part has passed begins another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    From,
    Join,
    Where,
    List,
    Summary,
    Limit,
}

#[derive(Clone)]
pub(super) struct Ordering {
    pub(super) column: Handle,
    pub(super) descending: bool,
    pub(super) empty_first: bool,
}

#[derive(Clone)]
pub(super) struct Rows {
    pub(super) columns: Vec<Column>,
    pub(super) reached: Part,
    /// The name of each table in `FROM`, with the names of all its columns.
    pub(super) sources: Vec<(String, Vec<String>)>,
    pub(super) joins: Vec<String>,
    pub(super) conditions: Vec<String>,
    pub(super) groups: Vec<String>,
    pub(super) having: Option<String>,
    pub(super) limit: Option<String>,
    /// SQL keeps no order between selects, so this is written only at a limit and at the end.
    pub(super) order: Vec<Ordering>,
    /// Sets of columns in which no two rows agree.
    pub(super) keys: Vec<BTreeSet<Handle>>,
    /// Whether single rows are about single people, where small groups are suppressed.
    pub(super) is_personal: bool,
    /// Those of the summaries behind them.
    pub(super) warnings: Vec<String>,
}

impl Column {
    pub(super) fn new(handle: Handle, name: &str, Term { sql, kind }: Term, origin: Columns) -> Self {
        Self {
            handle,
            id: name.to_owned(),
            heading: name.to_owned(),
            value: Value::Computed(sql),
            kind,
            origin,
            stored: None,
            repeats: BTreeSet::new(),
            role: None,
            about: None,
            is_person: false,
            crowd_size: None,
            is_hidden: false,
        }
    }

    pub(super) fn sql(&self, is_qualified: bool) -> String {
        match &self.value {
            Value::From { source, name } if is_qualified => format!("{}.{}", quoted(source), quoted(name)),
            Value::From { name, .. } => quoted(name),
            Value::Computed(sql) => sql.clone(),
        }
    }

    pub(super) fn is_computed(&self) -> bool {
        matches!(self.value, Value::Computed(_))
    }
}

impl Rows {
    /// All of a table, or of a part of `WITH`, that has these columns under their headings.
    pub(super) fn of(source: &str, mut columns: Vec<Column>) -> Self {
        for column in &mut columns {
            column.value = Value::From { source: source.to_owned(), name: column.heading.clone() };
        }
        Self {
            sources: vec![(source.to_owned(), columns.iter().map(|column| column.heading.clone()).collect())],
            columns,
            reached: Part::From,
            joins: Vec::new(),
            conditions: Vec::new(),
            groups: Vec::new(),
            having: None,
            limit: None,
            order: Vec::new(),
            keys: Vec::new(),
            is_personal: false,
            warnings: Vec::new(),
        }
    }

    pub(super) fn visible(&self) -> impl Iterator<Item = &Column> + Clone {
        self.columns.iter().filter(|column| !column.is_hidden)
    }

    pub(super) fn by_handle(&self, handle: Handle) -> Option<&Column> {
        self.columns.iter().find(|column| column.handle == handle)
    }

    pub(super) fn column(&self, id: &str) -> Result<&Column, Problem> {
        let exact = self.visible().find(|column| column.id == id);
        let alike = || self.visible().nth(find_name(self.visible().map(|column| &*column.id), id)?);
        exact.or_else(alike).ok_or_else(|| match self.visible().find(|column| same_name(&column.heading, id)) {
            _ if id.is_empty() => "Choose a column.".to_owned(),
            Some(near) => format!("There is no column {id} here. Did you mean {}?", formula_name(&near.id)),
            None => {
                format!("There is no column {id} here: an earlier step or its table no longer has it. Choose another.")
            }
        })
    }

    pub(super) fn term_of(&self, column: &Column) -> Term {
        Term { sql: column.sql(self.sources.len() > 1), kind: column.kind }
    }

    pub(super) fn term(&self, id: &str) -> Result<Term, Problem> {
        self.column(id).map(|column| self.term_of(column))
    }

    pub(super) fn origin<'a>(&self, ids: impl IntoIterator<Item = &'a String>) -> Columns {
        ids.into_iter().filter_map(|id| self.column(id).ok()).flat_map(|column| column.origin.clone()).collect()
    }
}

fn has_name(columns: &[Column], name: &str) -> bool {
    let name = name.to_lowercase();
    columns.iter().any(|column| column.id.to_lowercase() == name || column.heading.to_lowercase() == name)
}

/// Refuses a name that a step cannot give a new column beside these.
pub(super) fn check_name(columns: &[Column], name: &str) -> Result<(), Problem> {
    match name.trim() {
        "" => Err("Give the column a name.".into()),
        _ if name.to_lowercase().starts_with("hadal_") => Err("Names that begin with hadal_ are reserved.".into()),
        _ if has_name(columns, name) => Err(format!("There is already a column {name}. Choose another name.")),
        _ => Ok(()),
    }
}
