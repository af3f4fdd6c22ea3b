import "./desk.css";
import { History, Plus, Server, SquareCode, Table2, X, type LucideIcon } from "lucide-react";
import { Tabs } from "radix-ui";
import { useEffect, useRef, type ReactNode } from "react";
import { IconButton } from "../design/Button";
import { closeTab, openTab, showPage, useDesk, type Page } from "./desk";

/** The value of the passing tab that shows a page. */
export const PAGE_TAB = "page";

const PAGE_ICONS: Record<Page["kind"], LucideIcon> = { table: Table2, site: Server, history: History };

export function TabBar(): ReactNode {
  const { desk, page } = useDesk();
  const list = useRef<HTMLDivElement>(null);
  useEffect(() => {
    list.current?.querySelector("[aria-selected=true]")?.scrollIntoView({ inline: "nearest", block: "nearest" });
  }, [desk.active, page]);

  return (
    <div className="tab-bar">
      {(desk.tabs.length > 0 || page) && (
        <Tabs.List ref={list} className="tab-list" aria-label="Open tabs">
          {desk.tabs.map(({ id, title }) => (
            <DeskTab key={id} value={id} icon={SquareCode} title={title} onClose={() => closeTab(id)} />
          ))}
          {page && (
            <DeskTab
              value={PAGE_TAB}
              icon={PAGE_ICONS[page.kind]}
              title={page.kind === "history" ? "History" : page.name}
              onClose={() => showPage(null)}
            />
          )}
        </Tabs.List>
      )}
      <IconButton icon={Plus} label="New query" onClick={() => openTab()} />
    </div>
  );
}

type DeskTabProps = { value: string; icon: LucideIcon; title: string; onClose: () => void };

function DeskTab({ value, icon: Icon, title, onClose }: DeskTabProps): ReactNode {
  return (
    <Tabs.Trigger
      className="tab"
      value={value}
      aria-keyshortcuts="Delete"
      onKeyDown={(event) => event.key === "Delete" && onClose()}
      onAuxClick={(event) => event.button === 1 && onClose()}
    >
      <Icon />
      <span className="truncate">{title}</span>
      {/* A tab may not hold another button. The keyboard's way to close it is Delete. */}
      <span
        className="tab-close"
        aria-hidden
        title="Close"
        onMouseDown={(event) => event.preventDefault()}
        onClick={onClose}
      >
        <X />
      </span>
    </Tabs.Trigger>
  );
}
