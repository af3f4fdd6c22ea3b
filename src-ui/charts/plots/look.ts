// A plot may be drawn away from the page, for paper or a file, so it cannot take its colours from the style sheet.
import { useSyncExternalStore } from "react";

export type Look = {
  surface: string;
  text: string;
  muted: string;
  line: string;
  axis: string;
  /** After Okabe and Ito, whose colours stay apart under each kind of colour-blindness. */
  series: string[];
  /** From the least value to the greatest. It differs in lightness, not only in hue. */
  ramp: string[];
};

export const LIGHT: Look = {
  surface: "#ffffff",
  text: "#1b1f27",
  muted: "#5b6372",
  line: "#e4e6eb",
  axis: "#b4bac6",
  series: ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#8a919e"],
  ramp: ["#e6f0f8", "#7db6dc", "#0072b2", "#08345c"],
};

const DARK: Look = {
  surface: "#15171c",
  text: "#e4e7ec",
  muted: "#9aa3b2",
  line: "#272b33",
  axis: "#4a515e",
  series: ["#2f8fd6", "#e69f00", "#1fb589", "#d98bb6", "#9ad3f5", "#d9601a", "#efe58a", "#7d8594"],
  ramp: ["#1a2a3d", "#1c5f94", "#56b4e9", "#dff1fc"],
};

export const SYSTEM_FONT = "system-ui, -apple-system, Segoe UI, Helvetica, Arial, sans-serif";

function onThemeChange(notify: () => void): () => void {
  const observer = new MutationObserver(notify);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  return () => observer.disconnect();
}

export function useLook(): Look {
  return useSyncExternalStore(onThemeChange, () => (document.documentElement.dataset.theme === "dark" ? DARK : LIGHT));
}
