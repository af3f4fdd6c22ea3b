//! Small edits to a syntax tree, which several rules make.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    Expr, Function, FunctionArg, FunctionArgExpr, FunctionArgumentList, FunctionArguments, Ident, ObjectName, Query,
    Value, VisitMut, VisitorMut,
};
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::parser::Parser;
use hadal_runtime::Conversion;

use crate::SqlError;
use crate::parse::parameter_name;

/// A name as DataFusion reads it.
pub(super) fn folded(name: &Ident) -> String {
    if name.quote_style.is_some() { name.value.clone() } else { name.value.to_lowercase() }
}

pub(super) fn function_name(function: &Function) -> String {
    function.name.to_string().to_lowercase()
}

pub(super) fn arguments(function: &mut Function) -> impl Iterator<Item = &mut Expr> {
    let list = if let FunctionArguments::List(list) = &mut function.args { &mut list.args[..] } else { &mut [] };
    list.iter_mut().filter_map(|argument| {
        if let FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) = argument { Some(expr) } else { None }
    })
}

pub(super) fn call(name: &str, arguments: Vec<Expr>) -> Expr {
    let args = arguments.into_iter().map(|expr| FunctionArg::Unnamed(FunctionArgExpr::Expr(expr))).collect();
    Expr::Function(Function {
        name: ObjectName::from(vec![Ident::new(name)]),
        uses_odbc_syntax: false,
        parameters: FunctionArguments::None,
        args: FunctionArguments::List(FunctionArgumentList { duplicate_treatment: None, args, clauses: vec![] }),
        filter: None,
        null_treatment: None,
        over: None,
        within_group: vec![],
    })
}

pub(super) fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::value(Value::Null))
}

pub(super) fn convert(expr: &mut Expr, conversion: Conversion) {
    *expr = call(conversion.name(), vec![take(expr)]);
}

/// The expression in `template`, with `values` for `$1`, `$2`… and `rows` for `SELECT hadal_rows`.
pub(super) fn fill(template: &str, values: &[Expr], rows: Option<&Query>) -> Result<Expr, SqlError> {
    struct Fill<'a>(&'a [Expr], Option<&'a Query>);

    impl VisitorMut for Fill<'_> {
        type Break = ();

        fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
            let at = parameter_name(expr).and_then(|name| name.parse::<usize>().ok());
            if let Some(value) = at.and_then(|at| self.0.get(at.checked_sub(1)?)) {
                *expr = Expr::Nested(Box::new(value.clone()));
            }
            ControlFlow::Continue(())
        }

        fn post_visit_query(&mut self, query: &mut Query) -> ControlFlow<()> {
            if let Some(rows) = self.1.filter(|_| query.to_string() == "SELECT hadal_rows") {
                *query = rows.clone();
            }
            ControlFlow::Continue(())
        }
    }

    let parsed = Parser::new(&GenericDialect).try_with_sql(template).and_then(|mut parser| parser.parse_expr());
    let mut expr = parsed.map_err(|error| SqlError::invalid(error.to_string()))?;
    let _ = expr.visit(&mut Fill(values, rows));
    Ok(expr)
}
