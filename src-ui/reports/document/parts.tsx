// What the screen and the paper have in common.
import "./document.css";
import type { CSSProperties, ReactNode } from "react";
import type { ReportDocument, ShownCard } from "../../backend/generated";
import { FigureView } from "../../charts/FigureView";
import type { Size } from "../../charts/plots/frame";
import { Boundary } from "../../design/Boundary";
import { instant } from "../../design/instant";
import { Notice } from "../../design/Notice";
import { lookUnder, protectionsAt } from "../../sites/trust";
import { Markdown } from "./Markdown";
import { receiptsOf } from "./receipts";
import { ReceiptSummary } from "./ReceiptSummary";
import { titleOf } from "./titles";

export function DocumentHead({ shown }: { shown: ReportDocument }): ReactNode {
  const { name, exportedAt, timeZone, parameters, notes } = shown;
  const places = receiptsOf(shown).flatMap(({ receipt: { sites, disclosure } }) =>
    sites.map(({ site, trust }) => `${site} (${lookUnder(trust, protectionsAt(site, disclosure.sites)).noun})`),
  );
  const sites = [...new Set(places)];
  return (
    <div className="document-head stack tight">
      <h1>{name}</h1>
      <p className="muted small">
        Exported {instant(exportedAt, timeZone)} · Time zone {timeZone}
        {sites.length > 0 && ` · Computed at ${sites.join(", ")}`}
      </p>
      {parameters.length > 0 && (
        <dl className="document-parameters">
          {parameters.map(({ label, value }, at) => (
            <div key={at}>
              <dt className="muted">{label}</dt>
              <dd>{value || "Any"}</dd>
            </div>
          ))}
        </dl>
      )}
      {notes.map((note, at) => (
        <Notice key={at} tone="info">
          {note}
        </Notice>
      ))}
    </div>
  );
}

type CardProps = { card: ShownCard; timeZone: string; paper?: Size; style?: CSSProperties };

export function DocumentCard({ card, timeZone, paper, style }: CardProps): ReactNode {
  const { content } = card;
  return (
    <article className={card.title ? "card" : "card untitled"} aria-label={titleOf(card)} style={style}>
      {card.title && (
        <header className="card-head row">
          <h2 className="truncate" title={card.title}>
            {card.title}
          </h2>
        </header>
      )}
      <Boundary>
        {content.kind === "figure" ? (
          <FigureView
            figure={content.result.figure}
            warnings={content.result.warnings}
            label={titleOf(card)}
            paper={paper}
          />
        ) : (
          <div className="card-text" tabIndex={0} role="group" aria-label="Text">
            {content.kind === "markdown" ? (
              <Markdown text={content.text} />
            ) : (
              <Notice tone="error">{content.message}</Notice>
            )}
          </div>
        )}
      </Boundary>
      {content.kind === "figure" && (
        <footer className="card-status row">Ran {instant(content.result.at, timeZone)}</footer>
      )}
    </article>
  );
}

export function Receipts({ shown, areOpen }: { shown: ReportDocument; areOpen?: boolean }): ReactNode {
  const receipts = receiptsOf(shown);
  if (receipts.length === 0) return null;
  return (
    <section className="receipts" aria-label="Receipts">
      <div className="receipts-head">
        <h2>Receipts</h2>
        <p className="muted small">
          Each is signed by the workspace that ran it. <code>hadal report verify</code> checks those of an HTML export,
          with no workspace and no network.
        </p>
      </div>
      {receipts.map(({ title, signed, receipt }, at) => (
        <details key={at} open={areOpen}>
          <summary>{title}</summary>
          <ReceiptSummary receipt={receipt} signer={signed.signer} timeZone={shown.timeZone} />
        </details>
      ))}
    </section>
  );
}
