/** SQL does not tell names apart by their letter case. */
export const isTaken = (name: string, taken: string[]): boolean =>
  taken.some((other) => other.toLowerCase() === name.toLowerCase());

export function unique(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let number = 2; isTaken(name, taken); number++) name = `${wanted} ${number}`;
  return name;
}

/** A name that was given by default follows its settings. One that the analyst wrote stays. */
export function followed(name: string, oldDefault: string, newDefault: string, taken: string[]): string {
  const isDefault = name === oldDefault || name.replace(/ \d+$/, "") === oldDefault;
  return isDefault && oldDefault !== newDefault ? unique(newDefault, taken) : name;
}
