import { CircleCheck, CircleMinus, Plus, Trash2, TriangleAlert, type LucideIcon } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import type { SiteInfo } from "../backend/generated";
import { refreshCatalog } from "../backend/queries";
import { ActionDialog } from "../design/ActionDialog";
import { Button } from "../design/Button";
import { LinesField } from "../design/Field";
import { Notice } from "../design/Notice";
import { words } from "./form";
import { workersOf, ONE_STORAGE, type Attendance, type PoolWorker } from "./pool";
import { forgetFindings, verifySite } from "./verification";

const LOOKS: Record<Attendance, [LucideIcon, string, string]> = {
  answered: [CircleCheck, "good", "Answered"],
  absent: [TriangleAlert, "warning", "Did not answer"],
  unknown: [CircleMinus, "muted", "Not known"],
};

/** The workers of a pool, or the way to make one of a site that has one worker. */
export function Workers({ site }: { site: SiteInfo }): ReactNode {
  const [adding, setAdding] = useState(false);
  const [leaving, setLeaving] = useState<PoolWorker | null>(null);
  return (
    <section className="stack">
      <div className="row">
        <h2>{site.isPool ? "Workers" : "Pool"}</h2>
        {!site.isPool && (
          <span className="muted">With more workers, this site would divide each query among them.</span>
        )}
        <Button className="push" icon={Plus} onClick={() => setAdding(true)}>
          Add workers
        </Button>
      </div>
      {site.isPool && <WorkerSheet workers={workersOf(site)} onRemove={setLeaving} />}
      {adding && <AddDialog site={site} onClose={() => setAdding(false)} />}
      {leaving && <RemoveDialog name={site.name} worker={leaving} onClose={() => setLeaving(null)} />}
    </section>
  );
}

function WorkerSheet({
  workers,
  onRemove,
}: {
  workers: PoolWorker[];
  onRemove: (worker: PoolWorker) => void;
}): ReactNode {
  return (
    <table className="sheet site-workers" aria-label="Workers">
      <thead>
        <tr>
          <th>Worker</th>
          <th>Address</th>
          <th>Fingerprint</th>
          <th colSpan={2}>When last asked</th>
        </tr>
      </thead>
      <tbody>
        {workers.map((worker) => {
          const [Icon, tone, text] = LOOKS[worker.attendance];
          return (
            <tr key={worker.url}>
              <th scope="row">{worker.number}</th>
              <td className="mono">{worker.address}</td>
              <td className="mono muted truncate" title={worker.fingerprint}>
                {worker.fingerprint}
              </td>
              <td>
                <span className="row">
                  <Icon className="trust-icon" data-tone={tone} />
                  {text}
                </span>
              </td>
              <td>
                {workers.length > 1 && (
                  <Button
                    tone="quiet"
                    icon={Trash2}
                    aria-label={`Remove worker ${worker.number}`}
                    onClick={() => onRemove(worker)}
                  >
                    Remove
                  </Button>
                )}
              </td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function AddDialog({ site: { name, isPool }, onClose }: { site: SiteInfo; onClose: () => void }): ReactNode {
  const [urls, setUrls] = useState("");

  async function add(): Promise<void> {
    await call("addWorkers", { name, urls: words(urls) });
    forgetFindings(name);
    await refreshCatalog();
  }

  return (
    <ActionDialog
      title={`Add workers to ${name}`}
      description={`${isPool ? "" : "The site becomes a pool. "}New workers must meet its attestation policy. No table is moved.`}
      label="Verify and add"
      action={add}
      onClose={onClose}
    >
      <LinesField
        label="Worker URLs"
        hint="One on each line. For a worker that has moved, give its new URL."
        placeholder="hadal://host:port/fingerprint"
        mono
        required
        rows={4}
        value={urls}
        onText={setUrls}
      />
      <Notice tone="info">{ONE_STORAGE}</Notice>
    </ActionDialog>
  );
}

function RemoveDialog({ name, worker, onClose }: { name: string; worker: PoolWorker; onClose: () => void }): ReactNode {
  async function remove(): Promise<void> {
    await call("removeWorkers", { name, workers: [worker.url] });
    await refreshCatalog();
    verifySite(name);
  }

  return (
    <ActionDialog
      title={`Remove worker ${worker.number} from ${name}?`}
      description={`Queries will no longer use ${worker.address}. The tables stay, since the other workers have the same storage.`}
      label="Remove"
      tone="danger"
      action={remove}
      onClose={onClose}
    />
  );
}
