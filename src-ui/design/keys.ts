const isMac = navigator.userAgent.includes("Mac");

/** A shortcut as this platform writes it. */
export const shortcut = (key: string): string => (isMac ? `⌘${key}` : `Ctrl ${key}`);

export const hasModifier = (event: { metaKey: boolean; ctrlKey: boolean }): boolean =>
  isMac ? event.metaKey : event.ctrlKey;
