// Which tables and columns each member supplies.
import type { NetworkTerms, VertexProgram, VertexSource } from "../../../backend/generated";
import { sameName } from "../../../backend/names";
import type { ReadCard } from "../../cards/read";
import { columnIn, shapeOf, tableNamed, type TableShape } from "../../mapping";

/** A member's tables, where its card or its workspace is at hand. */
export type TablesOf = (member: string) => TableShape[] | undefined;

/** By the names that they have in the member's own workspace. */
export const offeredBy = ({ tables }: ReadCard): TableShape[] =>
  tables.map(({ name, columns, contributions }) => shapeOf(contributions[0]?.table ?? name, columns));

export const sourceOf = ({ sources }: NetworkTerms, member: string): VertexSource =>
  sources.find((own) => sameName(own.member, member)) ?? { member, vertex: "", edges: "", columns: {} };

export function withSource(network: NetworkTerms, source: VertexSource): NetworkTerms {
  const at = network.sources.findIndex(({ member }) => sameName(member, source.member));
  return { ...network, sources: at < 0 ? [...network.sources, source] : network.sources.with(at, source) };
}

/** A member that is known not to have the model's table keeps its own. */
export function withSourceForAll(network: NetworkTerms, model: VertexSource, tablesOf: TablesOf): NetworkTerms {
  const alike = (own: VertexSource) => {
    const tables = tablesOf(own.member);
    const table = (part: "vertex" | "edges") => (!tables || tableNamed(tables, model[part]) ? model : own)[part];
    return { member: own.member, vertex: table("vertex"), edges: table("edges"), columns: model.columns };
  };
  return { ...network, sources: network.sources.map(alike) };
}

/** The first table or column that a source still needs, in words. With `tables` unknown, only a table's name can lack. */
export function lackOf(source: VertexSource, program: VertexProgram, tables: TableShape[] | undefined): string | null {
  const parts = [
    ["figures", source.vertex, program.figures],
    ["edges", source.edges, program.edge],
  ] as const;
  for (const [what, name, columns] of parts) {
    const table = tableNamed(tables, name);
    if (name === "" || (tables && !table)) return `Needs a table of ${what}`;
    const lacking = table && columns.find(([column]) => !columnIn(table, source.columns, column));
    if (lacking) return `Needs a column for ${lacking[0]}`;
  }
  return null;
}

/** For a member that joins: another's, if that fits. Nothing is guessed, since debtors could pass for creditors. */
export function newSource(
  { sources }: NetworkTerms,
  member: string,
  program: VertexProgram | undefined,
  tables: TableShape[] | undefined,
): VertexSource {
  const fitting = program && tables && sources.find((own) => lackOf(own, program, tables) === null);
  return { vertex: "", edges: "", columns: {}, ...fitting, member };
}
