// JavaScript's Date has only milliseconds, and fewer years than Arrow, so this works on the integers.

const DAYS_IN_400_YEARS = 146_097;

const pad = (n: number | bigint, width: number) => String(n).padStart(width, "0");

/** ISO 8601, from days since 1970. */
export function dateText(days: number): string {
  // The calendar repeats every 400 years, so Date is only asked about the first such span.
  const spans = Math.floor(days / DAYS_IN_400_YEARS);
  const date = new Date((days - spans * DAYS_IN_400_YEARS) * 86_400_000);
  const year = date.getUTCFullYear() + 400 * spans;
  const sign = year < 0 ? "-" : year > 9999 ? "+" : "";
  return `${sign}${pad(Math.abs(year), 4)}${date.toISOString().slice(4, 10)}`;
}

/** `digits` is the unit's decimal places: 0 for seconds, 9 for nanoseconds. */
export function timeText(ticks: bigint, digits: number): string {
  const perSecond = 10n ** BigInt(digits);
  const seconds = ticks / perSecond;
  const clock = [seconds / 3600n, (seconds / 60n) % 60n, seconds % 60n].map((part) => pad(part, 2)).join(":");
  const fraction = ticks % perSecond;
  return fraction === 0n ? clock : `${clock}.${pad(fraction, digits).replace(/(000)+$/, "")}`;
}

export function timestampText(ticks: bigint, digits: number): string {
  const perDay = 86_400n * 10n ** BigInt(digits);
  const sinceMidnight = ((ticks % perDay) + perDay) % perDay;
  return `${dateText(Number((ticks - sinceMidnight) / perDay))} ${timeText(sinceMidnight, digits)}`;
}
