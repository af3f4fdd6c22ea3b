import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { call } from "../backend/call";
import type { SiteInfo } from "../backend/generated";
import { refreshCatalog } from "../backend/queries";
import { ErrorNotice, Notice } from "../design/Notice";
import { SelectField } from "../design/SelectField";
import { LOCAL_SITE, TRUST } from "./trust";

const canReencrypt = ({ name, policy, isPool }: SiteInfo) =>
  name !== LOCAL_SITE && !isPool && (policy.allowSimulated || policy.measurements.length > 0);

/** Who re-encrypts in the middle of a query on a site's ciphertext tables. */
export function Reencryption({ site, sites }: { site: SiteInfo; sites: SiteInfo[] }): ReactNode {
  const choose = useMutation({
    mutationFn: (enclave: string) => call("setReencryptor", { name: site.name, enclave: enclave || null }),
    onSettled: refreshCatalog,
  });
  const chosen = sites.find(({ name }) => name === site.reencryptor);
  const enclaves = sites.filter((other) => other === chosen || (other !== site && canReencrypt(other)));
  return (
    <section className="stack">
      <h2>Re-encryption</h2>
      <SelectField
        label="Re-encrypt at"
        hint={
          enclaves.length > 0
            ? "Some queries on ciphertext tables need values decrypted midway. An enclave near the site can do that without your link."
            : "Some queries on ciphertext tables need values decrypted midway. Add an enclave as a site, and it can do that without your link."
        }
        value={site.reencryptor ?? ""}
        options={[
          ["", "This computer only"],
          ...enclaves.map(
            ({ name, trust }) => [name, `${name} (${TRUST[trust].noun}), where that is quicker`] as const,
          ),
        ]}
        onChoose={choose.mutate}
      />
      {chosen && (
        <Notice tone={TRUST[chosen.trust].tone}>
          {chosen.name} is sent the keys of the columns concerned, and the disclosure says when. {chosen.trustLine}.
        </Notice>
      )}
      <ErrorNotice error={choose.error} />
    </section>
  );
}
