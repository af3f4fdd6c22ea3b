// Changes to a report. Each takes a report and returns one.
import type { Card, CardPlace, ChartKind, Report, SavedQuery } from "../backend/generated";
import { unique } from "../backend/names";
import { freePlace, settle } from "./layout";

type NewCard = Pick<Card, "title" | "content"> & Pick<CardPlace, "width" | "height">;

const SIZES: Partial<Record<ChartKind, Pick<CardPlace, "width" | "height">>> = {
  number: { width: 3, height: 4 },
  pivot: { width: 12, height: 7 },
};

export function queryCard({ id, name, chart }: SavedQuery): NewCard {
  const size = SIZES[chart.kind] ?? { width: 6, height: 8 };
  return { title: name, content: { kind: "query", saved: id, chart: null }, ...size };
}

export const TEXT_CARD: NewCard = { title: "", content: { kind: "markdown", text: "" }, width: 12, height: 3 };

/** Never one that a removed card had, whose result may still be kept. */
const freshId = () => crypto.getRandomValues(new Uint32Array(1))[0]!.toString(36);

export function withCard(report: Report, { title, content, ...size }: NewCard): Report {
  return {
    ...report,
    cards: [...report.cards, { id: freshId(), title, content, place: freePlace(report.cards, size) }],
  };
}

export const withCardEdit = (report: Report, id: string, edit: Partial<Card>): Report => ({
  ...report,
  cards: report.cards.map((card) => (card.id === id ? { ...card, ...edit } : card)),
});

export const withoutCard = (report: Report, id: string): Report => ({
  ...report,
  cards: settle(report.cards.filter((card) => card.id !== id)),
});

/** First in the list, so that it wins back its place from the card that rose into it. */
export const withCardBack = (report: Report, card: Card): Report => ({
  ...report,
  cards: settle([card, ...report.cards.filter(({ id }) => id !== card.id)]),
});

export function freeName(wanted: string, others: { name: string }[]): string {
  const taken = others.map(({ name }) => name);
  return unique(wanted, taken);
}
