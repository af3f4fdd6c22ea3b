import { call } from "../backend/call";
import { cache, refreshCatalog } from "../backend/queries";
import { toastError } from "../design/toasts";

export const verificationKey = (name: string): string[] => ["verifySite", name];

/** Attests a site now. It goes through the cache so that the site's page can show that it is under way. */
export function verifySite(name: string): void {
  const verification = cache.getMutationCache().build(cache, {
    mutationKey: verificationKey(name),
    mutationFn: () => call("verifySite", { name }),
    onSettled: refreshCatalog,
  });
  verification.execute(undefined).catch(toastError);
}
