import "./query.css";
import type { ReactNode } from "react";
import { Group, Panel, Separator, useDefaultLayout } from "react-resizable-panels";
import { Boundary } from "../design/Boundary";

type LayoutProps = { author: ReactNode; result: ReactNode; disclosure: ReactNode };

/** Whatever writes the query, above its result, with its disclosure beside them. The disclosure cannot be closed. */
export function QueryLayout({ author, result, disclosure }: LayoutProps): ReactNode {
  const across = useDefaultLayout({ id: "query-across" });
  const down = useDefaultLayout({ id: "query-down" });
  return (
    <Group defaultLayout={across.defaultLayout} onLayoutChanged={across.onLayoutChanged}>
      <Panel id="work" minSize={380}>
        <Group orientation="vertical" defaultLayout={down.defaultLayout} onLayoutChanged={down.onLayoutChanged}>
          <Panel id="author" defaultSize="42%" minSize={120}>
            <div className="fill">{author}</div>
          </Panel>
          <Separator className="splitter" aria-label="Resize the result" />
          <Panel id="result" minSize={120}>
            <Boundary>{result}</Boundary>
          </Panel>
        </Group>
      </Panel>
      <Separator className="splitter" aria-label="Resize the disclosure" />
      <Panel id="disclosure" defaultSize="34%" minSize={260} maxSize="50%">
        {disclosure}
      </Panel>
    </Group>
  );
}
