// What somebody's own tables call the columns of an agreed table, or of a network's program.
import { sameName } from "../backend/names";

/** From an agreed column to a table's own. One that is left out has the same name in both. */
export type Mapping = Record<string, string>;

export type TableShape = { name: string; columns: string[] };

export const shapeOf = (name: string, columns: { name: string }[]): TableShape => ({
  name,
  columns: columns.map((own) => own.name),
});

export const tableNamed = (tables: TableShape[] | undefined, name: string): TableShape | undefined =>
  tables?.find((own) => sameName(own.name, name));

export const mappedTo = (mapping: Mapping, column: string): string | undefined =>
  Object.entries(mapping).find(([name]) => sameName(name, column))?.[1];

export const columnIn = ({ columns }: TableShape, mapping: Mapping, column: string): string | undefined =>
  columns.find((own) => sameName(own, mappedTo(mapping, column) ?? column));

export function withMapped(mapping: Mapping, column: string, own: string): Mapping {
  const others = Object.entries(mapping).filter(([name]) => !sameName(name, column));
  return Object.fromEntries(own ? [...others, [column, own]] : others);
}

/** The engine refuses a mapping of a column that its program does not have. */
export function mappingOf(mapping: Mapping, columns: [name: string, meaning: string][]): Mapping {
  return Object.fromEntries(Object.entries(mapping).filter(([name]) => columns.some(([own]) => sameName(own, name))));
}
