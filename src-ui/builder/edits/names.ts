import { unique } from "../../backend/names";

/** A name that was given by default follows its settings. One that the analyst wrote stays. */
export function followed(name: string, oldDefault: string, newDefault: string, taken: string[]): string {
  const isDefault = name === oldDefault || name.replace(/ \d+$/, "") === oldDefault;
  return isDefault && oldDefault !== newDefault ? unique(newDefault, taken) : name;
}
