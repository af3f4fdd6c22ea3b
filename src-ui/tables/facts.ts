import type { ColumnPolicy } from "../backend/generated";

/** What a policy declares of a column, other than its type and sensitivity. */
export function factsOf({ references, range, values }: ColumnPolicy): string[] {
  return [
    references && `→ ${references}`,
    range && `${range[0]} to ${range[1]}`,
    values && (values.length > 4 ? `one of ${values.length} values` : `one of ${values.join(", ")}`),
  ].filter((fact) => fact !== null);
}
