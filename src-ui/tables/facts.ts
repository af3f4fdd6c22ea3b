import type { ColumnPolicy, Part, Sign } from "../backend/generated";
import { plural } from "../design/quantities";

export const SIGNS: Record<Sign, string> = {
  positive: "above zero",
  nonnegative: "zero or above",
  negative: "below zero",
  nonpositive: "zero or below",
};

function partName(part: Part): string {
  const length = /^prefix\((\d+)\)$/.exec(part)?.[1];
  return length === undefined ? part : `first ${plural(Number(length), "character")}`;
}

/** What a policy declares of a column, other than its type and sensitivity. */
export function factsOf(column: Partial<ColumnPolicy>): string[] {
  const { references, range, values, sign, accuracy, unique, required, delimiter, composite } = column;
  const { width, repeats, distinct, paillier, elgamal, compared } = column;
  return [
    references && `→ ${references}`,
    range && `${range[0]} to ${range[1]}`,
    values && (values.length > 4 ? `one of ${values.length} values` : `one of ${values.join(", ")}`),
    sign && SIGNS[sign],
    accuracy !== undefined && `rounded to ${plural(accuracy, "decimal place")}`,
    unique && "unique",
    required && "required",
    delimiter && `words separated by ${delimiter === " " ? "spaces" : JSON.stringify(delimiter)}`,
    composite?.length && `parts: ${composite.map(partName).join(", ")}`,
    width && `at most ${plural(width, "byte")}`,
    repeats && `each value in at most ${plural(repeats, "row")}`,
    distinct && `at most ${plural(distinct, "different value")}`,
    paillier && "also under Paillier",
    elgamal && "also under ElGamal",
    compared?.length && `compared with ${compared.join(", ")}`,
  ].filter((fact) => typeof fact === "string");
}
