import { createContext, useContext } from "react";

/** What every step of a question shares. */
export type Setting = {
  timeZone: string | null;
  /** Those that have values. */
  parameters: Record<string, string>;
  /** False while the outlines are those of an earlier edit. */
  isCurrent: boolean;
  /** The saved query that is being edited, which cannot be its own source. */
  saved: string | null;
};

export const SettingContext = createContext<Setting>({ timeZone: null, parameters: {}, isCurrent: false, saved: null });

export const useSetting = (): Setting => useContext(SettingContext);
