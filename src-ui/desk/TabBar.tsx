import "./desk.css";
import {
  ChevronsRight,
  History,
  ListTree,
  Plus,
  ScrollText,
  Server,
  Settings,
  Table2,
  X,
  type LucideIcon,
} from "lucide-react";
import { Tabs } from "radix-ui";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { openBuilder } from "../builder/open";
import { COLLABORATION_ICON } from "../collab/words";
import { Button, IconButton } from "../design/Button";
import { Menu } from "../design/Menu";
import { useSavedQueries } from "../saved/api";
import { hasChanges } from "../saved/content";
import { closeTab, openTab, showPage, showTab, useDesk, type Page } from "./desk";
import { iconOf } from "./icons";

/** The value of the passing tab that shows a page. */
export const PAGE_TAB = "page";

const PAGE_ICONS: Record<Page["kind"], LucideIcon> = {
  table: Table2,
  site: Server,
  collaboration: COLLABORATION_ICON,
  history: History,
  log: ScrollText,
  settings: Settings,
};

const PAGE_TITLES = { history: "History", log: "Log", settings: "Settings" };

export function TabBar(): ReactNode {
  const { desk, page } = useDesk();
  const saved = useSavedQueries().data ?? [];
  const list = useRef<HTMLDivElement>(null);
  const [overflows, setOverflows] = useState(false);
  useEffect(() => {
    const tabs = list.current;
    if (!tabs) return;
    // It reports at once, and again when the window narrows.
    const observer = new ResizeObserver(() => {
      setOverflows(tabs.scrollWidth > tabs.clientWidth);
      tabs.querySelector("[aria-selected=true]")?.scrollIntoView({ inline: "nearest", block: "nearest" });
    });
    observer.observe(tabs);
    return () => observer.disconnect();
  }, [desk.active, desk.tabs.length, page]);

  return (
    <div className="tab-bar">
      {(desk.tabs.length > 0 || page) && (
        <Tabs.List
          ref={list}
          className="tab-list"
          aria-label="Open tabs"
          // There is no scrollbar, and a mouse's wheel turns only up and down.
          onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy(deltaY, 0)}
        >
          {desk.tabs.map((tab) => (
            <DeskTab
              key={tab.id}
              value={tab.id}
              icon={iconOf(tab)}
              title={tab.title}
              isUnsaved={saved.some((query) => query.id === tab.saved && hasChanges(tab, query))}
              onClose={() => closeTab(tab.id)}
            />
          ))}
          {page && (
            <DeskTab
              value={PAGE_TAB}
              icon={PAGE_ICONS[page.kind]}
              title={"name" in page ? page.name : PAGE_TITLES[page.kind]}
              onClose={() => showPage(null)}
            />
          )}
        </Tabs.List>
      )}
      {overflows && desk.tabs.length > 0 && (
        <Menu
          label={`All ${desk.tabs.length} tabs`}
          icon={ChevronsRight}
          sections={[
            desk.tabs.map((tab) => ({
              id: tab.id,
              label: tab.title,
              icon: iconOf(tab),
              checked: !page && tab.id === desk.active,
              run: () => showTab(tab.id),
            })),
          ]}
        />
      )}
      <IconButton icon={Plus} label="New query" onClick={() => openTab()} />
      <Button tone="quiet" icon={ListTree} aria-label="Build a new query" onClick={() => openBuilder()}>
        Build
      </Button>
    </div>
  );
}

type DeskTabProps = { value: string; icon: LucideIcon; title: string; isUnsaved?: boolean; onClose: () => void };

function DeskTab({ value, icon: Icon, title, isUnsaved, onClose }: DeskTabProps): ReactNode {
  return (
    <Tabs.Trigger
      className="tab"
      value={value}
      aria-keyshortcuts="Delete"
      onKeyDown={(event) => event.key === "Delete" && onClose()}
      onAuxClick={(event) => event.button === 1 && onClose()}
    >
      <Icon />
      <span className="truncate" title={title}>
        {title}
      </span>
      {isUnsaved && <span className="tab-unsaved" aria-hidden title="Unsaved changes" />}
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
