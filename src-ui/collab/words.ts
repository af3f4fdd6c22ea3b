import { Handshake } from "lucide-react";
import type { CollaborationState, Period } from "../backend/generated";

export const COLLABORATION_ICON = Handshake;

export const STATES: Record<CollaborationState, { label: string; tone: "good" | "warning" | "" }> = {
  proposed: { label: "proposed", tone: "" },
  active: { label: "in force", tone: "good" },
  stopped: { label: "stopped", tone: "warning" },
  withdrawn: { label: "withdrawn", tone: "" },
};

export const PERIODS: Record<Period, string> = {
  never: "never",
  yearly: "once a year",
  quarterly: "once a quarter",
  monthly: "once a month",
  weekly: "once a week",
  daily: "once a day",
  anytime: "at any time",
};
