import "./sites.css";
import { ShieldX } from "lucide-react";
import type { ReactNode } from "react";
import type { SiteInfo } from "../backend/generated";
import { TRUST } from "./trust";

export function TrustIcon({ site }: { site: SiteInfo }): ReactNode {
  const { icon: Icon, tone } = site.attestation?.refusal ? { icon: ShieldX, tone: "error" } : TRUST[site.trust];
  return <Icon className="trust-icon" data-tone={tone} />;
}
