import { SquareCode } from "lucide-react";
import { memo, type CSSProperties, type ReactNode } from "react";
import { Button } from "../design/Button";
import { isKeyword } from "../editor/identifiers";

const TOKENS = /('(?:[^']|'')*'|"(?:[^"]|"")*"|\b[A-Z]+\b)/;

type PanelProps = { sql: string | null; onOpen: (() => void) | undefined };

export function SqlPanel({ sql, onOpen }: PanelProps): ReactNode {
  return (
    <section className="sql-panel fill" aria-label="Generated SQL">
      <header className="result-bar row">
        <h2>SQL</h2>
        <Button className="push" tone="quiet" icon={SquareCode} disabled={!onOpen} onClick={onOpen}>
          Open as SQL
        </Button>
      </header>
      {sql === null ? <p className="muted">The SQL appears when every step is complete.</p> : <Coloured sql={sql} />}
    </section>
  );
}

const Coloured = memo(function Coloured({ sql }: { sql: string }): ReactNode {
  return (
    <pre tabIndex={0} role="group" aria-label="Text of the SQL">
      {sql.split("\n").map((line, at) => (
        <span key={at} className="sql-line" style={{ "--indent": `${line.search(/\S|$/)}ch` } as CSSProperties}>
          {line.split(TOKENS).map(coloured)}
          {"\n"}
        </span>
      ))}
    </pre>
  );
});

function coloured(token: string, at: number): ReactNode {
  const kind = isKeyword(token) ? "sql-keyword" : token.startsWith("'") ? "sql-text" : null;
  if (!kind) return token;
  return (
    <span key={at} className={kind}>
      {token}
    </span>
  );
}
