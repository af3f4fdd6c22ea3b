import { call } from "../../backend/call";
import type { AgreementTerms } from "../../backend/generated";

/** Terms as the form holds them, or as text. */
export type Written = AgreementTerms | string;

export const termsOf = async (written: Written): Promise<AgreementTerms> =>
  typeof written === "string" ? call("readTerms", { text: written }) : written;

export const inOtherForm = (written: Written): Promise<Written> =>
  typeof written === "string" ? termsOf(written) : call("writeTerms", { terms: written });
