import "./tasks.css";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../design/Button";
import { JobProgress } from "../design/JobProgress";
import { ErrorNotice } from "../design/Notice";
import { reveal } from "../design/reveal";
import { SummaryView } from "../design/SummaryView";
import { HealthReport } from "./HealthReport";
import { dismissTask, useTasks, type Subject } from "./tasks";

/** A task's progress, and then how it ended. */
export function TaskView({ subject }: { subject: Subject }): ReactNode {
  const task = useTasks(({ tasks }) => tasks.get(subject));
  if (!task) return null;
  if (task.kind === "running") {
    return (
      <div key="running" ref={reveal} className="task-running">
        <JobProgress progress={task.progress} onCancel={task.cancel} />
      </div>
    );
  }
  return (
    <div key="ending" ref={reveal} className="task-ending">
      {task.kind === "failed" && <ErrorNotice error={task.error} />}
      {task.kind === "changed" && <SummaryView summary={task.summary} brief />}
      {task.kind === "verified" && <HealthReport tables={task.tables} isInSettings={subject === null} />}
      <IconButton icon={X} label="Dismiss this outcome" onClick={() => dismissTask(subject)} />
    </div>
  );
}
