import type { ReactNode } from "react";
import type { ReadOptions } from "../../backend/generated";
import { Button } from "../../design/Button";
import { Notice } from "../../design/Notice";
import type { Draft, Stored } from "../draft";
import { columnOf, withColumn } from "../policy";
import { keepsStored, openDoubts, policyOf, storedOf, withPolicy } from "../request";
import { changeDraft } from "../wizard";

type DoubtsProps = { draft: Draft; tables: Stored[]; onAnswer: (options: ReadOptions) => void };

/** What the file cannot settle. No answer is the default. */
export function Doubts({ draft, tables, onAnswer }: DoubtsProps): ReactNode {
  const fixed = keepsStored(draft) ? storedOf(draft, tables)?.policy : undefined;
  const canBeText = (columns: string[]) => columns.length > 0 && !columns.some((name) => columnOf(fixed, name));

  function keepAsText(columns: string[]): void {
    let policy = policyOf(draft, tables);
    for (const name of columns) policy = withColumn(policy, columnOf(policy, name)?.name ?? name, { type: "text" });
    changeDraft(withPolicy(draft, policy));
  }

  return openDoubts(draft, tables).map(({ text, choices, columns }) => (
    <Notice key={text} tone="warning">
      <fieldset className="doubt">
        <legend>{text}</legend>
        <div className="row">
          {choices.map(({ label, options }) => (
            <Button key={label} onClick={() => onAnswer(options)}>
              {label}
            </Button>
          ))}
          {canBeText(columns) && (
            <Button tone="quiet" onClick={() => keepAsText(columns)}>
              Keep as text
            </Button>
          )}
        </div>
      </fieldset>
    </Notice>
  ));
}
