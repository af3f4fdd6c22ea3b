//! A table whole, or the keys that open its segments.

use std::sync::Arc;

use hadal_builder::quoted;
use hadal_plan::counted;
use hadal_planner::Parameters;
use hadal_protocol::SegmentEntry;
use hadal_workspace::{Event, EventKind};
use serde_json::json;

use crate::export::deliver;
use crate::failure::blocking;
use crate::{Engine, ExportFormat, Failure};

const KEYS_FORMAT: &str = "hadal-keys/1";

impl Engine {
    pub async fn export_table(
        &self,
        table: String,
        format: ExportFormat,
        path: Option<String>,
    ) -> Result<Vec<u8>, Failure> {
        self.allow_output(path.as_ref())?;
        let table = self.session()?.client.table(&table)?;
        let run =
            self.session()?.ask(format!("SELECT * FROM {}", quoted(&table.facts.name)), Parameters::new()).await?;
        self.export(&run, format, path).await
    }

    pub async fn export_keys(&self, table: String, path: Option<String>) -> Result<Vec<u8>, Failure> {
        self.allow_output(path.as_ref())?;
        let client = Arc::clone(&self.session()?.client);
        client.restrictions().check_exit(hadal_client::Exit::Keys)?;
        let table = client.table(&table)?;
        if table.facts.design.is_some() || client.is_padded(table.facts.protection) {
            return Err(Failure::other(format!(
                "only Hadal reads the segments of the protection {}. Export the table's rows instead",
                table.facts.protection
            )));
        }
        let text = format!("Exported the keys of {}, in the clear.", counted(table.owned()?.facts.segments, "segment"));
        let event = Event::new(EventKind::Export, text, [table.logged.clone()]).at(self.place_of(path.as_ref()));
        let (keys, id) = (client.export_keys(&table, client.workspace().consent(event)?)?, table.facts.id);
        let segments = table.manifest.segments.iter().zip(&keys.segments).map(|(segment, key)| {
            json!({
                "id": segment.id,
                "rows": segment.rows,
                "key": hex::encode(key.expose()),
                "context": hex::encode(SegmentEntry::context(id, segment.id, segment.place)),
            })
        });
        let file = json!({
            "format": KEYS_FORMAT,
            "table": table.facts.name,
            "protection": table.facts.protection,
            "folder": format!("workspaces/{}/{id}", client.workspace().identity().public()),
            "columns": table.facts.policy.columns,
            "segments": segments.collect::<Vec<_>>(),
        });
        blocking(move || deliver(path, |output| writeln!(output, "{file:#}"))).await
    }
}
