import { Combine, Layers, Split, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../design/Button";
import { plural } from "../design/quantities";
import { labelOf, type Draft } from "./draft";
import { alike, combined, split, unusedSheets, withEverySheet } from "./grouping";
import { setDrafts } from "./wizard";

export function GroupingOffers({ drafts, draft }: { drafts: Draft[]; draft: Draft }): ReactNode {
  const others = alike(drafts, draft).filter((other) => other !== draft);
  const sheets = unusedSheets(drafts, draft);
  const offer = (text: string, label: string, icon: LucideIcon, regroup: typeof split) => (
    <div className="import-offer row">
      <span className="truncate" title={text}>
        {text}
      </span>
      <Button className="push" icon={icon} onClick={() => setDrafts(regroup(drafts, draft))}>
        {label}
      </Button>
    </div>
  );
  const files = draft.parts.map(({ name }) => name);
  return (
    <>
      {others.length > 0 &&
        offer(
          `The same columns are in ${others.map(labelOf).join(", ")}.`,
          "Combine into one table",
          Combine,
          combined,
        )}
      {files.length > 1 &&
        offer(
          `${plural(files.length, "file")} make one table: ${files.join(", ")}.`,
          "Split into tables",
          Split,
          split,
        )}
      {sheets.length > 0 &&
        offer(`The file also has ${sheets.join(", ")}.`, "Import every sheet", Layers, withEverySheet)}
    </>
  );
}
