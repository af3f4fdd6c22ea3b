//! `hadal report verify`.

use std::path::Path;

use hadal_api::{Failure, bundled_setup};
use hadal_crypto::PublicIdentity;
use hadal_plan::Trust;
use hadal_report::{Receipt, SiteEvidence, Verified, verify};

use crate::arguments::OutputFormat;
use crate::output::{print, print_columns, print_json, time, warn};

pub(super) fn run(file: &Path, wanted: Option<PublicIdentity>, format: OutputFormat) -> Result<(), Failure> {
    let bytes =
        std::fs::read(file).map_err(|error| Failure::other(format!("cannot read {}: {error}", file.display())))?;
    let refused = |cause: String| {
        Failure::other(format!(
            "cannot verify {}: {cause}. Ask its sender for the file as Hadal wrote it",
            file.display()
        ))
    };
    let Verified { signer, receipts, is_sealed } =
        verify(&bytes, &bundled_setup().verifier).map_err(|fault| refused(fault.to_string()))?;
    match wanted {
        Some(wanted) if wanted != signer => {
            return Err(refused(format!("it is signed by another workspace, {signer}")));
        }
        Some(_) => {}
        None => warn(Some(
            "Any workspace can sign. Compare the signer with the sender's `hadal identity`, or give that as --signer."
                .into(),
        )),
    }
    if format == OutputFormat::Json {
        return print_json(&serde_json::json!({ "signer": signer, "sealed": is_sealed, "receipts": receipts }));
    }
    print(format!(
        "{} signed by {signer}.",
        if is_sealed { "The file is unchanged since it was" } else { "The receipts are" }
    ))?;
    receipts.into_iter().try_for_each(|(title, receipt)| print("").and_then(|()| print_columns(lines(title, receipt))))
}

fn lines(title: String, receipt: Receipt) -> Vec<[String; 2]> {
    let mut lines = vec![
        ("Card", title),
        ("Run", time(receipt.at)),
        ("Query", receipt.sql.split_whitespace().collect::<Vec<_>>().join(" ")),
    ];
    lines.extend(
        receipt
            .parameters
            .into_iter()
            .map(|(name, value)| ("Parameter", format!("{name} = {}", value.as_deref().unwrap_or("(masked)")))),
    );
    lines.extend(receipt.tables.iter().map(|table| ("Table", format!("{}, version {}", table.name, table.version))));
    lines.extend(receipt.joint.iter().flat_map(hadal_report::JointRun::lines));
    lines.extend(receipt.sites.iter().map(|site| ("Site", format!("{}: {}", site.site, evidence(site)))));
    for (site, column) in
        receipt.disclosure.sites.iter().flat_map(|site| site.columns.iter().map(move |own| (&site.site, own)))
    {
        lines.push((
            "Disclosed",
            format!("{}.{} ({}), at {site}: {}", column.table, column.column, column.sensitivity, column.learns),
        ));
    }
    let mut said = std::collections::HashSet::new();
    lines.retain(|line| said.insert(line.clone()));
    lines.push(("Result", format!("SHA-256 {}", receipt.result)));
    lines.into_iter().map(|(heading, text)| [heading.to_owned(), text]).collect()
}

fn evidence(site: &SiteEvidence) -> String {
    match (site.trust, &site.measurement, &site.tcb_status) {
        (Trust::Sgx | Trust::Tdx, Some(measurement), Some(status)) => {
            let hardware = if site.trust == Trust::Sgx { "SGX" } else { "TDX" };
            format!("{hardware}, with a quote that holds for {}; measurement {measurement}, {status}", time(site.at))
        }
        (Trust::Ordinary, ..) => "an ordinary server, which was sent no key".into(),
        (Trust::Local, ..) => "a simulated enclave on the analyst's computer".into(),
        _ => "a simulated enclave, whose administrator could read everything".into(),
    }
}
