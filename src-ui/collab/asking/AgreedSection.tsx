import type { ReactNode } from "react";
import type { AgreedDisclosure } from "../../backend/generated";
import { Notice } from "../../design/Notice";
import { listed } from "../../design/words";
import { COLLABORATION_ICON } from "../words";

/** What the agreement says of a query: the first thing to read before running it. */
export function AgreedSection({ agreed }: { agreed: AgreedDisclosure }): ReactNode {
  const { query, rule, recipients, costs, errors, forecast, isStored } = agreed;
  return (
    <section className="disclosure-part stack" aria-label="Under the agreement">
      <div className="row">
        <COLLABORATION_ICON />
        <h3 className="truncate">{query}</h3>
        <span className="chip good push">allowed</span>
      </div>
      {isStored && <Notice tone="good">It has been answered before. A run gives that answer again, at no cost.</Notice>}
      <Topic title="What it costs" lines={costs} />
      <Topic title="Expected error" lines={errors} />
      <Topic title="Time and traffic" lines={forecast ? [forecast] : []} />
      <Topic title="The answer" lines={[`It goes to ${listed(recipients)}.`, rule]} />
    </section>
  );
}

function Topic({ title, lines }: { title: string; lines: string[] }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <div className="stack tight">
      <h4 className="label">{title}</h4>
      <ul className="bullets">
        {lines.map((line, at) => (
          <li key={at}>{line}</li>
        ))}
      </ul>
    </div>
  );
}
