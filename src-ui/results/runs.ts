// The result of each tab. Rows stay in the engine: this holds only which run has them, and how far it has got.
import { create } from "zustand";
import { call, release } from "../backend/call";
import { EngineError, isCancellation } from "../backend/failure";
import type { Padding, Query as Written, RunStatus, StepColumn, Tab } from "../backend/generated";
import { isSame } from "../backend/isSame";
import { refresh } from "../backend/queries";
import { toastError } from "../design/toasts";
import { onTabClosed } from "../desk/desk";
import { FULL_PADDING, isFull } from "../padding/plan";
import { withValues, type Query } from "../query/query";

export type Run = { id: string; status: RunStatus };
export type Sort = { column: number; descending: boolean };
/** What was run, as the analyst wrote it. The tab may have been edited since. */
export type Origin = {
  query: Written;
  parameters: Record<string, string>;
  warnings: string[];
  /** The last step's, if the builder ran it. */
  columns?: StepColumn[];
};
export type Result = {
  origin: Origin;
  query: Query;
  /** Null until the engine has first reported. */
  run: Run | null;
  /** The order asked for. `sorted` shows the one before it until it is ready. */
  sort: Sort | null;
  sorted: (Run & { sort: Sort }) | null;
  error: unknown;
};

/** By owner, which is a tab's id. */
export const useResults = create<Record<string, Result | undefined>>(() => ({}));

/** Aborting `query` closes the run, `stop` ends it but keeps its rows, and `sort` gives up a sort under way. */
type Lifetimes = { query: AbortController; stop: AbortController; sort?: AbortController };
const lifetimes = new Map<string, Lifetimes>();

const POLL_PAUSE_MS = 60;

export function isRunning(result: Result | undefined): boolean {
  return result !== undefined && !result.error && result.run?.status.state !== "done";
}

/** Whether the result is that of a builder's steps as they are now. */
export function isOfTab({ query, parameters }: Pick<Origin, "query" | "parameters">, tab: Tab): boolean {
  return query.kind === "steps" && isSame([query.question, parameters], [tab.question, withValues(tab.parameters)]);
}

function update(owner: string, change: Partial<Result>): void {
  useResults.setState(({ [owner]: result }) => ({ [owner]: result && { ...result, ...change } }));
}

function whenAborted(signal: AbortSignal, action: () => void): void {
  if (signal.aborted) action();
  else signal.addEventListener("abort", action);
}

export async function follow(id: string, signal: AbortSignal, report: (run: Run) => void): Promise<Run> {
  for (let seen = 0; ;) {
    const status = await call("runStatus", { run: id, seen });
    signal.throwIfAborted();
    report({ id, status });
    if (status.failure) throw new EngineError(status.failure);
    if (status.state !== "running") return { id, status };
    seen = status.rows;
    // Rows arrive faster than the count is worth redrawing.
    if (seen > 0) await new Promise((resolve) => setTimeout(resolve, POLL_PAUSE_MS));
  }
}

/** Only `useRunRequest` may lead here. */
export function startRun(owner: string, query: Query, origin: Origin, padding: Padding = FULL_PADDING): void {
  closeResult(owner);
  const lifetime = { query: new AbortController(), stop: new AbortController() };
  const { signal } = lifetime.query;
  lifetimes.set(owner, lifetime);
  useResults.setState({ [owner]: { origin, query, run: null, sort: null, sorted: null, error: null } });

  const started = isFull(padding) ? call("startQuery", query) : call("startPaddedQuery", { ...query, padding });
  started
    .then((id) => {
      whenAborted(signal, () => release("closeRun", { run: id }));
      whenAborted(lifetime.stop.signal, () => release("cancelRun", { run: id }));
      return follow(id, signal, (run) => update(owner, { run }));
    })
    .catch((error: unknown) => signal.aborted || update(owner, { error }))
    // A run attests its sites, which changes what is known of them. It may also spend from its tables' budgets.
    .finally(
      () =>
        void refresh(
          "history",
          "sites",
          "explain",
          "outline",
          "collaborations",
          "auditLog",
          ...(padding.epsilon === null ? [] : ["tables" as const]),
        ),
    );
}

/** Adds warnings that were found after the run began, unless another run has taken its place. */
export function warnOf(owner: string, origin: Origin, warnings: string[]): void {
  if (useResults.getState()[owner]?.origin === origin) update(owner, { origin: { ...origin, warnings } });
}

export function stopRun(owner: string): void {
  lifetimes.get(owner)?.stop.abort();
}

/** Ascending, then descending, then as the query gave it. */
export function nextSort(current: Sort | null, column: number): Sort | null {
  if (current?.column !== column) return { column, descending: false };
  return current.descending ? null : { column, descending: true };
}

export async function sortResult(owner: string, sort: Sort | null): Promise<void> {
  const lifetime = lifetimes.get(owner);
  const { run, sorted: shown } = useResults.getState()[owner] ?? {};
  if (!lifetime || !run) return;
  lifetime.sort?.abort();
  const { signal } = (lifetime.sort = new AbortController());
  update(owner, { sort });
  let id: string | undefined;
  try {
    let sorted: Result["sorted"] = null;
    if (sort) {
      id = await call("sortRun", { run: run.id, ...sort });
      sorted = { ...(await follow(id, signal, () => {})), sort };
    }
    update(owner, { sorted });
    if (shown) release("closeRun", { run: shown.id });
  } catch (error) {
    if (id) release("closeRun", { run: id });
    if (signal.aborted) return;
    update(owner, { sort: shown?.sort ?? null });
    if (!isCancellation(error)) toastError(error);
  }
}

export function closeResult(owner: string): void {
  const sorted = useResults.getState()[owner]?.sorted;
  if (sorted) release("closeRun", { run: sorted.id });
  lifetimes.get(owner)?.sort?.abort();
  lifetimes.get(owner)?.query.abort();
  lifetimes.delete(owner);
  useResults.setState({ [owner]: undefined });
}

/** Closes the results that may show values of these tables. */
export async function closeResultsOf(tables: string[]): Promise<void> {
  for (const [owner, result] of Object.entries(useResults.getState())) {
    if (!result) continue;
    const explanation = await call("explain", result.query).catch(() => null);
    const columns = explanation?.disclosure?.sites.flatMap((site) => site.columns);
    const isUnrelated = columns?.every(({ table }) => !tables.includes(table));
    if (!isUnrelated && useResults.getState()[owner]?.query === result.query) closeResult(owner);
  }
}

onTabClosed(closeResult);
