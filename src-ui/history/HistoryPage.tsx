import "./history.css";
import { CircleAlert, History, SearchX } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import type { HistoryEntry } from "../backend/generated";
import { refresh, useReply } from "../backend/queries";
import { Button } from "../design/Button";
import { ConfirmButton } from "../design/ConfirmButton";
import { verbatim } from "../design/Field";
import { duration, moment, plural } from "../design/quantities";
import { Empty, Loaded } from "../design/states";
import { openTab } from "../desk/desk";

const BATCH = 100;

export function HistoryPage(): ReactNode {
  return (
    <Loaded reply={useReply("history", {})} what="the history">
      {(entries) =>
        entries.length > 0 ? (
          <Entries entries={entries} />
        ) : (
          <Empty icon={History} title="No queries yet">
            Each query that you run is kept here, encrypted in the workspace.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Entries({ entries }: { entries: HistoryEntry[] }): ReactNode {
  const [search, setSearch] = useState("");
  const [shown, setShown] = useState(BATCH);
  const found = entries
    .filter(({ sql }) => sql.toLowerCase().includes(search.toLowerCase()))
    .sort((a, b) => b.at - a.at);
  return (
    <div className="page stack">
      <div className="row">
        <h1>History</h1>
        <input
          className="input push history-search"
          type="search"
          aria-label="Search the history"
          placeholder="Search"
          {...verbatim}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        <ConfirmButton
          label="Clear history"
          question="Clear the history?"
          consequence="Every past query is forgotten. Tables and open tabs stay."
          action={() => call("clearHistory", {}).then(() => refresh("history"))}
        />
      </div>
      <ul className="history" aria-label="Past queries">
        {found.slice(0, shown).map((entry) => (
          <Entry key={entry.id} {...entry} />
        ))}
      </ul>
      {found.length > shown && <Button onClick={() => setShown(shown + BATCH)}>Show earlier queries</Button>}
      {found.length === 0 && (
        <div>
          <Empty icon={SearchX} title="No query contains that" />
        </div>
      )}
    </div>
  );
}

function Entry({ sql, parameters, at, elapsedMs, rows, error }: HistoryEntry): ReactNode {
  return (
    <li>
      <button title="Open in a new tab" onClick={() => openTab({ sql, parameters })}>
        <span className="muted">{moment(at)}</span>
        <span className="stack tight">
          <code>{sql}</code>
          {Object.entries(parameters).map(([name, value]) => (
            <span key={name} className="muted small truncate">
              {name} = {value}
            </span>
          ))}
          {error && (
            <span className="history-error row small">
              <CircleAlert />
              <span className="truncate">{error}</span>
            </span>
          )}
        </span>
        <span className="muted">
          {rows !== null && `${plural(rows, "row")} · `}
          {duration(elapsedMs)}
        </span>
      </button>
    </li>
  );
}
