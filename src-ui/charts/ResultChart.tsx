import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { CircleAlert, SlidersHorizontal } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import { messageOf } from "../backend/failure";
import type { Chart, ChartKind, Query } from "../backend/generated";
import { Boundary } from "../design/Boundary";
import { Button } from "../design/Button";
import { Empty, Loading } from "../design/states";
import { toastError } from "../design/toasts";
import { FigureView } from "./FigureView";
import { ImageMenu } from "./image/ImageMenu";
import { canDrill, type Pick } from "./pick";
import { ChartSettings } from "./settings/ChartSettings";
import { KindPicker } from "./settings/KindPicker";

export type { Pick };

type ResultChartProps = {
  /** A finished run of `query`. */
  run: string;
  query: Query;
  title: string;
  /** Null leaves the choice to the engine. */
  chart: Chart | null;
  /** For its images. Whoever gives them shows them on the screen. */
  warnings?: string[];
  startsWithSettings?: boolean;
  /** For a figure that shows more than may leave. */
  forbidsImages?: boolean;
  onChart: (chart: Chart) => void;
  onPick?: (pick: Pick) => void;
};

export function ResultChart(props: ResultChartProps): ReactNode {
  const { run, query, title, chart, warnings = [], startsWithSettings = false, forbidsImages, onChart, onPick } = props;
  const [showsSettings, setShowsSettings] = useState(startsWithSettings);
  const draw = (chart: Chart | null, kind: ChartKind | null) => call("draw", { run, query, chart, kind });
  const options = (chart: Chart | null) => ({
    queryKey: ["draw", run, chart],
    queryFn: () => draw(chart, null),
    staleTime: Infinity,
    gcTime: 0,
  });

  const { data: drawn, error, isFetching } = useQuery({ ...options(chart), placeholderData: keepPreviousData });
  // A chart that cannot be drawn still needs the result's columns, to be put right.
  const { data: fallback } = useQuery({ ...options(null), enabled: error !== null });
  const [lastColumns, setLastColumns] = useState(drawn?.columns);
  const columns = (drawn ?? fallback)?.columns ?? lastColumns;
  if (columns !== lastColumns) setLastColumns(columns);

  const current = chart ?? drawn?.chart;
  const choose = useMutation({
    mutationFn: (kind: ChartKind | null) => draw(kind && (current ?? null), kind),
    onSuccess: (chosen) => onChart(chosen.chart),
    onError: toastError,
  });

  return (
    <div className="result-chart fill" aria-busy={isFetching || choose.isPending}>
      <div className="chart-bar row">
        <KindPicker kind={current?.kind} onKind={choose.mutate} />
        <Button
          className="push"
          tone="quiet"
          icon={SlidersHorizontal}
          title="Settings"
          aria-expanded={showsSettings}
          onClick={() => setShowsSettings(!showsSettings)}
        >
          Settings
        </Button>
        {!forbidsImages && <ImageMenu figure={error ? undefined : drawn?.figure} title={title} warnings={warnings} />}
      </div>
      <div className="chart-body">
        {error ? (
          <div className="fill" role="alert">
            <Empty
              icon={CircleAlert}
              title="This chart cannot be drawn"
              actions={<Button onClick={() => choose.mutate(null)}>Choose a chart for me</Button>}
            >
              {messageOf(error)}
            </Empty>
          </div>
        ) : drawn ? (
          <Boundary key={drawn.figure.kind}>
            <FigureView figure={drawn.figure} label={title} onPick={canDrill(drawn.chart) ? onPick : undefined} />
          </Boundary>
        ) : (
          <Loading />
        )}
        {showsSettings && current && columns && <ChartSettings chart={current} columns={columns} onChart={onChart} />}
      </div>
    </div>
  );
}
