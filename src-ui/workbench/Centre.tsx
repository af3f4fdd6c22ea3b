import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import type { Tab } from "../backend/generated";
import { BuilderTab } from "../builder/BuilderTab";
import { CollaborationPage } from "../collab/page/CollaborationPage";
import { Boundary } from "../design/Boundary";
import { showTab, useDesk, type Page } from "../desk/desk";
import { PAGE_TAB, TabBar } from "../desk/TabBar";
import { HistoryPage } from "../history/HistoryPage";
import { LogPage } from "../log/LogPage";
import { SqlTab } from "../query/SqlTab";
import { ReportTab } from "../reports/ReportTab";
import { SettingsPage } from "../settings/SettingsPage";
import { SitePage } from "../sites/SitePage";
import { TablePage } from "../tables/TablePage";
import { Welcome } from "./Welcome";

export function Centre(): ReactNode {
  const { desk, page } = useDesk();
  const tab = desk.tabs.find(({ id }) => id === desk.active);
  const front = page ? PAGE_TAB : tab?.id;
  return (
    <Tabs.Root
      asChild
      value={front ?? ""}
      activationMode="manual"
      onValueChange={(id) => id !== PAGE_TAB && showTab(id)}
    >
      <main className="fill">
        <TabBar />
        {front ? (
          <Tabs.Content key={page ? JSON.stringify(page) : front} className="fill" value={front} tabIndex={-1}>
            <Boundary>{page ? <PageView page={page} /> : tab && <TabView tab={tab} />}</Boundary>
          </Tabs.Content>
        ) : (
          <Welcome />
        )}
      </main>
    </Tabs.Root>
  );
}

function TabView({ tab }: { tab: Tab }): ReactNode {
  if (tab.report !== null) return <ReportTab tab={tab} />;
  return tab.question ? <BuilderTab tab={tab} question={tab.question} /> : <SqlTab tab={tab} />;
}

function PageView({ page }: { page: Page }): ReactNode {
  switch (page.kind) {
    case "table":
      return <TablePage name={page.name} />;
    case "site":
      return <SitePage name={page.name} />;
    case "collaboration":
      return <CollaborationPage name={page.name} />;
    case "history":
      return <HistoryPage />;
    case "log":
      return <LogPage />;
    case "settings":
      return <SettingsPage />;
  }
}
