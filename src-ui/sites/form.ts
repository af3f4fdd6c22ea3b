import type { Commands, SiteInfo } from "../backend/generated";
import { hasParties, PARTIES } from "./protections";

/** What a site may accept beyond UpToDate, with what accepting it means. */
export const TCB_STATUSES: Record<string, string> = {
  SWHardeningNeeded: "needs software mitigations",
  ConfigurationNeeded: "needs a BIOS setting changed",
  ConfigurationAndSWHardeningNeeded: "needs mitigations and a setting",
  OutOfDate: "lacks security updates",
  OutOfDateConfigurationNeeded: "lacks updates and a setting",
  TDRelaunchAdvised: "was updated after the trust domain started",
  TDRelaunchAdvisedConfigurationNeeded: "was so updated, and needs a setting",
};

export const acceptedStatuses = ({ acceptTcb }: SiteInfo["policy"]): string =>
  [...new Set(["UpToDate", ...acceptTcb])].join(", ");

export type SiteKind = "single" | "pool" | "parties";

export type SiteForm = {
  kind: SiteKind;
  name: string;
  urls: string;
  measurements: string;
  acceptTcb: string[];
  minSvn: string;
  allowSimulated: boolean;
};

export function formOf(site: SiteInfo | undefined): SiteForm {
  return {
    kind: site?.isPool ? "pool" : hasParties(site) ? "parties" : "single",
    name: site?.name ?? "",
    urls: site?.urls.join("\n") ?? "",
    measurements: site?.policy.measurements.join("\n") ?? "",
    acceptTcb: site?.policy.acceptTcb ?? [],
    minSvn: String(site?.policy.minSvn ?? 0),
    allowSimulated: site?.policy.allowSimulated ?? false,
  };
}

export const words = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);

export const workerCount = (form: SiteForm): number => words(form.urls).length;

/** Given these URLs, the engine would make another kind of site than the one chosen. */
export function miscount(form: SiteForm): string | null {
  const count = workerCount(form);
  if (form.kind === "single" && count > 1) return `One worker has one URL, not ${count}. For several, choose a pool.`;
  if (form.kind === "parties" && count !== PARTIES) return `Shares need the URLs of three workers, not ${count}.`;
  return null;
}

/** With nothing to prove, a site can never be sent a key. */
export const isOrdinary = (form: SiteForm): boolean => words(form.measurements).length === 0 && !form.allowSimulated;

/** The engine checks the values, and says what is wrong with them. */
export function requestOf(form: SiteForm, replace: boolean): Commands["addSite"]["args"] {
  const { acceptTcb, allowSimulated } = form;
  const policy = { measurements: words(form.measurements), acceptTcb, minSvn: Number(form.minSvn), allowSimulated };
  return { name: form.name.trim(), urls: words(form.urls), policy, replace };
}
