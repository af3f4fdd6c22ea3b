import "./rework.css";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { call } from "../backend/call";
import type { Rework, TableInfo, Unfinished } from "../backend/generated";
import { refreshCatalog } from "../backend/queries";
import { Button } from "../design/Button";
import { ErrorNotice, Notice } from "../design/Notice";
import { count, plural } from "../design/quantities";
import { dismissTask } from "../tasks/tasks";
import { startRework } from "./start";

function nameOf({ policy, site, protection, planning }: Rework): string {
  if (site !== null) return `The move to ${site}`;
  if (protection !== null) return `The change to ${protection}`;
  if (policy) return "The change of policy";
  return planning ? "The change of design" : "The rotation of keys";
}

export function UnfinishedBanner({ table, unfinished }: { table: TableInfo; unfinished: Unfinished }): ReactNode {
  const { rework, done, total } = unfinished;
  const settle = useMutation({
    async mutationFn(how: "resume" | "abandon") {
      if (how === "resume") return startRework(table.name, rework);
      await call("abandonRework", { table: table.name });
      dismissTask(table.name);
      await refreshCatalog();
    },
  });
  return (
    <section className="rework-unfinished stack tight" aria-label="Unfinished change">
      <Notice tone="warning">
        <div className="row">
          <span>
            <strong>{nameOf(rework)} is unfinished:</strong> {count(done)} of {plural(total, "segment")} done. Until it
            ends, the table is as it was.
          </span>
          <Button className="push" disabled={settle.isPending} onClick={() => settle.mutate("resume")}>
            Resume
          </Button>
          <Button disabled={settle.isPending} onClick={() => settle.mutate("abandon")}>
            Abandon
          </Button>
        </div>
      </Notice>
      <ErrorNotice error={settle.error} />
    </section>
  );
}
