// Names as the engine compares them: letter case does not tell two apart.

export const sameName = (a: string, b: string): boolean => a.trim().toLowerCase() === b.trim().toLowerCase();

export const isTaken = (name: string, taken: string[]): boolean => taken.some((other) => sameName(other, name));

export const without = (names: string[], name: string): string[] => names.filter((other) => !sameName(other, name));

export function unique(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let number = 2; isTaken(name, taken); number++) name = `${wanted} ${number}`;
  return name;
}
