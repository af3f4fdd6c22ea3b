import "./charts.css";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Figure } from "../backend/generated";
import { SensitivityIcon } from "../sensitivity/Sensitivity";
import { labelOf, rawHighOf } from "./columns";
import { notesOf } from "./notes";
import { SingleNumber } from "./SingleNumber";
import type { Pick } from "./pick";
import type { Size } from "./plots/frame";
import { isSheet } from "./plots/plot";
import { Plot, StillPlot } from "./plots/Plot";
import { PaperSheet, SheetView } from "./sheets/SheetView";

type FigureViewProps = {
  figure: Figure;
  label: string;
  warnings?: string[];
  /** Draws it for printing, in this much room. */
  paper?: Size;
  onPick?: (pick: Pick) => void;
};

/** The one way to show a figure, so that its notes are never left behind. */
export function FigureView(props: FigureViewProps): ReactNode {
  const { figure, warnings = [] } = props;
  // A table's headings carry the icon themselves.
  const high = figure.kind === "table" ? [] : rawHighOf(figure).map(labelOf);
  return (
    <div className="figure" data-kind={figure.kind} tabIndex={isSheet(figure.kind) ? undefined : 0}>
      <Drawing {...props} />
      <ul className="figure-notes">
        {warnings.map((warning, at) => (
          <li key={at} className="figure-warning">
            <TriangleAlert />
            {warning}
          </li>
        ))}
        {notesOf(figure).map((note, at) => (
          <li key={at}>{note}</li>
        ))}
        {high.length > 0 && (
          <li>
            <SensitivityIcon level="high" />
            Shows raw values of {[...new Set(high)].join(", ")}.
          </li>
        )}
      </ul>
    </div>
  );
}

function Drawing({ figure, label, paper, onPick }: FigureViewProps): ReactNode {
  if (figure.rows.length === 0) return <p className="empty muted">No rows to show</p>;
  if (figure.kind === "number") return <SingleNumber figure={figure} label={label} />;
  if (!isSheet(figure.kind))
    return paper ? <StillPlot figure={figure} {...paper} /> : <Plot figure={figure} onPick={onPick} />;
  if (paper) return <PaperSheet figure={figure} label={label} width={paper.width} />;
  return <SheetView figure={figure} label={label} onPick={onPick} />;
}
