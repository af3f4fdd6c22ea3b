import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { call } from "../backend/call";
import type { EventKind, LogEntry } from "../backend/generated";
import { Button } from "../design/Button";
import { ErrorNotice } from "../design/Notice";
import { Empty, Failed, Loading } from "../design/states";
import { EntryCells } from "./EntryCells";
import { KINDS } from "./kinds";

const BATCH = 100;

/** With no kinds, all. */
export function Entries({ kinds }: { kinds: EventKind[] }): ReactNode {
  const reply = useInfiniteQuery({
    queryKey: ["log", kinds],
    queryFn: ({ pageParam: before }) => call("log", { before, limit: BATCH, kinds }),
    initialPageParam: null as number | null,
    getNextPageParam: (batch) => batch[BATCH - 1]?.number,
    placeholderData: keepPreviousData,
    // Nearly everything adds to the log.
    gcTime: 0,
    staleTime: 0,
  });
  const entries = reply.data?.pages.flat();
  if (!entries) {
    return reply.error ? (
      <Failed title="Cannot load the log" error={reply.error} retry={() => void reply.refetch()} />
    ) : (
      <Loading />
    );
  }
  if (entries.length === 0)
    return <Empty icon={ScrollText} title={kinds.length > 0 ? "No entry is of that kind" : "Nothing is logged yet"} />;
  return (
    <div className="stack">
      <table className="sheet log" aria-label="Entries">
        <thead>
          <tr>
            <th>No.</th>
            <th>When</th>
            <th>Kind</th>
            <th>What</th>
            <th>Tables</th>
            <th>Where</th>
          </tr>
        </thead>
        <tbody>
          {entries.map((entry) => (
            <Entry key={entry.number} {...entry} />
          ))}
        </tbody>
      </table>
      <ErrorNotice error={reply.error} />
      {reply.hasNextPage && (
        <Button busy={reply.isFetchingNextPage} onClick={() => void reply.fetchNextPage()}>
          Show earlier entries
        </Button>
      )}
    </div>
  );
}

function Entry({ number, at, kind, text, tables, place }: LogEntry): ReactNode {
  return (
    <tr>
      <EntryCells number={number} at={at} kind={KINDS[kind]} />
      <td className="log-text">{kind === "query" ? <code>{text}</code> : text}</td>
      <td className="log-names muted">{tables.map(({ name }) => name).join(", ")}</td>
      <td className="log-names muted">{place}</td>
    </tr>
  );
}
