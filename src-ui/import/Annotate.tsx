import { FileDown, FileUp, LockKeyhole } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import { useReply } from "../backend/queries";
import { Button } from "../design/Button";
import { FileButton } from "../design/FileButton";
import { ErrorNotice, Notice } from "../design/Notice";
import { plural } from "../design/quantities";
import { budgetFault, planningOf, USUAL_PLANNING } from "../schemes/planning";
import { hasDesign, mismatch, pads } from "../sites/protections";
import { LOCAL_SITE } from "../sites/trust";
import { savePolicyFile } from "../tables/policyFile";
import { clash, useComparisons } from "./destination/comparisons";
import { useDesigns } from "./destination/designs";
import { PlacePicker, PlaceTrust, type Place } from "./destination/Place";
import { Recommendation } from "./destination/Recommendation";
import { currentFile, tableOf, type Draft } from "./draft";
import { DraftDesign } from "./DraftDesign";
import { DraftEditor } from "./DraftEditor";
import { FileList } from "./FileList";
import { lowered, referenceTargets } from "./policy";
import { importOf, isDesigned, matchedFile, obstacle, policyOf, storedOf } from "./request";
import { loadPolicyFile, runImport } from "./wizard";

export function Annotate({ drafts, error, hidden }: { drafts: Draft[]; error: unknown; hidden: boolean }): ReactNode {
  const tables = useReply("tables", {}).data ?? [];
  const sites = useReply("sites", {}).data ?? [];
  const [chosenId, setChosenId] = useState<number | null>(null);
  const [chosenPlace, setChosenPlace] = useState<Place>({ site: LOCAL_SITE, protection: "enclave" });
  const [form, setForm] = useState(USUAL_PLANNING);
  const protectionPicker = useRef<HTMLSelectElement>(null);
  const chosen = drafts.find(({ id }) => id === chosenId) ?? drafts[0]!;
  const comparisons = useComparisons(drafts, tables, !hidden);

  // Tables that exist stay at their site and under their protection, and the files that come with them go there too.
  const fixed = [chosen, ...drafts].map((draft) => storedOf(draft, tables)).find(Boolean);
  const place = fixed ?? chosenPlace;
  const site = sites.find(({ name }) => name === place.site);
  const designed = drafts.filter((draft) => isDesigned(draft, tables, place.protection));
  const designs = useDesigns(designed, tables, place.site, form, !hidden);
  const policies = drafts
    .filter(currentFile)
    .map((draft) => ({ table: tableOf(draft), policy: policyOf(draft, tables) }));
  const targets = referenceTargets([...policies, ...tables.map(({ name, policy }) => ({ table: name, policy }))]);

  const loweredIn = (draft: Draft) =>
    lowered(policyOf(draft, tables), matchedFile(draft, tables)?.suggestions ?? []).length;
  const warningCount = drafts.reduce((sum, draft) => sum + loweredIn(draft), 0);
  const obstacleOf = (draft: Draft) => obstacle(draft, drafts, tables) ?? clash(draft, comparisons.get(draft.id));
  const blocker =
    mismatch(site, place.protection) ??
    [chosen, ...drafts].map(obstacleOf).find(Boolean) ??
    (designed.length > 0 && budgetFault(form));
  const isWaiting =
    designs.isPending || drafts.some(({ id, isReading }) => isReading || comparisons.get(id)?.isPending);
  const warned = drafts.filter((draft) => {
    const { error, table } = comparisons.get(draft.id) ?? {};
    return obstacleOf(draft) || loweredIn(draft) || error || table?.warnings.length;
  });

  function chooseOblivious(): void {
    // The recommendation's button is about to go.
    protectionPicker.current?.focus();
    setChosenPlace({ ...chosenPlace, protection: "oblivious" });
  }

  function start(): void {
    const imports = drafts.map((draft) => ({
      ...importOf(draft, tables),
      ...(designed.includes(draft) && { planning: planningOf(form) }),
    }));
    const hasNew = drafts.some(({ target }) => !target);
    void runImport(imports, hasNew ? place.site : null, hasNew ? place.protection : null);
  }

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
          isPadded={pads(place.protection)}
          design={
            hasDesign(place.protection) ? (
              <DraftDesign draft={chosen} tables={tables} designs={designs} form={form} onForm={setForm} />
            ) : null
          }
        />
      </div>
      <div className="annotate-notices stack tight">
        <ErrorNotice error={error} />
        {blocker && <Notice tone="info">{blocker}</Notice>}
        {warningCount > 0 && (
          <Notice tone="warning">{plural(warningCount, "column")} marked lower than suggested.</Notice>
        )}
        {!fixed && !pads(place.protection) && (
          <Recommendation
            tables={policies}
            site={site}
            workload={planningOf(form).workload}
            onAccept={chooseOblivious}
          />
        )}
        <PlaceTrust site={site} protection={place.protection} />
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
        <PlacePicker
          place={place}
          sites={sites}
          isFixed={!!fixed}
          protectionRef={protectionPicker}
          onChange={setChosenPlace}
        />
        <Button tone="primary" icon={LockKeyhole} disabled={!!blocker || isWaiting} onClick={start}>
          Encrypt and import
        </Button>
      </div>
    </div>
  );
}
