// Generated from engine/api by `npm run types`. Do not edit.

export type Advice = { 
/**
 * Estimates of what the query fetches now, and would afterwards.
 */
bytesBefore: number, bytesAfter: number, 
/**
 * To follow the advice, start each rework in turn.
 */
changes: Array<AdvisedChange>, };

export type AdvisedChange = { table: string, 
/**
 * What would be stored as well.
 */
adds: Array<SchemeUse>, 
/**
 * In a sentence.
 */
cost: string, rework: Rework, };

export type AgreedBudget = { epsilon: number, delta: number, renewed: Period, };

export type AgreedColumn = { name: string, type: ColumnType, sensitivity: Sensitivity, required: boolean, 
/**
 * For text: the most bytes that a value has.
 */
width: number | null, range: [string, string] | null, values: Array<string> | null, 
/**
 * "table.column"
 */
references: string | null, 
/**
 * The most rows of one member that have any one value.
 */
repeats: number | null, 
/**
 * The most different values among all members' rows.
 */
distinct: number | null, };

export type AgreedDisclosure = { 
/**
 * Its id.
 */
collaboration: string, 
/**
 * The agreement's name for the query.
 */
query: string, rule: string, recipients: Array<string>, 
/**
 * For a private answer: what it costs and what is then left, and how far off each figure may be.
 */
costs: Array<string>, errors: Array<string>, 
/**
 * For a network: how long a run should take, and how much each member sends.
 */
forecast?: string, 
/**
 * It has been answered before, and that answer is given again at no cost.
 */
isStored: boolean, };

export type AgreedParameter = { name: string, type: ColumnType, width: number | null, range: [string, string] | null, values: Array<string> | null, };

export type AgreedQuery = { name: string, sql: string, 
/**
 * The members who may ask it, and get its answer.
 */
recipients: Array<string>, rule: OutputRule, parameters: Array<AgreedParameter>, 
/**
 * The most rows of an alias, of a part of WITH, or that pass a table's filter: a number, or a share such as "1%".
 */
bounds: { [key in string]: string }, 
/**
 * The most rows of a many-to-many join.
 */
join_rows: number | null, };

export type AgreedTable = { name: string, 
/**
 * The column that says whom a row is about.
 */
person: string | null, 
/**
 * No member has two rows that agree in these columns.
 */
key: Array<string>, 
/**
 * Nor have two members.
 */
key_across_members: boolean, columns: Array<AgreedColumn>, contributions: Array<Contribution>, };

/**
 * What an amendment does to one section.
 */
export type AgreementChange = { title: string, removed: Array<string>, added: Array<string>, };

export type AgreementInfo = { digest: string, version: number, drafter: string, isInForce: boolean, signatures: Array<MemberStance>, };

export type AgreementSection = { kind: SectionKind, title: string, lines: Array<string>, 
/**
 * A query's own.
 */
sql: string | null, 
/**
 * For a reader who wants all of it: a plan's steps, a table's columns, or the members' identities.
 */
details: Array<string>, };

export type AgreementTerms = { name: string, on: CollaborationMethod, 
/**
 * On shares: the three members whose workers hold them.
 */
parties: Array<string>, enclaves: Enclaves, 
/**
 * The one that an amendment gives a new query, where it fits.
 */
rule: OutputRule, members: Array<Member>, tables: Array<AgreedTable>, queries: Array<AgreedQuery>, 
/**
 * On a graph. The tables and the queries then follow from this, and whatever is given for them is passed over.
 */
network?: NetworkTerms, };

export type AgreementView = { info: AgreementInfo, sections: Array<AgreementSection>, 
/**
 * For an amendment: how it differs from the agreement in force.
 */
changes: Array<AgreementChange> | null, 
/**
 * Why this workspace cannot sign it as it is, and what would mend that.
 */
objections: Array<string>, terms: AgreementTerms, };

export type Attack = { name: string, 
/**
 * The share of rows, from 0 to 1.
 */
recovered: number, 
/**
 * Such as "Someone who knows how common each value is would recover 97% of this column."
 */
words: string, };

export type Attestation = { 
/**
 * Milliseconds since 1970.
 */
at: number, trust: Trust, measurement: string | null, tcbStatus: string | null, advisories: Array<string>, 
/**
 * Why the last attempt failed, if it did.
 */
refusal: string | null, 
/**
 * The addresses of a pool's workers that did not answer.
 */
absent: Array<string>, };

export type Audit = { 
/**
 * The earliest first.
 */
entries: Array<AuditEntry>, 
/**
 * What does not verify, in sentences.
 */
faults: Array<string>, };

export type AuditEntry = { 
/**
 * Its place in this list. A run is two entries of the log itself.
 */
number: number, at: number, kind: AuditKind, member: string, text: string, 
/**
 * For a run: its id, the versions that it read, and what it took from each of their budgets.
 */
run: string | null, versions: Array<string>, cost: string | null, };

export type AuditKind = "agreement" | "publication" | "run" | "repeat" | "refusal" | "withdrawal";

export type BudgetInfo = { epsilon: number, delta: number, spentEpsilon: number, spentDelta: number, 
/**
 * It came from a backup, so all of it counts as spent until it is reset.
 */
isRestored: boolean, };

export type Card = { 
/**
 * Unique in its report.
 */
id: string, title: string, place: CardPlace, content: CardContent, };

export type CardContent = { "kind": "markdown", text: string, } | { "kind": "query", 
/**
 * A saved query's id.
 */
saved: string, 
/**
 * Null shows it as it was saved.
 */
chart: Chart | null, } | { "kind": "unreadable", raw: string, };

/**
 * On a grid of 12 columns, and rows of about 40 pixels.
 */
export type CardPlace = { x: number, y: number, width: number, height: number, };

export type CardResult = { 
/**
 * When it was run, in milliseconds since 1970.
 */
at: number, figure: Figure, 
/**
 * Such as a sum that a join repeats. Shown wherever the figure is.
 */
warnings: Array<string>, receipt: SignedReceipt, };

export type CardState = { card: string, 
/**
 * Its last result.
 */
result: CardResult | null, 
/**
 * The result is not that of the card as it is now, with these parameter values.
 */
outdated: boolean, 
/**
 * The tables that have changed since the result.
 */
changedTables: Array<string>, 
/**
 * Why it cannot run, or from `runCard` why that run failed.
 */
failure: Failure | null, 
/**
 * What a run would disclose.
 */
disclosure: Disclosure | null, };

/**
 * Columns are named by their headings.
 */
export type Chart = { kind: ChartKind, 
/**
 * The x axis or the slices: one column, or for a pivot table any number. None for a table or a single number.
 */
by: Array<string>, 
/**
 * Splits the values into series. The y axis of a heat map, and the columns of a pivot table.
 */
series: string | null, 
/**
 * Numbers. A histogram with none counts `by` into bins, and with one takes `by` as the starts of bins.
 */
values: Array<string>, stacked: boolean, columns: { [key in string]: ColumnStyle }, };

export type ChartKind = "table" | "bar" | "line" | "area" | "scatter" | "histogram" | "pie" | "heatMap" | "number" | "pivot";

export type Choice = { label: string, options: ReadOptions, };

/**
 * All but `agreements` is of the agreement in force, or until there is one of the latest.
 */
export type CollaborationInfo = { id: string, 
/**
 * What this workspace calls it. It begins its tables' names.
 */
name: string, 
/**
 * What the agreement calls this workspace.
 */
me: string, members: Array<string>, state: CollaborationState, 
/**
 * The state in a sentence, with who is waited for.
 */
line: string, 
/**
 * An agreement waits for this workspace to sign or decline it.
 */
needsMe: boolean, 
/**
 * `draftWithoutWithdrawn` would do this.
 */
remedy: string | null, on: CollaborationMethod, trust: Trust, headline: string, 
/**
 * The one in force and those that would take its place, the latest last.
 */
agreements: Array<AgreementInfo>, tables: Array<CollaborationTable>, queries: Array<CollaborationQuery>, 
/**
 * On a graph. Its questions are then the queries, and the one table is the members' vertices and edges.
 */
network: NetworkTerms | null, 
/**
 * That other members state an edge otherwise than this one, as a sentence.
 */
dispute: string | null, };

export type CollaborationMethod = "enclaves" | "shares" | "graph";

export type CollaborationQuery = { name: string, 
/**
 * With this workspace's names for its tables, ready to run.
 */
sql: string, parameters: Array<AgreedParameter>, rule: string, recipients: Array<string>, mayAsk: boolean, };

export type CollaborationState = "proposed" | "active" | "stopped" | "withdrawn";

export type CollaborationTable = { 
/**
 * As this workspace's queries name it, and as the agreement does.
 */
name: string, agreedName: string, policy: TablePolicy, contributions: Array<ContributionInfo>, };

export type Colleague = { identity: string, name: string, };

export type ColumnDesign = { column: string, sensitivity: Sensitivity, schemes: Array<SchemeUse>, 
/**
 * It shows equality or order, so the leakage meter has something to say of it.
 */
metered: boolean, };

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
range: [string, string] | null, values: Array<string> | null, sign?: Sign, 
/**
 * For floats: the decimal places to which they are rounded on import, so that they can be summed encrypted.
 */
accuracy?: number, 
/**
 * No two rows have the same value.
 */
unique?: boolean, 
/**
 * No row is NULL.
 */
required?: boolean, 
/**
 * For text: the character between its words.
 */
delimiter?: string, 
/**
 * The parts that queries ask about.
 */
composite?: Array<Part>, 
/**
 * For text and binary: the most bytes that a value has.
 */
width?: number, 
/**
 * The most rows that have any one value, but NULL.
 */
repeats?: number, 
/**
 * The most different values that there are, but NULL.
 */
distinct?: number, 
/**
 * For exact numbers: a scheme that is too slow for the data planner to choose unasked.
 */
paillier?: boolean, 
/**
 * The same.
 */
elgamal?: boolean, 
/**
 * Public constants, with which `shares` compares every value on import.
 */
compared?: Array<string>, };

export type ColumnStyle = { label: string | null, format: NumberFormat | null, 
/**
 * An ISO 4217 code.
 */
currency: string | null, decimals: number | null, 
/**
 * In a table or a pivot table, add it up.
 */
total: boolean, 
/**
 * In a table, leave it out.
 */
hidden: boolean, };

/**
 * As a policy file spells it: boolean, integer, decimal(P,S), float, text, date, time, timestamp, timestamptz, binary.
 */
export type ColumnType = string;

export type ColumnValues = { 
/**
 * The commonest first.
 */
values: Array<string>, more: boolean, };

export type Comparison = "=" | "<>" | "<" | "<=" | ">" | ">=";

export type Condition = { "kind": "all", of: Array<Condition>, } | { "kind": "any", of: Array<Condition>, } | { "kind": "test", column: string, test: Test, values: Array<Operand>, } | { "kind": "relative", column: string, unit: Unit, from: number, to: number, } | { "kind": "formula", formula: string, };

export type Contribution = { member: string, 
/**
 * It is padded to this many, whatever it has.
 */
rows: number, 
/**
 * What the member's own workspace calls the table, and any column that it calls otherwise.
 */
table: string | null, columns: { [key in string]: string }, 
/**
 * How often the member may publish a new version.
 */
updates: Period, budget: AgreedBudget | null, };

export type ContributionInfo = { member: string, isMine: boolean, 
/**
 * What it is padded to.
 */
rows: number, 
/**
 * Null until it is published.
 */
version: number | null, publishedAt: number | null, updates: Period, 
/**
 * The agreement lets its member publish another version now.
 */
mayPublish: boolean, 
/**
 * What is spent is of the present period.
 */
budget: BudgetInfo | null, renewed: Period, };

/**
 * Backups or exports that went to one place. `at` is the latest.
 */
export type Copies = { kind: EventKind, place: string, at: number, count: number, };

export type Damage = { segment: string, rows: number, state: string, };

export type DateOrder = "day-first" | "month-first";

export type DecimalMark = "point" | "comma";

/**
 * Members with another bound on their neighbours, which all then know of them.
 */
export type DegreeBucket = { degree: number, members: Array<string>, };

/**
 * A design, in plain words.
 */
export type DesignInfo = { columns: Array<ColumnDesign>, 
/**
 * Both are estimates for one row.
 */
bytes: number, plainBytes: number, notes: Array<string>, };

/**
 * The app's open tabs.
 */
export type Desk = { tabs: Array<Tab>, active: string | null, };

export type Destination = { site: string, trust: Trust, headline: string, };

export type DisclosedFact = { through: DisclosedThrough, text: string, 
/**
 * Those that it is said of, as they were then called. With none, the table.
 */
columns: Array<string>, 
/**
 * When it was first so, of any of them.
 */
since: number, };

export type DisclosedThrough = "trust" | "storage" | "queries" | "use";

export type Disclosure = { sites: Array<SiteDisclosure>, 
/**
 * What is left for this computer.
 */
localFinish: Array<string>, 
/**
 * About how much the local finish fetches if the sites filter out no row, where it does more than show the answer.
 */
fetchBytes: number | null, 
/**
 * For a query of a collaboration, whose members' workers are then its one site.
 */
agreed?: AgreedDisclosure, };

/**
 * `csv` is a zip archive with a file for each card.
 */
export type DocumentFormat = "html" | "xlsx" | "csv";

/**
 * What a file cannot settle. An import is refused until one choice's options are laid over the file's, or its columns are made text.
 */
export type Doubt = { columns: Array<string>, text: string, choices: Array<Choice>, };

export type Drafted = { collaboration: CollaborationInfo, 
/**
 * The digest of its latest agreement.
 */
agreement: string, };

export type Drawn = { 
/**
 * The one that was asked for, or the one that was chosen.
 */
chart: Chart, figure: Figure, 
/**
 * All of the result's columns, for the chart's settings.
 */
columns: Array<FigureColumn>, };

/**
 * Columns of the result are named by their headings, and cells are as the grid shows them.
 */
export type Drill = { "kind": "filter", cells: { [key in string]: string | null }, exclude: boolean, } | { "kind": "rows", cells: { [key in string]: string | null }, measure: string | null, } | { "kind": "breakOut", cells: { [key in string]: string | null }, column: string, into: Grouping | null, };

export type EditKind = "delete" | "update";

export type EditPreview = { kind: EditKind, touched: Touched, 
/**
 * Rows of other tables, or of the same, that refer to the rows to be deleted. Without `cascade` they stand in the way.
 */
referring: Array<Touched>, 
/**
 * Where the rows as they are now may remain.
 */
copies: Array<Copies>, notes: Array<string>, 
/**
 * Names the tables' versions. The edit is refused if they have changed since.
 */
state: string, };

/**
 * What every member's worker must prove, on enclaves.
 */
export type Enclaves = { measurements: Array<string>, accept_tcb: Array<string>, min_svn: number, allow_simulated: boolean, };

export type EventKind = "workspace" | "import" | "query" | "edit" | "table" | "export" | "share" | "backup" | "keys" | "collaboration";

export type Example = { title: string, sql: string, };

export type Explanation = { 
/**
 * It is a DELETE or an UPDATE: use `previewEdit`, not `startQuery`. The disclosure's steps are those of finding its rows.
 */
isEdit: boolean, 
/**
 * The parameters that the query names, as $name or :name.
 */
parameters: Array<string>, 
/**
 * Null while the query has a fault, or a parameter has no value.
 */
disclosure: Disclosure | null, failure: Failure | null, 
/**
 * The id of the one whose tables it names.
 */
collaboration: string | null, 
/**
 * Where an agreement forbids it: what `draftAmendment` would change to allow it.
 */
amendment: string | null, };

export type ExportFormat = "csv" | "spreadsheetCsv" | "json" | "arrow" | "parquet" | "xlsx";

export type ExportPreview = { id: string, 
/**
 * All that will leave.
 */
document: ReportDocument, 
/**
 * Where it shows raw `high` values, in words. Any needs `allowHigh`.
 */
rawHigh: Array<string>, };

/**
 * Any command's error, as the analyst is to read it.
 */
export type Failure = { kind: FailureKind, message: string, span: Span | null, };

export type FailureKind = "passphrase" | "locked" | "sql" | "file" | "policy" | "site" | "attestation" | "agreement" | "cancelled" | "other";

/**
 * A result, cut down to what a chart draws.
 */
export type Figure = { kind: ChartKind, stacked: boolean, 
/**
 * For a table, its visible columns. Otherwise `by`, `series` and `values`, in that order. A histogram always has
 * a bin's start and end as `by`, and one value.
 */
columns: Array<FigureColumn>, 
/**
 * Exact text. Except in a table or a scatter plot, no two rows have the same `by` and `series`.
 */
rows: Array<Array<string | null>>, 
/**
 * The label of a pie's slice that stands for several values.
 */
rest: string | null, 
/**
 * What was left out, added up or suppressed. Shown wherever the figure is.
 */
notes: Array<string>, };

export type FigureColumn = { name: string, part: FigurePart, kind: ValueKind, style: ColumnStyle, 
/**
 * Where its values are the starts of periods.
 */
period: Unit | null, 
/**
 * Its values that are periods which the data covers only in part.
 */
partial: Array<string>, 
/**
 * Over all of the result's rows, where the style asks for it.
 */
total: string | null, 
/**
 * It shows values of a `high` column, and not just counts, sums or averages of them.
 */
rawHigh: boolean, };

export type FigurePart = "by" | "series" | "value" | "margin";

export type FilePreview = { 
/**
 * With the files of any folder named one by one.
 */
files: FileSet, fileName: string, bytes: number, table: string, rows: number, 
/**
 * Inferred types, with the suggested sensitivities and keys already applied, and no other suggestion.
 */
policy: TablePolicy, suggestions: Array<Suggestion>, sample: Array<Array<string | null>>, notes: Array<string>, doubts: Array<Doubt>, 
/**
 * A workbook's sheets, and the one that was read.
 */
sheets: Array<string>, sheet: string | null, 
/**
 * The tables that these columns match, whatever the file is called. The best is first.
 */
matches: Array<string>, };

/**
 * One table's worth of files. A path may be a folder.
 */
export type FileSet = { sources: Array<Source>, options: ReadOptions, };

/**
 * How one prerequisite of a site stands. A check ends at the first that has failed, whose text says how to fix it.
 */
export type Finding = { step: string, verdict: Verdict, text: string, };

/**
 * What becomes of totals and notes below the table.
 */
export type Foot = "keep" | "drop";

export type Forecast = { 
/**
 * With the time that its answer takes to arrive.
 */
seconds: number, 
/**
 * What comes to this computer, and what a site's workers send each other.
 */
fetchedBytes: number, exchangedBytes: number, };

export type Group = { 
/**
 * The id of the column that it makes.
 */
name: string, column: string, into: Grouping | null, };

export type Grouping = { "kind": "period", unit: Unit, 
/**
 * Adds the column `NAME is partial`: whether the summarized rows begin or end inside the period.
 */
markPartial: boolean, } | { "kind": "bins", width: string | null, };

export type HistoryEntry = { id: string, sql: string, parameters: { [key in string]: string }, at: number, elapsedMs: number, rows: number | null, error: string | null, };

export type ImportMode = "create" | "append" | "replace" | "merge";

export type ImportedTable = { table: string, site: string, protection: Protection, rows: number, totalRows: number, 
/**
 * For a merge, and for a preview.
 */
changes: RowChanges | null, 
/**
 * The columns' types, in one sentence.
 */
columns: string, design: DesignInfo | null, notes: Array<string>, warnings: Array<string>, };

export type JobStatus = { "state": "running", progress: Progress, } | { "state": "done", outcome: Outcome, } | { "state": "failed", failure: Failure, };

export type JoinCondition = { 
/**
 * The id of a column so far.
 */
left: string, is: Comparison, 
/**
 * The id of a column in the join's source, without the join's name.
 */
right: string, };

export type JoinKind = "inner" | "left" | "right" | "full" | "hasMatch" | "hasNoMatch";

/**
 * A run of a collaboration, as every member's audit log has it.
 */
export type JointRun = { run: string, agreement: string, version: number, 
/**
 * Each member's rows of each table, with their version and pin.
 */
inputs: Array<string>, 
/**
 * By member, each from its worker.
 */
countersignatures: Record<string, unknown>, };

export type Kept = { column: string, 
/**
 * Its new id, if it is renamed.
 */
name: string | null, };

export type KeyRelease = { table: string, segments: number, };

export type Learned = { table: string, 
/**
 * What it rests on, and what it leaves out.
 */
notes: Array<string>, 
/**
 * The present one first.
 */
sites: Array<SiteLearned>, };

export type LearnedPart = { title: string, facts: Array<DisclosedFact>, };

export type LogEntry = { number: number, at: number, previous: string | null, kind: EventKind, text: string, tables: Array<LoggedTable>, 
/**
 * Where an export or a backup went, the site that got keys, or those whose tables a query read.
 */
place: string | null, };

export type LoggedTable = { id: string, name: string, };

export type Measure = { 
/**
 * The id of the column that it makes.
 */
name: string, total: Total, 
/**
 * Null only for a count of rows.
 */
column: string | null, 
/**
 * The second column of a correlation.
 */
with: string | null, 
/**
 * For a percentile, from 0 to 100.
 */
percent: number | null, 
/**
 * Makes it conditional.
 */
only: Condition | null, 
/**
 * Counts each row once, where a join has repeated the column.
 */
once: boolean, 
/**
 * `running`, `change` and `percentChange` follow the summary's first period, within its other groups.
 */
show: Show | null, };

export type Member = { name: string, 
/**
 * Its workspace's.
 */
identity: string, 
/**
 * The URL of the worker that acts for it.
 */
worker: string, mailbox: string, 
/**
 * Its own worker's host must learn no more of its rows than another member's does.
 */
oblivious_at_home: boolean, };

export type MemberStance = { member: string, identity: string, isMe: boolean, stance: Stance, 
/**
 * Why it declined.
 */
reason: string | null, };

export type MeterReading = { column: string, 
/**
 * Those that are not NULL.
 */
rows: number, distinct: number, 
/**
 * The most successful is first. Empty where the column shows neither equality nor order.
 */
attacks: Array<Attack>, safer: SaferChoice | null, };

export type NamedPolicy = { table: string, policy: TablePolicy, };

export type Neighbour = { member: string, 
/**
 * The edge whose first column names this workspace, and the edge whose second does. 0 where there is none.
 */
outgoing: number, incoming: number, 
/**
 * At the last run it stated them otherwise.
 */
isDisputed: boolean, };

/**
 * All that a member knows of the network.
 */
export type Neighbourhood = { me: string, 
/**
 * Its vertex's, by the program's names.
 */
figures: Array<[string, number]>, neighbours: Array<Neighbour>, 
/**
 * The most that the agreement allows it.
 */
most: number, 
/**
 * Why its tables could not be pinned as they are now.
 */
problem: string | null, };

export type NetworkQuestion = { name: string, recipients: Array<string>, epsilon: number, 
/**
 * The range from which the asker chooses the program's percentage.
 */
percent: [number, number], 
/**
 * The members that it applies to. With none, all.
 */
shocked: Array<string>, };

/**
 * Amounts are as the members' tables have them: money, or people.
 */
export type NetworkTerms = { program: string, 
/**
 * The member that draws the blocks and certifies their keys. It has no vertex.
 */
coordinator: string, 
/**
 * The most members that may collude. A block has one more.
 */
collusion: number, 
/**
 * The most neighbours of a member that is in no bucket.
 */
degree: number, buckets: Array<DegreeBucket>, iterations: number, 
/**
 * Every amount is rounded to a whole number of these.
 */
unit: number, 
/**
 * The most that one edge may be.
 */
largest: number, 
/**
 * A change of up to this in one edge, or in one figure of a vertex, is hidden.
 */
protects: number, 
/**
 * The least share of what a member owes, or is worth, that lies outside the network.
 */
leverage: number, 
/**
 * The most that failing may cost a member, for a program that needs that bound.
 */
penalty: number, 
/**
 * Each member's. It pays for the answers and for the transfers.
 */
budget: AgreedBudget, 
/**
 * How often a member may publish a new version.
 */
updates: Period, sources: Array<VertexSource>, questions: Array<NetworkQuestion>, };

export type NumberFormat = "number" | "plain" | "currency" | "percent";

/**
 * A value is written as the grid shows it: `12.5`, `2024-01-31`, `2024-01-31T10:00:00`, `true`.
 */
export type Operand = string | { parameter: string, } | { column: string, };

export type Outcome = { "kind": "previews", files: Array<FilePreview>, } | { "kind": "imported", tables: Array<ImportedTable>, } | { "kind": "changed", summary: Summary, } | { "kind": "verified", tables: Array<TableHealth>, };

export type Outline = { steps: Array<StepOutline>, 
/**
 * Null while a step has a problem.
 */
sql: string | null, 
/**
 * Those that follow the result into reports and exports.
 */
warnings: Array<string>, explanation: Explanation, };

/**
 * What an answer may hold.
 */
export type OutputRule = { "kind": "rows" } | { "kind": "aggregates" } | { "kind": "groups", least: number, } | { "kind": "private", epsilon: number, delta: number, 
/**
 * The most groups that one person counts in, and the most rows in each.
 */
groups: number, rows: number, 
/**
 * By column: the range that its values are clamped to, in place of the declared one.
 */
clamps: { [key in string]: [string, string] }, };

export type PaddedSize = { 
/**
 * Such as "orders, as stored" or "the answer".
 */
of: string, rows: number, 
/**
 * It is the true size plus noise, and `rows` is only what is expected.
 */
isPrivate: boolean, };

/**
 * The analyst's choices for one run. With none, every size follows from the policies.
 */
export type Padding = { 
/**
 * The most ε to spend of each table's budget on smaller, noisy sizes.
 */
epsilon: number | null, 
/**
 * The same of δ. Null is one in a billion.
 */
delta: number | null, 
/**
 * No many-to-many join gives more rows than this.
 */
joinRows: number | null, 
/**
 * Sort inside a cache that the host is trusted to isolate.
 */
isolatedCache: boolean, };

export type ParameterKind = "text" | "number" | "dateRange" | "list";

/**
 * As a policy file spells it: year, month, day, or prefix(N) for the first N characters.
 */
export type Part = string;

/**
 * How often something may happen again, by the calendar in UTC. A week begins on Monday.
 */
export type Period = "never" | "yearly" | "quarterly" | "monthly" | "weekly" | "daily" | "anytime";

/**
 * What a table's schemes are chosen by.
 */
export type Planning = { 
/**
 * Sample queries, apart by semicolons. Null takes the workspace's saved queries and history.
 */
workload: string | null, 
/**
 * Values for the workload's parameters.
 */
parameters: { [key in string]: string }, 
/**
 * The most to store, as a multiple of the plain rows' size. Null is 6.
 */
budget: number | null, };

export type PolicyText = { name: string, text: string, };

export type Preferences = { 
/**
 * 0 is never.
 */
idleMinutes: number, };

export type Profile = { rows: number, missing: number, distinct: number, min: string | null, max: string | null, 
/**
 * The commonest values, or bins or periods in their order.
 */
distribution: Array<ProfileBar>, 
/**
 * Rows with a value that are in no bar.
 */
other: number, };

export type ProfileBar = { label: string, rows: number, };

export type Progress = { step: string, done: number, total: number, };

export type Protection = "enclave" | "oblivious" | "ciphertext" | "shares";

/**
 * The tables under one protection.
 */
export type ProtectionChoice = { protection: Protection, 
/**
 * All the tables have it now, at one site.
 */
isPresent: boolean, trusts: string, 
/**
 * Whatever the query.
 */
learns: Array<string>, 
/**
 * From storage and from these queries.
 */
shows: Array<ShownLeak>, 
/**
 * At all of a site's workers together. Null where the tables cannot be stored so.
 */
storedBytes: number | null, 
/**
 * One for each query. Null where it cannot be planned.
 */
forecasts: Array<Forecast | null>, 
/**
 * The sites that could take the tables, the likeliest first. The forecasts are for that one.
 */
sites: Array<Destination>, obstacles: Array<string>, };

export type ProtectionComparison = { 
/**
 * The table, and then the others that its queries read. They are compared, and move, together.
 */
tables: Array<string>, queries: Array<string>, choices: Array<ProtectionChoice>, 
/**
 * Answers to the three questions, as far as the workspace's sites suggest them.
 */
servers: Servers, 
/**
 * The first is on the method.
 */
notes: Array<string>, };

export type Query = { "kind": "sql", sql: string, } | { "kind": "steps", question: Question, } | { "kind": "unreadable", raw: string, };

export type Question = { 
/**
 * The first is `data`, and no other is.
 */
steps: Array<Step>, 
/**
 * An IANA name, for buckets and relative dates. Null is UTC. In a report, the report's zone takes its place.
 */
timeZone: string | null, };

/**
 * What the analyst says of a file. Whatever is absent is worked out from the file.
 */
export type ReadOptions = { sheet?: string, 
/**
 * One character.
 */
delimiter?: string, 
/**
 * A label such as utf-8, utf-16le, windows-1252 or shift_jis.
 */
encoding?: string, 
/**
 * The lines above the header, or above the first row.
 */
skip?: number, header?: boolean, dateOrder?: DateOrder, decimalMark?: DecimalMark, foot?: Foot, };

export type Receipt = { format: number, at: number, 
/**
 * With constants that may have met a `high` column masked.
 */
sql: string, 
/**
 * Null is masked.
 */
parameters: { [key in string]: string | null }, tables: Array<TableVersion>, sites: Array<SiteEvidence>, disclosure: Disclosure, 
/**
 * For an answer of a collaboration.
 */
joint?: JointRun, 
/**
 * Of the figure's column names and rows.
 */
result: string, };

export type Recommendation = { 
/**
 * Null if none will do.
 */
protection: Protection | null, why: string, };

export type Report = { 
/**
 * Empty until it is first saved.
 */
id: string, 
/**
 * As a saved query's.
 */
revision: number, updatedAt: number, name: string, 
/**
 * An IANA name. Null is UTC.
 */
timeZone: string | null, smallGroups: SmallGroups | null, parameters: Array<ReportParameter>, cards: Array<Card>, };

export type ReportDocument = { name: string, exportedAt: number, timeZone: string, parameters: Array<ShownParameter>, 
/**
 * About the whole report, such as its suppression of small groups.
 */
notes: Array<string>, 
/**
 * From the top left.
 */
cards: Array<ShownCard>, };

/**
 * A card's query names it as `$NAME`, or a date range as `$NAME_from` and `$NAME_to`. With no value, a builder filter
 * that uses it keeps every row.
 */
export type ReportParameter = { 
/**
 * Letters, digits and underscores.
 */
name: string, label: string, kind: ParameterKind, 
/**
 * For a list, the `table.column` whose values it offers.
 */
from: string | null, 
/**
 * Empty is no value. A date range is `2024-01-01..2024-03-31`, `last 3 months` or `this year`.
 */
default: string, };

export type ReportState = { 
/**
 * The values that were asked for, or else those of the last run, or else the defaults.
 */
parameters: { [key in string]: string }, 
/**
 * The same, as the cards' queries get them.
 */
bound: { [key in string]: string }, 
/**
 * One for each card that is not Markdown.
 */
cards: Array<CardState>, };

export type ResultColumn = { name: string, type: string, 
/**
 * The highest sensitivity among the columns that it comes from.
 */
sensitivity: Sensitivity | null, 
/**
 * It may show values of a `high` column, and not just counts, sums or averages of them.
 */
rawHigh: boolean, };

/**
 * What is to be different. Whatever is null stays. A table is always encrypted again under new keys, so with all null this rotates its keys.
 */
export type Rework = { policy: TablePolicy | null, site: string | null, protection: Protection | null, 
/**
 * Adds the schemes that a workload needs to those that the table has.
 */
planning?: Planning, };

export type ReworkPreview = { changes: Array<string>, warnings: Array<string>, 
/**
 * What servers have already seen, and cannot be made to forget.
 */
seen: Array<string>, 
/**
 * What the site will learn from the stored table afterwards.
 */
disclosure: Array<ColumnDisclosure>, design: DesignInfo | null, };

/**
 * What a summary's column is.
 */
export type Role = { "kind": "group" } | { "kind": "period", unit: Unit, } | { "kind": "bin" } | { "kind": "partial", of: string, } | { "kind": "binEnd", of: string, } | { "kind": "margin", of: string, } | { "kind": "measure", adds: boolean, fraction: boolean, };

/**
 * A file's rows beside a table's. With no key, `changed` is 0 and whole rows are compared. `absent` counts the table's rows that a replace would lose.
 */
export type RowChanges = { key: Array<string>, new: number, changed: number, repeated: number, absent: number, };

export type RunState = "running" | "done" | "failed";

export type RunStatus = { state: RunState, columns: Array<ResultColumn>, 
/**
 * Rows that have arrived so far.
 */
rows: number, elapsedMs: number, 
/**
 * Rises when the run starts again, after an overflow, a change to a table or the loss of a worker. Pages fetched before then are stale.
 */
attempt: number, failure: Failure | null, 
/**
 * Once it is done: what the sites returned, and what they were sent midway.
 */
fetchedBytes: number, sentBytes: number, 
/**
 * And what their parties sent each other.
 */
traffic: Traffic | null, 
/**
 * What each worker of a pool did, and the addresses of those that it did without.
 */
workers: Array<WorkerLoad>, absent: Array<string>, 
/**
 * From 0 to 1, while parties are at work.
 */
progress: number | null, 
/**
 * What a network's members are at, such as "Iteration 2 of 7".
 */
step: string | null, 
/**
 * To be shown with the rows, such as the output rule that was applied.
 */
notes: Array<string>, 
/**
 * It is a preview of a collaboration's tables, and none of its rows is real.
 */
isMadeUp: boolean, };

export type SaferChoice = { 
/**
 * What it would hide, and what it would cost.
 */
words: string, rework: Rework, };

export type Sample = { job: string, examples: Array<Example>, };

export type SavedQuery = { 
/**
 * Empty until it is first saved.
 */
id: string, 
/**
 * Rises with each save. A save is refused unless it names the stored one, so that no edit is overwritten.
 */
revision: number, updatedAt: number, name: string, 
/**
 * Such as `Finance/Monthly`, or empty.
 */
folder: string, query: Query, chart: Chart, 
/**
 * The values with which it opens.
 */
parameters: { [key in string]: string }, };

export type Scheme = "plain" | "randomized" | "deterministic" | "unique" | "order" | "token" | "search" | "ashe" | "splashe" | "paillier" | "elgamal";

/**
 * One way in which a column is stored.
 */
export type SchemeUse = { scheme: Scheme, 
/**
 * The scheme's name and how it works.
 */
name: string, 
/**
 * The column itself, or something precomputed from it, such as "price × discount".
 */
holds: string, why: string, reveals: string, 
/**
 * For each row, before repeats are compressed. What several columns share is counted under the first.
 */
bytes: number, };

export type SectionKind = "protection" | "member" | "table" | "query";

export type SecureType = { sign?: Sign, 
/**
 * For floats: the decimal places to which they are rounded on import, so that they can be summed encrypted.
 */
accuracy?: number, 
/**
 * No two rows have the same value.
 */
unique?: boolean, 
/**
 * No row is NULL.
 */
required?: boolean, 
/**
 * For text: the character between its words.
 */
delimiter?: string, 
/**
 * The parts that queries ask about.
 */
composite?: Array<Part>, 
/**
 * For text and binary: the most bytes that a value has.
 */
width?: number, 
/**
 * The most rows that have any one value, but NULL.
 */
repeats?: number, 
/**
 * The most different values that there are, but NULL.
 */
distinct?: number, 
/**
 * For exact numbers: a scheme that is too slow for the data planner to choose unasked.
 */
paillier?: boolean, 
/**
 * The same.
 */
elgamal?: boolean, 
/**
 * Public constants, with which `shares` compares every value on import.
 */
compared?: Array<string>, };

/**
 * Ordered from least to most sensitive.
 */
export type Sensitivity = "none" | "low" | "high";

export type ServerView = { segment: string | null, segmentBytes: number, columns: Array<StoredColumn>, 
/**
 * The same segment's first rows, as the analyst reads them.
 */
rows: Array<Array<string | null>>, };

export type Servers = { 
/**
 * One has SGX or TDX, and that is trusted.
 */
hasEnclave: boolean, 
/**
 * Whoever runs them must not learn which rows match, or which are alike.
 */
isWatched: boolean, 
/**
 * There are three, whose operators will not collude.
 */
hasThree: boolean, };

/**
 * `knownSite` is the site of this workspace that has that worker. Without one, accepting adds the site, and if `sitePolicy.allowSimulated` needs consent to that.
 */
export type ShareOffer = { table: string, owner: string, policy: TablePolicy, rows: number, site: string, urls: Array<string>, sitePolicy: SitePolicy, knownSite: string | null, };

/**
 * `share` and `percentChange` are fractions: 0.25 is a quarter.
 */
export type Show = "share" | "running" | "change" | "percentChange";

export type Shown = { "kind": "markdown", text: string, } | { "kind": "figure", result: CardResult, } | { "kind": "failed", message: string, };

export type ShownCard = { title: string, place: CardPlace, content: Shown, };

export type ShownLeak = { text: string, 
/**
 * Those of other tables are `table.column`.
 */
columns: Array<string>, };

export type ShownParameter = { label: string, 
/**
 * Empty is no value. A relative date range has its dates after it.
 */
value: string, };

export type Sign = "positive" | "nonnegative" | "negative" | "nonpositive";

export type SignedReceipt = { 
/**
 * A `Receipt`, as JSON.
 */
text: string, signer: string, signature: string, };

export type SiteDisclosure = { site: string, protection: Protection, trust: Trust, headline: string, steps: Array<string>, keys: Array<KeyRelease>, learns: Array<string>, columns: Array<ColumnDisclosure>, 
/**
 * Under a protection that pads.
 */
sizes?: Sizes, 
/**
 * For an enclave that only re-encrypts: the site for which it does.
 */
reencryptsFor?: string, };

/**
 * What a site proved on a connection that the run used.
 */
export type SiteEvidence = { site: string, at: number, trust: Trust, measurement: string | null, tcbStatus: string | null, evidence: unknown, 
/**
 * What a quote had to carry to belong to that connection.
 */
reportData: string, };

export type SiteInfo = { name: string, urls: Array<string>, policy: SitePolicy, attestation: Attestation | null, trust: Trust, 
/**
 * The site's trust in one line, for the status line.
 */
trustLine: string, tables: Array<string>, 
/**
 * The site whose enclave may re-encrypt for this one.
 */
reencryptor: string | null, 
/**
 * Its workers have one storage, and divide each query among them.
 */
isPool: boolean, };

export type SiteLearned = { title: string, 
/**
 * It holds the table now.
 */
isPresent: boolean, 
/**
 * What the site was, and which keys it was sent.
 */
lines: Array<string>, 
/**
 * Only those that have facts.
 */
parts: Array<LearnedPart>, };

/**
 * What a site must prove before it is sent a key. A debug enclave is never accepted.
 */
export type SitePolicy = { measurements: Array<string>, 
/**
 * Accepted as well as UpToDate.
 */
acceptTcb: Array<string>, minSvn: number, allowSimulated: boolean, };

/**
 * Every size that the host will see of a stage.
 */
export type Sizes = { sizes: Array<PaddedSize>, 
/**
 * An estimate, for an optimized worker with two cores.
 */
seconds: number, 
/**
 * What a run takes from each table's budget.
 */
spends: Array<Spend>, notes: Array<string>, 
/**
 * Among parties. `seconds` then follows from this, and from what earlier runs at the site took.
 */
traffic?: Traffic, };

/**
 * Groups of fewer than `least` people are suppressed.
 */
export type SmallGroups = { least: number, 
/**
 * Each `table.column` that identifies a person. Columns that refer to one in a policy do too.
 */
people: Array<string>, };

export type SortKey = { column: string, descending: boolean, emptyFirst: boolean, };

export type Source = { "kind": "path", path: string, } | { "kind": "upload", id: string, };

/**
 * Lines and columns count from 1. The end is exclusive.
 */
export type Span = { line: number, column: number, endLine: number, endColumn: number, };

export type Spend = { table: string, epsilon: number, delta: number, };

export type Stance = "waiting" | "signed" | "declined" | "withdrawn";

export type Status = { workspace: WorkspaceState, path: string, identity: string | null, version: string, quickBuild: boolean, 
/**
 * The passphrase is in the system's keychain.
 */
keychain: boolean, 
/**
 * Those that this version has.
 */
protections: Array<Protection>, };

export type Step = { "kind": "data", source: StepSource, } | { "kind": "join", source: StepSource, 
/**
 * What its columns' ids begin with. No other join among these steps has it.
 */
name: string, how: JoinKind, on: Array<JoinCondition>, } | { "kind": "custom", name: string, formula: string, } | { "kind": "filter", condition: Condition, } | { "kind": "summarize", by: Array<Group>, measures: Array<Measure>, } | { "kind": "columns", keep: Array<Kept>, } | { "kind": "sort", by: Array<SortKey>, } | { "kind": "limit", rows: number, skip: number, } | { "kind": "append", source: StepSource, };

export type StepColumn = { id: string, 
/**
 * Its name in a result: the id without the join's name, or `JOIN_NAME` if another column has that.
 */
heading: string, kind: ValueKind, sensitivity: Sensitivity | null, role: Role | null, 
/**
 * The name of a join that may have repeated its values.
 */
repeatedBy: string | null, };

export type StepOutline = { 
/**
 * Why it is unfinished or broken. Later steps are outlined as if it were not there, and nothing can run.
 */
problem: string | null, warnings: Array<string>, 
/**
 * The positions of a summary's measures that are offered "count each row once".
 */
repeatedMeasures: Array<number>, 
/**
 * What it would show a site of `high` columns.
 */
reveals: Array<string>, 
/**
 * The columns after it.
 */
columns: Array<StepColumn>, 
/**
 * The SQL of the steps up to here, unless one has a problem.
 */
sql: string | null, 
/**
 * Why its preview should wait for a click.
 */
previewWaits: string | null, 
/**
 * The columns of its source.
 */
sourceColumns: Array<StepColumn>, 
/**
 * The steps of its source, where that is of the kind `steps`.
 */
sourceSteps: Array<StepOutline>, 
/**
 * For a join, the conditions that the policies suggest.
 */
suggested: Array<JoinCondition>, };

export type StepSource = { "kind": "table", name: string, } | { "kind": "saved", id: string, } | { "kind": "steps", steps: Array<Step>, } | { "kind": "sql", sql: string, };

export type StoredColumn = { name: string, sensitivity: Sensitivity, offset: number, length: number, 
/**
 * The first bytes of the column, as the site holds them.
 */
hex: string, };

export type Suggestion = { column: string, sensitivity: Sensitivity, reason: string, 
/**
 * These two are what the first rows bear out. They are offered, and in no policy until the analyst takes them.
 */
secure: SecureType, values: Array<string> | null, };

/**
 * What a command did, in sentences.
 */
export type Summary = { done: string, notes: Array<string>, warnings: Array<string>, };

export type Tab = { id: string, title: string, sql: string, parameters: { [key in string]: string }, 
/**
 * Makes it a builder's tab.
 */
question: Question | null, 
/**
 * The chart that was chosen for its result.
 */
chart: Chart | null, 
/**
 * The id of the saved query that it edits.
 */
saved: string | null, 
/**
 * Makes it the tab of the report with this id.
 */
report: string | null, };

/**
 * `failure` says why the table could not be read at all.
 */
export type TableHealth = { table: string, site: string, segments: number, damaged: Array<Damage>, failure: string | null, };

export type TableImport = { files: FileSet, table: string, mode: ImportMode, 
/**
 * For a merge into a table with no primary key: the columns that identify a row.
 */
key?: Array<string>, 
/**
 * Null leaves it to the policy file, then to the stored policy. With neither, every column is high.
 */
policy: TablePolicy | null, policyFile?: PolicyText, 
/**
 * For a protection that chooses schemes. The tables of one import are designed together, by the first that has this. An append keeps the table's design.
 */
planning?: Planning, };

export type TableInfo = { name: string, site: string, protection: Protection, policy: TablePolicy, rows: number, bytes: number, segments: number, version: number, updatedAt: number, 
/**
 * The identity that shared it with this workspace. Such a table can only be queried, exported, verified, renamed and dropped.
 */
owner: string | null, sharedWith: Array<Colleague>, unfinished: Unfinished | null, 
/**
 * What the site learns from the stored table.
 */
disclosure: Array<ColumnDisclosure>, design: DesignInfo | null, 
/**
 * Its protection pads sizes, so it can have a budget.
 */
isPadded: boolean, 
/**
 * Its present rows have private statistics.
 */
isMeasured: boolean, 
/**
 * With none, it allows no private padding.
 */
budget: BudgetInfo | null, };

export type TablePolicy = { columns: Array<ColumnPolicy>, primaryKey: Array<string>, 
/**
 * Where sizes are padded: each segment is filled up to this many rows, or to that times a power of two.
 */
rowTier?: number, };

/**
 * A table that is yet to be imported.
 */
export type TableSketch = { table: string, policy: TablePolicy, rows: number, };

export type TableVersion = { name: string, version: number, manifest: string, };

export type TermsPreview = { sections: Array<AgreementSection>, 
/**
 * For an amendment.
 */
changes: Array<AgreementChange> | null, };

/**
 * `is`, `isNot` and `differs` take one value or more, `between` two (both included), the last four none, and the rest
 * one. `isNot` and `lacks` keep rows with no value, and `differs` does not. `contains`, `lacks`, `starts` and `ends`
 * ignore letter case. `empty` is `missing`, or text of no length. A timestamp is compared with a date by its day.
 */
export type Test = "is" | "isNot" | "differs" | "contains" | "lacks" | "starts" | "ends" | "less" | "atMost" | "greater" | "atLeast" | "between" | "empty" | "notEmpty" | "missing" | "present";

export type Total = "count" | "distinct" | "sum" | "average" | "min" | "max" | "median" | "percentile" | "deviation" | "populationDeviation" | "variance" | "populationVariance" | "correlation";

export type Touched = { table: string, rows: number, totalRows: number, };

export type Traffic = { 
/**
 * Of all the parties together.
 */
bytes: number, 
/**
 * How often each must wait for another.
 */
rounds: number, };

export type Trust = "local" | "simulated" | "sgx" | "tdx" | "unverified" | "ordinary" | "split" | "onehost" | "trial" | "blocks";

/**
 * A rework that was interrupted. Starting the same one again resumes it. `done` and `total` count segments.
 */
export type Unfinished = { rework: Rework, done: number, total: number, };

export type Unit = "hour" | "day" | "week" | "month" | "quarter" | "year";

/**
 * What new terms start from. Those of money are the dissertation's.
 */
export type UsualAmounts = { unit: number, largest: number, protects: number, leverage: number, 
/**
 * For each question.
 */
epsilon: number, 
/**
 * For a year.
 */
budget: number, };

export type ValueKind = "text" | "integer" | "number" | "boolean" | "date" | "timestamp" | "zonedTimestamp" | "other";

export type Verdict = "passed" | "warning" | "failed" | "skipped";

export type VertexProgram = { name: string, title: string, summary: string, 
/**
 * Each of these is a name and what it means. A vertex's columns are numbers, and an edge's two members' names and a number.
 */
figures: Array<[string, string]>, edge: Array<[string, string]>, parameter: [string, string], answer: [string, string], 
/**
 * What the leverage bound is a share of. Null if there is none, and then its amounts are not money and it shocks nobody.
 */
leverage: string | null, boundsPenalties: boolean, usual: UsualAmounts, };

/**
 * The tables of a member's own workspace: one with a single row for its vertex, and one with its edges in both directions.
 */
export type VertexSource = { member: string, vertex: string, edges: string, 
/**
 * What it calls any of the program's columns that it calls otherwise.
 */
columns: { [key in string]: string }, };

export type WhatIf = { program: string, 
/**
 * A table with a row for each vertex: its `name`, and the program's figures.
 */
vertices: string, edges: string, 
/**
 * What those tables call any of these columns that they call otherwise.
 */
columns: { [key in string]: string }, percent: number, 
/**
 * The vertices that it applies to. With none, all.
 */
shocked: Array<string>, iterations: number, };

export type WhatIfAnswer = { 
/**
 * What the program calls its answer.
 */
answer: string, total: number, 
/**
 * Every amount was rounded to a whole number of these.
 */
unit: number, 
/**
 * Each vertex with its part, the largest first.
 */
vertices: Array<[string, number]>, };

export type WorkerLoad = { worker: string, 
/**
 * Those that it scanned, or under `oblivious` was given by the first.
 */
rows: number, readBytes: number, 
/**
 * To other workers.
 */
sentBytes: number, };

export type WorkspaceState = "absent" | "locked" | "unlocked";

export type Commands = {
  status: { args: Record<string, never>, reply: Status },
  /** Replies with the recovery key, which is shown this once. */
  createWorkspace: { args: { passphrase: string, }, reply: string },
  unlock: { args: { passphrase: string, }, reply: null },
  recover: { args: { recoveryKey: string, newPassphrase: string, }, reply: null },
  lock: { args: Record<string, never>, reply: null },
  /** Says that the analyst is there. The engine locks after `idleMinutes` with no command but `status`, unless work is running. */
  touch: { args: Record<string, never>, reply: null },
  changePassphrase: { args: { passphrase: string, newPassphrase: string, }, reply: null },
  /** Keeps the passphrase in the system's keychain, or with null takes it out. */
  setKeychain: { args: { passphrase: string | null, }, reply: null },
  unlockFromKeychain: { args: Record<string, never>, reply: null },
  preferences: { args: Record<string, never>, reply: Preferences },
  savePreferences: { args: { preferences: Preferences, }, reply: null },
  /** One encrypted file (NAME.hadal-backup) with the workspace, the local site's data, and that of these sites. Replies or writes as `exportRun` does. */
  backup: { args: { sites: Array<string>, path: string | null, }, reply: Uint8Array },
  /** With no workspace, makes it from the backup and unlocks it; uploads work then too. `secret` is the backup's passphrase, or with `newPassphrase` the recovery key. In an unlocked workspace it needs no secret, and only puts back segments that are missing or damaged. */
  restore: { args: { source: Source, secret: string | null, newPassphrase: string | null, }, reply: Summary },
  /** Adopts the later versions of this workspace's tables that the site holds, as after a restore. */
  catchUp: { args: { site: string, }, reply: Summary },
  /** Up to `limit` entries with numbers below `before`, the latest first. With no kinds, all. */
  log: { args: { before: number | null, limit: number, kinds: Array<EventKind>, }, reply: Array<LogEntry> },
  /** Fails if the log has been tampered with. Given an earlier export's text, also if the log no longer begins with it. */
  verifyLog: { args: { export: string | null, }, reply: Summary },
  /** Signed JSON Lines. Replies or writes as `exportRun` does. */
  exportLog: { args: { path: string | null, }, reply: Uint8Array },
  sites: { args: Record<string, never>, reply: Array<SiteInfo> },
  addSite: { args: { name: string, urls: Array<string>, policy: SitePolicy, replace: boolean, }, reply: SiteInfo },
  /** A site whose workers have one storage, and divide each query among them. */
  addPool: { args: { name: string, urls: Array<string>, policy: SitePolicy, replace: boolean, }, reply: SiteInfo },
  /** Verifies them first. A site of one worker becomes a pool. */
  addWorkers: { args: { name: string, urls: Array<string>, }, reply: SiteInfo },
  /** Each by its URL, its address or its number. */
  removeWorkers: { args: { name: string, workers: Array<string>, }, reply: SiteInfo },
  /** Lets the enclave at a site be given columns' keys, to re-encrypt for this one where that is quicker. Null ends that. */
  setReencryptor: { args: { name: string, enclave: string | null, }, reply: SiteInfo },
  /** Replies with a warning if the site still holds segments. */
  removeSite: { args: { name: string, }, reply: string | null },
  /** Attests the site now. A refusal is recorded in the reply. */
  verifySite: { args: { name: string, }, reply: SiteInfo },
  /** Tests each thing that the site needs, in order, up to the first that fails. Sends no key. */
  checkSite: { args: { name: string, }, reply: Array<Finding> },
  /** Trusts one more build of the worker, or with `only` no other. Nothing is encrypted again. */
  approveMeasurement: { args: { name: string, measurement: string, only: boolean, }, reply: SiteInfo },
  /** What this computer's administrator has fixed, a line for each thing. */
  restrictions: { args: Record<string, never>, reply: Array<string> },
  tables: { args: Record<string, never>, reply: Array<TableInfo> },
  serverView: { args: { table: string, }, reply: ServerView },
  /** The disclosures of a table's storage and of every query on it, added up for each site. Contacts no site. */
  learned: { args: { table: string, }, reply: Learned },
  /** The same as an HTML page, for a security review. Replies or writes as `exportRun` does. */
  exportLearned: { args: { table: string, path: string | null, }, reply: Uint8Array },
  /** Replies with a warning if the site could not be told, or if other tables refer to it. */
  dropTable: { args: { table: string, }, reply: string | null },
  /** Saved queries, reports and references follow. */
  renameTable: { args: { table: string, name: string, }, reply: Summary },
  /** Counts the rows that a DELETE or an UPDATE would touch. */
  previewEdit: { args: { sql: string, parameters: { [key in string]: string }, }, reply: EditPreview },
  /** Starts a job whose outcome is `changed`. `state` is the preview's. */
  startEdit: { args: { sql: string, parameters: { [key in string]: string }, cascade: boolean, state: string, }, reply: string },
  previewRework: { args: { table: string, rework: Rework, }, reply: ReworkPreview },
  /** Starts a job whose outcome is `changed`. Cancelling leaves it unfinished. */
  startRework: { args: { table: string, rework: Rework, }, reply: string },
  /** How tables would be stored. Null for a protection that has no choice. Contacts no site, and reads no file. */
  previewDesign: { args: { tables: Array<TableSketch>, site: string | null, protection: Protection, planning: Planning, }, reply: Array<DesignInfo | null> },
  /** Runs a query that counts the column's values, and attacks the counts here. */
  meter: { args: { table: string, column: string, }, reply: MeterReading },
  /** Null unless the query fetches much, and another design would avoid that. Contacts no site. */
  advice: { args: { sql: string, parameters: { [key in string]: string }, }, reply: Advice | null },
  abandonRework: { args: { table: string, }, reply: null },
  /** For the table and the others that its queries read. It fetches one segment of each, and runs no query. */
  compareProtections: { args: { table: string, planning: Planning, }, reply: ProtectionComparison },
  recommendProtection: { args: { servers: Servers, }, reply: Recommendation },
  /** The answers that the move goes against, and the queries whose tables it parts. */
  moveObjections: { args: { table: string, site: string, protection: Protection, servers: Servers, planning: Planning, }, reply: Array<string> },
  /** What `startMove` would do to each table, which is designed together with the others. */
  previewMove: { args: { tables: Array<string>, site: string, protection: Protection, planning: Planning, }, reply: Array<[string, ReworkPreview]> },
  /** A job that reworks each table in turn. Those that are there already stay as they are. */
  startMove: { args: { tables: Array<string>, site: string, protection: Protection, planning: Planning, }, reply: string },
  /** Starts a job that merges small segments and collects leftovers, of one table or of all. Its outcome is `changed`. */
  startTidy: { args: { table: string | null, }, reply: string },
  /** Starts a job that reads every segment, of one table or of all. Its outcome is `verified`. */
  startVerify: { args: { table: string | null, }, reply: string },
  /** Replies with the file's bytes, or writes it to the path and replies with none. */
  exportTable: { args: { table: string, format: ExportFormat, path: string | null, }, reply: Uint8Array },
  /** The keys of the table's present segments, in the clear, as JSON. Replies or writes as `exportRun` does. */
  exportKeys: { args: { table: string, path: string | null, }, reply: Uint8Array },
  /** The most that private padding and measuring may ever spend of a padded table. What has been spent stays spent. */
  setBudget: { args: { table: string, epsilon: number, delta: number, }, reply: null },
  /** Counts none of the budget as spent. */
  resetBudget: { args: { table: string, }, reply: null },
  /** Spends ε, and δ of one in a billion, on noisy statistics by which private padding is planned. They last until the rows change. */
  measureTable: { args: { table: string, epsilon: number, }, reply: null },
  /** Replies with the colleague's file (TABLE.hadal-share), or writes it. `name` is what this workspace calls them. */
  shareTable: { args: { table: string, identity: string, name: string, path: string | null, }, reply: Uint8Array },
  /** Starts a job that ends a colleague's access and rotates the keys. Its outcome is `changed`. */
  startRevoke: { args: { table: string, identity: string, }, reply: string },
  readShare: { args: { text: string, }, reply: ShareOffer },
  acceptShare: { args: { text: string, name: string | null, allowSimulated: boolean, }, reply: Summary },
  /** Contacts nobody. The commands below name a collaboration by its id or its name, and an agreement by its digest or its version. */
  collaborations: { args: Record<string, never>, reply: Array<CollaborationInfo> },
  /** Fetches the letters at this workspace's workers, and brings one collaboration or all up to date. */
  syncCollaborations: { args: { collaboration: string | null, }, reply: Summary },
  /** What a member gives whoever drafts (NAME.hadal-card): its name, its own worker's site and the columns of the tables that it offers. For a network, `namesOnly` leaves out their rough sizes and declared facts. Replies or writes as `exportRun` does. */
  writeCard: { args: { member: string, site: string, tables: Array<string>, namesOnly: boolean | null, path: string | null, }, reply: Uint8Array },
  /** Terms to start from, with no query yet. The cards are texts, and the drafter's own must be among them. */
  termsFromCards: { args: { name: string, cards: Array<string>, }, reply: AgreementTerms },
  vertexPrograms: { args: Record<string, never>, reply: Array<VertexProgram> },
  /** The same for a network, with one question. The first member whose card offers no table is its coordinator. */
  networkFromCards: { args: { name: string, cards: Array<string>, program: string, }, reply: AgreementTerms },
  /** This workspace's own vertex and edges, as its tables are now. It runs a query of each. Null for the coordinator. */
  neighbourhood: { args: { collaboration: string, }, reply: Neighbourhood | null },
  /** Runs a vertex program in the clear on this computer, with no noise, over a whole network in two of this workspace's tables. */
  whatIf: { args: { asked: WhatIf, }, reply: WhatIfAnswer },
  /** Terms as TOML. */
  readTerms: { args: { text: string, }, reply: AgreementTerms },
  writeTerms: { args: { terms: AgreementTerms, }, reply: string },
  /** Derives their plans and stores nothing. Fails with the first thing that is wrong. */
  previewTerms: { args: { terms: AgreementTerms, collaboration: string | null, }, reply: TermsPreview },
  /** A new collaboration, or an amendment of that one. Nothing is signed or sent. */
  draftAgreement: { args: { terms: AgreementTerms, collaboration: string | null, }, reply: Drafted },
  /** The amendment that the query's explanation describes. Nothing is signed or sent. */
  draftAmendment: { args: { sql: string, parameters: { [key in string]: string }, }, reply: Drafted },
  draftWithoutWithdrawn: { args: { collaboration: string, }, reply: Drafted },
  /** With no agreement, the latest. */
  agreement: { args: { collaboration: string, agreement: string | null, }, reply: AgreementView },
  /** Starts a job that attests the members' workers, pins this workspace's rows, signs, and tells the members. Its outcome is `changed`. */
  startSigning: { args: { collaboration: string, agreement: string, }, reply: string },
  declineAgreement: { args: { collaboration: string, agreement: string, reason: string, }, reply: Summary },
  /** Leaves it at the other members' workers. Signing and declining do that too. */
  sendAgreement: { args: { collaboration: string, }, reply: Summary },
  /** With the signatures so far (NAME.hadal-agreement). Replies or writes as `exportRun` does. */
  exportAgreement: { args: { collaboration: string, path: string | null, }, reply: Uint8Array },
  openAgreement: { args: { text: string, }, reply: Drafted },
  /** Starts a job that pins a new version of this workspace's rows of a table. Its outcome is `changed`. */
  startPublishing: { args: { collaboration: string, table: string, }, reply: string },
  /** Cannot be undone. */
  withdraw: { args: { collaboration: string, }, reply: Summary },
  /** For one that this workspace has never signed, or has withdrawn from. */
  forgetCollaboration: { args: { collaboration: string, }, reply: null },
  /** This workspace's copy, verified. */
  auditLog: { args: { collaboration: string, }, reply: Audit },
  /** For a browser, which has no paths. The file is kept sealed until it is discarded. */
  beginUpload: { args: { fileName: string, }, reply: string },
  /** Carries the file's next bytes. */
  appendUpload: { args: { id: string, }, reply: null },
  discardUpload: { args: { id: string, }, reply: null },
  /** Starts a job whose outcome is previews. */
  previewFiles: { args: { files: Array<FileSet>, }, reply: string },
  /** Lays a policy file's text over the wizard's tables. */
  readPolicy: { args: { text: string, tables: Array<NamedPolicy>, }, reply: Array<NamedPolicy> },
  /** Replies with a policy file's bytes, or writes it to the path and replies with none. */
  writePolicy: { args: { tables: Array<NamedPolicy>, path: string | null, }, reply: Uint8Array },
  /** Starts a job that does all of an import but check its keys and commit it. Each table that exists gets a comparison, which is the same in every mode. */
  previewImport: { args: { tables: Array<TableImport>, site: string | null, protection: Protection | null, }, reply: string },
  /** Starts a job. The tables land together or not at all. */
  startImport: { args: { tables: Array<TableImport>, site: string | null, protection: Protection | null, }, reply: string },
  importSample: { args: Record<string, never>, reply: Sample },
  /** Waits a moment for the job to end. */
  jobStatus: { args: { job: string, }, reply: JobStatus },
  cancelJob: { args: { job: string, }, reply: null },
  explain: { args: { sql: string, parameters: { [key in string]: string }, }, reply: Explanation },
  /** If a budget would refuse the run, there is both a disclosure and a failure. */
  explainPadded: { args: { sql: string, parameters: { [key in string]: string }, padding: Padding, }, reply: Explanation },
  functions: { args: Record<string, never>, reply: Array<string> },
  startQuery: { args: { sql: string, parameters: { [key in string]: string }, }, reply: string },
  /** What the disclosure says that it spends is debited before any site is sent the query, and never refunded. */
  startPaddedQuery: { args: { sql: string, parameters: { [key in string]: string }, padding: Padding, }, reply: string },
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
  /** The SQL, the disclosure and each step's columns. Contacts no site. */
  outline: { args: { question: Question, parameters: { [key in string]: string }, }, reply: Outline },
  /** Fails with the clause that stands in the way, and its place. */
  stepsOf: { args: { sql: string, }, reply: Question },
  /** SQL that steps cannot express becomes the data step, and can then be filtered and counted. */
  drill: { args: { query: Query, drill: Drill, }, reply: Question },
  /** As `startQuery`, but kept out of the history, and cut to `rows`. A collaboration's tables have made-up rows in it. */
  startPreview: { args: { sql: string, parameters: { [key in string]: string }, rows: number, }, reply: string },
  /** Up to 100 values of a column after these steps that contain `search`. Unless the policy lists them, it runs a query. */
  columnValues: { args: { question: Question, column: string, search: string, parameters: { [key in string]: string }, }, reply: ColumnValues },
  /** Runs two queries under the table's protection. */
  profile: { args: { table: string, column: string, }, reply: Profile },
  /** Shapes a finished run of `query` for a chart. With no chart, chooses one. With `kind`, chooses its columns. */
  draw: { args: { run: string, query: Query, chart: Chart | null, kind: ChartKind | null, }, reply: Drawn },
  /** Replies with the bytes that it carries, or writes them to the path and replies with none. For a chart's image. */
  saveFile: { args: { path: string | null, }, reply: Uint8Array },
  savedQueries: { args: Record<string, never>, reply: Array<SavedQuery> },
  /** Also renames and moves. With an empty id it makes a new one. Replies with it as stored. */
  saveQuery: { args: { saved: SavedQuery, }, reply: SavedQuery },
  /** The latest first, without the current one. To restore one, save its query and chart under the current revision. */
  queryVersions: { args: { id: string, }, reply: Array<SavedQuery> },
  /** Refused, with their names, while reports or other queries use it. */
  deleteQuery: { args: { id: string, }, reply: null },
  reports: { args: Record<string, never>, reply: Array<Report> },
  saveReport: { args: { report: Report, }, reply: Report },
  deleteReport: { args: { id: string, }, reply: null },
  /** The last results of the saved report. Contacts no site. */
  reportState: { args: { id: string, parameters: { [key in string]: string } | null, }, reply: ReportState },
  /** Runs one card of the saved report, and keeps its result. The card's failure is in the reply. */
  runCard: { args: { report: string, card: string, parameters: { [key in string]: string }, }, reply: CardState },
  cancelReport: { args: { id: string, }, reply: null },
  /** Runs the cards that have no result for these values, and replies with all that an export would hold. */
  previewExport: { args: { report: string, parameters: { [key in string]: string }, }, reply: ExportPreview },
  /** Exports just what was previewed. Replies with the file's bytes, or writes it to the path and replies with none. */
  exportReport: { args: { preview: string, format: DocumentFormat, allowHigh: boolean, path: string | null, }, reply: Uint8Array },
  /** The report and its saved queries as TOML, with no results. Replies or writes as `exportReport` does. */
  exportDefinition: { args: { report: string, path: string | null, }, reply: Uint8Array },
  /** Refused if a report has that name, unless it is to be replaced. */
  importDefinition: { args: { text: string, replace: boolean, }, reply: Report },
  /** Checks a receipt's signature and evidence, and replies with what it says. */
  readReceipt: { args: { receipt: SignedReceipt, }, reply: Receipt },
  history: { args: Record<string, never>, reply: Array<HistoryEntry> },
  clearHistory: { args: Record<string, never>, reply: null },
  desk: { args: Record<string, never>, reply: Desk },
  saveDesk: { args: { desk: Desk, }, reply: null },
};
