/** Far above any card, agreement or share file, so that a data file chosen by mistake is not read into memory. */
const MOST_BYTES = 64_000_000;

export async function textOf(file: File, what: string): Promise<string> {
  if (file.size > MOST_BYTES) throw new Error(`${file.name} is too large to be ${what}.`);
  return file.text();
}
