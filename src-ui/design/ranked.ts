/** Those whose label contains the search. One that is just that comes first, so that Enter chooses it. */
export function ranked<T extends { label: string }>(items: T[], search: string): T[] {
  const wanted = search.trim().toLowerCase();
  const isExact = ({ label }: T) => Number(wanted !== "" && label.toLowerCase() === wanted);
  return items.filter(({ label }) => label.toLowerCase().includes(wanted)).sort((a, b) => isExact(b) - isExact(a));
}
