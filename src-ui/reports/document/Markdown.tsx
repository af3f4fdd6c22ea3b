import "./document.css";
import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

const PLUGINS = [remarkGfm];

// Nothing here may fetch or navigate: an address could carry data out. Raw HTML is shown as the text that it is.
const COMPONENTS: Components = {
  a: ({ href = "", children }) => (
    <>
      {children}
      {/^https?:/.test(href) && children !== href && <span className="muted"> ({href})</span>}
    </>
  ),
  img: ({ alt }) => <span className="muted">[{alt || "image"}]</span>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
  h1: ({ children }) => <h2 className="first-level">{children}</h2>,
};

export function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
