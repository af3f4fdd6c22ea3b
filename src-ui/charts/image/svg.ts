// A figure as a picture that stands alone: with its title, notes and warnings.
import type { Figure } from "../../backend/generated";
import { isNumeric, labelOf, partOf } from "../columns";
import { measureText } from "../margins";
import { notesOf } from "../notes";
import { clip } from "../plots/frame";
import { LIGHT, SYSTEM_FONT } from "../plots/look";
import { isSheet } from "../plots/plot";
import { stillPlot } from "../plots/still";
import { lengthsOf, sheetOf, textOf, totalText } from "../sheets/sheet";

export type Picture = { svg: string; width: number; height: number };
type Body = { parts: Element[]; width: number; height: number; notes?: string[] };

const MARGIN = 24;
const PLOT = { width: 912, height: 460 };
const LINE = 18;
const ROW = 26;
const LETTER = 7.4;
const MOST = { rows: 100, columns: 30, letters: 48 };

function node(tag: string, attributes: Record<string, string | number>, ...children: (Element | string)[]): Element {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

function numbers(figure: Figure): Body {
  const parts = partOf(figure, "value").flatMap((column, at) => {
    const value = measureText(figure, column, figure.rows[0] ?? []);
    return [
      node("text", { y: at * 80 + 44, "font-size": 40, "font-weight": 600 }, clip(value, 26)),
      node("text", { y: at * 80 + 66, fill: LIGHT.muted }, clip(labelOf(column), 80)),
    ];
  });
  return { parts, width: 620, height: parts.length * 40 };
}

function table(figure: Figure): Body {
  const sheet = sheetOf(figure);
  const headings = sheet.headings.slice(0, MOST.columns);
  const lengths = lengthsOf(sheet);
  const edges = [0];
  headings.forEach(({ title }, at) => {
    edges.push(edges[at]! + Math.min(MOST.letters, Math.max(title.length, lengths[at]!)) * LETTER + 24);
  });
  const { totals } = sheet;
  const lines = [
    headings.map(({ title }) => title),
    ...sheet.rows.slice(0, MOST.rows).map((row) => headings.map((heading, at) => textOf(heading, row[at]))),
    ...(totals ? [headings.map((heading, at) => totalText(heading, totals[at], at))] : []),
  ];
  const width = edges.at(-1)!;
  const parts = lines.flatMap((line, row) => [
    node("rect", { y: (row + 1) * ROW, width, height: 1, fill: LIGHT.line }),
    ...line.map((text, at) => {
      const isRight = isNumeric(headings[at]!.column);
      const isBold = row === 0 || (totals !== null && row === lines.length - 1);
      const place = { x: isRight ? edges[at + 1]! - 12 : edges[at]!, y: row * ROW + 18 };
      const style = { "text-anchor": isRight ? "end" : "start", "font-weight": isBold ? 600 : 400 };
      return node("text", { ...place, ...style }, clip(text, MOST.letters));
    }),
  ]);
  const notes = [
    ...(sheet.rows.length > MOST.rows ? [`The first ${MOST.rows} of ${sheet.rows.length} rows.`] : []),
    ...(sheet.headings.length > MOST.columns ? [`The first ${MOST.columns} of ${sheet.headings.length} columns.`] : []),
  ];
  return { parts, width: Math.max(width, 420), height: lines.length * ROW, notes };
}

function bodyOf(figure: Figure): Body {
  if (figure.kind === "number") return numbers(figure);
  return isSheet(figure.kind) ? table(figure) : { parts: [stillPlot(figure, PLOT)], ...PLOT };
}

const wrap = (text: string, letters: number) =>
  text.match(new RegExp(`\\S.{0,${letters}}(?=\\s|$)|\\S{${letters}}`, "gu")) ?? [];

export function pictureOf(figure: Figure, title: string, warnings: string[]): Picture {
  const body = bodyOf(figure);
  const letters = Math.floor(body.width / 6.8);
  const notes = [...warnings, ...notesOf(figure), ...(body.notes ?? [])].flatMap((note) => wrap(note, letters));
  const top = MARGIN + 32;
  const [width, height] = [Math.ceil(body.width) + 2 * MARGIN, top + body.height + notes.length * LINE + MARGIN];
  const picture = node(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": SYSTEM_FONT, "font-size": 12, fill: LIGHT.text },
    node("rect", { width, height, fill: LIGHT.surface }),
    node(
      "text",
      { x: MARGIN, y: MARGIN + 14, "font-size": 16, "font-weight": 600 },
      clip(title, Math.floor(body.width / 9)),
    ),
    node("g", { transform: `translate(${MARGIN} ${top})` }, ...body.parts),
    ...notes.map((note, at) =>
      node("text", { x: MARGIN, y: top + body.height + (at + 1) * LINE, fill: LIGHT.muted }, note),
    ),
  );
  // XML has no way to write most control characters.
  const svg = new XMLSerializer().serializeToString(picture).replace(/(?![\t\n\r])[\p{Cc}\uFFFE\uFFFF]/gu, "\uFFFD");
  return { svg, width, height };
}
