import "./disclosure.css";
import { Laptop, ScanEye, TextCursorInput } from "lucide-react";
import { useMemo, useRef, type ReactNode } from "react";
import type { Disclosure } from "../backend/generated";
import { useCollaborations } from "../collab/api";
import { AgreedSection } from "../collab/asking/AgreedSection";
import { Refusal } from "../collab/asking/Refusal";
import { ErrorNotice } from "../design/Notice";
import { byteSize } from "../design/quantities";
import { Empty } from "../design/states";
import { PaddingControl } from "../padding/PaddingControl";
import type { Query } from "../query/query";
import type { Explained } from "../query/useDisclosedRun";
import { hasDesign } from "../sites/protections";
import { AdviceSection } from "./AdviceSection";
import { SiteSection } from "./SiteSection";
import { bySite } from "./stages";

type PanelProps = {
  explained: Explained;
  ofSelection: boolean;
  /** What is explained, where advice on it or an amendment for it is wanted. */
  query?: Query;
  /** The id of the tab that runs it, where its padding can be chosen. */
  tab?: string;
};

export function DisclosurePanel({ explained, ofSelection, query, tab }: PanelProps): ReactNode {
  const details = useRef<HTMLDivElement>(null);
  return (
    <section className="disclosure fill" aria-label="Disclosure" aria-busy={!explained.isCurrent}>
      <header className="row">
        <h2>What the server will learn</h2>
        {ofSelection && <span className="chip push">Selection</span>}
      </header>
      <div ref={details} className="disclosure-body" tabIndex={0} role="group" aria-label="Details">
        <Body {...explained} query={query} />
      </div>
      {tab && explained.padded && <PaddingControl tab={tab} plan={explained.padded} />}
      {/* Its button goes away, and the plan that changes is the next thing to read. */}
      {query && <AdviceSection query={query} explained={explained} onFollow={() => details.current?.focus()} />}
    </section>
  );
}

function Body({ explanation, isCurrent, error, padded, query }: Explained & { query?: Query }): ReactNode {
  const stages = explanation?.disclosure?.sites;
  const sites = useMemo(() => bySite(stages ?? []), [stages]);
  const asked = explanation?.disclosure?.agreed?.collaboration;
  const isNetwork = useCollaborations().data?.some(({ id, network }) => id === asked && network);
  if (explanation?.failure?.kind === "agreement")
    return <Refusal explanation={explanation} isCurrent={isCurrent} query={query} />;
  // A budget's refusal is shown beside the budget, and leaves the disclosure to be read.
  const fault = error ?? (padded?.refusal ? null : explanation?.failure);
  if (fault) {
    return (
      <div className="disclosure-part stack tight">
        <ErrorNotice error={fault} />
        <p className="muted small">Nothing runs, and nothing is sent, until this is fixed.</p>
      </div>
    );
  }
  if (!explanation) {
    return (
      <Empty icon={ScanEye} title="Nothing to disclose yet">
        As the query takes shape, this shows what runs where, which keys go, and what the site learns of each column.
      </Empty>
    );
  }
  if (!explanation.disclosure) {
    return (
      <Empty icon={TextCursorInput} title="Parameters need values">
        Fill them in under the query to see its disclosure.
      </Empty>
    );
  }
  return (
    <>
      {explanation.disclosure.agreed && <AgreedSection agreed={explanation.disclosure.agreed} />}
      {sites.map((site) => (
        <SiteSection key={`${site.site}/${site.protection}`} disclosure={site} isNetwork={isNetwork} />
      ))}
      <LocalFinish {...explanation.disclosure} />
    </>
  );
}

function LocalFinish({ sites, localFinish, fetchBytes }: Disclosure): ReactNode {
  if (sites.length > 0 && localFinish.length === 0 && fetchBytes === null) return null;
  const bound = sites.some(({ protection }) => hasDesign(protection)) ? "about" : "at most";
  return (
    <div className="disclosure-part stack tight">
      <h3 className="row">
        <Laptop />
        Local finish
      </h3>
      {sites.length === 0 && <p>This query reads no table, so no site learns anything.</p>}
      <ol className="steps">
        {localFinish.map((step, at) => (
          <li key={at}>{step}</li>
        ))}
      </ol>
      {fetchBytes !== null && sites.length > 0 && (
        <p className="muted">
          Fetches {bound} {byteSize(fetchBytes)}.
        </p>
      )}
    </div>
  );
}
