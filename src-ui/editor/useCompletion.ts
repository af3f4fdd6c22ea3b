import { useEffect } from "react";
import { useReply } from "../backend/queries";
import { tablesOf, useCollaborations } from "../collab/api";
import { completions } from "./completion";
import { monaco } from "./monaco";

const { Field, Struct, Keyword, Function: Func } = monaco.languages.CompletionItemKind;
const ICONS = { column: Field, table: Struct, keyword: Keyword, function: Func };

/** Offers the workspace's tables and columns, and the engine's functions, in every SQL editor. */
export function useCompletion(): void {
  const { data: tables } = useReply("tables", {});
  const { data: collaborations } = useCollaborations();
  const { data: functions } = useReply("functions", {});

  useEffect(() => {
    const schema = {
      tables: [...(tables ?? []), ...tablesOf(collaborations)].map(({ name, policy }) => ({ table: name, policy })),
      functions: functions ?? [],
    };
    const provider = monaco.languages.registerCompletionItemProvider("sql", {
      triggerCharacters: ["."],
      provideCompletionItems(model, position) {
        const { startColumn, endColumn } = model.getWordUntilPosition(position);
        const range = new monaco.Range(position.lineNumber, startColumn, position.lineNumber, endColumn);
        return {
          suggestions: completions(model.getValue(), model.getOffsetAt(position), schema).map((item, rank) => ({
            label: { label: item.label, description: item.detail },
            kind: ICONS[item.kind],
            insertText: item.text,
            sortText: String(rank).padStart(6, "0"),
            range,
          })),
        };
      },
    });
    return () => provider.dispose();
  }, [tables, collaborations, functions]);
}
