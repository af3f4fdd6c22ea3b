import { useEffect, useMemo, useSyncExternalStore } from "react";
import { call } from "../../backend/call";
import type { Run } from "../runs";
import { decodePage } from "../values/page";
import { shownPage, type Shown } from "../values/partial";
import { Pages } from "./Pages";

/** Keeps rows `first` to `last` of a run fetched, and draws again as they come. */
export function usePages({ id, status: { rows } }: Run, shown: Shown[], first: number, last: number): Pages {
  const pages = useMemo(
    () =>
      new Pages(async (offset, limit) => shownPage(decodePage(await call("page", { run: id, offset, limit })), shown)),
    [id, shown],
  );
  useSyncExternalStore(pages.subscribe, pages.version);
  useEffect(() => pages.show(first, last, rows), [pages, first, last, rows]);
  return pages;
}
