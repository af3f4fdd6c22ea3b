import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { showPage } from "../desk/desk";
import { pageOf, useTasks } from "./tasks";

/** For the status line: each leads to its progress. */
export function RunningTasks(): ReactNode {
  const { tasks } = useTasks();
  return [...tasks].map(
    ([subject, task]) =>
      task.kind === "running" && (
        <button key={JSON.stringify(pageOf(subject))} className="row" onClick={() => showPage(pageOf(subject))}>
          <LoaderCircle className="spinner" />
          <span className="truncate">{task.title}</span>
          {task.progress.total > 0 && `${Math.floor((100 * task.progress.done) / task.progress.total)}%`}
        </button>
      ),
  );
}
