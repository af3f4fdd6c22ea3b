import type { ReactNode } from "react";
import type { TableInfo } from "../backend/generated";
import { ErrorNotice, Notice } from "../design/Notice";
import { Loading } from "../design/states";
import { DesignView } from "../schemes/DesignView";
import type { PlanningForm } from "../schemes/planning";
import { PlanningFields } from "../schemes/PlanningFields";
import type { Designs } from "./destination/designs";
import type { Draft } from "./draft";
import { keepsStored, storedOf } from "./request";

type DesignProps = {
  draft: Draft;
  tables: TableInfo[];
  designs: Designs;
  /** One for the whole import. */
  form: PlanningForm;
  onForm: (form: PlanningForm) => void;
};

/** How a file's columns will be stored, before any of it is uploaded. */
export function DraftDesign({ draft, tables, designs, form, onForm }: DesignProps): ReactNode {
  const stored = storedOf(draft, tables);
  if (keepsStored(draft)) {
    return (
      <div className="draft-design stack">
        <Notice tone="info">An append or a merge keeps the table’s design. You can add schemes on its page.</Notice>
        {stored?.design && <DesignView design={stored.design} rows={stored.rows} />}
      </div>
    );
  }
  const design = designs.byDraft.get(draft.id);
  return (
    <div className="draft-design stack">
      <PlanningFields form={form} onChange={onForm} />
      <div aria-busy={designs.isPending}>
        {designs.error ? (
          <ErrorNotice error={designs.error} />
        ) : design ? (
          <DesignView design={design} rows={draft.file?.rows ?? 0} before={stored?.design} />
        ) : designs.isPending ? (
          <Loading>Choosing schemes…</Loading>
        ) : (
          <p className="muted">The schemes show here once the table has a name and a valid budget.</p>
        )}
      </div>
    </div>
  );
}
