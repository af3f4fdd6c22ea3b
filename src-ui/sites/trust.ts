import { Laptop, Network, Server, ShieldAlert, ShieldCheck, ShieldQuestion, type LucideIcon } from "lucide-react";
import type { Protection, SiteInfo, Trust } from "../backend/generated";
import { needsEnclave, needsParties } from "./protections";

type Look = { label: string; noun: string; icon: LucideIcon; tone: "info" | "good" | "warning" };

export const TRUST: Record<Trust, Look> = {
  local: { label: "simulated", noun: "simulated enclave", icon: Laptop, tone: "info" },
  simulated: { label: "simulated", noun: "simulated enclave", icon: ShieldAlert, tone: "warning" },
  sgx: { label: "SGX", noun: "SGX enclave", icon: ShieldCheck, tone: "good" },
  tdx: { label: "TDX", noun: "TDX trust domain", icon: ShieldCheck, tone: "good" },
  unverified: { label: "unverified", noun: "unverified enclave", icon: ShieldQuestion, tone: "warning" },
  ordinary: { label: "ordinary", noun: "ordinary server", icon: Server, tone: "info" },
  split: { label: "three workers", noun: "three workers", icon: Network, tone: "good" },
  onehost: { label: "one host", noun: "workers that share a host", icon: ShieldAlert, tone: "warning" },
  trial: { label: "trial", noun: "a trial that protects nothing", icon: ShieldAlert, tone: "warning" },
  blocks: { label: "blocks of members", noun: "blocks of members", icon: Network, tone: "good" },
};

export const LOCAL_SITE = "local";

/** What a site is, whatever it is used for. */
const FIRM: Trust[] = ["sgx", "tdx", "split", "onehost", "trial"];

const isTrial = (trust: Trust, protections: Protection[]) => trust === "local" && protections.some(needsParties);

const getsNoKey = (protections: Protection[]) => protections.length > 0 && !protections.some(needsEnclave);

/** How a site looks to tables under these protections. Where it gets no key, a doubtful enclave is only a server. */
export function lookUnder(trust: Trust, protections: Protection[]): Look {
  if (isTrial(trust, protections)) return TRUST.trial;
  if (FIRM.includes(trust) || !getsNoKey(protections)) return TRUST[trust];
  return trust === "local" ? { ...TRUST.local, label: "this computer", noun: "this computer" } : TRUST.ordinary;
}

/** As `lookUnder`, in one line. A refusal is never hidden. */
export function lineUnder({ trust, trustLine, attestation }: SiteInfo, protections: Protection[]): string {
  if (isTrial(trust, protections)) return "A trial that protects nothing: all three workers are on this computer";
  if (FIRM.includes(trust) || trust === "ordinary" || attestation?.refusal || !getsNoKey(protections)) return trustLine;
  return trust === "local"
    ? "On this computer: encrypted on disk, no server involved"
    : "Used as an ordinary server: it gets no key for this";
}

/** The protections under which one site is used. */
export function protectionsAt(name: string, uses: { site: string; protection: Protection }[]): Protection[] {
  return uses.filter(({ site }) => site === name).map(({ protection }) => protection);
}
