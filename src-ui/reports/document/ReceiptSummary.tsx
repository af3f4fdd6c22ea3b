import "./document.css";
import type { ReactNode } from "react";
import type { JointRun, Receipt } from "../../backend/generated";
import { instant } from "../../design/instant";
import { listed } from "../../design/words";
import { bySite } from "../../disclosure/stages";
import { lookUnder } from "../../sites/trust";

export function ReceiptSummary({
  receipt,
  signer,
  timeZone,
}: {
  receipt: Receipt;
  signer: string;
  timeZone?: string;
}): ReactNode {
  const { at, sql, parameters, tables, sites, disclosure, joint, result } = receipt;
  const values = Object.entries(parameters).map(
    ([name, value]) => `${name} = ${value === null ? "(masked)" : value || "(any)"}`,
  );
  return (
    <dl className="facts receipt">
      <Fact name="Ran">{instant(at, timeZone)}</Fact>
      <Fact name="Query">
        <pre>{sql}</pre>
      </Fact>
      {values.length > 0 && <Fact name="Parameters">{values.join(", ")}</Fact>}
      <Fact name="Tables">{tables.map(({ name, version }) => `${name}, version ${version}`).join("; ") || "None"}</Fact>
      {bySite(disclosure.sites).map(({ site, protection, trust, headline }, at) => {
        // What the site proved counts for more than what was expected of it.
        const { label, tone } = lookUnder(sites.find((evidence) => evidence.site === site)?.trust ?? trust, [
          protection,
        ]);
        return (
          <Fact key={at} name={joint ? "Collaboration" : "Site"}>
            {site} <span className={`chip ${tone}`}>{label}</span>
            <p className="muted">{headline}</p>
          </Fact>
        );
      })}
      {joint && <JointFacts {...joint} />}
      <Fact name="Result hash">
        <code>{result}</code>
      </Fact>
      <Fact name="Signed by">
        <code>{signer}</code>
      </Fact>
    </dl>
  );
}

function JointFacts({ run, agreement, version, inputs, countersignatures }: JointRun): ReactNode {
  return (
    <>
      <Fact name="Agreement">
        Version {version}, <code>{agreement}</code>
      </Fact>
      <Fact name="Joint run">
        <code>{run}</code>
      </Fact>
      <Fact name="Inputs">
        {inputs.map((input) => (
          <p key={input}>{input}</p>
        ))}
      </Fact>
      <Fact name="Countersigned">By the workers of {listed(Object.keys(countersignatures))}</Fact>
    </>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}
