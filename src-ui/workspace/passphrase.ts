export const MIN_LENGTH = 8;

/** Why a new passphrase cannot be used, if it cannot. */
export function passphraseFault(passphrase: string, repeated: string): string | null {
  if ([...passphrase].length < MIN_LENGTH) return `Use at least ${MIN_LENGTH} characters.`;
  return passphrase === repeated ? null : "The two passphrases differ.";
}
