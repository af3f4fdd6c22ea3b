/** What the engine explains and runs, whichever view wrote it. */
export type Query = { sql: string; parameters: Record<string, string> };

/** In the builder, as in a report, empty text is no value. */
export function withValues(parameters: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(parameters).filter(([, value]) => value !== ""));
}

/** Leaves out values that belong to other text in the tab, so that they stay out of the history. */
export function withOnly(names: string[], { sql, parameters }: Query): Query {
  return { sql, parameters: Object.fromEntries(Object.entries(parameters).filter(([name]) => names.includes(name))) };
}
