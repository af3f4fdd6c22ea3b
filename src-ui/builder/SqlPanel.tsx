import { SquareCode } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../design/Button";
import { SqlText } from "../editor/SqlText";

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
      {sql === null ? (
        <p className="muted">The SQL appears when every step is complete.</p>
      ) : (
        <SqlText sql={sql} tabIndex={0} role="group" aria-label="Text of the SQL" />
      )}
    </section>
  );
}
