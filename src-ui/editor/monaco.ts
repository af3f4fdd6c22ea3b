// Monaco, bundled, with SQL as its only language.
import * as monaco from "monaco-editor/editor";
import EditorWorker from "monaco-editor/editor/editor.worker?worker";
import "monaco-editor/features/register.all";
import "monaco-editor/languages/definitions/sql/register";
import { useTheme } from "../design/theme";

self.MonacoEnvironment = { getWorker: () => new EditorWorker() };

const SYNTAX = {
  light: { keyword: "2a5fd0", string: "17734a", number: "a14f0a", comment: "666e7d", predefined: "6b44c4" },
  dark: { keyword: "84adfb", string: "7fd1a5", number: "eab076", comment: "8791a1", predefined: "bba2f7" },
};

/** Monaco cannot read CSS variables, so its theme is made from their values. */
function applyTheme(): void {
  const theme = useTheme.getState();
  const style = getComputedStyle(document.documentElement);
  // The minifier shortens #ffffff to #fff, which Monaco refuses.
  const color = (name: string) =>
    style
      .getPropertyValue(name)
      .trim()
      .replace(/^#(.)(.)(.)$/, "#$1$1$2$2$3$3");
  const syntax = { ...SYNTAX[theme], operator: SYNTAX[theme].keyword };
  monaco.editor.defineTheme(theme, {
    base: theme === "dark" ? "vs-dark" : "vs",
    inherit: true,
    rules: Object.entries(syntax).flatMap(([token, foreground]) => [
      { token, foreground },
      { token: `${token}.sql`, foreground },
    ]),
    colors: {
      "editor.background": color("--surface"),
      "editor.foreground": color("--text"),
      "editor.placeholder.foreground": color("--muted"),
      ...Object.fromEntries([1, 2, 3].map((depth) => [`editorBracketHighlight.foreground${depth}`, color("--text")])),
      "editorError.foreground": color("--danger"),
      "editorLineNumber.foreground": `#${syntax.comment}`,
      "editorLineNumber.activeForeground": color("--text"),
      "editorWidget.background": color("--raised"),
      "editorWidget.border": color("--border-strong"),
    },
  });
  monaco.editor.setTheme(theme);
  // A new theme strips the colours until the browser is idle, which may be long. Restoring a view colours it at once.
  for (const editor of monaco.editor.getEditors()) editor.restoreViewState(editor.saveViewState());
}

applyTheme();
useTheme.subscribe(applyTheme);
// Widths measured before the font arrives would misplace the cursor.
void document.fonts.load('13px "JetBrains Mono Variable"').then(() => monaco.editor.remeasureFonts());

export { monaco };
