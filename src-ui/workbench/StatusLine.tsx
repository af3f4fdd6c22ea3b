import type { ReactNode } from "react";
import { messageOf } from "../backend/failure";
import type { Protection, Status } from "../backend/generated";
import { useReply } from "../backend/queries";
import { useCollaborations } from "../collab/api";
import { showCollaboration } from "../collab/reading";
import { COLLABORATION_ICON } from "../collab/words";
import { showPage, useDesk } from "../desk/desk";
import { useSitesInView } from "../sites/inView";
import { lineUnder, LOCAL_SITE, protectionsAt, TRUST } from "../sites/trust";
import { TrustIcon } from "../sites/TrustIcon";
import { RunningTasks } from "../tasks/RunningTasks";

/** The sites of whatever is in front: a site, a table, or a query. Each has the protections in use there. */
function useSitesInFront(): Map<string, Protection[]> {
  const page = useDesk((state) => state.page);
  const { stages, collaborations } = useSitesInView();
  const { data: tables } = useReply("tables", {});
  if (page?.kind === "site") return new Map([[page.name, []]]);
  if (page?.kind === "collaboration") return new Map();
  if (page?.kind !== "table" && collaborations.length === 0 && stages.length === 0) return new Map([[LOCAL_SITE, []]]);
  const uses = page?.kind === "table" ? (tables ?? []).filter(({ name }) => name === page.name) : stages;
  return new Map(uses.map(({ site }) => [site, protectionsAt(site, uses)]));
}

function CollaborationsInFront(): ReactNode {
  const shown = useDesk(({ page }) => page?.kind === "collaboration" && page.name);
  const asked = useSitesInView(({ collaborations }) => collaborations);
  const inFront = useCollaborations().data?.filter(({ id, name }) => name === shown || asked.includes(id));
  return inFront?.map(({ id, name, trust, headline }) => (
    <button key={id} className="row" onClick={() => showCollaboration(name)}>
      <COLLABORATION_ICON className="trust-icon" data-tone={TRUST[trust].tone} />
      <strong>{name}</strong> <span className="truncate">{headline}</span>
    </button>
  ));
}

export function StatusLine({ status }: { status: Status }): ReactNode {
  const inFront = useSitesInFront();
  const sites = useReply("sites", {}).data?.filter(({ name }) => inFront.has(name));
  const saving = useDesk((state) => state.saving);
  return (
    <footer className="status-line row small muted">
      {sites?.map((site) => (
        <button key={site.name} className="row" onClick={() => showPage({ kind: "site", name: site.name })}>
          <TrustIcon site={site} protections={inFront.get(site.name)} />
          <strong>{site.name}</strong> <span className="truncate">{lineUnder(site, inFront.get(site.name) ?? [])}</span>
        </button>
      ))}
      <CollaborationsInFront />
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
