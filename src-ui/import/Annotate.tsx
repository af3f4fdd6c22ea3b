import { FileDown, FileUp, LockKeyhole } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useReply } from "../backend/queries";
import { Button } from "../design/Button";
import { FileButton } from "../design/FileButton";
import { ErrorNotice, Notice } from "../design/Notice";
import { plural } from "../design/quantities";
import { LOCAL_SITE, TRUST } from "../sites/trust";
import { savePolicyFile } from "../tables/policyFile";
import { clash, useComparisons } from "./destination/comparisons";
import { currentFile, tableOf, type Draft } from "./draft";
import { DraftEditor } from "./DraftEditor";
import { FileList } from "./FileList";
import { lowered, referenceTargets } from "./policy";
import { importOf, matchedFile, obstacle, policyOf, storedOf } from "./request";
import { loadPolicyFile, runImport } from "./wizard";

export function Annotate({ drafts, error, hidden }: { drafts: Draft[]; error: unknown; hidden: boolean }): ReactNode {
  const tables = useReply("tables", {}).data ?? [];
  const sites = useReply("sites", {}).data ?? [];
  const [chosenId, setChosenId] = useState<number | null>(null);
  const [chosenSite, setChosenSite] = useState(LOCAL_SITE);
  const chosen = drafts.find(({ id }) => id === chosenId) ?? drafts[0]!;
  const comparisons = useComparisons(drafts, tables, !hidden);

  // Tables that exist stay at their site, and the files that come with them go there too.
  const fixedSite = drafts.map((draft) => storedOf(draft, tables)?.site).find(Boolean);
  const siteName = fixedSite ?? chosenSite;
  const site = sites.find(({ name }) => name === siteName);
  const policies = drafts
    .filter(currentFile)
    .map((draft) => ({ table: tableOf(draft), policy: policyOf(draft, tables) }));
  const targets = referenceTargets([...policies, ...tables.map(({ name, policy }) => ({ table: name, policy }))]);

  const loweredIn = (draft: Draft) =>
    lowered(policyOf(draft, tables), matchedFile(draft, tables)?.suggestions ?? []).length;
  const warningCount = drafts.reduce((sum, draft) => sum + loweredIn(draft), 0);
  const obstacleOf = (draft: Draft) => obstacle(draft, drafts, tables) ?? clash(draft, comparisons.get(draft.id));
  const blocker = [chosen, ...drafts].map(obstacleOf).find(Boolean);
  const isWaiting = drafts.some(({ id, isReading }) => isReading || comparisons.get(id)?.isPending);
  const warned = drafts.filter((draft) => {
    const { error, table } = comparisons.get(draft.id) ?? {};
    return obstacleOf(draft) || loweredIn(draft) || error || table?.warnings.length;
  });
  const start = () =>
    void runImport(
      drafts.map((draft) => importOf(draft, tables)),
      drafts.every(({ target }) => target) ? null : siteName,
    );

  return (
    <div className="annotate fill" hidden={hidden}>
      <div className="annotate-body">
        <FileList drafts={drafts} warned={warned} chosen={chosen} onChoose={({ id }) => setChosenId(id)} />
        <DraftEditor
          key={chosen.id}
          draft={chosen}
          tables={tables}
          targets={targets}
          comparison={comparisons.get(chosen.id)}
        />
      </div>
      <div className="annotate-notices stack tight">
        <ErrorNotice error={error} />
        {blocker && <Notice tone="info">{blocker}</Notice>}
        {warningCount > 0 && (
          <Notice tone="warning">{plural(warningCount, "column")} marked lower than suggested.</Notice>
        )}
        {site && site.trust !== "local" && <Notice tone={TRUST[site.trust].tone}>{site.trustLine}</Notice>}
      </div>
      <div className="dialog-foot">
        {policies.length > 0 && (
          <>
            <FileButton
              tone="quiet"
              icon={FileUp}
              what="Policy file"
              accept=".toml"
              onFiles={([file]) => file && void loadPolicyFile(file, policies)}
            >
              Load policy
            </FileButton>
            <Button tone="quiet" icon={FileDown} onClick={() => savePolicyFile(policies)}>
              Save policy
            </Button>
          </>
        )}
        <label className="row push">
          <span className="muted">Site</span>
          <select
            className="input"
            disabled={!!fixedSite}
            value={siteName}
            onChange={(e) => setChosenSite(e.target.value)}
          >
            {sites.map(({ name, trust }) => (
              <option key={name} value={name}>
                {name} ({TRUST[trust].label})
              </option>
            ))}
          </select>
        </label>
        <Button tone="primary" icon={LockKeyhole} disabled={!!blocker || isWaiting} onClick={start}>
          Encrypt and import
        </Button>
      </div>
    </div>
  );
}
