import { call } from "../../backend/call";
import type { SavedQuery } from "../../backend/generated";
import { valueOf, type Named } from "./missing";

/** The parameters that a saved query names, with the values that it opens with. */
export async function namedBy({ query, parameters }: SavedQuery): Promise<Named[]> {
  if (query.kind === "unreadable") return [];
  const explanation =
    query.kind === "sql"
      ? await call("explain", { sql: query.sql, parameters })
      : (await call("outline", { question: query.question, parameters })).explanation;
  return explanation.parameters.map((name) => ({ name, value: valueOf(parameters, name) ?? "" }));
}
