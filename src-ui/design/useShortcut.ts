import { useEffect, useEffectEvent } from "react";
import { hasModifier } from "./keys";

export const isDialogOpen = (): boolean => document.querySelector("[role=dialog]") !== null;

/** Ctrl or ⌘ with a key, wherever the focus is, unless a dialog is in front. */
export function useShortcut(key: string, action: () => void): void {
  const act = useEffectEvent(action);
  useEffect(() => {
    const listener = (event: KeyboardEvent) => {
      // Caps Lock changes the letter.
      const isKey = event.key.toLowerCase() === key.toLowerCase();
      if (!isKey || !hasModifier(event) || event.altKey || event.shiftKey || isDialogOpen()) return;
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat) act();
    };
    // Capturing, to come before Monaco's own bindings.
    addEventListener("keydown", listener, true);
    return () => removeEventListener("keydown", listener, true);
  }, [key]);
}
