/** Arrow holds a decimal as an integer in two's complement, in little-endian 32-bit words. */
export function signedInteger(words: Uint32Array): bigint {
  const unsigned = words.reduceRight((sum, word) => (sum << 32n) | BigInt(word), 0n);
  return BigInt.asIntN(32 * words.length, unsigned);
}

export function decimalText(unscaled: bigint, scale: number): string {
  if (scale <= 0) return String(unscaled * 10n ** BigInt(-scale));
  const digits = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, "0");
  return `${unscaled < 0n ? "-" : ""}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

export function float64Text(value: number): string {
  return Object.is(value, -0) ? "-0" : String(value);
}

/** The fewest digits that read back as the same 32 bits: 0.1, not 0.10000000149011612. */
export function float32Text(value: number): string {
  for (let digits = 1; digits <= 9 && value !== 0; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return float64Text(value);
}
