import { useQuery, type UseQueryResult } from "@tanstack/react-query";
import { call } from "../backend/call";
import type { Status } from "../backend/generated";

const POLL_MS = 2_000;

/** Notices when the engine has locked by itself. Nothing else may be polled: any other command keeps it awake. */
export function useStatus(): UseQueryResult<Status> {
  return useQuery({
    queryKey: ["status", {}],
    queryFn: () => call("status", {}),
    refetchInterval: ({ state }) => state.data?.workspace === "unlocked" && POLL_MS,
    refetchIntervalInBackground: true,
    // A hidden page's timers are slowed.
    refetchOnWindowFocus: "always",
  });
}
