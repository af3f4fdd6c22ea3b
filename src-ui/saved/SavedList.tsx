import "./saved.css";
import { CircleAlert, Folder as Closed, FolderOpen, ListTree, SquareCode } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { SavedQuery } from "../backend/generated";
import { verbatim } from "../design/Field";
import { Menu } from "../design/Menu";
import { ErrorNotice } from "../design/Notice";
import { useDesk } from "../desk/desk";
import { openSaved, useSavedQueries } from "./api";
import { ADD_TO_REPORT, menuOf, openSavedDialog } from "./dialogs";
import { pathOf, treeOf, type Folder } from "./folders";

const ICONS = { steps: ListTree, sql: SquareCode, unreadable: CircleAlert };

export function SavedList(): ReactNode {
  const { data: all, error } = useSavedQueries();
  const [search, setSearch] = useState("");
  if (!all) return <ErrorNotice error={error} />;
  if (all.length === 0) return <p className="nav-empty">None saved yet.</p>;
  const found = all.filter((saved) => pathOf(saved).toLowerCase().includes(search.trim().toLowerCase()));
  return (
    <>
      {(all.length > 1 || search !== "") && (
        <input
          className="input saved-search"
          type="search"
          aria-label="Search the saved queries"
          placeholder="Search"
          {...verbatim}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      {/* A search opens every folder again. */}
      <Contents key={search} {...treeOf(found)} />
      {found.length === 0 && <p className="nav-empty">Nothing has that name.</p>}
    </>
  );
}

function Contents({ folders, queries }: Folder): ReactNode {
  return (
    <ul className="saved-list">
      {folders.map((folder) => (
        <FolderItem key={folder.name} {...folder} />
      ))}
      {queries.map((saved) => (
        <QueryItem key={saved.id} saved={saved} />
      ))}
    </ul>
  );
}

function FolderItem(folder: Folder): ReactNode {
  const [isOpen, setOpen] = useState(true);
  return (
    <li>
      <button className="nav-item" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {isOpen ? <FolderOpen /> : <Closed />}
        <span className="truncate">{folder.name}</span>
      </button>
      {isOpen && <Contents {...folder} />}
    </li>
  );
}

function QueryItem({ saved }: { saved: SavedQuery }): ReactNode {
  const isShown = useDesk(
    ({ desk, page }) => !page && desk.tabs.some((tab) => tab.id === desk.active && tab.saved === saved.id),
  );
  const Icon = ICONS[saved.query.kind];
  const addToReport = { ...ADD_TO_REPORT, run: () => openSavedDialog({ kind: "addToReport", saved }) };
  return (
    <li className="saved-item">
      <button className="nav-item" aria-current={isShown} title={saved.name} onClick={() => openSaved(saved)}>
        <Icon />
        <span className="truncate">{saved.name}</span>
      </button>
      <Menu label={`More for ${saved.name}`} sections={[[addToReport], ...menuOf(saved)]} />
    </li>
  );
}
