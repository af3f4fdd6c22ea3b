import { skipToken, useQuery } from "@tanstack/react-query";
import { call } from "../backend/call";
import type { Finding } from "../backend/generated";
import { cache, refreshCatalog } from "../backend/queries";
import { toastError } from "../design/toasts";

export const verificationKey = (name: string): string[] => ["verifySite", name];

const findingsKey = (name: string) => ["checkSite", name];

export function forgetFindings(name: string): void {
  cache.setQueryData(findingsKey(name), []);
}

/** Checks and attests a site now. It goes through the cache so that the site's page can show that it is under way. */
export function verifySite(name: string): void {
  async function verify(): Promise<void> {
    forgetFindings(name);
    const checking = call("checkSite", { name }).then((findings) => cache.setQueryData(findingsKey(name), findings));
    await Promise.all([checking, call("verifySite", { name })]);
  }
  const verification = cache.getMutationCache().build(cache, {
    mutationKey: verificationKey(name),
    mutationFn: verify,
    onSettled: refreshCatalog,
  });
  verification.execute(undefined).catch(toastError);
}

/** What the last check in this window found. */
export function useFindings(name: string): Finding[] {
  return useQuery<Finding[]>({ queryKey: findingsKey(name), queryFn: skipToken }).data ?? [];
}
