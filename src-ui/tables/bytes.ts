/** Bytes as a hex dump shows them: in pairs of digits, and as ASCII with a dot for the rest. */
export function hexDump(hex: string, most: number): { digits: string; ascii: string } {
  const pairs = (hex.match(/[0-9a-f]{2}/gi) ?? []).slice(0, most);
  const printable = (byte: number) => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : "·");
  return { digits: pairs.join(" "), ascii: pairs.map((pair) => printable(parseInt(pair, 16))).join("") };
}
