// Changes to an agreement's queries.
import type { AgreedQuery, AgreementTerms, OutputRule } from "../../backend/generated";
import { sameName } from "../../backend/names";
import { namesOf, unlimited } from "./edits";

/** Text, quoted names, comments and casts are matched only to be passed over. */
const PARAMETER = /'[^']*'?|"[^"]*"?|--.*|\/\*[^]*?(?:\*\/|$)|::|[$:]([\p{L}_][\p{L}\p{N}_]*)/gu;

export function newQuery({ queries, members, rule }: AgreementTerms): AgreedQuery {
  let number = queries.length + 1;
  while (queries.some(({ name }) => sameName(name, `question ${number}`))) number++;
  return {
    name: `question ${number}`,
    sql: "",
    recipients: namesOf(members),
    rule,
    parameters: [],
    bounds: {},
    join_rows: null,
  };
}

/** Its parameters are those that the SQL names. One that it had keeps its type and its limits. */
export function withSql(query: AgreedQuery, sql: string): AgreedQuery {
  const names = new Set([...sql.matchAll(PARAMETER)].flatMap(([, name]) => name ?? []));
  const parameters = [...names].map(
    (name) => query.parameters.find((own) => own.name === name) ?? unlimited(name, "text"),
  );
  return { ...query, sql, parameters };
}

/** A private answer cannot say that a bound was too low, so it has none. */
export function withRule(query: AgreedQuery, rule: OutputRule): AgreedQuery {
  return rule.kind === "private" ? { ...query, rule, bounds: {}, join_rows: null } : { ...query, rule };
}

export function withParameterType(query: AgreedQuery, name: string, type: string): AgreedQuery {
  const fresh = unlimited(name, type);
  return { ...query, parameters: query.parameters.map((own) => (own.name === name ? fresh : own)) };
}
