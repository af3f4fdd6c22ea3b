import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { CollaborationList } from "../collab/CollaborationList";
import { SyncButton } from "../collab/SyncButton";
import { IconButton } from "../design/Button";
import { shortcut } from "../design/keys";
import { Menu } from "../design/Menu";
import { useDesk } from "../desk/desk";
import { ReportList } from "../reports/ReportList";
import { SavedList } from "../saved/SavedList";
import { SiteList } from "../sites/SiteList";
import { TableList } from "../tables/TableList";
import { ACTIONS, type Action } from "./actions";
import { SidebarSection } from "./SidebarSection";

export function Sidebar(): ReactNode {
  const shown = useDesk(({ page }) => page?.kind);
  return (
    <nav className="sidebar fill" aria-label="Workspace">
      <div className="sidebar-head row">
        <img src="/icon.svg" alt="" width={20} height={20} />
        <strong>Hadal</strong>
        {[ACTIONS.switchTheme, ACTIONS.lock].map((action) => (
          <Tool key={action.label} {...action} />
        ))}
      </div>
      <div className="sidebar-body">
        <Shortcut action={ACTIONS.search} keys={shortcut("K")} />
        <Shortcut action={ACTIONS.history} isCurrent={shown === "history"} />
        <Shortcut action={ACTIONS.log} isCurrent={shown === "log"} />
        <Shortcut action={ACTIONS.settings} isCurrent={shown === "settings"} />
        <Section title="Tables" add={ACTIONS.importFiles} also={<Tool {...ACTIONS.openShare} />}>
          <TableList />
        </Section>
        <Section title="Saved queries" add={{ ...ACTIONS.buildQuery, label: "Build a query to save" }}>
          <SavedList />
        </Section>
        <ReportList />
        <Section title="Sites" add={ACTIONS.addSite}>
          <SiteList />
        </Section>
        <Section
          title="Collaborations"
          add={ACTIONS.newCollaboration}
          also={
            <>
              <SyncButton />
              <Menu
                label="More for collaborations"
                sections={[[{ ...ACTIONS.card, label: "My card" }, ACTIONS.openAgreement], [ACTIONS.whatIf]]}
              />
            </>
          }
        >
          <CollaborationList />
        </Section>
      </div>
    </nav>
  );
}

function Tool({ label, icon, run }: Action): ReactNode {
  return <IconButton label={label} icon={icon} onClick={run} />;
}

function Shortcut({ action, keys, isCurrent }: { action: Action; keys?: string; isCurrent?: boolean }): ReactNode {
  return (
    <button className="nav-item" aria-current={isCurrent} onClick={action.run}>
      <action.icon />
      {action.label}
      {keys && (
        <kbd className="nav-note" aria-hidden>
          {keys}
        </kbd>
      )}
    </button>
  );
}

type SectionProps = { title: string; add: Action; also?: ReactNode; children: ReactNode };

function Section({ title, add, also, children }: SectionProps): ReactNode {
  return (
    <SidebarSection
      title={title}
      tools={
        <>
          {also}
          <IconButton icon={Plus} label={add.label} onClick={add.run} />
        </>
      }
    >
      {children}
    </SidebarSection>
  );
}
