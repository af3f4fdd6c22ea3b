/** The engine's sentences also serve the command line, and name its flags and commands in brackets. */
export const withoutFlags = (sentence: string): string => sentence.replace(/ \((--[a-z]|`hadal )[^()]*\)/g, "");
