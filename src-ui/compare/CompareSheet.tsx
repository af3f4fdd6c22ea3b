import type { ReactNode } from "react";
import type { ProtectionChoice, ProtectionComparison, Forecast, Protection } from "../backend/generated";
import { Button } from "../design/Button";
import { Remarks } from "../design/Notice";
import { byteSize, duration, plural } from "../design/quantities";
import { pads } from "../sites/protections";
import { lookUnder } from "../sites/trust";

const NAMED_COLUMNS = 6;

type CompareSheetProps = {
  comparison: ProtectionComparison;
  recommended: Protection | null;
  onMove: (to: ProtectionChoice) => void;
};

export function CompareSheet({ comparison: { choices, queries }, recommended, onMove }: CompareSheetProps): ReactNode {
  const classOf = ({ protection }: ProtectionChoice) => (protection === recommended ? "recommended" : undefined);
  const row = (title: string, cell: (choice: ProtectionChoice) => ReactNode, key: string | number = title) => (
    <tr key={key}>
      <th scope="row">
        <span className="compare-title" title={title}>
          {title}
        </span>
      </th>
      {choices.map((choice) => (
        <td key={choice.protection} className={classOf(choice)}>
          {cell(choice)}
        </td>
      ))}
    </tr>
  );
  return (
    <div className="compare-frame" role="region" aria-label="Protections side by side" tabIndex={0}>
      <table className="sheet compare">
        <thead>
          <tr>
            <td />
            {choices.map((choice) => (
              <th key={choice.protection} scope="col" className={classOf(choice)}>
                <strong>{choice.protection}</strong> {choice.isPresent && <span className="chip">now</span>}{" "}
                {choice.protection === recommended && <span className="chip good">recommended</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {row("Site", (choice) => (
            <Place choice={choice} onMove={onMove} />
          ))}
          {row("You trust", ({ trusts }) => trusts)}
          {row("Storage", ({ storedBytes }) => (storedBytes === null ? <Unknown /> : byteSize(storedBytes)))}
          {queries.length > 1 && row("All queries", ({ forecasts }) => <Cost forecasts={forecasts} />)}
          {row("The site learns", (choice) => (
            <Learns choice={choice} />
          ))}
          {queries.length > 0 && row("Each query", ({ protection }) => <strong>{protection}</strong>)}
          {queries.map((title, at) =>
            row(title, ({ forecasts }) => <Cost forecasts={forecasts.slice(at, at + 1)} />, at),
          )}
        </tbody>
      </table>
    </div>
  );
}

const Unknown = (): ReactNode => <span className="muted">Unknown</span>;

function Place({ choice, onMove }: { choice: ProtectionChoice; onMove: (to: ProtectionChoice) => void }): ReactNode {
  const { protection, sites, obstacles, isPresent, storedBytes } = choice;
  const [first] = sites;
  const look = first && lookUnder(first.trust, [protection]);
  return (
    <div className="stack tight">
      {first && look ? (
        <span title={first.headline} className={look.tone === "warning" ? "compare-warning" : undefined}>
          {first.site} ({look.noun})
        </span>
      ) : (
        <span className="muted">None can take it.</span>
      )}
      {sites.length > Number(isPresent) && storedBytes !== null && (
        <Button onClick={() => onMove(choice)}>Move to {isPresent ? "another site" : protection}</Button>
      )}
      <Remarks tone="warning" sentences={obstacles} />
    </div>
  );
}

function Learns({ choice }: { choice: ProtectionChoice }): ReactNode {
  const { protection, shows, learns, sites } = choice;
  const doubtful = sites.slice(0, 1).find(({ trust }) => lookUnder(trust, [protection]).tone === "warning");
  return (
    <div className="stack tight">
      {doubtful && <p className="compare-warning">{doubtful.headline}</p>}
      <p>
        {pads(protection) ? "Padded sizes, and each query’s shape." : "Sizes, timing, and which rows a query touches."}
      </p>
      {shows.map(({ text, columns }) => (
        <p key={text}>
          {text}{" "}
          <span className="muted" title={columns.join(", ")}>
            {columns.slice(0, NAMED_COLUMNS).join(", ")}
            {columns.length > NAMED_COLUMNS && ` and ${plural(columns.length - NAMED_COLUMNS, "other")}`}
          </span>
        </p>
      ))}
      <details>
        <summary>From any query</summary>
        <ul className="bullets">
          {learns.map((text) => (
            <li key={text}>{text}</li>
          ))}
        </ul>
      </details>
    </div>
  );
}

/** Of these together. Unknown if one of them is. */
function Cost({ forecasts }: { forecasts: (Forecast | null)[] }): ReactNode {
  const known = forecasts.filter((forecast) => forecast !== null);
  if (known.length < forecasts.length) return <Unknown />;
  const sum = (part: keyof Forecast) => known.reduce((total, forecast) => total + forecast[part], 0);
  return (
    <>
      <p>{duration(sum("seconds") * 1000)}</p>
      <p className="muted small">{byteSize(sum("fetchedBytes"))} to this computer</p>
      {sum("exchangedBytes") > 0 && <p className="muted small">{byteSize(sum("exchangedBytes"))} among the servers</p>}
    </>
  );
}
