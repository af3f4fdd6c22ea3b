//! The list of commands. It gives both the dispatch by name and the TypeScript type.

use std::collections::BTreeMap;

use bytes::Bytes;
use hadal_agreement::Terms;
use hadal_attest::SitePolicy;
use hadal_builder::{Drill, Query, Question};
use hadal_collab::{Audit, Neighbourhood, VertexProgram, WhatIf, WhatIfAnswer};
use hadal_import::NamedPolicy;
use hadal_plan::{DesignInfo, Padding, Planning, Protection};
use hadal_report::{Chart, ChartKind, Receipt, Report, SavedQuery, SignedReceipt};
use hadal_workspace::{Desk, EventKind, HistoryEntry, LogEntry, Preferences, Rework};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::transport::Answer;
use crate::typescript::Declarations;
use crate::{
    Advice, AgreementView, CardState, CollaborationInfo, ColumnValues, DocumentFormat, Drafted, Drawn, EditPreview,
    Engine, Explanation, ExportFormat, ExportPreview, Failure, FileSet, Finding, JobStatus, Learned, MeterReading,
    Outline, Profile, ProtectionComparison, Recommendation, ReportState, ReworkPreview, RunStatus, Sample, ServerView,
    Servers, ShareOffer, SiteInfo, Source, Status, Summary, TableImport, TableInfo, TableSketch, TermsPreview,
};

fn json<T: Serialize>(reply: T) -> Result<Answer, Failure> {
    serde_json::to_vec(&reply).map(Answer::Json).map_err(Failure::other)
}

macro_rules! reply {
    (answer $value:expr, [bytes]) => {
        Ok(Answer::Bytes($value))
    };
    (answer $value:expr, [$reply:ty]) => {
        json::<$reply>($value)
    };
    (name $types:ident, [bytes]) => {
        "Uint8Array".to_owned()
    };
    (name $types:ident, [$reply:ty]) => {
        $types.name::<$reply>()
    };
}

macro_rules! commands {
    ($($(#[doc = $doc:literal])* $name:literal => $method:ident($($arg:ident: $kind:ty),*) $(with $payload:ident)? -> $reply:tt;)*) => {
        impl Engine {
            /// Runs a command by its name, with JSON arguments and any raw bytes that came with them.
            pub async fn call(&self, name: &str, args: &[u8], raw: Bytes) -> Result<Answer, Failure> {
                // The app asks for the status to learn of a lock, and that is no sign of anybody.
                let _active = (name != "status").then(|| self.active());
                match name {
                    $($name => {
                        #[derive(Deserialize)]
                        #[serde(rename_all = "camelCase")]
                        struct Args { $($arg: $kind),* }
                        let Args { $($arg),* } = serde_json::from_slice(args).map_err(Failure::other)?;
                        $(let $payload = raw;)?
                        reply!(answer self.$method($($arg,)* $($payload)?).await?, $reply)
                    })*
                    _ => Err(Failure::other(format!("there is no command {name}"))),
                }
            }
        }

        /// The body of the `Commands` type.
        pub(crate) fn declare(types: &mut Declarations) -> String {
            let mut lines = String::new();
            $({
                #[derive(TS)]
                #[ts(rename_all = "camelCase")]
                #[allow(dead_code, reason = "only its type is wanted")]
                struct Args { $($arg: $kind),* }
                $(lines += &format!("  /**{} */\n", $doc);)*
                lines += &format!("  {}: {{ args: {}, reply: {} }},\n", $name, types.inline::<Args>(), reply!(name types, $reply));
            })*
            lines
        }
    };
}

commands! {
    "status" => status() -> [Status];
    /// Replies with the recovery key, which is shown this once.
    "createWorkspace" => create_workspace(passphrase: String) -> [String];
    "unlock" => unlock(passphrase: String) -> [()];
    "recover" => recover(recovery_key: String, new_passphrase: String) -> [()];
    "lock" => lock() -> [()];
    /// Says that the analyst is there. The engine locks after `idleMinutes` with no command but `status`, unless work is running.
    "touch" => touch() -> [()];
    "changePassphrase" => change_passphrase(passphrase: String, new_passphrase: String) -> [()];
    /// Keeps the passphrase in the system's keychain, or with null takes it out.
    "setKeychain" => set_keychain(passphrase: Option<String>) -> [()];
    "unlockFromKeychain" => unlock_from_keychain() -> [()];
    "preferences" => preferences() -> [Preferences];
    "savePreferences" => save_preferences(preferences: Preferences) -> [()];

    /// One encrypted file (NAME.hadal-backup) with the workspace, the local site's data, and that of these sites. Replies or writes as `exportRun` does.
    "backup" => backup(sites: Vec<String>, path: Option<String>) -> [bytes];
    /// With no workspace, makes it from the backup and unlocks it; uploads work then too. `secret` is the backup's passphrase, or with `newPassphrase` the recovery key. In an unlocked workspace it needs no secret, and only puts back segments that are missing or damaged.
    "restore" => restore(source: Source, secret: Option<String>, new_passphrase: Option<String>) -> [Summary];
    /// Adopts the later versions of this workspace's tables that the site holds, as after a restore.
    "catchUp" => catch_up(site: String) -> [Summary];
    /// Up to `limit` entries with numbers below `before`, the latest first. With no kinds, all.
    "log" => log(before: Option<u64>, limit: usize, kinds: Vec<EventKind>) -> [Vec<LogEntry>];
    /// Fails if the log has been tampered with. Given an earlier export's text, also if the log no longer begins with it.
    "verifyLog" => verify_log(export: Option<String>) -> [Summary];
    /// Signed JSON Lines. Replies or writes as `exportRun` does.
    "exportLog" => export_log(path: Option<String>) -> [bytes];

    "sites" => sites() -> [Vec<SiteInfo>];
    "addSite" => add_site(name: String, urls: Vec<String>, policy: SitePolicy, replace: bool) -> [SiteInfo];
    /// A site whose workers have one storage, and divide each query among them.
    "addPool" => add_pool(name: String, urls: Vec<String>, policy: SitePolicy, replace: bool) -> [SiteInfo];
    /// Verifies them first. A site of one worker becomes a pool.
    "addWorkers" => add_workers(name: String, urls: Vec<String>) -> [SiteInfo];
    /// Each by its URL, its address or its number.
    "removeWorkers" => remove_workers(name: String, workers: Vec<String>) -> [SiteInfo];
    /// Lets the enclave at a site be given columns' keys, to re-encrypt for this one where that is quicker. Null ends that.
    "setReencryptor" => set_reencryptor(name: String, enclave: Option<String>) -> [SiteInfo];
    /// Replies with a warning if the site still holds segments.
    "removeSite" => remove_site(name: String) -> [Option<String>];
    /// Attests the site now. A refusal is recorded in the reply.
    "verifySite" => verify_site(name: String) -> [SiteInfo];
    /// Tests each thing that the site needs, in order, up to the first that fails. Sends no key.
    "checkSite" => check_site(name: String) -> [Vec<Finding>];
    /// Trusts one more build of the worker, or with `only` no other. Nothing is encrypted again.
    "approveMeasurement" => approve_measurement(name: String, measurement: String, only: bool) -> [SiteInfo];
    /// What this computer's administrator has fixed, a line for each thing.
    "restrictions" => restrictions() -> [Vec<String>];

    "tables" => tables() -> [Vec<TableInfo>];
    "serverView" => server_view(table: String) -> [ServerView];
    /// The disclosures of a table's storage and of every query on it, added up for each site. Contacts no site.
    "learned" => learned(table: String) -> [Learned];
    /// The same as an HTML page, for a security review. Replies or writes as `exportRun` does.
    "exportLearned" => export_learned(table: String, path: Option<String>) -> [bytes];
    /// Replies with a warning if the site could not be told, or if other tables refer to it.
    "dropTable" => drop_table(table: String) -> [Option<String>];
    /// Saved queries, reports and references follow.
    "renameTable" => rename_table(table: String, name: String) -> [Summary];
    /// Counts the rows that a DELETE or an UPDATE would touch.
    "previewEdit" => preview_edit(sql: String, parameters: BTreeMap<String, String>) -> [EditPreview];
    /// Starts a job whose outcome is `changed`. `state` is the preview's.
    "startEdit" => start_edit(sql: String, parameters: BTreeMap<String, String>, cascade: bool, state: String) -> [String];
    "previewRework" => preview_rework(table: String, rework: Rework) -> [ReworkPreview];
    /// Starts a job whose outcome is `changed`. Cancelling leaves it unfinished.
    "startRework" => start_rework(table: String, rework: Rework) -> [String];
    /// How tables would be stored. Null for a protection that has no choice. Contacts no site, and reads no file.
    "previewDesign" => preview_design(tables: Vec<TableSketch>, site: Option<String>, protection: Protection, planning: Planning) -> [Vec<Option<DesignInfo>>];
    /// Runs a query that counts the column's values, and attacks the counts here.
    "meter" => meter(table: String, column: String) -> [MeterReading];
    /// Null unless the query fetches much, and another design would avoid that. Contacts no site.
    "advice" => advice(sql: String, parameters: BTreeMap<String, String>) -> [Option<Advice>];
    "abandonRework" => abandon_rework(table: String) -> [()];
    /// For the table and the others that its queries read. It fetches one segment of each, and runs no query.
    "compareProtections" => compare_protections(table: String, planning: Planning) -> [ProtectionComparison];
    "recommendProtection" => recommend_protection(servers: Servers) -> [Recommendation];
    /// The answers that the move goes against, and the queries whose tables it parts.
    "moveObjections" => move_objections(table: String, site: String, protection: Protection, servers: Servers, planning: Planning) -> [Vec<String>];
    /// What `startMove` would do to each table, which is designed together with the others.
    "previewMove" => preview_move(tables: Vec<String>, site: String, protection: Protection, planning: Planning) -> [Vec<(String, ReworkPreview)>];
    /// A job that reworks each table in turn. Those that are there already stay as they are.
    "startMove" => start_move(tables: Vec<String>, site: String, protection: Protection, planning: Planning) -> [String];
    /// Starts a job that merges small segments and collects leftovers, of one table or of all. Its outcome is `changed`.
    "startTidy" => start_tidy(table: Option<String>) -> [String];
    /// Starts a job that reads every segment, of one table or of all. Its outcome is `verified`.
    "startVerify" => start_verify(table: Option<String>) -> [String];
    /// Replies with the file's bytes, or writes it to the path and replies with none.
    "exportTable" => export_table(table: String, format: ExportFormat, path: Option<String>) -> [bytes];
    /// The keys of the table's present segments, in the clear, as JSON. Replies or writes as `exportRun` does.
    "exportKeys" => export_keys(table: String, path: Option<String>) -> [bytes];

    /// The most that private padding and measuring may ever spend of a padded table. What has been spent stays spent.
    "setBudget" => set_budget(table: String, epsilon: f64, delta: f64) -> [()];
    /// Counts none of the budget as spent.
    "resetBudget" => reset_budget(table: String) -> [()];
    /// Spends ε, and δ of one in a billion, on noisy statistics by which private padding is planned. They last until the rows change.
    "measureTable" => measure_table(table: String, epsilon: f64) -> [()];

    /// Replies with the colleague's file (TABLE.hadal-share), or writes it. `name` is what this workspace calls them.
    "shareTable" => share_table(table: String, identity: String, name: String, path: Option<String>) -> [bytes];
    /// Starts a job that ends a colleague's access and rotates the keys. Its outcome is `changed`.
    "startRevoke" => start_revoke(table: String, identity: String) -> [String];
    "readShare" => read_share(text: String) -> [ShareOffer];
    "acceptShare" => accept_share(text: String, name: Option<String>, allow_simulated: bool) -> [Summary];

    /// Contacts nobody. The commands below name a collaboration by its id or its name, and an agreement by its digest or its version.
    "collaborations" => collaborations() -> [Vec<CollaborationInfo>];
    /// Fetches the letters at this workspace's workers, and brings one collaboration or all up to date.
    "syncCollaborations" => sync_collaborations(collaboration: Option<String>) -> [Summary];
    /// What a member gives whoever drafts (NAME.hadal-card): its name, its own worker's site and the columns of the tables that it offers. For a network, `namesOnly` leaves out their rough sizes and declared facts. Replies or writes as `exportRun` does.
    "writeCard" => write_card(member: String, site: String, tables: Vec<String>, names_only: Option<bool>, path: Option<String>) -> [bytes];
    /// Terms to start from, with no query yet. The cards are texts, and the drafter's own must be among them.
    "termsFromCards" => terms_from_cards(name: String, cards: Vec<String>) -> [Terms];
    "vertexPrograms" => vertex_programs() -> [Vec<VertexProgram>];
    /// The same for a network, with one question. The first member whose card offers no table is its coordinator.
    "networkFromCards" => network_from_cards(name: String, cards: Vec<String>, program: String) -> [Terms];
    /// This workspace's own vertex and edges, as its tables are now. It runs a query of each. Null for the coordinator.
    "neighbourhood" => neighbourhood(collaboration: String) -> [Option<Neighbourhood>];
    /// Runs a vertex program in the clear on this computer, with no noise, over a whole network in two of this workspace's tables.
    "whatIf" => what_if(asked: WhatIf) -> [WhatIfAnswer];
    /// Terms as TOML.
    "readTerms" => read_terms(text: String) -> [Terms];
    "writeTerms" => write_terms(terms: Terms) -> [String];
    /// Derives their plans and stores nothing. Fails with the first thing that is wrong.
    "previewTerms" => preview_terms(terms: Terms, collaboration: Option<String>) -> [TermsPreview];
    /// A new collaboration, or an amendment of that one. Nothing is signed or sent.
    "draftAgreement" => draft_agreement(terms: Terms, collaboration: Option<String>) -> [Drafted];
    /// The amendment that the query's explanation describes. Nothing is signed or sent.
    "draftAmendment" => draft_amendment(sql: String, parameters: BTreeMap<String, String>) -> [Drafted];
    "draftWithoutWithdrawn" => draft_without_withdrawn(collaboration: String) -> [Drafted];
    /// With no agreement, the latest.
    "agreement" => agreement(collaboration: String, agreement: Option<String>) -> [AgreementView];
    /// Starts a job that attests the members' workers, pins this workspace's rows, signs, and tells the members. Its outcome is `changed`.
    "startSigning" => start_signing(collaboration: String, agreement: String) -> [String];
    "declineAgreement" => decline_agreement(collaboration: String, agreement: String, reason: String) -> [Summary];
    /// Leaves it at the other members' workers. Signing and declining do that too.
    "sendAgreement" => send_agreement(collaboration: String) -> [Summary];
    /// With the signatures so far (NAME.hadal-agreement). Replies or writes as `exportRun` does.
    "exportAgreement" => export_agreement(collaboration: String, path: Option<String>) -> [bytes];
    "openAgreement" => open_agreement(text: String) -> [Drafted];
    /// Starts a job that pins a new version of this workspace's rows of a table. Its outcome is `changed`.
    "startPublishing" => start_publishing(collaboration: String, table: String) -> [String];
    /// Cannot be undone.
    "withdraw" => withdraw(collaboration: String) -> [Summary];
    /// For one that this workspace has never signed, or has withdrawn from.
    "forgetCollaboration" => forget_collaboration(collaboration: String) -> [()];
    /// This workspace's copy, verified.
    "auditLog" => audit_log(collaboration: String) -> [Audit];

    /// For a browser, which has no paths. The file is kept sealed until it is discarded.
    "beginUpload" => begin_upload(file_name: String) -> [String];
    /// Carries the file's next bytes.
    "appendUpload" => append_upload(id: String) with bytes -> [()];
    "discardUpload" => discard_upload(id: String) -> [()];
    /// Starts a job whose outcome is previews.
    "previewFiles" => preview_files(files: Vec<FileSet>) -> [String];
    /// Lays a policy file's text over the wizard's tables.
    "readPolicy" => read_policy(text: String, tables: Vec<NamedPolicy>) -> [Vec<NamedPolicy>];
    /// Replies with a policy file's bytes, or writes it to the path and replies with none.
    "writePolicy" => write_policy(tables: Vec<NamedPolicy>, path: Option<String>) -> [bytes];
    /// Starts a job that does all of an import but check its keys and commit it. Each table that exists gets a comparison, which is the same in every mode.
    "previewImport" => preview_import(tables: Vec<TableImport>, site: Option<String>, protection: Option<Protection>) -> [String];
    /// Starts a job. The tables land together or not at all.
    "startImport" => start_import(tables: Vec<TableImport>, site: Option<String>, protection: Option<Protection>) -> [String];
    "importSample" => import_sample() -> [Sample];
    /// Waits a moment for the job to end.
    "jobStatus" => job_status(job: String) -> [JobStatus];
    "cancelJob" => cancel_job(job: String) -> [()];

    "explain" => explain(sql: String, parameters: BTreeMap<String, String>) -> [Explanation];
    /// If a budget would refuse the run, there is both a disclosure and a failure.
    "explainPadded" => explain_padded(sql: String, parameters: BTreeMap<String, String>, padding: Padding) -> [Explanation];
    "functions" => functions() -> [Vec<String>];
    "startQuery" => start_query(sql: String, parameters: BTreeMap<String, String>) -> [String];
    /// What the disclosure says that it spends is debited before any site is sent the query, and never refunded.
    "startPaddedQuery" => start_padded_query(sql: String, parameters: BTreeMap<String, String>, padding: Padding) -> [String];
    /// Waits a moment for more rows than `seen`, or for the end.
    "runStatus" => run_status(run: String, seen: u64) -> [RunStatus];
    /// An Arrow IPC stream of at most `limit` rows.
    "page" => page(run: String, offset: u64, limit: u64) -> [bytes];
    /// Starts a run that holds a finished run's rows in another order.
    "sortRun" => sort_run(run: String, column: usize, descending: bool) -> [String];
    /// Replies with the file's bytes, or writes it to the path and replies with none.
    "exportRun" => export_run(run: String, format: ExportFormat, path: Option<String>) -> [bytes];
    /// Stops the run, and keeps the rows that have arrived.
    "cancelRun" => cancel_run(run: String) -> [()];
    "closeRun" => close_run(run: String) -> [()];

    /// The SQL, the disclosure and each step's columns. Contacts no site.
    "outline" => outline(question: Question, parameters: BTreeMap<String, String>) -> [Outline];
    /// Fails with the clause that stands in the way, and its place.
    "stepsOf" => steps_of(sql: String) -> [Question];
    /// SQL that steps cannot express becomes the data step, and can then be filtered and counted.
    "drill" => drill(query: Query, drill: Drill) -> [Question];
    /// As `startQuery`, but kept out of the history, and cut to `rows`. A collaboration's tables have made-up rows in it.
    "startPreview" => start_preview(sql: String, parameters: BTreeMap<String, String>, rows: u64) -> [String];
    /// Up to 100 values of a column after these steps that contain `search`. Unless the policy lists them, it runs a query.
    "columnValues" => column_values(question: Question, column: String, search: String, parameters: BTreeMap<String, String>) -> [ColumnValues];
    /// Runs two queries under the table's protection.
    "profile" => profile(table: String, column: String) -> [Profile];
    /// Shapes a finished run of `query` for a chart. With no chart, chooses one. With `kind`, chooses its columns.
    "draw" => draw(run: String, query: Query, chart: Option<Chart>, kind: Option<ChartKind>) -> [Drawn];
    /// Replies with the bytes that it carries, or writes them to the path and replies with none. For a chart's image.
    "saveFile" => save_file(path: Option<String>) with bytes -> [bytes];

    "savedQueries" => saved_queries() -> [Vec<SavedQuery>];
    /// Also renames and moves. With an empty id it makes a new one. Replies with it as stored.
    "saveQuery" => save_query(saved: SavedQuery) -> [SavedQuery];
    /// The latest first, without the current one. To restore one, save its query and chart under the current revision.
    "queryVersions" => query_versions(id: String) -> [Vec<SavedQuery>];
    /// Refused, with their names, while reports or other queries use it.
    "deleteQuery" => delete_query(id: String) -> [()];

    "reports" => reports() -> [Vec<Report>];
    "saveReport" => save_report(report: Report) -> [Report];
    "deleteReport" => delete_report(id: String) -> [()];
    /// The last results of the saved report. Contacts no site.
    "reportState" => report_state(id: String, parameters: Option<BTreeMap<String, String>>) -> [ReportState];
    /// Runs one card of the saved report, and keeps its result. The card's failure is in the reply.
    "runCard" => run_card(report: String, card: String, parameters: BTreeMap<String, String>) -> [CardState];
    "cancelReport" => cancel_report(id: String) -> [()];
    /// Runs the cards that have no result for these values, and replies with all that an export would hold.
    "previewExport" => preview_export(report: String, parameters: BTreeMap<String, String>) -> [ExportPreview];
    /// Exports just what was previewed. Replies with the file's bytes, or writes it to the path and replies with none.
    "exportReport" => export_report(preview: String, format: DocumentFormat, allow_high: bool, path: Option<String>) -> [bytes];
    /// The report and its saved queries as TOML, with no results. Replies or writes as `exportReport` does.
    "exportDefinition" => export_definition(report: String, path: Option<String>) -> [bytes];
    /// Refused if a report has that name, unless it is to be replaced.
    "importDefinition" => import_definition(text: String, replace: bool) -> [Report];
    /// Checks a receipt's signature and evidence, and replies with what it says.
    "readReceipt" => read_receipt(receipt: SignedReceipt) -> [Receipt];

    "history" => history() -> [Vec<HistoryEntry>];
    "clearHistory" => clear_history() -> [()];
    "desk" => desk() -> [Desk];
    "saveDesk" => save_desk(desk: Desk) -> [()];
}
