import { envelope } from "../../../src-ui/backend/envelope";
import type { Card, Chart, ColumnStyle, Commands, Query, Report } from "../../../src-ui/backend/generated";
import type { Server } from "./programs";

type Place = [x: number, y: number, width: number, height: number];
type SeededCard = { title: string; place: Place } & (
  { text: string } | { query: Query | string; chart?: Partial<Chart> }
);

const NEW = { id: "", revision: 0, updatedAt: 0 };
const TABLE: Chart = { kind: "table", by: [], series: null, values: [], stacked: false, columns: {} };

export function style(given: Partial<ColumnStyle>): ColumnStyle {
  return { label: null, format: null, currency: null, decimals: null, total: false, hidden: false, ...given };
}

/** Puts things in the workspace through the engine's own commands, for tests that are about what comes after. */
export class Seed {
  constructor(private readonly engine: Server) {}

  async call<N extends keyof Commands>(
    name: N,
    args: Commands[N]["args"],
    bytes?: Uint8Array,
  ): Promise<Commands[N]["reply"]> {
    const { origin, hash } = new URL(this.engine.url);
    const headers = { Authorization: `Bearer ${new URLSearchParams(hash.slice(1)).get("token")}`, Origin: origin };
    const response = await fetch(`${origin}/api/${name}`, { method: "POST", headers, body: envelope(args, bytes) });
    if (!response.ok) throw new Error(`${name}: ${await response.text()}`);
    const isJson = response.headers.get("Content-Type")?.includes("json");
    return (isJson ? await response.json() : new Uint8Array(await response.arrayBuffer())) as Commands[N]["reply"];
  }

  async report(name: string, seeded: SeededCard[], settings: Partial<Report> = {}): Promise<Report> {
    const cards: Card[] = [];
    for (const card of seeded) {
      const [x, y, width, height] = card.place;
      const frame = { id: `card-${cards.length}`, title: card.title, place: { x, y, width, height } };
      if ("text" in card) {
        cards.push({ ...frame, content: { kind: "markdown", text: card.text } });
        continue;
      }
      const query: Query = typeof card.query === "string" ? { kind: "sql", sql: card.query } : card.query;
      const saved = { ...NEW, name: card.title, folder: "", query, chart: { ...TABLE, ...card.chart }, parameters: {} };
      const { id } = await this.call("saveQuery", { saved });
      cards.push({ ...frame, content: { kind: "query", saved: id, chart: null } });
    }
    const report = { ...NEW, name, timeZone: null, smallGroups: null, parameters: [], cards, ...settings };
    return this.call("saveReport", { report });
  }
}
