// Each tab's undo history, cursor and scroll position, which outlive the editor that shows them.
import { onTabClosed } from "../desk/desk";
import { monaco } from "./monaco";

type Document = { model: monaco.editor.ITextModel; view: monaco.editor.ICodeEditorViewState | null };

const documents = new Map<string, Document>();

export function documentOf(tab: string, initialText: string): Document {
  let document = documents.get(tab);
  if (!document) {
    document = { model: monaco.editor.createModel(initialText, "sql"), view: null };
    document.model.setEOL(monaco.editor.EndOfLineSequence.LF);
    document.model.updateOptions({ tabSize: 2, indentSize: 2 });
    documents.set(tab, document);
  }
  return document;
}

onTabClosed((tab) => {
  documents.get(tab)?.model.dispose();
  documents.delete(tab);
  // What Monaco last said to screen readers stays in the page, and can quote the text.
  for (const said of window.document.querySelectorAll(".monaco-alert, .monaco-status")) said.replaceChildren();
});
