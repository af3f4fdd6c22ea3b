import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from "react";
import type { Tab } from "../backend/generated";
import { documentOf } from "./documents";
import type { Excerpt } from "./excerpt";
import { monaco } from "./monaco";
import { EDITOR_OPTIONS } from "./options";
import { useCompletion } from "./useCompletion";

export type Underline = { from: number; to: number; message: string };

type EditorProps = {
  tab: Tab;
  underline: Underline | null;
  onText: (sql: string) => void;
  onSelect: (selection: Excerpt | null) => void;
};

const OPTIONS: monaco.editor.IStandaloneEditorConstructionOptions = {
  ...EDITOR_OPTIONS,
  ariaLabel: "SQL editor. Ctrl+M lets Tab leave it.",
  placeholder: "Write a query. Tables and columns complete as you type.",
  fontSize: 13,
  lineHeight: 21,
  padding: { top: 12, bottom: 12 },
  lineNumbersMinChars: 4,
  lineDecorationsWidth: 16,
  scrollbar: { useShadows: false, verticalScrollbarSize: 10 },
};

/** Shows one tab for its whole life: give it the tab's id as its key. */
export function SqlEditor({ tab, underline, onText, onSelect }: EditorProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const [{ id, sql: initialText }] = useState(tab);
  const reportText = useEffectEvent(onText);
  const reportSelection = useEffectEvent(onSelect);
  useCompletion();

  useEffect(() => {
    const kept = documentOf(id, initialText);
    const { model } = kept;
    const editor = monaco.editor.create(host.current!, { ...OPTIONS, model });
    const select = () => {
      const range = editor.getSelection();
      const text = range ? model.getValueInRange(range) : "";
      reportSelection(range && text.trim() ? { text, start: model.getOffsetAt(range.getStartPosition()) } : null);
    };
    editor.onDidChangeCursorSelection(select);
    editor.onDidChangeModelContent(() => {
      reportText(model.getValue());
      select();
    });
    editor.restoreViewState(kept.view);
    editor.focus();
    // Once more, after the click or the closing dialog that led here has moved the focus.
    const focusing = setTimeout(() => editor.focus());
    return () => {
      clearTimeout(focusing);
      kept.view = editor.saveViewState();
      editor.dispose();
    };
  }, [id, initialText]);

  const { from, to, message } = underline ?? {};
  useEffect(() => {
    if (from === undefined || to === undefined || message === undefined) return;
    const { model } = documentOf(id, initialText);
    const range = monaco.Range.fromPositions(model.getPositionAt(from), model.getPositionAt(to));
    monaco.editor.setModelMarkers(model, "engine", [{ ...range, message, severity: monaco.MarkerSeverity.Error }]);
    return () => monaco.editor.setModelMarkers(model, "engine", []);
  }, [id, initialText, from, to, message]);

  return <div ref={host} className="sql-editor" />;
}
