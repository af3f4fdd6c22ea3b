import { useEffect, useEffectEvent } from "react";
import { hasModifier } from "./keys";

export const isDialogOpen = (): boolean => document.querySelector("[role=dialog]") !== null;

/** Whether the focus is in a field of text, which has an undo of its own. */
export const isTyping = (): boolean =>
  document.activeElement?.matches("input:not([type=checkbox], [cmdk-input]), textarea, .monaco-editor *") ?? false;

type Options = { shift?: boolean; unlessTyping?: boolean };

/** Ctrl or ⌘ with a key, wherever the focus is, unless a dialog is in front. */
export function useShortcut(key: string, action: () => void, { shift = false, unlessTyping }: Options = {}): void {
  const act = useEffectEvent(action);
  useEffect(() => {
    const listener = (event: KeyboardEvent) => {
      // Caps Lock changes the letter.
      const isKey = event.key.toLowerCase() === key.toLowerCase();
      if (!isKey || !hasModifier(event) || event.altKey || event.shiftKey !== shift || isDialogOpen()) return;
      if (unlessTyping && isTyping()) return;
      event.preventDefault();
      event.stopPropagation();
      if (!event.repeat) act();
    };
    // Capturing, to come before Monaco's own bindings.
    addEventListener("keydown", listener, true);
    return () => removeEventListener("keydown", listener, true);
  }, [key, shift, unlessTyping]);
}
