import type { ReactNode } from "react";
import { useReply } from "../backend/queries";
import { ErrorNotice } from "../design/Notice";
import { showPage, useDesk } from "../desk/desk";
import { TRUST } from "./trust";
import { TrustIcon } from "./TrustIcon";

export function SiteList(): ReactNode {
  const { data: sites, error } = useReply("sites", {});
  const page = useDesk((state) => state.page);
  if (!sites) return <ErrorNotice error={error} />;
  return (
    <ul>
      {sites.map((site) => (
        <li key={site.name}>
          <button
            className="nav-item"
            title={site.trustLine}
            aria-current={page?.kind === "site" && page.name === site.name}
            onClick={() => showPage({ kind: "site", name: site.name })}
          >
            <TrustIcon site={site} />
            <span className="truncate">{site.name}</span>{" "}
            <span className="nav-note">{site.attestation?.refusal ? "failed" : TRUST[site.trust].label}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}
