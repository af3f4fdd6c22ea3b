import "../controls/controls.css";
import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from "react";
import type { StepColumn } from "../../backend/generated";
import { useReply } from "../../backend/queries";
import { monaco } from "../../editor/monaco";
import { EDITOR_OPTIONS } from "../../editor/options";
import { spelled, startOfId } from "./formula";

type FieldProps = {
  label: string;
  placeholder?: string;
  text: string;
  columns?: StepColumn[];
  autoFocus?: boolean;
  onText: (text: string) => void;
};

const OPTIONS: monaco.editor.IStandaloneEditorConstructionOptions = {
  ...EDITOR_OPTIONS,
  language: "sql",
  fontSize: 12,
  lineHeight: 18,
  padding: { top: 4, bottom: 4 },
  lineNumbers: "off",
  lineDecorationsWidth: 8,
  scrollbar: { vertical: "hidden", horizontal: "hidden", handleMouseWheel: false },
  tabFocusMode: true,
  contextmenu: false,
};

const { Field, Function: Func } = monaco.languages.CompletionItemKind;

/** A field of SQL that grows with its text, and completes columns and functions. Tab leaves it. */
export function FormulaField({ label, placeholder, text, columns = [], autoFocus, onText }: FieldProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<monaco.editor.IStandaloneCodeEditor>(null);
  const [first] = useState({ text, autoFocus });
  const functions = useReply("functions", {}).data ?? [];
  const report = useEffectEvent(onText);

  const suggestions = useEffectEvent((range: monaco.Range, isQuoted: boolean): monaco.languages.CompletionItem[] => [
    ...columns.map(({ id, kind, sensitivity }) => ({
      label: { label: id, description: [kind, sensitivity].filter(Boolean).join(" · ") },
      kind: Field,
      insertText: spelled(id),
      filterText: isQuoted && !spelled(id).includes('"') ? `"${id}"` : spelled(id),
      sortText: `0${id}`,
      range,
    })),
    ...functions.map((name) => ({ label: name, kind: Func, insertText: name, sortText: `1${name}`, range })),
  ]);

  useEffect(() => {
    const element = host.current!;
    const created = monaco.editor.create(element, { ...OPTIONS, ariaLabel: label, placeholder, value: first.text });
    editor.current = created;
    const fit = () => (element.style.height = `${created.getContentHeight()}px`);
    created.onDidContentSizeChange(fit);
    fit();
    created.onDidChangeModelContent(({ isFlush }) => isFlush || report(created.getValue()));
    const completion = monaco.languages.registerCompletionItemProvider("sql", {
      triggerCharacters: [".", '"'],
      provideCompletionItems(model, { lineNumber, column }) {
        if (model !== created.getModel()) return null;
        const line = model.getLineContent(lineNumber);
        const start = startOfId(line.slice(0, column - 1));
        const isQuoted = line.slice(start, column - 1).includes('"');
        // The editor closes a quote as it is opened.
        const end = isQuoted && line[column - 1] === '"' ? column + 1 : column;
        return { suggestions: suggestions(new monaco.Range(lineNumber, start + 1, lineNumber, end), isQuoted) };
      },
    });
    if (first.autoFocus) created.focus();
    return () => {
      completion.dispose();
      created.dispose();
    };
  }, [label, placeholder, first]);

  // An undo or a rename has changed it from outside.
  useEffect(() => {
    if (editor.current && editor.current.getValue() !== text) editor.current.setValue(text);
  }, [text]);

  return (
    <div className="formula">
      <div ref={host} />
    </div>
  );
}
