//! A small shop, and short ways to write steps and reports about it.

use hadal_api::{CardState, Failure, ImportMode, Outline};
use hadal_builder::Question;
use hadal_report::{Report, SavedQuery};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::world::*;

const POLICY: &str = r#"
default_sensitivity = "low"
[tables.customers]
primary_key = ["id"]
columns.name.sensitivity = "high"
columns.city.values = ["Oslo", "Rome", "Bern"]
[tables.orders]
primary_key = ["id"]
columns.customer.references = "customers.id"
columns.freight.sensitivity = "high"
[tables.lines.columns]
order_id.references = "orders.id"
"#;

const CUSTOMERS: &str = "id,name,city,credit\n1,Ann,Oslo,100\n2,O'Bo,Oslo,100\n3,Cy,Rome,30\n4,Di,,5\n5,Ed,Oslo,\n";
const ORDERS: &str = "id,customer,day,placed,freight,note\n\
    10,1,2024-01-15,2024-01-31T23:30:00Z,10.00,Rush\n\
    11,1,2024-02-01,2024-02-01T08:00:00Z,20.50,\"\"\n\
    12,2,2024-02-29,2024-02-29T23:30:00Z,10.00,\n\
    13,3,2024-04-10,2024-04-10T12:00:00Z,4.25,brush 100%\n\
    14,5,2024-04-30,2024-04-30T12:00:00Z,0.30,=1+1\n";
const LINES: &str = "order_id,item,quantity,unit price\n10,nut,3,0.50\n10,bolt,2,1.25\n11,nut,7,0.50\n12,nut,1,0.50\n12,bolt,0,1.25\n12,nut,4,0.50\n13,cog,5,9.00\n";

pub fn shop() -> World {
    let world = World::new();
    let tables = [("customers", CUSTOMERS), ("orders", ORDERS), ("lines", LINES)];
    world
        .import("local", tables.map(|(name, rows)| world.request(name, rows, POLICY, ImportMode::Create)).into())
        .unwrap();
    world
}

pub fn typed<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

pub fn table(name: &str) -> Value {
    json!({ "kind": "table", "name": name })
}

pub fn data(name: &str) -> Value {
    json!({ "kind": "data", "source": table(name) })
}

pub fn join(name: &str, how: &str, left: &str, right: &str) -> Value {
    json!({ "kind": "join", "source": table(name), "name": name, "how": how, "on": [{ "left": left, "is": "=", "right": right }] })
}

pub fn test(column: &str, test: &str, values: Value) -> Value {
    json!({ "kind": "test", "column": column, "test": test, "values": values })
}

pub fn filter(condition: Value) -> Value {
    json!({ "kind": "filter", "condition": condition })
}

pub fn summarize(by: Value, measures: Value) -> Value {
    json!({ "kind": "summarize", "by": by, "measures": measures })
}

pub fn by(column: &str) -> Value {
    json!({ "name": "key", "column": column })
}

pub fn monthly(column: &str) -> Value {
    json!({ "name": "month", "column": column, "into": { "kind": "period", "unit": "month", "markPartial": true } })
}

/// With `more` of its fields.
pub fn measure(total: &str, column: Option<&str>, more: Value) -> Value {
    let mut measure = json!({ "name": total, "total": total, "column": column });
    measure.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    measure
}

pub fn question(steps: &[Value]) -> Question {
    typed(json!({ "steps": steps }))
}

pub fn steps_query(steps: &[Value]) -> Value {
    json!({ "kind": "steps", "question": { "steps": steps } })
}

pub fn sql_query(sql: &str) -> Value {
    json!({ "kind": "sql", "sql": sql })
}

impl World {
    pub fn outline(&self, question: &Question) -> Outline {
        let question = question.clone();
        planning(self, |engine| async move { engine.outline(question, Default::default()).await }).unwrap()
    }

    pub fn ask(&self, question: &Question) -> Result<String, Failure> {
        let outline = self.outline(question);
        let sql = outline.sql.ok_or_else(|| outline.explanation.failure.unwrap())?;
        self.answer(&sql).inspect_err(|_| eprintln!("{sql}"))
    }

    pub fn save(&self, name: &str, query: Value, chart: Value) -> SavedQuery {
        let saved = json!({ "id": "", "revision": 0, "updatedAt": 0, "name": name, "folder": "", "query": query, "chart": chart, "parameters": {} });
        wait(self.engine.save_query(typed(saved))).unwrap()
    }

    /// Saves the report Weekly, with a card for each query, and `more` of its fields.
    pub fn report(&self, queries: &[SavedQuery], more: Value) -> Report {
        let card = |(saved, y): (&SavedQuery, u32)| {
            let place = json!({ "x": 0, "y": y, "width": 6, "height": 1 });
            json!({ "id": saved.name, "title": saved.name, "place": place, "content": { "kind": "query", "saved": saved.id } })
        };
        let cards: Vec<_> = queries.iter().zip(0..).map(card).collect();
        let mut report =
            json!({ "id": "", "revision": 0, "updatedAt": 0, "name": "Weekly", "parameters": [], "cards": cards });
        report.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        wait(self.engine.save_report(typed(report))).unwrap()
    }

    pub fn card(&self, report: &Report, card: &str, values: &[(&str, &str)]) -> CardState {
        let values = values.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        wait(self.engine.run_card(report.id.clone(), card.into(), values)).unwrap()
    }
}

pub fn shown(state: CardState) -> Result<String, Failure> {
    state.failure.map_or_else(|| Ok(spelled(state.result.unwrap().figure.rows)), Err)
}
