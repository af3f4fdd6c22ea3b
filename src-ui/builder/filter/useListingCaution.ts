import { useQuery } from "@tanstack/react-query";
import { call } from "../../backend/call";
import type { Outline, Question, TableInfo } from "../../backend/generated";
import { useReply } from "../../backend/queries";
import { isJoint } from "../../collab/asking/joint";
import { LOCAL_SITE } from "../../sites/trust";

type Listing = { question: Question; column: string; parameters: Record<string, string> };

type Caution = {
  /** Why the values should wait for a click before they are fetched. Null if they need not, undefined until known. */
  caution: string | null | undefined;
  /** A collaboration's values are listed only where its agreement has them, so no query runs. */
  isAgreed?: boolean;
};

export function useListingCaution({ question, column, parameters }: Listing): Caution {
  const { data: tables } = useReply("tables", {});
  const reply = useQuery({
    queryKey: ["outline", "listing", question, parameters],
    queryFn: () => call("outline", { question, parameters }),
    gcTime: 0,
  });
  if (reply.error) return { caution: "Listing the values can run a query." };
  if (!reply.data || !tables) return { caution: undefined };
  if (isJoint(reply.data.explanation)) return { caution: null, isAgreed: true };
  return { caution: cautionOf(reply.data, column, tables) };
}

function cautionOf({ steps, explanation }: Outline, column: string, tables: TableInfo[]): string | null {
  const last = steps.at(-1);
  const { sensitivity } = last?.columns.find(({ id }) => id === column) ?? { sensitivity: "high" };
  // Steps that have no disclosure yet might read any table.
  const sites = (explanation.disclosure?.sites ?? tables).map(({ site }) => site);
  const servers = [...new Set(sites)].filter((site) => site !== LOCAL_SITE);
  if (sensitivity === "high" && servers.length > 0) {
    return `Listing the values can run a query at ${servers.join(" and ")} that groups rows by this high column.`;
  }
  return last?.previewWaits ? `Listing the values can run the steps above. ${last.previewWaits}` : null;
}
