// Generated from engine/api by `npm run types`. Do not edit.

export type Attestation = { 
/**
 * Milliseconds since 1970.
 */
at: number, trust: Trust, measurement: string | null, tcbStatus: string | null, advisories: Array<string>, 
/**
 * Why the last attempt failed, if it did.
 */
refusal: string | null, };

export type ColumnDisclosure = { table: string, column: string, sensitivity: Sensitivity, 
/**
 * What the query does with it: "read", "filtered", "joined", "grouped", "sorted", "aggregated".
 */
uses: Array<string>, learns: string, 
/**
 * The scheme's name and how it works.
 */
scheme: string, };

export type ColumnPolicy = { name: string, type: ColumnType, sensitivity: Sensitivity, 
/**
 * "table.column"
 */
references: string | null, 
/**
 * Least and greatest value, as text.
 */
range: [string, string] | null, values: Array<string> | null, };

/**
 * As a policy file spells it: boolean, integer, decimal(P,S), float, text, date, time, timestamp, timestamptz, binary.
 */
export type ColumnType = string;

/**
 * The app's open tabs.
 */
export type Desk = { tabs: Array<Tab>, active: string | null, };

export type Disclosure = { sites: Array<SiteDisclosure>, 
/**
 * What is left for this computer.
 */
localFinish: Array<string>, 
/**
 * About how much the local finish fetches if the sites filter out no row, where it does more than show the answer.
 */
fetchBytes: number | null, };

export type Example = { title: string, sql: string, };

export type Explanation = { 
/**
 * The parameters that the query names, as $name or :name.
 */
parameters: Array<string>, 
/**
 * Null while the query has a fault, or a parameter has no value.
 */
disclosure: Disclosure | null, failure: Failure | null, };

export type ExportFormat = "csv" | "spreadsheetCsv" | "json" | "arrow" | "parquet" | "xlsx";

/**
 * Any command's error, as the analyst is to read it.
 */
export type Failure = { kind: FailureKind, message: string, span: Span | null, };

export type FailureKind = "passphrase" | "locked" | "sql" | "file" | "policy" | "site" | "attestation" | "cancelled" | "other";

export type FilePreview = { source: Source, fileName: string, bytes: number, table: string, rows: number, 
/**
 * Inferred types, with the suggested sensitivities and keys already applied.
 */
policy: TablePolicy, suggestions: Array<Suggestion>, sample: Array<Array<string | null>>, notes: Array<string>, };

export type HistoryEntry = { id: string, sql: string, parameters: { [key in string]: string }, at: number, elapsedMs: number, rows: number | null, error: string | null, };

export type ImportMode = "create" | "append" | "replace";

export type ImportedTable = { table: string, site: string, protection: Protection, rows: number, totalRows: number, notes: Array<string>, warnings: Array<string>, };

export type JobStatus = { "state": "running", progress: Progress, } | { "state": "done", outcome: Outcome, } | { "state": "failed", failure: Failure, };

export type KeyRelease = { table: string, segments: number, };

export type NamedPolicy = { table: string, policy: TablePolicy, };

export type Outcome = { "kind": "previews", files: Array<FilePreview>, } | { "kind": "imported", tables: Array<ImportedTable>, };

export type PolicyText = { name: string, text: string, };

export type Progress = { step: string, done: number, total: number, };

export type Protection = "enclave" | "oblivious" | "ciphertext" | "shares";

export type ResultColumn = { name: string, type: string, 
/**
 * The highest sensitivity among the columns that it comes from.
 */
sensitivity: Sensitivity | null, };

export type RunState = "running" | "done" | "failed";

export type RunStatus = { state: RunState, columns: Array<ResultColumn>, 
/**
 * Rows that have arrived so far.
 */
rows: number, elapsedMs: number, 
/**
 * Rises when the run starts again, after an overflow or a change to a table. Pages fetched before then are stale.
 */
attempt: number, failure: Failure | null, };

export type Sample = { job: string, examples: Array<Example>, };

/**
 * Ordered from least to most sensitive.
 */
export type Sensitivity = "none" | "low" | "high";

export type ServerView = { segment: string | null, segmentBytes: number, columns: Array<StoredColumn>, 
/**
 * The same segment's first rows, as the analyst reads them.
 */
rows: Array<Array<string | null>>, };

export type SiteDisclosure = { site: string, protection: Protection, trust: Trust, headline: string, steps: Array<string>, keys: Array<KeyRelease>, learns: Array<string>, columns: Array<ColumnDisclosure>, };

export type SiteInfo = { name: string, urls: Array<string>, policy: SitePolicy, attestation: Attestation | null, trust: Trust, 
/**
 * The site's trust in one line, for the status line.
 */
trustLine: string, tables: Array<string>, };

/**
 * What a site must prove before it is sent a key. A debug enclave is never accepted.
 */
export type SitePolicy = { measurements: Array<string>, 
/**
 * Accepted as well as UpToDate.
 */
acceptTcb: Array<string>, minSvn: number, allowSimulated: boolean, };

export type Source = { "kind": "path", path: string, } | { "kind": "upload", id: string, };

/**
 * Lines and columns count from 1. The end is exclusive.
 */
export type Span = { line: number, column: number, endLine: number, endColumn: number, };

export type Status = { workspace: WorkspaceState, path: string, identity: string | null, version: string, quickBuild: boolean, };

export type StoredColumn = { name: string, sensitivity: Sensitivity, offset: number, length: number, 
/**
 * The first bytes of the column, as the site holds them.
 */
hex: string, };

export type Suggestion = { column: string, sensitivity: Sensitivity, reason: string, };

export type Tab = { id: string, title: string, sql: string, parameters: { [key in string]: string }, };

export type TableImport = { source: Source, table: string, mode: ImportMode, 
/**
 * Null leaves it to the policy file, then to the stored policy. With neither, every column is high.
 */
policy: TablePolicy | null, policyFile?: PolicyText, };

export type TableInfo = { name: string, site: string, protection: Protection, policy: TablePolicy, rows: number, bytes: number, segments: number, version: number, updatedAt: number, 
/**
 * What the site learns from the stored table.
 */
disclosure: Array<ColumnDisclosure>, };

export type TablePolicy = { columns: Array<ColumnPolicy>, primaryKey: Array<string>, };

export type Trust = "local" | "simulated" | "sgx" | "unverified";

export type WorkspaceState = "absent" | "locked" | "unlocked";

export type Commands = {
  status: { args: Record<string, never>, reply: Status },
  /** Replies with the recovery key, which is shown this once. */
  createWorkspace: { args: { passphrase: string, }, reply: string },
  unlock: { args: { passphrase: string, }, reply: null },
  recover: { args: { recoveryKey: string, newPassphrase: string, }, reply: null },
  lock: { args: Record<string, never>, reply: null },
  sites: { args: Record<string, never>, reply: Array<SiteInfo> },
  addSite: { args: { name: string, urls: Array<string>, policy: SitePolicy, replace: boolean, }, reply: SiteInfo },
  /** Replies with a warning if the site still holds segments. */
  removeSite: { args: { name: string, }, reply: string | null },
  /** Attests the site now. A refusal is recorded in the reply. */
  verifySite: { args: { name: string, }, reply: SiteInfo },
  tables: { args: Record<string, never>, reply: Array<TableInfo> },
  serverView: { args: { table: string, }, reply: ServerView },
  /** Replies with a warning if the site could not be told. */
  dropTable: { args: { table: string, }, reply: string | null },
  /** For a browser, which has no paths. The file is kept sealed until it is discarded. */
  beginUpload: { args: { fileName: string, }, reply: string },
  /** Carries the file's next bytes. */
  appendUpload: { args: { id: string, }, reply: null },
  discardUpload: { args: { id: string, }, reply: null },
  /** Starts a job whose outcome is previews. */
  previewFiles: { args: { sources: Array<Source>, }, reply: string },
  /** Lays a policy file's text over the wizard's tables. */
  readPolicy: { args: { text: string, tables: Array<NamedPolicy>, }, reply: Array<NamedPolicy> },
  /** Replies with a policy file's bytes, or writes it to the path and replies with none. */
  writePolicy: { args: { tables: Array<NamedPolicy>, path: string | null, }, reply: Uint8Array },
  /** Starts a job. The tables land together or not at all. */
  startImport: { args: { tables: Array<TableImport>, site: string | null, protection: Protection | null, }, reply: string },
  importSample: { args: Record<string, never>, reply: Sample },
  /** Waits a moment for the job to end. */
  jobStatus: { args: { job: string, }, reply: JobStatus },
  cancelJob: { args: { job: string, }, reply: null },
  explain: { args: { sql: string, parameters: { [key in string]: string }, }, reply: Explanation },
  functions: { args: Record<string, never>, reply: Array<string> },
  startQuery: { args: { sql: string, parameters: { [key in string]: string }, }, reply: string },
  /** Waits a moment for more rows than `seen`, or for the end. */
  runStatus: { args: { run: string, seen: number, }, reply: RunStatus },
  /** An Arrow IPC stream of at most `limit` rows. */
  page: { args: { run: string, offset: number, limit: number, }, reply: Uint8Array },
  /** Starts a run that holds a finished run's rows in another order. */
  sortRun: { args: { run: string, column: number, descending: boolean, }, reply: string },
  /** Replies with the file's bytes, or writes it to the path and replies with none. */
  exportRun: { args: { run: string, format: ExportFormat, path: string | null, }, reply: Uint8Array },
  /** Stops the run, and keeps the rows that have arrived. */
  cancelRun: { args: { run: string, }, reply: null },
  closeRun: { args: { run: string, }, reply: null },
  history: { args: Record<string, never>, reply: Array<HistoryEntry> },
  clearHistory: { args: Record<string, never>, reply: null },
  desk: { args: Record<string, never>, reply: Desk },
  saveDesk: { args: { desk: Desk, }, reply: null },
};
