/** Offered by completion, and quoted where a table or column has one as its name. */
export const KEYWORDS: string[] = `ALL AND AS ASC BETWEEN BY CASE CAST CROSS DESC DISTINCT ELSE END EXCEPT EXISTS FALSE
  FILTER FROM FULL GROUP HAVING ILIKE IN INNER INTERSECT INTERVAL IS JOIN LEFT LIKE LIMIT NOT NULL OFFSET ON OR ORDER
  OUTER OVER PARTITION RIGHT SELECT TABLE THEN TRUE UNION USER USING VALUES WHEN WHERE WITH`.split(/\s+/);

/** The pattern of a name, quoted or not. */
export const NAME = String.raw`"(?:[^"]|"")*"|[\p{L}_][\p{L}\p{N}_]*`;

export const isKeyword = (word: string): boolean => KEYWORDS.includes(word.toUpperCase());

/** A name as SQL must spell it. Letter case never needs quotes. */
export function quoted(name: string): string {
  return /^[a-z_]\w*$/i.test(name) && !isKeyword(name) ? name : `"${name.replaceAll('"', '""')}"`;
}

export function unquoted(identifier: string): string {
  return identifier.startsWith('"') ? identifier.slice(1, -1).replaceAll('""', '"') : identifier;
}
