import { useIsMutating, useMutation } from "@tanstack/react-query";
import { ArrowDownToLine, BadgeCheck, ListChecks, Pencil, RefreshCw, ServerOff, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import type { SiteInfo } from "../backend/generated";
import { refreshCatalog, useReply } from "../backend/queries";
import { Button } from "../design/Button";
import { ErrorNotice, Notice } from "../design/Notice";
import { Empty, Loaded } from "../design/states";
import { SummaryView } from "../design/SummaryView";
import { ApproveDialog } from "./ApproveDialog";
import { Checklist } from "./Checklist";
import { condensed } from "./pool";
import { hasParties } from "./protections";
import { Reencryption } from "./Reencryption";
import { RemoveSite } from "./RemoveSite";
import { SiteDialog } from "./SiteDialog";
import { SiteFacts } from "./SiteFacts";
import { LOCAL_SITE, TRUST } from "./trust";
import { checkSite, useFindings, verificationKey, verifySite } from "./verification";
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
  const [dialog, setDialog] = useState<"edit" | "approve" | "remove" | null>(null);
  const close = () => setDialog(null);
  const findings = useFindings(site);
  const verifying = useIsMutating({ mutationKey: verificationKey(name) }) > 0;
  const catchUp = useMutation({ mutationFn: () => call("catchUp", { site: name }), onSettled: refreshCatalog });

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
            <Button icon={Pencil} onClick={() => setDialog("edit")}>
              Edit
            </Button>
            <Button icon={Trash2} onClick={() => setDialog("remove")}>
              Remove
            </Button>
          </>
        )}
      </div>
      <Notice tone={TRUST[site.trust].tone}>{site.trustLine}</Notice>
      {findings.length > 0 ? (
        <Checklist findings={condensed(findings, site.urls.length)} />
      ) : (
        <div className="row">
          <Button icon={ListChecks} disabled={verifying} onClick={() => checkSite(name)}>
            Check each step
          </Button>
          <span className="muted small">Tries its connection, versions, clock and storage. It sends no key.</span>
        </div>
      )}
      {!verifying && findings.at(-1)?.verdict !== "failed" && <ErrorNotice error={site.attestation?.refusal} />}
      <ErrorNotice error={catchUp.error} />
      {catchUp.data && <SummaryView summary={catchUp.data} />}
      <SiteFacts
        site={site}
        workers={canPool && <Workers site={site} />}
        approval={
          <div>
            <Button icon={BadgeCheck} onClick={() => setDialog("approve")}>
              Approve a worker version
            </Button>
          </div>
        }
      >
        {canPool && !site.isPool && <Reencryption site={site} sites={sites} />}
      </SiteFacts>
      {dialog === "approve" && <ApproveDialog name={name} onClose={close} />}
      {dialog === "edit" && <SiteDialog site={site} onClose={close} />}
      {dialog === "remove" && <RemoveSite site={site} onClose={close} />}
    </div>
  );
}
