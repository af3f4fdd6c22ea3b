//! OCQ's mixed-sensitivity join beside the ordinary one: the same tables, with the larger `none` and with it `high`.

use std::path::Path;

use hadal_plan::Protection;

use crate::data::{generated, random};
use crate::measure::compare;
use crate::workspaces::imported;
use crate::{Result, Settings, baseline};

const SQL: &str = "SELECT count(*), sum(price) FROM sales JOIN members USING (item) WHERE price > allowance";

pub(crate) async fn run(settings: &Settings, folder: &Path) -> Result<()> {
    let (folder, sales) = (folder.join("mixed"), (settings.scale * 4e6) as u64);
    let members = sales / 16;
    let files = [
        generated(&folder, "members", "item,allowance", members, |row| {
            format!("{},{}", 4 * row, random(row, 0) % 1000)
        })?,
        generated(&folder, "sales", "item,price", sales, |row| {
            format!("{},{}", random(row, 1) % (4 * members), random(row, 2) % 1000)
        })?,
    ];
    println!("\nA join of {sales} sales with {members} high members\nsales are  plain ms  oblivious ms   ratio");
    let mut times = Vec::new();
    for sensitivity in ["high", "none"] {
        let policy = format!(
            "[tables.members]\nprimary_key = [\"item\"]\n\
             [tables.members.columns]\nitem = {{ range = [0, {sales}] }}\nallowance = {{ required = true }}\n\
             [tables.sales.columns]\nitem = {{ sensitivity = \"{sensitivity}\", required = true, range = [0, {sales}] }}\n\
             price = {{ sensitivity = \"{sensitivity}\", required = true }}\n"
        );
        let engine = imported(&folder.join(sensitivity), &files, &policy, Some(Protection::Oblivious), None).await?;
        let [plain, _] = baseline::sessions(&folder, &engine.tables().await?).await?;
        let compared = compare(&plain, &engine, SQL, settings.runs).await?;
        println!(
            "{sensitivity:>9}  {:8.1}  {:12.1}  {:6.2}",
            compared.plain * 1e3,
            compared.ours * 1e3,
            compared.ratio()
        );
        times.push(compared.ours);
    }
    println!("The mixed join is {:.2} times as fast. Both answers were checked.", times[0] / times[1]);
    Ok(())
}
