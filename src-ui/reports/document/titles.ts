/** What to call a card, which may have no title. */
export const titleOf = ({ title, content }: { title: string; content: { kind: string } }): string =>
  title.trim() || (content.kind === "markdown" ? "Text" : "Untitled card");
