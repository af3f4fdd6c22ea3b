import "./sqlText.css";
import { memo, type ComponentProps, type CSSProperties, type ReactNode } from "react";
import { isKeyword } from "./identifiers";

const TOKENS = /('(?:[^']|'')*'|"(?:[^"]|"")*"|\b[A-Z]+\b)/;

/** SQL to be read, not edited. */
export const SqlText = memo(function SqlText({ sql, ...rest }: ComponentProps<"pre"> & { sql: string }): ReactNode {
  return (
    <pre {...rest}>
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
