import "./collab.css";
import { Minus, Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { AgreementChange, AgreementSection } from "../backend/generated";

type DifferenceProps = { changes: AgreementChange[]; sections: AgreementSection[] };

/** What an amendment takes out and puts in. Nothing of it is folded, since all of it is to be signed. */
export function Difference({ changes, sections }: DifferenceProps): ReactNode {
  if (changes.length === 0) return <p className="muted">It reads the same as the agreement before it.</p>;
  const isSql = (line: string) => sections.some(({ sql }) => sql === line);
  return (
    <div className="agreement" role="group" aria-label="Changes">
      {changes.map(({ title, removed, added }) => (
        <section key={title} className="stack tight">
          <h3>{title}</h3>
          <ul className="difference">
            {removed.map((line, at) => (
              <li key={`removed ${at}`} data-change="removed">
                <Minus role="img" aria-label="Removed:" />
                <span>{line}</span>
              </li>
            ))}
            {added.map((line, at) => (
              <li key={`added ${at}`} data-change="added">
                <Plus role="img" aria-label="Added:" />
                <span className={isSql(line) ? "mono" : undefined}>{line.trim()}</span>
              </li>
            ))}
          </ul>
        </section>
      ))}
    </div>
  );
}
