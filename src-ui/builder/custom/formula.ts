// Column ids in the text of a formula.
import { isKeyword, NAME, quoted, unquoted } from "../../editor/identifiers";

/** Text, comments, parameters and numbers are matched only so that nothing in them passes for a name. */
const PASSED_OVER = String.raw`'(?:[^']|'')*'?|--.*|/\*[^]*?\*/|[$:\d]\w*`;
const WORDS = new RegExp(String.raw`${PASSED_OVER}|((?:${NAME})(?:\.(?:${NAME}))*)(\s*\()?`, "gu");

export const spelled = (id: string): string => (/^([^.]+)\.(.+)$/.exec(id)?.slice(1) ?? [id]).map(quoted).join(".");

export function withIds(formula: string, rename: (id: string) => string): string {
  return formula.replace(WORDS, (word, path: string | undefined, call: string | undefined) => {
    if (!path || call || isKeyword(path)) return word;
    const id = path.match(new RegExp(NAME, "gu"))!.map(unquoted).join(".");
    return rename(id) === id ? word : spelled(rename(id));
  });
}

/** Where the id that is being typed begins. It may have an open quote, or a join's name before it. */
export function startOfId(line: string): number {
  const isQuoted = line.split('"').length % 2 === 0;
  const part = isQuoted ? '"[^"]*' : String.raw`[\p{L}\p{N}_]*`;
  return new RegExp(String.raw`(?:(?:${NAME})\.)?${part}$`, "u").exec(line)!.index;
}
