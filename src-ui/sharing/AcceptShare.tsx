import "./sharing.css";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import type { ShareOffer } from "../backend/generated";
import { useReply } from "../backend/queries";
import { ActionDialog } from "../design/ActionDialog";
import { Checkbox, TextField } from "../design/Field";
import { Notice } from "../design/Notice";
import { count } from "../design/quantities";
import { SensitivityIcon } from "../sensitivity/Sensitivity";
import { acceptedStatuses } from "../sites/form";
import { TRUST } from "../sites/trust";
import { arriveAt } from "../tables/arrive";
import type { OpenedShare } from "./offer";

export function AcceptShare({ text, offer, onClose }: OpenedShare & { onClose: () => void }): ReactNode {
  const known = useReply("sites", {}).data?.find(({ name }) => name === offer.knownSite);
  const [name, setName] = useState(offer.table);
  const [allowSimulated, setAllowSimulated] = useState(false);
  const needsConsent = offer.knownSite === null && offer.sitePolicy.allowSimulated;
  return (
    <ActionDialog
      title={`Add ${offer.table} to your workspace?`}
      description="It will be read-only. Check that the owner’s identity is your colleague’s."
      label="Add table"
      disabled={name.trim() === "" || (needsConsent && !allowSimulated)}
      action={() => arriveAt(() => call("acceptShare", { text, name: name.trim(), allowSimulated }))}
      onClose={onClose}
    >
      <TextField label="Name in your workspace" value={name} onText={setName} />

      {known && <Notice tone={TRUST[known.trust].tone}>{known.trustLine}</Notice>}
      {needsConsent && (
        <>
          <Notice tone="warning">
            This site may be a simulated enclave, with no hardware protection. Its administrator can read everything,
            your queries too.
          </Notice>
          <Checkbox checked={allowSimulated} onToggle={setAllowSimulated}>
            <strong>Allow a simulated enclave at this site</strong>
          </Checkbox>
        </>
      )}
      <OfferFacts offer={offer} />
    </ActionDialog>
  );
}

function OfferFacts({
  offer: { owner, rows, policy, site, urls, sitePolicy, knownSite },
}: {
  offer: ShareOffer;
}): ReactNode {
  const codeLines = (lines: string[]) =>
    lines.map((line) => (
      <div key={line} className="mono">
        {line}
      </div>
    ));
  return (
    <dl className="facts">
      <dt>Owner</dt>
      <dd className="mono">{owner}</dd>
      <dt>Site</dt>
      <dd>
        {knownSite ?? `${site}, which will be added to your sites`}
        {knownSite === null && codeLines(urls)}
      </dd>
      {knownSite === null && sitePolicy.measurements.length > 0 && (
        <>
          <dt>Measurements</dt>
          <dd>{codeLines(sitePolicy.measurements)}</dd>
          <dt>Processor statuses</dt>
          <dd>{acceptedStatuses(sitePolicy)}</dd>
        </>
      )}
      <dt>Rows</dt>
      <dd>{count(rows)}</dd>
      <dt>Columns</dt>
      <dd>
        <ul className="offer-columns">
          {policy.columns.map(({ name, sensitivity }) => (
            <li key={name} className="row">
              <SensitivityIcon level={sensitivity} />
              {name}
            </li>
          ))}
        </ul>
      </dd>
    </dl>
  );
}
