import "../collab.css";
import { Tabs } from "radix-ui";
import { useState, type ReactNode } from "react";
import type { CollaborationInfo } from "../../backend/generated";
import { Button } from "../../design/Button";
import { Notice } from "../../design/Notice";
import { Empty, Loaded } from "../../design/states";
import { TRUST } from "../../sites/trust";
import { collaborationSubject } from "../../tasks/tasks";
import { TaskView } from "../../tasks/TaskView";
import { useCollaborations } from "../api";
import { NetworkView } from "../network/page/NetworkView";
import { QuestionsView } from "../network/page/QuestionsView";
import { useReading, type View } from "../reading";
import { COLLABORATION_ICON } from "../words";
import { AgreementView } from "./AgreementView";
import { AuditFaults, AuditView } from "./AuditView";
import { Header } from "./Header";
import { QueriesView } from "./QueriesView";
import { TablesView } from "./TablesView";

export function CollaborationPage({ name }: { name: string }): ReactNode {
  return (
    <Loaded reply={useCollaborations()} what="the collaborations">
      {(all) => {
        const collaboration = all.find((own) => own.name === name);
        return collaboration ? (
          <Page collaboration={collaboration} />
        ) : (
          <Empty icon={COLLABORATION_ICON} title={`There is no longer a collaboration ${name}`} />
        );
      }}
    </Loaded>
  );
}

function Page({ collaboration }: { collaboration: CollaborationInfo }): ReactNode {
  const { id, name, state, needsMe, trust, headline, network, queries, dispute } = collaboration;
  // Most members of a network ask nothing, and come for their own neighbourhood.
  const asks = !network || (!dispute && queries.some(({ mayAsk }) => mayAsk));
  const [usual] = useState<View>(state !== "active" || needsMe ? "agreement" : asks ? "queries" : "tables");
  const view = useReading((reading) => reading.view) ?? usual;
  return (
    <Tabs.Root
      className="page collab-page stack"
      value={view}
      onValueChange={(view) => useReading.setState({ view: view as View })}
    >
      <Header collaboration={collaboration} />
      <Notice tone={TRUST[trust].tone}>{headline}</Notice>
      <AuditFaults id={id} />
      {dispute && (
        <Notice tone="warning">
          <div className="row">
            <span>{dispute}</span>
            {view !== "tables" && (
              <Button onClick={() => useReading.setState({ view: "tables" })}>Show my edges</Button>
            )}
          </div>
        </Notice>
      )}
      <TaskView subject={collaborationSubject(name)} />
      <Tabs.List className="view-tabs" aria-label="Views of the collaboration">
        <Tabs.Trigger value="queries">{network ? "Questions" : "Queries"}</Tabs.Trigger>
        <Tabs.Trigger value="tables">{network ? "Network" : "Tables"}</Tabs.Trigger>
        <Tabs.Trigger value="agreement">Agreement{needsMe && <span className="needs-me" aria-hidden />}</Tabs.Trigger>
        <Tabs.Trigger value="audit">Audit log</Tabs.Trigger>
      </Tabs.List>
      <Tabs.Content value="queries">
        {network ? (
          <QuestionsView network={network} queries={queries} />
        ) : (
          <QueriesView collaboration={collaboration} />
        )}
      </Tabs.Content>
      <Tabs.Content value="tables">
        {network ? <NetworkView collaboration={collaboration} /> : <TablesView collaboration={collaboration} />}
      </Tabs.Content>
      <Tabs.Content value="agreement">
        <AgreementView collaboration={collaboration} />
      </Tabs.Content>
      <Tabs.Content value="audit">
        <AuditView id={id} />
      </Tabs.Content>
    </Tabs.Root>
  );
}
