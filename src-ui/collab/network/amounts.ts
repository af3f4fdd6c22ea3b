// A network's amounts, which run from a hundredth of a person to trillions.

const formatter = (options: Intl.NumberFormatOptions) => new Intl.NumberFormat("en-US", options);

const FULL = formatter({ maximumFractionDigits: 6 });
const SHORT = formatter({ notation: "compact", maximumSignificantDigits: 3 });
const SPOKEN = formatter({ notation: "compact", compactDisplay: "long", maximumSignificantDigits: 15 });

export const fullAmount = (amount: number): string => FULL.format(amount);

/** Rounded, for a drawing: 33.6B. */
export const shortAmount = (amount: number): string => SHORT.format(amount);

/** For an amount whose zeros are hard to count: 100 billion. */
export const spokenAmount = (amount: number): string | null => (amount >= 1e6 ? SPOKEN.format(amount) : null);
