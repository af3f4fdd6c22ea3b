import { call } from "../backend/call";
import type { Query } from "./query";

/** What the builder would warn of in this SQL's result. SQL that steps cannot express has no warnings. */
export function warningsOf({ sql, parameters }: Query): Promise<string[]> {
  return call("stepsOf", { sql })
    .then((question) => call("outline", { question, parameters }))
    .then(
      ({ warnings }) => warnings,
      () => [],
    );
}
