import "./rework.css";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ReworkPreview, TableInfo } from "../backend/generated";
import { ErrorNotice, Remarks } from "../design/Notice";
import { Loading } from "../design/states";
import { ColumnLeaks } from "../disclosure/ColumnLeaks";
import { DesignView } from "../schemes/DesignView";
import { isSameDesign } from "../schemes/schemes";

/** What a rework would change, and what it cannot take back. */
export function PreviewView({ reply, table }: { reply: UseQueryResult<ReworkPreview>; table: TableInfo }): ReactNode {
  if (reply.error) return <ErrorNotice error={reply.error} />;
  return reply.data ? <Previewed preview={reply.data} table={table} /> : <Loading />;
}

type PreviewedProps = {
  preview: ReworkPreview;
  table: TableInfo;
  /** In choosing a protection, what the site will learn matters first. */
  isPastLast?: boolean;
};

export function Previewed({ preview, table, isPastLast = false }: PreviewedProps): ReactNode {
  const { changes, warnings, seen, disclosure, design } = preview;
  const past = <Sentences title="What servers have already seen" sentences={seen} />;
  return (
    <>
      <Sentences title="What changes" sentences={changes} />
      <Remarks tone="warning" sentences={warnings} />
      {design && (
        <details className="rework-after" open={!isSameDesign(table.design, design)}>
          <summary>How each column will be stored</summary>
          <DesignView design={design} rows={table.rows} before={table.design} />
        </details>
      )}
      {!isPastLast && past}
      <details className="rework-after" open>
        <summary>What the site will learn from storing it</summary>
        <ColumnLeaks columns={disclosure} />
      </details>
      {isPastLast && past}
      <p className="muted">You can query the table meanwhile. If the work is interrupted, it can be resumed.</p>
    </>
  );
}

function Sentences({ title, sentences }: { title: string; sentences: string[] }): ReactNode {
  if (sentences.length === 0) return null;
  return (
    <section className="stack tight" aria-label={title}>
      <h3>{title}</h3>
      <ul className="bullets">
        {sentences.map((sentence, at) => (
          <li key={at}>{sentence}</li>
        ))}
      </ul>
    </section>
  );
}
