import { KeyRound, Server } from "lucide-react";
import type { ReactNode } from "react";
import type { SiteDisclosure } from "../backend/generated";
import { Notice } from "../design/Notice";
import { plural } from "../design/quantities";
import { TRUST } from "../sites/trust";
import { ColumnLeaks } from "./ColumnLeaks";

export function SiteSection({ disclosure }: { disclosure: SiteDisclosure }): ReactNode {
  const { site, protection, trust, headline, learns, columns, steps, keys } = disclosure;
  return (
    <div className="disclosure-part stack">
      <div className="row">
        <Server />
        <h3 className="truncate">{site}</h3>
        <span className="chip push" title="Protection">
          {protection}
        </span>
      </div>
      <Notice tone={TRUST[trust].tone}>{headline}</Notice>
      <Topic title="Runs at the site" items={steps}>
        <ol className="steps">
          {steps.map((step, at) => (
            <li key={at}>{step}</li>
          ))}
        </ol>
      </Topic>
      <Topic title="Keys that go to the site" items={keys}>
        <ul>
          {keys.map(({ table, segments }) => (
            <li key={table} className="row">
              <KeyRound className="muted" />
              <span className="truncate">{table}</span>
              <span className="push muted small">{plural(segments, "segment")}</span>
            </li>
          ))}
        </ul>
      </Topic>
      <Topic title="Column by column" items={columns}>
        <ColumnLeaks columns={columns} />
      </Topic>
      <Topic title="The site also learns" items={learns}>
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
