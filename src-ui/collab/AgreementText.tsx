import "./collab.css";
import type { ReactNode } from "react";
import type { AgreementSection, SectionKind } from "../backend/generated";
import { withCode } from "../design/withCode";
import { SqlText } from "../editor/SqlText";

const DETAILS: Record<SectionKind, string> = {
  protection: "Details",
  member: "Details",
  table: "Its columns",
  query: "Its plan",
};

/** An agreement in the engine's plain words. */
export function AgreementText({ sections }: { sections: AgreementSection[] }): ReactNode {
  return (
    <div className="agreement">
      {sections.map(({ kind, title, lines, sql, details }) => (
        <section key={title} className="stack tight" aria-label={title}>
          <h3>{title}</h3>
          {sql !== null && <SqlText className="sql-block" sql={sql.trim()} />}
          <Sentences lines={lines} />
          {details.length > 0 && (
            <details className="folded">
              <summary>{DETAILS[kind]}</summary>
              <Sentences lines={details} />
            </details>
          )}
        </section>
      ))}
    </div>
  );
}

function Sentences({ lines }: { lines: string[] }): ReactNode {
  return (
    <ul className="bullets">
      {lines.map((line, at) => (
        <li key={at}>{withCode(line)}</li>
      ))}
    </ul>
  );
}
