import type { monaco } from "./monaco";

/** What the SQL editor and a formula's field have in common. */
export const EDITOR_OPTIONS: monaco.editor.IStandaloneEditorConstructionOptions = {
  automaticLayout: true,
  fontFamily: '"JetBrains Mono Variable", monospace',
  wordWrap: "on",
  folding: false,
  links: false,
  minimap: { enabled: false },
  stickyScroll: { enabled: false },
  guides: { indentation: false },
  "semanticHighlighting.enabled": false,
  scrollBeyondLastLine: false,
  overviewRulerLanes: 0,
  overviewRulerBorder: false,
  renderLineHighlight: "none",
  occurrencesHighlight: "off",
  fixedOverflowWidgets: true,
  wordBasedSuggestions: "off",
  acceptSuggestionOnEnter: "smart",
};
