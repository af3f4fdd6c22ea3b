import "./tables.css";
import { FileDown, ListTree, SquareCode, Table2 } from "lucide-react";
import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { call } from "../backend/call";
import type { TableInfo } from "../backend/generated";
import { refreshCatalog, useReply } from "../backend/queries";
import { openBuilder } from "../builder/open";
import { Button } from "../design/Button";
import { ConfirmButton } from "../design/ConfirmButton";
import { byteSize, moment, plural } from "../design/quantities";
import { Empty, Loaded } from "../design/states";
import { toastWarning } from "../design/toasts";
import { showPage } from "../desk/desk";
import { PolicySheet } from "./PolicySheet";
import { savePolicyFile } from "./policyFile";
import { ProfileSheet } from "./ProfileSheet";
import { queryTable } from "./queryTable";
import { ServerView } from "./ServerView";

export function TablePage({ name }: { name: string }): ReactNode {
  return (
    <Loaded reply={useReply("tables", {})} what="the tables">
      {(tables) => {
        const table = tables.find((table) => table.name === name);
        return table ? <Table table={table} /> : <Empty icon={Table2} title={`There is no longer a table ${name}`} />;
      }}
    </Loaded>
  );
}

function Table({ table }: { table: TableInfo }): ReactNode {
  const { name, site, policy } = table;

  async function drop(): Promise<void> {
    const warning = await call("dropTable", { table: name });
    if (warning) toastWarning(warning);
    showPage(null);
    await refreshCatalog();
  }

  const summary = [
    plural(table.rows, "row"),
    `${byteSize(table.bytes)} in ${plural(table.segments, "segment")}`,
    `protection ${table.protection} at ${site}`,
    `version ${table.version}, ${moment(table.updatedAt)}`,
  ];
  return (
    <Tabs.Root className="page stack" defaultValue="policy">
      <div className="stack tight">
        <div className="row">
          <h1 className="truncate">{name}</h1>
          <Button className="push" tone="primary" icon={ListTree} onClick={() => openBuilder(name)}>
            Build a query
          </Button>
          <Button icon={SquareCode} onClick={() => queryTable(name)}>
            Write SQL
          </Button>
          <Button icon={FileDown} onClick={() => savePolicyFile([{ table: name, policy }])}>
            Save policy
          </Button>
          <ConfirmButton
            label="Drop table"
            question={`Drop ${name}?`}
            consequence={`Its ${plural(table.rows, "row")} and its keys are deleted. This cannot be undone.`}
            action={drop}
          />
        </div>
        <p className="muted">{summary.join(" · ")}</p>
      </div>
      <Tabs.List className="view-tabs" aria-label="Views of the table">
        <Tabs.Trigger value="policy">Policy</Tabs.Trigger>
        <Tabs.Trigger value="profile">Profile</Tabs.Trigger>
        <Tabs.Trigger value="server">Server’s view</Tabs.Trigger>
      </Tabs.List>
      <Tabs.Content value="policy">
        <PolicySheet table={table} />
      </Tabs.Content>
      <Tabs.Content value="profile">
        <ProfileSheet table={table} />
      </Tabs.Content>
      <Tabs.Content value="server">
        <ServerView table={table} />
      </Tabs.Content>
    </Tabs.Root>
  );
}
