export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const listed = (names: string[]): string => new Intl.ListFormat("en-GB").format(names);
