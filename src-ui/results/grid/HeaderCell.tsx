import { ArrowDown, ArrowUp, ChevronDown } from "lucide-react";
import { useRef, type CSSProperties, type ReactNode } from "react";
import type { ResultColumn } from "../../backend/generated";
import { SensitivityIcon } from "../../sensitivity/Sensitivity";
import type { ValueKind } from "../values/page";
import { openMenuAt } from "./GridMenu";

type HeaderProps = {
  column: ResultColumn;
  index: number;
  kind: ValueKind | undefined;
  place: CSSProperties & { width: number };
  order: "ascending" | "descending" | undefined;
  onSort: (() => void) | undefined;
  /** Null fits the column to its values. */
  onResize: (width: number | null) => void;
};

export function HeaderCell({ column, index, kind, place, order, onSort, onResize }: HeaderProps): ReactNode {
  const leftEdge = useRef(0);
  return (
    <div
      className="grid-heading"
      role="columnheader"
      aria-colindex={index + 2}
      aria-sort={order}
      data-heading={index}
      style={place}
    >
      <button
        tabIndex={-1}
        data-kind={kind}
        disabled={!onSort}
        title={`${column.name}: ${column.type}`}
        onClick={onSort}
      >
        {column.sensitivity && <SensitivityIcon level={column.sensitivity} />}
        <span className="truncate">{column.name}</span>
        {order && (order === "ascending" ? <ArrowUp /> : <ArrowDown />)}
      </button>
      {/* The keyboard's way to this menu is Shift+D. */}
      <span
        className="grid-more"
        aria-hidden
        title="Filter or break out (Shift D)"
        onClick={(event) => openMenuAt(event.currentTarget)}
      >
        <ChevronDown />
      </span>
      <div
        className="grid-resizer"
        onPointerDown={(event) => {
          leftEdge.current = event.clientX - place.width;
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={(event) => {
          if (event.currentTarget.hasPointerCapture(event.pointerId)) onResize(event.clientX - leftEdge.current);
        }}
        onDoubleClick={() => onResize(null)}
      />
    </div>
  );
}
