import "./sites.css";
import { ShieldX } from "lucide-react";
import type { ReactNode } from "react";
import type { Protection, SiteInfo } from "../backend/generated";
import { lookUnder } from "./trust";

export function TrustIcon({ site, protections = [] }: { site: SiteInfo; protections?: Protection[] }): ReactNode {
  if (site.attestation?.refusal) return <ShieldX className="trust-icon" data-tone="error" />;
  const { icon: Icon, tone, label } = lookUnder(site.trust, protections);
  return <Icon className="trust-icon" data-tone={tone} data-label={label} />;
}
