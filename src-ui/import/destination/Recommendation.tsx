import type { ReactNode } from "react";
import type { NamedPolicy, SiteInfo } from "../../backend/generated";
import { useReply } from "../../backend/queries";
import { Button } from "../../design/Button";
import { Notice } from "../../design/Notice";
import { withCode } from "../../design/withCode";
import { listed } from "../../design/words";
import { mismatch } from "../../sites/protections";
import { exposures } from "./exposure";

type RecommendationProps = {
  tables: NamedPolicy[];
  site: SiteInfo | undefined;
  workload: string | null;
  onAccept: () => void;
};

const NAMED = 3;

/** Offers `oblivious` where another protection would let the site watch `high` columns at work. */
export function Recommendation({ tables, site, workload, onAccept }: RecommendationProps): ReactNode {
  const isOffered = useReply("status", {}).data?.protections.includes("oblivious") && !mismatch(site, "oblivious");
  const typed = workload?.trim() || null;
  const found = exposures(tables, typed);
  if (!isOffered || found.length === 0) return null;

  const names = found.map(({ table, column }) => `\`${tables.length > 1 ? `${table}.` : ""}${column}\``);
  const shown = names.length > NAMED + 1 ? [...names.slice(0, NAMED), `${names.length - NAMED} more`] : names;
  const uses = [...new Set(found.map(({ use }) => use))].join(" or ");
  const columns = `the high ${found.length === 1 ? "column" : "columns"} ${listed(shown)}`;
  return (
    <section className="recommendation" aria-label="Recommendation">
      <Notice tone="info">
        <p>
          <strong>oblivious is recommended:</strong>{" "}
          {withCode(`${columns} will ${typed === null ? "probably " : ""}be ${uses}.`)} That protection hides which rows
          a query touches and how many match. Queries are roughly ten to twenty times slower.
        </p>
        <Button onClick={onAccept}>Use oblivious</Button>
      </Notice>
    </section>
  );
}
