import { MoveLeft, MoveRight, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Neighbourhood } from "../../../backend/generated";
import { plural } from "../../../design/quantities";
import { fullAmount, shortAmount } from "../amounts";
import { BOX_WIDTH, fitted, layOut, ME_HEIGHT, WIDTH, type Direction, type Lane, type Place } from "./layout";

/** From the middle outwards: an edge curves, runs straight with a gap for its amount, and meets its neighbour. */
const [ROOT, BEND, LABEL, END] = [BOX_WIDTH / 2, 185, 237, WIDTH / 2 - BOX_WIDTH - 1];
const [LABEL_REACH, HEAD] = [22, 9];

/** What each direction means under the program, such as "You are the debtor". */
export type Roles = Record<Direction, string>;

export function Drawing({ own: { me, neighbours }, roles }: { own: Neighbourhood; roles: Roles }): ReactNode {
  const { height, boxHeight, places } = layOut(neighbours);
  const disputed = neighbours.filter(({ isDisputed }) => isDisputed).length;
  const label = `${me} and its ${plural(neighbours.length, "neighbour")}${disputed ? `, ${disputed} disputed` : ""}`;
  return (
    <figure className="neighbourhood stack tight">
      <figcaption className="row wrapping small">
        {neighbours.length === 0 ? (
          <span className="muted">Your table has no edge.</span>
        ) : (
          <>
            <span className="row" data-direction="outgoing">
              <MoveRight /> From you: {roles.outgoing.toLowerCase()}
            </span>
            <span className="row" data-direction="incoming">
              <MoveLeft /> To you: {roles.incoming.toLowerCase()}
            </span>
          </>
        )}
        {disputed > 0 && (
          <span className="row dispute-key">
            <TriangleAlert /> Disputed
          </span>
        )}
      </figcaption>
      <svg role="img" aria-label={label} viewBox={`${-WIDTH / 2} ${-height / 2} ${WIDTH} ${height}`}>
        {places.map((place) => (
          <Branch key={place.neighbour.member} {...place} boxHeight={boxHeight} roles={roles} />
        ))}
        <g className="me">
          <title>{me}</title>
          <rect x={-ROOT} y={-ME_HEIGHT / 2} width={BOX_WIDTH} height={ME_HEIGHT} rx={8} />
          <text>{fitted(me)}</text>
        </g>
      </svg>
    </figure>
  );
}

function Branch({
  neighbour,
  side,
  y,
  lanes,
  boxHeight,
  roles,
}: Place & { boxHeight: number; roles: Roles }): ReactNode {
  const x = side * (END + BOX_WIDTH / 2);
  return (
    <g className={neighbour.isDisputed ? "disputed" : undefined}>
      <title>
        {[neighbour.member, ...lanes.map((own) => `${roles[own.direction]}: ${fullAmount(own.amount)}`)].join("\n")}
      </title>
      {lanes.map((lane) => (
        <Edge key={lane.direction} {...lane} side={side} />
      ))}
      {lanes.length === 0 && (
        <text data-direction="none" x={side * (LABEL - 20)} y={y}>
          You state no edge
        </text>
      )}
      <rect x={x - BOX_WIDTH / 2} y={y - boxHeight / 2} width={BOX_WIDTH} height={boxHeight} rx={6} />
      {neighbour.isDisputed && <TriangleAlert x={x - BOX_WIDTH / 2 + 5} y={y - 7} size={14} />}
      <text x={x + (neighbour.isDisputed ? 8 : 0)} y={y}>
        {fitted(neighbour.member, neighbour.isDisputed ? 14 : undefined)}
      </text>
    </g>
  );
}

function Edge({ direction, amount, y, root, thickness, side }: Lane & { side: number }): ReactNode {
  const isOutgoing = direction === "outgoing";
  // Arrowheads would pile up in the middle, so an incoming one stands before the curve.
  const [tip, base] = isOutgoing ? [END, END - HEAD] : [BEND, BEND + HEAD];
  const middle = (ROOT + BEND) / 2;
  const curve = `M${ROOT} ${root}C${middle} ${root} ${middle} ${y} ${BEND} ${y}`;
  const straight = `H${LABEL - LABEL_REACH}M${LABEL + LABEL_REACH} ${y}H${isOutgoing ? base : END}`;
  return (
    <g className="edge" data-direction={direction}>
      <g transform={`scale(${side} 1)`}>
        <path d={curve + straight} strokeWidth={thickness} />
        <polygon points={`${tip},${y} ${base},${y - 3.5 - thickness / 2} ${base},${y + 3.5 + thickness / 2}`} />
      </g>
      <text x={side * LABEL} y={y}>
        {shortAmount(amount)}
      </text>
    </g>
  );
}
