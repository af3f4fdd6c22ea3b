import "./query.css";
import type { ReactNode } from "react";
import { Group, Panel, Separator, useDefaultLayout } from "react-resizable-panels";
import { Boundary } from "../design/Boundary";

type LayoutProps = {
  author: ReactNode;
  /** Null leaves its room to the author. */
  result: ReactNode;
  /** A chart cannot scroll as the grid does, so it is given more room. */
  showsChart: boolean;
  disclosure: ReactNode;
  /** Given by the builder, whose steps also need more room than an editor. */
  sql?: ReactNode;
  /** The padding control shares the disclosure's room, so the SQL gives up some of its own. */
  isPadded?: boolean;
};

/** Whatever writes the query, above its result, with its disclosure beside them. The disclosure cannot be closed. */
export function QueryLayout({ author, result, showsChart, disclosure, sql, isPadded }: LayoutProps): ReactNode {
  const name = sql ? "builder" : "query";
  const across = useDefaultLayout({ id: `${name}-across` });
  const down = useDefaultLayout({ id: `${name}-down`, panelIds: result ? ["author", "result"] : ["author"] });
  const aside = useDefaultLayout({ id: `${name}-aside` });
  return (
    <Group defaultLayout={across.defaultLayout} onLayoutChanged={across.onLayoutChanged}>
      <Panel id="work" minSize={380}>
        <Group orientation="vertical" defaultLayout={down.defaultLayout} onLayoutChanged={down.onLayoutChanged}>
          <Panel id="author" defaultSize={!result ? "100%" : sql ? "52%" : "42%"} minSize={120}>
            <div className="fill">{author}</div>
          </Panel>
          {result && (
            <>
              <Separator className="splitter" aria-label="Resize the result" />
              <Panel id="result" minSize={showsChart ? 340 : 120}>
                <Boundary>{result}</Boundary>
              </Panel>
            </>
          )}
        </Group>
      </Panel>
      <Separator className="splitter" aria-label="Resize the disclosure" />
      <Panel id="disclosure" defaultSize={sql ? "27%" : "34%"} minSize={260} maxSize="50%">
        {sql ? (
          <Group orientation="vertical" defaultLayout={aside.defaultLayout} onLayoutChanged={aside.onLayoutChanged}>
            <Panel id="learned" defaultSize="58%" minSize={isPadded ? "75%" : 200}>
              {disclosure}
            </Panel>
            <Separator className="splitter" aria-label="Resize the SQL" />
            <Panel id="sql" minSize={38}>
              {sql}
            </Panel>
          </Group>
        ) : (
          disclosure
        )}
      </Panel>
    </Group>
  );
}
