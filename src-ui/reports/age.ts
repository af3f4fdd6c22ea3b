import { useEffect, useState } from "react";
import { plural } from "../design/quantities";

const MINUTE = 60_000;

function ageText(ms: number): string {
  const minutes = Math.floor(ms / MINUTE);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60
    ? `${plural(Math.floor(minutes / 60), "hour")} ago`
    : `${plural(Math.floor(minutes / 1440), "day")} ago`;
}

export function useAge(at: number): string {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), MINUTE / 2);
    return () => clearInterval(timer);
  }, []);
  return ageText(now - at);
}
