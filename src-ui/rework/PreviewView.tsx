import "./rework.css";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ReworkPreview } from "../backend/generated";
import { ErrorNotice, Remarks } from "../design/Notice";
import { Loading } from "../design/states";
import { ColumnLeaks } from "../disclosure/ColumnLeaks";

/** What a rework would change, and what it cannot take back. `site` is where the table is now. */
export function PreviewView({ reply, site }: { reply: UseQueryResult<ReworkPreview>; site: string }): ReactNode {
  if (reply.error) return <ErrorNotice error={reply.error} />;
  if (!reply.data) return <Loading />;
  const { changes, warnings, seen, disclosure } = reply.data;
  return (
    <>
      <Sentences title="What changes" sentences={changes} />
      <Remarks tone="warning" sentences={warnings} />
      <Sentences title={`What ${site} has already seen`} sentences={seen} />
      <details className="rework-after">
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
