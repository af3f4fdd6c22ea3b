import { useQuery } from "@tanstack/react-query";
import { call } from "../../backend/call";
import type { Question } from "../../backend/generated";
import { useReply } from "../../backend/queries";

type Listing = { question: Question; column: string; parameters: Record<string, string> };

/** Why a column's values should wait for a click before they are fetched. Null if they need not, undefined until known. */
export function useListingCaution({ question, column, parameters }: Listing): string | null | undefined {
  const { data: tables } = useReply("tables", {});
  const reply = useQuery({
    queryKey: ["outline", "listing", question, parameters],
    queryFn: () => call("outline", { question, parameters }),
    gcTime: 0,
  });
  if (reply.error) return "Listing the values can run a query.";
  if (!reply.data || !tables) return undefined;

  const { steps, explanation } = reply.data;
  const last = steps.at(-1);
  const { sensitivity } = last?.columns.find(({ id }) => id === column) ?? { sensitivity: "high" };
  // Steps that have no disclosure yet might read any table.
  const sites = (explanation.disclosure?.sites ?? tables).map(({ site }) => site);
  const servers = [...new Set(sites)].filter((site) => site !== "local");
  if (sensitivity === "high" && servers.length > 0) {
    return `Listing the values can run a query at ${servers.join(" and ")} that groups rows by this high column.`;
  }
  return last?.previewWaits ? `Listing the values can run the steps above. ${last.previewWaits}` : null;
}
