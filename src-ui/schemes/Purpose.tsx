import type { ReactNode } from "react";
import type { SchemeUse } from "../backend/generated";
import { withCode } from "../design/withCode";
import { How } from "../disclosure/How";
import { PURPOSES } from "./schemes";

/** What a scheme is for, and what it holds unless that is just `column`. */
export function Purpose({ use, column }: { use: SchemeUse; column?: string }): ReactNode {
  const [purpose, holds] = [PURPOSES[use.scheme], use.holds.replaceAll("`", "")];
  return (
    <>
      {purpose}
      {holds !== column && <>: {withCode(use.holds)}</>}{" "}
      <How label={`How ${holds} is stored ${purpose.toLowerCase()}`} scheme={use.name} />
    </>
  );
}
