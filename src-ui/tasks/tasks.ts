// Long work on a table, on all of them or on a collaboration. It goes on while the analyst looks at something else.
import { create } from "zustand";
import { isCancellation, messageOf } from "../backend/failure";
import type { Outcome, Progress, Summary } from "../backend/generated";
import { followJob } from "../backend/jobs";
import { refreshCatalog } from "../backend/queries";
import { toast, toastWarning } from "../design/toasts";
import { useDesk, type Page } from "../desk/desk";
import { onLocked } from "../workspace/session";
import { verdict } from "./health";

/** A table's name, null for every table, or a collaboration. */
export type Subject = string | null | symbol;

/** A symbol, since a table may have the same name. */
export const collaborationSubject = (name: string): Subject => Symbol.for(name);

type Ending = Extract<Outcome, { kind: "changed" | "verified" }>;

export type Task =
  | { kind: "running"; title: string; progress: Progress; cancel: () => void }
  | { kind: "failed"; error: unknown }
  | Ending;

/** The latest task of each subject, until it is dismissed. */
export const useTasks = create<{ tasks: ReadonlyMap<Subject, Task> }>(() => ({ tasks: new Map() }));

export const useIsBusy = (subject: Subject): boolean => useTasks(({ tasks }) => tasks.get(subject)?.kind === "running");

/** Where a subject's task shows. */
export function pageOf(subject: Subject): Page {
  if (typeof subject === "symbol") return { kind: "collaboration", name: subject.description ?? "" };
  return subject === null ? { kind: "settings" } : { kind: "table", name: subject };
}

function put(subject: Subject, task: Task | null): void {
  const tasks = new Map(useTasks.getState().tasks);
  if (task) tasks.set(subject, task);
  else tasks.delete(subject);
  useTasks.setState({ tasks });
}

export const dismissTask = (subject: Subject): void => put(subject, null);

/** For a command that needed no job. */
export const showSummary = (subject: Subject, summary: Summary): void => put(subject, { kind: "changed", summary });

/** Changes at a lock, so that work which ends later shows nothing. */
let unlocking = 0;

onLocked(() => {
  unlocking++;
  useTasks.setState(useTasks.getInitialState());
});

/** Follows a job that has been started. It never throws: a failure is the task's ending. True if it did its work. */
export async function runTask(
  subject: Subject,
  title: string,
  expected: Ending["kind"],
  job: Promise<string> | string,
): Promise<boolean> {
  const mine = unlocking;
  const controller = new AbortController();
  const report = (progress: Progress) => {
    if (mine === unlocking) put(subject, { kind: "running", title, progress, cancel: () => controller.abort() });
  };
  report({ step: title, done: 0, total: 0 });
  let ending: Task | null;
  try {
    ending = await followJob(await job, expected, report, controller.signal);
  } catch (error) {
    ending = isCancellation(error) ? null : { kind: "failed", error };
  }
  await refreshCatalog();
  if (mine !== unlocking) return false;
  put(subject, ending);
  if (ending && JSON.stringify(useDesk.getState().page) !== JSON.stringify(pageOf(subject))) announce(title, ending);
  return ending?.kind === expected;
}

function announce(title: string, task: Task): void {
  if (task.kind === "failed") toastWarning(`${title} failed. ${messageOf(task.error)}`);
  else if (task.kind === "changed") {
    const { done, warnings } = task.summary;
    (warnings.length > 0 ? toastWarning : toast)([done, ...warnings].join(" "));
  } else if (task.kind === "verified") {
    const { isSound, text } = verdict(task.tables);
    (isSound ? toast : toastWarning)(text);
  }
}
