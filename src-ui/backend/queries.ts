import { QueryClient, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { call } from "./call";
import type { Commands } from "./generated";

type Name = keyof Commands;

export const cache = new QueryClient({
  defaultOptions: {
    // The engine is on this computer: it answers with no network, and its failures are answers.
    queries: { networkMode: "always", retry: false, staleTime: 5_000 },
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

/** A command's reply, kept fresh. Only for commands that change nothing. */
export function useReply<N extends Name>(name: N, args: Commands[N]["args"]): UseQueryResult<Commands[N]["reply"]> {
  return useQuery({ queryKey: [name, args], queryFn: () => call(name, args) });
}

export async function refresh(...names: Name[]): Promise<void> {
  await Promise.all(names.map((name) => cache.invalidateQueries({ queryKey: [name] })));
}

/** After a change to tables, sites or collaborations. */
export function refreshCatalog(): Promise<void> {
  return refresh(
    "tables",
    "sites",
    "explain",
    "outline",
    "startPreview",
    "columnValues",
    "serverView",
    "reportState",
    "previewRework",
    "log",
    "collaborations",
    "agreement",
    "auditLog",
  );
}

// The command line may have changed the workspace while another window was in front.
addEventListener(
  "focus",
  () =>
    void refresh("tables", "sites", "savedQueries", "reports", "explain", "outline", "reportState", "collaborations"),
);
