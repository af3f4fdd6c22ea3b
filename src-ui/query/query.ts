/** What the engine explains and runs, whichever view wrote it. */
export type Query = { sql: string; parameters: Record<string, string> };

/** An empty input means that the parameter has no value yet. */
export function queryOf(sql: string, inputs: Record<string, string>): Query {
  return { sql, parameters: Object.fromEntries(Object.entries(inputs).filter(([, value]) => value !== "")) };
}

/** Leaves out values that belong to other text in the tab, so that they stay out of the history. */
export function withOnly(names: string[], { sql, parameters }: Query): Query {
  return { sql, parameters: Object.fromEntries(Object.entries(parameters).filter(([name]) => names.includes(name))) };
}
