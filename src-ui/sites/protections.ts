import type { Protection, SiteInfo } from "../backend/generated";

type Terms = { brief: string; trusts: string };

/** Whom each protection asks the analyst to trust. */
export const PROTECTIONS: Record<Protection, Terms> = {
  enclave: {
    brief: "needs SGX",
    trusts: "You trust SGX and the measured worker, which gets the keys once it has proved what it is.",
  },
  oblivious: {
    brief: "needs SGX, slower",
    trusts:
      "You trust SGX and the measured worker, as with enclave. The host sees the same run whatever the data: only the stored sizes, the query’s shape and padded sizes. Queries are roughly ten to twenty times slower, and low is treated as high.",
  },
  ciphertext: {
    brief: "any server",
    trusts:
      "You trust no hardware, only that the site follows the protocol: it could alter answers. It never gets a key, but reads columns marked none, and learns which rows match and the equality or order of some low columns.",
  },
  shares: {
    brief: "three servers",
    trusts: "You trust that three servers follow the protocol, and that no two of them collude.",
  },
};

export const protectionLabel = (protection: Protection): string => `${protection} (${PROTECTIONS[protection].brief})`;

/** Only an enclave is ever sent a key. */
export const needsEnclave = (protection: Protection): boolean => protection === "enclave" || protection === "oblivious";

/** Whether it chooses schemes for each column. */
export const hasDesign = (protection: Protection): boolean => protection === "ciphertext";

/** Whether it hides sizes by padding them. */
export const pads = (protection: Protection): boolean => protection === "oblivious";

/** Why a site cannot take a protection. */
export function mismatch(site: SiteInfo | undefined, protection: Protection): string | null {
  if (site?.trust !== "ordinary" || !needsEnclave(protection)) return null;
  return `${site.name} is an ordinary server, with no trusted hardware, so it cannot take ${protection}. Choose ciphertext, or another site.`;
}
