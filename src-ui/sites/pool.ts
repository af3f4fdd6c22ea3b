import type { Finding, SiteInfo } from "../backend/generated";

export const ONE_STORAGE =
  "A pool’s workers all need the same storage: one S3 bucket, or one folder that each is given with --shared-folder.";

export type Attendance = "answered" | "absent" | "unknown";

export type PoolWorker = { number: number; url: string; address: string; fingerprint: string; attendance: Attendance };

/** A site's workers, numbered as the engine's messages number them. */
export function workersOf({ urls, attestation }: SiteInfo): PoolWorker[] {
  // A refusal ends the check, so it says nothing of who else would have answered.
  const otherwise = attestation && !attestation.refusal ? "answered" : "unknown";
  return urls.map((url, at) => {
    const [, , address = url, fingerprint = ""] = url.split("/");
    const attendance = attestation?.absent.includes(address) ? "absent" : otherwise;
    return { number: at + 1, url, address, fingerprint, attendance };
  });
}

/** What is found alike of several workers is said once, so that the list does not grow with the site. */
export function condensed(findings: Finding[], workers: number): Finding[] {
  const alike = new Map<string, Finding & { numbers: string[] }>();
  for (const finding of findings) {
    const [, number, step = finding.step] = /^worker (\d+): (.*)/.exec(finding.step) ?? [];
    const key = [step, finding.verdict, finding.text].join("\n");
    const numbers = [...(alike.get(key)?.numbers ?? []), ...(number ? [number] : [])];
    alike.set(key, { ...finding, step, numbers });
  }
  return [...alike.values()].map(({ numbers, ...finding }) => {
    if (numbers.length === 0) return finding;
    const who =
      numbers.length === workers ? "each worker" : `worker${numbers.length > 1 ? "s" : ""} ${numbers.join(", ")}`;
    return { ...finding, step: `${who}: ${finding.step}` };
  });
}
