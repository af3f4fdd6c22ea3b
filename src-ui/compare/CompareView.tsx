import "./compare.css";
import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import type { ProtectionChoice, ProtectionComparison, TableInfo } from "../backend/generated";
import { useReply } from "../backend/queries";
import { Button } from "../design/Button";
import { ErrorNotice, Notice } from "../design/Notice";
import { Loaded, Loading } from "../design/states";
import { planningOf, USUAL_PLANNING } from "../schemes/planning";
import { LOCAL_SITE } from "../sites/trust";
import { useIsBusy } from "../tasks/tasks";
import { giveAnswers, useAnswers } from "./answers";
import { CompareSheet } from "./CompareSheet";
import { MoveTables } from "./MoveTables";
import { Questions } from "./Questions";

export function CompareView({ table }: { table: TableInfo }): ReactNode {
  const isBusy = useIsBusy(table.name);
  const reply = useQuery({
    queryKey: ["compareProtections", table.name, table.version],
    queryFn: () => call("compareProtections", { table: table.name, planning: planningOf(USUAL_PLANNING) }),
    // It fetches a segment of each table, so only opening the view does it again.
    gcTime: 0,
    staleTime: Infinity,
    enabled: !isBusy,
  });
  if (isBusy) return <p className="muted">The comparison will be made once the work above has ended.</p>;
  if (reply.isPending) return <Loading>Reading a sample, and planning each query under each protection…</Loading>;
  return (
    <Loaded reply={reply} what="the comparison">
      {(comparison) => <Compared table={table} comparison={comparison} />}
    </Loaded>
  );
}

/** The protection enclave, with no other site to choose. */
function onThisComputer({ choices }: ProtectionComparison): ProtectionChoice | null {
  const choice = choices.find(({ protection }) => protection === "enclave");
  const sites = choice?.sites.filter(({ site }) => site === LOCAL_SITE) ?? [];
  return choice && sites.length > 0 ? { ...choice, isPresent: false, sites } : null;
}

function Compared({ table, comparison }: { table: TableInfo; comparison: ProtectionComparison }): ReactNode {
  const servers = useAnswers(comparison.servers);
  const [moving, setMoving] = useState<ProtectionChoice | null>(null);
  const { data: advice, error } = useReply("recommendProtection", { servers });
  const { tables, queries, notes } = comparison;
  const home = advice?.protection === null && table.site !== LOCAL_SITE ? onThisComputer(comparison) : null;
  return (
    <div className="stack">
      <Questions servers={servers} onAnswer={giveAnswers} />
      <ErrorNotice error={error} />
      <div role="status" className="compare-advice">
        {advice && (
          <Notice tone={advice.protection ? "good" : "warning"}>
            {advice.protection && <strong>Choose {advice.protection}. </strong>}
            {advice.why}
            {home && <Button onClick={() => setMoving(home)}>Move to this computer</Button>}
          </Notice>
        )}
      </div>
      {tables.length > 1 && (
        <p className="muted">
          Its queries also read {tables.slice(1).join(", ")}. These tables are compared and moved together, so that
          their joins stay at the site.
        </p>
      )}
      <CompareSheet comparison={comparison} recommended={advice?.protection ?? null} onMove={setMoving} />
      {queries.length === 0 && (
        <p className="muted">No query reads {table.name} yet. Save or run some, to compare their time and traffic.</p>
      )}
      {notes.map((note) => (
        <p key={note} className="muted small">
          {note}
        </p>
      ))}
      {moving && (
        <MoveTables table={table} tables={tables} choice={moving} servers={servers} onClose={() => setMoving(null)} />
      )}
    </div>
  );
}
