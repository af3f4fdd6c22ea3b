import { Fragment, type ReactNode } from "react";
import type { SiteInfo } from "../backend/generated";
import { moment } from "../design/quantities";
import { OwnIdentity } from "../sharing/OwnIdentity";
import { acceptedStatuses } from "./form";
import { hasParties, PROTECTIONS } from "./protections";
import { LOCAL_SITE, TRUST } from "./trust";

const codeLines = (lines: string[]) => lines.length > 0 && <code className="site-lines">{lines.join("\n")}</code>;

type SiteFactsProps = { site: SiteInfo; workers: ReactNode; approval: ReactNode; children: ReactNode };

export function SiteFacts({ site, workers, approval, children }: SiteFactsProps): ReactNode {
  const { name, urls, tables, policy, attestation, trust } = site;

  return (
    <div className="site-facts">
      <Facts
        title="Site"
        facts={{
          Workers: !site.isPool && (codeLines(urls) || "Started on this computer when needed"),
          Tables: tables.join(", ") || "None yet",
          "Your identity": <OwnIdentity />,
        }}
      />
      {workers}
      {hasParties(site) ? (
        <Facts
          title="Trust"
          facts={{
            Hardware: "None is trusted, and no worker gets a key.",
            Protection: `Only shares. ${PROTECTIONS.shares.trusts}`,
            Operators: "Hadal sees only addresses. Check that the three are run by different people.",
            "Last checked": attestation && moment(attestation.at),
          }}
        />
      ) : trust === "ordinary" ? (
        <Facts
          title="Trust"
          facts={{
            Hardware: "None is trusted, so the site is not attested and never gets a key.",
            Protection: `Only ciphertext. ${PROTECTIONS.ciphertext.trusts}`,
            "For an enclave": "Edit the site, and add the measurement of a worker that runs in SGX or TDX.",
            "Last checked": attestation && moment(attestation.at),
          }}
        />
      ) : (
        <Facts
          title="Last attestation"
          facts={{
            When: attestation
              ? moment(attestation.at)
              : name === LOCAL_SITE
                ? "On every connection. It is simulated, so nothing is recorded."
                : "Never. A site is attested before it is sent a key.",
            Outcome: attestation && (attestation.refusal ? "Refused: no key left this computer" : "Accepted"),
            Evidence: attestation && !attestation.refusal && TRUST[attestation.trust].label,
            Measurement: attestation?.measurement && <code>{attestation.measurement}</code>,
            "Processor’s status": attestation?.tcbStatus,
            Advisories: attestation?.advisories.join(", "),
          }}
        />
      )}
      {name !== LOCAL_SITE && trust !== "ordinary" && !hasParties(site) && (
        <Facts
          title="Attestation policy"
          facts={{
            Measurements: codeLines(policy.measurements) || "None",
            "Processor statuses": acceptedStatuses(policy),
            "Minimum version":
              policy.minSvn > 0 && policy.measurements.some((own) => own.startsWith("tdx:"))
                ? `${policy.minSvn}, which has no effect under TDX`
                : String(policy.minSvn),
            "Simulated enclave": policy.allowSimulated ? "Allowed" : "Not allowed",
          }}
        >
          {approval}
        </Facts>
      )}
      {children}
    </div>
  );
}

type FactsProps = { title: string; facts: Record<string, ReactNode>; children?: ReactNode };

/** Facts with no value are left out. */
function Facts({ title, facts, children }: FactsProps): ReactNode {
  return (
    <section className="stack">
      <h2>{title}</h2>
      <dl className="facts">
        {Object.entries(facts)
          .filter(([, value]) => Boolean(value))
          .map(([term, value]) => (
            <Fragment key={term}>
              <dt>{term}</dt>
              <dd>{value}</dd>
            </Fragment>
          ))}
      </dl>
      {children}
    </section>
  );
}
