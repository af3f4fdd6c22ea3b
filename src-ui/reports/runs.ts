// Running a report's cards. Their results are the engine's to keep: this holds only which are under way.
import { keepPreviousData, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { create } from "zustand";
import { call, release } from "../backend/call";
import { isCancellation } from "../backend/failure";
import type { Failure, ReportState } from "../backend/generated";
import { cache, refresh } from "../backend/queries";
import { toastError } from "../design/toasts";
import { onLocked } from "../workspace/session";
import { flushReport } from "./drafts";

export type Values = Record<string, string>;

type Run = { waiting: string[]; running: string[] };

const CARDS_AT_ONCE = 3;

/** By report. */
export const useRuns = create<Record<string, Run | undefined>>(() => ({}));

/** By report, the parameter values that were set here. With none, the engine gives those of the last run. */
export const useValues = create<Record<string, Values | undefined>>(() => ({}));

/** By report and card, why the last run failed. The engine remembers only what it can tell without running. */
export const useFailedAttempts = create<Record<string, Map<string, Failure> | undefined>>(() => ({}));

function noteAttempt(id: string, card: string, failure: Failure | null): void {
  const failures = new Map(useFailedAttempts.getState()[id]);
  if (failure) failures.set(card, failure);
  else failures.delete(card);
  useFailedAttempts.setState({ [id]: failures });
}

const stateKey = (id: string, values: Values | undefined) => ["reportState", id, values ?? null];

export function useReportState(id: string, values: Values | undefined): UseQueryResult<ReportState> {
  return useQuery({
    queryKey: stateKey(id, values),
    queryFn: () => call("reportState", { id, parameters: values ?? null }),
    placeholderData: keepPreviousData,
    staleTime: 0,
    // Each holds all of the report's results.
    gcTime: 10_000,
  });
}

function change(id: string, edit: (run: Run) => Partial<Run>): void {
  useRuns.setState(({ [id]: run }) => ({ [id]: run && { ...run, ...edit(run) } }));
}

async function runWaitingCards(id: string, parameters: Values): Promise<void> {
  for (let next; (next = useRuns.getState()[id]?.waiting[0]) !== undefined;) {
    const card = next;
    change(id, ({ waiting, running }) => ({ waiting: waiting.slice(1), running: [...running, card] }));
    try {
      const state = await call("runCard", { report: id, card, parameters });
      noteAttempt(id, card, state.disclosure && state.failure);
      cache.setQueriesData<ReportState>(
        { queryKey: ["reportState", id] },
        (all) => all && { ...all, cards: all.cards.map((other) => (other.card === card ? state : other)) },
      );
    } catch (error) {
      if (!isCancellation(error) && useRuns.getState()[id]) toastError(error);
    }
    change(id, ({ running }) => ({ running: running.filter((other) => other !== card) }));
  }
}

export async function runCards(id: string, cards: string[], parameters: Values): Promise<void> {
  if (useRuns.getState()[id]) return;
  useRuns.setState({ [id]: { waiting: cards, running: [] } });
  try {
    await flushReport(id);
    await Promise.all(Array.from({ length: CARDS_AT_ONCE }, () => runWaitingCards(id, parameters)));
  } catch (error) {
    toastError(error);
  }
  // A state that was asked for during the run would otherwise pass for the fresh one.
  await cache.cancelQueries({ queryKey: ["reportState", id] });
  // A run attests its sites, which changes what is known of them. It may also spend from members' budgets.
  await refresh("reportState", "sites", "collaborations", "auditLog");
  useRuns.setState({ [id]: undefined });
}

export function stopReport(id: string): void {
  change(id, () => ({ waiting: [] }));
  release("cancelReport", { id });
}

onLocked(() => {
  useRuns.setState({}, true);
  useValues.setState({}, true);
  useFailedAttempts.setState({}, true);
});
