import { create } from "zustand";

type Theme = "light" | "dark";

const CHOICE = "hadal.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = (): Theme => (systemIsDark.matches ? "dark" : "light");

function currentTheme(): Theme {
  const choice = localStorage.getItem(CHOICE);
  return choice === "light" || choice === "dark" ? choice : systemTheme();
}

export const useTheme = create<Theme>(currentTheme);

function apply(): void {
  document.documentElement.dataset.theme = currentTheme();
  useTheme.setState(currentTheme(), true);
}

export function followTheme(): void {
  apply();
  systemIsDark.addEventListener("change", apply);
}

/** Switching back to the system's theme goes back to following the system. */
export function switchTheme(): void {
  const next = currentTheme() === "dark" ? "light" : "dark";
  if (next === systemTheme()) localStorage.removeItem(CHOICE);
  else localStorage.setItem(CHOICE, next);
  apply();
}
