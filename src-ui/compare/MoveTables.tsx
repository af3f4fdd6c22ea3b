import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import type { ProtectionChoice, Servers, TableInfo } from "../backend/generated";
import { useReply } from "../backend/queries";
import { ActionDialog } from "../design/ActionDialog";
import { ErrorNotice, Remarks } from "../design/Notice";
import { plural } from "../design/quantities";
import { SelectField } from "../design/SelectField";
import { Loading } from "../design/states";
import { Previewed } from "../rework/PreviewView";
import { planningOf, USUAL_PLANNING } from "../schemes/planning";
import { LOCAL_SITE, lookUnder } from "../sites/trust";
import { runTask } from "../tasks/tasks";

type MoveTablesProps = {
  table: TableInfo;
  tables: string[];
  choice: ProtectionChoice;
  servers: Servers;
  onClose: () => void;
};

export function MoveTables({ table, tables, choice, servers, onClose }: MoveTablesProps): ReactNode {
  const { protection, isPresent } = choice;
  const sites = choice.sites.slice(isPresent ? 1 : 0);
  const [site, setSite] = useState(sites[0]?.site ?? table.site);
  const all = useReply("tables", {}).data ?? [];
  const planning = planningOf(USUAL_PLANNING);
  const move = { tables, site, protection, planning };
  const { data, error } = useQuery({
    queryKey: ["previewMove", move, servers],
    queryFn: async () => ({
      previews: await call("previewMove", move),
      objections: await call("moveObjections", { table: table.name, site, protection, servers, planning }),
    }),
    gcTime: 0,
  });
  const previews = data?.previews;
  const warnings = [...new Set(previews?.flatMap(([, own]) => own.warnings))];

  async function start(): Promise<void> {
    void runTask(table.name, `Moving to ${protection}`, "changed", await call("startMove", move));
  }

  return (
    <ActionDialog
      title={site === LOCAL_SITE && table.site !== LOCAL_SITE ? "Move to this computer" : `Move to ${protection}`}
      description={`The rows of ${tables.join(", ")} pass through this computer, and are encrypted again under new keys.`}
      label={`Move ${plural(previews?.length ?? tables.length, "table")}`}
      disabled={!previews}
      action={start}
      onClose={onClose}
    >
      <SelectField
        label="Site"
        hint={sites.find((own) => own.site === site && !warnings.includes(own.headline))?.headline}
        value={site}
        options={sites.map((own) => [own.site, `${own.site} (${lookUnder(own.trust, [protection]).label})`])}
        onChoose={setSite}
      />
      <ErrorNotice error={error} />
      {!previews && !error && <Loading />}
      <Remarks tone="warning" sentences={data?.objections ?? []} />
      <Remarks tone="warning" sentences={warnings} />
      {previews?.map(([name, preview]) => (
        <details key={name} className="rework-after" open>
          <summary>Table {name}</summary>
          <div className="stack">
            <Previewed
              preview={{ ...preview, warnings: [] }}
              table={all.find((own) => own.name === name) ?? table}
              isPastLast
            />
          </div>
        </details>
      ))}
    </ActionDialog>
  );
}
