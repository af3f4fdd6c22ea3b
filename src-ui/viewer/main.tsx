// The script inside an HTML export. It reads the document that lies beside it, and nothing else.
import "../design/base.css";
import "./viewer.css";
import { createPortal, flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import type { ReportDocument } from "../backend/generated";
import { Boundary } from "../design/Boundary";
import { DocumentView } from "../reports/document/DocumentView";
import { PaperDocument } from "../reports/document/PaperDocument";

const shown = JSON.parse(document.getElementById("hadal-document")!.textContent) as ReportDocument;
document.title = shown.name;
document.documentElement.lang ||= "en";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const followTheme = () => (document.documentElement.dataset.theme = systemIsDark.matches ? "dark" : "light");
followTheme();
systemIsDark.addEventListener("change", followTheme);

// At once, since a headless browser prints as soon as the page has loaded.
flushSync(() =>
  createRoot(document.getElementById("root")!).render(
    <Boundary>
      <main>
        <DocumentView shown={shown} />
      </main>
      {createPortal(<PaperDocument shown={shown} />, document.body)}
    </Boundary>,
  ),
);
