import { Command } from "cmdk";
import { Bookmark, Server, SquareCode, Table2 } from "lucide-react";
import { Dialog, VisuallyHidden } from "radix-ui";
import { useState, type ReactNode } from "react";
import { useReply } from "../backend/queries";
import { tablesOf, useCollaborations } from "../collab/api";
import { showCollaboration } from "../collab/reading";
import { COLLABORATION_ICON, STATES } from "../collab/words";
import { restoreFocus } from "../design/Dialog";
import { ranked } from "../design/ranked";
import { openReport, openTab, showPage, showTab, useDesk } from "../desk/desk";
import { iconOf, REPORT_ICON } from "../desk/icons";
import { useReports } from "../reports/api";
import { openSaved, useSavedQueries } from "../saved/api";
import { pathOf } from "../saved/folders";
import { LEVELS } from "../sensitivity/levels";
import { ACTIONS, closeOverlay, type Action } from "./actions";

/** A workspace can have thousands. */
const MOST_COLUMNS = 30;

/** Reaches every tab, saved query, report, table, column, site, collaboration and action from the keyboard. */
export function SearchDialog(): ReactNode {
  const [opener] = useState(document.activeElement);
  const [search, setSearch] = useState("");
  const tabs = useDesk(({ desk }) => desk.tabs);
  const tables = useReply("tables", {}).data ?? [];
  const sites = useReply("sites", {}).data ?? [];
  const saved = useSavedQueries().data ?? [];
  const reports = useReports().data ?? [];
  const collaborations = useCollaborations().data ?? [];
  const columns = [
    ...tables.map((table) => ({ table, run: () => showPage({ kind: "table", name: table.name }) })),
    ...collaborations.flatMap((own) =>
      tablesOf([own]).map((table) => ({ table, run: () => showCollaboration(own.name, "tables") })),
    ),
  ].flatMap(({ table, run }) =>
    table.policy.columns.map(({ name, sensitivity }) => ({
      label: name,
      note: `in ${table.name}`,
      icon: LEVELS[sensitivity].icon,
      run,
    })),
  );

  const groups: Record<string, (Action & { note?: string })[]> = {
    Actions: Object.values(ACTIONS).filter((action) => action !== ACTIONS.search),
    Tabs: tabs.map((tab) => ({ label: tab.title, icon: iconOf(tab), run: () => showTab(tab.id) })),
    "Saved queries": saved.map((query) => ({ label: pathOf(query), icon: Bookmark, run: () => openSaved(query) })),
    Reports: reports.map(({ id, name }) => ({ label: name, icon: REPORT_ICON, run: () => openReport(id, name) })),
    Tables: tables.map(({ name, owner }) => ({
      label: name,
      note: owner ? "read-only" : undefined,
      icon: Table2,
      run: () => showPage({ kind: "table", name }),
    })),
    Sites: sites.map(({ name }) => ({ label: name, icon: Server, run: () => showPage({ kind: "site", name }) })),
    Collaborations: collaborations.flatMap(({ name, state, needsMe, network, tables, queries }) => [
      {
        label: name,
        note: needsMe ? "to sign" : STATES[state].label,
        icon: COLLABORATION_ICON,
        run: () => showCollaboration(name),
      },
      ...(network ? [] : tables).map((table) => ({
        label: table.name,
        icon: Table2,
        run: () => showCollaboration(name, "tables"),
      })),
      ...queries.map(({ name: title, sql }) => ({
        label: title,
        note: `${network ? "question" : "query"} of ${name}`,
        icon: SquareCode,
        run: () => void openTab({ title, sql }),
      })),
    ]),
    Columns: search.trim() === "" ? [] : ranked(columns, search).slice(0, MOST_COLUMNS),
  };

  return (
    <Dialog.Root open onOpenChange={closeOverlay}>
      <Dialog.Portal>
        <Dialog.Overlay className="scrim" />
        <Dialog.Content
          className="dialog search"
          aria-describedby={undefined}
          onCloseAutoFocus={() => restoreFocus(opener)}
        >
          <VisuallyHidden.Root>
            <Dialog.Title>Search</Dialog.Title>
          </VisuallyHidden.Root>
          <Command label="Search" shouldFilter={false} loop vimBindings={false}>
            <Command.Input
              placeholder="Find a tab, query, report, table, column, site or action"
              value={search}
              onValueChange={setSearch}
            />
            <Command.List>
              <Command.Empty className="empty muted">Nothing has that name.</Command.Empty>
              {Object.entries(groups)
                .map(([heading, items]) => [heading, ranked(items, search)] as const)
                .filter(([, items]) => items.length > 0)
                .map(([heading, items]) => (
                  <Command.Group key={heading} heading={<span className="label">{heading}</span>}>
                    {items.map(({ label, note, icon: Icon, run }, at) => (
                      <Command.Item
                        key={at}
                        className="menu-item"
                        value={`${heading} ${at}`}
                        onSelect={() => {
                          closeOverlay();
                          run();
                        }}
                      >
                        <Icon className="muted" />
                        {label}
                        {note && <span className="push muted small">{note}</span>}
                      </Command.Item>
                    ))}
                  </Command.Group>
                ))}
            </Command.List>
          </Command>
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
