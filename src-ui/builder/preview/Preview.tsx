import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { LoaderCircle, Play } from "lucide-react";
import { memo, useState, type ReactNode } from "react";
import type { StepColumn, StepOutline } from "../../backend/generated";
import { Button } from "../../design/Button";
import { ErrorNotice, Notice } from "../../design/Notice";
import { plural } from "../../design/quantities";
import { useSettled } from "../../design/useSettled";
import type { Query } from "../../query/query";
import { hasMarks, markOf, PARTIAL_NOTE, shownColumns, shownPage } from "../../results/values/partial";
import { SensitivityIcon } from "../../sensitivity/Sensitivity";
import { useSetting } from "../setting";
import { fetchPreview, PREVIEW_ROWS, type Previewed } from "./fetchPreview";

const TYPING_PAUSE_MS = 300;
const LONGEST_SHOWN = 200;

export function Preview({ outline: { sql, previewWaits, columns } }: { outline: StepOutline }): ReactNode {
  const { parameters, isCurrent } = useSetting();
  const key = JSON.stringify({ sql, parameters });
  const settled = useSettled(key, TYPING_PAUSE_MS);
  // A click allows that query, and not the ones that later edits make of it.
  const [allowed, setAllowed] = useState<string | null>(null);
  const waits = previewWaits !== null && allowed !== key;
  const reply = useQuery({
    queryKey: ["startPreview", settled],
    queryFn: ({ signal }) => fetchPreview(JSON.parse(settled) as Query, signal),
    enabled: sql !== null && isCurrent && settled === key && !waits,
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    staleTime: Infinity,
    gcTime: 0,
  });
  const isStale = settled !== key || reply.isPlaceholderData || reply.isFetching;

  function body(): ReactNode {
    if (sql === null) return <p className="muted">The preview appears when the steps up to here are complete.</p>;
    if (waits) {
      return (
        <div className="row">
          <Button icon={Play} onClick={() => setAllowed(key)}>
            Run the preview
          </Button>
          <span className="muted">{previewWaits}</span>
        </div>
      );
    }
    if (reply.error) return <ErrorNotice error={reply.error} />;
    if (reply.data) return <Rows {...reply.data} outlined={columns} />;
    return (
      <p className="row muted">
        <LoaderCircle className="spinner" /> Fetching the first rows…
      </p>
    );
  }

  return (
    <div className="step-preview" role="group" aria-label="Preview" aria-busy={sql !== null && !waits && isStale}>
      {body()}
    </div>
  );
}

type RowsProps = Previewed & { outlined: StepColumn[] };

const Rows = memo(function Rows({ columns: all, page: whole, isMadeUp, outlined }: RowsProps): ReactNode {
  if (!whole)
    return <p className="muted">{isMadeUp ? "No made-up row matches, though real ones may." : "No rows match."}</p>;
  const shown = shownColumns(all.length, outlined);
  const [columns, page] = [shown.map(({ at }) => all[at]!), shownPage(whole, shown)];
  return (
    <>
      {isMadeUp && (
        <Notice tone="warning">
          <strong>Made-up rows.</strong> They show only the result’s shape. No member is asked until you press Run.
        </Notice>
      )}
      <div
        className="preview-rows"
        data-made-up={isMadeUp}
        role="group"
        aria-label={isMadeUp ? "Made-up rows" : "First rows"}
        tabIndex={0}
      >
        <table>
          <thead>
            <tr>
              {columns.map(({ name, sensitivity }, at) => (
                <th key={at} data-kind={page.kinds[at]}>
                  {sensitivity && <SensitivityIcon level={sensitivity} />} {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {Array.from({ length: page.rows }, (_, row) => (
              <tr key={row}>
                {columns.map((_, at) => (
                  <td key={at} data-kind={page.kinds[at]}>
                    {page.cell(row, at)?.slice(0, LONGEST_SHOWN) ?? <span className="null">NULL</span>}
                    {markOf(page, row, at)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {hasMarks(page) && <p className="muted small">{PARTIAL_NOTE}</p>}
      {!isMadeUp && (
        <p className="muted small">
          {page.rows < PREVIEW_ROWS ? plural(page.rows, "row") : `The first ${PREVIEW_ROWS} rows`}
        </p>
      )}
    </>
  );
});
