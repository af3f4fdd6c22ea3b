// Which facts suit which types, and a composite value's parts as they are edited.
import type { ColumnType, Part, SecureType } from "../../backend/generated";

export const DATE_PARTS: Part[] = ["year", "month", "day"];

export const isDated = (type: ColumnType): boolean => type === "date" || type.startsWith("timestamp");

export function suits(fact: keyof SecureType, type: ColumnType): boolean {
  switch (fact) {
    case "sign":
      return type === "integer" || type === "float" || type.startsWith("decimal");
    case "paillier":
    case "elgamal":
      return type === "integer" || type.startsWith("decimal");
    case "compared":
      return type === "integer" || type.startsWith("decimal") || isDated(type);
    case "accuracy":
      return type === "float";
    case "delimiter":
      return type === "text";
    case "composite":
      return type === "text" || isDated(type);
    case "width":
      return type === "text" || type === "binary";
    case "repeats":
    case "distinct":
    case "unique":
    case "required":
      return true;
  }
}

export const partSuits = (part: Part, type: ColumnType): boolean =>
  DATE_PARTS.includes(part) ? isDated(type) : type === "text";

/** The engine leaves out an empty list, and policies are compared as they are spelled. */
const orNone = (parts: Part[]) => (parts.length > 0 ? parts : undefined);

export function withDatePart(parts: Part[], part: Part, isOn: boolean): Part[] | undefined {
  const dated = DATE_PARTS.filter((other) => (other === part ? isOn : parts.includes(other)));
  return orNone([...dated, ...parts.filter((other) => !DATE_PARTS.includes(other))]);
}

export const prefixLengths = (parts: Part[]): string => parts.flatMap((part) => /\d+/.exec(part) ?? []).join(", ");

/** `lengths` is as typed, such as "3, 6". A length that no prefix can have is left out. */
export function withPrefixes(parts: Part[], lengths: string): Part[] | undefined {
  const valid = (lengths.match(/\d+/g) ?? []).map(Number).filter((length) => length >= 1 && length <= 255);
  const prefixes = [...new Set(valid)].map((length) => `prefix(${length})`);
  return orNone([...parts.filter((part) => DATE_PARTS.includes(part)), ...prefixes]);
}
