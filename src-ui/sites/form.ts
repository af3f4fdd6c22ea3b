import type { Commands, SiteInfo } from "../backend/generated";

/** What a site may accept beyond UpToDate, with what accepting it means. */
export const TCB_STATUSES: Record<string, string> = {
  SWHardeningNeeded: "needs software mitigations",
  ConfigurationNeeded: "needs a BIOS setting changed",
  ConfigurationAndSWHardeningNeeded: "needs both",
  OutOfDate: "lacks security updates",
  OutOfDateConfigurationNeeded: "lacks updates and a setting",
  TDRelaunchAdvised: "was updated after the trust domain started",
  TDRelaunchAdvisedConfigurationNeeded: "the same, and needs a setting",
};

export type SiteForm = {
  name: string;
  urls: string;
  measurements: string;
  acceptTcb: string[];
  minSvn: string;
  allowSimulated: boolean;
};

export function formOf(site: SiteInfo | undefined): SiteForm {
  return {
    name: site?.name ?? "",
    urls: site?.urls.join("\n") ?? "",
    measurements: site?.policy.measurements.join("\n") ?? "",
    acceptTcb: site?.policy.acceptTcb ?? [],
    minSvn: String(site?.policy.minSvn ?? 0),
    allowSimulated: site?.policy.allowSimulated ?? false,
  };
}

const words = (text: string) => text.split(/[\s,]+/).filter(Boolean);

export const workerCount = (form: SiteForm): number => words(form.urls).length;

/** With nothing to prove, a site can never be sent a key. */
export const isOrdinary = (form: SiteForm): boolean => words(form.measurements).length === 0 && !form.allowSimulated;

/** The engine checks the values, and says what is wrong with them. */
export function requestOf(form: SiteForm, replace: boolean): Commands["addSite"]["args"] {
  const { acceptTcb, allowSimulated } = form;
  const policy = { measurements: words(form.measurements), acceptTcb, minSvn: Number(form.minSvn), allowSimulated };
  return { name: form.name.trim(), urls: words(form.urls), policy, replace };
}
