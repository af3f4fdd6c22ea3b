import { FileDown, FileUp, LockKeyhole } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useReply } from "../backend/queries";
import { Button } from "../design/Button";
import { ErrorNotice, Notice } from "../design/Notice";
import { plural } from "../design/quantities";
import { LOCAL_SITE, TRUST } from "../sites/trust";
import { savePolicyFile } from "../tables/policyFile";
import {
  existing,
  importOf,
  keptPolicy,
  lowered,
  obstacle,
  policiesOf,
  referenceTargets,
  renamed,
  type Draft,
} from "./draft";
import { DraftEditor } from "./DraftEditor";
import { FileButton } from "./FileButton";
import { FileList } from "./FileList";
import { loadPolicyFile, runImport, setDrafts } from "./wizard";

export function Annotate({ drafts, error, hidden }: { drafts: Draft[]; error: unknown; hidden: boolean }): ReactNode {
  const tables = useReply("tables", {}).data ?? [];
  const sites = useReply("sites", {}).data ?? [];
  const [chosenAt, setChosenAt] = useState(0);
  const [chosenSite, setChosenSite] = useState(LOCAL_SITE);
  const at = Math.min(chosenAt, drafts.length - 1);
  const draft = drafts[at]!;

  // Tables that exist stay at their site, and the files that come with them go there too.
  const fixedSite = drafts.map((draft) => existing(draft, tables)?.site).find(Boolean);
  const siteName = fixedSite ?? chosenSite;
  const site = sites.find(({ name }) => name === siteName);
  const allExist = drafts.every((draft) => existing(draft, tables));
  const shown = drafts.map((draft) => ({ ...draft, policy: keptPolicy(draft, tables) ?? draft.policy }));
  const keeping = drafts.filter((draft) => draft.ifExists && keptPolicy(draft, tables)).map(({ table }) => table);
  const warnings = shown.map(({ policy, file }) => lowered(policy, file.suggestions).length);
  const warningCount = warnings.reduce((sum, count) => sum + count, 0);
  const blocker = obstacle(drafts, tables);
  const start = () =>
    void runImport(
      drafts.map((draft) => importOf(draft, tables)),
      allExist ? null : siteName,
    );

  return (
    <div className="annotate fill" hidden={hidden}>
      <div className="annotate-body">
        <FileList drafts={drafts} warnings={warnings} at={at} onChoose={setChosenAt} />
        <DraftEditor
          key={JSON.stringify(draft.file.source)}
          draft={draft}
          tables={tables}
          targets={referenceTargets(drafts, tables)}
          onRename={(table) => setDrafts(renamed(drafts, at, table))}
          onChange={(changed) => setDrafts(drafts.with(at, changed))}
        />
      </div>
      <div className="annotate-notices stack tight">
        <ErrorNotice error={error} />
        {blocker && <Notice tone="info">{blocker}</Notice>}
        {keeping.length > 0 && (
          <Notice tone="info">
            The stored policy applies to {keeping.join(", ")}, even if you load another. To change it, replace the rows
            and the policy.
          </Notice>
        )}
        {warningCount > 0 && (
          <Notice tone="warning">{plural(warningCount, "column")} marked lower than suggested.</Notice>
        )}
        {site && site.trust !== "local" && <Notice tone={TRUST[site.trust].tone}>{site.trustLine}</Notice>}
      </div>
      <div className="dialog-foot">
        <FileButton
          tone="quiet"
          icon={FileUp}
          what="Policy file"
          accept=".toml"
          onFiles={([file]) => file && void loadPolicyFile(file)}
        >
          Load policy
        </FileButton>
        <Button tone="quiet" icon={FileDown} onClick={() => savePolicyFile(policiesOf(shown))}>
          Save policy
        </Button>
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
        <Button tone="primary" icon={LockKeyhole} disabled={blocker !== null} onClick={start}>
          Encrypt and import
        </Button>
      </div>
    </div>
  );
}
