import { create } from "zustand";

/** The sites that the latest disclosure named, for the status line. */
export const useSitesInView = create<{ names: string[] }>(() => ({ names: [] }));
