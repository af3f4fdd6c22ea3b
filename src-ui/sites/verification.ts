import { skipToken, useQuery } from "@tanstack/react-query";
import { call } from "../backend/call";
import type { Finding, SiteInfo } from "../backend/generated";
import { cache, refreshCatalog } from "../backend/queries";
import { toast, toastError } from "../design/toasts";

export const verificationKey = (name: string): string[] => ["verifySite", name];

const findingsKey = (name: string) => ["checkSite", name];

export function forgetFindings(name: string): void {
  cache.setQueryData(findingsKey(name), []);
}

async function check(name: string): Promise<void> {
  cache.setQueryData(findingsKey(name), await call("checkSite", { name }));
}

/** Work on a site goes through the cache, so that its page can show that it is under way. */
function start(name: string, work: () => Promise<unknown>): void {
  forgetFindings(name);
  const mutation = cache
    .getMutationCache()
    .build(cache, { mutationKey: verificationKey(name), mutationFn: work, onSettled: refreshCatalog });
  mutation.execute(undefined).catch(toastError);
}

/** Attests a site now. The checklist attests it again, so that is made only to explain a fault. */
export function verifySite(name: string): void {
  start(name, async () => {
    const { attestation } = await call("verifySite", { name });
    if (attestation?.refusal || attestation?.absent.length) await check(name);
    else toast(`Verified ${name}.`);
  });
}

/** For a site that is new or changed, or on request: the checklist also tries its storage, versions and clock. */
export function checkSite(name: string): void {
  start(name, () => check(name));
}

/** What the last check in this window found, unless the site has since been refused or has lost a worker. */
export function useFindings({ name, attestation }: SiteInfo): Finding[] {
  const { data = [], dataUpdatedAt } = useQuery<Finding[]>({ queryKey: findingsKey(name), queryFn: skipToken });
  const hasFault = attestation && (attestation.refusal !== null || attestation.absent.length > 0);
  return hasFault && attestation.at > dataUpdatedAt ? [] : data;
}
