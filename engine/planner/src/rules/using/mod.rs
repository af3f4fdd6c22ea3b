//! After an outer join with `USING`, DataFusion may take a key from the side that had no match, and give NULL. So such
//! joins, and natural ones, are written out with `ON`, and each key is taken from the side that has it.

mod joined;
mod keys;

use std::ops::ControlFlow;

use datafusion::common::Column;
use datafusion::sql::sqlparser::ast::{
    Ident, OrderBy, Query, Select, SetExpr, TableAlias, TableFactor, TableWithJoins, Visit, VisitMut, Visitor,
    VisitorMut, With,
};

use self::joined::{Joined, has_outer_using};
use crate::SqlError;
use crate::parse::{parse, tokenize};

const UNKNOWN_SIDES: &str =
    "Hadal cannot tell which columns USING or NATURAL means in this outer join. Write it with ON";

/// A query's columns, or `None` if it cannot be planned.
pub(super) type ColumnsOf<'a> = &'a dyn Fn(Query) -> Option<Vec<Column>>;

pub(super) fn is_needed(query: &Query) -> bool {
    struct Find;

    impl Visitor for Find {
        type Break = ();

        fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
            if select.from.iter().any(has_outer_using) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }
    }

    query.visit(&mut Find).is_break()
}

pub(super) fn rewrite(query: &mut Query, columns_of: ColumnsOf) -> Result<(), SqlError> {
    let all_of = parse(tokenize("SELECT * FROM t")?)?;
    let (mut scope, mut written_out) = (Scope { columns_of, all_of, withs: Vec::new(), aliases: 0 }, query.clone());
    if VisitMut::visit(&mut written_out, &mut scope).is_continue() {
        *query = written_out;
    } else if columns_of(query.clone()).is_some() {
        return Err(SqlError::invalid(UNKNOWN_SIDES));
    }
    // Otherwise the query has a fault of its own, which planning will name.
    Ok(())
}

struct Scope<'a> {
    columns_of: ColumnsOf<'a>,
    all_of: Query,
    /// Of each query around the present place, the named subqueries so far.
    withs: Vec<Option<With>>,
    aliases: usize,
}

impl Scope<'_> {
    /// `None` for one that cannot be planned by itself, as with `LATERAL`.
    fn columns(&mut self, table: &mut TableFactor) -> Option<Vec<Column>> {
        if let TableFactor::Derived { alias: alias @ None, .. } = table {
            self.aliases += 1;
            let name = Ident::new(format!("hadal_side_{}", self.aliases));
            *alias = Some(TableAlias { explicit: true, name, columns: Vec::new(), at: None });
        }
        let mut probe = self.all_of.clone();
        if let SetExpr::Select(select) = &mut *probe.body {
            select.from = vec![TableWithJoins { relation: table.clone(), joins: Vec::new() }];
        }
        for with in self.withs.iter().flatten().rev() {
            let body = Box::new(SetExpr::Query(Box::new(probe)));
            probe = Query { with: Some(with.clone()), body, ..self.all_of.clone() };
        }
        (self.columns_of)(probe)
    }

    fn write_out(&mut self, body: &mut SetExpr, order: Option<&mut OrderBy>) -> Option<()> {
        match body {
            SetExpr::SetOperation { left, right, .. } => self.write_out(left, None).and(self.write_out(right, None)),
            SetExpr::Select(select) if select.from.iter().any(has_outer_using) => {
                let joined = select.from.iter_mut().map(|from| Joined::of(from, self)).collect::<Option<Vec<_>>>()?;
                keys::spell_out(select, order, &joined.concat())
            }
            _ => Some(()),
        }
    }
}

impl VisitorMut for Scope<'_> {
    type Break = ();

    /// Each named subquery is in scope for the later ones, or if it is recursive for itself too.
    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<()> {
        let (at, with) = (self.withs.len(), query.with.take());
        self.withs.push(None);
        let Some(mut with) = with else { return ControlFlow::Continue(()) };
        for mut named in std::mem::take(&mut with.cte_tables) {
            if with.recursive {
                let cte_tables = [&with.cte_tables[..], std::slice::from_ref(&named)].concat();
                self.withs[at] = Some(With { cte_tables, ..with.clone() });
            }
            VisitMut::visit(&mut named, self)?;
            with.cte_tables.push(named);
            self.withs[at] = Some(with.clone());
        }
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, query: &mut Query) -> ControlFlow<()> {
        let outcome = self.write_out(&mut query.body, query.order_by.as_mut());
        query.with = self.withs.pop().flatten();
        outcome.map_or(ControlFlow::Break(()), ControlFlow::Continue)
    }
}
