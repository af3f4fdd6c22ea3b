import { LoaderCircle, ScanEye } from "lucide-react";
import type { ReactNode } from "react";
import type { CardState } from "../../backend/generated";
import { moment } from "../../design/quantities";
import { lookUnder } from "../../sites/trust";
import { useAge } from "../age";

type StatusProps = { state: CardState; activity: string | null; onDisclosure: () => void };

export function CardStatus({ state, activity, onDisclosure }: StatusProps): ReactNode {
  const { result, outdated, changedTables, disclosure } = state;
  const looks = disclosure?.sites.map(({ site, trust, protection }) => ({ site, ...lookUnder(trust, [protection]) }));
  const sites = [...new Set(looks?.map(({ site, label }) => `${site}, ${label}`))];
  const isDoubtful = looks?.some(({ tone }) => tone === "warning");
  return (
    <footer className="card-status row">
      <div className="row" role="status">
        {result && activity && <LoaderCircle className="spinner" />}
        {result && (activity ?? <Age at={result.at} />)}
        {result && !activity && outdated && (
          <span
            className="chip warning"
            title="The card or the parameters have changed since this result. Run it again."
          >
            Outdated
          </span>
        )}
        {result && !activity && changedTables.length > 0 && (
          <span className="chip warning" title={`Changed since this result: ${changedTables.join(", ")}`}>
            {changedTables.length === 1 ? changedTables[0] : `${changedTables.length} tables`} changed
          </span>
        )}
      </div>
      {disclosure && (
        <button
          className={isDoubtful ? "row push doubtful" : "row push"}
          title="What the server will learn"
          onClick={onDisclosure}
        >
          <ScanEye />
          <span className="unseen">Disclosure:</span>
          <span className="truncate">{sites.join("; ") || "no site"}</span>
        </button>
      )}
    </footer>
  );
}

function Age({ at }: { at: number }): ReactNode {
  return (
    <time dateTime={new Date(at).toISOString()} title={moment(at)}>
      Ran {useAge(at)}
    </time>
  );
}
