import { useIsMutating, useMutation } from "@tanstack/react-query";
import { ArrowDownToLine, BadgeCheck, Pencil, RefreshCw, ServerOff } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import type { SiteInfo } from "../backend/generated";
import { refreshCatalog, useReply } from "../backend/queries";
import { Button } from "../design/Button";
import { ConfirmButton } from "../design/ConfirmButton";
import { ErrorNotice, Notice } from "../design/Notice";
import { Empty, Loaded } from "../design/states";
import { SummaryView } from "../design/SummaryView";
import { toastWarning } from "../design/toasts";
import { showPage } from "../desk/desk";
import { ApproveDialog } from "./ApproveDialog";
import { Checklist } from "./Checklist";
import { condensed } from "./pool";
import { hasParties } from "./protections";
import { Reencryption } from "./Reencryption";
import { SiteDialog } from "./SiteDialog";
import { SiteFacts } from "./SiteFacts";
import { LOCAL_SITE, TRUST } from "./trust";
import { useFindings, verificationKey, verifySite } from "./verification";
import { Workers } from "./Workers";

export function SitePage({ name }: { name: string }): ReactNode {
  return (
    <Loaded reply={useReply("sites", {})} what="the sites">
      {(sites) => {
        const site = sites.find((site) => site.name === name);
        return site ? (
          <Site site={site} sites={sites} />
        ) : (
          <Empty icon={ServerOff} title={`There is no longer a site ${name}`} />
        );
      }}
    </Loaded>
  );
}

function Site({ site, sites }: { site: SiteInfo; sites: SiteInfo[] }): ReactNode {
  const { name } = site;
  const canPool = name !== LOCAL_SITE && !hasParties(site);
  const [editing, setEditing] = useState(false);
  const [approving, setApproving] = useState(false);
  const findings = useFindings(name);
  const verifying = useIsMutating({ mutationKey: verificationKey(name) }) > 0;
  const catchUp = useMutation({ mutationFn: () => call("catchUp", { site: name }), onSettled: refreshCatalog });

  async function remove(): Promise<void> {
    const warning = await call("removeSite", { name });
    if (warning) toastWarning(warning);
    showPage(null);
    await refreshCatalog();
  }

  return (
    <div className="page narrow stack">
      <div className="row">
        <h1 className="truncate">{name}</h1>
        <Button className="push" icon={RefreshCw} busy={verifying} onClick={() => verifySite(name)}>
          Verify now
        </Button>
        <Button
          icon={ArrowDownToLine}
          title="Adopt the later versions of your tables that this site holds, as after restoring an older backup"
          busy={catchUp.isPending}
          onClick={() => catchUp.mutate()}
        >
          Catch up
        </Button>
        {name !== LOCAL_SITE && (
          <>
            <Button icon={Pencil} onClick={() => setEditing(true)}>
              Edit
            </Button>
            <ConfirmButton
              label="Remove"
              question={`Remove ${name}?`}
              consequence="This workspace forgets the site's address and its attestation policy."
              action={remove}
            />
          </>
        )}
      </div>
      <Notice tone={TRUST[site.trust].tone}>{site.trustLine}</Notice>
      {findings.length > 0 && <Checklist findings={site.isPool ? condensed(findings, site.urls.length) : findings} />}
      {!verifying && findings.at(-1)?.verdict !== "failed" && <ErrorNotice error={site.attestation?.refusal} />}
      <ErrorNotice error={catchUp.error} />
      {catchUp.data && <SummaryView summary={catchUp.data} />}
      <SiteFacts
        site={site}
        workers={canPool && <Workers site={site} />}
        approval={
          <div>
            <Button icon={BadgeCheck} onClick={() => setApproving(true)}>
              Approve a worker version
            </Button>
          </div>
        }
      >
        {canPool && !site.isPool && <Reencryption site={site} sites={sites} />}
      </SiteFacts>
      {approving && <ApproveDialog name={name} onClose={() => setApproving(false)} />}
      {editing && <SiteDialog site={site} onClose={() => setEditing(false)} />}
    </div>
  );
}
