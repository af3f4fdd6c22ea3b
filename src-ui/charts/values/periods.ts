// The engine has already put times in the right zone, so these read the clock as it is written.
import type { Unit } from "../../backend/generated";

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const CLOCK = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d{1,3})?)?))?/;

/** Milliseconds since 1970, as if the clock were UTC's. NaN if it is no time. */
export function clockTime(text: string): number {
  const [, date, time = "00:00"] = CLOCK.exec(text) ?? [];
  return date ? Date.parse(`${date}T${time}Z`) : NaN;
}

export function periodText(start: string, unit: Unit): string {
  const time = new Date(clockTime(start));
  if (Number.isNaN(time.getTime())) return start;
  const year = time.getUTCFullYear();
  const month = `${MONTHS[time.getUTCMonth()]} ${year}`;
  const day = `${time.getUTCDate()} ${month}`;
  return {
    year: String(year),
    quarter: `Q${Math.floor(time.getUTCMonth() / 3) + 1} ${year}`,
    month,
    week: `Week of ${day}`,
    day,
    hour: `${day}, ${time.toISOString().slice(11, 16)}`,
  }[unit];
}

const LENGTHS: Record<Unit, { months?: number; hours?: number }> = {
  year: { months: 12 },
  quarter: { months: 3 },
  month: { months: 1 },
  week: { hours: 168 },
  day: { hours: 24 },
  hour: { hours: 1 },
};

function next(start: number, unit: Unit): number {
  const { months = 0, hours = 0 } = LENGTHS[unit];
  const time = new Date(start);
  return time.setUTCMonth(time.getUTCMonth() + months) + hours * 3_600_000;
}

const MOST_GAPS = 2_000;

/** Puts in the periods that have no row, so that a gap in time is a gap on the axis. Only where they rise. */
export function withGaps(starts: (string | null)[], unit: Unit): (string | null)[] {
  const filled: (string | null)[] = [];
  let last = -Infinity;
  for (const start of starts) {
    if (start !== null) {
      const time = clockTime(start);
      if (!(time >= last)) return starts;
      for (let gap = next(last, unit); gap < time; gap = next(gap, unit)) {
        if (filled.push(new Date(gap).toISOString()) > starts.length + MOST_GAPS) return starts;
      }
      last = time;
    }
    filled.push(start);
  }
  return filled;
}
