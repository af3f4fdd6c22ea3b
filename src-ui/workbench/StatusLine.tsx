import type { ReactNode } from "react";
import { messageOf } from "../backend/failure";
import type { Status } from "../backend/generated";
import { useReply } from "../backend/queries";
import { showPage, useDesk } from "../desk/desk";
import { useSitesInView } from "../sites/inView";
import { LOCAL_SITE } from "../sites/trust";
import { TrustIcon } from "../sites/TrustIcon";
import { RunningTasks } from "../tasks/RunningTasks";

/** The sites of whatever is in front: a site, a table, or a query. */
function useSiteNames(): string[] {
  const page = useDesk((state) => state.page);
  const { names } = useSitesInView();
  const { data: tables } = useReply("tables", {});
  if (page?.kind === "site") return [page.name];
  if (page?.kind === "table") return (tables ?? []).filter(({ name }) => name === page.name).map(({ site }) => site);
  return names.length > 0 ? names : [LOCAL_SITE];
}

export function StatusLine({ status }: { status: Status }): ReactNode {
  const names = useSiteNames();
  const sites = useReply("sites", {}).data?.filter(({ name }) => names.includes(name));
  const saving = useDesk((state) => state.saving);
  return (
    <footer className="status-line row small muted">
      {sites?.map((site) => (
        <button key={site.name} className="row" onClick={() => showPage({ kind: "site", name: site.name })}>
          <TrustIcon site={site} />
          <strong>{site.name}</strong> <span className="truncate">{site.trustLine}</span>
        </button>
      ))}
      <RunningTasks />
      {saving.kind === "failed" ? (
        <span className="push unsaved truncate" role="alert">
          Tabs are not saved. {messageOf(saving.error)}
        </span>
      ) : (
        <span className="push">{saving.kind === "saved" ? "Tabs saved" : "Saving…"}</span>
      )}
      {status.quickBuild && (
        <span
          className="chip warning"
          title="Built for a fast first start. `npm run build` makes one that runs much faster."
        >
          Quick build
        </span>
      )}
    </footer>
  );
}
