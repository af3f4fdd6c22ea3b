import "./disclosure.css";
import type { ReactNode } from "react";
import type { ColumnDisclosure } from "../backend/generated";
import { withCode } from "../design/withCode";
import { How } from "./How";

/** What a site learns of one column, in plain words, with the scheme one click away. */
export function Learns({ leak }: { leak: ColumnDisclosure }): ReactNode {
  return (
    <p className="learns">
      {withCode(leak.learns)} <How label={`How ${leak.column} is protected`} scheme={leak.scheme} />
    </p>
  );
}
