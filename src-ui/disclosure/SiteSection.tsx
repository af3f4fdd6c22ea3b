import { KeyRound, Server } from "lucide-react";
import type { ReactNode } from "react";
import { Notice } from "../design/Notice";
import { plural } from "../design/quantities";
import { needsEnclave } from "../sites/protections";
import { lookUnder } from "../sites/trust";
import { ColumnLeaks } from "./ColumnLeaks";
import { PaddedSizes } from "./PaddedSizes";
import type { SiteStages } from "./stages";

type SectionProps = {
  disclosure: SiteStages;
  /** It then runs at every member's worker, and the protection of three workers is not what it has. */
  isNetwork?: boolean;
};

export function SiteSection({ disclosure, isNetwork }: SectionProps): ReactNode {
  const { site, protection, trust, headline, learns, columns, stages, keys, sizes, reencryptsFor } = disclosure;
  return (
    <div className="disclosure-part stack">
      <div className="row">
        <Server />
        <h3 className="truncate">{site}</h3>
        <span className="chip push" title={reencryptsFor ? "Role" : "Protection"}>
          {reencryptsFor ? `re-encrypts for ${reencryptsFor}` : isNetwork ? "network" : protection}
        </span>
      </div>
      <Notice tone={lookUnder(trust, [protection]).tone}>{headline}</Notice>
      {sizes && (
        <Topic title="Sizes that the host will see" items={sizes.sizes}>
          <PaddedSizes sizes={sizes} />
        </Topic>
      )}
      <Topic title={isNetwork ? "Runs at the members’ workers" : "Runs at the site"} items={stages}>
        {stages.map((steps, stage) => (
          <div key={stage}>
            {stages.length > 1 && (
              <p className="muted small">
                Part {stage + 1} of {stages.length}
              </p>
            )}
            <ol className="steps">
              {steps.map((step, at) => (
                <li key={at}>{step}</li>
              ))}
            </ol>
          </div>
        ))}
      </Topic>
      {keys.length === 0 && !needsEnclave(protection) && !isNetwork && (
        <p className="row">
          <KeyRound className="muted" />
          No key goes to the site.
        </p>
      )}
      <Topic title="Keys that go to the site" items={keys}>
        <ul>
          {keys.map(({ table, segments }) => (
            <li key={table} className="row">
              <KeyRound className="muted" />
              <span className="truncate">{table}</span>
              <span className="push muted small">
                {reencryptsFor ? "only the columns below" : plural(segments, "segment")}
              </span>
            </li>
          ))}
        </ul>
      </Topic>
      <Topic title="Column by column" items={columns}>
        <ColumnLeaks columns={columns} />
      </Topic>
      <Topic title={isNetwork ? "The members also learn" : "The site also learns"} items={learns}>
        <ul className="bullets">
          {learns.map((fact) => (
            <li key={fact}>{fact}</li>
          ))}
        </ul>
      </Topic>
    </div>
  );
}

function Topic({ title, items, children }: { title: string; items: unknown[]; children: ReactNode }): ReactNode {
  if (items.length === 0) return null;
  return (
    <div className="stack tight">
      <h4 className="label">{title}</h4>
      {children}
    </div>
  );
}
