import type { ColumnPolicy, SecureType, Suggestion } from "../../backend/generated";
import { factsOf } from "../../tables/facts";
import { partSuits, suits } from "./secure";

export type Offer = { label: string; edit: Partial<ColumnPolicy> };

/** The suggested facts that suit the column's present type, where the analyst has declared nothing of the kind. */
export function offersFor(column: ColumnPolicy, suggestion: Suggestion | undefined): Offer[] {
  if (!suggestion) return [];
  const composite = suggestion.secure.composite?.filter((part) => partSuits(part, column.type));
  const secure = { ...suggestion.secure, composite };
  const edits: Offer["edit"][] = (Object.keys(secure) as (keyof SecureType)[])
    .filter((fact) => suits(fact, column.type) && column[fact] === undefined)
    .map((fact) => ({ [fact]: secure[fact] }));
  if (column.values === null) edits.push({ values: suggestion.values });
  return edits.flatMap((edit) => factsOf(edit).map((label) => ({ label, edit })));
}
