import { Eye, LockKeyhole, ShieldHalf, type LucideIcon } from "lucide-react";
import type { Sensitivity } from "../backend/generated";

type Level = { rank: number; label: string; icon: LucideIcon; promise: string };

/** The one icon and wording of each sensitivity. Its one colour is in sensitivity.css. */
export const LEVELS: Record<Sensitivity, Level> = {
  high: { rank: 2, label: "High", icon: LockKeyhole, promise: "As stored, hides values, equality and order." },
  low: { rank: 1, label: "Low", icon: ShieldHalf, promise: "Hides the values. The site may learn equality or order." },
  none: { rank: 0, label: "None", icon: Eye, promise: "May be stored in the clear." },
};

export const SENSITIVITIES: Sensitivity[] = ["high", "low", "none"];

export const highestOf = (columns: { sensitivity: Sensitivity }[]): Sensitivity =>
  SENSITIVITIES.find((level) => columns.some(({ sensitivity }) => sensitivity === level)) ?? "none";

export const isLower = (a: Sensitivity, b: Sensitivity): boolean => LEVELS[a].rank < LEVELS[b].rank;
