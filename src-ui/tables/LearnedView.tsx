import { useMutation, useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { call, platform } from "../backend/call";
import { fileName } from "../backend/fileName";
import type { LearnedPart, SiteLearned, TableInfo, TablePolicy } from "../backend/generated";
import { Button } from "../design/Button";
import { instant } from "../design/instant";
import { ErrorNotice } from "../design/Notice";
import { Loaded } from "../design/states";
import { toast } from "../design/toasts";
import { withCode } from "../design/withCode";
import { SensitivityIcon } from "../sensitivity/Sensitivity";

async function exportLearned(table: string): Promise<void> {
  const write = (path: string | null) => call("exportLearned", { table, path });
  if (await platform.save(fileName(`${table} disclosures`, "html"), write))
    toast("Exported the page. It names columns, and has no values.");
}

export function LearnedView({ table: { name, version, policy } }: { table: TableInfo }): ReactNode {
  // Any query may have added to it.
  const reply = useQuery({
    queryKey: ["learned", name, version],
    queryFn: () => call("learned", { table: name }),
    staleTime: 0,
  });
  const exporting = useMutation({ mutationFn: exportLearned });
  return (
    <Loaded reply={reply} what="what sites have learned">
      {({ notes, sites }) => (
        <div className="stack learned">
          <div className="row">
            <div className="stack tight muted">
              {notes.map((note) => (
                <p key={note}>{note}</p>
              ))}
            </div>
            <Button className="push" icon={Download} busy={exporting.isPending} onClick={() => exporting.mutate(name)}>
              Export for a review
            </Button>
          </div>
          <ErrorNotice error={exporting.error} />
          {sites.map((site) => (
            <Site key={site.title} site={site} policy={policy} />
          ))}
        </div>
      )}
    </Loaded>
  );
}

function Site({ site, policy }: { site: SiteLearned; policy: TablePolicy }): ReactNode {
  return (
    <section className="stack tight" aria-label={site.title}>
      <div className="row">
        <h2>{site.title}</h2>
        {site.isPresent && <span className="chip">holds it now</span>}
      </div>
      {site.lines.map((line) => (
        <p key={line}>{line}</p>
      ))}
      {site.parts.map((part) => (
        <Part key={part.title} part={part} policy={policy} />
      ))}
    </section>
  );
}

function Part({ part: { title, facts }, policy }: { part: LearnedPart; policy: TablePolicy }): ReactNode {
  const levels = new Map(policy.columns.map(({ name, sensitivity }) => [name, sensitivity]));
  return (
    <table className="sheet" aria-label={title}>
      <thead>
        <tr>
          <th>{title}</th>
          <th>About</th>
          <th>First shown</th>
        </tr>
      </thead>
      <tbody>
        {facts.map(({ text, columns, since }) => (
          <tr key={text}>
            <td>{withCode(text)}</td>
            <td>
              {columns.length === 0 && <span className="muted">The table in general</span>}
              {columns.map((name) => {
                const level = levels.get(name);
                return (
                  <span key={name} className="learned-column">
                    {level && <SensitivityIcon level={level} />}
                    <code>{name}</code>
                  </span>
                );
              })}
            </td>
            <td className="muted">{instant(since)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
