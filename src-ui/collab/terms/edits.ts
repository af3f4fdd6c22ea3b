// Changes to terms. Each leaves nothing that names what it took out.
import type {
  AgreedColumn,
  AgreedParameter,
  AgreedTable,
  AgreementTerms,
  CollaborationMethod,
  Contribution,
  Member,
} from "../../backend/generated";
import { sameName, without } from "../../backend/names";
import { PARTIES } from "../../sites/protections";
import { mappedTo, withMapped } from "../mapping";

const USUAL_WIDTH = 64;

export const namesOf = (members: Member[]): string[] => members.map(({ name }) => name);

export function withMethod(terms: AgreementTerms, on: CollaborationMethod): AgreementTerms {
  return { ...terms, on, parties: on === "shares" ? namesOf(terms.members).slice(0, PARTIES) : [] };
}

/** What a column may refer to: a table's key of one column, as `table.column`. */
export const keysOf = (tables: AgreedTable[]): string[] =>
  tables.flatMap(({ name, key }) => (key.length === 1 ? `${name}.${key[0]}` : []));

export function withTables(terms: AgreementTerms, tables: AgreedTable[]): AgreementTerms {
  const keys = keysOf(tables);
  const mended = (column: AgreedColumn) =>
    keys.some((key) => sameName(key, column.references ?? "")) ? column : { ...column, references: null };
  return { ...terms, tables: tables.map((table) => ({ ...table, columns: table.columns.map(mended) })) };
}

/** What referred to the table follows it, and each member goes on contributing the table that it did. */
export function withTableName(tables: AgreedTable[], from: string, to: string): AgreedTable[] {
  const followed = (column: AgreedColumn) => {
    const [table = "", ...key] = column.references?.split(".") ?? [];
    return sameName(table, from) ? { ...column, references: [to, ...key].join(".") } : column;
  };
  const pinned = (own: Contribution) => {
    const source = own.table ?? from;
    return { ...own, table: sameName(source, to) ? null : source };
  };
  return tables.map((table) => ({
    ...table,
    ...(sameName(table.name, from) && { name: to, contributions: table.contributions.map(pinned) }),
    columns: table.columns.map(followed),
  }));
}

export const hasWidth = (type: string): boolean => type === "text" || type === "binary";

/** A parameter, or the start of a column, with only the limit that its type needs. */
export function unlimited(name: string, type: string): AgreedParameter {
  return { name, type, width: hasWidth(type) ? USUAL_WIDTH : null, range: null, values: null };
}

export function withNewColumn(table: AgreedTable, name: string, type: string): AgreedTable {
  const facts = { required: false, references: null, repeats: null, distinct: null };
  return { ...table, columns: [...table.columns, { ...unlimited(name, type), ...facts, sensitivity: "high" }] };
}

export function withKey(table: AgreedTable, key: string[]): AgreedTable {
  return { ...table, key, key_across_members: table.key_across_members && key.length > 0 };
}

export function withoutColumn(table: AgreedTable, name: string): AgreedTable {
  const isOther = (other: string) => !sameName(other, name);
  return {
    // The rest of a key is not a key.
    ...withKey(table, table.key.every(isOther) ? table.key : []),
    person: table.person !== null && isOther(table.person) ? table.person : null,
    columns: table.columns.filter((column) => isOther(column.name)),
    contributions: table.contributions.map((own) => withSource(own, name, "")),
  };
}

/** Those that were offered, each as the table now has it, and then any that it has gained. */
export function withLeftOut<T extends { name: string }>(kept: T[], offered: T[]): T[] {
  const find = (all: T[], { name }: T) => all.find((other) => sameName(other.name, name));
  return [...offered.map((own) => find(kept, own) ?? own), ...kept.filter((own) => !find(offered, own))];
}

export const sourceOf = ({ columns }: Contribution, column: string): string => mappedTo(columns, column) ?? "";

/** Says what the member's own table calls a column. Empty text is the same name. */
export function withSource(contribution: Contribution, column: string, source: string): Contribution {
  return { ...contribution, columns: withMapped(contribution.columns, column, source) };
}

/** Its tables become contributions to those of the same name. Their columns stay as the terms have them. */
export function withMember(terms: AgreementTerms, member: Member, offered: AgreedTable[]): AgreementTerms {
  const tables = withLeftOut(offered, terms.tables).map((offer) => {
    const table = terms.tables.find(({ name }) => sameName(name, offer.name));
    return !table || table === offer
      ? offer
      : { ...table, contributions: [...table.contributions, ...offer.contributions] };
  });
  return withTables({ ...terms, members: [...terms.members, member] }, tables);
}

export function withoutMember(terms: AgreementTerms, name: string): AgreementTerms {
  const tables = terms.tables
    .map((table) => ({ ...table, contributions: table.contributions.filter(({ member }) => !sameName(member, name)) }))
    .filter(({ contributions }) => contributions.length > 0);
  return {
    ...withTables(terms, tables),
    members: terms.members.filter((member) => !sameName(member.name, name)),
    parties: without(terms.parties, name),
    queries: terms.queries.map((query) => ({ ...query, recipients: without(query.recipients, name) })),
  };
}
