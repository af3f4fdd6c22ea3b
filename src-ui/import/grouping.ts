// Which files make which tables: combining, splitting, and a table for each sheet.
import type { ReadOptions } from "../backend/generated";
import { isSame } from "../backend/isSame";
import { currentFile, draftOf, type Draft } from "./draft";

/** Files are read as one with one set of options, so these have to agree. */
const layout = ({ sheet, delimiter, encoding, skip, header }: ReadOptions) => [
  sheet,
  delimiter,
  encoding,
  skip,
  header,
];

const columnNames = (draft: Draft) =>
  currentFile(draft)
    ?.policy.columns.map(({ name }) => name.toLowerCase())
    .sort();

/** The drafts that could be one table with this one, itself among them. */
export function alike(drafts: Draft[], draft: Draft): Draft[] {
  if (!currentFile(draft)) return [draft];
  const shape = (one: Draft) => [columnNames(one), layout(one.options)];
  return drafts.filter((other) => isSame(shape(other), shape(draft)));
}

export function combined(drafts: Draft[], draft: Draft): Draft[] {
  const group = alike(drafts, draft);
  const agreed = Object.entries(draft.options).filter(([name, value]) =>
    group.every(({ options }) => options[name as keyof ReadOptions] === value),
  );
  // The same path may have been chosen twice.
  const parts = new Map(group.flatMap(({ parts }) => parts).map((part) => [JSON.stringify(part.source), part]));
  const whole = { ...draft, parts: [...parts.values()], options: Object.fromEntries(agreed), folder: null };
  return drafts.flatMap((other) =>
    other === draft ? { ...whole, isReading: true } : group.includes(other) ? [] : other,
  );
}

export function split(drafts: Draft[], draft: Draft): Draft[] {
  const { parts, options } = draft;
  return drafts.flatMap((other) => (other === draft ? parts.map((part) => draftOf([part], { options })) : other));
}

/** The sheets of a draft's workbook that no draft reads. */
export function unusedSheets(drafts: Draft[], draft: Draft): string[] {
  const used = drafts
    .filter(({ parts }) => isSame(parts, draft.parts))
    .map(({ options, file }) => options.sheet ?? file?.sheet);
  return draft.file?.sheets.filter((sheet) => !used.includes(sheet)) ?? [];
}

/** The draft's own sheet is read again with the others, so that references between them are found. */
export function withEverySheet(drafts: Draft[], draft: Draft): Draft[] {
  const sheet = draft.options.sheet ?? draft.file?.sheet ?? undefined;
  const added = unusedSheets(drafts, draft).map((sheet) => draftOf(draft.parts, { options: { sheet } }));
  const own = { ...draft, options: { ...draft.options, sheet }, isReading: true };
  return drafts.flatMap((other) => (other === draft ? [own, ...added] : other));
}
