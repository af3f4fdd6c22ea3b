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

export function Previewed({ preview, table }: { preview: ReworkPreview; table: TableInfo }): ReactNode {
  const { changes, warnings, seen, disclosure, design } = preview;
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
      <Sentences title="What servers have already seen" sentences={seen} />
      <details className="rework-after" open>
        <summary>What the site will learn from storing it</summary>
        <ColumnLeaks columns={disclosure} />
      </details>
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
