import { useQuery } from "@tanstack/react-query";
import { ChartColumn, Square } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { call } from "../backend/call";
import { messageOf } from "../backend/failure";
import type { ColumnPolicy, Profile, TableInfo } from "../backend/generated";
import { cache } from "../backend/queries";
import { Distribution } from "../charts/Distribution";
import { Button } from "../design/Button";
import { count, plural } from "../design/quantities";
import { SensitivityIcon } from "../sensitivity/Sensitivity";
import { LOCAL_SITE } from "../sites/trust";

/** A profile holds until the table changes. */
function profileOf({ name: table, version, updatedAt }: TableInfo, column: string) {
  return {
    queryKey: ["profile", table, version, updatedAt, column],
    queryFn: () => call("profile", { table, column }),
    staleTime: Infinity,
  };
}

export function ProfileSheet({ table }: { table: TableInfo }): ReactNode {
  const round = useRef<AbortController>(null);
  const [isBusy, setBusy] = useState(false);
  useEffect(() => () => round.current?.abort(), []);

  // One at a time, so that the site is not swamped, and Stop has something left to stop.
  async function profileAll(): Promise<void> {
    const { signal } = (round.current = new AbortController());
    setBusy(true);
    for (const { name } of table.policy.columns) {
      await cache.prefetchQuery(profileOf(table, name));
      if (signal.aborted) return;
    }
    setBusy(false);
  }

  function stop(): void {
    round.current?.abort();
    setBusy(false);
  }

  return (
    <div className="stack">
      <div className="row">
        <Button icon={isBusy ? Square : ChartColumn} onClick={() => (isBusy ? stop() : void profileAll())}>
          {isBusy ? "Stop" : "Profile every column"}
        </Button>
        <p className="muted">
          Each column takes two queries at {table.site}, under the table’s protection ({table.protection}).
        </p>
      </div>
      <table className="sheet profile" aria-label="Profile">
        <thead>
          <tr>
            <th>Column</th>
            <th className="amount">Missing</th>
            <th className="amount">Distinct</th>
            <th>Range</th>
            <th className="spread">Distribution</th>
          </tr>
        </thead>
        <tbody>
          {table.policy.columns.map((column) => (
            <Row key={column.name} table={table} column={column} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Row({ table, column: { name, type, sensitivity } }: { table: TableInfo; column: ColumnPolicy }): ReactNode {
  const { data, error, isFetching, refetch } = useQuery({ ...profileOf(table, name), enabled: false });
  return (
    <tr>
      <th scope="row">
        <span className="row">
          <SensitivityIcon level={sensitivity} />
          {name} <span className="mono muted">{type}</span>
        </span>
      </th>
      {data ? (
        <Facts name={name} profile={data} />
      ) : (
        <td colSpan={4}>
          <div className="row">
            {error ? (
              <span role="alert">{messageOf(error)}</span>
            ) : (
              sensitivity === "high" &&
              table.site !== LOCAL_SITE && (
                <span className="muted">Runs two queries at {table.site} that count and group this high column.</span>
              )
            )}
            <Button className="push" aria-label={`Profile ${name}`} busy={isFetching} onClick={() => void refetch()}>
              Profile
            </Button>
          </div>
        </td>
      )}
    </tr>
  );
}

const PERCENT = new Intl.NumberFormat("en-US", { style: "percent", maximumSignificantDigits: 3 });

function Facts({ name, profile }: { name: string; profile: Profile }): ReactNode {
  const { rows, missing, distinct, min, max, distribution, other } = profile;
  return (
    <>
      <td className="amount">
        {count(missing)}
        {missing > 0 && <span className="muted"> ({PERCENT.format(missing / rows)})</span>}
      </td>
      <td className="amount">{count(distinct)}</td>
      <td className="range">{min !== null && max !== null && `${min} to ${max}`}</td>
      <td>
        <Distribution bars={distribution} label={`Distribution of ${name}`} />
        {other > 0 && <p className="muted small">and {plural(other, "other row")}</p>}
      </td>
    </>
  );
}
