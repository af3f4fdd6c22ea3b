import type { Protection } from "../backend/generated";

/** The protections that a table can be given, each with what it asks the analyst to trust. */
export const PROTECTIONS: Partial<Record<Protection, string>> = {
  enclave: "You trust the site’s enclave. The site learns sizes, timing and access patterns.",
};
